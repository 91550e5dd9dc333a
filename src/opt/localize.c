/* Gives an entry point local copies of globals, so that promotion can reach them.
 *
 * An entry point runs once an invocation, so a Private variable that no other kind of function uses
 * is as good as local. An output that is read back or written in pieces gets a local stand-in that
 * is stored once, at the end. */
#include "opt/edit.h"
#include "opt/passes.h"

/* A candidate's `mark`, until it is the ref of its local copy. Its `uses` counts accesses. */
enum {
    MOVABLE,
    PINNED
};

typedef struct localizer {
    opt_context *opt;
    bool moves_outputs;
    bool is_in_entry;
} localizer;

static inline bool is_candidate_pointer(const localizer *l, const ir_inst *value)
{
    return value->type &&
           (value->type->storage == SPV_StorageClass_Private ||
            (l->moves_outputs && value->type->storage == SPV_StorageClass_Output)) &&
           ir_is_value(value);
}

static ir_inst *variable_behind(const ir_module *m, ir_inst *pointer)
{
    /* A chain's `mark` is the ref of its variable, which keeps long chains of chains linear. */
    if (ir_is_access_chain(pointer))
        return pointer->mark ? ir_def(m, pointer->mark) : NULL;
    return pointer->op == OP_Variable ? pointer : NULL;
}

static void examine(localizer *l, ir_inst *inst)
{
    const ir_module *m = l->opt->m;
    bool is_access = inst->op == OP_Load || inst->op == OP_Store || ir_is_access_chain(inst);
    if (spv_is(inst->op, SPV_LANEWISE) && inst->op != OP_Select)
        return;
    inst->mark = 0;
    for (unsigned i = 0, n = ir_is_access_chain(inst) ? 1 : inst->num_args; i < n; i++) {
        ir_inst *arg = ir_arg(m, inst, i);
        ir_inst *variable = is_candidate_pointer(l, arg) ? variable_behind(m, arg) : NULL;
        if (!variable || spv_is(inst->op, SPV_DEBUG))
            continue;
        if (!l->is_in_entry || !is_access || i > 0 || (inst->flags & IR_VOLATILE) ||
            (inst->op == OP_Store && (ir_forbids(m, ir_arg(m, inst, 1)) & SPV_FORBIDS_PROMOTION)))
            variable->mark = PINNED;
        if (ir_is_access_chain(inst))
            inst->mark = variable->ref;
        else
            variable->uses = UTIL_MIN(variable->uses + 1, 2);
    }
}

static void examine_func(localizer *l, ir_func *func)
{
    l->is_in_entry = func->is_entry_point;
    ir_for_block(block, func) {
        ir_for_inst(inst, block)
            examine(l, inst);
        examine(l, block->exit);
    }
    ir_for_block(block, func) {
        ir_for_phi(phi, block)
            examine(l, phi);
    }
}

static ir_block *only_returning_block(const ir_func *func)
{
    ir_block *only = NULL;
    ir_for_block(block, func) {
        if (block->exit->op == OP_Return && only)
            return NULL;
        only = block->exit->op == OP_Return ? block : only;
    }
    return only;
}

/* In other stages outputs are shared with other invocations, or are consumed on the way. */
static bool may_move_outputs(const ir_module *m)
{
    const ir_inst *entry = m->entry_points.first;
    if (!entry || entry->next || !only_returning_block(ir_func_of(ir_arg(m, entry, 0))))
        return false;
    uint32_t model = ir_lits(entry)[0];
    return model == SPV_ExecutionModel_Vertex || model == SPV_ExecutionModel_Fragment ||
           model == SPV_ExecutionModel_TessellationEvaluation;
}

static bool is_candidate(const localizer *l, const ir_inst *variable)
{
    if (variable->op != OP_Variable || !is_candidate_pointer(l, variable) ||
        (variable->flags & IR_VOLATILE_POINTER))
        return false;
    if (variable->type->storage == SPV_StorageClass_Private)
        return variable->uses;
    const ir_type *type = variable->type->element;
    return variable->uses > 1 && type->lanes && type->is_plain && !variable->num_args;
}

static ir_inst *local_copy(localizer *l, ir_func *func, ir_inst *variable)
{
    ir_module *m = l->opt->m;
    ir_inst *local = variable->mark > PINNED ? m->defs[variable->mark] : NULL;
    if (variable->mark == PINNED || (local && local->block->func == func))
        return local;
    bool is_output = variable->type->storage == SPV_StorageClass_Output;
    if ((is_output && variable->uses < 2) || (!local && !opt_permit(l->opt, OPT_LOCALIZE))) {
        variable->mark = PINNED;
        return NULL;
    }
    if (is_output) {
        variable->uses = 1;
        local = ir_local_new(m, func, variable->type->element);
        local->flags = variable->flags & IR_RELAXED;
    } else {
        variable->uses = 0;
        local = ir_clone(m, variable);
        local->type = ir_type_pointer(m, SPV_StorageClass_Function, variable->type->element);
        local->block = func->blocks.data[0];
        ir_lits(local)[0] = SPV_StorageClass_Function;
        ir_list_append(&func->locals, local);
    }
    variable->mark = local->ref;
    return local;
}

static bool redirect(localizer *l, ir_func *func)
{
    ir_module *m = l->opt->m;
    bool changed = false;
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            if (inst->op != OP_Load && inst->op != OP_Store && !ir_is_access_chain(inst))
                continue;
            ir_inst *pointer = ir_arg(m, inst, 0);
            if (pointer->op == OP_Variable && is_candidate_pointer(l, pointer)) {
                pointer = local_copy(l, func, pointer);
                if (!pointer)
                    continue;
                ir_set_arg(inst, 0, pointer);
                changed = true;
            }
            if (ir_is_access_chain(inst) && inst->type->storage != pointer->type->storage)
                inst->type = ir_type_pointer(m, pointer->type->storage, inst->type->element);
        }
    }
    return changed;
}

static void store_outputs(const localizer *l, ir_func *func)
{
    ir_module *m = l->opt->m;
    ir_block *last = only_returning_block(func);
    ir_for_list(global, m->globals) {
        if (global->op == OP_Variable && global->type->storage == SPV_StorageClass_Output &&
            global->mark > PINNED)
            opt_append_store(m, last, last->exit->loc, global,
                             opt_append_load(m, last, last->exit->loc, m->defs[global->mark]));
    }
}

bool opt_localize(opt_context *opt)
{
    ir_module *m = opt->m;
    localizer l = {.opt = opt, .moves_outputs = may_move_outputs(m)};
    bool has_candidate = false, changed = false;
    ir_for_list(global, m->globals) {
        if (global->op == OP_Variable) {
            global->mark = is_candidate(&l, global) ? MOVABLE : PINNED;
            global->uses = global->mark == MOVABLE ? 0 : global->uses;
            has_candidate |= global->mark == MOVABLE;
            if (global->num_args && ir_arg(m, global, 0)->op == OP_Variable)
                ir_arg(m, global, 0)->mark = PINNED;
        }
    }
    if (!has_candidate || !opt_enabled(opt, OPT_LOCALIZE) ||
        ir_has_capability(m, SPV_Capability_Linkage))
        return false;
    ir_for_func(func, m)
        examine_func(&l, func);
    ir_for_func(func, m) {
        if (func->is_entry_point && redirect(&l, func)) {
            if (l.moves_outputs)
                store_outputs(&l, func);
            func->is_simplified = false;
            changed = true;
        }
    }
    return changed;
}
