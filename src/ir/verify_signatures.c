/* The types of operations on numbers and bools, checked from a table. */
#include "ir/verify.h"

/* A signature is a letter for the result, then one for each operand.
 *   F I B   floats, integers or bools in any number of lanes     f i b   a scalar of those
 *   =       the result's type                                    c       its lane's type
 *   G J     floats or integers in as many lanes as the result    K       J, and of its width
 *   1       the first operand's type         2   integers of the first operand's lanes and width
 *   *       anything */
/* clang-format off */
static const char signatures[OP_COUNT][6] = {
    [OP_ConvertFToU] = "IG", [OP_ConvertFToS] = "IG", [OP_ConvertSToF] = "FJ",
    [OP_ConvertUToF] = "FJ", [OP_UConvert] = "IJ", [OP_SConvert] = "IJ", [OP_BitCount] = "IJ",
    [OP_GlslFindILsb] = "IJ", [OP_GlslFindSMsb] = "IJ", [OP_GlslFindUMsb] = "IJ",
    [OP_FConvert] = "FG", [OP_QuantizeToF16] = "F=", [OP_FNegate] = "F=", [OP_DPdx] = "F=",
    [OP_DPdy] = "F=", [OP_Fwidth] = "F=", [OP_DPdxFine] = "F=", [OP_DPdyFine] = "F=",
    [OP_FwidthFine] = "F=", [OP_DPdxCoarse] = "F=", [OP_DPdyCoarse] = "F=",
    [OP_FwidthCoarse] = "F=", [OP_GlslRound] = "F=", [OP_GlslRoundEven] = "F=",
    [OP_GlslTrunc] = "F=", [OP_GlslFAbs] = "F=", [OP_GlslFSign] = "F=", [OP_GlslFloor] = "F=",
    [OP_GlslCeil] = "F=", [OP_GlslFract] = "F=", [OP_GlslRadians] = "F=", [OP_GlslDegrees] = "F=",
    [OP_GlslSin] = "F=", [OP_GlslCos] = "F=", [OP_GlslTan] = "F=", [OP_GlslAsin] = "F=",
    [OP_GlslAcos] = "F=", [OP_GlslAtan] = "F=", [OP_GlslSinh] = "F=", [OP_GlslCosh] = "F=",
    [OP_GlslTanh] = "F=", [OP_GlslAsinh] = "F=", [OP_GlslAcosh] = "F=", [OP_GlslAtanh] = "F=",
    [OP_GlslExp] = "F=", [OP_GlslLog] = "F=", [OP_GlslExp2] = "F=", [OP_GlslLog2] = "F=",
    [OP_GlslSqrt] = "F=", [OP_GlslInverseSqrt] = "F=", [OP_GlslNormalize] = "F=", [OP_FAdd] = "F==",
    [OP_FSub] = "F==", [OP_FMul] = "F==", [OP_FDiv] = "F==", [OP_FRem] = "F==", [OP_FMod] = "F==",
    [OP_GlslAtan2] = "F==", [OP_GlslPow] = "F==", [OP_GlslFMin] = "F==", [OP_GlslFMax] = "F==",
    [OP_GlslNMin] = "F==", [OP_GlslNMax] = "F==", [OP_GlslStep] = "F==", [OP_GlslCross] = "F==",
    [OP_GlslReflect] = "F==", [OP_GlslFClamp] = "F===", [OP_GlslNClamp] = "F===",
    [OP_GlslFMix] = "F===", [OP_GlslSmoothStep] = "F===", [OP_GlslFma] = "F===",
    [OP_GlslFaceForward] = "F===", [OP_SNegate] = "IK", [OP_Not] = "IK", [OP_BitReverse] = "IK",
    [OP_GlslSAbs] = "IK", [OP_GlslSSign] = "IK", [OP_IAdd] = "IKK", [OP_ISub] = "IKK",
    [OP_IMul] = "IKK", [OP_UDiv] = "IKK", [OP_SDiv] = "IKK", [OP_UMod] = "IKK", [OP_SRem] = "IKK",
    [OP_SMod] = "IKK", [OP_BitwiseOr] = "IKK", [OP_BitwiseXor] = "IKK", [OP_BitwiseAnd] = "IKK",
    [OP_GlslUMin] = "IKK", [OP_GlslSMin] = "IKK", [OP_GlslUMax] = "IKK", [OP_GlslSMax] = "IKK",
    [OP_GlslUClamp] = "IKKK", [OP_GlslSClamp] = "IKKK", [OP_ShiftRightLogical] = "IKJ",
    [OP_ShiftRightArithmetic] = "IKJ", [OP_ShiftLeftLogical] = "IKJ", [OP_BitFieldInsert] = "I==ii",
    [OP_BitFieldSExtract] = "I=ii", [OP_BitFieldUExtract] = "I=ii", [OP_VectorTimesScalar] = "F=c",
    [OP_Dot] = "fF1", [OP_GlslDistance] = "fF1", [OP_GlslLength] = "fF", [OP_GlslRefract] = "F==f",
    [OP_GlslLdexp] = "F=J", [OP_Any] = "bB", [OP_All] = "bB", [OP_IsNan] = "BG", [OP_IsInf] = "BG",
    [OP_LogicalNot] = "B=", [OP_LogicalEqual] = "B==", [OP_LogicalNotEqual] = "B==",
    [OP_LogicalOr] = "B==", [OP_LogicalAnd] = "B==", [OP_IEqual] = "BJ2", [OP_INotEqual] = "BJ2",
    [OP_UGreaterThan] = "BJ2", [OP_SGreaterThan] = "BJ2", [OP_UGreaterThanEqual] = "BJ2",
    [OP_SGreaterThanEqual] = "BJ2", [OP_ULessThan] = "BJ2", [OP_SLessThan] = "BJ2",
    [OP_ULessThanEqual] = "BJ2", [OP_SLessThanEqual] = "BJ2", [OP_FOrdEqual] = "BG1",
    [OP_FUnordEqual] = "BG1", [OP_FOrdNotEqual] = "BG1", [OP_FUnordNotEqual] = "BG1",
    [OP_FOrdLessThan] = "BG1", [OP_FUnordLessThan] = "BG1", [OP_FOrdGreaterThan] = "BG1",
    [OP_FUnordGreaterThan] = "BG1", [OP_FOrdLessThanEqual] = "BG1",
    [OP_FUnordLessThanEqual] = "BG1", [OP_FOrdGreaterThanEqual] = "BG1",
    [OP_FUnordGreaterThanEqual] = "BG1", [OP_IAddCarry] = "*I1", [OP_ISubBorrow] = "*I1",
    [OP_UMulExtended] = "*I1", [OP_SMulExtended] = "*I1", [OP_GlslPackSnorm4x8] = "iF",
    [OP_GlslPackUnorm4x8] = "iF", [OP_GlslPackSnorm2x16] = "iF", [OP_GlslPackUnorm2x16] = "iF",
    [OP_GlslPackHalf2x16] = "iF", [OP_GlslUnpackSnorm4x8] = "Fi", [OP_GlslUnpackUnorm4x8] = "Fi",
    [OP_GlslUnpackSnorm2x16] = "Fi", [OP_GlslUnpackUnorm2x16] = "Fi",
    [OP_GlslUnpackHalf2x16] = "Fi", [OP_GlslPackDouble2x32] = "fI",
    [OP_GlslUnpackDouble2x32] = "If", [OP_GlslModfStruct] = "*F", [OP_GlslFrexpStruct] = "*F",
    [OP_FmaKHR] = "F===", [OP_CopyObject] = "*=",
};
/* clang-format on */

