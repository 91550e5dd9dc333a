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
    case SPV_Decoration_Volatile:
    case SPV_Decoration_Coherent: return IR_DECORATED | IR_VOLATILE_POINTER;
    case SPV_Decoration_BuiltIn: /* demotion changes this one */
        return IR_DECORATED | (lits[1] == SPV_BuiltIn_HelperInvocation ? IR_VOLATILE_POINTER : 0);
    default: return IR_DECORATED;
    }
}

static void attach(spv_reader *r, uint32_t id, uint32_t flags, ir_inst *note)
{
    ir_module *m = r->m;
    m->has_volatile |= (flags & IR_VOLATILE_POINTER) != 0;
    if (m->defs[id]) { /* a string, an import or a group */
        if (note && (flags & IR_NAMED))
            ir_add_note(m, m->defs[id], note);
        else
            spv_reject(r, r->offset, "id %u cannot be decorated here", (unsigned)id);
        return;
    }
    spv_pending *pending = &r->pending[id];
    if (!pending->offset) {
        pending->offset = r->offset;
        m->notes[id] = NULL;
        r->num_pending++;
    }
    pending->flags |= flags;
    if (note) {
        note->next = m->notes[id];
        m->notes[id] = note;
    }
}

void spv_claim_notes(spv_reader *r, ir_inst *inst)
{
    inst->flags |= r->pending[inst->ref].flags;
    r->num_pending--;
    ir_inst *in_order = NULL;
    for (ir_inst *note = r->m->notes[inst->ref], *next; note; note = next) {
        next = note->next;
        note->next = in_order;
        in_order = note;
    }
    r->m->notes[inst->ref] = in_order;
}

static void take_single(spv_reader *r, uint32_t id, ir_inst *note)
{
    uint32_t flags = flags_of(note);
    if (note->op == OP_MemberDecorate)
        r->m->has_volatile |= ir_lits(note)[1] == SPV_Decoration_Volatile ||
                              ir_lits(note)[1] == SPV_Decoration_Coherent;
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
            if (on_member && note->op != OP_Decorate)
                spv_give_up(r, "unsupported decoration of a member by", "a group");
            take_single(r, id,
                        on_member ? as_member_note(m, member, ir_lits(note), note->num_lits)
                                  : ir_clone(m, note));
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
