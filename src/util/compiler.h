/* All that libhone takes from GCC and Clang beyond ISO C11, with plain C for other compilers. */
#ifndef HONE_UTIL_COMPILER_H
#define HONE_UTIL_COMPILER_H

#include <stdbool.h>
#include <stdint.h>

/* Every machine that MSVC builds for is little-endian. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "hone reads SPIR-V's strings in place, which takes a little-endian machine"
#endif

/* The counts of zeros are not for the value 0. */

#ifdef __GNUC__

#if defined(__MINGW32__) && !defined(__clang__) /* where "printf" means that of Windows 95 */
#define UTIL_PRINTF(format_index, first) __attribute__((format(gnu_printf, format_index, first)))
#else
#define UTIL_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#endif
#define UTIL_ALWAYS_INLINE __attribute__((always_inline)) inline
#define UTIL_NEVER_INLINE __attribute__((noinline))
#define UTIL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define util_trailing_zeros32 __builtin_ctz
#define util_trailing_zeros64 __builtin_ctzll
#define util_leading_zeros32 __builtin_clz
#define util_leading_zeros64 __builtin_clzll
#define util_count_ones32 __builtin_popcount
#define util_count_ones64 __builtin_popcountll
#define util_swap_bytes32 __builtin_bswap32
#define util_product_overflows64 __builtin_mul_overflow

#else

#define UTIL_PRINTF(format_index, first)
#define UTIL_ALWAYS_INLINE inline
#define UTIL_NEVER_INLINE
#define UTIL_UNLIKELY(condition) (!!(condition))

static inline int util_count_ones64(uint64_t value)
{
    value -= value >> 1 & 0x5555555555555555u;
    value = (value & 0x3333333333333333u) + (value >> 2 & 0x3333333333333333u);
    value = (value + (value >> 4)) & 0x0f0f0f0f0f0f0f0fu;
    return (int)(value * 0x0101010101010101u >> 56);
}

static inline int util_count_ones32(uint32_t value)
{
    return util_count_ones64(value);
}

static inline int util_trailing_zeros64(uint64_t value)
{
    return util_count_ones64(~value & (value - 1));
}

static inline int util_trailing_zeros32(uint32_t value)
{
    return util_trailing_zeros64(value);
}

static inline int util_leading_zeros64(uint64_t value)
{
    for (unsigned shift = 1; shift < 64; shift *= 2)
        value |= value >> shift;
    return util_count_ones64(~value);
}

static inline int util_leading_zeros32(uint32_t value)
{
    return util_leading_zeros64(value) - 32;
}

static inline uint32_t util_swap_bytes32(uint32_t value)
{
    return value << 24 | (value & 0xff00) << 8 | (value >> 8 & 0xff00) | value >> 24;
}

static inline bool util_product_overflows64(uint64_t a, uint64_t b, uint64_t *product)
{
    *product = a * b;
    return a && b > UINT64_MAX / a;
}

#endif

#endif
