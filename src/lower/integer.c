/* Division, wide products and bit fields of 32-bit integers, from what every target has. */
#include "lower/meaning.h"

/* Below this a quotient in floats, with a reciprocal a few ulps off, still rounds down right. */
#define FLOAT_DIVISION_LIMIT (1u << 19)
/* Just under 2^32, so that an inexact conversion and reciprocal cannot overshoot 2^32 / y. */
#define RECIPROCAL_SCALE 4294965248.0

lower_src lower_bool_to_int(lower_builder *b, lower_src condition)
{
    return lower_select(b, condition, lower_int(b, 32, 1), lower_int(b, 32, 0));
}

lower_src lower_extend_sign(lower_builder *b, lower_src x, unsigned from_bits)
{
    unsigned spare = x.def->bits - from_bits;
    return lower_opi(b, LOWER_ISHR, lower_opi(b, LOWER_ISHL, x, spare), spare);
}

/* x * y + z, where the caller knows that x and y have at most 16 bits. */
static lower_src multiply_add(lower_builder *b, lower_src x, lower_src y, lower_src z)
{
    return lower_op2(b, LOWER_IADD, lower_op2(b, LOWER_IMUL, x, y), z);
}

lower_src lower_mul_high(lower_builder *b, lower_src x, lower_src y, bool is_signed)
{
    if (b->options->has_mul_high)
        return lower_op2(b, is_signed ? LOWER_IMUL_HIGH : LOWER_UMUL_HIGH, x, y);
    lower_src x_low = lower_opi(b, LOWER_IAND, x, 0xffff), x_high = lower_opi(b, LOWER_USHR, x, 16);
    lower_src y_low = lower_opi(b, LOWER_IAND, y, 0xffff), y_high = lower_opi(b, LOWER_USHR, y, 16);
    lower_src low = lower_op2(b, LOWER_IMUL, x_low, y_low);
    lower_src first = multiply_add(b, x_high, y_low, lower_opi(b, LOWER_USHR, low, 16));
    lower_src second = multiply_add(b, x_low, y_high, lower_opi(b, LOWER_IAND, first, 0xffff));
    lower_src high = multiply_add(b, x_high, y_high, lower_opi(b, LOWER_USHR, first, 16));
    high = lower_op2(b, LOWER_IADD, high, lower_opi(b, LOWER_USHR, second, 16));
    for (unsigned i = 0; is_signed && i < 2; i++) {
        lower_src sign = lower_opi(b, LOWER_ISHR, i ? y : x, 31);
        high = lower_op2(b, LOWER_ISUB, high, lower_op2(b, LOWER_IAND, sign, i ? x : y));
    }
    return high;
}

/* Multiplies by 2^shift / divisor, rounded up, with the least shift at which the error cannot
 * reach the next quotient (Granlund and Montgomery, 1994). */
static lower_src divide_by_constant(lower_builder *b, lower_src x, uint32_t divisor)
{
    uint64_t greatest = x.def->ones;
    unsigned width = 32 - __builtin_clz(divisor);
    if (!(divisor & (divisor - 1)))
        return lower_opi(b, LOWER_USHR, x, width - 1);
    for (unsigned shift = width; shift < 32 + width; shift++) {
        uint64_t power = (uint64_t)1 << shift, factor = power / divisor + 1;
        if ((factor * divisor - power) * greatest >= power)
            continue;
        if (shift < 32 && !(factor * greatest >> 32))
            return lower_opi(b, LOWER_USHR, lower_opi(b, LOWER_IMUL, x, (uint32_t)factor), shift);
        if (shift >= 32) {
            lower_src high = lower_mul_high(b, x, lower_int(b, 32, (uint32_t)factor), false);
            return lower_opi(b, LOWER_USHR, high, shift - 32);
        }
    }
    /* The factor needs 33 bits, so its top bit is added in by halves. */
    uint64_t factor = ((((uint64_t)1 << width) - divisor) << 32) / divisor + 1;
    lower_src high = lower_mul_high(b, x, lower_int(b, 32, (uint32_t)factor), false);
    lower_src half = lower_opi(b, LOWER_USHR, lower_op2(b, LOWER_ISUB, x, high), 1);
    return lower_opi(b, LOWER_USHR, lower_op2(b, LOWER_IADD, half, high), width - 1);
}

static lower_src remainder_of(lower_builder *b, lower_src x, lower_src y, lower_src quotient)
{
    return lower_op2(b, LOWER_ISUB, x, lower_op2(b, LOWER_IMUL, quotient, y));
}

/* One Newton step on a float's estimate of 2^32 / y leaves a quotient at most 2 too small. */
static lower_src divide_by_variable(lower_builder *b, lower_src x, lower_src y,
                                    bool wants_remainder)
{
    lower_src inverse = lower_op1(b, LOWER_FRCP, lower_convert(b, LOWER_U2F, 32, y));
    if (x.def->ones < FLOAT_DIVISION_LIMIT) {
        lower_src middle = lower_opf(b, LOWER_FADD, lower_convert(b, LOWER_U2F, 32, x), 0.5);
        lower_src quotient =
            lower_convert(b, LOWER_F2U, 32, lower_op2(b, LOWER_FMUL, middle, inverse));
        return wants_remainder ? remainder_of(b, x, y, quotient) : quotient;
    }
    inverse = lower_convert(b, LOWER_F2U, 32, lower_opf(b, LOWER_FMUL, inverse, RECIPROCAL_SCALE));
    lower_src error = lower_op2(b, LOWER_IMUL, inverse, lower_ineg(b, y));
    inverse = lower_op2(b, LOWER_IADD, inverse, lower_mul_high(b, inverse, error, false));
    lower_src quotient = lower_mul_high(b, x, inverse, false);
    lower_src remainder = remainder_of(b, x, y, quotient);
    for (unsigned i = 0; i < 2; i++) {
        quotient = lower_op2(b, LOWER_IADD, quotient,
                             lower_bool_to_int(b, lower_op2(b, LOWER_UGE, remainder, y)));
        remainder = lower_op2(b, LOWER_UMIN, remainder, lower_op2(b, LOWER_ISUB, remainder, y));
    }
    return wants_remainder ? remainder : quotient;
}

