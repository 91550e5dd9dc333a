/* Operations on the bits of numbers: casts, packing, bit fields, carries, exponents, and dot
 * products of integers. */
#include "lower/translate.h"

/* The bits of each word that belong to the value. */
static unsigned used_bits(const ir_type *type)
{
    return type->bits == 8 ? 8 : lower_word_bits(type);
}

/* The fields, each zero-extended, from the lowest up. */
static lower_src join_fields(lower_builder *b, const lower_src *fields, unsigned count,
                             unsigned bits)
{
    lower_src word = lower_convert(b, LOWER_U2U, 32, fields[0]);
    for (unsigned i = 1; i < count; i++) {
        lower_src field = lower_convert(b, LOWER_U2U, 32, fields[i]);
        word = lower_op2(b, LOWER_IOR, word, lower_opi(b, LOWER_ISHL, field, i * bits));
    }
    return word;
}

/* Every field of a 32-bit word, each in a lane of 32 bits. */
static lower_src split_fields(lower_builder *b, lower_src word, unsigned bits, bool is_signed)
{
    lower_src offsets[4];
    for (unsigned i = 0; i < 32 / bits; i++)
        offsets[i] = lower_int(b, 32, i * bits);
    return lower_extract_bits(b, word, lower_gather(b, 32 / bits, offsets), lower_int(b, 32, bits),
                              is_signed);
}

static void bitcast(lower_translator *t)
{
    lower_builder *b = t->b;
    const ir_inst *value = lower_ir_arg(t, 0);
    const lower_src *old = lower_words(t, value);
    unsigned from = used_bits(value->type), to = used_bits(t->inst->type);
    uint32_t count = lower_count_words(t, t->inst->type);
    if (count * to != lower_count_words(t, value->type) * from)
        lower_refuse(t, "a cast between sizes");
    lower_src *words = lower_new_result(t);
    for (unsigned i = 0; i < count; i++) {
        if (from == to) {
            words[i] = old[i];
        } else if (from < to) {
            words[i] = join_fields(b, old + i * (to / from), to / from, from);
        } else {
            words[i] = lower_convert(b, LOWER_U2U, 32, old[i * to / from]);
            words[i] = lower_opi(b, LOWER_USHR, words[i], i * to % from);
            words[i] = lower_opi(b, LOWER_IAND, words[i], lower_all_ones(to));
        }
        words[i] = lower_convert(b, LOWER_U2U, lower_word_bits(t->inst->type), words[i]);
    }
}

static lower_src join_lanes(lower_builder *b, lower_src x, unsigned bits)
{
    lower_src fields[4];
    for (unsigned i = 0; i < 32 / bits; i++)
        fields[i] = lower_lane(x, i);
    return join_fields(b, fields, 32 / bits, bits);
}

static lower_src pack(lower_builder *b, lower_src x, unsigned bits, bool is_signed)
{
    x = is_signed ? lower_opf(b, LOWER_FMIN, lower_opf(b, LOWER_FMAX, x, -1), 1)
                  : lower_op1(b, LOWER_FSAT, x);
    x = lower_op1(b, LOWER_FROUND_EVEN,
                  lower_opf(b, LOWER_FMUL, x, lower_all_ones(bits - is_signed)));
    x = lower_convert(b, is_signed ? LOWER_F2I : LOWER_F2U, 32, x);
    return join_lanes(b, is_signed ? lower_opi(b, LOWER_IAND, x, lower_all_ones(bits)) : x, bits);
}

static lower_src unpack(lower_builder *b, lower_src word, unsigned bits, bool is_signed)
{
    lower_src x = split_fields(b, word, bits, is_signed);
    x = lower_convert(b, is_signed ? LOWER_I2F : LOWER_U2F, 32, x);
    x = lower_opf(b, LOWER_FMUL, x, 1.0 / lower_all_ones(bits - is_signed));
    return is_signed ? lower_opf(b, LOWER_FMAX, x, -1) : x;
}

/* A subnormal half becomes a zero of the same sign. */
static lower_src quantize(lower_builder *b, lower_src x)
{
    lower_src rounded =
        lower_convert(b, LOWER_F2F, 32, lower_convert_float(b, 16, x, LOWER_ROUND_EVEN));
    lower_src is_tiny = lower_opf(b, LOWER_FLT, lower_op1(b, LOWER_FABS, x), 0x1p-14);
    return lower_select(b, is_tiny, lower_opi(b, LOWER_IAND, x, 1u << 31), rounded);
}

