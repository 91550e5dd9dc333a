/* Buffers, images and samplers, as entries of the shader's table. */
#include "lower/translate.h"

static uint32_t decoration_or(const lower_translator *t, const ir_inst *inst, uint32_t decoration,
                              uint32_t otherwise)
{
    const uint32_t *value = ir_decoration(t->m, inst, decoration);
    return value ? *value : otherwise;
}

static bool has_throughout(const lower_translator *t, const ir_inst *variable, const ir_type *type,
                           uint32_t decoration)
{
    if (ir_decoration(t->m, variable, decoration))
        return true;
    if (type->op != OP_TypeStruct)
        return false;
    uint64_t *has = util_bitset_new(t->b->scratch, type->count);
    uint32_t missing = type->count;
    ir_for_note(note, t->m, type->def) {
        const uint32_t *lits = ir_lits(note);
        if (note->op == OP_MemberDecorate && lits[1] == decoration && lits[0] < type->count &&
            !util_bit_test(has, lits[0])) {
            util_bit_set(has, lits[0]);
            missing--;
        }
    }
    return !missing;
}

static lower_resource_kind kind_of_resource(const lower_translator *t, const ir_inst *variable,
                                            const ir_type *type)
{
    switch (type->op) {
    case OP_TypeSampler: return LOWER_SAMPLER;
    case OP_TypeSampledImage: return LOWER_COMBINED_SAMPLER;
    case OP_TypeImage:
        if (ir_lits(type->def)[0] == SPV_Dim_SubpassData)
            return LOWER_INPUT_ATTACHMENT;
        return ir_lits(type->def)[4] == 2 ? LOWER_STORAGE_IMAGE : LOWER_SAMPLED_IMAGE;
    default: break;
    }
    if (variable->type->storage == SPV_StorageClass_UniformConstant || type->op != OP_TypeStruct)
        lower_refuse(t, type->lanes || type->op == OP_TypeStruct || type->op == OP_TypeMatrix
                            ? "uniforms outside a block"
                            : spv_op_name(type->op));
    return variable->type->storage == SPV_StorageClass_StorageBuffer ||
                   ir_decoration(t->m, type->def, SPV_Decoration_BufferBlock)
               ? LOWER_STORAGE_BUFFER
               : LOWER_UNIFORM_BUFFER;
}

void lower_add_resource(lower_translator *t, lower_variable *variable)
{
    const ir_inst *def = variable->def;
    lower_resource resource = {.variable = def,
                               .set = decoration_or(t, def, SPV_Decoration_DescriptorSet, 0),
                               .binding = decoration_or(t, def, SPV_Decoration_Binding, 0),
                               .count = 1};
    ir_type *type = def->type->element;
    for (; type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray; type = type->element)
        resource.count = (uint32_t)UTIL_MIN((uint64_t)resource.count * type->count, UINT32_MAX);
    resource.kind = kind_of_resource(t, def, type);
    if (type->op == OP_TypeStruct) {
        variable->space = resource.kind == LOWER_UNIFORM_BUFFER ? LOWER_UNIFORM : LOWER_BUFFER;
        variable->layout = LOWER_DECORATED;
        resource.size = lower_decorated_size(t, type);
    } else {
        variable->home = LOWER_IN_DESCRIPTORS;
        resource.format = type->op == OP_TypeImage ? ir_lits(type->def)[5] : 0;
    }
    /* Without Restrict another binding may write the same memory. */
    variable->is_read_only = has_throughout(t, def, type, SPV_Decoration_NonWritable) &&
                             has_throughout(t, def, type, SPV_Decoration_Restrict);
    variable->resource = t->shader->resources.count;
    UTIL_PUSH(t->b->arena, t->shader->resources, resource);
}
