#include "arith/softfloat.h"

/* A finite number other than zero: significand * 2^exponent. */
typedef struct number {
    uint64_t significand;
    int exponent;
    bool negative;
} number;

static int exponent_bias(unsigned bits)
{
    return (int)util_mask(bits - 2 - arith_fraction_bits(bits));
}

static uint64_t with_sign(unsigned bits, bool negative, uint64_t magnitude)
{
    return magnitude | (uint64_t)negative << (bits - 1);
}

static bool is_negative(unsigned bits, uint64_t a)
{
    return a >> (bits - 1);
}

static bool is_zero(unsigned bits, uint64_t a)
{
    return arith_float_abs(bits, a) == 0;
}

static uint64_t quiet_nan(unsigned bits)
{
    return arith_float_infinity(bits) | (uint64_t)1 << (arith_fraction_bits(bits) - 1);
}

/* Moves the leading one of the significand up to bit `top`. */
static number normalize(number n, int top)
{
    int shift = util_leading_zeros64(n.significand) - (63 - top);
    n.significand <<= shift;
    n.exponent -= shift;
    return n;
}

static number unpack(arith_float_status *status, unsigned bits, uint64_t a, int top)
{
    unsigned fraction_bits = arith_fraction_bits(bits);
    int field = (int)(arith_float_abs(bits, a) >> fraction_bits);
    status->denormal |= field == 0;
    number n = {(a & util_mask(fraction_bits)) | (uint64_t)(field != 0) << fraction_bits,
                UTIL_MAX(field, 1) - exponent_bias(bits) - (int)fraction_bits,
                is_negative(bits, a)};
    return normalize(n, top);
}

/* Bits that fall off set the lowest bit, which is all that rounding needs to know of them. */
static uint64_t shift_right_sticky(uint64_t value, int shift)
{
    if (shift >= 64)
        return value != 0;
    return value >> shift | (shift && value << (64 - shift));
}

static uint64_t pack(arith_float_status *status, unsigned bits, number n)
{
    int fraction_bits = (int)arith_fraction_bits(bits), bias = exponent_bias(bits);
    n = normalize(n, 63);
    int field = UTIL_MIN(n.exponent + 63 + bias, 2 * bias + 1);
    int dropped = 63 - fraction_bits;
    if (field < 1) {
        status->denormal = true;
        dropped += 1 - field;
        field = 1;
    }
    uint64_t kept = shift_right_sticky(n.significand, dropped - 2);
    unsigned remainder = kept & 3;
    kept >>= 2;
    kept += remainder == 3 || (remainder == 2 && (kept & 1));
    status->inexact |= remainder != 0;
    /* The leading one, and any carry out of rounding, count up the exponent field. */
    uint64_t magnitude = ((uint64_t)(field - 1) << fraction_bits) + kept;
    if (magnitude >= arith_float_infinity(bits)) {
        status->inexact = status->overflow = true;
        magnitude = arith_float_infinity(bits);
    }
    return with_sign(bits, n.negative, magnitude);
}

uint64_t arith_float_add(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b)
{
    if (arith_float_abs(bits, a) < arith_float_abs(bits, b)) {
        uint64_t larger = b;
        b = a;
        a = larger;
    }
    bool cancels = (a ^ b) == arith_sign_bit(bits);
    if (!arith_float_is_finite(bits, a))
        return cancels || arith_float_is_nan(bits, a) ? quiet_nan(bits) : a;
    status->denormal |= arith_float_is_denormal(bits, a);
    if (cancels)
        return 0;
    if (is_zero(bits, b))
        return a;
    number x = unpack(status, bits, a, 62), y = unpack(status, bits, b, 62);
    uint64_t aligned = shift_right_sticky(y.significand, x.exponent - y.exponent);
    x.significand = x.negative == y.negative ? x.significand + aligned : x.significand - aligned;
    return pack(status, bits, x);
}

uint64_t arith_float_sub(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b)
{
    return arith_float_add(status, bits, a, b ^ arith_sign_bit(bits));
}

/* The high half of the product, with the low half as a sticky bit. */
static uint64_t multiply_sticky(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t first = a_high * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * b_high + (uint32_t)first;
    return (a_high * b_high + (first >> 32) + (second >> 32)) | (a * b != 0);
}

/* A product or a quotient that its operands' kinds make infinite, zero, or both at once. */
static uint64_t special_product(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b,
                                bool infinite, bool zero)
{
    status->denormal |= arith_float_is_denormal(bits, a) || arith_float_is_denormal(bits, b);
    if ((infinite && zero) || arith_float_is_nan(bits, a) || arith_float_is_nan(bits, b))
        return quiet_nan(bits);
    return with_sign(bits, is_negative(bits, a ^ b), infinite ? arith_float_infinity(bits) : 0);
}

