/* Spells a rule that mixes lanes out in scalars, by the definitions of GLSL.std.450. */
#include "prove/encode.h"

#define UNSPELLED PROVE_MAX_NODES

typedef struct speller {
    const prove_instance *instance;
    const rules_node *nodes;
    prove_detail detail;
    rules_node *out;
    unsigned count;
    bool is_too_large;
    uint8_t spelled[RULES_MAX_NODES][RULES_MAX_LANES];
} speller;

static unsigned lanes_at(const prove_instance *instance, unsigned index)
{
    return instance->lanes[instance->rule->shapes[index].leader];
}

static bool is_index(const rules_rule *rule, unsigned index)
{
    return rule->nodes[index].op == ARITH_LANE &&
           rule->nodes[rule->nodes[index].args[1]].op == ARITH_VARIABLE;
}

static uint8_t *index_at(prove_instance *instance, unsigned index)
{
    const rules_node *nodes = instance->rule->nodes;
    return &instance->indices[nodes[nodes[index].args[1]].args[0]];
}

void prove_first_lanes(prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    for (unsigned i = 0; rule->shapes && i <= rule->condition; i++)
        instance->lanes[i] = (uint8_t)util_trailing_zeros32(rule->shapes[i].lanes);
}

/* The matcher gives up on an index that one of its vectors lacks. */
static bool next_indices(prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    for (unsigned variable = 0; variable < RULES_MAX_VARIABLES; variable++) {
        uint8_t *index = &instance->indices[variable];
        unsigned limit = RULES_MAX_LANES + 1;
        for (unsigned i = 0; i <= rule->result; i++) {
            if (is_index(rule, i) && index_at(instance, i) == index)
                limit = UTIL_MIN(limit, lanes_at(instance, rule->nodes[i].args[0]));
        }
        if (limit <= RULES_MAX_LANES && ++*index < limit)
            return true;
        *index = 0;
    }
    return false;
}

bool prove_next_lanes(prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    if (!rule->shapes)
        return false;
    if (next_indices(instance))
        return true;
    for (unsigned i = 0; i <= rule->pattern; i++) {
        unsigned allowed = rule->shapes[i].lanes;
        unsigned more = allowed & ~((2u << instance->lanes[i]) - 1);
        if (rule->shapes[i].leader != i)
            continue;
        instance->lanes[i] = (uint8_t)util_trailing_zeros32(more ? more : allowed);
        if (more)
            return true;
    }
    return false;
}

/* Scalars. A node's slot is its type. */

static unsigned add(speller *s, rules_node node)
{
    s->is_too_large |= s->count == PROVE_MAX_NODES;
    s->count -= s->count == PROVE_MAX_NODES;
    s->out[s->count] = node;
    return s->count++;
}

static unsigned convert(speller *s, arith_op op, rules_type type, unsigned a)
{
    return add(s, (rules_node){.op = (uint8_t)op, .slot = (uint8_t)type, .args = {(uint8_t)a}});
}

static unsigned apply(speller *s, arith_op op, unsigned a, unsigned b)
{
    unsigned node = convert(s, op, s->out[a].slot, a);
    s->out[node].args[1] = (uint8_t)b;
    return node;
}

static unsigned number(speller *s, rules_type type, int value)
{
    uint64_t bits = (uint64_t)value;
    if (rules_is_float(type))
        bits = arith_float_from_integer(&(arith_float_status){0}, rules_type_bits(type), value < 0,
                                        (uint64_t)(value < 0 ? -value : value));
    return add(s, (rules_node){.op = ARITH_LITERAL,
                               .slot = (uint8_t)type,
                               .flags = RULES_CONSTANT,
                               .half = (uint16_t)bits,
                               .single = (uint32_t)bits,
                               .value = bits});
}

static unsigned with_number(speller *s, arith_op op, unsigned a, int value)
{
    return apply(s, op, a, number(s, s->out[a].slot, value));
}

/* Geometry */

static unsigned dot(speller *s, const uint8_t *a, const uint8_t *b, unsigned lanes)
{
    unsigned sum = apply(s, ARITH_FMUL, a[0], b[0]);
    for (unsigned i = 1; i < lanes; i++)
        sum = apply(s, ARITH_FADD, sum, apply(s, ARITH_FMUL, a[i], b[i]));
    return sum;
}

static unsigned length(speller *s, const uint8_t *v, unsigned lanes)
{
    return apply(s, ARITH_FSQRT, dot(s, v, v, lanes), 0);
}

