/* Register assignment, over the merged file in which two half registers make a full one.
 *
 * Values that a phi or a copy links, and that are never live together, join one web. Webs, and the
 * groups of webs that vectors make, each get one place for good: nothing is split, so nothing moves
 * but at a phi. The code is left as it is, so the caller may try again with another schedule. */
#include "adreno/machine.h"

#include <stdlib.h>

#define WIDEST_MERGED_GROUP 6

/* A web or a group of them, to be placed as one. */
typedef struct item {
    uint64_t key; /* its turn */
    const uint32_t *webs;
    uint32_t width, start, length;
    bool is_half, is_pinned;
} item;

typedef enum strategy {
    ROTATE,        /* in order of starting, and round the file, which spares waits for reuse */
    VECTORS_FIRST, /* the others pack tightly */
    LONGEST_FIRST,
    STRATEGY_COUNT
} strategy;

typedef struct allocator {
    a6xx_shader *s;
    a6xx_lifetimes l;
    a6xx_value *roots; /* a copy of the values, whose groups and slots change as webs merge */
    a6xx_group *groups;
    UTIL_VEC(item) items;
    uint64_t *busy; /* for each half register, a bit for each position */
    size_t words;
} allocator;

static bool is_pinned(const allocator *a, uint32_t group)
{
    return a->s->pixel_ij && group == a6xx_value_of(a->s, a->s->pixel_ij)->group;
}

