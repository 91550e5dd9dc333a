/* The inliner: calls.c decides for each callee, and call_sites.c carries that out at each call. */
#ifndef HONE_OPT_CALL_SITES_H
#define HONE_OPT_CALL_SITES_H

#include "opt/calls.h"

typedef struct opt_inliner {
    opt_context *opt;
    opt_call_graph graph;
    int64_t copy_budget, debug_budget;
    uint32_t max_depth;
    opt_merging merging;
    UTIL_VEC(ir_block *) blocks;  /* of one function, whose calls are still to be met */
    UTIL_VEC(opt_node *) callers; /* likewise */
    bool is_unanalyzed;           /* that function */
    bool is_first_round, is_over_budget, is_too_deep;
} opt_inliner;

/* The decisions (calls.c). The two that decide return whether the function is to be inlined; it is
 * simplified between them. */
opt_inliner opt_begin_inlining(opt_context *opt);
bool opt_decide_to_move(opt_inliner *in, opt_node *node);
bool opt_decide_to_copy(opt_inliner *in, opt_node *node);
bool opt_break_from_cases(opt_context *opt, opt_node *node);
void opt_drop_inlined(opt_inliner *in);
void opt_refuse_remaining_calls(const opt_inliner *in);

/* Whether some path ends otherwise than by returning, which a continue construct does not allow. */
bool opt_may_not_return(const ir_func *func);
/* Inlines or adapts the function's calls, and those of each function that has its only call there.
 * Returns whether anything changed. */
bool opt_rewrite_calls(opt_inliner *in, opt_node *node);

#endif
