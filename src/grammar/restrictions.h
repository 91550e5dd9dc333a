/* What each decoration, execution mode, memory operand and image operand forbids an optimizer.
 * Passes ask this table, and name no enumerant of their own to learn what is safe. */
#ifndef HONE_GRAMMAR_RESTRICTIONS_H
#define HONE_GRAMMAR_RESTRICTIONS_H

#include "grammar/grammar.h"

enum {
    /* It asserts something of a value that holds only where the value is computed. */
    SPV_FORBIDS_MOVING = 1 << 0,
    /* The variable does its work by being in the interface, even if nothing uses it. */
    SPV_FORBIDS_REMOVAL = 1 << 1,
    /* Every access stays, in its order. */
    SPV_FORBIDS_REORDERING = 1 << 2,
    /* A store without it does not make one with it needless. */
    SPV_FORBIDS_SUBSTITUTION = 1 << 3,
    /* The variable may lie over another of its storage class. */
    SPV_FORBIDS_SEPARATION = 1 << 4,
    /* The variable stays in memory, or the value goes straight to the memory that it was for. */
    SPV_FORBIDS_PROMOTION = 1 << 5,
    /* Floats get only bit-exact rewrites, beyond what the enumerant's own parameters grant. */
    SPV_FORBIDS_FAST_MATH = 1 << 6,
    /* How the output is computed may not depend on the rest of the shader. */
    SPV_FORBIDS_VARIANCE = 1 << 7,
    /* Nor may its floats be worked out ahead of time: whether their operands are known depends on
     * what was inlined or unrolled, and the GPU may round otherwise. */
    SPV_FORBIDS_FOLDING = 1 << 8,
    /* No pass was written with it in mind, so the whole module stays as it is. */
    SPV_FORBIDS_OPTIMIZING = 1 << 9,
    SPV_FORBIDS_ALL = (1 << 10) - 1,
    /* Comes with SPV_FORBIDS_ALL, for an enumerant that the table lacks. */
    SPV_HAS_NO_ROW = 1 << 10
};

/* `words` is the decoration, then its literals. */
unsigned spv_decoration_forbids(const uint32_t *words);
unsigned spv_mode_forbids(uint32_t mode);
unsigned spv_memory_operands_forbid(uint32_t mask);
unsigned spv_image_operands_forbid(uint32_t mask);

#endif
