/* The types of operations that fit no signature: packing, two results, atomics, images and
 * subgroups. */
#include "ir/verify.h"

static bool is_vector_of(const ir_type *type, unsigned lanes, unsigned bits)
{
    return type->lanes == lanes && type->bits == bits;
}

static bool is_number(const ir_type *type)
{
    return type->kind == IR_INT || type->kind == IR_FLOAT;
}

static bool packs_into(spv_op op, const ir_type *parts, const ir_type *whole)
{
    bool has_four = op == OP_GlslPackSnorm4x8 || op == OP_GlslPackUnorm4x8 ||
                    op == OP_GlslUnpackSnorm4x8 || op == OP_GlslUnpackUnorm4x8;
    bool is_double = op == OP_GlslPackDouble2x32 || op == OP_GlslUnpackDouble2x32;
    return is_vector_of(parts, has_four ? 4 : 2, 32) && is_vector_of(whole, 1, is_double ? 64 : 32);
}

static bool has_second_result(spv_op op, const ir_type *first, const ir_type *second)
{
    if (op == OP_GlslFrexp || op == OP_GlslFrexpStruct)
        return second->kind == IR_INT && second->lanes == first->lanes;
    return second == first;
}

static bool has_two_results(const ir_module *m, const ir_inst *inst, const ir_type *first)
{
    const ir_type *type = inst->type;
    if (inst->op == OP_GlslModf || inst->op == OP_GlslFrexp) {
        const ir_type *pointee = ir_arg(m, inst, 1)->type->element;
        return first->kind == IR_FLOAT && (!pointee || has_second_result(inst->op, first, pointee));
    }
    return type->op == OP_TypeStruct && type->count == 2 && ir_member_type(m, type, 0) == first &&
           has_second_result(inst->op, first, ir_member_type(m, type, 1));
}

static bool are_values(const ir_module *m, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!ir_is_value(ir_arg(m, inst, i)))
            return false;
    }
    return true;
}

/* The pointer, then scopes and semantics, then any values. */
static bool is_atomic(const ir_module *m, const ir_inst *inst, const ir_type *pointer)
{
    bool compares =
        inst->op == OP_AtomicCompareExchange || inst->op == OP_AtomicCompareExchangeWeak;
    const ir_type *type = inst->type ? inst->type : ir_arg(m, inst, 3)->type;
    for (unsigned i = compares ? 4 : 3; i < inst->num_args; i++) {
        if (ir_arg(m, inst, i)->type != type)
            return false;
    }
    return is_number(type) && (pointer->op == OP_TypeUntypedPointerKHR ||
                               (pointer->op == OP_TypePointer && pointer->element == type));
}

/* Everything after the image is numbers, but for the array of a gather's offsets. */
static bool is_image_operation(const ir_module *m, const ir_inst *inst, const ir_type *image)
{
    for (unsigned i = 1; i < inst->num_args; i++) {
        const ir_type *type = ir_arg(m, inst, i)->type;
        type = type->op == OP_TypeArray && i > 2 ? type->element : type;
        if (!is_number(type) && type->op != OP_TypeVectorIdEXT)
            return false;
    }
    bool samples = inst->op <= OP_ImageSampleProjDrefExplicitLod || inst->op == OP_ImageGather ||
                   inst->op == OP_ImageDrefGather || inst->op == OP_ImageQueryLod;
    return image->op == (samples ? OP_TypeSampledImage : OP_TypeImage) &&
           (!inst->type || is_number(inst->type));
}

static bool is_subgroup_operation(const ir_module *m, const ir_inst *inst)
{
    const ir_type *type = inst->type, *value = inst->num_args > 1 ? ir_arg(m, inst, 1)->type : NULL;
    switch (inst->op) {
    case OP_GroupNonUniformElect:
    case OP_GroupNonUniformAllEqual: return type->op == OP_TypeBool;
    case OP_GroupNonUniformBallot: return is_vector_of(type, 4, 32) && value->op == OP_TypeBool;
    case OP_GroupNonUniformInverseBallot:
    case OP_GroupNonUniformBallotBitExtract:
        return type->op == OP_TypeBool && is_vector_of(value, 4, 32);
    case OP_GroupNonUniformBallotBitCount:
    case OP_GroupNonUniformBallotFindLSB:
    case OP_GroupNonUniformBallotFindMSB:
        return type->op == OP_TypeInt && is_vector_of(value, 4, 32);
    case OP_GroupNonUniformFAdd:
    case OP_GroupNonUniformFMul:
    case OP_GroupNonUniformFMin:
    case OP_GroupNonUniformFMax:
        return value == type && type->kind != IR_INT && type->kind != IR_BOOL;
    default: return value == type;
    }
}

