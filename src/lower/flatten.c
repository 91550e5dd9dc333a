/* Simplifies control flow: constant branches go, a branch to a discard becomes a conditional
 * discard, small branches become selects, and straight runs of blocks are joined.
 *
 * Blocks are pushed on a stack in order, and each tries to absorb the branch on top of the stack,
 * so inner constructs are flat by the time that the outer ones are weighed. */
#include "lower/build.h"
#include "lower/guards.h"

#define TOO_COSTLY (UINT32_MAX / 4)
/* Each bypass copies the edges of the last, so a bound keeps deep nests linear. */
#define MAX_BYPASSED_EDGES 8

typedef struct flattener {
    lower_builder *b;
    const lower_bound *bound;
} flattener;

static uint32_t cost_of(const flattener *f, const lower_inst *inst)
{
    switch (inst->op) {
    case LOWER_VEC:
    case LOWER_FNEG:
    case LOWER_FABS:
    case LOWER_BUILTIN: return 0;
    case LOWER_FDOT:
    case LOWER_ANY:
    case LOWER_ALL: return 1;
    /* The branch may be what keeps a sample's number in range, or an unbound buffer unread. */
    case LOWER_INPUT: return inst->src[0].def ? TOO_COSTLY : 1;
    case LOWER_LOAD: return lower_is_bound(f->bound, inst) ? 0 : TOO_COSTLY;
    default: return lower_is(inst, LOWER_LANEWISE) || lower_is_discard(inst) ? 1 : TOO_COSTLY;
    }
}

/* Stops counting once it is over the limit. */
static uint32_t cost_of_block(const flattener *f, const lower_block *block)
{
    uint32_t cost = 0;
    for (uint32_t i = 0; i < block->insts.count && cost <= f->b->options->max_flatten_cost; i++)
        cost += cost_of(f, block->insts.data[i]);
    return cost;
}

/* A block with one predecessor has no choice to make. */
static void drop_phis(lower_block *block)
{
    IR_FOR_EACH(lower_inst, phi, block->phis)
        lower_replace(phi, phi->src[0]);
    block->phis.count = 0;
}

/* Moves a side's instructions above the branch, where discards take on its condition. */
static void hoist(lower_builder *b, lower_block *head, lower_block *side)
{
    b->block = head;
    drop_phis(side);
    IR_FOR_EACH(lower_inst, inst, side->insts) {
        if (lower_is_discard(inst)) {
            b->loc = inst->loc;
            lower_src taken = head->condition;
            if (head->succ[1] == side)
                taken = lower_op1(b, LOWER_INOT, taken);
            inst->src[0] = inst->src[0].def ? lower_op2(b, LOWER_IAND, taken, inst->src[0]) : taken;
        }
        inst->block = head;
        UTIL_PUSH(b->arena, head->insts, inst);
    }
    side->insts.count = 0;
}

static void keep_one_successor(lower_block *block, unsigned side)
{
    lower_remove_pred(block->succ[1 - side], block);
    block->succ[0] = block->succ[side];
    block->succ[1] = NULL;
    block->condition = LOWER_ABSENT;
}

static bool only_discards(const flattener *f, const lower_block *block)
{
    const lower_builder *b = f->b;
    if (block->preds.count != 1 || block->succ[1] || !block->insts.count)
        return false;
    const lower_inst *last = UTIL_LAST(block->insts);
    return last->op == LOWER_DISCARD && !last->src[0].def &&
           block->succ[0] == UTIL_LAST(b->shader->blocks) &&
           cost_of_block(f, block) <= UTIL_MAX(b->options->max_flatten_cost, 1);
}

static bool simplify_branch(const flattener *f, lower_block *block)
{
    uint32_t value;
    if (!block->succ[1])
        return false;
    if (lower_splat_value(lower_lane(block->condition, 0), &value) &&
        opt_permit(f->b->opt, OPT_BRANCHES)) {
        keep_one_successor(block, !value);
        return true;
    }
    for (unsigned side = 0; side < 2; side++) {
        if (only_discards(f, block->succ[side]) && opt_permit(f->b->opt, OPT_SELECT)) {
            hoist(f->b, block, block->succ[side]);
            keep_one_successor(block, 1 - side);
            return true;
        }
    }
    return false;
}

