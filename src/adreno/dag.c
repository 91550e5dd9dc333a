/* The dependences within a block, and the count of registers in use as its nodes run. */
#include "adreno/dag.h"

/* What is no value, but must keep its writes and reads in order. The kinds of memory come first. */
enum {
    RESOURCE_A0 = A6XX_MEMORY_KINDS,
    RESOURCE_A1,
    RESOURCE_SHARED,
    RESOURCE_PRESENCE, /* who is there: what is pinned stays on its side of a kill that leaves */
    RESOURCE_P0,
    RESOURCE_COUNT = RESOURCE_P0 + 4
};

typedef struct history {
    uint32_t writer; /* 1 + its number */
    a6xx_words readers;
} history;

unsigned a6xx_delay(const a6xx_node *producer, const a6xx_node *consumer, unsigned source)
{
    unsigned op = consumer->inst.op;
    if (op == A6XX_END)
        return 0;
    /* A memory or texture instruction has no (ss) bit, so something before it must carry one. */
    if (a6xx_is(producer->inst.op, A6XX_WAIT_SS))
        return a6xx_category(op) >= 5;
    if (!a6xx_is_alu(producer->inst.op) && producer->inst.op != A6XX_PHI)
        return 0;
    if (!a6xx_is_alu(op))
        return A6XX_DELAY_OTHER;
    return A6XX_DELAY_ALU - (source == 2 && a6xx_is(op, A6XX_LATE_ADDEND) ? A6XX_ADDEND_SLACK : 0);
}

static unsigned resource_of(a6xx_operand operand)
{
    if (a6xx_is_relative(operand))
        return 1u << RESOURCE_A0;
    if (operand.kind != A6XX_REGISTER)
        return 0;
    if (operand.value >= A6XX_P0)
        return 1u << (RESOURCE_P0 + operand.value - A6XX_P0);
    return 1u << (a6xx_is_shared(operand) ? RESOURCE_SHARED
                                          : RESOURCE_A0 + operand.value - A6XX_A0);
}

static void add_edge(a6xx_shader *s, a6xx_dag *dag, uint32_t from, unsigned delay, unsigned latency)
{
    UTIL_PUSH(s->scratch, dag->preds.list, (a6xx_edge){from, delay, latency});
}

static void order_resources(a6xx_shader *s, a6xx_dag *dag, history *histories,
                            const a6xx_node *node)
{
    unsigned writes = node->writes | resource_of(node->inst.dst);
    unsigned reads = node->reads | (node->inst.flags & A6XX_USES_A1 ? 1u << RESOURCE_A1 : 0);
    writes |= (unsigned)node->leaves << RESOURCE_PRESENCE;
    reads |= (unsigned)node->is_pinned << RESOURCE_PRESENCE;
    a6xx_for_src(src, node)
        reads |= resource_of(*src);
    for (unsigned r = 0; (reads | writes) >> r; r++) {
        history *h = &histories[r];
        bool is_delayed =
            r >= RESOURCE_A0 && r != RESOURCE_SHARED && r != RESOURCE_PRESENCE && (reads >> r & 1);
        if (((reads | writes) >> r & 1) && h->writer)
            add_edge(s, dag, h->writer - 1, is_delayed ? A6XX_DELAY_OTHER : 0, 0);
        if (writes >> r & 1) {
            while (h->readers.count)
                add_edge(s, dag, UTIL_POP(h->readers), 0, 0);
            h->writer = node->mark + 1;
        } else if (reads >> r & 1) {
            UTIL_PUSH(s->scratch, h->readers, node->mark);
        }
    }
}

static void reverse_edges(a6xx_shader *s, a6xx_dag *dag)
{
    uint32_t *start = UTIL_NEW(s->scratch, uint32_t, dag->count + 3);
    UTIL_RESERVE(s->scratch, dag->succs.list, dag->preds.list.count + 1);
    for (uint32_t e = 0; e < dag->preds.list.count; e++)
        start[dag->preds.list.data[e].node + 2]++;
    for (uint32_t i = 2; i < dag->count + 3; i++)
        start[i] += start[i - 1];
    for (uint32_t i = 0; i <= dag->count; i++) {
        a6xx_for_edge(edge, dag->preds, i)
            dag->succs.list.data[start[edge->node + 1]++] =
                (a6xx_edge){i, edge->delay, edge->latency};
    }
    dag->succs.start = start;
}

