/* Gives counted loops the form that Appendix A of GLSL ES 1.00 allows:
 *
 *     for (int i = constant; i < constant; i += constant)
 *
 * SPIRV-Cross writes the continue block and the assignments of the header's phis into the third
 * part, and writes no `for` at all if the header's exit must assign a phi. So the counter remains
 * the only phi. All else that the loop carries goes into variables, which are written on the edges
 * that leave the body. */
#include "opt/edit.h"
#include "opt/translators.h"

/* Each variable may be written on each edge. No GPU of that age runs a loop that comes near this.
 */
#define MAX_STORES 16384

typedef struct for_loop {
    ir_block *header, *latch, *merge;
    ir_inst *counter, *twin, *test, *step;
    uint32_t first_slot, num_slots;
    bool is_refused, shares_test;
} for_loop;

/* A variable. While the loop runs it holds `held`: a phi of the header, or a value from before the
 * loop. Behind the loop it holds `result`, a phi of the merge block, if there is one. */
typedef struct slot {
    ir_inst *held, *result;
    ir_inst *variable, *inside, *behind;
    bool is_used_behind;
} slot;

typedef struct restorer {
    opt_context *opt;
    ir_module *m;
    UTIL_VEC(for_loop) loops; /* a header's label has its index for a `mark` */
    UTIL_VEC(slot) slots;     /* and a header's phi its index among these */
} restorer;

static for_loop *loop_of(const restorer *r, const ir_inst *value)
{
    const ir_block *header = value->op == OP_Function ? NULL : value->block;
    uint32_t index = header ? header->label->mark : UINT32_MAX;
    return index < r->loops.count && r->loops.data[index].header == header ? &r->loops.data[index]
                                                                           : NULL;
}

static slot *slot_of(const restorer *r, const ir_inst *value)
{
    bool found = value->op == OP_Phi && value->mark < r->slots.count &&
                 r->slots.data[value->mark].held == value;
    return found ? &r->slots.data[value->mark] : NULL;
}

/* Recognizing */

static bool is_constant(const ir_inst *value)
{
    return spv_is(value->op, SPV_CONSTANT | SPV_SPEC_CONSTANT);
}

static bool holds_only(const ir_block *block, const ir_inst *only)
{
    ir_for_inst(inst, block) {
        if (inst != only && !spv_is(inst->op, SPV_DEBUG))
            return false;
    }
    return true;
}

static bool is_step(const ir_module *m, const ir_inst *step, const ir_inst *counter)
{
    bool adds = step->op == OP_IAdd || step->op == OP_FAdd;
    if (!adds && step->op != OP_ISub && step->op != OP_FSub)
        return false;
    unsigned first = adds && ir_arg(m, step, 1) == counter;
    return ir_arg(m, step, first) == counter && is_constant(ir_arg(m, step, !first));
}

static bool find_counter(const ir_module *m, for_loop *l)
{
    l->test = ir_arg(m, l->header->exit, 0);
    if (l->test->block != l->header || l->test->op < OP_IEqual ||
        l->test->op > OP_FUnordGreaterThanEqual || !holds_only(l->header, l->test))
        return false;
    unsigned bound = is_constant(ir_arg(m, l->test, 1));
    l->counter = ir_arg(m, l->test, !bound);
    if (l->counter->op != OP_Phi || l->counter->block != l->header ||
        !is_constant(ir_arg(m, l->test, bound)) || !is_constant(ir_arg(m, l->counter, 0)))
        return false;
    l->step = ir_arg(m, l->counter, 2);
    return is_step(m, l->step, l->counter);
}

static ir_block *first_of_body(const ir_module *m, const for_loop *l)
{
    return ir_target(m, l->header->exit, ir_target(m, l->header->exit, 1) == l->merge ? 2 : 1);
}

