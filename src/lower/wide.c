/* 64-bit integers and addresses, in pairs of 32-bit words. */
#include "lower/translate.h"

lower_wide lower_wide_value(lower_translator *t, const ir_inst *value, bool is_signed)
{
    lower_builder *b = t->b;
    if (value->type->bits == 64 || lower_is_address(value->type)) {
        const lower_src *words = lower_words(t, value);
        unsigned lanes = UTIL_MAX(value->type->lanes, 1);
        return (lower_wide){lower_pick(b, words, lanes, 2), lower_pick(b, words + 1, lanes, 2)};
    }
    lower_src low = lower_value32(t, value, is_signed);
    return (lower_wide){low, is_signed ? lower_opi(b, LOWER_ISHR, low, 31) : lower_int(b, 32, 0)};
}

static lower_wide each(lower_builder *b, lower_op op, lower_wide x, lower_wide y)
{
    lower_src low = lower_op2(b, op, x.low, y.low);
    return (lower_wide){low, lower_op2(b, op, x.high, y.high)};
}

lower_wide lower_wide_select(lower_builder *b, lower_src condition, lower_wide x, lower_wide y)
{
    lower_src low = lower_select(b, condition, x.low, y.low);
    return (lower_wide){low, lower_select(b, condition, x.high, y.high)};
}

lower_wide lower_wide_constant(lower_builder *b, uint64_t value)
{
    return (lower_wide){lower_int(b, 32, (uint32_t)value), lower_int(b, 32, value >> 32)};
}

lower_wide lower_wide_add(lower_builder *b, lower_wide x, lower_wide y)
{
    lower_wide sum = each(b, LOWER_IADD, x, y);
    lower_src carry = lower_bool_to_int(b, lower_op2(b, LOWER_ULT, sum.low, y.low));
    return (lower_wide){sum.low, lower_op2(b, LOWER_IADD, sum.high, carry)};
}

static lower_wide subtract(lower_builder *b, lower_wide x, lower_wide y)
{
    lower_wide rest = each(b, LOWER_ISUB, x, y);
    lower_src borrow = lower_bool_to_int(b, lower_op2(b, LOWER_ULT, x.low, y.low));
    return (lower_wide){rest.low, lower_op2(b, LOWER_ISUB, rest.high, borrow)};
}

static lower_wide negate_if(lower_builder *b, lower_src condition, lower_wide x)
{
    return lower_wide_select(b, condition, subtract(b, lower_wide_constant(b, 0), x), x);
}

static lower_src is_negative(lower_builder *b, lower_wide x)
{
    return lower_opi(b, LOWER_ILT, x.high, 0);
}

static lower_wide absolute(lower_builder *b, lower_wide x)
{
    return negate_if(b, is_negative(b, x), x);
}

static lower_src is_equal(lower_builder *b, lower_wide x, lower_wide y)
{
    lower_wide halves = each(b, LOWER_IEQ, x, y);
    return lower_op2(b, LOWER_IAND, halves.low, halves.high);
}

static lower_src is_less(lower_builder *b, lower_wide x, lower_wide y, bool is_signed)
{
    lower_src low = lower_op2(b, LOWER_ULT, x.low, y.low);
    lower_src high = lower_op2(b, is_signed ? LOWER_ILT : LOWER_ULT, x.high, y.high);
    return lower_select(b, lower_op2(b, LOWER_IEQ, x.high, y.high), low, high);
}

static lower_wide least(lower_builder *b, lower_wide x, lower_wide y, bool is_signed)
{
    return lower_wide_select(b, is_less(b, x, y, is_signed), x, y);
}

static lower_wide greatest(lower_builder *b, lower_wide x, lower_wide y, bool is_signed)
{
    return lower_wide_select(b, is_less(b, x, y, is_signed), y, x);
}

