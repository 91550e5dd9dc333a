/* fold-conversions: each condition, beside the near miss that must stay. */
#include "test.h"

#include "adreno/machine.h"

typedef struct fixture {
    util_trap trap;
    util_arena arena, scratch;
    opt_options options;
    opt_context opt;
    a6xx_shader s;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = test_calloc(1, sizeof *f);
    util_arena_init(&f->arena, util_system_allocator(), &f->trap);
    util_arena_init(&f->scratch, util_system_allocator(), &f->trap);
    f->options = opt_default_options();
    f->opt = opt_begin(ir_module_new(&f->arena, &f->scratch, 1), &f->options);
    a6xx_shader_init(&f->s, &a630_gpu, &f->opt);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    util_arena_destroy(&f->arena);
    util_arena_destroy(&f->scratch);
    test_free(f);
    return 0;
}

static a6xx_node *producer(fixture *f, a6xx_op op, bool half)
{
    a6xx_node *input = a6xx_append(&f->s, a6xx_new_node(&f->s, A6XX_INPUT, 0, NULL));
    a6xx_operand x = a6xx_define(&f->s, input, 1, half);
    return a6xx_def_of(&f->s, a6xx_alu(&f->s, op, x, x, x));
}

/* A store, which keeps the value alive. */
static a6xx_node *use(fixture *f, a6xx_operand value)
{
    return a6xx_append(&f->s, a6xx_new_node(&f->s, A6XX_STL, 1, &value));
}

static a6xx_node *convert(fixture *f, const a6xx_node *source, a6xx_type from, a6xx_type to)
{
    a6xx_operand result = a6xx_convert(&f->s, from, to, source->dst);
    use(f, result);
    return a6xx_def_of(&f->s, result);
}

/* Whether the producer's result changed size. */
static bool folds(fixture *f, const a6xx_node *node)
{
    bool was_half = a6xx_is_half(node->dst);
    scalar_remove_dead(&f->s.core);
    a6xx_fold_conversions(&f->s);
    assert_int_equal(scalar_value_of(&f->s.core, node->dst.value)->is_half,
                     a6xx_is_half(node->dst));
    return a6xx_is_half(node->dst) != was_half;
}

/* The opcode that the producer ends with, or A6XX_NOP if the conversion stays. */
static a6xx_op absorbing(void **state, a6xx_op op, a6xx_type from, a6xx_type to)
{
    a6xx_node *node = producer(*state, op, a6xx_type_is_half(from));
    const a6xx_node *conversion = convert(*state, node, from, to);
    bool folded = folds(*state, node);
    assert_int_equal(conversion->is_copy, folded);
    assert_true(folded || a6xx_inst_of(node)->op == op);
    return folded ? a6xx_inst_of(node)->op : A6XX_NOP;
}

static void every_use_must_be_a_conversion(void **state)
{
    a6xx_node *node = producer(*state, A6XX_MUL_F, false);
    convert(*state, node, A6XX_F32, A6XX_F16);
    convert(*state, node, A6XX_F32, A6XX_F16);
    assert_true(folds(*state, node));

    node = producer(*state, A6XX_MUL_F, false);
    convert(*state, node, A6XX_F32, A6XX_F16);
    use(*state, node->dst);
    assert_false(folds(*state, node));
}

static void only_a_change_of_size_folds(void **state)
{
    assert_int_equal(absorbing(state, A6XX_ADD_F, A6XX_F32, A6XX_F16), A6XX_ADD_F);
    assert_int_equal(absorbing(state, A6XX_MAD_F16, A6XX_F16, A6XX_F32), A6XX_MAD_F16);
    assert_int_equal(absorbing(state, A6XX_ADD_F, A6XX_F32, A6XX_U16), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_ADD_U, A6XX_U16, A6XX_F32), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_ADD_U, A6XX_U32, A6XX_U8), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_ADD_U, A6XX_U32, A6XX_S32), A6XX_NOP);
}

static void bits_are_not_read_as_another_kind(void **state)
{
    assert_int_equal(absorbing(state, A6XX_ADD_F, A6XX_U32, A6XX_U16), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_AND_B, A6XX_F32, A6XX_F16), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_CMPS_F, A6XX_F16, A6XX_F32), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_CMPS_F, A6XX_U16, A6XX_U32), A6XX_CMPS_F);
}

static void only_rounding_to_zero_folds(void **state)
{
    for (a6xx_rounding mode = A6XX_TO_ZERO; mode <= A6XX_DOWN; mode++) {
        a6xx_node *node = producer(*state, A6XX_ADD_F, false);
        a6xx_inst_of(convert(*state, node, A6XX_F32, A6XX_F16))->mode = mode;
        assert_int_equal(folds(*state, node), mode == A6XX_TO_ZERO);
    }
}

