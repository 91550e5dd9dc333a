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

static void forget(ir_block *block)
{
    block->reachable = false;
    block->index = UNPLACED;
    block->num_preds = 0;
    block->merge_of = block->continue_of = NULL;
}

/* Until the blocks are in order, a block's `dom_first` is its place in `next`. */
static void find_reachable(ir_module *m, ir_func *func, successors *next)
{
    for (uint32_t i = 0; i < func->blocks.count; i++) {
        forget(func->blocks.data[i]);
        func->blocks.data[i]->dom_first = i;
    }
    ir_block **stack = UTIL_NEW_RAW(m->scratch, ir_block *, func->blocks.count + 1);
    uint32_t top = 0;
    stack[top++] = func->blocks.data[0];
    stack[0]->reachable = true;
    while (top) {
        const ir_block *block = stack[--top];
        successors found = next[block->dom_first] = look_up_successors(m, block);
        for (ir_block **target = found.targets; target < found.end; target++) {
            stack[top] = *target;
            top += !(*target)->reachable;
            (*target)->reachable = true;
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
        order[i]->index = UNPLACED;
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

static inline ir_block *find_dominator(const ir_block *block, ir_block *entry)
{
    ir_block *idom = NULL;
    if (block->num_preds == 1 && block->preds[0]->reachable)
        return block->preds[0];
    for (uint32_t p = block->num_preds; p-- > 0;) {
        ir_block *pred = block->preds[p];
        if (pred->reachable)
            idom = idom ? meet(idom, pred, block->index) : pred;
    }
    if (!idom)
        idom = block->merge_of ? block->merge_of : block->continue_of;
    return idom ? idom : entry;
}

static inline void add_edge(ir_module *m, ir_block *from, unsigned arg)
{
    ir_block *to = ir_target(m, from->exit, arg);
    if (UTIL_UNLIKELY(to->num_preds == to->pred_capacity)) {
        to->pred_capacity = 2 * to->pred_capacity + 2;
        ir_block **preds = UTIL_NEW_RAW(m->arena, ir_block *, to->pred_capacity);
        for (uint32_t p = 0; p < to->num_preds; p++)
            preds[p] = to->preds[p];
        to->preds = preds;
    }
    to->reachable |= from->reachable;
    if (arg < 2 || !to->num_preds || to->preds[to->num_preds - 1] != from)
        to->preds[to->num_preds++] = from;
}

/* Returns the header of the construct that is open behind the block. */
static inline ir_block *describe_block(ir_module *m, ir_block *block, ir_block *open)
{
    if (open && block->merge_of == open)
        open = open->construct;
    block->construct = open;
    block->loop = open ? open->loop : NULL;
    block->depth = open ? UTIL_MIN(open->depth + 1, UINT16_MAX) : 0;
    block->in_continue =
        open && (open->in_continue ||
                 (open->loop == open && ir_continue_block(m, open)->index <= block->index));
    if (UTIL_UNLIKELY(!block->reachable))
        empty_block(m, block);
    if (block->exit->op == OP_Branch) {
        add_edge(m, block, 0);
    } else {
        for (unsigned i = 1, end = ir_end_of_targets(block->exit); i < end; i++)
            add_edge(m, block, i);
    }
    if (!block->merge)
        return open;
    ir_merge_block(m, block)->merge_of = block;
    if (ir_is_loop_header(block)) {
        block->loop = block;
        ir_continue_block(m, block)->continue_of = block;
    }
    return block;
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

/* When a block is met, all its forward edges and the header that names it have been. In malformed
 * control flow they may not, so there nothing may be dropped for lack of them. */
static const ir_inst *describe_blocks(ir_module *m, ir_func *func, bool drops_unnamed)
{
    ir_block **order = func->blocks.data, *open = NULL;
    uint32_t count = 0;
    order[0]->reachable = true;
    ir_for_block(block, func) {
        if (!block->reachable && drops_unnamed && !block->merge_of && !block->continue_of)
            continue;
        block->index = count;
        block->dom_first = block->dom_last = 0;
        block->idom = count ? find_dominator(block, order[0]) : NULL;
        order[count++] = block;
        open = describe_block(m, block, open);
    }
    func->blocks.count = count;

    /* dom_first counts the blocks below, and then dom_last is the last number handed out there. */
    ir_ref *by_block = UTIL_NEW_RAW(m->scratch, ir_ref, count);
    for (uint32_t i = count; i-- > 1;)
        order[i]->idom->dom_first += order[i]->dom_first + 1;
    order[0]->dom_first = order[0]->dom_last = 0;
    const ir_inst *incomplete = order[0]->phis.first ? fit_phis(m, order[0], by_block) : NULL;
    for (uint32_t i = 1; i < count; i++) {
        ir_block *block = order[i];
        uint32_t first = block->idom->dom_last + 1;
        block->idom->dom_last = first + block->dom_first;
        block->dom_first = block->dom_last = first;
        const ir_inst *phi = block->phis.first ? fit_phis(m, block, by_block) : NULL;
        incomplete = phi ? phi : incomplete;
    }
    return incomplete;
}

const ir_inst *ir_analyze_cfg(ir_module *m, ir_func *func)
{
    if (!func->blocks.count)
        return NULL;
    util_arena_mark mark = util_arena_save(m->scratch);
    if (func->blocks.count == 1) {
        forget(func->blocks.data[0]);
    } else {
        successors *next = UTIL_NEW_RAW(m->scratch, successors, func->blocks.count);
        find_reachable(m, func, next);
        order_blocks(m, func, next);
    }
    const ir_inst *incomplete = describe_blocks(m, func, false);
    util_arena_rewind(m->scratch, mark);
    return incomplete;
}

void ir_analyze_ordered_cfg(ir_module *m, ir_func *func)
{
    util_arena_mark mark = util_arena_save(m->scratch);
    ir_for_block(block, func)
        forget(block);
    describe_blocks(m, func, true);
    util_arena_rewind(m->scratch, mark);
}
