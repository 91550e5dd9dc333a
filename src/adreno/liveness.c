/* Which values are live where. Each value is walked up from its uses to its definition, so the
 * cost is that of the answer, and no table has blocks times values entries. */
#include "adreno/machine.h"

/* A block at whose end or start a value is wanted. */
typedef struct want {
    a6xx_block *block;
    bool at_end;
    uint32_t next;
} want;

typedef struct wants {
    UTIL_VEC(want) list;
    uint32_t *first; /* by value */
} wants;

static void add_want(a6xx_shader *s, wants *w, a6xx_operand src, a6xx_block *block, bool at_end)
{
    const a6xx_node *def = a6xx_def_of(s, src);
    if (def && (at_end || def->block != block)) {
        UTIL_PUSH(s->scratch, w->list, (want){block, at_end, w->first[src.value]});
        w->first[src.value] = w->list.count - 1;
    }
}

static void gather_wants(a6xx_shader *s, wants *w, a6xx_block *block)
{
    block->live_in.count = block->live_out.count = 0;
    a6xx_for_node(phi, block->phis) {
        for (uint32_t i = 0; i < phi->num_srcs; i++)
            add_want(s, w, phi->srcs[i], block->preds.data[i], true);
    }
    a6xx_for_node(node, block->nodes) {
        a6xx_for_src(src, node)
            add_want(s, w, *src, block, false);
    }
    if (block->exit) {
        a6xx_for_src(src, block->exit)
            add_want(s, w, *src, block, false);
    }
}

/* Values are added in rising order, so only the last can be a repeat. */
static bool add_once(a6xx_shader *s, a6xx_words *set, uint32_t value)
{
    if (set->count && UTIL_LAST(*set) == value)
        return false;
    UTIL_PUSH(s->arena, *set, value);
    return true;
}

void a6xx_find_liveness(a6xx_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    wants w = {.first = UTIL_NEW(s->scratch, uint32_t, s->values.count)};
    UTIL_PUSH(s->scratch, w.list, (want){0});
    a6xx_for_block(block, s)
        gather_wants(s, &w, block);

    UTIL_VEC(want) work = {0};
    for (uint32_t v = 1; v < s->values.count; v++) {
        for (uint32_t i = w.first[v]; i; i = w.list.data[i].next)
            UTIL_PUSH(s->scratch, work, w.list.data[i]);
        while (work.count) {
            want here = UTIL_POP(work);
            if (here.at_end && !add_once(s, &here.block->live_out, v))
                continue;
            if (here.block == s->values.data[v].def->block || !add_once(s, &here.block->live_in, v))
                continue;
            for (uint32_t i = 0; i < here.block->preds.count; i++)
                UTIL_PUSH(s->scratch, work, (want){here.block->preds.data[i], true, 0});
        }
    }
    util_arena_rewind(s->scratch, start);
}

/* Blocks and nodes are visited last to first, so a new span goes before the value's others. */
static void cover(a6xx_shader *s, a6xx_lifetimes *l, uint32_t value, uint32_t from, uint32_t to)
{
    a6xx_span *first = &l->spans.data[l->first[value]];
    if (l->first[value] && first->from <= to + 1) {
        first->from = UTIL_MIN(first->from, from);
        first->to = UTIL_MAX(first->to, to);
        return;
    }
    UTIL_PUSH(s->scratch, l->spans, (a6xx_span){from, to, l->first[value]});
    l->first[value] = l->spans.count - 1;
}

static void trace_node(a6xx_shader *s, a6xx_lifetimes *l, const a6xx_node *node, uint32_t start,
                       uint32_t reading, uint32_t writing)
{
    for (unsigned lane = 0; lane < a6xx_num_results(node); lane++) {
        uint32_t value = node->inst.dst.value + lane;
        if (!a6xx_writes_lane(&node->inst, lane))
            continue;
        cover(s, l, value, writing, writing);
        l->spans.data[l->first[value]].from = writing;
    }
    /* These become several instructions, each of which reads the sources. */
    unsigned op = node->inst.op;
    reading += op == A6XX_SAMGQ || op == A6XX_DSXPP || op == A6XX_DSYPP;
    for (uint32_t i = 0; op != A6XX_PHI && i < node->num_srcs; i++) {
        if (node->srcs[i].kind == A6XX_VALUE)
            cover(s, l, node->srcs[i].value, start, reading);
    }
}

