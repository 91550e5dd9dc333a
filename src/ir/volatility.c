/* Which accesses must all stay, in order: those that reach a Volatile or Coherent variable or
 * member. Where it is not known what a pointer or an image came from, the worst is assumed. */
#include "ir/ir.h"

static bool enters_volatile_member(const ir_module *m, const ir_inst *chain, unsigned first_index)
{
    const ir_type *type = ir_arg(m, chain, 0)->type->element;
    for (unsigned i = first_index; i < chain->num_args && type && type->has_volatile; i++) {
        uint64_t index = 0;
        ir_const_scalar(ir_arg(m, chain, i), &index);
        if (type->op == OP_TypeStruct &&
            (index >= type->count || (ir_member_forbids(type, index) & SPV_FORBIDS_REORDERING)))
            return true;
        type = ir_member_type(m, type, (uint32_t)index);
    }
    return false;
}

static bool reaches_volatile(const ir_inst *pointer)
{
    const ir_type *pointee = pointer->type->element;
    return (pointer->flags & IR_VOLATILE_POINTER) || (pointee && pointee->has_volatile);
}

static bool is_volatile_image(const ir_module *m, const ir_inst *image)
{
    if (image->op != OP_Load)
        return true;
    const ir_inst *pointer = ir_arg(m, image, 0);
    return pointer->type->storage != SPV_StorageClass_UniformConstant || reaches_volatile(pointer);
}

/* A block is no member of another, so an address of one leads only to its own members. */
static bool may_lead_anywhere(const ir_module *m, const ir_type *pointer)
{
    if (pointer->storage == SPV_StorageClass_PhysicalStorageBuffer)
        return !pointer->element || !ir_decoration(m, pointer->element->def, SPV_Decoration_Block);
    return pointer->storage != SPV_StorageClass_Function;
}

static bool is_volatile_pointer(const ir_module *m, const ir_inst *pointer)
{
    if (pointer->type->op == OP_TypeUntypedPointerKHR)
        return true;
    switch (pointer->op) {
    case OP_Variable: return false;
    case OP_CopyObject:
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_PtrAccessChain:
    case OP_InBoundsPtrAccessChain:
        return (ir_arg(m, pointer, 0)->flags & IR_VOLATILE_POINTER) ||
               enters_volatile_member(m, pointer, ir_is_access_chain(pointer) ? 1 : 2);
    default: return may_lead_anywhere(m, pointer->type);
    }
}

static bool is_volatile_access(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case OP_Load: /* The decoration of an image is about its texels, not its descriptor. */
        return !inst->type->has_handle && reaches_volatile(ir_arg(m, inst, 0));
    case OP_Store: return reaches_volatile(ir_arg(m, inst, 0));
    case OP_CopyMemory:
        return reaches_volatile(ir_arg(m, inst, 0)) || reaches_volatile(ir_arg(m, inst, 1));
    case OP_TensorReadARM:
    case OP_ImageRead:
    case OP_ImageSparseRead: return is_volatile_image(m, ir_arg(m, inst, 0));
    default: return false;
    }
}

void ir_inherit_volatility(const ir_module *m, ir_inst *inst)
{
    if (is_volatile_access(m, inst))
        inst->flags |= IR_VOLATILE;
    bool is_pointer = ir_is_value(inst) && ir_is_pointer(inst->type);
    if (is_pointer && is_volatile_pointer(m, inst))
        inst->flags |= IR_VOLATILE_POINTER;
}
