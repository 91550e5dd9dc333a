#include "rules/match.h"

typedef struct attempt {
    const ir_module *m;
    const rules_rule *rule;
    const ir_block *block;
    rules_match *match;
} attempt;

/* Constants of the two signednesses, or of a scalar and its splat, are one value to a rule. */
static bool same_constant(const ir_module *m, const ir_inst *x, const ir_inst *y)
{
    uint64_t x_lanes[IR_MAX_LANES], y_lanes[IR_MAX_LANES];
    if (!ir_const_lanes(m, x, x_lanes) || !ir_const_lanes(m, y, y_lanes))
        return false;
    for (unsigned i = 0; i < UTIL_MAX(x->type->lanes, y->type->lanes); i++) {
        if (x_lanes[i % x->type->lanes] != y_lanes[i % y->type->lanes])
            return false;
    }
    return true;
}

static bool fits_leaf(const attempt *a, const rules_node *node, ir_inst *value)
{
    uint64_t lanes[IR_MAX_LANES];
    if (node->op == ARITH_LITERAL)
        return ir_const_splat(a->m, value, lanes) &&
               lanes[0] == rules_literal(node, rules_type_of(value->type));
    ir_inst **bound = &a->match->variables[node->args[0]];
    if (*bound)
        return *bound == value || (ir_is_const(value) && same_constant(a->m, *bound, value));
    *bound = value;
    return !(node->flags & RULES_CONSTANT) || ir_const_lanes(a->m, value, lanes);
}

/* A parent comes after its children, so going backward each node already has its value. */
static bool fits(const attempt *a, bool root_swapped)
{
    const rules_rule *rule = a->rule;
    rules_match *match = a->match;
    memset(match->variables, 0, sizeof match->variables);
    memset(match->types, 0, sizeof match->types);
    match->swaps.count = 0;
    for (unsigned index = rule->pattern + 1u; index--;) {
        const rules_node *node = &rule->nodes[index];
        ir_inst *value = match->values[index];
        if (!rules_bind_type(rule, node, value->type, match))
            return false;
        if (node->op >= ARITH_VARIABLE) {
            if (!fits_leaf(a, node, value))
                return false;
            continue;
        }
        rules_view view;
        if (!rules_view_of(a->m, value, &view) || view.op != node->op)
            return false;
        unsigned swapped = root_swapped;
        if (index != rule->pattern) {
            if ((value->flags & (IR_DECORATED | IR_NON_UNIFORM)) ||
                ((node->flags & RULES_ONCE) &&
                 !rules_is_used_once(value, match->values[rule->pattern], a->block)))
                return false;
            swapped = rules_next_swap(&match->swaps, node->op);
        }
        for (unsigned i = 0; i < value->num_args; i++)
            match->values[node->args[i]] = view.operands[i < 2 ? i ^ swapped : i];
    }
    return true;
}

bool rules_match_pattern(const ir_module *m, const rules_rule *rule, ir_inst *root, bool swapped,
                         const ir_block *block, bool again, rules_match *match)
{
    const attempt a = {m, rule, block, match};
    match->values[rule->pattern] = root;
    if (!again)
        match->swaps.chosen = 0;
    else if (!rules_backtrack(&match->swaps))
        return false;
    while (!fits(&a, swapped)) {
        if (!rules_backtrack(&match->swaps))
            return false;
    }
    return true;
}
