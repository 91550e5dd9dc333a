/* Fitting instructions into one ALU bundle, from the last to the first. */
#ifndef HONE_MIDGARD_PACK_H
#define HONE_MIDGARD_PACK_H

#include "midgard/machine.h"

/* All zeros is an empty bundle. Units stay open until the end, so that an early choice bars less.
 */
typedef struct mir_packing {
    unsigned count;
    mir_inst *inst[MIDGARD_UNITS];
    uint8_t units[MIDGARD_UNITS];    /* that each may still take */
    uint8_t precedes[MIDGARD_UNITS]; /* the members that overwrite what each reads */
    mir_constants constants;
    mir_inst *branch;
    bool has_condition;
} mir_packing;

/* Adds an instruction that comes before all that depend on it, with the writer of its condition if
 * it has one. False, with nothing changed, if they do not fit. */
bool mir_pack(mir_packing *packing, mir_inst *inst, mir_inst *condition);
/* Settles the units, for the fewest bytes. */
mir_bundle mir_finish_packing(const mir_packing *packing);

#endif
