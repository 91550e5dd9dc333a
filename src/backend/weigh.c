/* Walks the lowered blocks as an invocation would, knowing only constants and counters. A loop with
 * choices inside is walked for each trip, or for evenly spaced trips that stand for the others. */
#include "backend/costs.h"

#include <math.h>

enum {
    MOST_SAMPLES = 64,     /* trips that are walked, for one entry of a loop */
    MOST_VISITS = 4096,    /* to one block */
    VISIT_BUDGET = 1 << 17 /* to all */
};

/* Hundreds of nested loops would overflow. Up to here a double holds every whole number. */
#define MOST_CYCLES 1e15

typedef struct paths {
    bool exist;
    backend_cycles shortest, longest;
} paths;

typedef UTIL_VEC(const lower_block *) block_list;

/* Unlike a lowered loop's run of blocks, this lacks those that can only break out. The whole shader
 * is one too, without a header. */
typedef struct loop {
    backend_loop summary;
    struct loop *outer;
    unsigned depth;
    block_list members; /* its own blocks, and the headers of the loops directly inside */
    block_list exits;   /* the blocks outside to which it branches */
    UTIL_VEC(lower_test) tests;
    unsigned choices; /* branches and loops among the members */
    paths round;      /* from the header to the branch back, in the current trip */
} loop;

typedef struct walker {
    util_arena *arena;
    const lower_shader *shader;
    lower_counters *counters;
    unsigned guessed_trips;
    /* By block. */
    loop **home;
    backend_cycles *own;
    paths *arrivals; /* from the header of the innermost loop that is being walked */
    double *runs;
} walker;

/* One trip, and how many it stands for. */
typedef struct sample {
    const lower_test *test; /* that ends the loop */
    double early, late;     /* the runs of the blocks up to the test, and of those after it */
    bool is_last;
    unsigned visits; /* that loops inside may pay to each block */
} sample;

/* Loops */

static void gather_loop(walker *w, loop *l, block_list *stack)
{
    w->home[l->summary.header->index] = l;
    UTIL_PUSH(w->arena, *stack, l->summary.header->loop_end);
    while (stack->count) {
        const lower_block *block = UTIL_POP(*stack);
        loop *inner = w->home[block->index];
        while (inner && inner->outer)
            inner = inner->outer;
        if (inner == l)
            continue;
        *(inner ? &inner->outer : &w->home[block->index]) = l;
        block = inner ? inner->summary.header : block;
        IR_FOR_EACH(lower_block, pred, block->preds)
            UTIL_PUSH(w->arena, *stack, pred);
    }
}

static bool is_header(const walker *w, const lower_block *block)
{
    return w->home[block->index]->summary.header == block;
}

static void note_exits(walker *w, const lower_block *block)
{
    loop *home = w->home[block->index];
    for (unsigned side = 0; side < 2; side++) {
        const lower_block *next = block->succ[side];
        const loop *to = is_header(w, next) ? w->home[next->index]->outer : w->home[next->index];
        for (loop *l = home; l->depth > to->depth; l = l->outer)
            UTIL_PUSH(w->arena, l->exits, next);
        if (home->depth > to->depth && lower_dominates(block, home->summary.header->loop_end))
            UTIL_PUSH(w->arena, home->tests, (lower_test){block, side});
    }
}

static loop *find_loops(walker *w)
{
    const lower_shader *shader = w->shader;
    loop *whole = UTIL_NEW(w->arena, loop, 1);
    block_list stack = {0};
    for (uint32_t i = shader->blocks.count; i-- > 0;) {
        if (!shader->blocks.data[i]->loop_end)
            continue;
        loop *l = UTIL_NEW(w->arena, loop, 1);
        l->summary.header = shader->blocks.data[i];
        gather_loop(w, l, &stack);
    }
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        loop *home = w->home[block->index] = w->home[block->index] ? w->home[block->index] : whole;
        if (is_header(w, block)) {
            home->outer = home->outer ? home->outer : whole;
            home->depth = home->outer->depth + 1;
            home->outer->choices++;
            UTIL_PUSH(w->arena, home->outer->members, block);
        }
        home->choices += block->succ[1] != NULL;
        UTIL_PUSH(w->arena, home->members, block);
    }
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        if (block->succ[1])
            note_exits(w, block);
    }
    return whole;
}

