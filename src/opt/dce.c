/* Removes what nothing observable depends on: values, stores to local variables that are never
 * read, and whole selections and loops. Also counts uses and the function's size.
 *
 * Marks outward from effects instead of counting uses, so a cycle of phis that feeds only itself
 * dies too. A construct lives if something inside it does, or a phi asks which way it went.
 * One walk from the end finds nearly all; a work list takes what comes alive behind it. */
#include "ir/debug_info.h"
#include "opt/alias.h"
#include "opt/passes.h"

/* An instruction's `mark` counts its live uses, or has one of these. */
#define KEPT (1u << 30)   /* it lives whatever that count is */
#define PASSED (1u << 31) /* and dead so far; below it, a variable has its list of stores */

typedef struct link {
    ir_inst *inst;
    uint32_t next;
} link;

/* A block's instructions among those of all bodies. */
typedef struct span {
    uint32_t first, end;
    bool must_relink; /* the walk could not tell what stays */
} span;

typedef struct marker {
    ir_module *m;
    UTIL_VEC(ir_inst *) bodies;
    span *spans; /* by block index */
    UTIL_VEC(ir_inst *) work;
    UTIL_VEC(ir_inst *) stores; /* to local variables that had no use when the walk passed */
    UTIL_VEC(link) links;
    uint32_t num_dead; /* in bodies, with debug records */
} marker;

static inline bool is_live(const ir_inst *inst)
{
    return inst->mark - 1 < PASSED - 1;
}

static inline void note_uses(ir_inst *inst)
{
    inst->uses = (uint16_t)UTIL_MIN(inst->mark & ~(KEPT | PASSED), UINT16_MAX);
}

static UTIL_NEVER_INLINE void revive(marker *k, ir_inst *inst)
{
    uint32_t stores = inst->mark & ~PASSED;
    inst->mark = KEPT;
    if (inst->op != OP_Variable)
        UTIL_PUSH(k->m->scratch, k->work, inst);
    for (uint32_t at = stores; at; at = k->links.data[at].next) {
        k->links.data[at].inst->mark = KEPT;
        UTIL_PUSH(k->m->scratch, k->work, k->links.data[at].inst);
    }
}

static inline void keep(marker *k, ir_inst *inst)
{
    if (UTIL_UNLIKELY(inst->mark & PASSED))
        revive(k, inst);
    inst->mark |= KEPT;
}

static void defer(marker *k, uint32_t *head, ir_inst *inst)
{
    UTIL_PUSH(k->m->scratch, k->links, (link){inst, *head & ~PASSED});
    *head = k->links.count - 1;
}

static void keep_edges_into(marker *k, const ir_block *block)
{
    for (uint32_t p = 0; p < block->num_preds; p++)
        keep(k, block->preds[p]->exit);
}

/* A header's terminator stands for its construct. */
static void keep_construct(marker *k, const ir_block *header)
{
    keep_edges_into(k, ir_merge_block(k->m, header));
    if (ir_is_loop_header(header)) {
        keep_edges_into(k, header);
        keep_edges_into(k, ir_continue_block(k->m, header));
    }
    for (uint32_t at = header->mark; at; at = k->links.data[at].next)
        keep(k, k->links.data[at].inst);
}

/* For a value that the walk may have passed. */
static inline void use(marker *k, ir_inst *value)
{
    if (UTIL_UNLIKELY(value->mark & PASSED) && value->block && value->op != OP_Function)
        revive(k, value);
    value->mark++;
    value->uses += (value->block != NULL) & (value->uses != UINT16_MAX);
}

static void use_operands(marker *k, const ir_inst *inst, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        use(k, ir_arg(k->m, inst, i));
}

/* For those that lie ahead. Up to three go without a branch on their number. */
static inline void count_operands(const ir_module *m, const ir_inst *inst)
{
    unsigned count = inst->num_args;
    if (UTIL_UNLIKELY(!count))
        return;
    ir_inst *first = ir_arg(m, inst, 0), *second = ir_arg(m, inst, count > 1);
    ir_inst *last = ir_arg(m, inst, count - 1);
    first->mark++;
    second->mark += count > 1;
    last->mark += count > 2;
    for (unsigned i = 3; i < count; i++)
        ir_arg(m, inst, i - 1)->mark++;
}

