/* Register assignment, over a file in which two half registers make a full one.
 *
 * Values that a phi or a copy links, and that are never live together, join one web. Webs, and the
 * groups of webs that vectors make, each get one place for good: nothing is split, so nothing moves
 * but at a phi. A value with a fixed register joins nothing; what is copied to or from it gets that
 * register if it is free. The code is left as it is, so the caller may try again with another
 * schedule. */
#include "scalar/fit.h"

#include <stdlib.h>

#define WIDEST_MERGED_GROUP 6

/* A web or a group of them, to be placed as one. */
typedef struct item {
    uint64_t key; /* its turn */
    const uint32_t *webs;
    uint32_t width, start, length;
    int wish;                 /* the register that would save a copy, or -1 */
    uint8_t alignment, phase; /* of its first register */
    bool is_half, is_pinned;
} item;

typedef enum strategy {
    ROTATE,        /* in order of starting, and round the file, which spares waits for reuse */
    VECTORS_FIRST, /* the others pack tightly */
    LONGEST_FIRST,
    STRATEGY_COUNT
} strategy;

typedef struct allocator {
    scalar_shader *s;
    scalar_lifetimes l;
    scalar_value *roots; /* a copy of the values, whose groups and slots change as webs merge */
    scalar_group *groups;
    UTIL_VEC(item) items;
    uint64_t *busy; /* for each half register, a bit for each position */
    size_t words;
    unsigned file;   /* quads in `busy` */
    uint8_t *wishes; /* by web: 1 + a register; NULL if nothing is fixed */
} allocator;

static bool is_pinned(const allocator *a, uint32_t group)
{
    return a->s->anchor && group == scalar_value_of(a->s, a->s->anchor)->group;
}

/* Lays the second web's group over the first's, so that the two webs coincide. */
static void merge_groups(allocator *a, const scalar_value *web, const scalar_value *other)
{
    uint32_t group = web->group;
    scalar_group *into = &a->groups[group], *from = &a->groups[other->group];
    int shift = web->slot - other->slot;
    int first = UTIL_MIN(into->first, from->first + shift),
        end = UTIL_MAX(into->end, from->end + shift);
    int widest = UTIL_MAX(into->end - into->first, from->end - from->first);
    if (into == from || (shift & (a->s->target->alignment - 1)) || first < 0 ||
        end > SCALAR_GROUP_SLOTS || is_pinned(a, group) || is_pinned(a, other->group) ||
        end - first > UTIL_MAX(widest, WIDEST_MERGED_GROUP))
        return;
    for (int slot = from->first; slot < from->end; slot++) {
        if (scalar_webs_overlap(&a->l, into->slots[slot + shift], from->slots[slot]))
            return;
    }
    for (int slot = from->first; slot < from->end; slot++) {
        uint32_t moved = from->slots[slot], *place = &into->slots[slot + shift];
        if (moved && *place) {
            scalar_merge_webs(&a->l, *place, moved);
        } else if (moved) {
            *place = moved;
            a->roots[moved].group = group;
            a->roots[moved].slot = slot + shift;
        }
    }
    into->first = first;
    into->end = end;
    from->end = from->first;
}

/* Returns whether the two are then one web. */
static bool coalesce(allocator *a, scalar_operand dst, scalar_operand src)
{
    uint32_t web = scalar_web_of(&a->l, dst.value), other = scalar_web_of(&a->l, src.value);
    if (web == other)
        return true;
    if (a->roots[web].is_fixed || a->roots[other].is_fixed)
        return false;
    if (a->roots[web].group && a->roots[other].group)
        merge_groups(a, &a->roots[web], &a->roots[other]);
    else if (!scalar_webs_overlap(&a->l, web, other))
        scalar_merge_webs(&a->l, a->roots[other].group ? other : web,
                          a->roots[other].group ? web : other);
    return scalar_web_of(&a->l, web) == scalar_web_of(&a->l, other);
}

