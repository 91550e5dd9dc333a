/* Float operations that work lane by lane. */
#include "interp/program.h"

#define PI 3.14159265358979323846

static double trigonometry_error(interp_format f)
{
    return f.mode & REAL_APPROXIMATE ? 0x1p-11 : 0;
}

/* A zero from an operand whose sign was open has an open sign, whatever the modes say. */
INTERP_INLINE interp_cell result_cell(interp_real x, interp_cell a, interp_cell b, interp_format f)
{
    if (x.value == 0 && (signbit(a.error) || signbit(b.error)))
        f.mode &= ~REAL_SIGNED_ZERO;
    return real_cell(x, f);
}

/* 1 - 1 is exactly 0, but (1 - 1) + 0.1 may become 1 + (0.1 - 1). So a sum remembers what
 * cancelled in it, and that turns into an error once it meets a value that is not short. */
static interp_cell after_cancelling(interp_cell result, interp_cell a, interp_cell b,
                                    interp_format f, bool multiplies)
{
    interp_real x = real_of(a, f), y = real_of(b, f), z = real_of(result, f);
    double lost_x = UTIL_MAX(-a.error, 0), lost_y = UTIL_MAX(-b.error, 0);
    double lost =
        multiplies ? lost_x * fabs(y.value) + lost_y * fabs(x.value) : UTIL_MAX(lost_x, lost_y);
    if (z.error != 0 || !real_is_short(x.value, f) || !real_is_short(y.value, f)) {
        z.error += lost * real_unit(f);
        return lost ? real_cell(z, f) : result;
    }
    if (!multiplies)
        lost = fmax(lost, fabs(x.value));
    if (lost > 2 * fabs(z.value) && lost < FLT_MAX)
        result.error = (float)-lost;
    return result;
}

INTERP_INLINE void sums_or_products(interp_thread *t, const interp_op *op, interp_format f,
                                    bool multiplies)
{
    double sign = op->code == OP_FSub ? -1 : 1;
    for (uint32_t i = 0; i < op->count; i++) {
        interp_cell a = interp_lane(t, op, 0, i), b = interp_lane(t, op, 1, i);
        interp_real x = real_of(a, f), y = real_of(b, f);
        y.value *= sign;
        interp_real z = multiplies ? real_multiply(x, y, f) : real_add(x, y, f);
        interp_cell result = result_cell(z, a, b, f);
        if ((f.mode & (REAL_BOUNDS | REAL_STRICT)) == REAL_BOUNDS &&
            UTIL_UNLIKELY(a.error < 0 || b.error < 0 || (!multiplies && z.error == 0)))
            result = after_cancelling(result, a, b, f, multiplies);
        t->cells[op->dst + i] = result;
    }
}

/* The usual formats get code of their own. */
INTERP_INLINE void dispatch_on_format(interp_thread *t, const interp_op *op, bool multiplies)
{
    if (op->format.width == 32 && (op->format.mode & ~REAL_APPROXIMATE) == REAL_BOUNDS)
        sums_or_products(t, op, (interp_format){32, REAL_BOUNDS}, multiplies);
    else if (op->format.width == 32 && op->format.mode == REAL_IEEE)
        sums_or_products(t, op, (interp_format){32, REAL_IEEE}, multiplies);
    else
        sums_or_products(t, op, op->format, multiplies);
}

void interp_do_add(interp_thread *t, const interp_op *op)
{
    dispatch_on_format(t, op, false);
}

void interp_do_multiply(interp_thread *t, const interp_op *op)
{
    dispatch_on_format(t, op, true);
}

static interp_real add(interp_real a, interp_real b, interp_format f)
{
    return real_add(a, b, f);
}

static interp_real subtract(interp_real a, interp_real b, interp_format f)
{
    return add(a, real_negate(b), f);
}

static interp_real multiply(interp_real a, interp_real b, interp_format f)
{
    return real_multiply(a, b, f);
}

/* `units` scales the format's relative error, and `absolute` is added to it. */
static interp_real finish(interp_real x, double units, double absolute, interp_format f)
{
    if (f.mode & REAL_BOUNDS)
        x.error += absolute;
    return real_round(x, units ? units * fabs(x.value) : 0, f);
}

static interp_real undefined_if(bool condition, interp_real x)
{
    return condition ? real_unknown(x.value) : x;
}

