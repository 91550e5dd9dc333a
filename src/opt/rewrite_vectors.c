/* Matches and builds the rules that mix lanes.
 *
 * SPIR-V has many ways to spell one move of lanes, so a pattern's moves are held against where each
 * lane comes from. A scalar that no instruction extracts yet is extracted if the result needs it.
 */
#include "opt/algebra.h"
#include "opt/lanes.h"

/* A value, a scalar that stands for a vector of itself, or one lane of a vector. */
typedef struct operand {
    ir_inst *value;
    uint8_t lanes, index; /* the index is OPT_WHOLE unless it is a lane */
} operand;

/* That a lane of a node must come from a given place. */
typedef struct demand {
    uint8_t node, index;
    opt_lane source;
} demand;

typedef struct attempt {
    const opt_builder *b;
    opt_rewrite *rewrite;
    const rules_node *nodes;
    operand variables[RULES_MAX_VARIABLES];
    demand demands[RULES_MAX_NODES * RULES_MAX_LANES];
    unsigned num_demands;
} attempt;

static ir_inst *behind_cast(const ir_module *m, ir_inst *value)
{
    return rules_is_sign_cast(m, value) ? ir_arg(m, value, 0) : value;
}

static operand whole(ir_inst *value)
{
    return (operand){value, value->type->lanes, OPT_WHOLE};
}

static operand scalar_of(const attempt *a, opt_lane lane)
{
    return lane.vector ? (operand){lane.vector, 1, (uint8_t)lane.index}
                       : whole(behind_cast(a->b->m, lane.scalar));
}

static opt_lane trace(const attempt *a, operand x, unsigned lane)
{
    lane = x.index != OPT_WHOLE ? x.index : x.value->type->lanes > 1 ? lane : 0;
    return opt_trace_lane(a->b->opt, x.value, lane);
}

static bool is_defined(opt_lane lane)
{
    return lane.vector || lane.scalar;
}

static bool same_lane(const attempt *a, opt_lane x, opt_lane y)
{
    uint64_t first, second;
    if (!is_defined(x) || !is_defined(y))
        return false;
    operand one = scalar_of(a, x), other = scalar_of(a, y);
    if (ir_const_scalar(one.value, &first) && ir_const_scalar(other.value, &second))
        return first == second;
    return one.value == other.value && one.index == other.index;
}

static bool fits_shape(const attempt *a, unsigned index, operand x)
{
    const rules_rule *rule = a->rewrite->rule;
    uint8_t *lanes = &a->rewrite->lanes[rule->shapes[index].leader];
    if (x.lanes > RULES_MAX_LANES || !(rule->shapes[index].lanes >> x.lanes & 1) ||
        (*lanes && *lanes != x.lanes))
        return false;
    *lanes = x.lanes;
    return rules_bind_type(rule, &a->nodes[index], x.value->type, &a->rewrite->match);
}

static bool is_literal(const attempt *a, const rules_node *node, ir_inst *value)
{
    uint64_t bits;
    return ir_const_splat(a->b->m, value, &bits) &&
           bits == rules_literal(node, rules_type_of(value->type));
}

static bool fits_variable(attempt *a, const rules_node *node, operand x)
{
    operand *bound = &a->variables[node->args[0]];
    uint64_t lanes[IR_MAX_LANES];
    if (!bound->value) {
        *bound = x;
        return !(node->flags & RULES_CONSTANT) ||
               (x.index == OPT_WHOLE && ir_const_lanes(a->b->m, x.value, lanes));
    }
    bool is_same = bound->value == x.value && bound->index == x.index;
    for (unsigned i = 0; !is_same && i < x.lanes; i++) {
        if (!same_lane(a, trace(a, *bound, i), trace(a, x, i)))
            return false;
    }
    return true;
}

/* RULES_MAX_NODES bounds the recursion. */
static bool fits(attempt *a, unsigned index, operand x, bool root_swapped);

static bool fits_lane(attempt *a, unsigned index, opt_lane lane)
{
    return is_defined(lane) && fits(a, index, scalar_of(a, lane), false);
}

/* A variable may be bound elsewhere to a vector that itself only moves lanes, so these wait. A lane
 * that a move repeats is asked for once, so that no node is matched twice. */
static bool demand_lane(attempt *a, unsigned node, unsigned index, opt_lane source)
{
    for (unsigned i = 0; i < a->num_demands; i++) {
        if (a->demands[i].node == node && a->demands[i].index == index)
            return same_lane(a, a->demands[i].source, source);
    }
    a->demands[a->num_demands++] = (demand){(uint8_t)node, (uint8_t)index, source};
    return is_defined(source);
}

