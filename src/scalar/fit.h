/* The steps of scalar_fit_registers. All but the last need scalar_find_liveness. */
#ifndef HONE_SCALAR_FIT_H
#define HONE_SCALAR_FIT_H

#include "scalar/liveness.h"

/* Puts each block that needs over `enough` half registers in an order that needs few, and returns
 * the greatest need. */
unsigned scalar_order_for_pressure(scalar_shader *s, unsigned enough);
/* Fills delay slots, without raising the need above `limit` half registers. Returns the nops
 * that are left. */
unsigned scalar_schedule(scalar_shader *s, unsigned limit);
/* Returns the number of quads that it used, or 0 if `most` are too few. */
unsigned scalar_assign_registers(scalar_shader *s, unsigned most);
/* Brings the need toward `limit` half registers. False if nothing more can be spilled. */
bool scalar_spill(scalar_shader *s, unsigned limit);
/* If far more values live through the blocks than the registers could hold, spills those that go
 * far, without the cost of finding their liveness. */
bool scalar_spill_distant(scalar_shader *s);

#endif
