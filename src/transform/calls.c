/* --remove-dont-inline and --fix-func-call-param. */
#include "transform/transform.h"

void transform_remove_dont_inline(transform_context *pass)
{
    ir_for_func(func, pass->m) {
        ir_lits(func->def)[0] &= ~(uint32_t)SPV_FunctionControl_DontInline;
    }
}

/* SPIR-V wants a whole variable for an argument, so a part of one is copied in and out. */
static void pass_copies(void *user, ir_block *block, ir_inst *inst)
{
    ir_module *m = user;
    unsigned count = inst->op == OP_FunctionCall ? inst->num_args : 0;
    ir_inst **parts = UTIL_NEW(m->scratch, ir_inst *, count);
    for (unsigned i = 1; i < count; i++) {
        ir_inst *part = ir_arg(m, inst, i);
        if (!ir_is_access_chain(part) || part->type->storage != SPV_StorageClass_Function)
            continue;
        ir_inst *copy = ir_local_new(m, block->func, part->type->element);
        opt_append_store(m, block, inst->loc, copy, opt_append_load(m, block, inst->loc, part));
        ir_set_arg(inst, i, copy);
        parts[i] = part;
    }
    ir_append(block, inst);
    for (unsigned i = 1; i < count; i++) {
        if (parts[i])
            opt_append_store(m, block, inst->loc, parts[i],
                             opt_append_load(m, block, inst->loc, ir_arg(m, inst, i)));
    }
}

void transform_fix_call_arguments(transform_context *pass)
{
    transform_rewrite_bodies(pass->m, pass_copies, pass->m);
}
