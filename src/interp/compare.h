/* Compares what two runs in one world wrote. */
#ifndef HONE_INTERP_COMPARE_H
#define HONE_INTERP_COMPARE_H

#include "interp/program.h"

typedef struct interp_comparison {
    uint64_t agreed, excused;
    uint64_t discards;      /* among those that agreed */
    bool has_mismatch;      /* whether or not it is excused */
    bool is_undecided;      /* memory differs, but so may the original's from run to run */
    const char *difference; /* in the world's arena; NULL if there is none */
} interp_comparison;

/* `program` is the original, which `reference` ran. */
interp_comparison interp_compare_runs(const interp_program *program, interp_run *reference,
                                      interp_run *candidate);

#endif
