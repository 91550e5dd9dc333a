/* The rule language: what it infers, and where its errors point. */
#include "test.h"

#include "rules/rules.h"

#include <stdio.h>

typedef struct fixture {
    util_trap trap;
    util_arena arena;
} fixture;

static int set_up(void **state)
{
    static fixture f;
    util_arena_init(&f.arena, util_system_allocator(), &f.trap);
    *state = &f;
    return 0;
}

static int tear_down(void **state)
{
    util_arena_destroy(&((fixture *)*state)->arena);
    return 0;
}

/* NULL after an error. */
static const rules_table *parse(fixture *f, const char *text, size_t size)
{
    if (setjmp(f->trap.jump) != 0)
        return NULL;
    return rules_parse(&f->arena, NULL, "f", text, size);
}

static void errors_name_the_place_and_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "f: the file has no rules"},
        {"; only a comment\n", "f: the file has no rules"},
        {"version 2\na: (ineg x) => x", "f:1:9: this hone reads only version 1"},
        {"(ineg x) => x", "f:1:1: expected a rule's name and a colon, not '('"},
        {"a: x => x", "f:1:4: expected a pattern"},
        {"a: (ineg x => x", "f:1:12: expected ')', not '=>'"},
        {"a: (ineg x) =>\nb: (ineg x) => x", "f:1:15: expected a value before the end of the rule"},
        {"a: (ineg x) -> x", "f:1:13: expected '=>', not '-'"},
        {"a: (ineg x) => x x", "f:1:18: expected 'if', 'needs' or the next rule"},
        {"\r\n\r\na: (iadd x) => x", "f:3:11: iadd takes 2 operands"},
        {"\r\ra: (ineg x y) => x", "f:3:12: ineg takes 1 operand"},
        {"\xef\xbb\xbf"
         "a: (ineg x) => y",
         "f:1:16: the pattern has no variable 'y'"},
        {"\xff\xfe"
         "a",
         "f:1:1: the file is UTF-16"},
        {"a: (fadd x (ineg y)) => x", "f:1:13: this is an integer, but must be a float"},
        {"a: (iadd x 1.5) => x", "f:1:12: this is a float, but must be an integer"},
        {"a: (ieq x@8 y) => x", "f:1:19: this is an 8-bit integer, but must be a bool"},
        {"a: (iadd x@8 256) => x", "f:1:14: this is an integer of another width"},
        {"a: (iadd x@24 1) => x", "f:1:12: a width is 1, 8, 16, 32 or 64"},
        {"a: (iadd x 1x) => x", "f:1:12: '1x' is not a number"},
        {"a: (iadd x 0x10000000000000000) => x", "f:1:12: 0x10000000000000000 does not fit"},
        {"a: (iadd x c) => x if (pow2 c)", "f:1:29: pow2 needs a constant here"},
        {"a: (iadd x #c) => x if c", "f:1:24: this is a bool, but must be an integer"},
        {"a: (log2 x) => x", "f:1:5: log2 is not an instruction"},
        {"a: (ineg x) => (ineg.once x)", "f:1:21: '.once' belongs in the pattern"},
        {"a: (fneg x) => (i2f (f2i x))", "f:1:22: nothing decides this width"},
        {"a: (fneg x) => x needs fast", "f:1:24: expected nnan, ninf"},
        {"a: (ineg x) => x\na: (ineg x) => x", "f:2:1: there is already a rule named 'a'"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < UTIL_COUNT(cases); i++) {
        assert_null(parse(f, cases[i][0], strlen(cases[i][0])));
        if (strncmp(f->trap.message, cases[i][1], strlen(cases[i][1])) != 0)
            fail_msg("wanted %s, not %s", cases[i][1], f->trap.message);
    }
}

static void widths_are_inferred(void **state)
{
    static const struct {
        const char *text;
        unsigned types; /* of the first node, x */
    } cases[] = {
        {"a: (iadd x 0) => x", RULES_INTS},
        {"a: (iand x -1) => x", RULES_INTS | RULES_BOOLS},
        {"a: (iand x 1) => x", RULES_INTS},
        {"a: (iand x 0x100) => x", RULES_INTS & ~(1 << RULES_INT8)},
        {"a: (fadd x 1) => x", RULES_FLOATS},
        {"a: (fadd x 1e10) => x", 1 << RULES_FLOAT32 | 1 << RULES_FLOAT64},
        {"a: (fsin x) => x", 1 << RULES_FLOAT16 | 1 << RULES_FLOAT32},
        {"a: (ineg x) => (ubfe x 0 8)", 1 << RULES_INT32},
        {"a: (fneg (as_float x)) => 0.0@16", 1 << RULES_INT16},
        {"a: (i2b x) => true", RULES_INTS},
    };
    for (size_t i = 0; i < UTIL_COUNT(cases); i++) {
        const rules_table *table = parse(*state, cases[i].text, strlen(cases[i].text));
        assert_non_null(table);
        assert_int_equal(table->rules->types[table->rules->nodes->slot], cases[i].types);
    }
}

static void literals_take_each_width(void **state)
{
    static const char text[] = "a: (fadd -1.5e0 x) => x\nb: (iadd int_max x) => x";
    const rules_rule *rules = parse(*state, text, sizeof text - 1)->rules;
    assert_int_equal(rules_literal(rules[0].nodes, RULES_FLOAT16), 0xbe00);
    assert_int_equal(rules_literal(rules[0].nodes, RULES_FLOAT32), 0xbfc00000);
    assert_int_equal(rules_literal(rules[0].nodes, RULES_FLOAT64), 0xbff8000000000000);
    assert_int_equal(rules_literal(rules[1].nodes, RULES_INT16), 0x7fff);
}

static void every_prefix_parses_or_fails_cleanly(void **state)
{
    static const char text[] =
        "a.b: (iand@32.once (extract_u8 x 1) #c) => (b2i32 (ieq x -0x1)) ; c\n"
        " if (option has_x) (pow2 c) needs nsz";
    fixture *f = *state;
    for (size_t size = 0; size < sizeof text - 1; size++) {
        const char *exact = memcpy(util_alloc(&f->arena, size), text, size);
        if (!parse(f, exact, size))
            assert_int_equal(f->trap.status, HONE_ERROR_INPUT);
    }
    assert_non_null(parse(f, text, sizeof text - 1));
}

static void deep_nesting_is_refused(void **state)
{
    fixture *f = *state;
    char text[6004] = "a: ";
    for (size_t at = 3; at + 7 <= sizeof text; at += 6)
        snprintf(text + at, 7, "(ineg ");
    assert_null(parse(f, text, strlen(text)));
    assert_non_null(strstr(f->trap.message, "nested too deeply"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_name_the_place_and_the_cause),
        cmocka_unit_test(widths_are_inferred),
        cmocka_unit_test(literals_take_each_width),
        cmocka_unit_test(every_prefix_parses_or_fails_cleanly),
        cmocka_unit_test(deep_nesting_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
