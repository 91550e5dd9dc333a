/* Arithmetic, logic, comparisons and geometry, with operands kept where the result is defined. */
#include "generator/generator.h"

/* Each letter of `operands` says how one is made, from the type T that the operation works on:
 *   t any T      x an earlier operand again, half the time    i T, of either signedness
 *   d a divisor  h a shift count     o, n a bit field's offset and size     b bools
 *   p positive   u from -1 to 1      m of moderate size       l, g lesser and greater bounds
 *   s a lane of T                    e small integer exponents */
typedef struct operation {
    spv_op op;
    const char *operands;
    unsigned only; /* the one width that it takes, or 0 */
} operation;

static const operation on_integers[] = {
    {OP_IAdd, "ii", 0},
    {OP_IAdd, "tx", 0},
    {OP_ISub, "ix", 0},
    {OP_IMul, "ii", 0},
    {OP_SNegate, "i", 0},
    {OP_Not, "i", 0},
    {OP_BitwiseAnd, "ix", 0},
    {OP_BitwiseAnd, "tt", 0},
    {OP_BitwiseOr, "ix", 0},
    {OP_BitwiseXor, "ix", 0},
    {OP_ShiftLeftLogical, "ih", 0},
    {OP_ShiftRightLogical, "ih", 0},
    {OP_ShiftRightArithmetic, "ih", 0},
    {OP_UDiv, "td", 0},
    {OP_UMod, "td", 0},
    {OP_SDiv, "td", 0},
    {OP_SRem, "td", 0},
    {OP_SMod, "td", 0},
    {OP_Select, "btt", 0},
    {OP_Select, "btt", 0},
    {OP_GlslSAbs, "t", 0},
    {OP_GlslSSign, "t", 0},
    {OP_GlslUMin, "tx", 0},
    {OP_GlslUMax, "tx", 0},
    {OP_GlslSMin, "tx", 0},
    {OP_GlslSMax, "tx", 0},
    {OP_GlslUClamp, "tlg", 0},
    {OP_GlslSClamp, "tlg", 0},
    {OP_BitCount, "t", 32},
    {OP_BitReverse, "t", 32},
    {OP_BitFieldUExtract, "ton", 32},
    {OP_BitFieldSExtract, "ton", 32},
    {OP_BitFieldInsert, "tton", 32},
    {OP_GlslFindILsb, "t", 32},
    {OP_GlslFindUMsb, "t", 32},
    {OP_GlslFindSMsb, "t", 32},
};

static const operation on_floats[] = {
    {OP_FAdd, "tt", 0},
    {OP_FAdd, "tx", 0},
    {OP_FSub, "tx", 0},
    {OP_FMul, "tt", 0},
    {OP_FMul, "tx", 0},
    {OP_FDiv, "tp", 0},
    {OP_FNegate, "t", 0},
    {OP_Select, "btt", 0},
    {OP_GlslFAbs, "t", 0},
    {OP_GlslFSign, "t", 0},
    {OP_GlslFloor, "t", 0},
    {OP_GlslCeil, "t", 0},
    {OP_GlslTrunc, "t", 0},
    {OP_GlslRoundEven, "t", 0},
    {OP_GlslFract, "t", 0},
    {OP_GlslFMin, "tx", 0},
    {OP_GlslFMax, "tx", 0},
    {OP_GlslFClamp, "tlg", 0},
    {OP_GlslFMix, "ttu", 0},
    {OP_GlslStep, "tt", 0},
    {OP_GlslFma, "ttt", 0},
    {OP_GlslSqrt, "p", 0},
    {OP_VectorTimesScalar, "ts", 0},
};