/* Paths */

static void add_cycles(backend_cycles *to, const backend_cycles *more, double times)
{
    to->all = fmin(to->all + more->all * times, MOST_CYCLES);
    for (unsigned unit = 0; unit < BACKEND_MAX_UNITS; unit++)
        to->units[unit] = fmin(to->units[unit] + more->units[unit] * times, MOST_CYCLES);
}

static void choose_cycles(backend_cycles *to, const backend_cycles *other,
                          double (*choose)(double, double))
{
    to->all = choose(to->all, other->all);
    for (unsigned unit = 0; unit < BACKEND_MAX_UNITS; unit++)
        to->units[unit] = choose(to->units[unit], other->units[unit]);
}

static void join_paths(paths *to, const paths *other)
{
    if (!to->exist)
        *to = *other;
    choose_cycles(&to->shortest, &other->shortest, fmin);
    choose_cycles(&to->longest, &other->longest, fmax);
}

/* The walk */

static void walk_loop(walker *w, loop *l, double entries, unsigned visits);

static bool may_take(const walker *w, const sample *s, const lower_block *block, unsigned side)
{
    if (s->test && s->test->block == block &&
        (side == s->test->leaving_side ? s->is_last : !s->late))
        return side == s->test->leaving_side;
    return lower_may_branch(w->counters, block, side);
}

static void walk_members(walker *w, loop *l, const sample *s)
{
    const lower_block *header = l->summary.header;
    IR_FOR_EACH(const lower_block, block, l->members) {
        paths *arrival = &w->arrivals[block->index];
        if (!arrival->exist)
            continue;
        double runs = s->test && block->index > s->test->block->index ? s->late : s->early;
        if (w->home[block->index] != l) {
            walk_loop(w, w->home[block->index], runs, s->visits);
            continue;
        }
        w->runs[block->index] += runs;
        add_cycles(&arrival->shortest, &w->own[block->index], 1);
        add_cycles(&arrival->longest, &w->own[block->index], 1);
        for (unsigned side = 0; side < 2; side++) {
            const lower_block *next = block->succ[side];
            if (next && may_take(w, s, block, side))
                join_paths(next == header ? &l->round : &w->arrivals[next->index], arrival);
        }
        arrival->exist = !block->succ[0];
    }
}

/* Returns the mean of the trips that go round. */
static paths walk_trips(walker *w, loop *l, const lower_trips *trips, double entries,
                        unsigned visits)
{
    double passes = trips->repeats + 1.0;
    unsigned count = l->choices > 1 ? (unsigned)fmin(passes, UTIL_MIN(visits, MOST_SAMPLES)) : 1;
    bool walks_all = count == passes;
    paths mean = {0};
    for (unsigned i = 0; i < count; i++) {
        sample s = {trips->last_test, entries * passes / count, entries * trips->repeats / count,
                    .is_last = i + 1 == count, .visits = visits / count};
        if (walks_all)
            s.late = s.is_last ? 0 : entries;
        if (l->choices > 1)
            lower_go_to_trip(w->counters,
                             walks_all ? i : (uint32_t)((i + 0.5) * trips->repeats / count));
        w->arrivals[l->summary.header->index] = (paths){.exist = true};
        l->round.exist = false;
        walk_members(w, l, &s);
        if (l->round.exist && s.late) {
            double share = s.late / entries / trips->repeats;
            add_cycles(&mean.shortest, &l->round.shortest, share);
            add_cycles(&mean.longest, &l->round.longest, share);
        }
    }
    return mean;
}

