/* Block order, constructs, predecessors and dominators.
 *
 * Control flow is structured, so every forward edge goes down the order and one pass finds the
 * dominators. Linear time. Malformed control flow gives results that ir_verify then refuses. */
#include "ir/ir.h"

#define UNPLACED UINT32_MAX

/* A block's successors, looked up once. The merge block comes first and the continue target second,
 * so that they finish first in a depth-first search and land after the construct's other blocks.
 * Then come the terminator's targets, last to first. */
typedef struct successors {
    ir_block **declared, **targets, **end;
} successors;

static inline successors look_up_successors(ir_module *m, const ir_block *block)
{
    const ir_inst *exit = block->exit;
    unsigned num_declared = block->merge ? block->merge->num_args : 0;
    ir_block **at = UTIL_NEW_RAW(m->scratch, ir_block *, num_declared + exit->num_args);
    successors found = {.declared = at};
    for (unsigned i = 0; i < num_declared; i++)
        *at++ = ir_target(m, block->merge, i);
    found.targets = at;
    for (unsigned i = ir_end_of_targets(exit), first = ir_first_target(exit); i > first; i--)
        *at++ = ir_target(m, exit, i - 1);
    found.end = at;
    return found;
}

/* Until find_dominators, a block's `dom_first` is its place in `next`, and its `dom_last` counts
 * the edges into it. */
static void find_reachable(ir_module *m, ir_func *func, successors *next)
{
    for (uint32_t i = 0; i < func->blocks.count; i++) {
        ir_block *block = func->blocks.data[i];
        block->reachable = false;
        block->index = UNPLACED;
        block->dom_first = i;
        block->num_preds = block->dom_last = 0;
        block->idom = block->merge_of = block->continue_of = NULL;
    }
    ir_block **stack = UTIL_NEW_RAW(m->scratch, ir_block *, func->blocks.count);
    uint32_t top = 0;
    stack[top++] = func->blocks.data[0];
    stack[0]->reachable = true;
    while (top) {
        const ir_block *block = stack[--top];
        successors found = next[block->dom_first] = look_up_successors(m, block);
        for (ir_block **target = found.targets; target < found.end; target++) {
            (*target)->dom_last++;
            if (!(*target)->reachable) {
                (*target)->reachable = true;
                stack[top++] = *target;
            }
        }
    }
}

static void order_blocks(ir_module *m, ir_func *func, const successors *next)
{
    struct frame {
        ir_block *block, **at, **end;
    } *stack = UTIL_NEW_RAW(m->scratch, struct frame, func->blocks.count);
    ir_block **order = func->blocks.data;
    uint32_t top = 0, first = func->blocks.count;
    struct frame frame = {order[0], next[0].declared, next[0].end};
    order[0]->index = 0;
    for (;;) {
        if (frame.at == frame.end) {
            order[--first] = frame.block;
            if (!top)
                break;
            frame = stack[--top];
            continue;
        }
        ir_block *block = *frame.at++;
        if (block->index != UNPLACED)
            continue;
        block->index = 0;
        stack[top++] = frame;
        frame = (struct frame){block, NULL, NULL};
        if (block->reachable) {
            frame.at = next[block->dom_first].declared;
            frame.end = next[block->dom_first].end;
        }
    }
    func->blocks.count -= first;
    for (uint32_t i = 0; i < func->blocks.count; i++) {
        order[i] = order[first + i];
        order[i]->index = i;
    }
}

/* Every path through a continue construct must seem to reach the back edge, even a dead one. */
static void empty_block(ir_module *m, ir_block *block)
{
    const ir_block *around = block->construct;
    block->phis = block->body = (ir_list){0};
    block->merge = NULL;
    if (block->in_continue) {
        bool closes_loop =
            ir_is_loop_header(around) && ir_continue_block(m, around)->index <= block->index;
        const ir_block *next = closes_loop ? around : ir_merge_block(m, around);
        if (block->exit->op != OP_Branch || ir_target(m, block->exit, 0) != next)
            ir_set_jump(m, block, next);
    } else if (block->exit->op != OP_Unreachable) {
        ir_set_exit(block, ir_new(m, OP_Unreachable, NULL, 0, 0));
    }
}

static void find_constructs(ir_module *m, ir_func *func, successors *next)
{
    ir_block *open = NULL;
    ir_for_block(block, func) {
        if (open && block->merge_of == open)
            open = open->construct;
        block->construct = open;
        block->loop = open ? open->loop : NULL;
        block->depth = open ? UTIL_MIN(open->depth + 1, UINT16_MAX) : 0;
        block->in_continue =
            open && (open->in_continue || (ir_is_loop_header(open) &&
                                           ir_continue_block(m, open)->index <= block->index));
        successors *own = &next[block->dom_first];
        if (!block->reachable) {
            empty_block(m, block);
            *own = look_up_successors(m, block);
            if (own->targets < own->end)
                own->targets[0]->dom_last++;
        }
        if (!block->merge)
            continue;
        open = block;
        own->declared[0]->merge_of = block;
        if (ir_is_loop_header(block)) {
            block->loop = block;
            own->declared[1]->continue_of = block;
        }
    }
}

