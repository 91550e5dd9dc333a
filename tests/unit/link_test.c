/* hone_link: its arguments, who owns its results, and failed allocations. */
#include "api_module.h"

#define VERTEX_BIT 0x1
#define FRAGMENT_BIT 0x10

/* Writes 7.0 to one location, and its input to the next. `length` pads its code. */
static module make_vertex_module(uint32_t location, uint32_t length)
{
    module_writer writer = {malloc((200 + (size_t)length * 5) * 4), 5}, *w = &writer;
    const uint32_t other = UNUSED_INPUT;
    PUT(Capability, SPV_Capability_Shader);
    PUT(MemoryModel, SPV_AddressingModel_Logical, SPV_MemoryModel_GLSL450);
    PUT(EntryPoint, SPV_ExecutionModel_Vertex, MAIN, 'v', INPUT, OUTPUT, other);
    PUT(Decorate, INPUT, SPV_Decoration_Location, 0);
    PUT(Decorate, OUTPUT, SPV_Decoration_Location, location);
    PUT(Decorate, other, SPV_Decoration_Location, location + 1);
    PUT(TypeVoid, VOID);
    PUT(TypeFloat, FLOAT, 32);
    PUT(TypeFunction, MAIN_TYPE, VOID);
    PUT(TypePointer, IN_POINTER, SPV_StorageClass_Input, FLOAT);
    PUT(TypePointer, OUT_POINTER, SPV_StorageClass_Output, FLOAT);
    PUT(Variable, IN_POINTER, INPUT, SPV_StorageClass_Input);
    PUT(Variable, OUT_POINTER, OUTPUT, SPV_StorageClass_Output);
    PUT(Variable, OUT_POINTER, other, SPV_StorageClass_Output);
    PUT(Constant, FLOAT, SEVEN, FLOAT_SEVEN);
    uint32_t id = FIRST_LOCAL;
    PUT(Function, VOID, MAIN, 0, MAIN_TYPE);
    PUT(Label, id);
    PUT(Load, FLOAT, id + 1, INPUT);
    for (id++; length--; id++)
        PUT(FMul, FLOAT, id + 1, id, id);
    PUT(Store, OUTPUT, SEVEN);
    PUT(Store, other, id);
    PUT_BARE(Return);
    PUT_BARE(FunctionEnd);
    const uint32_t header[] = {0x07230203, SPV_VERSION(1, 3), 0, id + 1, 0};
    return (module){memcpy(w->words, header, sizeof header), w->count * 4};
}

static hone_stage stage_of(module m)
{
    return (hone_stage){m.words, m.size, NULL, 0};
}

static module module_of(hone_module result)
{
    return (module){result.words, result.size};
}

static void results_follow_their_stages_and_may_be_inputs(void **state)
{
    (void)state;
    hone_context *context = hone_context_create();
    module vertex = make_vertex_module(0, 3), fragment = make_module(1), m;
    hone_stage stages[] = {stage_of(fragment), {vertex.words, vertex.size, "v", VERTEX_BIT}};
    hone_module results[2];
    for (int round = 0; round < 2; round++) {
        assert_ok(hone_link(context, NULL, stages, 2, results));
        assert_int_equal(hone_message_count(context), 0);
        assert_int_equal(count_op(module_of(results[0]), OP_Variable), 1);
        assert_int_equal(count_op(module_of(results[1]), OP_Variable), 0);
        for (int i = 0; i < 2; i++)
            stages[i] = stage_of(module_of(results[i]));
    }
    assert_ok(hone_optimize(context, NULL, results[0].words, results[0].size, &m.words, &m.size));
    assert_int_equal(count_op(m, OP_Store), 1);
    hone_context_destroy(context);
    free_module(vertex);
    free_module(fragment);
}

static void assert_refused(const hone_stage *stages, size_t count, hone_status status,
                           const char *message)
{
    hone_context *context = hone_context_create();
    hone_module results[2] = {{&(uint32_t){0}, 4}, {&(uint32_t){0}, 4}};
    assert_int_equal(hone_link(context, NULL, stages, count, results), status);
    assert_non_null(strstr(hone_message_text(context, 0), message));
    for (size_t i = 0; i < count; i++)
        assert_true(!results[i].words && !results[i].size);
    hone_context_destroy(context);
}

static void errors_name_the_stage(void **state)
{
    (void)state;
    module vertex = make_vertex_module(2, 0), fragment = make_module(1);
    hone_stage stages[] = {stage_of(vertex), stage_of(fragment)};
    assert_refused(stages, 2, HONE_ERROR_INPUT, "stage 1: the fragment stage reads location 0,");
    assert_refused(stages, 0, HONE_ERROR_ARGUMENT, "1 to 5 stages");
    assert_refused(NULL, 2, HONE_ERROR_ARGUMENT, "NULL");
    stages[1].size -= 8;
    assert_refused(stages, 2, HONE_ERROR_INPUT, "stage 1: word ");
    stages[1] = stages[0];
    assert_refused(stages, 2, HONE_ERROR_INPUT, "stage 0 and stage 1 are both vertex stages");
    stages[1].stage = FRAGMENT_BIT;
    assert_refused(stages, 2, HONE_ERROR_ARGUMENT, "stage 1: no entry point");
    stages[0].entry_point = "main";
    assert_refused(stages, 2, HONE_ERROR_ARGUMENT, "stage 0: no entry point");
    free_module(vertex);
    free_module(fragment);
}

typedef struct heap {
    unsigned requests, failure, live;
} heap;

static void *allocate(void *user, size_t size)
{
    heap *h = user;
    if (h->requests++ == h->failure)
        return NULL;
    h->live++;
    return memset(malloc(size), 0xa5, size);
}

static void release(void *user, void *memory)
{
    ((heap *)user)->live--;
    free(memory);
}

/* Other lengths move the ends of the arenas' chunks into other steps. */
static void each_allocation_may_fail(void **state)
{
    (void)state;
    for (uint32_t length = 100; length < 3000; length += length / 2) {
        module vertex = make_vertex_module(0, length), fragment = make_module(length);
        const hone_stage stages[] = {stage_of(vertex), stage_of(fragment)};
        hone_module expected[2], results[2];
        hone_context *plenty = hone_context_create();
        assert_ok(hone_link(plenty, NULL, stages, 2, expected));
        for (unsigned failure = 1, has_failed = true; has_failed; failure++) {
            heap h = {.failure = failure};
            hone_context *context = hone_context_create_with_allocator(allocate, release, &h);
            hone_status status = hone_link(context, NULL, stages, 2, results);
            has_failed = h.requests > failure;
            assert_int_equal(status, has_failed ? HONE_ERROR_MEMORY : HONE_OK);
            if (has_failed)
                assert_ok(hone_link(context, NULL, stages, 2, results));
            for (int i = 0; i < 2; i++)
                assert_same_module(module_of(results[i]), module_of(expected[i]));
            hone_context_destroy(context);
            assert_int_equal(h.live, 0);
        }
        hone_context_destroy(plenty);
        free_module(vertex);
        free_module(fragment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_follow_their_stages_and_may_be_inputs),
        cmocka_unit_test(errors_name_the_stage),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
