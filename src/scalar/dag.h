/* What the two schedulers share: a block's dependences, and a count of the registers in use. */
#ifndef HONE_SCALAR_DAG_H
#define HONE_SCALAR_DAG_H

#include "scalar/fit.h"

typedef struct scalar_edge {
    uint32_t node;
    uint8_t delay;   /* slots that must lie between */
    uint8_t latency; /* that a wait for the result would take */
} scalar_edge;

/* Node i's edges are those from start[i] to start[i + 1]. */
typedef struct scalar_edges {
    UTIL_VEC(scalar_edge) list;
    uint32_t *start;
} scalar_edges;

/* Nodes are numbered in the block's order, and the exit, if any, is number `count`. */
typedef struct scalar_dag {
    scalar_block *block;
    scalar_node **nodes;
    scalar_timing *timings;
    uint32_t count;
    scalar_edges preds, succs;
} scalar_dag;

#define scalar_for_edge(edge, edges, i)                                                            \
    for (const scalar_edge *(edge) = (edges).list.data + (edges).start[i];                         \
         (edge) != (edges).list.data + (edges).start[(i) + 1]; (edge)++)

/* In the scratch arena. Leaves each node's number in its mark. */
scalar_dag scalar_build_dag(scalar_shader *s, scalar_block *block);

static inline unsigned scalar_delay(const scalar_shader *s, const scalar_node *producer,
                                    const scalar_node *consumer, unsigned source)
{
    return s->target->delay ? s->target->delay(s, producer, consumer, source) : 0;
}

typedef struct scalar_tally {
    const scalar_shader *s;
    uint32_t *remaining; /* by value: uses still to come, one more if it is live out; else zero */
    int live;            /* in half registers */
} scalar_tally;

void scalar_tally_start(scalar_tally *tally, const scalar_block *block);
/* How much running the node next would change `live`. */
int scalar_tally_growth(const scalar_tally *tally, const scalar_node *node);
/* Runs it, and returns the most that is in use meanwhile. */
int scalar_tally_run(scalar_tally *tally, const scalar_node *node);
/* Takes back a run, but for `live`. */
void scalar_tally_restore_uses(scalar_tally *tally, const scalar_node *node);
/* After all the block's nodes have run. */
void scalar_tally_finish(scalar_tally *tally, const scalar_block *block);

#endif
