/* Decodes what decorations promise about values, and what the device promises about lanes. Machine
 * code has no decorations, so none of this applies against a simulator. */
#include "interp/conduct.h"
#include "interp/decode.h"

/* How far back from an access its descriptor's index is looked for. */
#define MAX_DESCRIPTOR_STEPS 8

static bool is_uniform(const ir_module *m, const ir_inst *inst)
{
    return (inst->flags & IR_DECORATED) && (ir_decoration(m, inst, SPV_Decoration_Uniform) ||
                                            ir_decoration(m, inst, SPV_Decoration_UniformId));
}

static bool chooses_descriptor(const decoder *d, const ir_inst *inst)
{
    if (!ir_is_access_chain(inst) || inst->num_args < 2)
        return false;
    const ir_inst *base = ir_arg(d->m, inst, 0);
    return base->op == OP_Variable && !base->block && base->type->element &&
           ir_arg(d->m, inst, 1)->block != NULL &&
           decode_is_descriptor_array(d, base->type, base->type->element);
}

/* Compilers differ in which of the steps from the index to the access they decorate. */
static const ir_inst *undecorated_choice(const decoder *d, const ir_inst *value, unsigned side)
{
    for (unsigned step = 0; step < MAX_DESCRIPTOR_STEPS; step++) {
        if (value->flags & IR_NON_UNIFORM)
            return NULL;
        if (chooses_descriptor(d, value))
            return ir_arg(d->m, value, 1)->flags & IR_NON_UNIFORM ? NULL : value;
        bool passes_on = value->op == OP_Load || value->op == OP_CopyObject ||
                         value->op == OP_Image || value->op == OP_SampledImage ||
                         value->op == OP_ImageTexelPointer || ir_is_access_chain(value);
        if (!passes_on || (value->op == OP_Load && !value->type->has_handle))
            return NULL;
        value = ir_arg(d->m, value, value->op == OP_SampledImage ? side : 0);
    }
    return NULL;
}

static bool is_atomic(const ir_inst *inst)
{
    return (inst->op >= OP_AtomicLoad && inst->op <= OP_AtomicXor) ||
           inst->op == OP_AtomicFAddEXT || inst->op == OP_AtomicFMinEXT ||
           inst->op == OP_AtomicFMaxEXT;
}

static bool is_access(const ir_inst *inst)
{
    return (inst->op == OP_Load && !inst->type->has_handle) || inst->op == OP_Store ||
           is_atomic(inst) ||
           (inst->op >= OP_ImageSampleImplicitLod && inst->op <= OP_ImageQuerySamples &&
            inst->op != OP_Image);
}

/* With MaximallyReconvergesKHR, other lanes can tell which of them made an access together. */
static bool is_in_lockstep(const decoder *d, const ir_inst *inst)
{
    return d->program->is_lockstep &&
           (is_atomic(inst) || (is_access(inst) && (inst->flags & IR_VOLATILE)));
}

/* The choice, if the instruction uses a descriptor that lanes must agree on. The original is
 * judged at the choice too, as its use may lie behind a call. */
static const ir_inst *choice_to_watch(const decoder *d, const ir_inst *inst, unsigned side)
{
    if (is_access(inst))
        return undecorated_choice(d, ir_arg(d->m, inst, 0), side);
    return interp_is_original(d->program) && chooses_descriptor(d, inst)
               ? undecorated_choice(d, inst, side)
               : NULL;
}

bool decode_needs_lanes(const decoder *d, const ir_inst *inst)
{
    return !d->program->how.is_foreign &&
           (is_in_lockstep(d, inst) || is_uniform(d->m, inst) || choice_to_watch(d, inst, 0) ||
            choice_to_watch(d, inst, 1));
}

static void watch(decoder *d, const ir_inst *value, interp_address array)
{
    decode_emit(d, (interp_op){.kind = DO_TOGETHER,
                               .together = interp_do_note_divergence,
                               .args = {decode_cell(d, value)},
                               .count = decode_size(d, value->type),
                               .number = array});
}

void decode_keep_watched(decoder *d, const ir_inst *inst)
{
    for (unsigned side = 0; side < 2; side++) {
        const ir_inst *choice = choice_to_watch(d, inst, side);
        if (choice)
            d->values[ir_arg(d->m, choice, 1)->ref].escapes = true;
    }
}

void decode_before_access(decoder *d)
{
    if (!d->program->has_watches)
        return;
    const ir_inst *last = NULL;
    for (unsigned side = 0; side < 2; side++) {
        const ir_inst *choice = choice_to_watch(d, d->inst, side);
        if (choice && choice != last)
            watch(d, ir_arg(d->m, choice, 1),
                  interp_bind_variable(d->program->how.bindings, d->m, ir_arg(d->m, choice, 0)));
        last = choice;
    }
    if (is_in_lockstep(d, d->inst))
        decode_emit(d, (interp_op){.kind = DO_TOGETHER});
}

