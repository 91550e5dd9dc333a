#include "lower/meaning.h"

/* clang-format off */
#define PAIRS(X) \
    X(FADD, FADD) X(FMUL, FMUL) X(FMIN, NMIN) X(FMAX, NMAX) X(FNEG, FNEG) X(FABS, FABS) \
    X(FSAT, NCLAMP) X(FSIGN, FSIGN) X(FFLOOR, FFLOOR) X(FCEIL, FCEIL) X(FTRUNC, FTRUNC) \
    X(FROUND_EVEN, FROUND_EVEN) X(FRCP, FDIV) X(FRSQ, FRSQ) X(FSQRT, FSQRT) X(FEXP2, FEXP2) \
    X(FLOG2, FLOG2) X(FSIN, FSIN) X(FCOS, FCOS) X(IADD, IADD) X(ISUB, ISUB) X(IMUL, IMUL) \
    X(IMUL24, IMUL24) X(UMUL_HIGH, UMUL_HIGH) X(IMUL_HIGH, IMUL_HIGH) X(IMIN, IMIN) X(IMAX, IMAX) \
    X(UMIN, UMIN) X(UMAX, UMAX) X(IABS, IABS) X(ISHL, ISHL_WRAP) X(ISHR, ISHR_WRAP) \
    X(USHR, USHR_WRAP) X(IAND, IAND) X(IOR, IOR) X(IXOR, IXOR) X(INOT, INOT) X(SELECT, BCSEL) \
    X(BIT_COUNT, BIT_COUNT) X(BIT_REVERSE, REVERSE) X(FEQ, FEQ) X(FNE, FNEU) X(FLT, FLT) \
    X(FGE, FGE) X(IEQ, IEQ) X(INE, INE) X(ILT, ILT) X(IGE, IGE) X(ULT, ULT) X(UGE, UGE) \
    X(F2F, F2F) X(I2I, I2I) X(U2U, U2U) X(F2I, F2I_SAT) X(F2U, F2U_SAT) X(I2F, I2F) X(U2F, U2F)

#define MEANING(lowered, rule) [LOWER_##lowered] = ARITH_##rule,
static const uint8_t meanings[LOWER_MOVED + 1] = {PAIRS(MEANING)};

/* LOWER_CONST stands for none. Where SPIR-V leaves a result open, any answer will do. */
#define BUILT_AS(lowered, rule) [ARITH_##rule] = LOWER_##lowered,
static const uint8_t built_as[ARITH_FIRST_FUNCTION] = {PAIRS(BUILT_AS)
    BUILT_AS(ISUB, INEG) BUILT_AS(ISHL, ISHL) BUILT_AS(ISHR, ISHR) BUILT_AS(USHR, USHR)
    BUILT_AS(FMIN, FMIN) BUILT_AS(FMAX, FMAX) BUILT_AS(F2I, F2I) BUILT_AS(F2U, F2U)
    BUILT_AS(F2F, F2F_RTZ)};
/* clang-format on */

static bool is_constant_below(lower_src src, uint32_t limit)
{
    const uint32_t *lanes = src.def->value;
    return lower_is_const(src) && (lanes[0] | lanes[1] | lanes[2] | lanes[3]) < limit;
}

arith_op lower_meaning(const lower_builder *b, lower_op op, unsigned flags, const lower_src *src)
{
    switch (op) {
    case LOWER_ISUB: return is_constant_below(src[0], 1) ? ARITH_INEG : ARITH_ISUB;
    case LOWER_IXOR: return src[0].def->bits == 1 ? ARITH_INE : ARITH_IXOR;
    case LOWER_ISHL:
    case LOWER_ISHR:
    case LOWER_USHR: /* with a count that needs no wrapping, it is SPIR-V's shift */
        return is_constant_below(src[1], src[0].def->bits) ? op - LOWER_ISHL + ARITH_ISHL
                                                           : meanings[op];
    case LOWER_F2F: return flags & LOWER_ROUND_ZERO ? ARITH_F2F_RTZ : ARITH_F2F;
    case LOWER_FSIN:
    case LOWER_FCOS: return b->options->angles == LOWER_HALF_TURNS ? ARITH_NONE : meanings[op];
    default: return meanings[op];
    }
}

static lower_src splat(lower_src constant, unsigned lanes)
{
    constant.lanes = lanes;
    return constant;
}

lower_view lower_view_of(lower_builder *b, lower_op op, unsigned bits, unsigned flags,
                         const lower_src *src)
{
    lower_view view = {lower_meaning(b, op, flags, src), bits, flags, {src[0], src[1], src[2]}};
    if (view.op == ARITH_INEG) {
        view.operands[0] = src[1];
    } else if (view.op == ARITH_FDIV) {
        view.operands[0] = splat(lower_float(b, bits, 1), src[0].lanes);
        view.operands[1] = src[0];
    } else if (view.op == ARITH_NCLAMP) {
        view.operands[1] = splat(lower_int(b, bits, 0), src[0].lanes);
        view.operands[2] = splat(lower_float(b, bits, 1), src[0].lanes);
    }
    return view;
}

bool lower_can_build(const lower_builder *b, arith_op op, unsigned operand_bits)
{
    switch (op) {
    case ARITH_AS_INT:
    case ARITH_AS_FLOAT: return true;
    case ARITH_IEQ: return operand_bits != 1;
    case ARITH_FSIN: /* the angle would have to be brought into range */
    case ARITH_FCOS: return false;
    case ARITH_FPOW: return b->options->scalar; /* in bundles, long chains of products cost more */
    case ARITH_FSIGN: return b->options->has_fsign;
    case ARITH_IMUL24: return b->options->has_mul24;
    case ARITH_REVERSE: return b->options->has_bit_reverse;
    case ARITH_UMUL_HIGH:
    case ARITH_IMUL_HIGH: return b->options->has_mul_high;
    default: return built_as[op] != LOWER_CONST;
    }
}

static bool is_number(lower_src src, uint64_t bits)
{
    uint32_t value;
    return lower_splat_value(src, &value) && value == bits;
}

lower_src lower_build_meaning(lower_builder *b, arith_op op, unsigned bits, const lower_src *src)
{
    lower_op built = built_as[op];
    switch (op) {
    case ARITH_AS_INT:
    case ARITH_AS_FLOAT: return src[0];
    case ARITH_INEG: return lower_ineg(b, src[0]);
    case ARITH_INE: return lower_op2(b, src[0].def->bits == 1 ? LOWER_IXOR : built, src[0], src[1]);
    case ARITH_ISHL:
    case ARITH_ISHR:
    case ARITH_USHR: return lower_op2(b, built, src[0], lower_convert(b, LOWER_U2U, bits, src[1]));
    case ARITH_FDIV:
        return is_number(src[0], arith_float_one(bits)) ? lower_op1(b, built, src[1])
                                                        : lower_fdiv(b, src[0], src[1]);
    case ARITH_NCLAMP:
        if (is_number(src[1], 0) && is_number(src[2], arith_float_one(bits)))
            return lower_op1(b, built, src[0]);
        return lower_op2(b, LOWER_FMIN, lower_op2(b, LOWER_FMAX, src[0], src[1]), src[2]);
    case ARITH_FPOW: return lower_transcendental(b, OP_GlslPow, src[0], src[1]);
    case ARITH_F2F_RTZ: return lower_convert_float(b, bits, src[0], LOWER_ROUND_ZERO);
    case ARITH_F2F:
    case ARITH_I2I:
    case ARITH_U2U: return lower_convert(b, built, bits, src[0]);
    default: return lower_alu(b, built, bits, src, NULL);
    }
}
