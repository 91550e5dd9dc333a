#include "opt/passes.h"

/* An untyped Function pointer's `mark` is its index among these; 0 is unknown. */
typedef struct place {
    ir_type *pointee;
    uint32_t variable; /* that variable's own place */
    bool stays;        /* of a variable */
} place;

typedef struct typer {
    ir_module *m;
    UTIL_VEC(place) places;
} typer;

static bool is_chain(const ir_inst *inst)
{
    return inst->op == OP_UntypedAccessChainKHR || inst->op == OP_UntypedInBoundsAccessChainKHR;
}

static const place *place_of(const typer *t, const ir_inst *value)
{
    bool is_local = value->block && (value->op == OP_UntypedVariableKHR || is_chain(value));
    return is_local && value->mark ? &t->places.data[value->mark] : NULL;
}

/* NULL if the indices lead nowhere that is known. */
static ir_type *follow_indices(const ir_module *m, const ir_inst *chain, ir_type *type)
{
    for (unsigned i = 2; type && i < chain->num_args; i++) {
        const ir_inst *index = ir_arg(m, chain, i);
        uint64_t member;
        bool is_member = ir_const_scalar(index, &member) && member < type->count;
        if (ir_is_pointer(type) || index->type->kind != IR_INT || index->type->lanes != 1 ||
            (type->op == OP_TypeStruct && !is_member))
            return NULL;
        type = ir_member_type(m, type, (uint32_t)member);
    }
    return type;
}

static bool agrees(typer *t, ir_inst *user, unsigned arg, place from)
{
    if (user->op == OP_Load || user->op == OP_Store)
        return arg == 0 && from.pointee == (user->type ? user : ir_arg(t->m, user, 1))->type;
    if (!is_chain(user))
        return spv_is(user->op, SPV_DEBUG);
    if (arg != 1 || ir_arg(t->m, user, 0)->type != from.pointee)
        return false;
    from.pointee = follow_indices(t->m, user, from.pointee);
    if (!from.pointee)
        return false;
    user->mark = t->places.count;
    UTIL_PUSH(t->m->scratch, t->places, from);
    return true;
}

static void examine(typer *t, ir_inst *inst)
{
    inst->mark = 0;
    if (inst->op == OP_UntypedVariableKHR && inst->num_args == 1) {
        inst->mark = t->places.count;
        UTIL_PUSH(t->m->scratch, t->places,
                  (place){.pointee = ir_arg(t->m, inst, 0)->type, .variable = inst->mark});
    }
    for (unsigned i = 0; i < inst->num_args; i++) {
        const place *known = place_of(t, ir_arg(t->m, inst, i));
        uint32_t variable = known ? known->variable : 0;
        if (known && !agrees(t, inst, i, *known))
            t->places.data[variable].stays = true;
    }
}

static bool retype(const typer *t, ir_block *block)
{
    bool changed = false;
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        const place *known = place_of(t, inst);
        if (known && !t->places.data[known->variable].stays) {
            inst->op = is_chain(inst) ? OP_AccessChain : OP_Variable;
            inst->type = ir_type_pointer(t->m, SPV_StorageClass_Function, known->pointee);
            inst->num_args--;
            memmove(inst->words, inst->words + 1,
                    (inst->num_args + inst->num_lits) * sizeof *inst->words);
            changed = true;
        }
        if (inst->op == OP_Variable)
            inst->block = block->func->blocks.data[0];
        ir_list_append(inst->op == OP_Variable ? &block->func->locals : &block->body, inst);
    }
    return changed;
}

bool opt_type_locals(opt_context *opt, ir_func *func)
{
    if (!opt->m->has_untyped_locals || !opt_permit(opt, OPT_PROMOTE))
        return false;
    typer t = {.m = opt->m};
    UTIL_PUSH(t.m->scratch, t.places, (place){0});
    ir_for_block(block, func) {
        ir_for_inst(inst, block)
            examine(&t, inst);
        examine(&t, block->exit);
    }
    ir_for_block(block, func) {
        ir_for_phi(phi, block)
            examine(&t, phi);
    }
    bool changed = false;
    ir_for_block(block, func)
        changed |= retype(&t, block);
    return changed;
}
