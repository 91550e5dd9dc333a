/* The columns of `hone stats`. */
#ifndef HONE_MIDGARD_STATISTICS_H
#define HONE_MIDGARD_STATISTICS_H

#include "midgard/verify.h"

/* The first eleven are Mesa's, with its counting. Cycles are the bundles that a thread issues. */
#define MIDGARD_COLUMNS(X)                                                                         \
    X(INSTRS, "instrs")                                                                            \
    X(BUNDLES, "bundles")                                                                          \
    X(QUADWORDS, "quadwords")                                                                      \
    X(ALU_BUNDLES, "alu_bundles")                                                                  \
    X(LDST_BUNDLES, "ldst_bundles")                                                                \
    X(TEX_BUNDLES, "tex_bundles")                                                                  \
    X(REGISTERS, "registers")                                                                      \
    X(THREADS, "threads")                                                                          \
    X(LOOPS, "loops")                                                                              \
    X(SPILLS, "spills")                                                                            \
    X(FILLS, "fills")                                                                              \
    X(UNIFORMS, "uniform_registers")                                                               \
    X(ALU_SHORTEST, "alu_cycles_shortest")                                                         \
    X(ALU_LONGEST, "alu_cycles_longest")                                                           \
    X(LDST_SHORTEST, "ldst_cycles_shortest")                                                       \
    X(LDST_LONGEST, "ldst_cycles_longest")                                                         \
    X(TEX_SHORTEST, "tex_cycles_shortest")                                                         \
    X(TEX_LONGEST, "tex_cycles_longest")                                                           \
    X(BOUND, "bound")

typedef enum midgard_column {
#define X(id, name) MIDGARD_COLUMN_##id,
    MIDGARD_COLUMNS(X)
#undef X
    MIDGARD_NUM_COLUMNS
} midgard_column;

typedef enum midgard_pipe {
    MIDGARD_PIPE_ALU,
    MIDGARD_PIPE_LOAD_STORE,
    MIDGARD_PIPE_TEXTURE,
    MIDGARD_PIPES
} midgard_pipe;

/* A T860 core has two arithmetic pipes, and one of each other kind. */
#define MIDGARD_ARITHMETIC_PIPES 2

midgard_pipe midgard_pipe_of(const midgard_bundle *bundle);
/* The relative number of threads that so many work registers allow. */
unsigned midgard_threads(unsigned registers);
/* Fills in the columns that the code alone decides. */
void midgard_count(util_arena *arena, const midgard_code *code, uint64_t *stats);

#endif
