/* Turns a small `if` into selects. Both arms then run, so they may hold only a little work that is
 * safe anywhere. Merge blocks are met inner first, so nested ones flatten in one pass. */
#include "opt/edit.h"
#include "opt/motion.h"
#include "opt/passes.h"

/* In scalar operations, for both arms together. */
#define BUDGET 10
#define BUDGET_IF_ASKED 64
#define TOO_COSTLY 1000

typedef struct selector {
    opt_context *opt;
    ir_func *func;
    uint32_t *next_derivative; /* by block index: the first block from there on that may take one */
} selector;

static unsigned cost_of(const ir_module *m, const ir_inst *inst)
{
    if (spv_is(inst->op, SPV_DEBUG))
        return 0;
    if (ir_has_effect(inst) || (ir_forbids(m, inst) & SPV_FORBIDS_MOVING))
        return TOO_COSTLY;
    if (inst->op == OP_Load)
        return opt_is_safe_load(m, inst) ? 1 : TOO_COSTLY;
    if (!spv_is(inst->op, SPV_SPECULATABLE))
        return TOO_COSTLY;
    if (ir_is_access_chain(inst) || inst->op == OP_Bitcast ||
        (inst->op >= OP_VectorShuffle && inst->op <= OP_CopyObject))
        return 0;
    bool is_slow =
        inst->op == OP_FDiv || (inst->op >= OP_GlslSin && inst->op <= OP_GlslInverseSqrt);
    if (!spv_is(inst->op, SPV_LANEWISE) || !inst->type->lanes)
        return inst->op == OP_Dot || inst->type->kind == IR_BOOL ? 3 : BUDGET;
    /* A power is a logarithm, a product and an exponential, each of which waits for the last. */
    return inst->type->lanes * (inst->op == OP_GlslPow ? BUDGET : is_slow ? 3 : 1);
}

static unsigned cost_of_arm(const ir_module *m, const ir_block *arm, const ir_block *merge)
{
    if (arm == merge)
        return 0;
    if (arm->num_preds != 1 || arm->phis.first || arm->merge || arm->exit->op != OP_Branch ||
        ir_target(m, arm->exit, 0) != merge)
        return TOO_COSTLY;
    unsigned cost = 0, count = 0;
    ir_for_inst(inst, arm) {
        cost += cost_of(m, inst);
        count += !spv_is(inst->op, SPV_DEBUG);
        if (cost > BUDGET_IF_ASKED || count > BUDGET_IF_ASKED)
            return TOO_COSTLY;
    }
    return cost;
}

static unsigned cost_of_phis(const ir_block *merge)
{
    unsigned cost = 0;
    ir_for_phi(phi, merge) {
        if (!phi->type->lanes || !phi->type->is_plain || (phi->flags & IR_DECORATED))
            return TOO_COSTLY;
        cost += phi->type->lanes;
    }
    return cost;
}

static ir_inst *condition_for(ir_module *m, ir_block *header, ir_inst **splats, unsigned lanes)
{
    /* Before 1.4 a select of vectors needs a vector of conditions. */
    if (lanes == 1 || m->version >= SPV_VERSION(1, 4))
        return splats[1];
    if (!splats[lanes]) {
        ir_inst *parts[IR_MAX_LANES];
        for (unsigned i = 0; i < lanes; i++)
            parts[i] = splats[1];
        splats[lanes] = opt_append(m, header, header->exit->loc, OP_CompositeConstruct,
                                   ir_type_bool(m, lanes), lanes, parts);
        splats[lanes]->uses = 1;
    }
    return splats[lanes];
}

/* What an arm said of a variable would now seem to hold on both paths. */
static void move_arm(ir_block *header, ir_block *arm)
{
    for (ir_inst *inst = ir_list_take(&arm->body), *next; inst; inst = next) {
        next = inst->next;
        /* An overflow that the guard ruled out would now be undefined behaviour. */
        inst->flags &= ~(uint32_t)(IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP);
        if (inst->op != OP_DebugValue)
            ir_append(header, inst);
    }
}

static bool may_take_derivative(const ir_block *block)
{
    ir_for_inst(inst, block) {
        if (spv_is(inst->op, SPV_CONVERGENT) ||
            (inst->op == OP_FunctionCall && !(inst->flags & IR_NO_READ)))
            return true;
    }
    return false;
}