/* The bits that cross between the words are shifted in two steps, as a count of 32 would wrap. */
static lower_wide shift(lower_builder *b, lower_op op, lower_wide x, lower_src count)
{
    bool is_left = op == LOWER_ISHL;
    lower_op back = is_left ? LOWER_USHR : LOWER_ISHL;
    lower_src giver = is_left ? x.low : x.high, taker = is_left ? x.high : x.low;
    lower_src crossing = lower_opi(b, back, giver, 1);
    crossing = lower_op2(b, back, crossing, lower_op1(b, LOWER_INOT, count));
    taker = lower_op2(b, is_left ? op : LOWER_USHR, taker, count);
    taker = lower_op2(b, LOWER_IOR, taker, crossing);
    lower_src fill = op == LOWER_ISHR ? lower_opi(b, op, giver, 31) : lower_int(b, 32, 0);
    giver = lower_op2(b, op, giver, count);
    lower_src is_far = lower_opi(b, LOWER_INE, lower_opi(b, LOWER_IAND, count, 32), 0);
    return is_left
               ? lower_wide_select(b, is_far, (lower_wide){fill, giver}, (lower_wide){giver, taker})
               : lower_wide_select(b, is_far, (lower_wide){giver, fill},
                                   (lower_wide){taker, giver});
}

static bool is_power_of_two(lower_builder *b, lower_wide x, unsigned *exponent)
{
    uint32_t low, high;
    if (!lower_splat_value(lower_resolve(b, x.low), &low) ||
        !lower_splat_value(lower_resolve(b, x.high), &high) ||
        __builtin_popcount(low) + __builtin_popcount(high) != 1)
        return false;
    *exponent = low ? __builtin_ctz(low) : 32 + __builtin_ctz(high);
    return true;
}

lower_wide lower_wide_multiply(lower_builder *b, lower_wide x, lower_wide y)
{
    unsigned exponent;
    if (is_power_of_two(b, y, &exponent))
        return shift(b, LOWER_ISHL, x, lower_int(b, 32, exponent));
    lower_wide crossed = each(b, LOWER_IMUL, x, (lower_wide){y.high, y.low});
    lower_src high = lower_op2(b, LOWER_IADD, crossed.low, crossed.high);
    high = lower_op2(b, LOWER_IADD, high, lower_mul_high(b, x.low, y.low, false));
    return (lower_wide){lower_op2(b, LOWER_IMUL, x.low, y.low), high};
}

/* In general bit by bit: the dividend shifts out into the remainder, and the quotient in. */
static lower_wide divide(lower_builder *b, lower_wide x, lower_wide y, bool wants_remainder)
{
    unsigned exponent;
    if (is_power_of_two(b, y, &exponent))
        return wants_remainder
                   ? each(b, LOWER_IAND, x, lower_wide_constant(b, ((uint64_t)1 << exponent) - 1))
                   : shift(b, LOWER_USHR, x, lower_int(b, 32, exponent));
    if (!(x.high.def->ones | y.high.def->ones))
        return (lower_wide){lower_udiv(b, x.low, y.low, wants_remainder), x.high};
    lower_wide remainder = lower_wide_constant(b, 0);
    for (unsigned i = 0; i < 64; i++) {
        remainder = shift(b, LOWER_ISHL, remainder, lower_int(b, 32, 1));
        remainder.low =
            lower_op2(b, LOWER_IOR, remainder.low, lower_opi(b, LOWER_USHR, x.high, 31));
        lower_src fits = lower_op1(b, LOWER_INOT, is_less(b, remainder, y, false));
        remainder = lower_wide_select(b, fits, subtract(b, remainder, y), remainder);
        x = shift(b, LOWER_ISHL, x, lower_int(b, 32, 1));
        x.low = lower_op2(b, LOWER_IOR, x.low, lower_bool_to_int(b, fits));
    }
    return wants_remainder ? remainder : x;
}

