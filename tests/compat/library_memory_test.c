/* The library with SPIRV-Tools' API, with each allocation failing in turn. That API takes no
 * allocator, so the linker sends libc's functions here. */
#include "unit/api_module.h"

#include <hone/spirv-tools/libspirv.h>

static unsigned requests, live, refused_request, errors;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void *__real_malloc(size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *memory);

void *__wrap_malloc(size_t size)
{
    if (++requests == refused_request)
        return NULL;
    live++;
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *memory = __wrap_malloc(count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void __wrap_free(void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void count_error(spv_message_level_t level, const char *source,
                        const spv_position_t *position, const char *message)
{
    (void)source, (void)position;
    assert_int_equal(level, SPV_MSG_ERROR);
    assert_non_null(strstr(message, "out of memory"));
    errors++;
}

/* Each call that fails is made again. The caller destroys the result. */
static spv_binary run_passes(module input)
{
    static const char *const flags[] = {"--set-spec-const-default-value=7:2",
                                        "--relax-float-ops",
                                        "--legalize-hlsl",
                                        "--convert-relaxed-to-half",
                                        "-Os",
                                        "--trim-capabilities",
                                        "--canonicalize-ids"};
    spv_optimizer_t *optimizer;
    while (!(optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_1)))
        errors++;
    spvOptimizerSetMessageConsumer(optimizer, count_error);
    for (size_t i = 0; i < sizeof flags / sizeof *flags;)
        i += spvOptimizerRegisterPassFromFlag(optimizer, flags[i]);
    spv_binary result;
    while (spvOptimizerRun(optimizer, input.words, input.size / 4, &result, NULL) != SPV_SUCCESS)
        assert_null(result);
    spvOptimizerDestroy(optimizer);
    return result;
}

static void each_failure_is_reported_once_and_leaks_nothing(void **state)
{
    (void)state;
    module input = make_module(1000);
    requests = 0;
    spv_binary expected = run_passes(input);
    const unsigned count = requests, live_before = live;
    assert_true(count > 8);
    for (refused_request = 1; refused_request <= count; refused_request++) {
        requests = errors = 0;
        spv_binary result = run_passes(input);
        assert_int_equal(errors, 1);
        assert_int_equal(result->wordCount, expected->wordCount);
        assert_memory_equal(result->code, expected->code, 4 * result->wordCount);
        spvBinaryDestroy(result);
        assert_int_equal(live, live_before);
    }
    spvBinaryDestroy(expected);
    free_module(input);
}

/* Its function returns nothing, so the run must not pass for one that optimized. */
static void a_recipe_that_was_lost_fails_the_run(void **state)
{
    (void)state;
    refused_request = 0;
    module input = make_module(1);
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_1);
    refused_request = requests + 1;
    spvOptimizerRegisterPerformancePasses(optimizer);
    spv_binary result;
    assert_int_equal(spvOptimizerRun(optimizer, input.words, input.size / 4, &result, NULL),
                     SPV_ERROR_INTERNAL);
    spvOptimizerDestroy(optimizer);
    free_module(input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_is_reported_once_and_leaks_nothing),
        cmocka_unit_test(a_recipe_that_was_lost_fails_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
