/* Applies the first rule that fits an operation of the lowered form: a user's, or a built-in one.
 *
 * A value has no type here, so a slot takes whichever of its types has the value's width. Uses are
 * not counted while the form is built, so a rule with `.once` never fits. */
#include "lower/meaning.h"
#include "rules/apply.h"

#define STRICT_FLAGS (LOWER_FLOAT_FLAGS | LOWER_ROUND_EVEN)

typedef struct attempt {
    lower_builder *b;
    const lower_view *root;
    const rules_rule *rule;
    lower_src values[RULES_MAX_NODES], variables[RULES_MAX_VARIABLES];
    rules_swaps swaps;
    uint32_t typed_slots;
    unsigned flags; /* the strictest of the instructions that it replaces */
    opt_pass pass;
    rules_binding binding;
} attempt;

static unsigned types_of_width(unsigned bits)
{
    return bits == 1    ? RULES_BOOLS
           : bits == 16 ? 1 << RULES_INT16 | 1 << RULES_FLOAT16
                        : 1 << RULES_INT32 | 1 << RULES_FLOAT32;
}

static bool bind_type(attempt *a, unsigned slot, unsigned bits)
{
    unsigned types = a->rule->types[slot] & types_of_width(bits);
    if (!types || (a->typed_slots >> slot & 1))
        return types && (types >> a->binding.types[slot] & 1);
    a->binding.types[slot] = (uint8_t)__builtin_ctz(types);
    a->typed_slots |= 1u << slot;
    return true;
}

static bool fits_leaf(attempt *a, const rules_node *node, lower_src value)
{
    uint32_t bits;
    if (node->op == ARITH_LITERAL)
        return lower_splat_value(value, &bits) &&
               bits == rules_literal(node, a->binding.types[node->slot]);
    lower_src *bound = &a->variables[node->args[0]];
    if (bound->def)
        return lower_same(*bound, value);
    *bound = value;
    return !(node->flags & RULES_CONSTANT) || lower_is_const(value);
}

static void take_operands(attempt *a, const rules_node *node, const lower_view *view, bool swapped)
{
    a->flags |= view->flags & STRICT_FLAGS;
    for (unsigned i = 0; i < arith_ops[node->op].num_operands; i++)
        a->values[node->args[i]] = view->operands[i < 2 ? i ^ swapped : i];
}

static bool fits_operation(attempt *a, const rules_node *node, lower_src value)
{
    const lower_inst *def = value.def;
    if (lower_meaning(a->b, def->op, def->flags, def->src) != node->op)
        return false;
    lower_src operands[3] = {0};
    for (unsigned i = 0; i < def->num_srcs; i++)
        operands[i] = lower_inner(a->b, value, i);
    lower_view view = lower_view_of(a->b, def->op, def->bits, def->flags, operands);
    if (view.op != node->op) /* the lanes that are taken may be simpler than the whole */
        return false;
    take_operands(a, node, &view, rules_next_swap(&a->swaps, node->op));
    return true;
}

/* A parent comes after its children, so going backward each node already has its value. */
static bool fits(attempt *a, bool swapped)
{
    const rules_node *nodes = a->rule->nodes, *root = &nodes[a->rule->pattern];
    for (unsigned i = 0; i < RULES_MAX_VARIABLES; i++)
        a->variables[i].def = NULL;
    a->swaps.count = a->typed_slots = a->flags = 0;
    if (!bind_type(a, root->slot, a->root->bits))
        return false;
    take_operands(a, root, a->root, swapped);
    for (unsigned index = a->rule->pattern; index--;) {
        const rules_node *node = &nodes[index];
        lower_src value = a->values[index];
        if (!bind_type(a, node->slot, value.def->bits) ||
            !(node->op >= ARITH_VARIABLE ? fits_leaf : fits_operation)(a, node, value))
            return false;
    }
    return true;
}

static unsigned bits_of(const attempt *a, unsigned index)
{
    return rules_type_bits(a->binding.types[a->rule->nodes[index].slot]);
}

