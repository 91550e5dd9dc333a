/* The constant folder, the interpreter and the prover each have their own account of every
 * operation. Here they are held against each other on edge values, so that none can drift. */
#include "rules_harness.h"

#include "prove/encode.h"
#include "prove/prove.h"
#include "prove/solver.h"
#include "rules/match.h"

#include <inttypes.h>
#include <stdio.h>

#define ROWS 400
#define PROVER_ROWS 100

typedef struct table {
    arith_op op;
    rules_type types[1 + ARITH_MAX_OPERANDS]; /* the result, then the operands */
    interp_scalar args[ROWS * ARITH_MAX_OPERANDS], results[ROWS];
} table;

static prove_solver solver = {.command = "z3"};

static int tear_down(void **state)
{
    prove_stop_solver(&solver);
    return harness_tear_down(state);
}

static void interpret(harness *h, table *t, bool plain)
{
    unsigned count = arith_ops[t->op].num_operands;
    harness_begin(h);
    ir_inst *operands[ARITH_MAX_OPERANDS];
    for (unsigned i = 0; i < count; i++)
        operands[i] = harness_parameter(h, harness_type(h, t->types[i + 1], 1, false));
    harness_return(h, harness_op(h, arith_opcode(t->op, t->types[1] == RULES_BOOL),
                                 harness_type(h, t->types[0], 1, false), count, operands));
    for (unsigned i = 0; i < ROWS * count; i++) {
        rules_type type = t->types[1 + i % count];
        t->args[i] = (interp_scalar){plain && rules_is_float(type)
                                         ? plain_float(&h->seed, rules_type_bits(type))
                                         : edge_value(&h->seed, type),
                                     false};
    }
    harness_call(h, ROWS, t->args, t->results);
}

/* SPIR-V leaves the sign of some zeros open, and the interpreter has to pick one. */
static double tolerance_of(arith_op op, rules_type type)
{
    if ((arith_ops[op].flags & ARITH_ESTIMATED) && op != ARITH_FDIV && op != ARITH_FSQRT)
        return type == RULES_FLOAT16 ? 1e-2 : 1e-6;
    return op == ARITH_FSIGN || (op >= ARITH_FMIN && op <= ARITH_NCLAMP) ? 1e-320 : 0;
}

static void check_folder(harness *h, const table *t)
{
    unsigned count = arith_ops[t->op].num_operands, folded = 0;
    ir_inst *inst = h->block->body.first;
    for (unsigned row = 0; row < ROWS; row++) {
        const interp_scalar *args = &t->args[row * count];
        for (unsigned i = 0; i < count; i++)
            ir_set_arg(inst, i, ir_const(h->m, ir_arg(h->m, inst, i)->type, args[i].bits));
        const ir_inst *constant = opt_fold_constants(h->m, inst, true);
        uint64_t bits;
        if (!constant || t->results[row].undefined)
            continue;
        folded++;
        assert_true(ir_const_scalar(constant, &bits));
        if (!agrees(t->types[0], t->results[row].bits, bits, tolerance_of(t->op, t->types[0])))
            fail_msg("%s of %#" PRIx64 ", ..., %#" PRIx64 " folds to %#" PRIx64 ", not %#" PRIx64,
                     arith_ops[t->op].name, args[0].bits, args[count - 1].bits, bits,
                     t->results[row].bits);
    }
    if (!folded)
        fail_msg("%s never folds", arith_ops[t->op].name);
}

