/* --merge-return and --wrap-opkill, which prepare functions for inlining. */
#include "transform/transform.h"

static bool has_room_to_nest(const ir_func *func)
{
    ir_for_block(block, func) {
        if (block->depth + OPT_DEPTH_OF_MERGED_RETURNS > SPV_MAX_NESTING)
            return false;
    }
    return true;
}

void transform_merge_returns(transform_context *pass, ir_func *func, opt_merging how)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    if (!opt_has_early_return(func))
        return;
    if (has_room_to_nest(func) && opt_can_merge_returns(pass->m, func, how))
        opt_merge_returns(&opt, func, how);
    else
        transform_warn(pass, "%.200s keeps its returns: with one, it would not be valid",
                       transform_name_of(pass->m, func));
}

void transform_wrap_kills(transform_context *pass)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    opt_call_graph graph = opt_build_call_graph(&opt);
    opt_wrap_kills(&opt, &graph);
}
