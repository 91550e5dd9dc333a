/* Bounds on a float over the reals, from a short look at how it is made. Drivers know the signs of
 * values, but not that a dot product of two directions is at most 1. */
#include "opt/algebra.h"

#define FUEL 24 /* instructions that one question may look at */

/* The only bounds are -1, 0, 1 and none, which is what saturation needs. */
#define NONE 2

typedef struct bounds {
    int low, high;
} bounds;

typedef struct search {
    const ir_module *m;
    int fuel;
} search;

static const bounds anything = {-NONE, NONE};

static bounds join(bounds a, bounds b)
{
    return (bounds){UTIL_MIN(a.low, b.low), UTIL_MAX(a.high, b.high)};
}

static bounds negate(bounds a)
{
    return (bounds){-a.high, -a.low};
}

static int add_highs(int a, int b)
{
    return a == NONE || b == NONE ? NONE : UTIL_MAX(a + b, -1);
}

static bounds add(bounds a, bounds b)
{
    return (bounds){-add_highs(-a.low, -b.low), add_highs(a.high, b.high)};
}

static bounds multiply(bounds a, bounds b)
{
    int corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    bounds product = {1, -1};
    for (int i = 0; i < 4; i++)
        product = join(product, (bounds){UTIL_MAX(corners[i], -NONE), UTIL_MIN(corners[i], NONE)});
    return product;
}

static bounds least(bounds a, bounds b)
{
    return (bounds){UTIL_MIN(a.low, b.low), UTIL_MIN(a.high, b.high)};
}

static bounds greatest(bounds a, bounds b)
{
    return negate(least(negate(a), negate(b)));
}

static bounds of_constant(const ir_module *m, const ir_inst *value)
{
    uint64_t lanes[IR_MAX_LANES];
    unsigned bits = value->type->bits;
    if (!ir_const_lanes(m, value, lanes))
        return anything;
    int64_t one = arith_float_rank(bits, arith_float_one(bits));
    bounds all = {1, -1};
    for (unsigned i = 0; i < value->type->lanes; i++) {
        if (arith_float_is_nan(bits, lanes[i]))
            return anything;
        int64_t rank = arith_float_rank(bits, lanes[i]);
        all = join(all, (bounds){(rank >= one) - (rank < 0) - (rank < -one),
                                 (rank > one) + (rank > 0) - (rank <= -one)});
    }
    return all;
}

static bool is_short_constant(const ir_module *m, const ir_inst *value)
{
    uint64_t lanes[IR_MAX_LANES], sum = 0;
    unsigned bits = value->type->bits;
    arith_float_status status = {0};
    if (!ir_const_lanes(m, value, lanes))
        return false;
    for (unsigned i = 0; i < value->type->lanes; i++)
        sum =
            arith_float_add(&status, bits, sum, arith_float_mul(&status, bits, lanes[i], lanes[i]));
    return sum <= arith_float_one(bits);
}

/* Whether a vector's length is at most 1. */
static bool is_short(search *s, const ir_inst *vector)
{
    if (s->fuel-- <= 0)
        return false;
    switch (vector->op) {
    case OP_GlslNormalize: return true;
    case OP_FNegate: return is_short(s, ir_arg(s->m, vector, 0));
    case OP_GlslReflect:
    case OP_GlslCross:
        return is_short(s, ir_arg(s->m, vector, 0)) && is_short(s, ir_arg(s->m, vector, 1));
    default: return is_short_constant(s->m, vector);
    }
}

static bounds bounds_of(search *s, const ir_inst *value);

static bounds of_arg(search *s, const ir_inst *value, unsigned arg)
{
    return bounds_of(s, ir_arg(s->m, value, arg));
}

static bounds of_two(search *s, const ir_inst *value, unsigned first,
                     bounds (*combine)(bounds, bounds))
{
    bounds a = of_arg(s, value, first);
    return combine(a, of_arg(s, value, first + 1));
}

static bounds bounds_of(search *s, const ir_inst *value)
{
    if (value->type->kind != IR_FLOAT || s->fuel-- <= 0)
        return anything;
    bounds x;
    switch (value->op) {
    case OP_GlslSin:
    case OP_GlslCos:
    case OP_GlslFSign:
    case OP_GlslNormalize: return (bounds){-1, 1};
    case OP_GlslFract:
    case OP_GlslStep:
    case OP_GlslSmoothStep: return (bounds){0, 1};
    case OP_GlslLength:
    case OP_GlslDistance:
    case OP_ConvertUToF: return (bounds){0, NONE};
    case OP_Dot:
        return is_short(s, ir_arg(s->m, value, 0)) && is_short(s, ir_arg(s->m, value, 1))
                   ? (bounds){-1, 1}
                   : (bounds){value->words[0] == value->words[1] ? 0 : -NONE, NONE};
    case OP_CompositeExtract: return of_arg(s, value, 0);
    case OP_FNegate: return negate(of_arg(s, value, 0));
    case OP_GlslFAbs: x = of_arg(s, value, 0); return (bounds){0, UTIL_MAX(x.high, -x.low)};
    case OP_GlslSqrt: return (bounds){0, UTIL_MAX(of_arg(s, value, 0).high, 0)};
    case OP_GlslExp:
    case OP_GlslExp2: return (bounds){0, of_arg(s, value, 0).high <= 0 ? 1 : NONE};
    case OP_FAdd: return of_two(s, value, 0, add);
    case OP_FSub: x = of_arg(s, value, 0); return add(x, negate(of_arg(s, value, 1)));
    case OP_FMul:
    case OP_VectorTimesScalar:
        x = of_two(s, value, 0, multiply);
        return value->words[0] == value->words[1] ? (bounds){0, UTIL_MAX(x.high, 0)} : x;
    case OP_Select: return of_two(s, value, 1, join);
    case OP_GlslFMin: return of_two(s, value, 0, least);
    case OP_GlslFMax: return of_two(s, value, 0, greatest);
    case OP_GlslFClamp:
    case OP_GlslNClamp: return of_two(s, value, 1, join);
    default: return of_constant(s->m, value);
    }
}

bool opt_float_bound(const ir_module *m, const ir_inst *value, bool is_upper, uint64_t *bits)
{
    bounds known = bounds_of(&(search){m, FUEL}, value);
    int bound = is_upper ? known.high : known.low;
    unsigned width = value->type->bits;
    *bits = (bound ? arith_float_one(width) : 0) | (bound < 0 ? arith_sign_bit(width) : 0);
    return bound > -NONE && bound < NONE;
}
