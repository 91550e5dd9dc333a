/* The public API, called as an engine would. */
#include "api_module.h"

typedef struct fixture {
    hone_context *context;
    hone_options *options;
    module input;
    module plain; /* what the default options make of the input */
} fixture;

static module optimize_module(const fixture *f, module input)
{
    module m;
    assert_ok(hone_optimize(f->context, f->options, input.words, input.size, &m.words, &m.size));
    return m;
}

static module optimize(const fixture *f)
{
    return optimize_module(f, f->input);
}

static int set_up(void **state)
{
    fixture *f = *state = malloc(sizeof *f);
    *f = (fixture){.context = hone_context_create(), .input = make_module(1)};
    f->plain = copy_module(optimize(f));
    f->options = hone_options_create(f->context);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    hone_context_destroy(f->context);
    hone_options_destroy(f->options);
    free_module(f->input);
    free_module(f->plain);
    free(f);
    return 0;
}

static void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("'%s' lacks '%s'", text ? text : "(null)", part);
}

static void assert_message(const fixture *f, hone_severity severity, const char *part)
{
    assert_int_equal(hone_message_count(f->context), 1);
    assert_int_equal(hone_message_severity(f->context, 0), severity);
    assert_contains(hone_message_text(f->context, 0), part);
    assert_null(hone_message_text(f->context, 1));
}

static void assert_refused(const fixture *f, module input, hone_status status, const char *message)
{
    module m = f->plain;
    assert_int_equal(
        hone_optimize(f->context, f->options, input.words, input.size, &m.words, &m.size), status);
    assert_true(!m.words && !m.size);
    assert_message(f, HONE_SEVERITY_ERROR, message);
}

static hone_status add_rules(const fixture *f, const char *text)
{
    return hone_options_add_rules(f->options, "my.rules", text, strlen(text));
}

static bool has_constant(module m, uint32_t bits)
{
    for (size_t at = 0; (at = find_op(m, OP_Constant, at));) {
        if (m.words[at + 3] == bits)
            return true;
    }
    return false;
}

static void new_options_are_the_defaults(void **state)
{
    const fixture *f = *state;
    assert_same_module(optimize(f), f->plain);
    assert_int_equal(hone_message_count(f->context), 0);
    assert_string_equal(hone_options_error(f->options), "");
    assert_int_equal(count_op(f->plain, OP_FunctionCall), 0);
    assert_int_equal(count_op(f->plain, OP_SpecConstant), 2);
}

static void levels(void **state)
{
    const fixture *f = *state;
    assert_ok(hone_options_set_level(f->options, HONE_LEVEL_NONE));
    assert_int_equal(optimize(f).size, f->input.size);
    assert_int_equal(count_op(optimize(f), OP_FunctionCall), 1);
    assert_ok(hone_options_set_level(f->options, HONE_LEVEL_SIZE));
    assert_true(optimize(f).size <= f->plain.size);
    assert_ok(hone_options_set_level(f->options, HONE_LEVEL_SPEED));
    assert_same_module(optimize(f), f->plain);
}

static void each_flag_goes_on_and_off(void **state)
{
    static const struct {
        hone_flag flag;
        spv_op op;
        unsigned off, on;
    } effects[] = {{HONE_PRESERVE_BINDINGS, OP_TypeSampler, 0, 1},
                   {HONE_PRESERVE_INTERFACE, OP_Variable, 2, 3},
                   {HONE_PRESERVE_SPEC_CONSTANTS, OP_SpecConstantTrue, 0, 1},
                   {HONE_STRIP_DEBUG, OP_Name, 1, 0},
                   {HONE_FLOAT_EXACT, OP_FAdd, 0, 1}};
    const fixture *f = *state;
    for (size_t i = 0; i < sizeof effects / sizeof *effects; i++) {
        assert_ok(hone_options_set_flag(f->options, effects[i].flag, 0x100));
        assert_int_equal(count_op(optimize(f), effects[i].op), effects[i].on);
        assert_ok(hone_options_set_flag(f->options, effects[i].flag, 0));
        assert_int_equal(count_op(optimize(f), effects[i].op), effects[i].off);
    }
}

static void target_environment(void **state)
{
    const fixture *f = *state;
    assert_ok(hone_options_set_target_env(f->options, "vulkan1.0"));
    assert_refused(f, f->input, HONE_ERROR_INPUT, "word 1: the module is SPIR-V 1.3");
    assert_ok(hone_options_set_target_env(f->options, "vulkan1.1"));
    assert_same_module(optimize(f), f->plain);
}

