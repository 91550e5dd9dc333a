/* Tidies control flow: takes apart constructs that run once, skips empty blocks, and joins blocks
 * that always follow one another. Each step reads the analysis as it was before that step. */
#include "opt/edit.h"
#include "opt/passes.h"

#define MAX_ROUNDS 4
#define MAX_NESTED_FOLDS 32

static ir_block *only_reachable_pred(const ir_block *block)
{
    ir_block *only = NULL;
    for (uint32_t p = 0; p < block->num_preds && block->preds[p]->index < block->index; p++) {
        if (block->preds[p]->reachable && only)
            return NULL;
        only = block->preds[p]->reachable ? block->preds[p] : only;
    }
    return only;
}

static bool is_at_top_of(const ir_block *block, const ir_block *header)
{
    return block == header || (block->construct == header && !block->merge);
}

/* Whether the construct is left at most once, by a plain jump that needs no construct. */
static bool has_no_breaks(const ir_module *m, const ir_block *header)
{
    const ir_block *merge = ir_merge_block(m, header), *last = only_reachable_pred(merge);
    return !merge->reachable ||
           (last && is_at_top_of(last, header) &&
            (last->exit->op == OP_Branch || (last == header && last->exit->op == OP_Switch)));
}

/* Makes `do { } while (false)` leave by a jump, and continue at a block that nothing reaches. */
static bool cut_back_edge(opt_context *opt, ir_block *header)
{
    ir_module *m = opt->m;
    ir_block *latch = header->preds[header->num_preds - 1];

    uint64_t value;
    if (latch->exit->op != OP_BranchConditional ||
        !ir_const_scalar(ir_arg(m, latch->exit, 0), &value) ||
        ir_target(m, latch->exit, value ? 1 : 2) == header ||
        !opt_never_continues_early(m, header) || !opt_permit(opt, OPT_CFG))
        return false;
    ir_set_jump(m, latch, ir_target(m, latch->exit, value ? 1 : 2));
    ir_block *never = ir_block_new(m, header->func);
    ir_set_jump(m, never, header);
    ir_set_arg(header->merge, 1, never->label);
    return true;
}

/* A switch costs less than a loop, but a break cannot leave two switches. */
static bool breaks_from_inner_switch(const ir_module *m, const ir_block *header)
{
    const ir_block *merge = ir_merge_block(m, header);
    for (uint32_t p = 0; p < merge->num_preds && merge->preds[p]->index < merge->index; p++) {
        for (const ir_block *in = merge->preds[p]; in && in != header; in = in->construct) {
            if (in->exit->op == OP_Switch)
                return true;
        }
    }
    return false;
}

/* A one-trip loop that opens with a test, and has no break further in, is an `if`. */
static bool make_selection(opt_context *opt, ir_block *header)
{
    const ir_block *merge = ir_merge_block(opt->m, header);
    for (uint32_t p = 0; p < merge->num_preds && merge->preds[p]->index < merge->index; p++) {
        const ir_block *pred = merge->preds[p];
        if (pred != header && !(is_at_top_of(pred, header) && pred->exit->op == OP_Branch))
            return false;
    }
    if (!opt_permit(opt, OPT_CFG))
        return false;
    ir_set_selection_merge(opt->m, header, merge);
    return true;
}

static bool dissolve_loop(opt_context *opt, ir_block *header)
{
    ir_module *m = opt->m;
    if (ir_continue_block(m, header)->reachable)
        return cut_back_edge(opt, header);
    if (header->exit->op != OP_Branch)
        return make_selection(opt, header);
    bool is_left_once = has_no_breaks(m, header);
    if ((!is_left_once && breaks_from_inner_switch(m, header)) || !opt_permit(opt, OPT_CFG))
        return false;
    const ir_block *merge = ir_merge_block(m, header);
    header->merge = NULL;
    if (!is_left_once) {
        ir_inst *args[] = {ir_const_uint(m, 0), ir_arg(m, header->exit, 0)};
        ir_set_exit(header, ir_make(m, OP_Switch, NULL, 2, args, 0, NULL));
        ir_set_selection_merge(m, header, merge);
    }
    return true;
}

