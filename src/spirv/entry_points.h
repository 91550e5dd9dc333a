/* A module's entry points, on its words. Damaged words are left for the reader to explain. */
#ifndef HONE_SPIRV_ENTRY_POINTS_H
#define HONE_SPIRV_ENTRY_POINTS_H

#include "spirv/spirv.h"

typedef struct spv_entry_point {
    const char *name;
    uint32_t model;
    size_t word; /* where its OpEntryPoint starts */
} spv_entry_point;

typedef UTIL_VEC(spv_entry_point) spv_entry_points;

spv_entry_points spv_list_entry_points(util_arena *arena, spv_words words);
/* A copy without the other entry points and their execution modes. */
spv_words spv_keep_entry_point(util_arena *arena, spv_words words, size_t word);

#endif
