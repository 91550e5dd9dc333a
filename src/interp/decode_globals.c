/* Decodes types, constants and the entry point's modes. Specialization constants are evaluated at
 * once, as the sizes of later types depend on them. */
#include "interp/decode.h"

static uint64_t scalar_bits(const decoder *d, const ir_inst *inst)
{
    uint64_t bits = inst->op == OP_ConstantTrue || inst->op == OP_SpecConstantTrue;
    for (unsigned i = 0; i < inst->num_lits && i < 2; i++)
        bits |= (uint64_t)ir_lits(inst)[i] << 32 * i;
    const uint32_t *id = ir_decoration(d->m, inst, SPV_Decoration_SpecId);
    const interp_given_specs *given = &d->program->how.given_specs;
    if (id && given->give)
        given->give(given->user, d->arena->trap, *id, inst->type, &bits);
    return bits & util_mask(inst->type->bits);
}

/* Decodes the constant as the instruction that would compute it, and runs that. */
static void evaluate(decoder *d, const ir_inst *constant, spv_op op, unsigned skipped_lits)
{
    interp_program *p = d->program;
    size_t words = (size_t)constant->num_args + constant->num_lits;
    ir_inst *inst = util_alloc(d->arena, sizeof *inst + words * sizeof(uint32_t));
    memcpy(inst, constant, sizeof *inst + constant->num_args * sizeof(uint32_t));
    inst->op = op;
    inst->num_lits -= skipped_lits;
    memcpy(ir_lits(inst), ir_lits(constant) + skipped_lits, inst->num_lits * sizeof(uint32_t));
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!d->values[ir_arg(d->m, inst, i)->ref].cell)
            return;
    }
    d->inst = inst;
    if (!decode_composite(d) && !decode_arithmetic(d))
        return;
    decode_emit(d, (interp_op){.kind = DO_RETURN});
    interp_advance(
        &(interp_thread){.cells = p->cells.data, .program = p, .position = &(uint32_t){0}});
    p->ops.count = 0;
}

/* A constant that cannot be held gets no cell, and is refused if the code uses it. */
static void decode_constant_inst(decoder *d, const ir_inst *inst)
{
    uint64_t size = interp_shape_of(d->shapes, inst->type)->size[LAYOUT_CELLS];
    if (!size || size > INTERP_MAX_CELLS)
        return;
    uint32_t cell;
    switch (inst->op) {
    case OP_Undef:
        cell = decode_result(d);
        for (uint32_t i = 0; i < size; i++)
            d->program->cells.data[cell + i] = cell_undefined();
        break;
    case OP_ConstantNull: decode_result(d); break;
    case OP_ConstantComposite:
    case OP_SpecConstantComposite:
    case OP_ConstantCompositeReplicateEXT:
    case OP_SpecConstantCompositeReplicateEXT:
        evaluate(d, inst,
                 inst->op == OP_ConstantComposite || inst->op == OP_SpecConstantComposite
                     ? OP_CompositeConstruct
                     : OP_CompositeConstructReplicateEXT,
                 0);
        break;
    case OP_SpecConstantOp: evaluate(d, inst, spv_op_of_opcode[ir_lits(inst)[0]], 1); break;
    default:
        if (inst->type->lanes == 1 && !inst->num_args)
            d->values[inst->ref].cell = decode_constant(d, cell_sure(scalar_bits(d, inst)));
    }
}

static void decode_local_size(decoder *d, const ir_inst *function, const ir_inst *builtin)
{
    interp_program *p = d->program;
    const ir_inst *literal = ir_execution_mode(d->m, function, SPV_ExecutionMode_LocalSize);
    const ir_inst *ids = ir_execution_mode(d->m, function, SPV_ExecutionMode_LocalSizeId);
    uint64_t total = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t size = 0;
        if (builtin)
            size = p->cells.data[decode_cell(d, builtin) + axis].bits;
        else if (literal && literal->num_lits == 4)
            size = ir_lits(literal)[1 + axis];
        else if (ids && ids->num_args == 4)
            decode_known(d, ir_arg(d->m, ids, 1 + axis), &size);
        p->local_size[axis] = UTIL_MIN(size, INTERP_MAX_GROUP + 1);
        total *= p->local_size[axis];
    }
    if (total == 0 || total > INTERP_MAX_GROUP)
        decode_refuse_size(d, "the workgroup has no invocation, or over 1,024");
    if (ir_execution_mode(d->m, function, SPV_ExecutionMode_DerivativeGroupQuadsKHR))
        decode_refuse(d, "DerivativeGroupQuadsKHR");
}

