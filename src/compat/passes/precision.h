/* What the two passes on RelaxedPrecision share. */
#ifndef HONE_COMPAT_PASSES_PRECISION_H
#define HONE_COMPAT_PASSES_PRECISION_H

#include "compat/passes.h"

typedef enum compat_float_role {
    COMPAT_OTHER,
    COMPAT_MOVES, /* takes floats apart, puts them together or picks among them */
    COMPAT_COMPUTES,
    COMPAT_COMPARES,
    COMPAT_FETCHES /* gives floats whose width is not the instruction's to choose */
} compat_float_role;

compat_float_role compat_float_role_of(spv_op op);

/* Of a float, or a vector or matrix of them; else 0. */
static inline unsigned compat_float_bits(const ir_type *type)
{
    const ir_type *column = type && type->op == OP_TypeMatrix ? type->element : type;
    return column && column->kind == IR_FLOAT ? column->bits : 0;
}

#endif
