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

/* A function's `node` is its index among these. */
typedef struct opt_node {
    ir_func *func;
    UTIL_VEC(ir_inst *) calls;   /* to this function */
    UTIL_VEC(ir_inst *) callees; /* the OpFunction of each call or other use in this one */
    uint8_t *passing;            /* by parameter; NULL if calls stay as they are */
    uint32_t call_flags;         /* IR_NO_EFFECT and IR_NO_READ */
    uint32_t max_depth;
    uint32_t size;      /* of a copy, once the function is simplified */
    uint32_t num_paths; /* of calls that lead here, saturating */
    bool is_live, is_visiting;
    bool is_pinned;       /* used by more than calls, so it keeps its signature */
    bool is_inlined;      /* wherever that is allowed */
    bool is_moved;        /* into its one caller, and not copied */
    bool is_still_called; /* some call was not inlined */
    bool is_in_continue;  /* some continue construct leads here; only while kills are wrapped */
    bool has_lost_debug;  /* copies of its debug records would have been too many */
    bool is_hopeless;     /* its copies would be far over any budget */
    bool calls_hopeless, has_one_return, has_scanned_locals;
} opt_node;

typedef struct opt_call_graph {
    opt_node *nodes;
    UTIL_VEC(opt_node *) order; /* the live functions, callees first */
    uint64_t *only_passed;      /* by ref: local variables that one call reads, and nothing else */
} opt_call_graph;

/* In the module's arena, as it outlasts passes. Also drops the functions that nothing uses. */
opt_call_graph opt_build_call_graph(opt_context *opt);

/* Sees to it that inlining loses no Volatile or Coherent of a parameter. */
void opt_keep_parameters_ordered(const opt_context *opt, const opt_call_graph *graph);

static inline opt_node *opt_callee(const ir_module *m, const opt_call_graph *graph,
                                   const ir_inst *call)
{
    return &graph->nodes[ir_func_of(ir_arg(m, call, 0))->node];
}

static inline bool opt_asks_to_stay(const opt_context *opt, const ir_func *func)
{
    return opt->options->inline_all ? opt_is_kill_wrapper(func)
                                    : ir_lits(func->def)[0] & SPV_FunctionControl_DontInline;
}

/* DebugFunctionDefinition, which must stay in its function's first block. */
static inline bool opt_is_function_definition(const ir_inst *inst)
{
    return inst->op == OP_DebugInfo && ir_lits(inst)[0] == IR_DEBUG_FUNCTION_DEFINITION;
}

/* Whether the block is in a continue construct, where no path may end but by the back edge. */
static inline bool opt_is_in_continue(const ir_block *block)
{
    return block->in_continue || (block->loop && block->loop->continue_of == block->loop);
}

/* What merging returns may send through a variable, and so through a phi. Each includes those
 * before it. */
typedef enum opt_merging {
    OPT_MERGE_PLAINLY,
    OPT_MERGE_VALIDLY, /* also variable pointers, and storage's narrow numbers in 32 bits */
    OPT_MERGE_HANDLES, /* legalization takes them out again */
    OPT_MERGE_ANYTHING /* the result need not be SPIR-V */
} opt_merging;

#define OPT_DEPTH_OF_MERGED_RETURNS 2 /* levels that it may add */

/* These three need the analysis, and the last redoes it. */
bool opt_has_early_return(const ir_func *func);
bool opt_can_merge_returns(const ir_module *m, const ir_func *func, opt_merging how);
/* Leaves one return, outside every construct. */
void opt_merge_returns(opt_context *opt, ir_func *func, opt_merging how);

/* Makes the kills of functions that a continue construct calls into calls of a wrapper, so that
 * those functions can be inlined. Returns whether it did; the graph is then stale. */
bool opt_wrap_kills(opt_context *opt, const opt_call_graph *graph);

/* The callee of these two must have one return. `site` is the block that the call was found in, and
 * `block` the one that is being filled. */

/* Appends a copy of the callee's body in place of the call, and returns the block that goes on from
 * there, which has no terminator. Takes the debug records that it makes from `debug_budget`. */
ir_block *opt_copy_callee(ir_module *m, const ir_block *site, ir_block *block, ir_inst *call,
                          opt_node *callee, int64_t *debug_budget);
/* Gives the callee's blocks to the caller, but for its first. Returns a chain of instructions to go
 * on with, which ends in `rest`. With several blocks it holds the first's body, merge instruction
 * and terminator, and then the label and the body of the one that returned. */
ir_inst *opt_move_callee(ir_module *m, const ir_block *site, ir_block *block, ir_inst *call,
                         ir_inst *rest);

/* Says in the debug information that the blocks now stand at the call. Returns how many debug
 * instructions the blocks hold or have gained. */
uint32_t opt_relocate_to_call(ir_module *m, const ir_inst *call, ir_block **blocks, uint32_t count);
/* Notes the call in the locs of the blocks, for a module that traces calls. */
void opt_trace_call(ir_module *m, const ir_inst *call, ir_block **blocks, uint32_t count);
/* The coarse way, for a callee that has no debug records: all stands at the call's own place. */
void opt_place_at_call(const ir_inst *call, ir_block **blocks, uint32_t count);
void opt_drop_debug_records(const ir_func *func);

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

/* In instructions, where a wide one, such as a long switch, counts as many. */
uint32_t opt_size_of_copy(ir_func *func);
/* Whether the function is smaller inlined at every call than kept. */
bool opt_inlining_pays(opt_context *opt, const opt_node *node, bool arguments_are_known);

#endif
