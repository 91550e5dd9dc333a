/* SPIRV-Tools' C optimizer API over the same steps as hone-spirv-opt. */
#include "compat/compat.h"
#include "spirv/environments.h"

#include <hone/spirv-tools/libspirv.h>
#include <stdlib.h>

struct spv_optimizer_t {
    hone_context *context;
    util_arena arena; /* of the steps */
    compat_steps steps;
    uint32_t max_version;
    spv_message_consumer consumer;
    bool lost_recipe; /* to a lack of memory, which its function had no way to report */
};

struct spv_optimizer_options_t {
    compat_settings settings;
};

struct spv_validator_options_t {
    bool before_legalization, logical_pointer, store_struct;
};

const char *spvSoftwareVersionString(void)
{
    return API_VERSION;
}

const char *spvSoftwareVersionDetailsString(void)
{
    return "hone " API_VERSION;
}

bool spvParseTargetEnv(const char *name, spv_target_env *env)
{
    int index = name ? spv_find_environment(name) : -1;
    if (env)
        *env = index < 0 ? SPV_ENV_UNIVERSAL_1_0 : (spv_target_env)index;
    return index >= 0;
}

spv_optimizer_t *spvOptimizerCreate(spv_target_env env)
{
    spv_optimizer_t *optimizer = calloc(1, sizeof *optimizer);
    if (!optimizer || !(optimizer->context = hone_context_create())) {
        free(optimizer);
        return NULL;
    }
    util_arena_init(&optimizer->arena, util_system_allocator(), &optimizer->context->trap);
    if ((unsigned)env < SPV_NUM_ENVIRONMENTS)
        optimizer->max_version = SPV_VERSION(1, spv_environments[env].minor);
    return optimizer;
}

void spvOptimizerDestroy(spv_optimizer_t *optimizer)
{
    if (!optimizer)
        return;
    util_arena_destroy(&optimizer->arena);
    hone_context_destroy(optimizer->context);
    free(optimizer);
}

void spvOptimizerSetMessageConsumer(spv_optimizer_t *optimizer, spv_message_consumer consumer)
{
    optimizer->consumer = consumer;
}

static void tell(const spv_optimizer_t *optimizer, spv_message_level_t level, const char *message)
{
    if (optimizer->consumer)
        optimizer->consumer(level, "", &(spv_position_t){0}, message);
}

static void warn(void *optimizer, const char *message)
{
    tell(optimizer, SPV_MSG_WARNING, message);
}

bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t *optimizer, const char *flag)
{
    if (setjmp(optimizer->context->trap.jump) != 0) {
        tell(optimizer, SPV_MSG_ERROR, optimizer->context->trap.message);
        return false;
    }
    compat_add_step(&optimizer->arena, &optimizer->steps, flag ? flag : "");
    return true;
}

static bool register_flags(spv_optimizer_t *optimizer, const char **flags, size_t count,
                           bool preserve_interface)
{
    for (size_t i = 0; i < count; i++) {
        if (!spvOptimizerRegisterPassFromFlag(optimizer, flags[i]))
            return false;
        UTIL_LAST(optimizer->steps).preserve_interface = preserve_interface;
    }
    return true;
}

bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t *optimizer, const char **flags,
                                         size_t count)
{
    return register_flags(optimizer, flags, count, false);
}

bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t *optimizer,
                                                                    const char **flags,
                                                                    size_t count)
{
    return register_flags(optimizer, flags, count, true);
}

void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t *optimizer)
{
    optimizer->lost_recipe |= !spvOptimizerRegisterPassFromFlag(optimizer, "--legalize-hlsl");
}

void spvOptimizerRegisterPerformancePasses(spv_optimizer_t *optimizer)
{
    optimizer->lost_recipe |= !spvOptimizerRegisterPassFromFlag(optimizer, "-O");
}

void spvOptimizerRegisterSizePasses(spv_optimizer_t *optimizer)
{
    optimizer->lost_recipe |= !spvOptimizerRegisterPassFromFlag(optimizer, "-Os");
}

