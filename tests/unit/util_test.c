#include "test.h"
#include "util/text.h"

static void *refuse(void *user, size_t size)
{
    (void)user;
    (void)size;
    return NULL;
}

static void rewinding_reuses_memory(void **state)
{
    (void)state;
    util_trap trap;
    util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &trap);
    util_alloc(&arena, 10);
    util_arena_mark mark = util_arena_save(&arena);
    void *first = util_alloc(&arena, 100);
    util_alloc(&arena, 1 << 20);
    util_arena_rewind(&arena, mark);
    assert_ptr_equal(util_alloc(&arena, 100), first);
    util_arena_destroy(&arena);
}

static void text_grows_past_its_buffer(void **state)
{
    (void)state;
    util_trap trap;
    util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &trap);
    util_text text = {.arena = &arena};
    util_text_printf(&text, "%200d", 7);
    util_text_append(&text, "!", 1);
    assert_string_equal(util_text_string(&text) + 198, " 7!");
    util_arena_destroy(&arena);
}

static void a_refused_allocation_springs_the_trap(void **state)
{
    (void)state;
    static util_trap trap;
    util_arena arena;
    util_arena_init(&arena, (util_allocator){refuse, NULL, NULL}, &trap);
    if (setjmp(trap.jump) == 0) {
        util_alloc(&arena, 1);
        fail();
    }
    assert_int_equal(trap.status, HONE_ERROR_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewinding_reuses_memory),
        cmocka_unit_test(text_grows_past_its_buffer),
        cmocka_unit_test(a_refused_allocation_springs_the_trap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
