/* Some values are merely undefined behaviour at run time, but invalid as constants: a negative
 * index, and more mesh outputs than declared. Folding can leave one behind a guard that it does not
 * see through. A copy hides it again. This keeps the module valid, so it cannot be switched off. */
#include "opt/passes.h"

static bool is_negative(const ir_inst *value)
{
    return value->op == OP_Constant && value->type->is_signed &&
           value->words[value->num_lits - 1] >> 31;
}

static bool indexes_logically(const ir_inst *inst)
{
    switch (inst->op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_PtrAccessChain:
    case OP_InBoundsPtrAccessChain:
    case OP_UntypedAccessChainKHR:
    case OP_UntypedInBoundsAccessChainKHR:
    case OP_UntypedPtrAccessChainKHR:
    case OP_UntypedInBoundsPtrAccessChainKHR:
        return inst->type->storage != SPV_StorageClass_PhysicalStorageBuffer;
    default: return false;
    }
}

static bool exceeds_mode(const ir_module *m, const ir_inst *value, uint32_t mode)
{
    uint64_t count;
    ir_for_list(inst, m->modes) {
        if (ir_lits(inst)[0] == mode && inst->num_lits > 1 && ir_const_scalar(value, &count) &&
            count > ir_lits(inst)[1])
            return true;
    }
    return false;
}

static bool is_invalid_operand(const ir_module *m, const ir_inst *inst, unsigned arg)
{
    if (inst->op != OP_SetMeshOutputsEXT)
        return is_negative(ir_arg(m, inst, arg));
    return exceeds_mode(m, ir_arg(m, inst, arg),
                        arg ? SPV_ExecutionMode_OutputPrimitivesEXT
                            : SPV_ExecutionMode_OutputVertices);
}

static bool hide_in(ir_module *m, ir_block *block)
{
    bool changed = false;
    for (ir_inst **link = &block->body.first, *inst; (inst = *link); link = &inst->next) {
        if (!indexes_logically(inst) && inst->op != OP_SetMeshOutputsEXT)
            continue;
        for (unsigned i = 0; i < inst->num_args; i++) {
            if (!is_invalid_operand(m, inst, i))
                continue;
            ir_inst *constant = ir_arg(m, inst, i);
            ir_inst *copy = ir_make(m, OP_CopyObject, constant->type, 1, &constant, 0, NULL);
            copy->block = block;
            copy->loc = inst->loc;
            copy->next = *link;
            *link = copy;
            ir_set_arg(inst, i, copy);
            changed = true;
        }
    }
    return changed;
}

bool opt_hide_constants(opt_context *opt)
{
    ir_module *m = opt->m;
    bool may_need = ir_has_capability(m, SPV_Capability_MeshShadingEXT), changed = false;
    for (const ir_inst *global = m->globals.first; global && !may_need; global = global->next)
        may_need = is_negative(global);
    for (uint32_t i = 0; may_need && i < m->funcs.count; i++) {
        ir_for_block(block, m->funcs.data[i])
            changed |= hide_in(m, block);
    }
    return changed;
}
