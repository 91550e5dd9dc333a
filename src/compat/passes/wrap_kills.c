/* --wrap-opkill. A continue construct may not kill, so a function that is called from one cannot be
 * inlined until its kills are calls too. */
#include "compat/passes.h"
#include "opt/calls.h"

static ir_inst *make_wrapper(ir_module *m, spv_op kill)
{
    ir_type *nothing = ir_type_void(m);
    ir_type *type = ir_type_make(m, OP_TypeFunction, 1, &nothing->def, 0, NULL);
    const uint32_t control = SPV_FunctionControl_DontInline;
    ir_func *func = ir_func_new(m, ir_make(m, OP_Function, nothing, 1, &type->def, 1, &control));
    ir_set_exit(ir_block_new(m, func), ir_new(m, kill, NULL, 0, 0));
    ir_analyze_cfg(m, func);
    return func->def;
}

static void call_instead(ir_module *m, ir_block *block, ir_inst **wrapper)
{
    if (!*wrapper)
        *wrapper = make_wrapper(m, block->exit->op);
    opt_append(m, block, block->exit->loc, OP_FunctionCall, (*wrapper)->type, 1, wrapper);
    ir_type *type = block->func->def->type;
    ir_inst *result = type->op == OP_TypeVoid ? NULL : ir_undef(m, type);
    ir_set_exit(block, ir_make(m, result ? OP_ReturnValue : OP_Return, NULL, result != NULL,
                               &result, 0, NULL));
}

void compat_wrap_kills(compat_pass *pass)
{
    ir_module *m = pass->m;
    opt_context opt = opt_begin(m, &pass->options);
    opt_call_graph graph = opt_build_call_graph(&opt);
    compat_clear_marks(m); /* an OpFunction's says that a continue construct reaches it */
    ir_inst *wrappers[2] = {NULL};
    for (uint32_t i = graph.order.count; i-- > 0;) {
        const ir_func *func = graph.order.data[i]->func;
        bool is_reached =
            func->def->mark && !(ir_lits(func->def)[0] & SPV_FunctionControl_DontInline);
        ir_for_block(block, func) {
            bool continues =
                block->in_continue || (block->loop && block->loop->continue_of == block->loop);
            ir_for_inst(inst, block) {
                if (inst->op == OP_FunctionCall)
                    ir_arg(m, inst, 0)->mark |= is_reached || continues;
            }
            spv_op exit = block->exit->op;
            if (is_reached && (exit == OP_Kill || exit == OP_TerminateInvocation))
                call_instead(m, block, &wrappers[exit == OP_Kill]);
        }
    }
}
