/* What is known of an integer, and how each operation carries that from its operands to its result.
 * A fact about a vector holds in every lane. A result that may be undefined has no facts. */
#ifndef HONE_ARITH_FACTS_H
#define HONE_ARITH_FACTS_H

#include "arith/ops.h"

/* The bits above the width are zeros. */
typedef struct arith_known_bits {
    uint64_t zeros, ones;
} arith_known_bits;

/* Unsigned, with both ends included. */
typedef struct arith_range {
    uint64_t low, high;
} arith_range;

/* The ways in which a value is a boolean. Zero is both. */
enum {
    ARITH_ZERO_OR_ONE = 1 << 0,
    ARITH_ZERO_OR_ONES = 1 << 1
};

typedef struct arith_facts {
    arith_known_bits known;
    arith_range range;
    unsigned booleanness;
} arith_facts;

static inline arith_facts arith_no_facts(unsigned bits)
{
    return (arith_facts){.known.zeros = ~util_mask(bits), .range.high = util_mask(bits)};
}

static inline unsigned arith_constant_booleanness(unsigned bits, uint64_t value)
{
    return (value <= 1 ? ARITH_ZERO_OR_ONE : 0) |
           (value == 0 || value == util_mask(bits) ? ARITH_ZERO_OR_ONES : 0);
}

static inline arith_facts arith_constant_facts(unsigned bits, uint64_t value)
{
    return (arith_facts){{~value, value}, {value, value}, arith_constant_booleanness(bits, value)};
}

/* What holds of a value that is one or the other. */
arith_facts arith_join_facts(arith_facts a, arith_facts b);

/* `bits` is the width of the result, and `operand_bits` that of the first operand. `in` has
 * ARITH_MAX_OPERANDS entries. arith_transfer combines the three that follow it. */
arith_facts arith_transfer(arith_op op, unsigned bits, unsigned operand_bits,
                           const arith_facts *in);
arith_known_bits arith_transfer_bits(arith_op op, unsigned bits, unsigned operand_bits,
                                     const arith_known_bits *in);
arith_range arith_transfer_range(arith_op op, unsigned bits, const arith_range *in);
/* A result that is a boolean is true exactly where `*logic` of the operands' truths is. That is
 * ARITH_IAND, ARITH_IOR, ARITH_IXOR, ARITH_INOT, or ARITH_NONE for the first operand's own. */
unsigned arith_transfer_booleanness(arith_op op, unsigned a, unsigned b, arith_op *logic);

#endif