static void spell_geometry(speller *s, arith_op op, const uint8_t *a, const uint8_t *b,
                           unsigned lanes, uint8_t *out)
{
    unsigned factor;
    uint8_t difference[RULES_MAX_LANES] = {0};
    switch (op) {
    case ARITH_FDOT: out[0] = (uint8_t)dot(s, a, b, lanes); break;
    case ARITH_FLENGTH: out[0] = (uint8_t)length(s, a, lanes); break;
    case ARITH_FDISTANCE:
        for (unsigned i = 0; i < lanes; i++)
            difference[i] = (uint8_t)apply(s, ARITH_FSUB, a[i], b[i]);
        out[0] = (uint8_t)length(s, difference, lanes);
        break;
    case ARITH_FNORMALIZE:
        factor = length(s, a, lanes);
        for (unsigned i = 0; i < lanes; i++)
            out[i] = (uint8_t)apply(s, ARITH_FDIV, a[i], factor);
        break;
    case ARITH_FCROSS:
        for (unsigned i = 0; i < 3; i++) {
            factor = apply(s, ARITH_FMUL, a[(i + 1) % 3], b[(i + 2) % 3]);
            out[i] = (uint8_t)apply(s, ARITH_FSUB, factor,
                                    apply(s, ARITH_FMUL, b[(i + 1) % 3], a[(i + 2) % 3]));
        }
        break;
    default:
        factor = with_number(s, ARITH_FMUL, dot(s, b, a, lanes), 2);
        for (unsigned i = 0; i < lanes; i++)
            out[i] = (uint8_t)apply(s, ARITH_FSUB, a[i], apply(s, ARITH_FMUL, factor, b[i]));
    }
}

/* An unknown function of every operand's lanes, and another for each lane of the result. */
static unsigned opaque_lane(speller *s, const rules_node *node, unsigned lane, unsigned lanes)
{
    unsigned chain = number(s, s->instance->types[node->slot], (int)(lane + 4 * lanes));
    for (unsigned i = 0; i < arith_ops[node->op].num_operands * lanes; i++)
        chain = apply(s, node->op, chain, s->spelled[node->args[i / lanes]][i % lanes]);
    return chain;
}

/* Packing. The first lane is the least significant. */

static bool is_signed_packing(arith_op op)
{
    return op == ARITH_PACK_SNORM_2X16 || op == ARITH_UNPACK_SNORM_2X16 ||
           op == ARITH_PACK_SNORM_4X8 || op == ARITH_UNPACK_SNORM_4X8;
}

static int packing_scale(arith_op op, rules_type field)
{
    return (int)util_mask(rules_type_bits(field) - is_signed_packing(op));
}

static unsigned compare(speller *s, arith_op op, unsigned a, unsigned b)
{
    unsigned node = apply(s, op, a, b);
    s->out[node].slot = RULES_BOOL;
    return node;
}

/* The limit where the comparison with it holds, and else the value. */
static unsigned limit_to(speller *s, unsigned value, int limit, bool is_upper)
{
    unsigned bound = number(s, RULES_FLOAT32, limit);
    unsigned is_beyond = compare(s, ARITH_FGE, is_upper ? value : bound, is_upper ? bound : value);
    return add(s, (rules_node){.op = ARITH_BCSEL,
                               .slot = RULES_FLOAT32,
                               .args = {(uint8_t)is_beyond, (uint8_t)bound, (uint8_t)value}});
}

static unsigned to_field(speller *s, arith_op op, rules_type field, unsigned value)
{
    if (!arith_computes_on_floats(op))
        return value;
    if (op == ARITH_PACK_HALF_2X16)
        return convert(s, ARITH_AS_INT, field, convert(s, ARITH_F2F, RULES_FLOAT16, value));
    if (s->detail == PROVE_ROUGHLY) {
        value = limit_to(s, limit_to(s, value, -is_signed_packing(op), false), 1, true);
        return apply(s, op, number(s, field, 0), value);
    }
    unsigned high = number(s, RULES_FLOAT32, 1);
    value = with_number(s, ARITH_FCLAMP, value, -is_signed_packing(op));
    s->out[value].args[2] = (uint8_t)high;
    value = apply(s, ARITH_FROUND, with_number(s, ARITH_FMUL, value, packing_scale(op, field)), 0);
    return convert(s, is_signed_packing(op) ? ARITH_F2I : ARITH_F2U, field, value);
}