static bool is_side(const lower_block *block, const lower_block *head, const lower_block *join)
{
    return block->preds.count == 1 && block->preds.data[0] == head && !block->succ[1] &&
           block->succ[0] == join;
}

/* `ends` are the blocks from which the true and the false path enter the join. */
static void replace_with_selects(lower_builder *b, lower_block *head, lower_block *const *ends,
                                 lower_block *join)
{
    for (unsigned side = 0; side < 2; side++) {
        if (ends[side] != head)
            hoist(b, head, ends[side]);
    }
    unsigned if_true = lower_pred_index(join, ends[0]), if_false = lower_pred_index(join, ends[1]);
    b->block = head;
    IR_FOR_EACH(lower_inst, phi, join->phis) {
        b->loc = phi->loc;
        phi->src[if_true] = lower_select(b, head->condition, phi->src[if_true], phi->src[if_false]);
    }
    lower_remove_pred(join, ends[1]);
    join->preds.data[lower_pred_index(join, ends[0])] = head;
    head->succ[0] = join;
    head->succ[1] = NULL;
    head->condition = LOWER_ABSENT;
}

/* Returns how many blocks, from the top of the stack, it has emptied. */
static unsigned flatten_branch(const flattener *f, lower_block **stack, uint32_t height,
                               lower_block *join)
{
    if (height < 2 || stack[height - 1]->preds.count != 1)
        return 0;
    lower_block *head = stack[height - 1]->preds.data[0], *ends[2];
    unsigned sides = 0;
    uint32_t cost = 0;
    for (unsigned side = 0; side < 2; side++) {
        lower_block *target = head->succ[side];
        if (!target || (target != join && !is_side(target, head, join)))
            return 0;
        ends[side] = target == join ? head : target;
        sides += target != join;
        cost += target == join ? 0 : cost_of_block(f, target);
    }
    if (height <= sides || stack[height - 1 - sides] != head ||
        (sides == 2 && !is_side(stack[height - 2], head, join)) ||
        cost > f->b->options->max_flatten_cost || !opt_permit(f->b->opt, OPT_SELECT))
        return 0;
    replace_with_selects(f->b, head, ends, join);
    return sides;
}

/* if (a) { if (c) X } is if (a && c) X, where c is cheap and both skip to one place alike. */
static bool join_conditions(const flattener *f, lower_block *head, lower_block *inner)
{
    lower_builder *b = f->b;
    if (!head->succ[1] || !inner->succ[1] || inner->preds.count != 1 ||
        inner->preds.data[0] != head || cost_of_block(f, inner) > b->options->max_flatten_cost / 2)
        return false;
    unsigned entered = head->succ[1] == inner;
    lower_block *skip = head->succ[1 - entered];
    unsigned skipped = inner->succ[1] == skip;
    if (inner->succ[skipped] != skip)
        return false;
    unsigned from_head = lower_pred_index(skip, head), from_inner = lower_pred_index(skip, inner);
    IR_FOR_EACH(lower_inst, phi, skip->phis) {
        if (!lower_same(phi->src[from_head], phi->src[from_inner]))
            return false;
    }
    if (!opt_permit(b->opt, OPT_SELECT))
        return false;
    hoist(b, head, inner);
    lower_src first = entered ? lower_op1(b, LOWER_INOT, head->condition) : head->condition;
    lower_src second = skipped ? inner->condition : lower_op1(b, LOWER_INOT, inner->condition);
    lower_block *body = inner->succ[1 - skipped];
    lower_remove_pred(skip, inner);
    body->preds.data[lower_pred_index(body, inner)] = head;
    head->condition = lower_op2(b, LOWER_IAND, first, second);
    head->succ[0] = body;
    head->succ[1] = skip;
    return true;
}

static void absorb(lower_builder *b, lower_block *block, lower_block *next)
{
    drop_phis(next);
    IR_FOR_EACH(lower_inst, inst, next->insts) {
        inst->block = block;
        UTIL_PUSH(b->arena, block->insts, inst);
    }
    block->condition = next->condition;
    for (unsigned side = 0; side < 2; side++) {
        lower_block *target = block->succ[side] = next->succ[side];
        if (target)
            target->preds.data[lower_pred_index(target, next)] = block;
    }
}

