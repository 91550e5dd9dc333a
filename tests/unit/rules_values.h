/* Seeded and edge values for the tests of rules and folding. */
#ifndef HONE_TESTS_RULES_VALUES_H
#define HONE_TESTS_RULES_VALUES_H

#include "rules/rules.h"

static inline uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint64_t float_of(unsigned bits, double value)
{
    return arith_float_convert(&(arith_float_status){0}, bits, 64, arith_double_bits(value));
}

static inline double double_of(unsigned bits, uint64_t value)
{
    uint64_t wide = arith_float_convert(&(arith_float_status){0}, 64, bits, value);
    double result;
    memcpy(&result, &wide, sizeof result);
    return result;
}

/* A float with a few bits, so that sums and products of several are exact. */
static inline uint64_t plain_float(uint64_t *state, unsigned bits)
{
    static const double values[] = {0, 0.25, 0.5, 1, 1.5, 2, 3, 4, -0.5, -1, -2, -2.5};
    return float_of(bits, values[next_random(state) % UTIL_COUNT(values)]);
}

static inline uint64_t edge_value(uint64_t *state, rules_type type)
{
    unsigned bits = rules_type_bits(type);
    uint64_t any = next_random(state), sign = arith_sign_bit(bits), pick = next_random(state);
    if (!rules_is_float(type)) {
        const uint64_t values[] = {
            0,  1,        2,    3,    8,        16,       24,     255, -1,
            -2, sign - 1, sign, bits, bits - 1, any % 16, 0xff00, any, (uint64_t)1 << any % bits};
        return values[pick % UTIL_COUNT(values)] & util_mask(bits);
    }
    uint64_t infinity = arith_float_infinity(bits),
             least = (uint64_t)1 << arith_fraction_bits(bits);
    const uint64_t values[] = {0,
                               1,
                               least,
                               infinity - 1,
                               infinity,
                               infinity | least >> 1,
                               float_of(bits, 128),
                               float_of(bits, 0x1p31),
                               float_of(bits, 0.1),
                               any};
    if (pick >> 63)
        return plain_float(state, bits);
    return (values[pick % UTIL_COUNT(values)] ^ (any & sign)) & util_mask(bits);
}

#endif
