#include "opt/call_sites.h"

#include "opt/edit.h"

bool opt_may_not_return(const ir_func *func)
{
    ir_for_block(block, func) {
        spv_op op = block->exit->op;
        if (!ir_end_of_targets(block->exit) && op != OP_Return && op != OP_ReturnValue &&
            (op != OP_Unreachable || block->reachable))
            return true;
    }
    return false;
}

static void ensure_one_return(opt_inliner *in, opt_node *node)
{
    if (node->has_one_return)
        return;
    opt_merge_returns(in->opt, node->func, in->merging);
    node->max_depth += OPT_DEPTH_OF_MERGED_RETURNS;
    node->has_one_return = true;
}

static bool should_inline(opt_inliner *in, const ir_block *site, const opt_node *callee)
{
    if (!callee->is_inlined || (opt_is_in_continue(site) && opt_may_not_return(callee->func)))
        return false;
    if (site->depth + callee->max_depth > in->max_depth) {
        in->is_too_deep = true;
        return false;
    }
    if (!callee->is_moved && (in->copy_budget -= callee->size) < 0) {
        in->is_over_budget = true;
        return false;
    }
    return opt_permit(in->opt, OPT_INLINE);
}

/* A loop's header must keep its merge instruction, so the rest of it moves to a new block. */
static ir_block *leave_header(ir_module *m, ir_block *header, ir_inst *loop_merge)
{
    ir_block *body = ir_block_new(m, header->func);
    ir_set_jump(m, header, body);
    header->merge = loop_merge;
    if (ir_continue_block(m, header) == header)
        ir_set_arg(loop_merge, 1, body->label);
    return body;
}

/* One block's instructions on their way back into it, and into the blocks that inlining adds. */
typedef struct cursor {
    ir_block *block;
    ir_inst *next;
    ir_inst *merge; /* of the original block, until it is placed */
} cursor;

static void inline_call(opt_inliner *in, opt_node *caller, cursor *at, const ir_block *site,
                        ir_inst *call)
{
    ir_module *m = in->opt->m;
    opt_node *callee = opt_callee(m, &in->graph, call);
    ensure_one_return(in, callee);
    if (at->merge && at->merge->op == OP_LoopMerge && callee->func->blocks.count > 1) {
        at->block = leave_header(m, at->block, at->merge);
        at->merge = NULL;
    }
    caller->max_depth = UTIL_MAX(caller->max_depth, site->depth + callee->max_depth);
    uint32_t first = caller->func->blocks.count;
    if (callee->is_moved) {
        at->next = opt_move_callee(m, site, at->block, call, at->next);
        /* The block that returned has no terminator, and is on the chain. */
        for (uint32_t i = first; i < caller->func->blocks.count; i++) {
            if (caller->func->blocks.data[i]->exit)
                UTIL_PUSH(m->scratch, in->blocks, caller->func->blocks.data[i]);
        }
    } else {
        at->block = opt_copy_callee(m, site, at->block, call, callee, &in->debug_budget);
    }
    in->is_unanalyzed |= caller->func->blocks.count != first;
}

static bool rewrite_call(opt_inliner *in, opt_node *caller, cursor *at, ir_inst *inst)
{
    ir_module *m = in->opt->m;
    const ir_block *site = inst->block;
    opt_node *callee = opt_callee(m, &in->graph, inst);
    ir_inst *call = callee->passing ? opt_adapt_call(m, at->block, inst, callee) : inst;
    bool changed = true;
    if (should_inline(in, site, callee)) {
        inline_call(in, caller, at, site, call);
    } else {
        changed = callee->passing ||
                  ((callee->call_flags & ~call->flags) && !caller->func->is_as_prepared);
        call->flags |= callee->call_flags;
        callee->is_still_called = true;
        caller->calls_hopeless |= callee->is_hopeless;
        ir_append(at->block, call);
        if (callee->is_moved) /* its own calls have waited for this one */
            UTIL_PUSH(m->scratch, in->callers, callee);
    }
    if (callee->passing)
        opt_finish_call(m, at->block, inst, ir_def(m, call->ref), callee);
    return changed;
}

static void end_block(ir_module *m, ir_block *block, ir_inst *exit)
{
    const ir_block *from = exit->block;
    ir_set_exit(block, exit);
    if (block->merge)
        block->merge->block = block;
    if (block != from)
        ir_rename_pred(m, from, block);
}

static bool rewrite_calls_in(opt_inliner *in, opt_node *caller, ir_block *original)
{
    ir_inst *exit = original->exit;
    cursor at = {original, ir_list_take(&original->body), original->merge};
    bool changed = false;
    original->merge = NULL;
    while (at.next) {
        ir_inst *inst = at.next;
        at.next = inst->next;
        if (inst->op == OP_FunctionCall)
            changed |= rewrite_call(in, caller, &at, inst);
        else if (inst->op == OP_SelectionMerge)
            at.block->merge = inst;
        else if (spv_is(inst->op, SPV_TERMINATOR))
            end_block(in->opt->m, at.block, inst);
        else if (inst->op == OP_Label)
            at.block = inst->block;
        else
            ir_append(opt_is_function_definition(inst) ? original : at.block, inst);
        at.block->is_call_free = false;
    }
    at.block->merge = at.merge;
    end_block(in->opt->m, at.block, exit);
    return changed;
}

static bool rewrite_calls_of(opt_inliner *in, opt_node *node)
{
    ir_module *m = in->opt->m;
    ir_func *func = node->func;
    bool changed = false;
    in->blocks.count = 0;
    in->is_unanalyzed = false;
    ir_for_block(block, func)
        UTIL_PUSH(m->scratch, in->blocks, block);
    for (uint32_t i = 0; i < in->blocks.count; i++)
        changed |=
            !in->blocks.data[i]->is_call_free && rewrite_calls_in(in, node, in->blocks.data[i]);
    if (in->is_unanalyzed)
        ir_analyze_cfg(m, func);
    func->is_simplified &= !changed;
    return changed;
}

bool opt_rewrite_calls(opt_inliner *in, opt_node *node)
{
    bool changed = false;
    if (!node->callees.count)
        return false;
    in->blocks.count = in->blocks.capacity = in->callers.capacity = 0;
    UTIL_PUSH(in->opt->m->scratch, in->callers, node);
    while (in->callers.count)
        changed |= rewrite_calls_of(in, UTIL_POP(in->callers));
    return changed;
}
