/* Fills delay slots and waits, before registers are assigned.
 *
 * Each block gets a plan (batch.h). Up to three policies then choose among the nodes that may run
 * ahead of their turn in it, and the order that idles least stays. Time is counted as Mesa's
 * statistics count it: a wait lasts for what is left of the latency after the instructions since.
 */
#include "scalar/batch.h"

#define WINDOW 96 /* nodes that one choice looks at */
#define LONG_AGO (-1000)

typedef enum policy {
    /* The least idling now, and then the longest path. It holds back a slow node that would make
     * more urgent work wait longer. */
    LEAST_IDLE,
    /* The least idling now, and then the plan's order, which saves registers for a delay. */
    NEAREST,
    /* The longest path, even at the cost of some nops, which may save a whole wait. */
    MOST_CRITICAL
} policy;

typedef struct entry {
    uint32_t next; /* in the plan, among those yet to run */
    uint32_t waiting;
    int need;                   /* half registers at this step of the plan */
    int height;                 /* of the longest path from here to the end of the block */
    int earliest;               /* slot at which it needs no nop */
    int awaited[SCALAR_QUEUES]; /* when the last of its operands in each queue was issued */
} entry;

typedef struct clocks {
    int slot;   /* as delays count them */
    int issued; /* instructions and nops */
    int idle;   /* nops and waits */
    int emptied[SCALAR_QUEUES], arrives[SCALAR_QUEUES];
    int urgency[SCALAR_QUEUES]; /* the greatest height of those that lack only this queue */
} clocks;

struct scalar_scheduler {
    scalar_shader *s;
    scalar_tally tally;
    scalar_dag *dags; /* by block */
    int **heights;    /* by block and node */
    uint32_t num_nodes;
    int *slots;     /* by value: the slot of its definition */
    int *starts;    /* and the count of what had been issued */
    int *end_slots; /* by block */
    int limit;
    clocks now;

    /* Of the block at hand. */
    const scalar_dag *dag;
    entry *at_start, *entries;
    uint32_t first;
    policy policy;
    bool is_cramped;
};

static int *find_heights(const scalar_shader *s, const scalar_dag *dag)
{
    const scalar_block *block = dag->block;
    int *heights = UTIL_NEW(s->scratch, int, dag->count + 1);
    for (uint32_t i = 0; i < block->live_out.count; i++) {
        const scalar_node *def = scalar_value_of(s, block->live_out.data[i])->def;
        if (def->block == block && !def->is_phi)
            heights[def->mark] = s->target->alu_delay + dag->timings[def->mark].latency;
    }
    for (uint32_t i = dag->count; i-- > 0;) {
        scalar_for_edge(edge, dag->succs, i)
            heights[i] =
                UTIL_MAX(heights[i], heights[edge->node] + edge->delay + edge->latency + 1);
    }
    return heights;
}

scalar_scheduler *scalar_start_scheduling(scalar_shader *s)
{
    scalar_scheduler *c = UTIL_NEW(s->scratch, scalar_scheduler, 1);
    c->s = s;
    c->tally = (scalar_tally){.s = s, .remaining = UTIL_NEW(s->scratch, uint32_t, s->values.count)};
    c->dags = UTIL_NEW_RAW(s->scratch, scalar_dag, s->blocks.count);
    c->heights = UTIL_NEW_RAW(s->scratch, int *, s->blocks.count);
    c->slots = UTIL_NEW(s->scratch, int, s->values.count);
    c->starts = UTIL_NEW(s->scratch, int, s->values.count);
    c->end_slots = UTIL_NEW(s->scratch, int, s->blocks.count);
    scalar_for_block(block, s) {
        c->dags[block->index] = scalar_build_dag(s, block);
        c->heights[block->index] = find_heights(s, &c->dags[block->index]);
        c->num_nodes += block->nodes.count;
    }
    return c;
}

