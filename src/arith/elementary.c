/* Exponentials, logarithms and trigonometry, as series in software doubles. SPIR-V has them only
 * for 16- and 32-bit floats, so a dozen good digits are plenty. */
#include "arith/ops.h"

typedef uint64_t real; /* the bits of a double */

#define REAL(literal) arith_double_bits(literal)
#define ONE REAL(1.0)
#define LN_2 REAL(0x1.62e42fefa39efp-1)
#define PI REAL(0x1.921fb54442d18p+1)
#define HALF_PI REAL(0x1.921fb54442d18p+0)
#define SIGN arith_sign_bit(64)
#define IGNORED (&(arith_float_status){0})

static real add(real a, real b)
{
    return arith_float_add(IGNORED, 64, a, b);
}

static real sub(real a, real b)
{
    return add(a, b ^ SIGN);
}

static real mul(real a, real b)
{
    return arith_float_mul(IGNORED, 64, a, b);
}

static real divide(real a, real b)
{
    return arith_float_div(IGNORED, 64, a, b);
}

static real root(real a)
{
    return arith_float_sqrt(IGNORED, 64, a);
}

static real scale(real a, int power)
{
    return arith_float_scale(IGNORED, 64, a, power);
}

static real from_int(int n)
{
    return arith_float_from_integer(IGNORED, 64, n < 0, (uint64_t)(n < 0 ? -n : n));
}

/* For magnitudes that fit an int. */
static int nearest_int(real a)
{
    uint64_t magnitude;
    arith_float_to_integer(64, arith_float_round(64, a, ARITH_TO_NEAREST_EVEN), &magnitude);
    return a & SIGN ? -(int)magnitude : (int)magnitude;
}

/* The sum of x^i / (first + i * step)! */
static real factorial_series(real x, int first, int step)
{
    static const double inverses[] = {1.0,
                                      1.0,
                                      1.0 / 2,
                                      1.0 / 6,
                                      1.0 / 24,
                                      1.0 / 120,
                                      1.0 / 720,
                                      1.0 / 5040,
                                      1.0 / 40320,
                                      1.0 / 362880,
                                      1.0 / 3628800,
                                      1.0 / 39916800,
                                      1.0 / 479001600,
                                      1.0 / 6227020800.0};
    real sum = 0;
    for (int i = 12 + first; i >= 0; i -= step)
        sum = add(mul(sum, x), REAL(inverses[i]));
    return sum;
}

/* The sum of x^i / (2i + 1), which is atanh(s) / s at x = s^2, and atan(s) / s at x = -s^2. */
static real odd_series(real x)
{
    static const double inverses[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7, 1.0 / 9,
                                      1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17};
    real sum = 0;
    for (size_t i = UTIL_COUNT(inverses); i--;)
        sum = add(mul(sum, x), REAL(inverses[i]));
    return sum;
}

static real power_of_two(real a)
{
    const real limit = REAL(500.0); /* far outside what a float can hold */
    if ((a & ~SIGN) > limit)
        a = limit | (a & SIGN);
    int whole = nearest_int(a);
    return scale(factorial_series(mul(sub(a, from_int(whole)), LN_2), 0, 1), whole);
}

static real exponential(real a)
{
    return power_of_two(divide(a, LN_2));
}

static real binary_log(real a)
{
    int power = (int)(mul(a, REAL(0x1.6a09e667f3bcdp+0)) >> 52) - 1023;
    real near_one = scale(a, -power);
    real s = divide(sub(near_one, ONE), add(near_one, ONE));
    return add(from_int(power), divide(scale(mul(s, odd_series(mul(s, s))), 1), LN_2));
}

static real natural_log(real a)
{
    return mul(binary_log(a), LN_2);
}

/* sin(a + quarter_turns * pi / 2) */
static real sine(real a, unsigned quarter_turns)
{
    int whole = nearest_int(divide(a, HALF_PI));
    /* The first part of pi / 2 is short enough for its product to be exact. */
    real rest = sub(sub(a, mul(from_int(whole), REAL(0x1.921fb544p+0))),
                    mul(from_int(whole), REAL(0x1.0b4611a626331p-34)));
    unsigned quadrant = (unsigned)whole + quarter_turns;
    real x = mul(rest, rest) ^ SIGN;
    real value = quadrant & 1 ? factorial_series(x, 0, 2) : mul(rest, factorial_series(x, 1, 2));
    return quadrant & 2 ? value ^ SIGN : value;
}

