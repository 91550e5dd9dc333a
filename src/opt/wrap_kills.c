/* A continue construct may not kill, so a function that is called from one cannot be
 * inlined until its kills are calls too. */
#include "opt/calls.h"
#include "opt/edit.h"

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

static void return_instead(ir_module *m, ir_block *block)
{
    ir_type *type = block->func->def->type;
    ir_inst *result = type->op == OP_TypeVoid ? NULL : ir_undef(m, type);
    ir_set_exit(block, ir_make(m, result ? OP_ReturnValue : OP_Return, NULL, result != NULL,
                               &result, 0, NULL));
}

/* `wrappers` holds those made so far. */
static bool wrap_exit(ir_module *m, ir_block *block, ir_inst **wrappers)
{
    spv_op exit = block->exit->op;
    if (exit == OP_Kill || exit == OP_TerminateInvocation) {
        ir_inst **wrapper = &wrappers[exit == OP_Kill];
        if (!*wrapper)
            *wrapper = make_wrapper(m, exit);
        block->is_call_free = false;
        opt_append(m, block, block->exit->loc, OP_FunctionCall, (*wrapper)->type, 1, wrapper);
    } else if (exit != OP_Unreachable || !block->reachable) {
        return false;
    }
    return_instead(m, block);
    return true;
}

bool opt_wrap_kills(opt_context *opt, const opt_call_graph *graph)
{
    ir_module *m = opt->m;
    ir_inst *wrappers[2] = {NULL};
    bool changed = false;
    for (uint32_t i = graph->order.count; i-- > 0;) {
        const opt_node *node = graph->order.data[i];
        bool is_reached = node->is_in_continue && !opt_asks_to_stay(opt, node->func);
        ir_for_block(block, node->func) {
            bool continues = is_reached || opt_is_in_continue(block);
            /* The graph does not know the wrappers, so their calls come after this look. */
            for (ir_inst *inst = continues ? block->body.first : NULL; inst; inst = inst->next) {
                if (inst->op == OP_FunctionCall)
                    opt_callee(m, graph, inst)->is_in_continue = true;
            }
            changed |= is_reached && wrap_exit(m, block, wrappers);
        }
    }
    return changed;
}
