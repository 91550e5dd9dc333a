/* Removes a store that a later one in its block overwrites before anything can read it, and a store
 * to a local variable just before the function returns. Dead code must follow: it sweeps up the
 * no-ops left in their place. */
#include "opt/alias.h"
#include "opt/passes.h"

/* The oldest unread store is forgotten beyond this, which keeps the pass linear. */
#define WINDOW 16

typedef struct unread_store {
    ir_inst *inst;
    opt_space space;
    opt_path path;
} unread_store;

typedef struct window {
    unread_store stores[WINDOW];
    uint32_t occupied; /* a bit for each */
    unsigned next;
} window;

static bool remove_store(opt_context *opt, ir_inst *store)
{
    if (!opt_permit(opt, OPT_DEAD_STORES))
        return false;
    store->op = OP_Nop;
    store->num_args = store->num_lits = 0;
    return true;
}

static bool pass_access(opt_context *opt, window *w, ir_inst *access)
{
    ir_inst *pointer = ir_arg(opt->m, access, 0);
    unread_store current;
    current.inst = access;
    current.space = opt_space_of(opt->m, pointer);
    if (current.space >= OPT_WRITABLE_SPACES)
        return false;
    opt_trace_path(opt->m, pointer, &current.path);
    bool changed = false;
    for (uint32_t left = w->occupied; left; left &= left - 1) {
        int at = util_trailing_zeros32(left);
        if (w->stores[at].space != current.space)
            continue;
        opt_overlap overlap = opt_compare_paths(opt->m, &current.path, &w->stores[at].path);
        if (access->op == OP_Store && overlap == OPT_COVERS)
            changed |= remove_store(opt, w->stores[at].inst);
        if (access->op == OP_Store ? overlap == OPT_COVERS : overlap != OPT_DISJOINT)
            w->occupied &= ~(1u << at);
    }
    if (access->op == OP_Store && !access->num_lits) {
        w->stores[w->next] = current;
        w->occupied |= 1u << w->next;
        w->next = (w->next + 1) % WINDOW;
    }
    return changed;
}

static bool clean_block(opt_context *opt, const ir_block *block)
{
    window w;
    w.occupied = w.next = 0;
    bool changed = false;
    ir_for_inst(inst, block) {
        if (inst->op != OP_Store && inst->op != OP_ImageTexelPointer && /* it reads a handle */
            (!w.occupied || spv_is(inst->op, SPV_PURE | SPV_CONVERGENT | SPV_DEBUG)))
            continue;
        if ((inst->op == OP_Load || inst->op == OP_Store) && !(inst->flags & IR_VOLATILE)) {
            changed |= pass_access(opt, &w, inst);
            continue;
        }
        unsigned spaces = opt_touched_spaces(opt->m, inst);
        for (int at = 0; at < WINDOW; at++) {
            if ((w.occupied >> at & 1) && (spaces >> w.stores[at].space & 1))
                w.occupied &= ~(1u << at);
        }
    }
    bool returns = block->exit->op == OP_Return || block->exit->op == OP_ReturnValue;
    for (uint32_t left = returns ? w.occupied : 0; left; left &= left - 1) {
        const unread_store *store = &w.stores[util_trailing_zeros32(left)];
        if (store->path.root->op == OP_Variable && store->path.root->block)
            changed |= remove_store(opt, store->inst);
    }
    return changed;
}

bool opt_dead_stores(opt_context *opt, ir_func *func)
{
    bool changed = false;
    ir_for_block(block, func)
        changed |= clean_block(opt, block);
    return changed;
}
