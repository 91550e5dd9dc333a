/* Runs the lowered form beside the reference interpreter, so that the lowering is tested without a
 * back end. It also checks what the lowering claims: known bits, uniformity and ranges. */
#ifndef HONE_TESTS_LOWERED_H
#define HONE_TESTS_LOWERED_H

#include "interp/check.h"
#include "lower/lower.h"

/* The original must be as it was read. */
interp_result test_compare_lowered(const ir_module *original, const lower_shader *shader,
                                   const lower_options *target, const interp_options *options);

#endif
