/* The passes. Each returns whether it changed anything. Each needs the control flow analyzed, and
 * leaves it so. The pipeline rewinds the scratch arena after each. */
#ifndef HONE_OPT_PASSES_H
#define HONE_OPT_PASSES_H

#include "opt/builder.h"

/* On one function. */
bool opt_promote(opt_context *opt, ir_func *func);
bool opt_arrays(opt_context *opt, ir_func *func);
bool opt_dce(opt_context *opt, ir_func *func);
bool opt_dead_stores(opt_context *opt, ir_func *func);
bool opt_cfg(opt_context *opt, ir_func *func);
bool opt_select(opt_context *opt, ir_func *func);
bool opt_unroll(opt_context *opt, ir_func *func);

bool opt_hoist(opt_context *opt, ir_func *func);

/* On the module. */
bool opt_specialize(opt_context *opt);
bool opt_strip_debug(opt_context *opt);
bool opt_localize(opt_context *opt);
bool opt_dead_globals(opt_context *opt);
bool opt_hide_constants(opt_context *opt);
bool opt_strict_moves(opt_context *opt);
void opt_mark_exactness(opt_context *opt);

/* Traces, and in debug builds verifies, after a pass. Returns `changed`. */
bool opt_after_pass(opt_context *opt, const char *name, bool changed);
/* Promotion, a sweep and their clean-up: what a function needs before its size means anything. */
void opt_simplify_early(opt_context *opt, ir_func *func);
/* Inlines where that pays, simplifies early every function that stays, and drops the others. */
void opt_simplify_calls(opt_context *opt);

#endif
