/* Asks the solver about each rule at each of its types, the cheapest questions first. */
#include "prove/prove.h"

#include "prove/explain.h"
#include "prove/sample.h"

#define MAX_INSTANCES 1024
#define QUANTIFIER_SHARE 15 /* solvers settle a quantifier at once, or hardly ever */
#define SECONDS_FOR_A_BETTER_EXAMPLE 1

typedef enum verdict {
    HOLDS,
    FAILS,
    UNDECIDED,
    UNDECIDED_IF_OPEN /* it holds wherever the pattern has one value */
} verdict;

typedef struct prover {
    prove_options options;
    prove_solver solver;
    util_trap trap;
    util_arena arena; /* emptied after each rule */
    util_text example;
} prover;

/* Types */

static bool twins_agree(const rules_rule *rule, const uint8_t *types)
{
    for (unsigned slot = 0; slot < rule->num_slots; slot++) {
        unsigned twin = rule->twins[slot];
        if (twin != slot && types[twin] != rules_twin_type(types[slot]))
            return false;
    }
    return true;
}

bool prove_next_types(const rules_rule *rule, uint8_t *types)
{
    for (unsigned slot = 0; slot < rule->num_slots;) {
        unsigned wider = rule->types[slot] & ~((2u << types[slot]) - 1);
        types[slot] = (uint8_t)__builtin_ctz(wider ? wider : rule->types[slot]);
        if (wider && twins_agree(rule, types))
            return true;
        slot = wider ? 0 : slot + 1;
    }
    return false;
}

bool prove_first_types(const rules_rule *rule, uint8_t *types)
{
    for (unsigned slot = 0; slot < rule->num_slots; slot++)
        types[slot] = (uint8_t)__builtin_ctz(rule->types[slot]);
    return twins_agree(rule, types) || prove_next_types(rule, types);
}

static prove_instance first_instance(const rules_rule *rule)
{
    prove_instance instance = {.rule = rule};
    prove_first_types(rule, instance.types);
    prove_first_lanes(&instance);
    return instance;
}

static bool next_instance(prove_instance *instance)
{
    return prove_next_lanes(instance) || prove_next_types(instance->rule, instance->types);
}

/* As near to the instance as can be, with 32 bits wherever the rule allows them. */
static bool widen_to_usual(prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    for (unsigned slot = 0; slot < rule->num_slots; slot++) {
        uint8_t usual = rules_is_float(instance->types[slot]) ? RULES_FLOAT32 : RULES_INT32;
        if (rule->types[slot] >> usual & 1)
            instance->types[slot] = usual;
    }
    return twins_agree(rule, instance->types);
}

/* One instance */

static prove_answer ask(prover *p, const prove_instance *instance, prove_question question,
                        unsigned seconds)
{
    util_arena_mark mark = util_arena_save(&p->arena);
    prove_answer answer =
        prove_ask(&p->solver, &p->arena, prove_encode(&p->arena, instance, question), seconds);
    util_arena_rewind(&p->arena, mark);
    return answer;
}

static bool has_op(const rules_rule *rule, unsigned first, unsigned last, arith_op low,
                   arith_op high)
{
    for (unsigned i = first; i <= last; i++) {
        if (rule->nodes[i].op >= low && rule->nodes[i].op <= high)
            return true;
    }
    return false;
}

static verdict refuted(prover *p, const prove_instance *instance, bool has_choices)
{
    p->example = (util_text){.arena = &p->arena};
    prove_print_counterexample(&p->example, &p->solver, instance, has_choices);
    return FAILS;
}

