/* Whether a module is raw. Every module that is optimized comes through here, so the bodies of
 * functions are looked at only where something cheaper gives a reason. */
#include "legalize/legalize.h"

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

bool legalize_may_be_hlsl(const ir_module *m)
{
    const ir_inst *source = source_of(m);
    uint32_t tool = m->generator >> 16;
    return source ? ir_lits(source)[0] == SPV_SourceLanguage_HLSL
                  : tool == GLSLANG || tool == SHADERC || tool == DXC;
}

/* OpenGL allows what find_vulkan_fault looks for, and has no sampler apart from its texture. */
static bool is_hlsl_for_vulkan(const ir_module *m)
{
    if (!legalize_may_be_hlsl(m))
        return false;
    ir_for_list(global, m->globals) {
        if (global->op == OP_TypeSampler)
            return true;
    }
    return source_of(m) != NULL;
}

/* Not even variable pointers allow one of these in a parameter or a variable. */
static bool points_at_uniform(const ir_type *type)
{
    return type->op == OP_TypePointer && type->storage == SPV_StorageClass_Uniform;
}

static bool holds_resource(const ir_inst *inst)
{
    return inst->op == OP_Variable &&
           (inst->block || inst->type->storage == SPV_StorageClass_Private) &&
           (inst->type->element->has_handle || points_at_uniform(inst->type->element));
}

bool legalize_misplaces_resources(const ir_module *m)
{
    bool found = false;
    ir_for_list(global, m->globals)
        found |= holds_resource(global);
    ir_for_func(func, m) {
        ir_for_list(local, func->locals)
            found |= holds_resource(local);
        ir_for_list(param, func->params)
            found |= points_at_uniform(param->type);
    }
    return found;
}

/* A descriptor is a handle, a block with offsets, or one array of those. */
static const char *find_vulkan_fault(const ir_module *m, const ir_inst *variable)
{
    const ir_type *type = variable->type->element;
    /* glslang splits a struct of resources into its members, and gives a number no buffer. */
    if (variable->type->storage == SPV_StorageClass_UniformConstant && type->is_plain)
        return "data in a global struct that also holds textures or samplers, which Vulkan "
               "cannot bind; move it into a cbuffer";
    type = legalize_is_array(type) ? type->element : type;
    if ((!legalize_is_array(type) && type->op != OP_TypeStruct) ||
        !transform_is_descriptor(m, variable))
        return NULL;
    if (legalize_is_array(type))
        return "an array of arrays of resources, which Vulkan cannot bind";
    if (type->has_handle)
        return "a struct of resources, which Vulkan cannot bind";
    return type->count && !ir_member_decoration(m, type, 0, SPV_Decoration_Offset)
               ? "a buffer without a layout"
               : NULL;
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

const char *legalize_find_fault(ir_module *m)
{
    if (legalize_misplaces_resources(m) && !ir_has_capability(m, SPV_Capability_BindlessTextureNV))
        return "a resource stays in a variable or a parameter";
    bool is_hlsl = is_hlsl_for_vulkan(m);
    const char *fault = NULL;
    for (const ir_inst *global = is_hlsl ? m->globals.first : NULL; global; global = global->next) {
        if (global->op == OP_Variable && (fault = find_vulkan_fault(m, global))) {
            const char *name = ir_name(m, global);
            return util_format(m->arena, "'%.200s' is %s", name ? name : "a member", fault);
        }
    }
    /* DXC validates its results, so a variable offset in one is meant for maintenance8. */
    bool checks_offsets = is_hlsl && m->generator >> 16 != DXC &&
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
