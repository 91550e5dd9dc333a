/* What is known of an integer, and how each operation carries that from its operands to its result.
 * A fact about a vector holds in every lane. A result that may be undefined has no facts. */
#ifndef HONE_RULES_FACTS_H
#define HONE_RULES_FACTS_H

#include "rules/ops.h"

/* The bits above the width are zeros. */
typedef struct rules_known_bits {
    uint64_t zeros, ones;
} rules_known_bits;

/* Unsigned, with both ends included. */
typedef struct rules_range {
    uint64_t low, high;
} rules_range;

/* The ways in which a value is a boolean. Zero is both. */
enum {
    RULES_ZERO_OR_ONE = 1 << 0,
    RULES_ZERO_OR_ONES = 1 << 1
};

typedef struct rules_facts {
    rules_known_bits known;
    rules_range range;
    unsigned booleanness;
} rules_facts;

static inline rules_facts rules_no_facts(unsigned bits)
{
    return (rules_facts){.known.zeros = ~util_mask(bits), .range.high = util_mask(bits)};
}

static inline unsigned rules_constant_booleanness(unsigned bits, uint64_t value)
{
    return (value <= 1 ? RULES_ZERO_OR_ONE : 0) |
           (value == 0 || value == util_mask(bits) ? RULES_ZERO_OR_ONES : 0);
}

static inline rules_facts rules_constant_facts(unsigned bits, uint64_t value)
{
    return (rules_facts){{~value, value}, {value, value}, rules_constant_booleanness(bits, value)};
}

/* What holds of a value that is one or the other. */
rules_facts rules_join_facts(rules_facts a, rules_facts b);

/* Whether the result's facts can depend on those of the operands. */
static inline bool rules_carries_facts(rules_op op)
{
    return (op >= RULES_INEG && op <= RULES_UBFE && op != RULES_IABS && op != RULES_ISIGN) ||
           op == RULES_I2I || op == RULES_U2U || op == RULES_BCSEL;
}

/* `bits` is the width of the result, and `operand_bits` that of the first operand. `in` has
 * RULES_MAX_OPERANDS entries. rules_transfer combines the three that follow it. */
rules_facts rules_transfer(rules_op op, unsigned bits, unsigned operand_bits,
                           const rules_facts *in);
rules_known_bits rules_transfer_bits(rules_op op, unsigned bits, unsigned operand_bits,
                                     const rules_known_bits *in);
rules_range rules_transfer_range(rules_op op, unsigned bits, const rules_range *in);
/* A result that is a boolean is true exactly where `*logic` of the operands' truths is. That is
 * RULES_IAND, RULES_IOR, RULES_IXOR, RULES_INOT, or RULES_NONE for the first operand's own. */
unsigned rules_transfer_booleanness(rules_op op, unsigned a, unsigned b, rules_op *logic);

#endif