/* That the operands are those of the row, and that the prover disagrees with the interpreter. */
static void print_disagreement(util_text *out, const table *t, unsigned row, bool over_reals)
{
    unsigned count = arith_ops[t->op].num_operands;
    interp_scalar wanted = t->results[row];
    bool is_real = over_reals && rules_is_float(t->types[0]);
    if (is_real && (wanted.undefined || !arith_float_is_finite(32, wanted.bits)))
        return;
    util_text_printf(out, "\n(and");
    for (unsigned i = 0; i < count; i++) {
        rules_type type = t->types[i + 1];
        util_text_printf(out, " (= x%u ", i);
        prove_print_literal(out, rules_is_float(type) && !over_reals ? rules_twin_type(type) : type,
                            over_reals, t->args[row * count + i].bits);
        util_text_printf(out, ")");
    }
    prove_meaning meaning = prove_meaning_of(t->op, t->types[0] == RULES_BOOL, over_reals);
    if (wanted.undefined) {
        util_text_printf(out, " (not open))");
        return;
    }
    util_text_printf(out, " (ite open %s (let ((wanted ", meaning.choices ? "false" : "true");
    prove_print_literal(out, t->types[0], over_reals, wanted.bits);
    util_text_printf(out, ")) %s)))",
                     is_real ? "(or (> (- value wanted) 0.001) (> (- wanted value) 0.001))"
                             : "(distinct value wanted)");
}

static void check_prover(harness *h, const table *t, const prove_instance *instance)
{
    bool over_reals = instance->rule->needs;
    unsigned root = instance->rule->pattern;
    util_text text = {.arena = &h->scratch};
    util_text_printf(&text, "%s", prove_encode(&h->scratch, instance, PROVE_APPLIES));
    if (prove_pattern_has_choices(instance))
        util_text_printf(&text, "(assert (let ((value (n%u free%u)) (open (o%u free%u)))", root,
                         root, root, root);
    else
        util_text_printf(&text, "(assert (let ((value n%u) (open false))", root);
    util_text_printf(&text, " (or");
    for (unsigned row = 0; row < PROVER_ROWS; row++)
        print_disagreement(&text, t, row, over_reals);
    util_text_printf(&text, ")))\n");
    prove_answer answer = prove_ask(&solver, &h->scratch, text.chars.data, PROVE_DEFAULT_SECONDS);
    if (answer != PROVE_UNSAT)
        fail_msg("the prover differs on %s, of %s", instance->rule->text,
                 answer == PROVE_SAT ? prove_get_value(&solver, &h->scratch, "x0") : "?");
}

/* A rule that rewrites the operation to itself knows the types that it may have. */
static const rules_rule *identity_rule(util_arena *arena, arith_op op, bool over_reals)
{
    char operation[40], text[128];
    snprintf(operation, sizeof operation, "(%s%.*s)", arith_ops[op].name,
             2 * arith_ops[op].num_operands, " a b c d");
    snprintf(text, sizeof text, "same: %s => %s%s", operation, operation,
             over_reals ? " needs transform" : "");
    return rules_parse(arena, NULL, "identity", text, strlen(text))->rules;
}

static bool fill_types(table *t, const prove_instance *instance)
{
    const rules_rule *rule = instance->rule;
    t->types[0] = instance->types[rule->nodes[rule->pattern].slot];
    for (unsigned i = 0; i < rule->pattern; i++)
        t->types[i + 1] = instance->types[rule->nodes[i].slot];
    bool resizes = t->op == ARITH_I2I || t->op == ARITH_U2U || t->op == ARITH_F2F;
    return !resizes || t->types[0] != t->types[1];
}

static void check_operation(harness *h, util_arena *arena, arith_op op, bool over_reals)
{
    table t = {.op = op};
    prove_instance instance = {.rule = identity_rule(arena, op, over_reals)};
    bool asked = false;
    for (bool more = prove_first_types(instance.rule, instance.types); more;
         more = prove_next_types(instance.rule, instance.types)) {
        if (!fill_types(&t, &instance) || (over_reals && t.types[1] != RULES_FLOAT32))
            continue;
        interpret(h, &t, over_reals);
        /* The prover's account is one template for all widths, and the narrowest is the quickest.
         */
        if (!asked && !prove_opaque_op(&instance) && (!over_reals || op != ARITH_F2F))
            check_prover(h, &t, &instance);
        asked = true;
        check_folder(h, &t);
    }
}

