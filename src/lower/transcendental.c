/* Trigonometric, hyperbolic and exponential functions, from sine, cosine, exp2 and log2.
 *
 * The polynomials are minimax fits for relative error, with the constant term held. */
#include "lower/meaning.h"

#define LOG2_E 1.4426950408889634074
#define LN_2 0.69314718055994530942
/* Beyond this tanh is 1 in single precision, and its exponential would soon overflow. */
#define TANH_LIMIT 10.0

/* atan(x) / x in x * x, up to 1: 5.1e-6. */
static const double atan_terms[] = {1,           -0.333088865, 0.196181662, -0.122510289,
                                    0.058764119, -0.0139523633};
/* asin(x) / x in x * x, up to 1 / 4: 1.8e-6. */
static const double asin_terms[] = {1, 0.166801375, 0.0718979641, 0.0641135982};
/* acos(x) / sqrt(1 - x) in x, from 0 to 1: 6.7e-6. */
static const double acos_terms[] = {LOWER_PI / 2, -0.214240666, 0.0850846826, -0.0363111826,
                                    0.00889367672};

static lower_src polynomial(lower_builder *b, lower_src x, const double *terms, unsigned count)
{
    lower_src sum = lower_float(b, x.def->bits, terms[count - 1]);
    for (unsigned i = count - 1; i-- > 0;)
        sum = lower_opf(b, LOWER_FADD, lower_op2(b, LOWER_FMUL, sum, x), terms[i]);
    return sum;
}

static lower_src subtract_from(lower_builder *b, double number, lower_src x)
{
    return lower_fsub(b, lower_float(b, x.def->bits, number), x);
}

/* condition ? number - x : x */
static lower_src reflect_if(lower_builder *b, lower_src condition, double number, lower_src x)
{
    return lower_select(b, condition, subtract_from(b, number, x), x);
}

static lower_src with_sign_of(lower_builder *b, lower_src size, lower_src sign)
{
    lower_src is_negative = lower_opf(b, LOWER_FLT, sign, 0);
    return lower_select(b, is_negative, lower_op1(b, LOWER_FNEG, size), size);
}

static lower_src sine(lower_builder *b, lower_op op, lower_src x)
{
    lower_src known =
        lower_is_const(x) ? lower_evaluate(b, op, x.def->bits, (lower_src[3]){x}) : LOWER_ABSENT;
    if (known.def)
        return known;
    if (b->options->angles == LOWER_HALF_TURNS) {
        x = lower_opf(b, LOWER_FMUL, x, 1 / LOWER_PI);
    } else if (b->options->angles == LOWER_RADIANS_REDUCED) {
        /* Whole turns are subtracted, so that a small angle keeps all its bits. */
        lower_src turns = lower_opf(b, LOWER_FMUL, x, 0.5 / LOWER_PI);
        turns = lower_op1(b, LOWER_FROUND_EVEN, turns);
        x = lower_op2(b, LOWER_FADD, x, lower_opf(b, LOWER_FMUL, turns, -2 * LOWER_PI));
    }
    return lower_op1(b, op, x);
}

static lower_src arc_tangent(lower_builder *b, lower_src y, lower_src x)
{
    lower_src y_size = lower_op1(b, LOWER_FABS, y), x_size = lower_op1(b, LOWER_FABS, x);
    lower_src lesser = lower_op2(b, LOWER_FMIN, y_size, x_size);
    lower_src ratio = lower_fdiv(b, lesser, lower_op2(b, LOWER_FMAX, y_size, x_size));
    if (!lower_is_const(x)) /* two zeros or two infinities give a NaN, which this makes 0 */
        ratio = lower_op1(b, LOWER_FSAT, ratio);
    lower_src square = lower_op2(b, LOWER_FMUL, ratio, ratio);
    lower_src angle =
        lower_op2(b, LOWER_FMUL, ratio, polynomial(b, square, atan_terms, UTIL_COUNT(atan_terms)));
    angle = reflect_if(b, lower_op2(b, LOWER_FLT, x_size, y_size), LOWER_PI / 2, angle);
    angle = reflect_if(b, lower_opf(b, LOWER_FLT, x, 0), LOWER_PI, angle);
    return with_sign_of(b, angle, y);
}

