/* Where each resource's descriptors lie, and the operands that name them. */
#include "adreno/select.h"
#include "lower/descriptors.h"

#define MOST_SLOTS (1 << 24) /* of one set (tu_descriptor_set.h) */

void a6xx_lay_out_descriptors(a6xx_selector *sel)
{
    a6xx_shader *s = sel->s;
    unsigned pairs = 1u << LOWER_COMBINED_SAMPLER |
                     (s->gpu->has_narrow_storage ? 1u << LOWER_STORAGE_BUFFER : 0);
    const lower_descriptors *places =
        lower_lay_out_descriptors(s->source, s->gpu->descriptor_sets - 1u, MOST_SLOTS, pairs);
    if (!places)
        a6xx_refuse(sel, "room for over 16,777,216 descriptors in a set");
    for (uint32_t i = 0; i < s->source->resources.count; i++) {
        const lower_resource *r = &s->source->resources.data[i];
        a6xx_binding binding = {.set = r->set,
                                .binding = r->binding,
                                .kind = r->kind,
                                .base = places[i].table,
                                .slot = places[i].slot,
                                .stride = places[i].stride,
                                .count = r->count};
        UTIL_PUSH(s->arena, s->manifest->bindings, binding);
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
