/* How far a change moves a shader's results, on a GPU that computes RelaxedPrecision in 16 bits. */
#ifndef HONE_INTERP_DISTANCE_H
#define HONE_INTERP_DISTANCE_H

#include "interp/given.h"

typedef struct interp_distance {
    const char *obstacle; /* NULL, or why nothing was compared */
    uint64_t values;
    uint64_t broken; /* integers that differ, and floats that come or go or stop being finite */
    double largest, mean; /* differences of the other floats */
    double scale;         /* the largest of those floats, before the change */
} interp_distance;

/* Runs the first entry points on the same mild inputs, for a bounded number of steps. `inputs`, if
 * not NULL, replaces some of them. What cannot be run at all springs the arena's trap. */
interp_distance interp_measure_distance(util_arena *arena, const ir_module *before,
                                        const ir_module *after, interp_given_specs specs,
                                        const interp_source *inputs);

#endif
