/* Fixed-size sets of small integers. */
#ifndef HONE_UTIL_BITSET_H
#define HONE_UTIL_BITSET_H

#include "util/arena.h"

#define UTIL_BITSET_WORDS(size) (((size_t)(size) + 63) / 64)

static inline uint64_t *util_bitset_new(util_arena *arena, size_t size)
{
    return UTIL_NEW(arena, uint64_t, UTIL_BITSET_WORDS(size));
}

static inline bool util_bit_test(const uint64_t *set, size_t bit)
{
    return set[bit / 64] >> (bit % 64) & 1;
}

static inline void util_bit_set(uint64_t *set, size_t bit)
{
    set[bit / 64] |= (uint64_t)1 << (bit % 64);
}

static inline void util_bit_clear(uint64_t *set, size_t bit)
{
    set[bit / 64] &= ~((uint64_t)1 << (bit % 64));
}

/* Mixes a word into a hash, whose high half is the good one. */
static inline uint64_t util_hash(uint64_t hash, uint32_t word)
{
    return ((hash << 27 | hash >> 37) ^ word) * 0x9e3779b97f4a7c15u;
}

/* The low `bits` bits, for 1 to 64. */
static inline uint64_t util_mask(unsigned bits)
{
    return ~(uint64_t)0 >> (64 - bits);
}

static inline int64_t util_sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (int64_t)(((value & util_mask(bits)) ^ sign) - sign);
}

#endif
