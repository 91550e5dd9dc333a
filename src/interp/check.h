/* Comparing a module with another one, or with its machine code, on seeded inputs.
 * Each call has its own memory and catches its own failures. */
#ifndef HONE_INTERP_CHECK_H
#define HONE_INTERP_CHECK_H

#include "interp/env.h"

/* All zeros, or a NULL pointer, gives the defaults. */
typedef struct interp_options {
    bool float_exact;    /* equal bits are wanted, but for which NaN it is */
    bool full_precision; /* RelaxedPrecision excuses nothing */
    bool default_specs;  /* else, between modules, constants without a given value vary */
    interp_given_specs given_specs;
    const char *entry_point; /* NULL is all of them; for a simulator, the first */
    uint64_t first_seed;
    uint32_t seeds;         /* 0: as many as keep reaching new code, within a budget of steps */
    uint64_t step_limit;    /* for one seed */
    uint32_t subgroup_size; /* a power of two up to 128; 0 is 32 */
    uint32_t max_id_bound;  /* for reading SPIR-V */
    bool is_valhall;        /* the simulated code gets the allowances that only this GPU needs */
} interp_options;

typedef enum interp_verdict {
    INTERP_SAME,
    INTERP_DIFFERENT,
    INTERP_SKIPPED
} interp_verdict;

typedef struct interp_result {
    interp_verdict verdict;
    hone_status status; /* of a skip: whether the input is at fault, or beyond the interpreter */
    uint64_t seed;      /* that shows the difference */
    uint32_t seeds;     /* that gave an answer */
    uint64_t agreed, excused;        /* values */
    uint32_t blocks, blocks_reached; /* of the original; reached in a run that was compared */
    char message[512];               /* the output and both values, or the reason for skipping */
} interp_result;

/* Sizes are in bytes. A malformed original is skipped, and a malformed candidate is different. */
interp_result interp_compare_spirv(const void *original, size_t original_size,
                                   const void *candidate, size_t candidate_size,
                                   const interp_options *options);

/* The original must be as it was read, not optimized. */
interp_result interp_compare_with_spirv(const ir_module *original, const void *candidate,
                                        size_t candidate_size, const interp_options *options);

/* A stage of a pipeline, before and after linking. Each module has one entry point. */
typedef struct interp_stage {
    const ir_module *original, *linked;
} interp_stage;

/* Compares one of the stages, each side on what its own earlier stages give it. What it hands on to
 * a later stage is left to the comparison of that one. */
interp_result interp_compare_stage(const interp_stage *stages, unsigned count, unsigned index,
                                   const interp_options *options);

/* Called once for each seed: runs the whole launch through env.h. */
typedef void (*interp_simulator)(void *user, interp_run *run);

interp_result interp_compare_simulator(const ir_module *original, interp_simulator simulate,
                                       void *user, const interp_options *options);

#endif
