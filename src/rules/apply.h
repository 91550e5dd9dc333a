/* Applying a rule, as far as that is the same for the IR and for the lowered form: which rules to
 * try, in which orders of their operands, whether the conditions hold, and the result's constants.
 * Each form reads its own instructions, and builds the result. */
#ifndef HONE_RULES_APPLY_H
#define HONE_RULES_APPLY_H

#include "arith/facts.h"
#include "ir/ir.h"
#include "rules/rules.h"

/* What one instruction may set off, however the rules feed each other. */
#define RULES_MAX_REWRITES 1024

/* What decides which rows of a rules_table an instruction selects. */
typedef struct rules_key {
    unsigned classes[RULES_INDEXED_OPERANDS];
    unsigned kind; /* of the last operand, from 0 for a bool */
    bool same_operands, skips_cast, is_late, has_options;
} rules_key;

/* Of the 64 forms from `word * 64` on, those that may fit. */
static inline uint64_t rules_candidates(const rules_table *table, const rules_key *key,
                                        unsigned word)
{
    const uint64_t *rows = table->rows + word * RULES_ROW_COUNT;
    uint64_t fits = (rows[RULES_ROW(0, key->classes[0])] | rows[RULES_ROW(0, RULES_CLASS_ANY)]) &
                    (rows[RULES_ROW(1, key->classes[1])] | rows[RULES_ROW(1, RULES_CLASS_ANY)]) &
                    (rows[RULES_ROW(2, key->classes[2])] | rows[RULES_ROW(2, RULES_CLASS_ANY)]) &
                    rows[RULES_ROW_KIND + key->kind];
    return fits & ~((key->same_operands ? 0 : rows[RULES_ROW_SAME]) |
                    (key->is_late ? 0 : rows[RULES_ROW_LATE]) |
                    (key->has_options ? 0 : rows[RULES_ROW_OPTION]));
}

/* The number of a form's rule in the set. */
static inline uint32_t rules_index_of(const rules_table *table, unsigned form)
{
    return table->forms[form] / 2u + (table == &rules_builtin ? 0 : rules_builtin.num_rules);
}

/* Which commutative operations below the root are swapped, in the order that an attempt meets them.
 * An attempt starts with `count` at zero. */
typedef struct rules_swaps {
    uint32_t chosen;
    unsigned count;
} rules_swaps;

static inline bool rules_next_swap(rules_swaps *swaps, arith_op op)
{
    /* The cap keeps a user's huge pattern from taking exponential time. */
    bool may_swap = (arith_ops[op].flags & ARITH_COMMUTES) && swaps->count < 8;
    return may_swap && (swaps->chosen >> swaps->count++ & 1);
}

/* Swaps the last operation that the attempt reached and has not swapped yet, if there is one. */
static inline bool rules_backtrack(rules_swaps *swaps)
{
    uint32_t untried = ~swaps->chosen & ((1u << swaps->count) - 1);
    if (!untried)
        return false;
    uint32_t last = 1u << (31 - util_leading_zeros32(untried));
    swaps->chosen = (swaps->chosen & (last - 1)) | last;
    return true;
}

/* Answers ARITH_DEFINED and ARITH_USED_ONCE. For any other question it gives the facts, or false if
 * it may not. What is known of the uses of the pattern's value comes as its known ones. */
typedef bool (*rules_ask_fn)(void *user, arith_op question, unsigned variable, arith_facts *facts);

/* A pattern that fits. It is large, and filled only as far as the rule needs. */
typedef struct rules_binding {
    const rules_rule *rule;
    const rules_set *set;
    rules_ask_fn ask;
    void *user;
    uint8_t types[RULES_MAX_SLOTS];
    unsigned lanes; /* to evaluate: one if each constant is the same in all its lanes */
    bool is_splat[RULES_MAX_VARIABLES];
    uint64_t variables[RULES_MAX_VARIABLES][IR_MAX_LANES]; /* those that are constants */
    uint64_t constants[RULES_MAX_NODES][IR_MAX_LANES];
} rules_binding;

/* The caller then sets `types`, and `variables` for each constant of the pattern. */
static inline void rules_begin_binding(rules_binding *binding, const rules_rule *rule,
                                       const rules_set *set, rules_ask_fn ask, void *user)
{
    binding->rule = rule;
    binding->set = set;
    binding->ask = ask;
    binding->user = user;
    binding->lanes = 1;
}

/* Takes note of a variable whose lanes were just set. False if the rule may not take that value. */
bool rules_bind_constant(rules_binding *binding, const rules_node *variable, unsigned lanes);
bool rules_conditions_hold(rules_binding *binding);
/* Fills in `constants` for the result's nodes. False if one is undefined or leaves the range of its
 * type, or if the module's float modes are not those that the rule was proved for. */
bool rules_compute_result(rules_binding *binding, const ir_module *m, bool is_relaxed);

#endif
