/* Carries out at each call what calls.c has decided for its callee. */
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
    bool changed;
} opt_inliner;

/* Whether some path ends otherwise than by returning, which a continue construct does not allow. */
bool opt_may_not_return(const ir_func *func);
/* Inlines or adapts the function's calls, and those of each function that has its only call there.
 */
void opt_rewrite_calls(opt_inliner *in, opt_node *node);

#endif
