/* The passes. Each returns whether it changed anything. Each needs the control flow analyzed, and
 * leaves it so. The pipeline rewinds the scratch arena after each. */
#ifndef HONE_OPT_PASSES_H
#define HONE_OPT_PASSES_H

#include "opt/builder.h"

/* On one function. */
#define OPT_DECLARE(id, name, function) bool function(opt_context *opt, ir_func *func);
#define OPT_SKIP(id, name)
OPT_PASSES(OPT_DECLARE, OPT_SKIP)
/* Gives an untyped local variable its type, where every access agrees with it, for promotion. */
bool opt_type_locals(opt_context *opt, ir_func *func);

/* A part of opt_cfg. Replaces a switch with one case by nested selections, if its breaks allow
 * that. The analysis may be stale from doing so for other switches, and is stale afterwards. */
bool opt_fold_breaks(opt_context *opt, ir_block *header);

/* On the module. */
bool opt_specialize(opt_context *opt);
bool opt_strip_debug(opt_context *opt);
bool opt_localize(opt_context *opt);
bool opt_regroup(opt_context *opt);
bool opt_dead_globals(opt_context *opt);
bool opt_hide_constants(opt_context *opt);
bool opt_strict_moves(opt_context *opt);
void opt_mark_exactness(opt_context *opt);

/* Traces, and in debug builds verifies, what a pass worked on: one function, or the module if
 * `func` is NULL. Returns `changed`. */
bool opt_after_pass(opt_context *opt, const char *name, ir_func *func, bool changed);
/* Runs a PASS of the table, and then opt_after_pass. */
bool opt_run_pass(opt_context *opt, opt_pass pass, ir_func *func);
/* Inlines where that pays, simplifies early every function that stays, and drops the others. */
void opt_simplify_calls(opt_context *opt);

#endif
