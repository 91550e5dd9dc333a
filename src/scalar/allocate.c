/* Register assignment, over a file in which two half registers make a full one.
 *
 * Webs, and the groups of webs that vectors make, each get one place for good: nothing is split, so
 * nothing moves but at a phi. The code is left as it is, so the caller may try again with another
 * schedule. */
#include "scalar/allocate.h"

#include <stdlib.h>

#define MOST_RETRIES 2 /* that learn from what found no place */

typedef enum strategy {
    ROTATE,        /* in order of starting, and round the file, which spares waits for reuse */
    VECTORS_FIRST, /* the others pack tightly */
    LONGEST_FIRST
} strategy;

typedef enum visit {
    TEST,
    CLAIM,
    RELEASE
} visit;

/* Visits a half register for a web's whole life. False if a test finds it busy. */
static inline bool visit_unit(const scalar_allocator *a, unsigned unit, uint32_t web, visit what)
{
    uint64_t *busy = a->busy + unit * a->words;
    for (uint32_t i = a->l.first[web]; i; i = a->l.spans.data[i].next) {
        scalar_span span = a->l.spans.data[i];
        for (uint32_t word = span.from / 64; word <= span.to / 64; word++) {
            uint64_t bits = word == span.to / 64 ? util_mask(span.to % 64 + 1) : UINT64_MAX;
            bits &= word == span.from / 64 ? UINT64_MAX << span.from % 64 : UINT64_MAX;
            if (what != TEST)
                busy[word] = what == CLAIM ? busy[word] | bits : busy[word] & ~bits;
            else if (busy[word] & bits)
                return false;
        }
    }
    return true;
}

static inline bool visit_place(const scalar_allocator *a, const scalar_item *it, unsigned reg,
                               visit what)
{
    unsigned size = it->is_half ? 1 : 2;
    for (unsigned unit = 0; unit < it->width * size; unit++) {
        if (!visit_unit(a, reg * size + unit, it->webs[unit / size], what))
            return false;
    }
    return true;
}

/* The smallest file, in quads, that has this place. */
static unsigned quads_for(const scalar_allocator *a, const scalar_item *it, unsigned reg)
{
    const uint8_t *rank = a->s->target->quad_rank;
    unsigned shift = 2 + it->is_half, last = (reg + it->width - 1) >> shift, quads = 0;
    for (unsigned quad = reg >> shift; rank && quad <= last; quad++)
        quads = UTIL_MAX(quads, rank[quad] + 1u);
    return rank ? quads : last + 1;
}

unsigned scalar_registers_in(const scalar_allocator *a, const scalar_item *it, unsigned quads)
{
    const scalar_target *target = a->s->target;
    return 4 * (target->quad_rank ? target->quads : UTIL_MIN(quads << it->is_half, target->quads));
}

bool scalar_is_free(const scalar_allocator *a, const scalar_item *it, unsigned reg, unsigned quads)
{
    return (reg & (it->alignment - 1)) == it->phase && visit_place(a, it, reg, TEST) &&
           quads_for(a, it, reg) <= quads;
}

void scalar_claim(scalar_allocator *a, scalar_item *it, unsigned reg)
{
    unsigned quads = quads_for(a, it, reg);
    visit_place(a, it, reg, CLAIM);
    it->reg = reg;
    for (uint32_t lane = 0; lane < it->width; lane++)
        a->roots[it->webs[lane]].reg = reg + lane;
    a->used = UTIL_MAX(a->used, quads);
}

void scalar_release(const scalar_allocator *a, const scalar_item *it)
{
    visit_place(a, it, it->reg, RELEASE);
}

static bool can_grant_wish(const scalar_allocator *a, const scalar_item *it)
{
    return it->wish >= 0 && it->wish + it->width <= scalar_registers_in(a, it, a->most) &&
           scalar_is_free(a, it, (unsigned)it->wish, a->most);
}

/* The first free place from `from` on, going round a file of this many quads, or -1. */
static int find_place(const scalar_allocator *a, const scalar_item *it, unsigned quads,
                      unsigned from)
{
    unsigned count = scalar_registers_in(a, it, quads);
    if (count < it->width)
        return -1;
    unsigned places = count - it->width + 1;
    unsigned reg = from < places ? from : 0;
    for (unsigned tried = 0; tried < places; tried++, reg = reg + 1 == places ? 0 : reg + 1) {
        if (scalar_is_free(a, it, reg, quads))
            return (int)reg;
    }
    return -1;
}

static int compare_items(const void *a, const void *b)
{
    const scalar_item *x = a, *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    /* No two items start with the same web, but a vacant slot may come first. */
    return memcmp(x->webs, y->webs, sizeof *x->webs * UTIL_MIN(x->width, y->width));
}

