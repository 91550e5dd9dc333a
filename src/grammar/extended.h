/* Which operands are literals, in the extended instruction sets that have no opcodes of ours. */
#ifndef HONE_GRAMMAR_EXTENDED_H
#define HONE_GRAMMAR_EXTENDED_H

#include <stdbool.h>
#include <stdint.h>

typedef struct spv_extended_set {
    char prefix[32];       /* of the name; empty at the end of the table */
    uint16_t first, count; /* in spv_literal_masks, by the instruction's number */
} spv_extended_set;

extern const spv_extended_set spv_extended_sets[];
extern const uint16_t spv_literal_masks[];

/* False if the grammar lacks the set or the instruction. */
bool spv_find_literal_mask(const char *set, uint32_t number, uint16_t *mask);

/* The mask's last bit stands for all later operands too. */
static inline bool spv_is_literal_at(uint16_t mask, uint32_t operand)
{
    return mask >> (operand < 15 ? operand : 15) & 1;
}

#endif
