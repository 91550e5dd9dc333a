/* The lowering's builder on straight-line code: its folds, divisions and approximations. */
#include "test.h"

#include "adreno/adreno.h"
#include "lower/meaning.h"
#include "midgard/midgard.h"
#include "prove/prove.h"
#include "support/lowered_ops.h"
#include "support/random.h"
#include "util/half.h"

#include <math.h>
#include <stdlib.h>

#define INPUTS 3
#define MAX_VALUES 4096

typedef struct bench {
    util_trap trap;
    util_arena arena;
    opt_options settings;
    opt_context opt;
    lower_options options;
    lower_shader shader;
    lower_builder b;
    lower_src inputs[INPUTS];
    uint32_t values[MAX_VALUES];
    uint64_t random;
} bench;

static int set_up(void **state)
{
    bench *t = *state = test_calloc(1, sizeof *t);
    util_arena_init(&t->arena, util_system_allocator(), &t->trap);
    t->settings = opt_default_options();
    return 0;
}

static int tear_down(void **state)
{
    util_arena_destroy(&((bench *)*state)->arena);
    test_free(*state);
    return 0;
}

/* An empty block with unknown inputs, of which the first has only the bits of `ones`. */
static lower_builder *start(bench *t, bool is_scalar, uint32_t ones)
{
    util_arena_reset(&t->arena);
    t->options = *(is_scalar ? &a630_backend : &midgard_backend)->lowering;
    t->opt = opt_begin(ir_module_new(&t->arena, &t->arena, 1), &t->settings);
    t->b = (lower_builder){.opt = &t->opt,
                           .shader = &t->shader,
                           .options = &t->options,
                           .arena = &t->arena,
                           .scratch = &t->arena};
    t->b.block = lower_block_new(&t->b);
    lower_restart_numbering(&t->b);
    for (unsigned i = 0; i < INPUTS; i++) {
        lower_inst *input = lower_inst_new(&t->b, LOWER_INPUT, 32, 1);
        input->io.location = i;
        input->ones = i ? UINT32_MAX : ones;
        t->inputs[i] = lower_emit(&t->b, input);
    }
    return &t->b;
}

static uint32_t value_of(const bench *t, lower_src src)
{
    return lower_is_const(src) ? lower_const_lane(src, 0) : t->values[src.def->index];
}

/* Also checks the bits that each instruction claims it cannot have. */
static uint32_t run(bench *t, lower_src result, const uint32_t *inputs)
{
    assert_true(t->b.block->insts.count <= MAX_VALUES);
    for (uint32_t i = 0; i < t->b.block->insts.count; i++) {
        lower_inst *inst = t->b.block->insts.data[i];
        uint32_t operands[3] = {0};
        inst->index = i;
        for (unsigned k = 0; i >= INPUTS && k < inst->num_srcs; k++)
            operands[k] = value_of(t, inst->src[k]);
        t->values[i] = i < INPUTS ? inputs[i]
                                  : test_lowered_op(&t->options, inst->op, inst->flags, inst->bits,
                                                    inst->src[0].def->bits, operands);
        assert_int_equal(t->values[i] & ~inst->ones, 0);
    }
    return value_of(t, result);
}

static uint32_t edge_value(bench *t)
{
    uint32_t power = 1u << test_below(&t->random, 32), any = (uint32_t)test_random(&t->random);
    const uint32_t values[] = {0,   1,         UINT32_MAX, power,       power - 1,
                               any, 0 - power, power + 1,  any % power, any % 33};
    return values[test_below(&t->random, UTIL_COUNT(values))];
}

static void division_is_exact(void **state)
{
    bench *t = *state;
    for (unsigned round = 0; round < 4000; round++) {
        uint32_t divisor = edge_value(t), ones = round % 3 ? edge_value(t) : UINT32_MAX;
        divisor += !divisor;
        lower_builder *b = start(t, round & 1, ones);
        lower_src y = round & 2 ? t->inputs[1] : lower_int(b, 32, divisor);
        lower_src quotient = lower_udiv(b, t->inputs[0], y, false);
        lower_src remainder = lower_udiv(b, t->inputs[0], y, true);
        for (unsigned i = 0; i < 12; i++) {
            /* An estimate goes wrong first beside a multiple. */
            uint32_t x = i < 6 ? edge_value(t) : ones / divisor * divisor - i % 2;
            x = (i == 11 ? ones : x) & ones;
            assert_int_equal(run(t, quotient, (uint32_t[]){x, divisor, 0}), x / divisor);
            assert_int_equal(value_of(t, remainder), x % divisor);
        }
    }
}

typedef struct term {
    lower_src built;
    uint32_t expected;
} term;

