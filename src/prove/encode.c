/* Each node becomes a function nN, with oN for where it is open. A float that a bitcast can see
 * also has its bits bN, and pN if those are pinned down even when it is a NaN. */
#include "prove/encode.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_NODE PROVE_MAX_NODES
#define TWIN_NODE (NO_NODE + 1)

typedef struct encoder {
    const prove_instance *instance;
    const rules_rule *rule;
    bool over_reals, symmetric_only;
    util_text out;
    util_text parameters, arguments; /* the pattern's choices */
    util_text assumed;               /* of the pattern, under its choices */
    util_text pattern_open, pattern_traps, result_traps;
    bool needs_bits[PROVE_MAX_NODES];
    bool is_read[PROVE_MAX_NODES]; /* it reaches the pattern's value or the result's */
    bool has_helpers[RULES_TYPE_COUNT];
    bool has_common_nan[RULES_TYPE_COUNT], result_has_common_nan[RULES_TYPE_COUNT];
} encoder;

#define PRINT(e, ...) util_text_printf(&(e)->out, __VA_ARGS__)

static const char *format(const encoder *e, const char *pattern, ...) UTIL_PRINTF(2, 3);
static const char *format(const encoder *e, const char *pattern, ...)
{
    va_list args, copy;
    va_start(args, pattern);
    va_copy(copy, args);
    size_t size = (size_t)vsnprintf(NULL, 0, pattern, copy) + 1;
    va_end(copy);
    char *text = util_alloc(e->out.arena, size);
    vsnprintf(text, size, pattern, args);
    va_end(args);
    return text;
}

static rules_type type_at(const prove_instance *instance, unsigned index)
{
    return instance->types[instance->rule->nodes[index].slot];
}

static rules_type type_of(const encoder *e, unsigned index)
{
    return type_at(e->instance, index);
}

static const char *sort_of(const encoder *e, unsigned index)
{
    return prove_sort(type_of(e, index), e->over_reals);
}

static bool is_real(const prove_instance *instance, unsigned index)
{
    return (instance->rule->needs & RULES_REAL) && rules_is_float(type_at(instance, index));
}

static bool is_ieee(const encoder *e, unsigned index)
{
    return !e->over_reals && rules_is_float(type_of(e, index));
}

/* The sort in which a model shows the value. */
static const char *shown_sort(const encoder *e, unsigned index)
{
    return is_ieee(e, index) ? prove_sort(rules_twin_type(type_of(e, index)), false)
                             : sort_of(e, index);
}

static const char *to_float(const encoder *e, const char *how, rules_type type)
{
    unsigned bits = rules_type_bits(type), fraction = arith_fraction_bits(bits);
    return format(e, "(_ %s %u %u)", how, bits - 1 - fraction, fraction + 1);
}

static const char *from_shown(const encoder *e, unsigned index, const char *term)
{
    return is_ieee(e, index) ? format(e, "(%s %s)", to_float(e, "to_fp", type_of(e, index)), term)
                             : term;
}

static prove_meaning meaning_at(const prove_instance *instance, unsigned index)
{
    const rules_node *node = &instance->rule->nodes[index];
    if (node->op >= ARITH_VARIABLE)
        return (prove_meaning){0};
    return prove_meaning_of(node->op, type_at(instance, index) == RULES_BOOL,
                            instance->rule->needs & RULES_REAL);
}

bool prove_repeats_variable(const rules_rule *rule, unsigned variable)
{
    unsigned uses = 0;
    for (unsigned i = rule->pattern + 1u; i <= rule->result; i++) {
        const rules_node *node = &rule->nodes[i];
        /* A fact's variable comes just before it, and is no use. */
        bool is_asked_about = i < rule->result && (arith_ops[node[1].op].flags & ARITH_FACT);
        uses += node->op == ARITH_VARIABLE && node->args[0] == variable &&
                !(node->flags & RULES_CONSTANT) && !is_asked_about;
    }
    return uses > 1;
}

