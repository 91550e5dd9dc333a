/* What a program needs of a shader if it writes only some of the outputs, as where a GPU runs the
 * position of a vertex apart from its varyings. */
#ifndef HONE_LOWER_NEEDS_H
#define HONE_LOWER_NEEDS_H

#include "lower/guards.h"

typedef struct lower_needs {
    /* By lower_inst.index, in place of `read_mask` and `uses`. An OUTPUT has the wanted lanes. */
    uint8_t *lanes;
    uint32_t *uses;
    /* By block: where to go instead of its branch, if that decides nothing. Else NULL. */
    const lower_block **shortcuts;
} lower_needs;

/* A mask of lanes for each output, or NULL if there is no such program. Only a vertex shader has a
 * varying program: it writes all but the built-ins, and needs w for floats without perspective. */
const uint8_t *lower_outputs_of(const lower_shader *shader, bool is_varying_program);
/* `wanted` has a mask of lanes for each of the shader's outputs. All other effects are needed. */
lower_needs lower_find_needs(const lower_shader *shader, const uint8_t *wanted, util_arena *arena);

/* By block: what is needed there, in order, once reads have moved down to their uses (sink.c). The
 * shader stays as it is. */
const lower_insts *lower_sink(opt_context *opt, const lower_shader *shader,
                              const lower_needs *needs);

/* By the index of an FADD: 1 + the operand that is a product, or the negation of one, and that a
 * fused multiply-add should take on; or 0 (products.c). */
const uint8_t *lower_choose_products(const lower_shader *shader, const lower_needs *needs);

/* Whether two phis of one block do better in the halves of one register than apart (twins.c). */
bool lower_are_twins(const lower_inst *a, const lower_inst *b);

static inline bool lower_is_needed(const lower_needs *needs, const lower_inst *inst)
{
    return needs->lanes[inst->index] || (lower_is(inst, LOWER_EFFECT) && inst->op != LOWER_OUTPUT);
}

#endif
