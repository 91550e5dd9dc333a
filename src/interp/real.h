/* Float arithmetic that carries a running bound on its error. docs/checking.md gives the method. */
#ifndef HONE_INTERP_REAL_H
#define HONE_INTERP_REAL_H

#include "interp/cell.h"

#include <float.h>

/* An error that is infinite or NaN means that the value may be anything. */
typedef struct interp_real {
    double value, error;
} interp_real;

enum {
    REAL_BOUNDS = 1 << 0,      /* without it, the error is 0 or infinite */
    REAL_STRICT = 1 << 1,      /* a sum or product may not be fused or reordered */
    REAL_RELAXED = 1 << 2,     /* may be computed in 16 bits; without bounds, it is */
    REAL_SPECIALS = 1 << 3,    /* NaN and infinity are results like any other */
    REAL_SIGNED_ZERO = 1 << 4, /* the sign of a zero counts */
    REAL_TO_ZERO = 1 << 5,
    REAL_FLUSH = 1 << 6,
    REAL_APPROXIMATE = 1 << 7, /* the other side is hardware, whose trigonometry is coarse */
    REAL_WIDE = 1 << 7,        /* the same bit without bounds: 32-bit floats have 53 digits */
    REAL_IEEE = REAL_SPECIALS | REAL_SIGNED_ZERO
};

typedef struct interp_format {
    uint8_t width, mode;
} interp_format;

#define REAL_RELAXED_RANGE 65504

double real_round_in_mode(double value, interp_format f);
double real_to_half(double value);
interp_real real_relax(interp_real x, interp_format f);
interp_real real_divide(interp_real a, interp_real b, interp_format f);
/* `function` rises or falls throughout. The result is not rounded yet. */
interp_real real_monotone(double (*function)(double), interp_real x);
interp_real real_sqrt(interp_real x, interp_format f);
interp_real real_min(interp_real a, interp_real b);
interp_real real_max(interp_real a, interp_real b);
/* For a choice that could go either way: `a`, with an error that also reaches `b`. */
interp_real real_cover(interp_real a, interp_real b);

INTERP_INLINE interp_real real_exact(double value)
{
    return (interp_real){value, 0};
}

INTERP_INLINE interp_real real_unknown(double value)
{
    return (interp_real){value, INFINITY};
}

INTERP_INLINE bool real_is_unknown(interp_real x)
{
    return !(x.error < FLT_MAX);
}

INTERP_INLINE interp_real real_negate(interp_real x)
{
    return (interp_real){-x.value, x.error};
}

/* Whether the errors leave no doubt about how `a` compares with `b`. */
INTERP_INLINE bool real_are_apart(interp_real a, interp_real b)
{
    double error = a.error + b.error;
    return error == 0 || fabs(a.value - b.value) > error;
}

INTERP_INLINE bool real_is_half(interp_format f)
{
    return f.width == 16 || (f.mode & REAL_RELAXED);
}

/* The relative error of one operation: that of our own rounding and of the other side's. The wide
 * formats can afford more, which covers long sums that are reordered. */
INTERP_INLINE double real_unit(interp_format f)
{
    if (f.width == 32)
        return f.mode & REAL_RELAXED ? 0x1p-10 : 0x1p-21;
    return f.width == 16 ? 0x1.8p-10 : 0x1p-50;
}

INTERP_INLINE double real_least_normal(unsigned width)
{
    return width == 32 ? FLT_MIN : width == 16 ? 0x1p-14 : DBL_MIN;
}

INTERP_INLINE bool real_is_wide(interp_format f)
{
    return (f.mode & (REAL_BOUNDS | REAL_WIDE)) == REAL_WIDE && f.width == 32;
}

/* A wide cell holds the nearest float, for all that reads bits. The distance from there, in a
 * double's last places, is added to the bits of a negative `error`, which casts no doubt. */
#define REAL_WIDE_ZERO 0xa0000000u

INTERP_INLINE double real_wide_value(interp_cell cell)
{
    uint64_t nearest = interp_float_bits(interp_float_value(cell.bits, 32), 64);
    uint64_t distance = cell.error < 0 ? interp_float_bits(cell.error, 32) - REAL_WIDE_ZERO : 0;
    return interp_float_value(nearest + distance, 64);
}

INTERP_INLINE float real_wide_distance(double value)
{
    float nearest = (float)value;
    uint64_t distance = interp_float_bits(value, 64) - interp_float_bits(nearest, 64);
    return (float)interp_float_value(REAL_WIDE_ZERO + (isnormal(nearest) ? distance : 0), 32);
}

INTERP_INLINE interp_real real_of(interp_cell cell, interp_format f)
{
    if (UTIL_UNLIKELY(real_is_wide(f)))
        return (interp_real){real_wide_value(cell), cell.unknown ? INFINITY : 0};
    interp_real x = {interp_float_value(cell.bits, f.width),
                     cell.unknown ? INFINITY : cell_error(cell)};
    if (UTIL_UNLIKELY(!(fabs(x.value) >= real_least_normal(f.width)))) {
        if (isnan(x.value))
            return f.mode & REAL_SPECIALS ? x : real_unknown(x.value);
        if (f.mode & REAL_FLUSH)
            x.value *= 0;
        else if (f.mode & REAL_BOUNDS)
            x.error += fabs(x.value);
    }
    return f.mode & REAL_RELAXED ? real_relax(x, f) : x;
}