/* With one use in the result, the pattern can read that same value wherever it looks. */
static bool has_choice(const prove_instance *instance, unsigned index)
{
    const rules_node *node = &instance->rule->nodes[index];
    if (node->op == ARITH_VARIABLE)
        return prove_repeats_variable(instance->rule, node->args[0]);
    return meaning_at(instance, index).open && !is_real(instance, index);
}

bool prove_pattern_has_choices(const prove_instance *instance)
{
    for (unsigned i = 0; i <= instance->rule->pattern; i++) {
        if (has_choice(instance, i))
            return true;
    }
    return false;
}

arith_op prove_opaque_op(const prove_instance *instance)
{
    for (unsigned i = 0; i <= instance->rule->condition; i++) {
        arith_op op = instance->rule->nodes[i].op;
        if ((op < ARITH_FIRST_FUNCTION || arith_is(op, ARITH_VECTOR)) &&
            (!meaning_at(instance, i).value || op == ARITH_FEXP2 || op == ARITH_FLOG ||
             op == ARITH_FLOG2 || op == ARITH_FPOW))
            return op;
    }
    return ARITH_NONE;
}

/* Terms */

static const char *term(const encoder *e, char letter, unsigned index)
{
    bool has_arguments = index <= e->rule->pattern && e->arguments.chars.count;
    return has_arguments ? format(e, "(%c%u%s)", letter, index, e->arguments.chars.data)
                         : format(e, "%c%u", letter, index);
}

static void define(encoder *e, char letter, unsigned index, const char *sort, const char *body)
{
    PRINT(e, "(define-fun %c%u (%s) %s %s)\n", letter, index,
          index <= e->rule->pattern ? util_text_string(&e->parameters) : "", sort, body);
}

static const char *literal(const encoder *e, rules_type type, uint64_t bits)
{
    util_text text = {.arena = e->out.arena};
    prove_print_literal(&text, type, e->over_reals, bits);
    return text.chars.data;
}

static const char *number(const encoder *e, rules_type type, long value)
{
    uint64_t bits = (uint64_t)value;
    if (rules_is_float(type))
        bits = arith_float_from_integer(&(arith_float_status){0}, rules_type_bits(type), value < 0,
                                        (uint64_t)labs(value));
    return literal(e, type, bits);
}

static const char *resized(const encoder *e, unsigned index, unsigned bits, const char *extension)
{
    unsigned own = rules_type_bits(type_of(e, index));
    if (own >= bits)
        return format(e, "((_ extract %u 0) %s)", bits - 1, term(e, 'n', index));
    return format(e, "((_ %s_extend %u) %s)", extension, bits - own, term(e, 'n', index));
}

/* The least float that converts to the node's integer type, or the least that is too large. */
static const char *conversion_limit(const encoder *e, unsigned index, bool upper)
{
    const rules_node *node = &e->rule->nodes[index];
    rules_type from = type_of(e, node->args[0]);
    bool is_signed = node->op == ARITH_F2I || node->op == ARITH_F2I_SAT;
    unsigned bits = rules_type_bits(from);
    uint64_t limit = arith_float_scale(&(arith_float_status){0}, bits, arith_float_one(bits),
                                       (int)rules_type_bits(type_of(e, index)) - is_signed);
    return literal(e, from, upper ? limit : is_signed ? limit | arith_sign_bit(bits) : 0);
}

static const char *helper_suffix(encoder *e, rules_type type)
{
    if (!e->has_helpers[type])
        prove_define_helpers(&e->out, type, e->symmetric_only);
    e->has_helpers[type] = true;
    return format(e, "_%c%u", rules_is_float(type) ? 'f' : 'i', rules_type_bits(type));
}

