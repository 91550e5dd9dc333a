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

typedef struct splitter {
    ir_module *m;
    bool splits_arrays, splits_structs;
    UTIL_VEC(whole) wholes;
    uint32_t *bindings; /* by a type's ref: how many it takes */
    size_t num_slots;
    bool has_records; /* of debug information, which name a part */
} splitter;

static bool holds_descriptors(const ir_module *m, const ir_type *type)
{
    return type->op == OP_TypeArray ||
           (type->op == OP_TypeStruct && type->has_handle && !transform_is_block(m, type));
}

static void count_bindings(splitter *s, const ir_type *type)
{
    uint64_t count = !holds_descriptors(s->m, type);
    if (type->op == OP_TypeArray) {
        count = (uint64_t)type->count * s->bindings[type->element->def->ref];
    } else if (!count) {
        for (uint32_t i = 0; i < type->count; i++)
            count += s->bindings[ir_member_type(s->m, type, i)->def->ref];
    }
    s->bindings[type->def->ref] = (uint32_t)UTIL_MIN(count, UINT32_MAX);
}

static void consider(splitter *s, ir_inst *variable)
{
    const ir_type *type = variable->type->element;
    variable->mark = 0;
    if (!holds_descriptors(s->m, type) || !type->count ||
        !(type->op == OP_TypeArray ? s->splits_arrays : s->splits_structs))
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

static void name_part(ir_module *m, ir_inst *part, const ir_inst *variable, uint32_t index)
{
    const ir_type *type = variable->type->element;
    const char *name = ir_name(m, variable), *member = ir_member_name(m, type, index);
    if (!name)
        return;
    util_text text = {.arena = m->scratch};
    if (type->op == OP_TypeArray)
        util_text_printf(&text, "%s[%u]", name, (unsigned)index);
    else if (member)
        util_text_printf(&text, "%s.%s", name, member);
    else
        util_text_printf(&text, "%s.%u", name, (unsigned)index);
    ir_add_note(m, part, ir_make_string(m, OP_Name, part, util_text_string(&text)));
}

static ir_inst *make_part(splitter *s, const ir_inst *variable, uint32_t index)
{
    ir_module *m = s->m;
    const ir_type *type = variable->type->element;
    uint64_t binding = *ir_decoration(m, variable, SPV_Decoration_Binding);
    if (type->op == OP_TypeArray)
        binding += (uint64_t)index * s->bindings[type->element->def->ref];
    for (uint32_t i = 0; type->op == OP_TypeStruct && i < index; i++)
        binding += s->bindings[ir_member_type(m, type, i)->def->ref];
    if (binding > UINT32_MAX || variable->num_args)
        refuse(s, variable, variable->num_args ? "they have an initializer" : "they are too many");

    ir_inst *part = ir_clone(m, variable);
    part->type = ir_type_pointer(m, variable->type->storage, ir_member_type(m, type, index));
    transform_remove_notes_if(m, part, is_own_note);
    ir_decorate(m, part, SPV_Decoration_Binding, 1, (uint32_t[]){(uint32_t)binding});
    name_part(m, part, variable, index);
    ir_for_note(note, m, type->def) {
        if (note->op == OP_MemberDecorate && ir_lits(note)[0] == index)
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
    s.bindings = UTIL_NEW(m->scratch, uint32_t, m->ref_bound);
    UTIL_PUSH(m->scratch, s.wholes, (whole){0});
    transform_clear_marks(m);
    ir_for_list(global, m->globals) {
        if (spv_is(global->op, SPV_TYPE))
            count_bindings(&s, global->type);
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
