/* Software floats against the host's hardware and libm, which share no code with them. */
#include "test.h"

#include "rules_values.h"

#include <math.h>

#define ROUNDS 200000

static double host_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double from_bits(unsigned bits, uint64_t value)
{
    if (bits == 64)
        return host_double(value);
    if (bits == 32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)value}, sizeof single);
        return single;
    }
    int field = (int)(value >> 10 & 31);
    double fraction = (double)(value & 1023);
    double size = field == 31 ? (fraction ? NAN : INFINITY)
                              : ldexp(fraction + (field ? 1024 : 0), UTIL_MAX(field, 1) - 25);
    return value >> 15 ? -size : size;
}

/* A double has over twice the digits of the others, so rounding twice is harmless here. */
static double rounded(unsigned bits, double value)
{
    if (bits != 16 || !isfinite(value) || value == 0)
        return bits == 32 ? (double)(float)value : value;
    int power = UTIL_MAX(ilogb(value), -14) - 10;
    double result = ldexp(nearbyint(ldexp(value, -power)), power);
    return fabs(result) > 65504 ? copysign(INFINITY, value) : result;
}

static void expect(unsigned bits, uint64_t actual, double wanted)
{
    wanted = rounded(bits, wanted);
    if (isnan(wanted))
        assert_true(isnan(from_bits(bits, actual)));
    else
        assert_int_equal(arith_double_bits(from_bits(bits, actual)), arith_double_bits(wanted));
}

static void check_pair(unsigned bits, uint64_t a, uint64_t b)
{
    arith_float_status s = {0};
    double x = from_bits(bits, a), y = from_bits(bits, b);
    expect(bits, arith_float_add(&s, bits, a, b), x + y);
    expect(bits, arith_float_sub(&s, bits, a, b), x - y);
    expect(bits, arith_float_mul(&s, bits, a, b), x * y);
    expect(bits, arith_float_div(&s, bits, a, b), x / y);
    expect(bits, arith_float_sqrt(&s, bits, a), sqrt(x));
    expect(bits, arith_float_round(bits, a, ARITH_TO_NEAREST_EVEN), nearbyint(x));
    expect(bits, arith_float_round(bits, a, ARITH_TOWARD_ZERO), trunc(x));
    expect(bits, arith_float_round(bits, a, ARITH_DOWNWARD), floor(x));
    expect(bits, arith_float_round(bits, a, ARITH_UPWARD), ceil(x));
    for (unsigned to = 16; to <= 64; to *= 2)
        expect(to, arith_float_convert(&s, to, bits, a), x);
    expect(bits, arith_float_from_integer(&s, bits, false, a), (double)a);
    uint64_t whole;
    assert_int_equal(arith_float_to_integer(bits, a, &whole), fabs(x) < 0x1p64);
    if (fabs(x) < 0x1p64)
        assert_int_equal(whole, (uint64_t)fabs(x));
}

static void arithmetic_is_correctly_rounded(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        rules_type type = RULES_FLOAT16 + round % 3;
        unsigned bits = rules_type_bits(type);
        uint64_t a = edge_value(&seed, type), noise = next_random(&seed);
        /* Operands of like size are where rounding and cancellation happen. */
        uint64_t near = noise & util_mask(1 + (unsigned)(noise >> 58) % bits);
        check_pair(bits, a, edge_value(&seed, type));
        check_pair(bits, a ^ near,
                   a ^ (next_random(&seed) & util_mask(arith_fraction_bits(bits) + 3)));
    }
}

static void status_tells_what_modes_could_change(void **state)
{
    (void)state;
    arith_float_status exact = {0}, inexact = {0}, tiny = {0}, huge = {0};
    arith_float_add(&exact, 32, float_of(32, 1), float_of(32, 0x1p-23));
    arith_float_add(&inexact, 32, float_of(32, 1), float_of(32, 0x1p-24));
    arith_float_mul(&tiny, 32, float_of(32, 0x1p-126), float_of(32, 0.5));
    arith_float_mul(&huge, 16, float_of(16, 256), float_of(16, 256));
    assert_false(exact.inexact || exact.denormal || exact.overflow);
    assert_true(inexact.inexact && !inexact.denormal);
    assert_true(tiny.denormal && !tiny.inexact);
    assert_true(huge.overflow && huge.inexact);
}

static void expect_close(arith_op op, const uint64_t *in, double wanted, unsigned *folded)
{
    uint64_t result;
    if (!arith_evaluate(&(arith_float_status){0}, op, 32, 32, in, &result))
        return;
    int64_t error = arith_float_rank(32, result) - arith_float_rank(32, float_of(32, wanted));
    if (isnan(wanted) || error < -1 || error > 1)
        fail_msg("%s(%a, %a) is %a, not %a", arith_ops[op].name, from_bits(32, in[0]),
                 from_bits(32, in[1]), wanted, from_bits(32, result));
    folded[op]++;
}

static void elementary_functions_are_within_one_ulp(void **state)
{
    (void)state;
    static const struct {
        arith_op op;
        double (*host)(double);
    } functions[] = {
        {ARITH_FEXP, exp},   {ARITH_FEXP2, exp2},   {ARITH_FLOG, log},     {ARITH_FLOG2, log2},
        {ARITH_FSIN, sin},   {ARITH_FCOS, cos},     {ARITH_FTAN, tan},     {ARITH_FASIN, asin},
        {ARITH_FACOS, acos}, {ARITH_FATAN, atan},   {ARITH_FSINH, sinh},   {ARITH_FCOSH, cosh},
        {ARITH_FTANH, tanh}, {ARITH_FASINH, asinh}, {ARITH_FACOSH, acosh}, {ARITH_FATANH, atanh}};
    unsigned folded[ARITH_VARIABLE] = {0};
    uint64_t seed = 2;
    for (unsigned round = 0; round < ROUNDS / 40; round++) {
        uint64_t in[2];
        for (unsigned i = 0; i < 2; i++) {
            uint64_t moderate = (0x39000000 + next_random(&seed) % 0x0b000000) | (seed >> 63) << 31;
            in[i] = round % 4 ? moderate : edge_value(&seed, RULES_FLOAT32);
        }
        double x = from_bits(32, in[0]), y = from_bits(32, in[1]);
        for (size_t i = 0; i < UTIL_COUNT(functions); i++)
            expect_close(functions[i].op, in, functions[i].host(x), folded);
        expect_close(ARITH_FPOW, in, pow(x, y), folded);
        expect_close(ARITH_FATAN2, in, atan2(x, y), folded);
        expect_close(ARITH_FRADIANS, in, x * acos(-1) / 180, folded);
        expect_close(ARITH_FDEGREES, in, x * 180 / acos(-1), folded);
    }
    for (arith_op op = ARITH_FRADIANS; op <= ARITH_FATANH; op++)
        assert_true(folded[op] > ROUNDS / 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_is_correctly_rounded),
        cmocka_unit_test(status_tells_what_modes_could_change),
        cmocka_unit_test(elementary_functions_are_within_one_ulp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
