/* Walks the call graph from the leaves, deciding what to inline.
 *
 * A function with one call is spliced into its caller as it is, so its code is simplified only
 * once. One with several calls is simplified first, since only then is its size known. A second
 * round sees the arguments that simplifying the callers made constant. */
#include "opt/calls.h"

#include "opt/alias.h"
#include "opt/edit.h"

#define MAX_ROUNDS 3
/* Merging returns adds levels of its own, and SPIR-V allows 1023. */
#define MAX_DEPTH 960
#define DEPTH_OF_MERGED_RETURNS 2
/* Instructions that copies may add, beyond a multiple of the module's own. */
#define COPY_BUDGET 100000
#define COPY_BUDGET_FOR_BACK_ENDS 1000000

typedef struct inliner {
    opt_context *opt;
    opt_call_graph graph;
    int64_t copy_budget;
    bool is_first_round;
    bool changed;
} inliner;

/* Whether some path ends otherwise than by returning, which a continue construct does not allow. */
static bool may_not_return(const ir_func *func)
{
    ir_for_block(block, func) {
        spv_op op = block->exit->op;
        if (!ir_end_of_targets(block->exit) && op != OP_Return && op != OP_ReturnValue &&
            (op != OP_Unreachable || block->reachable))
            return true;
    }
    return false;
}

/* If that cannot be done, the function is not inlined. */
static bool ensure_one_return(opt_context *opt, opt_node *node)
{
    unsigned num_returns = 0;
    if (node->has_one_return)
        return true;
    ir_for_block(block, node->func) {
        if (block->exit->op == OP_Return || block->exit->op == OP_ReturnValue)
            num_returns += block->construct ? 2 : 1;
    }
    if (num_returns > 1) {
        if (node->is_unanalyzed)
            ir_analyze_cfg(opt->m, node->func);
        node->is_inlined = opt->options->inline_all || opt->options->inline_eagerly ||
                           opt_can_merge_returns(opt->m, node->func);
        if (!node->is_inlined)
            return false;
        opt_merge_returns(opt, node->func);
        node->max_depth += DEPTH_OF_MERGED_RETURNS;
    }
    node->has_one_return = true;
    return true;
}

static bool should_inline(inliner *in, const ir_block *site, const opt_node *callee)
{
    if (!callee->is_inlined || site->depth + callee->max_depth > MAX_DEPTH)
        return false;
    bool is_in_continue =
        site->in_continue || (site->loop && site->loop->continue_of == site->loop);
    if (is_in_continue && may_not_return(callee->func))
        return false;
    if (!callee->is_moved && (in->copy_budget -= callee->func->size) < 0)
        return false;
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

static bool rewrite_calls_in(inliner *in, opt_node *caller, ir_block *original)
{
    ir_module *m = in->opt->m;
    ir_block *block = original;
    ir_inst *merge = block->merge, *exit = block->exit;
    bool changed = false;
    block->merge = NULL;
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        if (inst->op != OP_FunctionCall) {
            ir_append(opt_is_function_definition(inst) ? original : block, inst);
            continue;
        }
        opt_node *callee = opt_callee(m, &in->graph, inst);
        ir_inst *call = callee->passing ? opt_adapt_call(m, block, inst, callee) : inst;
        if (should_inline(in, original, callee) && ensure_one_return(in->opt, callee)) {
            if (merge && merge->op == OP_LoopMerge && callee->func->blocks.count > 1) {
                block = leave_header(m, block, merge);
                merge = NULL;
            }
            ir_block *start = block;
            block = opt_inline_call(m, block, call, callee->is_moved);
            block->construct = original->construct;
            caller->is_unanalyzed |= block != start;
            caller->max_depth =
                UTIL_MAX(caller->max_depth, original->depth + 1u + callee->max_depth);
            changed = true;
        } else {
            changed |= callee->passing || (callee->call_flags & ~call->flags);
            call->flags |= callee->call_flags;
            callee->is_still_called = true;
            ir_append(block, call);
        }
        if (callee->passing)
            opt_finish_call(m, block, inst, ir_def(m, call->ref), callee);
    }
    ir_set_exit(block, exit);
    block->merge = merge;
    if (merge)
        merge->block = block;
    if (block != original)
        opt_rename_pred(m, original, block);
    return changed;
}

static bool has_call(const ir_block *block)
{
    ir_for_inst(inst, block) {
        if (inst->op == OP_FunctionCall)
            return true;
    }
    return false;
}

static void rewrite_calls(inliner *in, opt_node *node)
{
    ir_func *func = node->func;
    for (uint32_t i = 0, count = node->callees.count ? func->blocks.count : 0; i < count; i++) {
        if (has_call(func->blocks.data[i]) && rewrite_calls_in(in, node, func->blocks.data[i])) {
            func->is_simplified = false;
            in->changed = true;
        }
    }
    if (node->is_unanalyzed && !node->is_moved) {
        ir_analyze_cfg(in->opt->m, func);
        node->is_unanalyzed = false;
    }
}

