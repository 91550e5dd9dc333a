/* Puts the lanes of each vector in a group, which the allocator keeps in consecutive registers.
 *
 * A value has one place. Where it is wanted in a second, a copy stands in for it; this happens
 * before scheduling, so that the copies fill delay slots. */
#include "adreno/machine.h"

/* Vectors that share lanes grow a group. A wide one is hard to place. */
#define WIDEST_SHARED_GROUP 4

static uint32_t new_group(a6xx_shader *s, unsigned lanes)
{
    uint8_t first = (A6XX_GROUP_SLOTS - lanes) / 2;
    UTIL_PUSH(s->arena, s->groups, (a6xx_group){.first = first, .end = first + lanes});
    return s->groups.count - 1;
}

static void join(a6xx_shader *s, uint32_t value, uint32_t group, unsigned slot)
{
    s->groups.data[group].slots[slot] = value;
    a6xx_value_of(s, value)->group = group;
    a6xx_value_of(s, value)->slot = slot;
}

static void group_results(a6xx_shader *s, const a6xx_node *node)
{
    unsigned lanes = a6xx_num_results(node);
    if (lanes < 2)
        return;
    uint32_t group = new_group(s, lanes);
    for (unsigned i = 0; i < lanes; i++) {
        if (a6xx_writes_lane(&node->inst, i))
            join(s, node->inst.dst.value + i, group, s->groups.data[group].first + i);
    }
}

/* What a copy of the value would best read: a constant needs no delay. */
static a6xx_operand origin_of(const a6xx_shader *s, a6xx_operand value)
{
    const a6xx_node *def = a6xx_def_of(s, value);
    bool is_plain = a6xx_is_copy(def) && !a6xx_type_is_float(def->inst.type);
    return is_plain && a6xx_is_constant(def->srcs[0]) ? def->srcs[0] : value;
}

/* Whether the occupant of a slot is the lane, or a copy of it that the block has made already. */
static bool stands_for(const a6xx_shader *s, uint32_t occupant, a6xx_operand lane)
{
    const a6xx_node *def = a6xx_value_of(s, occupant)->def;
    a6xx_operand origin = origin_of(s, lane);
    return occupant == lane.value ||
           (def->block == s->cursor && !def->is_pinned && a6xx_is_copy(def) &&
            !a6xx_type_is_float(def->inst.type) &&
            !a6xx_value_of(s, lane.value)->is_spill_temporary && def->srcs[0].kind == origin.kind &&
            def->srcs[0].value == origin.value);
}

/* How many lanes are in place if the vector starts at this slot, or 0 if it cannot. */
static unsigned lanes_in_place(const a6xx_shader *s, const a6xx_group *group, int first,
                               const a6xx_operand *lanes, int count)
{
    int width = UTIL_MAX(first + count, group->end) - UTIL_MIN(first, group->first);
    if (width > UTIL_MAX(WIDEST_SHARED_GROUP, UTIL_MAX(count, group->end - group->first)) ||
        first < 0 || first + count > A6XX_GROUP_SLOTS)
        return 0;
    unsigned in_place = 0;
    for (int i = 0; i < count; i++) {
        uint32_t occupant = group->slots[first + i];
        if (lanes[i].kind != A6XX_VALUE || !occupant)
            continue;
        if (!stands_for(s, occupant, lanes[i]))
            return 0;
        in_place++;
    }
    return in_place;
}

static void fill_group(a6xx_shader *s, uint32_t group, unsigned first, a6xx_operand *lanes,
                       unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (lanes[i].kind != A6XX_VALUE)
            continue;
        if (s->groups.data[group].slots[first + i]) {
            lanes[i].value = s->groups.data[group].slots[first + i];
            continue;
        }
        const a6xx_value *value = a6xx_value_of(s, lanes[i].value);
        bool is_spill_temporary = value->is_spill_temporary;
        if (value->group)
            lanes[i] = a6xx_copy(s, origin_of(s, lanes[i]));
        a6xx_value_of(s, lanes[i].value)->is_spill_temporary = is_spill_temporary;
        join(s, lanes[i].value, group, first + i);
    }
    a6xx_group *g = &s->groups.data[group];
    g->first = UTIL_MIN(g->first, first);
    g->end = UTIL_MAX(g->end, first + count);
}

static void group_sources(a6xx_shader *s, a6xx_operand *lanes, unsigned count)
{
    if (count < 2)
        return;
    uint32_t best = 0;
    unsigned best_first = 0, best_score = 0;
    for (unsigned i = 0; i < count; i++) {
        const a6xx_value *value =
            a6xx_value_of(s, lanes[i].kind == A6XX_VALUE ? lanes[i].value : 0);
        int first = value->slot - (int)i;
        /* The group at r0.x cannot grow downward. */
        bool pinned = s->pixel_ij && value->group == a6xx_value_of(s, s->pixel_ij)->group;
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
    fill_group(s, best, best_first, lanes, count);
}

/* The result and the data are one vector. Mesa counts on none of the data surviving, so it is a
 * value with no other use, and is pinned so that it gets none. */
static void group_atomic(a6xx_shader *s, const a6xx_node *node, a6xx_operand *data, unsigned count)
{
    uint32_t group = new_group(s, count + 1);
    unsigned first = s->groups.data[group].first;
    join(s, node->inst.dst.value, group, first);
    for (unsigned i = 0; i < count; i++) {
        a6xx_value value = *a6xx_value_of(s, data[i].value);
        if (value.uses > 1 || value.def->block != s->cursor || value.group)
            data[i] = a6xx_copy(s, origin_of(s, data[i]));
        a6xx_value_of(s, data[i].value)->is_spill_temporary = value.is_spill_temporary;
        a6xx_def_of(s, data[i])->is_pinned = true;
        join(s, data[i].value, group, first + 1 + i);
    }
}

static void group_operands(a6xx_shader *s, a6xx_node *node)
{
    if (node->inst.op == A6XX_BARY_F) {
        group_sources(s, node->srcs + 1, 2);
        return;
    }
    a6xx_operand *lanes = node->srcs;
    for (unsigned i = 0; i < 3; lanes += node->inst.src[i++].count) {
        unsigned count = node->inst.src[i].count;
        if (node->inst.op == A6XX_ATOMIC_B && i == 1) {
            group_atomic(s, node, lanes, count);
        } else {
            group_sources(s, lanes, count);
        }
    }
}

static void group_outputs(a6xx_shader *s, const a6xx_node *end)
{
    a6xx_operand *lanes = end->srcs;
    for (uint32_t i = 0; i < s->manifest->outputs.count; i++) {
        unsigned count = a6xx_lanes_of(s->manifest->outputs.data[i].mask);
        group_sources(s, lanes, count);
        lanes += count;
    }
}

void a6xx_group_vectors(a6xx_shader *s)
{
    a6xx_remove_dead(s);
    s->groups.count = 0;
    UTIL_PUSH(s->arena, s->groups, (a6xx_group){0});
    for (uint32_t v = 1; v < s->values.count; v++)
        s->values.data[v].group = 0;
    a6xx_for_block(block, s) {
        a6xx_nodes nodes = a6xx_take_nodes(s, block);
        a6xx_for_node(node, nodes) {
            s->loc = node->loc;
            if (node->srcs != node->inst.src)
                group_operands(s, node);
            group_results(s, a6xx_append(s, node));
        }
        if (!block->succ[0])
            group_outputs(s, block->exit);
    }
    a6xx_remove_dead(s);
}
