/* Value numbering: a hash table of what a sweep has built so far. */
#ifndef HONE_OPT_NUMBERING_H
#define HONE_OPT_NUMBERING_H

#include "opt/builder.h"

typedef struct opt_number {
    ir_ref ref;
    uint32_t hash; /* of equal instructions, it is the same only if `when` is */
} opt_number;

struct opt_numbering {
    opt_number *entries;
    uint32_t count, mask;
};

void opt_numbering_init(opt_numbering *table, util_arena *arena, uint32_t expected);
/* An equal instruction that dominates the builder's block, or else NULL, and `inst` is recorded.
 * Operands must be current. `when` must be equal too: it stands for whatever else the result
 * depends on, such as the state of memory. */
ir_inst *opt_number_value(opt_builder *b, ir_inst *inst, uint32_t when);

/* Records that a condition has this value in all that the builder's block dominates. */
void opt_assume(opt_builder *b, ir_inst *condition, bool value);
/* Whether a scalar condition is constant, or decided by a branch that leads here. */
bool opt_known_condition(opt_builder *b, ir_inst *condition, bool *value);

#endif
