/* What the two halves of the constant folder share. */
#ifndef HONE_OPT_FOLD_CONSTANTS_H
#define HONE_OPT_FOLD_CONSTANTS_H

#include "arith/ops.h"
#include "opt/builder.h"

/* A scalar, a vector, or a matrix column after column. */
typedef struct opt_constant {
    uint64_t lanes[IR_MAX_LANES];
    unsigned rows, columns, bits;
} opt_constant;

/* Products, geometry and packing. `result` comes with its shape. False for any other opcode, for
 * operands of the wrong shape, and where the result is undefined. */
bool opt_evaluate_vector_op(arith_float_status *status, spv_op op, unsigned count,
                            const opt_constant *in, opt_constant *result);

#endif