static void follow_phi(marker *k, const ir_inst *phi)
{
    for (unsigned i = 0; i < phi->num_args; i += 2) {
        use(k, ir_arg(k->m, phi, i));
        keep(k, phi->block->preds[i / 2]->exit);
    }
}

static void follow_exit(marker *k, const ir_inst *exit)
{
    use_operands(k, exit, ir_end_of_targets(exit) ? ir_first_target(exit) : exit->num_args);
    if (exit->block->merge)
        keep_construct(k, exit->block);
}

static inline void keep_block(marker *k, const ir_block *block)
{
    if (block->loop == block)
        keep(k, block->exit);
    if (block->construct)
        keep(k, block->construct->exit);
}

static inline bool is_live_when_passed(ir_inst *inst)
{
    note_uses(inst);
    inst->mark = inst->mark ? inst->mark : PASSED;
    return inst->mark != PASSED;
}

/* For an instruction that nothing uses so far. */
static inline bool is_root(marker *k, ir_inst *inst)
{
    if (!ir_has_effect(inst))
        return false;
    if (spv_is(inst->op, SPV_DEBUG)) {
        k->spans[inst->block->index].must_relink = true;
        return false;
    }
    if (inst->op != OP_Store || !inst->block->func->locals.first || (inst->flags & IR_VOLATILE))
        return true;
    const ir_inst *root = opt_root(k->m, ir_arg(k->m, inst, 0));
    if (root->op != OP_Variable || !root->block || root->mark)
        return true;
    UTIL_PUSH(k->m->scratch, k->stores, inst);
    return false;
}

/* Links what is live so far. */
static inline void walk_body(marker *k, ir_block *block)
{
    const ir_module *m = k->m;
    ir_inst **first = k->bodies.data + k->spans[block->index].first;
    ir_list live = {0};
    for (ir_inst **at = k->bodies.data + k->spans[block->index].end; at != first;) {
        ir_inst *inst = *--at;
        note_uses(inst);
        if (!inst->mark) {
            inst->mark = is_root(k, inst) ? KEPT : PASSED;
            if (inst->mark == PASSED) {
                k->num_dead++;
                continue;
            }
        }
        count_operands(m, inst);
        inst->next = live.first;
        live = (ir_list){inst, live.last ? live.last : inst};
    }
    block->body = live;
}

static void walk_back(marker *k, const ir_func *func)
{
    for (uint32_t i = func->blocks.count; i-- > 0;) {
        ir_block *block = func->blocks.data[i];
        bool is_any = is_live_when_passed(block->exit);
        if (is_any)
            follow_exit(k, block->exit);
        walk_body(k, block);
        ir_for_phi(phi, block) {
            if (is_live_when_passed(phi)) {
                follow_phi(k, phi);
                is_any = true;
            }
        }
        if (is_any || block->body.first)
            keep_block(k, block);
    }
}

static void hand_stores_to_variables(marker *k)
{
    IR_FOR_EACH(ir_inst, store, k->stores) {
        ir_inst *variable = opt_root(k->m, ir_arg(k->m, store, 0));
        if (is_live(variable)) {
            keep(k, store);
        } else {
            defer(k, &variable->mark, store);
            variable->mark |= PASSED;
        }
    }
}

static void propagate(marker *k)
{
    while (k->work.count) {
        const ir_inst *inst = UTIL_POP(k->work);
        if (inst->op == OP_Phi) {
            follow_phi(k, inst);
        } else if (inst == inst->block->exit) {
            follow_exit(k, inst);
        } else {
            use_operands(k, inst, inst->num_args);
            k->spans[inst->block->index].must_relink = true;
            k->num_dead--;
        }
        keep_block(k, inst->block);
    }
}

