/* Names and decorations. */
#include "ir/ir.h"

static bool is_decoration(const ir_inst *note, uint32_t decoration)
{
    bool on_whole =
        note->op == OP_Decorate || note->op == OP_DecorateId || note->op == OP_DecorateString;
    return on_whole && ir_lits(note)[0] == decoration;
}

const uint32_t *ir_decoration(const ir_module *m, const ir_inst *inst, uint32_t decoration)
{
    ir_for_note(note, m, inst) {
        if (is_decoration(note, decoration))
            return ir_lits(note) + 1;
    }
    return NULL;
}

const uint32_t *ir_member_decoration(const ir_module *m, const ir_type *type, uint32_t member,
                                     uint32_t decoration)
{
    ir_for_note(note, m, type->def) {
        bool on_member = note->op == OP_MemberDecorate || note->op == OP_MemberDecorateString;
        if (on_member && ir_lits(note)[0] == member && ir_lits(note)[1] == decoration)
            return ir_lits(note) + 2;
    }
    return NULL;
}

unsigned ir_note_forbids(const ir_inst *note)
{
    return ir_is_name(note) ? 0
                            : spv_decoration_forbids(ir_lits(note) + ir_is_member_decoration(note));
}

unsigned ir_forbids(const ir_module *m, const ir_inst *inst)
{
    unsigned forbids =
        inst->op == OP_Variable && inst->type->element ? inst->type->element->forbids : 0;
    for (const ir_inst *note = inst->flags & IR_DECORATED ? m->notes[inst->ref] : NULL; note;
         note = note->next)
        forbids |= ir_note_forbids(note);
    return forbids;
}

const char *ir_name(const ir_module *m, const ir_inst *inst)
{
    ir_for_note(note, m, inst) {
        if (note->op == OP_Name)
            return ir_string(note, 0);
    }
    return NULL;
}

const char *ir_member_name(const ir_module *m, const ir_type *type, uint32_t member)
{
    ir_for_note(note, m, type->def) {
        if (note->op == OP_MemberName && ir_lits(note)[0] == member)
            return ir_string(note, 1);
    }
    return NULL;
}

/* At the front, so that copies which share the old notes do not gain it. */
void ir_add_note(ir_module *m, ir_inst *target, ir_inst *note)
{
    note->next = ir_notes(m, target);
    m->notes[target->ref] = note;
    target->flags |= ir_is_name(note) ? IR_NAMED : IR_DECORATED;
}

void ir_decorate(ir_module *m, ir_inst *target, uint32_t decoration, unsigned num_lits,
                 const uint32_t *lits)
{
    ir_inst *note = ir_new(m, OP_Decorate, NULL, 1, 1 + num_lits);
    ir_set_arg(note, 0, target);
    ir_lits(note)[0] = decoration;
    for (unsigned i = 0; i < num_lits; i++)
        ir_lits(note)[1 + i] = lits[i];
    ir_add_note(m, target, note);
}

void ir_undecorate(ir_module *m, ir_inst *target, uint32_t decoration)
{
    ir_list kept = {0};
    uint32_t flags = 0;
    ir_for_note(note, m, target) {
        if (!is_decoration(note, decoration)) {
            ir_list_append(&kept, ir_clone(m, note));
            flags |= ir_is_name(note) ? IR_NAMED : IR_DECORATED;
        }
    }
    m->notes[target->ref] = kept.first;
    target->flags = (target->flags & ~(uint32_t)(IR_NAMED | IR_DECORATED)) | flags;
}
