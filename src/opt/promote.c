/* Turns local variables into SSA values, splitting aggregates on the way.
 *
 * Renaming walks the dominator tree with one current value a slot and a log to undo it. What it
 * builds is plain: the sweep that follows folds the extractions and constructs. Stores to single
 * lanes wait until the whole is needed or the block ends, as most are overwritten before that. */
#include "opt/promote.h"

#include "ir/debug_info.h"
#include "opt/edit.h"

#define MAX_WAITING_LANES 4

typedef struct undo {
    uint32_t slot;
    ir_inst *value;
} undo;

typedef struct renamer {
    promoter *p;
    ir_block *block;
    uint32_t loc, flags;
    UTIL_VEC(undo) log;
    const ir_block **filled_from; /* by block index: the last to give its phis their inputs */
} renamer;

static inline bool is_waiting(const ir_inst *value)
{
    return value->op == OP_CompositeInsert && !value->block;
}

static inline ir_inst *peek(const renamer *r, uint32_t slot)
{
    const promote_slot *current = &r->p->slots[slot];
    return current->value ? current->value : ir_undef(r->p->m, current->type);
}

/* Links a chain of waiting insertions, or a construct in their place if they give every lane. */
static ir_inst *settle_lanes(const renamer *r, ir_inst *last)
{
    ir_module *m = r->p->m;
    ir_inst *inserts[MAX_WAITING_LANES];
    unsigned count = 0;
    for (ir_inst *at = last; is_waiting(at); at = ir_arg(m, at, 1))
        inserts[count++] = at;
    if (count < last->type->lanes) {
        while (count)
            ir_append(r->block, inserts[--count]);
        return last;
    }
    ir_inst *construct = ir_new(m, OP_CompositeConstruct, last->type, count, 0);
    for (unsigned i = 0; i < count; i++)
        construct->words[ir_lits(inserts[i])[0]] = inserts[i]->words[0];
    construct->loc = last->loc;
    construct->flags = last->flags;
    return ir_append(r->block, construct);
}

static inline ir_inst *value_of(const renamer *r, uint32_t slot)
{
    ir_inst *value = peek(r, slot);
    return UTIL_UNLIKELY(is_waiting(value)) ? r->p->slots[slot].value = settle_lanes(r, value)
                                            : value;
}

static inline bool is_single_lane(const promote_place *place)
{
    return place->depth && !place->dynamic && place->type->is_plain && place->type->lanes &&
           place->type->lanes <= MAX_WAITING_LANES;
}

/* The waiting insertion into this lane, or else the vector under all that wait. */
static inline ir_inst *find_lane(const renamer *r, uint32_t slot, uint32_t lane)
{
    ir_inst *value = peek(r, slot);
    while (is_waiting(value) && ir_lits(value)[0] != lane)
        value = ir_arg(r->p->m, value, 1);
    return value;
}

static inline void assign(renamer *r, uint32_t slot, ir_inst *value)
{
    UTIL_PUSH(r->p->m->scratch, r->log, (undo){slot, r->p->slots[slot].value});
    r->p->slots[slot].value = value;
}

static ir_inst *emit(renamer *r, ir_inst *inst)
{
    inst->loc = r->loc;
    inst->flags = r->flags;
    return ir_append(r->block, inst);
}

static ir_inst *load_aggregate(renamer *r, uint32_t slot, ir_type *type)
{
    if (!ir_is_aggregate(type))
        return value_of(r, slot);
    ir_inst *construct = ir_new(r->p->m, OP_CompositeConstruct, type, type->count, 0);
    for (uint32_t i = 0; i < type->count; i++) {
        ir_type *member = ir_member_type(r->p->m, type, i);
        ir_set_arg(construct, i, load_aggregate(r, slot, member));
        slot += member->leaves;
    }
    return emit(r, construct);
}

static void store_aggregate(renamer *r, uint32_t slot, ir_inst *value)
{
    ir_module *m = r->p->m;
    const ir_type *type = value->type;
    if (!ir_is_aggregate(type)) {
        assign(r, slot, value);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        ir_type *member = ir_member_type(m, type, i);
        ir_inst *part;
        if (value->op == OP_CompositeConstruct || value->op == OP_ConstantComposite)
            part = ir_arg(m, value, i);
        else
            part = emit(r, ir_make(m, OP_CompositeExtract, member, 1, &value, 1, &i));
        store_aggregate(r, slot, part);
        slot += member->leaves;
    }
}