static bool meets(attempt *a, demand d)
{
    const rules_node *node = &a->nodes[d.node];
    const operand *bound = node->op == ARITH_VARIABLE ? &a->variables[node->args[0]] : NULL;
    if (a->rewrite->rule->shapes[d.node].lanes == 1u << 1)
        return fits_lane(a, d.node, d.source);
    if (node->op == ARITH_LITERAL)
        return !d.source.vector && is_literal(a, node, d.source.scalar);
    if (bound && bound->value)
        return d.index < bound->lanes && same_lane(a, trace(a, *bound, d.index), d.source);
    if (!d.source.vector || d.source.index != d.index)
        return false;
    const ir_inst *met = bound ? NULL : a->rewrite->match.values[d.node];
    ir_inst *vector = behind_cast(a->b->m, d.source.vector);
    return met ? met == vector : fits(a, d.node, whole(vector), false);
}

static bool fits_move(attempt *a, const rules_node *node, operand x)
{
    const rules_node *index = &a->nodes[node->args[1]];
    opt_lane first = trace(a, x, 0);
    if (node->op == ARITH_LANE && index->op == ARITH_LITERAL)
        return demand_lane(a, node->args[0], (unsigned)index->value, first);
    if (node->op == ARITH_LANE)
        return first.vector &&
               fits(a, node->args[1], whole(ir_const_uint(a->b->m, first.index)), false) &&
               demand_lane(a, node->args[0], first.index, first);
    for (unsigned i = 0; i < x.lanes; i++) {
        opt_lane lane = trace(a, x, i);
        unsigned pick = rules_pick(node, i), side = (pick & RULES_PICK_SECOND) != 0;
        bool is_met = pick ? demand_lane(a, node->args[side], pick & RULES_PICK_LANE, lane)
                      : node->op != ARITH_SPLAT ? fits_lane(a, node->args[i], lane)
                      : i                       ? same_lane(a, first, lane)
                                                : fits_lane(a, node->args[0], lane);
        /* The trace ends at once where the root takes a column of a matrix. */
        if (!is_met || lane.vector == a->rewrite->match.values[a->rewrite->rule->pattern])
            return false;
    }
    return true;
}

static bool view_of(const ir_module *m, const ir_inst *inst, arith_op op, rules_view *view)
{
    if (!arith_is(op, ARITH_VECTOR))
        return rules_view_of(m, inst, view) && view->op == op;
    if (inst->op != arith_ops[op].opcode || inst->num_args != arith_ops[op].num_operands)
        return false;
    for (unsigned i = 0; i < inst->num_args; i++)
        view->operands[i] = behind_cast(m, ir_arg(m, inst, i));
    return true;
}

static bool fits_operation(attempt *a, unsigned index, operand x, bool swapped)
{
    const rules_node *node = &a->nodes[index];
    const arith_op_info *info = &arith_ops[node->op];
    rules_view view;
    if (x.lanes != x.value->type->lanes || !view_of(a->b->m, x.value, node->op, &view))
        return false;
    if (index != a->rewrite->rule->pattern)
        swapped = rules_next_swap(&a->rewrite->match.swaps, node->op);
    for (unsigned i = 0; i < info->num_operands; i++) {
        operand arg = whole(view.operands[i < 2 ? i ^ swapped : i]);
        if (!(info->flags & ARITH_VECTOR) && info->signature[i + 1] != 'n' && arg.lanes == 1)
            arg.lanes = x.lanes;
        if (!fits(a, node->args[i], arg, false))
            return false;
    }
    return true;
}

static bool fits(attempt *a, unsigned index, operand x, bool root_swapped)
{
    const rules_rule *rule = a->rewrite->rule;
    const rules_node *node = &a->nodes[index];
    ir_inst **values = a->rewrite->match.values;
    if (!fits_shape(a, index, x))
        return false;
    values[index] = x.value;
    if (node->op == ARITH_LITERAL)
        return is_literal(a, node, x.value);
    if (node->op == ARITH_VARIABLE)
        return fits_variable(a, node, x);
    if (index != rule->pattern &&
        ((x.value->flags & (IR_DECORATED | IR_NON_UNIFORM)) ||
         ((node->flags & RULES_ONCE) &&
          !rules_is_used_once(x.value, values[rule->pattern], a->b->block))))
        return false;
    return arith_is(node->op, ARITH_MOVES) ? fits_move(a, node, x)
                                           : fits_operation(a, index, x, root_swapped);
}

