/* The entry point's stage and modes. */
#include "lower/translate.h"

static _Noreturn void refuse_enumerant(const lower_translator *t, unsigned kind, uint32_t value,
                                       const char *noun)
{
    lower_refuse(t, util_format(t->b->scratch, "%s %s", spv_enumerant_name(kind, value), noun));
}

static void find_entry_point(lower_translator *t)
{
    lower_shader *shader = t->shader;
    shader->entry_point = t->m->entry_points.first;
    if (!shader->entry_point)
        lower_refuse(t, "modules without an entry point");
    shader->name = ir_string(shader->entry_point, 1);
    t->func = ir_func_of(ir_arg(t->m, shader->entry_point, 0));
    uint32_t model = ir_lits(shader->entry_point)[0];
    switch (model) {
    case SPV_ExecutionModel_Vertex: shader->stage = LOWER_VERTEX; break;
    case SPV_ExecutionModel_Fragment: shader->stage = LOWER_FRAGMENT; break;
    case SPV_ExecutionModel_GLCompute: shader->stage = LOWER_COMPUTE; break;
    default: refuse_enumerant(t, SPV_KIND_ExecutionModel, model, "shaders");
    }
}

static void find_workgroup_size(lower_translator *t)
{
    const ir_inst *literal = ir_execution_mode(t->m, t->func->def, SPV_ExecutionMode_LocalSize);
    const ir_inst *by_id = ir_execution_mode(t->m, t->func->def, SPV_ExecutionMode_LocalSizeId);
    uint64_t size[IR_MAX_LANES] = {0};
    for (unsigned i = 0; i < 3; i++) {
        if (literal)
            size[i] = ir_lits(literal)[1 + i];
        else if (by_id)
            ir_const_scalar(ir_arg(t->m, by_id, 1 + i), &size[i]);
    }
    ir_for_list(global, t->m->globals) {
        const uint32_t *builtin =
            global->ref ? ir_decoration(t->m, global, SPV_Decoration_BuiltIn) : NULL;
        if (builtin && *builtin == SPV_BuiltIn_WorkgroupSize)
            ir_const_lanes(t->m, global, size);
    }
    for (unsigned i = 0; i < 3; i++) {
        if (!size[i] || size[i] > 1024)
            lower_refuse(t, "a workgroup whose size is unknown or over 1024");
        t->shader->workgroup_size[i] = (uint32_t)size[i];
    }
}

/* Whether the lowered form obeys the mode, or loses nothing by ignoring it. */
static bool is_known_mode(const lower_translator *t, const ir_inst *mode)
{
    switch (ir_lits(mode)[0]) {
    case SPV_ExecutionMode_DenormPreserve:
        return ir_lits(mode)[1] != 32 || t->options->has_float_controls;
    case SPV_ExecutionMode_DenormFlushToZero:
        return t->options->flushes_denormals || t->options->has_float_controls;
    case SPV_ExecutionMode_RoundingModeRTZ: return t->options->has_float_controls;
    case SPV_ExecutionMode_QuadDerivativesKHR:
    case SPV_ExecutionMode_RequireFullQuadsKHR: return t->options->has_quad_control;
    case SPV_ExecutionMode_OriginUpperLeft:
    case SPV_ExecutionMode_EarlyFragmentTests:
    case SPV_ExecutionMode_DepthReplacing:
    case SPV_ExecutionMode_StencilRefReplacingEXT:
    case SPV_ExecutionMode_DepthGreater:
    case SPV_ExecutionMode_DepthLess:
    case SPV_ExecutionMode_DepthUnchanged:
    case SPV_ExecutionMode_LocalSize:
    case SPV_ExecutionMode_LocalSizeId:
    case SPV_ExecutionMode_SignedZeroInfNanPreserve:
    case SPV_ExecutionMode_RoundingModeRTE:
    case SPV_ExecutionMode_FPFastMathDefault:
    case SPV_ExecutionMode_DerivativeGroupQuadsKHR: /* derivatives may still be refused */
    case SPV_ExecutionMode_DerivativeGroupLinearKHR:
    case SPV_ExecutionMode_MaximallyReconvergesKHR:
    case SPV_ExecutionMode_SubgroupUniformControlFlowKHR: return true;
    default: return false;
    }
}

