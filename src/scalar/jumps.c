/* The branches that the blocks need in their order, without the jumps that lead nowhere. */
#include "scalar/jumps.h"

typedef struct planner {
    const scalar_shader *s;
    scalar_jumps *jumps;
    uint32_t *destination; /* by block: the first on from it that does something */
    uint32_t *arrivals;    /* edges into each such block */
} planner;

static bool is_empty(const scalar_block *block)
{
    return !block->nodes.count && !block->exit;
}

/* An empty block that jumps back stays: it is where a loop's paths meet before the next trip. */
static void find_destinations(planner *p)
{
    for (uint32_t i = p->s->blocks.count; i-- > 0;) {
        const scalar_block *block = p->s->blocks.data[i];
        bool passes_on = is_empty(block) && block->succ[0]->index > i && i != p->s->main_block;
        p->destination[i] = passes_on ? p->destination[block->succ[0]->index] : i;
    }
    scalar_for_block(block, p->s) {
        for (unsigned i = 0; i < 2 && p->destination[block->index] == block->index; i++) {
            if (block->succ[i])
                p->arrivals[p->destination[block->succ[i]->index]]++;
        }
    }
}

static uint32_t next_kept(const planner *p, uint32_t index)
{
    do
        index++;
    while (index < p->s->blocks.count && p->destination[index] != index);
    return index;
}

/* Whether the block is nothing but a loop's jump back, which only one branch reaches. */
static bool is_lone_latch(const planner *p, uint32_t index)
{
    const scalar_block *block = p->s->blocks.data[index];
    return is_empty(block) && block->succ[0]->index < index && p->arrivals[index] == 1;
}

/* A branch without a source has no opposite. */
static void plan_exit(planner *p, const scalar_block *block)
{
    scalar_jumps *here = &p->jumps[block->index];
    uint32_t next = next_kept(p, block->index), taken = p->destination[block->succ[0]->index];
    uint32_t otherwise = block->succ[1] ? p->destination[block->succ[1]->index] : taken;
    if (taken != otherwise) {
        bool reaches_next = taken == next || otherwise == next;
        bool closes_loop = reaches_next && block->exit->num_srcs && is_lone_latch(p, next);
        here->inverts = block->exit->num_srcs && (closes_loop ? otherwise : taken) == next;
        here->branch = here->inverts ? otherwise : taken;
        otherwise = here->inverts ? taken : otherwise;
        if (closes_loop) {
            here->branch = p->destination[p->s->blocks.data[next]->succ[0]->index];
            p->destination[next] = here->branch;
            next = next_kept(p, next);
        }
        p->jumps[here->branch].is_target = true;
    }
    if (otherwise != next) {
        here->jump = otherwise;
        p->jumps[otherwise].is_target = true;
    }
}

const scalar_jumps *scalar_plan_jumps(const scalar_shader *s)
{
    uint32_t count = s->blocks.count;
    planner p = {s, UTIL_NEW(s->arena, scalar_jumps, count), NULL, NULL};
    p.destination = UTIL_NEW(s->arena, uint32_t, count);
    p.arrivals = UTIL_NEW(s->arena, uint32_t, count);
    find_destinations(&p);
    scalar_for_block(block, s) {
        scalar_jumps *here = &p.jumps[block->index];
        here->branch = here->jump = LOWER_NONE;
        here->is_kept = p.destination[block->index] == block->index;
        if (here->is_kept && block->succ[0])
            plan_exit(&p, block);
    }
    return p.jumps;
}