static double sign_of(double x)
{
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

/* Which way a half goes is up to the implementation. */
static interp_real round_any_way(interp_real x, interp_format f)
{
    interp_real rounded = real_monotone(rint, x);
    if (fabs(x.value - rounded.value) == 0.5 && (f.mode & REAL_BOUNDS))
        rounded.error += 1;
    return rounded;
}

static interp_real fraction(interp_real x, interp_format f)
{
    interp_real whole = real_monotone(floor, x);
    interp_real part = {x.value - whole.value, whole.error == 0 ? x.error : whole.error};
    if (!real_is_unknown(part))
        part.error = UTIL_MIN(part.error, 1);
    return finish(part, x.value < 0 && !real_is_short(x.value, f), 0, f);
}

/* Reducing a large angle loses as much as the angle's own last digit is worth. */
static interp_real sine(double (*function)(double), interp_real x, interp_format f)
{
    double error = trigonometry_error(f) + (fabs(x.value) + 1) * real_unit(f);
    interp_real y = finish((interp_real){function(x.value), x.error}, 1, error, f);
    if (!real_is_unknown(y))
        y.error = UTIL_MIN(y.error, 2);
    return y;
}

static interp_real tangent(interp_real x, interp_format f)
{
    double error = real_divide(sine(sin, x, f), sine(cos, x, f), f).error;
    return finish((interp_real){tan(x.value), error}, 1, 0, f);
}

static interp_real exponential(double (*function)(double), interp_real x, interp_format f)
{
    return finish(real_monotone(function, x), 2 + UTIL_MIN(fabs(x.value), 1000), 0, f);
}

static interp_real logarithm(double (*function)(double), interp_real x, interp_format f)
{
    double absolute = f.width == 16 ? 0x1p-7 : 2 * real_unit(f);
    return undefined_if(x.value <= 0, finish(real_monotone(function, x), 2, absolute, f));
}

static interp_real arc(interp_real angle, interp_format f)
{
    return finish(angle, 4, trigonometry_error(f) * (1 + fabs(angle.value)) + 4 * real_unit(f), f);
}

/* These are made of exponentials or a logarithm that cancel in part. */
static interp_real hyperbolic(spv_op code, interp_real x, interp_format f)
{
    double size = fabs(x.value), units = 4 + size, absolute = 4 * real_unit(f);
    if (code == OP_GlslAsinh || code == OP_GlslAcosh || code == OP_GlslAtanh) {
        interp_real y = real_monotone(code == OP_GlslAsinh   ? asinh
                                      : code == OP_GlslAcosh ? acosh
                                                             : atanh,
                                      x);
        double near_one = code == OP_GlslAsinh ? 0 : 1 / fabs(1 - size);
        bool is_outside = code == OP_GlslAcosh ? x.value < 1 : code == OP_GlslAtanh && size >= 1;
        return undefined_if(is_outside, finish(y, 4, absolute * (1 + size * size + near_one), f));
    }
    if (code == OP_GlslTanh)
        return finish(real_monotone(tanh, x), 4, absolute, f);
    if (code == OP_GlslCosh)
        x.value = size;
    return finish(real_monotone(code == OP_GlslSinh ? sinh : cosh, x), units, absolute, f);
}

static interp_real unary(spv_op code, interp_real x, interp_format f)
{
    switch (code) {
    case OP_FNegate: return real_negate(x);
    case OP_GlslFAbs: return (interp_real){fabs(x.value), x.error};
    case OP_GlslFSign: return undefined_if(isnan(x.value), real_monotone(sign_of, x));
    case OP_GlslFloor: return real_monotone(floor, x);
    case OP_GlslCeil: return real_monotone(ceil, x);
    case OP_GlslTrunc: return real_monotone(trunc, x);
    case OP_GlslRoundEven: return real_monotone(rint, x);
    case OP_GlslRound: return round_any_way(x, f);
    case OP_GlslFract: return fraction(x, f);
    case OP_GlslRadians:
        return finish((interp_real){x.value * (PI / 180), x.error * (PI / 180)}, 2, 0, f);
    case OP_GlslDegrees:
        return finish((interp_real){x.value * (180 / PI), x.error * (180 / PI)}, 2, 0, f);
    case OP_GlslSin: return sine(sin, x, f);
    case OP_GlslCos: return sine(cos, x, f);
    case OP_GlslTan: return tangent(x, f);
    case OP_GlslAsin: return undefined_if(fabs(x.value) > 1, arc(real_monotone(asin, x), f));
    case OP_GlslAcos: return undefined_if(fabs(x.value) > 1, arc(real_monotone(acos, x), f));
    case OP_GlslAtan: return arc(real_monotone(atan, x), f);
    case OP_GlslExp: return exponential(exp, x, f);
    case OP_GlslExp2: return exponential(exp2, x, f);
    case OP_GlslLog: return logarithm(log, x, f);
    case OP_GlslLog2: return logarithm(log2, x, f);
    case OP_GlslSqrt: return undefined_if(x.value < x.error, real_sqrt(x, f));
    case OP_GlslInverseSqrt:
        return undefined_if(x.value <= 0, finish(real_monotone(inverse_root, x), 2, 0, f));
    default: return hyperbolic(code, x, f);
    }
}

static interp_real remainder_of(spv_op code, interp_real a, interp_real b, interp_format f)
{
    double value = fmod(a.value, b.value);
    if (value == 0)
        value = 0; /* positive, as Vulkan's formula x - y * n makes it */
    else if (code == OP_FMod)
        value += ((value < 0) != (b.value < 0)) * b.value;
    interp_real exact = finish((interp_real){value, a.error + b.error}, 0, 0, f);
    if (b.value == 0 || !(f.mode & REAL_BOUNDS))
        return undefined_if(b.value == 0, exact);
    interp_real times = real_monotone(code == OP_FMod ? floor : trunc, real_divide(a, b, f));
    return real_cover(exact, subtract(a, multiply(b, times, f), f));
}

static interp_real power(interp_real a, interp_real b, interp_format f)
{
    interp_real y = {pow(a.value, b.value), a.error + b.error};
    if (a.value < a.error || (a.value == a.error && b.value <= b.error) || real_is_unknown(y))
        return real_unknown(y.value);
    if (!(f.mode & REAL_BOUNDS) || a.value == 0)
        return finish((interp_real){y.value, 0}, 0, 0, f);
    interp_real chain = exponential(exp2, multiply(b, logarithm(log2, a, f), f), f);
    return finish((interp_real){y.value, chain.error}, 1, 0, f);
}

/* The angle jumps across the negative x axis. */
static interp_real angle(interp_real y, interp_real x, interp_format f)
{
    double error = x.error + y.error, radius = hypot(x.value, y.value) - error;
    bool may_jump = (f.mode & REAL_BOUNDS) && x.value <= x.error && fabs(y.value) <= y.error;
    interp_real result = {atan2(y.value, x.value), error ? 2 * error / radius : 0};
    return undefined_if(radius <= 0 || may_jump, arc(result, f));
}

static interp_real extreme(spv_op code, interp_real a, interp_real b)
{
    interp_real x = code == OP_GlslFMin || code == OP_GlslNMin ? real_min(a, b) : real_max(a, b);
    bool skips_nan = code == OP_GlslNMin || code == OP_GlslNMax;
    return undefined_if(!skips_nan && (isnan(a.value) || isnan(b.value)), x);
}

interp_real interp_float_binary(spv_op code, interp_real a, interp_real b, interp_format f)
{
    switch (code) {
    case OP_FAdd: return add(a, b, f);
    case OP_FMul: return multiply(a, b, f);
    case OP_FDiv: return real_divide(a, b, f);
    case OP_FRem:
    case OP_FMod: return remainder_of(code, a, b, f);
    case OP_GlslPow: return power(a, b, f);
    case OP_GlslAtan2: return angle(a, b, f);
    case OP_GlslStep: {
        interp_real step = {!(b.value < a.value), !real_are_apart(a, b)};
        return undefined_if(real_is_unknown(a) || real_is_unknown(b), step);
    }
    default: return extreme(code, a, b);
    }
}

static interp_real clamp(spv_op code, interp_real x, interp_real low, interp_real high)
{
    bool is_plain_clamp = code == OP_GlslFClamp;
    x = extreme(is_plain_clamp ? OP_GlslFMax : OP_GlslNMax, x, low);
    x = extreme(is_plain_clamp ? OP_GlslFMin : OP_GlslNMin, x, high);
    return undefined_if(low.value + low.error > high.value - high.error, x);
}

/* Drivers use x + a * (y - x) as often as the definition. */
static interp_real mix(interp_real x, interp_real y, interp_real a, interp_format f)
{
    f.mode &= ~REAL_STRICT;
    interp_real blend = add(multiply(x, subtract(real_exact(1), a, f), f), multiply(y, a, f), f);
    if (!(f.mode & REAL_BOUNDS))
        return blend;
    x.error = y.error = a.error = 0;
    blend.error += add(x, multiply(a, subtract(y, x, f), f), f).error;
    return blend;
}

/* Edges in falling order are undefined on paper, but every driver follows the formula. */
static interp_real smooth_step(interp_real low, interp_real high, interp_real x, interp_format f)
{
    f.mode &= ~REAL_STRICT;
    interp_real t = real_divide(subtract(x, low, f), subtract(high, low, f), f);
    t = clamp(OP_GlslFClamp, t, real_exact(0), real_exact(1));
    interp_real rest = subtract(real_exact(3), multiply(real_exact(2), t, f), f);
    return undefined_if(low.value == high.value, multiply(multiply(t, t, f), rest, f));
}

static interp_real fused(interp_real a, interp_real b, interp_real c, interp_format f)
{
    double value = f.width == 32 && !(f.mode & REAL_TO_ZERO) && !real_is_wide(f)
                       ? fmaf((float)a.value, (float)b.value, (float)c.value)
                       : fma(a.value, b.value, c.value);
    f.mode &= ~REAL_STRICT;
    return finish((interp_real){value, add(multiply(a, b, f), c, f).error}, 0, 0, f);
}

static interp_real scale_by_power(interp_real x, interp_cell exponent, unsigned width,
                                  interp_format f)
{
    int64_t count = util_sign_extend(exponent.bits, width);
    int limit = f.width == 16 ? 16 : f.width == 32 ? 128 : 1024;
    int shift = (int)UTIL_MAX(UTIL_MIN(count, 4096), -4096);
    interp_real y = finish((interp_real){ldexp(x.value, shift), ldexp(x.error, shift)}, 0, 0, f);
    bool may_flush = (f.mode & REAL_BOUNDS) && (count < 2 - limit || count == limit);
    return undefined_if(exponent.doubt || count > limit || isinf(y.value) || may_flush, y);
}

static interp_real float_lane(const interp_thread *t, const interp_op *op, unsigned lane,
                              interp_cell first, interp_cell second)
{
    interp_format f = op->format;
    interp_real a = real_of(first, f);
    if (!(op->number >> 8))
        return unary(op->code, a, f);
    if (op->code == OP_GlslLdexp)
        return scale_by_power(a, second, op->number >> 8, f);
    interp_real b = real_of(second, f);
    if (!(op->number >> 16))
        return interp_float_binary(op->code, a, b, f);
    interp_real c = real_of(interp_lane(t, op, 2, lane), f);
    switch (op->code) {
    case OP_GlslFMix: return mix(a, b, c, f);
    case OP_GlslSmoothStep: return smooth_step(a, b, c, f);
    case OP_GlslFma: return fused(a, b, c, f);
    default: return clamp(op->code, a, b, c);
    }
}

/* A minimum or maximum of 0 and -0 may be either. */
static bool mixes_zeros(const interp_thread *t, const interp_op *op, unsigned lane)
{
    bool chooses =
        (op->code >= OP_GlslFMin && op->code <= OP_GlslFClamp) || op->code >= OP_GlslNMin;
    unsigned signs = 0;
    for (unsigned arg = 0; chooses && op->number >> 8 * arg; arg++) {
        double value = real_of(interp_lane(t, op, arg, lane), op->format).value;
        signs |= value != 0 ? 0 : signbit(value) ? 2 : 1;
    }
    return signs == 3 || (op->code == OP_GlslFSign &&
                          signbit(real_of(interp_lane(t, op, 0, lane), op->format).value));
}

void interp_do_float(interp_thread *t, const interp_op *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        interp_cell a = interp_lane(t, op, 0, i), b = interp_lane(t, op, 1, i);
        interp_real x = float_lane(t, op, i, a, b);
        interp_format f = op->format;
        if (x.value == 0 && (f.mode & REAL_SIGNED_ZERO) && mixes_zeros(t, op, i))
            f.mode &= ~REAL_SIGNED_ZERO;
        t->cells[op->dst + i] = result_cell(x, a, b, f);
    }
}

