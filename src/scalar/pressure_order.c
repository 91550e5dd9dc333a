/* Orders each block to need few registers, whatever the delays. The scheduler then spends the
 * slack.
 *
 * Work is lazy: a node runs when something that must run needs it. It is also eager: a node that
 * frees as much as it takes runs as soon as it can. The best of three orders stays.
 *
 * The leanest order finishes one chain before it starts the next, which can put the work that would
 * fill a delay out of the scheduler's sight. So the search ends at an order that is lean enough. */
#include "scalar/dag.h"

typedef enum strategy {
    DEFER_GROWTH, /* in the given order, but a node that takes more registers waits for a user */
    FROM_SINKS    /* every node waits for a user */
} strategy;

typedef struct orderer {
    scalar_shader *s;
    scalar_dag dag;
    scalar_tally tally;
    uint32_t *deepest; /* the predecessor to work out first, as it is the furthest from done */
    uint32_t *waiting; /* for this many predecessors; UINT32_MAX once it has run */
    uint32_t *next_edge;
    scalar_words stack, maybe_free;
    scalar_node **order;
    uint32_t done;
    int peak;
} orderer;

static bool has_run(const orderer *o, uint32_t i)
{
    return o->waiting[i] == UINT32_MAX;
}

static void run_one(orderer *o, uint32_t i)
{
    scalar_node *node = o->dag.nodes[i];
    int used = scalar_tally_run(&o->tally, node);
    o->peak = UTIL_MAX(o->peak, used);
    o->order[o->done++] = node;
    o->waiting[i] = UINT32_MAX;
    scalar_for_edge(edge, o->dag.succs, i) {
        if (!--o->waiting[edge->node])
            UTIL_PUSH(o->s->scratch, o->maybe_free, edge->node);
    }
    scalar_for_src(src, node) {
        const scalar_node *def = scalar_def_of(o->s, *src);
        if (!def || o->tally.remaining[src->value] != 1 || def->block != node->block || def->is_phi)
            continue;
        scalar_for_edge(edge, o->dag.succs, def->mark) {
            if (!o->waiting[edge->node])
                UTIL_PUSH(o->s->scratch, o->maybe_free, edge->node);
        }
    }
}

static void run_with_followers(orderer *o, uint32_t i)
{
    run_one(o, i);
    for (uint32_t at = 0; at < o->maybe_free.count; at++) {
        uint32_t next = o->maybe_free.data[at];
        if (next < o->dag.count && !o->waiting[next] &&
            scalar_tally_growth(&o->tally, o->dag.nodes[next]) <= 0)
            run_one(o, next);
    }
    o->maybe_free.count = 0;
}

static void demand(orderer *o, uint32_t root)
{
    UTIL_PUSH(o->s->scratch, o->stack, root);
    while (o->stack.count) {
        uint32_t i = UTIL_LAST(o->stack);
        if (has_run(o, i)) {
            o->stack.count--;
        } else if (!o->waiting[i]) {
            run_with_followers(o, i);
        } else {
            uint32_t pred = o->deepest[i];
            while (has_run(o, pred))
                pred = o->dag.preds.list.data[o->next_edge[i]++].node;
            UTIL_PUSH(o->s->scratch, o->stack, pred);
        }
    }
}

static bool is_sink(const orderer *o, uint32_t i)
{
    scalar_for_edge(edge, o->dag.succs, i) {
        if (edge->node < o->dag.count)
            return false;
    }
    return true;
}

static int try_order(orderer *o, strategy how)
{
    const scalar_dag *dag = &o->dag;
    for (uint32_t i = 0; i <= dag->count; i++) {
        o->next_edge[i] = dag->preds.start[i];
        o->waiting[i] = dag->preds.start[i + 1] - dag->preds.start[i];
    }
    scalar_tally_start(&o->tally, dag->block);
    o->peak = o->tally.live;
    o->done = o->maybe_free.count = 0;
    for (uint32_t i = 0; i < dag->count; i++) {
        bool has_preds = dag->preds.start[i] != dag->preds.start[i + 1];
        if (!has_run(o, i) &&
            (how == FROM_SINKS ? has_preds && is_sink(o, i)
                               : scalar_tally_growth(&o->tally, dag->nodes[i]) <= 0))
            demand(o, i);
    }
    for (uint32_t i = 0; i < dag->count; i++)
        demand(o, i);
    scalar_tally_finish(&o->tally, dag->block);
    return o->peak;
}

static void find_deepest(orderer *o)
{
    uint32_t *depth = UTIL_NEW(o->s->scratch, uint32_t, o->dag.count);
    for (uint32_t i = 0; i < o->dag.count; i++) {
        scalar_for_edge(edge, o->dag.preds, i) {
            if (depth[edge->node] >= depth[i]) {
                depth[i] = depth[edge->node] + 1;
                o->deepest[i] = edge->node;
            }
        }
    }
}

static int need_as_it_is(const scalar_block *block, scalar_tally tally)
{
    scalar_tally_start(&tally, block);
    int peak = tally.live;
    scalar_for_node(node, block->nodes) {
        int used = scalar_tally_run(&tally, node);
        peak = UTIL_MAX(peak, used);
    }
    scalar_tally_finish(&tally, block);
    return peak;
}

static int order_block(scalar_shader *s, scalar_block *block, scalar_tally tally, int enough)
{
    int best = need_as_it_is(block, tally);
    if (block->nodes.count < 3 || best <= enough || block->index == SCALAR_ENTRY_BLOCK)
        return best;
    orderer o = {.s = s, .dag = scalar_build_dag(s, block), .tally = tally};
    uint32_t count = o.dag.count;
    o.deepest = UTIL_NEW_RAW(s->scratch, uint32_t, count);
    o.waiting = UTIL_NEW_RAW(s->scratch, uint32_t, count + 1);
    o.next_edge = UTIL_NEW_RAW(s->scratch, uint32_t, count + 1);
    o.order = UTIL_NEW_RAW(s->scratch, scalar_node *, count);
    find_deepest(&o);
    for (strategy how = DEFER_GROWTH; how <= FROM_SINKS && best > enough; how++) {
        int peak = try_order(&o, how);
        if (peak < best) {
            best = peak;
            memcpy(block->nodes.data, o.order, count * sizeof *o.order);
        }
    }
    return best;
}

unsigned scalar_order_for_pressure(scalar_shader *s, unsigned enough)
{
    util_arena_mark start = util_arena_save(s->scratch);
    scalar_tally tally = {.s = s, .remaining = UTIL_NEW(s->scratch, uint32_t, s->values.count)};
    int need = 0;
    scalar_for_block(block, s) {
        util_arena_mark block_start = util_arena_save(s->scratch);
        int peak = order_block(s, block, tally, (int)enough);
        block->need = (uint32_t)peak;
        need = UTIL_MAX(need, peak);
        util_arena_rewind(s->scratch, block_start);
    }
    util_arena_rewind(s->scratch, start);
    return (unsigned)need;
}
