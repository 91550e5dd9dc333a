/* Folds of integer arithmetic and bitwise logic, guided by the bits that can be set. */
#include "lower/build.h"

#define MUL24_LIMIT (1u << 23)

/* `x` without a last step that cannot change the bits in `wanted`; absent if there is none. */
static lower_src skip_irrelevant(lower_builder *b, lower_src x, uint32_t wanted)
{
    uint32_t mask;
    if (lower_match_const(b, x, LOWER_IAND, &mask) && !(wanted & ~mask))
        return lower_inner(b, x, 0);
    for (unsigned i = 0; i < 2 && (x.def->op == LOWER_IOR || x.def->op == LOWER_IXOR); i++) {
        if (!(x.def->src[i].def->ones & wanted))
            return lower_inner(b, x, 1 - i);
    }
    return LOWER_ABSENT;
}

static lower_src fold_shift(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    lower_src x = src[0], simpler = skip_irrelevant(b, src[1], bits - 1);
    uint32_t all = lower_all_ones(bits), count, inner;
    if (!x.def->ones)
        return x;
    if (simpler.def)
        return lower_op2(b, op, x, simpler);
    if (op == LOWER_ISHR && !(x.def->ones >> (bits - 1)))
        return lower_op2(b, LOWER_USHR, x, src[1]);
    if (!lower_splat_value(src[1], &count))
        return LOWER_ABSENT;
    if (count >= bits)
        return lower_opi(b, op, x, count & (bits - 1));
    if (!count)
        return x;
    uint32_t wanted = (op == LOWER_ISHL ? all >> count : all << count) & all;
    if (!(x.def->ones & wanted))
        return lower_int(b, bits, 0);
    simpler = skip_irrelevant(b, x, wanted);
    if (simpler.def)
        return lower_op2(b, op, simpler, src[1]);
    if (lower_match_const(b, x, op, &inner) && inner < bits && inner + count < bits)
        return lower_opi(b, op, lower_inner(b, x, 0), inner + count);
    if (op == LOWER_USHR && lower_match_const(b, x, LOWER_ISHL, &inner) && inner == count)
        return lower_opi(b, LOWER_IAND, lower_inner(b, x, 0), all >> count);
    if (op == LOWER_ISHL && lower_match_const(b, x, LOWER_USHR, &inner) && inner == count)
        return lower_opi(b, LOWER_IAND, lower_inner(b, x, 0), all << count);
    if (op == LOWER_ISHR && lower_match_const(b, x, LOWER_ISHL, &inner) && inner == count) {
        lower_src value = lower_inner(b, x, 0);
        if (!(value.def->ones >> (bits - 1 - count)))
            return value;
    }
    return LOWER_ABSENT;
}

static lower_src fold_logic(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    lower_src x = src[0];
    uint32_t value;
    if (lower_same(x, src[1]))
        return op == LOWER_IXOR ? lower_int(b, bits, 0) : x;
    if (op == LOWER_IAND && !(x.def->ones & src[1].def->ones))
        return lower_int(b, bits, 0);
    if (!lower_splat_value(src[1], &value))
        return LOWER_ABSENT;
    if (op == LOWER_IAND) {
        if (!(x.def->ones & ~value))
            return x;
        lower_src simpler = skip_irrelevant(b, x, value);
        return simpler.def ? lower_op2(b, op, simpler, src[1]) : LOWER_ABSENT;
    }
    if (!value)
        return x;
    if (op == LOWER_IOR)
        return x.def->ones & ~value ? LOWER_ABSENT : src[1];
    return value == lower_all_ones(bits) ? lower_op1(b, LOWER_INOT, x) : LOWER_ABSENT;
}

static lower_src fold_multiply(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    uint32_t value;
    if (lower_splat_value(src[1], &value)) {
        if (!value)
            return src[1];
        if (!(value & (value - 1)))
            return lower_opi(b, LOWER_ISHL, src[0], __builtin_ctz(value));
        if (value == lower_all_ones(bits))
            return lower_ineg(b, src[0]);
    }
    if (op == LOWER_IMUL && bits == 32 && b->options->has_mul24 &&
        (src[0].def->ones | src[1].def->ones) < MUL24_LIMIT)
        return lower_op2(b, LOWER_IMUL24, src[0], src[1]);
    return LOWER_ABSENT;
}

