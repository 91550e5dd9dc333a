/* From a pattern that fits to the rule's result: conditions, float permissions, types, building. */
#include "opt/algebra.h"
#include "opt/translators.h"
#include "opt/uses.h"

_Static_assert((int)RULES_NNAN == IR_ALLOW_NNAN && (int)RULES_NSZ == IR_ALLOW_NSZ &&
                   (int)RULES_RECIP == IR_ALLOW_RECIP && (int)RULES_REASSOC == IR_ALLOW_REASSOC &&
                   (int)RULES_TRANSFORM == IR_ALLOW_TRANSFORM,
               "a rule's needs are compared with what an instruction allows");

#define STRICT_FLAGS (IR_NO_CONTRACTION | IR_EXACT | IR_KEEPS_NAN)
#define FAST_MATH_FLAGS (IR_FAST_MATH | IR_DENIED)

typedef struct plan {
    opt_builder *b;
    opt_rewrite *rewrite;
    const rules_rule *rule;
    const rules_match *match;
    rules_binding binding;
    uint8_t shapes[RULES_MAX_NODES]; /* lanes of the result's nodes */
} plan;

static void resolve_types(plan *p)
{
    const rules_rule *rule = p->rule;
    for (unsigned slot = 0; slot < rule->num_slots; slot++) {
        const ir_type *own = p->match->types[slot], *twin = p->match->types[rule->twins[slot]];
        p->binding.types[slot] =
            (uint8_t)(own    ? rules_type_of(own)
                      : twin ? rules_twin_type(rules_type_of(twin))
                             : (rules_type)util_trailing_zeros32(rule->types[slot]));
    }
}

/* Floats */

/* Such a constant need not fit the 16 bits of a relaxed integer, as in (x >> 10) >> 10. */
static bool computes_integer(const plan *p)
{
    for (unsigned i = p->rule->pattern + 1u; i < p->rule->result; i++) {
        const rules_node *node = &p->rule->nodes[i];
        if (node->op < ARITH_VARIABLE && (node->flags & RULES_CONSTANT) &&
            (RULES_INTS >> p->binding.types[node->slot] & 1))
            return true;
    }
    return false;
}

/* The new instructions are as strict as the strictest that they replace. */
static bool merge_flags(plan *p)
{
    const rules_rule *rule = p->rule;
    uint32_t strict = 0, fast_math = 0, relaxed = IR_RELAXED;
    bool has_float = false, has_number = false;
    for (unsigned i = 0; i <= rule->pattern; i++) {
        const rules_node *node = &rule->nodes[i];
        if (node->op >= ARITH_VARIABLE || (arith_is(node->op, ARITH_MOVES) && i != rule->pattern))
            continue;
        const ir_inst *inst = p->match->values[i];
        rules_type type = p->binding.types[node->slot],
                   from = p->binding.types[rule->nodes[node->args[0]].slot];
        strict |= inst->flags & STRICT_FLAGS;
        if (type != RULES_BOOL || from != RULES_BOOL) {
            relaxed &= inst->flags;
            has_number = true;
        }
        if (!rules_is_float(type) && !rules_is_float(from))
            continue;
        if (rule->needs && (rule->needs & ~ir_float_allows(p->b->m, inst)))
            return false;
        if (has_float && fast_math != (inst->flags & FAST_MATH_FLAGS) &&
            rules_is_instruction(&rule->nodes[rule->result]))
            return false;
        fast_math = inst->flags & FAST_MATH_FLAGS;
        has_float = true;
    }
    if (relaxed && (!has_number || computes_integer(p)))
        relaxed = 0;
    p->rewrite->flags = strict | fast_math | relaxed;
    return true;
}

/* Constants */

