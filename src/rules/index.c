/* Builds the rows that take the matcher from an instruction to the few rules that may fit it. */
#include "rules/syntax.h"

static bool same_variable(const rules_node *a, const rules_node *b)
{
    return a->op == ARITH_VARIABLE && b->op == ARITH_VARIABLE && a->args[0] == b->args[0];
}

static void mark(uint64_t *rows, unsigned row, uint32_t form)
{
    util_bit_set(&rows[form / 64 * RULES_ROW_COUNT + row], form % 64);
}

static void mark_operand(uint64_t *rows, uint32_t form, unsigned position, const rules_rule *rule,
                         const rules_node *operand)
{
    if (operand->op == ARITH_LITERAL) {
        for (rules_type type = 0; type < RULES_TYPE_COUNT; type++) {
            if (rule->types[operand->slot] >> type & 1) {
                unsigned class = rules_constant_class(type, rules_literal(operand, type));
                mark(rows, RULES_ROW(position, class), form);
            }
        }
    } else if (operand->flags & RULES_CONSTANT) {
        for (unsigned class = RULES_CLASS_ZERO; class <= RULES_CLASS_CONSTANT; class ++)
            mark(rows, RULES_ROW(position, class), form);
    } else {
        bool is_any = operand->op == ARITH_VARIABLE || arith_is(operand->op, ARITH_VECTOR);
        unsigned class = is_any ? RULES_CLASS_ANY : operand->op;
        mark(rows, RULES_ROW(position, class), form);
    }
}

static void mark_needs(uint64_t *rows, uint32_t form, const rules_rule *rule)
{
    if (rule->is_late)
        mark(rows, RULES_ROW_LATE, form);
    for (unsigned i = 0; i <= rule->condition; i++) {
        const rules_node *node = &rule->nodes[i];
        if (rules_needs_uses(rule, i) || rule->shapes || arith_is(node->op, ARITH_REAL_BOUND))
            mark(rows, RULES_ROW_ONCE, form);
        if (node->op == ARITH_OPTION && (node->flags & RULES_REQUIRED))
            mark(rows, RULES_ROW_OPTION, form);
    }
}

static void mark_form(uint64_t *rows, uint32_t form, const rules_rule *rule, unsigned swapped)
{
    static const uint8_t kinds[] = {RULES_BOOLS, RULES_INTS, RULES_FLOATS};
    const rules_node *root = &rule->nodes[rule->pattern];
    unsigned count = arith_ops[root->op].num_operands;
    for (unsigned i = 0; i < RULES_INDEXED_OPERANDS; i++) {
        if (i < count)
            mark_operand(rows, form, i, rule, &rule->nodes[root->args[i < 2 ? i ^ swapped : i]]);
        else
            mark(rows, RULES_ROW(i, RULES_CLASS_ANY), form);
    }
    if (count >= 2 && same_variable(&rule->nodes[root->args[0]], &rule->nodes[root->args[1]]))
        mark(rows, RULES_ROW_SAME, form);
    for (unsigned kind = 0; kind < UTIL_COUNT(kinds); kind++) {
        if (rule->types[rule->nodes[root->args[count - 1]].slot] & kinds[kind])
            mark(rows, RULES_ROW_KIND + kind, form);
    }
    mark_needs(rows, form, rule);
}

static unsigned count_forms(const rules_rule *rule)
{
    const rules_node *root = &rule->nodes[rule->pattern];
    bool commutes = (arith_ops[root->op].flags & ARITH_COMMUTES) &&
                    !same_variable(&rule->nodes[root->args[0]], &rule->nodes[root->args[1]]);
    return commutes ? 2 : 1;
}

/* Returns the next free form. */
static uint16_t add_forms(const rules_table *table, uint16_t *forms, uint64_t *rows, uint16_t form,
                          arith_op root, bool is_lowered)
{
    for (uint32_t i = 0; i < table->num_rules; i++) {
        const rules_rule *rule = &table->rules[i];
        if (rule->nodes[rule->pattern].op != root || rule->is_lowered != is_lowered ||
            rule->is_identity)
            continue;
        for (unsigned swapped = 0; swapped < count_forms(rule); swapped++) {
            mark_form(rows, form, rule, swapped);
            forms[form++] = (uint16_t)(2 * i + swapped);
        }
    }
    return form;
}

void rules_index(util_arena *arena, rules_table *table)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->num_rules; i++) {
        const rules_rule *rule = &table->rules[i];
        count += count_forms(rule);
        if (rule->is_identity)
            continue;
        table->has_vector_roots |= arith_is(rule->nodes[rule->pattern].op, ARITH_VECTOR);
        for (unsigned k = rule->pattern; k <= rule->condition; k++)
            table->asks_about_uses |= arith_is(rule->nodes[k].op, ARITH_USES);
    }
    table->row_words = (uint32_t)UTIL_BITSET_WORDS(count);
    uint16_t *forms = UTIL_NEW(arena, uint16_t, count);
    uint64_t *rows = UTIL_NEW(arena, uint64_t, (size_t)table->row_words * RULES_ROW_COUNT);
    for (unsigned op = 0; op < ARITH_FIRST_FUNCTION; op++) {
        uint16_t middle = add_forms(table, forms, rows, table->first_form[op], op, false);
        table->first_lowered_form[op] = middle;
        table->first_form[op + 1] = add_forms(table, forms, rows, middle, op, true);
    }
    table->forms = forms;
    table->rows = rows;
}
