/* Where each resource's descriptors lie, on a GPU that has a table for each set. */
#ifndef HONE_LOWER_DESCRIPTORS_H
#define HONE_LOWER_DESCRIPTORS_H

#include "lower/lower.h"

/* Element i is at slot + i * stride, a power of two. */
typedef struct lower_descriptors {
    uint32_t table, slot, stride;
} lower_descriptors;

/* By resource; NULL if a table would need over `most_slots`. Sets past `last_table` share that.
 * `pairs` has a bit for each lower_resource_kind that takes two slots. */
const lower_descriptors *lower_lay_out_descriptors(const lower_shader *shader, uint32_t last_table,
                                                   uint32_t most_slots, unsigned pairs);

#endif
