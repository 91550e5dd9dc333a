/* Type inference: nodes that must have one type are joined into a slot, which keeps the set of
 * types that all of them allow. The rule then stands for each choice of a type for each slot. */
#include "rules/syntax.h"

typedef struct inference {
    const rules_lexer *lexer;
    rules_draft *draft;
    uint8_t leader[RULES_MAX_NODES];
    uint8_t types[RULES_MAX_NODES]; /* by leader */
} inference;

static unsigned find(const inference *in, unsigned node)
{
    while (in->leader[node] != node)
        node = in->leader[node];
    return node;
}

static const char *describe(unsigned types)
{
    static const char *const singles[] = {
        "a bool",           "an 8-bit integer", "a 16-bit integer", "a 32-bit integer",
        "a 64-bit integer", "a 16-bit float",   "a 32-bit float",   "a 64-bit float"};
    if (!(types & (types - 1)))
        return singles[util_trailing_zeros32(types)];
    if ((types & RULES_INTS) == RULES_INTS || types == RULES_FLOATS)
        return types & RULES_INTS ? "an integer" : "a float";
    return types & RULES_INTS ? "an integer of another width" : "a float of another width";
}

static void restrict_to(inference *in, unsigned node, unsigned types)
{
    uint8_t *own = &in->types[find(in, node)];
    if (!(*own & types))
        rules_syntax_error(in->lexer, in->draft->places[node], "this is %s, but must be %s",
                           describe(*own), describe(types));
    *own &= types;
}

/* An error points at `node`. The earlier leader stays, so a leader is the first of its slot. */
static void join(inference *in, unsigned node, unsigned other)
{
    unsigned a = find(in, node), b = find(in, other);
    restrict_to(in, node, in->types[b]);
    in->types[b] = in->types[a];
    in->leader[UTIL_MAX(a, b)] = (uint8_t)UTIL_MIN(a, b);
}

static unsigned letter_types(char letter)
{
    switch (letter) {
    case 'a': return RULES_BOOLS | RULES_INTS | RULES_FLOATS;
    case 'b': return RULES_BOOLS;
    case 'x': return RULES_BOOLS | RULES_INTS;
    case 'w': return 1 << RULES_INT32;
    case 'h': return 1 << RULES_FLOAT16 | 1 << RULES_FLOAT32;
    case 'f':
    case 'F': return RULES_FLOATS;
    default: return RULES_INTS;
    }
}

static void constrain(inference *in, unsigned index)
{
    const rules_node *nodes = in->draft->nodes, *node = &nodes[index];
    if (node->op == ARITH_VARIABLE) {
        for (unsigned i = 0; i < index; i++) {
            if (nodes[i].op == ARITH_VARIABLE && nodes[i].args[0] == node->args[0])
                join(in, index, i);
        }
    }
    const char *signature = arith_ops[node->op].signature;
    unsigned shared = RULES_MAX_NODES;
    for (unsigned i = 0; signature[i]; i++) {
        unsigned member = i ? node->args[i - 1] : index;
        /* Only instructions are held to 32 bits. */
        bool any_width = signature[i] == 'w' && (node->flags & RULES_CONSTANT);
        restrict_to(in, member, any_width ? RULES_INTS : letter_types(signature[i]));
        if (strchr("bIFn", signature[i]))
            continue;
        if (shared != RULES_MAX_NODES)
            join(in, member, shared);
        shared = member;
    }
}

static bool is_bitcast(const rules_node *node)
{
    return node->op == ARITH_AS_INT || node->op == ARITH_AS_FLOAT;
}

/* A bitcast's integer side, or its float side. */
static unsigned side_of(const rules_node *nodes, unsigned index, bool float_side)
{
    return (nodes[index].op == ARITH_AS_FLOAT) == float_side ? index : nodes[index].args[0];
}

static void tie_bitcasts(inference *in)
{
    const rules_node *nodes = in->draft->nodes;
    unsigned count = in->draft->num_nodes;
    /* Each round carries a width across at least one more bitcast. */
    for (unsigned round = 0; round < count; round++) {
        for (unsigned i = 0; i < count; i++) {
            if (!is_bitcast(&nodes[i]))
                continue;
            unsigned integer = side_of(nodes, i, false), real = side_of(nodes, i, true);
            restrict_to(in, integer, in->types[find(in, real)] >> 3);
            restrict_to(in, real, (unsigned)in->types[find(in, integer)] << 3);
            for (unsigned j = 0; j < i; j++) {
                if (is_bitcast(&nodes[j]) &&
                    (find(in, integer) == find(in, side_of(nodes, j, false)) ||
                     find(in, real) == find(in, side_of(nodes, j, true)))) {
                    join(in, integer, side_of(nodes, j, false));
                    join(in, real, side_of(nodes, j, true));
                }
            }
        }
    }
}

