/* The steps of scalar_fit_registers. All but the last need scalar_find_liveness. */
#ifndef HONE_SCALAR_FIT_H
#define HONE_SCALAR_FIT_H

#include "scalar/liveness.h"

/* Puts each block that needs over `enough` half registers in an order that needs few, and returns
 * the greatest need. */
unsigned scalar_order_for_pressure(scalar_shader *s, unsigned enough);
/* Moves slow instructions to earlier blocks, so far as their `need` stays below `limit`. If it
 * returns true, liveness is out of date. */
bool scalar_hoist(scalar_shader *s, unsigned limit);

typedef struct scalar_scheduler scalar_scheduler;

typedef struct scalar_block_order {
    const uint32_t *order; /* of its nodes, by their places when scheduling started */
    int need;
    bool is_cramped; /* with more registers it might idle less */
} scalar_block_order;

typedef struct scalar_schedule {
    scalar_block_order *blocks;
    int limit;
    unsigned idle; /* slots of nops and waits */
    bool is_cramped;
} scalar_schedule;

/* It and its schedules are in the scratch arena. */
scalar_scheduler *scalar_start_scheduling(scalar_shader *s);
/* Fills delay slots and waits, without raising the need above `limit` half registers. It keeps the
 * blocks of an `earlier` schedule that this limit would not change. */
scalar_schedule scalar_try_schedule(scalar_scheduler *c, unsigned limit,
                                    const scalar_schedule *earlier);
void scalar_apply_schedule(const scalar_scheduler *c, const scalar_schedule *schedule);

/* Returns the number of quads that it used, or 0 if `most` are too few. */
unsigned scalar_assign_registers(scalar_shader *s, unsigned most);
/* Brings the need toward `limit` half registers. False if nothing more can be spilled. */
bool scalar_spill(scalar_shader *s, unsigned limit);
/* If far more values live through the blocks than the registers could hold, spills those that go
 * far, without the cost of finding their liveness. */
bool scalar_spill_distant(scalar_shader *s);

#endif