static void walk_loop(walker *w, loop *l, double entries, unsigned visits)
{
    const lower_block *header = l->summary.header;
    paths entry = w->arrivals[header->index];
    /* An exit from several loops at once may have been reached in an earlier trip of the outer. */
    paths *earlier = UTIL_NEW_RAW(w->arena, paths, l->exits.count);
    for (uint32_t i = 0; i < l->exits.count; i++) {
        earlier[i] = w->arrivals[l->exits.data[i]->index];
        w->arrivals[l->exits.data[i]->index].exist = false;
    }
    entries = fmin(entries, MOST_CYCLES);
    lower_trips trips =
        lower_enter_loop(w->counters, header, l->tests.data, l->tests.count, w->guessed_trips);
    paths trip = walk_trips(w, l, &trips, entries, visits);
    lower_leave_loop(w->counters);

    const lower_test *test = trips.last_test;
    unsigned ways_out = 0;
    IR_FOR_EACH(const lower_block, exit, l->exits)
        ways_out += w->arrivals[exit->index].exist;
    for (uint32_t i = 0; i < l->exits.count; i++) {
        paths *out = &w->arrivals[l->exits.data[i]->index];
        if (!ways_out) /* the trips that were walked missed them all */
            *out = (paths){.exist = true};
        const lower_block *from = l->exits.data[i]->preds.data[0];
        bool is_forced = trips.is_forced && from == test->block;
        /* The last pass ends at the test, so what comes after that leaves a trip sooner. */
        bool is_late = test && from->index > test->block->index && trips.most_repeats;
        add_cycles(&out->shortest, &entry.shortest, 1);
        add_cycles(&out->shortest, &trip.shortest, is_forced ? trips.repeats : 0);
        add_cycles(&out->longest, &entry.longest, 1);
        add_cycles(&out->longest, &trip.longest, trips.most_repeats - is_late);
        if (earlier[i].exist)
            join_paths(out, &earlier[i]);
    }
    if (trips.kind == LOWER_TRIPS_COUNTED && ways_out > 1)
        trips.kind = LOWER_TRIPS_AT_MOST;
    l->summary.test = test ? test->block : NULL;
    l->summary.kind = UTIL_MAX(l->summary.kind, trips.kind);
    l->summary.entries += entries;
    l->summary.trips += entries * ((double)trips.repeats + trips.ends_in_test);
}

static void add_up(const walker *w, backend_costs *costs)
{
    const lower_shader *shader = w->shader;
    for (uint32_t i = shader->blocks.count; i-- > 0;) {
        loop *home = w->home[i];
        w->runs[i] = fmin(w->runs[i], MOST_CYCLES);
        add_cycles(&costs->weighted, &w->own[i], w->runs[i]);
        home->summary.cycles += w->own[i].all * w->runs[i];
        if (is_header(w, shader->blocks.data[i]))
            home->outer->summary.cycles += home->summary.cycles;
    }
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        if (is_header(w, block) && w->home[block->index]->summary.entries)
            UTIL_PUSH(shader->m->arena, costs->loops, w->home[block->index]->summary);
    }
    const paths *whole = &w->arrivals[shader->blocks.count - 1];
    costs->shortest = whole->exist ? whole->shortest : costs->weighted;
    costs->longest = whole->exist ? whole->longest : costs->weighted;
}

backend_costs backend_weigh(const lower_shader *shader, const backend_account *account,
                            unsigned guessed_trips)
{
    util_arena *arena = shader->m->scratch;
    util_arena_mark mark = util_arena_save(arena);
    uint32_t count = shader->blocks.count;
    walker w = {arena,
                shader,
                lower_counters_new(arena, shader),
                guessed_trips,
                .home = UTIL_NEW(arena, loop *, count),
                .own = UTIL_NEW(arena, backend_cycles, count),
                .arrivals = UTIL_NEW(arena, paths, count),
                .runs = UTIL_NEW(shader->m->arena, double, count)};
    for (const backend_charge *c = account->charges.data; c < UTIL_END(account->charges); c++) {
        w.own[c->origin].all += c->cycles;
        w.own[c->origin].units[c->unit] += c->cycles;
    }
    unsigned visits = UTIL_MIN(VISIT_BUDGET / count + 1, MOST_VISITS);
    w.arrivals[0].exist = true;
    walk_members(&w, find_loops(&w), &(sample){.early = 1, .visits = visits});
    backend_costs costs = {.runs = w.runs};
    add_up(&w, &costs);
    util_arena_rewind(arena, mark);
    return costs;
}

unsigned backend_bound(const backend_cost_model *model, const backend_cycles *cycles)
{
    unsigned bound = 0;
    for (unsigned unit = 1; unit < BACKEND_MAX_UNITS && model->units[unit]; unit++) {
        if (cycles->units[unit] * model->pipes[bound] > cycles->units[bound] * model->pipes[unit])
            bound = unit;
    }
    return bound;
}
