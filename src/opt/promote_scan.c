/* Finds the local variables that are only loaded and stored, at places that are known. */
#include "opt/edit.h"
#include "opt/promote.h"

#define MAX_SLOTS_OF_VARIABLE 4096
/* Splitting turns a copy of an aggregate into a copy of each leaf, which the accesses to single
 * leaves have to pay for. */
#define FREE_LEAVES_MOVED 256
#define LEAVES_MOVED_BY_ACCESS 16
#define FREE_BUDGET 65536
#define BUDGET_BY_INSTRUCTION 4
#define MAX_MEMBERS_SUMMED 32

/* A wide struct's `mark` is its place among the tables, if the table there is its own. */
static uint32_t count_leaves_before(promoter *p, const ir_type *type, uint32_t member)
{
    uint32_t sum = 0, *place = &type->def->mark;
    if (member <= MAX_MEMBERS_SUMMED) {
        for (uint32_t i = 0; i < member; i++)
            sum += ir_member_type(p->m, type, i)->leaves;
        return sum;
    }
    if (!type->leaves || type->leaves > MAX_SLOTS_OF_VARIABLE) /* it will not be split */
        return 0;
    if (*place >= p->tables.count || p->tables.data[*place].type != type) {
        promote_table table = {type, UTIL_NEW_RAW(p->m->scratch, uint32_t, type->count)};
        for (uint32_t i = 0; i < type->count; sum += ir_member_type(p->m, type, i++)->leaves)
            table.leaves_before[i] = sum;
        *place = p->tables.count;
        UTIL_PUSH(p->m->scratch, p->tables, table);
    }
    return p->tables.data[*place].leaves_before[member];
}

static bool enter_member(promoter *p, promote_place *place, const ir_type **type, ir_inst *index)
{
    uint64_t member;
    const ir_type *outer = *type;
    if (!ir_const_scalar(index, &member)) {
        place->dynamic = index;
        *type = outer->element;
        return outer->op == OP_TypeVector && outer->is_plain && !place->depth++;
    }
    if (member >= outer->count)
        return false;
    *type = ir_member_type(p->m, outer, (uint32_t)member);
    if (!ir_is_aggregate(outer)) {
        place->inner[place->depth++] = (uint32_t)member;
        return true;
    }
    place->type = (ir_type *)*type;
    if (outer->op == OP_TypeArray)
        place->leaf += (uint32_t)member * place->type->leaves;
    else
        place->leaf += count_leaves_before(p, outer, (uint32_t)member);
    return true;
}

static void scan_chain(promoter *p, ir_inst *chain)
{
    const ir_inst *base = ir_arg(p->m, chain, 0);
    chain->mark = 0;
    if (!promote_is_local_pointer(base) || !base->mark)
        return;
    promote_place place = p->places.data[base->mark];
    promote_variable *variable = &p->variables[place.variable];
    const ir_type *type = base->type->element;
    variable->is_split |= chain->num_args > 1;
    for (unsigned i = 1; i < chain->num_args && !variable->stays; i++)
        variable->stays = !enter_member(p, &place, &type, ir_arg(p->m, chain, i));
    chain->mark = p->places.count;
    UTIL_PUSH(p->m->scratch, p->places, place);
}

static inline promote_variable *variable_of(const promoter *p, const ir_inst *value)
{
    return promote_is_local_pointer(value) && value->mark
               ? &p->variables[p->places.data[value->mark].variable]
               : NULL;
}

static inline void scan_escapes(promoter *p, const ir_inst *inst, unsigned first)
{
    for (unsigned i = first; i < inst->num_args; i++) {
        promote_variable *variable = variable_of(p, ir_arg(p->m, inst, i));
        if (variable)
            variable->stays = true;
    }
}

static inline void scan_access(promoter *p, ir_inst *inst)
{
    const ir_inst *pointer = ir_arg(p->m, inst, 0);
    promote_variable *variable = variable_of(p, pointer);
    if (!variable)
        return;
    variable->stays |= (inst->flags & IR_VOLATILE) != 0;
    variable->num_accesses++;
    variable->leaves_moved += pointer->type->element->leaves;
    UTIL_PUSH(p->m->scratch, p->accesses, (promote_access){inst, pointer->mark});
}

/* Rewrites the copy into a store, after a load that it links in at `link`. */
static void expand_copy(promoter *p, ir_inst **link)
{
    ir_inst *copy = *link, *source = ir_arg(p->m, copy, 1);
    ir_inst *load = ir_make(p->m, OP_Load, source->type->element, 1, &source, 0, NULL);
    load->block = copy->block;
    load->loc = copy->loc;
    load->next = copy;
    *link = load;
    copy->op = OP_Store;
    ir_set_arg(copy, 1, load);
}

static bool is_plain_local_copy(const promoter *p, const ir_inst *copy)
{
    const ir_inst *target = ir_arg(p->m, copy, 0), *source = ir_arg(p->m, copy, 1);
    return !copy->num_lits && !(copy->flags & IR_VOLATILE) && target->type->element &&
           source->type->element && source->type->element->is_plain &&
           (variable_of(p, target) || variable_of(p, source));
}