static void limits(void **state)
{
    const fixture *f = *state;
    uint32_t bound = f->input.words[3];
    assert_refused(f, (module){f->input.words, ((size_t)256 << 20) + 4}, HONE_ERROR_LIMIT,
                   "256 MiB");
    assert_ok(hone_options_set_max_id_bound(f->options, bound - 1));
    assert_refused(f, f->input, HONE_ERROR_LIMIT, "word 3: the id bound");
    assert_ok(hone_options_set_max_id_bound(f->options, bound));
    assert_same_module(optimize(f), f->plain);
}

static void bisecting_ends_at_the_usual_result(void **state)
{
    const fixture *f = *state;
    assert_ok(hone_options_set_bisect(f->options, 0));
    assert_int_equal(count_op(optimize(f), OP_FunctionCall), 1);
    for (unsigned rewrites = 1; rewrites < 100; rewrites++) {
        assert_ok(hone_options_set_bisect(f->options, rewrites));
        optimize(f);
    }
    assert_same_module(optimize(f), f->plain);
}

static void count_trace(void *user, const char *pass, const char *text)
{
    assert_true(*pass);
    assert_contains(text, "FSub");
    ++*(unsigned *)user;
}

static void tracing_changes_nothing(void **state)
{
    const fixture *f = *state;
    unsigned calls = 0;
    assert_ok(hone_options_set_trace(f->options, count_trace, &calls));
    assert_same_module(optimize(f), f->plain);
    assert_true(calls > 1);
    calls = 0;
    assert_ok(hone_options_set_trace(f->options, NULL, &calls));
    optimize(f);
    assert_int_equal(calls, 0);
}

static void disabling_passes_and_rules(void **state)
{
    const fixture *f = *state;
    assert_ok(hone_options_disable(f->options, "inline"));
    assert_int_equal(count_op(optimize(f), OP_FunctionCall), 1);
    assert_int_equal(count_op(optimize(f), OP_FAdd), 0);
    assert_ok(hone_options_disable(f->options, "fadd_zero"));
    assert_int_equal(count_op(optimize(f), OP_FAdd), 1);
}

static void own_rules_are_copied_and_follow_target_options(void **state)
{
    const fixture *f = *state;
    char text[] = SEVEN_RULE " if has_cheap_division", option[] = "has_cheap_division";
    assert_int_equal(hone_options_add_target_option(f->options, option), HONE_ERROR_ARGUMENT);
    assert_ok(add_rules(f, text));
    memset(text, '#', sizeof text);
    assert_same_module(optimize(f), f->plain);
    assert_ok(hone_options_add_target_option(f->options, option));
    memset(option, '#', sizeof option);
    assert_int_equal(count_op(optimize(f), OP_FDiv), 1);
    assert_ok(hone_options_disable(f->options, "seven"));
    assert_same_module(optimize(f), f->plain);
}

static void rules_need_no_final_nul(void **state)
{
    const fixture *f = *state;
    const char whole[] = SEVEN_RULE;
    for (size_t size = 1; size < sizeof whole; size++) {
        char *text = memcpy(malloc(size), whole, size);
        assert_int_equal(hone_options_add_rules(f->options, NULL, text, size),
                         size == sizeof whole - 1 ? HONE_OK : HONE_ERROR_INPUT);
        free(text);
    }
}

static void specialization_constants_by_text(void **state)
{
    const fixture *f = *state;
    assert_ok(hone_options_set_spec_constant(f->options, BIAS_ID, "1"));
    assert_ok(hone_options_set_spec_constant(f->options, BIAS_ID, "1.5"));
    assert_ok(hone_options_set_spec_constant(f->options, 99, "true"));
    assert_int_equal(count_op(optimize(f), OP_SpecConstant), 1);
    assert_true(has_constant(optimize(f), 0x3fc00000));
    assert_ok(hone_options_set_spec_constant(f->options, GAIN_ID, "loud"));
    assert_refused(f, f->input, HONE_ERROR_ARGUMENT, "constant 7 is a finite float");
}

