/* What the seeds so far have reached of the original, and which of them to build on. */
#ifndef HONE_INTERP_COVERAGE_H
#define HONE_INTERP_COVERAGE_H

#include "interp/compare.h"

/* A block, or one side of a branch or a selection. */
typedef struct interp_goal {
    uint64_t seed, steps; /* of the run that reached it and compared the most for its cost */
    double cost;
    const ir_inst *condition; /* of a side */
    uint32_t runs;            /* 0 if none did */
    uint32_t children;
    bool is_sure;     /* reached where a mismatch would have counted */
    bool is_compared; /* that, or reached in a run without a mismatch */
} interp_goal;

typedef struct interp_coverage {
    interp_goal *goals;
    uint32_t count, first_side;
    uint32_t blocks, blocks_compared; /* without those that no branch leads to */
    UTIL_VEC(uint32_t) reached;
    util_arena *arena;
} interp_coverage;

interp_coverage interp_coverage_of(util_arena *arena, const interp_program *program);
/* Takes the marks of the program's last run. True if that reached something new. */
bool interp_add_coverage(interp_coverage *coverage, const interp_program *program,
                         const interp_run *run, const interp_comparison *comparison, uint64_t seed);
/* Whether the program's last run reached something that no finished run did. */
bool interp_has_news(const interp_coverage *coverage, const interp_program *program);
/* One that is seldom reached, or whose other side never was. NULL before the first run. */
const interp_goal *interp_choose_parent(interp_coverage *coverage, uint64_t dice);

#endif
