/* Regroups float arithmetic so that a GPU runs fewer operations: cuts it into trees, and replaces
 * each by the cheapest form that is found. Linear time. Needs the counts of uses, and leaves the
 * old trees for dead-code removal, with the `mark` of each function that changed set. */
#include "opt/regroup.h"

#include "opt/edit.h"
#include "opt/motion.h"
#include "opt/passes.h"

static unsigned byte_of(const ir_inst *inst, unsigned shift)
{
    return inst->mark >> shift & 0xff;
}

static bool is_open_to(const ir_inst *value, const ir_inst *user)
{
    return value->block && (value->mark & REGROUP_OPEN) &&
           value->block->loop == user->block->loop &&
           !((value->flags ^ user->flags) & IR_INHERITED);
}

static bool is_scaled_vector(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == OP_FMul || inst->op == OP_FDiv)
        return inst->type->lanes > 1 && regroup_is_splat(ir_arg(m, inst, 1));
    return inst->op == OP_VectorTimesScalar ||
           (inst->op == OP_GlslNormalize && inst->type->lanes > 1);
}

/* What it costs the users of a vector to apply a scalar factor of it themselves. */
static unsigned cost_of_taking(const ir_inst *inst)
{
    return byte_of(inst, REGROUP_TAKERS_SHIFT) == inst->uses ? byte_of(inst, REGROUP_TAKING_SHIFT)
                                                             : inst->type->lanes;
}

static void offer_to_take(const ir_module *m, const ir_inst *user, unsigned arg, unsigned cost)
{
    ir_inst *value = ir_arg(m, user, arg);
    if (is_open_to(value, user) && value->block == user->block &&
        value->uses <= REGROUP_MAX_LANES &&
        byte_of(value, REGROUP_TAKERS_SHIFT) < REGROUP_MAX_LANES)
        value->mark += 1u << REGROUP_TAKERS_SHIFT | UTIL_MIN(cost, 8u) << REGROUP_TAKING_SHIFT;
}

/* A scaled vector with several users is taken apart if they can all apply the scale for less. */
static void find_shared_scales(const ir_module *m, regroup_list open)
{
    for (uint32_t i = open.count; i-- > 0;) {
        ir_inst *inst = open.data[i];
        if (inst->uses > 1 && cost_of_taking(inst) < inst->type->lanes && is_scaled_vector(m, inst))
            inst->mark |= REGROUP_SCALED;
        bool is_column = inst->op == OP_MatrixTimesVector;
        if (inst->op == OP_FMul && inst->uses == 1 && inst->type->lanes > 1) {
            offer_to_take(m, inst, 0, cost_of_taking(inst));
            offer_to_take(m, inst, 1, inst->words[0] == inst->words[1] ? 0 : cost_of_taking(inst));
        }
        if (inst->op == OP_Dot)
            offer_to_take(m, inst, 1, 1);
        if (inst->op == OP_Dot || inst->op == OP_VectorTimesScalar)
            offer_to_take(m, inst, 0, 1);
        else if (inst->uses == 1 && (inst->op == OP_FNegate || inst->op == OP_GlslReflect ||
                                     inst->op == OP_VectorTimesMatrix || is_column))
            offer_to_take(m, inst, is_column, cost_of_taking(inst));
    }
}

/* A divisor and the weight of a mix are never regrouped with their user. */
static unsigned count_inner_operands(const ir_inst *inst)
{
    return inst->op == OP_FDiv ? 1 : inst->op == OP_GlslFMix ? 2 : inst->num_args;
}

static void grow_tree(const ir_module *m, ir_inst *inst)
{
    unsigned size = 1;
    for (unsigned i = 0, count = count_inner_operands(inst); i < count; i++) {
        ir_inst *arg = ir_arg(m, inst, i);
        if (!is_open_to(arg, inst))
            continue;
        if (arg->op == OP_GlslNormalize && arg->uses == 1 && arg->type->lanes > 1)
            arg->mark |= REGROUP_SCALED;
        if (arg->mark & REGROUP_SCALED) {
            size++;
        } else if (arg->uses == 1 && arg->op != OP_GlslNormalize && !(arg->mark & REGROUP_INNER) &&
                   size + byte_of(arg, REGROUP_SIZE_SHIFT) <= REGROUP_MAX_TREE) {
            arg->mark |= REGROUP_INNER;
            size += byte_of(arg, REGROUP_SIZE_SHIFT);
        }
    }
    inst->mark |= size << REGROUP_SIZE_SHIFT;
}

static regroup_form *read_tree(regrouper *r, ir_inst *inst);