static bool read_constants(plan *p)
{
    for (unsigned i = 0; i < p->rule->pattern; i++) {
        const rules_node *node = &p->rule->nodes[i];
        if (node->op != ARITH_VARIABLE || !(node->flags & RULES_CONSTANT))
            continue;
        const ir_inst *value = p->match->variables[node->args[0]];
        uint64_t *lanes = p->binding.variables[node->args[0]];
        unsigned count = value->type->lanes;
        ir_const_lanes(p->b->m, value, lanes);
        /* Constants of different lengths are worked out side by side. */
        for (; p->rule->shapes && count < RULES_MAX_LANES; count++)
            lanes[count] = lanes[0];
        if (!rules_bind_constant(&p->binding, node, count))
            return false;
    }
    return true;
}

static bool ask(void *user, arith_op question, unsigned variable, arith_facts *facts)
{
    const plan *p = user;
    const ir_inst *value = p->match->variables[variable];
    const ir_inst *root = p->match->values[p->rule->pattern];
    if (arith_is(question, ARITH_USES))
        return opt_ask_uses(p->b->uses, root, question, &facts->known.ones);
    if (question == ARITH_USED_ONCE)
        return rules_is_used_once(value, root, p->b->block);
    if (question == ARITH_DEFINED)
        return opt_is_defined(p->b->m, value);
    if (arith_is(question, ARITH_REAL_BOUND)) {
        bool is_upper = question == ARITH_FUPPER_BOUND;
        return opt_float_bound(p->b->m, value, is_upper,
                               is_upper ? &facts->range.high : &facts->range.low);
    }
    p->rewrite->pass = question == ARITH_IS_MASK ? OPT_BOOLEANNESS : OPT_KNOWN_BITS;
    if (!opt_enabled(p->b->opt, p->rewrite->pass))
        return false;
    *facts = opt_facts_of(p->b, value);
    return true;
}

/* Lanes and types of the result */

/* The fewest lanes that each node can have. */
static void find_least_lanes(plan *p)
{
    for (unsigned i = p->rule->pattern + 1u; i <= p->rule->result; i++) {
        const rules_node *node = &p->rule->nodes[i];
        unsigned lanes = 1;
        if (node->flags & RULES_CONSTANT) {
            for (unsigned lane = 1; lane < p->binding.lanes; lane++)
                lanes = p->binding.constants[i][lane] != p->binding.constants[i][0]
                            ? p->binding.lanes
                            : lanes;
        } else if (node->op == ARITH_VARIABLE) {
            lanes = p->match->variables[node->args[0]]->type->lanes;
        }
        for (unsigned arg = 0; rules_is_instruction(node) && arg < arith_ops[node->op].num_operands;
             arg++)
            lanes = UTIL_MAX(lanes, p->shapes[node->args[arg]]);
        p->shapes[i] = (uint8_t)lanes;
    }
}

/* The few places where SPIR-V takes a scalar beside vectors. */
static bool stays_scalar(const plan *p, const rules_node *node, unsigned arg)
{
    if (arith_ops[node->op].signature[arg + 1] == 'n')
        return true;
    if (p->shapes[node->args[arg]] != 1)
        return false;
    if (node->op == ARITH_BCSEL)
        return arg == 0 && p->b->m->version >= SPV_VERSION(1, 4);
    return node->op == ARITH_FMUL && p->shapes[node->args[!arg]] != 1;
}

static bool can_compute_on(const ir_module *m, rules_type type)
{
    switch (type) {
    case RULES_INT8: return ir_has_capability(m, SPV_Capability_Int8);
    case RULES_INT16: return ir_has_capability(m, SPV_Capability_Int16);
    case RULES_INT64: return ir_has_capability(m, SPV_Capability_Int64);
    case RULES_FLOAT16: return ir_has_capability(m, SPV_Capability_Float16);
    case RULES_FLOAT64: return ir_has_capability(m, SPV_Capability_Float64);
    default: return true;
    }
}

