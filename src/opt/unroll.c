/* Unrolls a loop whose number of trips is known, where the copies fold to little more than the
 * loop.
 *
 * A loop that would grow keeps its form and its hint: the driver knows its own registers and cache.
 * Only a loop with one exit and no `continue` is taken, as its copies need no construct. */
#include "opt/alias.h"
#include "opt/edit.h"
#include "opt/passes.h"

#define MAX_TRIPS 64
#define MAX_COPIED 8192
#define MAX_ASKED_TRIPS 1024 /* legal HLSL may depend on its [unroll] */
#define MAX_ASKED_COPIED 32768
/* What a module's loops may copy together, beyond the size of the function at hand. */
#define BUDGET 100000
#define BUDGET_IF_ASKED 1000000
#define MAX_NESTING 32 /* inside the loop, so that few loops look at each block */
#define MAX_EXPRESSION_DEPTH 3
/* How much larger the result may be: in general, and when it takes an array out of memory. */
#define SLACK 2
#define SLACK_FOR_ARRAYS 16

typedef struct loop {
    ir_block *header, *test, *latch, *merge;
    unsigned trips; /* times that the test stays in the loop */
} loop;

static bool is_at_top(const ir_block *block, const ir_block *header)
{
    return block == header || (block->construct == header && !block->merge);
}

static bool has_simple_shape(const ir_module *m, loop *l)
{
    const ir_block *header = l->header;
    l->merge = ir_merge_block(m, header);
    l->latch = header->preds[header->num_preds - 1];
    if (!l->merge->num_preds || header->num_preds != 2 || !l->latch->reachable ||
        (l->merge->num_preds > 1 && l->merge->preds[1]->index < l->merge->index))
        return false;
    l->test = l->merge->preds[0];

    return is_at_top(l->test, header) && l->test->exit->op == OP_BranchConditional &&
           ir_dominates(l->test, l->latch) && opt_never_continues_early(m, header);
}

/* The value on this trip, if it follows from one phi of the header and constants. */
static ir_inst *evaluate(ir_module *m, const loop *l, ir_inst *value, ir_inst **phi,
                         ir_inst **current, int depth)
{
    if (ir_is_const(value))
        return value;
    if (value->op == OP_Phi && value->block == l->header && (!*phi || *phi == value)) {
        if (!*phi)
            *current = ir_arg(m, value, 0);
        *phi = value;
        return ir_is_const(*current) ? *current : NULL;
    }
    if (depth == MAX_EXPRESSION_DEPTH || !value->block || value->num_args > 2 || value->num_lits ||
        (!spv_is(value->op, SPV_LANEWISE) && value->op != OP_Bitcast) ||
        (value->flags & IR_DECORATED) || value->type->lanes != 1 || !value->type->is_plain)
        return NULL;
    ir_inst *copy = util_alloc(m->scratch, sizeof *copy + 2 * sizeof(ir_ref));
    *copy = *value;
    for (unsigned i = 0; i < value->num_args; i++) {
        const ir_inst *operand = evaluate(m, l, ir_arg(m, value, i), phi, current, depth + 1);
        if (!operand || !operand->type->is_plain)
            return NULL;
        ir_set_arg(copy, i, operand);
    }
    return opt_fold_constants(m, copy, false);
}

static bool count_trips(ir_module *m, loop *l, unsigned limit)
{
    ir_inst *phi = NULL, *current = NULL;
    for (l->trips = 0; l->trips <= limit; l->trips++) {
        const ir_inst *condition = evaluate(m, l, ir_arg(m, l->test->exit, 0), &phi, &current, 0);
        if (!condition || !phi)
            return false;
        if (ir_target(m, l->test->exit, ir_is_zero(condition) ? 2 : 1) == l->merge)
            return true;
        current = evaluate(m, l, ir_arg(m, phi, 2), &phi, &current, 0);
        if (!current)
            return false;
    }
    return false;
}

typedef struct estimate {
    uint32_t size, left_in_copy;
    bool frees_array, frees_handles;
} estimate;

static bool is_in_loop(const loop *l, const ir_inst *value)
{
    return value->block && value->op != OP_Function && value->op != OP_Variable &&
           value->block->index >= l->header->index && value->block->index < l->merge->index;
}

/* Inside the loop a value's `mark` says whether each copy of it folds away. */
static bool folds_away(const ir_module *m, const loop *l, const ir_inst *inst, estimate *e)
{
    if (inst->op == OP_Load || inst->op == OP_Store)
        return is_in_loop(l, ir_arg(m, inst, 0)) && ir_arg(m, inst, 0)->mark;
    if (!spv_is(inst->op, SPV_PURE))
        return false;
    bool is_chain = ir_is_access_chain(inst), varies = false;
    const ir_inst *base = is_chain ? ir_arg(m, inst, 0) : NULL;
    if (is_chain && (base->op != OP_Variable || !base->block))
        return false;
    for (unsigned i = is_chain; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (is_in_loop(l, arg) ? !arg->mark : !ir_is_const(arg))
            return false;
        varies |= arg->block != NULL;
    }
    e->frees_array |= is_chain && varies;
    e->frees_handles |= is_chain && base->type->element->has_handle;
    return !is_chain || varies;
}

static bool is_counter(const ir_module *m, const ir_inst *phi)
{
    const ir_inst *next = ir_arg(m, phi, 2);
    return ir_is_const(ir_arg(m, phi, 0)) && spv_is(next->op, SPV_LANEWISE) &&
           next->num_args == 2 && ir_arg(m, next, 0) == phi && ir_is_const(ir_arg(m, next, 1));
}

