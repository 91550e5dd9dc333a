/* Floats as bits, and conversions between 16 and 32 bits that do not depend on the host. */
#ifndef HONE_UTIL_HALF_H
#define HONE_UTIL_HALF_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline float util_float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t util_bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t util_half_to_single(uint16_t half)
{
    uint32_t sign = (uint32_t)(half >> 15) << 31, magnitude = half & 0x7fffu;
    if (magnitude < 0x400)
        return sign | util_bits_of((float)magnitude * 0x1p-24f);
    return sign | ((magnitude << 13) + (magnitude >= 0x7c00 ? 224u << 23 : 112u << 23));
}

/* Rounds to the nearest even value, or else toward zero. */
static inline uint16_t util_single_to_half(uint32_t single, bool toward_zero)
{
    uint32_t sign = single >> 16 & 0x8000, magnitude = single & 0x7fffffff;
    int exponent = (int)(magnitude >> 23) - 112;
    if (magnitude > 0x7f800000)
        return (uint16_t)(sign | 0x7e00 | (magnitude >> 13 & 0x1ff));
    if (exponent >= 31)
        return (uint16_t)(sign | (toward_zero && magnitude < 0x7f800000 ? 0x7bff : 0x7c00));
    if (exponent < -10)
        return (uint16_t)sign;
    uint32_t digits = exponent > 0 ? magnitude - (112u << 23) : (magnitude & 0x7fffff) | 0x800000;
    unsigned dropped = exponent > 0 ? 13 : (unsigned)(14 - exponent);
    if (!toward_zero)
        digits += (1u << (dropped - 1)) - 1 + (digits >> dropped & 1);
    return (uint16_t)(sign | digits >> dropped);
}

#endif
