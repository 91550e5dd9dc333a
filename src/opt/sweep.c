/* Rebuilds a function through the folding builder, block by block.
 *
 * A branch whose way is known is folded on the spot, so the blocks behind it are never visited and
 * their inputs to phis do not count. The dominators are those from before, which is safe: removing
 * an edge only adds dominance. */
#include "opt/edit.h"
#include "opt/memory.h"
#include "opt/numbering.h"
#include "opt/uses.h"
#include "rules/rules.h"

/* A block's `mark`. */
enum {
    DEAD,
    LIVE,
    LIVE_AND_FOLDED
};

static bool edge_is_live(const ir_module *m, const ir_block *from, const ir_block *to)
{
    if (from->index >= to->index)
        return from->reachable;
    if (from->mark != LIVE_AND_FOLDED)
        return from->mark == LIVE;
    return ir_target(m, from->exit, ir_first_target(from->exit)) == to;
}

static ir_inst *fold_phi(opt_builder *b, ir_inst *phi)
{
    const ir_block *block = b->block;
    ir_inst *only = NULL, *undef = NULL;
    bool varies = false;
    for (uint32_t p = 0; p < block->num_preds; p++) {
        ir_inst *input = ir_arg(b->m, phi, 2 * p);
        ir_set_arg(phi, 2 * p, input);
        if (input == phi || !edge_is_live(b->m, block->preds[p], block))
            continue;
        if (!input->block && opt_is_undefined(b->m, input))
            undef = input;
        else if (only && only != input)
            varies = true;
        else
            only = input;
    }
    if (phi->flags & IR_DECORATED)
        return NULL;
    if (!varies && only && !undef)
        return opt_permit(b->opt, OPT_FOLD) ? only : NULL;
    if (!varies && undef) {
        bool dominates =
            !only || !only->block || (only->block != block && ir_dominates(only->block, block));
        if (dominates && opt_permit(b->opt, only ? OPT_UNDEF : OPT_FOLD))
            return only ? only : undef;
    }
    return opt_number_value(b, phi, block->label->ref);
}

static void sweep_phis(opt_builder *b)
{
    for (ir_inst *phi = ir_list_take(&b->block->phis), *next; phi; phi = next) {
        next = phi->next;
        if (UTIL_UNLIKELY(b->m->has_volatile))
            ir_inherit_volatility(b->m, phi);
        ir_inst *value = fold_phi(b, phi);
        if (value) {
            opt_replace(b->m, phi, value);
            b->changed = true;
        } else {
            ir_append(b->block, phi);
        }
    }
}

static ir_block *known_case(const ir_module *m, const ir_inst *exit)
{
    uint64_t selector;
    if (exit->num_args == 2 || !ir_const_scalar(ir_arg(m, exit, 0), &selector))
        return NULL;
    for (unsigned arg = 2; arg < exit->num_args; arg++) {
        if (ir_case_value(m, exit, arg) == selector)
            return ir_target(m, exit, arg);
    }
    return ir_target(m, exit, 1);
}

/* A conditional branch to the merge block from inside a selection needs that selection. */
static bool may_drop_selection(const ir_module *m, const ir_block *header)
{
    const ir_block *merge = ir_merge_block(m, header);
    for (uint32_t p = 0; p < merge->num_preds; p++) {
        const ir_block *pred = merge->preds[p];
        if (pred != header && pred->index < merge->index && pred->exit->op != OP_Branch)
            return false;
    }
    return true;
}

static bool fold_conditional(opt_builder *b)
{
    ir_module *m = b->m;
    ir_block *block = b->block;
    ir_inst *exit = block->exit, *condition = ir_arg(m, exit, 0);
    if (condition->op == OP_LogicalNot && !exit->num_lits && opt_permit(b->opt, OPT_BRANCHES)) {
        ir_ref first = exit->words[1];
        condition = ir_arg(m, condition, 0);
        ir_set_arg(exit, 0, condition);
        exit->words[1] = exit->words[2];
        exit->words[2] = first;
        b->changed = true;
    }
    bool value = false;
    const ir_block *yes = ir_target(m, exit, 1), *no = ir_target(m, exit, 2);
    bool is_free = yes == no || (condition->op == OP_Undef && opt_enabled(b->opt, OPT_UNDEF));
    if (!is_free && !opt_known_condition(b, condition, &value))
        return false;
    /* A loop must keep its back edge; opt_cfg takes apart those that run once. */
    const ir_block *taken = value ? yes : no, *dropped = value ? no : yes;
    bool is_selection = block->merge && !ir_is_loop_header(block);
    if (dropped->index <= block->index || (is_selection && !may_drop_selection(m, block)) ||
        !opt_permit(b->opt, OPT_BRANCHES))
        return false;
    ir_set_jump(m, block, taken);
    if (is_selection)
        block->merge = NULL;
    return true;
}

