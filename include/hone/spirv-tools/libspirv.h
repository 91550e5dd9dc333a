/* What libhone-spirv-tools has of SPIRV-Tools' C API: the optimizer. The names, values and layouts
 * are that API's, so a program may be compiled with this header or with SPIRV-Tools' own. */
#ifndef HONE_SPIRV_TOOLS_LIBSPIRV_H
#define HONE_SPIRV_TOOLS_LIBSPIRV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* As in SPIRV-Tools, every run that fails gives SPV_ERROR_INTERNAL. The others are for programs
 * that name them. */
/* clang-format off */
typedef enum spv_result_t {
    SPV_SUCCESS = 0, SPV_UNSUPPORTED = 1, SPV_END_OF_STREAM = 2, SPV_WARNING = 3,
    SPV_FAILED_MATCH = 4, SPV_REQUESTED_TERMINATION = 5,
    SPV_ERROR_INTERNAL = -1, SPV_ERROR_OUT_OF_MEMORY = -2, SPV_ERROR_INVALID_POINTER = -3,
    SPV_ERROR_INVALID_BINARY = -4, SPV_ERROR_INVALID_TEXT = -5, SPV_ERROR_INVALID_TABLE = -6,
    SPV_ERROR_INVALID_VALUE = -7, SPV_ERROR_INVALID_DIAGNOSTIC = -8, SPV_ERROR_INVALID_LOOKUP = -9,
    SPV_ERROR_INVALID_ID = -10, SPV_ERROR_INVALID_CFG = -11, SPV_ERROR_INVALID_LAYOUT = -12,
    SPV_ERROR_INVALID_CAPABILITY = -13, SPV_ERROR_INVALID_DATA = -14,
    SPV_ERROR_MISSING_EXTENSION = -15, SPV_ERROR_WRONG_VERSION = -16
} spv_result_t;
/* clang-format on */

typedef enum spv_message_level_t {
    SPV_MSG_FATAL,
    SPV_MSG_INTERNAL_ERROR,
    SPV_MSG_ERROR,
    SPV_MSG_WARNING,
    SPV_MSG_INFO,
    SPV_MSG_DEBUG
} spv_message_level_t;

/* clang-format off */
typedef enum spv_target_env {
    SPV_ENV_UNIVERSAL_1_0 = 0, SPV_ENV_UNIVERSAL_1_1 = 2, SPV_ENV_UNIVERSAL_1_2 = 10,
    SPV_ENV_UNIVERSAL_1_3 = 17, SPV_ENV_UNIVERSAL_1_4 = 20, SPV_ENV_UNIVERSAL_1_5 = 22,
    SPV_ENV_UNIVERSAL_1_6 = 24,
    SPV_ENV_VULKAN_1_0 = 1, SPV_ENV_VULKAN_1_1 = 18, SPV_ENV_VULKAN_1_1_SPIRV_1_4 = 21,
    SPV_ENV_VULKAN_1_2 = 23, SPV_ENV_VULKAN_1_3 = 25, SPV_ENV_VULKAN_1_4 = 26,
    SPV_ENV_OPENGL_4_0 = 5, SPV_ENV_OPENGL_4_1 = 6, SPV_ENV_OPENGL_4_2 = 7, SPV_ENV_OPENGL_4_3 = 8,
    SPV_ENV_OPENGL_4_5 = 9,
    SPV_ENV_OPENCL_1_2 = 11, SPV_ENV_OPENCL_2_0 = 13, SPV_ENV_OPENCL_2_1 = 3,
    SPV_ENV_OPENCL_2_2 = 4, SPV_ENV_OPENCL_EMBEDDED_1_2 = 12, SPV_ENV_OPENCL_EMBEDDED_2_0 = 14,
    SPV_ENV_OPENCL_EMBEDDED_2_1 = 15, SPV_ENV_OPENCL_EMBEDDED_2_2 = 16
} spv_target_env;
/* clang-format on */

typedef enum spv_validator_limit {
    spv_validator_limit_max_struct_members,
    spv_validator_limit_max_struct_depth,
    spv_validator_limit_max_local_variables,
    spv_validator_limit_max_global_variables,
    spv_validator_limit_max_switch_branches,
    spv_validator_limit_max_function_args,
    spv_validator_limit_max_control_flow_nesting_depth,
    spv_validator_limit_max_access_chain_indexes,
    spv_validator_limit_max_id_bound
} spv_validator_limit;

