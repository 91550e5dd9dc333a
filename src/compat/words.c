/* Names each operand of an encoded instruction by its kind. */
#include "compat/passes.h"

typedef struct cursor {
    const uint32_t *at, *end;
    unsigned case_words;
    compat_operand_fn visit;
    void *user;
} cursor;

static void visit_list(cursor *c, unsigned list);

static void take(cursor *c, unsigned kind, size_t count)
{
    count = UTIL_MIN(count, (size_t)(c->end - c->at));
    if (count)
        c->visit(c->user, kind, c->at, (unsigned)count);
    c->at += count;
}

static void visit_parameters(cursor *c, unsigned kind, uint32_t value)
{
    const spv_enumerant *enumerant = spv_find_enumerant(kind, value);
    if (enumerant)
        visit_list(c, enumerant->parameters);
}

static void visit_operand(cursor *c, unsigned kind)
{
    uint32_t value = *c->at;
    if (kind == SPV_KIND_CASE) {
        take(c, kind, c->case_words);
        take(c, SPV_KIND_ID, 1);
    } else if (kind == SPV_KIND_ID_WORD) {
        take(c, SPV_KIND_ID, 1);
        take(c, SPV_KIND_WORD, 1);
    } else {
        take(c, kind,
             kind == SPV_KIND_STRING ? strlen((const char *)c->at) / 4 + 1
                                     : 1u + (kind == SPV_KIND_NUMBER));
    }
    if (kind == SPV_KIND_OPCODE)
        visit_list(c, spv_ops[spv_op_of_opcode[value]].operands);
    if (kind < SPV_KIND_FIRST_ENUM)
        return;
    if (!spv_enums[kind - SPV_KIND_FIRST_ENUM].is_mask) {
        visit_parameters(c, kind, value);
        return;
    }
    for (; value; value &= value - 1)
        visit_parameters(c, kind, value & (0 - value));
}

/* The recursion is as deep as the grammar's nesting. */
static void visit_list(cursor *c, unsigned list)
{
    for (const uint16_t *entry = spv_operand_lists + list; *entry && c->at < c->end;
         entry += !(*entry & SPV_REPEATED))
        visit_operand(c, *entry & SPV_KIND_MASK);
}

void compat_visit_operands(const uint32_t *inst, unsigned case_words, compat_operand_fn visit,
                           void *user)
{
    const spv_op_info *info = &spv_ops[spv_op_of_opcode[*inst & 0xffff]];
    cursor c = {inst + 1 + info->has_type + info->has_result, inst + (*inst >> 16), case_words,
                visit, user};
    visit_list(&c, info->operands);
}