static const operation rarer_on_floats[] = {
    {OP_FMod, "mp", 0},
    {OP_FRem, "mp", 0},
    {OP_GlslNMin, "tt", 0},
    {OP_GlslNMax, "tt", 0},
    {OP_GlslSmoothStep, "lgt", 0},
    {OP_GlslInverseSqrt, "p", 0},
    {OP_GlslNormalize, "p", 0},
    {OP_GlslReflect, "mu", 0},
    {OP_GlslRefract, "uus", 32},
    {OP_GlslFaceForward, "ttt", 0},
    {OP_GlslCross, "tt", 0},
    {OP_GlslLdexp, "me", 32},
    {OP_GlslRadians, "t", 32},
    {OP_GlslSin, "m", 32},
    {OP_GlslCos, "m", 32},
    {OP_GlslTan, "u", 32},
    {OP_GlslAsin, "u", 32},
    {OP_GlslAcos, "u", 32},
    {OP_GlslAtan, "t", 32},
    {OP_GlslAtan2, "pt", 32},
    {OP_GlslSinh, "m", 32},
    {OP_GlslTanh, "m", 32},
    {OP_GlslAsinh, "m", 32},
    {OP_GlslExp, "m", 32},
    {OP_GlslExp2, "m", 32},
    {OP_GlslLog, "p", 32},
    {OP_GlslLog2, "p", 32},
    {OP_GlslPow, "pu", 32},
    {OP_QuantizeToF16, "m", 32},
};

static const operation on_bools[] = {
    {OP_LogicalAnd, "tx", 0},   {OP_LogicalOr, "tx", 0},       {OP_LogicalNot, "t", 0},
    {OP_LogicalEqual, "tx", 0}, {OP_LogicalNotEqual, "tx", 0}, {OP_Select, "btt", 0},
};

static const gen_type *like(generator *g, const gen_type *type, gen_kind kind)
{
    return gen_vector(g, kind, type->bits, type->count);
}

static uint32_t masked(generator *g, const gen_type *type, uint64_t mask, unsigned depth)
{
    if (gen_chance(g, 60))
        return gen_integer(g, type, test_random(&g->random) & mask);
    uint32_t value = gen_operand(g, type, depth).id;
    return gen_emit(g, OP_BitwiseAnd, type, GEN_LIST(value, gen_integer(g, type, mask))).id;
}

/* Neither 0 nor -1. */
static uint32_t divisor(generator *g, const gen_type *type, unsigned depth)
{
    uint64_t mask = util_mask(gen_chance(g, 50) ? 4 : type->bits) & ~(uint64_t)3;
    if (gen_chance(g, 30))
        return gen_integer(g, type, (uint64_t)1 << gen_below(g, type->bits - 1));
    if (gen_chance(g, 50))
        return gen_integer(g, type, (test_random(&g->random) & mask) | (1 + gen_below(g, 2)));
    uint32_t value = masked(g, type, mask, depth);
    return gen_emit(g, OP_BitwiseOr, type,
                    GEN_LIST(value, gen_integer(g, type, 1 + gen_below(g, 2))))
        .id;
}

static uint32_t clamped(generator *g, const gen_type *type, double limit, unsigned depth)
{
    uint32_t value = gen_operand(g, type, depth).id, least = gen_float(g, type, -limit);
    return gen_emit(g, OP_GlslFClamp, type, GEN_LIST(value, least, gen_float(g, type, limit))).id;
}

static uint32_t bound(generator *g, const gen_type *type, bool is_greater)
{
    unsigned number = !is_greater ? 0 : gen_chance(g, 50) ? 1 : 7;
    return type->kind == GEN_FLOAT ? gen_float(g, type, number) : gen_integer(g, type, 9 * number);
}

