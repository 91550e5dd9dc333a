/* Folds of selects, comparisons, bools and conversions. The optimizer has done the algebra, so the
 * folds of lowering only clear up what its own expansions leave. */
#include "lower/build.h"

static bool is_comparison(lower_op op)
{
    return op >= LOWER_FEQ && op <= LOWER_UGE;
}

static lower_src fold_select(lower_builder *b, unsigned bits, const lower_src *src)
{
    uint32_t value;
    if (lower_splat_value(src[0], &value))
        return src[value ? 1 : 2];
    if (lower_same(src[1], src[2]))
        return src[1];
    if (lower_is_const(src[0])) {
        lower_src lanes[4];
        for (unsigned i = 0; i < src[0].lanes; i++)
            lanes[i] = lower_lane(src[lower_const_lane(src[0], i) ? 1 : 2], i);
        return lower_gather(b, src[0].lanes, lanes);
    }
    if (src[0].def->op == LOWER_INOT)
        return lower_select(b, lower_inner(b, src[0], 0), src[2], src[1]);
    for (unsigned side = 1; side <= 2; side++) {
        if (src[side].def->op == LOWER_SELECT && lower_same(lower_inner(b, src[side], 0), src[0])) {
            lower_src taken = lower_inner(b, src[side], side);
            return lower_select(b, src[0], side == 1 ? taken : src[1], side == 2 ? taken : src[2]);
        }
        if (bits == 1 && lower_splat_value(src[side], &value)) {
            lower_src test = value == (side == 1) ? src[0] : lower_op1(b, LOWER_INOT, src[0]);
            return lower_op2(b, value ? LOWER_IOR : LOWER_IAND, test, src[3 - side]);
        }
    }
    return LOWER_ABSENT;
}

static bool selects_constants(lower_builder *b, lower_src src)
{
    return src.def->op == LOWER_SELECT && lower_is_const(lower_inner(b, src, 1)) &&
           lower_is_const(lower_inner(b, src, 2));
}

static bool never_rounds(lower_op op)
{
    return (op >= LOWER_FMIN && op <= LOWER_FROUND_EVEN) || (op >= LOWER_FEQ && op <= LOWER_FGE) ||
           op == LOWER_SELECT;
}

/* An operation on a choice between constants is a choice between its results. The GPU may round
 * otherwise than we do, and whether a branch became a select depends on what else was in it. So an
 * exact operation that rounds is left to the GPU. */
static lower_src fold_into_select(lower_builder *b, lower_op op, unsigned bits,
                                  const lower_src *src)
{
    unsigned count = lower_ops[op].num_srcs, at = count == 2 && lower_is_const(src[0]);
    if ((count == 2 && !lower_is_const(src[1 - at])) || !selects_constants(b, src[at]) ||
        (lower_ops[op].traits & LOWER_CONVERGENT))
        return LOWER_ABSENT;
    if ((b->flags & LOWER_EXACT) && (lower_ops[op].traits & LOWER_FLOAT_ALU) == LOWER_FLOAT_ALU &&
        !never_rounds(op))
        return LOWER_ABSENT;
    lower_src results[2];
    for (unsigned side = 0; side < 2; side++) {
        lower_src operands[3] = {src[0], src[1]};
        operands[at] = lower_inner(b, src[at], 1 + side);
        results[side] = lower_alu(b, op, bits, operands, NULL);
    }
    return lower_select(b, lower_inner(b, src[at], 0), results[0], results[1]);
}

static lower_src fold_not(lower_builder *b, lower_src x)
{
    lower_op op = x.def->op;
    if (op == LOWER_INOT)
        return lower_inner(b, x, 0);
    /* Comparisons are listed in pairs of opposites, but a NaN fails both FLT and FGE. */
    if (!is_comparison(op) || op == LOWER_FLT || op == LOWER_FGE)
        return LOWER_ABSENT;
    uint16_t saved = b->flags;
    b->flags = x.def->flags;
    lower_src left = lower_inner(b, x, 0), right = lower_inner(b, x, 1);
    lower_src result = lower_op2(b, LOWER_FEQ + ((op - LOWER_FEQ) ^ 1), left, right);
    b->flags = saved;
    return result;
}

static lower_src fold_integer_comparison(lower_builder *b, lower_op op, const lower_src *src)
{
    bool holds_if_equal = op == LOWER_IEQ || op == LOWER_IGE || op == LOWER_UGE;
    if (lower_same(src[0], src[1]))
        return lower_int(b, 1, holds_if_equal);
    uint32_t value, ones = src[0].def->ones, sign = 1u << (src[0].def->bits - 1);
    if (!lower_splat_value(src[1], &value))
        return LOWER_ABSENT;
    if (op == LOWER_IEQ || op == LOWER_INE) {
        if (value & ~ones)
            return lower_int(b, 1, !holds_if_equal);
        if (!value && (src[0].def->op == LOWER_ISUB || src[0].def->op == LOWER_IXOR))
            return lower_op2(b, op, lower_inner(b, src[0], 0), lower_inner(b, src[0], 1));
        return LOWER_ABSENT;
    }
    if ((op == LOWER_ILT || op == LOWER_IGE) && ((ones | value) & sign))
        return LOWER_ABSENT;
    if (!value)
        return lower_int(b, 1, holds_if_equal);
    return ones < value ? lower_int(b, 1, !holds_if_equal) : LOWER_ABSENT;
}

