/* Runs the passes that keep the output clear of translators' faults, and holds the smallest. */
#include "opt/translators.h"

#include "opt/passes.h"

typedef struct copier {
    opt_context *opt;
    bool changed;
} copier;

/* A parameter's `mark` is the ref of its copy, or zero. */
static void use_copies(void *user, ir_inst *inst)
{
    copier *c = user;
    ir_module *m = c->opt->m;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *param = ir_arg(m, inst, i);
        if (param->op != OP_FunctionParameter || !opt_changes_precision(inst, param))
            continue;
        if (!param->mark && opt_permit(c->opt, OPT_TRANSLATORS)) {
            ir_block *entry = inst->block->func->blocks.data[0];
            ir_inst *copy = opt_make_copy(m, param);
            opt_link_at(entry, &entry->body.first, copy);
            param->mark = copy->ref;
            c->changed = true;
        }
        inst->words[i] = param->mark ? param->mark : param->ref;
    }
}

/* SPIRV-Cross names a copy of a parameter at the other precision, and never declares it. */
static bool copy_parameters(opt_context *opt, ir_func *func)
{
    copier c = {.opt = opt};
    bool has_number = false;
    ir_for_list(param, func->params) {
        param->mark = 0;
        has_number |= param->type->is_plain;
    }
    if (has_number)
        ir_visit_func(func, use_copies, &c);
    return c.changed;
}

bool opt_essl_100(opt_context *opt, ir_func *func)
{
    bool changed = opt_restore_for_loops(opt, func);
    if (changed)
        opt_spell_out_indices(opt, func);
    return opt_spill_array_arguments(opt, func) || changed;
}

bool opt_suit_translators(opt_context *opt)
{
    bool changed = false, has_cleared_marks = false;
    ir_for_func(func, opt->m) {
        if (!func->blocks.count || func->is_as_prepared)
            continue;
        util_arena_mark mark = util_arena_save(opt->m->scratch);
        bool may_delay_reads = false;
        changed |= opt->options->fits_essl_100 && opt_fill_empty_cases(opt, func);
        changed |= copy_parameters(opt, func);
        changed |= opt_suit_naga(opt, func, &may_delay_reads);
        if (may_delay_reads && !has_cleared_marks) {
            ir_for_list(global, opt->m->globals)
                global->mark = 0;
            has_cleared_marks = true;
        }
        changed |= may_delay_reads && opt_pin_delayed_reads(opt, func);
        util_arena_rewind(opt->m->scratch, mark);
    }
    return changed;
}
