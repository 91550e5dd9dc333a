/* Lets things whose lives do not overlap share a place in memory. */
#ifndef HONE_LOWER_INTERVALS_H
#define HONE_LOWER_INTERVALS_H

#include "util/arena.h"

typedef struct lower_interval {
    uint64_t from, to; /* inclusive */
    uint32_t size;
    uint32_t owner; /* the caller's name for it, unique */
    uint64_t start; /* the result */
} lower_interval;

/* Places the intervals from `start` on, and returns where they end. Only those of one size share.
 * Changes their order. */
uint64_t lower_place_intervals(util_arena *scratch, lower_interval *intervals, uint32_t count,
                               uint64_t start);

#endif