static bool dissolve_switch(opt_context *opt, ir_block *header)
{
    ir_module *m = opt->m;
    ir_inst *exit = header->exit;
    for (unsigned arg = 2; arg < exit->num_args; arg++) {
        if (ir_target(m, exit, arg) != ir_target(m, exit, 1))
            return false;
    }
    if (!has_no_breaks(m, header) || !opt_permit(opt, OPT_CFG))
        return false;
    header->merge = NULL;
    ir_set_jump(m, header, ir_target(m, exit, 1));
    return true;
}

static bool leaves_loop_body(const ir_block *from, const ir_block *to)
{
    return from->loop && (to->merge_of == from->loop || to->continue_of == from->loop);
}

/* Mesa no longer unrolls a counted loop once a further break in it has lost its selection. */
static bool is_further_break(const ir_block *from, const ir_block *to)
{
    return to->merge_of == from->loop && from->loop->exit->op == OP_BranchConditional;
}

/* `if (c) break;` needs no selection: a branch may leave a loop with one arm. */
static bool dissolve_selection(opt_context *opt, ir_block *header)
{
    ir_module *m = opt->m;
    const ir_block *merge = ir_merge_block(m, header);
    const ir_block *yes = ir_target(m, header->exit, 1), *no = ir_target(m, header->exit, 2);
    const ir_block *other = yes == merge ? no : no == merge ? yes : NULL;
    if (!other || other == merge || !leaves_loop_body(header, other) ||
        is_further_break(header, other) || !opt_permit(opt, OPT_CFG))
        return false;
    header->merge = NULL;
    return true;
}

/* Returns `changed`. */
static bool analyze(opt_context *opt, ir_func *func, bool changed, bool is_in_order)
{
    if (changed && is_in_order)
        ir_analyze_ordered_cfg(opt->m, func);
    else if (changed)
        ir_analyze_cfg(opt->m, func);
    return changed;
}

static bool dissolve_constructs(opt_context *opt, ir_func *func)
{
    bool changed = false;
    uint32_t count = func->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        ir_block *block = func->blocks.data[i];
        /* Whoever picks single passes may be avoiding a form that a driver gets wrong. */
        if (opt->is_single_pass && block->exit->op != OP_Switch)
            continue;
        if (ir_is_loop_header(block))
            changed |= dissolve_loop(opt, block);
        else if (block->merge)
            changed |= block->exit->op == OP_Switch ? dissolve_switch(opt, block)
                                                    : dissolve_selection(opt, block);
    }
    return analyze(opt, func, changed, func->blocks.count == count);
}

static bool fold_breaks(opt_context *opt, ir_func *func)
{
    bool changed = false;
    uint32_t changed_until = 0;
    unsigned num_nested = 0;
    for (uint32_t i = 0, count = func->blocks.count; i < count; i++) {
        ir_block *block = func->blocks.data[i];
        if (block->exit->op != OP_Switch || block->exit->num_args != 2)
            continue;
        /* Depths are stale inside a switch that has just changed, so few may change there. */
        num_nested = i < changed_until ? num_nested : 0;
        uint32_t end = ir_merge_block(opt->m, block)->index;
        if (num_nested < MAX_NESTED_FOLDS && opt_fold_breaks(opt, block)) {
            changed_until = UTIL_MAX(changed_until, end);
            num_nested++;
            changed = true;
        }
    }
    return analyze(opt, func, changed, false);
}

static bool has_target(const ir_module *m, const ir_inst *exit, const ir_block *target)
{
    for (unsigned i = ir_first_target(exit); i < ir_end_of_targets(exit); i++) {
        if (ir_target(m, exit, i) == target)
            return true;
    }
    return false;
}

/* Lets a branch go straight to where its empty arm would have jumped. `taken` is the last block
 * that was found among its targets, which saves a wide switch a search for each case. */