static lower_wide divide_signed(lower_builder *b, spv_op op, lower_wide x, lower_wide y)
{
    lower_wide x_size = absolute(b, x);
    lower_wide size = divide(b, x_size, absolute(b, y), op != OP_SDiv);
    lower_src signs_differ = is_negative(b, each(b, LOWER_IXOR, x, y));
    if (op == OP_SDiv)
        return negate_if(b, signs_differ, size);
    lower_wide remainder = negate_if(b, is_negative(b, x), size);
    if (op == OP_SRem)
        return remainder;
    lower_src is_left = lower_op1(b, LOWER_INOT, is_equal(b, size, lower_wide_constant(b, 0)));
    lower_src wraps = lower_op2(b, LOWER_IAND, signs_differ, is_left);
    return lower_wide_select(b, wraps, lower_wide_add(b, remainder, y), remainder);
}

/* The top 32 bits that are in use, with a sticky bit for the rest, round as the whole would. */
static lower_src to_float(lower_builder *b, lower_wide x)
{
    lower_src excess = lower_opi(b, LOWER_IADD, lower_find_msb(b, x.high), 1);
    lower_wide top = shift(b, LOWER_USHR, x, excess);
    lower_src is_exact = is_equal(b, shift(b, LOWER_ISHL, top, excess), x);
    lower_src sticky = lower_bool_to_int(b, lower_op1(b, LOWER_INOT, is_exact));
    lower_src value = lower_convert(b, LOWER_U2F, 32, lower_op2(b, LOWER_IOR, top.low, sticky));
    return lower_op2(b, LOWER_IADD, value, lower_opi(b, LOWER_ISHL, excess, 23));
}

static lower_wide from_float(lower_builder *b, lower_src x, bool is_signed)
{
    lower_src size = lower_op1(b, LOWER_FABS, x);
    lower_src high = lower_op1(b, LOWER_FFLOOR, lower_opf(b, LOWER_FMUL, size, 0x1p-32));
    lower_src low = lower_fsub(b, size, lower_opf(b, LOWER_FMUL, high, 0x1p32));
    low = lower_convert(b, LOWER_F2U, 32, low);
    lower_wide result = {low, lower_convert(b, LOWER_F2U, 32, high)};
    return is_signed ? negate_if(b, lower_opf(b, LOWER_FLT, x, 0), result) : result;
}

void lower_set_wide_result(lower_translator *t, lower_wide value)
{
    const ir_type *type = t->inst->type;
    if (type->bits != 64 && !lower_is_address(type)) {
        lower_set_result(t, value.low);
        return;
    }
    lower_src *words = lower_new_result(t);
    for (unsigned i = 0; i < UTIL_MAX(type->lanes, 1u); i++) {
        words[2 * i] = lower_lane(value.low, i);
        words[2 * i + 1] = lower_lane(value.high, i);
    }
}

static lower_src compare(lower_builder *b, spv_op op, lower_wide x, lower_wide y)
{
    bool is_signed = op == OP_SLessThan || op == OP_SGreaterThan || op == OP_SLessThanEqual ||
                     op == OP_SGreaterThanEqual;
    switch (op) {
    case OP_IEqual: return is_equal(b, x, y);
    case OP_INotEqual: return lower_op1(b, LOWER_INOT, is_equal(b, x, y));
    case OP_ULessThan:
    case OP_SLessThan: return is_less(b, x, y, is_signed);
    case OP_UGreaterThan:
    case OP_SGreaterThan: return is_less(b, y, x, is_signed);
    case OP_ULessThanEqual:
    case OP_SLessThanEqual: return lower_op1(b, LOWER_INOT, is_less(b, y, x, is_signed));
    default: return lower_op1(b, LOWER_INOT, is_less(b, x, y, is_signed));
    }
}