a6xx_dag a6xx_build_dag(a6xx_shader *s, a6xx_block *block)
{
    a6xx_dag dag = {.block = block, .count = block->nodes.count};
    history histories[RESOURCE_COUNT] = {0};
    dag.nodes = UTIL_NEW_RAW(s->scratch, a6xx_node *, dag.count + 1);
    dag.preds.start = UTIL_NEW(s->scratch, uint32_t, dag.count + 2);
    UTIL_RESERVE(s->scratch, dag.preds.list, 2 * dag.count + 8);
    for (uint32_t i = 0; i <= dag.count; i++) {
        a6xx_node *node = dag.nodes[i] = i < dag.count ? block->nodes.data[i] : block->exit;
        for (uint32_t source = 0; node && source < node->num_srcs; source++) {
            const a6xx_node *def = a6xx_def_of(s, node->srcs[source]);
            if (def && def->block == block && def->inst.op != A6XX_PHI)
                add_edge(s, &dag, def->mark, a6xx_delay(def, node, source),
                         a6xx_soft_latency(&def->inst, s->manifest->stage));
        }
        if (node) {
            node->mark = i;
            order_resources(s, &dag, histories, node);
        }
        dag.preds.start[i + 1] = dag.preds.list.count;
    }
    reverse_edges(s, &dag);
    return dag;
}

static void count_uses(a6xx_tally *tally, const a6xx_node *node, int step)
{
    for (uint32_t i = 0; node && i < node->num_srcs; i++) {
        if (node->srcs[i].kind == A6XX_VALUE)
            tally->remaining[node->srcs[i].value] += (uint32_t)step;
    }
}

void a6xx_tally_start(a6xx_tally *tally, const a6xx_block *block)
{
    tally->live = 0;
    for (uint32_t i = 0; i < block->live_in.count; i++)
        tally->live += (int)a6xx_size_of(tally->s, block->live_in.data[i]);
    a6xx_for_node(phi, block->phis)
        tally->live += (int)a6xx_size_of(tally->s, phi->inst.dst.value);
    for (uint32_t i = 0; i < block->live_out.count; i++)
        tally->remaining[block->live_out.data[i]]++;
    a6xx_for_node(node, block->nodes)
        count_uses(tally, node, 1);
    count_uses(tally, block->exit, 1);
}

int a6xx_tally_growth(const a6xx_tally *tally, const a6xx_node *node)
{
    int growth = 0;
    for (unsigned lane = 0; lane < a6xx_num_results(node); lane++) {
        if (tally->remaining[node->inst.dst.value + lane])
            growth += a6xx_is_half(node->inst.dst) ? 1 : 2;
    }
    a6xx_for_src(src, node) {
        if (src->kind != A6XX_VALUE || tally->remaining[src->value] > node->num_srcs)
            continue;
        /* Counting from here on, only the first of a value's uses can see all that remain. */
        uint32_t uses = 1;
        for (const a6xx_operand *later = src + 1; later != node->srcs + node->num_srcs; later++)
            uses += later->kind == A6XX_VALUE && later->value == src->value;
        if (uses == tally->remaining[src->value])
            growth -= a6xx_is_half(*src) ? 1 : 2;
    }
    return growth;
}

int a6xx_tally_run(a6xx_tally *tally, const a6xx_node *node)
{
    int unused = 0;
    for (unsigned lane = 0; lane < a6xx_num_results(node); lane++) {
        if (!tally->remaining[node->inst.dst.value + lane] && a6xx_writes_lane(&node->inst, lane))
            unused += a6xx_is_half(node->inst.dst) ? 1 : 2;
    }
    tally->live += a6xx_tally_growth(tally, node);
    count_uses(tally, node, -1);
    return tally->live + unused;
}

void a6xx_tally_finish(a6xx_tally *tally, const a6xx_block *block)
{
    for (uint32_t i = 0; i < block->live_out.count; i++)
        tally->remaining[block->live_out.data[i]]--;
    count_uses(tally, block->exit, -1);
}
