/* --legalize-hlsl. HLSL lets a program keep resources in variables and structs and pass them
 * around, and front ends leave it to the optimizer to find which one each access means. Inlining,
 * unrolling and promotion settle nearly all of that; handles.h settles the rest. */
#include "compat/passes.h"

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

bool compat_misplaces_resources(const ir_module *m)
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

void compat_allow_inlining(compat_pass *pass)
{
    ir_for_func(func, pass->m) {
        ir_lits(func->def)[0] &= ~(uint32_t)SPV_FunctionControl_DontInline;
    }
    compat_wrap_kills(pass);
}

/* glslang leaves this out on the counter of a structured buffer that is passed to a function. */
static void add_counter_offsets(ir_module *m)
{
    ir_for_list(global, m->globals) {
        const ir_type *type = compat_is_descriptor(m, global) ? global->type->element : NULL;
        if (type && type->op == OP_TypeStruct && type->count == 1 &&
            ir_member_type(m, type, 0)->kind == IR_INT &&
            !ir_member_decoration(m, type, 0, SPV_Decoration_Offset))
            ir_add_note(m, type->def,
                        ir_make(m, OP_MemberDecorate, NULL, 1, &type->def, 3,
                                (uint32_t[]){0, SPV_Decoration_Offset, 0}));
    }
}

typedef struct offsets {
    const ir_module *m;
    bool has_variable;
} offsets;

/* Vulkan takes a variable texel offset on gathers alone. */
static void declare_constant_offset(void *user, ir_inst *inst)
{
    offsets *o = user;
    bool samples =
        (inst->op >= OP_ImageSampleImplicitLod && inst->op <= OP_ImageDrefGather) ||
        (inst->op >= OP_ImageSparseSampleImplicitLod && inst->op <= OP_ImageSparseDrefGather);
    uint32_t mask = samples && inst->num_lits ? ir_lits(inst)[0] : 0;
    if (!(mask & SPV_ImageOperands_Offset) || (mask & SPV_ImageOperands_ConstOffset))
        return;
    unsigned arg = spv_ops[inst->op].leading_ids + !!(mask & SPV_ImageOperands_Bias) +
                   !!(mask & SPV_ImageOperands_Lod) + 2 * !!(mask & SPV_ImageOperands_Grad);
    bool gathers = inst->op == OP_ImageGather || inst->op == OP_ImageDrefGather ||
                   inst->op == OP_ImageSparseGather || inst->op == OP_ImageSparseDrefGather;
    if (ir_is_const(ir_arg(o->m, inst, arg)))
        ir_lits(inst)[0] ^= SPV_ImageOperands_Offset | SPV_ImageOperands_ConstOffset;
    else
        o->has_variable |= !gathers;
}

static void declare_constant_offsets(const compat_pass *pass)
{
    offsets o = {.m = pass->m};
    compat_visit_module(pass->m, declare_constant_offset, &o);
    if (o.has_variable)
        compat_warn(pass,
                    "a texel offset is not constant, which Vulkan takes only with "
                    "maintenance8; if it follows from a loop's counter, mark the loop [unroll]");
}

void compat_legalize(compat_pass *pass)
{
    pass->options.inline_eagerly = pass->options.unroll_hinted = true;
    if (compat_misplaces_resources(pass->m))
        compat_allow_inlining(pass);
    compat_load_operands(pass);
    compat_optimize(pass, COMPAT_ALL_PASSES);

    spv_words simplified = compat_write(pass);
    compat_load(pass, simplified);
    const char *obstacle = compat_trace_handles(pass);
    if (obstacle) {
        compat_warn(pass, "the result is not valid for Vulkan: %s", obstacle);
        compat_load(pass, simplified);
    }
    compat_restore_operands(pass);
    compat_flatten_resource_arrays(pass);
    compat_place_interlocks(pass);
    spv_words legal = compat_write(pass);
    if (legal.count != simplified.count ||
        memcmp(legal.data, simplified.data, legal.count * sizeof *legal.data) != 0) {
        compat_load(pass, legal);
        compat_optimize(pass, COMPAT_ALL_PASSES);
    }
    declare_constant_offsets(pass);
    add_counter_offsets(pass->m);
}
