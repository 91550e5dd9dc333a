/* Puts the lanes of each vector in a group, which the allocator keeps in consecutive registers.
 *
 * A value has one place. Where it is wanted in a second, a copy stands in for it; this happens
 * before scheduling, so that the copies fill delay slots. */
#include "scalar/scalar.h"

/* Vectors that share lanes grow a group. A wide one is hard to place. */
#define WIDEST_SHARED_GROUP 4

static uint32_t new_group(scalar_shader *s, unsigned lanes)
{
    uint8_t first = (SCALAR_GROUP_SLOTS - lanes) / 2 & -s->target->alignment;
    UTIL_PUSH(s->arena, s->groups, (scalar_group){.first = first, .end = first + lanes});
    return s->groups.count - 1;
}

static void join(scalar_shader *s, uint32_t value, uint32_t group, unsigned slot)
{
    s->groups.data[group].slots[slot] = value;
    scalar_value_of(s, value)->group = group;
    scalar_value_of(s, value)->slot = slot;
}

static uint32_t group_results(scalar_shader *s, const scalar_node *node, unsigned width)
{
    uint32_t group = new_group(s, width);
    for (unsigned i = 0; i < scalar_num_results(node); i++) {
        if (scalar_writes_lane(node, i))
            join(s, node->dst.value + i, group, s->groups.data[group].first + i);
    }
    return group;
}

/* What a copy of the value would best read: a constant needs no delay. */
static scalar_operand origin_of(const scalar_shader *s, scalar_operand value)
{
    const scalar_node *def = scalar_def_of(s, value);
    return def->is_copy && !def->is_typed && scalar_is_constant(def->srcs[0]) ? def->srcs[0]
                                                                              : value;
}

static scalar_operand copy_of(scalar_shader *s, scalar_operand lane)
{
    return s->target->copy(s, origin_of(s, lane), false);
}

/* Whether the occupant of a slot is the lane, or a copy of it that the block has made already. */
static bool stands_for(const scalar_shader *s, uint32_t occupant, scalar_operand lane)
{
    const scalar_node *def = scalar_value_of(s, occupant)->def;
    scalar_operand origin = origin_of(s, lane);
    return occupant == lane.value ||
           (def->block == s->cursor && !def->is_pinned && def->is_copy && !def->is_typed &&
            !scalar_value_of(s, lane.value)->is_spill_temporary &&
            def->srcs[0].kind == origin.kind && def->srcs[0].value == origin.value);
}

/* How many lanes are in place if the vector starts at this slot, or 0 if it cannot. */
static unsigned lanes_in_place(const scalar_shader *s, const scalar_group *group, int first,
                               const scalar_operand *lanes, int count)
{
    int width = UTIL_MAX(first + count, group->end) - UTIL_MIN(first, group->first);
    if (width > UTIL_MAX(WIDEST_SHARED_GROUP, UTIL_MAX(count, group->end - group->first)) ||
        first < 0 || first + count > SCALAR_GROUP_SLOTS || (first & (s->target->alignment - 1)))
        return 0;
    unsigned in_place = 0;
    for (int i = 0; i < count; i++) {
        uint32_t occupant = group->slots[first + i];
        if (lanes[i].kind != SCALAR_VALUE || !occupant)
            continue;
        if (!stands_for(s, occupant, lanes[i]))
            return 0;
        in_place++;
    }
    return in_place;
}

static void fill_group(scalar_shader *s, uint32_t group, unsigned first, scalar_operand *lanes,
                       unsigned count, bool may_copy)
{
    for (unsigned i = 0; i < count; i++) {
        if (lanes[i].kind != SCALAR_VALUE)
            continue;
        if (s->groups.data[group].slots[first + i]) {
            lanes[i].value = s->groups.data[group].slots[first + i];
            continue;
        }
        const scalar_value *value = scalar_value_of(s, lanes[i].value);
        bool is_spill_temporary = value->is_spill_temporary;
        if (value->group && !may_copy)
            continue;
        if (value->group)
            lanes[i] = copy_of(s, lanes[i]);
        scalar_value_of(s, lanes[i].value)->is_spill_temporary = is_spill_temporary;
        join(s, lanes[i].value, group, first + i);
    }
    scalar_group *g = &s->groups.data[group];
    g->first = UTIL_MIN(g->first, first);
    g->end = UTIL_MAX(g->end, first + count);
}

