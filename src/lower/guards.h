/* Which loads of uniforms may leave their guards.
 *
 * A descriptor needs to be bound, and its buffer needs to be long enough, only if some invocation
 * reads it. So a load may run where the shader would not run it only if every invocation reads at
 * least as far into that buffer anyway. */
#ifndef HONE_LOWER_GUARDS_H
#define HONE_LOWER_GUARDS_H

#include "lower/lower.h"

/* The first `bytes` of this element of a resource are known to be there. */
typedef struct lower_bound {
    uint32_t element, bytes;
} lower_bound;

/* By resource. Needs dominators. */
const lower_bound *lower_find_bound(const lower_shader *shader, util_arena *arena);
/* Whether a LOWER_LOAD is of uniforms, at a fixed place that is known to be there. */
bool lower_is_bound(const lower_bound *bound, const lower_inst *load);

typedef UTIL_VEC(const lower_inst *) lower_insts;

/* Those of push constants and uniform blocks, in the order in which they deserve a GPU's constants:
 * push constants, then loads in loops, and the narrow before the wide, as each load costs the same.
 */
lower_insts lower_rank_bound_loads(const lower_shader *shader);

/* What a pixel may still meet if it runs on after a discard. Each is 1 + the index of the last such
 * instruction, or 0. */
typedef struct lower_horizon {
    uint32_t hazard;  /* a loop, a subgroup operation or a buffer address */
    uint32_t access;  /* through a descriptor */
    uint32_t helpers; /* for which its neighbours need it */
} lower_horizon;

lower_horizon lower_find_horizon(const lower_shader *shader);

#endif
