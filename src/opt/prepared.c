#include "opt/prepared.h"

#include "opt/passes.h"

typedef struct search {
    const ir_module *m;
    bool is_found;
} search;

static void look_for_spec_constant(void *user, ir_inst *inst)
{
    search *s = user;
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++)
        s->is_found |= spv_is(ir_arg(s->m, inst, i)->op, SPV_SPEC_CONSTANT);
}

void opt_mark_settled_functions(ir_module *m, const opt_options *options)
{
    /* A type that may change could change any function. */
    search s = {m, options->level == HONE_LEVEL_NONE || options->bisect != UINT64_MAX};
    ir_for_list(global, m->globals) {
        if (spv_is(global->op, SPV_TYPE))
            look_for_spec_constant(&s, global);
    }
    if (s.is_found || (m->forbids & SPV_FORBIDS_OPTIMIZING))
        return;
    opt_context opt = opt_begin(m, options);
    ir_for_func(func, m) {
        s.is_found = !func->blocks.count;
        ir_visit_func(func, look_for_spec_constant, &s);
        if (s.is_found)
            continue;
        opt_dce(&opt, func); /* for its counts */
        util_arena_rewind(m->scratch, opt.scratch_start);
        func->is_simplified = func->is_as_prepared = true;
    }
}