/* `like` gives the signedness, and is NULL where any will do. */
static bool set_type(plan *p, unsigned index, unsigned lanes, ir_type *like)
{
    const rules_node *node = &p->rule->nodes[index];
    rules_type wanted = p->binding.types[node->slot];
    ir_module *m = p->b->m;
    bool is_leaf = node->op == ARITH_VARIABLE && !(node->flags & RULES_CONSTANT);
    if (p->rule->shapes)
        lanes = p->rewrite->lanes[index];
    else if (is_leaf ? p->shapes[index] != lanes : p->shapes[index] > lanes)
        return false;
    if (!can_compute_on(m, wanted))
        return false;
    like = like ? like : p->match->types[node->slot];
    if (!like || (rules_is_instruction(node) && (arith_ops[node->op].flags & ARITH_UNSIGNED))) {
        ir_scalar_kind kind = rules_is_float(wanted) ? IR_FLOAT : wanted ? IR_INT : IR_BOOL;
        like =
            wanted ? ir_type_scalar(m, kind, rules_type_bits(wanted), false) : ir_type_bool(m, 1);
    }
    p->rewrite->types[index] = like->lanes == lanes ? like : ir_type_with_lanes(m, like, lanes);
    return true;
}

static bool takes_result_type(const arith_op_info *info, unsigned arg)
{
    return (info->flags & ARITH_ONE_TYPE) && info->signature[arg + 1] == info->signature[0];
}

static bool choose_types(plan *p)
{
    const rules_rule *rule = p->rule;
    ir_type **types = p->rewrite->types, *root = p->match->values[rule->pattern]->type;
    for (unsigned i = rule->pattern + 1u; i <= rule->result; i++)
        types[i] = NULL;
    find_least_lanes(p);
    /* One factor of OpVectorTimesScalar may be all that is left. */
    const rules_node *result = &rule->nodes[rule->result];
    bool is_splat = result->op == ARITH_VARIABLE && !(result->flags & RULES_CONSTANT) &&
                    p->shapes[rule->result] == 1;
    if (!set_type(p, rule->result, is_splat ? 1 : root->lanes, root))
        return false;
    for (unsigned i = rule->result; i > rule->pattern; i--) {
        const rules_node *node = &rule->nodes[i];
        const arith_op_info *info = &arith_ops[node->op];
        for (unsigned arg = 0; rules_is_instruction(node) && arg < info->num_operands; arg++) {
            if (!set_type(p, node->args[arg], stays_scalar(p, node, arg) ? 1 : types[i]->lanes,
                          takes_result_type(info, arg) ? types[i] : NULL))
                return false;
        }
    }
    return true;
}

static void make_leaves(plan *p)
{
    for (unsigned i = p->rule->pattern + 1u; i <= p->rule->result; i++) {
        const rules_node *node = &p->rule->nodes[i];
        ir_type *type = p->rewrite->types[i];
        if (!type || rules_is_instruction(node))
            continue;
        if (!(node->flags & RULES_CONSTANT))
            p->rewrite->values[i] = p->match->variables[node->args[0]];
        else if (p->shapes[i] == 1)
            p->rewrite->values[i] = ir_const(p->b->m, type, p->binding.constants[i][0]);
        else
            p->rewrite->values[i] = ir_const_vector(p->b->m, type, p->binding.constants[i]);
    }
}

/* Translators */

static bool is_mistranslated(const plan *p, const rules_node *node)
{
    if (arith_is(node->op, ARITH_UNORDERED)) /* naga makes every comparison ordered */
        return true;
    return p->b->opt->options->fits_essl_100 && arith_is(node->op, ARITH_NOT_ESSL_100) &&
           p->binding.types[node->slot] != RULES_BOOL;
}

/* A built-in rule brings in no operation that a translator would not take. */
static bool suits_translators(const plan *p)
{
    const rules_rule *rule = p->rule;
    if (p->rewrite->index >= rules_builtin.num_rules || !opt_suits_translators(p->b->opt->options))
        return true;
    for (unsigned i = rule->pattern + 1u; i <= rule->result; i++) {
        const rules_node *node = &rule->nodes[i];
        bool is_new = rules_is_instruction(node) && is_mistranslated(p, node);
        for (unsigned old = 0; is_new && old <= rule->pattern; old++)
            is_new = rule->nodes[old].op != node->op;
        if (is_new)
            return false;
    }
    return true;
}