static unsigned from_field(speller *s, arith_op op, rules_type field, unsigned value)
{
    if (!arith_computes_on_floats(op))
        return value;
    if (op == ARITH_UNPACK_HALF_2X16)
        return convert(s, ARITH_F2F, RULES_FLOAT32,
                       convert(s, ARITH_AS_FLOAT, RULES_FLOAT16, value));
    value = convert(s, is_signed_packing(op) ? ARITH_I2F : ARITH_U2F, RULES_FLOAT32, value);
    value = with_number(s, ARITH_FDIV, value, packing_scale(op, field));
    return is_signed_packing(op) ? with_number(s, ARITH_FMAX, value, -1) : value;
}

static rules_type field_of(rules_type whole, unsigned lanes)
{
    return (rules_type)(whole - lanes / 2);
}

static unsigned pack(speller *s, arith_op op, rules_type whole, const uint8_t *v, unsigned lanes)
{
    rules_type field = field_of(whole, lanes);
    unsigned bits = 0;
    for (unsigned i = 0; i < lanes; i++) {
        unsigned part = convert(s, ARITH_U2U, whole, to_field(s, op, field, v[i]));
        bits = i ? apply(s, ARITH_IOR, bits,
                         with_number(s, ARITH_ISHL, part, (int)(i * rules_type_bits(field))))
                 : part;
    }
    return bits;
}

static void unpack(speller *s, arith_op op, unsigned bits, unsigned lanes, uint8_t *out)
{
    rules_type field = field_of(s->out[bits].slot, lanes);
    for (unsigned i = 0; i < lanes; i++) {
        unsigned part = with_number(s, ARITH_USHR, bits, (int)(i * rules_type_bits(field)));
        out[i] = (uint8_t)from_field(s, op, field, convert(s, ARITH_U2U, field, part));
    }
}

/* Nodes. RULES_MAX_NODES bounds the recursion. */

static unsigned spell(speller *s, unsigned index, unsigned lane);

static unsigned copy(speller *s, unsigned index, unsigned lane)
{
    rules_node node = s->nodes[index];
    const arith_op_info *info = &arith_ops[node.op];
    for (unsigned i = 0; i < info->num_operands; i++)
        node.args[i] = (uint8_t)spell(s, node.args[i], info->signature[i + 1] == 'n' ? 0 : lane);
    if (node.op == ARITH_VARIABLE && lanes_at(s->instance, index) > 1) {
        node.args[0] += (uint8_t)(lane * RULES_MAX_VARIABLES);
        node.args[1] = (uint8_t)(lane + 1);
    }
    node.slot = s->instance->types[node.slot];
    return add(s, node);
}

static unsigned spell_move(speller *s, const rules_node *node, unsigned lane)
{
    const rules_node *index = &s->nodes[node->args[1]];
    unsigned pick = rules_pick(node, lane);
    switch (node->op) {
    case ARITH_LANE:
        spell(s, node->args[1], 0);
        return spell(s, node->args[0],
                     index->op == ARITH_LITERAL ? (unsigned)index->value
                                                : s->instance->indices[index->args[0]]);
    case ARITH_SWIZZLE:
    case ARITH_SHUFFLE:
        return spell(s, node->args[(pick & RULES_PICK_SECOND) != 0], pick & RULES_PICK_LANE);
    default: return spell(s, node->args[node->op == ARITH_SPLAT ? 0 : lane], 0);
    }
}

static void spell_vector_op(speller *s, unsigned index)
{
    const rules_node *node = &s->nodes[index];
    unsigned lanes = lanes_at(s->instance, node->args[0]), results = lanes_at(s->instance, index);
    for (unsigned i = 0; i < arith_ops[node->op].num_operands * lanes; i++)
        s->spelled[node->args[i / lanes]][i % lanes] =
            (uint8_t)spell(s, node->args[i / lanes], i % lanes);
    const uint8_t *a = s->spelled[node->args[0]];
    uint8_t *out = s->spelled[index];
    if (node->op == ARITH_BANY || node->op == ARITH_BALL) {
        out[0] = a[0];
        for (unsigned i = 1; i < lanes; i++)
            out[0] = (uint8_t)apply(s, node->op == ARITH_BANY ? ARITH_IOR : ARITH_IAND, *out, a[i]);
    } else if (!arith_is(node->op, ARITH_ESTIMATED) && results == 1) {
        out[0] = (uint8_t)pack(s, node->op, s->instance->types[node->slot], a, lanes);
    } else if (!arith_is(node->op, ARITH_ESTIMATED)) {
        unpack(s, node->op, a[0], results, out);
    } else if (s->detail != PROVE_TO_SAMPLE && !(s->instance->rule->needs & RULES_REAL)) {
        for (unsigned i = 0; i < results; i++)
            out[i] = (uint8_t)opaque_lane(s, node, i, lanes);
    } else {
        spell_geometry(s, node->op, a, s->spelled[node->args[1]], lanes, out);
    }
}

