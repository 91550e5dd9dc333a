/* A parameter may be Volatile or Coherent where its argument is not, and inlining would lose that.
 * Such a function stays. Where none may stay, the argument's variable takes the decoration, which
 * only asks more of its other accesses. */
#include "opt/alias.h"
#include "opt/calls.h"

static ir_inst *origin_of(const ir_module *m, ir_inst *argument)
{
    /* An argument of a loose type has been cast. */
    return opt_root(m, argument->op == OP_Bitcast ? ir_arg(m, argument, 0) : argument);
}

/* Returns whether the callee must stay. */
static bool pass_on(ir_module *m, const ir_inst *call, bool may_decorate)
{
    unsigned arg = 1;
    ir_for_list(param, ir_func_of(ir_arg(m, call, 0))->params) {
        ir_inst *origin = origin_of(m, ir_arg(m, call, arg++));
        ir_for_note(note, m, param) {
            if (!(ir_note_forbids(note) & SPV_FORBIDS_REORDERING) ||
                ir_decoration(m, origin, ir_lits(note)[0]))
                continue;
            if (!may_decorate)
                return true;
            if (origin->op == OP_Variable || origin->op == OP_FunctionParameter) {
                ir_decorate(m, origin, ir_lits(note)[0], 0, NULL);
                origin->flags |= IR_VOLATILE_POINTER;
            }
        }
    }
    return false;
}

void opt_keep_parameters_ordered(const opt_context *opt, const opt_call_graph *graph)
{
    if (!opt->m->has_volatile || opt->m->has_loose_types)
        return;
    bool inlines_all =
        opt->options->inline_all || (opt->options->inline_eagerly && !opt->is_single_pass);
    for (uint32_t i = 0; i < graph->order.count; i++) {
        opt_node *node = graph->order.data[i];
        for (uint32_t c = 0; c < node->calls.count; c++)
            node->is_pinned |= pass_on(opt->m, node->calls.data[c], inlines_all);
    }
}