/* Slots are numbered along the longest forward path, so that delays carry into the next block. */
static void enter_block(scalar_scheduler *c, const scalar_block *block)
{
    const scalar_target *target = c->s->target;
    c->now.slot = 0;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        if (block->preds.data[i]->index < block->index)
            c->now.slot = UTIL_MAX(c->now.slot, c->end_slots[block->preds.data[i]->index]);
    }
    memset(c->now.urgency, 0, sizeof c->now.urgency);

    scalar_for_node(phi, block->phis) {
        int latest = LONG_AGO;
        for (uint32_t i = 0; i < phi->num_srcs; i++) {
            uint32_t pred = block->preds.data[i]->index;
            const scalar_node *def = scalar_def_of(c->s, phi->srcs[i]);
            if (def && pred >= block->index)
                latest = UTIL_MAX(latest, -target->alu_delay);
            else if (def && target->timing(c->s, def).is_alu)
                latest = UTIL_MAX(latest, c->slots[phi->srcs[i].value] - c->end_slots[pred]);
        }
        c->slots[phi->dst.value] = c->now.slot + latest;
    }
}

/* What has a latency but no queue of its own goes with the first. */
static unsigned index_of_queue(scalar_timing producer)
{
    return producer.queue == SCALAR_SLOW_QUEUE;
}

static void await(entry *e, scalar_timing producer, int start)
{
    int *awaited = &e->awaited[index_of_queue(producer)];
    *awaited = UTIL_MAX(*awaited, start);
}

static void note_earlier_blocks(scalar_scheduler *c)
{
    const scalar_dag *dag = c->dag;
    for (uint32_t i = 0; i <= dag->count; i++) {
        const scalar_node *node = dag->nodes[i];
        entry *e = &c->at_start[i];
        *e = (entry){.waiting = dag->preds.start[i + 1] - dag->preds.start[i],
                     .height = c->heights[dag->block->index][i]};
        for (uint32_t source = 0; node && source < node->num_srcs; source++) {
            const scalar_node *def = scalar_def_of(c->s, node->srcs[source]);
            if (!def || (def->block == dag->block && !def->is_phi))
                continue;
            int ready = c->slots[node->srcs[source].value] + 1;
            e->earliest = UTIL_MAX(e->earliest, ready + (int)scalar_delay(c->s, def, node, source));
            scalar_timing timing = c->s->target->timing(c->s, def);
            if (timing.queue)
                await(e, timing, c->starts[node->srcs[source].value]);
        }
    }
}

static inline int nops_before(const clocks *now, const entry *e)
{
    return UTIL_MAX(e->earliest - now->slot, 0);
}

static inline int idle_before(const clocks *now, const entry *e)
{
    int nops = nops_before(now, e), idle = nops;
    for (unsigned queue = 0; queue < SCALAR_QUEUES; queue++) {
        if (e->awaited[queue] > now->emptied[queue])
            idle += UTIL_MAX(now->arrives[queue] - now->issued - nops, 0);
    }
    return idle;
}

/* Lower is better. It is never below the negated height. */
static inline int64_t cost_of(const scalar_scheduler *c, uint32_t i)
{
    const entry *e = &c->entries[i];
    int64_t idle = idle_before(&c->now, e);
    if (c->policy == NEAREST)
        return idle;
    if (c->policy == MOST_CRITICAL)
        return 4 * idle - e->height;
    scalar_timing timing = c->dag->timings[i];
    unsigned queue = index_of_queue(timing);
    if (timing.latency && c->now.urgency[queue] > e->height)
        idle += timing.latency + 1 - UTIL_MAX(c->now.arrives[queue] - c->now.issued, 0);
    return idle * INT32_MAX - e->height;
}

static uint32_t choose(scalar_scheduler *c)
{
    uint32_t best = c->first;
    int64_t best_cost = cost_of(c, best), unbeatable = c->policy == NEAREST ? 0 : INT64_MIN;
    int peak = UTIL_MAX(c->tally.live, c->entries[best].need), seen = 0;
    for (uint32_t i = c->entries[best].next;
         i < c->dag->count && seen++ < WINDOW && best_cost > unbeatable; i = c->entries[i].next) {
        const entry *e = &c->entries[i];
        int64_t cost = e->waiting || -e->height >= best_cost ? INT64_MAX : cost_of(c, i);
        if (cost < best_cost) {
            const scalar_node *node = c->dag->nodes[i];
            int room = UTIL_MAX(c->limit - peak, 0);
            if (2 * (int)node->dst.count <= room || scalar_tally_growth(&c->tally, node) <= room) {
                best = i;
                best_cost = cost;
            } else {
                c->is_cramped = true;
            }
        }
        peak = UTIL_MAX(peak, e->need);
    }
    return best;
}