/* For the lanes that the result takes by a variable. */
static bool has_every_lane(const attempt *a)
{
    const rules_rule *rule = a->rewrite->rule;
    for (unsigned i = rule->pattern + 1u; i <= rule->result; i++) {
        const rules_node *node = &a->nodes[i], *index = &a->nodes[node->args[1]];
        uint64_t lane;
        if (node->op == ARITH_LANE && index->op == ARITH_VARIABLE &&
            !(ir_const_scalar(a->variables[index->args[0]].value, &lane) &&
              lane < a->rewrite->lanes[node->args[0]]))
            return false;
    }
    return true;
}

static bool fits_pattern(attempt *a, ir_inst *root, bool swapped)
{
    opt_rewrite *rewrite = a->rewrite;
    const rules_rule *rule = rewrite->rule;
    rewrite->match = (rules_match){.swaps.chosen = rewrite->match.swaps.chosen};
    memset(rewrite->lanes, 0, sizeof rewrite->lanes);
    memset(a->variables, 0, sizeof a->variables);
    a->num_demands = 0;
    if (!fits(a, rule->pattern, whole(root), swapped))
        return false;
    for (unsigned i = 0; i < a->num_demands; i++) {
        if (!meets(a, a->demands[i]))
            return false;
    }
    for (unsigned i = 0; i <= rule->condition; i++) {
        unsigned known = rewrite->lanes[rule->shapes[i].leader];
        rewrite->lanes[i] =
            (uint8_t)(known ? known : (unsigned)util_trailing_zeros32(rule->shapes[i].lanes));
    }
    for (unsigned i = 0; i < RULES_MAX_VARIABLES; i++) {
        rewrite->match.variables[i] = a->variables[i].value;
        rewrite->indices[i] = a->variables[i].index;
    }
    return has_every_lane(a);
}

bool opt_match_vectors(const opt_builder *b, opt_rewrite *rewrite, ir_inst *root, bool swapped,
                       bool again)
{
    attempt a; /* large, and filled only as far as the rule needs */
    a.b = b;
    a.rewrite = rewrite;
    a.nodes = rewrite->rule->nodes;
    rules_swaps *swaps = &rewrite->match.swaps;
    if (!again)
        swaps->chosen = 0;
    else if (!rules_backtrack(swaps))
        return false;
    while (!fits_pattern(&a, root, swapped)) {
        if (!rules_backtrack(swaps))
            return false;
    }
    return true;
}

ir_inst *opt_build_variable(opt_builder *b, const opt_rewrite *rewrite, unsigned index)
{
    unsigned variable = rewrite->rule->nodes[index].args[0], lanes = rewrite->lanes[index];
    ir_inst *value = rewrite->match.variables[variable];
    if (rewrite->indices[variable] != OPT_WHOLE)
        return opt_build_extract(b, value, rewrite->indices[variable]);
    if (value->type->lanes == lanes)
        return value;
    return opt_build(b, OP_CompositeConstruct, ir_type_with_lanes(b->m, value->type, lanes), lanes,
                     (ir_inst *[]){value, value, value, value});
}

static ir_inst *build_move(opt_builder *b, const opt_rewrite *rewrite, unsigned index)
{
    const rules_node *node = &rewrite->rule->nodes[index];
    ir_type *type = rewrite->types[index];
    ir_inst *args[ARITH_MAX_OPERANDS] = {0};
    uint64_t taken = 0;
    if (node->op == ARITH_LANE)
        ir_const_scalar(rewrite->values[node->args[1]], &taken);
    for (unsigned i = 0; i < (node->op == ARITH_LANE ? 1 : arith_ops[node->op].num_operands); i++) {
        ir_inst *arg = rewrite->values[node->args[i]];
        args[i] = opt_build_cast(b, ir_type_with_lanes(b->m, type, arg->type->lanes), arg);
    }
    opt_lane lanes[RULES_MAX_LANES];
    for (unsigned i = 0; i < type->lanes; i++) {
        unsigned pick = rules_pick(node, i);
        ir_inst *from = args[pick                      ? (pick & RULES_PICK_SECOND) != 0
                             : node->op == ARITH_SPLAT ? 0
                                                       : i];
        lanes[i] = opt_trace_lane(b->opt, from, pick ? pick & RULES_PICK_LANE : (uint32_t)taken);
    }
    return opt_gather(b, type, lanes);
}

ir_inst *opt_build_vector_op(opt_builder *b, const opt_rewrite *rewrite, unsigned index)
{
    const rules_node *node = &rewrite->rule->nodes[index];
    const arith_op_info *info = &arith_ops[node->op];
    if (info->flags & ARITH_MOVES)
        return build_move(b, rewrite, index);
    ir_inst *args[ARITH_MAX_OPERANDS];
    for (unsigned i = 0; i < info->num_operands; i++)
        args[i] = rewrite->values[node->args[i]];
    return opt_build(b, info->opcode, rewrite->types[index], info->num_operands, args);
}
