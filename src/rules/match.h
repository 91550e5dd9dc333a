/* Finding the rules whose patterns fit an instruction of the IR. This is the optimizer's hottest
 * path. */
#ifndef HONE_RULES_MATCH_H
#define HONE_RULES_MATCH_H

#include "rules/apply.h"

/* An instruction as rules see it. Signedness means nothing to them, so operands are taken from
 * behind the bitcasts that change nothing else. */
typedef struct rules_view {
    arith_op op;
    ir_inst *operands[ARITH_MAX_OPERANDS];
} rules_view;

typedef struct rules_match {
    ir_inst *values[RULES_MAX_NODES]; /* of the pattern's nodes */
    ir_inst *variables[RULES_MAX_VARIABLES];
    ir_type *types[RULES_MAX_SLOTS]; /* of a value in the slot; NULL if the pattern has none */
    rules_swaps swaps;
} rules_match;

static inline rules_type rules_type_of(const ir_type *type)
{
    if (type->kind == IR_BOOL)
        return RULES_BOOL;
    return (rules_type)(util_trailing_zeros32(type->bits) - (type->kind == IR_INT ? 2 : -1));
}

/* Whether the node may have the type, which is then that of its slot. */
static inline bool rules_bind_type(const rules_rule *rule, const rules_node *node, ir_type *type,
                                   rules_match *match)
{
    if (!type->lanes || !(rule->types[node->slot] >> rules_type_of(type) & 1))
        return false;
    ir_type **bound = &match->types[node->slot];
    if (!*bound)
        *bound = type;
    return (*bound)->kind == type->kind && (*bound)->bits == type->bits;
}

/* Rebuilding an instruction inside a loop that it was outside of is as bad as a second use. `block`
 * is where the root is to be. */
static inline bool rules_is_used_once(const ir_inst *value, const ir_inst *root,
                                      const ir_block *block)
{
    return value->uses <= 1 && value->block && value->block->loop == block->loop &&
           !ir_must_keep_form(value) && !ir_must_keep_form(root);
}

static inline bool rules_is_sign_cast(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != OP_Bitcast || inst->type->kind != IR_INT ||
        (inst->flags & (IR_DECORATED | IR_NON_UNIFORM | IR_RELAXED)))
        return false;
    const ir_type *from = ir_arg(m, inst, 0)->type;
    return from->kind == IR_INT && from->bits == inst->type->bits;
}

/* ARITH_NONE if rules do not speak of the instruction. */
static inline arith_op rules_op_of_inst(const ir_module *m, const ir_inst *inst)
{
    arith_op op = arith_op_of[inst->op] & ~ARITH_MIRRORED;
    if (op != ARITH_AS_INT)
        return op;
    const ir_type *from = ir_arg(m, inst, 0)->type, *to = inst->type;
    if (!to->lanes || from->lanes != to->lanes || from->kind == to->kind)
        return ARITH_NONE;
    return to->kind == IR_INT ? ARITH_AS_INT : ARITH_AS_FLOAT;
}

/* False if the instruction is not an operation of the rules on scalars and vectors. */
static inline bool rules_view_of(const ir_module *m, const ir_inst *inst, rules_view *view)
{
    view->op = rules_op_of_inst(m, inst);
    if (!view->op || !inst->type->lanes || inst->num_args != arith_ops[view->op].num_operands)
        return false;
    unsigned mirrored = arith_op_of[inst->op] >= ARITH_MIRRORED;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *operand = ir_arg(m, inst, i);
        if (UTIL_UNLIKELY(rules_is_sign_cast(m, operand)))
            operand = ir_arg(m, operand, 0);
        view->operands[i ^ mirrored] = operand;
    }
    return true;
}

/* The first lane is guide enough: the matcher checks the others. */
static inline unsigned rules_class_of_constant(const ir_module *m, const ir_inst *value)
{
    if (value->op == OP_ConstantComposite)
        value = ir_arg(m, value, 0);
    if (value->op == OP_Constant && value->type->bits == 32)
        return value->type->kind == IR_INT ? rules_constant_class(RULES_INT32, value->words[0])
                                           : rules_constant_class(RULES_FLOAT32, value->words[0]);
    uint64_t bits = 0;
    if (value->op != OP_ConstantNull && !ir_const_scalar(value, &bits))
        return ARITH_NONE;
    return bits ? rules_constant_class(rules_type_of(value->type), bits) : RULES_CLASS_ZERO;
}

/* Also takes the operand from behind a cast. */
static inline unsigned rules_class_of(const ir_module *m, const ir_inst **value, rules_key *key)
{
    if (UTIL_UNLIKELY((*value)->op == OP_Bitcast)) {
        if (rules_is_sign_cast(m, *value)) {
            *value = ir_arg(m, *value, 0);
            key->skips_cast = true;
        }
        if ((*value)->op == OP_Bitcast)
            return rules_op_of_inst(m, *value);
    }
    unsigned op = (*value)->op;
    if (op >= OP_ConstantTrue && op <= OP_ConstantNull)
        return rules_class_of_constant(m, *value);
    return arith_op_of[op] & ~ARITH_MIRRORED;
}

/* For an instruction with a arith_op. False if its operands are not numbers or bools. */
static UTIL_ALWAYS_INLINE bool rules_key_of(const ir_module *m, const ir_inst *inst, rules_key *key)
{
    unsigned count = inst->num_args, mirrored = arith_op_of[inst->op] >= ARITH_MIRRORED;
    const ir_inst *first = ir_arg(m, inst, mirrored), *last = first;
    key->classes[0] = rules_class_of(m, &first, key);
    if (count > 1) {
        last = ir_arg(m, inst, !mirrored);
        key->classes[1] = rules_class_of(m, &last, key);
        key->same_operands = first == last;
    }
    if (count > 2) {
        last = ir_arg(m, inst, 2);
        key->classes[2] = rules_class_of(m, &last, key);
    }
    key->kind = (unsigned)last->type->kind - IR_BOOL;
    return last->type->lanes;
}

/* Finds the first way in which the pattern fits `root`, or with `again` the next way. `block` is
 * where the root is to be. */
bool rules_match_pattern(const ir_module *m, const rules_rule *rule, ir_inst *root, bool swapped,
                         const ir_block *block, bool again, rules_match *match);

#endif