static uint32_t make_operand(generator *g, char letter, const gen_type *type, unsigned depth)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1);
    switch (letter) {
    case 'i': return gen_operand(g, gen_chance(g, 85) ? type : like(g, type, GEN_INT), depth).id;
    case 'd': return divisor(g, type, depth);
    case 'h':
        return masked(g, gen_chance(g, 80) ? type : gen_any_width(g, GEN_UINT, type->count),
                      type->bits - 1, depth);
    case 'o': return masked(g, word, 15, depth);
    case 'n': return gen_chance(g, 20) ? gen_index(g, 16) : masked(g, word, 15, depth);
    case 'e': return masked(g, gen_vector(g, GEN_INT, 32, type->count), 7, depth);
    case 'b': return gen_operand(g, like(g, type, GEN_BOOL), depth).id;
    case 's': return gen_operand(g, gen_vector(g, type->kind, type->bits, 1), depth).id;
    case 'u': return clamped(g, type, 1, depth);
    case 'm': return clamped(g, type, 3, depth);
    case 'l':
    case 'g': return bound(g, type, letter == 'g');
    case 'p': {
        uint32_t size = gen_emit(g, OP_GlslFAbs, type, GEN_LIST(gen_operand(g, type, depth).id)).id;
        return gen_emit(g, OP_FAdd, type, GEN_LIST(size, gen_float(g, type, 0.5))).id;
    }
    default: return gen_operand(g, type, depth).id;
    }
}

static gen_value apply(generator *g, operation what, const gen_type *result, const gen_type *type,
                       unsigned depth)
{
    uint32_t operands[4];
    size_t count = strlen(what.operands);
    for (size_t i = 0; i < count; i++) {
        bool repeats = i && what.operands[i] == 'x' && what.operands[0] == 't' && gen_chance(g, 15);
        operands[i] = repeats ? operands[0] : make_operand(g, what.operands[i], type, depth);
    }
    return gen_emit(g, what.op, result, count, operands);
}

static bool fits(operation what, const gen_type *type)
{
    switch (what.op) {
    case OP_UDiv:
    case OP_UMod: return type->kind == GEN_UINT;
    case OP_VectorTimesScalar: return type->count > 1;
    case OP_GlslCross: return type->count == 3;
    default: return !what.only || type->bits == what.only;
    }
}

static gen_value compare(generator *g, const gen_type *result, unsigned depth)
{
    if (gen_chance(g, g->float_share)) {
        const gen_type *type = gen_any_width(g, GEN_FLOAT, result->count);
        if (gen_chance(g, 5))
            return apply(g, (operation){OP_IsNan + gen_below(g, 2), "t", 0}, result, type, depth);
        return apply(g, (operation){OP_FOrdEqual + gen_below(g, 12), "tx", 0}, result, type, depth);
    }
    const gen_type *type = gen_any_width(g, GEN_INT + gen_below(g, 2), result->count);
    return apply(g, (operation){OP_IEqual + gen_below(g, 10), "tx", 0}, result, type, depth);
}

static gen_value reduce(generator *g, const gen_type *result, unsigned depth)
{
    static const operation of_floats[] = {
        {OP_Dot, "tx", 0}, {OP_GlslLength, "t", 0}, {OP_GlslDistance, "tt", 0}};
    const gen_type *type = gen_vector(g, result->kind, result->bits, 2 + gen_below(g, 3));
    operation what = result->kind == GEN_FLOAT ? GEN_PICK(g, of_floats)
                                               : (operation){OP_Any + gen_below(g, 2), "t", 0};
    return apply(g, what, result, type, depth);
}

static gen_value binary(generator *g, spv_op op, const gen_type *result, const gen_type *left,
                        const gen_type *right, unsigned depth)
{
    uint32_t first = gen_operand(g, left, depth).id;
    return gen_emit(g, op, result, GEN_LIST(first, gen_operand(g, right, depth).id));
}

static gen_value product(generator *g, const gen_type *type, unsigned depth)
{
    unsigned inner = 2 + gen_below(g, 3);
    if (type->kind == GEN_FLOAT) {
        const gen_type *vector = gen_vector(g, GEN_FLOAT, 32, inner);
        return gen_chance(g, 50) ? binary(g, OP_MatrixTimesVector, type,
                                          gen_matrix(g, inner, type->count), vector, depth)
                                 : binary(g, OP_VectorTimesMatrix, type, vector,
                                          gen_matrix(g, type->count, inner), depth);
    }
    const gen_type *column = type->members[0], *left = gen_matrix(g, inner, column->count);
    switch (gen_below(g, 4)) {
    case 0: return binary(g, OP_MatrixTimesScalar, type, type, column->members[0], depth);
    case 1:
        return binary(g, OP_OuterProduct, type, column, gen_vector(g, GEN_FLOAT, 32, type->count),
                      depth);
    case 2:
        return binary(g, OP_MatrixTimesMatrix, type, left, gen_matrix(g, type->count, inner),
                      depth);
    default:
        return apply(g, (operation){OP_Transpose, "t", 0}, type,
                     gen_matrix(g, column->count, type->count), depth);
    }
}

