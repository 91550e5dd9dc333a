/* What spill_choice.c tells spill.c. */
#ifndef HONE_ADRENO_SPILL_H
#define HONE_ADRENO_SPILL_H

#include "adreno/machine.h"

/* Values that phis join, and that are never live together, have one home. A constant has none. */
typedef struct a6xx_home {
    bool is_spilled;
    uint32_t address;
} a6xx_home;

static inline bool a6xx_makes_constant(const a6xx_node *def)
{
    return a6xx_is_copy(def) && a6xx_is_constant(def->srcs[0]);
}

/* A word of private memory that nothing else uses. */
uint32_t a6xx_new_private_word(a6xx_shader *s);
/* Each fills in `homes`, by value, and returns whether it chose any. */
bool a6xx_choose_spills(a6xx_shader *s, a6xx_home *homes, unsigned limit);
bool a6xx_choose_distant_spills(a6xx_shader *s, a6xx_home *homes);

#endif
