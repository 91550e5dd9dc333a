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

void compat_single_pass(compat_pass *pass)
{
    pass->options.inline_eagerly = pass->options.unroll_hinted = true;
    compat_optimize(pass, pass->step->flag->passes);
}

void compat_merge_returns_of(compat_pass *pass, ir_func *func)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    bool has_return = false;
    ir_for_block(block, func) {
        if (block->exit->op != OP_Return && block->exit->op != OP_ReturnValue)
            continue;
        if (has_return || block->construct) {
            opt_merge_returns(&opt, func);
            return;
        }
        has_return = true;
    }
}

void compat_merge_returns(compat_pass *pass)
{
    ir_for_func(func, pass->m)
        compat_merge_returns_of(pass, func);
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
