#include "grammar/extended.h"

#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool spv_find_literal_mask(const char *set, uint32_t number, uint16_t *mask)
{
    *mask = 0;
    if (starts_with(set, "NonSemantic.") || starts_with(set, "SPV_AMD_"))
        return true;
    for (const spv_extended_set *known = spv_extended_sets; known->prefix[0]; known++) {
        if (starts_with(set, known->prefix) && number < known->count) {
            *mask = spv_literal_masks[known->first + number];
            return true;
        }
    }
    return false;
}
