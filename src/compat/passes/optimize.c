/* The flags whose work the optimizer's own passes do. */
#include "compat/passes.h"
#include "opt/calls.h"

/* spirv-opt's recipes make most HLSL legal on their way, and builds rely on that. */
static bool run_recipe(compat_pass *pass)
{
    bool is_legal = !compat_misplaces_resources(pass->m);
    if (is_legal)
        compat_optimize(pass, COMPAT_ALL_PASSES);
    else
        compat_legalize(pass);
    return is_legal;
}

void compat_speed_recipe(compat_pass *pass)
{
    run_recipe(pass);
}

void compat_size_recipe(compat_pass *pass)
{
    pass->options.level = HONE_LEVEL_SIZE;
    if (run_recipe(pass) && !pass->was_mended)
        pass->keeps_input = spv_write(pass->m).count > pass->input.count;
}

static const char *name_of(const ir_module *m, const ir_func *func)
{
    const char *name = ir_name(m, func->def);
    return name ? name : "a function";
}

static void warn_of_early_returns(const compat_pass *pass)
{
    ir_for_func(func, pass->m) {
        if (!func->is_entry_point && !func->is_exported && opt_has_early_return(func) &&
            !(ir_lits(func->def)[0] & SPV_FunctionControl_DontInline))
            compat_warn(pass, "%.200s returns early and is not inlined; run --merge-return first",
                        name_of(pass->m, func));
    }
}

void compat_single_pass(compat_pass *pass)
{
    opt_options options = pass->options;
    options.inline_eagerly = options.unroll_hinted = true;
    options.disabled |= ~pass->step->flag->passes;
    opt_context opt = opt_begin(pass->m, &options);
    opt.is_single_pass = true;
    opt_run(&opt);
    if (opt_enabled(&opt, OPT_INLINE))
        warn_of_early_returns(pass);
}

static bool has_room_to_nest(const ir_func *func)
{
    ir_for_block(block, func) {
        if (block->depth + OPT_DEPTH_OF_MERGED_RETURNS > SPV_MAX_NESTING)
            return false;
    }
    return true;
}

static void merge_returns(compat_pass *pass, ir_func *func, opt_merging how)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    if (!opt_has_early_return(func))
        return;
    if (has_room_to_nest(func) && opt_can_merge_returns(pass->m, func, how))
        opt_merge_returns(&opt, func, how);
    else
        compat_warn(pass, "%.200s keeps its returns: with one, it would not be valid",
                    name_of(pass->m, func));
}

void compat_merge_returns_of(compat_pass *pass, ir_func *func)
{
    merge_returns(pass, func, OPT_MERGE_VALIDLY);
}

void compat_merge_returns(compat_pass *pass)
{
    /* Such a module is not valid yet, and only inlining can make it so. */
    opt_merging how = compat_misplaces_resources(pass->m) ? OPT_MERGE_HANDLES : OPT_MERGE_VALIDLY;
    ir_for_func(func, pass->m)
        merge_returns(pass, func, how);
}

void compat_wrap_kills(compat_pass *pass)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    opt_call_graph graph = opt_build_call_graph(&opt);
    opt_wrap_kills(&opt, &graph);
}

void compat_strip_debug(compat_pass *pass)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    opt_strip_debug(&opt);
}

void compat_fold_specs(compat_pass *pass)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    opt_specialize(&opt);
}

void compat_freeze_specs(compat_pass *pass)
{
    pass->options.freeze_all_specs = true;
    compat_fold_specs(pass);
}
