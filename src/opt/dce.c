/* Removes what nothing observable depends on: values, stores to local variables that are never
 * read, and whole selections and loops. Also counts uses and the function's size.
 *
 * Marks outward from effects instead of counting uses, so a cycle of phis that feeds only itself
 * dies too. A construct lives if something inside it does, or a phi asks which way it went.
 * One walk from the end finds nearly all; a work list takes what comes alive behind it. */
#include "ir/debug_info.h"
#include "opt/alias.h"
#include "opt/passes.h"

/* An instruction's `mark`. A dead variable's is the head of its list of stores instead. */
#define DEAD 0
#define PASSED (UINT32_MAX - 1) /* and dead so far */
#define LIVE UINT32_MAX

typedef struct link {
    ir_inst *inst;
    uint32_t next;
} link;

typedef struct marker {
    ir_module *m;
    UTIL_VEC(ir_inst *) bodies; /* the instructions of all, in order, each body after a NULL */
    UTIL_VEC(ir_inst *) work;
    UTIL_VEC(link) links;
} marker;

static inline void keep(marker *k, ir_inst *inst)
{
    if (UTIL_UNLIKELY(inst->mark == PASSED))
        UTIL_PUSH(k->m->scratch, k->work, inst);
    inst->mark = LIVE;
}

static UTIL_NEVER_INLINE void keep_any(marker *k, ir_inst *inst)
{
    if (!inst->block || inst->op == OP_Function || inst->op == OP_Label)
        return;
    if (inst->op != OP_Variable) {
        keep(k, inst);
        return;
    }
    for (uint32_t at = inst->mark; at && at != LIVE; at = k->links.data[at].next)
        keep(k, k->links.data[at].inst);
    inst->mark = LIVE;
}

static void defer(marker *k, uint32_t *head, ir_inst *inst)
{
    UTIL_PUSH(k->m->scratch, k->links, (link){inst, *head});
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

static inline void use(marker *k, ir_inst *value, bool counts)
{
    if (UTIL_UNLIKELY(value->mark != DEAD && value->mark != LIVE))
        keep_any(k, value);
    value->mark = LIVE;
    value->uses += counts & (value->block != NULL) & (value->uses != UINT16_MAX);
}

/* An only operand is taken twice, which saves a branch on the count. */
static inline void keep_operands(marker *k, const ir_inst *inst, unsigned count)
{
    if (!count)
        return;
    use(k, ir_arg(k->m, inst, 0), true);
    use(k, ir_arg(k->m, inst, count > 1), count > 1);
    for (unsigned i = 2; i < count; i++)
        use(k, ir_arg(k->m, inst, i), true);
}

static void follow_phi(marker *k, const ir_inst *phi)
{
    for (unsigned i = 0; i < phi->num_args; i += 2) {
        use(k, ir_arg(k->m, phi, i), true);
        keep(k, phi->block->preds[i / 2]->exit);
    }
}

static void follow_exit(marker *k, const ir_inst *exit)
{
    keep_operands(k, exit, ir_end_of_targets(exit) ? ir_first_target(exit) : exit->num_args);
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
    if (inst->mark == LIVE)
        return true;
    inst->mark = PASSED;
    return false;
}

static void walk_back(marker *k, const ir_func *func)
{
    ir_inst **at = k->bodies.data + k->bodies.count;
    for (uint32_t i = func->blocks.count; i-- > 0;) {
        const ir_block *block = func->blocks.data[i];
        bool is_any = is_live_when_passed(block->exit);
        if (is_any)
            follow_exit(k, block->exit);
        for (ir_inst *inst; (inst = *--at);) {
            if (is_live_when_passed(inst)) {
                keep_operands(k, inst, inst->num_args);
                is_any = true;
            }
        }
        ir_for_phi(phi, block) {
            if (is_live_when_passed(phi)) {
                follow_phi(k, phi);
                is_any = true;
            }
        }
        if (is_any)
            keep_block(k, block);
    }
}

static void propagate(marker *k)
{
    while (k->work.count) {
        const ir_inst *inst = UTIL_POP(k->work);
        if (inst->op == OP_Phi)
            follow_phi(k, inst);
        else if (inst == inst->block->exit)
            follow_exit(k, inst);
        else
            keep_operands(k, inst, inst->num_args);
        keep_block(k, inst->block);
    }
}

static inline void reset(ir_inst *inst)
{
    inst->mark = DEAD;
    inst->uses = 0;
}

static void find_roots(marker *k, ir_block *block)
{
    bool has_locals = block->func->locals.first != NULL;
    ir_for_phi(phi, block)
        reset(phi);
    UTIL_PUSH(k->m->scratch, k->bodies, NULL);
    ir_for_inst(inst, block) {
        reset(inst);
        UTIL_PUSH(k->m->scratch, k->bodies, inst);
        bool is_root = ir_has_effect(inst) && !spv_is(inst->op, SPV_DEBUG);
        inst->mark = is_root ? LIVE : DEAD;
        if (!(has_locals & is_root) || inst->op != OP_Store || (inst->flags & IR_VOLATILE))
            continue;
        ir_inst *root = opt_root(k->m, ir_arg(k->m, inst, 0));
        if (root->op == OP_Variable && root->block) {
            inst->mark = DEAD;
            defer(k, &root->mark, inst);
        }
    }
    ir_inst *exit = block->exit;
    block->mark = 0;
    reset(exit);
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
        if (!arg->block || arg->op == OP_Function || arg->mark == LIVE)
            continue;
        if (inst->op != OP_DebugValue || i != 2 || !arg->type->is_plain)
            return false;
        ir_set_arg(inst, i, ir_undef(m, arg->type));
    }
    return true;
}