/* Modf and Frexp. `number` is the width of an exponent. */
void interp_do_float_pair(interp_thread *t, const interp_op *op)
{
    interp_format f = op->from;
    for (uint32_t i = 0; i < op->count; i++) {
        interp_real x = real_of(interp_lane(t, op, 0, i), f);
        interp_cell *first = &t->cells[op->dst + i], *second = first + op->count;
        if (op->code == OP_GlslModfStruct) {
            interp_real whole = real_monotone(trunc, x);
            *first =
                real_cell((interp_real){modf(x.value, &whole.value), x.error + whole.error}, f);
            *second = real_cell(whole, f);
            continue;
        }
        int exponent = 0, below = 0, above = 0;
        double significand = frexp(x.value, &exponent);
        bool is_open = real_is_unknown(x) || !isfinite(x.value) ||
                       frexp(x.value - x.error, &below) * frexp(x.value + x.error, &above) < 0 ||
                       below != above;
        interp_real part = {significand, ldexp(x.error, -exponent)};
        *first = real_cell(undefined_if(is_open, part), f);
        *second = cell_with_unknown(exponent, -(uint64_t)is_open, op->number ? op->number : 32);
    }
}

static bool compare(spv_op code, double a, double b)
{
    switch (code) {
    case OP_IsNan: return isnan(a);
    case OP_IsInf: return isinf(a);
    case OP_FOrdEqual: return a == b;
    case OP_FUnordEqual: return !(a < b || a > b);
    case OP_FOrdNotEqual: return a < b || a > b;
    case OP_FUnordNotEqual: return a != b;
    case OP_FOrdLessThan: return a < b;
    case OP_FUnordLessThan: return !(a >= b);
    case OP_FOrdGreaterThan: return a > b;
    case OP_FUnordGreaterThan: return !(a <= b);
    case OP_FOrdLessThanEqual: return a <= b;
    case OP_FUnordLessThanEqual: return !(a > b);
    case OP_FOrdGreaterThanEqual: return a >= b;
    default: return !(a < b);
    }
}