static bool fits(char letter, const ir_type *type, const ir_type *result, const ir_type *first)
{
    switch (letter) {
    case '=': return type == result;
    case 'F': return type->kind == IR_FLOAT;
    case 'I': return type->kind == IR_INT;
    case 'B': return type->kind == IR_BOOL;
    case 'f': return type->kind == IR_FLOAT && type->lanes == 1;
    case 'i': return type->kind == IR_INT && type->lanes == 1;
    case 'b': return type->kind == IR_BOOL && type->lanes == 1;
    case 'c': return type == result->element;
    case 'G': return type->kind == IR_FLOAT && type->lanes == result->lanes;
    case 'J': return type->kind == IR_INT && type->lanes == result->lanes;
    case 'K':
        return type->kind == IR_INT && type->lanes == result->lanes && type->bits == result->bits;
    case '1': return type == first;
    case '2':
        return type->kind == IR_INT && type->lanes == first->lanes && type->bits == first->bits;
    default: return true;
    }
}

/* Cooperative matrices, long vectors and specially encoded floats take part in arithmetic, but no
 * pass looks inside it. */
static bool is_foreign_number(const ir_type *type)
{
    if (type->op == OP_TypeMatrix)
        type = type->element;
    if (type->op == OP_TypeInt || type->op == OP_TypeFloat || ir_is_vector(type))
        return !type->lanes;
    return type->op == OP_TypeCooperativeMatrixKHR || type->op == OP_TypeCooperativeMatrixNV;
}

bool ir_has_foreign_numbers(const ir_module *m, const ir_inst *inst)
{
    bool is_foreign = inst->type && is_foreign_number(inst->type);
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (!ir_is_value(arg))
            return false;
        is_foreign |= is_foreign_number(arg->type);
    }
    return is_foreign;
}

const char *ir_verify_signature(const ir_module *m, const ir_inst *inst)
{
    const char *signature = signatures[inst->op];
    if (!signature[0])
        return NULL;
    const ir_type *first = ir_arg(m, inst, 0)->type;
    bool ok = fits(signature[0], inst->type, inst->type, first);
    for (unsigned i = 0; i < inst->num_args; i++)
        ok &= fits(signature[i + 1], ir_arg(m, inst, i)->type, inst->type, first);
    if (ok)
        return NULL;
    bool has_pointer = ir_is_pointer(inst->type);
    for (unsigned i = 0; i < inst->num_args; i++)
        has_pointer |= ir_is_pointer(ir_arg(m, inst, i)->type);
    if (!has_pointer && inst->op != OP_CopyObject && ir_has_foreign_numbers(m, inst))
        return NULL;
    return "the types of the operands and the result do not fit the operation";
}
