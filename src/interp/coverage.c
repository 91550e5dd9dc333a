/* Counts what was reached, and keeps for each goal the seed that is best to breed from. */
#include "interp/coverage.h"

#define CONTESTANTS 24
/* What a seed costs besides its steps. */
#define SETUP_STEPS 2000
/* By how much a run that a mismatch would leave undecided is worse, and an untaken side better. */
#define DOUBT_PENALTY 1000
#define FRONTIER_BONUS 64

interp_coverage interp_coverage_of(util_arena *arena, const interp_program *program)
{
    uint32_t blocks = program->block_starts.count, count = blocks + 2 * program->conditions.count;
    return (interp_coverage){.goals = UTIL_NEW(arena, interp_goal, count),
                             .count = count,
                             .first_side = blocks,
                             .blocks = blocks - program->num_dead_blocks,
                             .arena = arena};
}

/* The bits of interp_mark for the invocations whose mismatches count. */
static uint32_t sure_marks(const interp_program *program, const interp_run *run)
{
    if (run->has_raced ||
        (run->any_doubtful && (program->writes_memory || !interp_has_own_outputs(program->model))))
        return 0;
    uint32_t marks = UINT32_MAX;
    for (uint32_t i = 0; run->any_doubtful && i < run->world->launch.invocations; i++)
        marks &= run->doubtful[i] ? ~interp_mark(i) : UINT32_MAX;
    return marks;
}

bool interp_add_coverage(interp_coverage *coverage, const interp_program *program,
                         const interp_run *run, const interp_comparison *comparison, uint64_t seed)
{
    double useful = (double)(comparison->agreed - comparison->discards) + 0.1;
    double cost = (double)(run->steps + SETUP_STEPS) *
                  (double)(comparison->agreed + comparison->excused + 1) / (useful * useful);
    uint32_t sure = sure_marks(program, run);
    bool has_news = false;
    for (uint32_t i = 0; i < coverage->count; i++) {
        if (!program->reached[i])
            continue;
        interp_goal *goal = &coverage->goals[i];
        bool is_sure = program->reached[i] & sure;
        bool is_compared = is_sure || !comparison->has_mismatch;
        double own_cost = is_sure ? cost : cost * DOUBT_PENALTY;
        if (i >= coverage->first_side)
            goal->condition = program->conditions.data[(i - coverage->first_side) / 2];
        if (!goal->runs)
            UTIL_PUSH(coverage->arena, coverage->reached, i);
        if (!goal->runs || own_cost < goal->cost) {
            goal->seed = seed;
            goal->steps = run->steps;
            goal->cost = own_cost;
        }
        has_news |= !goal->runs || (is_sure && !goal->is_sure);
        coverage->blocks_compared += is_compared && !goal->is_compared && i < coverage->first_side;
        goal->is_compared |= is_compared;
        goal->is_sure |= is_sure;
        goal->runs += !goal->runs || (is_sure && useful >= 1);
    }
    return has_news;
}

bool interp_has_news(const interp_coverage *coverage, const interp_program *program)
{
    for (uint32_t i = 0; i < coverage->first_side; i++) {
        if (program->reached[i] && !coverage->goals[i].runs)
            return true;
    }
    return false;
}

static double wear(const interp_coverage *coverage, uint32_t index)
{
    const interp_goal *goal = &coverage->goals[index];
    uint32_t first = coverage->first_side;
    bool is_frontier = index >= first && !coverage->goals[first + ((index - first) ^ 1)].runs;
    return (is_frontier ? goal->runs / (double)FRONTIER_BONUS : goal->runs) + goal->children;
}

const interp_goal *interp_choose_parent(interp_coverage *coverage, uint64_t dice)
{
    if (!coverage->reached.count)
        return NULL;
    uint32_t best = 0;
    for (unsigned i = 0; i < CONTESTANTS; i++) {
        uint32_t index = coverage->reached.data[interp_mix(dice, i) % coverage->reached.count];
        best = i == 0 || wear(coverage, index) < wear(coverage, best) ? index : best;
    }
    coverage->goals[best].children++;
    return &coverage->goals[best];
}
