/* Lanewise arithmetic, comparisons and conversions of up to 32 bits. */
#include "lower/translate.h"

enum {
    SIGNED = 1 << 0,
    SWAPPED = 1 << 1,
    INVERTED = 1 << 2,
    CONVERTS = 1 << 3
};

typedef struct direct {
    uint8_t op; /* 0, which is LOWER_CONST, if there is none */
    uint8_t how;
} direct;

/* What is one lowered operation, or nearly. */
static const direct directs[OP_COUNT] = {
    [OP_FAdd] = {LOWER_FADD, 0},
    [OP_FMul] = {LOWER_FMUL, 0},
    [OP_VectorTimesScalar] = {LOWER_FMUL, 0},
    [OP_FNegate] = {LOWER_FNEG, 0},
    [OP_IAdd] = {LOWER_IADD, 0},
    [OP_ISub] = {LOWER_ISUB, 0},
    [OP_IMul] = {LOWER_IMUL, 0},
    [OP_BitwiseAnd] = {LOWER_IAND, 0},
    [OP_BitwiseOr] = {LOWER_IOR, 0},
    [OP_BitwiseXor] = {LOWER_IXOR, 0},
    [OP_Not] = {LOWER_INOT, 0},
    [OP_LogicalAnd] = {LOWER_IAND, 0},
    [OP_LogicalOr] = {LOWER_IOR, 0},
    [OP_LogicalNotEqual] = {LOWER_IXOR, 0},
    [OP_LogicalEqual] = {LOWER_IXOR, INVERTED},
    [OP_LogicalNot] = {LOWER_INOT, 0},
    [OP_ShiftLeftLogical] = {LOWER_ISHL, 0},
    [OP_ShiftRightLogical] = {LOWER_USHR, 0},
    [OP_ShiftRightArithmetic] = {LOWER_ISHR, SIGNED},
    [OP_IEqual] = {LOWER_IEQ, 0},
    [OP_INotEqual] = {LOWER_INE, 0},
    [OP_ULessThan] = {LOWER_ULT, 0},
    [OP_UGreaterThanEqual] = {LOWER_UGE, 0},
    [OP_UGreaterThan] = {LOWER_ULT, SWAPPED},
    [OP_ULessThanEqual] = {LOWER_UGE, SWAPPED},
    [OP_SLessThan] = {LOWER_ILT, SIGNED},
    [OP_SGreaterThanEqual] = {LOWER_IGE, SIGNED},
    [OP_SGreaterThan] = {LOWER_ILT, SIGNED | SWAPPED},
    [OP_SLessThanEqual] = {LOWER_IGE, SIGNED | SWAPPED},
    [OP_FOrdEqual] = {LOWER_FEQ, 0},
    [OP_FUnordNotEqual] = {LOWER_FNE, 0},
    [OP_FOrdLessThan] = {LOWER_FLT, 0},
    [OP_FOrdGreaterThanEqual] = {LOWER_FGE, 0},
    [OP_FOrdGreaterThan] = {LOWER_FLT, SWAPPED},
    [OP_FOrdLessThanEqual] = {LOWER_FGE, SWAPPED},
    [OP_FUnordLessThan] = {LOWER_FGE, INVERTED},
    [OP_FUnordGreaterThanEqual] = {LOWER_FLT, INVERTED},
    [OP_FUnordGreaterThan] = {LOWER_FGE, SWAPPED | INVERTED},
    [OP_FUnordLessThanEqual] = {LOWER_FLT, SWAPPED | INVERTED},
    [OP_ConvertFToS] = {LOWER_F2I, CONVERTS},
    [OP_ConvertFToU] = {LOWER_F2U, CONVERTS},
    [OP_ConvertSToF] = {LOWER_I2F, CONVERTS | SIGNED},
    [OP_ConvertUToF] = {LOWER_U2F, CONVERTS},
    [OP_SConvert] = {LOWER_I2I, CONVERTS | SIGNED},
    [OP_UConvert] = {LOWER_U2U, CONVERTS},
    [OP_GlslRound] = {LOWER_FROUND_EVEN, 0},
    [OP_GlslRoundEven] = {LOWER_FROUND_EVEN, 0},
    [OP_GlslTrunc] = {LOWER_FTRUNC, 0},
    [OP_GlslFloor] = {LOWER_FFLOOR, 0},
    [OP_GlslCeil] = {LOWER_FCEIL, 0},
    [OP_GlslFAbs] = {LOWER_FABS, 0},
    [OP_GlslSAbs] = {LOWER_IABS, SIGNED},
    [OP_GlslExp2] = {LOWER_FEXP2, 0},
    [OP_GlslLog2] = {LOWER_FLOG2, 0},
    [OP_GlslSqrt] = {LOWER_FSQRT, 0},
    [OP_GlslInverseSqrt] = {LOWER_FRSQ, 0},
    [OP_GlslFMin] = {LOWER_FMIN, 0},
    [OP_GlslNMin] = {LOWER_FMIN, 0},
    [OP_GlslFMax] = {LOWER_FMAX, 0},
    [OP_GlslNMax] = {LOWER_FMAX, 0},
    [OP_GlslUMin] = {LOWER_UMIN, 0},
    [OP_GlslUMax] = {LOWER_UMAX, 0},
    [OP_GlslSMin] = {LOWER_IMIN, SIGNED},
    [OP_GlslSMax] = {LOWER_IMAX, SIGNED},
};

