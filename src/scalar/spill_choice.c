/* Which values are spilled, and where to. Those go that are live where registers are short, and
 * that have the longest life for each use. The values that phis join go together, to one home, so
 * that an edge costs nothing for a variable that it leaves alone. */
#include "lower/intervals.h"
#include "scalar/spill.h"

#include <limits.h>
#include <stdlib.h>

/* Of values times the blocks that they live through, beyond which liveness is too dear to find. */
#define MOST_CROSSINGS (1u << 22)
#define DISTANT_BLOCKS 32

/* The pressure at each position, as a tree whose leaves start at `size`. */
typedef struct pressures {
    int *peak;  /* within the node, as if nothing had been added to those above it */
    int *added; /* to all of the node */
    uint32_t size;
} pressures;

typedef struct candidate {
    uint32_t web;
    float benefit;
} candidate;

static pressures build_pressures(scalar_shader *s, const scalar_lifetimes *l)
{
    pressures p = {.size = 2};
    while (p.size < l->positions + 2)
        p.size *= 2;
    p.peak = UTIL_NEW(s->scratch, int, 2 * (size_t)p.size);
    p.added = UTIL_NEW(s->scratch, int, 2 * (size_t)p.size);
    /* A spare leaf at each end lets a walk start just outside any span. */
    memcpy(p.peak + p.size + 1, scalar_find_pressure(s, l), l->positions * sizeof(int));
    for (size_t node = p.size - 1; node; node--)
        p.peak[node] = UTIL_MAX(p.peak[2 * node], p.peak[2 * node + 1]);
    return p;
}

/* Adds to the pressure throughout the span, and returns its peak there. Two walks go up from just
 * outside the span, and the nodes between them cover it. */
static int add_pressure(const pressures *p, scalar_span span, int amount)
{
    size_t walks[2] = {p->size + span.from, p->size + span.to + 2};
    int peaks[2] = {INT_MIN / 2, INT_MIN / 2};
    while (walks[0] > 1) {
        bool are_apart = walks[0] / 2 != walks[1] / 2;
        for (unsigned side = 0; side < 2; side++) {
            size_t inner = walks[side] ^ 1, parent = walks[side] / 2;
            if (are_apart && walks[side] % 2 == side) {
                p->added[inner] += amount;
                p->peak[inner] += amount;
                peaks[side] = UTIL_MAX(peaks[side], p->peak[inner]);
            }
            p->peak[parent] = UTIL_MAX(p->peak[walks[side]], p->peak[inner]) + p->added[parent];
            peaks[side] += p->added[parent];
            walks[side] = parent;
        }
    }
    return UTIL_MAX(peaks[0], peaks[1]);
}

/* Takes the web out of the pressure, if it adds to an excess. */
static bool relieve(const scalar_lifetimes *l, const pressures *p, uint32_t web, int size,
                    int limit)
{
    bool helps = false;
    for (uint32_t i = l->first[web]; i && !helps; i = l->spans.data[i].next)
        helps = add_pressure(p, l->spans.data[i], 0) > limit;
    for (uint32_t i = l->first[web]; i && helps; i = l->spans.data[i].next)
        add_pressure(p, l->spans.data[i], -size);
    return helps;
}

static bool may_join(const scalar_shader *s, scalar_operand operand)
{
    return operand.kind == SCALAR_VALUE && !scalar_value_of(s, operand.value)->is_spill_temporary &&
           !scalar_makes_constant(scalar_def_of(s, operand));
}

/* Last first, so that each source's spans go at the head of the web's list. */
static void join_phis(const scalar_shader *s, scalar_lifetimes *l)
{
    for (uint32_t b = s->blocks.count; b-- > 0;) {
        scalar_for_node(phi, s->blocks.data[b]->phis) {
            uint32_t web = scalar_web_of(l, phi->dst.value), tried = web;
            for (uint32_t i = phi->num_srcs; i-- > 0;) {
                uint32_t other =
                    may_join(s, phi->srcs[i]) ? scalar_web_of(l, phi->srcs[i].value) : web;
                if (other == web || other == tried)
                    continue;
                if (scalar_webs_overlap(l, web, other))
                    tried = other;
                else
                    scalar_merge_webs(l, web, other);
            }
        }
    }
}

static float weight_of(const scalar_block *block)
{
    return (float)(1 << 2 * UTIL_MIN(block->loop_depth, 8));
}