static regroup_form *read_scaled(regrouper *r, ir_inst *inst)
{
    regroup_form *vector = regroup_leaf(r, ir_arg(r->m, inst, 0));
    regroup_form *scale = inst->op == OP_GlslNormalize ? regroup_inverse_length(r, vector)
                                                       : regroup_leaf(r, ir_arg(r->m, inst, 1));
    if (inst->op == OP_FDiv)
        scale = regroup_reciprocal(r, scale);
    regroup_form *form = regroup_product(r, vector, scale);
    if (form == vector || form == scale)
        return form;
    form->cost.all /= UTIL_MAX(inst->uses, 1);
    form->cost.varying /= UTIL_MAX(inst->uses, 1);
    form->value = inst;
    return form;
}

static regroup_form *read_operand(regrouper *r, const ir_inst *user, unsigned arg)
{
    ir_inst *value = ir_arg(r->m, user, arg);
    if (arg >= count_inner_operands(user) || !is_open_to(value, user))
        return regroup_leaf(r, value);
    if (value->mark & REGROUP_SCALED)
        return read_scaled(r, value);
    if (!(value->mark & REGROUP_INNER))
        return regroup_leaf(r, value);
    /* The count of uses may be too low, and no tree is read twice. */
    value->mark &= ~(uint32_t)REGROUP_OPEN;
    return read_tree(r, value);
}

static regroup_form *read_tree(regrouper *r, ir_inst *inst)
{
    regroup_form *a = read_operand(r, inst, 0), *form;
    regroup_form *b = inst->num_args > 1 ? read_operand(r, inst, 1) : NULL;
    switch (inst->op) {
    case OP_FNegate: form = regroup_negation(r, a); break;
    case OP_FAdd: form = regroup_sum(r, a, b); break;
    case OP_FSub: form = regroup_sum(r, a, regroup_negation(r, b)); break;
    case OP_FMul:
    case OP_VectorTimesScalar: form = regroup_product(r, a, b); break;
    case OP_FDiv: form = regroup_product(r, a, regroup_reciprocal(r, b)); break;
    case OP_GlslFMix: form = regroup_mix(r, a, b, read_operand(r, inst, 2)); break;
    case OP_GlslFma:
        r->has_fma = true;
        form = regroup_product(r, a, b);
        form = regroup_sum(r, form, read_operand(r, inst, 2));
        break;
    default: form = regroup_operation(r, inst->op, inst->type, ir_arg(r->m, inst, 0)->type, a, b);
    }
    if (!form->value)
        form->value = inst;
    return form;
}

/* Most trees are one multiply-add. */
static bool may_improve(const ir_inst *root)
{
    bool adds = root->op == OP_FAdd || root->op == OP_FSub;
    return byte_of(root, REGROUP_SIZE_SHIFT) > (adds ? 2u : 1u) && root->type->lanes;
}

static bool regroup_tree(regrouper *r, ir_inst *root)
{
    r->root = r->cursor = root;
    r->has_fma = r->has_failed = false;
    regroup_form *old = read_tree(r, root), *best = regroup_search(r, old);
    if (best == old || !opt_permit(r->builder.opt, OPT_REGROUP))
        return false;
    if (!r->builder.numbering->entries)
        opt_numbering_init(r->builder.numbering, r->m->scratch, 0);
    ir_inst *value = regroup_write(r, best, root->type->lanes);
    if (value == r->cursor && value->op == OP_GlslNormalize)
        value->mark = root->mark;
    opt_replace(r->m, root, value);
    return true;
}

bool opt_regroup(opt_context *opt)
{
    ir_module *m = opt->m;
    if (!opt_enabled(opt, OPT_REGROUP))
        return false;
    regroup_list open = regroup_find_open(m);
    find_shared_scales(m, open);
    IR_FOR_EACH(ir_inst, inst, open)
        grow_tree(m, inst);
    ir_for_func(func, m)
        func->mark = false;

    opt_numbering numbering = {0};
    regrouper r = {.builder = {.opt = opt, .m = m, .numbering = &numbering}, .m = m};
    UTIL_VEC(ir_block *) changed = {0};
    const ir_func *func = NULL;
    IR_FOR_EACH(ir_inst, inst, open) {
        if ((inst->mark & REGROUP_INNER) || !may_improve(inst))
            continue;
        if (inst->block->func != func)
            numbering = (opt_numbering){0};
        func = inst->block->func;
        util_arena_mark start = util_arena_save(m->scratch);
        if (!regroup_tree(&r, inst))
            util_arena_rewind(m->scratch, start);
        else if (!changed.count || UTIL_LAST(changed) != inst->block)
            UTIL_PUSH(m->scratch, changed, inst->block);
    }
    IR_FOR_EACH(ir_block, block, changed) {
        opt_unlink_replaced(m, block);
        block->func->mark = true;
    }
    return changed.count;
}