/* Last first, so that each source's spans go at the head of the web's list. */
static void coalesce_phis(allocator *a, bool on_back_edges)
{
    for (uint32_t b = a->s->blocks.count; b-- > 0;) {
        const scalar_block *block = a->s->blocks.data[b];
        scalar_for_node(phi, block->phis) {
            uint32_t tried = 0;
            for (uint32_t i = phi->num_srcs; i-- > 0;) {
                scalar_operand src = phi->srcs[i];
                if ((block->preds.data[i]->index >= b) == on_back_edges &&
                    src.kind == SCALAR_VALUE && src.value != tried && !coalesce(a, phi->dst, src))
                    tried = src.value;
            }
        }
    }
}

/* A phi that needs a copy claims its register while the other copies' sources are still live. So a
 * source and a destination are either the same register or apart, whatever their sizes. */
static void reserve_for_copies(allocator *a, const scalar_block *block)
{
    scalar_for_node(phi, block->phis) {
        uint32_t web = scalar_web_of(&a->l, phi->dst.value);
        for (uint32_t i = 0; i < phi->num_srcs; i++) {
            uint32_t at = a->l.block_end[block->preds.data[i]->index];
            if (phi->srcs[i].kind == SCALAR_VALUE &&
                scalar_web_of(&a->l, phi->srcs[i].value) != web) {
                UTIL_PUSH(a->s->scratch, a->l.spans, (scalar_span){at, at, a->l.first[web]});
                a->l.first[web] = a->l.spans.count - 1;
            }
        }
    }
}

/* A source that a result overwrites has that result's slot. */
static void tie_results(allocator *a)
{
    for (uint32_t v = 1; v < a->s->values.count; v++) {
        const scalar_value *value = &a->roots[v];
        if (value->group && a->groups[value->group].slots[value->slot] != v)
            scalar_merge_webs(&a->l, a->groups[value->group].slots[value->slot], v);
    }
}

static void note_wishes(allocator *a)
{
    scalar_for_block(block, a->s) {
        scalar_for_node(node, block->nodes) {
            if (!node->is_copy || node->srcs[0].kind != SCALAR_VALUE)
                continue;
            const uint32_t ends[] = {node->dst.value, node->srcs[0].value};
            for (unsigned i = 0; i < 2; i++) {
                if (a->roots[ends[i]].is_fixed)
                    a->wishes[scalar_web_of(&a->l, ends[!i])] = a->roots[ends[i]].reg + 1;
            }
        }
    }
}

static void build_webs(allocator *a)
{
    tie_results(a);
    coalesce_phis(a, true);
    coalesce_phis(a, false);
    scalar_for_block(block, a->s) {
        scalar_for_node(node, block->nodes) {
            if (node->is_copy && node->srcs[0].kind == SCALAR_VALUE)
                coalesce(a, node->dst, node->srcs[0]);
        }
    }
    scalar_for_block(block, a->s)
        reserve_for_copies(a, block);
}

static void add_item(allocator *a, const uint32_t *webs, unsigned slot, uint32_t width, bool pinned)
{
    item it = {.webs = webs, .width = width, .start = UINT32_MAX, .wish = -1, .is_pinned = pinned};
    it.alignment = width > 1 ? a->s->target->alignment : 1;
    it.phase = slot & (it.alignment - 1);
    for (uint32_t lane = 0; lane < width; lane++) {
        if (a->wishes && a->wishes[webs[lane]] > lane)
            it.wish = a->wishes[webs[lane]] - 1 - (int)lane;
        for (uint32_t i = a->l.first[webs[lane]]; i; i = a->l.spans.data[i].next) {
            it.start = UTIL_MIN(it.start, a->l.spans.data[i].from);
            it.length += a->l.spans.data[i].to - a->l.spans.data[i].from + 1;
            it.is_half = a->roots[webs[lane]].is_half;
        }
    }
    if (it.length)
        UTIL_PUSH(a->s->scratch, a->items, it);
}

