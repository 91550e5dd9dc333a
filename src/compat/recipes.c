/* The flags whose work the optimizer's own passes do. */
#include "compat/compat.h"
#include "legalize/legalize.h"

/* spirv-opt's recipes make most HLSL legal on their way, and builds rely on that. */
void compat_recipe(transform_context *pass)
{
    if (pass->was_mended || legalize_find_fault(pass->m, false)) {
        legalize_module(pass);
        return;
    }
    transform_optimize(pass, TRANSFORM_ALL_PASSES);
    pass->keeps_input = pass->options.level == HONE_LEVEL_SIZE && !pass->options.inline_eagerly &&
                        spv_write(pass->m).count > pass->input.count;
}

void compat_size_recipe(transform_context *pass)
{
    pass->options.level = HONE_LEVEL_SIZE;
    compat_recipe(pass);
}

static void warn_of_early_returns(const transform_context *pass)
{
    ir_for_func(func, pass->m) {
        if (!func->is_entry_point && !func->is_exported && opt_has_early_return(func) &&
            !(ir_lits(func->def)[0] & SPV_FunctionControl_DontInline))
            transform_warn(pass,
                           "%.200s returns early and is not inlined; run --merge-return first",
                           transform_name_of(pass->m, func));
    }
}

void compat_single_pass(transform_context *pass)
{
    opt_options options = pass->options;
    options.inline_eagerly = options.unroll_hinted = true;
    options.disabled |= ~pass->passes;
    opt_context opt = opt_begin(pass->m, &options);
    opt.is_single_pass = true;
    opt_run(&opt);
    if (opt_enabled(&opt, OPT_INLINE))
        warn_of_early_returns(pass);
}

void compat_merge_returns(transform_context *pass)
{
    /* Such a module is not valid yet, and only inlining can make it so. */
    opt_merging how = legalize_misplaces_resources(pass->m) ? OPT_MERGE_HANDLES : OPT_MERGE_VALIDLY;
    ir_for_func(func, pass->m)
        transform_merge_returns(pass, func, how);
}
