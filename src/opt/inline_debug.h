/* Says in the debug information that a function's code now stands at one of its calls. */
#ifndef HONE_OPT_INLINE_DEBUG_H
#define HONE_OPT_INLINE_DEBUG_H

#include "ir/ir.h"

/* Returns how many debug instructions the blocks hold or have gained. */
uint32_t opt_relocate_to_call(ir_module *m, const ir_inst *call, ir_block **blocks, uint32_t count);
/* The coarse way, for a callee that has no debug records: all stands at the call's own place. */
void opt_place_at_call(const ir_inst *call, ir_block **blocks, uint32_t count);
void opt_drop_debug_records(const ir_func *func);

#endif
