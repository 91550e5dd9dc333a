/* The interpreter's arithmetic, and the calls that other tests and the simulators use. */
#include "test.h"

#include "interp/evaluate.h"
#include "interp/world.h"
#include "spirv/spirv.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct fixture {
    util_trap trap;
    util_arena arena, scratch;
    ir_module *m;
} fixture;

static int read_module(void **state)
{
    static uint32_t words[1024];
    FILE *assembler = popen("spirv-as --target-env spv1.3 tests/interp/api.spvasm -o -", "r");
    size_t size = fread(words, 1, sizeof words, assembler);
    assert_int_equal(pclose(assembler), 0);
    fixture *f = *state = calloc(1, sizeof *f);
    util_arena_init(&f->arena, util_system_allocator(), &f->trap);
    util_arena_init(&f->scratch, util_system_allocator(), &f->trap);
    if (setjmp(f->trap.jump) != 0)
        return 1;
    f->m = spv_read(&f->arena, &f->scratch, spv_load(&f->arena, words, size), NULL);
    return 0;
}

static int free_module(void **state)
{
    fixture *f = *state;
    util_arena_destroy(&f->arena);
    util_arena_destroy(&f->scratch);
    free(f);
    return 0;
}

static void halves_round_to_the_nearest_even(void **state)
{
    (void)state;
    assert_true(interp_half_value(0x3c00) == 1 && interp_half_value(0xfbff) == -65504);
    assert_true(interp_half_value(1) == 0x1p-24 && isnan(interp_half_value(0x7c01)));
    for (uint16_t bits = 0; bits < 0x7c00; bits++) {
        double value = interp_half_value(bits);
        double tie = (value + (bits == 0x7bff ? 65536 : interp_half_value(bits + 1))) / 2;
        assert_int_equal(interp_half_bits(-value), bits | 0x8000);
        assert_int_equal(interp_half_bits(nextafter(tie, 0)), bits);
        assert_int_equal(interp_half_bits(tie), bits + (bits & 1));
        assert_int_equal(interp_half_bits(nextafter(tie, INFINITY)), bits + 1);
    }
}

static void modes_round_toward_zero_and_flush(void **state)
{
    (void)state;
    interp_format to_zero = {32, REAL_IEEE | REAL_TO_ZERO}, flush = {32, REAL_IEEE | REAL_FLUSH};
    assert_true(real_add(real_exact(1), real_exact(0x1.8p-24), to_zero).value == 1);
    assert_true(real_add(real_exact(1), real_exact(-0x1p-100), to_zero).value == 1 - 0x1p-24);
    assert_true(real_multiply(real_exact(FLT_MAX), real_exact(2), to_zero).value == FLT_MAX);
    assert_true(real_multiply(real_exact(FLT_MIN), real_exact(0.5), flush).value == 0);
}

static float random_float(uint64_t seed, unsigned i)
{
    uint64_t bits = interp_mix(seed, i);
    return ldexpf((float)(bits >> 40) * 0x1p-23f - 1, (int)(bits % 16) - 8);
}

static void the_bound_covers_other_orders_and_stays_tight(void **state)
{
    (void)state;
    interp_format f = {32, REAL_BOUNDS};
    for (uint64_t seed = 0; seed < 20000; seed++) {
        float a = random_float(seed, 0), b = random_float(seed, 1), c = random_float(seed, 2);
        float d = random_float(seed, 3), e = random_float(seed, 4);
        interp_real sum = real_add(real_add(real_exact(a), real_exact(b), f), real_exact(c), f);
        interp_real x = real_divide(real_multiply(sum, real_exact(d), f), real_exact(e), f);
        float other = fmaf(a, d, fmaf(c, d, b * d)) * (1 / e);
        double size = (fabsf(a) + fabsf(b) + fabsf(c)) * fabsf(d / e);
        assert_true(fabs(x.value - other) <= x.error && x.error <= 4e-6 * size);
    }
}

static void calls_track_what_is_undefined(void **state)
{
    const fixture *f = *state;
    const interp_scalar args[] = {{-7u, false},        {2, false},   {1, false}, {0, false},
                                  {0x80000000, false}, {-1u, false}, {6, true},  {3, false}};
    interp_scalar results[4];
    assert_int_equal(interp_call(f->m, f->m->funcs.data[1], 4, args, results).verdict, INTERP_SAME);
    assert_int_equal(results[0].bits, -3u);
    for (unsigned i = 0; i < 4; i++)
        assert_int_equal(results[i].undefined, i > 0);
}

static void dispatch_updates_the_buffer(void **state)
{
    const fixture *f = *state;
    int32_t words[] = {41, -1, 7};
    interp_buffer buffer = {1, 2, words, sizeof words, NULL};
    assert_int_equal(interp_dispatch(f->m, &buffer, 1, NULL).verdict, INTERP_SAME);
    assert_memory_equal(words, ((int32_t[]){42, 0, 7}), sizeof words);
}

typedef enum flaw {
    NO_FLAW,
    WRONG_VALUE,
    STRAY_STORE,
    HAZARD,
    GAP
} flaw;

/* Backward, as a simulator may take any order. */
static void simulate(void *user, interp_run *run)
{
    flaw planted = *(const flaw *)user;
    if (planted >= HAZARD)
        interp_stop(run, planted == GAP ? INTERP_STOP_UNSUPPORTED : INTERP_STOP_FAULT, "planted");
    for (uint32_t i = interp_launch_of(run)->invocations; i--;) {
        uint32_t id = interp_builtin(run, i, SPV_BuiltIn_LocalInvocationIndex, 0);
        interp_address word = interp_resource(run, 1, 2, 0) + 4 * id;
        interp_store(run, word, 4, interp_load(run, word, 4) + 1 + (planted == WRONG_VALUE));
        if (planted == STRAY_STORE)
            interp_store(run, word + 8, 1, 0x5a);
    }
}

static void a_simulator_is_judged_by_what_it_writes(void **state)
{
    const fixture *f = *state;
    static const interp_verdict verdicts[] = {INTERP_SAME, INTERP_DIFFERENT, INTERP_DIFFERENT,
                                              INTERP_DIFFERENT, INTERP_SKIPPED};
    for (flaw planted = NO_FLAW; planted <= GAP; planted++)
        assert_int_equal(interp_compare_simulator(f->m, simulate, &planted, NULL).verdict,
                         verdicts[planted]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_round_to_the_nearest_even),
        cmocka_unit_test(modes_round_toward_zero_and_flush),
        cmocka_unit_test(the_bound_covers_other_orders_and_stays_tight),
        cmocka_unit_test(calls_track_what_is_undefined),
        cmocka_unit_test(dispatch_updates_the_buffer),
        cmocka_unit_test(a_simulator_is_judged_by_what_it_writes),
    };
    return cmocka_run_group_tests(tests, read_module, free_module);
}
