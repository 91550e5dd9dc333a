/* Every built-in rule, at every width, through the real matcher: the pattern is built as IR, the
 * rule alone is applied, and the interpreter runs the code from before and after on edge values. */
#include "rules_harness.h"

#include "prove/prove.h"
#include "rules/match.h"

#include <inttypes.h>

#define ROWS 48
#define LANES 3
#define FIRINGS 8
#define ATTEMPTS 3000

typedef struct trial {
    harness *h;
    const rules_rule *rule;
    uint8_t types[RULES_MAX_SLOTS];
    unsigned lanes;
    ir_inst *variables[RULES_MAX_VARIABLES];
} trial;

static bool coin(trial *t)
{
    return next_random(&t->h->seed) & 1;
}

static uint64_t draw(trial *t, rules_type type)
{
    return t->rule->needs && rules_is_float(type) ? plain_float(&t->h->seed, rules_type_bits(type))
                                                  : edge_value(&t->h->seed, type);
}

static ir_inst *draw_constant(trial *t, ir_type *type)
{
    uint64_t lanes[LANES];
    bool is_splat = coin(t);
    for (unsigned i = 0; i < type->lanes; i++)
        lanes[i] = i && is_splat ? lanes[0] : draw(t, rules_type_of(type));
    return ir_const_vector(t->h->m, type, lanes);
}

static bool asks_for(const rules_rule *rule, unsigned trait)
{
    for (unsigned i = 0; i <= rule->condition; i++) {
        if (arith_is(rule->nodes[i].op, trait))
            return true;
    }
    return false;
}

/* Where the rule wants facts, some bits of the parameter are cleared and some are set. */
static ir_inst *make_variable(trial *t, const rules_node *node, ir_type *type)
{
    if (node->flags & RULES_CONSTANT)
        return draw_constant(t, type);
    ir_inst *value = harness_parameter(t->h, type);
    if (type->kind == IR_FLOAT && asks_for(t->rule, ARITH_REAL_BOUND)) {
        /* From -1 to 1, or from 0 up. */
        spv_op op = coin(t) ? OP_GlslFSign : OP_GlslFAbs;
        return harness_op(t->h, op, type, 1, &value);
    }
    if (type->kind != IR_INT || !asks_for(t->rule, ARITH_ANALYSIS))
        return value;
    value = harness_op(t->h, OP_BitwiseAnd, type, 2, (ir_inst *[]){value, draw_constant(t, type)});
    return harness_op(t->h, OP_BitwiseOr, type, 2, (ir_inst *[]){value, draw_constant(t, type)});
}

static ir_inst *cast(trial *t, ir_type *type, ir_inst *value)
{
    return value->type == type ? value : harness_op(t->h, OP_Bitcast, type, 1, &value);
}

/* Spelled at random in each way that SPIR-V allows: either signedness, commuted or mirrored. */
static ir_inst *build(trial *t, unsigned index, unsigned lanes, const ir_type *like)
{
    const rules_node *node = &t->rule->nodes[index];
    const arith_op_info *info = &arith_ops[node->op];
    bool is_signed = !(info->flags & ARITH_UNSIGNED) && (like ? like->is_signed : coin(t));
    ir_type *type = harness_type(t->h, t->types[node->slot], lanes, is_signed);
    if (node->op == ARITH_LITERAL)
        return ir_const(t->h->m, type, rules_literal(node, t->types[node->slot]));
    if (node->op == ARITH_VARIABLE) {
        ir_inst **variable = &t->variables[node->args[0]];
        return *variable = *variable ? *variable : make_variable(t, node, type);
    }
    ir_inst *args[ARITH_MAX_OPERANDS];
    spv_op opcode =
        arith_opcode(node->op, t->types[t->rule->nodes[node->args[0]].slot] == RULES_BOOL);
    unsigned swapped = (info->flags & ARITH_COMMUTES) && coin(t);
    for (spv_op other = 0;
         !(info->flags & ARITH_COMMUTES) && info->signature[0] == 'b' && other < OP_COUNT;
         other++) {
        if (arith_op_of[other] == (node->op | ARITH_MIRRORED) && coin(t)) {
            opcode = other;
            swapped = 1;
        }
    }
    for (unsigned i = 0; i < info->num_operands; i++) {
        bool same_type =
            (info->flags & ARITH_ONE_TYPE) && info->signature[i + 1] == info->signature[0];
        ir_inst *arg = build(t, node->args[i], info->signature[i + 1] == 'n' ? 1 : lanes,
                             same_type ? type : NULL);
        args[i < 2 ? i ^ swapped : i] = same_type ? cast(t, type, arg) : arg;
    }
    return harness_op(t->h, opcode, type, info->num_operands, args);
}

