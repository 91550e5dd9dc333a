/* The passes behind spirv-opt's flags, and what they share. Each is given a module that was just
 * read and verified, and what it leaves is written out for the next. */
#ifndef HONE_COMPAT_PASSES_H
#define HONE_COMPAT_PASSES_H

#include "compat/compat.h"
#include "opt/edit.h"
#include "opt/passes.h"

#define COMPAT_ALL_PASSES UINT64_MAX
#define COMPAT_PASS(name) ((uint64_t)1 << OPT_##name)

struct compat_pass {
    ir_module *m;
    opt_options options; /* those that the settings give */
    const compat_settings *settings;
    const compat_step *step;
    spv_words input;   /* what `m` was read from */
    bool keeps_ids;    /* they are preserved, or a pass chose them; until --compact-ids */
    bool keeps_input;  /* as the result */
    bool was_mended;   /* the input had loose types */
    uint32_t *ids;     /* if not NULL, those to write, by ref */
    uint32_t id_bound; /* of `ids` */
};

/* run.c */

/* Runs these of the optimizer's passes, in its own order. */
void compat_optimize(compat_pass *pass, uint64_t passes);
/* Reads the pass's module anew, which verifies it and forgets what passes had worked out. */
void compat_load(compat_pass *pass, spv_words words);
spv_words compat_write(const compat_pass *pass);
void compat_warn(const compat_pass *pass, const char *format, ...) UTIL_PRINTF(2, 3);

/* passes/ */

void compat_speed_recipe(compat_pass *pass);
void compat_size_recipe(compat_pass *pass);
void compat_single_pass(compat_pass *pass);
void compat_merge_returns(compat_pass *pass);
void compat_merge_returns_of(compat_pass *pass, ir_func *func);
void compat_wrap_kills(compat_pass *pass);
void compat_trim_interface(compat_pass *pass);
void compat_strip_debug(compat_pass *pass);
void compat_strip_nonsemantic(compat_pass *pass);
void compat_set_spec_defaults(compat_pass *pass);
void compat_freeze_specs(compat_pass *pass);
void compat_fold_specs(compat_pass *pass);
void compat_compact_ids(compat_pass *pass);
void compat_canonicalize_ids(compat_pass *pass);
void compat_relax_floats(compat_pass *pass);
void compat_convert_to_half(compat_pass *pass);
void compat_trim_capabilities(compat_pass *pass);
void compat_split_descriptors(compat_pass *pass);
void compat_split_descriptor_arrays(compat_pass *pass);
void compat_split_descriptor_structs(compat_pass *pass);

/* legalize/ */

void compat_legalize(compat_pass *pass);
/* Whether images, samplers or buffers are in places where Vulkan allows none. */
bool compat_misplaces_resources(const ir_module *m);
/* Prepares for inlining every function. */
void compat_allow_inlining(compat_pass *pass);
/* Makes a module that was read with loose types into one that passes can take. */
void compat_mend_types(compat_pass *pass);
/* Takes images and samplers out of variables, composites and phis. Returns why it could not, and
 * has then ruined the module; or NULL. */
const char *compat_trace_handles(compat_pass *pass);
/* Between the pointers that some instructions take and the values behind them. */
void compat_load_operands(compat_pass *pass);
void compat_restore_operands(compat_pass *pass);
void compat_flatten_resource_arrays(compat_pass *pass);
void compat_place_interlocks(compat_pass *pass);

/* tools.c */

typedef void (*compat_visitor)(void *user, ir_inst *inst);
/* The globals, the functions with their labels, and the trailer. */
void compat_visit_module(ir_module *m, compat_visitor visit, void *user);
void compat_clear_marks(ir_module *m);
/* Offers each instruction of each body in turn, unlinked; `rewrite` appends what it wants. */
void compat_rewrite_bodies(ir_module *m, void (*rewrite)(void *user, ir_block *, ir_inst *),
                           void *user);
void compat_remove_if(ir_list *list, bool (*goes)(void *user, const ir_inst *inst), void *user);
void compat_remove_notes_if(ir_module *m, ir_inst *inst, bool (*goes)(const ir_inst *note));
/* `previous` is in the block's body, or NULL for its start. */
void compat_insert_after(ir_block *block, ir_inst *previous, ir_inst *inst);
ir_inst *compat_append_extract(ir_module *m, ir_block *block, ir_inst *composite, uint32_t index);
ir_inst *compat_append_as_uint(ir_module *m, ir_block *block, ir_inst *index);
/* Appends `sum * factor + term`, on uints. `sum` may be NULL. */
ir_inst *compat_append_digit(ir_module *m, ir_block *block, ir_inst *sum, uint32_t factor,
                             ir_inst *term);
void compat_add_capability(ir_module *m, uint32_t capability);
/* Moves variables, and what uses them, behind the types that a pass added. */
void compat_order_globals(ir_module *m);

static inline bool compat_is_descriptor(const ir_module *m, const ir_inst *inst)
{
    return inst->op == OP_Variable && ir_decoration(m, inst, SPV_Decoration_DescriptorSet) &&
           ir_decoration(m, inst, SPV_Decoration_Binding);
}

static inline bool compat_is_block(const ir_module *m, const ir_type *type)
{
    return ir_decoration(m, type->def, SPV_Decoration_Block) ||
           ir_decoration(m, type->def, SPV_Decoration_BufferBlock);
}

/* words.c. These take modules that were read without fault, in the host's byte order. */

#define COMPAT_HEADER_WORDS 5

/* `kind` is a SPV_KIND_. A mask comes whole, and then the parameters of its bits. */
typedef void (*compat_operand_fn)(void *user, unsigned kind, const uint32_t *at, unsigned count);
/* Visits the operands after the result. `case_words` is the width of OpSwitch's literals. */
void compat_visit_operands(const uint32_t *inst, unsigned case_words, compat_operand_fn visit,
                           void *user);
/* assembly.c */
void compat_disassemble(util_text *text, spv_words words);

#endif
