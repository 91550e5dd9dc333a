/* Whether a module is raw. Every module that is optimized comes through here, so the bodies of
 * functions are looked at only where something cheaper gives a reason. */
#include "legalize/legalize.h"

#define IMAGE_SAMPLED 4 /* among the literals of OpTypeImage */

/* From the registry of generators in SPIRV-Headers' spir-v.xml. */
enum {
    GLSLANG = 8,
    SHADERC = 13,
    DXC = 14
};

static const ir_inst *source_of(const ir_module *m)
{
    ir_for_list(inst, m->sources) {
        if (inst->op == OP_Source)
            return inst;
    }
    return NULL;
}

bool legalize_is_from_front_end(const ir_module *m)
{
    uint32_t tool = m->generator >> 16;
    return tool == GLSLANG || tool == SHADERC || tool == DXC;
}

bool legalize_may_be_hlsl(const ir_module *m)
{
    const ir_inst *source = source_of(m);
    return source ? ir_lits(source)[0] == SPV_SourceLanguage_HLSL : legalize_is_from_front_end(m);
}

bool legalize_names_language(const ir_module *m)
{
    return source_of(m) != NULL;
}

/* OpenGL has no sampler or texture apart from the other. */
static bool is_for_vulkan(const ir_module *m)
{
    ir_for_list(global, m->globals) {
        const ir_type *held = global->op == OP_TypePointer ? global->type->element : NULL;
        if (held && (held->op == OP_TypeSampler ||
                     (held->op == OP_TypeImage && ir_lits(held->def)[IMAGE_SAMPLED] == 1)))
            return true;
    }
    return false;
}

/* Not even variable pointers allow one into Uniform in a parameter or a variable. */
static bool points_at_buffer(const ir_module *m, const ir_type *type)
{
    if (type->op != OP_TypePointer || type->storage != SPV_StorageClass_StorageBuffer)
        return type->op == OP_TypePointer && type->storage == SPV_StorageClass_Uniform;
    return !ir_has_capability(m, SPV_Capability_VariablePointersStorageBuffer) &&
           !ir_has_capability(m, SPV_Capability_VariablePointers) && legalize_may_be_hlsl(m);
}

static bool holds_resource(const ir_module *m, const ir_inst *inst)
{
    return inst->op == OP_Variable &&
           (inst->block || inst->type->storage == SPV_StorageClass_Private) &&
           (inst->type->element->has_handle || points_at_buffer(m, inst->type->element));
}

bool legalize_misplaces_resources(const ir_module *m)
{
    bool found = false;
    ir_for_list(global, m->globals)
        found |= holds_resource(m, global);
    ir_for_func(func, m) {
        ir_for_list(local, func->locals)
            found |= holds_resource(m, local);
        ir_for_list(param, func->params)
            found |= points_at_buffer(m, param->type);
    }
    return found;
}

/* A descriptor is a handle, a block with offsets, or one array of those. OpenGL allows more. */
static const char *find_fault_of(const ir_module *m, const ir_inst *variable, bool is_strict)
{
    const ir_type *type = variable->type->element;
    bool is_buffer = variable->type->storage != SPV_StorageClass_UniformConstant;
    /* glslang splits a struct of resources into its members, and gives a number no buffer. */
    if (is_strict && !is_buffer && type->is_plain)
        return "data in a global struct that also holds textures or samplers, which Vulkan "
               "cannot bind; move it into a cbuffer";
    type = legalize_is_array(type) ? type->element : type;
    if (is_strict && legalize_is_array(type) && transform_is_descriptor(m, variable))
        return "an array of arrays of resources, which Vulkan cannot bind";
    if (is_strict && type->op == OP_TypeStruct && type->has_handle)
        return "a struct of resources, which Vulkan cannot bind";
    if (is_buffer && type->op == OP_TypeStruct && type->count == 1 &&
        transform_is_descriptor(m, variable) &&
        !ir_member_decoration(m, type, 0, SPV_Decoration_Offset))
        return "a buffer without a layout";
    return NULL;
}

static const char *find_fault_in(const ir_module *m, const ir_block *block, bool checks_offsets)
{
    ir_for_inst(inst, block) {
        if (checks_offsets && inst->num_lits && legalize_has_illegal_offset(inst))
            return "a texel offset is not constant";
        if (!legalize_interpolates(inst) && inst->op != OP_ImageTexelPointer)
            continue;
        const ir_type *operand = ir_arg(m, inst, 0)->type;
        if (!ir_is_pointer(operand) || operand->storage == SPV_StorageClass_Function ||
            operand->storage == SPV_StorageClass_Private)
            return "an interpolation or an image atomic is not given a global";
    }
    return NULL;
}

const char *legalize_find_fault(ir_module *m, bool allows_offsets)
{
    if (legalize_misplaces_resources(m) && !ir_has_capability(m, SPV_Capability_BindlessTextureNV))
        return "a resource stays in a variable or a parameter";
    bool is_hlsl = legalize_may_be_hlsl(m),
         is_strict = is_hlsl && (source_of(m) || is_for_vulkan(m));
    const char *fault = NULL;
    for (const ir_inst *global = is_hlsl ? m->globals.first : NULL; global; global = global->next) {
        if (global->op == OP_Variable && (fault = find_fault_of(m, global, is_strict))) {
            const char *name = ir_name(m, global);
            return util_format(m->arena, "'%.200s' is %s", name ? name : "a member", fault);
        }
    }
    /* DXC validates its results, so a variable offset in one is meant for maintenance8. */
    bool checks_offsets = is_strict && !allows_offsets && m->generator >> 16 != DXC &&
                          ir_has_capability(m, SPV_Capability_ImageGatherExtended);
    if (!checks_offsets && !m->has_loaded_operands &&
        !ir_has_capability(m, SPV_Capability_InterpolationFunction))
        return NULL;
    ir_for_func(func, m) {
        ir_for_block(block, func)
            fault = fault ? fault : find_fault_in(m, block, checks_offsets);
    }
    return fault;
}
