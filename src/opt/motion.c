#include "opt/motion.h"

#include "opt/alias.h"

/* An index that varies may pick a descriptor, and be uniform only where it stands. */
static bool has_constant_indices(const ir_module *m, const ir_inst *chain)
{
    for (unsigned i = 1; i < chain->num_args; i++) {
        if (!ir_is_const(ir_arg(m, chain, i)))
            return false;
    }
    return true;
}

bool opt_may_move(const ir_module *m, const ir_inst *inst)
{
    if (!inst->type || (inst->flags & (IR_DECORATED | IR_VOLATILE | IR_NON_UNIFORM)) ||
        ir_must_keep_form(inst) || ((inst->flags & IR_EXACT) && inst->type->op == OP_TypeMatrix))
        return false;
    if (ir_is_access_chain(inst))
        return opt_space_of(m, ir_arg(m, inst, 0)) == OPT_SPACE_READ_ONLY &&
               !inst->type->element->has_handle && has_constant_indices(m, inst);
    if (inst->op == OP_Load)
        return inst->type->lanes && opt_space_of(m, ir_arg(m, inst, 0)) == OPT_SPACE_READ_ONLY;
    if (!spv_is(inst->op, SPV_PURE) || !inst->type->is_plain)
        return false;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_type *type = ir_arg(m, inst, i)->type;
        if (type && (type->has_handle || ir_is_pointer(type)))
            return false;
    }
    return true;
}

/* A read-only load at a constant offset stays within its variable. But the guard may be what keeps
 * a shader from a buffer that is unbound or shorter than its block, or from a vertex or a sample
 * that the draw lacks. */
bool opt_is_safe_load(const ir_module *m, const ir_inst *load)
{
    ir_inst *pointer = ir_arg(m, load, 0);
    opt_path path;
    opt_trace_path(m, pointer, &path);
    if (opt_space_of(m, pointer) != OPT_SPACE_READ_ONLY || !load->type->lanes || path.is_cut ||
        path.root->op != OP_Variable)
        return false;
    const ir_type *type = path.root->type->element;
    if (pointer->type->storage == SPV_StorageClass_Uniform || type->op == OP_TypeArray)
        return false;
    for (unsigned i = 0; i < path.length; i++) {
        uint64_t index;
        if (!ir_const_scalar(path.indices[i], &index) || index >= type->count)
            return false;
        type = ir_member_type(m, type, (uint32_t)index);
    }
    return true;
}

ir_inst *opt_move_up(ir_module *m, const ir_inst *inst, ir_block *to)
{
    ir_inst *moved = ir_resize(m, inst, inst->num_args, inst->num_lits);
    /* An overflow that a guard ruled out would now be undefined behaviour. */
    moved->flags &= ~(uint32_t)(IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP);
    return ir_append(to, moved);
}

void opt_unlink_replaced(const ir_module *m, ir_block *block)
{
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        if (!inst->ref || m->defs[inst->ref] == inst)
            ir_list_append(&block->body, inst);
    }
}