static const ir_type *float_type(const ir_type *type)
{
    if (type->op == OP_TypeMatrix)
        type = type->element;
    return type->kind == IR_FLOAT ? type : NULL;
}

/* A test's operands are judged, as its result is no float. */
static void forbid_specials(decoder *d, uint32_t cell)
{
    const ir_inst *inst = d->inst;
    bool is_test = inst->op >= OP_FOrdEqual && inst->op <= OP_FUnordGreaterThanEqual;
    const ir_type *type = float_type(is_test ? decode_arg(d, 0)->type : inst->type);
    unsigned forbidden = type ? decode_allows(d, type->bits) & (IR_ALLOW_NNAN | IR_ALLOW_NINF) : 0;
    if (!forbidden || inst->op == OP_FunctionCall)
        return;
    uint32_t count = decode_size(d, inst->type);
    decode_emit(d, (interp_op){.run = interp_do_forbid_specials,
                               .from = {type->bits, 0},
                               .format = {is_test ? 1 : type->bits, 0},
                               .dst = cell,
                               .count = count,
                               .args = {is_test ? decode_operand(d, 0, count) : cell,
                                        is_test ? decode_operand(d, 1, count) : cell},
                               .number = forbidden});
}

static bool rounds(spv_op op)
{
    return (op >= OP_FAdd && op <= OP_Dot) ||
           (op >= OP_GlslRadians && op <= OP_GlslMatrixInverse) ||
           (op >= OP_GlslFMix && op <= OP_GlslFma) || (op >= OP_GlslLength && op <= OP_GlslRefract);
}

/* Inlining or unrolling may settle a condition that varies elsewhere, so those are left out. */
static void note_choice(decoder *d)
{
    const ir_inst *inst = d->inst;
    if (!interp_is_original(d->program) || inst->block->loop ||
        !inst->block->func->is_entry_point || decode_arg(d, 0)->type->lanes != 1)
        return;
    uint8_t *sides = d->values[inst->ref].sides_taken = UTIL_NEW(d->arena, uint8_t, 1);
    decode_emit(d, (interp_op){.run = interp_do_note_choice,
                               .args = {decode_operand(d, 0, 1)},
                               .data = sides});
}

static void note_terms(decoder *d, uint32_t cell)
{
    uint32_t count = decode_size(d, d->inst->type);
    for (unsigned i = 0; i < 2; i++) {
        const ir_inst *term = decode_arg(d, i);
        const uint8_t *sides = d->values[term->ref].sides_taken;
        bool multiplies = term->op == OP_FMul || term->op == OP_VectorTimesScalar;
        decode_emit(d, (interp_op){.run = interp_do_note_term,
                                   .code = OP_Select,
                                   .format = {d->inst->type->bits, 0},
                                   .dst = cell,
                                   .count = count,
                                   .args = {decode_operand(d, i, count)},
                                   .data = sides,
                                   .number = sides        ? TERM_CHOICE
                                             : multiplies ? TERM_PRODUCT
                                                          : TERM_OTHER});
    }
}

static void note_recipe(decoder *d, uint32_t cell)
{
    const ir_inst *inst = d->inst;
    const ir_type *type = float_type(inst->type);
    if (type && inst->op == OP_Select)
        note_choice(d);
    if (!type || type->bits < 32 || !rounds(inst->op))
        return;
    bool may_fuse =
        !(inst->flags & IR_NO_CONTRACTION) && (decode_allows(d, type->bits) & IR_ALLOW_CONTRACT);
    if (may_fuse && (inst->op == OP_FAdd || inst->op == OP_FSub))
        note_terms(d, cell);
    bool scales = inst->op == OP_VectorTimesScalar || inst->op == OP_MatrixTimesScalar;
    decode_emit(d, (interp_op){.run = interp_do_note_recipe,
                               .code = scales ? OP_FMul : inst->op,
                               .format = {type->bits, 0},
                               .dst = cell,
                               .count = decode_size(d, inst->type),
                               .number = (inst->flags & IR_RELAXED ? RECIPE_RELAXED : 0) |
                                         (may_fuse ? 0 : RECIPE_STRICT)});
}

void decode_after_result(decoder *d)
{
    const ir_inst *inst = d->inst;
    const interp_decoding *how = &d->program->how;
    uint32_t cell = inst->ref && inst->type ? d->values[inst->ref].cell : 0;
    if (!cell || inst->type->op == OP_TypePointer)
        return;
    if (inst->flags & IR_RELAXED)
        decode_relax(d, inst->type, cell);
    if (how->obeys_fast_math)
        forbid_specials(d, cell);
    if (how->invariants && how->invariants[inst->ref])
        note_recipe(d, cell);
    if (d->program->has_watches && is_uniform(d->m, inst))
        watch(d, inst, 0);
}