static const char *placeholder(encoder *e, unsigned index, const char **at)
{
    const rules_node *node = &e->rule->nodes[index];
    rules_type type = type_of(e, index);
    unsigned bits = rules_type_bits(type);
    char code = *(*at)++, *end;
    if (code >= 'a' && code <= 'd')
        return term(e, 'n', node->args[code - 'a']);
    if (code >= 'B' && code <= 'D')
        return resized(e, node->args[code - 'A'], bits, "zero");
    if (code >= '1' && code <= '3')
        return resized(e, node->args[code - '0'], 66, "zero");
    switch (code) {
    case 'W': return format(e, "(_ bv%u 66)", bits);
    case 'w':
    case 't': return format(e, "%u", bits - (code == 't'));
    case 'F':
    case 'U': return to_float(e, code == 'F' ? "to_fp" : "to_fp_unsigned", type);
    case '<':
    case '>': return conversion_limit(e, index, code == '>');
    case 'k': return from_shown(e, index, format(e, "k%u", index));
    case 'x': return term(e, 'b', node->args[0]);
    case 'e': return helper_suffix(e, type);
    case 's':
    case 'z': return resized(e, node->args[0], bits, code == 's' ? "sign" : "zero");
    default: break;
    }
    long value = strtol(*at, &end, 10);
    *at = end + 1;
    return number(e, code == '{' ? type : type_of(e, node->args[0]), value);
}

static const char *expand(encoder *e, unsigned index, const char *template)
{
    util_text text = {.arena = e->out.arena};
    for (size_t run; template[run = strcspn(template, "%")];) {
        util_text_append(&text, template, run);
        template += run + 1;
        util_text_printf(&text, "%s", placeholder(e, index, &template));
    }
    util_text_printf(&text, "%s", template);
    return text.chars.data;
}

/* Nodes */

static unsigned count_operands(const rules_node *node)
{
    return arith_is(node->op, ARITH_VECTOR) ? 2 : arith_ops[node->op].num_operands;
}

static bool same_function(const encoder *e, unsigned a, unsigned b)
{
    const rules_node *x = &e->rule->nodes[a], *y = &e->rule->nodes[b];
    bool same = x->op == y->op && strcmp(sort_of(e, a), sort_of(e, b)) == 0;
    for (unsigned i = 0; same && i < count_operands(x); i++)
        same = strcmp(sort_of(e, x->args[i]), sort_of(e, y->args[i])) == 0;
    return same;
}

/* All that is known of an opaque operation is that equal operands give equal results. */
static const char *opaque_call(encoder *e, unsigned index)
{
    const rules_node *node = &e->rule->nodes[index];
    unsigned first = 0, count = count_operands(node);
    while (!same_function(e, first, index))
        first++;
    util_text call = {.arena = e->out.arena}, sorts = call;
    for (unsigned i = 0; i < count; i++) {
        util_text_printf(&call, " %s", term(e, 'n', node->args[i]));
        util_text_printf(&sorts, " %s", sort_of(e, node->args[i]));
    }
    if (first == index)
        PRINT(e, "(declare-fun opaque%u (%s) %s)\n", index, sorts.chars.data, sort_of(e, index));
    return format(e, "(opaque%u%s)", first, call.chars.data);
}

/* States something that is so, or that the rule may assume, about a node. */
static void assume(encoder *e, unsigned index, const char *claim)
{
    if (index <= e->rule->pattern)
        util_text_printf(&e->assumed, " %s", claim);
    else
        PRINT(e, "(assert %s)\n", claim);
}

static void define_operation(encoder *e, unsigned index)
{
    const rules_node *node = &e->rule->nodes[index];
    prove_meaning meaning = meaning_at(e->instance, index);
    bool in_pattern = index <= e->rule->pattern, real = is_real(e->instance, index);
    const char *value = meaning.value ? expand(e, index, meaning.value) : opaque_call(e, index);
    bool needs_value = real && (e->is_read[index] || index > e->rule->result);
    if (needs_value && prove_real_axiom(node->op))
        assume(e, index, expand(e, index, prove_real_axiom(node->op)));
    if (meaning.open) {
        define(e, 'o', index, "Bool", expand(e, index, meaning.open));
        const char *open = term(e, 'o', index);
        bool is_constant = node->flags & RULES_CONSTANT;
        /* The matcher gives up on a constant that is undefined. */
        if ((needs_value && in_pattern) || (is_constant && !meaning.choices))
            assume(e, index, format(e, "(not %s)", open));
        else if (needs_value || (!real && meaning.traps))
            util_text_printf(in_pattern ? &e->pattern_traps : &e->result_traps, " %s", open);
        if (!real && in_pattern)
            util_text_printf(&e->pattern_open, " %s", open);
        if (!real)
            value = format(e, "(ite %s %s %s)", open,
                           expand(e, index, meaning.choices ? meaning.choices : "%k"), value);
    }
    define(e, 'n', index, sort_of(e, index), value);
}