lower_src lower_udiv(lower_builder *b, lower_src x, lower_src y, bool wants_remainder)
{
    x = lower_resolve(b, x);
    y = lower_resolve(b, y);
    lower_src simpler = lower_try_rules(b, wants_remainder ? ARITH_UMOD : ARITH_UDIV, x, y);
    if (simpler.def)
        return simpler;
    uint32_t divisor;
    if (lower_splat_value(y, &divisor)) {
        if (!divisor)
            return y; /* undefined */
        lower_src quotient = divide_by_constant(b, x, divisor);
        return wants_remainder ? remainder_of(b, x, y, quotient) : quotient;
    }
    if (lower_is_const(y)) {
        lower_src lanes[4];
        for (unsigned i = 0; i < y.lanes; i++)
            lanes[i] = lower_udiv(b, lower_lane(x, i), lower_lane(y, i), wants_remainder);
        return lower_gather(b, y.lanes, lanes);
    }
    uint16_t saved = b->flags;
    b->flags = LOWER_FLOAT_FLAGS;
    lower_src result = divide_by_variable(b, x, y, wants_remainder);
    b->flags = saved;
    return result;
}

static lower_src negate_if_negative(lower_builder *b, lower_src x, lower_src sign)
{
    lower_src is_negative = lower_opi(b, LOWER_ILT, sign, 0);
    return lower_select(b, is_negative, lower_ineg(b, x), x);
}

lower_src lower_sdiv(lower_builder *b, spv_op op, lower_src x, lower_src y)
{
    lower_src simpler = op == OP_SMod ? lower_try_rules(b, ARITH_IMOD, x, y) : LOWER_ABSENT;
    if (simpler.def)
        return simpler;
    lower_src x_size = lower_op1(b, LOWER_IABS, x), y_size = lower_op1(b, LOWER_IABS, y);
    lower_src size = lower_udiv(b, x_size, y_size, op != OP_SDiv);
    lower_src signs = y.def->ones >> 31 ? lower_op2(b, LOWER_IXOR, x, y) : x;
    if (op == OP_SDiv)
        return negate_if_negative(b, size, signs);
    lower_src remainder = negate_if_negative(b, size, x);
    if (op == OP_SRem)
        return remainder;
    lower_src signs_differ = lower_opi(b, LOWER_ILT, signs, 0);
    lower_src wraps = lower_op2(b, LOWER_IAND, signs_differ, lower_opi(b, LOWER_INE, size, 0));
    return lower_select(b, wraps, lower_op2(b, LOWER_IADD, remainder, y), remainder);
}

/* Shifts are modulo 32, so a field of no bits needs a case of its own. */
static lower_src unless_empty(lower_builder *b, lower_src count, lower_src value)
{
    return lower_select(b, lower_opi(b, LOWER_IEQ, count, 0), lower_int(b, 32, 0), value);
}

static lower_src field_mask(lower_builder *b, lower_src count)
{
    lower_src mask = lower_op2(b, LOWER_USHR, lower_int(b, 32, UINT32_MAX), lower_ineg(b, count));
    return unless_empty(b, count, mask);
}

lower_src lower_extract_bits(lower_builder *b, lower_src x, lower_src offset, lower_src count,
                             bool is_signed)
{
    if (!is_signed) {
        lower_src mask = field_mask(b, count);
        return lower_op2(b, LOWER_IAND, lower_op2(b, LOWER_USHR, x, offset), mask);
    }
    lower_src spare = lower_ineg(b, count);
    lower_src top = lower_op2(b, LOWER_ISHL, x, lower_op2(b, LOWER_ISUB, spare, offset));
    return unless_empty(b, count, lower_op2(b, LOWER_ISHR, top, spare));
}

lower_src lower_insert_bits(lower_builder *b, lower_src x, lower_src field, lower_src offset,
                            lower_src count)
{
    lower_src mask = lower_op2(b, LOWER_ISHL, field_mask(b, count), offset);
    lower_src kept = lower_op2(b, LOWER_IAND, x, lower_op1(b, LOWER_INOT, mask));
    lower_src added = lower_op2(b, LOWER_IAND, lower_op2(b, LOWER_ISHL, field, offset), mask);
    return lower_op2(b, LOWER_IOR, kept, added);
}

lower_src lower_reverse_bits(lower_builder *b, lower_src x)
{
    static const uint32_t low_halves[] = {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0xffff};
    if (b->options->has_bit_reverse)
        return lower_op1(b, LOWER_BIT_REVERSE, x);
    for (unsigned i = 0; i < UTIL_COUNT(low_halves); i++) {
        lower_src up = lower_opi(b, LOWER_IAND, x, low_halves[i]);
        up = lower_opi(b, LOWER_ISHL, up, 1u << i);
        lower_src down = lower_opi(b, LOWER_USHR, x, 1u << i);
        x = lower_op2(b, LOWER_IOR, up, lower_opi(b, LOWER_IAND, down, low_halves[i]));
    }
    return x;
}

lower_src lower_find_msb(lower_builder *b, lower_src x)
{
    lower_src zeros = lower_op1(b, LOWER_CLZ, x);
    if (b->options->clz_of_zero > 32)
        zeros = lower_opi(b, LOWER_UMIN, zeros, 32);
    return lower_op2(b, LOWER_ISUB, lower_int(b, 32, 31), zeros);
}
