#include "prove/explain.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct explainer {
    util_text *out;
    prove_solver *solver;
    const prove_instance *instance;
} explainer;

void prove_print_types(util_text *out, const prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    unsigned used = 0;
    for (unsigned i = 0; i <= rule->pattern; i++)
        used |= 1u << instance->types[rule->nodes[i].slot];
    if (used != RULES_BOOLS)
        used &= ~RULES_BOOLS;
    for (const char *joint = ""; used; used &= used - 1, joint = " and ") {
        rules_type type = (rules_type)__builtin_ctz(used);
        if (type == RULES_BOOL)
            util_text_printf(out, "bools");
        else if (rules_is_float(type) && (rule->needs & RULES_REAL))
            util_text_printf(out, "%sreal numbers", joint);
        else
            util_text_printf(out, "%s%u-bit %s", joint, rules_type_bits(type),
                             rules_is_float(type) ? "floats" : "integers");
    }
}

static const char *value_of(const explainer *x, const char *prefix, int number)
{
    char name[32];
    snprintf(name, sizeof name, number < 0 ? "%s" : "%s%d", prefix, number);
    return prove_get_value(x->solver, x->out->arena, name);
}

static uint64_t read_bits(const char *text)
{
    if (text[0] == '#')
        return strtoull(text + 2, NULL, text[1] == 'x' ? 16 : 2);
    return strtoull(text + strcspn(text, "0123456789"), NULL, 10); /* (_ bv5 8) */
}

/* With the fewest digits that tell it from its neighbours. */
static void print_float(util_text *out, unsigned bits, uint64_t value)
{
    double number = prove_float_value(bits, value);
    char text[40] = "NaN";
    for (int digits = 6; digits <= 17 && !arith_float_is_nan(bits, value); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        uint64_t back = arith_double_bits(strtod(text, NULL));
        if (arith_float_convert(&(arith_float_status){0}, bits, 64, back) == value)
            break;
    }
    util_text_printf(out, "%s%s", text, strpbrk(text, ".enN") ? "" : ".0");
}

/* A solver writes a rational with a sign and a division of its own, and anything else as a root. */
static void print_real(util_text *out, const char *text)
{
    if (text[strspn(text, "()-/ .0123456789\n")]) {
        util_text_printf(out, "%s", text);
        return;
    }
    char *end;
    double value = strtod(text + strcspn(text, "0123456789"), &end);
    if (strchr(text, '/'))
        value /= strtod(end + strcspn(end, "0123456789"), NULL);
    util_text_printf(out, "%.9g", strchr(text, '-') ? -value : value);
}

static void print_bits(util_text *out, rules_type type, uint64_t value)
{
    unsigned bits = rules_type_bits(type);
    if (type == RULES_BOOL)
        util_text_printf(out, value ? "true" : "false");
    else if (rules_is_float(type))
        print_float(out, bits, value);
    else
        util_text_printf(out, "%" PRId64, util_sign_extend(value, bits));
    if (rules_is_float(type) || value > 9)
        util_text_printf(out, " (0x%0*" PRIx64 ")", (int)bits / 4, value);
}

static void print_value(const explainer *x, unsigned index, const char *text)
{
    const rules_rule *rule = x->instance->rule;
    rules_type type = x->instance->types[rule->nodes[index].slot];
    if (rules_is_float(type) && (rule->needs & RULES_REAL))
        print_real(x->out, text);
    else
        print_bits(x->out, type, type == RULES_BOOL ? !strcmp(text, "true") : read_bits(text));
}

/* Starts a line for an option, or for a variable that `shown` lacks. */
static bool print_name(util_text *out, const rules_rule *rule, const rules_node *node,
                       unsigned *shown)
{
    bool is_new = node->op == ARITH_VARIABLE && !(*shown >> node->args[0] & 1);
    if (!is_new && node->op != ARITH_OPTION)
        return false;
    *shown |= is_new ? 1u << node->args[0] : 0;
    int length;
    const char *name = rules_node_name(rule, node, &length);
    util_text_printf(out, "    %.*s", length, name);
    if (is_new && node->args[1])
        util_text_printf(out, ".%c", "xyzw"[node->args[1] - 1]);
    return true;
}

