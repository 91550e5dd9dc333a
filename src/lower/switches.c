/* A switch becomes a chain of tests, one for each target but the default. A long one becomes a
 * search: a tree that halves the sorted cases, down to short chains with a test for each case.
 * Either takes a run of blocks, from the switch's own on. */
#include "lower/translate.h"

#include <stdlib.h>

#define MAX_CHAINED_CASES 64
#define CASES_IN_A_LEAF 8
#define MAX_OPERANDS_PER_CASE 16

typedef struct one_case {
    uint32_t value;
    lower_block *target;
} one_case;

static ir_block *target_of(const lower_translator *t, const ir_block *block, unsigned arg)
{
    return ir_target(t->m, block->exit, arg);
}

static lower_block **tests_of(const lower_translator *t, const ir_block *source)
{
    return &t->shader->blocks.data[t->blocks[source->index]->index];
}

/* Chains */

/* Numbers the tests of a chain in the marks of their targets, and returns how many there are. */
static uint32_t number_cases(const lower_translator *t, const ir_block *block)
{
    uint32_t count = 0;
    for (unsigned arg = 1; arg < block->exit->num_args; arg++)
        target_of(t, block, arg)->mark = LOWER_NONE;
    for (unsigned arg = 2; arg < block->exit->num_args; arg++) {
        ir_block *target = target_of(t, block, arg);
        if (target->mark == LOWER_NONE && target != target_of(t, block, 1))
            target->mark = count++;
    }
    return count;
}

static void connect_chain(lower_translator *t, const ir_block *source)
{
    lower_block **tests = tests_of(t, source);
    lower_block *otherwise = t->blocks[target_of(t, source, 1)->index];
    uint32_t count = number_cases(t, source);
    if (!count)
        lower_add_edge(t->b, tests[0], 0, otherwise);
    for (unsigned arg = 2; arg < source->exit->num_args; arg++) {
        const ir_block *target = target_of(t, source, arg);
        uint32_t at = target->mark;
        if (at == LOWER_NONE || tests[at]->succ[0])
            continue;
        lower_add_edge(t->b, tests[at], 0, t->blocks[target->index]);
        lower_add_edge(t->b, tests[at], 1, at + 1 < count ? tests[at + 1] : otherwise);
    }
}

static void test_chain(lower_translator *t, const ir_block *source)
{
    lower_builder *b = t->b;
    lower_block *first = b->block;
    const ir_inst *selector = lower_ir_arg(t, 0);
    lower_wide value = lower_wide_value(t, selector, false);
    number_cases(t, source);
    for (unsigned arg = 2; arg < source->exit->num_args; arg++) {
        uint32_t at = target_of(t, source, arg)->mark;
        if (at == LOWER_NONE)
            continue;
        b->block = t->shader->blocks.data[first->index + at];
        uint64_t wanted = ir_case_value(t->m, source->exit, arg);
        lower_src test = lower_opi(b, LOWER_IEQ, value.low, (uint32_t)wanted);
        test = lower_op2(b, LOWER_IAND, test, lower_opi(b, LOWER_IEQ, value.high, wanted >> 32));
        lower_src others = b->block->condition;
        b->block->condition = others.def ? lower_op2(b, LOWER_IOR, others, test) : test;
    }
    b->block = first;
}

/* Searches. Their depth is the logarithm of the cases. */

/* A search has more edges than a chain, and each brings an operand for every phi of its target. */
static bool adds_many_operands(const lower_translator *t, const ir_block *source, uint32_t cases)
{
    const ir_block *otherwise = target_of(t, source, 1);
    uint64_t added = 0, most = (uint64_t)MAX_OPERANDS_PER_CASE * cases;
    uint32_t leaves = cases / (CASES_IN_A_LEAF / 2);
    for (const ir_inst *phi = otherwise->phis.first; phi && otherwise->num_preds < leaves;
         phi = phi->next)
        added += leaves;
    for (unsigned arg = 2; arg < source->exit->num_args && added <= most; arg++) {
        const ir_block *target = target_of(t, source, arg);
        for (const ir_inst *phi = target->phis.first; phi && target != otherwise; phi = phi->next)
            added++;
    }
    return added > most;
}