static bool is_widened(lower_src src, lower_op op)
{
    return src.def->op == op && src.def->bits == 32;
}

static lower_src fold_conversion(lower_builder *b, lower_op op, unsigned bits, lower_src x)
{
    bool reads_signed = op == LOWER_I2F;
    if (op == LOWER_I2I && !(x.def->ones >> 15))
        return lower_convert(b, LOWER_U2U, bits, x);
    if (op == LOWER_U2U && bits == 16 && (is_widened(x, LOWER_U2U) || is_widened(x, LOWER_I2I)))
        return lower_inner(b, x, 0);
    if (op == LOWER_U2U && bits == 32 && x.def->op == LOWER_U2U)
        return lower_opi(b, LOWER_IAND, lower_inner(b, x, 0), 0xffff);
    if ((op == LOWER_I2F || op == LOWER_U2F) && is_widened(x, LOWER_U2U))
        return lower_convert(b, LOWER_U2F, bits, lower_inner(b, x, 0));
    if (reads_signed && is_widened(x, LOWER_I2I))
        return lower_convert(b, op, bits, lower_inner(b, x, 0));
    if ((op == LOWER_F2I || op == LOWER_F2U) &&
        (x.def->op == LOWER_FTRUNC || is_widened(x, LOWER_F2F)))
        return lower_convert(b, op, bits, lower_inner(b, x, 0));
    return LOWER_ABSENT;
}

lower_src lower_as_half(lower_builder *b, lower_src src, bool may_round)
{
    if (src.def->bits != 32)
        return LOWER_ABSENT;
    lower_src lanes[4];
    for (unsigned i = 0; i < src.lanes; i++) {
        lower_src lane = lower_lane(src, i);
        if (lane.def->op == LOWER_F2F) {
            lanes[i] = lower_inner(b, lane, 0);
        } else if (lane.def->op == LOWER_UNDEF) {
            lanes[i] = lower_undef(b, 16);
        } else if (lower_is_const(lane)) {
            /* The bits may be an integer's, so it is the bits that must come back. */
            uint32_t word = lower_const_lane(lane, 0);
            uint32_t half = lower_float_bits(lower_float_value(word, 32), 16, false);
            bool is_subnormal = !(half & 0x7c00) && (half & 0x3ff);
            if (!may_round &&
                (is_subnormal || lower_float_bits(lower_float_value(half, 16), 32, false) != word))
                return LOWER_ABSENT;
            lanes[i] = lower_int(b, 16, half);
        } else {
            return LOWER_ABSENT;
        }
    }
    return lower_gather(b, src.lanes, lanes);
}

/* Operations that do not round give the same on widened halves as on the halves. */
static lower_src fold_to_half(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    lower_src halves[3] = {src[0]};
    bool has_conversion = false;
    for (unsigned i = op == LOWER_SELECT; i < lower_ops[op].num_srcs; i++) {
        if (src[i].def->op != LOWER_F2F && !lower_is_const(src[i]))
            return LOWER_ABSENT;
        has_conversion |= src[i].def->op == LOWER_F2F;
    }
    for (unsigned i = op == LOWER_SELECT; i < lower_ops[op].num_srcs; i++) {
        halves[i] = has_conversion ? lower_as_half(b, src[i], false) : LOWER_ABSENT;
        if (!halves[i].def)
            return LOWER_ABSENT;
    }
    lower_src result = lower_alu(b, op, bits == 1 ? 1 : 16, halves, NULL);
    return bits == 1 ? result : lower_convert(b, LOWER_F2F, 32, result);
}

lower_src lower_fold(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    lower_src result = op == LOWER_SELECT ? fold_select(b, bits, src) : LOWER_ABSENT;
    if (op == LOWER_SELECT && result.def)
        return result;
    if (op == LOWER_INOT)
        result = fold_not(b, src[0]);
    else if (op >= LOWER_IEQ && op <= LOWER_UGE)
        result = fold_integer_comparison(b, op, src);
    else if (op >= LOWER_I2I)
        result = fold_conversion(b, op, bits, src[0]);
    else if (lower_ops[op].traits & LOWER_READS_FLOAT)
        result = lower_fold_float(b, op, bits, src);
    if (!result.def && op != LOWER_SELECT && !(lower_ops[op].traits & LOWER_READS_FLOAT))
        result = lower_fold_integer(b, op, bits, src);
    if (!result.def && op != LOWER_SELECT && op != LOWER_FNEG)
        result = fold_into_select(b, op, bits, src);
    if (!result.def && never_rounds(op))
        result = fold_to_half(b, op, bits, src);
    return result;
}
