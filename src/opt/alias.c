#include "opt/alias.h"

/* Before SPIR-V 1.3 a storage buffer is a Uniform variable whose struct is a BufferBlock. */
static bool is_uniform_block(const ir_inst *root)
{
    if (root->op != OP_Variable)
        return false;
    const ir_type *type = root->type->element;
    while (type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray)
        type = type->element;
    return !type->is_buffer_block;
}

opt_space opt_space_of(const ir_module *m, ir_inst *pointer)
{
    switch (pointer->type->storage) {
    case SPV_StorageClass_Function:
    case SPV_StorageClass_Private: return OPT_SPACE_LOCAL;
    case SPV_StorageClass_Output: return OPT_SPACE_OUTPUT;
    case SPV_StorageClass_Workgroup: return OPT_SPACE_SHARED;
    case SPV_StorageClass_StorageBuffer:
    case SPV_StorageClass_PhysicalStorageBuffer:
    case SPV_StorageClass_Image: return OPT_SPACE_BUFFER;
    case SPV_StorageClass_Input:
    case SPV_StorageClass_PushConstant:
    case SPV_StorageClass_UniformConstant: return OPT_SPACE_READ_ONLY;
    case SPV_StorageClass_Uniform:
        return is_uniform_block(opt_root(m, pointer)) ? OPT_SPACE_READ_ONLY : OPT_SPACE_BUFFER;
    default: return OPT_SPACE_UNKNOWN;
    }
}

void opt_trace_path(const ir_module *m, ir_inst *pointer, opt_path *path)
{
    path->root = opt_root(m, pointer);
    unsigned length = 0;
    for (ir_inst *chain = pointer; chain != path->root; chain = ir_arg(m, chain, 0))
        length += chain->num_args - 1u;
    path->is_cut = length > OPT_MAX_PATH;
    path->length = length = path->is_cut ? 0 : length;
    for (ir_inst *chain = pointer; length; chain = ir_arg(m, chain, 0)) {
        for (unsigned i = chain->num_args; i-- > 1;)
            path->indices[--length] = ir_arg(m, chain, i);
    }
}

bool opt_root_is_distinct(const ir_module *m, const ir_inst *root)
{
    if (root->op != OP_Variable)
        return false;
    switch (root->type->storage) {
    case SPV_StorageClass_Function:
    case SPV_StorageClass_Private:
    case SPV_StorageClass_Output: return true;
    case SPV_StorageClass_Workgroup: return !(ir_forbids(m, root) & SPV_FORBIDS_SEPARATION);
    default: return ir_decoration(m, root, SPV_Decoration_Restrict);
    }
}

bool opt_acts_unused(const ir_module *m, const ir_inst *variable)
{
    unsigned forbids = ir_forbids(m, variable);
    bool is_untyped = variable->op == OP_UntypedVariableKHR;
    /* An initializer also clears the variables that lie over this one. */
    bool clears_others = variable->type->storage == SPV_StorageClass_Workgroup &&
                         variable->num_args > is_untyped &&
                         (is_untyped || (forbids & SPV_FORBIDS_SEPARATION));
    return clears_others || (forbids & SPV_FORBIDS_REMOVAL);
}

bool opt_is_descriptor_array(const ir_inst *root)
{
    const ir_type *type = root->type;
    return root->op == OP_Variable && type->element->op != OP_TypeStruct &&
           (type->storage == SPV_StorageClass_StorageBuffer ||
            type->storage == SPV_StorageClass_Uniform);
}

opt_overlap opt_compare_paths(const ir_module *m, const opt_path *a, const opt_path *b)
{
    if (a->root != b->root) {
        bool are_variables = a->root->op == OP_Variable && b->root->op == OP_Variable;
        return are_variables &&
                       (opt_root_is_distinct(m, a->root) || opt_root_is_distinct(m, b->root))
                   ? OPT_DISJOINT
                   : OPT_MAY_OVERLAP;
    }
    /* Accesses through one untyped pointer may have different sizes. */
    bool is_same = !a->is_cut && !b->is_cut && a->root->type->op == OP_TypePointer;
    for (unsigned i = 0; i < UTIL_MIN(a->length, b->length); i++) {
        uint64_t first, second;
        if (a->indices[i] == b->indices[i])
            continue;
        bool are_known =
            ir_const_scalar(a->indices[i], &first) && ir_const_scalar(b->indices[i], &second);
        if (are_known && first == second)
            continue;
        /* Two descriptors may be overlapping ranges of one buffer. */
        if (i == 0 && opt_is_descriptor_array(a->root))
            return OPT_MAY_OVERLAP;
        if (are_known)
            return OPT_DISJOINT;
        is_same = false;
    }
    return is_same && a->length <= b->length ? OPT_COVERS : OPT_MAY_OVERLAP;
}

unsigned opt_touched_spaces(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == OP_ImageRead || inst->op == OP_ImageSparseRead ||
        (inst->op == OP_ImageWrite && !inst->num_lits))
        return 1u << OPT_SPACE_BUFFER;
    /* Only a callee, or whatever is handed a pointer to it, reaches an invocation's own memory. */
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(m, inst, i);
        if (arg->op == OP_Function || (arg->type && opt_space_of(m, arg) == OPT_SPACE_LOCAL))
            return OPT_ALL_SPACES;
    }
    return OPT_ALL_SPACES & ~(1u << OPT_SPACE_LOCAL);
}
