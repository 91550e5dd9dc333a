/* Walks and small edits that these passes share. */
#include "transform/transform.h"

void transform_visit_module(ir_module *m, transform_visitor visit, void *user)
{
    ir_for_list(global, m->globals)
        visit(user, global);
    ir_for_func(func, m) {
        ir_for_block(block, func)
            visit(user, block->label);
        ir_visit_func(func, visit, user);
    }
    ir_for_list(inst, m->trailer)
        visit(user, inst);
}

void transform_clear_marks(ir_module *m)
{
    for (uint32_t ref = 1; ref < m->ref_bound; ref++) {
        if (m->defs[ref])
            m->defs[ref]->mark = 0;
    }
}

void transform_rewrite_bodies(ir_module *m, void (*rewrite)(void *user, ir_block *, ir_inst *),
                              void *user)
{
    ir_for_func(func, m) {
        ir_for_block(block, func) {
            for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
                next = inst->next;
                rewrite(user, block, inst);
            }
        }
    }
}

void transform_remove_if(ir_list *list, bool (*goes)(void *user, const ir_inst *inst), void *user)
{
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        if (!goes(user, inst))
            ir_list_append(list, inst);
    }
}

void transform_remove_notes_if(ir_module *m, ir_inst *inst, bool (*goes)(const ir_inst *note))
{
    if (!ir_notes(m, inst))
        return;
    ir_list kept = {0};
    uint32_t flags = inst->flags & ~(uint32_t)(IR_NAMED | IR_DECORATED);
    ir_for_note(note, m, inst) {
        if (goes(note))
            continue;
        flags |= ir_is_name(note) ? IR_NAMED : IR_DECORATED;
        ir_list_append(&kept, ir_clone(m, note));
    }
    inst->flags = flags;
    m->notes[inst->ref] = kept.first;
}

void transform_insert_after(ir_block *block, ir_inst *previous, ir_inst *inst)
{
    ir_inst **link = previous ? &previous->next : &block->body.first;
    inst->block = block;
    inst->next = *link;
    *link = inst;
    if (!inst->next)
        block->body.last = inst;
}

ir_inst *transform_append_extract(ir_module *m, ir_block *block, ir_inst *composite, uint32_t index)
{
    ir_type *type = ir_member_type(m, composite->type, index);
    return ir_append(block, ir_make(m, OP_CompositeExtract, type, 1, &composite, 1, &index));
}

ir_inst *transform_append_as_uint(ir_module *m, ir_block *block, ir_inst *index)
{
    uint64_t value;
    ir_type *type = ir_type_uint(m);
    if (ir_const_scalar(index, &value))
        return ir_const_uint(m, (uint32_t)value);
    if (index->type == type)
        return index;
    return opt_append(m, block, 0, index->type->bits == 32 ? OP_Bitcast : OP_UConvert, type, 1,
                      &index);
}

ir_inst *transform_append_digit(ir_module *m, ir_block *block, ir_inst *sum, uint32_t factor,
                                ir_inst *term)
{
    uint64_t high, low;
    if (!sum)
        return term;
    if (ir_const_scalar(sum, &high) && ir_const_scalar(term, &low))
        return ir_const_uint(m, (uint32_t)(high * factor + low));
    ir_inst *scale = ir_const_uint(m, factor);
    sum = opt_append(m, block, 0, OP_IMul, sum->type, 2, (ir_inst *[]){sum, scale});
    return opt_append(m, block, 0, OP_IAdd, sum->type, 2, (ir_inst *[]){sum, term});
}

uint32_t transform_stage(const ir_module *m)
{
    const ir_inst *first = m->entry_points.first;
    ir_for_list(entry, m->entry_points) {
        if (ir_lits(entry)[0] != ir_lits(first)[0])
            return UINT32_MAX;
    }
    return first ? ir_lits(first)[0] : UINT32_MAX;
}

void transform_add_capability(ir_module *m, uint32_t capability)
{
    if (!ir_has_capability(m, capability))
        ir_list_append(&m->capabilities, ir_make(m, OP_Capability, NULL, 0, NULL, 1, &capability));
}

void transform_order_globals(ir_module *m)
{
    enum {
        EARLY,
        VARIABLE,
        USER,
        RANKS
    };
    ir_list ranks[RANKS] = {{0}};
    transform_clear_marks(m);
    ir_for_list(global, m->globals)
        global->mark = global->op == OP_Variable ? VARIABLE : EARLY;
    for (ir_inst *global = ir_list_take(&m->globals), *next; global; global = next) {
        next = global->next;
        for (unsigned i = 0; i < global->num_args; i++)
            global->mark = ir_arg(m, global, i)->mark ? USER : global->mark;
        ir_list_append(&ranks[global->mark], global);
    }
    for (int rank = EARLY; rank < RANKS; rank++) {
        for (ir_inst *global = ranks[rank].first, *next; global; global = next) {
            next = global->next;
            ir_list_append(&m->globals, global);
        }
    }
}
