#include "ir/branches.h"

uint32_t ir_pred_position(const ir_block *block, const ir_block *pred)
{
    uint32_t low = 0;
    for (uint32_t high = block->num_preds; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(block->preds[middle]->index <= pred->index ? &low : &high) = middle;
    }
    return low;
}

void ir_rename_pred(ir_module *m, const ir_block *from, const ir_block *to)
{
    for (unsigned t = ir_first_target(to->exit); t < ir_end_of_targets(to->exit); t++) {
        const ir_block *target = ir_target(m, to->exit, t);
        unsigned arg = 2 * ir_pred_position(target, from) + 1;
        /* Many cases may share a target, which is then done already. */
        for (ir_inst *phi = target->phis.first; phi && ir_target(m, phi, arg) == from;
             phi = phi->next)
            ir_set_arg(phi, arg, to->label);
    }
}

void ir_set_selection_merge(ir_module *m, ir_block *header, const ir_block *merge)
{
    header->merge = ir_make(m, OP_SelectionMerge, NULL, 1, &merge->label, 1, (uint32_t[]){0});
    header->merge->block = header;
}

ir_refill ir_begin_refill(ir_module *m, ir_block *block)
{
    return (ir_refill){m, block, block, block->merge, block->exit};
}

void ir_append_switch(ir_refill *r, const ir_inst *inst, const ir_inst *selector,
                      uint32_t num_cases, ir_case_maker make_case, void *user)
{
    ir_module *m = r->m;
    ir_func *func = r->original->func;
    if (r->merge && r->merge->op == OP_LoopMerge) { /* it must stay in the header */
        r->block = ir_block_new(m, func);
        ir_set_jump(m, r->original, r->block);
        if (ir_continue_block(m, r->original) == r->original)
            ir_set_arg(r->merge, 1, r->block->label);
        r->merge = NULL;
    }
    ir_block *merge = ir_block_new(m, func);
    ir_inst *phi = NULL, *branch;
    if (inst->type && inst->type->op != OP_TypeVoid) {
        phi = ir_append(merge, ir_new(m, OP_Phi, inst->type, 2 * num_cases, 0));
        phi->flags = inst->flags & IR_RELAXED;
    }
    branch = ir_new(m, OP_Switch, NULL, 1 + num_cases, num_cases - 1);
    ir_set_arg(branch, 0, selector);
    for (uint32_t i = 0; i < num_cases; i++) {
        ir_block *arm = ir_block_new(m, func);
        uint32_t value = i;
        const ir_inst *result = make_case(user, arm, &value);
        ir_set_jump(m, arm, merge);
        ir_set_arg(branch, 1 + i, arm->label);
        if (i)
            ir_lits(branch)[i - 1] = value;
        if (phi) {
            ir_set_arg(phi, 2 * i, result);
            ir_set_arg(phi, 2 * i + 1, arm->label);
        }
    }
    if (phi)
        ir_replace(m, inst, phi);
    ir_set_selection_merge(m, r->block, merge);
    ir_set_exit(r->block, branch);
    r->block = merge;
}

void ir_end_refill(const ir_refill *r)
{
    if (r->block == r->original)
        return;
    ir_set_exit(r->block, r->exit);
    r->block->merge = r->merge;
    if (r->merge)
        r->merge->block = r->block;
    ir_rename_pred(r->m, r->original, r->block);
}