static bool can_build_result(attempt *a)
{
    const rules_rule *rule = a->rule;
    for (unsigned slot = 0; slot < rule->num_slots; slot++) {
        unsigned twin = rule->twins[slot];
        if (!(a->typed_slots >> slot & 1))
            a->binding.types[slot] = a->typed_slots >> twin & 1
                                         ? (uint8_t)rules_twin_type(a->binding.types[twin])
                                         : (uint8_t)__builtin_ctz(rule->types[slot]);
    }
    for (unsigned i = rule->pattern + 1u; i <= rule->result; i++) {
        const rules_node *node = &rule->nodes[i];
        if (!rules_is_instruction(node))
            continue;
        unsigned types = 1u << a->binding.types[node->slot];
        for (unsigned arg = 0; arg < arith_ops[node->op].num_operands; arg++)
            types |= 1u << a->binding.types[rule->nodes[node->args[arg]].slot];
        if ((types & ~RULES_LOWERED_TYPES) ||
            !lower_can_build(a->b, node->op, bits_of(a, node->args[0])))
            return false;
    }
    return true;
}

static bool bind_constants(attempt *a)
{
    for (unsigned i = 0; i < a->rule->pattern; i++) {
        const rules_node *node = &a->rule->nodes[i];
        if (node->op != ARITH_VARIABLE || !(node->flags & RULES_CONSTANT))
            continue;
        for (unsigned lane = 0; lane < a->values[i].lanes; lane++)
            a->binding.variables[node->args[0]][lane] = lower_const_lane(a->values[i], lane);
        if (!rules_bind_constant(&a->binding, node, a->values[i].lanes))
            return false;
    }
    return true;
}

/* The builder makes every undefined operand zero. */
static bool ask(void *user, arith_op question, unsigned variable, arith_facts *facts)
{
    attempt *a = user;
    if (question == ARITH_DEFINED)
        return true;
    a->pass = question == ARITH_IS_MASK ? OPT_BOOLEANNESS : OPT_KNOWN_BITS;
    *facts = lower_facts_of(a->variables[variable]);
    return opt_enabled(a->b->opt, a->pass);
}

/* Only what reads a float has flags. So nothing is known of a conversion to one, nor of a select,
 * which may even be one of integers. */
static unsigned permissions(const attempt *a)
{
    bool gives_float = rules_is_float(a->binding.types[a->rule->nodes[a->rule->pattern].slot]);
    arith_op op = a->root->op;
    if ((a->flags & LOWER_EXACT) ||
        (gives_float && (op == ARITH_BCSEL || op == ARITH_I2F || op == ARITH_U2F)))
        return 0;
    return a->flags & LOWER_KEEPS_NAN ? RULES_NSZ : ~0u;
}

static bool applies(attempt *a)
{
    rules_begin_binding(&a->binding, a->rule, a->b->opt->options->rules, ask, a);
    a->pass = OPT_RULES;
    return !(a->rule->needs & ~permissions(a)) && can_build_result(a) && bind_constants(a) &&
           rules_conditions_hold(&a->binding) &&
           rules_compute_result(&a->binding, a->b->opt->m, false);
}

static lower_src build_node(attempt *a, unsigned index)
{
    const rules_node *node = &a->rule->nodes[index];
    if (node->flags & RULES_CONSTANT) {
        uint32_t lanes[4];
        for (unsigned lane = 0; lane < a->binding.lanes; lane++)
            lanes[lane] = (uint32_t)a->binding.constants[index][lane];
        return lower_constant(a->b, bits_of(a, index), a->binding.lanes, lanes);
    }
    if (node->op == ARITH_VARIABLE)
        return a->variables[node->args[0]];
    lower_src operands[ARITH_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < arith_ops[node->op].num_operands; i++)
        operands[i] = build_node(a, node->args[i]);
    return lower_build_meaning(a->b, node->op, bits_of(a, index), operands);
}

static lower_src build_result(attempt *a, uint32_t index)
{
    lower_builder *b = a->b;
    if (b->opt->rule_counts)
        b->opt->rule_counts[index]++;
    uint16_t outer_flags = b->flags;
    b->flags = (b->flags & ~LOWER_ROUND_ZERO) | a->flags;
    b->under_way[b->depth++] = index;
    b->num_rewrites++;
    lower_src result = build_node(a, a->rule->result);
    b->depth--;
    b->flags = outer_flags;
    result.lanes = a->root->operands[0].lanes;
    return result;
}

/* Most values have no facts, and that is much quicker to learn than that a condition fails. */
static bool examines_in_vain(const lower_view *root, const rules_rule *rule, bool swapped)
{
    for (unsigned i = 0; rule->examined >> i; i++) {
        const lower_inst *def = root->operands[i < 2 ? i ^ swapped : i].def;
        if ((rule->examined >> i & 1) && def->op != LOWER_CONST &&
            def->ones == lower_all_ones(def->bits))
            return true;
    }
    return false;
}

