/* Decides what to inline. pipeline.c walks the call graph from the leaves, and asks here.
 *
 * A function with one call is spliced into its caller as it is, so its code is simplified only
 * once. That goes from the top down, so a long chain of such calls moves each instruction once.
 * One with several calls is simplified first, since only then is its size known. */
#include "opt/alias.h"
#include "opt/call_sites.h"

/* Merging returns adds levels of its own, and SPIR-V allows 1023. */
#define MANY_RETURNS 4
#define MAX_DEPTH 960
#define MAX_DEPTH_FOR_BACK_ENDS 16000
/* Instructions that copies may add, beyond a multiple of the module's own. */
#define COPY_BUDGET 100000
#define COPY_BUDGET_FOR_BACK_ENDS 1000000
/* A function of this size, whose copies would take this many budgets, is not worth a try. Smaller
 * ones are, as a tree of calls may fold away on the way up. */
#define LARGE_FUNCTION 16384
#define HOPELESS_BUDGETS 16
#define FREE_DEBUG_BUDGET 4096
#define DEBUG_BUDGET_BY_ID 2

/* Needs the analysis. */
static bool can_have_one_return(const opt_inliner *in, opt_node *node)
{
    node->has_one_return = !opt_has_early_return(node->func);
    return node->has_one_return ||
           (!in->opt->is_single_pass && opt_can_merge_returns(in->opt->m, node->func, in->merging));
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
    return opt_may_not_return(func) ? 0 : flags;
}

/* Mesa nests each case that returns inside the one before, which is too deep to become selects.
 * Cases that break stay side by side, at the cost of a phi. And in a long chain of `else if` it
 * carries a flag for the returns through every level. */
static bool returns_from_cases(const ir_func *func)
{
    unsigned in_cases = 0, in_all = 0, in_loops = 0;
    ir_for_block(block, func) {
        if (block->exit->op != OP_ReturnValue)
            continue;
        in_all++;
        in_loops += block->loop != NULL;
        in_cases += !block->loop && block->construct && block->construct->exit->op == OP_Switch;
    }
    return in_cases > 1 || (in_all >= MANY_RETURNS && !in_loops);
}

bool opt_break_from_cases(opt_context *opt, opt_node *node)
{
    ir_func *func = node->func;
    if (opt->options->level == HONE_LEVEL_SIZE || opt->is_single_pass ||
        !func->def->type->is_plain || node->max_depth > MAX_DEPTH || !returns_from_cases(func) ||
        !opt_can_merge_returns(opt->m, func, OPT_MERGE_PLAINLY) || !opt_permit(opt, OPT_CFG))
        return false;
    opt_merge_returns(opt, func, OPT_MERGE_PLAINLY);
    node->max_depth += OPT_DEPTH_OF_MERGED_RETURNS;
    return true;
}

static bool is_hopeless(const opt_node *node)
{
    uint64_t size = node->size + (node->calls_hopeless ? LARGE_FUNCTION : 0);
    return size >= LARGE_FUNCTION &&
           size * node->num_paths > (uint64_t)HOPELESS_BUDGETS * COPY_BUDGET_FOR_BACK_ENDS;
}

static bool may_inline(const opt_context *opt, const opt_node *node)
{
    return !node->is_pinned && opt_enabled(opt, OPT_INLINE) && !opt_asks_to_stay(opt, node->func);
}

bool opt_decide_to_move(opt_inliner *in, opt_node *node)
{
    return node->is_moved = node->is_inlined =
               may_inline(in->opt, node) && node->calls.count == 1 && can_have_one_return(in, node);
}

bool opt_decide_to_copy(opt_inliner *in, opt_node *node)
{
    opt_context *opt = in->opt;
    ir_func *func = node->func;
    node->size = opt_size_of_copy(func);
    node->call_flags = find_call_flags(opt->m, func);
    /* Until its calls are adapted, their arguments do not match the parameters. */
    node->is_inlined = may_inline(opt, node) &&
                       (opt->options->inline_all || opt->options->inline_eagerly ||
                        opt_inlining_pays(opt, node, !in->is_first_round && !node->passing)) &&
                       can_have_one_return(in, node);
    node->is_hopeless = node->is_inlined && is_hopeless(node);
    node->is_inlined &= !node->is_hopeless;
    in->is_over_budget |= node->is_hopeless;
    return node->is_inlined;
}

void opt_drop_inlined(opt_inliner *in)
{
    ir_module *m = in->opt->m;
    uint32_t kept = 0;
    ir_for_func(func, m) {
        const opt_node *node = &in->graph.nodes[func->node];
        if (!node->is_inlined || node->is_still_called)
            m->funcs.data[kept++] = func;
    }
    m->funcs.count = kept;
}

opt_inliner opt_begin_inlining(opt_context *opt)
{
    const opt_options *options = opt->options;
    opt_inliner in = {.opt = opt,
                      .graph = opt_build_call_graph(opt),
                      .copy_budget = COPY_BUDGET,
                      .debug_budget =
                          FREE_DEBUG_BUDGET + DEBUG_BUDGET_BY_ID * (int64_t)opt->m->ref_bound,
                      .max_depth = options->inline_all ? MAX_DEPTH_FOR_BACK_ENDS : MAX_DEPTH,
                      .is_first_round = true};
    if (options->inline_all || options->inline_eagerly) {
        in.copy_budget = COPY_BUDGET_FOR_BACK_ENDS;
        in.merging = options->inline_all ? OPT_MERGE_ANYTHING : OPT_MERGE_HANDLES;
    }
    if (options->inline_all && opt_wrap_kills(opt, &in.graph))
        in.graph = opt_build_call_graph(opt);
    ir_for_func(func, opt->m)
        in.copy_budget += 2 * (int64_t)func->size;
    return in;
}

/* Calls that met a limit may have gone since, with a branch that is never taken. */
void opt_refuse_remaining_calls(const opt_inliner *in)
{
    if (!in->is_over_budget && !in->is_too_deep)
        return;
    opt_call_graph graph = opt_build_call_graph(in->opt);
    util_trap *trap = in->opt->m->arena->trap;
    for (uint32_t i = 0; i < graph.order.count; i++) {
        const opt_node *node = graph.order.data[i];
        if (!node->calls.count || node->is_pinned || opt_is_kill_wrapper(node->func))
            continue;
        if (in->is_over_budget)
            util_fail(trap, HONE_ERROR_UNSUPPORTED,
                      "inlining every call would add more than the limit of %d instructions",
                      COPY_BUDGET_FOR_BACK_ENDS);
        util_fail(trap, HONE_ERROR_UNSUPPORTED,
                  "inlining every call would nest control flow deeper than the limit of %d",
                  MAX_DEPTH_FOR_BACK_ENDS);
    }
}