/* Lays the second web's group over the first's, so that the two webs coincide. */
static void merge_groups(allocator *a, const a6xx_value *web, const a6xx_value *other)
{
    uint32_t group = web->group;
    a6xx_group *into = &a->groups[group], *from = &a->groups[other->group];
    int shift = web->slot - other->slot;
    int first = UTIL_MIN(into->first, from->first + shift),
        end = UTIL_MAX(into->end, from->end + shift);
    int widest = UTIL_MAX(into->end - into->first, from->end - from->first);
    if (into == from || first < 0 || end > A6XX_GROUP_SLOTS || is_pinned(a, group) ||
        is_pinned(a, other->group) || end - first > UTIL_MAX(widest, WIDEST_MERGED_GROUP))
        return;
    for (int slot = from->first; slot < from->end; slot++) {
        if (a6xx_webs_overlap(&a->l, into->slots[slot + shift], from->slots[slot]))
            return;
    }
    for (int slot = from->first; slot < from->end; slot++) {
        uint32_t moved = from->slots[slot], *place = &into->slots[slot + shift];
        if (moved && *place) {
            a6xx_merge_webs(&a->l, *place, moved);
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
static bool coalesce(allocator *a, a6xx_operand dst, a6xx_operand src)
{
    uint32_t web = a6xx_web_of(&a->l, dst.value), other = a6xx_web_of(&a->l, src.value);
    if (web == other)
        return true;
    if (a->roots[web].group && a->roots[other].group)
        merge_groups(a, &a->roots[web], &a->roots[other]);
    else if (!a6xx_webs_overlap(&a->l, web, other))
        a6xx_merge_webs(&a->l, a->roots[other].group ? other : web,
                        a->roots[other].group ? web : other);
    return a6xx_web_of(&a->l, web) == a6xx_web_of(&a->l, other);
}

/* Last first, so that each source's spans go at the head of the web's list. */
static void coalesce_phis(allocator *a, bool on_back_edges)
{
    for (uint32_t b = a->s->blocks.count; b-- > 0;) {
        const a6xx_block *block = a->s->blocks.data[b];
        a6xx_for_node(phi, block->phis) {
            uint32_t tried = 0;
            for (uint32_t i = phi->num_srcs; i-- > 0;) {
                a6xx_operand src = phi->srcs[i];
                if ((block->preds.data[i]->index >= b) == on_back_edges && src.kind == A6XX_VALUE &&
                    src.value != tried && !coalesce(a, phi->inst.dst, src))
                    tried = src.value;
            }
        }
    }
}

/* A phi that needs a copy claims its register while the other copies' sources are still live. So a
 * source and a destination are either the same register or apart, whatever their sizes. */
static void reserve_for_copies(allocator *a, const a6xx_block *block)
{
    a6xx_for_node(phi, block->phis) {
        uint32_t web = a6xx_web_of(&a->l, phi->inst.dst.value);
        for (uint32_t i = 0; i < phi->num_srcs; i++) {
            uint32_t at = a->l.block_end[block->preds.data[i]->index];
            if (phi->srcs[i].kind == A6XX_VALUE && a6xx_web_of(&a->l, phi->srcs[i].value) != web) {
                UTIL_PUSH(a->s->scratch, a->l.spans, (a6xx_span){at, at, a->l.first[web]});
                a->l.first[web] = a->l.spans.count - 1;
            }
        }
    }
}

static void build_webs(allocator *a)
{
    coalesce_phis(a, true);
    coalesce_phis(a, false);
    a6xx_for_block(block, a->s) {
        a6xx_for_node(node, block->nodes) {
            if (a6xx_is_copy(node) && node->srcs[0].kind == A6XX_VALUE)
                coalesce(a, node->inst.dst, node->srcs[0]);
        }
    }
    a6xx_for_block(block, a->s)
        reserve_for_copies(a, block);
}

static void add_item(allocator *a, const uint32_t *webs, uint32_t width, bool pinned)
{
    item it = {.webs = webs, .width = width, .start = UINT32_MAX, .is_pinned = pinned};
    for (uint32_t lane = 0; lane < width; lane++) {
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
        const a6xx_group *group = &a->groups[g];
        add_item(a, group->slots + group->first, group->end - group->first, is_pinned(a, g));
    }
    for (uint32_t v = 1; v < a->s->values.count; v++) {
        if (a->l.parent[v] == v && !a->roots[v].group)
            add_item(a, &a->l.parent[v], 1, false);
    }
}

/* Tests, or else claims, a half register for a web's whole life. */
static bool visit_unit(const allocator *a, unsigned unit, uint32_t web, bool claim)
{
    uint64_t *busy = a->busy + unit * a->words;
    for (uint32_t i = a->l.first[web]; i; i = a->l.spans.data[i].next) {
        a6xx_span span = a->l.spans.data[i];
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

/* The first free place from `from` on, going round a file of this many vec4 registers, or -1. */
static int find_place(const allocator *a, const item *it, unsigned registers, unsigned from)
{
    unsigned count = it->is_half ? UTIL_MIN(registers * 8, A6XX_GENERAL_REGISTERS) : registers * 4;
    if (count < it->width)
        return -1;
    unsigned places = count - it->width + 1;
    unsigned reg = from < places ? from : 0;
    for (unsigned tried = 0; tried < places; tried++, reg = reg + 1 == places ? 0 : reg + 1) {
        if (visit_place(a, it, reg, false))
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
        it->key = it->is_pinned ? 0 : (rank + 1) << 32 | it->start;
    }
    if (a->items.count)
        qsort(a->items.data, a->items.count, sizeof(item), compare_items);
}

/* Starts with a file of `registers`, and grows it at need. Returns how many it used, or 0. */
static unsigned place_all(allocator *a, strategy how, unsigned registers, unsigned most)
{
    unsigned next_unit = 0, units_used = 1;
    sort_items(a, how);
    memset(a->busy, 0, sizeof *a->busy * a->words * 8 * most);
    for (uint32_t i = 0; i < a->items.count; i++) {
        const item *it = &a->items.data[i];
        unsigned size = it->is_half ? 1 : 2;
        int reg;
        while ((reg = find_place(a, it, registers, (next_unit + size - 1) / size)) < 0) {
            if (++registers > most)
                return 0;
        }
        visit_place(a, it, (unsigned)reg, true);
        for (uint32_t lane = 0; lane < it->width; lane++)
            a->roots[it->webs[lane]].reg = (unsigned)reg + lane;
        unsigned end = ((unsigned)reg + it->width) * size;
        units_used = UTIL_MAX(units_used, end);
        next_unit = how == ROTATE ? end : 0;
    }
    return (units_used + 7) / 8;
}

static unsigned registers_needed(a6xx_shader *s, const a6xx_lifetimes *l)
{
    const int *pressure = a6xx_find_pressure(s, l);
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
    a6xx_shader *s = a->s;
    unsigned needed = registers_needed(s, &a->l), used = 0;
    if (needed > most)
        return 0;
    a->roots = copy_of(s->scratch, s->values.data, s->values.count * sizeof(a6xx_value));
    a->groups = copy_of(s->scratch, s->groups.data, s->groups.count * sizeof(a6xx_group));
    a->words = UTIL_BITSET_WORDS(a->l.positions);
    a->busy = UTIL_NEW_RAW(s->scratch, uint64_t, a->words * 8 * most);
    build_webs(a);
    gather_items(a);

    for (strategy how = ROTATE; how < STRATEGY_COUNT && !used; how++)
        used = place_all(a, how, UTIL_MIN(needed + (how == ROTATE), most), most);
    for (uint32_t v = 1; v < s->values.count; v++)
        s->values.data[v].reg = a->roots[a6xx_web_of(&a->l, v)].reg;
    return used;
}

unsigned a6xx_assign_registers(a6xx_shader *s, unsigned most)
{
    util_arena_mark start = util_arena_save(s->scratch);
    allocator a = {.s = s, .l = a6xx_find_lifetimes(s)};
    unsigned used = assign(&a, most);
    util_arena_rewind(s->scratch, start);
    return used;
}
