/* How often loops go round and which way branches go, as far as constants and counters decide.
 * The answers are for estimating costs: they assume that no counter wraps. */
#ifndef HONE_LOWER_TRIPS_H
#define HONE_LOWER_TRIPS_H

#include "lower/lower.h"

/* The counters of the loops that are being followed. */
typedef struct lower_counters lower_counters;

/* A block that every trip of its loop passes, and whose branch may leave the loop. */
typedef struct lower_test {
    const lower_block *block;
    unsigned leaving_side;
} lower_test;

typedef enum lower_trips_kind {
    LOWER_TRIPS_COUNTED,
    LOWER_TRIPS_AT_MOST,          /* data may end the loop sooner */
    LOWER_TRIPS_FIRST_INVOCATION, /* counted for the first of a workgroup */
    LOWER_TRIPS_GUESSED
} lower_trips_kind;

typedef struct lower_trips {
    lower_trips_kind kind;
    uint32_t repeats; /* times that the branch back is taken */
    uint32_t most_repeats;
    const lower_test *last_test; /* where the loop is left after them; may be NULL */
    bool is_forced;              /* that test lets nothing out sooner */
    bool ends_in_test;           /* so the body runs once more than `repeats` */
} lower_trips;

lower_counters *lower_counters_new(util_arena *arena, const lower_shader *shader);

/* Starts to follow a loop, within the current trips of those around it. `tests` are in order. A
 * body whose trips nothing decides runs `guess` times. */
lower_trips lower_enter_loop(lower_counters *c, const lower_block *header, const lower_test *tests,
                             unsigned num_tests, unsigned guess);
/* These two are for the innermost loop that was entered. Trips count from 0. */
void lower_go_to_trip(lower_counters *c, uint32_t trip);
void lower_leave_loop(lower_counters *c);

/* Whether control may go from the block to succ[side] in the current trips. */
bool lower_may_branch(lower_counters *c, const lower_block *block, unsigned side);

#endif
