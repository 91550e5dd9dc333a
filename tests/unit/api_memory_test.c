/* One run through every public function that allocates, with each allocation failing in turn. A
 * call that meets the failure must report it, and then succeed when it is simply made again. */
#include "api_module.h"

#include <stdio.h>

#define MANY 3000 /* enough to need several of an arena's chunks */

typedef struct heap {
    unsigned requests, live;
    unsigned first_failure, failures; /* the requests that are refused */
    unsigned refused;                 /* since the last look */
} heap;

static void *allocate(void *user, size_t size)
{
    heap *h = user;
    if (h->requests++ - h->first_failure < h->failures) {
        h->refused++;
        return NULL;
    }
    h->live++;
    return memset(malloc(size), 0xa5, size);
}

static void release(void *user, void *memory)
{
    heap *h = user;
    assert_true(memory && h->live);
    h->live--;
    free(memory);
}

/* Whether the call must be made again. `message` is why it says that it failed. */
static bool failed(heap *h, hone_status status, const char *message)
{
    assert_int_equal(status, h->refused ? HONE_ERROR_MEMORY : HONE_OK);
    if (h->refused)
        assert_string_equal(message, "out of memory");
    h->refused = 0;
    return status != HONE_OK;
}

#define RETRY(call, message)                                                                       \
    for (hone_status status; status = (call), failed(h, status, message);) {                       \
    }
#define CREATE(handle, call)                                                                       \
    RETRY(((handle) = (call)) ? HONE_OK : HONE_ERROR_MEMORY, "out of memory")
#define SET(call) RETRY(call, hone_options_error(options))
#define RUN(call) RETRY(call, hone_message_text(context, 0))

static void ignore_trace(void *user, const char *pass, const char *text)
{
    (void)user, (void)pass, (void)text;
}

/* Each setter gets fresh options, so that it is the one to need their first memory. */
static hone_options *make_options(heap *h, const hone_context *context, int variant)
{
    hone_options *options;
    CREATE(options, hone_options_create(context));
    if (variant == 0) {
        SET(hone_options_disable(options, "fadd_zero"));
        SET(hone_options_set_trace(options, ignore_trace, NULL));
    } else if (variant == 1) {
        SET(hone_options_add_target_option(options, "has_extract_byte"));
        SET(hone_options_set_level(options, HONE_LEVEL_SIZE));
        SET(hone_options_set_flag(options, HONE_STRIP_DEBUG, 1));
    } else if (variant == 2) {
        for (uint32_t id = 0; id < MANY; id++)
            SET(hone_options_set_spec_constant(options, id, "1.5"));
        SET(hone_options_set_level(options, HONE_LEVEL_NONE));
    } else {
        SET(hone_options_add_rules(options, "mine", SEVEN_RULE, strlen(SEVEN_RULE)));
        for (int i = 0; i < 40; i++) {
            char rule[64];
            int size = snprintf(rule, sizeof rule, "r%d: (ixor x %d) => x", i, i + 1);
            SET(hone_options_add_rules(options, "more", rule, (size_t)size));
        }
    }
    return options;
}

static module specialize_all(heap *h, hone_context *context, const hone_prepared *prepared)
{
    hone_specialization_entry entries[MANY];
    for (uint32_t i = 0; i < MANY; i++)
        entries[i] = (hone_specialization_entry){i, 0, 4};
    const hone_specialization_info info = {MANY, entries, 4, &(float){2.0f}};
    module m;
    RUN(hone_specialize(context, prepared, &info, &m.words, &m.size));
    return copy_module(m);
}

/* A new context each time, as one that has grown asks for nothing more. */
static module use_library(heap *h, module input, int variant)
{
    hone_context *context;
    CREATE(context, hone_context_create_with_allocator(allocate, release, h));
    hone_options *options = variant < 4 ? make_options(h, context, variant) : NULL;
    module m;
    if (variant == 4) {
        hone_prepared *prepared;
        RUN(hone_prepare(context, NULL, input.words, input.size, &prepared));
        m = specialize_all(h, context, prepared);
        hone_prepared_destroy(prepared);
    } else {
        /* The next call ends a result's life even if it fails, so the retry makes both again. */
        RUN(hone_optimize(context, options, input.words, input.size, &m.words, &m.size)
                ? HONE_ERROR_MEMORY
                : hone_optimize(context, options, m.words, m.size, &m.words, &m.size));
        m = copy_module(m);
    }
    hone_context_destroy(context);
    hone_options_destroy(options);
    assert_int_equal(h->live, 0);
    return m;
}

static void fail_each_allocation(module input, int variant)
{
    heap plenty = {0};
    module expected = use_library(&plenty, input, variant);
    assert_true(plenty.requests > 3);
    for (unsigned at = 0; at < plenty.requests; at++) {
        heap h = {.first_failure = at, .failures = 1 + at % 2};
        module result = use_library(&h, input, variant);
        assert_true(h.requests > at);
        assert_same_module(result, expected);
        free_module(result);
    }
    free_module(expected);
}

/* Other sizes move the ends of the chunks, and so the failures, into other passes. */
static void through_every_function(void **state)
{
    (void)state;
    for (uint32_t calls = 300; calls < MANY; calls += calls / 2) {
        module input = make_module(calls);
        for (int variant = 0; variant <= 4; variant++)
            fail_each_allocation(input, variant);
        free_module(input);
    }
}

static void while_passing_through_and_swapping_bytes(void **state)
{
    (void)state;
    module known = make_module(2 * MANY), input = with_unknown_opcode(known);
    fail_each_allocation(input, 0);
    for (size_t i = 0; i < input.size / 4; i++)
        ((uint32_t *)input.words)[i] = __builtin_bswap32(input.words[i]);
    fail_each_allocation(input, 0);
    free_module(input);
    free_module(known);
}

static void a_context_that_has_grown_asks_for_no_more(void **state)
{
    (void)state;
    heap h = {0};
    hone_context *context = hone_context_create_with_allocator(allocate, release, &h);
    module input = make_module(MANY), m;
    for (int round = 0; round < 20; round++) {
        if (round == 10)
            h = (heap){.live = h.live, .failures = UINT32_MAX};
        assert_ok(hone_optimize(context, NULL, input.words, input.size, &m.words, &m.size));
    }
    hone_context_destroy(context);
    assert_int_equal(h.live, 0);
    free_module(input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(through_every_function),
        cmocka_unit_test(while_passing_through_and_swapping_bytes),
        cmocka_unit_test(a_context_that_has_grown_asks_for_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