static estimate estimate_copies(const ir_module *m, const loop *l)
{
    estimate e = {.size = 1};
    for (uint32_t i = l->header->index; i < l->merge->index && e.size <= MAX_ASKED_COPIED; i++) {
        const ir_block *block = l->header->func->blocks.data[i];
        if (block->depth > l->header->depth + MAX_NESTING)
            e.size += MAX_ASKED_COPIED;
        ir_for_phi(phi, block) {
            phi->mark = block == l->header && is_counter(m, phi);
            e.size++;
            e.left_in_copy += block != l->header;
        }
        ir_for_inst(inst, block) {
            inst->mark = spv_is(inst->op, SPV_DEBUG) || folds_away(m, l, inst, &e);
            e.size += !spv_is(inst->op, SPV_DEBUG);
            e.left_in_copy += !inst->mark;
        }
        e.size++;
        e.left_in_copy += !is_at_top(block, l->header);
    }
    return e;
}

static bool unrolling_pays(opt_context *opt, loop *l)
{
    ir_module *m = opt->m;
    if (!count_trips(m, l, 0) && l->trips == 0)
        return false;
    estimate e = estimate_copies(m, l);
    uint32_t slack = opt->options->level == HONE_LEVEL_SIZE ? 0
                     : e.frees_array                        ? SLACK_FOR_ARRAYS
                                                            : SLACK;
    bool is_asked =
        opt->options->unroll_hinted && (ir_lits(l->header->merge)[0] & SPV_LoopControl_Unroll);
    uint32_t room = e.frees_handles ? MAX_COPIED : e.size + slack;
    uint32_t copies = is_asked ? UTIL_MIN(MAX_ASKED_COPIED / e.size, MAX_ASKED_TRIPS)
                               : UTIL_MIN(UTIL_MIN(room / UTIL_MAX(e.left_in_copy, 1), MAX_TRIPS),
                                          MAX_COPIED / e.size);
    if (opt->is_single_pass && !is_asked)
        return false;
    if (opt->num_unrolled > (is_asked ? BUDGET_IF_ASKED : BUDGET) + (uint64_t)l->header->func->size)
        copies = 0;
    /* A test at the bottom runs the whole body once more than it loops. */
    if (!count_trips(m, l, copies && l->test == l->latch ? copies - 1 : copies))
        return false;
    opt->num_unrolled += (uint64_t)l->trips * e.size;
    return true;
}

static void map_to_itself(const ir_module *m, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++)
        ir_arg(m, inst, i)->mark = ir_arg(m, inst, i)->ref;
}

/* Makes the header's phis take `inputs` from `from` alone, and leaves there the next trip's. */
static void enter_from(ir_block *header, const ir_block *from, ir_ref *inputs)
{
    ir_for_phi(phi, header) {
        phi->words[0] = *inputs;
        *inputs++ = phi->words[2];
        ir_set_arg(phi, 1, from->label);
        phi->num_args = 2;
    }
}

/* The original blocks make the last trip, so that the code behind the loop keeps its values. */
static void unroll(ir_module *m, const loop *l)
{
    ir_func *func = l->header->func;
    uint32_t first = l->header->index, count = l->merge->index - first;
    ir_block *previous = opt_insert_block_before(m, l->header);
    UTIL_VEC(ir_ref) inputs = {0};
    ir_for_phi(phi, l->header)
        UTIL_PUSH(m->scratch, inputs, phi->words[0]);
    for (uint32_t i = first; i < first + count; i++) {
        ir_for_phi(phi, func->blocks.data[i])
            map_to_itself(m, phi);
        ir_for_inst(inst, func->blocks.data[i])
            map_to_itself(m, inst);
        map_to_itself(m, func->blocks.data[i]->exit);
    }
    l->header->merge = NULL;
    unsigned stay = ir_target(m, l->test->exit, 1) == l->merge ? 2 : 1;
    for (unsigned trip = 0; trip < l->trips; trip++) {
        uint32_t start = func->blocks.count;
        for (uint32_t i = 0; i < count; i++)
            opt_copy_block(m, func->blocks.data[first + i], func);
        ir_block **copies = func->blocks.data + start, *test = copies[l->test->index - first];
        for (uint32_t i = 0; i < count; i++)
            opt_link_copy(m, copies[i]);
        ir_set_jump(m, test, ir_target(m, test->exit, stay));
        ir_set_jump(m, previous, copies[0]);
        enter_from(copies[0], previous, inputs.data);
        previous = copies[l->latch->index - first];
    }
    ir_set_jump(m, previous, l->header);
    enter_from(l->header, previous, inputs.data);
    ir_set_jump(m, l->test, l->merge);
    l->merge->merge_of = NULL;
}

bool opt_unroll(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    bool changed = false;
    /* Inner loops end first. A loop around one that was unrolled waits for the next round. */
    uint32_t last_unrolled = 0;
    for (uint32_t i = 1, count = func->blocks.count; i < count; i++) {
        loop l = {.header = func->blocks.data[i]->merge_of};
        if (!l.header || !ir_is_loop_header(l.header) || l.header->index < last_unrolled ||
            (ir_lits(l.header->merge)[0] & SPV_LoopControl_DontUnroll) ||
            !has_simple_shape(m, &l) || !unrolling_pays(opt, &l) || !opt_permit(opt, OPT_UNROLL))
            continue;
        last_unrolled = l.header->index;
        unroll(m, &l);
        changed = true;
    }
    if (changed)
        ir_analyze_cfg(m, func);
    return changed;
}
