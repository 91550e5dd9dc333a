/* live.c: the most values that a function holds at once.
 *
 * A value is held from its definition to its last use in block order, and to the end of any loop
 * that it enters. So both sides of a branch count, as they do for invocations that diverge. */
#include "report/report.h"

typedef struct numbering {
    ir_module *m;
    uint32_t *block_start; /* by block index */
    uint32_t *last_use;    /* by the position of the definition, which is in its `mark` */
} numbering;

static bool is_debug_call(const ir_module *m, const ir_inst *inst)
{
    return spv_is(inst->op, SPV_DEBUG) ||
           (inst->op == OP_ExtInst && ir_arg(m, inst, 0) == m->debug_import);
}

/* Position 0 stands for whatever needs no register: globals, functions, variables, labels. */
static uint32_t position_of(const ir_inst *value)
{
    spv_op op = value->op;
    bool is_held = value->block && op != OP_Function && op != OP_Label && op != OP_Variable;
    return is_held ? value->mark : 0;
}

static void note_use(const numbering *n, const ir_inst *value, const ir_block *block, uint32_t at)
{
    uint32_t defined = position_of(value);
    if (!defined)
        return;
    for (const ir_block *loop = block->loop; loop && defined < n->block_start[loop->index];
         loop = loop->construct ? loop->construct->loop : NULL)
        at = UTIL_MAX(at, n->block_start[ir_merge_block(n->m, loop)->index] - 1);
    n->last_use[defined] = UTIL_MAX(n->last_use[defined], at);
}

static void note_uses(const numbering *n, const ir_inst *inst, const ir_block *block)
{
    for (unsigned i = 0; i < inst->num_args; i++)
        note_use(n, ir_arg(n->m, inst, i), block, inst->mark);
}

static uint32_t number_instructions(const numbering *n, ir_func *func)
{
    uint32_t next = 1;
    ir_for_list(param, func->params)
        param->mark = next++;
    ir_for_block(block, func) {
        n->block_start[block->index] = next;
        ir_for_phi(phi, block)
            phi->mark = next++;
        ir_for_inst(inst, block)
            inst->mark = next++;
        block->exit->mark = next++;
    }
    return next;
}

uint32_t report_peak_live(ir_module *m, ir_func *func)
{
    util_arena_mark mark = util_arena_save(m->scratch);
    numbering n = {m, UTIL_NEW(m->scratch, uint32_t, func->blocks.count), NULL};
    uint32_t end = number_instructions(&n, func);
    n.last_use = UTIL_NEW(m->scratch, uint32_t, end);
    ir_for_block(block, func) {
        ir_for_phi(phi, block) {
            for (unsigned i = 0; i + 1 < phi->num_args; i += 2) {
                const ir_block *pred = ir_target(m, phi, i + 1);
                note_use(&n, ir_arg(m, phi, i), pred, pred->exit->mark);
            }
        }
        ir_for_inst(inst, block) {
            if (!is_debug_call(m, inst))
                note_uses(&n, inst, block);
        }
        note_uses(&n, block->exit, block);
    }

    uint32_t *deaths = UTIL_NEW(m->scratch, uint32_t, end), live = 0, peak = 0;
    for (uint32_t at = 1; at < end; at++) {
        live -= deaths[at];
        if (n.last_use[at] > at) {
            deaths[n.last_use[at]]++;
            live++;
        }
        peak = UTIL_MAX(peak, live);
    }
    util_arena_rewind(m->scratch, mark);
    return peak;
}