/* A fact is anything that is true of the variable, and an undefined one has none. */
static void define_fact(encoder *e, unsigned index)
{
    static const char *const claims[][2] = {
        {"(= (bvand %a FACT) %[0])", "%[0]"},
        {"(= (bvand %a FACT) FACT)", "%[0]"},
        {"(bvule FACT %a)", "%[0]"},
        {"(bvuge FACT %a)", "%[-1]"},
        {"(=> FACT (or (= %a %[0]) (= %a %[-1])))", "false"},
        {"true", "false"},
        {"(<= FACT %a)", NULL},
        {"(>= FACT %a)", NULL},
        {"true", NULL},
    };
    const rules_node *nodes = e->rule->nodes, *node = &nodes[index];
    unsigned variable = nodes[node->args[0]].args[0], first = 0;
    if (node->op == ARITH_BIT_SIZE) {
        define(e, 'n', index, sort_of(e, index),
               number(e, type_of(e, index), rules_type_bits(type_of(e, node->args[0]))));
        return;
    }
    while (nodes[first].op != node->op || nodes[nodes[first].args[0]].args[0] != variable)
        first++;
    if (first != index) {
        define(e, 'n', index, sort_of(e, index), term(e, 'n', first));
        return;
    }
    const char *const *claim = claims[node->op - ARITH_KNOWN_ZEROS];
    PRINT(e, "(declare-const n%u %s)\n", index, sort_of(e, index));
    PRINT(e, "(assert (let ((FACT n%u)) %s))\n", index, expand(e, index, claim[0]));
    if (node->op == ARITH_USED_ONCE)
        return;
    if (prove_repeats_variable(e->rule, variable) && !claim[1])
        PRINT(e, "(assert (not open_%u))\n", variable);
    else if (prove_repeats_variable(e->rule, variable))
        PRINT(e, "(assert (=> open_%u (= n%u %s)))\n", variable, index, expand(e, index, claim[1]));
}

static unsigned find_op(const encoder *e, arith_op op)
{
    for (unsigned i = 0; i <= e->rule->condition; i++) {
        if (e->rule->nodes[i].op == op)
            return i;
    }
    return NO_NODE;
}

/* Any answer may be the true one, and `agreement` says what each permits. */
static void define_uses(encoder *e, unsigned index)
{
    unsigned first = find_op(e, e->rule->nodes[index].op);
    if (first == index)
        PRINT(e, "(declare-const n%u %s)\n", index, sort_of(e, index));
    else
        define(e, 'n', index, sort_of(e, index), term(e, 'n', first));
}

/* Small numbers, those next to the largest, and floats with a few digits. */
static void assert_simple(encoder *e, unsigned index, const char *name)
{
    if (type_of(e, index) == RULES_INT32)
        PRINT(e,
              "(assert (or (bvule (bvadd %s #x00000008) #x00000028) "
              "(bvule (bvadd %s #x80000001) #x00000001)))\n",
              name, name);
    else if (type_of(e, index) == RULES_FLOAT32 && !e->over_reals)
        PRINT(e,
              "(assert (let ((size (bvand %s #x7fffffff))) (and (= ((_ extract 20 0) size) (_ bv0 "
              "21)) "
              "(or (= size #x00000000) (bvuge size #x7f800000) "
              "(bvult (bvsub size #x3f000000) #x02800000)))))\n",
              name);
}

static void declare_variable(encoder *e, unsigned index, unsigned variable)
{
    const prove_instance *instance = e->instance;
    PRINT(e, "(declare-const x%u %s)\n", variable, shown_sort(e, index));
    if (instance->restriction != PROVE_ANY_VALUE && instance->restricted_variable == variable)
        PRINT(e, "(assert (%s x%u %s))\n", instance->restriction == PROVE_EXACTLY ? "=" : "bvuge",
              variable, literal(e, type_of(e, index), instance->value));
    if (instance->wants_simple_values)
        assert_simple(e, index, format(e, "x%u", variable));
}