static spv_binary run(spv_optimizer_t *optimizer, const uint32_t *words, size_t word_count,
                      spv_optimizer_options options)
{
    compat_settings settings = options ? options->settings : (compat_settings){0};
    settings.max_version = optimizer->max_version;
    settings.warn = warn;
    settings.user = optimizer;
    size_t size = UTIL_MIN(word_count, SPV_MAX_BYTES) * sizeof *words;
    spv_words result = compat_run(optimizer->context, &settings, optimizer->steps, words, size);

    size = result.count * sizeof *words;
    spv_binary binary = optimizer->lost_recipe ? NULL : malloc(sizeof *binary + size);
    if (!binary)
        util_fail(&optimizer->context->trap, HONE_ERROR_MEMORY, "out of memory");
    *binary = (spv_binary_t){memcpy(binary + 1, result.data, size), result.count};
    return binary;
}

spv_result_t spvOptimizerRun(spv_optimizer_t *optimizer, const uint32_t *words, size_t word_count,
                             spv_binary *result, spv_optimizer_options options)
{
    if (result)
        *result = NULL;
    if (!optimizer || !result || (!words && word_count))
        return SPV_ERROR_INVALID_POINTER;
    /* SPIRV-Tools gives this one status for every failure of a run. */
    if (setjmp(optimizer->context->trap.jump) != 0) {
        tell(optimizer, SPV_MSG_ERROR, optimizer->context->trap.message);
        return SPV_ERROR_INTERNAL;
    }
    *result = run(optimizer, words, word_count, options);
    return SPV_SUCCESS;
}

void spvBinaryDestroy(spv_binary binary)
{
    free(binary);
}

spv_optimizer_options spvOptimizerOptionsCreate(void)
{
    return calloc(1, sizeof(struct spv_optimizer_options_t));
}

void spvOptimizerOptionsDestroy(spv_optimizer_options options)
{
    free(options);
}

void spvOptimizerOptionsSetRunValidator(spv_optimizer_options options, bool value)
{
    options->settings.skip_validation = !value;
}

void spvOptimizerOptionsSetValidatorOptions(spv_optimizer_options options,
                                            spv_validator_options value)
{
    options->settings.allow_loose_types =
        value->before_legalization || value->logical_pointer || value->store_struct;
}

void spvOptimizerOptionsSetMaxIdBound(spv_optimizer_options options, uint32_t value)
{
    options->settings.max_id_bound = value;
}

void spvOptimizerOptionsSetPreserveBindings(spv_optimizer_options options, bool value)
{
    options->settings.preserve_bindings = value;
}

void spvOptimizerOptionsSetPreserveSpecConstants(spv_optimizer_options options, bool value)
{
    options->settings.preserve_spec_constants = value;
}

spv_validator_options spvValidatorOptionsCreate(void)
{
    return calloc(1, sizeof(struct spv_validator_options_t));
}

void spvValidatorOptionsDestroy(spv_validator_options options)
{
    free(options);
}

void spvValidatorOptionsSetBeforeHlslLegalization(spv_validator_options options, bool value)
{
    options->before_legalization = value;
}

void spvValidatorOptionsSetRelaxLogicalPointer(spv_validator_options options, bool value)
{
    options->logical_pointer = value;
}

void spvValidatorOptionsSetRelaxStoreStruct(spv_validator_options options, bool value)
{
    options->store_struct = value;
}

void spvValidatorOptionsSetUniversalLimit(spv_validator_options options, spv_validator_limit limit,
                                          uint32_t value)
{
    (void)options, (void)limit, (void)value;
}

#define ALWAYS_RELAXED(name)                                                                       \
    void spvValidatorOptionsSet##name(spv_validator_options options, bool value)                   \
    {                                                                                              \
        (void)options;                                                                             \
        (void)value;                                                                               \
    }

ALWAYS_RELAXED(RelaxBlockLayout)
ALWAYS_RELAXED(UniformBufferStandardLayout)
ALWAYS_RELAXED(ScalarBlockLayout)
ALWAYS_RELAXED(WorkgroupScalarBlockLayout)
ALWAYS_RELAXED(SkipBlockLayout)
ALWAYS_RELAXED(AllowLocalSizeId)
ALWAYS_RELAXED(AllowOffsetTextureOperand)
ALWAYS_RELAXED(AllowVulkan32BitBitwise)
ALWAYS_RELAXED(FriendlyNames)
