/* The order of the passes. */
#include "opt/passes.h"
#include "opt/translators.h"
#include "opt/untyped.h"

#define MAX_EARLY_ROUNDS 6
#define MAX_LATE_ROUNDS 3

const char *opt_pass_name(opt_pass pass)
{
#define X(id, name) name,
    static const char names[][20] = {OPT_PASSES(X)};
#undef X
    return names[pass];
}

opt_context opt_begin(ir_module *m, const opt_options *options)
{
    return (opt_context){.m = m,
                         .options = options,
                         .rewrites_left = options->bisect,
                         .first_new_ref = m->ref_bound,
                         .scratch_start = util_arena_save(m->scratch)};
}

bool opt_after_pass(opt_context *opt, const char *name, bool changed)
{
    ir_module *m = opt->m;
    if (changed && opt->options->trace && !opt->calls_are_stale) {
        util_text text = {.arena = m->scratch};
        ir_print(m, &text);
        opt->options->trace(opt->options->trace_user, name, util_text_string(&text));
    }
#ifndef NDEBUG
    const char *cause;
    const ir_inst *culprit = changed && !opt->calls_are_stale ? ir_verify(m, &cause) : NULL;
    if (culprit)
        util_fail(m->arena->trap, HONE_ERROR_INTERNAL, "internal error after %s: Op%s: %s", name,
                  spv_op_name(culprit->op), cause);
#endif
    util_arena_rewind(m->scratch, opt->scratch_start);
    return changed;
}

#define RUN(pass) opt_after_pass(opt, #pass, opt_##pass(opt, func))

static bool sweep(opt_context *opt, ir_func *func, bool is_late)
{
    return opt_after_pass(opt, "sweep", opt_sweep(opt, func, is_late, NULL, NULL));
}

void opt_simplify_early(opt_context *opt, ir_func *func)
{
    RUN(type_locals);
    RUN(promote);
    for (int round = 0; round < MAX_EARLY_ROUNDS; round++) {
        sweep(opt, func, false);
        RUN(dce);
        RUN(cfg);
        /* Folding may have made the last variable indices constant. */
        bool again = RUN(unroll);
        again = again || RUN(promote) || RUN(arrays);
        if (!again)
            return;
    }
    sweep(opt, func, false);
    RUN(dce);
    RUN(cfg);
}

/* A further round pays only where control flow has changed shape. */
static void simplify_late(opt_context *opt, ir_func *func)
{
    RUN(select);
    for (int round = 0; round < MAX_LATE_ROUNDS; round++) {
        uint32_t num_blocks = func->blocks.count;
        bool changed = sweep(opt, func, true);
        if (round == 0) {
            changed |= RUN(booleanness);
            changed |= RUN(dead_stores);
        }
        if (!changed)
            break;
        RUN(dce);
        RUN(cfg);
        bool has_new_selects = RUN(select);
        if (!has_new_selects && func->blocks.count * 8 >= num_blocks * 7)
            break;
    }
    RUN(hoist);
}

static uint64_t count_blocks(const ir_module *m)
{
    uint64_t count = 0;
    ir_for_func(func, m)
        count += func->blocks.count;
    return count;
}

static void simplify_all_late(opt_context *opt)
{
    opt_mark_exactness(opt);
    ir_for_func(func, opt->m) {
        if (func->blocks.count)
            simplify_late(opt, func);
    }
}

/* A prepared module has been through the late passes, and a second time pays only if its constants
 * took many blocks away. Its exactness is marked first, so the early passes may use float
 * permissions. */
static void simplify_prepared(opt_context *opt)
{
    uint64_t blocks_before = count_blocks(opt->m);
    opt->may_test_nan = true;
    opt_mark_exactness(opt);
    opt_simplify_calls(opt);
    if (count_blocks(opt->m) * 4 < blocks_before * 3)
        simplify_all_late(opt);
}

static void optimize(opt_context *opt)
{
    const opt_options *given = opt->options;
    opt_options options = *given;
    options.fits_essl_100 = opt_suits_translators(given) && opt_enabled(opt, OPT_ESSL_100) &&
                            opt_may_fit_essl_100(opt->m);
    opt->options = &options;
    ir_ref first_new_ref = opt->m->ref_bound;
    if (opt->options->is_prepared) {
        simplify_prepared(opt);
    } else {
        opt_simplify_calls(opt);
        simplify_all_late(opt);
    }
    opt_after_pass(opt, "translators", opt_suit_translators(opt, first_new_ref));
    opt_after_pass(opt, "dead-globals", opt_dead_globals(opt));
    opt->options = given;
}

void opt_run(opt_context *opt)
{
    const opt_options *options = opt->options;
    if (options->strip_debug)
        opt_after_pass(opt, "strip-debug", opt_strip_debug(opt));
    if (options->specs.count || options->freeze_all_specs)
        opt_after_pass(opt, "specialize", opt_specialize(opt));
    if (options->level != HONE_LEVEL_NONE &&
        (options->inline_all || !(opt->m->forbids & SPV_FORBIDS_OPTIMIZING)))
        optimize(opt);
    opt_after_pass(opt, "strict-moves", opt_strict_moves(opt));
    if (!options->inline_all)
        opt_after_pass(opt, "hide-constants", opt_hide_constants(opt));
}