/* A derivative under divergent control flow is undefined, yet real shaders have them and look right
 * by what idle lanes happen to hold. A select changes that, so it waits until the lanes have met.
 */
static bool precedes_divergent_derivative(selector *s, const ir_block *merge)
{
    const ir_module *m = s->opt->m;
    uint32_t count = s->func->blocks.count;
    if (!merge->construct && s->func->is_entry_point)
        return false;
    if (!s->next_derivative) {
        s->next_derivative = UTIL_NEW_RAW(m->scratch, uint32_t, count + 1);
        s->next_derivative[count] = count;
        for (uint32_t i = count; i-- > 0;)
            s->next_derivative[i] =
                may_take_derivative(s->func->blocks.data[i]) ? i : s->next_derivative[i + 1];
    }
    const ir_block *around = merge->construct ? opt_current_block(m, merge->construct) : NULL;
    return s->next_derivative[merge->index] < (around ? ir_merge_block(m, around)->index : count);
}

/* NVK unrolls a loop on `i < 8 && more` only once that is a conjunction, which can double a shader.
 * So the two tests stay apart unless the loop asks to be unrolled. */
static bool joins_tests_of_loop(const ir_module *m, const ir_block *header, const ir_block *merge)
{
    if (!merge->loop || merge->construct != merge->loop || merge->merge ||
        merge->exit->op != OP_BranchConditional || ir_arg(m, merge->exit, 0) != merge->phis.first ||
        (ir_lits(merge->loop->merge)[0] & SPV_LoopControl_Unroll))
        return false;
    spv_op first = ir_arg(m, header->exit, 0)->op;
    return first == OP_SLessThan || first == OP_ULessThan || first == OP_FOrdLessThan;
}

static bool flatten(selector *s, ir_block *header, ir_block *merge)
{
    opt_context *opt = s->opt;
    ir_module *m = opt->m;
    if (ir_is_loop_header(header) || header->exit->op != OP_BranchConditional ||
        merge->num_preds != 2 || ir_is_loop_header(merge) || merge->continue_of)
        return false;
    uint32_t control = ir_lits(header->merge)[0];
    ir_block *arms[] = {ir_target(m, header->exit, 1), ir_target(m, header->exit, 2)};
    unsigned cost =
        cost_of_arm(m, arms[0], merge) + cost_of_arm(m, arms[1], merge) + cost_of_phis(merge);
    if ((control & SPV_SelectionControl_DontFlatten) || arms[0] == arms[1] ||
        cost > (control & SPV_SelectionControl_Flatten ? BUDGET_IF_ASKED : BUDGET) ||
        (!opt->options->inline_all && joins_tests_of_loop(m, header, merge)) ||
        precedes_divergent_derivative(s, merge) || !opt_permit(opt, OPT_SELECT))
        return false;

    for (int side = 0; side < 2; side++) {
        if (arms[side] != merge)
            move_arm(header, arms[side]);
        else
            arms[side] = header;
    }
    ir_inst *splats[IR_MAX_LANES + 1] = {NULL, ir_arg(m, header->exit, 0)};
    for (ir_inst *phi = ir_list_take(&merge->phis); phi; phi = phi->next) {
        ir_inst *args[] = {condition_for(m, header, splats, phi->type->lanes),
                           ir_phi_input(m, phi, arms[0]), ir_phi_input(m, phi, arms[1])};
        ir_inst *select = opt_append(m, header, header->exit->loc, OP_Select, phi->type, 3, args);
        select->flags = phi->flags & IR_INHERITED & ~(uint32_t)IR_NO_CONTRACTION;
        opt_replace(m, phi, select);
    }
    header->merge = NULL;
    opt_absorb(m, header, merge);
    return true;
}

bool opt_select(opt_context *opt, ir_func *func)
{
    selector s = {.opt = opt, .func = func};
    bool changed = false;
    ir_for_block(block, func) {
        if (block->merge_of)
            changed |= flatten(&s, opt_current_block(opt->m, block->merge_of), block);
    }
    if (changed)
        ir_analyze_ordered_cfg(opt->m, func);
    return changed;
}