/* Such a branch is structured only while its target is a case. */
static bool falls_through_conditionally(const ir_module *m, const ir_block *header)
{
    for (unsigned arg = 1; arg < header->exit->num_args; arg++) {
        const ir_block *target = ir_target(m, header->exit, arg);
        for (uint32_t p = 1; !target->merge_of && p < UTIL_MIN(target->num_preds, 3); p++) {
            if (target->preds[p]->index < target->index &&
                (p > 1 || target->preds[p]->exit->op != OP_Branch))
                return true;
        }
    }
    return false;
}

/* The construct stays, since the cases may break out of it. */
static bool fold_switch(opt_builder *b)
{
    ir_inst *exit = b->block->exit;
    const ir_block *taken = known_case(b->m, exit);
    if (!taken || falls_through_conditionally(b->m, b->block) || !opt_permit(b->opt, OPT_BRANCHES))
        return false;
    ir_set_arg(exit, 1, taken->label);
    exit->num_args = 2;
    exit->num_lits = 0;
    return true;
}

/* A flag that ends a loop is known on the way back, so it need not be carried round. */
static void settle_flags(opt_builder *b, const ir_block *header)
{
    ir_for_phi(phi, header) {
        ir_inst *input = ir_arg(b->m, phi, phi->num_args - 2u);
        bool value;
        if (phi->type->op == OP_TypeBool && input->block && opt_known_condition(b, input, &value) &&
            opt_permit(b->opt, OPT_BRANCHES)) {
            ir_set_arg(phi, phi->num_args - 2u, ir_const(b->m, phi->type, value));
            b->changed = true;
        }
    }
}

static void sweep_exit(opt_builder *b)
{
    ir_block *block = b->block;
    if (block->exit->op == OP_BranchConditional ? fold_conditional(b)
                                                : block->exit->op == OP_Switch && fold_switch(b))
        block->mark = LIVE_AND_FOLDED;
    for (unsigned i = ir_first_target(block->exit); i < ir_end_of_targets(block->exit); i++) {
        ir_block *target = ir_target(b->m, block->exit, i);
        if (target->index < block->index)
            settle_flags(b, target);
        if (target->mark == DEAD)
            target->mark = LIVE;
    }
}

/* A prepared module has been through every fold, so an early sweep after specializing passes by
 * arithmetic that has the operands it had. A change reaches two users on, as rules look that far.
 */
static inline bool is_untouched(const opt_builder *b, ir_inst *inst)
{
    if (!spv_is(inst->op, SPV_PURE) || !inst->type->lanes || !inst->num_args)
        return false;
    ir_inst *const *defs = b->m->defs;
    uint32_t differences = inst->ref >= b->opt->first_new_ref, flags = inst->flags;
    for (unsigned i = 0, n = inst->num_args; i < n; i++) {
        const ir_inst *arg = defs[inst->words[i]];
        differences |= arg->ref ^ inst->words[i];
        differences |= (arg->flags & IR_TOUCHED) && !arg->block;
        flags |= arg->flags;
    }
    if (differences)
        inst->flags |= IR_TOUCHED;
    return !differences && !(flags & (IR_TOUCHED | IR_HANDLE));
}

static void sweep_block(opt_builder *b, ir_block *block)
{
    b->block = block;
    const ir_inst *branch = block->num_preds == 1 ? block->preds[0]->exit : NULL;
    if (branch && branch->op == OP_BranchConditional && branch->words[1] != branch->words[2])
        opt_assume(b, ir_arg(b->m, branch, 0), ir_target(b->m, branch, 1) == block);
    opt_memory_enter(b);
    sweep_phis(b);
    bool skips_untouched = b->opt->options->is_prepared && !b->is_late;
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        if (skips_untouched && is_untouched(b, inst))
            ir_list_append(&block->body, inst);
        else
            opt_emit(b, inst);
    }
    sweep_exit(b);
    opt_memory_leave(b);
}

bool opt_sweep(opt_context *opt, ir_func *func, bool is_late)
{
    ir_module *m = opt->m;
    opt_numbering numbering;
    opt_memory memory;
    opt_builder b = {
        .opt = opt, .m = m, .is_late = is_late, .numbering = &numbering, .memory = &memory};
    bool edges_changed = false;
    if (func->is_as_prepared && func->is_simplified)
        return false;
    func->is_as_prepared = false;
    opt_numbering_init(&numbering, m->scratch,
                       opt->options->is_prepared && !is_late ? func->size / 2 : func->size);
    opt_memory_init(&b, func);
    b.has_vector_roots = rules_have_vector_roots(opt->options->rules);
    if (is_late && rules_ask_about_uses(opt->options->rules))
        b.uses = opt_find_uses(m, func);
    ir_for_block(block, func)
        block->mark = block->index == 0 ? LIVE : DEAD;
    ir_for_block(block, func) {
        if (block->mark != DEAD)
            sweep_block(&b, block);
        edges_changed |= block->mark == LIVE_AND_FOLDED;
    }
    if (edges_changed)
        ir_analyze_ordered_cfg(m, func);
    return b.changed || edges_changed;
}