static void define_variable(encoder *e, unsigned index)
{
    unsigned variable = e->rule->nodes[index].args[0], first = 0;
    while (e->rule->nodes[first].op != ARITH_VARIABLE || e->rule->nodes[first].args[0] != variable)
        first++;
    bool repeats = prove_repeats_variable(e->rule, variable);
    if (first == index) {
        declare_variable(e, index, variable);
        if (repeats) {
            PRINT(e, "(declare-const open_%u Bool)\n", variable);
            util_text_printf(&e->pattern_open, " open_%u", variable);
        }
    }
    const char *value = repeats ? format(e, "(ite open_%u k%u x%u)", variable, index, variable)
                                : format(e, "x%u", variable);
    define(e, 'n', index, sort_of(e, index), from_shown(e, index, value));
    if (is_ieee(e, index))
        define(e, 'b', index, shown_sort(e, index), value);
}

static void define_option(encoder *e, unsigned index)
{
    int length, other_length;
    const char *name = rules_node_name(e->rule, &e->rule->nodes[index], &length);
    PRINT(e, "(declare-const n%u Bool)\n", index);
    for (unsigned i = 0; i < index; i++) {
        if (e->rule->nodes[i].op != ARITH_OPTION)
            continue;
        const char *other = rules_node_name(e->rule, &e->rule->nodes[i], &other_length);
        if (other_length == length && memcmp(name, other, (size_t)length) == 0)
            PRINT(e, "(assert (= n%u n%u))\n", index, i);
    }
}

/* Arithmetic may give any NaN. The pattern's can always be the same as one of the result's. */
static const char *bits_of_arithmetic(encoder *e, unsigned index)
{
    rules_type type = type_of(e, index);
    bool in_pattern = index <= e->rule->pattern, varies = in_pattern && e->arguments.chars.count;
    const char *value = term(e, 'n', index), *sort = shown_sort(e, index);
    PRINT(e, "(declare-fun bits%u (%s) %s)\n", index, varies ? sort_of(e, index) : "", sort);
    const char *bits = varies ? format(e, "(bits%u %s)", index, value) : format(e, "bits%u", index);
    assume(e, index, format(e, "(= %s %s)", from_shown(e, index, bits), value));
    if (!e->has_common_nan[type])
        PRINT(e, "(declare-const nan%u %s)\n", type, sort);
    e->has_common_nan[type] = true;
    if (in_pattern || !e->result_has_common_nan[type])
        assume(e, index, format(e, "(=> (fp.isNaN %s) (= %s nan%u))", value, bits, type));
    e->result_has_common_nan[type] |= !in_pattern;
    return bits;
}

static void define_bits(encoder *e, unsigned index)
{
    const rules_node *node = &e->rule->nodes[index];
    rules_type type = type_of(e, index);
    const char *bits = NULL, *pinned = "true";
    if (node->op == ARITH_LITERAL) {
        bits = literal(e, rules_twin_type(type), rules_literal(node, type));
    } else if (node->op == ARITH_AS_FLOAT) {
        bits = term(e, 'n', node->args[0]);
    } else if (node->op == ARITH_BCSEL) {
        const char *condition = term(e, 'n', node->args[0]);
        bits = format(e, "(ite %s %s %s)", condition, term(e, 'b', node->args[1]),
                      term(e, 'b', node->args[2]));
        pinned = format(e, "(ite %s %s %s)", condition, term(e, 'p', node->args[1]),
                        term(e, 'p', node->args[2]));
    } else if (node->op != ARITH_VARIABLE) {
        bits = bits_of_arithmetic(e, index);
        pinned = "false";
    }
    if (bits)
        define(e, 'b', index, shown_sort(e, index), bits);
    define(e, 'p', index, "Bool", pinned);
}

