#include "spirv/operands.h"

#include "util/trap.h"

static spv_walk_result walk_list(spv_walk *walk, unsigned offset);

static inline spv_walk_result take(spv_walk *walk, unsigned kind, size_t count)
{
    spv_source *from = kind == SPV_KIND_ID ? walk->ids : walk->lits;
    uint32_t **to = kind == SPV_KIND_ID ? walk->ids_out : walk->lits_out;
    if ((size_t)(from->end - from->at) < count)
        return SPV_WALK_TOO_SHORT;
    const uint32_t *at = from->at;
    from->at += count;
    if (UTIL_UNLIKELY(!to))
        walk->visit(walk->user, kind, at, (unsigned)count);
    while (to && count--)
        *(*to)++ = *at++;
    return SPV_WALK_OK;
}

/* One more than there are, if it has no end. */
static size_t words_of_string(const spv_source *from)
{
    const uint32_t *at = from->at;
    while (at != from->end && !spv_ends_string(*at))
        at++;
    return (size_t)(at - from->at) + 1;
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
    spv_walk_result result = take(walk, kind, 1);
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
    case SPV_KIND_ID: return take(walk, SPV_KIND_ID, 1);
    case SPV_KIND_WORD: return take(walk, kind, 1);
    case SPV_KIND_STRING: return take(walk, kind, words_of_string(walk->lits));
    case SPV_KIND_NUMBER:
        return take(walk, kind, (size_t)UTIL_MAX(walk->lits->end - walk->lits->at, 1));
    case SPV_KIND_CASE:
        result = take(walk, kind, walk->case_words);
        return result ? result : take(walk, SPV_KIND_ID, 1);
    case SPV_KIND_ID_WORD:
        result = take(walk, SPV_KIND_ID, 1);
        return result ? result : take(walk, SPV_KIND_WORD, 1);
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

void spv_visit_operands(const uint32_t *inst, unsigned case_words, spv_operand_fn visit, void *user)
{
    const spv_op_info *info = &spv_ops[spv_op_of_opcode[*inst & 0xffff]];
    spv_source source = {inst + 1 + info->has_type + info->has_result, inst + (*inst >> 16)};
    spv_walk walk = {
        .ids = &source, .lits = &source, .visit = visit, .user = user, .case_words = case_words};
    walk_list(&walk, info->operands);
}
