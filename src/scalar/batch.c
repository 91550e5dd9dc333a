/* Batches slow instructions. A wait is for all that is in flight in its queue, so whatever starts
 * before a wait that must come anyway costs no wait of its own. */
#include "scalar/batch.h"

#define MOST_FEEDERS 48 /* that move with one producer */
#define MOST_MISSES 4   /* before a batch is closed */
#define REACH 512       /* in steps */
#define DONE (-(1 << 28))

typedef struct batcher {
    const scalar_dag *dag;
    scalar_tally *tally;
    const uint32_t *order;
    int *need;       /* by step; DONE, give or take, once it has run */
    uint32_t *steps; /* by node */
    uint32_t *batch; /* by node: 0 until it has run, then what `waits` was for its queue */
    uint32_t waits[1 + SCALAR_QUEUES]; /* 1 + how many there have been */
    unsigned queue;
    int limit;
    uint32_t first; /* the first step that has not run */
    scalar_plan result;
    uint32_t done; /* steps of it */
} batcher;

/* A mask of the queues that the node would wait for. */
static unsigned awaited_by(const batcher *b, uint32_t node)
{
    unsigned queues = 0;
    scalar_for_edge(edge, b->dag->preds, node) {
        unsigned queue = b->dag->timings[edge->node].queue;
        if (edge->latency && b->batch[edge->node] == b->waits[queue])
            queues |= 1u << queue;
    }
    return queues;
}

static void record(batcher *b, uint32_t node, int need)
{
    unsigned queues = awaited_by(b, node);
    for (unsigned queue = 1; queue <= SCALAR_QUEUES; queue++)
        b->waits[queue] += queues >> queue & 1;
    b->batch[node] = b->waits[b->dag->timings[node].queue];
    b->need[b->steps[node]] = DONE;
    b->result.order[b->done] = node;
    b->result.need[b->done++] = need;
}

/* Lists the steps of the producer and of all that must run before it, last first. Returns 0 if one
 * of them needs a wait. */
static unsigned find_feeders(const batcher *b, uint32_t producer, uint32_t *steps)
{
    unsigned count = 1;
    steps[0] = b->steps[producer];
    for (unsigned at = 0; at < count; at++) {
        uint32_t node = b->order[steps[at]];
        if (awaited_by(b, node) >> b->queue)
            return 0;
        scalar_for_edge(edge, b->dag->preds, node) {
            if (b->batch[edge->node])
                continue;
            uint32_t step = b->steps[edge->node];
            unsigned place = count;
            while (steps[place - 1] < step)
                place--;
            if (steps[place - 1] == step)
                continue;
            if (count == MOST_FEEDERS || b->dag->timings[edge->node].queue >= b->queue)
                return 0;
            memmove(steps + place + 1, steps + place, (count++ - place) * sizeof *steps);
            steps[place] = step;
        }
    }
    return count;
}

/* Adds what the moved steps hold to those that they overtake. Returns the most that any of those
 * that gain then needs. */
static int overtake(batcher *b, const uint32_t *steps, const int *growths, unsigned count, int sign)
{
    int held = 0, peak = 0;
    for (unsigned i = 0; i < count; i++) {
        held += sign * growths[i];
        for (uint32_t step = i + 1 < count ? steps[i + 1] + 1 : b->first; step < steps[i]; step++) {
            b->need[step] += held;
            peak = held > 0 ? UTIL_MAX(peak, b->need[step]) : peak;
        }
    }
    return peak;
}

static bool try_to_start(batcher *b, uint32_t producer)
{
    uint32_t steps[MOST_FEEDERS];
    int growths[MOST_FEEDERS], needs[MOST_FEEDERS], peak = 0;
    unsigned count = find_feeders(b, producer, steps);
    if (!count)
        return false;
    int live = b->tally->live;
    for (unsigned i = count; i-- > 0;) {
        int before = b->tally->live;
        needs[i] = scalar_tally_run(b->tally, b->dag->nodes[b->order[steps[i]]]);
        peak = UTIL_MAX(peak, needs[i]);
        growths[i] = b->tally->live - before;
    }
    int later_peak = overtake(b, steps, growths, count, 1);
    bool fits = UTIL_MAX(peak, later_peak) <= b->limit;
    for (unsigned i = count; i-- > 0;) {
        if (fits)
            record(b, b->order[steps[i]], needs[i]);
        else
            scalar_tally_restore_uses(b->tally, b->dag->nodes[b->order[steps[i]]]);
    }
    if (!fits) {
        overtake(b, steps, growths, count, -1);
        b->tally->live = live;
        b->result.is_cramped = true;
    }
    return fits;
}

static void fill_batch(batcher *b)
{
    uint32_t end = UTIL_MIN(b->dag->count, b->first + REACH);
    for (uint32_t step = b->first + 1, misses = 0; step < end && misses < MOST_MISSES; step++) {
        uint32_t node = b->order[step];
        if (b->dag->timings[node].queue == b->queue && !b->batch[node])
            misses += !try_to_start(b, node);
    }
}

static void batch_queue(const scalar_dag *dag, scalar_tally *tally, scalar_plan *plan,
                        unsigned queue, int limit)
{
    util_arena *scratch = tally->s->scratch;
    batcher b = {.dag = dag,
                 .tally = tally,
                 .order = plan->order,
                 .need = plan->need,
                 .waits = {1, 1, 1},
                 .queue = queue,
                 .limit = limit};
    b.steps = UTIL_NEW_RAW(scratch, uint32_t, dag->count);
    b.batch = UTIL_NEW(scratch, uint32_t, dag->count);
    b.result = (scalar_plan){UTIL_NEW_RAW(scratch, uint32_t, dag->count),
                             UTIL_NEW_RAW(scratch, int, dag->count), plan->is_cramped};
    for (uint32_t step = 0; step < dag->count; step++)
        b.steps[b.order[step]] = step;
    scalar_tally_start(tally, dag->block);
    for (; b.first < dag->count; b.first++) {
        uint32_t node = b.order[b.first];
        if (b.batch[node])
            continue;
        if (awaited_by(&b, node) >> queue & 1)
            fill_batch(&b);
        record(&b, node, scalar_tally_run(tally, dag->nodes[node]));
    }
    scalar_tally_finish(tally, dag->block);
    *plan = b.result;
}

scalar_plan scalar_plan_batches(const scalar_dag *dag, scalar_tally *tally, int limit)
{
    scalar_plan plan = {.order = UTIL_NEW_RAW(tally->s->scratch, uint32_t, dag->count),
                        .need = UTIL_NEW_RAW(tally->s->scratch, int, dag->count)};
    uint32_t producers[1 + SCALAR_QUEUES] = {0};
    scalar_tally_start(tally, dag->block);
    for (uint32_t i = 0; i < dag->count; i++) {
        plan.order[i] = i;
        plan.need[i] = scalar_tally_run(tally, dag->nodes[i]);
        producers[dag->timings[i].queue]++;
    }
    scalar_tally_finish(tally, dag->block);
    for (unsigned queue = SCALAR_SLOW_QUEUE; queue >= SCALAR_QUICK_QUEUE; queue--) {
        if (producers[queue] > 1)
            batch_queue(dag, tally, &plan, queue, limit);
    }
    return plan;
}