static void define_node(encoder *e, unsigned index)
{
    const rules_node *node = &e->rule->nodes[index];
    if (index > e->rule->pattern && has_choice(e->instance, index))
        PRINT(e, "(declare-const k%u %s)\n", index, shown_sort(e, index));
    if (node->op == ARITH_VARIABLE)
        define_variable(e, index);
    else if (node->op == ARITH_LITERAL)
        define(e, 'n', index, sort_of(e, index),
               literal(e, type_of(e, index), rules_literal(node, type_of(e, index))));
    else if (node->op == ARITH_OPTION)
        define_option(e, index);
    else if (arith_ops[node->op].flags & ARITH_FACT)
        define_fact(e, index);
    else if (arith_is(node->op, ARITH_USES))
        define_uses(e, index);
    else
        define_operation(e, index);
    if (e->needs_bits[index])
        define_bits(e, index);
    if (index <= e->rule->pattern && (node->flags & RULES_REQUIRED))
        assume(e, index, term(e, 'n', index));
    if (index <= e->rule->pattern && e->is_read[index] && is_ieee(e, index)) {
        if (e->rule->needs & RULES_NNAN)
            assume(e, index, format(e, "(not (fp.isNaN %s))", term(e, 'n', index)));
        if (e->rule->needs & RULES_NINF)
            assume(e, index, format(e, "(not (fp.isInfinite %s))", term(e, 'n', index)));
    }
}

/* Questions */

/* Whether even a NaN's bits must stay. */
static bool only_moves_bits(const encoder *e, unsigned index)
{
    arith_op op = e->rule->nodes[index].op;
    return is_ieee(e, index) && (op == ARITH_AS_FLOAT || op == ARITH_BCSEL || op >= ARITH_VARIABLE);
}

/* A NaN in a lane that a move drops does no harm, so a rule may not assume that there is none. */
static void find_read_nodes(encoder *e)
{
    for (unsigned lane = 0; lane < prove_count_roots(e->instance); lane++) {
        e->is_read[prove_root(e->instance, false, lane)] = true;
        e->is_read[prove_root(e->instance, true, lane)] = true;
    }
    for (unsigned i = e->rule->result + 1u; i--;) {
        const rules_node *node = &e->rule->nodes[i];
        for (unsigned arg = 0; e->is_read[i] && arg < count_operands(node); arg++)
            e->is_read[node->args[arg]] = true;
    }
}

static void find_needed_bits(encoder *e)
{
    const rules_rule *rule = e->rule;
    for (unsigned lane = 0; lane < prove_count_roots(e->instance); lane++) {
        unsigned root = prove_root(e->instance, false, lane);
        if (only_moves_bits(e, root))
            e->needs_bits[root] = e->needs_bits[prove_root(e->instance, true, lane)] = true;
    }
    for (unsigned i = rule->condition + 1u; !e->over_reals && i--;) {
        const rules_node *node = &rule->nodes[i];
        if (node->op == ARITH_AS_INT)
            e->needs_bits[node->args[0]] = true;
        if (node->op == ARITH_BCSEL && e->needs_bits[i])
            e->needs_bits[node->args[1]] = e->needs_bits[node->args[2]] = true;
    }
}

static const char *is_zero(const encoder *e, unsigned index)
{
    if (is_ieee(e, index))
        return format(e, "(fp.isZero %s)", term(e, 'n', index));
    return format(e, "(= %s %s)", term(e, 'n', index), number(e, type_of(e, index), 0));
}

/* That uses of this kind cannot tell the two values apart, or NULL if only equality will do. */
static const char *alike_to(const encoder *e, arith_op uses, unsigned pattern, unsigned result)
{
    const char *before = term(e, 'n', pattern), *after = term(e, 'n', result);
    rules_type type = type_of(e, pattern);
    if (uses == ARITH_USED_BITS)
        return format(e, "(= (bvand %s n%u) (bvand %s n%u))", before, find_op(e, uses), after,
                      find_op(e, uses));
    if (uses == ARITH_ONLY_ZERO_TESTED && !is_ieee(e, pattern))
        return format(e, "(= %s %s)", is_zero(e, pattern), is_zero(e, result));
    /* Ordered and unordered tests differ on a NaN. */
    if (uses == ARITH_ONLY_ZERO_TESTED)
        return format(e, "(and (= %s %s) (= (fp.isNaN %s) (fp.isNaN %s)))", is_zero(e, pattern),
                      is_zero(e, result), before, after);
    if (uses == ARITH_ONLY_AS_FLOAT && type >= RULES_INT16 && type <= RULES_INT64) {
        const char *cast = to_float(e, "to_fp", rules_twin_type(type));
        return format(e, "(= (%s %s) (%s %s))", cast, before, cast, after);
    }
    if (!is_ieee(e, pattern) || (uses != ARITH_ONLY_AS_FLOAT && uses != ARITH_ONLY_COMPARED))
        return NULL;
    return uses == ARITH_ONLY_AS_FLOAT
               ? format(e, "(= %s %s)", before, after)
               : format(e, "(or (= %s %s) (fp.eq %s %s))", before, after, before, after);
}

