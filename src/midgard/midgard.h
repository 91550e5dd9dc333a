/* The back end for the Mali T860. See docs/midgard.md. */
#ifndef HONE_MIDGARD_MIDGARD_H
#define HONE_MIDGARD_MIDGARD_H

#include "lower/backend.h"
#include "midgard/isa.h"
#include "midgard/layout.h"

extern const backend midgard_backend;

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

void midgard_compile(opt_context *opt, const backend_options *options, backend_program *result);

/* Decoded code (verify.c) */

typedef struct midgard_step {
    midgard_bundle bundle;
    uint32_t byte;
    uint32_t target;   /* the bundle that it may branch to; the count of bundles for the end */
    uint32_t loop_end; /* the last bundle that branches back to it; 0 if none does */
} midgard_step;

typedef struct midgard_code {
    UTIL_VEC(midgard_step) steps;
    const char *fault; /* NULL, or the first rule of the hardware that is broken */
    uint32_t fault_byte;
} midgard_code;

/* Decodes a program, and checks the rules that need no running. */
midgard_code midgard_verify(util_arena *arena, const uint8_t *bytes, size_t size,
                            const midgard_layout *layout);

/* Fills in the columns that the code alone decides (stats.c). */
void midgard_count(util_arena *arena, const midgard_code *code, uint64_t *stats);

void midgard_simulate(void *user, interp_run *run);

#endif