/* Two factors, because one cannot span all the exponents that give a finite result. */
static lower_src scale_by_exponent(lower_builder *b, lower_src x, lower_src exponent)
{
    exponent = lower_opi(b, LOWER_IMIN, lower_opi(b, LOWER_IMAX, exponent, (uint32_t)-252), 254);
    lower_src halves[2] = {lower_opi(b, LOWER_ISHR, exponent, 1)};
    halves[1] = lower_op2(b, LOWER_ISUB, exponent, halves[0]);
    b->flags |= LOWER_EXACT | LOWER_UNFUSED;
    for (unsigned i = 0; i < 2; i++)
        x = lower_op2(b, LOWER_FMUL, x,
                      lower_opi(b, LOWER_ISHL, lower_opi(b, LOWER_IADD, halves[i], 127), 23));
    return x;
}

static lower_src count_bits(lower_translator *t)
{
    lower_wide x = lower_wide_value(t, lower_ir_arg(t, 0), false);
    lower_src low = lower_op1(t->b, LOWER_BIT_COUNT, x.low);
    return lower_op2(t->b, LOWER_IADD, low, lower_op1(t->b, LOWER_BIT_COUNT, x.high));
}

static lower_src translate_one_operand(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    lower_src x = lower_arg32(t, 0, op == OP_GlslFindSMsb);
    switch (op) {
    case OP_GlslPackSnorm4x8: return pack(b, x, 8, true);
    case OP_GlslPackUnorm4x8: return pack(b, x, 8, false);
    case OP_GlslPackSnorm2x16: return pack(b, x, 16, true);
    case OP_GlslPackUnorm2x16: return pack(b, x, 16, false);
    case OP_GlslUnpackSnorm4x8: return unpack(b, x, 8, true);
    case OP_GlslUnpackUnorm4x8: return unpack(b, x, 8, false);
    case OP_GlslUnpackSnorm2x16: return unpack(b, x, 16, true);
    case OP_GlslUnpackUnorm2x16: return unpack(b, x, 16, false);
    case OP_GlslPackHalf2x16:
        return join_lanes(b, lower_convert_float(b, 16, x, LOWER_ROUND_EVEN), 16);
    case OP_GlslUnpackHalf2x16:
        return lower_convert(b, LOWER_U2U, 16, split_fields(b, x, 16, false));
    case OP_QuantizeToF16: return quantize(b, x);
    case OP_BitReverse:
        return lower_opi(b, LOWER_USHR, lower_reverse_bits(b, x), 32 - t->inst->type->bits);
    case OP_GlslFindILsb: return lower_find_msb(b, lower_op2(b, LOWER_IAND, x, lower_ineg(b, x)));
    case OP_GlslFindUMsb: return lower_find_msb(b, x);
    case OP_GlslFindSMsb:
        return lower_find_msb(b, lower_op2(b, LOWER_IXOR, x, lower_opi(b, LOWER_ISHR, x, 31)));
    default: lower_refuse(t, spv_op_name(op));
    }
}

static lower_src bit_field(lower_translator *t, spv_op op)
{
    unsigned first = op == OP_BitFieldInsert ? 2 : 1;
    lower_src x = lower_arg32(t, 0, false), offset = lower_arg32(t, first, false);
    lower_src count = lower_arg32(t, first + 1, false);
    if (op == OP_BitFieldInsert)
        return lower_insert_bits(t->b, x, lower_arg32(t, 1, false), offset, count);
    return lower_extract_bits(t->b, x, offset, count, op == OP_BitFieldSExtract);
}

/* The second result is the second member of a struct, or goes through a pointer. */
static void set_two_results(lower_translator *t, lower_src first, lower_src second)
{
    const ir_type *type = t->inst->type;
    if (type->op == OP_TypeStruct) {
        lower_src *words = lower_new_result(t);
        lower_put(t, words, ir_member_type(t->m, type, 0), first);
        lower_put(t, words + lower_shape_of(t, type)->member_words[1],
                  ir_member_type(t->m, type, 1), second);
        return;
    }
    const lower_pointer *pointer = lower_pointer_of(t, lower_ir_arg(t, 1));
    lower_src words[8];
    lower_set_result(t, first);
    lower_put(t, words, pointer->type, second);
    lower_store(t, pointer, words);
}

static void split_float(lower_translator *t, bool at_point)
{
    lower_builder *b = t->b;
    lower_src x = lower_arg32(t, 0, false);
    if (at_point) {
        lower_src whole = lower_op1(b, LOWER_FTRUNC, x);
        set_two_results(t, lower_fsub(b, x, whole), whole);
        return;
    }
    lower_src field = lower_opi(b, LOWER_IAND, lower_opi(b, LOWER_USHR, x, 23), 0xff);
    lower_src is_zero = lower_opi(b, LOWER_IEQ, field, 0);
    lower_src fraction =
        lower_opi(b, LOWER_IOR, lower_opi(b, LOWER_IAND, x, 0x807fffff), 0x3f000000);
    fraction = lower_select(b, is_zero, lower_opi(b, LOWER_IAND, x, 1u << 31), fraction);
    set_two_results(t, fraction,
                    lower_select(b, is_zero, field, lower_opi(b, LOWER_ISUB, field, 126)));
}

