/* What the two passes on RelaxedPrecision share. */
#ifndef HONE_TRANSFORM_PRECISION_H
#define HONE_TRANSFORM_PRECISION_H

#include "transform/transform.h"

typedef enum transform_float_role {
    TRANSFORM_OTHER,
    TRANSFORM_MOVES, /* takes floats apart, puts them together or picks among them */
    TRANSFORM_COMPUTES,
    TRANSFORM_COMPARES,
    TRANSFORM_FETCHES /* gives floats whose width is not the instruction's to choose */
} transform_float_role;

transform_float_role transform_float_role_of(spv_op op);

/* Of a float, or a vector or matrix of them; else 0. */
static inline unsigned transform_float_bits(const ir_type *type)
{
    const ir_type *column = type && type->op == OP_TypeMatrix ? type->element : type;
    return column && column->kind == IR_FLOAT ? column->bits : 0;
}

#endif