/* Returns the half registers that are in use as it runs. */
static int leave_plan(scalar_scheduler *c, uint32_t i)
{
    int before = c->tally.live, used = scalar_tally_run(&c->tally, c->dag->nodes[i]);
    uint32_t *link = &c->first;
    for (; *link != i; link = &c->entries[*link].next)
        c->entries[*link].need += c->tally.live - before;
    *link = c->entries[i].next;
    return used;
}

static void wait_until_ready(clocks *now, const entry *e)
{
    int nops = nops_before(now, e);
    now->idle += idle_before(now, e);
    now->slot += nops;
    now->issued += nops;
    for (unsigned queue = 0; queue < SCALAR_QUEUES; queue++) {
        if (e->awaited[queue] > now->emptied[queue]) {
            now->emptied[queue] = now->arrives[queue] = now->issued;
            now->urgency[queue] = 0;
        }
    }
}

static void issue(scalar_scheduler *c, uint32_t i)
{
    const scalar_node *node = c->dag->nodes[i];
    scalar_timing timing = c->dag->timings[i];
    clocks *now = &c->now;
    int *arrives = &now->arrives[index_of_queue(timing)];
    wait_until_ready(now, &c->entries[i]);
    now->issued++;
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++) {
        c->slots[node->dst.value + lane] = now->slot;
        c->starts[node->dst.value + lane] = now->issued;
    }
    now->slot += timing.takes_slot;
    *arrives = UTIL_MAX(*arrives, now->issued + timing.latency);
    scalar_for_edge(edge, c->dag->succs, i) {
        entry *next = &c->entries[edge->node];
        next->earliest = UTIL_MAX(next->earliest, now->slot + edge->delay);
        if (edge->latency)
            await(next, timing, now->issued);
        if (--next->waiting)
            continue;
        for (unsigned queue = 0; queue < SCALAR_QUEUES; queue++) {
            if (next->awaited[queue] > now->emptied[queue])
                now->urgency[queue] = UTIL_MAX(now->urgency[queue], next->height);
        }
    }
}

static void follow(scalar_scheduler *c, const uint32_t *order)
{
    memcpy(c->entries, c->at_start, (c->dag->count + 1) * sizeof(entry));
    for (uint32_t step = 0; step < c->dag->count; step++)
        issue(c, order[step]);
    wait_until_ready(&c->now, &c->entries[c->dag->count]);
}

/* Fills in the order, and returns the half registers that it needs. */
static int try_policy(scalar_scheduler *c, const scalar_plan *plan, uint32_t *order)
{
    const scalar_dag *dag = c->dag;
    int need = 0;
    memcpy(c->entries, c->at_start, (dag->count + 1) * sizeof(entry));
    c->first = dag->count;
    for (uint32_t step = dag->count; step-- > 0;) {
        entry *e = &c->entries[plan->order[step]];
        e->next = c->first;
        e->need = plan->need[step];
        c->first = plan->order[step];
    }
    scalar_tally_start(&c->tally, dag->block);
    for (uint32_t step = 0; step < dag->count; step++) {
        order[step] = choose(c);
        int used = leave_plan(c, order[step]);
        need = UTIL_MAX(need, used);
        issue(c, order[step]);
    }
    scalar_tally_finish(&c->tally, dag->block);
    wait_until_ready(&c->now, &c->entries[dag->count]);
    return need;
}

static bool is_worth_trying(const scalar_scheduler *c, int idle)
{
    if (c->policy == NEAREST)
        return idle && c->is_cramped;
    return c->policy == LEAST_IDLE || (idle && c->dag->count > 8);
}