static term pick_operand(bench *t, const term *nodes, unsigned count, unsigned bits)
{
    for (unsigned tries = 0; tries < 6 && test_below(&t->random, 4); tries++) {
        term old = nodes[count - 1 - test_below(&t->random, UTIL_MIN(count, 2 + tries))];
        if (old.built.def->bits == bits)
            return old;
    }
    uint32_t value = edge_value(t) & lower_all_ones(bits);
    return (term){lower_int(&t->b, bits, value), value};
}

static term random_operation(bench *t, const term *nodes, unsigned count)
{
    static const lower_op ops[] = {LOWER_IADD, LOWER_ISUB, LOWER_IMUL, LOWER_IMIN, LOWER_IMAX,
                                   LOWER_UMIN, LOWER_UMAX, LOWER_IABS, LOWER_ISHL, LOWER_ISHR,
                                   LOWER_USHR, LOWER_IAND, LOWER_IOR,  LOWER_IXOR, LOWER_INOT,
                                   LOWER_IEQ,  LOWER_INE,  LOWER_ILT,  LOWER_IGE,  LOWER_SELECT,
                                   LOWER_ULT,  LOWER_UGE,  LOWER_U2U,  LOWER_I2I};
    lower_op op = ops[test_below(&t->random, UTIL_COUNT(ops))];
    unsigned from = op == LOWER_I2I || !test_below(&t->random, 4) ? 16 : 32;
    if (op >= LOWER_IAND && op <= LOWER_SELECT && !test_below(&t->random, 4))
        from = 1;
    unsigned bits = op >= LOWER_I2I ? 48 - from : op >= LOWER_IEQ ? 1 : from;
    lower_src operands[3] = {0};
    uint32_t values[3] = {0};
    for (unsigned i = 0; i < lower_ops[op].num_srcs; i++) {
        term operand = pick_operand(t, nodes, count, op == LOWER_SELECT && !i ? 1 : from);
        operands[i] = operand.built;
        values[i] = operand.expected;
    }
    return (term){lower_alu(&t->b, op, bits, operands, NULL),
                  test_lowered_op(&t->options, op, 0, bits, from, values)};
}

static void integer_folds_keep_values(void **state)
{
    bench *t = *state;
    for (unsigned round = 0; round < 30000; round++) {
        uint32_t ones = edge_value(t), inputs[INPUTS];
        term nodes[INPUTS + 12];
        start(t, round & 1, ones);
        for (unsigned i = 0; i < INPUTS; i++) {
            inputs[i] = edge_value(t) & (i ? UINT32_MAX : ones);
            nodes[INPUTS - 1 - i] = (term){t->inputs[i], inputs[i]};
        }
        for (unsigned i = INPUTS; i < UTIL_COUNT(nodes); i++)
            nodes[i] = random_operation(t, nodes, i);
        run(t, t->inputs[0], inputs);
        for (unsigned i = 0; i < UTIL_COUNT(nodes); i++)
            assert_int_equal(value_of(t, nodes[i].built), nodes[i].expected);
    }
}

/* Those that are built from exponentials lose their relative accuracy beside a zero. */
static void elementary_functions_are_accurate(void **state)
{
    static const struct {
        spv_op op;
        double (*exact)(double);
        double middle, range, slack;
    } functions[] = {{OP_GlslAsin, asin, 0, 1, 0},      {OP_GlslAcos, acos, 0, 1, 0},
                     {OP_GlslAtan, atan, 0, 8, 0},      {OP_GlslSin, sin, 0, 6, 1e-5},
                     {OP_GlslCos, cos, 0, 6, 1e-5},     {OP_GlslTan, tan, 0, 1.2, 1e-5},
                     {OP_GlslSinh, sinh, 0, 8, 1e-6},   {OP_GlslCosh, cosh, 0, 8, 0},
                     {OP_GlslTanh, tanh, 0, 100, 1e-6}, {OP_GlslAsinh, asinh, 0, 100, 1e-6},
                     {OP_GlslAcosh, acosh, 9, 8, 1e-5}, {OP_GlslAtanh, atanh, 0, 0.99, 1e-6},
                     {OP_GlslExp, exp, 0, 20, 0},       {OP_GlslLog, log, 8.5, 8, 1e-6}};
    bench *t = *state;
    for (unsigned i = 0; i < UTIL_COUNT(functions); i++) {
        lower_builder *b = start(t, true, UINT32_MAX);
        lower_src result = lower_transcendental(b, functions[i].op, t->inputs[0], LOWER_ABSENT);
        for (int step = -2000; step <= 2000; step++) {
            float x = (float)(functions[i].middle + functions[i].range * step * abs(step) / 4e6);
            double exact = functions[i].exact(x);
            float found = util_float_of(run(t, result, (uint32_t[]){util_bits_of(x), 0, 0}));
            if (!(fabs(found - exact) <= 1e-5 * fabs(exact) + functions[i].slack))
                fail_msg("%s of %g is %g, not %g", spv_op_name(functions[i].op), x, found, exact);
        }
    }
}