static void group_sources(scalar_shader *s, scalar_operand *lanes, unsigned count, bool may_copy)
{
    if (count < 2)
        return;
    uint32_t best = 0;
    unsigned best_first = 0, best_score = 0;
    for (unsigned i = 0; i < count; i++) {
        const scalar_value *value =
            scalar_value_of(s, lanes[i].kind == SCALAR_VALUE ? lanes[i].value : 0);
        int first = value->slot - (int)i;
        /* The group at register 0 cannot grow downward. */
        bool pinned = s->anchor && value->group == scalar_value_of(s, s->anchor)->group;
        if (!value->group || (pinned && first < s->groups.data[value->group].first))
            continue;
        unsigned score = lanes_in_place(s, &s->groups.data[value->group], first, lanes, (int)count);
        if (score > best_score) {
            best = value->group;
            best_first = (unsigned)first;
            best_score = score;
        }
    }
    if (!best) {
        best = new_group(s, count);
        best_first = s->groups.data[best].first;
    }
    fill_group(s, best, best_first, lanes, count, may_copy);
}

void scalar_group_sources(scalar_shader *s, scalar_operand *lanes, unsigned count)
{
    group_sources(s, lanes, count, true);
}

void scalar_group_loosely(scalar_shader *s, scalar_operand *lanes, unsigned count)
{
    group_sources(s, lanes, count, false);
}

/* Each lane becomes a value with no other use, and is pinned so that it gets none. One that a
 * result overwrites names the result's slot, but is not in it. */
void scalar_group_in_place(scalar_shader *s, const scalar_node *node, scalar_operand *lanes,
                           unsigned count, unsigned offset)
{
    uint32_t group = group_results(s, node, UTIL_MAX(offset + count, scalar_num_results(node)));
    for (unsigned i = 0; i < count; i++) {
        if (lanes[i].kind != SCALAR_VALUE)
            continue;
        scalar_value value = *scalar_value_of(s, lanes[i].value);
        if (value.uses > 1 || value.def->block != s->cursor || value.group)
            lanes[i] = copy_of(s, lanes[i]);
        scalar_value_of(s, lanes[i].value)->is_spill_temporary = value.is_spill_temporary;
        scalar_def_of(s, lanes[i])->is_pinned = true;
        unsigned slot = s->groups.data[group].first + offset + i;
        uint32_t result = s->groups.data[group].slots[slot];
        join(s, lanes[i].value, group, slot);
        if (result)
            s->groups.data[group].slots[slot] = result;
    }
}

static bool has_grouped_result(const scalar_shader *s, const scalar_node *node)
{
    return scalar_value_of(s, node->dst.value + scalar_first_lane(node))->group;
}

void scalar_group_vectors(scalar_shader *s)
{
    scalar_remove_dead(s);
    s->groups.count = 0;
    UTIL_PUSH(s->arena, s->groups, (scalar_group){0});
    for (uint32_t v = 1; v < s->values.count; v++)
        s->values.data[v].group = 0;
    scalar_for_block(block, s) {
        scalar_nodes nodes = scalar_take_nodes(s, block);
        scalar_for_node(node, nodes) {
            s->loc = node->loc;
            s->target->group_operands(s, node);
            scalar_append(s, node);
            if (scalar_num_results(node) > 1 && !has_grouped_result(s, node))
                group_results(s, node, scalar_num_results(node));
        }
        if (block->exit)
            s->target->group_operands(s, block->exit);
    }
    scalar_remove_dead(s);
}
