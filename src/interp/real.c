/* The less common steps of arithmetic with error bounds. */
#include "interp/real.h"

double real_round_in_mode(double value, interp_format f)
{
    uint64_t bits = interp_float_bits(value, f.width);
    if ((f.mode & REAL_TO_ZERO) && fabs(interp_float_value(bits, f.width)) > fabs(value))
        bits--;
    double rounded = interp_float_value(bits, f.width);
    return (f.mode & REAL_FLUSH) && fabs(rounded) < real_least_normal(f.width) ? rounded * 0
                                                                               : rounded;
}

double real_to_half(double value)
{
    return interp_half_value(interp_half_bits(value));
}

/* Rounding to 16 bits twice changes nothing more, so a bound that allows for it stays. */
interp_real real_relax(interp_real x, interp_format f)
{
    if (!(f.mode & REAL_BOUNDS))
        return (interp_real){real_to_half(x.value), x.error};
    double size = fabs(x.value);
    if (size > REAL_RELAXED_RANGE)
        return isinf(size) ? x : real_unknown(x.value);
    double step = size < 0x1p-14 ? size : size * 0x1p-10;
    bool is_exact = x.error == 0 && size >= 0x1p-14 && real_fits(size, (interp_format){16, 0});
    if (!is_exact && x.error < step)
        x.error += step;
    return x;
}

/* A quotient may be a product with a rounded reciprocal, so 3 / 3 is not exactly 1. */
interp_real real_divide(interp_real a, interp_real b, interp_format f)
{
    interp_real quotient = {a.value / b.value, a.error + b.error};
    if (f.mode & REAL_TO_ZERO)
        quotient.value =
            real_toward_zero(quotient.value, fma(-quotient.value, b.value, a.value) / b.value);
    double size = fabs(quotient.value), least = fabs(b.value) - b.error;
    if (quotient.error != 0)
        quotient.error = least > 0 ? (a.error + size * b.error) / least : INFINITY;
    if ((f.mode & REAL_BOUNDS) && real_is_half(f) && !(least > 0x1p-14 && least < 0x1p14))
        quotient.error = INFINITY;
    bool is_exact = quotient.error == 0 && real_is_power_of_two(b.value);
    return real_round(quotient, is_exact ? 0 : 2 * size, f);
}

interp_real real_monotone(double (*function)(double), interp_real x)
{
    double value = function(x.value);
    if (x.error == 0 || real_is_unknown(x))
        return (interp_real){value, x.error};
    double above = fabs(function(x.value + x.error) - value);
    double below = fabs(function(x.value - x.error) - value);
    return (interp_real){value, isnan(above + below) ? INFINITY : UTIL_MAX(above, below)};
}

static double root_or_zero(double value)
{
    return value < 0 ? 0 : sqrt(value);
}

/* Of a value that is known not to be negative, whatever its bound says. */
interp_real real_sqrt(interp_real x, interp_format f)
{
    interp_real root = real_monotone(root_or_zero, x);
    return real_round(root, 2 * root.value, f);
}

interp_real real_min(interp_real a, interp_real b)
{
    bool takes_b = b.value < a.value || isnan(a.value);
    interp_real least = takes_b ? b : a;
    if (real_is_unknown(a) || real_is_unknown(b))
        return real_unknown(least.value);
    if (!real_are_apart(a, b))
        least.error = UTIL_MAX(a.error, b.error);
    return least;
}

interp_real real_max(interp_real a, interp_real b)
{
    return real_negate(real_min(real_negate(a), real_negate(b)));
}

interp_real real_cover(interp_real a, interp_real b)
{
    double reach = fabs(a.value - b.value) + b.error;
    return (interp_real){a.value, a.error > reach || real_is_unknown(a) ? a.error : reach};
}
