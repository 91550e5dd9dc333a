#include "spirv/environments.h"

/* clang-format off */
const spv_environment spv_environments[SPV_NUM_ENVIRONMENTS] = {
    {"spv1.0", 0}, {"vulkan1.0", 0}, {"spv1.1", 1}, {"opencl2.1", 0}, {"opencl2.2", 2},
    {"opengl4.0", 0}, {"opengl4.1", 0}, {"opengl4.2", 0}, {"opengl4.3", 0}, {"opengl4.5", 0},
    {"spv1.2", 2}, {"opencl1.2", 0}, {"opencl1.2embedded", 0}, {"opencl2.0", 0},
    {"opencl2.0embedded", 0}, {"opencl2.1embedded", 0}, {"opencl2.2embedded", 2}, {"spv1.3", 3},
    {"vulkan1.1", 3}, {NULL, 0}, {"spv1.4", 4}, {"vulkan1.1spv1.4", 4}, {"spv1.5", 5},
    {"vulkan1.2", 5}, {"spv1.6", 6}, {"vulkan1.3", 6}, {"vulkan1.4", 6},
};
/* clang-format on */

int spv_find_environment(const char *name)
{
    for (int i = 0; i < SPV_NUM_ENVIRONMENTS; i++) {
        if (spv_environments[i].name && !strcmp(name, spv_environments[i].name))
            return i;
    }
    return -1;
}

void spv_check_version(util_trap *trap, spv_words words, uint32_t newest)
{
    uint32_t version = words.data[1];
    if (newest && version > newest && version <= SPV_VERSION(1, 6))
        util_fail(trap, HONE_ERROR_INPUT,
                  "word 1: the module is SPIR-V 1.%u, but the target environment stops at 1.%u",
                  (unsigned)(version >> 8 & 0xff), (unsigned)(newest >> 8 & 0xff));
}