/* SPIR-V cannot say these, so the evaluator stands in for the interpreter. lower_test holds it
 * against the host's arithmetic. */
static void check_lowered_operation(harness *h, util_arena *arena, arith_op op)
{
    table t = {.op = op};
    prove_instance instance = {.rule = identity_rule(arena, op, false)};
    unsigned count = arith_ops[op].num_operands;
    for (bool more = prove_first_types(instance.rule, instance.types); more;
         more = prove_next_types(instance.rule, instance.types)) {
        fill_types(&t, &instance);
        for (unsigned row = 0; row < PROVER_ROWS; row++) {
            uint64_t operands[ARITH_MAX_OPERANDS];
            do {
                for (unsigned i = 0; i < count; i++)
                    t.args[row * count + i].bits = operands[i] =
                        edge_value(&h->seed, t.types[i + 1]);
                t.results[row].undefined =
                    !arith_evaluate(&(arith_float_status){0}, op, rules_type_bits(t.types[0]),
                                    rules_type_bits(t.types[1]), operands, &t.results[row].bits);
            } while (t.results[row].undefined &&
                     op == ARITH_F2F_RTZ); /* a NaN, which is not open */
        }
        check_prover(h, &t, &instance);
    }
}

static void three_accounts_agree(void **state)
{
    harness *h = *state;
    static util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &h->trap);
    HARNESS_CATCH(h);
    for (arith_op op = ARITH_NONE + 1; op < ARITH_FIRST_LOWERED; op++) {
        check_operation(h, &arena, op, false);
        check_operation(h, &arena, op, true);
    }
    for (arith_op op = ARITH_FIRST_LOWERED; op < ARITH_FIRST_FUNCTION; op++)
        check_lowered_operation(h, &arena, op);
    util_arena_destroy(&arena);
}

static void overwrite_each(char *text, const char *old, const char *replacement)
{
    for (char *at = text; (at = strstr(at, old)) != NULL;) {
        for (const char *c = replacement; *c; c++)
            *at++ = *c;
    }
}

/* The symmetries that stand in for +, * and / are true of the real thing, for floats of 8 bits. */
static void symmetries_are_true(void **state)
{
    static const char *const operations[][3] = {
        {"sum", "add", "fp.add"}, {"product", "mul", "fp.mul"}, {"quotient", "div", "fp.div"}};
    harness *h = *state;
    HARNESS_CATCH(h);
    util_text helpers = {.arena = &h->scratch};
    prove_define_helpers(&helpers, RULES_FLOAT16, true);
    for (size_t i = 0; i < UTIL_COUNT(operations); i++) {
        char declaration[64];
        snprintf(declaration, sizeof declaration, "(declare-fun %s_f16 ", operations[i][0]);
        const char *at = strstr(helpers.chars.data, declaration);
        assert_non_null(at);
        util_text text = {.arena = &h->scratch};
        util_text_printf(&text,
                         "(define-sort Float08 () (_ FloatingPoint 4 4))\n"
                         "%.*s(define-fun %s_f16 ((a Float16) (b Float16)) Float16 (%s RNE a b))%s"
                         "(declare-const a Float16) (declare-const b Float16)\n"
                         "(assert (distinct (%s_f16 a b) (%s RNE a b)))\n",
                         (int)(at - helpers.chars.data), helpers.chars.data, operations[i][0],
                         operations[i][2], strchr(at, '\n'), operations[i][1], operations[i][2]);
        overwrite_each(text.chars.data, "Float16", "Float08");
        overwrite_each(text.chars.data, " 5 11", " 4  4");
        assert_int_equal(prove_ask(&solver, &h->scratch, text.chars.data, PROVE_DEFAULT_SECONDS),
                         PROVE_UNSAT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(three_accounts_agree),
                                       cmocka_unit_test(symmetries_are_true)};
    return cmocka_run_group_tests(tests, harness_set_up, tear_down);
}
