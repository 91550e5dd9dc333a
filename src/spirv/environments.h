/* Target environments, such as vulkan1.1, and the versions of SPIR-V that they take. */
#ifndef HONE_SPIRV_ENVIRONMENTS_H
#define HONE_SPIRV_ENVIRONMENTS_H

#include "spirv/spirv.h"

typedef struct spv_environment {
    const char *name; /* NULL for one that is withdrawn */
    uint8_t minor;    /* of the newest SPIR-V that it takes */
} spv_environment;

#define SPV_NUM_ENVIRONMENTS 27
/* In the order of SPIRV-Tools' spv_target_env. */
extern const spv_environment spv_environments[SPV_NUM_ENVIRONMENTS];
/* Its index, or -1. */
int spv_find_environment(const char *name);
/* Fails if the module is newer than `newest`, unless that is 0. */
void spv_check_version(util_trap *trap, spv_words words, uint32_t newest);

#endif
