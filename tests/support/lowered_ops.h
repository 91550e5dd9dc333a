#ifndef HONE_TESTS_LOWERED_OPS_H
#define HONE_TESTS_LOWERED_OPS_H

#include "lower/lower.h"

/* One lane of a lanewise operation on operands of `src_bits`. */
uint32_t test_lowered_op(const lower_options *options, lower_op op, unsigned flags, unsigned bits,
                         unsigned src_bits, const uint32_t *operands);

#endif
