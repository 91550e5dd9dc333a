#include "util/arena.h"

#include <stdlib.h>

/* AddressSanitizer sees only whole chunks unless told where each allocation ends. */
#ifdef UTIL_ASAN
#include <sanitizer/asan_interface.h>
#define RED_ZONE 8
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#define RED_ZONE 0
#endif

#define SMALLEST_CHUNK ((size_t)64 << 10)
#define LARGEST_SHARED_CHUNK ((size_t)4 << 20)

struct util_chunk {
    util_chunk *next;
    size_t size;
    uint64_t memory[];
};

static void *system_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void system_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

util_allocator util_system_allocator(void)
{
    return (util_allocator){system_allocate, system_release, NULL};
}

void util_arena_init(util_arena *arena, util_allocator allocator, util_trap *trap)
{
    *arena = (util_arena){.allocator = allocator, .trap = trap};
}

static void release_first_spare(util_arena *arena)
{
    util_chunk *chunk = arena->spare;
    arena->spare = chunk->next;
    ASAN_UNPOISON_MEMORY_REGION(chunk->memory, chunk->size);
    arena->allocator.release(arena->allocator.user, chunk);
}

void util_arena_destroy(util_arena *arena)
{
    util_arena_reset(arena);
    while (arena->spare)
        release_first_spare(arena);
}

void util_arena_rewind_slow(util_arena *arena, util_arena_mark mark)
{
    while (arena->used != mark.chunk) {
        util_chunk *chunk = arena->used;
        arena->used = chunk->next;
        chunk->next = arena->spare;
        arena->spare = chunk;
        ASAN_POISON_MEMORY_REGION(chunk->memory, chunk->size);
    }
    arena->cursor = mark.cursor;
    arena->end = mark.end;
    ASAN_POISON_MEMORY_REGION(mark.cursor, (uintptr_t)mark.end - (uintptr_t)mark.cursor);
}

void util_arena_reset(util_arena *arena)
{
    util_arena_rewind(arena, (util_arena_mark){0});
}

size_t util_arena_used_since(const util_arena *arena, util_arena_mark mark)
{
    size_t size = (uintptr_t)mark.end - (uintptr_t)mark.cursor;
    for (const util_chunk *chunk = arena->used; chunk != mark.chunk; chunk = chunk->next)
        size += chunk->size;
    return size - ((uintptr_t)arena->end - (uintptr_t)arena->cursor);
}

static util_chunk *take_chunk(util_arena *arena, size_t size)
{
    for (util_chunk **link = &arena->spare; *link; link = &(*link)->next) {
        util_chunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->next;
            return chunk;
        }
    }
    /* Trading one in keeps ever larger requests from piling up chunks that are too small. */
    if (arena->spare)
        release_first_spare(arena);

    size_t usual = arena->used ? UTIL_MIN(arena->used->size * 2, LARGEST_SHARED_CHUNK) : 0;
    size = UTIL_MAX(size, UTIL_MAX(usual, SMALLEST_CHUNK));
    util_chunk *chunk = arena->allocator.allocate(arena->allocator.user, sizeof *chunk + size);
    if (!chunk)
        util_fail(arena->trap, HONE_ERROR_MEMORY, "out of memory");
    chunk->size = size;
    ASAN_POISON_MEMORY_REGION(chunk->memory, size);
    return chunk;
}

void *util_alloc_slow(util_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        util_fail(arena->trap, HONE_ERROR_MEMORY, "out of memory");
    size_t padded = ((size + 7) & ~(size_t)7) + RED_ZONE;
    if (padded >= (uintptr_t)arena->end - (uintptr_t)arena->cursor) {
        util_chunk *chunk = take_chunk(arena, padded);
        chunk->next = arena->used;
        arena->used = chunk;
        arena->cursor = (char *)chunk->memory;
        arena->end = arena->cursor + chunk->size;
    }
    char *memory = arena->cursor;
    arena->cursor += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

char *util_copy_string(util_arena *arena, const char *text, size_t length)
{
    char *copy = memcpy(util_alloc(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

void *util_grow(util_arena *arena, void *data, size_t element_size, uint32_t count,
                uint32_t *capacity, size_t wanted)
{
    size_t room = UTIL_MAX(wanted, UTIL_MAX((size_t)*capacity * 2, (size_t)8));
    if (room > INT32_MAX || room > SIZE_MAX / element_size)
        util_fail(arena->trap, HONE_ERROR_MEMORY, "out of memory");
    void *grown = util_alloc(arena, room * element_size);
    if (count)
        memcpy(grown, data, count * element_size);
    *capacity = (uint32_t)room;
    return grown;
}
