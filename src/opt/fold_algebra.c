/* Applies the first rule that fits an instruction: a user's, or else a built-in one. */
#include "opt/algebra.h"

/* What one instruction may set off, however the rules feed each other. */
#define MAX_NESTING (OPT_MAX_DEPTH - 4)
#define MAX_REWRITES 1024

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
    if (b->depth >= MAX_NESTING || ++rewrite->outermost->num_nested > MAX_REWRITES ||
        !opt_permit(b->opt, rewrite->pass))
        return NULL;
    if (b->opt->rule_counts)
        b->opt->rule_counts[rewrite->index]++;
    b->rewrite = rewrite;
    ir_inst *value = opt_build_rewrite(b, rewrite);
    b->rewrite = rewrite->outer;
    return value;
}

/* Apart, so that an instruction that no rule fits does not pay for this frame. */
__attribute__((noinline)) static ir_inst *
try_form(opt_builder *b, ir_inst *inst, const rules_rule *rule, uint32_t index, bool swapped)
{
    if ((rule->needs && !b->is_late) || rules_is_disabled(b->opt->options->rules, index))
        return NULL;
    opt_rewrite rewrite;
    rewrite.rule = rule;
    rewrite.index = index;
    const ir_block *block = b->is_late ? b->block : NULL;
    for (bool again = false;
         rules_match_pattern(b->m, rule, inst, swapped, block, again, &rewrite.match);
         again = true) {
        if (opt_plan_rewrite(b, &rewrite))
            return apply(b, &rewrite);
    }
    return NULL;
}

static inline ir_inst *try_table(opt_builder *b, ir_inst *inst, rules_op op, const rules_key *key,
                                 const rules_table *table, uint32_t first_index)
{
    unsigned end = table->first_form[op + 1];
    for (unsigned form = table->first_form[op];
         (form = rules_next_form(table, key, form, end)) < end; form++) {
        unsigned rule = table->forms[form] / 2;
        ir_inst *value =
            try_form(b, inst, &table->rules[rule], first_index + rule, table->forms[form] & 1);
        if (value)
            return value;
    }
    return NULL;
}

ir_inst *opt_fold_algebra(opt_builder *b, ir_inst *inst)
{
    if (!rules_op_of[inst->op])
        return NULL;
    ir_inst *value = inst->op == OP_Bitcast ? opt_fold_casts(b, inst, NULL) : NULL;
    rules_view view;
    if (value || !rules_view_of(b->m, inst, &view))
        return value;
    /* A simpler value in its place would lack the decoration. */
    if (opt_enabled(b->opt, OPT_RULES) && !(inst->flags & IR_NON_UNIFORM)) {
        rules_key key = rules_key_of(b->m, &view);
        const rules_set *set = b->opt->options->rules;
        if (UTIL_UNLIKELY(set && set->user))
            value = try_table(b, inst, view.op, &key, set->user, rules_builtin.num_rules);
        if (!value)
            value = try_table(b, inst, view.op, &key, &rules_builtin, 0);
    }
    return value || !view.skips_cast ? value : opt_fold_casts(b, inst, &view);
}