static bool has_shape(const ir_module *m, for_loop *l)
{
    const ir_block *header = l->header;
    l->latch = ir_continue_block(m, header);
    l->merge = ir_merge_block(m, header);
    if (header->num_preds != 2 || header->preds[1] != l->latch || !l->latch->reachable ||
        l->latch->exit->op != OP_Branch || header->preds[0]->exit->op != OP_Branch ||
        header->exit->op != OP_BranchConditional || !l->merge->num_preds ||
        l->merge->preds[0] != header || ir_is_loop_header(l->merge) || l->merge->continue_of ||
        ir_is_loop_header(first_of_body(m, l)) || !find_counter(m, l))
        return false;
    return l->latch->num_preds == 1 ? !l->latch->phis.first : holds_only(l->latch, l->step);
}

static bool fits_variable(const ir_inst *phi)
{
    return phi->type->is_plain && !(phi->flags & (IR_DECORATED | IR_NON_UNIFORM));
}

static void add_carried(restorer *r, for_loop *l, ir_inst *phi)
{
    l->is_refused |= !fits_variable(phi);
    phi->mark = r->slots.count;
    UTIL_PUSH(r->m->scratch, r->slots, (slot){.held = phi});
}

static void add_loop(restorer *r, ir_block *header)
{
    ir_module *m = r->m;
    for_loop l = {.header = header, .first_slot = r->slots.count};
    if (!has_shape(m, &l))
        return;
    /* The counter ends with the loop, so a twin stands in for it behind. */
    l.twin = ir_clone(m, l.counter);
    add_carried(r, &l, l.twin);
    ir_for_phi(phi, header) {
        if (phi != l.counter)
            add_carried(r, &l, phi);
    }
    ir_for_phi(phi, l.merge) {
        l.is_refused |= !fits_variable(phi) || ir_arg(m, phi, 0) == l.test;
        UTIL_PUSH(m->scratch, r->slots, (slot){.result = phi});
    }
    l.num_slots = r->slots.count - l.first_slot;
    l.is_refused |= (uint64_t)l.num_slots * (l.latch->num_preds + l.merge->num_preds) > MAX_STORES;
    header->label->mark = r->loops.count;
    UTIL_PUSH(m->scratch, r->loops, l);
}

static const ir_block *block_of_use(const ir_module *m, const ir_inst *inst, unsigned arg)
{
    return inst->op == OP_Phi ? ir_target(m, inst, arg | 1) : inst->block;
}

static void note_uses(void *user, ir_inst *inst)
{
    const restorer *r = user;
    if (inst->op == OP_Function || spv_is(inst->op, SPV_DEBUG))
        return;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *value = ir_arg(r->m, inst, i);
        for_loop *l = value->op == OP_Label ? NULL : loop_of(r, value);
        if (!l)
            continue;
        l->shares_test |= value == l->test && inst != l->header->exit;
        if (block_of_use(r->m, inst, i)->index < l->merge->index)
            continue;
        value = value == l->counter ? l->twin : value;
        if (slot_of(r, value))
            slot_of(r, value)->is_used_behind = true;
        else
            l->is_refused = true;
    }
}

/* A result takes over the variable of the phi that it is if the loop runs to its end. */
static void share_slots(const restorer *r, const for_loop *l)
{
    slot *twin = &r->slots.data[l->first_slot];
    bool needs_twin = twin->is_used_behind;
    for (slot *s = twin; s < twin + l->num_slots; s++) {
        if (s->held)
            continue;
        ir_inst *held = ir_arg(r->m, s->result, 0);
        needs_twin |= held == l->counter;
        held = held == l->counter ? l->twin : held;
        slot *shared = held->block == l->header ? slot_of(r, held) : NULL;
        if (shared && !shared->result && !shared->is_used_behind &&
            !((held->flags ^ s->result->flags) & IR_RELAXED)) {
            shared->result = s->result;
            s->result = NULL;
        } else {
            s->held = held;
        }
    }
    twin->held = needs_twin ? twin->held : NULL;
}

/* Edges */