static void print_heading(util_text *out, const prove_instance *instance)
{
    util_text_printf(out, "  counterexample, for ");
    prove_print_types(out, instance);
    util_text_printf(out, ":\n");
}

void prove_print_sample(util_text *out, const prove_instance *instance, const uint64_t *values)
{
    const rules_rule *rule = instance->rule;
    unsigned shown = 0;
    print_heading(out, instance);
    for (unsigned i = 0; i <= rule->condition; i++) {
        if (!print_name(out, rule, &rule->nodes[i], &shown))
            continue;
        util_text_printf(out, " = ");
        print_bits(out, instance->types[rule->nodes[i].slot], values[i]);
        util_text_printf(out, "\n");
    }
    rules_type type = instance->types[rule->nodes[prove_root(instance, false, 0)].slot];
    for (int side = 0; side < 2; side++) {
        util_text_printf(out, "  the %s gives ", side ? "result" : "pattern");
        for (unsigned lane = 0; lane < prove_count_roots(instance); lane++) {
            util_text_printf(out, "%s", lane ? ", " : "");
            print_bits(out, type, values[prove_root(instance, side, lane)]);
        }
        util_text_printf(out, "\n");
    }
}

static void print_roots(const explainer *x, bool of_result)
{
    for (unsigned lane = 0; lane < prove_count_roots(x->instance); lane++) {
        util_text_printf(x->out, "%s", lane ? ", " : "");
        print_value(x, prove_root(x->instance, of_result, lane),
                    value_of(x, of_result ? "shown_result" : "shown_pattern", (int)lane));
    }
}

static void print_variable(const explainer *x, unsigned index)
{
    const rules_rule *rule = x->instance->rule;
    int variable = rule->nodes[index].args[0];
    if (!prove_repeats_variable(rule, (unsigned)variable) ||
        strcmp(value_of(x, "open_", variable), "true") != 0) {
        util_text_printf(x->out, " = ");
        print_value(x, index, value_of(x, "x", variable));
        return;
    }
    const char *joint = " is undefined, and the result reads it as ";
    for (unsigned i = rule->pattern + 1u; i <= rule->result; i++) {
        if (rule->nodes[i].op != ARITH_VARIABLE || rule->nodes[i].args[0] != variable)
            continue;
        util_text_printf(x->out, "%s", joint);
        print_value(x, i, value_of(x, "k", (int)i));
        joint = ", then as ";
    }
}

void prove_print_counterexample(util_text *out, prove_solver *solver,
                                const prove_instance *instance, bool has_choices)
{
    const explainer x = {out, solver, instance};
    const rules_rule *rule = instance->rule;
    unsigned shown = 0;
    print_heading(out, instance);
    for (unsigned i = 0; i <= rule->condition; i++) {
        if (rule->nodes[i].op == ARITH_USED_BITS) {
            util_text_printf(out, "    (used_bits) = ");
            print_value(&x, i, value_of(&x, "n", (int)i));
            util_text_printf(out, "\n");
        }
        if (!print_name(out, rule, &rule->nodes[i], &shown))
            continue;
        if (rule->nodes[i].op == ARITH_VARIABLE)
            print_variable(&x, i);
        else
            util_text_printf(out, " = %s", value_of(&x, "n", (int)i));
        util_text_printf(out, "\n");
    }
    util_text_printf(out, "  the pattern %s ", has_choices ? "may give" : "gives");
    print_roots(&x, false);
    if (strcmp(value_of(&x, "result_traps", -1), "true") == 0) {
        util_text_printf(out, "\n  the result is undefined: it divides by zero, or leaves an "
                              "operation's domain\n");
        return;
    }
    util_text_printf(out, "\n  the result %s ", has_choices ? "may give" : "gives");
    print_roots(&x, true);
    util_text_printf(out, "%s\n", has_choices ? ", which the pattern never does" : "");
}
