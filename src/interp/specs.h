/* The values that specialization constants take on each seed. */
#ifndef HONE_INTERP_SPECS_H
#define HONE_INTERP_SPECS_H

#include "interp/program.h"

#define INTERP_SEEDS_PER_VARIANT 4

/* One without a given value. */
typedef struct interp_free_spec {
    uint32_t id;
    const ir_type *type;
    const interp_hint *hint;
    bool is_varied; /* in the current variant, to these bits */
    uint64_t bits;
} interp_free_spec;

typedef struct interp_specs {
    interp_given_specs given;
    UTIL_VEC(interp_free_spec) free; /* by id */
} interp_specs;

/* INTERP_NONE if it has none. */
uint32_t interp_spec_id(const ir_module *m, const ir_inst *inst);
/* Lets the module's constants vary, but for those that are given. */
void interp_free_specs(interp_specs *specs, util_arena *arena, const ir_module *m,
                       interp_hints *hints);
/* Equal for seeds with the same values, and 0 for the defaults. */
uint64_t interp_variant_of(const interp_specs *specs, uint64_t seed);
/* The seed's values, until the next call. Appends those that vary, as flags for a message. */
interp_given_specs interp_choose_specs(interp_specs *specs, uint64_t seed, util_text *text);

#endif