lower_wide lower_wide_binary(lower_translator *t, spv_op op, lower_wide x, lower_wide y)
{
    lower_builder *b = t->b;
    if (op >= OP_IEqual && op <= OP_SLessThanEqual)
        return (lower_wide){compare(b, op, x, y), LOWER_ABSENT};
    switch (op) {
    case OP_IAdd: return lower_wide_add(b, x, y);
    case OP_ISub: return subtract(b, x, y);
    case OP_IMul: return lower_wide_multiply(b, x, y);
    case OP_UDiv:
    case OP_UMod: return divide(b, x, y, op == OP_UMod);
    case OP_SDiv:
    case OP_SRem:
    case OP_SMod: return divide_signed(b, op, x, y);
    case OP_BitwiseAnd: return each(b, LOWER_IAND, x, y);
    case OP_BitwiseOr: return each(b, LOWER_IOR, x, y);
    case OP_BitwiseXor: return each(b, LOWER_IXOR, x, y);
    case OP_ShiftLeftLogical: return shift(b, LOWER_ISHL, x, y.low);
    case OP_ShiftRightLogical: return shift(b, LOWER_USHR, x, y.low);
    case OP_ShiftRightArithmetic: return shift(b, LOWER_ISHR, x, y.low);
    case OP_GlslUMin:
    case OP_GlslSMin: return least(b, x, y, op == OP_GlslSMin);
    case OP_GlslUMax:
    case OP_GlslSMax: return greatest(b, x, y, op == OP_GlslSMax);
    case OP_GlslUClamp:
    case OP_GlslSClamp:
        x = greatest(b, x, y, op == OP_GlslSClamp);
        return least(b, x, lower_wide_value(t, lower_ir_arg(t, 2), false), op == OP_GlslSClamp);
    default: lower_refuse(t, "this operation on 64-bit integers");
    }
}

static lower_wide translate(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    b->flags = LOWER_FLOAT_FLAGS;
    if (op == OP_ConvertFToS || op == OP_ConvertFToU)
        return from_float(b, lower_arg32(t, 0, false), op == OP_ConvertFToS);
    lower_wide x = lower_wide_value(t, lower_ir_arg(t, 0), op == OP_SConvert);
    switch (op) {
    case OP_SConvert:
    case OP_UConvert:
    case OP_ConvertUToPtr:
    case OP_ConvertPtrToU: return x;
    case OP_ConvertUToF: return (lower_wide){to_float(b, x), LOWER_ABSENT};
    case OP_ConvertSToF: {
        lower_src size = to_float(b, absolute(b, x));
        lower_src sign = lower_opi(b, LOWER_IAND, x.high, 1u << 31);
        return (lower_wide){lower_op2(b, LOWER_IOR, size, sign), LOWER_ABSENT};
    }
    case OP_Not: return each(b, LOWER_IXOR, x, lower_wide_constant(b, UINT64_MAX));
    case OP_SNegate: return subtract(b, lower_wide_constant(b, 0), x);
    case OP_GlslSAbs: return absolute(b, x);
    case OP_GlslSSign:
        return least(b, greatest(b, x, lower_wide_constant(b, UINT64_MAX), true),
                     lower_wide_constant(b, 1), true);
    default:
        if (t->inst->num_args < 2)
            lower_refuse(t, "this operation on 64-bit integers");
        return lower_wide_binary(t, op, x, lower_wide_value(t, lower_ir_arg(t, 1), false));
    }
}

bool lower_translate_wide(lower_translator *t)
{
    const ir_inst *inst = t->inst;
    const ir_type *operand = inst->num_args ? lower_ir_arg(t, 0)->type : NULL;
    bool casts_pointer = inst->op == OP_ConvertUToPtr || inst->op == OP_ConvertPtrToU;
    if (!casts_pointer && (!inst->type || !operand || !operand->lanes ||
                           (inst->type->bits != 64 && operand->bits != 64) ||
                           inst->op == OP_Bitcast || inst->op == OP_BitCount))
        return false;
    if (spv_is(inst->op, SPV_CONVERGENT) || !spv_is(inst->op, SPV_REMOVABLE))
        return false;
    lower_set_wide_result(t, translate(t, inst->op));
    return true;
}
