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
    UTIL_VEC(ir_inst *) accesses; /* in entry points, to what may move; in order */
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

static ir_inst *candidate_behind(const localizer *l, const ir_inst *inst, unsigned arg)
{
    ir_inst *pointer = ir_arg(l->opt->m, inst, arg);
    return is_candidate_pointer(l, pointer) ? variable_behind(l->opt->m, pointer) : NULL;
}

static void pin_operands(const localizer *l, const ir_inst *inst, unsigned first)
{
    for (unsigned i = first; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        ir_inst *variable = candidate_behind(l, inst, i);
        if (variable) {
            variable->mark = PINNED;
            variable->uses = UTIL_MIN(variable->uses + 1, 2);
        }
    }
}

static inline void examine_access(localizer *l, ir_inst *inst)
{
    const ir_module *m = l->opt->m;
    ir_inst *variable = candidate_behind(l, inst, 0);
    inst->mark = 0;
    if (inst->op == OP_Store)
        pin_operands(l, inst, 1);
    if (!variable)
        return;
    if (!l->is_in_entry || (inst->flags & IR_VOLATILE) ||
        (inst->op == OP_Store && (ir_forbids(m, ir_arg(m, inst, 1)) & SPV_FORBIDS_PROMOTION)))
        variable->mark = PINNED;
    if (ir_is_access_chain(inst))
        inst->mark = variable->ref;
    else
        variable->uses = UTIL_MIN(variable->uses + 1, 2);
    if (variable->mark != PINNED)
        UTIL_PUSH(m->scratch, l->accesses, inst);
}

static void examine_func(localizer *l, ir_func *func)
{
    l->is_in_entry = func->is_entry_point;
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            if (inst->op == OP_Load || inst->op == OP_Store || ir_is_access_chain(inst))
                examine_access(l, inst);
            else if (!opt_takes_no_pointer(inst))
                pin_operands(l, inst, 0);
        }
        if (!ir_end_of_targets(block->exit))
            pin_operands(l, block->exit, 0);
    }
    ir_for_block(block, func) {
        ir_for_phi(phi, block) {
            if (is_candidate_pointer(l, phi))
                pin_operands(l, phi, 0);
        }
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

/* Returns whether the access now names a local copy. */
static bool redirect(localizer *l, ir_inst *inst)
{
    ir_module *m = l->opt->m;
    ir_inst *pointer = ir_arg(m, inst, 0);
    bool is_direct = pointer->op == OP_Variable;
    if (is_direct && !(pointer = local_copy(l, inst->block->func, pointer)))
        return false;
    ir_set_arg(inst, 0, pointer);
    if (ir_is_access_chain(inst) && inst->type->storage != pointer->type->storage)
        inst->type = ir_type_pointer(m, pointer->type->storage, inst->type->element);
    return is_direct;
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
    IR_FOR_EACH(ir_inst, access, l.accesses) {
        if (redirect(&l, access)) {
            access->block->func->is_simplified = false;
            changed = true;
        }
    }
    if (changed && l.moves_outputs)
        store_outputs(&l, ir_func_of(ir_arg(m, m->entry_points.first, 0)));
    return changed;
}