static bool is_integer_dot(const ir_module *m, const ir_inst *inst, const ir_type *first)
{
    const ir_type *second = ir_arg(m, inst, 1)->type;
    return inst->type->op == OP_TypeInt && first->kind == IR_INT && second->kind == IR_INT &&
           is_vector_of(second, first->lanes, first->bits) &&
           (inst->num_args < 3 || ir_arg(m, inst, 2)->type == inst->type);
}

static bool fits_in_range(const ir_module *m, const ir_inst *inst, const ir_type *first)
{
    spv_op op = inst->op;
    if (op >= OP_GlslPackSnorm4x8 && op <= OP_GlslPackDouble2x32)
        return packs_into(op, first, inst->type);
    if (op >= OP_GlslUnpackSnorm2x16 && op <= OP_GlslUnpackDouble2x32)
        return packs_into(op, inst->type, first);
    if (op >= OP_AtomicLoad && op <= OP_AtomicXor)
        return are_values(m, inst) && is_atomic(m, inst, first);
    if (op >= OP_ImageSampleImplicitLod && op <= OP_ImageQuerySamples)
        return are_values(m, inst) && is_image_operation(m, inst, first);
    if (op >= OP_GroupNonUniformElect && op <= OP_GroupNonUniformQuadSwap)
        return are_values(m, inst) && is_subgroup_operation(m, inst);
    return op < OP_SDot || op > OP_SUDotAccSat ||
           (are_values(m, inst) && is_integer_dot(m, inst, first));
}

bool ir_verify_special(const ir_module *m, const ir_inst *inst, const ir_type *first)
{
    const ir_type *type = inst->type;
    switch (inst->op) {
    case OP_IAddCarry:
    case OP_ISubBorrow:
    case OP_UMulExtended:
    case OP_SMulExtended:
    case OP_GlslModf:
    case OP_GlslModfStruct:
    case OP_GlslFrexp:
    case OP_GlslFrexpStruct: return has_two_results(m, inst, first);
    case OP_GlslCross: return type->count == 3;
    case OP_Dot: return first->op != OP_TypeFloat && first->element == type;
    case OP_GlslLength:
    case OP_GlslDistance: return first->bits == type->bits;
    case OP_GlslInterpolateAtCentroid:
    case OP_GlslInterpolateAtSample:
    case OP_GlslInterpolateAtOffset:
        return first->op == OP_TypeUntypedPointerKHR ||
               (first->op == OP_TypePointer && first->element == type) ||
               (m->has_loaded_operands && first == type);
    case OP_ExpectKHR: return first == type;
    case OP_ArrayLength: return type->op == OP_TypeInt;
    case OP_ConvertUToPtr: return first->op == OP_TypeInt && !type->lanes && !ir_is_aggregate(type);
    case OP_ConvertPtrToU:
        return type->op == OP_TypeInt && !first->lanes && !ir_is_aggregate(first);
    case OP_CopyLogical:
        return ir_is_aggregate(type) && first->op == type->op && first->count == type->count &&
               first->leaves == type->leaves;
    case OP_SampledImage:
        return type->op == OP_TypeSampledImage && first->op == OP_TypeImage &&
               ir_arg(m, inst, 1)->type->op == OP_TypeSampler;
    case OP_Image: return type->op == OP_TypeImage && first->op == OP_TypeSampledImage;
    case OP_ImageTexelPointer:
        return are_values(m, inst) && type->storage == SPV_StorageClass_Image &&
               (ir_is_pointer(first) ? !first->element || first->element->op == OP_TypeImage
                                     : m->has_loaded_operands && first->op == OP_TypeImage);
    default: return fits_in_range(m, inst, first);
    }
}