static verdict decide(prover *p, const prove_instance *instance, unsigned seconds)
{
    const rules_rule *rule = instance->rule;
    if (!(rule->needs & RULES_REAL) &&
        has_op(rule, rule->pattern + 1u, rule->result, ARITH_FADD, ARITH_FDIV) &&
        ask(p, instance, PROVE_SYMMETRIC, seconds) == PROVE_UNSAT)
        return HOLDS;
    prove_answer answer = ask(p, instance, PROVE_GUESSED, seconds);
    if (answer != PROVE_SAT)
        return answer == PROVE_UNSAT ? HOLDS : UNDECIDED;
    prove_answer determined = ask(p, instance, PROVE_DETERMINED, seconds);
    if (determined == PROVE_SAT)
        return refuted(p, instance, false);
    if (!prove_pattern_has_choices(instance))
        return UNDECIDED;
    answer = ask(p, instance, PROVE_QUANTIFIED, UTIL_MAX(seconds / QUANTIFIER_SHARE, 1));
    if (answer == PROVE_UNKNOWN)
        return determined == PROVE_UNSAT ? UNDECIDED_IF_OPEN : UNDECIDED;
    return answer == PROVE_SAT ? refuted(p, instance, true) : HOLDS;
}

static const rules_node *operand_of(const rules_rule *rule, const rules_node *node, unsigned index)
{
    return &rule->nodes[node->args[index]];
}

/* Solvers are slow to multiply and divide by an unknown, and there are few powers of two. */
static const rules_node *power_of_two_factor(const rules_rule *rule)
{
    for (unsigned i = rule->result + 1u; i <= rule->condition; i++) {
        const rules_node *node = &rule->nodes[i];
        if (node->op == ARITH_POW2 && (node->flags & RULES_REQUIRED) &&
            operand_of(rule, node, 0)->op == ARITH_VARIABLE &&
            has_op(rule, 0, rule->result, ARITH_IMUL, ARITH_IMOD))
            return operand_of(rule, node, 0);
    }
    return NULL;
}

/* Likewise for a 64-bit shift by an unknown, where it feeds another by a different unknown. */
static const rules_node *inner_shift_count(const prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    const rules_node *first = NULL;
    for (unsigned i = 0; i <= rule->pattern; i++) {
        const rules_node *node = &rule->nodes[i], *count = operand_of(rule, node, 1);
        if (!has_op(rule, i, i, ARITH_ISHL, ARITH_USHR) || count->op != ARITH_VARIABLE ||
            instance->types[node->slot] != RULES_INT64)
            continue;
        if (first && first->args[0] != count->args[0])
            return first;
        first = count;
    }
    return NULL;
}

/* And for float arithmetic that moves through a select. */
static const rules_node *select_condition(const rules_rule *rule)
{
    if (!has_op(rule, rule->pattern + 1u, rule->result, ARITH_I2F, ARITH_F2F) &&
        !has_op(rule, rule->pattern + 1u, rule->result, ARITH_FADD, ARITH_FDIV))
        return NULL;
    for (unsigned i = 0; i <= rule->pattern; i++) {
        const rules_node *condition = operand_of(rule, &rule->nodes[i], 0);
        if (rule->nodes[i].op == ARITH_BCSEL && condition->op == ARITH_VARIABLE)
            return condition;
    }
    return NULL;
}

static verdict decide_by_cases(prover *p, prove_instance instance, unsigned seconds)
{
    const rules_node *factor = power_of_two_factor(instance.rule);
    const rules_node *variable = factor ? factor : inner_shift_count(&instance);
    variable = variable ? variable : select_condition(instance.rule);
    if (!variable)
        return decide(p, &instance, seconds);
    instance.restricted_variable = variable->args[0];
    rules_type type = instance.types[variable->slot];
    unsigned cases = factor ? rules_type_bits(type) : type == RULES_BOOL ? 2 : 65;
    verdict outcome = HOLDS;
    for (unsigned i = 0; outcome == HOLDS && i < cases; i++) {
        instance.restriction = i < 64 ? PROVE_EXACTLY : PROVE_AT_LEAST;
        instance.value = factor ? (uint64_t)1 << i : i;
        outcome = decide(p, &instance, seconds);
    }
    return outcome;
}