static inline bool remove_dead(ir_module *m, ir_list *list, uint32_t *size)
{
    bool changed = false;
    uint32_t count = 0;
    ir_inst *last = NULL, **end = &list->first;
    ir_for_list(inst, *list) {
        bool stays = inst->mark == LIVE;
        count += stays;
        if (UTIL_UNLIKELY(spv_is(inst->op, SPV_DEBUG)))
            stays = stays || keep_debug(m, inst);
        changed |= !stays;
        *end = inst;
        end = stays ? &inst->next : end;
        last = stays ? inst : last;
    }
    *end = NULL;
    list->last = last;
    *size += count;
    return changed;
}

static void keep_all(void *user, ir_inst *inst)
{
    if (inst != inst->block->merge && !spv_is(inst->op, SPV_DEBUG))
        keep_any(user, inst);
}

bool opt_dce(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    marker k = {.m = m};
    UTIL_PUSH(m->scratch, k.links, (link){0});
    UTIL_RESERVE(m->scratch, k.bodies, (size_t)func->size + func->blocks.count);
    ir_for_list(param, func->params) {
        param->mark = LIVE;
        param->uses = 0;
    }
    ir_for_list(local, func->locals)
        reset(local);
    ir_for_block(block, func)
        find_roots(&k, block);
    /* What is dead goes at once or not at all, so for bisection the pass is one rewrite. */
    if (!opt_permit(opt, OPT_DCE))
        ir_visit_func(func, keep_all, &k);
    walk_back(&k, func);
    propagate(&k);

    uint32_t num_locals = 0;
    bool changed = remove_dead(m, &func->locals, &num_locals), edges_changed = false;
    func->size = func->blocks.count;
    ir_for_block(block, func) {
        changed |= remove_dead(m, &block->phis, &func->size);
        changed |= remove_dead(m, &block->body, &func->size);
        if (block->merge && block->exit->mark != LIVE) {
            ir_set_jump(m, block, ir_merge_block(m, block));
            block->merge = NULL;
            edges_changed = true;
        }
    }
    if (edges_changed)
        ir_analyze_cfg(m, func);
    return changed || edges_changed;
}
