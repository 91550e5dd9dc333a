/* What can be checked or worked out only when the whole module is read. */
#include "spirv/reader.h"

static void check_defined(spv_reader *r, const ir_inst *inst, unsigned first)
{
    for (unsigned i = first; i < inst->num_args; i++) {
        const ir_inst *def = r->m->defs[inst->words[i]];
        if (!def || def->op == OP_TypeForwardPointer)
            spv_reject(r, inst->mark, "id %u is never defined", (unsigned)inst->words[i]);
    }
}

static void check_completeness(spv_reader *r)
{
    ir_module *m = r->m;
    if (r->func)
        spv_reject(r, r->offset, "the module is truncated inside a function");
    if (r->is_in_graph)
        spv_reject(r, r->offset, "the module is truncated inside a graph");
    if (!m->memory_model)
        spv_reject(r, r->offset, "the module is truncated, or has no OpMemoryModel");
    if (!m->entry_points.first && !ir_has_capability(m, SPV_Capability_Linkage) &&
        !(m->trailer.first && ir_has_capability(m, SPV_Capability_GraphARM)))
        spv_reject(r, r->offset, "the module is truncated, or has no entry point");
    if (m->entry_points.first && !m->funcs.count)
        spv_reject(r, r->offset, "the module is truncated before its functions");
    for (uint32_t i = 0; i < r->forward_users.count; i++)
        check_defined(r, r->forward_users.data[i], 0);
    for (uint32_t i = 0; i < r->id_notes.count; i++) {
        const ir_inst *note = r->id_notes.data[i];
        check_defined(r, note, 1);
        for (unsigned arg = 1; arg < note->num_args; arg++) {
            if (ir_arg(m, note, arg)->block)
                spv_reject(r, note->mark, "a decoration's operand is not a global");
        }
    }
    for (uint32_t id = 1; r->num_pending && id < r->id_bound; id++) {
        if (r->ids[id].noted_at && !m->defs[id])
            spv_reject(r, r->ids[id].noted_at, "id %u is never defined", (unsigned)id);
    }
}

static inline void check_labels(spv_reader *r, const ir_inst *inst, unsigned first, unsigned end,
                                unsigned step)
{
    for (unsigned i = first; i < end; i += step) {
        const ir_inst *label = r->m->defs[inst->words[i]];
        if (!label)
            spv_reject(r, inst->mark, "id %u is never defined", (unsigned)inst->words[i]);
        if (label->op != OP_Label || label->block->func != inst->block->func)
            spv_reject(r, inst->mark, "id %u is not a block of this function",
                       (unsigned)label->ref);
    }
}

static void analyze_func(spv_reader *r, ir_func *func)
{
    ir_for_block(block, func) {
        check_labels(r, block->exit, ir_first_target(block->exit), ir_end_of_targets(block->exit),
                     1);
        if (block->merge)
            check_labels(r, block->merge, 0, block->merge->num_args, 1);
        ir_for_phi(phi, block)
            check_labels(r, phi, 1, phi->num_args, 2);
    }
    const ir_inst *incomplete = ir_analyze_cfg(r->m, func);
    if (incomplete)
        spv_reject(r, incomplete->mark, "the phi lacks an input for a predecessor");
    ir_for_block(block, func) {
        if (block->depth > SPV_MAX_NESTING)
            util_fail(r->m->arena->trap, HONE_ERROR_LIMIT,
                      "word %u: control flow nests deeper than the limit of %d",
                      (unsigned)block->label->mark, SPV_MAX_NESTING);
    }
}

/* An entry point that gives a default for one width grants nothing at the widths that it leaves
 * out. Its `mark` has a bit for each that it names. */
static void apply_fast_math_defaults(ir_module *m)
{
    ir_for_list(mode, m->modes)
        ir_arg(m, mode, 0)->mark = 0;
    ir_for_list(mode, m->modes) {
        bool is_default = ir_lits(mode)[0] == SPV_ExecutionMode_FPFastMathDefault;
        const ir_type *type = is_default ? ir_arg(m, mode, 1)->type : NULL;
        uint64_t mask;
        if (!type || type->kind != IR_FLOAT || !ir_const_scalar(ir_arg(m, mode, 2), &mask))
            continue;
        m->float_modes[type->bits / 32].allows &= spv_allows_of_mask((uint32_t)mask);
        ir_arg(m, mode, 0)->mark |= type->bits;
    }
    ir_for_list(mode, m->modes) {
        for (unsigned bits = 16; bits <= 64; bits *= 2) {
            if (ir_lits(mode)[0] == SPV_ExecutionMode_FPFastMathDefault &&
                !(ir_arg(m, mode, 0)->mark & bits))
                m->float_modes[bits / 32].allows &= spv_allows_of_mask(0);
        }
    }
}

static void obey_modes(ir_module *m)
{
    apply_fast_math_defaults(m);
    ir_for_list(inst, m->modes) {
        uint32_t mode = ir_lits(inst)[0];
        unsigned forbids = spv_mode_forbids(mode);
        m->forbids |= forbids;
        for (unsigned bits = 16; bits <= 64; bits *= 2) {
            ir_float_mode *floats = &m->float_modes[bits / 32];
            bool applies = inst->num_lits == 1 || ir_lits(inst)[1] == bits;
            if (applies && (forbids & SPV_FORBIDS_FAST_MATH) &&
                mode != SPV_ExecutionMode_FPFastMathDefault)
                floats->allows = 0;
            floats->round_to_zero |= applies && mode == SPV_ExecutionMode_RoundingModeRTZ;
            floats->flush_denorms |= applies && mode == SPV_ExecutionMode_DenormFlushToZero;
            floats->preserve_denorms |= applies && mode == SPV_ExecutionMode_DenormPreserve;
        }
    }
}

static void inherit_volatility(void *m, ir_inst *inst)
{
    ir_inherit_volatility(m, inst);
}

void spv_finish(spv_reader *r)
{
    ir_module *m = r->m;
    check_completeness(r);
    ir_for_list(entry, m->entry_points) {
        if (ir_arg(m, entry, 0)->op == OP_Function)
            ir_func_of(ir_arg(m, entry, 0))->is_entry_point = true;
    }
    if (!r->how.keep_duplicates) {
        ir_for_func(func, m)
            analyze_func(r, func);
        const char *cause;
        const ir_inst *culprit = r->verifies ? ir_verify_rest(m, &r->unverified, &cause) : NULL;
        /* Other capabilities imply Kernel, and its control flow need not be structured. */
        if (culprit && m->memory_model->words[1] == SPV_MemoryModel_OpenCL) {
            r->offset = m->memory_model->mark;
            spv_give_up(r, "unsupported memory model", "OpenCL");
        }
        if (culprit)
            spv_reject(r, culprit->mark, "Op%s: %s", spv_op_name(culprit->op), cause);
    }

    ir_for_func(func, m) {
        bool is_linked = ir_decoration(m, func->def, SPV_Decoration_LinkageAttributes);
        if (!func->blocks.count && !is_linked)
            spv_reject(r, func->def->mark, "the function has no body and is not an import");
        func->is_exported = is_linked && func->blocks.count;
        if (m->has_volatile && !r->how.keep_duplicates)
            ir_visit_func(func, inherit_volatility, m);
    }
    obey_modes(m);
}
