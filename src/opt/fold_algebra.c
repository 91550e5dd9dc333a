/* Applies the first rule that fits an instruction: a user's, or else a built-in one. */
#include "opt/algebra.h"
#include "opt/lanes.h"

#define MAX_NESTING (OPT_MAX_DEPTH - 4)

/* Rules that work their way down a long expression bind other values at each step. Rules that
 * go round in circles bind the same ones, apart from those that they made themselves. */
static uint64_t fingerprint(const opt_rewrite *rewrite)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < RULES_MAX_VARIABLES; i++) {
        const ir_inst *value = rewrite->match.variables[i];
        if (value && value->ref < rewrite->outermost->first_new_ref && !ir_is_const(value))
            sum += value->ref;
    }
    return sum;
}

static bool repeats(const opt_rewrite *rewrite)
{
    for (const opt_rewrite *outer = rewrite->outer; outer; outer = outer->outer) {
        if (outer->rule == rewrite->rule && fingerprint(outer) == fingerprint(rewrite))
            return true;
    }
    return false;
}

/* Fails if the rules under way are going round in circles and one of them is a user's. */
static void refuse_cycle(const opt_builder *b)
{
    util_text names = {.arena = b->m->arena};
    bool blames_user = false;
    unsigned count = 0;
    for (const opt_rewrite *rewrite = b->rewrite; rewrite; rewrite = rewrite->outer) {
        bool is_named = false;
        for (const opt_rewrite *inner = b->rewrite; inner != rewrite; inner = inner->outer)
            is_named |= inner->rule == rewrite->rule && repeats(inner);
        if (is_named || !repeats(rewrite))
            continue;
        util_text_printf(&names, "%s%s", count++ ? ", " : "", rewrite->rule->name);
        blames_user |= rewrite->index >= rules_builtin.num_rules;
    }
    if (blames_user)
        util_fail(b->m->arena->trap, HONE_ERROR_LIMIT, "stopped %s that would rewrite forever: %s",
                  count == 1 ? "a rule" : "rules", util_text_string(&names));
}

static ir_inst *apply(opt_builder *b, opt_rewrite *rewrite)
{
    rewrite->outer = b->rewrite;
    rewrite->outermost = b->rewrite ? b->rewrite->outermost : rewrite;
    rewrite->first_new_ref = b->m->ref_bound;
    rewrite->num_nested = 0;
    if (b->depth >= MAX_NESTING)
        refuse_cycle(b);
    if (b->depth >= MAX_NESTING || ++rewrite->outermost->num_nested > RULES_MAX_REWRITES ||
        !opt_permit(b->opt, rewrite->pass))
        return NULL;
    if (b->opt->rule_counts)
        b->opt->rule_counts[rewrite->index]++;
    b->rewrite = rewrite;
    ir_inst *value = opt_build_rewrite(b, rewrite);
    b->rewrite = rewrite->outer;
    return value;
}

/* Most values have no facts, and that is much quicker to learn than that a condition fails. */
static bool examines_in_vain(opt_builder *b, const ir_inst *inst, const rules_rule *rule,
                             bool swapped)
{
    unsigned exchanged = swapped != (arith_op_of[inst->op] >= ARITH_MIRRORED);
    for (unsigned i = 0; rule->examined >> i; i++) {
        if ((rule->examined >> i & 1) &&
            !opt_has_facts(b, ir_arg(b->m, inst, i < 2 ? i ^ exchanged : i)))
            return true;
    }
    return false;
}

static bool matches(const opt_builder *b, opt_rewrite *rewrite, ir_inst *inst, bool swapped,
                    bool again)
{
    return UTIL_UNLIKELY(rewrite->rule->shapes)
               ? opt_match_vectors(b, rewrite, inst, swapped, again)
               : rules_match_pattern(b->m, rewrite->rule, inst, swapped, b->block, again,
                                     &rewrite->match);
}

static ir_inst *try_rule(opt_builder *b, ir_inst *inst, const rules_rule *rule, uint32_t index,
                         bool swapped)
{
    opt_rewrite rewrite;
    rewrite.rule = rule;
    rewrite.index = index;
    if (rules_is_disabled(b->opt->options->rules, index) ||
        examines_in_vain(b, inst, rule, swapped))
        return NULL;
    for (bool again = false; matches(b, &rewrite, inst, swapped, again); again = true) {
        if (opt_plan_rewrite(b, &rewrite))
            return apply(b, &rewrite);
    }
    return NULL;
}

