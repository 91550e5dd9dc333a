/* --split-combined-image-sampler: a variable or parameter that is, or leads to, a combined image
 * sampler becomes an image and a sampler with its decorations. So does each value made from it, up
 * to the use, just before which the two are combined again. */
#include "transform/transform.h"

enum {
    IMAGE,
    SAMPLER,
    PARTS
};

typedef struct pair {
    ir_inst *parts[PARTS]; /* of a type, their definitions */
} pair;

typedef struct splitter {
    ir_module *m;
    pair *pairs; /* by ref */
    uint32_t num_refs;
} splitter;

static const pair *pair_of(const splitter *s, const ir_inst *inst)
{
    return inst->ref < s->num_refs && s->pairs[inst->ref].parts[0] ? &s->pairs[inst->ref] : NULL;
}

_Noreturn static void refuse(const splitter *s, const ir_inst *user)
{
    util_fail(
        s->m->arena->trap, HONE_ERROR_INPUT,
        "cannot split a combined image sampler that goes through %s; run --legalize-hlsl first",
        spv_op_name(user->op));
}

static void split_type(const splitter *s, const ir_inst *def)
{
    ir_module *m = s->m;
    ir_inst **parts = s->pairs[def->ref].parts;
    if (def->op == OP_TypeSampledImage) {
        parts[IMAGE] = ir_arg(m, def, 0);
        parts[SAMPLER] = ir_type_make(m, OP_TypeSampler, 0, NULL, 0, NULL)->def;
        return;
    }
    bool leads_on =
        def->op == OP_TypeArray || def->op == OP_TypeRuntimeArray ||
        (def->op == OP_TypePointer && def->type->storage == SPV_StorageClass_UniformConstant);
    const pair *inner = leads_on ? pair_of(s, ir_arg(m, def, 0)) : NULL;
    for (int i = 0; inner && i < PARTS; i++) {
        ir_inst *args[] = {inner->parts[i], def->num_args > 1 ? ir_arg(m, def, 1) : NULL};
        parts[i] = ir_type_make(m, def->op, def->num_args, args, def->num_lits, ir_lits(def))->def;
    }
}

/* The parts are unlinked. */
static const pair *split_value(const splitter *s, const ir_inst *value)
{
    static const char suffixes[PARTS][sizeof "_sampler"] = {"_image", "_sampler"};
    ir_module *m = s->m;
    const char *name = ir_name(m, value);
    for (int i = 0; i < PARTS; i++) {
        ir_inst *part = s->pairs[value->ref].parts[i] = ir_clone(m, value);
        part->type = pair_of(s, value->type->def)->parts[i]->type;
        if (!name)
            continue;
        transform_remove_notes_if(m, part, ir_is_name);
        const char *text = util_format(m->scratch, "%s%s", name, suffixes[i]);
        ir_add_note(m, part, ir_make_string(m, OP_Name, part, text));
    }
    return &s->pairs[value->ref];
}

/* Splits the variables or parameters of a list. Variables come after the new types, at its end. */
static bool split_declarations(const splitter *s, ir_list *list)
{
    bool has_split = false;
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        if ((inst->op != OP_Variable && inst->op != OP_FunctionParameter) ||
            !pair_of(s, inst->type->def)) {
            ir_list_append(list, inst);
            continue;
        }
        const pair *halves = split_value(s, inst);
        ir_list_append(list, halves->parts[IMAGE]);
        ir_list_append(list, halves->parts[SAMPLER]);
        has_split = true;
    }
    return has_split;
}

static void split_parameters(const splitter *s, ir_func *func)
{
    ir_module *m = s->m;
    if (!split_declarations(s, &func->params))
        return;
    UTIL_VEC(ir_inst *) types = {0};
    UTIL_PUSH(m->scratch, types, func->def->type->def);
    ir_for_list(param, func->params)
        UTIL_PUSH(m->scratch, types, param->type->def);
    ir_set_arg(func->def, 0,
               ir_type_make(m, OP_TypeFunction, types.count, types.data, 0, NULL)->def);
}

