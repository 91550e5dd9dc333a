/* Makes the raw modules of HLSL front ends valid for Vulkan. Failures spring the arena's trap. */
#ifndef HONE_LEGALIZE_LEGALIZE_H
#define HONE_LEGALIZE_LEGALIZE_H

#include "transform/transform.h"

/* The entry point (legalize.c). What stays illegal is a warning. */
void legalize_module(transform_context *pass);

/* read.c */

/* spv_read, but a module that may be from HLSL may have loose types and loaded operands. */
ir_module *legalize_read_raw(util_arena *arena, util_arena *scratch, spv_words words,
                             const spv_read_options *how);
/* spv_read, but a raw module is first made legal, and `words` become its new ones. No float is
 * changed and no algebra is done, which leaves those to `wanted`. What stays illegal fails,
 * unless a back end is to take the module and say for itself what it cannot do. */
ir_module *legalize_read(util_arena *arena, util_arena *scratch, spv_words *words,
                         const spv_read_options *how, const opt_options *wanted);

/* detect.c */

/* Whether it was written by a compiler that leaves legalization to the optimizer. */
bool legalize_is_from_front_end(const ir_module *m);
bool legalize_names_language(const ir_module *m);
bool legalize_may_be_hlsl(const ir_module *m);
/* Whether images, samplers or buffers are in places where Vulkan allows none. */
bool legalize_misplaces_resources(const ir_module *m);
/* The first sign of a raw module, as a message in its arena; or NULL. */
const char *legalize_find_fault(ir_module *m, bool allows_offsets);

static inline bool legalize_interpolates(const ir_inst *inst)
{
    return inst->op >= OP_GlslInterpolateAtCentroid && inst->op <= OP_GlslInterpolateAtOffset;
}

static inline bool legalize_is_array(const ir_type *type)
{
    return type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray;
}

/* The steps */

/* Prepares for inlining every function. */
void legalize_allow_inlining(transform_context *pass);
/* Makes a module that was read with loose types into one that passes can take. */
void legalize_mend_types(transform_context *pass);
/* Takes images and samplers out of variables, composites and phis. Returns why it could not, and
 * has then ruined the module; or NULL. */
const char *legalize_trace_handles(ir_module *m);
/* Between the pointers that some instructions take and the values behind them. */
void legalize_load_operands(transform_context *pass);
void legalize_restore_operands(transform_context *pass);
void legalize_flatten_resource_arrays(transform_context *pass);
void legalize_place_interlocks(transform_context *pass);
bool legalize_has_illegal_offset(const ir_inst *inst);
/* Marks the loops around variable texel offsets for unrolling. False if there is none to mark. */
bool legalize_unroll_around_offsets(const ir_module *m);
void legalize_declare_constant_offsets(transform_context *pass);

#endif
