/* The optimizer's entry point, and what every pass is given. */
#ifndef HONE_OPT_OPT_H
#define HONE_OPT_OPT_H

#include "ir/ir.h"
#include "opt/options.h"

typedef struct opt_context {
    ir_module *m;
    const opt_options *options;
    uint64_t rewrites_left; /* of the optional ones; none at -O0 */
    uint64_t needed;        /* while opt_run runs: the passes that a back end cannot do without */
    util_arena_mark scratch_start;
    ir_ref first_new_ref; /* from here on, values are the passes' own */
    uint64_t pass_counts[OPT_PASS_COUNT];
    uint64_t *rule_counts; /* by index in the rule set; NULL if nobody asks */
    uint64_t num_unrolled; /* instructions that unrolling has copied */
    bool is_single_pass;   /* one of spirv-opt's, so no other pass's work is done on the way */
    ir_inst *indices[32];  /* the constant that access chains use for each small index */
} opt_context;

opt_context opt_begin(ir_module *m, const opt_options *options);
/* The whole pipeline. */
void opt_run(opt_context *opt);
/* For when a back end has refused a module. The cause may be code that folding removes, or an index
 * that unrolling makes constant. Makes more passes needed, and returns whether another run can give
 * another result. */
bool opt_insist(opt_options *options);

/* A function that only kills, and asks to stay one. A continue construct may call it, though it may
 * not kill. These are the only calls that `inline_all` leaves. */
static inline bool opt_is_kill_wrapper(const ir_func *func)
{
    const ir_block *entry = func->blocks.count ? func->blocks.data[0] : NULL;
    return (ir_lits(func->def)[0] & SPV_FunctionControl_DontInline) && entry &&
           (entry->exit->op == OP_Kill || entry->exit->op == OP_TerminateInvocation) &&
           !entry->body.first && func->def->type->op == OP_TypeVoid;
}

static inline bool opt_enabled(const opt_context *opt, opt_pass pass)
{
    return (!(opt->options->disabled >> pass & 1) && opt->rewrites_left) || opt->needed >> pass & 1;
}

/* Ask just before each rewrite, and make it if so: this counts it, and lets -O0, --disable and
 * --bisect refuse it unless it is needed. */
static inline bool opt_permit(opt_context *opt, opt_pass pass)
{
    if (!opt_enabled(opt, pass))
        return false;
    opt->rewrites_left -= !(opt->needed >> pass & 1);
    opt->pass_counts[pass]++;
    return true;
}

#endif