/* A call or an entry point, with both parts in the place of each whole. */
static ir_inst *with_parts(const splitter *s, ir_inst *inst)
{
    unsigned count = inst->num_args;
    for (unsigned i = 1; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(s->m, inst, i);
        if (!pair_of(s, arg) && pair_of(s, arg->type->def))
            refuse(s, arg);
        count += pair_of(s, arg) != NULL;
    }
    ir_inst *copy = ir_resize(s->m, inst, count, inst->num_lits);
    for (unsigned i = 1, at = 1; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(s->m, inst, i);
        const pair *halves = pair_of(s, arg);
        ir_set_arg(copy, at++, halves ? halves->parts[IMAGE] : arg);
        if (halves)
            ir_set_arg(copy, at++, halves->parts[SAMPLER]);
    }
    return copy;
}

/* These may take a loaded sampled image, but not the result of OpSampledImage. */
static bool moves_operands(spv_op op)
{
    return op == OP_Store || op == OP_Select || op == OP_CompositeInsert ||
           op == OP_CompositeConstruct;
}

static void split_use(void *user, ir_block *block, ir_inst *inst)
{
    const splitter *s = user;
    ir_module *m = s->m;
    const pair *source = inst->num_args ? pair_of(s, ir_arg(m, inst, 0)) : NULL;
    if (source && (ir_is_access_chain(inst) || inst->op == OP_Load || inst->op == OP_CopyObject ||
                   inst->op == OP_CompositeExtract)) {
        const pair *halves = split_value(s, inst);
        for (int i = 0; i < PARTS; i++)
            ir_set_arg(ir_append(block, halves->parts[i]), 0, source->parts[i]);
        return;
    }
    if (source && inst->op == OP_Image) {
        opt_replace(m, inst, source->parts[IMAGE]);
        return;
    }
    if (inst->op == OP_FunctionCall)
        inst = with_parts(s, inst);
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        const ir_inst *whole = ir_arg(m, inst, i);
        const pair *halves = ir_is_value(whole) ? pair_of(s, whole) : NULL;
        if (!halves)
            continue;
        if (whole->type->op != OP_TypeSampledImage || moves_operands(inst->op))
            refuse(s, inst);
        ir_inst *both =
            opt_append(m, block, inst->loc, OP_SampledImage, whole->type, PARTS, halves->parts);
        both->flags = whole->flags & (IR_RELAXED | IR_NON_UNIFORM);
        ir_set_arg(inst, i, both);
    }
    ir_append(block, inst);
}

static void check_rest(void *user, ir_inst *inst)
{
    const splitter *s = user;
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        const ir_inst *arg = ir_arg(s->m, inst, i);
        if (ir_is_value(arg) && pair_of(s, arg))
            refuse(s, inst);
    }
}

void transform_split_samplers(transform_context *pass)
{
    ir_module *m = pass->m;
    splitter s = {m, UTIL_NEW(m->scratch, pair, m->ref_bound), m->ref_bound};
    ir_for_list(global, m->globals) {
        if (global->ref && global->ref < s.num_refs && spv_is(global->op, SPV_TYPE))
            split_type(&s, global);
    }
    split_declarations(&s, &m->globals);
    for (ir_inst *entry = ir_list_take(&m->entry_points); entry; entry = entry->next)
        ir_list_append(&m->entry_points, with_parts(&s, entry));
    ir_for_func(func, m)
        split_parameters(&s, func);
    transform_rewrite_bodies(m, split_use, &s);
    ir_for_func(func, m)
        ir_visit_func(func, check_rest, &s);
    for (ir_ref ref = 1; ref < s.num_refs; ref++) { /* for debug records */
        if (s.pairs[ref].parts[IMAGE] && ir_is_value(m->defs[ref]))
            ir_replace(m, m->defs[ref], s.pairs[ref].parts[IMAGE]);
    }
    transform_order_globals(m);
    transform_drop_unused_types(pass);
}
