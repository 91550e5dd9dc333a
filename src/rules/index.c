/* Builds the rows that take the matcher from an instruction to the few rules that may fit it. */
#include "rules/syntax.h"

static bool same_variable(const rules_node *a, const rules_node *b)
{
    return a->op == RULES_VARIABLE && b->op == RULES_VARIABLE && a->args[0] == b->args[0];
}

static void mark(uint64_t *rows, unsigned row, uint32_t form)
{
    util_bit_set(&rows[form / 64 * RULES_ROW_COUNT + row], form % 64);
}

static void mark_operand(uint64_t *rows, uint32_t form, unsigned position, const rules_rule *rule,
                         const rules_node *operand)
{
    if (operand->op == RULES_LITERAL) {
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
        unsigned class = operand->op == RULES_VARIABLE ? RULES_CLASS_ANY : operand->op;
        mark(rows, RULES_ROW(position, class), form);
    }
}

static void mark_form(uint64_t *rows, uint32_t form, const rules_rule *rule, unsigned swapped)
{
    const rules_node *root = &rule->nodes[rule->pattern];
    unsigned count = rules_ops[root->op].num_operands;
    for (unsigned i = 0; i < UTIL_MIN(count, RULES_INDEXED_OPERANDS); i++)
        mark_operand(rows, form, i, rule, &rule->nodes[root->args[i < 2 ? i ^ swapped : i]]);
    if (count >= 2 && same_variable(&rule->nodes[root->args[0]], &rule->nodes[root->args[1]]))
        mark(rows, RULES_ROW_SAME, form);
}

static unsigned count_forms(const rules_rule *rule)
{
    const rules_node *root = &rule->nodes[rule->pattern];
    bool commutes = (rules_ops[root->op].flags & RULES_COMMUTES) &&
                    !same_variable(&rule->nodes[root->args[0]], &rule->nodes[root->args[1]]);
    return commutes ? 2 : 1;
}

void rules_index(util_arena *arena, rules_table *table)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->num_rules; i++)
        count += count_forms(&table->rules[i]);
    table->row_words = (uint32_t)UTIL_BITSET_WORDS(count);
    uint16_t *forms = UTIL_NEW(arena, uint16_t, count);
    uint64_t *rows = UTIL_NEW(arena, uint64_t, (size_t)table->row_words * RULES_ROW_COUNT);
    uint16_t form = 0;
    for (unsigned op = 0; op <= RULES_FIRST_FUNCTION; op++) {
        table->first_form[op] = form;
        for (uint32_t i = 0; i < table->num_rules; i++) {
            const rules_rule *rule = &table->rules[i];
            if (rule->nodes[rule->pattern].op != op)
                continue;
            for (unsigned swapped = 0; swapped < count_forms(rule); swapped++) {
                mark_form(rows, form, rule, swapped);
                forms[form++] = (uint16_t)(2 * i + swapped);
            }
        }
    }
    table->forms = forms;
    table->rows = rows;
}
