/* --interface-variable-scalar-replacement: an input or output that is an array or a matrix becomes
 * a variable for each vector or scalar in it, at the location that this had. An array of vertices
 * stays around each. */
#include "transform/link_interface.h"
#include "transform/transform.h"

typedef struct splitter {
    ir_module *m;
    link_interface in;
    ir_inst **parts; /* by scalar; NULL for those of a variable that stays */
    ir_block *block;
    uint32_t loc;
} splitter;

static bool is_split(const ir_type *type)
{
    return type->op == OP_TypeArray || type->op == OP_TypeMatrix;
}

static bool is_own_note(const ir_inst *note)
{
    return note->op == OP_Decorate && ir_lits(note)[0] == SPV_Decoration_Location;
}

static void make_parts(const splitter *s, const link_variable *variable, ir_type *leaf)
{
    ir_module *m = s->m;
    ir_type *type = leaf;
    if (variable->vertices)
        type =
            ir_type_make(m, OP_TypeArray, 2, (ir_inst *[]){leaf->def, variable->vertices}, 0, NULL);
    type = ir_type_pointer(m, s->in.storage, type);
    for (uint32_t at = variable->first; at < variable->first + variable->size; at += leaf->lanes) {
        ir_inst *part = ir_clone(m, variable->inst);
        part->type = type;
        transform_remove_notes_if(m, part, is_own_note);
        ir_decorate(m, part, SPV_Decoration_Location, 1, &s->in.scalars.data[at].location);
        ir_list_append(&m->globals, part);
        for (unsigned lane = 0; lane < leaf->lanes; lane++)
            s->parts[at + lane] = part;
    }
}

static ir_inst *pointer_to(const splitter *s, link_pointer at, ir_type *type)
{
    ir_inst *args[3] = {s->parts[at.first], at.vertex};
    const ir_type *leaf = at.vertex ? args[0]->type->element->element : args[0]->type->element;
    unsigned count = at.vertex ? 2 : 1;
    if (type != leaf)
        args[count++] = ir_const_uint(s->m, (at.first - at.variable->first) % leaf->lanes);
    return count == 1 ? args[0]
                      : opt_append(s->m, s->block, s->loc, OP_AccessChain,
                                   ir_type_pointer(s->m, s->in.storage, type), count, args);
}

/* Stores `value`, or without one loads. This recurses to LINK_MAX_DEPTH. */
static ir_inst *transfer(const splitter *s, link_pointer at, ir_type *type, ir_inst *value)
{
    ir_module *m = s->m;
    if (!is_split(type) && !value)
        return opt_append_load(m, s->block, s->loc, pointer_to(s, at, type));
    if (!is_split(type)) {
        opt_append_store(m, s->block, s->loc, pointer_to(s, at, type), value);
        return NULL;
    }
    ir_inst **elements = UTIL_NEW(m->scratch, ir_inst *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        link_pointer inner = at;
        if (at.variable->vertices && !at.vertex)
            inner.vertex = ir_const_uint(m, i);
        else
            inner.first += link_offset_of(m, type, i);
        elements[i] = transfer(s, inner, type->element,
                               value ? transform_append_extract(m, s->block, value, i) : NULL);
    }
    return value ? NULL
                 : opt_append(m, s->block, s->loc, OP_CompositeConstruct, type, type->count,
                              elements);
}

static const link_pointer *split_pointer(const splitter *s, const ir_inst *value)
{
    const link_pointer *pointer = link_pointer_of(&s->in, value);
    return pointer && s->parts[pointer->variable->first] ? pointer : NULL;
}

/* A variable that is not rigid has only chains, loads, stores and debug records for uses. */
static void split_use(void *user, ir_block *block, ir_inst *inst)
{
    splitter *s = user;
    const link_pointer *pointer = NULL;
    for (unsigned i = 0; i < inst->num_args && !pointer; i++)
        pointer = split_pointer(s, ir_arg(s->m, inst, i));
    s->block = block;
    s->loc = inst->loc;
    if (!pointer)
        ir_append(block, inst);
    else if (inst->op == OP_Load)
        opt_replace(s->m, inst, transfer(s, *pointer, inst->type, NULL));
    else if (inst->op == OP_Store)
        transfer(s, *pointer, ir_arg(s->m, inst, 1)->type, ir_arg(s->m, inst, 1));
}

static bool is_replaced(void *s, const ir_inst *global)
{
    return split_pointer(s, global) != NULL;
}

static void list_parts(const splitter *s)
{
    ir_module *m = s->m;
    const ir_inst *entry = ir_list_take(&m->entry_points);
    UTIL_VEC(ir_inst *) args = {0};
    for (unsigned i = 0; i < entry->num_args; i++) {
        if (!split_pointer(s, ir_arg(m, entry, i)))
            UTIL_PUSH(m->scratch, args, ir_arg(m, entry, i));
    }
    for (uint32_t i = 0; i < s->in.scalars.count; i++) {
        if (s->parts[i] && s->parts[i] != UTIL_LAST(args))
            UTIL_PUSH(m->scratch, args, s->parts[i]);
    }
    ir_list_append(&m->entry_points, ir_make(m, OP_EntryPoint, NULL, args.count, args.data,
                                             entry->num_lits, ir_lits(entry)));
}

static void split_all(const transform_context *pass, uint32_t storage)
{
    ir_module *m = pass->m;
    splitter s = {.m = m, .in = link_describe(m, m->entry_points.first, storage)};
    if (s.in.obstacle)
        util_fail(m->arena->trap, HONE_ERROR_INPUT, "cannot split the interface: %s",
                  s.in.obstacle);
    s.parts = UTIL_NEW(m->scratch, ir_inst *, s.in.scalars.count);
    for (uint32_t i = 0; i < s.in.variables.count; i++) {
        const link_variable *variable = &s.in.variables.data[i];
        ir_type *leaf = variable->type;
        while (is_split(leaf))
            leaf = leaf->element;
        if (leaf == variable->type || !leaf->lanes)
            continue;
        if (variable->is_rigid || variable->is_needed || variable->inst->num_args)
            transform_warn(pass,
                           "the variable at location %u stays whole, as it is used in a way that "
                           "its parts cannot be",
                           (unsigned)s.in.scalars.data[variable->first].location);
        else
            make_parts(&s, variable, leaf);
    }
    transform_rewrite_bodies(m, split_use, &s);
    list_parts(&s);
    transform_remove_if(&m->globals, is_replaced, &s);
    for (uint32_t i = 0; i < s.in.variables.count; i++) { /* for debug records */
        const link_variable *variable = &s.in.variables.data[i];
        if (s.parts[variable->first])
            ir_replace(m, variable->inst, s.parts[variable->first]);
    }
}

void transform_split_interface(transform_context *pass)
{
    const ir_inst *entry = pass->m->entry_points.first;
    if (!entry || entry->next)
        util_fail(pass->m->arena->trap, HONE_ERROR_INPUT,
                  "--interface-variable-scalar-replacement takes a module with one entry point");
    split_all(pass, SPV_StorageClass_Input);
    split_all(pass, SPV_StorageClass_Output);
    transform_order_globals(pass->m);
}