static void find_preds(ir_module *m, ir_func *func, const successors *next)
{
    ir_for_block(block, func) {
        const successors *own = &next[block->dom_first];
        for (ir_block **at = own->targets; at < own->end; at++) {
            ir_block *target = *at;
            if (target->dom_last > target->pred_capacity) {
                target->pred_capacity = target->dom_last;
                target->preds = UTIL_NEW_RAW(m->arena, ir_block *, target->pred_capacity);
            }
            if (!target->num_preds || target->preds[target->num_preds - 1] != block)
                target->preds[target->num_preds++] = block;
        }
    }
}

ir_block *ir_common_dominator(ir_block *a, ir_block *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->idom;
        else
            b = b->idom;
    }
    return a;
}

/* As ir_common_dominator. Each block that it climbs past gets `stamp` in its `dom_last`, and is
 * known from then on to lie below `idom`. So many edges from one long chain climb it only once. */
static inline ir_block *meet(ir_block *idom, ir_block *pred, uint32_t stamp)
{
    while (idom != pred && pred->dom_last != stamp) {
        if (idom->index > pred->index) {
            idom->dom_last = stamp;
            idom = idom->idom;
        } else {
            pred->dom_last = stamp;
            pred = pred->idom;
        }
    }
    return idom;
}

static void find_dominators(ir_func *func)
{
    ir_block **order = func->blocks.data;
    order[0]->dom_last = 0;
    for (uint32_t i = 1; i < func->blocks.count; i++) {
        ir_block *block = order[i], *idom = NULL;
        for (uint32_t p = block->num_preds; p-- > 0;) {
            ir_block *pred = block->preds[p];
            if (pred->index < i && pred->reachable)
                idom = idom ? meet(idom, pred, i) : pred;
        }
        if (!idom)
            idom = block->merge_of ? block->merge_of : block->continue_of;
        block->idom = idom && idom->index < i ? idom : order[0];
        block->dom_last = 0;
    }
    ir_for_block(block, func)
        block->dom_last = 0;
    /* dom_last holds a subtree's size less one, then the last number handed out inside it. */
    for (uint32_t i = func->blocks.count; i-- > 1;)
        order[i]->idom->dom_last += order[i]->dom_last + 1;
    order[0]->dom_first = order[0]->dom_last = 0;
    for (uint32_t i = 1; i < func->blocks.count; i++) {
        ir_block *block = order[i];
        block->dom_first = block->idom->dom_last + 1;
        block->idom->dom_last = block->dom_first + block->dom_last;
        block->dom_last = block->dom_first;
    }
}

static bool phi_matches_preds(const ir_module *m, const ir_inst *phi, const ir_block *block)
{
    if (phi->num_args != 2 * block->num_preds)
        return false;
    for (uint32_t p = 0; p < block->num_preds; p++) {
        const ir_block *pred = block->preds[p];
        if (phi->words[2 * p + 1] != pred->label->ref ||
            (!pred->reachable && ir_arg(m, phi, 2 * p)->op != OP_Undef))
            return false;
    }
    return true;
}

/* `inputs` is by block index. */
static const ir_inst *fit_phis(ir_module *m, ir_block *block, ir_ref *inputs)
{
    const ir_inst *incomplete = NULL;
    for (ir_inst *phi = ir_list_take(&block->phis), *next; phi; phi = next) {
        next = phi->next;
        if (!phi_matches_preds(m, phi, block)) {
            for (uint32_t p = 0; p < block->num_preds; p++)
                inputs[block->preds[p]->index] = 0;
            for (unsigned i = 0; i < phi->num_args; i += 2) {
                const ir_block *from = ir_target(m, phi, i + 1);
                if (from->reachable && from->index < block->func->blocks.count &&
                    block->func->blocks.data[from->index] == from)
                    inputs[from->index] = phi->words[i];
            }
            if (phi->num_args < 2 * block->num_preds)
                phi = ir_resize(m, phi, 2 * block->num_preds, 0);
            phi->num_args = 2 * block->num_preds;
            for (uint32_t p = 0; p < block->num_preds; p++) {
                const ir_block *pred = block->preds[p];
                ir_ref input = inputs[pred->index];
                if (!input && pred->reachable)
                    incomplete = phi;
                phi->words[2 * p] = input ? input : ir_undef(m, phi->type)->ref;
                phi->words[2 * p + 1] = pred->label->ref;
            }
        }
        ir_append(block, phi);
    }
    return incomplete;
}

const ir_inst *ir_analyze_cfg(ir_module *m, ir_func *func)
{
    if (!func->blocks.count)
        return NULL;
    util_arena_mark mark = util_arena_save(m->scratch);
    successors *next = UTIL_NEW_RAW(m->scratch, successors, func->blocks.count);
    find_reachable(m, func, next);
    order_blocks(m, func, next);
    find_constructs(m, func, next);
    find_preds(m, func, next);
    find_dominators(func);
    ir_ref *by_block = UTIL_NEW_RAW(m->scratch, ir_ref, func->blocks.count);
    const ir_inst *incomplete = NULL;
    ir_for_block(block, func) {
        const ir_inst *phi = block->phis.first ? fit_phis(m, block, by_block) : NULL;
        incomplete = phi ? phi : incomplete;
    }
    util_arena_rewind(m->scratch, mark);
    return incomplete;
}