static void compare(trial *t, const interp_scalar *before, const interp_scalar *after)
{
    rules_type type = t->types[t->rule->nodes[t->rule->pattern].slot];
    double tolerance = t->rule->needs & RULES_REAL ? 1e-3 : t->rule->needs & RULES_NSZ ? 1e-300 : 0;
    for (unsigned i = 0; i < ROWS * t->lanes; i++) {
        bool is_excused = t->rule->needs && rules_is_float(type) &&
                          !arith_float_is_finite(rules_type_bits(type), before[i].bits);
        if (!before[i].undefined && !is_excused &&
            (after[i].undefined || !agrees(type, before[i].bits, after[i].bits, tolerance)))
            fail_msg("%s at %u bits turns %#" PRIx64 " into %#" PRIx64 "%s", t->rule->name,
                     rules_type_bits(type), before[i].bits, after[i].bits,
                     after[i].undefined ? ", which is undefined" : "");
    }
}

/* False if the rule did not fire. `checks` is whether to run the code, which costs the most. */
static bool attempt(trial *t, const opt_options *options, bool checks)
{
    harness *h = t->h;
    memset(t->variables, 0, sizeof t->variables);
    harness_begin(h);
    ir_inst *root = build(t, t->rule->pattern, t->lanes, NULL);
    harness_return(h, root);

    interp_scalar args[ROWS * LANES * RULES_MAX_VARIABLES], before[ROWS * LANES],
        after[ROWS * LANES];
    for (unsigned row = 0, count = 0; checks && row < ROWS; row++) {
        ir_for_list(parameter, h->func->params) {
            for (unsigned lane = 0; lane < parameter->type->lanes; lane++)
                args[count++] = (interp_scalar){draw(t, rules_type_of(parameter->type)), false};
        }
    }
    if (checks)
        harness_call(h, ROWS, args, before);
    opt_context opt = opt_begin(h->m, options);
    opt_dce(&opt, h->func);
    h->m->floats_exact = options->float_exact;
    opt_sweep(&opt, h->func, true);
    if (ir_def(h->m, root->ref) == root ||
        !(opt.pass_counts[OPT_RULES] + opt.pass_counts[OPT_KNOWN_BITS]))
        return false;
    if (checks) {
        harness_call(h, ROWS, args, after);
        compare(t, before, after);
    }
    return true;
}

static bool fire(trial *t, const opt_options *options)
{
    unsigned firings = 0;
    for (unsigned i = 0; i < ATTEMPTS && firings < FIRINGS; i++) {
        uint64_t seed = t->h->seed;
        if (!attempt(t, options, false))
            continue;
        t->h->seed = seed;
        firings += attempt(t, options, true);
    }
    return firings > 0;
}

static void each_rule_fires_and_keeps_its_value(void **state)
{
    harness *h = *state;
    HARNESS_CATCH(h);
    for (uint32_t index = 0; index < rules_builtin.num_rules; index++) {
        /* lower_test has the lowered ones. */
        if (rules_builtin.rules[index].is_lowered || rules_builtin.rules[index].is_identity)
            continue;
        uint64_t disabled[UTIL_BITSET_WORDS(RULES_MAX_RULES)];
        memset(disabled, 0xff, sizeof disabled);
        util_bit_clear(disabled, index);
        rules_set set = {.disabled = {disabled, UTIL_COUNT(disabled), 0},
                         .options = {(const char *[]){"has_extract_byte"}, 1, 0}};
        opt_options options = opt_default_options();
        options.rules = &set;
        options.disabled = OPT_BIT(TRANSLATORS); /* for whose sake some rules hold back */
        trial t = {.h = h, .rule = &rules_builtin.rules[index]};
        for (bool more = prove_first_types(t.rule, t.types); more;
             more = prove_next_types(t.rule, t.types)) {
            for (t.lanes = 1; t.lanes <= LANES; t.lanes += LANES - 1) {
                if (!fire(&t, &options))
                    fail_msg("%s never fires on %u lanes of type %u", t.rule->name, t.lanes,
                             t.types[0]);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_rule_fires_and_keeps_its_value)};
    return cmocka_run_group_tests(tests, harness_set_up, harness_tear_down);
}