/* What has found no place before goes first. */
static void sort_items(scalar_allocator *a, strategy how)
{
    for (uint32_t i = 0; i < a->items.count; i++) {
        scalar_item *it = &a->items.data[i];
        uint64_t rank = how == VECTORS_FIRST   ? (it->width == 1) * 2u + !it->is_half
                        : how == LONGEST_FIRST ? (1u << 24) - UTIL_MIN(it->length, 1u << 24)
                                               : 0;
        rank |= (uint64_t)(MOST_RETRIES + 1 - it->failures) << 25;
        it->key = it->is_pinned ? 0 : (it->wish < 0 ? rank : 0) << 32 | it->start;
    }
    if (a->items.count)
        qsort(a->items.data, a->items.count, sizeof(scalar_item), compare_items);
}

/* What a node destroys is taken at the position where it writes. */
static void claim_clobbered(scalar_allocator *a, const scalar_block *block)
{
    uint32_t at = a->l.block_end[block->index] - 2 * block->nodes.count - 1;
    scalar_for_node(node, block->nodes) {
        uint64_t clobbered = a->s->target->clobbers(node);
        at += 2;
        for (unsigned unit = 0; unit < UTIL_MIN(8 * a->file, 128) && clobbered >> unit / 2;
             unit++) {
            if (clobbered >> unit / 2 & 1)
                util_bit_set(a->busy + unit * a->words, at);
        }
    }
}

static void clear_file(scalar_allocator *a)
{
    memset(a->busy, 0, sizeof *a->busy * a->words * 8 * a->file);
    for (uint32_t v = 1; a->wishes && v < a->s->values.count; v++) {
        if (a->roots[v].is_fixed)
            visit_place(a, &(scalar_item){.webs = &v, .width = 1}, a->roots[v].reg, CLAIM);
    }
    if (a->s->target->clobbers) {
        scalar_for_block(block, a->s)
            claim_clobbered(a, block);
    }
}

/* Starts with a file of `quads`, and grows it at need. Returns how many found no place; it gives up
 * at the first of those unless it `learns`. */
static unsigned place_all(scalar_allocator *a, strategy how, unsigned quads, bool learns)
{
    unsigned next_unit = 0, failures = 0;
    sort_items(a, how);
    clear_file(a);
    a->used = 1;
    for (uint32_t i = 0; i < a->items.count && (learns || !failures); i++) {
        scalar_item *it = &a->items.data[i];
        unsigned size = it->is_half ? 1 : 2, from = (next_unit + size - 1) / size;
        int reg = can_grant_wish(a, it) ? it->wish : find_place(a, it, quads, from);
        while (reg < 0 && quads < a->most)
            reg = find_place(a, it, ++quads, from);
        if (reg < 0) {
            it->failures += learns;
            failures++;
            continue;
        }
        scalar_claim(a, it, (unsigned)reg);
        next_unit = how == ROTATE ? ((unsigned)reg + it->width) * size : 0;
    }
    return failures;
}

static bool pack(scalar_allocator *a, unsigned needed)
{
    if (!place_all(a, ROTATE, UTIL_MIN(needed + 1, a->most), false) ||
        !place_all(a, VECTORS_FIRST, needed, false))
        return true;
    for (int retries = 0; retries < MOST_RETRIES; retries++) {
        if (!place_all(a, LONGEST_FIRST, needed, true))
            return true;
    }
    return false;
}

static unsigned quads_needed(scalar_shader *s, const scalar_lifetimes *l)
{
    const int *pressure = scalar_find_pressure(s, l);
    int peak = 0;
    for (uint32_t at = 0; at < l->positions; at++)
        peak = UTIL_MAX(peak, pressure[at]);
    return ((unsigned)peak + 7) / 8;
}

static bool assign(scalar_allocator *a)
{
    scalar_shader *s = a->s;
    unsigned needed = quads_needed(s, &a->l);
    if (needed > a->most)
        return false;
    a->file = s->target->quad_rank || s->has_fixed ? s->target->quads : a->most;
    a->words = UTIL_BITSET_WORDS(a->l.positions);
    a->busy = UTIL_NEW_RAW(s->scratch, uint64_t, a->words * 8 * a->file);
    scalar_gather_items(a);
    if (!pack(a, needed))
        return false;
    scalar_avoid_early_reuse(a);
    for (uint32_t v = 1; v < s->values.count; v++)
        s->values.data[v].reg = a->roots[scalar_web_of(&a->l, v)].reg;
    return true;
}

unsigned scalar_assign_registers(scalar_shader *s, unsigned most)
{
    util_arena_mark start = util_arena_save(s->scratch);
    scalar_allocator a = {.s = s, .l = scalar_find_lifetimes(s), .most = most};
    unsigned used = assign(&a) ? a.used : 0;
    util_arena_rewind(s->scratch, start);
    return used;
}
