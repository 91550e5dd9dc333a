/* What spill_choice.c tells spill.c. */
#ifndef HONE_SCALAR_SPILL_H
#define HONE_SCALAR_SPILL_H

#include "scalar/fit.h"

/* Values that phis join, and that are never live together, have one home. A constant has none. */
typedef struct scalar_home {
    bool is_spilled;
    uint32_t address;
} scalar_home;

static inline bool scalar_makes_constant(const scalar_node *def)
{
    return def->is_copy && scalar_is_constant(def->srcs[0]);
}

/* A word of private memory that nothing else uses. */
uint32_t scalar_new_private_word(scalar_shader *s);
/* Each fills in `homes`, by value, and returns whether it chose any. */
bool scalar_choose_spills(scalar_shader *s, scalar_home *homes, unsigned limit);
bool scalar_choose_distant_spills(scalar_shader *s, scalar_home *homes);

#endif
