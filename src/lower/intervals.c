/* Each interval, in the order of starting, inherits the place of the first that has ended. */
#include "lower/intervals.h"

#include <stdlib.h>

static int order(const lower_interval *x, uint64_t x_key, const lower_interval *y, uint64_t y_key)
{
    if (x->size != y->size)
        return x->size < y->size ? -1 : 1;
    if (x_key != y_key)
        return x_key < y_key ? -1 : 1;
    return (x->owner > y->owner) - (x->owner < y->owner);
}

static int compare_starts(const void *a, const void *b)
{
    const lower_interval *x = a, *y = b;
    return order(x, x->from, y, y->from);
}

static int compare_ends(const void *a, const void *b)
{
    const lower_interval *x = *(lower_interval *const *)a, *y = *(lower_interval *const *)b;
    return order(x, x->to, y, y->to);
}

uint64_t lower_place_intervals(util_arena *scratch, lower_interval *intervals, uint32_t count,
                               uint64_t start)
{
    if (!count)
        return start;
    qsort(intervals, count, sizeof *intervals, compare_starts);
    lower_interval **by_end = UTIL_NEW_RAW(scratch, lower_interval *, count);
    for (uint32_t i = 0; i < count; i++)
        by_end[i] = &intervals[i];
    qsort(by_end, count, sizeof(lower_interval *), compare_ends);
    for (uint32_t i = 0, ended = 0; i < count; i++) {
        lower_interval *next = &intervals[i];
        if (by_end[ended]->size != next->size)
            ended = i;
        if (by_end[ended]->to < next->from) {
            next->start = by_end[ended++]->start;
        } else {
            next->start = start;
            start += next->size;
        }
    }
    return start;
}
