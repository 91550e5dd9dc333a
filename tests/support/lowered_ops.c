/* What the lowered form's lanewise operations compute, on the host's own arithmetic, so that it
 * shares nothing with the evaluator and the rules that it tests. */
#include "support/lowered_ops.h"

#include "lower/build.h"
#include "util/half.h"

#include <math.h>

static double float_value(uint32_t value, unsigned bits)
{
    return util_float_of(bits == 16 ? util_half_to_single(value) : value);
}

static uint32_t float_bits(double value, unsigned bits, bool toward_zero)
{
    /* Hosts disagree on the sign of a NaN that they make. */
    uint32_t single = isnan(value) ? 0x7fc00000u : util_bits_of((float)value);
    return bits == 16 ? util_single_to_half(single, toward_zero) : single;
}

static double round_to_even(double value)
{
    double rounded = round(value);
    return fabs(rounded - value) == 0.5 ? 2 * round(value / 2) : rounded;
}

/* A double holds sums and products of floats well enough that rounding twice does no harm. */
static double evaluate_float(const lower_options *options, lower_op op, double x, double y)
{
    double radians = options->angles == LOWER_HALF_TURNS ? x * LOWER_PI : x;
    switch (op) {
    case LOWER_FADD: return x + y;
    case LOWER_FMUL: return x * y;
    case LOWER_FMIN: return isnan(x) || y < x || (y == x && signbit(y)) ? y : x;
    case LOWER_FMAX: return isnan(x) || y > x || (y == x && !signbit(y)) ? y : x;
    case LOWER_FSAT: return x > 0 ? UTIL_MIN(x, 1) : 0;
    case LOWER_FSIGN: return (x > 0) - (x < 0);
    case LOWER_FFLOOR: return floor(x);
    case LOWER_FCEIL: return ceil(x);
    case LOWER_FTRUNC: return trunc(x);
    case LOWER_FROUND_EVEN: return round_to_even(x);
    case LOWER_FRCP: return 1 / x;
    case LOWER_FRSQ: return 1 / sqrt(x);
    case LOWER_FSQRT: return sqrt(x);
    case LOWER_FEXP2: return exp2(x);
    case LOWER_FLOG2: return log2(x);
    case LOWER_FSIN: return sin(radians);
    case LOWER_FCOS: return cos(radians);
    case LOWER_F2F: return x;
    default: return 0; /* a derivative */
    }
}

static uint32_t saturate(double value, double least, double greatest)
{
    return isnan(value) ? 0 : (uint32_t)(int64_t)fmin(fmax(value, least), greatest);
}

static uint32_t reverse(uint32_t value)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < 32; i++)
        result |= (value >> i & 1) << (31 - i);
    return result;
}

static uint32_t evaluate_integer(const lower_options *options, lower_op op, unsigned bits,
                                 const uint32_t *operands)
{
    uint32_t x = operands[0], y = operands[1], count = y & (bits - 1);
    int64_t signed_x = util_sign_extend(x, bits), signed_y = util_sign_extend(y, bits);
    switch (op) {
    case LOWER_IADD: return x + y;
    case LOWER_ISUB: return x - y;
    case LOWER_IMUL: return x * y;
    case LOWER_IMUL24: return (uint32_t)(util_sign_extend(x, 24) * util_sign_extend(y, 24));
    case LOWER_UMUL_HIGH: return (uint32_t)((uint64_t)x * y >> 32);
    case LOWER_IMUL_HIGH: return (uint32_t)((uint64_t)(signed_x * signed_y) >> 32);
    case LOWER_IMIN: return signed_x < signed_y ? x : y;
    case LOWER_IMAX: return signed_x > signed_y ? x : y;
    case LOWER_UMIN: return UTIL_MIN(x, y);
    case LOWER_UMAX: return UTIL_MAX(x, y);
    case LOWER_IABS: return signed_x < 0 ? 0 - x : x;
    case LOWER_ISHL: return x << count;
    case LOWER_ISHR: return (uint32_t)((uint64_t)signed_x >> count);
    case LOWER_USHR: return x >> count;
    case LOWER_IAND: return x & y;
    case LOWER_IOR: return x | y;
    case LOWER_IXOR: return x ^ y;
    case LOWER_INOT: return ~x;
    case LOWER_SELECT: return x ? y : operands[2];
    case LOWER_CLZ: return x ? (uint32_t)__builtin_clz(x) : UTIL_MAX(options->clz_of_zero, 32);
    case LOWER_BIT_COUNT: return (uint32_t)__builtin_popcount(x);
    case LOWER_BIT_REVERSE: return reverse(x);
    case LOWER_IEQ: return x == y;
    case LOWER_INE: return x != y;
    case LOWER_ILT: return signed_x < signed_y;
    case LOWER_IGE: return signed_x >= signed_y;
    case LOWER_ULT: return x < y;
    case LOWER_UGE: return x >= y;
    case LOWER_I2I: return (uint32_t)signed_x;
    default: return x; /* U2U */
    }
}

uint32_t test_lowered_op(const lower_options *options, lower_op op, unsigned flags, unsigned bits,
                         unsigned src_bits, const uint32_t *operands)
{
    uint32_t all = lower_all_ones(bits), sign = all / 2 + 1;
    if (op == LOWER_I2F)
        return float_bits((double)util_sign_extend(operands[0], src_bits), bits, false);
    if (op == LOWER_U2F)
        return float_bits(operands[0], bits, false);
    if (!(lower_ops[op].traits & LOWER_READS_FLOAT))
        return evaluate_integer(options, op, src_bits, operands) & all;

    double x = float_value(operands[0], src_bits);
    double y = float_value(operands[1], src_bits);
    switch (op) {
    case LOWER_FNEG: return operands[0] ^ sign;
    case LOWER_FABS: return operands[0] & ~sign;
    case LOWER_FEQ: return x == y;
    case LOWER_FNE: return x != y;
    case LOWER_FLT: return x < y;
    case LOWER_FGE: return x >= y;
    case LOWER_F2I: return saturate(x, -(double)sign, sign - 1) & all;
    case LOWER_F2U: return saturate(x, 0, all);
    default: return float_bits(evaluate_float(options, op, x, y), bits, flags & LOWER_ROUND_ZERO);
    }
}
