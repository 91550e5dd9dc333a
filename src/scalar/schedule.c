/* Fills delay slots, before registers are assigned.
 *
 * The block's order is a plan whose register need at each step is known. A node may run ahead of
 * its turn if every step that it overtakes has room for it, so the need never passes the limit and
 * there is always a way on. Each of two policies chooses among those that may run, and the better
 * result stays. */
#include "scalar/dag.h"

#define WINDOW 192       /* nodes that one choice looks at */
#define WAITS_PER_SLOT 4 /* other waves hide most of a wait, but none of a nop */
#define LONG_AGO (-1000)

/* The queues, from 0. */
typedef enum flag {
    SHORT,
    LONG
} flag;

typedef struct entry {
    uint32_t next; /* in the plan, among those yet to run */
    uint32_t waiting;
    int need;       /* half registers at this step of the plan */
    int height;     /* of the longest path from here to the end of the block */
    int earliest;   /* slot at which it needs no nop */
    int awaited[2]; /* by kind of flag: when the last of its operands that need one was issued */
} entry;

typedef enum policy {
    /* The longest path first. It spends nops to start one more fetch before it waits for any. */
    MOST_CRITICAL,
    /* The fewest nops, then the plan's order, which saves registers for when a delay needs them. */
    NEAREST,
    /* The order that MOST_CRITICAL found. */
    AS_BEFORE
} policy;

typedef struct scheduler {
    scalar_shader *s;
    scalar_tally tally;
    int limit;
    int *issued;   /* by value: the slot of its definition */
    int *started;  /* and the time */
    int *end_slot; /* by block */

    scalar_dag dag;
    entry *entries;
    uint32_t first, *critical_order;
    policy policy;
    int slot;
    /* Time also counts waiting. A wait is for all that is in flight of its kind. */
    int time;
    int synced[2], arrives[2];
    int to_start[2]; /* of the block's nodes, those yet to run whose results need each flag */
} scheduler;

/* Slots are numbered along the longest forward path, so that delays carry into the next block. */
static void enter_block(scheduler *c, const scalar_block *block)
{
    c->slot = 0;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        if (block->preds.data[i]->index < block->index)
            c->slot = UTIL_MAX(c->slot, c->end_slot[block->preds.data[i]->index]);
    }

    scalar_for_node(phi, block->phis) {
        int latest = LONG_AGO;
        for (uint32_t i = 0; i < phi->num_srcs; i++) {
            uint32_t pred = block->preds.data[i]->index;
            const scalar_node *def = scalar_def_of(c->s, phi->srcs[i]);
            if (def && pred >= block->index)
                latest = UTIL_MAX(latest, -c->s->target->alu_delay);
            else if (def && c->s->target->timing(c->s, def).is_alu)
                latest = UTIL_MAX(latest, c->issued[phi->srcs[i].value] - c->end_slot[pred]);
        }
        c->issued[phi->dst.value] = c->slot + latest;
    }
}

static flag flag_of(scalar_timing producer)
{
    return producer.queue == 2 ? LONG : SHORT;
}

static void await(entry *e, scalar_timing producer, int time)
{
    int *awaited = &e->awaited[flag_of(producer)];
    *awaited = UTIL_MAX(*awaited, time);
}

static int wait_for(const scheduler *c, const entry *e, flag kind)
{
    return e->awaited[kind] > c->synced[kind] ? UTIL_MAX(c->arrives[kind] - c->time, 0) : 0;
}

static void make_plan(scheduler *c)
{
    const scalar_dag *dag = &c->dag;
    scalar_tally_start(&c->tally, dag->block);
    for (uint32_t i = 0; i <= dag->count; i++) {
        const scalar_node *node = dag->nodes[i];
        entry *e = &c->entries[i];
        *e = (entry){.next = i + 1, .waiting = dag->preds.start[i + 1] - dag->preds.start[i]};
        if (i < dag->count) {
            e->need = scalar_tally_run(&c->tally, node);
            c->to_start[flag_of(dag->timings[i])] += dag->timings[i].latency > 0;
        }
        for (uint32_t source = 0; node && source < node->num_srcs; source++) {
            const scalar_node *def = scalar_def_of(c->s, node->srcs[source]);
            if (!def || (def->block == dag->block && !def->is_phi))
                continue;
            int issued = c->issued[node->srcs[source].value];
            e->earliest =
                UTIL_MAX(e->earliest, issued + 1 + (int)scalar_delay(c->s, def, node, source));
            scalar_timing timing = c->s->target->timing(c->s, def);
            if (timing.queue)
                await(e, timing, c->started[node->srcs[source].value]);
        }
    }
    /* What is still wanted now is wanted by a later block. */
    for (uint32_t i = dag->count; i-- > 0;) {
        const scalar_node *node = dag->nodes[i];
        entry *e = &c->entries[i];
        if (scalar_num_results(node) && c->tally.remaining[node->dst.value] && dag->block->succ[0])
            e->height = c->s->target->alu_delay;
        scalar_for_edge(edge, dag->succs, i) {
            int height = c->entries[edge->node].height + edge->delay + edge->latency / 2 + 1;
            e->height = UTIL_MAX(e->height, height);
        }
    }
    scalar_tally_finish(&c->tally, dag->block);
}

/* Lower is better. */
static int64_t cost_of(const scheduler *c, const entry *e)
{
    int64_t nops = UTIL_MAX(e->earliest - c->slot, 0);
    int ss = wait_for(c, e, SHORT), sy = wait_for(c, e, LONG);
    int64_t wait = UTIL_MAX(ss, sy);
    if (c->policy == NEAREST)
        return (nops << 40) + (wait << 28);
    /* A wait must come anyway, and is a loss only if it holds back something else that is slow. */
    int64_t loss = c->to_start[LONG] ? wait : c->to_start[SHORT] ? ss : 0;
    return ((WAITS_PER_SLOT * nops + loss) << 40) + (wait << 28) - e->height;
}

