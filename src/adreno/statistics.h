/* The columns of `hone stats`, counted as Mesa counts them. */
#ifndef HONE_ADRENO_STATISTICS_H
#define HONE_ADRENO_STATISTICS_H

#include "adreno/machine.h"

/* clang-format off */
#define A6XX_COLUMNS(X)                                                                            \
    X(instrs) X(nops) X(movs) X(covs) X(dwords) X(full) X(half) X(waves) X(ss) X(sy) X(sstall)     \
    X(systall) X(cat0) X(cat1) X(cat2) X(cat3) X(cat4) X(cat5) X(cat6) X(cat7) X(stp) X(ldp)       \
    X(preamble) X(last_baryf) X(prefetches) X(constlen) X(loops) X(cycles)                    \
    X(aliases) X(early_preamble) X(wave_size)

enum {
#define X(name) A6XX_COLUMN_##name,
    A6XX_COLUMNS(X)
#undef X
    A6XX_COLUMN_COUNT
};
/* clang-format on */

/* Fills in the columns that depend on the instructions alone. */
void a6xx_count(const a6xx_shader *s, const a6xx_lines *code, uint64_t *stats);

#endif
