/* The dependences within a block, and the count of registers in use as its nodes run. */
#include "scalar/dag.h"

typedef struct history {
    uint32_t writer; /* 1 + its number */
    scalar_words readers;
} history;

static void add_edge(scalar_shader *s, scalar_dag *dag, uint32_t from, unsigned delay,
                     unsigned latency)
{
    UTIL_PUSH(s->scratch, dag->preds.list, (scalar_edge){from, delay, latency});
}

static void order_resources(scalar_shader *s, scalar_dag *dag, history *histories,
                            const scalar_node *node)
{
    const scalar_target *target = s->target;
    unsigned reads = node->reads, writes = node->writes;
    if (target->add_resources)
        target->add_resources(node, &reads, &writes);
    for (unsigned r = 0; (reads | writes) >> r; r++) {
        history *h = &histories[r];
        bool is_delayed = (reads & target->slow_resources) >> r & 1;
        if (((reads | writes) >> r & 1) && h->writer)
            add_edge(s, dag, h->writer - 1, is_delayed ? target->resource_delay : 0, 0);
        if (writes >> r & 1) {
            while (h->readers.count)
                add_edge(s, dag, UTIL_POP(h->readers), 0, 0);
            h->writer = node->mark + 1;
        } else if (reads >> r & 1) {
            UTIL_PUSH(s->scratch, h->readers, node->mark);
        }
    }
}

static void reverse_edges(scalar_shader *s, scalar_dag *dag)
{
    uint32_t *start = UTIL_NEW(s->scratch, uint32_t, dag->count + 3);
    UTIL_RESERVE(s->scratch, dag->succs.list, dag->preds.list.count + 1);
    for (uint32_t e = 0; e < dag->preds.list.count; e++)
        start[dag->preds.list.data[e].node + 2]++;
    for (uint32_t i = 2; i < dag->count + 3; i++)
        start[i] += start[i - 1];
    for (uint32_t i = 0; i <= dag->count; i++) {
        scalar_for_edge(edge, dag->preds, i)
            dag->succs.list.data[start[edge->node + 1]++] =
                (scalar_edge){i, edge->delay, edge->latency};
    }
    dag->succs.start = start;
}

scalar_dag scalar_build_dag(scalar_shader *s, scalar_block *block)
{
    scalar_dag dag = {.block = block, .count = block->nodes.count};
    history histories[SCALAR_RESOURCES] = {0};
    dag.nodes = UTIL_NEW_RAW(s->scratch, scalar_node *, dag.count + 1);
    dag.timings = UTIL_NEW_RAW(s->scratch, scalar_timing, dag.count + 1);
    dag.preds.start = UTIL_NEW(s->scratch, uint32_t, dag.count + 2);
    UTIL_RESERVE(s->scratch, dag.preds.list, 2 * dag.count + 8);
    for (uint32_t i = 0; i <= dag.count; i++) {
        scalar_node *node = dag.nodes[i] = i < dag.count ? block->nodes.data[i] : block->exit;
        for (uint32_t source = 0; node && source < node->num_srcs; source++) {
            const scalar_node *def = scalar_def_of(s, node->srcs[source]);
            if (def && def->block == block && !def->is_phi)
                add_edge(s, &dag, def->mark, scalar_delay(s, def, node, source),
                         dag.timings[def->mark].latency);
        }
        if (node) {
            node->mark = i;
            dag.timings[i] = s->target->timing(s, node);
            order_resources(s, &dag, histories, node);
        }
        dag.preds.start[i + 1] = dag.preds.list.count;
    }
    reverse_edges(s, &dag);
    return dag;
}

static void count_uses(scalar_tally *tally, const scalar_node *node, int step)
{
    for (uint32_t i = 0; node && i < node->num_srcs; i++) {
        if (node->srcs[i].kind == SCALAR_VALUE)
            tally->remaining[node->srcs[i].value] += (uint32_t)step;
    }
}

void scalar_tally_start(scalar_tally *tally, const scalar_block *block)
{
    tally->live = 0;
    for (uint32_t i = 0; i < block->live_in.count; i++)
        tally->live += (int)scalar_size_of(tally->s, block->live_in.data[i]);
    scalar_for_node(phi, block->phis)
        tally->live += (int)scalar_size_of(tally->s, phi->dst.value);
    for (uint32_t i = 0; i < block->live_out.count; i++)
        tally->remaining[block->live_out.data[i]]++;
    scalar_for_node(node, block->nodes)
        count_uses(tally, node, 1);
    count_uses(tally, block->exit, 1);
}

int scalar_tally_growth(const scalar_tally *tally, const scalar_node *node)
{
    int growth = 0;
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++) {
        if (tally->remaining[node->dst.value + lane])
            growth += scalar_is_half(node->dst) ? 1 : 2;
    }
    scalar_for_src(src, node) {
        if (src->kind != SCALAR_VALUE || tally->remaining[src->value] > node->num_srcs)
            continue;
        /* Counting from here on, only the first of a value's uses can see all that remain. */
        uint32_t uses = 1;
        for (const scalar_operand *later = src + 1; later != node->srcs + node->num_srcs; later++)
            uses += later->kind == SCALAR_VALUE && later->value == src->value;
        if (uses == tally->remaining[src->value])
            growth -= scalar_is_half(*src) ? 1 : 2;
    }
    return growth;
}

int scalar_tally_run(scalar_tally *tally, const scalar_node *node)
{
    int unused = 0;
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++) {
        if (!tally->remaining[node->dst.value + lane] && scalar_writes_lane(node, lane))
            unused += scalar_is_half(node->dst) ? 1 : 2;
    }
    tally->live += scalar_tally_growth(tally, node);
    count_uses(tally, node, -1);
    return tally->live + unused;
}

void scalar_tally_restore_uses(scalar_tally *tally, const scalar_node *node)
{
    count_uses(tally, node, 1);
}

void scalar_tally_finish(scalar_tally *tally, const scalar_block *block)
{
    for (uint32_t i = 0; i < block->live_out.count; i++)
        tally->remaining[block->live_out.data[i]]--;
    count_uses(tally, block->exit, -1);
}