static void a_setter_that_fails_says_why_and_changes_nothing(void **state)
{
    const fixture *f = *state;
#define ASSERT_FAILS(call, status, message)                                                        \
    assert_int_equal(call, HONE_ERROR_##status);                                                   \
    assert_contains(hone_options_error(f->options), message);                                      \
    assert_same_module(optimize(f), f->plain)
    ASSERT_FAILS(hone_options_set_level(f->options, (hone_level)3), ARGUMENT, "level");
    ASSERT_FAILS(hone_options_set_flag(f->options, (hone_flag)-1, 1), ARGUMENT, "flag");
    ASSERT_FAILS(hone_options_set_target_env(f->options, "vulkan9"), ARGUMENT, "'vulkan9'");
    ASSERT_FAILS(hone_options_set_max_id_bound(f->options, 0), ARGUMENT, "bound");
    ASSERT_FAILS(hone_options_set_target_env(f->options, NULL), ARGUMENT, "environment");
    ASSERT_FAILS(hone_options_disable(f->options, "inlin"), ARGUMENT, "'inlin'");
    ASSERT_FAILS(hone_options_disable(f->options, ""), ARGUMENT, "''");
    ASSERT_FAILS(hone_options_disable(f->options, NULL), ARGUMENT, "NULL");
    ASSERT_FAILS(hone_options_add_target_option(f->options, NULL), ARGUMENT, "target option");
    ASSERT_FAILS(hone_options_set_spec_constant(f->options, GAIN_ID, ""), ARGUMENT, "value");
    ASSERT_FAILS(hone_options_add_rules(f->options, "a", NULL, 1), ARGUMENT, "NULL");
    ASSERT_FAILS(hone_options_set_spec_constant(f->options, GAIN_ID, NULL), ARGUMENT, "value");
    ASSERT_FAILS(hone_options_add_rules(f->options, "a", NULL, 0), INPUT, "no rules");
    ASSERT_FAILS(add_rules(f, SEVEN_RULE "\nbroken: (fadd x"), INPUT, "my.rules:2");
}

static void null_handles_and_pointers(void **state)
{
    const fixture *f = *state;
    const module in = f->input;
    module m;
    hone_prepared *prepared;
    const hone_status statuses[] = {
        hone_options_set_level(NULL, HONE_LEVEL_SIZE),
        hone_options_set_flag(NULL, HONE_STRIP_DEBUG, 1),
        hone_options_set_target_env(NULL, "spv1.3"),
        hone_options_set_max_id_bound(NULL, 1),
        hone_options_set_bisect(NULL, 1),
        hone_options_set_trace(NULL, NULL, NULL),
        hone_options_disable(NULL, "dce"),
        hone_options_add_target_option(NULL, "has_extract_byte"),
        hone_options_add_rules(NULL, "", "", 0),
        hone_options_set_spec_constant(NULL, 0, "1"),
        hone_optimize(NULL, NULL, in.words, in.size, &m.words, &m.size),
        hone_optimize(f->context, NULL, in.words, in.size, NULL, &m.size),
        hone_optimize(f->context, NULL, in.words, in.size, &m.words, NULL),
        hone_prepare(NULL, NULL, in.words, in.size, &prepared),
        hone_specialize(NULL, NULL, NULL, &m.words, &m.size)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_int_equal(statuses[i], HONE_ERROR_ARGUMENT);
    assert_refused(f, (module){NULL, 20}, HONE_ERROR_ARGUMENT, "NULL");
    assert_refused(f, (module){NULL, 0}, HONE_ERROR_INPUT, "empty");
    assert_int_equal(hone_prepare(f->context, NULL, in.words, in.size, NULL), HONE_ERROR_ARGUMENT);
    assert_message(f, HONE_SEVERITY_ERROR, "NULL");
    optimize(f);
    assert_int_equal(hone_specialize(f->context, NULL, NULL, &m.words, &m.size),
                     HONE_ERROR_ARGUMENT);
    assert_message(f, HONE_SEVERITY_ERROR, "NULL");

    assert_null(hone_options_create(NULL));
    assert_null(hone_context_create_with_allocator(NULL, NULL, NULL));
    assert_null(hone_message_text(NULL, 0));
    assert_string_equal(hone_options_error(NULL), "");
    hone_context_destroy(NULL);
    hone_options_destroy(NULL);
    hone_prepared_destroy(NULL);
}

static void any_alignment_and_byte_order(void **state)
{
    const fixture *f = *state;
    const char *input = (const char *)f->input.words;
    char *bytes = malloc(f->input.size + 3);
    for (unsigned variant = 0; variant < 8; variant++) {
        char *start = bytes + variant % 4;
        for (size_t i = 0; i < f->input.size; i++)
            start[i] = input[variant < 4 ? i : i ^ 3];
        module m;
        assert_ok(hone_optimize(f->context, NULL, start, f->input.size, &m.words, &m.size));
        assert_same_module(m, f->plain);
    }
    free(bytes);
}

static void an_unknown_opcode_passes_through_with_a_warning(void **state)
{
    const fixture *f = *state;
    module unknown = with_unknown_opcode(f->input), gone = copy_module(unknown);
    module result = optimize_module(f, gone);
    free_module(gone);
    assert_same_module(result, unknown);
    assert_message(f, HONE_SEVERITY_WARNING, "unknown opcode 65520");
    assert_same_module(optimize_module(f, result), unknown);

    optimize(f);
    assert_int_equal(hone_message_count(f->context), 0);
    assert_ok(hone_options_set_flag(f->options, HONE_STRIP_DEBUG, 1));
    assert_refused(f, unknown, HONE_ERROR_UNSUPPORTED, "cannot strip debug information");
    assert_ok(hone_options_set_flag(f->options, HONE_STRIP_DEBUG, 0));
    assert_ok(hone_options_set_spec_constant(f->options, GAIN_ID, "2"));
    assert_refused(f, unknown, HONE_ERROR_UNSUPPORTED, "unknown opcode 65520");
    free_module(unknown);
}

static void a_result_can_be_the_next_input(void **state)
{
    const fixture *f = *state;
    module large = make_module(5000);
    module expected = copy_module(optimize_module(f, large));
    for (hone_level level = HONE_LEVEL_NONE; level <= HONE_LEVEL_SIZE; level++) {
        assert_ok(hone_options_set_level(f->options, level));
        module from_copy = copy_module(optimize_module(f, expected)), m;
        assert_ok(hone_optimize(f->context, NULL, large.words, large.size, &m.words, &m.size));
        assert_same_module(optimize_module(f, m), from_copy);
        free_module(from_copy);
    }
    free_module(expected);
    free_module(large);
}

static void truncation_at_every_length_is_an_error(void **state)
{
    const fixture *f = *state;
    for (hone_level level = HONE_LEVEL_NONE; level <= HONE_LEVEL_SIZE; level++) {
        assert_ok(hone_options_set_level(f->options, level));
        for (size_t size = 0; size < f->input.size; size++) {
            module cut = copy_module((module){f->input.words, size});
            assert_refused(f, cut, HONE_ERROR_INPUT, "word ");
            free_module(cut);
        }
    }
}

static void damage_to_any_word_gives_an_error_or_a_result(void **state)
{
    const fixture *f = *state;
    module damaged = copy_module(f->input);
    uint32_t *words = (uint32_t *)damaged.words;
    for (size_t at = 0; at < damaged.size / 4; at++) {
        const uint32_t was = words[at];
        const uint32_t values[] = {0,    was + 1, was - 1, was + 0x10000, was - 0x10000, UINT32_MAX,
                                   MAIN, FLOAT,   VOID,    OUTPUT,        FIRST_LOCAL};
        for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
            words[at] = values[i];
            module m;
            hone_status status =
                hone_optimize(f->context, NULL, words, damaged.size, &m.words, &m.size);
            if (status == HONE_OK)
                assert_int_equal(m.words[0], f->input.words[0]);
            else if (status == HONE_ERROR_INPUT || status == HONE_ERROR_LIMIT)
                assert_message(f, HONE_SEVERITY_ERROR, "word ");
            else
                fail_msg("word %zu = %u: %s", at, values[i], hone_message_text(f->context, 0));
        }
        words[at] = was;
    }
    assert_same_module(optimize_module(f, damaged), f->plain);
    free_module(damaged);
}

static module specialize(hone_context *context, const hone_prepared *prepared, uint32_t count)
{
    const float values[] = {1.0f, 0.25f};
    const hone_specialization_entry entries[] = {{BIAS_ID, 4, 4}, {GAIN_ID, 0, 4}, {99, 0, 8}};
    const hone_specialization_info info = {count, entries, sizeof values, values};
    module m;
    assert_ok(hone_specialize(context, prepared, count ? &info : NULL, &m.words, &m.size));
    return m;
}

static void a_prepared_module_outlives_its_context_and_input(void **state)
{
    const fixture *f = *state;
    hone_context *other = hone_context_create();
    module gone = copy_module(f->input);
    hone_prepared *prepared;
    assert_ok(hone_options_set_flag(f->options, HONE_STRIP_DEBUG, 1));
    assert_ok(hone_prepare(other, f->options, gone.words, gone.size, &prepared));
    hone_context_destroy(other);
    free_module(gone);

    module all = specialize(f->context, prepared, 3);
    assert_int_equal(count_op(all, OP_SpecConstant) + count_op(all, OP_Name), 0);
    assert_int_equal(count_op(all, OP_FMul), 1);
    assert_true(has_constant(all, 0x3e800000));
    assert_int_equal(count_op(specialize(f->context, prepared, 1), OP_SpecConstant), 1);
    assert_int_equal(count_op(specialize(f->context, prepared, 0), OP_SpecConstant), 2);
    hone_prepared_destroy(prepared);
}

static size_t products_left_by_a_gain_of_zero(const fixture *f)
{
    const float zero = 0.0f;
    const hone_specialization_entry entry = {GAIN_ID, 0, sizeof zero};
    const hone_specialization_info info = {1, &entry, sizeof zero, &zero};
    hone_prepared *prepared;
    module m;
    assert_ok(hone_prepare(f->context, f->options, f->input.words, f->input.size, &prepared));
    assert_ok(hone_specialize(f->context, prepared, &info, &m.words, &m.size));
    hone_prepared_destroy(prepared);
    return count_op(m, OP_FMul);
}

static void specializing_uses_only_the_float_permissions_that_it_has(void **state)
{
    const fixture *f = *state;
    assert_int_equal(products_left_by_a_gain_of_zero(f), 0);

    assert_ok(hone_options_set_flag(f->options, HONE_FLOAT_EXACT, 1));
    assert_int_equal(products_left_by_a_gain_of_zero(f), 2);
    assert_ok(hone_options_set_flag(f->options, HONE_FLOAT_EXACT, 0));

    uint32_t *decoration = (uint32_t *)f->input.words + find_op(f->input, OP_Decorate, 0);
    while (decoration[1] != OUTPUT)
        decoration += decoration[0] >> 16;
    decoration[2] = SPV_Decoration_BuiltIn;
    decoration[3] = SPV_BuiltIn_Position;
    assert_int_equal(products_left_by_a_gain_of_zero(f), 2);
}

static void bad_specialization_entries(void **state)
{
    static const struct {
        hone_specialization_entry entry;
        const char *message;
    } cases[] = {{{GAIN_ID, 5, 4}, "entry 0 lies outside"},
                 {{GAIN_ID, 4, SIZE_MAX}, "entry 0 lies outside"},
                 {{GAIN_ID, UINT32_MAX, 4}, "entry 0 lies outside"},
                 {{GAIN_ID, 0, 8}, "has 4 bytes, not 8"},
                 {{GAIN_ID, 0, 0}, "has 4 bytes, not 0"}};
    const fixture *f = *state;
    hone_prepared *prepared;
    assert_ok(hone_prepare(f->context, NULL, f->input.words, f->input.size, &prepared));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hone_specialization_info info = {1, &cases[i].entry, 8, "12345678"};
        module m = f->plain;
        assert_int_equal(hone_specialize(f->context, prepared, &info, &m.words, &m.size),
                         HONE_ERROR_ARGUMENT);
        assert_message(f, HONE_SEVERITY_ERROR, cases[i].message);
        assert_true(!m.words && !m.size);
    }
    hone_prepared_destroy(prepared);
    assert_int_equal(hone_prepare(f->context, NULL, f->input.words, 24, &prepared),
                     HONE_ERROR_INPUT);
    assert_null(prepared);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(new_options_are_the_defaults),
        TEST(levels),
        TEST(each_flag_goes_on_and_off),
        TEST(target_environment),
        TEST(limits),
        TEST(bisecting_ends_at_the_usual_result),
        TEST(tracing_changes_nothing),
        TEST(disabling_passes_and_rules),
        TEST(own_rules_are_copied_and_follow_target_options),
        TEST(rules_need_no_final_nul),
        TEST(specialization_constants_by_text),
        TEST(a_setter_that_fails_says_why_and_changes_nothing),
        TEST(null_handles_and_pointers),
        TEST(any_alignment_and_byte_order),
        TEST(an_unknown_opcode_passes_through_with_a_warning),
        TEST(a_result_can_be_the_next_input),
        TEST(truncation_at_every_length_is_an_error),
        TEST(damage_to_any_word_gives_an_error_or_a_result),
        TEST(a_prepared_module_outlives_its_context_and_input),
        TEST(specializing_uses_only_the_float_permissions_that_it_has),
        TEST(bad_specialization_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