INTERP_INLINE interp_cell real_cell(interp_real x, interp_format f)
{
    interp_cell cell = cell_sure(interp_float_bits(x.value, f.width));
    if (UTIL_UNLIKELY(real_is_unknown(x)))
        cell.unknown = UINT32_MAX;
    else if (UTIL_UNLIKELY(real_is_wide(f)) && fabs(x.value) <= FLT_MAX)
        cell.error = real_wide_distance(x.value);
    else if (x.error > 0)
        cell.error = (float)UTIL_MAX(x.error, FLT_MIN);
    else if (isnan(x.value) || (x.value == 0 && !(f.mode & REAL_SIGNED_ZERO)))
        cell.error = -0.0f;
    return cell;
}

/* Rounds a result. `scale` times the format's unit is the error that the operation adds. */
INTERP_INLINE interp_real real_round(interp_real x, double scale, interp_format f)
{
    if (UTIL_UNLIKELY(real_is_wide(f)))
        return x;
    double value = f.mode & (REAL_TO_ZERO | REAL_FLUSH) || f.width == 16
                       ? real_round_in_mode(x.value, f)
                   : f.width == 32 ? (float)x.value
                                   : x.value;
    if (!(f.mode & REAL_BOUNDS))
        return (interp_real){f.mode & REAL_RELAXED ? real_to_half(value) : value, x.error};
    double size = fabs(value), least = real_least_normal(real_is_half(f) ? 16 : f.width);
    if (UTIL_UNLIKELY(!(size <= (f.mode & REAL_RELAXED ? REAL_RELAXED_RANGE : DBL_MAX)))) {
        bool is_kept = (f.mode & REAL_SPECIALS) && x.error == 0 && !isfinite(value);
        return is_kept ? real_exact(value) : real_unknown(value);
    }
    double error = x.error + scale * real_unit(f);
    if (UTIL_UNLIKELY(f.mode & REAL_RELAXED) && size + error > REAL_RELAXED_RANGE + 16)
        return real_unknown(value); /* the other side may overflow */
    if (UTIL_UNLIKELY(size < least) && (x.value != 0 || error > 0))
        error += least;
    return (interp_real){value, error};
}

/* Has so few digits that sums and products of such values are exact in any order. */
INTERP_INLINE bool real_is_short(double value, interp_format f)
{
    return interp_float_bits(value, 64) << (real_is_half(f) ? 12 + 4 : 12 + 11) == 0;
}

INTERP_INLINE bool real_is_power_of_two(double value)
{
    return interp_float_bits(value, 64) << 12 == 0;
}

INTERP_INLINE bool real_fits(double value, interp_format f)
{
    return interp_float_bits(value, 64) << (real_is_half(f) ? 12 + 10 : 12 + 23) == 0;
}

/* A double that was rounded away from zero must step back before it is cut short. */
INTERP_INLINE double real_toward_zero(double value, double remainder)
{
    bool overshot = value > 0 ? remainder < 0 : remainder > 0;
    return overshot && isfinite(value) ? nextafter(value, 0) : value;
}

INTERP_INLINE interp_real real_add(interp_real a, interp_real b, interp_format f)
{
    interp_real sum = {a.value + b.value, a.error + b.error};
    if (UTIL_UNLIKELY(f.mode & REAL_TO_ZERO)) {
        double part = sum.value - a.value;
        sum.value = real_toward_zero(sum.value, (a.value - (sum.value - part)) + (b.value - part));
    }
    /* An infinity that the shader wrote, such as the start of a search for a maximum. */
    if (UTIL_UNLIKELY(isinf(sum.value)) && isinf(a.value) != isinf(b.value) &&
        !real_is_unknown(sum))
        return real_exact(sum.value);
    bool is_exact = (f.mode & REAL_BOUNDS) && sum.error == 0 &&
                    ((f.mode & REAL_STRICT) || a.value == 0 || b.value == 0 ||
                     (real_is_short(a.value, f) && real_is_short(b.value, f) &&
                      real_fits(sum.value, f) && sum.value != a.value && sum.value != b.value));
    return real_round(sum, is_exact ? 0 : fabs(a.value) + fabs(b.value), f);
}

INTERP_INLINE interp_real real_subtract(interp_real a, interp_real b, interp_format f)
{
    return real_add(a, real_negate(b), f);
}

INTERP_INLINE interp_real real_multiply(interp_real a, interp_real b, interp_format f)
{
    interp_real product = {a.value * b.value, a.error + b.error};
    if (UTIL_UNLIKELY(f.mode & REAL_TO_ZERO))
        product.value = real_toward_zero(product.value, fma(a.value, b.value, -product.value));
    double scale = fabs(product.value);
    if (product.error != 0)
        product.error = fabs(a.value) * b.error + fabs(b.value) * a.error + a.error * b.error;
    else if ((f.mode & REAL_BOUNDS) && ((f.mode & REAL_STRICT) || real_is_power_of_two(a.value) ||
                                        real_is_power_of_two(b.value) ||
                                        (real_is_short(a.value, f) && real_is_short(b.value, f))))
        scale = 0;
    return real_round(product, scale, f);
}

#endif
