/* Where values are live. */
#ifndef HONE_SCALAR_LIVENESS_H
#define HONE_SCALAR_LIVENESS_H

#include "scalar/scalar.h"

void scalar_find_liveness(scalar_shader *s);

/* Live ranges, over positions that count two for each node: reading, then writing. */

typedef struct scalar_span {
    uint32_t from, to; /* inclusive */
    uint32_t next;     /* the value's next span, further on; 0 is none */
} scalar_span;

typedef struct scalar_lifetimes {
    UTIL_VEC(scalar_span) spans;
    uint32_t *first;     /* by value; the spans of a web are with its root */
    uint32_t *parent;    /* by value, toward that root */
    uint32_t *block_end; /* by block: where the copies for phis happen */
    uint32_t positions;
} scalar_lifetimes;

/* In the scratch arena. Needs scalar_find_liveness. */
scalar_lifetimes scalar_find_lifetimes(scalar_shader *s);
/* The half registers in use at each position. */
int *scalar_find_pressure(scalar_shader *s, const scalar_lifetimes *l);

/* A web is values that are never live together and share a place. Each starts in its own. */
uint32_t scalar_web_of(const scalar_lifetimes *l, uint32_t value);
bool scalar_webs_overlap(const scalar_lifetimes *l, uint32_t web, uint32_t other);
void scalar_merge_webs(scalar_lifetimes *l, uint32_t into, uint32_t other);

#endif