static lower_src operand(lower_translator *t, unsigned index, bool is_signed)
{
    return is_signed && lower_ir_arg(t, index)->type->bits == 8 ? lower_arg32(t, index, true)
                                                                : lower_arg(t, index);
}

static lower_src translate_direct(lower_translator *t, direct entry)
{
    lower_builder *b = t->b;
    lower_src x = operand(t, 0, entry.how & SIGNED);
    if (entry.how & CONVERTS)
        return lower_convert(b, entry.op, t->is_half ? 16 : lower_word_bits(t->inst->type), x);
    if (lower_ops[entry.op].num_srcs == 1)
        return lower_op1(b, entry.op, x);
    lower_src y = operand(t, 1, entry.how & SIGNED);
    if (lower_ops[entry.op].traits & LOWER_SHIFTS)
        y = lower_convert(b, LOWER_U2U, x.def->bits, y);
    x = entry.how & SWAPPED ? lower_op2(b, entry.op, y, x) : lower_op2(b, entry.op, x, y);
    return entry.how & INVERTED ? lower_op1(b, LOWER_INOT, x) : x;
}

static lower_src convert_float(lower_translator *t)
{
    const uint32_t *mode = ir_decoration(t->m, t->inst, SPV_Decoration_FPRoundingMode);
    if (mode && *mode > SPV_FPRoundingMode_RTZ)
        lower_refuse(t, "rounding toward an infinity");
    bool to_zero = mode ? *mode == SPV_FPRoundingMode_RTZ : t->shader->rounds_to_zero & 16;
    unsigned flags = to_zero ? LOWER_ROUND_ZERO : LOWER_ROUND_EVEN;
    return lower_convert_float(t->b, t->inst->type->bits, lower_arg(t, 0), flags);
}

/* The quad's other pixels are read at full precision. */
static lower_src derivative(lower_translator *t, bool in_x, bool in_y, bool is_fine)
{
    lower_builder *b = t->b;
    lower_src value = lower_arg32(t, 0, false);
    b->flags |= is_fine ? LOWER_FINE : 0;
    if (!in_x || !in_y)
        return lower_op1(b, in_x ? LOWER_DDX : LOWER_DDY, value);
    lower_src across = lower_op1(b, LOWER_FABS, lower_op1(b, LOWER_DDX, value));
    return lower_op2(b, LOWER_FADD, across,
                     lower_op1(b, LOWER_FABS, lower_op1(b, LOWER_DDY, value)));
}

