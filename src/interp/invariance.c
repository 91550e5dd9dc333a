/* A search backward through operands, variables and calls. It shares nothing with the optimizer's,
 * which it is there to test. */
#include "interp/invariance.h"

typedef struct source {
    const ir_inst *value;
    struct source *next;
} source;

typedef struct slicer {
    util_arena *arena;
    const ir_module *m;
    bool *marked;
    source **sources;      /* by ref: what flows into it, besides its operands */
    const ir_inst **roots; /* by ref: the variable or parameter that a chain starts from */
    bool *is_sink;         /* by ref: a pointer to an Invariant output */
    UTIL_VEC(const ir_inst *) work;
} slicer;

static void mark(slicer *s, const ir_inst *value)
{
    if (!s->marked[value->ref])
        UTIL_PUSH(s->arena, s->work, value);
    s->marked[value->ref] = true;
}

static void add_source(slicer *s, const ir_inst *target, const ir_inst *value)
{
    if (s->roots[target->ref])
        target = s->roots[target->ref];
    source *link = UTIL_NEW(s->arena, source, 1);
    *link = (source){value, s->sources[target->ref]};
    s->sources[target->ref] = link;
}

static bool has_invariant_member(const ir_module *m, const ir_type *type)
{
    ir_for_note(note, m, type->def) {
        if (note->op == OP_MemberDecorate && ir_lits(note)[1] == SPV_Decoration_Invariant)
            return true;
    }
    return false;
}

static void follow_chain(slicer *s, const ir_inst *chain)
{
    const ir_inst *base = ir_arg(s->m, chain, 0);
    const ir_type *block = base->type->element;
    uint64_t member;
    s->roots[chain->ref] = s->roots[base->ref] ? s->roots[base->ref] : base;
    s->is_sink[chain->ref] = s->is_sink[base->ref];
    if (s->is_sink[base->ref] && base->op == OP_Variable && block->op == OP_TypeStruct &&
        !ir_decoration(s->m, base, SPV_Decoration_Invariant) && chain->num_args > 1 &&
        ir_const_scalar(ir_arg(s->m, chain, 1), &member))
        s->is_sink[chain->ref] =
            ir_member_decoration(s->m, block, member, SPV_Decoration_Invariant);
}

static void follow_call(slicer *s, const ir_inst *call)
{
    unsigned index = 1;
    ir_for_list(param, ir_func_of(ir_arg(s->m, call, 0))->params) {
        if (index >= call->num_args)
            return;
        const ir_inst *arg = ir_arg(s->m, call, index++);
        add_source(s, param, arg);
        if (param->type->op == OP_TypePointer)
            add_source(s, arg, param);
    }
}

static void follow(void *user, ir_inst *inst)
{
    slicer *s = user;
    if (ir_is_access_chain(inst)) {
        follow_chain(s, inst);
    } else if (inst->op == OP_FunctionCall) {
        follow_call(s, inst);
    } else if (inst->op == OP_ReturnValue) {
        add_source(s, inst->block->func->def, ir_arg(s->m, inst, 0));
    } else if (inst->op == OP_Store || inst->op == OP_CopyMemory) {
        const ir_inst *pointer = ir_arg(s->m, inst, 0);
        add_source(s, pointer, ir_arg(s->m, inst, 1));
        if (s->is_sink[pointer->ref])
            mark(s, ir_arg(s->m, inst, 1));
    }
}

static bool is_invariant_output(const ir_module *m, const ir_inst *inst)
{
    return inst->op == OP_Variable && inst->type->element &&
           inst->type->storage == SPV_StorageClass_Output &&
           (ir_decoration(m, inst, SPV_Decoration_Invariant) ||
            has_invariant_member(m, inst->type->element));
}

const bool *interp_find_invariants(util_arena *arena, const ir_module *m)
{
    slicer s = {.arena = arena, .m = m};
    ir_for_list(inst, m->globals) {
        if (!is_invariant_output(m, inst))
            continue;
        s.is_sink = s.is_sink ? s.is_sink : UTIL_NEW(arena, bool, m->ref_bound);
        s.is_sink[inst->ref] = true;
    }
    if (!s.is_sink)
        return NULL;
    s.marked = UTIL_NEW(arena, bool, m->ref_bound);
    s.sources = UTIL_NEW(arena, source *, m->ref_bound);
    s.roots = UTIL_NEW(arena, const ir_inst *, m->ref_bound);
    ir_for_func(func, m)
        ir_visit_func(func, follow, &s);
    while (s.work.count) {
        const ir_inst *value = UTIL_POP(s.work);
        for (unsigned i = 0; value->block && i < value->num_args; i++)
            mark(&s, ir_arg(m, value, i));
        for (const source *link = s.sources[value->ref]; link; link = link->next)
            mark(&s, link->value);
    }
    return s.marked;
}
