/* Removes the types, constants, variables and debug records that nothing uses. */
#include "ir/debug_info.h"
#include "opt/alias.h"
#include "opt/passes.h"

typedef struct collector {
    opt_context *opt;
    ir_module *m;
    bool *live; /* by ref */
    UTIL_VEC(ir_inst *) work;
    uint32_t last_loc;
    bool uses_glsl;
} collector;

static inline void keep(collector *c, ir_inst *inst)
{
    if (c->live[inst->ref])
        return;
    c->live[inst->ref] = true;
    UTIL_PUSH(c->m->scratch, c->work, inst);
}

static inline void keep_operands(collector *c, const ir_inst *inst, unsigned first)
{
    if (inst->type)
        keep(c, inst->type->def);
    for (unsigned i = first, n = inst->num_args; i < n; i++) {
        ir_inst *arg = ir_arg(c->m, inst, i);
        if (!arg->block & !c->live[arg->ref]) /* one branch, and a rare one */
            keep(c, arg);
    }
}

static void keep_location(collector *c, uint32_t index)
{
    const ir_loc *loc = &c->m->locs.data[c->last_loc = index];
    if (loc->debug_line)
        keep_operands(c, loc->debug_line, 0);
    if (loc->scope)
        keep_operands(c, loc->scope, 0);
}

static inline void keep_uses(collector *c, const ir_inst *inst)
{
    keep_operands(c, inst, 0);
    c->uses_glsl |= spv_is_glsl(inst->op);
    if (inst->loc != c->last_loc)
        keep_location(c, inst->loc);
    for (const ir_inst *note = inst->flags & IR_DECORATED ? ir_notes(c->m, inst) : NULL; note;
         note = note->next)
        keep_operands(c, note, 1);
}

static void keep_uses_in(collector *c, ir_list list)
{
    ir_for_list(inst, list)
        keep_uses(c, inst);
}

/* Marks operands without asking what they are, which no branch could predict. */
static void mark_uses_in(collector *c, ir_list list)
{
    const ir_module *m = c->m;
    bool *live = c->live, uses_glsl = false;
    ir_for_list(inst, list) {
        if (UTIL_UNLIKELY(inst->loc != c->last_loc || (inst->flags & IR_DECORATED)))
            keep_uses(c, inst);
        live[(inst->type ? inst->type->def : inst)->ref] = true;
        unsigned count = inst->num_args;
        if (count) {
            live[ir_arg(m, inst, 0)->ref] = true;
            live[ir_arg(m, inst, count > 1)->ref] = true;
        }
        for (unsigned i = 2; i < count; i++)
            live[ir_arg(m, inst, i)->ref] = true;
        uses_glsl |= spv_is_glsl(inst->op);
    }
    c->uses_glsl |= uses_glsl;
}

static void propagate(collector *c)
{
    while (c->work.count)
        keep_uses(c, UTIL_POP(c->work));
}

static bool variable_is_root(const collector *c, const ir_inst *variable)
{
    const opt_options *options = c->opt->options;
    if (opt_acts_unused(c->m, variable))
        return true;
    switch (variable->type->storage) {
    case SPV_StorageClass_Private:
    case SPV_StorageClass_Workgroup: return false;
    case SPV_StorageClass_Input: return options->preserve_interface;
    case SPV_StorageClass_PushConstant:
    case SPV_StorageClass_Uniform:
    case SPV_StorageClass_UniformConstant:
    case SPV_StorageClass_StorageBuffer: return options->preserve_bindings;
    default: return true;
    }
}