static bool skip_arm(opt_context *opt, ir_block *from, unsigned arg, const ir_block **taken)
{
    ir_module *m = opt->m;
    ir_block *arm = ir_target(m, from->exit, arg);
    if (arm->exit->op != OP_Branch || arm->num_preds != 1 || arm->merge_of || arm->continue_of ||
        arm->merge || arm->phis.first || !opt_body_is_empty(arm))
        return false;
    ir_block *to = ir_target(m, arm->exit, 0);
    bool is_own_merge = from->merge && to == ir_merge_block(m, from);
    bool is_allowed = is_own_merge || (from->exit->op != OP_Switch && leaves_loop_body(from, to));
    if (!is_allowed || to == *taken)
        return false;
    if ((to->phis.first || from->exit->op != OP_Switch) && has_target(m, from->exit, to)) {
        *taken = to;
        return false;
    }
    if (!opt_permit(opt, OPT_CFG))
        return false;
    if (from->exit->op == OP_Switch && !to->phis.first) {
        ir_replace(m, arm->label, to->label); /* many cases may share the arm */
        return true;
    }
    opt_retarget(m, from->exit, arm, to);
    ir_replace(m, arm->label, from->label); /* only phis still name it */
    return true;
}

static bool skip_empty_arms(opt_context *opt, ir_func *func)
{
    bool changed = false;
    ir_for_block(block, func) {
        const ir_block *taken = NULL;
        for (unsigned arg = 1; arg < ir_end_of_targets(block->exit); arg++)
            changed |= skip_arm(opt, block, arg, &taken);
    }
    return analyze(opt, func, changed, true);
}

/* Joining a merge block or continue target to its predecessor hands that role to the predecessor.
 * Work ahead of a break stays in its loop: there it runs with the invocations of one trip alone,
 * which may be what gives each its turn, or makes an index uniform. */
static bool may_join(const ir_module *m, const ir_block *pred, const ir_block *block)
{
    if (pred->merge && block->merge)
        return false;
    if (pred->merge && block->exit->op != OP_Branch && block->exit->op != OP_BranchConditional)
        return false;
    if (!block->merge_of && !block->continue_of)
        return true;
    const ir_block *header =
        opt_current_block(m, block->merge_of ? block->merge_of : block->continue_of);
    if (pred == header)
        return block->continue_of && block->exit->op == OP_BranchConditional &&
               has_target(m, block->exit, header);
    if (pred->merge || pred->merge_of || pred->continue_of || !pred->construct ||
        opt_current_block(m, pred->construct) != header || header->exit->op == OP_Switch)
        return false;
    return block->continue_of || !ir_is_loop_header(header) || opt_body_is_empty(pred);
}

static bool join_blocks(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    bool changed = false, are_neighbours = true;
    ir_for_block(block, func) {
        if (block->num_preds != 1 || !block->reachable)
            continue;
        ir_block *pred = opt_current_block(m, block->preds[0]);
        if (pred->exit->op != OP_Branch || !may_join(m, pred, block) || !opt_permit(opt, OPT_CFG))
            continue;
        pred->merge_of = block->merge_of ? block->merge_of : pred->merge_of;
        pred->continue_of = block->continue_of ? block->continue_of : pred->continue_of;
        are_neighbours &= block->preds[0]->index + 1 == block->index;
        opt_absorb(m, pred, block);
        changed = true;
    }
    return analyze(opt, func, changed, are_neighbours);
}

bool opt_cfg(opt_context *opt, ir_func *func)
{
    if (func->blocks.count == 1)
        return false;
    bool changed = join_blocks(opt, func);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool again = skip_empty_arms(opt, func);
        again |= dissolve_constructs(opt, func);
        again |= !opt->is_single_pass && fold_breaks(opt, func);
        changed |= again;
        if (!again || !(join_blocks(opt, func) || round == 0))
            break;
    }
    return changed;
}
