/* The order of the passes. */
#include "opt/opt.h"

const char *opt_pass_name(opt_pass pass)
{
#define X(id, name) name,
    static const char names[][20] = {OPT_PASSES(X)};
#undef X
    return names[pass];
}

opt_context opt_begin(ir_module *m, const opt_options *options)
{
    return (opt_context){.m = m, .options = options, .rewrites_left = options->bisect};
}

void opt_run(opt_context *opt)
{
    (void)opt;
}