/* A user's rule stays out of its own result. Refusing a cycle, as the optimizer does, would refuse
 * good rules for SPIR-V that a rule for this form undoes. */
static bool would_repeat(const lower_builder *b, uint32_t index)
{
    for (unsigned i = 0; index >= rules_builtin.num_rules && i < b->depth; i++) {
        if (b->under_way[i] == index)
            return true;
    }
    return false;
}

static lower_src try_form(lower_builder *b, const lower_view *root, const rules_table *table,
                          unsigned form)
{
    attempt a;
    bool swapped = table->forms[form] & 1;
    uint32_t index = rules_index_of(table, form);
    a.b = b;
    a.root = root;
    a.rule = &table->rules[table->forms[form] / 2];
    a.swaps.chosen = 0;
    if (rules_is_disabled(b->opt->options->rules, index) || would_repeat(b, index) ||
        examines_in_vain(root, a.rule, swapped))
        return LOWER_ABSENT;
    do {
        if (fits(&a, swapped) && applies(&a))
            return opt_permit(b->opt, a.pass) ? build_result(&a, index) : LOWER_ABSENT;
    } while (rules_backtrack(&a.swaps));
    return LOWER_ABSENT;
}

static lower_src try_table(lower_builder *b, const lower_view *root, const rules_key *key,
                           const rules_table *table)
{
    lower_src result = LOWER_ABSENT;
    for (unsigned form = table->first_form[root->op], end = table->first_form[root->op + 1];
         form < end && !result.def; form = (form | 63) + 1) {
        uint64_t forms = rules_candidates(table, key, form / 64) &
                         ~table->rows[form / 64 * RULES_ROW_COUNT + RULES_ROW_ONCE];
        forms = forms >> form % 64 & util_mask(UTIL_MIN(end - form, 64));
        for (; forms && !result.def; forms &= forms - 1)
            result = try_form(b, root, table, form + (unsigned)__builtin_ctzll(forms));
    }
    return result;
}

static lower_src try_tables(lower_builder *b, const lower_view *root, bool on_floats)
{
    const rules_set *set = b->opt->options->rules;
    unsigned count = arith_ops[root->op].num_operands;
    rules_key key = {.is_late = true,
                     .has_options = set && set->options.count,
                     .same_operands =
                         count > 1 && lower_same(root->operands[0], root->operands[1])};
    for (unsigned i = 0; i < count; i++) {
        const lower_inst *def = root->operands[i].def;
        unsigned types = types_of_width(def->bits) & (on_floats ? ~RULES_INTS : ~RULES_FLOATS);
        rules_type type = (rules_type)__builtin_ctz(types);
        key.kind = type == RULES_BOOL ? 0 : 1u + on_floats;
        key.classes[i] = def->op == LOWER_CONST
                             ? rules_constant_class(type, lower_const_lane(root->operands[i], 0))
                             : lower_meaning(b, def->op, def->flags, def->src);
    }
    lower_src result = set && set->user ? try_table(b, root, &key, set->user) : LOWER_ABSENT;
    return result.def ? result : try_table(b, root, &key, &rules_builtin);
}

lower_src lower_rewrite(lower_builder *b, const lower_view *view)
{
    b->num_rewrites = b->depth ? b->num_rewrites : 0;
    if (!view->op || !opt_enabled(b->opt, OPT_RULES) || b->depth == LOWER_MAX_NESTING ||
        b->num_rewrites >= RULES_MAX_REWRITES)
        return LOWER_ABSENT;
    char kind = arith_ops[view->op].signature[1];
    lower_src result = try_tables(b, view, kind == 'f' || kind == 'F' || kind == 'h');
    /* A select does not say whether it chooses between integers or floats. */
    return !result.def && view->op == ARITH_BCSEL && view->bits > 1 ? try_tables(b, view, true)
                                                                    : result;
}

lower_src lower_try_rules(lower_builder *b, arith_op op, lower_src x, lower_src y)
{
    x.lanes = y.lanes = UTIL_MAX(x.lanes, y.lanes);
    x = lower_resolve(b, x);
    return lower_rewrite(b, &(lower_view){op, x.def->bits, b->flags, {x, lower_resolve(b, y)}});
}
