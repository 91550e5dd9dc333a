/* Finds the operations that Invariant outputs depend on. */
#ifndef HONE_INTERP_INVARIANCE_H
#define HONE_INTERP_INVARIANCE_H

#include "ir/ir.h"

/* By ref, or NULL if no output is Invariant. A variable depends on all that is stored in it. */
const bool *interp_find_invariants(util_arena *arena, const ir_module *m);

#endif