static void gather_items(allocator *a)
{
    for (uint32_t g = 1; g < a->s->groups.count; g++) {
        const scalar_group *group = &a->groups[g];
        add_item(a, group->slots + group->first, group->first, group->end - group->first,
                 is_pinned(a, g));
    }
    for (uint32_t v = 1; v < a->s->values.count; v++) {
        if (a->l.parent[v] == v && !a->roots[v].group && !a->roots[v].is_fixed)
            add_item(a, &a->l.parent[v], 0, 1, false);
    }
}

/* Tests, or else claims, a half register for a web's whole life. */
static bool visit_unit(const allocator *a, unsigned unit, uint32_t web, bool claim)
{
    uint64_t *busy = a->busy + unit * a->words;
    for (uint32_t i = a->l.first[web]; i; i = a->l.spans.data[i].next) {
        scalar_span span = a->l.spans.data[i];
        for (uint32_t word = span.from / 64; word <= span.to / 64; word++) {
            uint64_t bits = word == span.to / 64 ? util_mask(span.to % 64 + 1) : UINT64_MAX;
            bits &= word == span.from / 64 ? UINT64_MAX << span.from % 64 : UINT64_MAX;
            if (claim)
                busy[word] |= bits;
            else if (busy[word] & bits)
                return false;
        }
    }
    return true;
}

static bool visit_place(const allocator *a, const item *it, unsigned reg, bool claim)
{
    unsigned size = it->is_half ? 1 : 2;
    for (unsigned unit = 0; unit < it->width * size; unit++) {
        if (!visit_unit(a, reg * size + unit, it->webs[unit / size], claim))
            return false;
    }
    return true;
}

/* The smallest file, in quads, that has this place. */
static unsigned quads_for(const allocator *a, const item *it, unsigned reg)
{
    const uint8_t *rank = a->s->target->quad_rank;
    unsigned shift = 2 + it->is_half, last = (reg + it->width - 1) >> shift, quads = 0;
    for (unsigned quad = reg >> shift; rank && quad <= last; quad++)
        quads = UTIL_MAX(quads, rank[quad] + 1u);
    return rank ? quads : last + 1;
}

static bool is_free(const allocator *a, const item *it, unsigned reg, unsigned quads)
{
    return (reg & (it->alignment - 1)) == it->phase && visit_place(a, it, reg, false) &&
           quads_for(a, it, reg) <= quads;
}

static bool can_grant_wish(const allocator *a, const item *it, unsigned most)
{
    return it->wish >= 0 && it->wish + it->width <= 4 * a->file &&
           is_free(a, it, (unsigned)it->wish, most);
}

/* The first free place from `from` on, going round a file of this many quads, or -1. */
static int find_place(const allocator *a, const item *it, unsigned quads, unsigned from)
{
    const scalar_target *target = a->s->target;
    unsigned count =
        4 * (target->quad_rank ? target->quads : UTIL_MIN(quads << it->is_half, target->quads));
    if (count < it->width)
        return -1;
    unsigned places = count - it->width + 1;
    unsigned reg = from < places ? from : 0;
    for (unsigned tried = 0; tried < places; tried++, reg = reg + 1 == places ? 0 : reg + 1) {
        if (is_free(a, it, reg, quads))
            return (int)reg;
    }
    return -1;
}

static int compare_items(const void *a, const void *b)
{
    const item *x = a, *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    /* No two items start with the same web, but a vacant slot may come first. */
    return memcmp(x->webs, y->webs, sizeof *x->webs * UTIL_MIN(x->width, y->width));
}

static void sort_items(allocator *a, strategy how)
{
    for (uint32_t i = 0; i < a->items.count; i++) {
        item *it = &a->items.data[i];
        uint64_t rank = how == VECTORS_FIRST   ? (it->width == 1) * 2u + !it->is_half
                        : how == LONGEST_FIRST ? (1u << 30) - UTIL_MIN(it->length, 1u << 30)
                                               : 0;
        it->key = it->is_pinned ? 0 : (it->wish < 0 ? rank + 1 : 0) << 32 | it->start;
    }
    if (a->items.count)
        qsort(a->items.data, a->items.count, sizeof(item), compare_items);
}

