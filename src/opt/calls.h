/* The call graph, and the edits of calls that calls.c decides on. */
#ifndef HONE_OPT_CALLS_H
#define HONE_OPT_CALLS_H

#include "ir/debug_info.h"
#include "opt/passes.h"

typedef enum opt_passing {
    OPT_PASS_AS_IS,
    OPT_PASS_IN,     /* a pointer became its value */
    OPT_PASS_IN_OUT, /* and the final value is returned */
    OPT_PASS_NOTHING /* the parameter is gone */
} opt_passing;

/* A function's `mark` is its index among these. */
typedef struct opt_node {
    ir_func *func;
    UTIL_VEC(ir_inst *) calls;   /* to this function */
    UTIL_VEC(ir_inst *) callees; /* the OpFunction of each call or other use in this one */
    uint8_t *passing;            /* by parameter; NULL if calls stay as they are */
    uint32_t call_flags;         /* IR_NO_EFFECT and IR_NO_READ */
    uint32_t max_depth;
    bool is_live, is_visiting;
    bool is_pinned;       /* used by more than calls, so it keeps its signature */
    bool is_inlined;      /* wherever that is allowed */
    bool is_moved;        /* into its one caller, and not copied */
    bool is_still_called; /* some call was not inlined */
    bool is_unanalyzed;   /* only each returning block's `construct` is up to date */
    bool has_one_return, has_scanned_locals;
} opt_node;

typedef struct opt_call_graph {
    opt_node *nodes;
    UTIL_VEC(opt_node *) order; /* the live functions, callees first */
} opt_call_graph;

/* In the module's arena, as it outlasts passes. Also drops the functions that nothing uses. */
opt_call_graph opt_build_call_graph(opt_context *opt);

static inline opt_node *opt_callee(const ir_module *m, const opt_call_graph *graph,
                                   const ir_inst *call)
{
    return &graph->nodes[ir_func_of(ir_arg(m, call, 0))->mark];
}

/* DebugFunctionDefinition, which must stay in its function's first block. */
static inline bool opt_is_function_definition(const ir_inst *inst)
{
    return inst->op == OP_DebugInfo && ir_lits(inst)[0] == IR_DEBUG_FUNCTION_DEFINITION;
}

/* False if merging might need a phi that SPIR-V does not allow. Needs the analysis. */
bool opt_can_merge_returns(const ir_module *m, const ir_func *func);
/* Leaves one return, outside every construct. Needs the analysis, and redoes it. */
void opt_merge_returns(opt_context *opt, ir_func *func);
/* Appends the callee's body to `block` in place of the call, and returns the block that goes on
 * from there, which has no terminator. The callee must have one return. */
ir_block *opt_inline_call(ir_module *m, ir_block *block, ir_inst *call, bool may_move);

/* Each sets the node's `passing`, and returns whether it did. */
bool opt_pass_by_value(opt_context *opt, opt_call_graph *graph, opt_node *node);
bool opt_drop_parameters(opt_context *opt, opt_node *node);
/* Appends what a call needs before it under the callee's new signature, and returns the new call,
 * unlinked. Once that is placed, opt_finish_call appends what follows it. */
ir_inst *opt_adapt_call(ir_module *m, ir_block *block, const ir_inst *call, const opt_node *callee);
void opt_finish_call(ir_module *m, ir_block *block, const ir_inst *old_call, ir_inst *result,
                     const opt_node *callee);

/* Points the calls of each function at an equal one, if there is one. The graph is then stale. */
bool opt_merge_twins(opt_context *opt, const opt_call_graph *graph);

/* Whether the function is smaller inlined at every call than kept. */
bool opt_inlining_pays(opt_context *opt, const opt_node *node, bool arguments_are_known);

#endif