static void exact_arithmetic_keeps_its_zeros(void **state)
{
    bench *t = *state;
    lower_builder *b = start(t, true, UINT32_MAX);
    lower_src x = t->inputs[0];
    assert_ptr_equal(lower_opf(b, LOWER_FADD, x, 0).def, x.def);
    assert_true(lower_is_const(lower_opf(b, LOWER_FMUL, x, 0)));
    b->flags = LOWER_EXACT;
    assert_int_equal(lower_opf(b, LOWER_FADD, x, 0).def->op, LOWER_FADD);
    assert_ptr_equal(lower_opf(b, LOWER_FADD, x, -0.0).def, x.def);
    b->flags = LOWER_KEEPS_NAN;
    assert_int_equal(lower_opf(b, LOWER_FMUL, x, 0).def->op, LOWER_FMUL);
}

/* Rules */

static uint32_t any_value(bench *t, rules_type type)
{
    static const float plain[] = {0, 1, 0.5f, 2, 3, 0.25f, 1.5f, 2.5f, 100, 0.1f, 7e4f, 1e-3f};
    if (!rules_is_float(type))
        return edge_value(t) & lower_all_ones(rules_type_bits(type));
    uint32_t single = util_bits_of(plain[test_below(&t->random, UTIL_COUNT(plain))]) |
                      test_below(&t->random, 2) << 31;
    return type == RULES_FLOAT16 ? util_single_to_half(single, false) : single;
}

/* Whether the two are the same number, as far as the permissions ask. */
static bool agree(rules_type type, unsigned needs, uint32_t before, uint32_t after)
{
    if (before == after || !rules_is_float(type))
        return before == after;
    double x = lower_float_value(before, rules_type_bits(type));
    double y = lower_float_value(after, rules_type_bits(type));
    if (isnan(x) || (needs && isinf(x)))
        return needs || isnan(y);
    return needs & RULES_REAL ? !isfinite(y) || fabs(x - y) <= 2e-2 * fabs(x) + 1e-3 : x == y;
}

typedef struct trial {
    const rules_rule *rule;
    uint8_t types[RULES_MAX_SLOTS];
    lower_src variables[RULES_MAX_VARIABLES];
    uint8_t input_types[INPUTS];
    unsigned num_inputs;
    uint32_t limit; /* of integers, as imul24 wants small ones */
} trial;

static lower_src make_variable(bench *t, trial *r, const rules_node *node)
{
    rules_type type = r->types[node->slot];
    uint32_t value = any_value(t, type) & (rules_is_float(type) ? UINT32_MAX : r->limit);
    if (node->flags & RULES_CONSTANT)
        return lower_int(&t->b, rules_type_bits(type), value);
    assert_true(r->num_inputs < INPUTS);
    lower_inst *input = t->inputs[r->num_inputs].def;
    input->bits = rules_type_bits(type);
    input->ones = rules_is_float(type) || type == RULES_BOOL || test_below(&t->random, 2)
                      ? lower_all_ones(input->bits) & (type == RULES_INT32 ? r->limit : UINT32_MAX)
                      : value;
    r->input_types[r->num_inputs] = type;
    return t->inputs[r->num_inputs++];
}

/* Only the root may be rewritten. */
static lower_src build_pattern(bench *t, trial *r, unsigned index, bool is_rewritten)
{
    const rules_node *node = &r->rule->nodes[index];
    unsigned bits = rules_type_bits(r->types[node->slot]);
    if (node->op == ARITH_LITERAL)
        return lower_int(&t->b, bits, (uint32_t)rules_literal(node, r->types[node->slot]));
    if (node->op == ARITH_VARIABLE) {
        lower_src *variable = &r->variables[node->args[0]];
        return *variable = variable->def ? *variable : make_variable(t, r, node);
    }
    lower_src operands[ARITH_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < arith_ops[node->op].num_operands; i++)
        operands[i] = build_pattern(t, r, node->args[i], false);
    t->opt.rewrites_left = is_rewritten;
    if (node->op == ARITH_FPOW)
        return lower_transcendental(&t->b, OP_GlslPow, operands[0], operands[1]);
    if (node->op == ARITH_UDIV || node->op == ARITH_UMOD)
        return lower_udiv(&t->b, operands[0], operands[1], node->op == ARITH_UMOD);
    return lower_build_meaning(&t->b, node->op, bits, operands);
}