typedef struct spv_binary_t {
    uint32_t *code;
    size_t wordCount;
} spv_binary_t, *spv_binary;

/* Always zero: a message's text names the word. */
typedef struct spv_position_t {
    size_t line, column, index;
} spv_position_t;

typedef struct spv_optimizer_t spv_optimizer_t;
typedef struct spv_optimizer_options_t *spv_optimizer_options;
typedef struct spv_validator_options_t *spv_validator_options;
typedef void (*spv_message_consumer)(spv_message_level_t level, const char *source,
                                     const spv_position_t *position, const char *message);

const char *spvSoftwareVersionString(void);
const char *spvSoftwareVersionDetailsString(void);
/* On failure `*env` is SPV_ENV_UNIVERSAL_1_0. */
bool spvParseTargetEnv(const char *name, spv_target_env *env);

/* One thread may use an optimizer at a time. NULL if memory ran out. */
spv_optimizer_t *spvOptimizerCreate(spv_target_env env);
void spvOptimizerDestroy(spv_optimizer_t *optimizer);
void spvOptimizerSetMessageConsumer(spv_optimizer_t *optimizer, spv_message_consumer consumer);
void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t *optimizer);
void spvOptimizerRegisterPerformancePasses(spv_optimizer_t *optimizer);
void spvOptimizerRegisterSizePasses(spv_optimizer_t *optimizer);
/* These return false, and tell the consumer, at the first flag that names no pass of hone's. */
bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t *optimizer, const char *flag);
bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t *optimizer, const char **flags,
                                         size_t count);
bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t *optimizer,
                                                                    const char **flags,
                                                                    size_t count);
/* `options` may be NULL. Free the result with spvBinaryDestroy; on failure it is NULL. */
spv_result_t spvOptimizerRun(spv_optimizer_t *optimizer, const uint32_t *words, size_t word_count,
                             spv_binary *result, spv_optimizer_options options);
void spvBinaryDestroy(spv_binary binary);

spv_optimizer_options spvOptimizerOptionsCreate(void);
void spvOptimizerOptionsDestroy(spv_optimizer_options options);
void spvOptimizerOptionsSetRunValidator(spv_optimizer_options options, bool value);
void spvOptimizerOptionsSetValidatorOptions(spv_optimizer_options options,
                                            spv_validator_options value);
void spvOptimizerOptionsSetMaxIdBound(spv_optimizer_options options, uint32_t value);
void spvOptimizerOptionsSetPreserveBindings(spv_optimizer_options options, bool value);
void spvOptimizerOptionsSetPreserveSpecConstants(spv_optimizer_options options, bool value);

spv_validator_options spvValidatorOptionsCreate(void);
void spvValidatorOptionsDestroy(spv_validator_options options);
void spvValidatorOptionsSetBeforeHlslLegalization(spv_validator_options options, bool value);
void spvValidatorOptionsSetRelaxLogicalPointer(spv_validator_options options, bool value);
void spvValidatorOptionsSetRelaxStoreStruct(spv_validator_options options, bool value);
/* These relax checks that hone does not make. */
void spvValidatorOptionsSetRelaxBlockLayout(spv_validator_options options, bool value);
void spvValidatorOptionsSetUniformBufferStandardLayout(spv_validator_options options, bool value);
void spvValidatorOptionsSetScalarBlockLayout(spv_validator_options options, bool value);
void spvValidatorOptionsSetWorkgroupScalarBlockLayout(spv_validator_options options, bool value);
void spvValidatorOptionsSetSkipBlockLayout(spv_validator_options options, bool value);
void spvValidatorOptionsSetAllowLocalSizeId(spv_validator_options options, bool value);
void spvValidatorOptionsSetAllowOffsetTextureOperand(spv_validator_options options, bool value);
void spvValidatorOptionsSetAllowVulkan32BitBitwise(spv_validator_options options, bool value);
void spvValidatorOptionsSetFriendlyNames(spv_validator_options options, bool value);
/* No effect. hone's limit on nesting is fixed, spvOptimizerOptionsSetMaxIdBound sets that on ids,
 * and it checks no other. */
void spvValidatorOptionsSetUniversalLimit(spv_validator_options options, spv_validator_limit limit,
                                          uint32_t value);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