/* One member of a sum with its carry, or of a wide product. */
static gen_value extended(generator *g, const gen_type *type, unsigned depth)
{
    const gen_type *pair = gen_struct(g, 2, (const gen_type *[]){type, type});
    gen_value both =
        apply(g, (operation){OP_IAddCarry + gen_below(g, 4), "tt", 0}, pair, type, depth);
    return gen_emit(g, OP_CompositeExtract, type, GEN_LIST(both.id, gen_below(g, 2)));
}

static gen_value pack(generator *g, const gen_type *type, unsigned depth)
{
    static const spv_op packs[] = {OP_GlslPackSnorm2x16, OP_GlslPackUnorm2x16, OP_GlslPackHalf2x16,
                                   OP_GlslPackSnorm4x8, OP_GlslPackUnorm4x8};
    static const spv_op unpacks[] = {OP_GlslUnpackSnorm2x16, OP_GlslUnpackUnorm2x16,
                                     OP_GlslUnpackSnorm4x8, OP_GlslUnpackUnorm4x8};
    if (type->kind == GEN_FLOAT)
        return apply(g, (operation){unpacks[type->count - 2 + gen_below(g, 2)], "t", 0}, type,
                     gen_vector(g, GEN_UINT, 32, 1), depth);
    unsigned which = gen_below(g, UTIL_COUNT(packs));
    return apply(g, (operation){packs[which], "m", 0}, type,
                 gen_vector(g, GEN_FLOAT, 32, which < 3 ? 2 : 4), depth);
}

static gen_value lanewise(generator *g, const gen_type *type, unsigned depth)
{
    operation what;
    do {
        what = type->kind == GEN_BOOL ? GEN_PICK(g, on_bools)
               : gen_is_integer(type) ? GEN_PICK(g, on_integers)
               : gen_chance(g, 85)    ? GEN_PICK(g, on_floats)
                                      : GEN_PICK(g, rarer_on_floats);
    } while (!fits(what, type));
    gen_value value = apply(g, what, type, type, depth);
    if (type->kind == GEN_FLOAT && type->bits == 32 && g->uses_relaxed && gen_chance(g, 60))
        gen_decorate(g, GEN_LIST(value.id, SPV_Decoration_RelaxedPrecision));
    else if (what.op >= OP_FAdd && what.op <= OP_FDiv && type->kind == GEN_FLOAT &&
             !g->hazards.has_fast_math && gen_chance(g, 5))
        gen_decorate(g, GEN_LIST(value.id, SPV_Decoration_NoContraction));
    return value;
}

gen_value gen_operation(generator *g, const gen_type *type, unsigned depth)
{
    bool is_single = type->kind == GEN_FLOAT && type->bits == 32;
    bool is_word = type->kind == GEN_UINT && type->bits == 32;
    if (type->kind == GEN_MATRIX || (is_single && type->count > 1 && gen_chance(g, 6)))
        return product(g, type, depth);
    if (type->kind == GEN_BOOL && gen_chance(g, 65))
        return compare(g, type, depth);
    if (!gen_is_integer(type) && type->count == 1 && gen_chance(g, 10))
        return reduce(g, type, depth);
    if (is_word && gen_chance(g, 3))
        return extended(g, type, depth);
    if (((is_word && type->count == 1 && g->float_share) || (is_single && type->count % 2 == 0)) &&
        gen_chance(g, 2))
        return pack(g, type, depth);
    return lanewise(g, type, depth);
}