static const char *lane_agreement(const encoder *e, unsigned pattern, unsigned result)
{
    const char *equal = format(e, "(= %s %s)", term(e, 'n', pattern), term(e, 'n', result));
    if (only_moves_bits(e, pattern))
        equal = format(e, "(and %s (=> %s (= %s %s)))", equal, term(e, 'p', pattern),
                       term(e, 'b', pattern), term(e, 'b', result));
    if (is_ieee(e, pattern) && (e->rule->needs & RULES_NSZ))
        equal = format(e, "(or %s (and %s %s))", equal, is_zero(e, pattern), is_zero(e, result));
    for (arith_op uses = ARITH_USED_BITS; arith_is(uses, ARITH_USES); uses++) {
        unsigned answer = find_op(e, uses);
        const char *alike = answer == NO_NODE ? NULL : alike_to(e, uses, pattern, result);
        if (alike && uses != ARITH_USED_BITS)
            alike = format(e, "(and n%u %s)", answer, alike);
        equal = alike ? format(e, "(or %s %s)", equal, alike) : equal;
    }
    return equal;
}

static const char *agreement(const encoder *e)
{
    const char *all = NULL;
    for (unsigned lane = 0; lane < prove_count_roots(e->instance); lane++) {
        const char *one = lane_agreement(e, prove_root(e->instance, false, lane),
                                         prove_root(e->instance, true, lane));
        all = all ? format(e, "(and %s %s)", all, one) : one;
    }
    return all;
}

/* A name for the node's value in the sort that a model shows. */
static const char *show(encoder *e, unsigned index, const char *name)
{
    PRINT(e, "(declare-const %s %s)\n", name, shown_sort(e, index));
    if (e->needs_bits[index])
        return format(e, "(= %s %s)", name, term(e, 'b', index));
    return format(e, "(= %s %s)", from_shown(e, index, name), term(e, 'n', index));
}

/* The node of the result that has the same operation, or variable, as one of the pattern, and as
 * many like it behind it. So where both end alike, each lane meets its own. */
static unsigned twin_of(const encoder *e, unsigned index)
{
    const rules_node *nodes = e->rule->nodes, *own = &nodes[index];
    unsigned twins[PROVE_MAX_NODES], count = 0, behind = 0;
    for (unsigned i = e->rule->result; i > index; i--) {
        if (nodes[i].op != own->op || type_of(e, i) != type_of(e, index) ||
            (own->op == ARITH_VARIABLE && nodes[i].args[0] != own->args[0]))
            continue;
        if (i > e->rule->pattern)
            twins[count++] = i;
        else
            behind++;
    }
    return count ? twins[behind % count] : NO_NODE;
}

/* Asserts the claim with each choice of the pattern set to the value of `model`, or of its twin, or
 * to a constant of its own where the types differ or there is no model. */
static void assert_under(encoder *e, const char *claim, unsigned model)
{
    const char *name = format(e, "guess%u", model);
    if (model < NO_NODE)
        PRINT(e, "(assert %s)\n", show(e, model, name));
    util_text bindings = {.arena = e->out.arena};
    for (unsigned i = 0; i <= e->rule->pattern; i++) {
        if (!has_choice(e->instance, i))
            continue;
        unsigned source = model == TWIN_NODE ? twin_of(e, i) : model;
        bool fits = source != NO_NODE && type_of(e, i) == type_of(e, source);
        if (fits && model == TWIN_NODE) {
            name = format(e, "twin%u", i);
            PRINT(e, "(assert %s)\n", show(e, source, name));
        }
        util_text_printf(&bindings, "(k%u %s)", i, fits ? name : format(e, "free%u", i));
    }
    if (bindings.chars.count)
        claim = format(e, "(let (%s) %s)", bindings.chars.data, claim);
    PRINT(e, "(assert %s)\n", claim);
}

