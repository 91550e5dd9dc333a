/* What surrounds every pass: its name, its leave to run, and its trace and check. */
#include "opt/edit.h"
#include "opt/passes.h"

/* These take away dead code and variables, and nothing that they do changes a float. */
#define CLEAN_UP                                                                                   \
    (OPT_BIT(LOCALIZE) | OPT_BIT(PROMOTE) | OPT_BIT(FOLD) | OPT_BIT(LANES) | OPT_BIT(BRANCHES) |   \
     OPT_BIT(DCE) | OPT_BIT(CFG) | OPT_BIT(DEAD_GLOBALS))

const char *opt_pass_name(opt_pass pass)
{
#define PASS(id, name, function) name,
#define NAME(id, name) name,
    static const char names[][20] = {OPT_PASSES(PASS, NAME)};
    return names[pass];
}

opt_context opt_begin(ir_module *m, const opt_options *options)
{
    util_alloc(m->scratch, 0); /* or each pass would take its first chunk anew */
    return (opt_context){.m = m,
                         .options = options,
                         .rewrites_left = options->level == HONE_LEVEL_NONE ? 0 : options->bisect,
                         .first_new_ref = m->ref_bound,
                         .scratch_start = util_arena_save(m->scratch)};
}

bool opt_insist(opt_options *options)
{
    bool stops_any = options->level == HONE_LEVEL_NONE || options->bisect != UINT64_MAX;
    uint64_t withheld = (stops_any ? UINT64_MAX : options->disabled) & ~options->needed;
    options->needed |= withheld & CLEAN_UP ? CLEAN_UP : withheld;
    return withheld;
}

#ifndef NDEBUG
/* Also spoils the marks, so that a pass which trusts those of another fails its tests. */
static void check(ir_module *m, const char *name, ir_func *only)
{
    const char *cause;
    const ir_inst *culprit = ir_verify_func(m, only, &cause);
    if (culprit)
        util_fail(m->arena->trap, HONE_ERROR_INTERNAL, "internal error after %s: Op%s: %s", name,
                  spv_op_name(culprit->op), cause);
    ir_for_list(global, m->globals)
        global->mark = INT32_MAX;
    if (only)
        opt_set_marks(only, INT32_MAX);
}
#endif

bool opt_after_pass(opt_context *opt, const char *name, ir_func *func, bool changed)
{
    ir_module *m = opt->m;
    if (changed && func)
        func->is_as_prepared = false;
    if (changed && opt->options->trace) {
        util_text text = {.arena = m->scratch};
        ir_print_func(m, func, &text);
        opt->options->trace(opt->options->trace_user, name, util_text_string(&text));
    }
#ifndef NDEBUG
    if (changed)
        check(m, name, func);
#endif
    util_arena_rewind(m->scratch, opt->scratch_start);
    return changed;
}

bool opt_run_pass(opt_context *opt, opt_pass pass, ir_func *func)
{
#define CASE(id, name, function)                                                                   \
    case OPT_##id: return opt_after_pass(opt, name, func, function(opt, func));
    switch (pass) {
        OPT_PASSES(CASE, OPT_SKIP)
    default: return false;
    }
}