/* 0 if the switch is a chain. */
static uint32_t count_searched_cases(const lower_translator *t, const ir_block *source)
{
    uint32_t count = 0;
    for (unsigned arg = 2; arg < source->exit->num_args; arg++)
        count += target_of(t, source, arg) != target_of(t, source, 1);
    bool is_chain = count <= MAX_CHAINED_CASES || ir_arg(t->m, source->exit, 0)->type->bits > 32 ||
                    adds_many_operands(t, source, count);
    return is_chain ? 0 : count;
}

static uint32_t size_of_search(uint32_t count)
{
    if (count <= CASES_IN_A_LEAF)
        return count;
    return 1 + size_of_search(count / 2) + size_of_search(count - count / 2);
}

static int by_value(const void *left, const void *right)
{
    const one_case *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->target->index > b->target->index) - (a->target->index < b->target->index);
}

static const one_case *sort_cases(const lower_translator *t, const ir_block *source)
{
    one_case *cases = UTIL_NEW_RAW(t->b->scratch, one_case, source->exit->num_args);
    uint32_t count = 0;
    for (unsigned arg = 2; arg < source->exit->num_args; arg++) {
        const ir_block *target = target_of(t, source, arg);
        if (target != target_of(t, source, 1))
            cases[count++] = (one_case){(uint32_t)ir_case_value(t->m, source->exit, arg),
                                        t->blocks[target->index]};
    }
    qsort(cases, count, sizeof *cases, by_value);
    return cases;
}

static void connect_search(lower_builder *b, lower_block **tests, const one_case *cases,
                           uint32_t count, lower_block *otherwise)
{
    if (count <= CASES_IN_A_LEAF) {
        for (uint32_t i = 0; i < count; i++) {
            lower_add_edge(b, tests[i], 0, cases[i].target);
            lower_add_edge(b, tests[i], 1, i + 1 < count ? tests[i + 1] : otherwise);
        }
        return;
    }
    uint32_t half = count / 2;
    lower_block **upper = tests + 1 + size_of_search(half);
    lower_add_edge(b, tests[0], 0, tests[1]);
    lower_add_edge(b, tests[0], 1, *upper);
    connect_search(b, tests + 1, cases, half, otherwise);
    connect_search(b, upper, cases + half, count - half, otherwise);
}

static void test_search(lower_builder *b, lower_block **tests, const one_case *cases,
                        uint32_t count, lower_src selector)
{
    if (count <= CASES_IN_A_LEAF) {
        for (uint32_t i = 0; i < count; i++) {
            b->block = tests[i];
            b->block->condition = lower_opi(b, LOWER_IEQ, selector, cases[i].value);
        }
        return;
    }
    uint32_t half = count / 2;
    b->block = tests[0];
    b->block->condition = lower_opi(b, LOWER_ULT, selector, cases[half].value);
    test_search(b, tests + 1, cases, half, selector);
    test_search(b, tests + 1 + size_of_search(half), cases + half, count - half, selector);
}

uint32_t lower_count_tests(const lower_translator *t, const ir_block *source)
{
    uint32_t count = count_searched_cases(t, source);
    return count ? size_of_search(count) : number_cases(t, source);
}

void lower_connect_switch(lower_translator *t, const ir_block *source)
{
    uint32_t count = count_searched_cases(t, source);
    if (count)
        connect_search(t->b, tests_of(t, source), sort_cases(t, source), count,
                       t->blocks[target_of(t, source, 1)->index]);
    else
        connect_chain(t, source);
}

void lower_test_cases(lower_translator *t, const ir_block *source)
{
    uint32_t count = count_searched_cases(t, source);
    if (!count) {
        test_chain(t, source);
        return;
    }
    lower_src selector = lower_arg32(t, 0, false);
    test_search(t->b, tests_of(t, source), sort_cases(t, source), count, selector);
    t->b->block = t->blocks[source->index];
}
