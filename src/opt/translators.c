/* Runs the passes that keep the output clear of translators' faults. */
#include "opt/translators.h"

#include "opt/passes.h"

static void clear_variable_marks(const ir_module *m)
{
    ir_for_list(global, m->globals)
        global->mark = 0;
}

static bool suit_function(opt_context *opt, ir_func *func, bool *has_cleared_marks)
{
    bool changed = false, may_delay_reads = false;
    if (opt->options->fits_essl_100) {
        changed = opt_restore_for_loops(opt, func);
        if (changed)
            opt_spell_out_indices(opt, func);
        changed |= opt_spill_array_arguments(opt, func);
        if (changed)
            opt_dce(opt, func);
    }
    changed |= opt_suit_naga(opt, func, &may_delay_reads);
    if (!may_delay_reads)
        return changed;
    if (!*has_cleared_marks)
        clear_variable_marks(opt->m);
    *has_cleared_marks = true;
    return opt_pin_delayed_reads(opt, func) || changed;
}

bool opt_suit_translators(opt_context *opt, ir_ref first_new_ref)
{
    if (!opt_suits_translators(opt->options))
        return false;
    bool changed = opt_respell_non_finite(opt, first_new_ref), has_cleared_marks = false;
    ir_for_func(func, opt->m) {
        util_arena_mark mark = util_arena_save(opt->m->scratch);
        if (func->blocks.count)
            changed |= suit_function(opt, func, &has_cleared_marks);
        util_arena_rewind(opt->m->scratch, mark);
    }
    return changed;
}