static void rename_load(renamer *r, ir_inst *load, const promote_place *place)
{
    ir_module *m = r->p->m;
    uint32_t slot = promote_first_slot(r->p, place);
    ir_inst *value = is_single_lane(place) ? find_lane(r, slot, place->inner[0])
                     : r->p->variables[place->variable].is_split
                         ? load_aggregate(r, slot, place->type)
                         : value_of(r, slot);
    if (is_waiting(value))
        value = ir_arg(m, value, 0);
    else if (place->dynamic)
        value = emit(r, ir_make(m, OP_VectorExtractDynamic, load->type, 2,
                                (ir_inst *[]){value, place->dynamic}, 0, NULL));
    else if (place->depth)
        value = emit(
            r, ir_make(m, OP_CompositeExtract, load->type, 1, &value, place->depth, place->inner));
    opt_replace(m, load, value);
}

/* The DebugInlinedAt of a location's scope, or NULL. */
static const ir_inst *frame_of(const ir_module *m, uint32_t loc)
{
    const ir_inst *scope = m->locs.data[loc].scope;
    return scope && scope->num_args > 2 ? ir_arg(m, scope, 2) : NULL;
}

/* `chain`, if not NULL, holds the indices of the part that has this value. */
static void describe_value(renamer *r, const ir_inst *declaration, ir_inst *value,
                           const ir_inst *chain)
{
    unsigned num_indices = chain ? chain->num_args - 1u : 0;
    ir_inst *note = ir_new(r->p->m, OP_DebugValue, declaration->type, 4 + num_indices, 1);
    memcpy(note->words, declaration->words, 4 * sizeof *note->words);
    ir_set_arg(note, 2, value);
    for (unsigned i = 0; i < num_indices; i++)
        note->words[4 + i] = chain->words[1 + i];
    ir_lits(note)[0] = IR_DEBUG_VALUE;
    /* A caller stores the argument, but the parameter exists only in the callee's frame. */
    bool is_in_frame = frame_of(r->p->m, r->loc) == frame_of(r->p->m, declaration->loc);
    note->loc = is_in_frame ? r->loc : declaration->loc;
    ir_append(r->block, note);
}

static void store_lane(renamer *r, uint32_t slot, const promote_place *place, ir_inst *value)
{
    ir_inst *insert = find_lane(r, slot, place->inner[0]);
    if (!is_waiting(insert)) {
        insert = ir_make(r->p->m, OP_CompositeInsert, place->type, 2,
                         (ir_inst *[]){value, peek(r, slot)}, 1, place->inner);
        assign(r, slot, insert);
    }
    ir_set_arg(insert, 0, value);
    insert->loc = r->loc;
    insert->flags = r->flags;
}

static void rename_store(renamer *r, const ir_inst *store, const promote_place *place)
{
    ir_module *m = r->p->m;
    const promote_variable *variable = &r->p->variables[place->variable];
    uint32_t slot = promote_first_slot(r->p, place);
    ir_inst *value = ir_arg(m, store, 1);
    if (variable->declaration && !place->dynamic) {
        const ir_inst *pointer = ir_arg(m, store, 0);
        if (pointer == variable->inst || ir_arg(m, pointer, 0) == variable->inst)
            describe_value(r, variable->declaration, value,
                           pointer == variable->inst ? NULL : pointer);
    }
    r->flags = variable->inst->flags & IR_RELAXED;
    if (is_single_lane(place)) {
        store_lane(r, slot, place, value);
        return;
    }
    if (place->dynamic)
        value = emit(r, ir_make(m, OP_VectorInsertDynamic, place->type, 3,
                                (ir_inst *[]){value_of(r, slot), value, place->dynamic}, 0, NULL));
    else if (place->depth)
        value =
            emit(r, ir_make(m, OP_CompositeInsert, place->type, 2,
                            (ir_inst *[]){value, value_of(r, slot)}, place->depth, place->inner));
    if (variable->is_split)
        store_aggregate(r, slot, value);
    else
        assign(r, slot, value);
}

static inline const promote_place *promoted_place(const promoter *p, const ir_inst *pointer)
{
    if (!promote_is_local_pointer(pointer) || !pointer->mark || pointer->op == OP_Phi)
        return NULL;
    const promote_place *place = &p->places.data[pointer->mark];
    return p->variables[place->variable].stays ? NULL : place;
}