static ir_inst *try_form(opt_builder *b, ir_inst *inst, const rules_table *table, unsigned form)
{
    return try_rule(b, inst, &table->rules[table->forms[form] / 2], rules_index_of(table, form),
                    table->forms[form] & 1);
}

static bool may_be_vector_root(const opt_builder *b, const ir_inst *inst, const rules_rule *rule)
{
    arith_op op = rule->nodes[rule->pattern].op;
    if (!arith_is(op, ARITH_VECTOR) || rule->is_identity || (rule->is_late && !b->is_late))
        return false;
    return arith_is(op, ARITH_MOVES) ? opt_moves_lanes(inst) : inst->op == arith_ops[op].opcode;
}

static ir_inst *try_vector_roots(opt_builder *b, ir_inst *inst, const rules_table *table,
                                 uint32_t first_index)
{
    ir_inst *value = NULL;
    for (uint32_t i = 0; table && table->has_vector_roots && i < table->num_rules && !value; i++) {
        const rules_rule *rule = &table->rules[i];
        if (!may_be_vector_root(b, inst, rule))
            continue;
        value = try_rule(b, inst, rule, first_index + i, false);
        if (!value && arith_is(rule->nodes[rule->pattern].op, ARITH_COMMUTES))
            value = try_rule(b, inst, rule, first_index + i, true);
    }
    return value;
}

ir_inst *opt_fold_vector_roots(opt_builder *b, ir_inst *inst)
{
    const rules_set *set = b->opt->options->rules;
    if (!opt_enabled(b->opt, OPT_RULES) || (inst->flags & IR_NON_UNIFORM) ||
        !opt_has_tracked_lanes(inst->type) || !spv_is(inst->op, SPV_PURE))
        return NULL;
    ir_inst *value = try_vector_roots(b, inst, set ? set->user : NULL, rules_builtin.num_rules);
    return value ? value : try_vector_roots(b, inst, &rules_builtin, 0);
}

/* Apart, so that an instruction that no rule fits does not pay for these frames. */
static UTIL_NEVER_INLINE ir_inst *try_forms(opt_builder *b, ir_inst *inst, const rules_table *table,
                                            unsigned first, uint64_t forms)
{
    /* A simpler value in its place would lack the decoration. */
    if (!opt_enabled(b->opt, OPT_RULES) || (inst->flags & IR_NON_UNIFORM))
        return NULL;
    ir_inst *value = NULL;
    for (; forms && !value; forms &= forms - 1)
        value = try_form(b, inst, table, first + (unsigned)util_trailing_zeros64(forms));
    return value;
}

static UTIL_ALWAYS_INLINE ir_inst *try_table(opt_builder *b, ir_inst *inst, arith_op op,
                                             const rules_key *key, const rules_table *table)
{
    for (unsigned form = table->first_form[op], end = table->first_lowered_form[op]; form < end;
         form = (form | 63) + 1) {
        uint64_t forms = rules_candidates(table, key, form / 64) >> form % 64;
        forms &= util_mask(UTIL_MIN(end - form, 64));
        ir_inst *value = UTIL_UNLIKELY(forms) ? try_forms(b, inst, table, form, forms) : NULL;
        if (value)
            return value;
    }
    return NULL;
}

ir_inst *opt_fold_algebra(opt_builder *b, ir_inst *inst)
{
    arith_op op = arith_op_of[inst->op] & ~ARITH_MIRRORED;
    ir_inst *value = NULL;
    if (UTIL_UNLIKELY(op == ARITH_AS_INT)) {
        value = opt_fold_bitcast(b, inst);
        op = value ? ARITH_NONE : rules_op_of_inst(b->m, inst);
    }
    rules_key key = {.is_late = b->is_late || b->opt->options->is_prepared};
    if (!op || !rules_key_of(b->m, inst, &key))
        return value;
    const rules_set *set = b->opt->options->rules;
    if (UTIL_UNLIKELY(set)) {
        key.has_options = set->options.count > 0;
        value = set->user ? try_table(b, inst, op, &key, set->user) : NULL;
    }
    if (!value)
        value = try_table(b, inst, op, &key, &rules_builtin);
    return value || !key.skips_cast ? value : opt_drop_operand_casts(b, inst);
}