/* What the slot must be given on an edge into the latch or the merge block, or NULL. */
static ir_inst *value_on_edge(const ir_module *m, const for_loop *l, const slot *s,
                              const ir_block *to, uint32_t pred)
{
    ir_inst *value = NULL;
    if (to == l->merge && s->result && to->preds[pred] != l->header) {
        value = ir_arg(m, s->result, 2 * pred);
    } else if (to == l->latch && s->held && s->held->block == l->header) {
        value = ir_arg(m, s->held, 2);
        if (value->op == OP_Phi && value->block == l->latch)
            value = ir_arg(m, value, 2 * pred);
    }
    return value && value != s->held && value->op != OP_Undef ? value : NULL;
}

static bool has_work(const restorer *r, const for_loop *l, const ir_block *to, uint32_t pred)
{
    for (uint32_t i = 0; i < l->num_slots; i++) {
        if (value_on_edge(r->m, l, &r->slots.data[l->first_slot + i], to, pred))
            return true;
    }
    if (to != l->latch || to->num_preds > 1)
        return false;
    return !holds_only(to, l->step) ||
           (to->preds[0] == l->header && (l->num_slots > 1 || l->shares_test));
}

static void split_edge(ir_module *m, ir_block *to, uint32_t pred)
{
    ir_block *from = to->preds[pred], *between = ir_block_new(m, to->func);
    ir_set_jump(m, between, to);
    opt_retarget(m, from->exit, to, between);
    ir_for_phi(phi, to)
        ir_set_arg(phi, 2 * pred + 1, between->label);
    if (from->merge)
        return;
    const ir_block *other =
        ir_target(m, from->exit, ir_target(m, from->exit, 1) == between ? 2 : 1);
    if (other == between)
        ir_set_jump(m, from, between);
    else if (!other->merge_of && !other->continue_of)
        ir_set_selection_merge(m, from, other);
}

static void split_edges(const restorer *r, const for_loop *l, ir_block *to)
{
    for (uint32_t pred = 0; pred < to->num_preds; pred++) {
        if (to->preds[pred]->exit->op != OP_Branch && has_work(r, l, to, pred))
            split_edge(r->m, to, pred);
    }
}

/* Rewriting */

static ir_inst *load_at_top(ir_module *m, ir_block *block, ir_inst *variable, const ir_inst *phi)
{
    ir_inst *load = ir_make(m, OP_Load, phi->type, 1, &variable, 0, NULL);
    load->flags = phi->flags & IR_RELAXED;
    load->loc = phi->loc;
    opt_link_at(block, &block->body.first, load);
    return load;
}

static void store_on_edges(ir_module *m, const for_loop *l, const slot *s, const ir_block *to)
{
    for (uint32_t pred = 0; pred < to->num_preds; pred++) {
        ir_inst *value = value_on_edge(m, l, s, to, pred);
        if (value)
            opt_append_store(m, to->preds[pred], to->preds[pred]->exit->loc, s->variable, value);
    }
}

static void make_variable(const restorer *r, const for_loop *l, slot *s)
{
    ir_module *m = r->m;
    bool is_carried = s->held->block == l->header;
    s->variable = ir_local_new(m, l->header->func, s->held->type);
    s->variable->flags |= (s->result ? s->result : s->held)->flags & IR_RELAXED;
    ir_block *before = l->header->preds[0];
    ir_inst *first = is_carried ? ir_arg(m, s->held, 0) : s->held;
    if (first->op != OP_Undef)
        opt_append_store(m, before, before->exit->loc, s->variable, first);
    store_on_edges(m, l, s, l->latch);
    store_on_edges(m, l, s, l->merge);
    if (is_carried && slot_of(r, s->held) == s)
        s->inside = load_at_top(m, first_of_body(m, l), s->variable, s->held);
    if (s->result || s->is_used_behind)
        s->behind = load_at_top(m, l->merge, s->variable, s->result ? s->result : s->held);
}

static void move_to_top(ir_inst *moved, ir_block *to)
{
    ir_block *from = moved->block;
    for (ir_inst *inst = ir_list_take(&from->body), *next; inst; inst = next) {
        next = inst->next;
        if (inst != moved)
            ir_append(from, inst);
    }
    opt_link_at(to, &to->body.first, moved);
}