/* A rule that is spelled out has too many nodes to try each. */
static void assert_guesses(encoder *e, const char *differs)
{
    const prove_instance *instance = e->instance;
    if (instance->num_roots && e->arguments.chars.count)
        assert_under(e, differs, TWIN_NODE);
    for (unsigned model = e->rule->pattern + 1u; model <= e->rule->result; model++) {
        bool is_useful = false;
        if (instance->num_roots && !memchr(instance->roots[1], (int)model, instance->num_roots))
            continue;
        for (unsigned i = 0; i <= e->rule->pattern; i++)
            is_useful |= has_choice(e->instance, i) && type_of(e, i) == type_of(e, model);
        if (is_useful)
            assert_under(e, differs, model);
    }
}

static void ask(encoder *e, prove_question question)
{
    const rules_rule *rule = e->rule;
    if (rule->condition != rule->result)
        PRINT(e, "(assert n%u)\n", rule->condition);
    const char *assumed = format(e, "(and true true%s)", util_text_string(&e->assumed));
    if (question == PROVE_APPLIES) {
        assert_under(e, assumed, NO_NODE);
        return;
    }
    PRINT(e, "(define-fun result_traps () Bool (or false false%s))\n",
          util_text_string(&e->result_traps));
    const char *differs =
        format(e, "(and %s (or (not %s) (and result_traps (not (or false false%s)))))", assumed,
               agreement(e), util_text_string(&e->pattern_traps));
    assert_under(e, differs, NO_NODE);
    if (question == PROVE_DETERMINED)
        assert_under(e, format(e, "(not (or false false%s))", util_text_string(&e->pattern_open)),
                     NO_NODE);
    else
        assert_guesses(e, differs);
    if (question == PROVE_QUANTIFIED)
        PRINT(e, "(assert (forall (%s) %s))\n", e->parameters.chars.data, differs);
    for (unsigned i = 0; question >= PROVE_DETERMINED && i < prove_count_roots(e->instance); i++) {
        assert_under(e, show(e, prove_root(e->instance, false, i), format(e, "shown_pattern%u", i)),
                     NO_NODE);
        PRINT(e, "(assert %s)\n",
              show(e, prove_root(e->instance, true, i), format(e, "shown_result%u", i)));
    }
}

const char *prove_encode(util_arena *arena, const prove_instance *instance, prove_question question)
{
    const util_text empty = {.arena = arena};
    const rules_rule *rule = instance->rule;
    encoder e = {.instance = instance,
                 .rule = rule,
                 .over_reals = rule->needs & RULES_REAL,
                 .symmetric_only = question == PROVE_SYMMETRIC};
    e.out = e.parameters = e.arguments = e.assumed = empty;
    e.pattern_open = e.pattern_traps = e.result_traps = empty;
    PRINT(&e, "(set-logic ALL)\n");
    if (e.over_reals)
        PRINT(&e, "(declare-fun root (Real) Real)\n(declare-fun power (Real Real) Real)\n"
                  "(declare-fun binary_log (Real) Real)\n"
                  "(declare-fun power_of_two (Real) Real)\n(declare-fun in_range (Real) Bool)\n");
    for (unsigned i = 0; i <= rule->pattern; i++) {
        if (!has_choice(instance, i))
            continue;
        util_text_printf(&e.parameters, "(k%u %s)", i, shown_sort(&e, i));
        util_text_printf(&e.arguments, " k%u", i);
        PRINT(&e, "(declare-const free%u %s)\n", i, shown_sort(&e, i));
    }
    find_read_nodes(&e);
    find_needed_bits(&e);
    for (unsigned i = 0; i <= rule->condition; i++)
        define_node(&e, i);
    ask(&e, question);
    return e.out.chars.data;
}