/* False if the rule did not fire. */
static bool try_rule(bench *t, trial r, uint32_t index)
{
    uint64_t counts[RULES_MAX_RULES];
    start(t, true, UINT32_MAX);
    t->opt.rule_counts = counts;
    counts[index] = 0;
    lower_src before = build_pattern(t, &r, r.rule->pattern, false);
    lower_src after = build_pattern(t, &r, r.rule->pattern, true);
    for (unsigned row = 0; counts[index] && row < 24; row++) {
        uint32_t inputs[INPUTS] = {0};
        for (unsigned i = 0; i < r.num_inputs; i++)
            inputs[i] = any_value(t, r.input_types[i]) & t->inputs[i].def->ones;
        uint32_t expected = run(t, before, inputs), found = value_of(t, after);
        if (!agree(r.types[r.rule->nodes[r.rule->pattern].slot], r.rule->needs, expected, found))
            fail_msg("%s turns %#x into %#x", r.rule->name, expected, found);
    }
    return counts[index];
}

static void each_lowered_rule_fires_and_keeps_its_value(void **state)
{
    bench *t = *state;
    uint64_t disabled[UTIL_BITSET_WORDS(RULES_MAX_RULES)];
    rules_set set = {.disabled = {disabled, UTIL_COUNT(disabled), 0}};
    t->settings.rules = &set;
    for (uint32_t index = 0; index < rules_builtin.num_rules; index++) {
        const rules_rule *rule = &rules_builtin.rules[index];
        trial r = {.rule = rule, .limit = strstr(rule->text, "imul24") ? 0x7fffff : UINT32_MAX};
        unsigned firings = 0;
        memset(disabled, 0xff, sizeof disabled);
        util_bit_clear(disabled, index);
        for (bool more = rule->is_lowered && prove_first_types(rule, r.types); more;
             more = prove_next_types(rule, r.types)) {
            for (unsigned attempt = 0; attempt < 150; attempt++)
                firings += try_rule(t, r, index);
        }
        if (rule->is_lowered && !firings)
            fail_msg("%s never fires", rule->name);
    }
    t->settings.rules = NULL;
}

static void constants_fold_as_the_host_computes(void **state)
{
    bench *t = *state;
    for (unsigned round = 0; round < 20000; round++) {
        lower_builder *b = start(t, round & 1, UINT32_MAX);
        lower_op op = LOWER_FADD + test_below(&t->random, LOWER_U2F - LOWER_FADD + 1);
        bool on_floats = lower_ops[op].traits & LOWER_READS_FLOAT;
        bool is_wide = (op >= LOWER_IMUL24 && op <= LOWER_IMUL_HIGH) ||
                       (op >= LOWER_CLZ && op <= LOWER_BIT_REVERSE) || (round & 2);
        rules_type type = (on_floats ? RULES_FLOAT16 : RULES_INT16) + is_wide;
        unsigned from = rules_type_bits(type);
        unsigned bits = op >= LOWER_F2F ? 48 - from : op >= LOWER_FEQ ? 1 : from;
        if (!(lower_ops[op].traits & LOWER_LANEWISE) || op == LOWER_SELECT)
            continue;
        uint32_t values[3] = {any_value(t, type), any_value(t, type)};
        b->flags = round & 4 && op == LOWER_F2F ? LOWER_ROUND_ZERO : 0;
        lower_src operands[3] = {lower_int(b, from, values[0]), lower_int(b, from, values[1])};
        lower_src folded = lower_evaluate(b, op, bits, operands);
        uint32_t expected = test_lowered_op(&t->options, op, b->flags, bits, from, values);
        bool gives_float = lower_ops[op].traits & LOWER_WRITES_FLOAT;
        if (!folded.def)
            assert_true(gives_float || op == LOWER_IMUL24);
        else if (!agree(gives_float ? RULES_FLOAT16 + (bits == 32) : RULES_INT32,
                        op >= LOWER_FRSQ && op <= LOWER_FCOS ? RULES_REAL : 0, expected,
                        lower_const_lane(folded, 0)))
            fail_msg("%s of %#x and %#x folds to %#x, not %#x", lower_ops[op].name, values[0],
                     values[1], lower_const_lane(folded, 0), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_is_exact),
        cmocka_unit_test(integer_folds_keep_values),
        cmocka_unit_test(elementary_functions_are_accurate),
        cmocka_unit_test(exact_arithmetic_keeps_its_zeros),
        cmocka_unit_test(each_lowered_rule_fires_and_keeps_its_value),
        cmocka_unit_test(constants_fold_as_the_host_computes),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
