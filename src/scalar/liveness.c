/* Which values are live where. Each value is walked up from its uses to its definition, so the
 * cost is that of the answer, and no table has blocks times values entries. */
#include "scalar/liveness.h"

/* A block at whose end or start a value is wanted. */
typedef struct want {
    scalar_block *block;
    bool at_end;
    uint32_t next;
} want;

typedef struct wants {
    UTIL_VEC(want) list;
    uint32_t *first; /* by value */
} wants;

static void add_want(scalar_shader *s, wants *w, scalar_operand src, scalar_block *block,
                     bool at_end)
{
    const scalar_node *def = scalar_def_of(s, src);
    if (def && (at_end || def->block != block)) {
        UTIL_PUSH(s->scratch, w->list, (want){block, at_end, w->first[src.value]});
        w->first[src.value] = w->list.count - 1;
    }
}

static void gather_wants(scalar_shader *s, wants *w, scalar_block *block)
{
    block->live_in.count = block->live_out.count = 0;
    scalar_for_node(phi, block->phis) {
        for (uint32_t i = 0; i < phi->num_srcs; i++)
            add_want(s, w, phi->srcs[i], block->preds.data[i], true);
    }
    scalar_for_node(node, block->nodes) {
        scalar_for_src(src, node)
            add_want(s, w, *src, block, false);
    }
    if (block->exit) {
        scalar_for_src(src, block->exit)
            add_want(s, w, *src, block, false);
    }
}

/* Values are added in rising order, so only the last can be a repeat. */
static bool add_once(scalar_shader *s, scalar_words *set, uint32_t value)
{
    if (set->count && UTIL_LAST(*set) == value)
        return false;
    UTIL_PUSH(s->arena, *set, value);
    return true;
}

void scalar_find_liveness(scalar_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    wants w = {.first = UTIL_NEW(s->scratch, uint32_t, s->values.count)};
    UTIL_PUSH(s->scratch, w.list, (want){0});
    scalar_for_block(block, s)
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
static void cover(scalar_shader *s, scalar_lifetimes *l, uint32_t value, uint32_t from, uint32_t to)
{
    scalar_span *first = &l->spans.data[l->first[value]];
    if (l->first[value] && first->from <= to + 1) {
        first->from = UTIL_MIN(first->from, from);
        first->to = UTIL_MAX(first->to, to);
        return;
    }
    UTIL_PUSH(s->scratch, l->spans, (scalar_span){from, to, l->first[value]});
    l->first[value] = l->spans.count - 1;
}

static void trace_node(scalar_shader *s, scalar_lifetimes *l, const scalar_node *node,
                       uint32_t start, uint32_t reading, uint32_t writing)
{
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++) {
        uint32_t value = node->dst.value + lane;
        if (!scalar_writes_lane(node, lane))
            continue;
        cover(s, l, value, writing, writing);
        l->spans.data[l->first[value]].from = writing;
    }
    reading += node->reads_late;
    for (uint32_t i = 0; !node->is_phi && i < node->num_srcs; i++) {
        if (node->srcs[i].kind == SCALAR_VALUE)
            cover(s, l, node->srcs[i].value, start, reading);
    }
}

scalar_lifetimes scalar_find_lifetimes(scalar_shader *s)
{
    scalar_lifetimes l = {.first = UTIL_NEW(s->scratch, uint32_t, s->values.count),
                          .block_end = UTIL_NEW(s->scratch, uint32_t, s->blocks.count)};
    l.parent = UTIL_NEW_RAW(s->scratch, uint32_t, s->values.count);
    for (uint32_t v = 0; v < s->values.count; v++)
        l.parent[v] = v;
    UTIL_RESERVE(s->scratch, l.spans, s->values.count);
    UTIL_PUSH(s->scratch, l.spans, (scalar_span){0});
    scalar_for_block(block, s) {
        l.positions += 2 * block->nodes.count + 2;
        l.block_end[block->index] = l.positions - 1;
    }
    for (uint32_t b = s->blocks.count; b-- > 0;) {
        const scalar_block *block = s->blocks.data[b];
        uint32_t end = l.block_end[b], start = end - 2 * block->nodes.count - 1;
        for (uint32_t i = 0; i < block->live_out.count; i++)
            cover(s, &l, block->live_out.data[i], start, end);
        if (block->exit)
            trace_node(s, &l, block->exit, start, end, end);
        for (uint32_t i = block->nodes.count; i-- > 0;) {
            /* The hardware writes all the inputs before the shader starts. */
            uint32_t reading = b == SCALAR_ENTRY_BLOCK ? start : start + 1 + 2 * i;
            trace_node(s, &l, block->nodes.data[i], start, reading,
                       reading + (b != SCALAR_ENTRY_BLOCK));
        }
        scalar_for_node(phi, block->phis)
            trace_node(s, &l, phi, start, start, start);
    }
    return l;
}

int *scalar_find_pressure(scalar_shader *s, const scalar_lifetimes *l)
{
    int *pressure = UTIL_NEW(s->scratch, int, l->positions + 1);
    for (uint32_t v = 1; v < s->values.count; v++) {
        for (uint32_t i = l->first[v]; i; i = l->spans.data[i].next) {
            pressure[l->spans.data[i].from] += (int)scalar_size_of(s, v);
            pressure[l->spans.data[i].to + 1] -= (int)scalar_size_of(s, v);
        }
    }
    for (uint32_t at = 1; at < l->positions; at++)
        pressure[at] += pressure[at - 1];
    return pressure;
}

uint32_t scalar_web_of(const scalar_lifetimes *l, uint32_t value)
{
    while (l->parent[value] != value)
        value = l->parent[value] = l->parent[l->parent[value]];
    return value;
}

bool scalar_webs_overlap(const scalar_lifetimes *l, uint32_t web, uint32_t other)
{
    const scalar_span *spans = l->spans.data;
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

void scalar_merge_webs(scalar_lifetimes *l, uint32_t into, uint32_t other)
{
    scalar_span *spans = l->spans.data;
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