/* Above a half, asin(x) is pi / 2 - 2 * asin(sqrt((1 - x) / 2)). */
static lower_src arc_sine(lower_builder *b, lower_src x)
{
    lower_src size = lower_op1(b, LOWER_FABS, x), is_steep = lower_opf(b, LOWER_FGE, size, 0.5);
    lower_src rest = lower_opf(b, LOWER_FADD, lower_opf(b, LOWER_FMUL, size, -0.5), 0.5);
    lower_src square = lower_op2(b, LOWER_FMIN, rest, lower_op2(b, LOWER_FMUL, x, x));
    lower_src factor = polynomial(b, square, asin_terms, UTIL_COUNT(asin_terms));
    lower_src angle = lower_op2(b, LOWER_FMUL, factor, lower_op1(b, LOWER_FSQRT, square));
    lower_src steep = lower_opf(b, LOWER_FADD, lower_opf(b, LOWER_FMUL, angle, -2), LOWER_PI / 2);
    steep = with_sign_of(b, steep, x);
    return lower_select(b, is_steep, steep, lower_op2(b, LOWER_FMUL, factor, x));
}

static lower_src arc_cosine(lower_builder *b, lower_src x)
{
    lower_src size = lower_op1(b, LOWER_FABS, x);
    lower_src root = lower_op1(b, LOWER_FSQRT, subtract_from(b, 1, size));
    lower_src angle =
        lower_op2(b, LOWER_FMUL, root, polynomial(b, size, acos_terms, UTIL_COUNT(acos_terms)));
    return reflect_if(b, lower_opf(b, LOWER_FLT, x, 0), LOWER_PI, angle);
}

/* e to the power of x * scale. */
static lower_src exponential(lower_builder *b, lower_src x, double scale)
{
    return lower_op1(b, LOWER_FEXP2, lower_opf(b, LOWER_FMUL, x, scale * LOG2_E));
}

static lower_src logarithm(lower_builder *b, lower_src x, double scale)
{
    return lower_opf(b, LOWER_FMUL, lower_op1(b, LOWER_FLOG2, x), scale * LN_2);
}

static lower_src hyperbolic(lower_builder *b, lower_src x, double sign)
{
    lower_src rising = exponential(b, x, 1);
    lower_src falling = lower_opf(b, LOWER_FMUL, exponential(b, x, -1), sign);
    return lower_opf(b, LOWER_FMUL, lower_op2(b, LOWER_FADD, rising, falling), 0.5);
}

static lower_src hyperbolic_tangent(lower_builder *b, lower_src x)
{
    lower_src wide = lower_convert(b, LOWER_F2F, 32, x);
    lower_src power = exponential(b, lower_opf(b, LOWER_FMIN, wide, TANH_LIMIT), 2);
    lower_src less = lower_opf(b, LOWER_FADD, power, -1);
    lower_src result = lower_fdiv(b, less, lower_opf(b, LOWER_FADD, power, 1));
    return lower_convert(b, LOWER_F2F, x.def->bits, result);
}

/* log(x + sqrt(x * x + addend)) */
static lower_src area(lower_builder *b, lower_src x, double addend)
{
    lower_src sum = lower_opf(b, LOWER_FADD, lower_op2(b, LOWER_FMUL, x, x), addend);
    return logarithm(b, lower_op2(b, LOWER_FADD, x, lower_op1(b, LOWER_FSQRT, sum)), 1);
}

static lower_src power(lower_builder *b, lower_src x, lower_src y)
{
    lower_src simpler = lower_try_rules(b, ARITH_FPOW, x, y);
    if (simpler.def)
        return simpler;
    return lower_op1(b, LOWER_FEXP2, lower_op2(b, LOWER_FMUL, lower_op1(b, LOWER_FLOG2, x), y));
}

lower_src lower_transcendental(lower_builder *b, spv_op op, lower_src x, lower_src y)
{
    x = lower_resolve(b, x);
    y = lower_resolve(b, y);
    switch (op) {
    case OP_GlslSin: return sine(b, LOWER_FSIN, x);
    case OP_GlslCos: return sine(b, LOWER_FCOS, x);
    case OP_GlslTan: y = sine(b, LOWER_FSIN, x); return lower_fdiv(b, y, sine(b, LOWER_FCOS, x));
    case OP_GlslAsin: return arc_sine(b, x);
    case OP_GlslAcos: return arc_cosine(b, x);
    case OP_GlslAtan: return arc_tangent(b, x, lower_float(b, x.def->bits, 1));
    case OP_GlslAtan2: return arc_tangent(b, x, y);
    case OP_GlslSinh: return hyperbolic(b, x, -1);
    case OP_GlslCosh: return hyperbolic(b, x, 1);
    case OP_GlslTanh: return hyperbolic_tangent(b, x);
    case OP_GlslAsinh: return with_sign_of(b, area(b, lower_op1(b, LOWER_FABS, x), 1), x);
    case OP_GlslAcosh: return area(b, x, -1);
    case OP_GlslAtanh:
        y = lower_opf(b, LOWER_FADD, x, 1);
        return logarithm(b, lower_fdiv(b, y, subtract_from(b, 1, x)), 0.5);
    case OP_GlslPow: return power(b, x, y);
    case OP_GlslExp: return exponential(b, x, 1);
    default: return logarithm(b, x, 1);
    }
}
