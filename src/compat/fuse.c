/* Clients list dozens of single passes, many of them several times, as each of spirv-opt's leaves
 * work for the others. hone's pipeline has its own order and repeats what pays, so a run of them is
 * one run of it, with every switch that any of them sets and no other. */
#include "compat/compat.h"

static bool prepares_inlining(const compat_flag *flag)
{
    return flag->run == compat_merge_returns || flag->run == transform_wrap_kills;
}

static bool is_fusable(const compat_flag *flag)
{
    return flag->run == compat_single_pass || flag->run == transform_compact_ids ||
           prepares_inlining(flag);
}

uint32_t compat_count_fusable(const compat_step *steps, uint32_t count)
{
    const compat_step *remover = NULL;
    uint64_t passes = 0;
    for (uint32_t i = 0; i < count; passes |= steps[i++].flag->passes) {
        const compat_step *step = &steps[i];
        /* Ahead of the inliner, it would let in what the client's order keeps out. */
        if (!is_fusable(step->flag) ||
            (prepares_inlining(step->flag) && (passes & TRANSFORM_PASS(INLINE))))
            return UTIL_MAX(i, 1);
        if (!(step->flag->passes & TRANSFORM_PASS(DEAD_GLOBALS)) ||
            (step->flag->traits & (COMPAT_KEEPS_VARIABLES | COMPAT_KEEPS_INPUTS)))
            continue;
        if (remover && remover->preserve_interface != step->preserve_interface)
            return i;
        remover = step;
    }
    return count;
}

/* A variable stays only if every step that could remove it would keep it. */
static void set_what_stays(opt_options *options, const compat_step *steps, uint32_t count)
{
    bool keeps_bindings = true, keeps_inputs = true, removes = false;
    for (const compat_step *step = steps; step < steps + count; step++) {
        unsigned traits = step->flag->traits;
        if (count > 1 && !(step->flag->passes & TRANSFORM_PASS(DEAD_GLOBALS)))
            continue;
        removes = true;
        keeps_bindings &= (traits & COMPAT_KEEPS_VARIABLES) != 0;
        keeps_inputs &=
            step->preserve_interface || (traits & (COMPAT_KEEPS_VARIABLES | COMPAT_KEEPS_INPUTS));
    }
    options->preserve_bindings |= removes && keeps_bindings;
    options->preserve_interface |= removes && keeps_inputs;
}

void compat_run_fused(transform_context *pass, const compat_step *steps, uint32_t count)
{
    bool optimizes = false;
    set_what_stays(&pass->options, steps, count);
    for (const compat_step *step = steps; step < steps + count; step++) {
        pass->passes |= step->flag->passes;
        if (step->flag->run == compat_single_pass)
            optimizes = true;
        else if (step->flag->run)
            step->flag->run(pass);
    }
    if (optimizes)
        compat_single_pass(pass);
}
