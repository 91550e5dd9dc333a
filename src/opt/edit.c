#include "opt/edit.h"

void opt_move_body(ir_block *to, ir_block *from)
{
    if (!from->body.first)
        return;
    ir_for_inst(inst, from)
        inst->block = to;
    to->is_call_free &= from->is_call_free;
    *(to->body.last ? &to->body.last->next : &to->body.first) = from->body.first;
    to->body.last = from->body.last;
    from->body = (ir_list){0};
}

void opt_absorb(ir_module *m, ir_block *pred, ir_block *block)
{
    for (ir_inst *phi = ir_list_take(&block->phis); phi; phi = phi->next)
        opt_replace(m, phi, ir_phi_input(m, phi, pred));
    opt_move_body(pred, block);
    if (block->merge) {
        pred->merge = block->merge;
        pred->merge->block = pred;
    }
    ir_set_exit(pred, block->exit);
    ir_replace(m, block->label, pred->label);
}

void opt_retarget(const ir_module *m, ir_inst *exit, const ir_block *from, const ir_block *to)
{
    for (unsigned i = ir_first_target(exit); i < ir_end_of_targets(exit); i++) {
        if (ir_target(m, exit, i) == from)
            ir_set_arg(exit, i, to->label);
    }
}

ir_block *opt_insert_block_before(ir_module *m, ir_block *block)
{
    ir_block *before = ir_block_new(m, block->func);
    before->reachable = block->reachable;
    ir_set_jump(m, before, block);
    uint32_t forward = 0;
    for (; forward < block->num_preds && block->preds[forward]->index < block->index; forward++)
        opt_retarget(m, block->preds[forward]->exit, block, before);
    if (block->merge_of)
        ir_set_arg(block->merge_of->merge, 0, before->label);
    ir_for_phi(phi, block) {
        ir_inst *early = ir_new(m, OP_Phi, phi->type, 2 * forward, 0);
        early->flags = phi->flags & IR_INHERITED;
        memcpy(early->words, phi->words, early->num_args * sizeof *phi->words);
        ir_append(before, early);
        phi->num_args -= early->num_args - 2;
        memmove(phi->words + 2, phi->words + early->num_args,
                (phi->num_args - 2) * sizeof *phi->words);
        ir_set_arg(phi, 0, early);
        ir_set_arg(phi, 1, before->label);
    }
    return before;
}

bool opt_never_continues_early(const ir_module *m, const ir_block *header)
{
    const ir_block *target = ir_continue_block(m, header), *merge = ir_merge_block(m, header);
    if (target == header)
        return true;
    if (!target->num_preds || (target->num_preds > 1 && target->preds[1]->index < target->index))
        return false;
    const ir_block *pred = target->preds[0];
    const ir_inst *exit = pred->exit;
    return (pred == header || (pred->construct == header && !pred->merge)) &&
           (exit->op == OP_Branch || ir_target(m, exit, 1) == merge ||
            ir_target(m, exit, 2) == merge);
}

bool opt_body_is_empty(const ir_block *block)
{
    ir_for_inst(inst, block) {
        if (!spv_is(inst->op, SPV_DEBUG))
            return false;
    }
    return true;
}

static void set_mark(void *user, ir_inst *inst)
{
    inst->mark = *(const uint32_t *)user;
}

void opt_set_marks(ir_func *func, uint32_t mark)
{
    ir_visit_func(func, set_mark, &mark);
}

static void copy_list(ir_module *m, ir_list list, ir_block *into)
{
    ir_for_list(inst, list)
        inst->mark = ir_append(into, ir_clone(m, inst))->ref;
}

ir_block *opt_copy_block(ir_module *m, ir_block *block, ir_func *into)
{
    ir_block *copy = ir_block_new(m, into);
    copy->reachable = block->reachable;
    copy->is_call_free = block->is_call_free;
    block->label->mark = copy->label->ref;
    copy_list(m, block->phis, copy);
    copy_list(m, block->body, copy);
    if (block->merge) {
        copy->merge = ir_clone(m, block->merge);
        copy->merge->block = copy;
    }
    ir_set_exit(copy, ir_clone(m, block->exit));
    return copy;
}

static void link_operands(ir_module *m, ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (arg->block && arg->op != OP_Function)
            inst->words[i] = arg->mark;
    }
}

void opt_link_copy(ir_module *m, ir_block *copy)
{
    ir_for_phi(phi, copy)
        link_operands(m, phi);
    ir_for_inst(inst, copy)
        link_operands(m, inst);
    if (copy->merge)
        link_operands(m, copy->merge);
    link_operands(m, copy->exit);
}