static scalar_block_order order_block(scalar_scheduler *c, uint32_t *best)
{
    scalar_plan plan = scalar_plan_batches(c->dag, &c->tally, c->limit);
    uint32_t *order = UTIL_NEW_RAW(c->s->scratch, uint32_t, c->dag->count);
    const clocks before = c->now;
    int least = INT32_MAX, need = 0;
    bool is_latest = false;
    c->is_cramped = plan.is_cramped;
    for (c->policy = LEAST_IDLE; c->policy <= MOST_CRITICAL; c->policy++) {
        if (!is_worth_trying(c, least))
            continue;
        c->now = before;
        int used = try_policy(c, &plan, order);
        is_latest = c->now.idle - before.idle < least;
        if (is_latest) {
            least = c->now.idle - before.idle;
            need = used;
            memcpy(best, order, c->dag->count * sizeof *order);
        }
    }
    if (!is_latest) {
        c->now = before;
        follow(c, best);
    }
    return (scalar_block_order){best, need, c->is_cramped && least};
}

static bool still_serves(const scalar_scheduler *c, const scalar_schedule *earlier, uint32_t block)
{
    return earlier && earlier->blocks[block].need <= c->limit &&
           (!earlier->blocks[block].is_cramped || earlier->limit >= c->limit);
}

static scalar_block_order schedule_block(scalar_scheduler *c, const scalar_schedule *earlier,
                                         uint32_t index, uint32_t *order)
{
    c->dag = &c->dags[index];
    c->entries = UTIL_NEW_RAW(c->s->scratch, entry, c->dag->count + 1);
    c->at_start = UTIL_NEW_RAW(c->s->scratch, entry, c->dag->count + 1);
    enter_block(c, c->dag->block);
    note_earlier_blocks(c);
    if (still_serves(c, earlier, index)) {
        follow(c, earlier->blocks[index].order);
        return earlier->blocks[index];
    }
    if (c->dag->count > 1)
        return order_block(c, order);
    memset(order, 0, c->dag->count * sizeof *order);
    follow(c, order);
    return (scalar_block_order){.order = order};
}

scalar_schedule scalar_try_schedule(scalar_scheduler *c, unsigned limit,
                                    const scalar_schedule *earlier)
{
    scalar_shader *s = c->s;
    scalar_schedule result = {.blocks = UTIL_NEW(s->scratch, scalar_block_order, s->blocks.count),
                              .limit = (int)limit};
    uint32_t *order = UTIL_NEW_RAW(s->scratch, uint32_t, c->num_nodes);
    c->limit = (int)limit;
    c->now = (clocks){0};
    /* What the hardware has fetched ahead still takes a wait, though it has mostly arrived. */
    scalar_for_node(input, s->blocks.data[SCALAR_ENTRY_BLOCK]->nodes) {
        for (unsigned lane = 0; lane < scalar_num_results(input); lane++) {
            c->slots[input->dst.value + lane] = LONG_AGO;
            c->starts[input->dst.value + lane] = 1;
        }
    }
    for (uint32_t i = SCALAR_ENTRY_BLOCK + 1; i < s->blocks.count; i++) {
        /* A preamble is over long before the shader proper starts. */
        if (i <= s->main_block)
            c->now = (clocks){.issued = 1};
        util_arena_mark start = util_arena_save(s->scratch);
        result.blocks[i] = schedule_block(c, earlier, i, order);
        util_arena_rewind(s->scratch, start);
        order += c->dags[i].count;
        if (i >= s->main_block) {
            c->end_slots[i] = c->now.slot;
            result.is_cramped |= result.blocks[i].is_cramped;
        }
    }
    result.idle = (unsigned)c->now.idle;
    return result;
}

void scalar_apply_schedule(const scalar_scheduler *c, const scalar_schedule *schedule)
{
    for (uint32_t i = SCALAR_ENTRY_BLOCK + 1; i < c->s->blocks.count; i++) {
        const scalar_dag *dag = &c->dags[i];
        for (uint32_t step = 0; step < dag->count; step++)
            dag->block->nodes.data[step] = dag->nodes[schedule->blocks[i].order[step]];
    }
}