bool opt_plan_rewrite(opt_builder *b, opt_rewrite *rewrite)
{
    const rules_rule *rule = rewrite->rule;
    plan p; /* large, and filled only as far as the rule needs */
    p.b = b;
    p.rewrite = rewrite;
    p.rule = rule;
    p.match = &rewrite->match;
    rewrite->pass = OPT_RULES;
    rules_begin_binding(&p.binding, rule, b->opt->options->rules, ask, &p);
    resolve_types(&p);
    if (!read_constants(&p) || !rules_conditions_hold(&p.binding) || !merge_flags(&p) ||
        !rules_compute_result(&p.binding, b->m, rewrite->flags & IR_RELAXED) || !choose_types(&p) ||
        !suits_translators(&p))
        return false;
    make_leaves(&p);
    return true;
}

static ir_inst *build_node(opt_builder *b, const opt_rewrite *rewrite, unsigned index)
{
    const rules_node *node = &rewrite->rule->nodes[index];
    const arith_op_info *info = &arith_ops[node->op];
    ir_type *type = rewrite->types[index];
    ir_inst *args[ARITH_MAX_OPERANDS] = {rewrite->values[node->args[0]]};
    for (unsigned i = 0; i < info->num_operands; i++) {
        args[i] = rewrite->values[node->args[i]];
        if (takes_result_type(info, i))
            args[i] = opt_build_cast(b, type, args[i]);
    }
    bool resizes = node->op == ARITH_I2I || node->op == ARITH_U2U || node->op == ARITH_F2F;
    if (resizes && args[0]->type->bits == type->bits)
        return args[0];
    for (unsigned i = 0; rewrite->rule->shapes && node->op == ARITH_FMUL && i < 2; i++) {
        const rules_node *factor = &rewrite->rule->nodes[node->args[i]];
        if (factor->op == ARITH_SPLAT && args[!i]->type == type)
            args[i] = rewrite->values[factor->args[0]];
    }
    if (node->op == ARITH_FMUL && args[1] && args[0]->type != args[1]->type) {
        bool scalar_first = args[0]->type->lanes == 1;
        return opt_build(b, OP_VectorTimesScalar, type, 2,
                         (ir_inst *[]){args[scalar_first], args[!scalar_first]});
    }
    return opt_build(b, arith_opcode(node->op, args[0]->type->kind == IR_BOOL), type,
                     info->num_operands, args);
}

ir_inst *opt_build_rewrite(opt_builder *b, opt_rewrite *rewrite)
{
    const rules_rule *rule = rewrite->rule;
    uint32_t outer_flags = b->flags;
    for (unsigned i = rule->pattern + 1u; i <= rule->result; i++) {
        const rules_node *node = &rule->nodes[i];
        if (rule->shapes && node->op == ARITH_VARIABLE && !(node->flags & RULES_CONSTANT) &&
            rewrite->types[i])
            rewrite->values[i] = opt_build_variable(b, rewrite, i);
        if (!rules_is_instruction(node))
            continue;
        /* A bool has no precision. */
        bool on_bools =
            rewrite->types[i]->kind == IR_BOOL && rewrite->types[node->args[0]]->kind == IR_BOOL;
        b->flags = rewrite->flags & (on_bools ? ~(uint32_t)IR_RELAXED : ~0u);
        rewrite->values[i] = arith_is(node->op, ARITH_VECTOR) ? opt_build_vector_op(b, rewrite, i)
                                                              : build_node(b, rewrite, i);
    }
    b->flags = outer_flags;
    ir_type *type = rewrite->match.values[rule->pattern]->type;
    ir_inst *value = rewrite->values[rule->result], *lanes[IR_MAX_LANES];
    if (value->type->lanes == type->lanes)
        return opt_build_cast(b, type, value);
    value = opt_build_cast(b, type->element, value);
    for (unsigned i = 0; i < type->lanes; i++)
        lanes[i] = value;
    return opt_build(b, OP_CompositeConstruct, type, type->lanes, lanes);
}
