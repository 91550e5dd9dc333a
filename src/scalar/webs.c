/* Finds what is to share registers. Values that a phi or a copy links, and that are never live
 * together, join one web. A value with a fixed register joins nothing; what is copied to or from it
 * wishes for that register. */
#include "scalar/allocate.h"

#define WIDEST_MERGED_GROUP 6

static bool is_pinned(const scalar_allocator *a, uint32_t group)
{
    return a->s->anchor && group == scalar_value_of(a->s, a->s->anchor)->group;
}

/* Lays the second web's group over the first's, so that the two webs coincide. */
static void merge_groups(scalar_allocator *a, const scalar_value *web, const scalar_value *other)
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
static bool coalesce(scalar_allocator *a, scalar_operand dst, scalar_operand src)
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
static void coalesce_phis(scalar_allocator *a, bool on_back_edges)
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
static void reserve_for_copies(scalar_allocator *a, const scalar_block *block)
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
static void tie_results(scalar_allocator *a)
{
    for (uint32_t v = 1; v < a->s->values.count; v++) {
        const scalar_value *value = &a->roots[v];
        if (value->group && a->groups[value->group].slots[value->slot] != v)
            scalar_merge_webs(&a->l, a->groups[value->group].slots[value->slot], v);
    }
}

static void note_wishes(scalar_allocator *a)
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

/* A special function is still reading its source when the next instruction wants a register. Its
 * own result can go there without a wait. */
static void reuse_sources(scalar_allocator *a, const scalar_block *block)
{
    scalar_for_node(node, block->nodes) {
        if (node->num_srcs != 1 || node->srcs[0].kind != SCALAR_VALUE ||
            scalar_num_results(node) != 1 ||
            a->s->target->timing(a->s, node).queue != SCALAR_QUICK_QUEUE)
            continue;
        const scalar_value *source = &a->roots[node->srcs[0].value];
        if (source->uses == 1 && source->is_half == scalar_is_half(node->dst))
            coalesce(a, node->dst, node->srcs[0]);
    }
}

static void build_webs(scalar_allocator *a)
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
        reuse_sources(a, block);
    scalar_for_block(block, a->s)
        reserve_for_copies(a, block);
}

static void add_item(scalar_allocator *a, const uint32_t *webs, unsigned slot, uint32_t width,
                     bool pinned)
{
    scalar_item it = {
        .webs = webs, .width = width, .start = UINT32_MAX, .wish = -1, .is_pinned = pinned};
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

static void *copy_of(util_arena *arena, const void *data, size_t size)
{
    return memcpy(util_alloc(arena, size), data, size);
}

void scalar_gather_items(scalar_allocator *a)
{
    scalar_shader *s = a->s;
    a->roots = copy_of(s->scratch, s->values.data, s->values.count * sizeof(scalar_value));
    a->groups = copy_of(s->scratch, s->groups.data, s->groups.count * sizeof(scalar_group));
    build_webs(a);
    if (s->has_fixed) {
        a->wishes = UTIL_NEW(s->scratch, uint8_t, s->values.count);
        note_wishes(a);
    }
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