a6xx_lifetimes a6xx_find_lifetimes(a6xx_shader *s)
{
    a6xx_lifetimes l = {.first = UTIL_NEW(s->scratch, uint32_t, s->values.count),
                        .block_end = UTIL_NEW(s->scratch, uint32_t, s->blocks.count)};
    l.parent = UTIL_NEW_RAW(s->scratch, uint32_t, s->values.count);
    for (uint32_t v = 0; v < s->values.count; v++)
        l.parent[v] = v;
    UTIL_RESERVE(s->scratch, l.spans, s->values.count);
    UTIL_PUSH(s->scratch, l.spans, (a6xx_span){0});
    a6xx_for_block(block, s) {
        l.positions += 2 * block->nodes.count + 2;
        l.block_end[block->index] = l.positions - 1;
    }
    for (uint32_t b = s->blocks.count; b-- > 0;) {
        const a6xx_block *block = s->blocks.data[b];
        uint32_t end = l.block_end[b], start = end - 2 * block->nodes.count - 1;
        for (uint32_t i = 0; i < block->live_out.count; i++)
            cover(s, &l, block->live_out.data[i], start, end);
        if (block->exit)
            trace_node(s, &l, block->exit, start, end, end);
        for (uint32_t i = block->nodes.count; i-- > 0;) {
            /* The hardware writes all the inputs before the shader starts. */
            uint32_t reading = b == A6XX_ENTRY_BLOCK ? start : start + 1 + 2 * i;
            trace_node(s, &l, block->nodes.data[i], start, reading,
                       reading + (b != A6XX_ENTRY_BLOCK));
        }
        a6xx_for_node(phi, block->phis)
            trace_node(s, &l, phi, start, start, start);
    }
    return l;
}

int *a6xx_find_pressure(a6xx_shader *s, const a6xx_lifetimes *l)
{
    int *pressure = UTIL_NEW(s->scratch, int, l->positions + 1);
    for (uint32_t v = 1; v < s->values.count; v++) {
        for (uint32_t i = l->first[v]; i; i = l->spans.data[i].next) {
            pressure[l->spans.data[i].from] += (int)a6xx_size_of(s, v);
            pressure[l->spans.data[i].to + 1] -= (int)a6xx_size_of(s, v);
        }
    }
    for (uint32_t at = 1; at < l->positions; at++)
        pressure[at] += pressure[at - 1];
    return pressure;
}

uint32_t a6xx_web_of(const a6xx_lifetimes *l, uint32_t value)
{
    while (l->parent[value] != value)
        value = l->parent[value] = l->parent[l->parent[value]];
    return value;
}

bool a6xx_webs_overlap(const a6xx_lifetimes *l, uint32_t web, uint32_t other)
{
    const a6xx_span *spans = l->spans.data;
    for (uint32_t i = l->first[web], j = l->first[other]; i && j;) {
        if (spans[i].to < spans[j].from)
            i = spans[i].next;
        else if (spans[j].to < spans[i].from)
            j = spans[j].next;
        else
            return true;
    }
    return false;
}

void a6xx_merge_webs(a6xx_lifetimes *l, uint32_t into, uint32_t other)
{
    a6xx_span *spans = l->spans.data;
    uint32_t *link = &l->first[into], rest = l->first[other];
    for (; rest; link = &spans[*link].next) {
        if (!*link || spans[rest].from < spans[*link].from) {
            uint32_t displaced = *link;
            *link = rest;
            rest = displaced;
        }
    }
    l->first[other] = 0;
    l->parent[other] = into;
}