/* One rule. Each of these returns why it fails, or NULL. */

static const char *check_form(prover *p, const rules_rule *rule)
{
    for (unsigned i = 0; (rule->needs & RULES_REAL) && i <= rule->condition; i++) {
        const rules_node *node = &rule->nodes[i];
        if (node->op == ARITH_LITERAL && (rule->types[node->slot] & RULES_FLOATS) &&
            !arith_float_is_finite(64, node->value))
            return "  the rule is about the reals, and infinity is not one of them\n";
    }
    if (!prove_first_types(rule, (uint8_t[RULES_MAX_SLOTS]){0}))
        return "  no widths fit the rule\n";
    prove_instance instance = first_instance(rule);
    unsigned count = 0;
    do {
        if (++count > MAX_INSTANCES)
            return "  the rule has too many combinations of widths; fix some, as in x@32\n";
        if (!prove_spell_out(&p->arena, &instance, PROVE_PRECISELY).rule ||
            !prove_spell_out(&p->arena, &instance, PROVE_ROUGHLY).rule)
            return "  the rule is too large to prove lane by lane; split it\n";
    } while (next_instance(&instance));
    return NULL;
}

static const char *check_applies(prover *p, const rules_rule *rule)
{
    bool may_be_undefined = false;
    for (unsigned i = 0; i <= rule->result; i++) {
        const rules_node *node = &rule->nodes[i];
        may_be_undefined |= node->op < ARITH_VARIABLE && (node->flags & RULES_CONSTANT);
    }
    if (rule->condition == rule->result && !rule->needs && !may_be_undefined)
        return NULL;
    prove_instance instance = first_instance(rule);
    do {
        prove_instance scalar = prove_spell_out(&p->arena, &instance, PROVE_ROUGHLY);
        prove_answer answer = ask(p, &scalar, PROVE_APPLIES, p->options.seconds);
        if (answer != PROVE_UNSAT)
            return answer == PROVE_SAT
                       ? NULL
                       : "  the solver could not tell if the precondition can hold\n";
    } while (next_instance(&instance));
    return "  the precondition can never hold, so the rule would never apply\n";
}

static const char *repeated_variable(const rules_rule *rule, int *length)
{
    for (unsigned i = 0; i < rule->pattern; i++) {
        if (rule->nodes[i].op == ARITH_VARIABLE &&
            prove_repeats_variable(rule, rule->nodes[i].args[0]))
            return rules_node_name(rule, &rule->nodes[i], length);
    }
    return NULL;
}

/* For a rule that the solver neither proved nor truly refuted. */
static const char *undecided(prover *p, const prove_instance *instance, verdict outcome)
{
    util_text why = {.arena = &p->arena};
    prove_instance usual = *instance,
                   scalar = prove_spell_out(&p->arena, instance, PROVE_PRECISELY);
    uint64_t values[PROVE_MAX_NODES];
    int length = 0;
    const char *repeated = repeated_variable(scalar.rule, &length);
    usual = prove_spell_out(&p->arena, widen_to_usual(&usual) ? &usual : instance, PROVE_TO_SAMPLE);
    if (usual.rule && prove_find_by_sampling(&usual, values)) {
        prove_print_sample(&why, &usual, values);
    } else if (outcome == FAILS) {
        util_text_printf(&why,
                         "  the prover knows little of %s, and found neither a proof nor a "
                         "counterexample\n",
                         arith_ops[prove_opaque_op(&scalar)].name);
    } else if (outcome == UNDECIDED_IF_OPEN && repeated) {
        util_text_printf(&why,
                         "  the result repeats %.*s, and each use of an undefined value may differ;"
                         "\n  add: if (defined %.*s)\n",
                         length, repeated, length, repeated);
    } else {
        util_text_printf(&why,
                         "  the solver found neither a proof nor a counterexample in time, for ");
        prove_print_types(&why, instance);
        util_text_printf(&why, "\n  limit the widths, as in x@16, or raise --timeout\n");
    }
    return why.chars.data;
}