static void reset(marker *k, ir_block *block)
{
    ir_for_phi(phi, block)
        phi->mark = 0;
    uint32_t first = k->bodies.count, count = first;
    ir_for_inst(inst, block) {
        inst->mark = 0;
        if (UTIL_UNLIKELY(count == k->bodies.capacity)) {
            k->bodies.count = count;
            UTIL_RESERVE(k->m->scratch, k->bodies, (size_t)count + 1);
        }
        k->bodies.data[count++] = inst;
    }
    k->bodies.count = count;
    k->spans[block->index] = (span){first, count, false};
    ir_inst *exit = block->exit;
    block->mark = exit->mark = 0;
    /* A construct that never ends is kept, as nothing may follow it. */
    if (block->merge ? !ir_merge_block(k->m, block)->reachable
                     : !ir_end_of_targets(exit) && exit->op != OP_Unreachable)
        keep(k, exit);
    else if (!block->merge && exit->op != OP_Branch && block->construct)
        defer(k, &block->construct->mark, exit);
    else if (!block->merge && exit->op != OP_Branch)
        keep(k, exit);
}

/* Debug information keeps nothing alive. Where its value is gone, it says so. */
static bool keep_debug(ir_module *m, ir_inst *inst)
{
    /* Inlining puts values where a declaration named a parameter. */
    const ir_inst *declared = inst->op == OP_DebugDeclare ? ir_arg(m, inst, 2) : NULL;
    if (declared && declared->op != OP_Variable && declared->op != OP_FunctionParameter) {
        if (!ir_is_value(declared) || !declared->type->is_plain)
            return false;
        inst->op = OP_DebugValue;
        ir_lits(inst)[0] = IR_DEBUG_VALUE;
    }
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (!arg->block || arg->op == OP_Function || is_live(arg))
            continue;
        if (inst->op != OP_DebugValue || i != 2 || !arg->type->is_plain)
            return false;
        ir_set_arg(inst, i, ir_undef(m, arg->type));
    }
    return true;
}

/* Returns how many debug records stay. */
static uint32_t relink(const marker *k, ir_block *block)
{
    uint32_t num_records = 0;
    block->body = (ir_list){0};
    for (uint32_t i = k->spans[block->index].first; i < k->spans[block->index].end; i++) {
        ir_inst *inst = k->bodies.data[i];
        bool is_record = spv_is(inst->op, SPV_DEBUG) && !is_live(inst) && keep_debug(k->m, inst);
        if (is_record || is_live(inst))
            ir_list_append(&block->body, inst);
        num_records += is_record;
    }
    return num_records;
}

/* For phis and variables. */
static bool remove_dead(ir_list *list, uint32_t *size)
{
    bool changed = false;
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        changed |= !is_live(inst);
        *size += is_live(inst);
        if (is_live(inst)) {
            note_uses(inst);
            ir_list_append(list, inst);
        }
    }
    return changed;
}

static void keep_all(void *user, ir_inst *inst)
{
    if (inst != inst->block->merge && inst->op != OP_Function && !spv_is(inst->op, SPV_DEBUG))
        keep(user, inst);
}

bool opt_dce(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    marker k = {.m = m, .spans = UTIL_NEW_RAW(m->scratch, span, func->blocks.count)};
    UTIL_PUSH(m->scratch, k.links, (link){0});
    UTIL_RESERVE(m->scratch, k.bodies, (size_t)func->size + 1);
    ir_for_list(param, func->params)
        param->mark = KEPT;
    ir_for_list(local, func->locals)
        local->mark = 0;
    ir_for_block(block, func)
        reset(&k, block);
    /* What is dead goes at once or not at all, so for bisection the pass is one rewrite. */
    if (!opt_permit(opt, OPT_DCE))
        ir_visit_func(func, keep_all, &k);
    walk_back(&k, func);
    hand_stores_to_variables(&k);
    propagate(&k);

    ir_for_list(param, func->params)
        note_uses(param);
    uint32_t num_locals = 0, num_records = 0;
    bool changed = remove_dead(&func->locals, &num_locals), edges_changed = false;
    func->size = func->blocks.count + k.bodies.count - k.num_dead;
    ir_for_block(block, func) {
        changed |= block->phis.first && remove_dead(&block->phis, &func->size);
        if (k.spans[block->index].must_relink)
            num_records += relink(&k, block);
        if (block->merge && !is_live(block->exit)) {
            ir_set_jump(m, block, ir_merge_block(m, block));
            block->merge = NULL;
            edges_changed = true;
        }
    }
    if (edges_changed)
        ir_analyze_ordered_cfg(m, func);
    return changed || edges_changed || k.num_dead > num_records;
}
