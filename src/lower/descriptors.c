/* Within a set, descriptors follow in the order of their bindings, but for arrays of unknown
 * length. Those come last and are interleaved, so that none can grow into another. */
#include "lower/descriptors.h"

#include <stdlib.h>

static int compare_resources(const void *a, const void *b)
{
    const lower_resource *x = *(const lower_resource *const *)a;
    const lower_resource *y = *(const lower_resource *const *)b;
    if (!x->count != !y->count)
        return x->count ? -1 : 1;
    if (x->set != y->set)
        return x->set < y->set ? -1 : 1;
    if (x->binding != y->binding)
        return x->binding < y->binding ? -1 : 1;
    return x < y ? -1 : 1;
}

const lower_descriptors *lower_lay_out_descriptors(const lower_shader *shader, uint32_t last_table,
                                                   uint32_t most_slots, unsigned pairs)
{
    util_arena *arena = shader->m->arena;
    const lower_resource *resources = shader->resources.data;
    uint32_t count = shader->resources.count;
    const lower_resource **sorted = UTIL_NEW_RAW(arena, const lower_resource *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = &resources[i];
    qsort(sorted, count, sizeof(const lower_resource *), compare_resources);

    lower_descriptors *places = UTIL_NEW_RAW(arena, lower_descriptors, count + 1);
    uint32_t *ends = UTIL_NEW(arena, uint32_t, last_table + 1);
    uint32_t *interleaved = UTIL_NEW(arena, uint32_t, last_table + 1);
    for (uint32_t i = 0; i < count; i++) {
        const lower_resource *r = sorted[i];
        uint32_t table = UTIL_MIN(r->set, last_table);
        uint32_t stride = 1 + (pairs >> r->kind & 1);
        uint64_t end = ends[table] + (uint64_t)UTIL_MAX(r->count, 1) * stride;
        if (end > most_slots)
            return NULL;
        places[r - resources] = (lower_descriptors){table, ends[table], stride};
        ends[table] = (uint32_t)end;
        interleaved[table] += r->count ? 0 : stride;
    }
    for (uint32_t i = 0; i < count; i++) {
        while (!resources[i].count && places[i].stride < interleaved[places[i].table])
            places[i].stride *= 2;
    }
    return places;
}
