/* Slow instructions and stores read their sources late, and write their results later still. To
 * overwrite such a register takes a wait, which is for all that is in flight. So this follows the
 * code, and moves what would be written there to a register that is quiet, if one is free. */
#include "scalar/allocate.h"

#define UNITS 512
#define READING_TIME 12 /* in nodes, after which a source has most likely been read */

typedef struct follower {
    scalar_allocator *a;
    scalar_item **movable; /* by web; NULL once it has moved */
    uint32_t now;          /* nodes so far */
    uint32_t read[UNITS];  /* by half register: when it was last read late */
    /* By queue: when each half register was last written through it, when it was last
     * emptied, and when it will be. A wait for the quick one is for the late reads too. */
    uint32_t written[1 + SCALAR_QUEUES][UNITS], emptied[1 + SCALAR_QUEUES],
        arrives[1 + SCALAR_QUEUES];
} follower;

typedef struct units {
    unsigned first, end;
} units;

static units units_of(const follower *f, uint32_t value)
{
    const scalar_value *root = &f->a->roots[scalar_web_of(&f->a->l, value)];
    unsigned size = root->is_half ? 1 : 2;
    return (units){root->reg * size, (root->reg + 1u) * size};
}

/* Masks of the queues that an access would wait for. */
static unsigned waits_to_read(const follower *f, units u)
{
    unsigned queues = 0;
    for (unsigned unit = u.first; unit < u.end; unit++) {
        for (unsigned queue = 1; queue <= SCALAR_QUEUES; queue++)
            queues |= (unsigned)(f->written[queue][unit] > f->emptied[queue]) << queue;
    }
    return queues;
}

static uint32_t last_late_read(const follower *f, units u)
{
    uint32_t last = 0;
    for (unsigned unit = u.first; unit < u.end; unit++)
        last = UTIL_MAX(last, f->read[unit]);
    return last > f->emptied[SCALAR_QUICK_QUEUE] ? last : 0;
}

static bool would_stall(const follower *f, units u)
{
    uint32_t read = last_late_read(f, u);
    return (read && (f->arrives[SCALAR_QUICK_QUEUE] > f->now || read + READING_TIME > f->now)) ||
           waits_to_read(f, u);
}

static void wait_for(follower *f, unsigned queues)
{
    for (unsigned queue = 1; queue <= SCALAR_QUEUES; queue++) {
        if (queues >> queue & 1)
            f->emptied[queue] = f->arrives[queue] = f->now - 1;
    }
}

static void move_away(follower *f, scalar_item *it)
{
    scalar_allocator *a = f->a;
    unsigned size = it->is_half ? 1 : 2, place = it->reg, reg = 0;
    unsigned count = scalar_registers_in(a, it, a->most);
    scalar_release(a, it);
    while (reg + it->width <= count &&
           (would_stall(f, (units){reg * size, (reg + it->width) * size}) ||
            !scalar_is_free(a, it, reg, a->most)))
        reg++;
    scalar_claim(a, it, reg + it->width <= count ? reg : place);
    for (uint32_t lane = 0; lane < it->width; lane++)
        f->movable[it->webs[lane]] = NULL;
}

static void stamp(uint32_t *times, units u, uint32_t now)
{
    for (unsigned unit = u.first; unit < u.end; unit++)
        times[unit] = now;
}

static void follow_results(follower *f, const scalar_node *node, scalar_timing timing)
{
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++) {
        uint32_t value = node->dst.value + lane;
        if (!scalar_writes_lane(node, lane))
            continue;
        scalar_item *it = f->movable[scalar_web_of(&f->a->l, value)];
        if (it && would_stall(f, units_of(f, value)))
            move_away(f, it);
        units u = units_of(f, value);
        wait_for(f, waits_to_read(f, u) | (last_late_read(f, u) ? 1u << SCALAR_QUICK_QUEUE : 0));
    }
    for (unsigned lane = 0; timing.queue && lane < scalar_num_results(node); lane++) {
        if (scalar_writes_lane(node, lane))
            stamp(f->written[timing.queue], units_of(f, node->dst.value + lane), f->now);
    }
}

static void follow(follower *f, const scalar_node *node)
{
    scalar_timing timing = f->a->s->target->timing(f->a->s, node);
    f->now++;
    scalar_for_src(src, node) {
        if (src->kind == SCALAR_VALUE)
            wait_for(f, waits_to_read(f, units_of(f, src->value)));
    }
    follow_results(f, node, timing);
    f->arrives[timing.queue] = f->now + timing.latency;
    if (timing.is_alu || !(timing.queue || node->writes))
        return;
    scalar_for_src(src, node) {
        if (src->kind == SCALAR_VALUE)
            stamp(f->read, units_of(f, src->value), f->now);
    }
}

void scalar_avoid_early_reuse(scalar_allocator *a)
{
    follower f = {.a = a, .movable = UTIL_NEW(a->s->scratch, scalar_item *, a->s->values.count)};
    for (uint32_t i = 0; i < a->items.count; i++) {
        scalar_item *it = &a->items.data[i];
        for (uint32_t lane = 0; lane < it->width && !it->is_pinned && it->wish < 0; lane++)
            f.movable[it->webs[lane]] = it;
    }
    scalar_for_block(block, a->s) {
        scalar_for_node(node, block->nodes)
            follow(&f, node);
    }
}
