/* Removes what nothing observable depends on: values, stores to local variables that are never
 * read, and whole selections and loops. Also counts uses and the function's size.
 *
 * Marks outward from effects instead of counting uses, so a cycle of phis that feeds only itself
 * dies too. A construct lives if something inside it does, or a phi asks which way it went. */
#include "ir/debug_info.h"
#include "opt/alias.h"
#include "opt/passes.h"

/* An instruction's `mark`. A dead variable's is the head of its list of stores instead. */
#define DEAD 0
#define LIVE UINT32_MAX

typedef struct link {
    ir_inst *inst;
    uint32_t next;
} link;

typedef struct marker {
    ir_module *m;
    UTIL_VEC(ir_inst *) work;
    UTIL_VEC(link) links;
} marker;

static inline void keep(marker *k, ir_inst *inst)
{
    if (inst->mark == LIVE)
        return;
    if (inst->op == OP_Variable) {
        for (uint32_t at = inst->mark; at; at = k->links.data[at].next) {
            k->links.data[at].inst->mark = LIVE;
            UTIL_PUSH(k->m->scratch, k->work, k->links.data[at].inst);
        }
    }
    inst->mark = LIVE;
    UTIL_PUSH(k->m->scratch, k->work, inst);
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

static inline void keep_operands(marker *k, const ir_inst *inst)
{
    for (unsigned i = 0, n = inst->num_args; i < n; i++) {
        ir_inst *arg = ir_arg(k->m, inst, i);
        if (arg->op == OP_Label) {
            if (inst->op == OP_Phi)
                keep(k, arg->block->exit);
            continue;
        }
        bool is_local = (arg->block != NULL) & (arg->op != OP_Function);
        arg->uses += is_local & (arg->uses != UINT16_MAX);
        if (UTIL_UNLIKELY(is_local & (arg->op == OP_Variable)))
            keep(k, arg);
        /* As `keep` does, but with no branch, since none could be predicted. */
        bool is_new = is_local & (arg->mark != LIVE);
        UTIL_RESERVE(k->m->scratch, k->work, (size_t)k->work.count + 1);
        k->work.data[k->work.count] = arg;
        k->work.count += is_new;
        arg->mark |= LIVE * is_new;
    }
}

static void propagate(marker *k)
{
    while (k->work.count) {
        ir_inst *inst = UTIL_POP(k->work);
        const ir_block *block = inst->block;
        keep_operands(k, inst);
        if (inst == block->exit && block->merge)
            keep_construct(k, block);
        if (block->loop == block)
            keep(k, block->exit);
        if (block->construct)
            keep(k, block->construct->exit);
    }
}

static inline void reset(ir_inst *inst)
{
    inst->mark = DEAD;
    inst->uses = 0;
}

static void find_roots(marker *k, ir_block *block)
{
    ir_for_phi(phi, block)
        reset(phi);
    ir_for_inst(inst, block) {
        reset(inst);
        if (!ir_has_effect(inst) || spv_is(inst->op, SPV_DEBUG))
            continue;
        ir_inst *root = inst->op == OP_Store && !(inst->flags & IR_VOLATILE)
                            ? opt_root(k->m, ir_arg(k->m, inst, 0))
                            : NULL;
        if (root && root->op == OP_Variable && root->block)
            defer(k, &root->mark, inst);
        else
            keep(k, inst);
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

static bool remove_dead(ir_module *m, ir_list *list, uint32_t *size)
{
    bool changed = false;
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        if (inst->mark == LIVE) {
            ir_list_append(list, inst);
            ++*size;
        } else if (spv_is(inst->op, SPV_DEBUG) && keep_debug(m, inst)) {
            ir_list_append(list, inst);
        } else {
            changed = true;
        }
    }
    return changed;
}

static void keep_all(void *user, ir_inst *inst)
{
    if (inst->op != OP_Function && inst != inst->block->merge && !spv_is(inst->op, SPV_DEBUG))
        keep(user, inst);
}

bool opt_dce(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    marker k = {.m = m};
    UTIL_PUSH(m->scratch, k.links, (link){0});
    UTIL_RESERVE(m->scratch, k.work, func->size);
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
