/* What the two schedulers share: a block's dependences, and a count of the registers in use. */
#ifndef HONE_ADRENO_DAG_H
#define HONE_ADRENO_DAG_H

#include "adreno/machine.h"

typedef struct a6xx_edge {
    uint32_t node;
    uint8_t delay;   /* slots that must lie between */
    uint8_t latency; /* that a sync flag would wait */
} a6xx_edge;

/* Node i's edges are those from start[i] to start[i + 1]. */
typedef struct a6xx_edges {
    UTIL_VEC(a6xx_edge) list;
    uint32_t *start;
} a6xx_edges;

/* Nodes are numbered in the block's order, and the exit, if any, is number `count`. */
typedef struct a6xx_dag {
    a6xx_block *block;
    a6xx_node **nodes;
    uint32_t count;
    a6xx_edges preds, succs;
} a6xx_dag;

#define a6xx_for_edge(edge, edges, i)                                                              \
    for (const a6xx_edge *(edge) = (edges).list.data + (edges).start[i];                           \
         (edge) != (edges).list.data + (edges).start[(i) + 1]; (edge)++)

/* In the scratch arena. Leaves each node's number in its mark. */
a6xx_dag a6xx_build_dag(a6xx_shader *s, a6xx_block *block);
/* The slots that must lie between the producer and this source of the consumer. */
unsigned a6xx_delay(const a6xx_node *producer, const a6xx_node *consumer, unsigned source);

typedef struct a6xx_tally {
    const a6xx_shader *s;
    uint32_t *remaining; /* by value: uses still to come, one more if it is live out; else zero */
    int live;            /* in half registers */
} a6xx_tally;

void a6xx_tally_start(a6xx_tally *tally, const a6xx_block *block);
/* How much running the node next would change `live`. */
int a6xx_tally_growth(const a6xx_tally *tally, const a6xx_node *node);
/* Runs it, and returns the most that is in use meanwhile. */
int a6xx_tally_run(a6xx_tally *tally, const a6xx_node *node);
/* After all the block's nodes have run. */
void a6xx_tally_finish(a6xx_tally *tally, const a6xx_block *block);

#endif