static lower_src sign_of(lower_builder *b, lower_src x)
{
    if (b->options->has_fsign)
        return lower_op1(b, LOWER_FSIGN, x);
    lower_src rest =
        lower_select(b, lower_opf(b, LOWER_FLT, x, 0), lower_float(b, x.def->bits, -1), x);
    lower_src is_positive = lower_op2(b, LOWER_FLT, lower_float(b, x.def->bits, 0), x);
    return lower_select(b, is_positive, lower_float(b, x.def->bits, 1), rest);
}

static lower_src translate_unary(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    lower_src x = operand(t, 0, op == OP_GlslSSign);
    switch (op) {
    case OP_SNegate: return lower_ineg(b, x);
    case OP_Any: return lower_reduce(b, LOWER_ANY, x);
    case OP_All: return lower_reduce(b, LOWER_ALL, x);
    case OP_IsNan: b->flags = LOWER_FLOAT_FLAGS; return lower_op2(b, LOWER_FNE, x, x);
    case OP_IsInf:
        b->flags = LOWER_FLOAT_FLAGS;
        return lower_opf(b, LOWER_FEQ, lower_op1(b, LOWER_FABS, x), (double)__builtin_inff());
    case OP_GlslFSign: return sign_of(b, x);
    case OP_GlslSSign: return lower_opi(b, LOWER_IMIN, lower_opi(b, LOWER_IMAX, x, UINT32_MAX), 1);
    case OP_GlslFract: return lower_fsub(b, x, lower_op1(b, LOWER_FFLOOR, x));
    case OP_GlslRadians: return lower_opf(b, LOWER_FMUL, x, LOWER_PI / 180);
    case OP_GlslDegrees: return lower_opf(b, LOWER_FMUL, x, 180 / LOWER_PI);
    default: return lower_transcendental(b, op, x, LOWER_ABSENT);
    }
}

static lower_src differs_in_order(lower_builder *b, lower_src x, lower_src y)
{
    lower_src is_less = lower_op2(b, LOWER_FLT, x, y);
    return lower_op2(b, LOWER_IOR, is_less, lower_op2(b, LOWER_FLT, y, x));
}

static lower_src translate_binary(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    lower_src x = lower_arg(t, 0), y = lower_arg(t, 1);
    unsigned bits = x.def->bits;
    switch (op) {
    case OP_FSub: return lower_fsub(b, x, y);
    case OP_FDiv: return lower_fdiv(b, x, y);
    case OP_FMod:
    case OP_FRem: {
        lower_src whole =
            lower_op1(b, op == OP_FMod ? LOWER_FFLOOR : LOWER_FTRUNC, lower_fdiv(b, x, y));
        return lower_fsub(b, x, lower_op2(b, LOWER_FMUL, whole, y));
    }
    case OP_FOrdNotEqual:
        return b->flags & LOWER_KEEPS_NAN ? differs_in_order(b, x, y)
                                          : lower_op2(b, LOWER_FNE, x, y);
    case OP_FUnordEqual:
        return b->flags & LOWER_KEEPS_NAN ? lower_op1(b, LOWER_INOT, differs_in_order(b, x, y))
                                          : lower_op2(b, LOWER_FEQ, x, y);
    case OP_GlslStep:
        return lower_select(b, lower_op2(b, LOWER_FLT, y, x), lower_float(b, bits, 0),
                            lower_float(b, bits, 1));
    default: return lower_transcendental(b, op, x, y);
    }
}

static lower_src one_minus(lower_builder *b, lower_src x)
{
    return lower_fsub(b, lower_float(b, x.def->bits, 1), x);
}

/* x + (y - x) * a is shorter, but less accurate where x is far larger than y. It is used unless
 * the defining form costs about the same, as when the lanes share 1 - a. */
static lower_src mix(lower_builder *b, lower_src x, lower_src y, lower_src a)
{
    x = lower_resolve(b, x);
    y = lower_resolve(b, y);
    if (!(b->flags & LOWER_FLOAT_FLAGS) && !lower_is_const(lower_resolve(b, a)) &&
        (!lower_is_splat(a) || a.lanes == 1 || !b->options->scalar || lower_is_const(x)))
        return lower_op2(b, LOWER_FADD, x, lower_op2(b, LOWER_FMUL, lower_fsub(b, y, x), a));
    lower_src from = lower_op2(b, LOWER_FMUL, x, one_minus(b, a));
    return lower_op2(b, LOWER_FADD, from, lower_op2(b, LOWER_FMUL, y, a));
}

