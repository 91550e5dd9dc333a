/* Type inference: nodes that must have one type are joined into a slot, which keeps the set of
 * types that all of them allow. The rule then stands for each choice of a type for each slot.
 * Numbers of lanes are inferred in the same way. */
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
    if ((types & RULES_INTS) && (types & RULES_FLOATS))
        return "a number of another width";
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
    case '1': return 1 << RULES_INT8;
    case '2': return 1 << RULES_INT16;
    case '4':
    case 'w': return 1 << RULES_INT32;
    case '8': return 1 << RULES_INT64;
    case 's': return 1 << RULES_FLOAT32;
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
    if (node->op == ARITH_USED_BITS)
        join(in, index, in->draft->rule.pattern);
    const char *signature = arith_ops[node->op].signature;
    unsigned shared = RULES_MAX_NODES;
    for (unsigned i = 0; signature[i]; i++) {
        unsigned member = i ? node->args[i - 1] : index;
        /* Only instructions are held to 32 bits. */
        bool any_width = signature[i] == 'w' && (node->flags & RULES_CONSTANT);
        restrict_to(in, member, any_width ? RULES_INTS : letter_types(signature[i]));
        if (strchr("bIFns1248", signature[i]))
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

/* Lanes */

#define ANY_LANES 0x1eu
#define SCALAR 2u

static const char *describe_lanes(unsigned lanes)
{
    static const char *const exactly[] = {"a scalar", "a vector of 2 lanes", "a vector of 3 lanes",
                                          "a vector of 4 lanes"};
    if (!(lanes & (lanes - 1)))
        return exactly[util_trailing_zeros32(lanes) - 1];
    return lanes & 4 ? "a vector" : "a vector of 3 or 4 lanes";
}

static rules_shape *shape_of(rules_draft *draft, unsigned node)
{
    while (draft->shapes[node].leader != node)
        node = draft->shapes[node].leader;
    return &draft->shapes[node];
}

static void restrict_lanes(const inference *in, unsigned node, unsigned lanes)
{
    rules_shape *own = shape_of(in->draft, node);
    if (!(own->lanes & lanes))
        rules_syntax_error(in->lexer, in->draft->places[node], "this is %s, but must be %s%s",
                           describe_lanes(own->lanes), describe_lanes(lanes),
                           own->lanes == SCALAR ? "; (splat x) makes one of a scalar" : "");
    own->lanes &= lanes;
}

static void join_lanes(const inference *in, unsigned node, unsigned other)
{
    rules_shape *a = shape_of(in->draft, node), *b = shape_of(in->draft, other);
    restrict_lanes(in, node, b->lanes);
    b->lanes = a->lanes;
    a->leader = b->leader = UTIL_MIN(a->leader, b->leader);
}

/* The vectors that have this lane. */
static unsigned lanes_beyond(unsigned lane)
{
    return ANY_LANES & ~((2u << UTIL_MAX(lane, 1u)) - 1);
}

/* An operand of a shuffle that gives only its first lane is a scalar. */
static void constrain_picks(const inference *in, unsigned index)
{
    const rules_node *node = &in->draft->nodes[index];
    unsigned count = 0, highest[2] = {0};
    for (unsigned pick; (pick = rules_pick(node, count)) != 0; count++) {
        unsigned *own = &highest[(pick & RULES_PICK_SECOND) != 0];
        *own = UTIL_MAX(*own, pick & RULES_PICK_LANE);
    }
    restrict_lanes(in, index, 1u << count);
    for (unsigned i = 0; i < arith_ops[node->op].num_operands; i++)
        restrict_lanes(in, node->args[i],
                       node->op == ARITH_SHUFFLE && !highest[i] ? SCALAR
                                                                : lanes_beyond(highest[i]));
}

static void constrain_vector_op(const inference *in, unsigned index)
{
    static const char signatures[][ARITH_MAX_OPERANDS + 2] = {
#define X(id, name, signature, opcode, flags, lanes) lanes,
        ARITH_VECTOR_OPS(X)
#undef X
    };
    const rules_node *nodes = in->draft->nodes, *node = &nodes[index];
    const char *signature = signatures[node->op - ARITH_FIRST_VECTOR];
    if (signature[0] == '*') {
        constrain_picks(in, index);
        return;
    }
    for (unsigned i = 0, shared = RULES_MAX_NODES; signature[i]; i++) {
        unsigned member = i ? node->args[i - 1] : index;
        if (signature[i] != 'u' && signature[i] != 'v') {
            restrict_lanes(in, member, 1u << (signature[i] - '0'));
            continue;
        }
        restrict_lanes(in, member, signature[i] == 'u' ? ANY_LANES : lanes_beyond(0));
        if (shared != RULES_MAX_NODES)
            join_lanes(in, member, shared);
        shared = member;
    }
    if (node->op == ARITH_LANE && nodes[node->args[1]].op == ARITH_LITERAL)
        restrict_lanes(in, node->args[0], lanes_beyond((unsigned)nodes[node->args[1]].value));
}

static void constrain_lanes(const inference *in, unsigned index)
{
    const rules_node *nodes = in->draft->nodes, *node = &nodes[index];
    const arith_op_info *info = &arith_ops[node->op];
    for (unsigned i = 0; node->op == ARITH_VARIABLE && i < index; i++) {
        if (nodes[i].op == ARITH_VARIABLE && nodes[i].args[0] == node->args[0])
            join_lanes(in, index, i);
    }
    if (info->flags & ARITH_VECTOR) {
        constrain_vector_op(in, index);
        return;
    }
    /* Each condition has lanes of its own. */
    for (unsigned i = 0; i < info->num_operands; i++) {
        if (info->signature[i + 1] == 'n')
            restrict_lanes(in, node->args[i], SCALAR);
        else if (!(nodes[node->args[i]].flags & RULES_REQUIRED))
            join_lanes(in, node->args[i], index);
    }
}

/* Literals alone have as few lanes as they may. */
static void settle_lanes(const inference *in, unsigned leader)
{
    const rules_draft *draft = in->draft;
    rules_shape *shape = &in->draft->shapes[leader];
    for (unsigned i = leader; i <= draft->rule.result; i++) {
        const rules_node *node = &draft->nodes[i];
        if (draft->shapes[i].leader != leader || node->op == ARITH_LITERAL ||
            (i > draft->rule.pattern && (node->flags & RULES_CONSTANT)))
            continue;
        if (i > draft->rule.pattern && (shape->lanes & (shape->lanes - 1)))
            rules_syntax_error(in->lexer, draft->places[i],
                               "nothing decides how many lanes this has; write vec2, vec3 or vec4");
        return;
    }
    shape->lanes &= (uint8_t)-shape->lanes;
}

static void infer_lanes(const inference *in)
{
    rules_draft *draft = in->draft;
    for (unsigned i = 0; i < draft->num_nodes; i++)
        draft->shapes[i] = (rules_shape){(uint8_t)i, ANY_LANES};
    for (unsigned i = 0; i < draft->num_nodes; i++)
        constrain_lanes(in, i);
    join_lanes(in, draft->rule.result, draft->rule.pattern);
    for (unsigned i = 0; i < draft->num_nodes; i++)
        draft->shapes[i].leader = shape_of(draft, i)->leader;
    for (unsigned i = 0; i < draft->num_nodes; i++) {
        if (draft->shapes[i].leader == i)
            settle_lanes(in, i);
        draft->shapes[i] = draft->shapes[draft->shapes[i].leader];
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
    if (draft->mixes_lanes)
        infer_lanes(&in);
}