/* What `value`, at the end of a block of phis alone, is on one of the edges into that block. */
static lower_src value_on_edge(lower_builder *b, lower_src value, const lower_block *block,
                               unsigned edge)
{
    lower_src lanes[4];
    for (unsigned i = 0; i < value.lanes; i++) {
        lanes[i] = lower_lane(value, i);
        /* A lane that nothing reads may still name an instruction that the block has lost. */
        const lower_inst *def = lanes[i].def;
        if (def->block == block && def->op == LOWER_PHI && edge < def->num_srcs)
            lanes[i] = lower_lane(def->src[edge], lanes[i].swizzle[0]);
    }
    return lower_gather(b, value.lanes, lanes);
}

static bool only_forwards(const lower_block *block, const lower_block *join)
{
    if (block->insts.count || block->succ[1] || block->succ[0] != join || join->loop_end ||
        block->preds.count < 2 || block->preds.count > MAX_BYPASSED_EDGES)
        return false;
    IR_FOR_EACH(lower_block, pred, block->preds) {
        if (pred->succ[0] == join || pred->succ[1] == join)
            return false;
    }
    return true;
}

/* The merge of an inner construct that only leads to the merge of the outer one is not needed. */
static void bypass(lower_builder *b, lower_block *block, lower_block *join)
{
    lower_block old = *join;
    unsigned edge = lower_pred_index(join, block);
    IR_FOR_EACH(lower_block, pred, block->preds)
        lower_add_edge(b, pred, pred->succ[1] == block, join);
    memset(&join->phis, 0, sizeof join->phis);
    IR_FOR_EACH(lower_inst, phi, old.phis) {
        b->loc = phi->loc;
        lower_inst *wider = lower_phi_new(b, join, phi->bits, phi->lanes);
        for (unsigned i = 0; i < wider->num_srcs; i++)
            wider->src[i] = i < phi->num_srcs
                                ? phi->src[i]
                                : value_on_edge(b, phi->src[edge], block, i - phi->num_srcs);
        lower_replace(phi, lower_whole(wider));
    }
    lower_remove_pred(join, block);
}

static bool is_reachable(const lower_block *block)
{
    IR_FOR_EACH(lower_block, pred, block->preds) {
        if (pred->index < block->index)
            return true;
    }
    return block->index == 0;
}

/* Returns whether any branch or block went. */
static bool remove_dead_paths(const flattener *f)
{
    lower_shader *shader = f->b->shader;
    uint32_t count = 0;
    bool changed = false;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        if (is_reachable(block) || !block->succ[0]) {
            changed |= simplify_branch(f, block);
            shader->blocks.data[count++] = block;
            continue;
        }
        for (unsigned side = 0; side < 2 && block->succ[side]; side++)
            lower_remove_pred(block->succ[side], block);
    }
    shader->blocks.count = count;
    /* With no way to the exit, what would have been written there does not exist. */
    lower_block *exit = UTIL_LAST(shader->blocks);
    if (!is_reachable(exit))
        exit->phis.count = exit->insts.count = 0;
    return changed;
}

bool lower_flatten(lower_builder *b)
{
    b->is_numbering = false;
    b->flags = 0;
    flattener f = {b, lower_find_bound(b->shader, b->scratch)};
    bool changed = remove_dead_paths(&f);
    lower_block **stack = b->shader->blocks.data;
    uint32_t count = b->shader->blocks.count, height = 1;
    for (uint32_t i = 1; i < count; i++) {
        lower_block *block = stack[i];
        for (unsigned emptied; (emptied = flatten_branch(&f, stack, height, block));)
            height -= emptied;
        lower_block *top = stack[height - 1];
        if (top->succ[0] == block && !top->succ[1] && block->preds.count == 1 &&
            opt_permit(b->opt, OPT_CFG))
            absorb(b, top, block);
        else if (only_forwards(top, block) && opt_permit(b->opt, OPT_CFG))
            bypass(b, top, stack[height - 1] = block);
        else
            stack[height++] = block;
        while (height > 1 && join_conditions(&f, stack[height - 2], stack[height - 1]))
            height--;
    }
    b->shader->blocks.count = height;
    return changed || height != count;
}