static lower_src smooth_step(lower_builder *b, lower_src low, lower_src high, lower_src x)
{
    lower_src distance = lower_fsub(b, x, low);
    x = lower_op1(b, LOWER_FSAT, lower_fdiv(b, distance, lower_fsub(b, high, low)));
    lower_src slope = lower_opf(b, LOWER_FADD, lower_opf(b, LOWER_FMUL, x, -2), 3);
    return lower_op2(b, LOWER_FMUL, lower_op2(b, LOWER_FMUL, x, x), slope);
}

static lower_src translate_ternary(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    bool is_signed = op == OP_GlslSClamp;
    lower_src x = operand(t, 0, is_signed), y = operand(t, 1, is_signed);
    lower_src z = operand(t, 2, is_signed);
    switch (op) {
    case OP_Select: return lower_select(b, x, y, z);
    case OP_GlslFma: return lower_op2(b, LOWER_FADD, lower_op2(b, LOWER_FMUL, x, y), z);
    case OP_GlslFMix: return mix(b, x, y, z);
    case OP_GlslSmoothStep: return smooth_step(b, x, y, z);
    case OP_GlslUClamp: return lower_op2(b, LOWER_UMIN, lower_op2(b, LOWER_UMAX, x, y), z);
    case OP_GlslSClamp: return lower_op2(b, LOWER_IMIN, lower_op2(b, LOWER_IMAX, x, y), z);
    default: return lower_op2(b, LOWER_FMIN, lower_op2(b, LOWER_FMAX, x, y), z);
    }
}

static lower_src divide(lower_translator *t, spv_op op)
{
    bool is_signed = op != OP_UDiv && op != OP_UMod;
    lower_src x = lower_arg32(t, 0, is_signed), y = lower_arg32(t, 1, is_signed);
    return is_signed ? lower_sdiv(t->b, op, x, y) : lower_udiv(t->b, x, y, op == OP_UMod);
}

static lower_src translate(lower_translator *t, spv_op op)
{
    if (directs[op].op)
        return translate_direct(t, directs[op]);
    switch (op) {
    case OP_FConvert: return convert_float(t);
    case OP_DPdx:
    case OP_DPdxCoarse:
    case OP_DPdxFine: return derivative(t, true, false, op == OP_DPdxFine);
    case OP_DPdy:
    case OP_DPdyCoarse:
    case OP_DPdyFine: return derivative(t, false, true, op == OP_DPdyFine);
    case OP_Fwidth:
    case OP_FwidthCoarse:
    case OP_FwidthFine: return derivative(t, true, true, op == OP_FwidthFine);
    case OP_UDiv:
    case OP_UMod:
    case OP_SDiv:
    case OP_SRem:
    case OP_SMod: return divide(t, op);
    case OP_SNegate:
    case OP_Any:
    case OP_All:
    case OP_IsNan:
    case OP_IsInf:
    case OP_GlslFSign:
    case OP_GlslSSign: return translate_unary(t, op);
    case OP_FSub:
    case OP_FDiv:
    case OP_FMod:
    case OP_FRem:
    case OP_FOrdNotEqual:
    case OP_FUnordEqual:
    case OP_GlslStep:
    case OP_GlslAtan2:
    case OP_GlslPow: return translate_binary(t, op);
    case OP_Select:
    case OP_GlslFma:
    case OP_GlslFMix:
    case OP_GlslSmoothStep:
    case OP_GlslUClamp:
    case OP_GlslSClamp:
    case OP_GlslFClamp:
    case OP_GlslNClamp: return translate_ternary(t, op);
    default: return op >= OP_GlslFract && op <= OP_GlslLog ? translate_unary(t, op) : LOWER_ABSENT;
    }
}

bool lower_translate_arithmetic(lower_translator *t)
{
    lower_src result = translate(t, t->inst->op);
    if (result.def)
        lower_set_result(t, result);
    return result.def;
}