/* The angle of the point (x, y), which is not the origin. */
static real angle(real y, real x)
{
    real rise = y & ~SIGN, run = x & ~SIGN;
    real slope = divide(UTIL_MIN(rise, run), UTIL_MAX(rise, run));
    for (int halvings = 0; halvings < 2; halvings++)
        slope = divide(slope, add(ONE, root(add(ONE, mul(slope, slope)))));
    real result = scale(mul(slope, odd_series(mul(slope, slope) ^ SIGN)), 2);
    if (rise > run)
        result = sub(HALF_PI, result);
    if (x & SIGN)
        result = sub(PI, result);
    return result | (y & SIGN);
}

/* For a >= 0. */
static real odd_hyperbolic(arith_op op, real a)
{
    if (a < REAL(0x1p-16)) /* the formulas cancel here, and each function is a to ten digits */
        return a;
    if (op == ARITH_FASINH)
        return natural_log(add(a, root(add(mul(a, a), ONE))));
    if (op == ARITH_FATANH)
        return scale(natural_log(divide(add(ONE, a), sub(ONE, a))), -1);
    real up = exponential(a), down = divide(ONE, up);
    return op == ARITH_FSINH ? scale(sub(up, down), -1) : divide(sub(up, down), add(up, down));
}

static bool in_domain(arith_op op, real a, real b)
{
    int64_t rank = arith_float_rank(64, a);
    real magnitude = a & ~SIGN;
    switch (op) {
    case ARITH_FLOG:
    case ARITH_FLOG2: return rank > 0;
    case ARITH_FPOW: return rank > 0 || (a == 0 && arith_float_rank(64, b) > 0);
    /* GPUs reduce large angles coarsely, and hash functions live on what that gives. */
    case ARITH_FSIN:
    case ARITH_FCOS:
    case ARITH_FTAN: return magnitude <= REAL(256.0);
    case ARITH_FASIN:
    case ARITH_FACOS: return magnitude <= ONE;
    case ARITH_FATAN2: return rank != 0 || arith_float_rank(64, b) > 0;
    case ARITH_FACOSH: return rank >= (int64_t)ONE;
    case ARITH_FATANH: return magnitude < ONE;
    default: return true;
    }
}

static real value_of(arith_op op, real a, real b)
{
    switch (op) {
    case ARITH_FRADIANS: return mul(a, divide(PI, REAL(180.0)));
    case ARITH_FDEGREES: return mul(a, divide(REAL(180.0), PI));
    case ARITH_FEXP: return exponential(a);
    case ARITH_FEXP2: return power_of_two(a);
    case ARITH_FLOG: return natural_log(a);
    case ARITH_FLOG2: return binary_log(a);
    case ARITH_FPOW: return a ? power_of_two(mul(b, binary_log(a))) : 0;
    case ARITH_FSIN: return sine(a, 0);
    case ARITH_FCOS: return sine(a, 1);
    case ARITH_FTAN: return divide(sine(a, 0), sine(a, 1));
    case ARITH_FASIN: return angle(a, root(sub(ONE, mul(a, a))));
    case ARITH_FACOS: return angle(root(sub(ONE, mul(a, a))), a);
    case ARITH_FATAN: return angle(a, ONE);
    case ARITH_FATAN2: return angle(a, b);
    case ARITH_FCOSH: return scale(add(exponential(a), exponential(a ^ SIGN)), -1);
    case ARITH_FACOSH: return natural_log(add(a, root(sub(mul(a, a), ONE))));
    default: return odd_hyperbolic(op, a & ~SIGN) | (a & SIGN);
    }
}

bool arith_elementary(arith_op op, uint64_t a, uint64_t b, uint64_t *result)
{
    if (!in_domain(op, a, b))
        return false;
    *result = value_of(op, a, b);
    return true;
}
