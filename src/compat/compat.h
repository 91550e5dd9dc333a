/* spirv-opt's passes by their flags, for hone-spirv-opt and for the library with SPIRV-Tools' API.
 * Failures spring the trap of the arena or context that a function is given. */
#ifndef HONE_COMPAT_COMPAT_H
#define HONE_COMPAT_COMPAT_H

#include "api/context.h"
#include "transform/transform.h"

enum {
    COMPAT_REQUIRED = 1 << 0, /* callers rely on its effect, so no module may just pass through */
    COMPAT_LEGALIZES = 1 << 1,
    COMPAT_KEEPS_VARIABLES = 1 << 2, /* resources and inputs, even if unused */
    COMPAT_KEEPS_INPUTS = 1 << 3,
    COMPAT_TAKES_INTEGER = 1 << 4, /* optionally, after "=" */
    COMPAT_TAKES_REAL = 1 << 5,
    COMPAT_TAKES_SPEC_VALUES = 1 << 6,
    COMPAT_RECIPE = 1 << 7,    /* legalizes what is raw HLSL */
    COMPAT_TAKES_TEXT = 1 << 8 /* which the pass reads */
};

typedef struct compat_flag {
    const char *name;
    void (*run)(transform_context *pass); /* NULL if reading and writing the module does the work */
    uint64_t passes;                      /* of the optimizer, a bit for each opt_pass */
    unsigned traits;
    const char *summary;
} compat_flag;

typedef struct compat_step {
    const compat_flag *flag;
    const opt_spec_value *values;
    uint32_t num_values;
    const char *argument;
    bool preserve_interface;
} compat_step;

typedef UTIL_VEC(compat_step) compat_steps;

typedef struct compat_settings {
    bool preserve_bindings, preserve_interface, preserve_spec_constants;
    bool skip_validation, validate_after_all;
    bool allow_loose_types; /* one of the validator's relaxations for HLSL */
    uint32_t max_id_bound;  /* 0 is the default */
    uint32_t max_version;   /* 0 is any */
    void (*warn)(void *user, const char *message);
    void (*print)(void *user, const char *text); /* if not NULL, gets the module around each pass */
    void (*report)(void *user, const char *text); /* gets an analysis; NULL makes it a warning */
    void *user;
} compat_settings;

/* flags.c */

extern const compat_flag compat_flags[]; /* ends in a NULL name */

/* Adds the step that a flag such as "-O" or "--scalar-replacement=0" names. */
void compat_add_step(util_arena *arena, compat_steps *steps, const char *text);

/* recipes.c */

void compat_recipe(transform_context *pass);
void compat_size_recipe(transform_context *pass);
void compat_single_pass(transform_context *pass);
void compat_merge_returns(transform_context *pass);

/* fuse.c */

/* How many of the steps, from the first, can be one run of the pipeline. At least 1. */
uint32_t compat_count_fusable(const compat_step *steps, uint32_t count);
/* Sets the pass's options by the steps, and runs them. */
void compat_run_fused(transform_context *pass, const compat_step *steps, uint32_t count);

/* run.c. Call it under setjmp(context->trap.jump). The result is the input, or lasts until the
 * context's next use. */
spv_words compat_run(hone_context *context, const compat_settings *settings, compat_steps steps,
                     const void *spirv, size_t size);

#endif