void interp_do_float_test(interp_thread *t, const interp_op *op)
{
    bool classifies = op->code == OP_IsNan || op->code == OP_IsInf;
    interp_format f = op->from;
    f.mode |= classifies ? REAL_SPECIALS : 0;
    for (uint32_t i = 0; i < op->count; i++) {
        interp_real a = real_of(interp_lane(t, op, 0, i), f);
        interp_real b = real_of(interp_lane(t, op, 1, i), f);
        bool is_open = classifies ? real_is_unknown(a) : !real_are_apart(a, b);
        t->cells[op->dst + i] = cell_with_unknown(compare(op->code, a.value, b.value), is_open, 1);
    }
}

/* A sum may wrap on its way, so only what fits neither as signed nor as unsigned is cut. */
static interp_cell narrow_cell(interp_cell cell, const interp_want *type)
{
    if (type->kind == IR_FLOAT)
        cell.bits = interp_float_bits(real_to_half(interp_float_value(cell.bits, 32)), 32);
    else if ((uint32_t)(cell.bits + 0x8000) > 0x17fff)
        cell.bits =
            type->is_signed ? (uint32_t)util_sign_extend(cell.bits, 16) : cell.bits & 0xffff;
    return cell;
}

interp_cell interp_relax_cell(interp_cell cell, const interp_want *type)
{
    if (!type->relaxed)
        return cell;
    if (type->narrows)
        return narrow_cell(cell, type);
    if (type->kind == IR_FLOAT) {
        interp_format f = {32, REAL_BOUNDS | REAL_RELAXED};
        return real_cell(real_of(cell, f), f);
    }
    bool fits = (uint32_t)(cell.bits + (type->is_signed ? 0x8000 : 0)) <= 0xffff;
    return fits && !cell.doubt ? cell : cell_with_unknown(cell.bits, UINT64_MAX, 32);
}

/* `number` is the lanes' kind, and args[0] whether they are signed. */
void interp_do_relax(interp_thread *t, const interp_op *op)
{
    interp_want type = {.kind = op->number,
                        .is_signed = op->args[0],
                        .relaxed = true,
                        .narrows = t->program->how.is_coarse};
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[op->dst + i] = interp_relax_cell(t->cells[op->dst + i], &type);
}

/* `number` has IR_ALLOW_NNAN and IR_ALLOW_NINF, which apply to args[0] and args[1]. */
void interp_do_forbid_specials(interp_thread *t, const interp_op *op)
{
    for (uint32_t i = 0; i < op->count; i++) {
        for (unsigned arg = 0; arg < 2; arg++) {
            double value = interp_float_value(t->cells[op->args[arg] + i].bits, op->from.width);
            if (op->number & (isnan(value) ? IR_ALLOW_NNAN : isinf(value) ? IR_ALLOW_NINF : 0))
                t->cells[op->dst + i] =
                    cell_with_unknown(t->cells[op->dst + i].bits, UINT64_MAX, op->format.width);
        }
    }
}
