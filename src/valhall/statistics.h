/* The columns of `hone stats`, counted as Mesa counts them. */
#ifndef HONE_VALHALL_STATISTICS_H
#define HONE_VALHALL_STATISTICS_H

#include "valhall/manifest.h"

/* clang-format off */
#define VALHALL_COLUMNS(X)                                                                         \
    X(instrs) X(cycles) X(fma) X(cvt) X(sfu) X(varying) X(texture) X(ldst) X(code_bytes)           \
    X(registers) X(uniforms) X(threads) X(loops) X(spills) X(fills) X(position_instrs)             \
    X(position_cycles)

enum {
#define X(name) VALHALL_COLUMN_##name,
    VALHALL_COLUMNS(X)
#undef X
    VALHALL_COLUMN_COUNT
};
/* clang-format on */

extern const backend_column valhall_columns[VALHALL_COLUMN_COUNT];

/* In 64ths of a cycle of the instruction's unit. */
unsigned valhall_cost(const valhall_inst *inst);
/* From the code of a finished program, fills in its manifest's registers and preloads, and all
 * columns but loops, spills and fills. */
void valhall_count(util_arena *arena, backend_program *program, valhall_manifest *manifest);

#endif