static bool is_root(const collector *c, const ir_inst *global)
{
    if (global->op == OP_Variable || global->op == OP_UntypedVariableKHR)
        return variable_is_root(c, global);
    if (global->op == OP_DebugInfo) {
        uint32_t number = ir_lits(global)[0];
        return number == IR_DEBUG_COMPILATION_UNIT ||
               (number >= IR_DEBUG_MACRO_DEF && number != IR_DEBUG_TYPE_MATRIX);
    }
    if (global->op == OP_NonSemantic || global->op == OP_ExtInstWithForwardRefsKHR)
        return true;
    return (global->flags & IR_DECORATED) && !spv_is(global->op, SPV_TYPE) &&
           (c->opt->options->preserve_spec_constants ||
            !ir_decoration(c->m, global, SPV_Decoration_SpecId));
}

static void keep_records_of_live_variables(collector *c)
{
    ir_for_list(global, c->m->globals) {
        if (global->op != OP_DebugInfo || ir_lits(global)[0] != IR_DEBUG_GLOBAL_VARIABLE)
            continue;
        unsigned arg = global->num_lits > 1 ? 6 : 8; /* the line and column may be literals */
        const ir_inst *variable = arg < global->num_args ? ir_arg(c->m, global, arg) : global;
        bool is_variable = variable->op == OP_Variable || variable->op == OP_UntypedVariableKHR;
        if (!is_variable || c->live[variable->ref])
            keep(c, global);
    }
    propagate(c);
}

static void mark_live(collector *c)
{
    ir_module *m = c->m;
    ir_for_func(func, m) {
        keep_uses(c, func->def);
        keep_uses_in(c, func->params);
        mark_uses_in(c, func->locals);
        ir_for_block(block, func) {
            mark_uses_in(c, block->phis);
            mark_uses_in(c, block->body);
            if (block->exit->op != OP_Branch || block->exit->loc != c->last_loc)
                keep_uses(c, block->exit);
        }
    }
    keep_uses_in(c, m->modes);
    keep_uses_in(c, m->trailer);
    ir_for_list(global, m->globals) {
        if (global->ref && c->live[global->ref])
            UTIL_PUSH(m->scratch, c->work, global);
        else if (is_root(c, global))
            keep(c, global);
    }
    for (const ir_inst *entry = m->entry_points.first; entry && c->opt->options->preserve_interface;
         entry = entry->next) {
        for (unsigned i = 1; i < entry->num_args; i++) {
            if (ir_arg(m, entry, i)->type->storage != SPV_StorageClass_Private)
                keep(c, ir_arg(m, entry, i));
        }
    }
    propagate(c);
    if (m->debug_import)
        keep_records_of_live_variables(c);
}

static bool remove_dead(const collector *c, ir_list *list)
{
    bool changed = false;
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        ir_ref ref = inst->op == OP_TypeForwardPointer ? ir_arg(c->m, inst, 0)->ref : inst->ref;
        if (c->live[ref])
            ir_list_append(list, inst);
        else
            changed = true;
    }
    return changed;
}

bool opt_dead_globals(opt_context *opt)
{
    ir_module *m = opt->m;
    if (!opt_permit(opt, OPT_DEAD_GLOBALS))
        return false;
    collector c = {.opt = opt, .m = m, .live = UTIL_NEW(m->scratch, bool, m->ref_bound)};
    UTIL_RESERVE(m->scratch, c.work, 256);
    mark_live(&c);
    ir_for_list(entry, m->entry_points) {
        unsigned count = 1;
        for (unsigned i = 1; i < entry->num_args; i++) {
            if (c.live[ir_arg(m, entry, i)->ref])
                entry->words[count++] = entry->words[i];
        }
        memmove(entry->words + count, ir_lits(entry), entry->num_lits * sizeof *entry->words);
        entry->num_args = count;
    }
    if (m->glsl_import && c.uses_glsl)
        c.live[m->glsl_import->ref] = true;
    else if (m->glsl_import && !c.live[m->glsl_import->ref])
        m->glsl_import = NULL;
    if (m->debug_import)
        c.live[m->debug_import->ref] = true;
    remove_dead(&c, &m->imports);
    memset(opt->indices, 0, sizeof opt->indices);
    m->interned_is_stale = true;
    return remove_dead(&c, &m->globals);
}
