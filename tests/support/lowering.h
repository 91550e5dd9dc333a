/* Two sets of options that between them reach every path of the lowering. */
#ifndef HONE_TESTS_LOWERING_H
#define HONE_TESTS_LOWERING_H

#include "lower/lower.h"

static inline lower_options test_scalar_target(void)
{
    return (lower_options){.target = "the scalar target",
                           .scalar = true,
                           .relaxed_to_half = true,
                           .inputs_first = true,
                           .derive_global_id = true,
                           .has_fsign = true,
                           .has_mul24 = true,
                           .has_bit_reverse = true,
                           .has_projection = true,
                           .allow_int8 = true,
                           .allow_16bit = true,
                           .allow_int64 = true,
                           .allow_addresses = true,
                           .allow_descriptor_indexing = true,
                           .subgroup_size = 1,
                           .angles = LOWER_RADIANS_REDUCED,
                           .clz_of_zero = UINT32_MAX,
                           .max_shift = {4, 2, 4, 2},
                           .max_select_elements = 8,
                           .max_flatten_cost = 16};
}

static inline lower_options test_vector_target(void)
{
    return (lower_options){.target = "the vector target",
                           .relaxed_to_half = true,
                           .has_mul_high = true,
                           .allow_int8 = true,
                           .allow_16bit = true,
                           .allow_int64 = true,
                           .angles = LOWER_HALF_TURNS,
                           .max_shift = {4, 4, 4, 7, 0, 7, 7},
                           .max_flatten_cost = 32};
}

#endif
