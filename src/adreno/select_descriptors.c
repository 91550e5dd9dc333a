/* Where each resource's descriptors lie, and the operands that name them. */
#include "adreno/select.h"

#include <stdlib.h>

#define MOST_SLOTS (1 << 24) /* of one set (tu_descriptor_set.h) */
#define MOST_BASES 8

static int compare_bindings(const void *a, const void *b)
{
    const a6xx_binding *x = *(a6xx_binding *const *)a, *y = *(a6xx_binding *const *)b;
    if (x->set != y->set)
        return x->set < y->set ? -1 : 1;
    if (x->binding != y->binding)
        return x->binding < y->binding ? -1 : 1;
    return x < y ? -1 : 1;
}

static void take_slots(const a6xx_selector *sel, a6xx_binding *binding, uint32_t *next)
{
    uint64_t end = *next + (uint64_t)UTIL_MAX(binding->count, 1) * binding->stride;
    if (end > MOST_SLOTS)
        a6xx_refuse(sel, "room for over 16,777,216 descriptors in a set");
    binding->slot = *next;
    *next = (uint32_t)end;
}

/* Within a set, descriptors follow in the order of their bindings, but for arrays of unknown
 * length. Those come last and are interleaved, so that none can grow into another. */
void a6xx_lay_out_descriptors(a6xx_selector *sel)
{
    a6xx_shader *s = sel->s;
    uint32_t count = s->source->resources.count;
    a6xx_binding **sorted = UTIL_NEW_RAW(s->arena, a6xx_binding *, count + 1);
    UTIL_RESERVE(s->arena, s->manifest->bindings, count);
    for (uint32_t i = 0; i < count; i++) {
        const lower_resource *r = &s->source->resources.data[i];
        bool is_pair = r->kind == LOWER_COMBINED_SAMPLER ||
                       (r->kind == LOWER_STORAGE_BUFFER && s->gpu->has_narrow_storage);
        a6xx_binding binding = {.set = r->set,
                                .binding = r->binding,
                                .kind = r->kind,
                                .base = UTIL_MIN(r->set, s->gpu->descriptor_sets - 1u),
                                .stride = is_pair ? 2 : 1,
                                .count = r->count};
        UTIL_PUSH(s->arena, s->manifest->bindings, binding);
        sorted[i] = &UTIL_LAST(s->manifest->bindings);
    }
    qsort(sorted, count, sizeof(a6xx_binding *), compare_bindings);

    uint32_t sized_end[MOST_BASES] = {0}, end[MOST_BASES];
    for (uint32_t i = 0; i < count; i++) {
        if (sorted[i]->count)
            take_slots(sel, sorted[i], &sized_end[sorted[i]->base]);
    }
    memcpy(end, sized_end, sizeof end);
    for (uint32_t i = 0; i < count; i++) {
        if (!sorted[i]->count)
            take_slots(sel, sorted[i], &end[sorted[i]->base]);
    }
    for (uint32_t i = 0; i < count; i++) {
        a6xx_binding *binding = sorted[i];
        while (!binding->count && binding->stride < end[binding->base] - sized_end[binding->base])
            binding->stride *= 2;
    }
}

a6xx_operand a6xx_descriptor(a6xx_selector *sel, uint32_t resource, uint32_t element,
                             lower_src index, unsigned extra)
{
    const a6xx_binding *binding = &sel->s->manifest->bindings.data[resource];
    a6xx_operand slot = index.def ? a6xx_source(sel, index) : a6xx_immediate(0, false);
    slot = a6xx_with_constant(sel, A6XX_SHL_B, slot, (uint32_t)__builtin_ctz(binding->stride));
    return a6xx_with_constant(sel, A6XX_ADD_U, slot,
                              binding->slot + element * binding->stride + extra);
}

void a6xx_bind(const a6xx_selector *sel, a6xx_node *node, const lower_inst *inst, uint32_t resource)
{
    a6xx_inst_of(node)->base = sel->s->manifest->bindings.data[resource].base;
    a6xx_inst_of(node)->flags |= A6XX_BINDLESS;
    if (a6xx_inst_of(node)->src[2].count && (inst->flags & LOWER_NON_UNIFORM))
        a6xx_inst_of(node)->flags |= A6XX_NONUNIFORM;
    node->is_pinned |= a6xx_is_guarded(sel, inst);
}