static void relative_registers_stay(void **state)
{
    a6xx_node *node = producer(*state, A6XX_ADD_U, false);
    a6xx_node *conversion = convert(*state, node, A6XX_U32, A6XX_U16);
    conversion->dst = a6xx_operand_of(A6XX_RELATIVE_REGISTER, 4, true);
    assert_false(folds(*state, node));

    /* The offset of a relative source is no value, although it may look like one. */
    node = producer(*state, A6XX_ADD_U, false);
    conversion = convert(*state, node, A6XX_U32, A6XX_U16);
    const a6xx_node *direct = convert(*state, node, A6XX_U32, A6XX_U16);
    conversion->srcs[0].kind = A6XX_RELATIVE_REGISTER;
    assert_true(folds(*state, node));
    assert_true(direct->is_copy);
    assert_false(conversion->is_copy);
}

static void products_of_24_bits_only_narrow(void **state)
{
    assert_int_equal(absorbing(state, A6XX_MUL_S24, A6XX_S16, A6XX_S32), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_MUL_U24, A6XX_U16, A6XX_U32), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_MUL_S24, A6XX_S32, A6XX_S16), A6XX_MUL_S24);
    assert_int_equal(absorbing(state, A6XX_MUL_U24, A6XX_U32, A6XX_U16), A6XX_MUL_U24);
}

static void signedness_matters_only_when_widening(void **state)
{
    assert_int_equal(absorbing(state, A6XX_MIN_U, A6XX_S32, A6XX_S16), A6XX_MIN_U);
    assert_int_equal(absorbing(state, A6XX_MIN_U, A6XX_U16, A6XX_U32), A6XX_MIN_U);
    assert_int_equal(absorbing(state, A6XX_MIN_U, A6XX_S16, A6XX_S32), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_ASHR_B, A6XX_S16, A6XX_S32), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_ADD_U, A6XX_S16, A6XX_S32), A6XX_ADD_S);
    assert_int_equal(absorbing(state, A6XX_SUB_S, A6XX_U16, A6XX_U32), A6XX_SUB_U);
}

static void uses_must_agree_on_the_sign(void **state)
{
    for (unsigned order = 0; order < 4; order++) {
        a6xx_node *node = producer(*state, A6XX_ADD_U, true);
        for (unsigned i = 0; i < 2; i++)
            convert(*state, node, order >> i & 1 ? A6XX_S16 : A6XX_U16,
                    order >> i & 1 ? A6XX_S32 : A6XX_U32);
        assert_int_equal(folds(*state, node), order == 0 || order == 3);
        assert_int_equal(a6xx_inst_of(node)->op, order == 3 ? A6XX_ADD_S : A6XX_ADD_U);
    }
}

static void some_producers_are_left_alone(void **state)
{
    assert_int_equal(absorbing(state, A6XX_MAX_F, A6XX_F32, A6XX_F16), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_RCP, A6XX_F32, A6XX_F16), A6XX_NOP);
    assert_int_equal(absorbing(state, A6XX_SEL_B32, A6XX_U32, A6XX_U16), A6XX_NOP);

    /* Narrowed once, it cannot take the widening of that result as well. */
    fixture *f = *state;
    a6xx_node *node = producer(f, A6XX_ADD_F, false);
    a6xx_operand narrow = a6xx_convert(&f->s, A6XX_F32, A6XX_F16, node->dst);
    const a6xx_node *widening = convert(f, a6xx_def_of(&f->s, narrow), A6XX_F16, A6XX_F32);
    assert_true(folds(f, node));
    scalar_propagate_copies(&f->s.core);
    assert_false(folds(f, node));
    assert_false(widening->is_copy);
}

static void copy_propagation_removes_what_is_left(void **state)
{
    fixture *f = *state;
    a6xx_node *node = producer(f, A6XX_ADD_F, false);
    const a6xx_node *store = use(f, a6xx_convert(&f->s, A6XX_F32, A6XX_F16, node->dst));
    assert_true(folds(f, node));
    scalar_propagate_copies(&f->s.core);
    scalar_remove_dead(&f->s.core);
    assert_int_equal(f->s.core.cursor->nodes.count, 3);
    assert_ptr_equal(a6xx_def_of(&f->s, store->srcs[0]), node);
    assert_true(a6xx_is_half(store->srcs[0]));
}

static void it_can_be_disabled(void **state)
{
    ((fixture *)*state)->options.disabled = (uint64_t)1 << OPT_FOLD_CONVERSIONS;
    assert_int_equal(absorbing(state, A6XX_ADD_F, A6XX_F32, A6XX_F16), A6XX_NOP);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_use_must_be_a_conversion),
        TEST(only_a_change_of_size_folds),
        TEST(bits_are_not_read_as_another_kind),
        TEST(only_rounding_to_zero_folds),
        TEST(relative_registers_stay),
        TEST(products_of_24_bits_only_narrow),
        TEST(signedness_matters_only_when_widening),
        TEST(uses_must_agree_on_the_sign),
        TEST(some_producers_are_left_alone),
        TEST(copy_propagation_removes_what_is_left),
        TEST(it_can_be_disabled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