/* Returns whether the instruction goes. */
static inline bool rename_inst(renamer *r, ir_inst *inst)
{
    const promoter *p = r->p;
    if (!inst->mark)
        return (inst->op == OP_DebugDeclare || inst->op == OP_DebugValue) &&
               promoted_place(p, ir_arg(p->m, inst, 2));
    const promote_place *place = &p->places.data[inst->mark];
    if (p->variables[place->variable].stays)
        return false;
    if (inst->op != OP_Load && inst->op != OP_Store)
        return true;
    r->loc = inst->loc;
    r->flags = inst->flags & (IR_RELAXED | IR_EXACT | IR_KEEPS_NAN);
    if (inst->op == OP_Load)
        rename_load(r, inst, place);
    else
        rename_store(r, inst, place);
    return true;
}

static void fill_phis(renamer *r, const ir_block *to)
{
    if (r->filled_from[to->index] == r->block) /* many cases may share a target */
        return;
    r->filled_from[to->index] = r->block;
    uint32_t at = 2 * ir_pred_position(to, r->block);
    ir_for_list(phi, r->p->phis[to->index]) {
        ir_set_arg(phi, at,
                   r->block->reachable ? value_of(r, phi->mark) : ir_undef(r->p->m, phi->type));
        ir_set_arg(phi, at + 1, r->block->label);
    }
}

static void rename_block(renamer *r, ir_block *block)
{
    r->block = block;
    ir_for_list(phi, r->p->phis[block->index])
        assign(r, phi->mark, phi);
    uint32_t first_step = r->log.count;
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        if (!rename_inst(r, inst))
            ir_list_append(&block->body, inst);
        else
            block->func->size -= block->func->size > 0;
    }
    for (uint32_t step = first_step; step < r->log.count; step++)
        value_of(r, r->log.data[step].slot);
    for (unsigned i = ir_first_target(block->exit); i < ir_end_of_targets(block->exit); i++) {
        const ir_block *target = ir_target(r->p->m, block->exit, i);
        if (r->p->phis[target->index].first)
            fill_phis(r, target);
    }
}

static void remove_variables(renamer *r)
{
    promoter *p = r->p;
    ir_block *entry = r->block = p->func->blocks.data[0];
    ir_list body = entry->body;
    entry->body = p->func->locals = (ir_list){0};
    for (uint32_t i = 0; i < p->num_variables; i++) {
        const promote_variable *variable = &p->variables[i];
        if (variable->stays)
            ir_list_append(&p->func->locals, variable->inst);
        else if (variable->inst->num_args && variable->is_split)
            store_aggregate(r, variable->first_slot, ir_arg(p->m, variable->inst, 0));
        else if (variable->inst->num_args)
            assign(r, variable->first_slot, ir_arg(p->m, variable->inst, 0));
    }
    opt_move_body(entry, &(ir_block){.body = body});
}

static void rename_all(promoter *p)
{
    const ir_func *func = p->func;
    renamer r = {.p = p,
                 .filled_from = UTIL_NEW(p->m->scratch, const ir_block *, func->blocks.count)};
    UTIL_RESERVE(p->m->scratch, r.log, p->num_slots + p->accesses.count / 2);
    remove_variables(&r);
    ir_block **preorder = UTIL_NEW_RAW(p->m->scratch, ir_block *, func->blocks.count);
    ir_for_block(block, func)
        preorder[block->dom_first] = block;
    /* A block's `mark` is the length of the log when it was done. */
    for (uint32_t i = 0; i < func->blocks.count; i++) {
        ir_block *block = preorder[i];
        while (block->idom && r.log.count > block->idom->mark) {
            undo step = UTIL_POP(r.log);
            p->slots[step.slot].value = step.value;
        }
        rename_block(&r, block);
        block->mark = r.log.count;
    }
    ir_for_block(block, func) {
        for (ir_inst *phi = p->phis[block->index].first, *next; phi; phi = next) {
            next = phi->next;
            ir_append(block, phi);
        }
    }
}

bool opt_promote(opt_context *opt, ir_func *func)
{
    promoter p = {.opt = opt, .m = opt->m, .func = func};
    if (!func->locals.first || !opt_enabled(opt, OPT_PROMOTE) || !promote_scan(&p) ||
        !promote_place_phis(&p))
        return false;
    /* A load's pointer is looked up now, as renaming may reveal pointers that the scan never saw.
     */
    for (uint32_t i = 0; i < p.accesses.count; i++)
        p.accesses.data[i].inst->mark = p.accesses.data[i].place;
    rename_all(&p);
    return true;
}
