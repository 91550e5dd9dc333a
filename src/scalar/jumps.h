/* How control gets from block to block in the final code. */
#ifndef HONE_SCALAR_JUMPS_H
#define HONE_SCALAR_JUMPS_H

#include "scalar/scalar.h"

/* A block that is kept ends in its `exit` as a branch, and then in a jump. */
typedef struct scalar_jumps {
    uint32_t branch, jump; /* the blocks that they go to; LOWER_NONE for one that is left out */
    bool inverts;          /* the branch must test the opposite */
    bool is_kept, is_target;
} scalar_jumps;

/* By block. After scalar_leave_ssa. */
const scalar_jumps *scalar_plan_jumps(const scalar_shader *s);

#endif
