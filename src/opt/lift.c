/* Lifts loop-invariant work from under a condition to the front of its loop, where there is much of
 * it for each register that its result then holds. Drivers hoist only what every trip runs, and
 * their copies of an unrolled loop do not share the rest. Linear time. */
#include "opt/motion.h"
#include "opt/passes.h"

#define WORK_PER_LANE 3 /* scalar operations */
#define MAX_LANES 24    /* that are lifted from one loop */
#define MAX_DEPTH 16

/* In a loop, the `mark` of an invariant instruction holds its depth, and above that the operations
 * behind it that are still in the loop. A header's holds the lanes that were lifted. */
#define WORK_SHIFT 8
#define MAX_WORK 1000
#define HAS_MOVED (1u << 31) /* on a block */

static bool is_inside(const ir_inst *value, const ir_block *header)
{
    return value->block && value->block->index >= header->index;
}

static unsigned own_work(const ir_inst *inst)
{
    if (ir_is_access_chain(inst) || ir_only_moves_data(inst->op))
        return 0;
    return inst->op == OP_Dot ? 3 : inst->type->lanes;
}

static uint32_t weigh(const ir_module *m, const ir_inst *inst, const ir_block *header)
{
    unsigned work = 0, depth = 0;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (!is_inside(arg, header))
            continue;
        if (arg->op == OP_Phi || arg->block->loop != header || !arg->mark)
            return 0;
        work += arg->mark >> WORK_SHIFT;
        depth = UTIL_MAX(depth, arg->mark & 0xff);
    }
    if (depth == MAX_DEPTH || !opt_may_move(m, inst) || !opt_may_run_unasked(m, inst))
        return 0;
    return UTIL_MIN(work + own_work(inst), MAX_WORK) << WORK_SHIFT | (depth + 1);
}

static void lift(ir_module *m, const ir_inst *inst, const ir_block *header)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (is_inside(ir_arg(m, inst, i), header))
            lift(m, ir_arg(m, inst, i), header);
    }
    inst->block->mark |= HAS_MOVED;
    opt_move_up(m, inst, header->idom)->mark = 0;
}

static bool pays(const ir_inst *inst, const ir_block *header)
{
    unsigned lanes = inst->type->lanes;
    return own_work(inst) && inst->mark >> WORK_SHIFT >= WORK_PER_LANE * lanes &&
           (header->mark & ~HAS_MOVED) + lanes <= MAX_LANES;
}

bool opt_lift(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    bool changed = false;
    if (opt->options->level == HONE_LEVEL_SIZE)
        return false;
    ir_for_block(block, func) {
        ir_block *header = block->loop;
        block->mark = 0;
        /* What leads to a merge block may be another loop. */
        if (!header || header->merge_of)
            continue;
        bool is_conditional = block != header && block->construct != header;
        ir_for_inst(inst, block) {
            inst->mark = weigh(m, inst, header);
            if (!inst->mark || !is_conditional || !pays(inst, header) || !opt_permit(opt, OPT_LIFT))
                continue;
            lift(m, inst, header);
            header->mark += inst->type->lanes;
            changed = true;
        }
    }
    for (uint32_t i = 0; changed && i < func->blocks.count; i++) {
        if (func->blocks.data[i]->mark & HAS_MOVED)
            opt_unlink_replaced(m, func->blocks.data[i]);
    }
    return changed;
}
