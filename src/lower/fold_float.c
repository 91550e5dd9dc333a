/* Folds of float arithmetic. One that can change a bit needs instructions free of LOWER_EXACT and
 * LOWER_KEEPS_NAN. */
#include "lower/build.h"

#include <math.h>

static bool is_loose(const lower_builder *b, lower_src operand)
{
    return !((b->flags | operand.def->flags) & LOWER_FLOAT_FLAGS);
}

static bool is_number(lower_src src, double number)
{
    uint32_t value;
    return lower_splat_value(src, &value) && lower_float_value(value, src.def->bits) == number;
}

/* Whether a constant keeps its precision: no lane is infinite, NaN, subnormal or zero. */
static bool is_ordinary(lower_src src)
{
    for (unsigned i = 0; i < src.lanes; i++) {
        double size = fabs(lower_float_value(lower_const_lane(src, i), src.def->bits));
        if (!isfinite(size) || size < (src.def->bits == 16 ? 0x1p-14 : 0x1p-126))
            return false;
    }
    return true;
}

/* (x op c) op d is x op (c op d). */
static lower_src join_constants(lower_builder *b, lower_op op, const lower_src *src)
{
    if (src[0].def->op != op || !lower_is_const(src[1]) || !is_loose(b, src[0]) ||
        !lower_is_const(lower_inner(b, src[0], 1)))
        return LOWER_ABSENT;
    lower_src joined = lower_op2(b, op, lower_inner(b, src[0], 1), src[1]);
    if (!is_ordinary(joined))
        return LOWER_ABSENT;
    return lower_op2(b, op, lower_inner(b, src[0], 0), joined);
}

static lower_src fold_add(lower_builder *b, const lower_src *src)
{
    uint32_t value;
    bool is_minus_zero = lower_splat_value(src[1], &value) && value == 1u << (src[1].def->bits - 1);
    if (is_minus_zero || (is_number(src[1], 0) && !(b->flags & LOWER_EXACT)))
        return src[0];
    return LOWER_ABSENT;
}

static lower_src fold_multiply(lower_builder *b, const lower_src *src)
{
    if (is_number(src[1], 1))
        return src[0];
    if (is_number(src[1], -1))
        return lower_op1(b, LOWER_FNEG, src[0]);
    if (is_number(src[1], 0) && is_loose(b, src[1]))
        return src[1];
    if (src[0].def->op == LOWER_FNEG && (src[1].def->op == LOWER_FNEG || lower_is_const(src[1])))
        return lower_op2(b, LOWER_FMUL, lower_inner(b, src[0], 0),
                         lower_op1(b, LOWER_FNEG, src[1]));
    return join_constants(b, LOWER_FMUL, src);
}

static bool is_never_negative(lower_src src)
{
    lower_op op = src.def->op;
    return op == LOWER_FABS || op == LOWER_FSAT || op == LOWER_FEXP2 || op == LOWER_U2F;
}

static lower_src fold_min_max(lower_builder *b, lower_op op, const lower_src *src)
{
    if (lower_same(src[0], src[1]))
        return src[0];
    bool is_min = op == LOWER_FMIN;
    if (!is_number(src[1], is_min))
        return LOWER_ABSENT;
    if (src[0].def->op == LOWER_FSAT)
        return src[0];
    if (!is_loose(b, src[0]))
        return LOWER_ABSENT;
    if (is_never_negative(src[0]))
        return is_min ? lower_op1(b, LOWER_FSAT, src[0]) : src[0];
    if (src[0].def->op == (is_min ? LOWER_FMAX : LOWER_FMIN) &&
        is_number(lower_inner(b, src[0], 1), !is_min))
        return lower_op1(b, LOWER_FSAT, lower_inner(b, src[0], 0));
    return LOWER_ABSENT;
}

static bool is_whole_number(lower_src src)
{
    lower_op op = src.def->op;
    return (op >= LOWER_FSIGN && op <= LOWER_FROUND_EVEN) || op == LOWER_I2F || op == LOWER_U2F;
}

static lower_src fold_narrowing(lower_builder *b, lower_src x)
{
    /* Negation is free on both targets, and on halves it shares the conversion. */
    if (x.def->op == LOWER_FNEG || x.def->op == LOWER_FABS)
        return lower_op1(b, x.def->op, lower_convert(b, LOWER_F2F, 16, lower_inner(b, x, 0)));
    return lower_as_half(b, x, !(b->flags & LOWER_ROUND_ZERO));
}

lower_src lower_fold_float(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    lower_src x = src[0];
    lower_op inner = x.def->op;
    switch (op) {
    case LOWER_FADD: return fold_add(b, src);
    case LOWER_FMUL: return fold_multiply(b, src);
    case LOWER_FMIN:
    case LOWER_FMAX: return fold_min_max(b, op, src);
    case LOWER_FNEG: return inner == LOWER_FNEG ? lower_inner(b, x, 0) : LOWER_ABSENT;
    case LOWER_FABS:
        if (inner == LOWER_FNEG)
            return lower_op1(b, op, lower_inner(b, x, 0));
        return is_never_negative(x) ? x : LOWER_ABSENT;
    case LOWER_FSAT:
        if (inner == LOWER_FMAX && is_number(lower_inner(b, x, 1), 0))
            return lower_op1(b, op, lower_inner(b, x, 0));
        return inner == LOWER_FSAT ? x : LOWER_ABSENT;
    case LOWER_FFLOOR:
    case LOWER_FCEIL:
    case LOWER_FTRUNC:
    case LOWER_FROUND_EVEN: return is_whole_number(x) ? x : LOWER_ABSENT;
    case LOWER_FRCP:
        if (!is_loose(b, x) || (inner != LOWER_FSQRT && inner != LOWER_FRSQ && inner != LOWER_FRCP))
            return LOWER_ABSENT;
        if (inner == LOWER_FRCP)
            return lower_inner(b, x, 0);
        return lower_op1(b, inner == LOWER_FSQRT ? LOWER_FRSQ : LOWER_FSQRT, lower_inner(b, x, 0));
    case LOWER_F2F: return bits == 16 ? fold_narrowing(b, x) : LOWER_ABSENT;
    default: return LOWER_ABSENT;
    }
}
