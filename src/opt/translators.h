/* Most SPIR-V goes on through SPIRV-Cross or naga, and both have faults on valid input. The last
 * passes keep the output clear of them, and docs/translators.md says what they are. A back end
 * takes the module as it is, and so gets none of this. */
#ifndef HONE_OPT_TRANSLATORS_H
#define HONE_OPT_TRANSLATORS_H

#include "opt/opt.h"

static inline bool opt_suits_translators(const opt_options *options)
{
    return !options->inline_all && !(options->disabled >> OPT_TRANSLATORS & 1);
}

/* Constants with a ref from `first_new_ref` on are the optimizer's own. */
bool opt_respell_non_finite(opt_context *opt, ir_ref first_new_ref);
bool opt_suit_translators(opt_context *opt);

/* The parts of opt_essl_100 and of opt_suit_translators, in their order. */
bool opt_restore_for_loops(opt_context *opt, ir_func *func);
void opt_spell_out_indices(opt_context *opt, ir_func *func);
bool opt_spill_array_arguments(opt_context *opt, ir_func *func);
bool opt_fill_empty_cases(opt_context *opt, ir_func *func);
/* Also tells whether the function needs opt_pin_delayed_reads. */
bool opt_suit_naga(opt_context *opt, ir_func *func, bool *may_delay_reads);
/* The `mark` of each global variable must be zero before the first call. */
bool opt_pin_delayed_reads(opt_context *opt, ir_func *func);

/* False only if SPIRV-Cross surely cannot make GLSL ES 1.00 of the module. */
bool opt_may_fit_essl_100(const ir_module *m);

/* The signedness that naga needs in an integer operation's types to compute what its opcode says.
 */
typedef struct opt_signs {
    bool is_signed;
    bool binds_result;
    uint8_t operands; /* a bit for each that is bound */
} opt_signs;

/* For the instruction, were it to have this result type. */
opt_signs opt_signs_of(const ir_module *m, const ir_inst *inst, const ir_type *result);

/* Whether SPIRV-Cross may want a copy of the operand at the precision of this operation. */
static inline bool opt_changes_precision(const ir_inst *inst, const ir_inst *operand)
{
    bool computes = (inst->op >= OP_ConvertFToU && inst->op <= OP_Dot && inst->op != OP_Bitcast) ||
                    (inst->op >= OP_DPdx && inst->op <= OP_FwidthCoarse) ||
                    (inst->op >= OP_GlslRound && inst->op <= OP_GlslNClamp);
    return computes && ((inst->flags ^ operand->flags) & IR_RELAXED) && operand->type->is_plain;
}

/* Links a new instruction in at a link of the block's body, and returns the link behind it. */
static inline ir_inst **opt_link_at(ir_block *block, ir_inst **link, ir_inst *inst)
{
    inst->block = block;
    inst->next = *link;
    if (!inst->next)
        block->body.last = inst;
    *link = inst;
    return &inst->next;
}

/* An unlinked OpCopyObject, of which SPIRV-Cross always makes a variable on the spot. */
static inline ir_inst *opt_make_copy(ir_module *m, ir_inst *value)
{
    ir_inst *copy = ir_make(m, OP_CopyObject, value->type, 1, &value, 0, NULL);
    copy->flags = value->flags & (IR_RELAXED | IR_NON_UNIFORM);
    copy->loc = value->loc;
    return copy;
}

#endif
