/* The order of the passes. */
#include "opt/call_sites.h"
#include "opt/translators.h"

#define MAX_CALL_ROUNDS 3
#define MAX_EARLY_ROUNDS 6
#define MAX_LATE_ROUNDS 3

#define RUN(pass) opt_run_pass(opt, OPT_##pass, func)

static bool sweep(opt_context *opt, ir_func *func, bool is_late)
{
    return opt_after_pass(opt, "sweep", func, opt_sweep(opt, func, is_late));
}

/* What a function needs before its size means anything. */
static void simplify_early(opt_context *opt, ir_func *func)
{
    if (func->is_simplified || !func->blocks.count)
        return;
    opt_after_pass(opt, "promote", func, opt_type_locals(opt, func));
    RUN(PROMOTE);
    for (int round = 0; !func->is_simplified; round++) {
        sweep(opt, func, false);
        RUN(DCE);
        RUN(CFG);
        /* Folding may have made the last variable indices constant. */
        func->is_simplified =
            round == MAX_EARLY_ROUNDS || !(RUN(UNROLL) || RUN(PROMOTE) || RUN(ARRAYS));
    }
}

/* Its callees have been here before it, and its callers still have its old signature. Returns
 * whether a call or the signature changed. */
static bool simplify_callee(opt_inliner *in, opt_node *node)
{
    opt_context *opt = in->opt;
    ir_func *func = node->func;
    if (opt_decide_to_move(in, node))
        return false;
    bool changed = opt_after_pass(opt, "inline", func, opt_rewrite_calls(in, node));
    if (node->is_pinned)
        return changed;
    bool has_new_signature = in->is_first_round ? opt_pass_by_value(opt, &in->graph, node)
                                                : opt_drop_parameters(opt, node);
    func->is_simplified &= !opt_after_pass(opt, "arguments", func, has_new_signature);
    simplify_early(opt, func);
    if (!opt_decide_to_copy(in, node) &&
        opt_after_pass(opt, "cfg", func, opt_break_from_cases(opt, node))) {
        func->is_simplified = false;
        simplify_early(opt, func);
        RUN(DCE); /* the flag that said it has returned */
    }
    return changed || has_new_signature;
}

/* A second round sees the arguments that simplifying the callers made constant. */
void opt_simplify_calls(opt_context *opt)
{
    ir_module *m = opt->m;
    opt_inliner in = opt_begin_inlining(opt);
    for (int round = 0; round < MAX_CALL_ROUNDS; round++) {
        bool changed = false;
        for (uint32_t i = 0; i < in.graph.order.count; i++)
            changed |= simplify_callee(&in, in.graph.order.data[i]);
        opt_drop_inlined(&in);
        opt_after_pass(opt, "calls", NULL, changed);
        opt_after_pass(opt, "localize", NULL, opt_localize(opt));
        ir_for_func(func, m)
            simplify_early(opt, func);
        if (m->funcs.count == 1 || (round > 0 && !changed))
            break;
        in.graph = opt_build_call_graph(opt);
        if (in.is_first_round && m->funcs.count > 2 && !opt->is_single_pass &&
            opt_after_pass(opt, "inline", NULL, opt_merge_twins(opt, &in.graph)))
            in.graph = opt_build_call_graph(opt);
        in.is_first_round = false;
    }
    if (opt->options->inline_all)
        opt_refuse_remaining_calls(&in);
}

/* A further round pays only where control flow has changed shape. */
static void simplify_late(opt_context *opt, ir_func *func)
{
    RUN(WATCHDOGS);
    RUN(SELECT);
    for (int round = 0; round < MAX_LATE_ROUNDS; round++) {
        uint32_t num_blocks = func->blocks.count;
        bool changed = sweep(opt, func, true);
        if (round == 0 && RUN(BOOLEANNESS)) {
            sweep(opt, func, true);
            changed = true;
        }
        changed |= round == 0 && RUN(DEAD_STORES);
        if (!changed)
            break;
        RUN(DCE);
        RUN(CFG);
        bool has_new_selects = RUN(SELECT);
        if (!has_new_selects && func->blocks.count * 8 >= num_blocks * 7)
            break;
    }
}

