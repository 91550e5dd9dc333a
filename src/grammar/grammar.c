#include "grammar/grammar.h"

#include <stddef.h>

const spv_enumerant *spv_find_enumerant(unsigned kind, uint32_t value)
{
    const spv_enum *info = &spv_enums[kind - SPV_KIND_FIRST_ENUM];
    const spv_enumerant *sorted = spv_enumerants + info->first;
    /* The early values of most kinds are dense, or nearly so. */
    uint32_t low = 0, high = value < info->count ? value + 1 : info->count;
    for (uint32_t probe = high - 1; low < high; probe = (low + high) / 2) {
        if (sorted[probe].value == value)
            return &sorted[probe];
        if (sorted[probe].value < value)
            low = probe + 1;
        else
            high = probe;
    }
    return NULL;
}

const char *spv_enumerant_name(unsigned kind, uint32_t value)
{
    const spv_enumerant *enumerant = spv_find_enumerant(kind, value);
    return enumerant ? spv_names + enumerant->name : "unknown";
}
