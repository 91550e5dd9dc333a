/* Names and decorations come before what they describe, so they wait by id. Those that passes must
 * see at a glance become flags, and decoration groups are spelled out. */
#include "spirv/reader.h"

static uint32_t flags_of(const ir_inst *note)
{
    if (note->op != OP_Decorate)
        return ir_is_name(note) ? IR_NAMED : IR_DECORATED;
    const uint32_t *lits = ir_lits(note);
    switch (lits[0]) {
    case SPV_Decoration_RelaxedPrecision: return IR_RELAXED;
    case SPV_Decoration_NonUniform: return IR_NON_UNIFORM;
    case SPV_Decoration_NoContraction: return IR_NO_CONTRACTION;
    case SPV_Decoration_NoSignedWrap: return IR_NO_SIGNED_WRAP;
    case SPV_Decoration_NoUnsignedWrap: return IR_NO_UNSIGNED_WRAP;
    case SPV_Decoration_FPFastMathMode:
        if (spv_mask_of_allows(spv_allows_of_mask(lits[1])) != lits[1])
            return IR_DECORATED | IR_EXACT;
        return IR_FAST_MATH | (IR_ALLOW_ALL & ~spv_allows_of_mask(lits[1])) << IR_DENIED_SHIFT;
    default: return IR_DECORATED;
    }
}

static void attach(spv_reader *r, uint32_t id, uint32_t flags, ir_inst *note)
{
    ir_module *m = r->m;
    if (!m->defs[id]) {
        spv_note_ahead(r, id, flags, note);
        return;
    }
    if (note) /* of a string, an import or a group */
        ir_add_note(m, m->defs[id], note);
    m->defs[id]->flags |= flags;
    m->decoration_flags |= flags;
}

static bool say_the_same(const ir_inst *a, const ir_inst *b)
{
    return a->op == b->op && a->num_args == b->num_args && a->num_lits == b->num_lits &&
           memcmp(a->words + 1, b->words + 1,
                  (a->num_args + a->num_lits - 1u) * sizeof(uint32_t)) == 0;
}

/* Groups may overlap, but most decorations are invalid if they are spelled out twice. */
static void drop_repeats(util_arena *scratch, ir_inst **link)
{
    util_arena_mark mark = util_arena_save(scratch);
    size_t size = 1;
    for (const ir_inst *note = *link; note; note = note->next)
        size += 2;
    const ir_inst **seen = UTIL_NEW(scratch, const ir_inst *, size);
    for (ir_inst *note; (note = *link);) {
        uint64_t hash = 0;
        for (unsigned i = 1; i < (unsigned)note->num_args + note->num_lits; i++)
            hash = util_hash(hash, note->words[i]);
        size_t at = (hash >> 32) % size;
        while (seen[at] && !say_the_same(seen[at], note))
            at = (at + 1) % size;
        if (seen[at])
            *link = note->next;
        else
            link = &note->next;
        seen[at] = note;
    }
    util_arena_rewind(scratch, mark);
}

/* These are for structs and their members. In a group they may reach any id, where they mean
 * nothing, but spelled out they may not. */
static void drop_struct_decorations(ir_inst **link)
{
    for (ir_inst *note; (note = *link);) {
        uint32_t decoration = note->op == OP_Decorate ? ir_lits(note)[0] : 0;
        if (decoration >= SPV_Decoration_Block && decoration <= SPV_Decoration_CPacked &&
            decoration != SPV_Decoration_ArrayStride)
            *link = note->next;
        else
            link = &note->next;
    }
}

void spv_claim_notes(spv_reader *r, ir_inst *inst)
{
    inst->flags |= r->ids[inst->ref].flags;
    r->ids[inst->ref].noted_at = 0;
    r->num_pending--;
    ir_inst *in_order = NULL;
    for (ir_inst *note = r->m->notes[inst->ref], *next; note; note = next) {
        next = note->next;
        note->next = in_order;
        in_order = note;
    }
    if (r->num_group_notes)
        drop_repeats(r->m->scratch, &in_order);
    if (r->num_group_notes && inst->op != OP_TypeStruct && inst->op != OP_DecorationGroup)
        drop_struct_decorations(&in_order);
    r->m->notes[inst->ref] = in_order;
}

static void take_single(spv_reader *r, uint32_t id, ir_inst *note)
{
    uint32_t flags = flags_of(note);
    unsigned forbids = ir_note_forbids(note);
    r->m->forbids |= forbids;
    if (forbids & SPV_FORBIDS_REORDERING) {
        r->m->has_volatile = true;
        flags |= ir_is_member_decoration(note) ? 0 : IR_VOLATILE_POINTER;
    }
    if (note->num_args > 1)
        UTIL_PUSH(r->m->scratch, r->id_notes, note);
    attach(r, id, flags, flags & (IR_NAMED | IR_DECORATED) ? note : NULL);
}

static ir_inst *as_member_note(ir_module *m, uint32_t member, const uint32_t *lits, unsigned count)
{
    ir_inst *note = ir_new(m, OP_MemberDecorate, NULL, 1, 1 + count);
    note->words[0] = 0;
    ir_lits(note)[0] = member;
    memcpy(ir_lits(note) + 1, lits, count * sizeof *lits);
    return note;
}

static void spell_out_group(spv_reader *r, const ir_inst *use)
{
    ir_module *m = r->m;
    const ir_inst *group = m->defs[use->words[0]];
    if (!group || group->op != OP_DecorationGroup)
        spv_reject(r, r->offset, "the operand is not a decoration group");
    uint32_t plain_flags = group->flags & ~(uint32_t)(IR_NAMED | IR_DECORATED);
    for (unsigned i = 1; i < use->num_args; i++) {
        uint32_t id = use->words[i];
        bool on_member = use->op == OP_GroupMemberDecorate;
        uint32_t member = on_member ? ir_lits(use)[i - 1] : 0;
        if (!on_member)
            attach(r, id, plain_flags, NULL);
        else if (plain_flags & IR_RELAXED)
            take_single(
                r, id, as_member_note(m, member, (uint32_t[]){SPV_Decoration_RelaxedPrecision}, 1));
        ir_for_note(note, m, group) {
            if (ir_is_name(note))
                continue;
            if (++r->num_group_notes > r->words.count * 16)
                spv_give_up(r, "too many decorations from", "groups");
            if (on_member && note->op == OP_DecorateId)
                spv_give_up(r, "unsupported decoration of a member by", "a group");
            ir_inst *copy = on_member ? as_member_note(m, member, ir_lits(note), note->num_lits)
                                      : ir_clone(m, note);
            if (on_member && note->op == OP_DecorateString)
                copy->op = OP_MemberDecorateString;
            take_single(r, id, copy);
        }
    }
}

void spv_take_note(spv_reader *r, ir_inst *note)
{
    if (note->op == OP_GroupDecorate || note->op == OP_GroupMemberDecorate)
        spell_out_group(r, note);
    else if (note->op != OP_DecorationGroup)
        take_single(r, note->words[0], note);
    else /* it is not written, so nothing may use it */
        note->block = UTIL_NEW(r->m->arena, ir_block, 1);
}