static void scan_block(promoter *p, ir_block *block)
{
    ir_for_phi(phi, block) {
        phi->mark = 0;
        /* Phis earn nothing, or each round could afford more than the last. */
        p->budget -= block->num_preds + PROMOTE_INPUTS_LIKE_A_PHI + BUDGET_BY_INSTRUCTION;
    }
    for (ir_inst **link = &block->body.first; *link; link = &(*link)->next) {
        (*link)->mark = 0;
        if (opt_takes_no_pointer(*link))
            continue;
        if ((*link)->op == OP_CopyMemory && is_plain_local_copy(p, *link))
            expand_copy(p, link);
        ir_inst *inst = *link;
        switch (inst->op) {
        case OP_Load: scan_access(p, inst); break;
        case OP_Store:
            scan_access(p, inst);
            scan_escapes(p, inst, 1);
            break;
        case OP_CopyObject:
        case OP_AccessChain:
        case OP_InBoundsAccessChain:
            if (inst->type->storage == SPV_StorageClass_Function)
                scan_chain(p, inst);
            break;
        case OP_DebugDeclare: {
            const ir_inst *pointer = ir_arg(p->m, inst, 2);
            if (pointer->op == OP_Variable && variable_of(p, pointer) && inst->num_args == 4)
                variable_of(p, pointer)->declaration = inst;
            break;
        }
        case OP_DebugValue: break;
        default: scan_escapes(p, inst, 0);
        }
    }
    if (block->exit->op != OP_Branch && block->exit->op != OP_BranchConditional)
        scan_escapes(p, block->exit, 0);
}

static promote_slot *describe_slots(const ir_module *m, promote_slot *slot, ir_type *type,
                                    const ir_inst *variable, bool is_split)
{
    if (!is_split || !ir_is_aggregate(type)) {
        *slot = (promote_slot){.type = type, .flags = variable->flags & IR_RELAXED};
        return slot + 1;
    }
    for (uint32_t i = 0; i < type->count; i++)
        slot = describe_slots(m, slot, ir_member_type(m, type, i), variable, true);
    return slot;
}

static bool is_worth_promoting(const ir_module *m, const promote_variable *variable)
{
    const ir_type *type = variable->inst->type->element;
    if (variable->stays ||
        (ir_forbids(m, variable->inst) & (SPV_FORBIDS_REORDERING | SPV_FORBIDS_PROMOTION)))
        return false;
    return !variable->is_split ||
           (type->leaves && type->leaves <= MAX_SLOTS_OF_VARIABLE &&
            type->leaves <= FREE_LEAVES_MOVED * (uint64_t)(variable->num_accesses + 1) &&
            variable->leaves_moved <=
                FREE_LEAVES_MOVED + (uint64_t)LEAVES_MOVED_BY_ACCESS * variable->num_accesses);
}

bool promote_scan(promoter *p)
{
    ir_module *m = p->m;
    ir_for_list(local, p->func->locals)
        p->num_variables++;
    p->variables = UTIL_NEW_RAW(m->scratch, promote_variable, p->num_variables);
    UTIL_RESERVE(m->scratch, p->places, 2 * p->num_variables + 16);
    UTIL_RESERVE(m->scratch, p->accesses, 6 * p->num_variables + 16);
    p->places.count = 1;
    ir_for_list(local, p->func->locals) {
        uint32_t index = p->places.count - 1;
        p->variables[index] = (promote_variable){.inst = local};
        local->mark = p->places.count++;
        p->places.data[local->mark] =
            (promote_place){.variable = index, .type = local->type->element};
    }
    ir_for_list(param, p->func->params)
        param->mark = 0;
    p->budget = FREE_BUDGET + BUDGET_BY_INSTRUCTION * (int64_t)p->func->size;
    uint32_t num_staying = 0; /* of the first variables */
    ir_for_block(block, p->func) {
        scan_block(p, block);
        while (p->variables[num_staying].stays) {
            if (++num_staying == p->num_variables)
                return false;
        }
    }
    ir_for_block(block, p->func) {
        ir_for_phi(phi, block) {
            if (promote_is_local_pointer(phi))
                scan_escapes(p, phi, 0);
        }
    }

    for (uint32_t i = 0; i < p->num_variables; i++) {
        promote_variable *variable = &p->variables[i];
        uint32_t count = promote_count_slots(variable);
        variable->stays = !is_worth_promoting(m, variable) ||
                          !promote_can_afford(p, variable, count) ||
                          !opt_permit(p->opt, OPT_PROMOTE);
        variable->first_slot = p->num_slots;
        if (!variable->stays) {
            p->num_slots += count;
            p->budget -= count;
        }
    }
    p->slots = UTIL_NEW_RAW(m->scratch, promote_slot, p->num_slots);
    for (uint32_t i = 0; i < p->num_variables; i++) {
        const promote_variable *variable = &p->variables[i];
        if (!variable->stays)
            describe_slots(m, p->slots + variable->first_slot, variable->inst->type->element,
                           variable->inst, variable->is_split);
    }
    return p->num_slots != 0;
}
