/* OpImageTexelPointer and the InterpolateAt instructions need a pointer to a global, and HLSL gives
 * them a local copy. A pointer would pin that copy in memory, so while the optimizer runs they take
 * its value, which it can follow back to the load of the global. */
#include "legalize/legalize.h"

static bool wants_global(const ir_inst *inst)
{
    return inst->op == OP_ImageTexelPointer || legalize_interpolates(inst);
}

static void load_operand(void *user, ir_block *block, ir_inst *inst)
{
    ir_module *m = user;
    const ir_type *first = inst->num_args ? ir_arg(m, inst, 0)->type : NULL;
    bool is_local =
        first && first->op == OP_TypePointer && first->element->op != OP_TypeVoid &&
        (first->storage == SPV_StorageClass_Function || first->storage == SPV_StorageClass_Private);
    if (is_local && wants_global(inst))
        ir_set_arg(inst, 0, opt_append_load(m, block, inst->loc, ir_arg(m, inst, 0)));
    if (is_local && inst->op == OP_CopyMemory && first->element->has_handle &&
        ir_arg(m, inst, 1)->type->element) {
        ir_inst *value = opt_append_load(m, block, inst->loc, ir_arg(m, inst, 1));
        opt_append_store(m, block, inst->loc, ir_arg(m, inst, 0), value);
    } else {
        ir_append(block, inst);
    }
}

void legalize_load_operands(transform_context *pass)
{
    pass->m->has_loaded_operands = true;
    transform_rewrite_bodies(pass->m, load_operand, pass->m);
}

/* The pointer that the value was loaded from, if that memory cannot have changed since. */
static ir_inst *source_of(const ir_module *m, const ir_inst *value)
{
    ir_inst *pointer = value->op == OP_Load ? ir_arg(m, value, 0) : NULL;
    bool is_fixed = pointer && pointer->type->op == OP_TypePointer &&
                    (pointer->type->storage == SPV_StorageClass_Input ||
                     pointer->type->storage == SPV_StorageClass_UniformConstant);
    return is_fixed ? pointer : NULL;
}

static ir_inst *pointer_to(ir_module *m, ir_block *block, const ir_inst *value)
{
    ir_inst *base = value->op == OP_CompositeExtract ? source_of(m, ir_arg(m, value, 0)) : NULL;
    if (!base)
        return source_of(m, value);
    ir_type *type = ir_type_pointer(m, base->type->storage, value->type);
    ir_inst *chain = ir_new(m, OP_AccessChain, type, 1u + value->num_lits, 0);
    ir_set_arg(chain, 0, base);
    for (unsigned i = 0; i < value->num_lits; i++)
        ir_set_arg(chain, 1 + i, ir_const_uint(m, ir_lits(value)[i]));
    return ir_append(block, chain);
}

/* A swizzle has no pointer, so its vectors are interpolated whole. */
static bool interpolate_before_shuffle(ir_module *m, ir_block *block, const ir_inst *inst)
{
    const ir_inst *shuffle = ir_arg(m, inst, 0);
    if (!legalize_interpolates(inst) || shuffle->op != OP_VectorShuffle ||
        shuffle->type != inst->type)
        return false;
    ir_inst *result = ir_clone(m, shuffle);
    for (unsigned i = 0; i < 2; i++) {
        const ir_inst *vector = ir_arg(m, shuffle, i);
        ir_inst *pointer = pointer_to(m, block, vector), *whole = ir_clone(m, inst);
        if (vector->op == OP_Undef)
            continue;
        if (!pointer)
            return false;
        whole->type = vector->type;
        ir_set_arg(whole, 0, pointer);
        ir_set_arg(result, i, ir_append(block, whole));
    }
    ir_replace(m, inst, ir_append(block, result));
    return true;
}

static void restore_operand(void *user, ir_block *block, ir_inst *inst)
{
    const transform_context *pass = user;
    ir_module *m = pass->m;
    ir_inst *value = wants_global(inst) ? ir_arg(m, inst, 0) : NULL;
    if (value && value->type->op != OP_TypePointer && value->type->op != OP_TypeUntypedPointerKHR) {
        if (interpolate_before_shuffle(m, block, inst))
            return;
        ir_inst *pointer = pointer_to(m, block, value);
        if (!pointer) {
            transform_warn(pass, "the result is not valid for Vulkan: %s is not given a global",
                           spv_op_name(inst->op));
            pointer = ir_local_new(m, block->func, value->type);
            opt_append_store(m, block, inst->loc, pointer, value);
        }
        ir_set_arg(inst, 0, pointer);
    }
    ir_append(block, inst);
}

void legalize_restore_operands(transform_context *pass)
{
    transform_rewrite_bodies(pass->m, restore_operand, pass);
}