/* Narrow widths are the quickest to refute, but people think in 32 bits and small numbers. */
static const char *best_example(prover *p, prove_instance instance)
{
    if (widen_to_usual(&instance)) {
        instance = prove_spell_out(&p->arena, &instance, PROVE_PRECISELY);
        instance.wants_simple_values = true;
        if (decide(p, &instance, SECONDS_FOR_A_BETTER_EXAMPLE) == HOLDS) {
            instance.wants_simple_values = false;
            decide(p, &instance, SECONDS_FOR_A_BETTER_EXAMPLE);
        }
    }
    return p->example.chars.data;
}

/* Most rules that pack fractions on both sides hold however those are rounded. */
static bool holds_roughly(prover *p, const prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    if (!has_op(rule, rule->pattern + 1u, rule->result, ARITH_PACK_UNORM_2X16,
                ARITH_PACK_SNORM_4X8))
        return false;
    prove_instance rough = prove_spell_out(&p->arena, instance, PROVE_ROUGHLY);
    return ask(p, &rough, PROVE_GUESSED, p->options.seconds) == PROVE_UNSAT;
}

static const char *check_holds(prover *p, const rules_rule *rule)
{
    prove_instance instance = first_instance(rule);
    do {
        if (holds_roughly(p, &instance))
            continue;
        prove_instance scalar = prove_spell_out(&p->arena, &instance, PROVE_PRECISELY);
        verdict outcome = decide_by_cases(p, scalar, p->options.seconds);
        /* A model makes up the values of an opaque operation, so it is no counterexample. */
        if (outcome == FAILS && !prove_opaque_op(&scalar))
            return best_example(p, instance);
        if (outcome != HOLDS)
            return undecided(p, &instance, outcome);
    } while (next_instance(&instance));
    return NULL;
}

static const char *class_of(const rules_rule *rule)
{
    return rule->needs & RULES_REAL ? "real" : rule->needs ? "exact given its needs" : "exact";
}

static void prove_each(prover *p, const rules_rule *rules, uint32_t count, util_text *report,
                       prove_totals *totals)
{
    for (uint32_t i = 0; i < count; i++) {
        const rules_rule *rule = &rules[i];
        if (p->options.progress)
            p->options.progress(p->options.user, i, count, rule->name);
        const char *failure = check_form(p, rule);
        failure = failure ? failure : check_applies(p, rule);
        failure = failure ? failure : check_holds(p, rule);
        if (failure)
            util_text_printf(report, "FAILED %s: %s\n%s", rule->name, rule->text, failure);
        else if (p->options.verbose)
            util_text_printf(report, "proved %s (%s)\n", rule->name, class_of(rule));
        ++*(failure ? &totals->failed : &totals->proved);
        util_arena_reset(&p->arena);
    }
}

prove_totals prove_rules(const rules_rule *rules, uint32_t count, const prove_options *options,
                         util_text *report)
{
    prove_totals totals = {0};
    prover *p = UTIL_NEW(report->arena, prover, 1);
    if (options)
        p->options = *options;
    p->options.seconds = p->options.seconds ? p->options.seconds : PROVE_DEFAULT_SECONDS;
    p->solver.command = p->options.solver ? p->options.solver : "z3";
    util_arena_init(&p->arena, report->arena->allocator, &p->trap);
    if (setjmp(p->trap.jump) == 0)
        prove_each(p, rules, count, report, &totals);
    prove_stop_solver(&p->solver);
    util_arena_destroy(&p->arena);
    if (p->options.progress)
        p->options.progress(p->options.user, count, count, "");
    if (p->trap.status != HONE_OK)
        util_fail(report->arena->trap, p->trap.status, "%s", p->trap.message);
    util_text_printf(report, "%u proved, %u failed\n", totals.proved, totals.failed);
    return totals;
}
