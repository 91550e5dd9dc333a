/* The lowering's builder on straight-line code: its folds, divisions and approximations. */
#include "test.h"

#include "lower/build.h"
#include "support/lowering.h"
#include "support/random.h"
#include "util/half.h"

#include <math.h>
#include <stdlib.h>

#define INPUTS 3
#define MAX_VALUES 4096

typedef struct bench {
    util_trap trap;
    util_arena arena;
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
    t->options = is_scalar ? test_scalar_target() : test_vector_target();
    t->b = (lower_builder){
        .shader = &t->shader, .options = &t->options, .arena = &t->arena, .scratch = &t->arena};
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
                                  : lower_evaluate(&t->options, inst->op, inst->flags, inst->bits,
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

typedef struct node {
    lower_src built;
    uint32_t expected;
} node;

static node pick_operand(bench *t, const node *nodes, unsigned count, unsigned bits)
{
    for (unsigned tries = 0; tries < 6 && test_below(&t->random, 4); tries++) {
        node old = nodes[count - 1 - test_below(&t->random, UTIL_MIN(count, 2 + tries))];
        if (old.built.def->bits == bits)
            return old;
    }
    uint32_t value = edge_value(t) & lower_all_ones(bits);
    return (node){lower_int(&t->b, bits, value), value};
}

static node random_operation(bench *t, const node *nodes, unsigned count)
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
        node operand = pick_operand(t, nodes, count, op == LOWER_SELECT && !i ? 1 : from);
        operands[i] = operand.built;
        values[i] = operand.expected;
    }
    return (node){lower_alu(&t->b, op, bits, operands, NULL),
                  lower_evaluate(&t->options, op, 0, bits, from, values)};
}

static void integer_folds_keep_values(void **state)
{
    bench *t = *state;
    for (unsigned round = 0; round < 30000; round++) {
        uint32_t ones = edge_value(t), inputs[INPUTS];
        node nodes[INPUTS + 12];
        start(t, round & 1, ones);
        for (unsigned i = 0; i < INPUTS; i++) {
            inputs[i] = edge_value(t) & (i ? UINT32_MAX : ones);
            nodes[INPUTS - 1 - i] = (node){t->inputs[i], inputs[i]};
        }
        for (unsigned i = INPUTS; i < UTIL_COUNT(nodes); i++)
            nodes[i] = random_operation(t, nodes, i);
        run(t, t->inputs[0], inputs);
        for (unsigned i = 0; i < UTIL_COUNT(nodes); i++)
            assert_int_equal(value_of(t, nodes[i].built), nodes[i].expected);
    }
}

static void inverse_trigonometry_is_accurate(void **state)
{
    static const struct {
        spv_op op;
        double (*exact)(double);
        double range;
    } functions[] = {{OP_GlslAsin, asin, 1}, {OP_GlslAcos, acos, 1}, {OP_GlslAtan, atan, 8}};
    bench *t = *state;
    for (unsigned i = 0; i < UTIL_COUNT(functions); i++) {
        lower_builder *b = start(t, true, UINT32_MAX);
        lower_src result = lower_transcendental(b, functions[i].op, t->inputs[0], LOWER_ABSENT);
        for (int step = -2000; step <= 2000; step++) {
            float x = (float)(functions[i].range * step * abs(step) / 4e6);
            double exact = functions[i].exact(x);
            float found = util_float_of(run(t, result, (uint32_t[]){util_bits_of(x), 0, 0}));
            assert_true(fabs(found - exact) <= 1e-5 * fabs(exact));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_is_exact),
        cmocka_unit_test(integer_folds_keep_values),
        cmocka_unit_test(inverse_trigonometry_is_accurate),
        cmocka_unit_test(exact_arithmetic_keeps_its_zeros),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
