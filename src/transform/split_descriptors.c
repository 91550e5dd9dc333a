/* --descriptor-scalar-replacement: an array or struct of descriptors becomes a variable for each
 * part that is used, at the bindings that count up from its own.
 *
 * The `mark` of a variable that is split, and of a load of all of it, is its index among these. */
#include "transform/transform.h"

#define MAX_PARTS (1u << 20)

typedef struct whole {
    ir_inst *variable;
    ir_inst **parts; /* NULL until one is used */
} whole;

typedef struct member {
    uint64_t first_binding;
    const char *name;
    UTIL_VEC(const ir_inst *) decorations;
} member;

typedef struct layout {
    uint32_t num_bindings;
    member *members; /* of a struct of descriptors; else NULL */
} layout;

typedef struct splitter {
    ir_module *m;
    bool splits_arrays, splits_structs;
    UTIL_VEC(whole) wholes;
    layout *layouts; /* by a type's ref */
    size_t num_slots;
    bool has_records; /* of debug information, which name a part */
} splitter;

static void lay_out(splitter *s, const ir_type *type)
{
    layout *l = &s->layouts[type->def->ref];
    uint64_t count = 1;
    if (type->op == OP_TypeArray) {
        count = (uint64_t)type->count * s->layouts[type->element->def->ref].num_bindings;
    } else if (type->op == OP_TypeStruct && type->has_handle && !type->is_buffer_block &&
               !ir_decoration(s->m, type->def, SPV_Decoration_Block)) {
        l->members = UTIL_NEW(s->m->scratch, member, type->count);
        count = 0;
        for (uint32_t i = 0; i < type->count; i++) {
            l->members[i].first_binding = count;
            count += s->layouts[ir_member_type(s->m, type, i)->def->ref].num_bindings;
        }
    }
    l->num_bindings = (uint32_t)UTIL_MIN(count, UINT32_MAX);
    for (const ir_inst *note = l->members ? ir_notes(s->m, type->def) : NULL; note;
         note = note->next) {
        if ((note->op != OP_MemberName && note->op != OP_MemberDecorate) ||
            ir_lits(note)[0] >= type->count)
            continue;
        member *target = &l->members[ir_lits(note)[0]];
        if (note->op == OP_MemberDecorate)
            UTIL_PUSH(s->m->scratch, target->decorations, note);
        else if (!target->name)
            target->name = ir_string(note, 1);
    }
}

static void consider(splitter *s, ir_inst *variable)
{
    const ir_type *type = variable->type->element;
    variable->mark = 0;
    if (!type->count ||
        !(type->op == OP_TypeArray ? s->splits_arrays
                                   : s->splits_structs && s->layouts[type->def->ref].members))
        return;
    variable->mark = s->wholes.count;
    UTIL_PUSH(s->m->scratch, s->wholes, (whole){variable, NULL});
}

_Noreturn static void refuse(const splitter *s, const ir_inst *variable, const char *cause)
{
    const char *name = ir_name(s->m, variable);
    util_fail(s->m->arena->trap, HONE_ERROR_INPUT,
              "cannot split the descriptors '%.200s' at set %u, binding %u: %s", name ? name : "",
              (unsigned)*ir_decoration(s->m, variable, SPV_Decoration_DescriptorSet),
              (unsigned)*ir_decoration(s->m, variable, SPV_Decoration_Binding), cause);
}

static bool is_own_note(const ir_inst *note)
{
    return ir_is_name(note) ||
           (note->op == OP_Decorate && ir_lits(note)[0] == SPV_Decoration_Binding);
}

static const char *name_part(util_arena *arena, const char *name, const member *field,
                             uint32_t index)
{
    if (field && field->name)
        return util_format(arena, "%s.%s", name, field->name);
    return util_format(arena, field ? "%s.%u" : "%s[%u]", name, (unsigned)index);
}

static ir_inst *make_part(splitter *s, const ir_inst *variable, uint32_t index)
{
    ir_module *m = s->m;
    const ir_type *type = variable->type->element;
    const member *field =
        type->op == OP_TypeStruct ? &s->layouts[type->def->ref].members[index] : NULL;
    uint64_t binding = *ir_decoration(m, variable, SPV_Decoration_Binding);
    binding += field ? field->first_binding
                     : (uint64_t)index * s->layouts[type->element->def->ref].num_bindings;
    if (binding > UINT32_MAX || variable->num_args)
        refuse(s, variable, variable->num_args ? "they have an initializer" : "they are too many");

    ir_inst *part = ir_clone(m, variable);
    part->type = ir_type_pointer(m, variable->type->storage, ir_member_type(m, type, index));
    transform_remove_notes_if(m, part, is_own_note);
    ir_decorate(m, part, SPV_Decoration_Binding, 1, (uint32_t[]){(uint32_t)binding});
    const char *name = ir_name(m, variable);
    if (name)
        ir_add_note(m, part,
                    ir_make_string(m, OP_Name, part, name_part(m->scratch, name, field, index)));
    for (uint32_t i = 0; field && i < field->decorations.count; i++) {
        const ir_inst *note = field->decorations.data[i];
        ir_decorate(m, part, ir_lits(note)[1], note->num_lits - 2u, ir_lits(note) + 2);
    }
    ir_list_append(&m->globals, part);
    consider(s, part);
    return part;
}