static void decode_invocations(const decoder *d, const ir_inst *function, uint32_t mode)
{
    const ir_inst *given = ir_execution_mode(d->m, function, mode);
    uint32_t count = given && given->num_lits == 2 ? ir_lits(given)[1] : 1;
    if (count == 0 || count > INTERP_MAX_GROUP)
        decode_refuse_size(d, "the stage has no invocation, or over 1,024");
    d->program->local_size[0] = count;
}

static void list_variable(decoder *d, const ir_inst *variable)
{
    interp_variable listed = {variable, {.type = variable->type->element}};
    switch (variable->type->storage) {
    case SPV_StorageClass_Workgroup:
        d->shared_is_explicit |= interp_shape_of(d->shapes, listed.place.type)->is_block;
        return;
    case SPV_StorageClass_UniformConstant:
    case SPV_StorageClass_Uniform:
    case SPV_StorageClass_StorageBuffer:
    case SPV_StorageClass_PushConstant:
        listed.place.layout = LAYOUT_EXPLICIT;
        listed.place.offset = interp_bind_variable(d->program->how.bindings, d->m, variable);
        UTIL_PUSH(d->arena, d->program->variables, listed);
        return;
    default: return;
    }
}

static void list_interface(decoder *d, const ir_inst *entry_point)
{
    for (unsigned i = 1; i < entry_point->num_args; i++) {
        const ir_inst *variable = d->inst = ir_arg(d->m, entry_point, i);
        if (variable->op != OP_Variable || !variable->type->element)
            continue;
        uint32_t storage = variable->type->storage;
        if (storage == SPV_StorageClass_Input || storage == SPV_StorageClass_Output) {
            interp_variable listed = {variable, decode_stage_place(d, variable)};
            UTIL_PUSH(d->arena, d->program->variables, listed);
        }
        /* An initializer counts even if nothing uses the variable, as shared blocks overlap. */
        if (storage == SPV_StorageClass_Output ||
            (storage == SPV_StorageClass_Workgroup && variable->num_args && d->shared_is_explicit))
            decode_cell(d, variable);
    }
}

void decode_globals(decoder *d, const ir_inst *entry_point)
{
    const ir_inst *size_builtin = NULL;
    ir_for_list(inst, d->m->globals) {
        d->inst = inst;
        if (inst->op == OP_Variable && inst->type->element) {
            list_variable(d, inst);
        } else if (spv_is(inst->op, SPV_TYPE) && inst->type) {
            uint64_t length = 0;
            if (inst->op == OP_TypeArray && !decode_known(d, ir_arg(d->m, inst, 1), &length))
                length = 0;
            interp_add_shape(&d->program->shapes, inst->type, length);
        } else if (spv_is(inst->op, SPV_CONSTANT | SPV_SPEC_CONSTANT) || inst->op == OP_Undef) {
            decode_constant_inst(d, inst);
            const uint32_t *builtin = ir_decoration(d->m, inst, SPV_Decoration_BuiltIn);
            if (builtin && *builtin == SPV_BuiltIn_WorkgroupSize && inst->type->lanes == 3)
                size_builtin = inst;
        }
    }
    if (!entry_point)
        return;
    d->inst = entry_point;
    const ir_inst *function = ir_arg(d->m, entry_point, 0);
    switch (d->program->model) {
    case SPV_ExecutionModel_GLCompute:
    case SPV_ExecutionModel_MeshEXT: decode_local_size(d, function, size_builtin); break;
    case SPV_ExecutionModel_TessellationControl:
        decode_invocations(d, function, SPV_ExecutionMode_OutputVertices);
        break;
    case SPV_ExecutionModel_Geometry:
        decode_invocations(d, function, SPV_ExecutionMode_Invocations);
        break;
    default: break;
    }
    d->program->captures = ir_execution_mode(d->m, function, SPV_ExecutionMode_Xfb);
    list_interface(d, entry_point);
}
