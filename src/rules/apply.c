#include "rules/apply.h"

bool rules_bind_constant(rules_binding *binding, const rules_node *variable, unsigned lanes)
{
    const uint64_t *values = binding->variables[variable->args[0]];
    rules_type type = binding->types[variable->slot];
    /* An infinity or a NaN that is written out is meant. */
    bool must_be_finite = rules_is_float(type) && (binding->rule->needs & ~RULES_NSZ);
    bool is_splat = true;
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (must_be_finite && !arith_float_is_finite(rules_type_bits(type), values[lane]))
            return false;
        is_splat &= values[lane] == values[0];
    }
    binding->is_splat[variable->args[0]] = is_splat;
    binding->lanes = is_splat ? binding->lanes : lanes;
    return true;
}

static bool ask(const rules_binding *binding, const rules_node *node, uint64_t *answer)
{
    const rules_node *variable = &binding->rule->nodes[node->args[0]];
    unsigned bits = rules_type_bits(binding->types[variable->slot]);
    arith_facts facts;
    if (node->op == ARITH_BIT_SIZE || node->op == ARITH_DEFINED || node->op == ARITH_USED_ONCE) {
        *answer = node->op == ARITH_BIT_SIZE
                      ? bits
                      : binding->ask(binding->user, node->op, variable->args[0], NULL);
        return true;
    }
    if (!binding->ask(binding->user, node->op, variable->args[0], &facts))
        return false;
    switch (node->op) {
    case ARITH_KNOWN_ZEROS: *answer = facts.known.zeros & util_mask(bits); break;
    case ARITH_FLOWER_BOUND:
    case ARITH_LOWER_BOUND: *answer = facts.range.low; break;
    case ARITH_FUPPER_BOUND:
    case ARITH_UPPER_BOUND: *answer = facts.range.high; break;
    case ARITH_IS_MASK: *answer = (facts.booleanness & ARITH_ZERO_OR_ONES) != 0; break;
    default: *answer = facts.known.ones; break;
    }
    return true;
}

/* What is true of the reals is no use if the new constant leaves the range of its type. */
static bool compute(const rules_binding *binding, const rules_node *node, unsigned lane,
                    bool is_relaxed, uint64_t *value)
{
    uint64_t operands[ARITH_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < arith_ops[node->op].num_operands; i++)
        operands[i] = binding->constants[node->args[i]][lane];
    rules_type type = binding->types[node->slot];
    rules_type from = binding->types[binding->rule->nodes[node->args[0]].slot];
    arith_float_status status = {0};
    if (!arith_evaluate(&status, node->op, rules_type_bits(type), rules_type_bits(from), operands,
                        value))
        return false;
    bool is_real = binding->rule->needs & RULES_REAL;
    if (is_real && type == RULES_FLOAT32 && is_relaxed)
        arith_float_convert(&status, 16, 32, *value);
    return !status.overflow && !status.denormal && (is_real || !status.approximate);
}

static bool evaluate_node(rules_binding *binding, unsigned index, unsigned lane, bool is_relaxed)
{
    const rules_node *node = &binding->rule->nodes[index];
    uint64_t *value = &binding->constants[index][lane];
    if (node->op == ARITH_LITERAL) {
        *value = rules_literal(node, binding->types[node->slot]);
    } else if (node->op == ARITH_VARIABLE) {
        *value = binding->variables[node->args[0]][binding->is_splat[node->args[0]] ? 0 : lane];
    } else if (node->op == ARITH_OPTION) {
        int length;
        const char *name = rules_node_name(binding->rule, node, &length);
        *value = rules_has_option(binding->set, name, (size_t)length);
    } else if (!(arith_is(node->op, ARITH_FACT | ARITH_USES)
                     ? ask(binding, node, value)
                     : compute(binding, node, lane, is_relaxed, value))) {
        return false;
    }
    return *value || !(node->flags & RULES_REQUIRED);
}

/* The constant nodes after `after`, up to `last`. */
static bool evaluate(rules_binding *binding, unsigned after, unsigned last, bool is_relaxed)
{
    for (unsigned i = after + 1; i <= last; i++) {
        bool is_constant = binding->rule->nodes[i].flags & RULES_CONSTANT;
        for (unsigned lane = 0; is_constant && lane < binding->lanes; lane++) {
            if (!evaluate_node(binding, i, lane, is_relaxed))
                return false;
        }
    }
    return true;
}

bool rules_conditions_hold(rules_binding *binding)
{
    return evaluate(binding, binding->rule->result, binding->rule->condition, false);
}

/* Rules are proved for rounding to nearest, with denormals kept or left to the GPU. */
static bool has_usual_modes(const rules_binding *binding, const ir_module *m, unsigned index)
{
    rules_type type = binding->types[binding->rule->nodes[index].slot];
    const ir_float_mode *mode = ir_float_mode_of(m, rules_type_bits(type));
    return !rules_is_float(type) || (!mode->round_to_zero && !mode->flush_denorms);
}

bool rules_compute_result(rules_binding *binding, const ir_module *m, bool is_relaxed)
{
    const rules_rule *rule = binding->rule;
    for (unsigned i = 0; i <= rule->result; i++) {
        if (arith_computes_on_floats(rule->nodes[i].op) &&
            !(has_usual_modes(binding, m, i) &&
              has_usual_modes(binding, m, rule->nodes[i].args[0])))
            return false;
    }
    return evaluate(binding, rule->pattern, rule->result, is_relaxed);
}