static ir_inst *part_of(splitter *s, const ir_inst *variable, uint64_t index)
{
    whole *w = &s->wholes.data[variable->mark];
    uint32_t count = variable->type->element->count;
    if (index >= count)
        refuse(s, variable, "an index is out of range");
    if (!w->parts && (s->num_slots += count) > MAX_PARTS)
        refuse(s, variable, "they are too many");
    if (!w->parts)
        w->parts = UTIL_NEW(s->m->scratch, ir_inst *, count);
    ir_inst **part = &w->parts[index];
    return *part ? *part : (*part = make_part(s, variable, (uint32_t)index));
}

static void rewrite_chain(splitter *s, ir_block *block, ir_inst *chain)
{
    ir_inst *base = ir_arg(s->m, chain, 0);
    unsigned used = 0;
    for (uint64_t index; base->mark && used + 1 < chain->num_args;) {
        if (!ir_const_scalar(ir_arg(s->m, chain, ++used), &index))
            refuse(s, base, "an index is not constant");
        base = part_of(s, base, index);
    }
    chain->num_args -= used;
    memmove(chain->words, chain->words + used, chain->num_args * sizeof *chain->words);
    ir_set_arg(chain, 0, base);
    if (chain->num_args == 1)
        ir_replace(s->m, chain, base);
    else
        ir_append(block, chain);
}

static void rewrite_extract(splitter *s, ir_block *block, ir_inst *extract)
{
    ir_module *m = s->m;
    ir_inst *variable = s->wholes.data[ir_arg(m, extract, 0)->mark].variable;
    unsigned used = 0;
    while (variable->mark && used < extract->num_lits)
        variable = part_of(s, variable, ir_lits(extract)[used++]);
    extract->mark = variable->mark;
    if (variable->mark)
        return;
    ir_inst *value = opt_append_load(m, block, extract->loc, variable);
    while (used < extract->num_lits)
        value = transform_append_extract(m, block, value, ir_lits(extract)[used++]);
    ir_replace(m, extract, value);
}

static void rewrite(void *user, ir_block *block, ir_inst *inst)
{
    splitter *s = user;
    uint32_t source = inst->num_args ? ir_arg(s->m, inst, 0)->mark : 0;
    if (source && ir_is_access_chain(inst))
        rewrite_chain(s, block, inst);
    else if (source && inst->op == OP_CompositeExtract)
        rewrite_extract(s, block, inst);
    else if (source && inst->op == OP_CopyObject)
        ir_replace(s->m, inst, ir_arg(s->m, inst, 0));
    else if (source && inst->op == OP_Load)
        inst->mark = source;
    else if (!spv_is(inst->op, SPV_DEBUG) || inst->num_args < 3 || !ir_arg(s->m, inst, 2)->mark)
        ir_append(block, inst);
}

static void check_other_uses(void *user, ir_inst *inst)
{
    splitter *s = user;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(s->m, inst, i);
        if (!arg->mark)
            continue;
        if (!spv_is(inst->op, SPV_DEBUG) || arg->op != OP_Variable)
            refuse(s, s->wholes.data[arg->mark].variable, "they are used as a whole");
        /* A debug record can name one variable only. */
        while (arg->mark)
            arg = part_of(s, arg, 0);
        ir_set_arg(inst, i, arg);
        s->has_records = true;
    }
}

static ir_inst *with_parts_listed(const splitter *s, const ir_inst *entry)
{
    ir_module *m = s->m;
    UTIL_VEC(ir_inst *) args = {0}, work = {0};
    for (unsigned i = entry->num_args; i-- > 0;)
        UTIL_PUSH(m->scratch, work, ir_arg(m, entry, i));
    while (work.count) {
        ir_inst *arg = UTIL_POP(work);
        ir_inst **parts = s->wholes.data[arg->mark].parts;
        if (!arg->mark)
            UTIL_PUSH(m->scratch, args, arg);
        for (uint32_t i = parts ? arg->type->element->count : 0; i-- > 0;) {
            if (parts[i])
                UTIL_PUSH(m->scratch, work, parts[i]);
        }
    }
    return ir_make(m, OP_EntryPoint, NULL, args.count, args.data, entry->num_lits, ir_lits(entry));
}

static bool is_split(void *user, const ir_inst *global)
{
    (void)user;
    return global->op == OP_Variable && global->mark;
}

static void split(transform_context *pass, bool arrays, bool structs)
{
    ir_module *m = pass->m;
    splitter s = {.m = m, .splits_arrays = arrays, .splits_structs = structs};
    s.layouts = UTIL_NEW(m->scratch, layout, m->ref_bound);
    UTIL_PUSH(m->scratch, s.wholes, (whole){0});
    transform_clear_marks(m);
    ir_for_list(global, m->globals) {
        if (spv_is(global->op, SPV_TYPE))
            lay_out(&s, global->type);
        else if (transform_is_descriptor(m, global))
            consider(&s, global);
    }
    for (uint32_t i = 1; pass->options.preserve_bindings && i < s.wholes.count; i++) {
        const ir_inst *variable = s.wholes.data[i].variable;
        for (uint32_t part = 0; part < variable->type->element->count; part++)
            part_of(&s, variable, part);
    }
    transform_rewrite_bodies(m, rewrite, &s);
    transform_visit_module(m, check_other_uses, &s);
    for (ir_inst *entry = ir_list_take(&m->entry_points); entry; entry = entry->next)
        ir_list_append(&m->entry_points, with_parts_listed(&s, entry));
    transform_remove_if(&m->globals, is_split, NULL);
    if (s.has_records)
        transform_order_globals(m);
}

void transform_split_descriptors(transform_context *pass)
{
    split(pass, true, true);
}

void transform_split_descriptor_arrays(transform_context *pass)
{
    split(pass, true, false);
}

void transform_split_descriptor_structs(transform_context *pass)
{
    split(pass, false, true);
}