static bool is_negation(lower_builder *b, lower_src x)
{
    return x.def->op == LOWER_ISUB && !lower_inner(b, x, 0).def->ones;
}

static lower_src fold_sum(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    if (!src[1].def->ones)
        return src[0];
    if (is_negation(b, src[1]))
        return lower_op2(b, op == LOWER_IADD ? LOWER_ISUB : LOWER_IADD, src[0],
                         lower_inner(b, src[1], 1));
    if (op == LOWER_IADD)
        return is_negation(b, src[0]) ? lower_op2(b, LOWER_ISUB, src[1], lower_inner(b, src[0], 1))
                                      : LOWER_ABSENT;
    if (lower_same(src[0], src[1]))
        return lower_int(b, bits, 0);
    if (lower_is_const(src[1]))
        return lower_op2(b, LOWER_IADD, src[0], lower_ineg(b, src[1]));
    return LOWER_ABSENT;
}

static lower_src fold_min_max(lower_op op, unsigned bits, const lower_src *src)
{
    uint32_t value, ones = src[0].def->ones;
    bool is_min = op == LOWER_IMIN || op == LOWER_UMIN;
    if (lower_same(src[0], src[1]))
        return src[0];
    if (!lower_splat_value(src[1], &value) ||
        ((op == LOWER_IMIN || op == LOWER_IMAX) && (ones | value) >> (bits - 1)))
        return LOWER_ABSENT;
    if (ones <= value)
        return src[!is_min];
    return value ? LOWER_ABSENT : src[is_min];
}

static lower_src fold_by_operation(lower_builder *b, lower_op op, unsigned bits,
                                   const lower_src *src)
{
    switch (op) {
    case LOWER_IADD:
    case LOWER_ISUB: return fold_sum(b, op, bits, src);
    case LOWER_IMUL:
    case LOWER_IMUL24: return fold_multiply(b, op, bits, src);
    case LOWER_UMUL_HIGH:
        return (uint64_t)src[0].def->ones * src[1].def->ones >> 32 ? LOWER_ABSENT
                                                                   : lower_int(b, bits, 0);
    case LOWER_IMIN:
    case LOWER_IMAX:
    case LOWER_UMIN:
    case LOWER_UMAX: return fold_min_max(op, bits, src);
    case LOWER_IABS: return src[0].def->ones >> (bits - 1) ? LOWER_ABSENT : src[0];
    case LOWER_ISHL:
    case LOWER_ISHR:
    case LOWER_USHR: return fold_shift(b, op, bits, src);
    case LOWER_IAND:
    case LOWER_IOR:
    case LOWER_IXOR: return fold_logic(b, op, bits, src);
    case LOWER_U2U: {
        lower_src simpler = bits == 16 ? skip_irrelevant(b, src[0], 0xffff) : LOWER_ABSENT;
        return simpler.def ? lower_convert(b, op, bits, simpler) : LOWER_ABSENT;
    }
    default: return LOWER_ABSENT;
    }
}

static bool is_associative(lower_op op)
{
    return op == LOWER_IADD || op == LOWER_IMUL || (op >= LOWER_IMIN && op <= LOWER_UMAX) ||
           (op >= LOWER_IAND && op <= LOWER_IXOR);
}

lower_src lower_fold_integer(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    lower_src result = fold_by_operation(b, op, bits, src);
    if (result.def || src[0].def->op != op || !is_associative(op) || !lower_is_const(src[1]) ||
        !lower_is_const(lower_inner(b, src[0], 1)))
        return result;
    lower_src joined = lower_op2(b, op, lower_inner(b, src[0], 1), src[1]);
    return lower_op2(b, op, lower_inner(b, src[0], 0), joined);
}
