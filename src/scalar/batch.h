/* An order for a block's nodes, with the registers that it needs at each step. A node may run ahead
 * of its turn if every step that it overtakes has room for it, so the need never passes the limit
 * and there is always a way on. */
#ifndef HONE_SCALAR_BATCH_H
#define HONE_SCALAR_BATCH_H

#include "scalar/dag.h"

typedef struct scalar_plan {
    uint32_t *order; /* the nodes' numbers in the DAG */
    int *need;       /* by step, in half registers */
    bool is_cramped; /* the limit has held something back */
} scalar_plan;

/* The DAG's own order, but with slow nodes, and what they need, ahead of the waits for earlier
 * ones. In the scratch arena. */
scalar_plan scalar_plan_batches(const scalar_dag *dag, scalar_tally *tally, int limit);

#endif
