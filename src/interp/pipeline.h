/* Runs the stages ahead of the one that is checked, on both sides, so that each side gets its
 * inputs from its own outputs. Where those lie then does not matter. */
#ifndef HONE_INTERP_PIPELINE_H
#define HONE_INTERP_PIPELINE_H

#include "interp/program.h"

/* The original's, then the other side's. */
typedef struct interp_feeder {
    const ir_module *modules[2];
    interp_hints *hints;
    interp_program *programs[2];
} interp_feeder;

typedef struct interp_upstream {
    interp_feeder *stages;
    unsigned count;
    /* Of the current seed. */
    interp_run *last[2];
    bool is_doubtful; /* the original might have handed on anything */
    uint64_t steps;
} interp_upstream;

/* `next` are the programs that the last stage feeds, whose way of decoding all take. */
void interp_decode_upstream(interp_upstream *upstream, util_arena *arena,
                            interp_program *const next[2]);
/* Returns why nothing comes out on this seed, or NULL. */
const char *interp_run_upstream(interp_upstream *upstream, util_arena *arena, uint64_t seed,
                                uint32_t subgroup_size, uint64_t step_limit);
void interp_connect_upstream(const interp_upstream *upstream, interp_run *reference,
                             interp_run *candidate);
/* In words, an output that the original hands on as Invariant and the other does not; or NULL. */
const char *interp_lost_invariance(interp_program *const programs[2], interp_run *reference,
                                   interp_run *candidate);

#endif