static void weigh_phi(const scalar_lifetimes *l, float *weights, const scalar_node *phi)
{
    uint32_t web = scalar_web_of(l, phi->dst.value);
    for (uint32_t i = 0; i < phi->num_srcs; i++) {
        if (phi->srcs[i].kind != SCALAR_VALUE || scalar_web_of(l, phi->srcs[i].value) == web)
            continue;
        weights[web] += weight_of(phi->block->preds.data[i]);
        weights[scalar_web_of(l, phi->srcs[i].value)] += weight_of(phi->block->preds.data[i]);
    }
}

/* The loads and stores that spilling each web would add. */
static float *weigh_webs(scalar_shader *s, const scalar_lifetimes *l)
{
    float *weights = UTIL_NEW(s->scratch, float, s->values.count);
    scalar_for_block(block, s) {
        float weight = weight_of(block);
        scalar_for_node(phi, block->phis)
            weigh_phi(l, weights, phi);
        scalar_for_node(node, block->nodes) {
            scalar_for_src(src, node) {
                if (src->kind == SCALAR_VALUE)
                    weights[scalar_web_of(l, src->value)] += weight;
            }
            for (unsigned lane = 0; lane < scalar_num_results(node) && !scalar_makes_constant(node);
                 lane++)
                weights[scalar_web_of(l, node->dst.value + lane)] += weight;
        }
    }
    return weights;
}

static int compare_candidates(const void *a, const void *b)
{
    const candidate *x = a, *y = b;
    if (x->benefit != y->benefit)
        return x->benefit > y->benefit ? -1 : 1;
    return x->web < y->web ? -1 : 1;
}

static uint32_t rank_candidates(scalar_shader *s, const scalar_lifetimes *l, candidate *candidates)
{
    const float *weights = weigh_webs(s, l);
    uint32_t count = 0;
    for (uint32_t v = 1; v < s->values.count; v++) {
        uint32_t length = 0;
        for (uint32_t i = l->first[v]; i; i = l->spans.data[i].next)
            length += l->spans.data[i].to - l->spans.data[i].from + 1;
        bool is_phi = length && s->values.data[v].def->is_phi;
        if ((length > 4 || is_phi) && !s->values.data[v].is_spill_temporary)
            candidates[count++] = (candidate){v, (float)length / (weights[v] + 1)};
    }
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    return count;
}

static void extend(lower_interval *interval, uint32_t from, uint32_t to)
{
    interval->from = UTIL_MIN(interval->from, from);
    interval->to = UTIL_MAX(interval->to, to);
}

/* Until then, a spilled web's address is its index in `lives`. */
static void find_addresses(scalar_shader *s, const scalar_lifetimes *l, scalar_home *homes,
                           lower_interval *lives, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++) {
        for (uint32_t i = l->first[lives[n].owner]; i; i = l->spans.data[i].next)
            extend(&lives[n], l->spans.data[i].from, l->spans.data[i].to);
    }
    /* A phi's home is written at the ends of its predecessors. */
    scalar_for_block(block, s) {
        scalar_for_node(phi, block->phis) {
            const scalar_home *home = &homes[scalar_web_of(l, phi->dst.value)];
            for (uint32_t i = 0; home->is_spilled && i < block->preds.count; i++) {
                uint32_t end = l->block_end[block->preds.data[i]->index];
                extend(&lives[home->address], end, end);
            }
        }
    }
    *s->private_bytes =
        (uint32_t)lower_place_intervals(s->scratch, lives, count, *s->private_bytes);
    for (uint32_t n = 0; n < count; n++)
        homes[lives[n].owner].address = (uint32_t)lives[n].start;
    for (uint32_t v = 1; v < s->values.count; v++)
        homes[v] = homes[scalar_web_of(l, v)];
}

bool scalar_choose_spills(scalar_shader *s, scalar_home *homes, unsigned limit)
{
    scalar_lifetimes l = scalar_find_lifetimes(s);
    pressures p = build_pressures(s, &l);
    join_phis(s, &l);
    candidate *candidates = UTIL_NEW_RAW(s->scratch, candidate, s->values.count);
    uint32_t count = rank_candidates(s, &l, candidates);
    UTIL_VEC(lower_interval) lives = {0};
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t web = candidates[i].web;
        if (!relieve(&l, &p, web, (int)scalar_size_of(s, web), (int)limit))
            continue;
        homes[web] = (scalar_home){any = true, lives.count};
        if (!scalar_makes_constant(s->values.data[web].def))
            UTIL_PUSH(s->scratch, lives,
                      (lower_interval){.from = UINT32_MAX, .size = 4, .owner = web});
    }
    find_addresses(s, &l, homes, lives.data, lives.count);
    return any;
}

uint32_t scalar_new_private_word(scalar_shader *s)
{
    *s->private_bytes += 4;
    return *s->private_bytes - 4;
}