/* What a node destroys is taken at the position where it writes. */
static void claim_clobbered(allocator *a, const scalar_block *block)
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

static void clear_file(allocator *a)
{
    memset(a->busy, 0, sizeof *a->busy * a->words * 8 * a->file);
    for (uint32_t v = 1; a->wishes && v < a->s->values.count; v++) {
        if (a->roots[v].is_fixed)
            visit_place(a, &(item){.webs = &v, .width = 1}, a->roots[v].reg, true);
    }
    if (a->s->target->clobbers) {
        scalar_for_block(block, a->s)
            claim_clobbered(a, block);
    }
}

/* Starts with a file of `quads`, and grows it at need. Returns how many it used, or 0. */
static unsigned place_all(allocator *a, strategy how, unsigned quads, unsigned most)
{
    unsigned next_unit = 0, used = 1;
    sort_items(a, how);
    clear_file(a);
    for (uint32_t i = 0; i < a->items.count; i++) {
        const item *it = &a->items.data[i];
        unsigned size = it->is_half ? 1 : 2, from = (next_unit + size - 1) / size;
        int reg = can_grant_wish(a, it, most) ? it->wish : find_place(a, it, quads, from);
        while (reg < 0) {
            if (++quads > most)
                return 0;
            reg = find_place(a, it, quads, from);
        }
        visit_place(a, it, (unsigned)reg, true);
        for (uint32_t lane = 0; lane < it->width; lane++)
            a->roots[it->webs[lane]].reg = (unsigned)reg + lane;
        unsigned reached = quads_for(a, it, (unsigned)reg);
        used = UTIL_MAX(used, reached);
        next_unit = how == ROTATE ? ((unsigned)reg + it->width) * size : 0;
    }
    return used;
}

static unsigned quads_needed(scalar_shader *s, const scalar_lifetimes *l)
{
    const int *pressure = scalar_find_pressure(s, l);
    int peak = 0;
    for (uint32_t at = 0; at < l->positions; at++)
        peak = UTIL_MAX(peak, pressure[at]);
    return ((unsigned)peak + 7) / 8;
}

static void *copy_of(util_arena *arena, const void *data, size_t size)
{
    return memcpy(util_alloc(arena, size), data, size);
}

static unsigned assign(allocator *a, unsigned most)
{
    scalar_shader *s = a->s;
    unsigned needed = quads_needed(s, &a->l), used = 0;
    if (needed > most)
        return 0;
    a->roots = copy_of(s->scratch, s->values.data, s->values.count * sizeof(scalar_value));
    a->groups = copy_of(s->scratch, s->groups.data, s->groups.count * sizeof(scalar_group));
    a->file = s->target->quad_rank || s->has_fixed ? s->target->quads : most;
    a->words = UTIL_BITSET_WORDS(a->l.positions);
    a->busy = UTIL_NEW_RAW(s->scratch, uint64_t, a->words * 8 * a->file);
    build_webs(a);
    if (s->has_fixed) {
        a->wishes = UTIL_NEW(s->scratch, uint8_t, s->values.count);
        note_wishes(a);
    }
    gather_items(a);

    for (strategy how = ROTATE; how < STRATEGY_COUNT && !used; how++)
        used = place_all(a, how, UTIL_MIN(needed + (how == ROTATE), most), most);
    for (uint32_t v = 1; v < s->values.count; v++)
        s->values.data[v].reg = a->roots[scalar_web_of(&a->l, v)].reg;
    return used;
}

unsigned scalar_assign_registers(scalar_shader *s, unsigned most)
{
    util_arena_mark start = util_arena_save(s->scratch);
    allocator a = {.s = s, .l = scalar_find_lifetimes(s)};
    unsigned used = assign(&a, most);
    util_arena_rewind(s->scratch, start);
    return used;
}
