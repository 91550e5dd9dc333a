/* Finding the rules whose patterns fit an instruction. This is the optimizer's hottest path. */
#ifndef HONE_RULES_MATCH_H
#define HONE_RULES_MATCH_H

#include "ir/ir.h"
#include "rules/rules.h"

/* An instruction as rules see it. Signedness means nothing to them, so operands are taken from
 * behind the bitcasts that change nothing else. */
typedef struct rules_view {
    rules_op op;
    bool skips_cast;
    ir_inst *operands[RULES_MAX_OPERANDS];
} rules_view;

typedef struct rules_match {
    ir_inst *values[RULES_MAX_NODES]; /* of the pattern's nodes */
    ir_inst *variables[RULES_MAX_VARIABLES];
    ir_type *types[RULES_MAX_SLOTS]; /* of a value in the slot; NULL if the pattern has none */
    uint32_t swaps;                  /* which commutative operations below the root are swapped */
    unsigned num_swaps;
} rules_match;

static inline rules_type rules_type_of(const ir_type *type)
{
    if (type->kind == IR_BOOL)
        return RULES_BOOL;
    return (rules_type)(__builtin_ctz(type->bits) - (type->kind == IR_INT ? 2 : -1));
}

static inline bool rules_is_sign_cast(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != OP_Bitcast || inst->type->kind != IR_INT ||
        (inst->flags & (IR_DECORATED | IR_NON_UNIFORM | IR_RELAXED)))
        return false;
    const ir_type *from = ir_arg(m, inst, 0)->type;
    return from->kind == IR_INT && from->bits == inst->type->bits;
}

/* RULES_NONE if rules do not speak of the instruction. */
static inline rules_op rules_op_of_inst(const ir_module *m, const ir_inst *inst)
{
    rules_op op = rules_op_of[inst->op] & ~RULES_MIRRORED;
    if (op != RULES_AS_INT)
        return op;
    const ir_type *from = ir_arg(m, inst, 0)->type, *to = inst->type;
    if (!to->lanes || from->lanes != to->lanes || from->kind == to->kind)
        return RULES_NONE;
    return to->kind == IR_INT ? RULES_AS_INT : RULES_AS_FLOAT;
}

/* False if the instruction is not an operation of the rules on scalars and vectors. */
static inline bool rules_view_of(const ir_module *m, const ir_inst *inst, rules_view *view)
{
    view->op = rules_op_of_inst(m, inst);
    if (!view->op || !inst->type->lanes || inst->num_args != rules_ops[view->op].num_operands)
        return false;
    view->skips_cast = false;
    unsigned mirrored = rules_op_of[inst->op] >= RULES_MIRRORED;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *operand = ir_arg(m, inst, i);
        if (UTIL_UNLIKELY(rules_is_sign_cast(m, operand))) {
            operand = ir_arg(m, operand, 0);
            view->skips_cast = true;
        }
        view->operands[i ^ mirrored] = operand;
    }
    return true;
}

/* The rows of a rules_table that an instruction selects. */
typedef struct rules_key {
    uint16_t rows[RULES_INDEXED_OPERANDS];
    uint8_t count;
    bool same_operands;
} rules_key;

static inline unsigned rules_class_of(const ir_module *m, const ir_inst *value)
{
    uint64_t bits = 0;
    if (!ir_is_const(value))
        return rules_op_of_inst(m, value);
    /* The first lane is guide enough: the matcher checks the others. */
    if (value->op == OP_ConstantComposite)
        value = ir_arg(m, value, 0);
    if (value->op != OP_ConstantNull && !ir_const_scalar(value, &bits))
        return RULES_NONE;
    return bits ? rules_constant_class(rules_type_of(value->type), bits) : RULES_CLASS_ZERO;
}

static inline rules_key rules_key_of(const ir_module *m, const rules_view *view)
{
    rules_key key = {.count = UTIL_MIN(rules_ops[view->op].num_operands, RULES_INDEXED_OPERANDS)};
    for (unsigned i = 0; i < key.count; i++)
        key.rows[i] = (uint16_t)RULES_ROW(i, rules_class_of(m, view->operands[i]));
    key.same_operands = key.count > 1 && view->operands[0] == view->operands[1];
    return key;
}

/* The first form from `form` on that may fit, or the end of the root's forms. */
static inline unsigned rules_next_form(const rules_table *table, const rules_key *key,
                                       unsigned form, unsigned end)
{
    while (form < end) {
        const uint64_t *rows = table->rows + form / 64 * RULES_ROW_COUNT;
        uint64_t fits = key->same_operands ? UINT64_MAX : ~rows[RULES_ROW_SAME];
        for (unsigned i = 0; i < key->count; i++)
            fits &= rows[key->rows[i]] | rows[RULES_ROW(i, RULES_CLASS_ANY)];
        fits >>= form % 64;
        if (fits)
            return form + (unsigned)__builtin_ctzll(fits);
        form = (form | 63) + 1;
    }
    return end;
}

/* Finds the first way in which the pattern fits `root`, or with `again` the next way. `block` is
 * where the root is to be, or NULL while uses are not counted, when `.once` matches nothing. */
bool rules_match_pattern(const ir_module *m, const rules_rule *rule, ir_inst *root, bool swapped,
                         const ir_block *block, bool again, rules_match *match);

#endif
