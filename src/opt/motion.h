/* Moving work out of branches, for the passes that do. */
#ifndef HONE_OPT_MOTION_H
#define HONE_OPT_MOTION_H

#include "opt/opt.h"

/* Whether the instruction computes a value from its operands and from memory that nothing writes,
 * so that it gives the same further up. */
bool opt_may_move(const ir_module *m, const ir_inst *inst);
/* For a load: whether it may also run where it did not. */
bool opt_is_safe_load(const ir_module *m, const ir_inst *load);

static inline bool opt_may_run_unasked(const ir_module *m, const ir_inst *inst)
{
    return inst->op == OP_Load ? opt_is_safe_load(m, inst) : spv_is(inst->op, SPV_SPECULATABLE);
}

/* Appends a copy that takes over the instruction's ref. The original stays linked until
 * opt_unlink_replaced. */
ir_inst *opt_move_up(ir_module *m, const ir_inst *inst, ir_block *to);
void opt_unlink_replaced(const ir_module *m, ir_block *block);

#endif
