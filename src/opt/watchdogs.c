/* Tint and naga give a loop a 64-bit count that runs down from all ones, so that it must end. Where
 * the loop's own counter ends it within 2^32 trips, this makes the test of that count false, and
 * leaves the rest to a sweep. */
#include "opt/lanes.h"
#include "opt/passes.h"

#define MAX_BLOCKS 4 /* at the top of a loop, which are searched for its two tests */
/* Between these constant limits the count stays: without it drivers unroll the loop, which can
 * double a shader. */
#define FEW_TRIPS 8
#define MANY_TRIPS 64

static bool is_constant(const ir_module *m, const ir_inst *value, uint64_t wanted)
{
    uint64_t bits;
    return value && ir_const_splat(m, value, &bits) && bits == wanted;
}

static bool is_counter_of(const ir_inst *value, const ir_block *header, unsigned lanes)
{
    return value->op == OP_Phi && value->block == header && value->type->kind == IR_INT &&
           value->type->bits == 32 && value->type->lanes == lanes;
}

static bool is_lane_of(opt_lane lane, const ir_inst *vector, unsigned index)
{
    return lane.vector == vector && lane.index == index;
}

/* The scalar that each trip takes from a lane of the count, or NULL. */
static ir_inst *step_of(const opt_context *opt, const ir_inst *count, unsigned index)
{
    opt_lane next = opt_trace_lane(opt, ir_arg(opt->m, count, 2), index);
    const ir_inst *difference = next.vector ? next.vector : next.scalar;
    if (!difference || difference->op != OP_ISub ||
        !is_lane_of(opt_trace_lane(opt, ir_arg(opt->m, difference, 0), next.index), count, index))
        return NULL;
    return opt_trace_lane(opt, ir_arg(opt->m, difference, 1), next.index).scalar;
}

/* Whether the other lane loses 1 only when this one, old or new, has a certain value. */
static bool is_low_word(const opt_context *opt, const ir_inst *count, unsigned low)
{
    const ir_module *m = opt->m;
    const ir_inst *borrow = step_of(opt, count, !low);
    if (!is_constant(m, step_of(opt, count, low), 1) || !borrow || borrow->op != OP_Select ||
        !is_constant(m, ir_arg(m, borrow, 1), 1) || !is_constant(m, ir_arg(m, borrow, 2), 0))
        return false;
    const ir_inst *wraps = ir_arg(m, borrow, 0);
    if (wraps->op != OP_IEqual || !ir_is_const(ir_arg(m, wraps, 1)))
        return false;
    ir_inst *word = ir_arg(m, wraps, 0);
    return is_lane_of(opt_trace_lane(opt, word, 0), count, low) ||
           word == opt_trace_lane(opt, ir_arg(m, count, 2), low).scalar;
}

static bool has_run_down(const opt_context *opt, const ir_inst *condition, const ir_block *header)
{
    const ir_module *m = opt->m;
    if (condition->op != OP_All || ir_arg(m, condition, 0)->op != OP_IEqual)
        return false;
    const ir_inst *equal = ir_arg(m, condition, 0);
    bool is_second = ir_is_zero(ir_arg(m, equal, 0));
    const ir_inst *count = ir_arg(m, equal, is_second);
    return ir_is_zero(ir_arg(m, equal, !is_second)) && is_counter_of(count, header, 2) &&
           is_constant(m, ir_arg(m, count, 0), UINT32_MAX) &&
           (is_low_word(opt, count, 0) || is_low_word(opt, count, 1));
}

/* Every trip passes `i < n` and adds 1 to i, which so never wraps, whatever n is. */
static bool bounds_trips(const ir_module *m, const ir_block *test, const ir_block *header)
{
    const ir_inst *condition = ir_arg(m, test->exit, 0);
    const ir_block *stay = ir_target(m, test->exit, 1);
    if ((condition->op != OP_SLessThan && condition->op != OP_ULessThan) || stay->num_preds != 1 ||
        stay == ir_target(m, test->exit, 2) || !ir_dominates(stay, header->preds[1]))
        return false;
    const ir_inst *counter = ir_arg(m, condition, 0);
    uint64_t limit;
    if (!is_counter_of(counter, header, 1) || (ir_const_scalar(ir_arg(m, condition, 1), &limit) &&
                                               limit > FEW_TRIPS && limit <= MANY_TRIPS))
        return false;
    const ir_inst *next = ir_arg(m, counter, 2);
    next = next->op == OP_Bitcast ? ir_arg(m, next, 0) : next;
    return next->op == OP_IAdd && ir_arg(m, next, 0) == counter &&
           is_constant(m, ir_arg(m, next, 1), 1);
}

static bool drop_watchdog(opt_context *opt, const ir_func *func, const ir_block *header)
{
    ir_module *m = opt->m;
    ir_inst *watchdog = NULL;
    uint32_t end = UTIL_MIN(header->index + MAX_BLOCKS + 1, header->preds[1]->index + 1);
    for (uint32_t i = header->index; i < end; i++) {
        const ir_block *block = func->blocks.data[i];
        if (block->exit->op != OP_BranchConditional)
            continue;
        if (!watchdog && !has_run_down(opt, ir_arg(m, block->exit, 0), header))
            return false;
        if (watchdog && bounds_trips(m, block, header) && opt_permit(opt, OPT_WATCHDOGS)) {
            ir_set_arg(watchdog, 0, ir_const(m, ir_type_bool(m, 1), false));
            return true;
        }
        watchdog = watchdog ? watchdog : block->exit;
    }
    return false;
}

bool opt_watchdogs(opt_context *opt, ir_func *func)
{
    bool changed = false;
    ir_for_block(block, func) {
        if (block->loop == block && block->num_preds == 2 && block->phis.first)
            changed |= drop_watchdog(opt, func, block);
    }
    return changed;
}
