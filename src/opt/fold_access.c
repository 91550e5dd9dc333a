/* Access chains and the loads behind them.
 *
 * Early on, a load of one lane of an input or a push constant becomes a load of the vector, so that
 * the lanes share it and can be tracked. A uniform buffer may end inside the vector. Late, when
 * uses are known, a load that serves one extraction shrinks back, and a chain that serves one other
 * joins it. */
#include "opt/memory.h"
#include "rules/match.h"

/* Front ends write an index as signed or unsigned at will, which would hide equal chains. */
static void unify_indices(opt_builder *b, ir_inst *chain)
{
    for (unsigned i = 1; i < chain->num_args; i++) {
        ir_inst *index = b->m->defs[chain->words[i]];
        if (rules_is_sign_cast(b->m, index) && index->type->bits == 32 &&
            opt_permit(b->opt, OPT_FOLD)) {
            index = ir_arg(b->m, index, 0);
            ir_set_arg(chain, i, index);
            index->uses += index->uses != UINT16_MAX;
            b->changed = true;
        }
        if (index->op != OP_Constant || index->type->bits != 32 ||
            index->words[0] >= UTIL_COUNT(b->opt->indices))
            continue;
        ir_inst **usual = &b->opt->indices[index->words[0]];
        if (!*usual)
            *usual = index;
        ir_set_arg(chain, i, *usual);
    }
}

/* The first `count` operands of a chain, followed by further indices. */
static ir_inst *build_chain(opt_builder *b, const ir_inst *chain, unsigned count, ir_type *type,
                            unsigned num_more, const uint32_t *more)
{
    ir_inst *result = ir_new(b->m, OP_AccessChain, type, count + num_more, 0);
    for (unsigned i = 0; i < result->num_args; i++)
        result->words[i] = i < count ? chain->words[i] : more[i - count];
    result->flags = (b->flags | chain->flags) & (IR_NON_UNIFORM | IR_VOLATILE_POINTER);
    result->loc = b->loc;
    return opt_emit(b, result);
}

static ir_inst *fold_chain(opt_builder *b, ir_inst *chain)
{
    ir_inst *base = ir_arg(b->m, chain, 0);
    if (chain->num_args == 1)
        return base->type == chain->type && opt_permit(b->opt, OPT_FOLD) ? base : NULL;
    if (opt_enabled(b->opt, OPT_NUMBERING))
        unify_indices(b, chain);
    if (!b->is_late || !ir_is_access_chain(base) || base->uses != 1 ||
        (base->flags & IR_DECORATED) || base->num_args + chain->num_args > OPT_MAX_PATH ||
        !opt_permit(b->opt, OPT_FOLD))
        return NULL;
    return build_chain(b, base, base->num_args, chain->type, chain->num_args - 1u,
                       chain->words + 1);
}

static bool is_plain_read_only_load(const ir_module *m, const ir_inst *load)
{
    return load->op == OP_Load && !load->num_lits && load->type->is_plain &&
           !(load->flags & (IR_VOLATILE | IR_DECORATED)) &&
           opt_space_of(m, ir_arg(m, load, 0)) == OPT_SPACE_READ_ONLY;
}

static ir_inst *widen_load(opt_builder *b, ir_inst *load)
{
    ir_module *m = b->m;
    const ir_inst *chain = ir_arg(m, load, 0);
    uint64_t lane;
    if (load->type->lanes != 1 || !ir_is_access_chain(chain) || chain->num_args < 2 ||
        !ir_const_scalar(ir_arg(m, chain, chain->num_args - 1u), &lane) ||
        !is_plain_read_only_load(m, load) || chain->type->storage == SPV_StorageClass_Uniform)
        return NULL;
    ir_type *vector = ir_arg(m, chain, 0)->type->element;
    for (unsigned i = 1; i + 1 < chain->num_args; i++) {
        uint64_t member;
        ir_const_scalar(ir_arg(m, chain, i), &member);
        vector = ir_member_type(m, vector, (uint32_t)member);
    }
    if (vector->lanes > 4 || lane >= vector->lanes || !opt_permit(b->opt, OPT_LANES))
        return NULL;
    ir_inst *pointer = ir_arg(m, chain, 0);
    if (chain->num_args > 2)
        pointer = build_chain(b, chain, chain->num_args - 1u,
                              ir_type_pointer(m, chain->type->storage, vector), 0, NULL);
    else if (pointer->block)
        pointer->flags |= chain->flags & IR_NON_UNIFORM;
    return opt_build_extract(b, opt_build(b, OP_Load, vector, 1, &pointer), (uint32_t)lane);
}

static ir_inst *shrink_load(opt_builder *b, ir_inst *extract)
{
    ir_module *m = b->m;
    const ir_inst *load = ir_arg(m, extract, 0);
    /* The load moves here, and a descriptor's index may be uniform within one trip alone. */
    if (load->op != OP_Load || load->uses != 1 || load->block->loop != b->block->loop ||
        !is_plain_read_only_load(m, load))
        return NULL;
    const ir_inst *chain = ir_arg(m, load, 0);
    if (!ir_is_access_chain(chain) || chain->uses != 1 ||
        chain->num_args + extract->num_lits > OPT_MAX_PATH || !opt_permit(b->opt, OPT_LANES))
        return NULL;
    uint32_t more[OPT_MAX_PATH];
    for (unsigned i = 0; i < extract->num_lits; i++) {
        uint32_t index = ir_lits(extract)[i];
        const ir_inst *usual = index < UTIL_COUNT(b->opt->indices) ? b->opt->indices[index] : NULL;
        more[i] = (usual ? usual : ir_const_uint(m, index))->ref;
    }
    b->flags |= load->flags & IR_NON_UNIFORM;
    ir_type *type = ir_type_pointer(m, chain->type->storage, extract->type);
    ir_inst *pointer = build_chain(b, chain, chain->num_args, type, extract->num_lits, more);
    return opt_build(b, OP_Load, extract->type, 1, &pointer);
}

ir_inst *opt_fold_access(opt_builder *b, ir_inst *inst)
{
    switch (inst->op) {
    case OP_Load: return b->is_late || b->opt->options->is_prepared ? NULL : widen_load(b, inst);
    case OP_CompositeExtract: return b->is_late ? shrink_load(b, inst) : NULL;
    default: return fold_chain(b, inst);
    }
}