/* The test and the step must have one use each, or SPIRV-Cross gives them variables. */
static void renew_test_and_step(ir_module *m, const for_loop *l)
{
    if (l->shares_test) {
        move_to_top(l->test, first_of_body(m, l));
        ir_set_arg(l->header->exit, 0, ir_append(l->header, ir_clone(m, l->test)));
    }
    if (l->step->block == l->latch && l->latch->num_preds > 1)
        move_to_top(l->step, first_of_body(m, l));
    ir_inst *step = ir_clone(m, l->step);
    step->flags = (step->flags & ~(uint32_t)IR_RELAXED) | (l->counter->flags & IR_RELAXED);
    if (ir_arg(m, step, 0) != l->counter) {
        ir_set_arg(step, 1, ir_arg(m, step, 0));
        ir_set_arg(step, 0, l->counter);
    }
    ir_set_arg(l->counter, 2, ir_append(l->latch, step));
}

static void restore_loop(const restorer *r, const for_loop *l)
{
    if (l->latch->num_preds == 1 && l->latch->preds[0]->exit->op == OP_Branch &&
        has_work(r, l, l->latch, 0))
        opt_move_body(l->latch->preds[0], l->latch);
    slot *slots = r->slots.data + l->first_slot;
    for (uint32_t i = 0; i < l->num_slots; i++) {
        if (slots[i].held)
            make_variable(r, l, &slots[i]);
    }
    renew_test_and_step(r->m, l);
    l->header->phis = l->merge->phis = (ir_list){0};
    ir_append(l->header, l->counter);
}

static void use_loads(void *user, ir_inst *inst)
{
    const restorer *r = user;
    for (unsigned i = 0; inst->op != OP_Function && i < inst->num_args; i++) {
        ir_inst *phi = ir_arg(r->m, inst, i);
        const for_loop *l = phi->op == OP_Phi ? loop_of(r, phi) : NULL;
        if (!l || l->is_refused)
            continue;
        const ir_block *block = block_of_use(r->m, inst, i);
        bool is_behind = block->index >= l->merge->index;
        if (phi == l->counter && !is_behind)
            continue;
        const slot *s = &r->slots.data[phi == l->counter ? l->first_slot : phi->mark];
        /* Only debug information asks elsewhere. */
        if (block == phi->block || (is_behind && !s->is_used_behind))
            ir_set_arg(inst, i, ir_undef(r->m, phi->type));
        else
            ir_set_arg(inst, i, is_behind ? s->behind : s->inside);
    }
}

#define FOR_EACH_LOOP(l, r)                                                                        \
    for (for_loop * (l) = (r).loops.data; (l) < (r).loops.data + (r).loops.count; (l)++)

bool opt_restore_for_loops(opt_context *opt, ir_func *func)
{
    restorer r = {.opt = opt, .m = opt->m};
    ir_for_block(block, func) {
        if (block->loop == block)
            add_loop(&r, block);
    }
    if (!r.loops.count)
        return false;
    ir_visit_func(func, note_uses, &r);
    FOR_EACH_LOOP(l, r)
    {
        l->is_refused = l->is_refused || !opt_permit(opt, OPT_ESSL_100);
        if (l->is_refused)
            continue;
        share_slots(&r, l);
        split_edges(&r, l, l->latch);
        split_edges(&r, l, l->merge);
    }
    ir_analyze_cfg(r.m, func);
    FOR_EACH_LOOP(l, r)
    {
        if (!l->is_refused)
            restore_loop(&r, l);
    }
    for (uint32_t i = 0; i < r.slots.count; i++) {
        if (r.slots.data[i].result && r.slots.data[i].behind)
            ir_replace(r.m, r.slots.data[i].result, r.slots.data[i].behind);
    }
    ir_visit_func(func, use_loads, &r);
    return true;
}
