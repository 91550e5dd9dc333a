/* Functions that take a sequence of instructions. What the helpers among those compute is known
 * from the way that Mesa uses them (bifrost_compile.c). */
#include "valhall/select.h"

#define PI 3.14159265358979323846

static valhall_operand log2_of(valhall_program *p, valhall_operand x)
{
    valhall_operand exponent = OP(p, S32_TO_F32, ALU(p, FREXPE, VALHALL_32, FIELD(FOR_LOG, 1), x));
    valhall_operand fraction = OP(p, FADD_LSCALE, REAL(-1), x);
    return OP(p, FMA, OP(p, FLOGD, x), fraction, exponent);
}

/* FEXP takes 8.24 fixed point. A product is scaled as it is made. */
static valhall_operand exp2_of(valhall_selector *s, const lower_inst *inst, valhall_operand x)
{
    const float one = 0x1p24f;
    valhall_program *p = s->p;
    const lower_inst *product = inst->src[0].def;
    valhall_operand scaled = FMUL(p, x, REAL(one));
    if (product->op == LOWER_FMUL && inst->bits == 32 && s->needs.uses[product->index] == 1 &&
        product->block->loop == inst->block->loop && opt_permit(s->shader->opt, OPT_FUSE)) {
        valhall_operand a = valhall_lane(s, product->src[0], 0);
        valhall_operand b = valhall_lane(s, product->src[1], 0);
        unsigned exponent = b.kind == SCALAR_IMMEDIATE ? b.value >> 23 & 0xff : 0;
        scaled = exponent && exponent < 255 - 24 ? FMUL(p, a, REAL(util_float_of(b.value) * one))
                                                 : OP(p, FMA_RSCALE, a, b, REAL(-0.0f), IMM(24));
    }
    return OP(p, FEXP, OP(p, F32_TO_S32, scaled), scaled);
}

/* The tables go by the low 6 bits of a word, in steps of pi / 32. Adding a float whose last place
 * is 1 / 16 puts the step there. From it, two terms of Taylor's series leave an error under 2e-5.
 */
static valhall_operand sine(valhall_program *p, valhall_operand x, bool is_cosine)
{
    const float bias = 0x1.8p19f;
    valhall_operand step = OP(p, FMA, x, REAL((float)(2 / PI)), REAL(bias));
    valhall_operand rest = OP(p, FMA, OP(p, FADD, step, REAL(-bias)), REAL((float)(-PI / 2)), x);
    valhall_operand sin_there = OP(p, FSIN_TABLE, step), cos_there = OP(p, FCOS_TABLE, step);
    valhall_operand value = is_cosine ? cos_there : sin_there;
    valhall_operand slope = is_cosine ? valhall_negate(sin_there) : cos_there;
    slope = OP(p, FMA, FMUL(p, rest, REAL(-0.5f)), value, slope);
    return ALU(p, FMA, VALHALL_32, FIELD(CLAMP, VALHALL_CLAMP_SIGNED), rest, slope, value);
}

/* The threads of a quad are numbered along x, then along y. */
static valhall_operand derivative(valhall_program *p, const lower_inst *inst, valhall_operand x)
{
    unsigned step = inst->op == LOWER_DDX ? 1 : 2;
    valhall_operand ends[] = {IMM(0), IMM(step)};
    if (inst->flags & LOWER_FINE) {
        ends[0] = SHIFT(p, LSHIFT_AND, SPECIAL(LANE_ID, 0), 0, IMM(3 - step));
        ends[1] = OP(p, IADD, ends[0], ends[1]);
    }
    for (unsigned i = 0; i < 2; i++) {
        ends[i] = ALU(p, CLPER, VALHALL_32, FIELD(SUBGROUP, VALHALL_QUAD), valhall_bare(x),
                      valhall_swizzled(ends[i], VALHALL_B0));
        ends[i].flags = x.flags;
    }
    return valhall_binary(p, LOWER_FADD, ends[1], valhall_negate(ends[0]));
}

valhall_operand valhall_select_math(valhall_selector *s, const lower_inst *inst)
{
    valhall_program *p = s->p;
    valhall_operand x = valhall_lane(s, inst->src[0], 0);
    switch (inst->op) {
    case LOWER_DDX:
    case LOWER_DDY: return derivative(p, inst, x);
    case LOWER_FSQRT: /* unlike a product with x, right for zero and for infinity */
        return valhall_binary(p, LOWER_FRCP, valhall_binary(p, LOWER_FRSQ, x, NOTHING), NOTHING);
    case LOWER_FEXP2: x = exp2_of(s, inst, valhall_widen(p, x, LOWER_TYPE_FLOAT)); break;
    case LOWER_FLOG2: x = log2_of(p, valhall_widen(p, x, LOWER_TYPE_FLOAT)); break;
    case LOWER_FSIN:
    case LOWER_FCOS:
        x = sine(p, valhall_widen(p, x, LOWER_TYPE_FLOAT), inst->op == LOWER_FCOS);
        break;
    default: return NOTHING;
    }
    return inst->bits == 16 ? valhall_narrow(p, x, inst->flags) : x;
}
