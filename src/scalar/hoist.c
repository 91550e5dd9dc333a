/* Starts slow instructions before a branch or a loop that does not decide whether they run. The
 * code between then hides their latency, and a wait there or before serves them too. Nothing runs
 * that would not have run, so guarded accesses may move as well. */
#include "scalar/fit.h"

#define MOST_BLOCKS 32  /* that a node crosses */
#define MOST_FEEDERS 24 /* that move with it */

typedef enum state {
    STAYS,
    MAY_MOVE,
    MOVES
} state;

/* From the end of `first` to the start of `last`. */
typedef struct region {
    scalar_block *first, *last;
    unsigned writes;
    int room; /* in half registers */
} region;

/* The nearest block that runs exactly when this one does, before it, or NULL. */
static scalar_block *find_partner(const scalar_shader *s, const scalar_block *last)
{
    uint32_t entered_from = last->index, lowest_target = last->index;
    for (uint32_t i = last->index; i > s->main_block && last->index - i < MOST_BLOCKS; i--) {
        const scalar_block *inner = s->blocks.data[i];
        scalar_block *first = s->blocks.data[i - 1];
        for (uint32_t p = 0; p < inner->preds.count; p++) {
            if (inner->preds.data[p]->index >= last->index)
                return NULL;
            entered_from = UTIL_MIN(entered_from, inner->preds.data[p]->index);
            if (entered_from + MOST_BLOCKS < last->index)
                return NULL;
        }
        for (unsigned side = 0; side < 2 && first->succ[side]; side++) {
            if (first->succ[side]->index > last->index)
                return NULL;
            lowest_target = UTIL_MIN(lowest_target, first->succ[side]->index);
        }
        if (entered_from == first->index && lowest_target > first->index)
            return first;
    }
    return NULL;
}

static void find_resources(const scalar_shader *s, const scalar_node *node, unsigned *reads,
                           unsigned *writes)
{
    /* A discard counts as a write of buffers. */
    *reads = node->reads | (node->is_pinned ? SCALAR_MEMORY_GLOBAL : 0);
    *writes = node->writes | (node->leaves ? SCALAR_MEMORY_GLOBAL : 0);
    if (s->target->add_resources)
        s->target->add_resources(node, reads, writes);
}

static bool is_ready(const scalar_shader *s, const region *r, const scalar_node *node)
{
    scalar_for_src(src, node) {
        const scalar_node *def = scalar_def_of(s, *src);
        if (!def || def->block->index <= r->first->index)
            continue;
        if (def->block != r->last || def->is_phi || def->mark == STAYS ||
            s->target->timing(s, def).queue)
            return false;
    }
    return true;
}

static int size_of_results(const scalar_node *node)
{
    return (int)scalar_num_results(node) * (scalar_is_half(node->dst) ? 1 : 2);
}

/* Marks the node and what feeds it, if there is room for what they leave to the last block. */
static bool try_to_move(const scalar_shader *s, region *r, scalar_node *root)
{
    scalar_node *moved[MOST_FEEDERS] = {root};
    int count = 1, held = size_of_results(root);
    root->mark = MOVES;
    for (int at = 0; at < count; at++) {
        scalar_for_src(src, moved[at]) {
            scalar_node *def = scalar_def_of(s, *src);
            if (!def || def->block != r->last || def->mark == MOVES)
                continue;
            if (count == MOST_FEEDERS) {
                held = INT16_MAX;
                break;
            }
            held += scalar_value_of(s, src->value)->uses > 1 ? size_of_results(def) : 0;
            def->mark = MOVES;
            moved[count++] = def;
        }
    }
    if (held <= r->room) {
        r->room -= held;
        return true;
    }
    while (count)
        moved[--count]->mark = MAY_MOVE;
    return false;
}

static bool mark_movers(const scalar_shader *s, region *r)
{
    bool any = false;
    scalar_for_node(node, r->last->nodes) {
        unsigned reads, writes;
        find_resources(s, node, &reads, &writes);
        bool may_move = !writes && !(reads & r->writes) && !node->has_effect &&
                        scalar_num_results(node) && is_ready(s, r, node);
        node->mark = may_move ? MAY_MOVE : STAYS;
        r->writes |= writes;
        if (may_move && s->target->timing(s, node).queue)
            any |= try_to_move(s, r, node);
    }
    return any;
}

static void move_marked(scalar_shader *s, const region *r)
{
    scalar_nodes *nodes = &r->last->nodes;
    uint32_t kept = 0;
    s->cursor = r->first;
    scalar_for_node(node, *nodes) {
        if (node->mark == MOVES)
            scalar_append(s, node);
        else
            nodes->data[kept++] = node;
    }
    nodes->count = kept;
}

/* Leaves in its mark what the block writes, and returns whether it has anything slow. */
static bool survey(const scalar_shader *s, scalar_block *block)
{
    bool has_slow = false;
    block->mark = 0;
    scalar_for_node(node, block->nodes) {
        unsigned reads, writes;
        find_resources(s, node, &reads, &writes);
        block->mark |= writes;
        has_slow |= s->target->timing(s, node).queue != 0;
    }
    return has_slow;
}

static bool hoist_from(scalar_shader *s, scalar_block *last, unsigned limit)
{
    region r = {find_partner(s, last), last, 0, (int)limit};
    if (!r.first || r.first->loop_depth != last->loop_depth)
        return false;
    for (uint32_t i = r.first->index; i < last->index; i++) {
        r.writes |= i > r.first->index ? s->blocks.data[i]->mark : 0;
        r.room = UTIL_MIN(r.room, (int)limit - (int)s->blocks.data[i]->need);
    }
    int room = r.room;
    if (room <= 0 || !mark_movers(s, &r) || !opt_permit(s->opt, OPT_SCHEDULE))
        return false;
    move_marked(s, &r);
    for (uint32_t i = r.first->index; i <= last->index; i++)
        s->blocks.data[i]->need += (unsigned)(room - r.room);
    return true;
}

bool scalar_hoist(scalar_shader *s, unsigned limit)
{
    bool any = false;
    scalar_for_block(block, s) {
        if (survey(s, block))
            any |= hoist_from(s, block, limit);
    }
    return any;
}