/* Once is enough for a prepared module. Some forms take more instructions to write. */
static void regroup(opt_context *opt)
{
    const opt_options *options = opt->options;
    if (options->is_prepared || options->level == HONE_LEVEL_SIZE ||
        !opt_after_pass(opt, "regroup", NULL, opt_regroup(opt)))
        return;
    ir_for_func(func, opt->m) {
        if (func->mark)
            RUN(DCE);
    }
}

static uint64_t count_blocks(const ir_module *m)
{
    uint64_t count = 0;
    ir_for_func(func, m)
        count += func->blocks.count;
    return count;
}

/* Floats get their permissions only once it is known which must not use them. */
static void permit_fast_math(opt_context *opt)
{
    opt_mark_exactness(opt);
    opt->m->floats_exact = opt->options->float_exact;
}

static void simplify_all_late(opt_context *opt)
{
    permit_fast_math(opt);
    ir_for_func(func, opt->m) {
        if (func->blocks.count)
            simplify_late(opt, func);
    }
    regroup(opt);
    /* Our back ends have no way to take back what would keep too many registers busy. */
    bool leaves_branches = !opt->options->is_prepared && !opt->options->inline_all;
    ir_for_func(func, opt->m) {
        if (leaves_branches && func->blocks.count > 1) {
            RUN(SHARE);
            RUN(LIFT);
        }
        RUN(HOIST);
    }
}

/* A prepared module has been through the late passes, and a second time pays only if its constants
 * took many blocks away. Its exactness is marked first, so the early passes may use float
 * permissions. */
static void simplify_prepared(opt_context *opt)
{
    uint64_t blocks_before = count_blocks(opt->m);
    permit_fast_math(opt);
    opt_simplify_calls(opt);
    if (count_blocks(opt->m) * 4 < blocks_before * 3)
        simplify_all_late(opt);
}

static void suit_translators(opt_context *opt, ir_ref first_new_ref)
{
    opt_after_pass(opt, "translators", NULL, opt_respell_non_finite(opt, first_new_ref));
    ir_for_func(func, opt->m) {
        if (opt->options->fits_essl_100 && func->blocks.count && RUN(ESSL_100))
            RUN(DCE);
    }
    opt_after_pass(opt, "translators", NULL, opt_suit_translators(opt));
}

static void optimize(opt_context *opt)
{
    const opt_options *given = opt->options;
    opt_options options = *given;
    /* Poison spreads where an undefined value would not, as through `a && b`. */
    if (ir_has_capability(opt->m, SPV_Capability_PoisonFreezeKHR))
        options.disabled |= OPT_BIT(RULES) | OPT_BIT(BOOLEANNESS) | OPT_BIT(UNDEF);
    options.fits_essl_100 = opt_suits_translators(given) && opt_enabled(opt, OPT_ESSL_100) &&
                            opt_may_fit_essl_100(opt->m);
    opt->options = &options;
    opt->needed = given->inline_all ? given->needed | OPT_BIT(INLINE) : 0;
    ir_ref first_new_ref = opt->m->ref_bound;
    if (opt->options->is_prepared) {
        simplify_prepared(opt);
    } else {
        opt->m->floats_exact = true;
        opt_simplify_calls(opt);
        simplify_all_late(opt);
    }
    if (opt_suits_translators(given))
        suit_translators(opt, first_new_ref);
    opt_after_pass(opt, "dead-globals", NULL, opt_dead_globals(opt));
    opt->options = given;
    opt->needed = 0;
}

void opt_run(opt_context *opt)
{
    const opt_options *options = opt->options;
    bool specializes = options->specs.count || options->freeze_all_specs;
    bool optimizes = options->inline_all || options->level != HONE_LEVEL_NONE;
    if (optimizes && !options->inline_all && (opt->m->forbids & SPV_FORBIDS_OPTIMIZING)) {
        if (!options->strip_debug && !specializes)
            util_fail(opt->m->arena->trap, HONE_ERROR_UNSUPPORTED,
                      "a decoration, execution mode or memory operand forbids optimizing");
        optimizes = false;
    }
    if (options->strip_debug)
        opt_after_pass(opt, "strip-debug", NULL, opt_strip_debug(opt));
    if (specializes)
        opt_after_pass(opt, "specialize", NULL, opt_specialize(opt));
    if (optimizes)
        optimize(opt);
    opt_after_pass(opt, "strict-moves", NULL, opt_strict_moves(opt));
    if (!options->inline_all)
        opt_after_pass(opt, "hide-constants", NULL, opt_hide_constants(opt));
}
