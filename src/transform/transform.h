/* Passes that change a module's meaning or form on request, and what they share. Each is given a
 * module that was just read and verified. Failures spring the trap of its arena. */
#ifndef HONE_TRANSFORM_TRANSFORM_H
#define HONE_TRANSFORM_TRANSFORM_H

#include "opt/calls.h"
#include "opt/edit.h"
#include "opt/passes.h"
#include "spirv/spirv.h"

#define TRANSFORM_ALL_PASSES UINT64_MAX
#define TRANSFORM_PASS(name) ((uint64_t)1 << OPT_##name)

typedef struct transform_context {
    ir_module *m;
    opt_options options;
    void (*warn)(void *user, const char *message);
    void (*report)(void *user, const char *text); /* takes what an analysis has found */
    void *user;
    const char *argument; /* of a flag whose pass reads it */
    uint64_t passes; /* of the optimizer, for a step that only runs some: a bit for each opt_pass */
    const opt_spec_value *values; /* for transform_set_spec_defaults */
    uint32_t num_values;
    spv_words input;     /* what `m` was read from */
    bool keeps_ids;      /* they are preserved, or a pass chose them; until --compact-ids */
    bool keeps_input;    /* as the result */
    bool was_mended;     /* the input had loose types */
    bool allows_offsets; /* variable ones of texels get no warning */
    uint32_t *ids;       /* if not NULL, those to write, by ref */
    uint32_t id_bound;   /* of `ids` */
} transform_context;

/* context.c */

/* Runs these of the optimizer's passes, in its own order. */
void transform_optimize(transform_context *pass, uint64_t passes);
/* Reads the pass's module anew, which verifies it and forgets what passes had worked out. */
void transform_load(transform_context *pass, spv_words words);
spv_words transform_write(const transform_context *pass);
/* What survives of the words that the module was read from keeps its id. */
spv_words transform_write_keeping_ids(ir_module *m, spv_words source);
/* Removes the types and constants that a pass has left unused. */
void transform_drop_unused_types(const transform_context *pass);
void transform_warn(const transform_context *pass, const char *format, ...) UTIL_PRINTF(2, 3);

/* The passes */

void transform_merge_returns(transform_context *pass, ir_func *func, opt_merging how);
void transform_wrap_kills(transform_context *pass);
void transform_trim_interface(transform_context *pass);
void transform_strip_debug(transform_context *pass);
void transform_strip_nonsemantic(transform_context *pass);
void transform_set_spec_defaults(transform_context *pass);
void transform_freeze_specs(transform_context *pass);
void transform_fold_specs(transform_context *pass);
void transform_compact_ids(transform_context *pass);
void transform_canonicalize_ids(transform_context *pass);
void transform_relax_floats(transform_context *pass);
void transform_convert_to_half(transform_context *pass);
void transform_trim_capabilities(transform_context *pass);
void transform_split_descriptors(transform_context *pass);
void transform_split_descriptor_arrays(transform_context *pass);
void transform_split_descriptor_structs(transform_context *pass);
void transform_replace_descriptor_indices(transform_context *pass);
void transform_split_samplers(transform_context *pass);
void transform_combine_samplers(transform_context *pass);
void transform_clamp_indices(transform_context *pass);
void transform_spread_volatile(transform_context *pass);
void transform_upgrade_memory_model(transform_context *pass);
void transform_remove_dont_inline(transform_context *pass);
void transform_fix_call_arguments(transform_context *pass);
void transform_remove_duplicates(transform_context *pass);
void transform_analyze_live_inputs(transform_context *pass);
void transform_remove_dead_output_stores(transform_context *pass);
void transform_remove_unused_outputs(transform_context *pass);
void transform_shorten_inputs(transform_context *pass);
void transform_shorten_vertex_inputs(transform_context *pass);
void transform_shorten_outputs(transform_context *pass);
void transform_split_interface(transform_context *pass);

/* tools.c */

typedef void (*transform_visitor)(void *user, ir_inst *inst);
/* The globals, the functions with their labels, and the trailer. */
void transform_visit_module(ir_module *m, transform_visitor visit, void *user);
void transform_clear_marks(ir_module *m);
/* Offers each instruction of each body in turn, unlinked; `rewrite` appends what it wants. */
void transform_rewrite_bodies(ir_module *m, void (*rewrite)(void *user, ir_block *, ir_inst *),
                              void *user);
void transform_remove_if(ir_list *list, bool (*goes)(void *user, const ir_inst *inst), void *user);
void transform_remove_notes_if(ir_module *m, ir_inst *inst, bool (*goes)(const ir_inst *note));
/* `previous` is in the block's body, or NULL for its start. */
void transform_insert_after(ir_block *block, ir_inst *previous, ir_inst *inst);
ir_inst *transform_append_extract(ir_module *m, ir_block *block, ir_inst *composite,
                                  uint32_t index);
ir_inst *transform_append_as_uint(ir_module *m, ir_block *block, ir_inst *index);
/* Appends `sum * factor + term`, on uints. `sum` may be NULL. */
ir_inst *transform_append_digit(ir_module *m, ir_block *block, ir_inst *sum, uint32_t factor,
                                ir_inst *term);
/* The execution model of all entry points, or UINT32_MAX if they have none in common. */
uint32_t transform_stage(const ir_module *m);
void transform_add_capability(ir_module *m, uint32_t capability);
/* Moves variables, and what uses them, behind the types that a pass added. */
void transform_order_globals(ir_module *m);

static inline const char *transform_name_of(const ir_module *m, const ir_func *func)
{
    const char *name = ir_name(m, func->def);
    return name ? name : "a function";
}

static inline bool transform_is_descriptor(const ir_module *m, const ir_inst *inst)
{
    return inst->op == OP_Variable && ir_decoration(m, inst, SPV_Decoration_DescriptorSet) &&
           ir_decoration(m, inst, SPV_Decoration_Binding);
}

#endif
