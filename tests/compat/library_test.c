/* The library with SPIRV-Tools' optimizer API, through its shared form. */
#include "unit/test.h"

#include <hone/spirv-tools/libspirv.h>
#include <string.h>

#define OP(code, length) ((length) << 16 | (code))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    OP_NAME = 5,
    OP_VARIABLE = 59
};

/* clang-format off */
/* A SPIR-V 1.3 fragment shader that uses neither its input nor its sampler. */
static const uint32_t shader[] = {
    0x07230203, 0x00010300, 0, 11, 0,
    OP(17, 2), 1,
    OP(14, 3), 0, 1,
    OP(15, 5), 4, 1, 'm', 2,
    OP(16, 3), 1, 7,
    OP(OP_NAME, 3), 1, 'm',
    OP(71, 4), 2, 30, 0,
    OP(71, 4), 3, 34, 0,
    OP(71, 4), 3, 33, 0,
    OP(19, 2), 4,
    OP(33, 3), 5, 4,
    OP(22, 3), 6, 32,
    OP(32, 4), 7, 1, 6,
    OP(OP_VARIABLE, 4), 7, 2, 1,
    OP(26, 2), 8,
    OP(32, 4), 9, 0, 8,
    OP(OP_VARIABLE, 4), 9, 3, 0,
    OP(54, 5), 4, 1, 0, 5,
    OP(248, 2), 10,
    OP(253, 1),
    OP(56, 1),
};
/* clang-format on */

/* The API gives a consumer no pointer of the caller's, so it checks against cmocka's queue. */
static void consume(spv_message_level_t level, const char *source, const spv_position_t *position,
                    const char *message)
{
    assert_int_equal(level, SPV_MSG_ERROR);
    assert_true(source && position);
    assert_non_null(strstr(message, mock_ptr_type(const char *)));
}

static unsigned count_after_run(spv_optimizer_t *optimizer, spv_optimizer_options options,
                                uint32_t opcode)
{
    spv_binary result;
    unsigned count = 0;
    assert_int_equal(spvOptimizerRun(optimizer, shader, COUNT(shader), &result, options),
                     SPV_SUCCESS);
    for (size_t at = 5; at < result->wordCount; at += result->code[at] >> 16)
        count += (result->code[at] & 0xffff) == opcode;
    spvBinaryDestroy(result);
    return count;
}

static void passes_add_up_and_options_preserve(void **state)
{
    (void)state;
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_1);
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    assert_int_equal(count_after_run(optimizer, options, OP_VARIABLE), 2);
    spvOptimizerRegisterPerformancePasses(optimizer);
    assert_int_equal(count_after_run(optimizer, NULL, OP_VARIABLE), 0);
    spvOptimizerOptionsSetPreserveBindings(options, true);
    assert_int_equal(count_after_run(optimizer, options, OP_VARIABLE), 1);
    assert_int_equal(count_after_run(optimizer, options, OP_NAME), 1);
    assert_true(spvOptimizerRegisterPassFromFlag(optimizer, "--strip-debug"));
    assert_int_equal(count_after_run(optimizer, options, OP_NAME), 0);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
}

static void flags_can_preserve_the_interface(void **state)
{
    (void)state;
    const char *flags[] = {"--legalize-hlsl", "-Os"};
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
    assert_true(
        spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(optimizer, flags, 2));
    assert_int_equal(count_after_run(optimizer, NULL, OP_VARIABLE), 1);
    assert_true(spvOptimizerRegisterPassesFromFlags(optimizer, flags, 2));
    assert_int_equal(count_after_run(optimizer, NULL, OP_VARIABLE), 0);
    spvOptimizerDestroy(optimizer);
}

static void failures_reach_the_consumer_and_leave_the_optimizer_usable(void **state)
{
    (void)state;
    spv_target_env env = SPV_ENV_VULKAN_1_4;
    assert_false(spvParseTargetEnv("vulkan9", &env));
    assert_int_equal(env, SPV_ENV_UNIVERSAL_1_0);
    assert_true(spvParseTargetEnv("vulkan1.0", &env));
    assert_int_equal(env, SPV_ENV_VULKAN_1_0);
    spv_optimizer_t *optimizer = spvOptimizerCreate(env);
    spvOptimizerSetMessageConsumer(optimizer, consume);
    will_return(consume, "--loop-fusion");
    assert_false(spvOptimizerRegisterPassFromFlag(optimizer, "--loop-fusion=3"));
    spvOptimizerRegisterSizePasses(optimizer);

    spv_binary result;
    will_return(consume, "target environment");
    assert_int_equal(spvOptimizerRun(optimizer, shader, COUNT(shader), &result, NULL),
                     SPV_ERROR_INTERNAL);
    assert_null(result);
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    spvOptimizerOptionsSetRunValidator(options, false);
    will_return(consume, "truncated");
    assert_int_equal(spvOptimizerRun(optimizer, shader, COUNT(shader) - 1, &result, options),
                     SPV_ERROR_INTERNAL);
    assert_int_equal(count_after_run(optimizer, options, OP_VARIABLE), 0);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_add_up_and_options_preserve),
        cmocka_unit_test(flags_can_preserve_the_interface),
        cmocka_unit_test(failures_reach_the_consumer_and_leave_the_optimizer_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