uint64_t arith_float_mul(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b)
{
    bool infinite = !arith_float_is_finite(bits, a) || !arith_float_is_finite(bits, b);
    bool zero = is_zero(bits, a) || is_zero(bits, b);
    if (infinite || zero)
        return special_product(status, bits, a, b, infinite, zero);
    number x = unpack(status, bits, a, 63), y = unpack(status, bits, b, 63);
    return pack(status, bits,
                (number){multiply_sticky(x.significand, y.significand),
                         x.exponent + y.exponent + 64, x.negative != y.negative});
}

uint64_t arith_float_div(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b)
{
    bool infinite = !arith_float_is_finite(bits, a) || is_zero(bits, b);
    bool zero = is_zero(bits, a) || !arith_float_is_finite(bits, b);
    if (infinite || zero)
        return special_product(status, bits, a, b, infinite, zero);
    number x = unpack(status, bits, a, 62), y = unpack(status, bits, b, 62);
    int digits = (int)arith_fraction_bits(bits) + 4;
    uint64_t quotient = 0, remainder = x.significand;
    for (int i = 0; i < digits; i++) {
        bool fits = remainder >= y.significand;
        remainder = (remainder - (fits ? y.significand : 0)) << 1;
        quotient = quotient << 1 | fits;
    }
    return pack(status, bits,
                (number){quotient | (remainder != 0), x.exponent - y.exponent - (digits - 1),
                         x.negative != y.negative});
}

uint64_t arith_float_sqrt(arith_float_status *status, unsigned bits, uint64_t a)
{
    if (is_zero(bits, a) || a == arith_float_infinity(bits))
        return a;
    if (a > arith_float_infinity(bits))
        return quiet_nan(bits);
    number x = unpack(status, bits, a, 62);
    if (x.exponent & 1)
        x = normalize(x, 63);
    int digits = (int)arith_fraction_bits(bits) + 4;
    uint64_t root = 0, remainder = 0;
    for (int i = 0; i < digits; i++) {
        remainder = remainder << 2 | x.significand >> 62;
        x.significand <<= 2;
        uint64_t trial = root << 2 | 1;
        bool fits = remainder >= trial;
        remainder -= fits ? trial : 0;
        root = root << 1 | fits;
    }
    return pack(status, bits,
                (number){root | (remainder != 0), x.exponent / 2 + 32 - digits, false});
}

uint64_t arith_float_scale(arith_float_status *status, unsigned bits, uint64_t a, int power)
{
    if (is_zero(bits, a) || !arith_float_is_finite(bits, a))
        return a;
    number x = unpack(status, bits, a, 63);
    x.exponent += power;
    return pack(status, bits, x);
}

uint64_t arith_float_round(unsigned bits, uint64_t a, arith_rounding rounding)
{
    int fraction_bits = (int)arith_fraction_bits(bits);
    uint64_t magnitude = arith_float_abs(bits, a), one = arith_float_one(bits);
    int power = (int)(magnitude >> fraction_bits) - exponent_bias(bits);
    if (power >= fraction_bits || magnitude == 0)
        return a;
    bool negative = is_negative(bits, a);
    bool away = rounding == (negative ? ARITH_DOWNWARD : ARITH_UPWARD);
    bool nearest = rounding == ARITH_TO_NEAREST_EVEN;
    if (power < 0) {
        uint64_t half = one - ((uint64_t)1 << fraction_bits);
        return with_sign(bits, negative, away || (nearest && magnitude > half) ? one : 0);
    }
    uint64_t unit = (uint64_t)1 << (fraction_bits - power);
    if (away)
        magnitude += unit - 1;
    else if (nearest)
        magnitude += unit / 2 - !(magnitude & unit);
    return with_sign(bits, negative, magnitude & ~(unit - 1));
}

uint64_t arith_float_convert(arith_float_status *status, unsigned to, unsigned from, uint64_t a)
{
    if (arith_float_is_nan(from, a))
        return quiet_nan(to);
    if (is_zero(from, a) || !arith_float_is_finite(from, a))
        return with_sign(to, is_negative(from, a), is_zero(from, a) ? 0 : arith_float_infinity(to));
    return pack(status, to, unpack(status, from, a, 63));
}

uint64_t arith_float_from_integer(arith_float_status *status, unsigned bits, bool negative,
                                  uint64_t magnitude)
{
    return magnitude ? pack(status, bits, (number){magnitude, 0, negative}) : 0;
}

bool arith_float_to_integer(unsigned bits, uint64_t a, uint64_t *magnitude)
{
    *magnitude = 0;
    if (arith_float_abs(bits, a) < arith_float_one(bits))
        return true;
    number x = unpack(&(arith_float_status){0}, bits, a, 63);
    if (x.exponent > 0 || !arith_float_is_finite(bits, a))
        return false;
    *magnitude = x.significand >> -x.exponent;
    return true;
}
