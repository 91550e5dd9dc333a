/* Moves loop-invariant work in front of its loop, where that keeps no more registers busy: the
 * instruction must be the only use of operands that are together as wide as its result. Hoisting
 * the rest is the driver's call, as only it knows how many registers there are. */
#include "opt/alias.h"
#include "opt/passes.h"

/* Uniforms mostly sit in a constant file, and hold no register to free. */
static bool may_hold_register(const ir_module *m, const ir_inst *value)
{
    if (value->op == OP_CompositeExtract || value->op == OP_VectorShuffle)
        value = ir_arg(m, value, 0);
    return value->block &&
           (value->op != OP_Load || opt_space_of(m, ir_arg(m, value, 0)) != OPT_SPACE_READ_ONLY);
}

static bool is_worth_hoisting(const ir_module *m, const ir_inst *inst, const ir_block *header)
{
    if (!spv_is(inst->op, SPV_SPECULATABLE) || !inst->type->lanes ||
        (inst->flags & (IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP)) || ir_must_keep_form(inst) ||
        (ir_forbids(m, inst) & SPV_FORBIDS_MOVING))
        return false;
    unsigned freed = 0;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (arg->block && arg->block->index >= header->index)
            return false;
        if (arg->uses == 1 && may_hold_register(m, arg))
            freed += arg->type->lanes * arg->type->bits;
    }
    return freed >= (unsigned)inst->type->lanes * inst->type->bits;
}

bool opt_hoist(opt_context *opt, ir_func *func)
{
    bool changed = false;
    ir_for_block(block, func) {
        const ir_block *header = block->loop;
        /* Work under a condition may never run at all. */
        if (!header || (block != header && block->construct != header))
            continue;
        for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
            next = inst->next;
            bool moves = is_worth_hoisting(opt->m, inst, header) && opt_permit(opt, OPT_HOIST);
            ir_append(moves ? header->idom : block, inst);
            changed |= moves;
        }
    }
    return changed;
}
