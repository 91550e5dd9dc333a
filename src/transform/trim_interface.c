/* --remove-unused-interface-variables: each entry point lists only the variables that its own calls
 * reach, and those that act by being listed. The variables themselves stay. */
#include "opt/alias.h"
#include "transform/transform.h"

typedef struct search {
    ir_module *m;
    uint32_t stamp; /* the `mark` of what this entry point uses */
    UTIL_VEC(ir_inst *) work;
} search;

static void reach_operands(void *user, ir_inst *inst)
{
    search *s = user;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(s->m, inst, i);
        if (arg->mark != s->stamp && (arg->op == OP_Function || !arg->block))
            UTIL_PUSH(s->m->scratch, s->work, arg);
        arg->mark = s->stamp;
    }
}

void transform_trim_interface(transform_context *pass)
{
    ir_module *m = pass->m;
    search s = {.m = m};
    if (pass->options.preserve_interface)
        return;
    transform_clear_marks(m);
    ir_for_list(entry, m->entry_points) {
        s.stamp++;
        UTIL_PUSH(m->scratch, s.work, ir_arg(m, entry, 0));
        while (s.work.count) {
            ir_inst *used = UTIL_POP(s.work);
            if (used->op == OP_Function)
                ir_visit_func(ir_func_of(used), reach_operands, &s);
            else
                reach_operands(&s, used);
        }
        const uint32_t *lits = ir_lits(entry);
        unsigned kept = 1;
        for (unsigned i = 1; i < entry->num_args; i++) {
            entry->words[kept] = entry->words[i];
            const ir_inst *variable = ir_arg(m, entry, kept);
            kept += variable->mark == s.stamp || opt_acts_unused(m, variable);
        }
        entry->num_args = kept;
        memmove(ir_lits(entry), lits, entry->num_lits * sizeof *lits);
    }
}