/* An operation computes all its lanes, since even one that nothing reads may divide by zero. A
 * variable has only those that are read. */
static unsigned spell(speller *s, unsigned index, unsigned lane)
{
    const rules_node *node = &s->nodes[index];
    uint8_t *out = s->spelled[index];
    if (node->op > ARITH_VARIABLE || arith_is(node->op, ARITH_USES))
        lane = 0;
    if (out[lane] != UNSPELLED)
        return out[lane];
    if (node->op >= ARITH_VARIABLE || arith_is(node->op, ARITH_USES)) {
        out[lane] = (uint8_t)copy(s, index, lane);
    } else if (arith_is(node->op, ARITH_VECTOR) && !arith_is(node->op, ARITH_MOVES)) {
        spell_vector_op(s, index);
    } else {
        for (unsigned i = 0; i < lanes_at(s->instance, index); i++)
            out[i] = (uint8_t)(arith_is(node->op, ARITH_MOVES) ? spell_move(s, node, i)
                                                               : copy(s, index, i));
    }
    return out[lane];
}

static void require(speller *s, rules_rule *rule, unsigned condition)
{
    if (rule->condition != rule->result)
        condition = apply(s, ARITH_IAND, rule->condition, condition);
    rule->condition = (uint8_t)condition;
}

static void spell_conditions(speller *s, rules_rule *rule)
{
    const rules_rule *given = s->instance->rule;
    for (unsigned i = 0; i <= given->condition; i++) {
        const rules_node *node = &s->nodes[i];
        for (unsigned lane = 0; (node->flags & RULES_REQUIRED) && lane < lanes_at(s->instance, i);
             lane++)
            require(s, rule, spell(s, i, lane));
        if (is_index(given, i) && s->spelled[node->args[1]][0] != UNSPELLED) {
            unsigned lane = s->instance->indices[s->nodes[node->args[1]].args[0]];
            unsigned index = copy(s, node->args[1], 0);
            require(s, rule, compare(s, ARITH_IEQ, index, number(s, RULES_INT32, (int)lane)));
        }
    }
}

/* Solvers do not find for themselves that a direction has length 1. This is said among the
 * pattern's nodes, as those depend on its choices, which a condition cannot name. */
static void spell_unit_lengths(speller *s)
{
    const rules_rule *given = s->instance->rule;
    for (unsigned i = 0; i < given->pattern; i++) {
        if (s->nodes[i].op != ARITH_FNORMALIZE || s->spelled[i][0] == UNSPELLED)
            continue;
        unsigned square = dot(s, s->spelled[i], s->spelled[i], lanes_at(s->instance, i));
        unsigned is_one = compare(s, ARITH_FEQ, square, number(s, s->out[square].slot, 1));
        s->out[is_one].flags |= RULES_REQUIRED;
    }
}

prove_instance prove_spell_out(util_arena *arena, const prove_instance *instance,
                               prove_detail detail)
{
    const rules_rule *given = instance->rule;
    if (!given->shapes)
        return *instance;
    rules_rule *rule = UTIL_NEW(arena, rules_rule, 1);
    speller s = {.instance = instance,
                 .nodes = given->nodes,
                 .detail = detail,
                 .out = UTIL_NEW(arena, rules_node, PROVE_MAX_NODES)};
    memset(s.spelled, UNSPELLED, sizeof s.spelled);
    prove_instance scalar = {.num_roots = (uint8_t)lanes_at(instance, given->pattern)};
    for (unsigned type = 0; type < RULES_TYPE_COUNT; type++)
        scalar.types[type] = (uint8_t)type;
    *rule = (rules_rule){.text = given->text, .nodes = s.out, .needs = given->needs};
    for (unsigned i = 0; i < scalar.num_roots; i++)
        scalar.roots[0][i] = (uint8_t)spell(&s, given->pattern, i);
    if ((given->needs & RULES_REAL) && detail != PROVE_TO_SAMPLE)
        spell_unit_lengths(&s);
    rule->pattern = (uint8_t)(s.count - 1);
    for (unsigned i = 0; i < scalar.num_roots; i++)
        scalar.roots[1][i] = (uint8_t)spell(&s, given->result, i);
    rule->condition = rule->result = (uint8_t)(s.count - 1);
    spell_conditions(&s, rule);
    scalar.rule = s.is_too_large ? NULL : rule;
    return scalar;
}