/* How far each value's life goes, in blocks, as far as that can be told without liveness. */
typedef struct extents {
    uint32_t *last_block; /* by value */
    uint32_t *loop_end;   /* by header */
    scalar_words headers; /* of the loops around the block at hand, from the outermost */
} extents;

/* A value lives through all of each loop that uses it and that starts after it is made. */
static void note_use(const scalar_shader *s, extents *e, scalar_operand src,
                     const scalar_block *block)
{
    const scalar_node *def = scalar_def_of(s, src);
    if (!def)
        return;
    uint32_t first = 0;
    for (uint32_t end = e->headers.count; first < end;) {
        uint32_t middle = (first + end) / 2;
        if (e->headers.data[middle] <= def->block->index)
            first = middle + 1;
        else
            end = middle;
    }
    uint32_t last = first < e->headers.count ? e->loop_end[e->headers.data[first]] : block->index;
    e->last_block[src.value] = UTIL_MAX(e->last_block[src.value], last);
}

static void note_block(const scalar_shader *s, extents *e, const scalar_block *block)
{
    while (e->headers.count && e->loop_end[UTIL_LAST(e->headers)] < block->index)
        e->headers.count--;
    if (e->loop_end[block->index])
        UTIL_PUSH(s->scratch, e->headers, block->index);
    if (block->succ[0]) {
        scalar_for_node(phi, block->succ[0]->phis)
            note_use(s, e, phi->srcs[block->pred_index], block);
    }
    scalar_for_node(node, block->nodes) {
        scalar_for_src(src, node)
            note_use(s, e, *src, block);
    }
}

static extents find_extents(const scalar_shader *s)
{
    extents e = {.last_block = UTIL_NEW(s->scratch, uint32_t, s->values.count),
                 .loop_end = UTIL_NEW(s->scratch, uint32_t, s->blocks.count)};
    scalar_for_block(block, s) {
        if (block->succ[0] && block->succ[0]->index <= block->index)
            e.loop_end[block->succ[0]->index] = block->index;
    }
    scalar_for_block(block, s)
        note_block(s, &e, block);
    return e;
}

static uint32_t blocks_crossed(const scalar_shader *s, const extents *e, uint32_t value)
{
    uint32_t first = s->values.data[value].def->block->index;
    return UTIL_MAX(e->last_block[value], first) - first;
}

/* Joins all that phis join, and charges each set for the copies that its phis would become. */
static void join_blindly(const scalar_shader *s, scalar_lifetimes *sets, int64_t *gains)
{
    for (uint32_t v = 0; v < s->values.count; v++)
        sets->parent[v] = v;
    scalar_for_block(block, s) {
        scalar_for_node(phi, block->phis) {
            uint32_t set = scalar_web_of(sets, phi->dst.value);
            gains[set] -= (int64_t)DISTANT_BLOCKS * phi->num_srcs;
            scalar_for_src(src, phi) {
                uint32_t other = src->kind == SCALAR_VALUE ? scalar_web_of(sets, src->value) : set;
                gains[set] += other == set ? 0 : gains[other];
                sets->parent[other] = set;
            }
        }
    }
}

/* Without liveness no two values can share a home. So what has many phis for its length is left
 * for scalar_choose_spills. */
bool scalar_choose_distant_spills(scalar_shader *s, scalar_home *homes)
{
    if ((uint64_t)s->values.count * s->blocks.count <= MOST_CROSSINGS)
        return false;
    extents e = find_extents(s);
    int64_t *gains = UTIL_NEW(s->scratch, int64_t, s->values.count);
    uint64_t crossings = 0;
    for (uint32_t v = 1; v < s->values.count; v++) {
        crossings += blocks_crossed(s, &e, v);
        gains[v] = (int64_t)blocks_crossed(s, &e, v) - DISTANT_BLOCKS;
    }
    /* Where the registers could hold them all, liveness is linear in the blocks. */
    if (crossings <= UTIL_MAX(MOST_CROSSINGS, (uint64_t)4 * s->target->quads * s->blocks.count))
        return false;
    scalar_lifetimes sets = {.parent = UTIL_NEW_RAW(s->scratch, uint32_t, s->values.count)};
    join_blindly(s, &sets, gains);
    bool any = false;
    for (uint32_t v = 1; v < s->values.count; v++) {
        if (gains[scalar_web_of(&sets, v)] <= 0)
            continue;
        homes[v].is_spilled = any = true;
        if (!scalar_makes_constant(s->values.data[v].def))
            homes[v].address = scalar_new_private_word(s);
    }
    return any;
}
