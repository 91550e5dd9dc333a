/* The columns of statistics: a back end's own, and then the costs that follow execution. */
#include "backend/backend.h"

#include <math.h>

enum {
    WEIGHTED,
    SHORTEST,
    LONGEST,
    GUESSES,
    BOUND,
    COST_COLUMNS
};

unsigned backend_count_columns(const backend *target)
{
    return target->num_columns + (target->cost_model ? COST_COLUMNS : 0);
}

backend_column backend_column_at(const backend *target, unsigned index)
{
    static const char *const names[] = {[WEIGHTED] = "weighted_cycles",
                                        [SHORTEST] = "shortest_path",
                                        [LONGEST] = "longest_path",
                                        [GUESSES] = "guessed_loops",
                                        [BOUND] = "weighted_bound"};
    if (index < target->num_columns)
        return target->columns[index];
    index -= target->num_columns;
    return (backend_column){names[index],
                            .labels = index == BOUND ? target->cost_model->units : NULL};
}

double backend_column_value(const backend *target, const backend_program *program, unsigned index)
{
    return (double)program->stats[index] / (target->fractional_columns >> index & 1 ? 64 : 1);
}

void backend_fill_cost_columns(const backend *target, backend_program *program)
{
    const backend_costs *costs = &program->costs;
    assert(backend_count_columns(target) <= BACKEND_MAX_COLUMNS);
    uint64_t *stats = program->stats + target->num_columns;
    stats[WEIGHTED] = (uint64_t)llround(costs->weighted.all);
    stats[SHORTEST] = (uint64_t)llround(costs->shortest.all);
    stats[LONGEST] = (uint64_t)llround(costs->longest.all);
    stats[BOUND] = backend_bound(target->cost_model, &costs->weighted);
    for (uint32_t i = 0; i < costs->loops.count; i++)
        stats[GUESSES] += costs->loops.data[i].kind == LOWER_TRIPS_GUESSED;
}
