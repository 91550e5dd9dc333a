#include "spirv/operands.h"

static spv_walk_result walk_list(spv_walk *walk, unsigned offset);

static spv_walk_result copy(spv_source *from, uint32_t **to, unsigned count)
{
    if ((unsigned)(from->end - from->at) < count)
        return SPV_WALK_TOO_SHORT;
    while (count--)
        *(*to)++ = *from->at++;
    return SPV_WALK_OK;
}

static spv_walk_result copy_string(spv_walk *walk)
{
    const uint32_t *at = walk->lits->at;
    uint32_t *out = *walk->lits_out;
    for (uint32_t word = 0x01010101; !((word - 0x01010101u) & ~word & 0x80808080u);) {
        if (at == walk->lits->end)
            return SPV_WALK_TOO_SHORT;
        word = *out++ = *at++;
    }
    walk->lits->at = at;
    *walk->lits_out = out;
    return SPV_WALK_OK;
}

static spv_walk_result unknown(spv_walk *walk, unsigned kind, uint32_t value)
{
    walk->unknown_kind = kind;
    walk->unknown_value = value;
    return SPV_WALK_UNKNOWN;
}

static spv_walk_result walk_parameters(spv_walk *walk, unsigned kind, uint32_t value)
{
    const spv_enumerant *enumerant = spv_find_enumerant(kind, value);
    if (!enumerant)
        return unknown(walk, kind, value);
    return spv_operand_lists[enumerant->parameters] ? walk_list(walk, enumerant->parameters)
                                                    : SPV_WALK_OK;
}

/* The recursion is as deep as the grammar's nesting, which input cannot add to. */
static spv_walk_result walk_choice(spv_walk *walk, unsigned kind)
{
    spv_walk_result result = copy(walk->lits, walk->lits_out, 1);
    if (result)
        return result;
    uint32_t value = walk->lits->at[-1];
    if (kind == SPV_KIND_OPCODE) {
        spv_op op = value < SPV_OPCODE_BOUND ? spv_op_of_opcode[value] : OP_Nop;
        if (!spv_ops[op].has_type || op == OP_SpecConstantOp)
            return unknown(walk, kind, value);
        return walk_list(walk, spv_ops[op].operands);
    }
    if (!spv_enums[kind - SPV_KIND_FIRST_ENUM].is_mask) {
        /* These take no parameters, so a value that the grammar lacks hides nothing. */
        bool is_inert = kind == SPV_KIND_Capability || kind == SPV_KIND_SourceLanguage;
        return is_inert ? SPV_WALK_OK : walk_parameters(walk, kind, value);
    }
    for (; value && !result; value &= value - 1)
        result = walk_parameters(walk, kind, value & (0 - value));
    return result;
}

static spv_walk_result walk_operand(spv_walk *walk, unsigned kind)
{
    spv_walk_result result;
    switch (kind) {
    case SPV_KIND_ID: return copy(walk->ids, walk->ids_out, 1);
    case SPV_KIND_WORD: return copy(walk->lits, walk->lits_out, 1);
    case SPV_KIND_STRING: return copy_string(walk);
    case SPV_KIND_NUMBER:
        return copy(walk->lits, walk->lits_out,
                    walk->lits->end - walk->lits->at > 1
                        ? (unsigned)(walk->lits->end - walk->lits->at)
                        : 1);
    case SPV_KIND_CASE:
        result = copy(walk->lits, walk->lits_out, walk->case_words);
        return result ? result : copy(walk->ids, walk->ids_out, 1);
    case SPV_KIND_ID_WORD:
        result = copy(walk->ids, walk->ids_out, 1);
        return result ? result : copy(walk->lits, walk->lits_out, 1);
    default: return walk_choice(walk, kind);
    }
}

static spv_walk_result walk_list(spv_walk *walk, unsigned offset)
{
    for (const uint16_t *entry = spv_operand_lists + offset; *entry;) {
        unsigned kind = *entry & SPV_KIND_MASK;
        const spv_source *source = kind == SPV_KIND_ID ? walk->ids : walk->lits;
        if ((*entry & SPV_OPTIONAL) && source->at == source->end) {
            entry++;
            continue;
        }
        spv_walk_result result = walk_operand(walk, kind);
        if (result)
            return result;
        entry += !(*entry & SPV_REPEATED);
    }
    return SPV_WALK_OK;
}

spv_walk_result spv_walk_operands(spv_walk *walk, spv_op op)
{
    spv_walk_result result = walk_list(walk, spv_ops[op].operands);
    bool has_more = walk->ids->at != walk->ids->end || walk->lits->at != walk->lits->end;
    return !result && has_more ? SPV_WALK_TOO_LONG : result;
}
