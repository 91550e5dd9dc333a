/* Evaluates a rule with the constant folder's arithmetic. */
#include "prove/sample.h"

#include "util/bitset.h"

#include <math.h>

#define TRIALS 2000
#define FAR_BEYOND_ROUNDING 0.05

static rules_type type_at(const prove_instance *instance, unsigned index)
{
    return instance->types[instance->rule->nodes[index].slot];
}

/* Floats are tenths from -4 to 4 without 0, as most of those round. Integers are small. */
static uint64_t pick_value(rules_type type, unsigned trial, unsigned variable)
{
    uint32_t dice = util_hash(util_hash(1, trial), variable) >> 32;
    unsigned bits = rules_type_bits(type);
    if (!rules_is_float(type))
        return ((uint64_t)(dice % 25) - 8) & util_mask(bits);
    double tenths = (1 + dice / 2 % 40) * (dice % 2 ? -1.0 : 1.0);
    return arith_float_convert(&(arith_float_status){0}, bits, 64, arith_double_bits(tenths / 10));
}

/* As if everything were known of the operand. */
static uint64_t best_fact(arith_op op, uint64_t operand, unsigned bits)
{
    switch (op) {
    case ARITH_BIT_SIZE: return bits;
    case ARITH_KNOWN_ZEROS: return ~operand & util_mask(bits);
    case ARITH_IS_MASK: return operand == 0 || operand == util_mask(bits);
    case ARITH_USED_ONCE:
    case ARITH_DEFINED: return true;
    default: return operand;
    }
}

static bool evaluate_node(const prove_instance *instance, unsigned index, unsigned trial,
                          uint64_t *values)
{
    const rules_node *node = &instance->rule->nodes[index];
    rules_type type = type_at(instance, index);
    if (arith_is(node->op, ARITH_USES)) /* they may not see the difference */
        return false;
    if (node->op >= ARITH_VARIABLE) {
        values[index] = node->op == ARITH_VARIABLE  ? pick_value(type, trial, node->args[0])
                        : node->op == ARITH_LITERAL ? rules_literal(node, type)
                                                    : true;
        return true;
    }
    uint64_t operands[ARITH_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < arith_ops[node->op].num_operands; i++)
        operands[i] = values[node->args[i]];
    unsigned bits = rules_type_bits(type), from = rules_type_bits(type_at(instance, node->args[0]));
    if (arith_ops[node->op].flags & ARITH_FACT) {
        values[index] = best_fact(node->op, operands[0], from);
        return true;
    }
    return arith_evaluate(&(arith_float_status){0}, node->op, bits, from, operands,
                          &values[index]) &&
           (!rules_is_float(type) || arith_float_is_finite(bits, values[index]));
}

static bool lanes_differ(const prove_instance *instance, const uint64_t *values, unsigned lane)
{
    unsigned pattern = prove_root(instance, false, lane), result = prove_root(instance, true, lane);
    rules_type type = type_at(instance, pattern);
    bool over_reals = instance->rule->needs & RULES_REAL;
    if (!rules_is_float(type)) /* over the reals, rounding alone might have flipped a comparison */
        return !over_reals && values[pattern] != values[result];
    double before = prove_float_value(rules_type_bits(type), values[pattern]);
    double after = prove_float_value(rules_type_bits(type), values[result]);
    return fabs(before - after) > (over_reals ? FAR_BEYOND_ROUNDING * (1 + fabs(before)) : 0);
}

static bool results_differ(const prove_instance *instance, const uint64_t *values)
{
    for (unsigned lane = 0; lane < prove_count_roots(instance); lane++) {
        if (lanes_differ(instance, values, lane))
            return true;
    }
    return false;
}

bool prove_find_by_sampling(const prove_instance *instance, uint64_t values[PROVE_MAX_NODES])
{
    const rules_rule *rule = instance->rule;
    /* One jump of a floor or a comparison can come from rounding, so the reals want many. */
    unsigned wanted = rule->needs & RULES_REAL ? TRIALS / 10 : 1;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        bool applies = true;
        for (unsigned i = 0; applies && i <= rule->condition; i++)
            applies = evaluate_node(instance, i, trial, values);
        applies = applies && (rule->condition == rule->result || values[rule->condition]);
        if (applies && results_differ(instance, values) && --wanted == 0)
            return true;
    }
    return false;
}