/* A literal such as 1 is a float only if nothing else will do. SPIR-V's exclusive or of bools is
 * their inequality. */
static void settle(inference *in, unsigned index)
{
    rules_node *node = &in->draft->nodes[index];
    uint8_t *types = &in->types[find(in, index)];
    if (node->op == ARITH_IXOR && *types == RULES_BOOLS)
        node->op = ARITH_INE;
    else if (node->op == ARITH_IXOR)
        *types &= RULES_INTS;
    if (node->op != ARITH_LITERAL)
        return;
    if (*types & ~RULES_FLOATS) {
        *types &= ~RULES_FLOATS;
        return;
    }
    node->value = in->draft->as_double[index];
    arith_float_status narrow[2] = {{0}};
    node->half = (uint16_t)arith_float_convert(&narrow[0], 16, 64, node->value);
    node->single = (uint32_t)arith_float_convert(&narrow[1], 32, 64, node->value);
    for (unsigned i = 0; i < 2; i++) {
        if (narrow[i].overflow || (narrow[i].denormal && narrow[i].inexact))
            restrict_to(in, index, RULES_FLOATS & ~(1u << (RULES_FLOAT16 + i)));
    }
}

static void assign_slots(inference *in)
{
    rules_draft *draft = in->draft;
    rules_rule *rule = &draft->rule;
    for (unsigned i = 0; i < draft->num_nodes; i++) {
        unsigned leader = find(in, i), slot = 0;
        if (leader != i) {
            draft->nodes[i].slot = draft->nodes[leader].slot;
            continue;
        }
        /* Slots of one and the same type need not be told apart. */
        bool is_fixed = !(in->types[i] & (in->types[i] - 1));
        while (slot < rule->num_slots && !(is_fixed && rule->types[slot] == in->types[i]))
            slot++;
        if (slot == RULES_MAX_SLOTS)
            rules_syntax_error(in->lexer, draft->places[i], "the rule has too many separate types");
        if (slot == rule->num_slots) {
            rule->types[slot] = in->types[i];
            rule->twins[rule->num_slots++] = (uint8_t)slot;
        }
        draft->nodes[i].slot = (uint8_t)slot;
    }
    for (unsigned i = 0; i < draft->num_nodes; i++) {
        if (is_bitcast(&draft->nodes[i])) {
            uint8_t own = draft->nodes[i].slot, other = draft->nodes[draft->nodes[i].args[0]].slot;
            rule->twins[own] = other;
            rule->twins[other] = own;
        }
    }
}

static bool is_tied_to_pattern(const inference *in, unsigned leader)
{
    const rules_draft *draft = in->draft;
    bool tied = leader <= draft->rule.pattern;
    for (unsigned i = 0; i < draft->num_nodes; i++) {
        if (is_bitcast(&draft->nodes[i])) {
            unsigned a = find(in, i), b = find(in, draft->nodes[i].args[0]);
            tied |= UTIL_MAX(a, b) == leader && UTIL_MIN(a, b) <= draft->rule.pattern;
        }
    }
    return tied;
}

/* What the pattern does not decide, such as the type of a shift's literal count, has 32 bits. */
static void choose_defaults(inference *in)
{
    for (unsigned i = in->draft->rule.pattern + 1u; i < in->draft->num_nodes; i++) {
        unsigned types = in->types[i];
        if (find(in, i) != i || !(types & (types - 1)) || is_tied_to_pattern(in, i))
            continue;
        arith_op op = in->draft->nodes[i].op;
        if (op != ARITH_LITERAL && op != ARITH_BIT_SIZE)
            rules_syntax_error(in->lexer, in->draft->places[i],
                               "nothing decides this width; write one, as in %s@32",
                               arith_ops[op].name);
        unsigned usual = types & (1 << RULES_INT32 | 1 << RULES_FLOAT32);
        in->types[i] = (uint8_t)(usual ? usual & -usual : types & -types);
        tie_bitcasts(in);
    }
}

void rules_infer(const rules_lexer *lexer, rules_draft *draft)
{
    inference in = {.lexer = lexer, .draft = draft};
    for (unsigned i = 0; i < draft->num_nodes; i++) {
        if (!draft->types[i])
            rules_syntax_error(lexer, draft->places[i], "this cannot have the type asked of it");
        in.leader[i] = (uint8_t)i;
        in.types[i] = draft->types[i];
    }
    for (unsigned i = 0; i < draft->num_nodes; i++)
        constrain(&in, i);
    join(&in, draft->rule.result, draft->rule.pattern);
    tie_bitcasts(&in);
    for (unsigned i = 0; i < draft->num_nodes; i++)
        settle(&in, i);
    tie_bitcasts(&in);
    choose_defaults(&in);
    assign_slots(&in);
}