static uint32_t choose(const scheduler *c)
{
    uint32_t best = c->first;
    int64_t best_cost = cost_of(c, &c->entries[best]);
    int peak = UTIL_MAX(c->tally.live, c->entries[best].need);
    int64_t unbeatable = c->policy == NEAREST ? 0 : INT64_MIN;
    unsigned seen = 0;
    for (uint32_t i = c->entries[best].next;
         i < c->dag.count && seen++ < WINDOW && best_cost > unbeatable; i = c->entries[i].next) {
        const entry *e = &c->entries[i];
        if (!e->waiting && cost_of(c, e) < best_cost) {
            int growth = scalar_tally_growth(&c->tally, c->dag.nodes[i]);
            if (growth <= 0 || peak + growth <= c->limit) {
                best = i;
                best_cost = cost_of(c, e);
            }
        }
        peak = UTIL_MAX(peak, e->need);
    }
    return best;
}

static void issue(scheduler *c, uint32_t i)
{
    const scalar_node *node = c->dag.nodes[i];
    const entry *e = &c->entries[i];
    scalar_timing timing = c->dag.timings[i];
    int growth = -c->tally.live;
    scalar_tally_run(&c->tally, node);
    growth += c->tally.live;
    uint32_t *link = &c->first;
    for (; *link != i; link = &c->entries[*link].next)
        c->entries[*link].need += growth;
    *link = e->next;

    int nops = UTIL_MAX(e->earliest - c->slot, 0);
    int wait = UTIL_MAX(wait_for(c, e, SHORT), wait_for(c, e, LONG));
    c->time += UTIL_MAX(nops, wait);
    for (flag kind = SHORT; kind <= LONG; kind++)
        c->synced[kind] = e->awaited[kind] > c->synced[kind] ? c->time : c->synced[kind];
    c->time++;
    c->slot += nops;
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++) {
        c->issued[node->dst.value + lane] = c->slot;
        c->started[node->dst.value + lane] = c->time;
    }
    c->slot += timing.takes_slot;
    int latency = timing.latency;
    c->arrives[flag_of(timing)] = UTIL_MAX(c->arrives[flag_of(timing)], c->time + latency);
    c->to_start[flag_of(timing)] -= latency > 0;
    scalar_for_edge(edge, c->dag.succs, i) {
        entry *next = &c->entries[edge->node];
        next->waiting--;
        next->earliest = UTIL_MAX(next->earliest, c->slot + edge->delay);
        if (edge->latency)
            await(next, timing, c->time);
    }
}

/* Orders the block's nodes, and returns how many slots they take. */
static int try_policy(scheduler *c, scalar_block *block, policy how)
{
    c->policy = how;
    c->first = 0;
    enter_block(c, block);
    make_plan(c);
    int start = c->slot;
    scalar_tally_start(&c->tally, block);
    for (uint32_t at = 0; at < c->dag.count; at++) {
        uint32_t i = block->index == SCALAR_ENTRY_BLOCK ? at
                     : how == AS_BEFORE                 ? c->critical_order[at]
                                                        : choose(c);
        if (how == MOST_CRITICAL)
            c->critical_order[at] = i;
        issue(c, i);
        block->nodes.data[at] = c->dag.nodes[i];
    }
    scalar_tally_finish(&c->tally, block);
    c->slot = UTIL_MAX(c->slot, c->entries[c->dag.count].earliest);
    return c->slot - start;
}

/* Returns the nops that the block needs. */
static unsigned schedule_block(scheduler *c, scalar_block *block)
{
    c->dag = scalar_build_dag(c->s, block);
    c->entries = UTIL_NEW_RAW(c->s->scratch, entry, c->dag.count + 1);
    c->critical_order = UTIL_NEW_RAW(c->s->scratch, uint32_t, c->dag.count);
    const scheduler before = *c;
    int slots = try_policy(c, block, MOST_CRITICAL), time = c->time, filled = 0;
    for (uint32_t i = 0; i < c->dag.count; i++)
        filled += c->dag.timings[i].takes_slot;
    if (slots > filled && c->dag.count > 8) {
        *c = before;
        int other = try_policy(c, block, NEAREST);
        if (WAITS_PER_SLOT * other + c->time >= WAITS_PER_SLOT * slots + time) {
            *c = before;
            other = try_policy(c, block, AS_BEFORE);
        }
        slots = other;
    }
    /* A preamble is over long before the shader proper starts. */
    if (block->index < c->s->main_block)
        return 0;
    c->end_slot[block->index] = c->slot;
    return (unsigned)(slots - filled);
}

unsigned scalar_schedule(scalar_shader *s, unsigned limit)
{
    util_arena_mark start = util_arena_save(s->scratch);
    scheduler c = {.s = s,
                   .tally = {.s = s, .remaining = UTIL_NEW(s->scratch, uint32_t, s->values.count)},
                   .limit = (int)limit,
                   .issued = UTIL_NEW(s->scratch, int, s->values.count),
                   .started = UTIL_NEW(s->scratch, int, s->values.count),
                   .end_slot = UTIL_NEW(s->scratch, int, s->blocks.count)};
    unsigned nops = 0;
    scalar_for_block(block, s) {
        util_arena_mark block_start = util_arena_save(s->scratch);
        nops += schedule_block(&c, block);
        util_arena_rewind(s->scratch, block_start);
    }
    util_arena_rewind(s->scratch, start);
    return nops;
}
