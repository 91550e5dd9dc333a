/* The lanes of work registers that are live, while a block is walked from its end. */
#ifndef HONE_MIDGARD_PRESSURE_H
#define HONE_MIDGARD_PRESSURE_H

#include "midgard/machine.h"

typedef struct mir_pressure {
    const mir_program *program;
    uint8_t *live; /* by register */
    UTIL_VEC(uint32_t) touched;
    int count; /* in 16-bit lanes */
} mir_pressure;

mir_pressure mir_pressure_new(const mir_program *program);
void mir_pressure_begin(mir_pressure *pressure, const mir_block *block);
void mir_pressure_step(mir_pressure *pressure, mir_inst *inst);
/* What stepping over these instructions, the last one first, would add. */
int mir_pressure_change(mir_pressure *pressure, mir_inst *const *insts, unsigned count);

static inline int mir_weight(const mir_program *program, uint32_t reg)
{
    const mir_reg *described = mir_reg_at(program, reg);
    return !reg || described->file != MIR_WORK ? 0 : described->half ? 1 : 2;
}

#endif
