/* IEEE 754 arithmetic on the bits of 16-, 32- and 64-bit floats, in integers alone, so that no
 * result depends on the host. Rounding is to nearest, ties to even. */
#ifndef HONE_ARITH_SOFTFLOAT_H
#define HONE_ARITH_SOFTFLOAT_H

#include "util/bitset.h"

/* What happened on the way to a result. Operations only ever set these. */
typedef struct arith_float_status {
    bool inexact;     /* another rounding mode could give another result */
    bool denormal;    /* flushing could give another result */
    bool overflow;    /* finite operands gave infinity */
    bool approximate; /* a GPU need not match this result bit for bit */
} arith_float_status;

typedef enum arith_rounding {
    ARITH_TO_NEAREST_EVEN,
    ARITH_TOWARD_ZERO,
    ARITH_DOWNWARD,
    ARITH_UPWARD
} arith_rounding;

static inline unsigned arith_fraction_bits(unsigned bits)
{
    return bits == 32 ? 23 : bits == 16 ? 10 : 52;
}

static inline uint64_t arith_sign_bit(unsigned bits)
{
    return (uint64_t)1 << (bits - 1);
}

static inline uint64_t arith_float_abs(unsigned bits, uint64_t a)
{
    return a & ~arith_sign_bit(bits);
}

static inline uint64_t arith_float_infinity(unsigned bits)
{
    return util_mask(bits - 1) & ~util_mask(arith_fraction_bits(bits));
}

static inline uint64_t arith_float_one(unsigned bits)
{
    return util_mask(bits - 2) & ~util_mask(arith_fraction_bits(bits));
}

static inline bool arith_float_is_nan(unsigned bits, uint64_t a)
{
    return arith_float_abs(bits, a) > arith_float_infinity(bits);
}

static inline bool arith_float_is_finite(unsigned bits, uint64_t a)
{
    return arith_float_abs(bits, a) < arith_float_infinity(bits);
}

static inline bool arith_float_is_denormal(unsigned bits, uint64_t a)
{
    return arith_float_abs(bits, a) - 1 < util_mask(arith_fraction_bits(bits));
}

/* Orders floats that are not NaN as their values are ordered; both zeros give 0. */
static inline int64_t arith_float_rank(unsigned bits, uint64_t a)
{
    int64_t magnitude = (int64_t)arith_float_abs(bits, a);
    return a & arith_sign_bit(bits) ? -magnitude : magnitude;
}

static inline uint64_t arith_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double arith_double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t arith_float_add(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t arith_float_sub(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t arith_float_mul(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t arith_float_div(arith_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t arith_float_sqrt(arith_float_status *status, unsigned bits, uint64_t a);
/* a * 2^power */
uint64_t arith_float_scale(arith_float_status *status, unsigned bits, uint64_t a, int power);
uint64_t arith_float_round(unsigned bits, uint64_t a, arith_rounding rounding);
uint64_t arith_float_convert(arith_float_status *status, unsigned to, unsigned from, uint64_t a);
uint64_t arith_float_from_integer(arith_float_status *status, unsigned bits, bool negative,
                                  uint64_t magnitude);
/* The magnitude of the integer part. False if that is not below 2^64. */
bool arith_float_to_integer(unsigned bits, uint64_t a, uint64_t *magnitude);

#endif