/* Those of 16 and 32, ored, for which the entry point has the mode. */
static uint8_t widths_in_mode(const lower_translator *t, uint32_t name)
{
    uint8_t widths = 0;
    ir_for_list(mode, t->m->modes) {
        if (ir_arg(t->m, mode, 0) == t->func->def && ir_lits(mode)[0] == name)
            widths |= ir_lits(mode)[1] & (16 | 32);
    }
    return widths;
}

/* Halves are flushed only together with singles (pan_shader.c in Mesa). */
static void find_float_controls(lower_translator *t)
{
    lower_shader *shader = t->shader;
    shader->rounds_to_zero = widths_in_mode(t, SPV_ExecutionMode_RoundingModeRTZ);
    shader->flushes = widths_in_mode(t, SPV_ExecutionMode_DenormFlushToZero);
    shader->flushes |= shader->flushes ? 32 : 0;
    if (shader->flushes & widths_in_mode(t, SPV_ExecutionMode_DenormPreserve))
        lower_refuse(t, "DenormPreserve for 32 bits together with DenormFlushToZero");
}

static bool asks_for_samples(const ir_module *m, const ir_inst *decorated)
{
    ir_for_note(note, m, decorated) {
        if (note->op != OP_Decorate && note->op != OP_MemberDecorate)
            continue;
        const uint32_t *lits = ir_lits(note) + (note->op == OP_MemberDecorate);
        if (lits[0] == SPV_Decoration_Sample ||
            (lits[0] == SPV_Decoration_BuiltIn &&
             (lits[1] == SPV_BuiltIn_SampleId || lits[1] == SPV_BuiltIn_SamplePosition)))
            return true;
    }
    return false;
}

/* An input turns sample shading on by being in the interface, whether or not it is read. */
static bool runs_per_sample(const lower_translator *t)
{
    const ir_inst *entry = t->shader->entry_point;
    for (unsigned i = 1; i < entry->num_args; i++) {
        const ir_inst *variable = ir_arg(t->m, entry, i);
        if (variable->op != OP_Variable || variable->type->storage != SPV_StorageClass_Input)
            continue;
        const ir_type *type = variable->type->element;
        while (type->op == OP_TypeArray)
            type = type->element;
        if (asks_for_samples(t->m, variable) || asks_for_samples(t->m, type->def))
            return true;
    }
    return false;
}

void lower_describe_entry_point(lower_translator *t)
{
    find_entry_point(t);
    ir_for_list(mode, t->m->modes) {
        if (ir_arg(t->m, mode, 0) == t->func->def && !is_known_mode(t, mode))
            refuse_enumerant(t, SPV_KIND_ExecutionMode, ir_lits(mode)[0], "mode");
    }
    if (!t->func->blocks.count)
        lower_refuse(t, "an entry point without a body");
    if (t->options->has_float_controls)
        find_float_controls(t);
    t->shader->needs_quads =
        t->shader->stage == LOWER_FRAGMENT &&
        ir_execution_mode(t->m, t->func->def, SPV_ExecutionMode_RequireFullQuadsKHR);
    t->has_variable_pointers =
        t->options->has_variable_pointers &&
        (ir_has_capability(t->m, SPV_Capability_VariablePointers) ||
         ir_has_capability(t->m, SPV_Capability_VariablePointersStorageBuffer));
    t->shader->early_fragment_tests =
        ir_execution_mode(t->m, t->func->def, SPV_ExecutionMode_EarlyFragmentTests);
    t->shader->per_sample = t->shader->stage == LOWER_FRAGMENT && runs_per_sample(t);
    if (t->shader->stage == LOWER_COMPUTE)
        find_workgroup_size(t);
}
