/* IEEE 754 arithmetic on the bits of 16-, 32- and 64-bit floats, in integers alone, so that no
 * result depends on the host. Rounding is to nearest, ties to even. */
#ifndef HONE_RULES_SOFTFLOAT_H
#define HONE_RULES_SOFTFLOAT_H

#include "util/bitset.h"

/* What happened on the way to a result. Operations only ever set these. */
typedef struct rules_float_status {
    bool inexact;     /* another rounding mode could give another result */
    bool denormal;    /* flushing could give another result */
    bool overflow;    /* finite operands gave infinity */
    bool approximate; /* a GPU need not match this result bit for bit */
} rules_float_status;

typedef enum rules_rounding {
    RULES_TO_NEAREST_EVEN,
    RULES_TOWARD_ZERO,
    RULES_DOWNWARD,
    RULES_UPWARD
} rules_rounding;

static inline unsigned rules_fraction_bits(unsigned bits)
{
    return bits == 32 ? 23 : bits == 16 ? 10 : 52;
}

static inline uint64_t rules_sign_bit(unsigned bits)
{
    return (uint64_t)1 << (bits - 1);
}

static inline uint64_t rules_float_abs(unsigned bits, uint64_t a)
{
    return a & ~rules_sign_bit(bits);
}

static inline uint64_t rules_float_infinity(unsigned bits)
{
    return util_mask(bits - 1) & ~util_mask(rules_fraction_bits(bits));
}

static inline uint64_t rules_float_one(unsigned bits)
{
    return util_mask(bits - 2) & ~util_mask(rules_fraction_bits(bits));
}

static inline bool rules_float_is_nan(unsigned bits, uint64_t a)
{
    return rules_float_abs(bits, a) > rules_float_infinity(bits);
}

static inline bool rules_float_is_finite(unsigned bits, uint64_t a)
{
    return rules_float_abs(bits, a) < rules_float_infinity(bits);
}

static inline bool rules_float_is_denormal(unsigned bits, uint64_t a)
{
    return rules_float_abs(bits, a) - 1 < util_mask(rules_fraction_bits(bits));
}

/* Orders floats that are not NaN as their values are ordered; both zeros give 0. */
static inline int64_t rules_float_rank(unsigned bits, uint64_t a)
{
    int64_t magnitude = (int64_t)rules_float_abs(bits, a);
    return a & rules_sign_bit(bits) ? -magnitude : magnitude;
}

static inline uint64_t rules_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double rules_double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t rules_float_add(rules_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t rules_float_sub(rules_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t rules_float_mul(rules_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t rules_float_div(rules_float_status *status, unsigned bits, uint64_t a, uint64_t b);
uint64_t rules_float_sqrt(rules_float_status *status, unsigned bits, uint64_t a);
/* a * 2^power */
uint64_t rules_float_scale(rules_float_status *status, unsigned bits, uint64_t a, int power);
uint64_t rules_float_round(unsigned bits, uint64_t a, rules_rounding rounding);
uint64_t rules_float_convert(rules_float_status *status, unsigned to, unsigned from, uint64_t a);
uint64_t rules_float_from_integer(rules_float_status *status, unsigned bits, bool negative,
                                  uint64_t magnitude);
/* The magnitude of the integer part. False if that is not below 2^64. */
bool rules_float_to_integer(unsigned bits, uint64_t a, uint64_t *magnitude);

#endif