static uint32_t find_call_flags(const ir_module *m, const ir_func *func)
{
    uint32_t flags = IR_NO_EFFECT | IR_NO_READ;
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            bool is_access =
                (inst->op == OP_Load || inst->op == OP_Store) && !(inst->flags & IR_VOLATILE);
            const ir_inst *root = is_access ? opt_root(m, ir_arg(m, inst, 0)) : NULL;
            if ((spv_is(inst->op, SPV_PURE | SPV_DEBUG) && !(inst->flags & IR_VOLATILE)) ||
                (inst->flags & IR_NO_READ) || (root && root->op == OP_Variable && root->block))
                continue;
            if (ir_has_effect(inst))
                return 0;
            if (!root || opt_space_of(m, ir_arg(m, inst, 0)) != OPT_SPACE_READ_ONLY)
                flags = IR_NO_EFFECT;
        }
    }
    return may_not_return(func) ? 0 : flags;
}

static void simplify(opt_context *opt, ir_func *func)
{
    if (!func->is_simplified && func->blocks.count)
        opt_simplify_early(opt, func);
    func->is_simplified = true;
}

static bool returns_from_cases(const ir_func *func)
{
    unsigned count = 0;
    ir_for_block(block, func) {
        count += block->exit->op == OP_ReturnValue && !block->loop && block->construct &&
                 block->construct->exit->op == OP_Switch;
    }
    return count > 1;
}

/* Mesa nests each case that returns inside the one before, which is too deep to become selects.
 * Cases that break stay side by side, at the cost of a phi. */
static void break_from_cases(opt_context *opt, opt_node *node)
{
    ir_func *func = node->func;
    if (opt->options->level == HONE_LEVEL_SIZE || !func->def->type->is_plain ||
        node->max_depth > MAX_DEPTH || !returns_from_cases(func) ||
        !opt_can_merge_returns(opt->m, func) || !opt_permit(opt, OPT_CFG))
        return;
    opt_merge_returns(opt, func);
    node->max_depth += DEPTH_OF_MERGED_RETURNS;
    opt_simplify_early(opt, func);
    opt_dce(opt, func); /* the flag that said it has returned */
}

static void visit(inliner *in, opt_node *node)
{
    opt_context *opt = in->opt;
    ir_func *func = node->func;
    bool is_all = opt->options->inline_all;
    bool may_inline = !node->is_pinned && opt_enabled(opt, OPT_INLINE) &&
                      (is_all || !(ir_lits(func->def)[0] & SPV_FunctionControl_DontInline));
    node->is_moved = node->is_inlined = may_inline && node->calls.count == 1;
    rewrite_calls(in, node);
    if (node->is_moved || node->is_pinned)
        return;
    if (in->is_first_round ? opt_pass_by_value(opt, &in->graph, node)
                           : opt_drop_parameters(opt, node)) {
        func->is_simplified = false;
        in->changed = true;
    }
    simplify(opt, func);
    node->call_flags = find_call_flags(opt->m, func);
    /* Until its calls are adapted, their arguments do not match the parameters. */
    node->is_inlined =
        may_inline && (is_all || opt->options->inline_eagerly ||
                       opt_inlining_pays(opt, node, !in->is_first_round && !node->passing));
    if (!node->is_inlined)
        break_from_cases(opt, node);
}

static void drop_inlined(inliner *in)
{
    ir_module *m = in->opt->m;
    uint32_t kept = 0;
    ir_for_func(func, m) {
        const opt_node *node = &in->graph.nodes[func->mark];
        if (node->is_inlined && !node->is_still_called)
            continue;
        if (node->is_unanalyzed)
            ir_analyze_cfg(m, func);
        m->funcs.data[kept++] = func;
    }
    m->funcs.count = kept;
}

void opt_simplify_calls(opt_context *opt)
{
    ir_module *m = opt->m;
    inliner in = {.opt = opt, .graph = opt_build_call_graph(opt), .is_first_round = true};
    in.copy_budget = opt->options->inline_all || opt->options->inline_eagerly
                         ? COPY_BUDGET_FOR_BACK_ENDS
                         : COPY_BUDGET;
    ir_for_func(func, m)
        in.copy_budget += 2 * (int64_t)func->size;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        in.changed = false;
        opt->calls_are_stale = true;
        for (uint32_t i = 0; i < in.graph.order.count; i++)
            visit(&in, in.graph.order.data[i]);
        drop_inlined(&in);
        opt->calls_are_stale = false;
        opt_after_pass(opt, "inline", in.changed);
        opt_after_pass(opt, "localize", opt_localize(opt));
        ir_for_func(func, m)
            simplify(opt, func);
        if (m->funcs.count == 1 || (round > 0 && !in.changed))
            break;
        in.graph = opt_build_call_graph(opt);
        if (in.is_first_round && m->funcs.count > 2 && opt_merge_twins(opt, &in.graph))
            in.graph = opt_build_call_graph(opt);
        in.is_first_round = false;
    }
}