static void extended_arithmetic(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    bool is_signed = op == OP_SMulExtended;
    unsigned bits = lower_ir_arg(t, 0)->type->bits;
    lower_src x = lower_arg32(t, 0, is_signed), y = lower_arg32(t, 1, is_signed), high;
    lower_src low = lower_op2(b,
                              op == OP_IAddCarry    ? LOWER_IADD
                              : op == OP_ISubBorrow ? LOWER_ISUB
                                                    : LOWER_IMUL,
                              x, y);
    if (op == OP_ISubBorrow)
        high = lower_bool_to_int(b, lower_op2(b, LOWER_ULT, x, y));
    else if (bits < 32)
        high = lower_opi(b, LOWER_USHR, low, bits);
    else if (op == OP_IAddCarry)
        high = lower_bool_to_int(b, lower_op2(b, LOWER_ULT, low, x));
    else
        high = lower_mul_high(b, x, y, is_signed);
    set_two_results(t, low, high);
}

static lower_src dot_operand(lower_translator *t, unsigned index, bool is_signed)
{
    lower_src x = lower_arg32(t, index, is_signed);
    return x.lanes == 1 ? split_fields(t->b, x, 8, is_signed) : x;
}

static lower_src add_saturating(lower_builder *b, lower_src x, lower_src y, bool is_signed)
{
    lower_src sum = lower_op2(b, LOWER_IADD, x, y);
    if (!is_signed)
        return lower_select(b, lower_op2(b, LOWER_ULT, sum, x), lower_int(b, 32, UINT32_MAX), sum);
    lower_src fell = lower_op2(b, LOWER_ILT, sum, x);
    lower_src wrapped = lower_op2(b, LOWER_IXOR, fell, lower_opi(b, LOWER_ILT, y, 0));
    lower_src limit = lower_opi(b, LOWER_IXOR, lower_opi(b, LOWER_ISHR, y, 31), INT32_MAX);
    return lower_select(b, wrapped, limit, sum);
}

static lower_src integer_dot(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    bool is_signed = op != OP_UDot && op != OP_UDotAccSat;
    lower_src x = dot_operand(t, 0, is_signed);
    lower_src y = dot_operand(t, 1, op == OP_SDot || op == OP_SDotAccSat);
    bool is_narrow = lower_ir_arg(t, 0)->type->lanes == 1 || lower_ir_arg(t, 0)->type->bits < 32;
    lower_src terms =
        lower_op2(b, is_narrow && b->options->has_mul24 ? LOWER_IMUL24 : LOWER_IMUL, x, y);
    lower_src sum = lower_lane(terms, 0);
    for (unsigned i = 1; i < terms.lanes; i++)
        sum = lower_op2(b, LOWER_IADD, sum, lower_lane(terms, i));
    if (t->inst->num_args < 3)
        return sum;
    if (t->inst->type->bits != 32)
        lower_refuse(t, "saturating dot products of other than 32 bits");
    return add_saturating(b, sum, lower_arg(t, 2), is_signed);
}

static lower_src translate(lower_translator *t, spv_op op)
{
    switch (op) {
    case OP_BitCount: return count_bits(t);
    case OP_BitFieldInsert:
    case OP_BitFieldSExtract:
    case OP_BitFieldUExtract: return bit_field(t, op);
    case OP_SDot:
    case OP_UDot:
    case OP_SUDot:
    case OP_SDotAccSat:
    case OP_UDotAccSat:
    case OP_SUDotAccSat: return integer_dot(t, op);
    case OP_GlslLdexp: {
        lower_src x = lower_arg32(t, 0, false);
        return scale_by_exponent(t->b, x, lower_arg32(t, 1, true));
    }
    case OP_QuantizeToF16:
    case OP_BitReverse:
    case OP_GlslFindILsb:
    case OP_GlslFindSMsb:
    case OP_GlslFindUMsb: return translate_one_operand(t, op);
    default:
        return op >= OP_GlslPackSnorm4x8 && op <= OP_GlslUnpackDouble2x32
                   ? translate_one_operand(t, op)
                   : LOWER_ABSENT;
    }
}

bool lower_translate_bits(lower_translator *t)
{
    spv_op op = t->inst->op;
    switch (op) {
    case OP_Bitcast: bitcast(t); return true;
    case OP_GlslModf:
    case OP_GlslModfStruct: split_float(t, true); return true;
    case OP_GlslFrexp:
    case OP_GlslFrexpStruct: split_float(t, false); return true;
    case OP_IAddCarry:
    case OP_ISubBorrow:
    case OP_UMulExtended:
    case OP_SMulExtended: extended_arithmetic(t, op); return true;
    default: {
        lower_src result = translate(t, op);
        if (result.def)
            lower_set_result(t, result);
        return result.def;
    }
    }
}
