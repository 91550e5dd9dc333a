/* The account of the final code, for costs that follow execution. */
#ifndef HONE_ADRENO_COSTS_H
#define HONE_ADRENO_COSTS_H

#include "adreno/machine.h"

extern const backend_cost_model a6xx_cost_model;

backend_account a6xx_account(const a6xx_shader *s, const a6xx_lines *code,
                             const backend_options *options);

/* What is left of the latency of the last result that (ss) and (sy) would wait for. */
typedef struct a6xx_clock {
    unsigned owed[2];
} a6xx_clock;

/* The slots that the next instruction to run takes, with its waits. */
unsigned a6xx_tick(a6xx_clock *clock, const a6xx_inst *inst, const a6xx_manifest *manifest);

#endif
