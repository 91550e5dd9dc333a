/* A bump allocator, and growable arrays inside it. Running out of memory springs the trap. */
#ifndef HONE_UTIL_ARENA_H
#define HONE_UTIL_ARENA_H

#include "util/trap.h"

#include <stdbool.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__)
#define UTIL_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UTIL_ASAN
#endif
#endif

typedef struct util_allocator {
    hone_allocate_fn allocate;
    hone_release_fn release;
    void *user;
} util_allocator;

typedef struct util_chunk util_chunk;

typedef struct util_arena {
    char *cursor, *end;
    util_chunk *used;  /* newest first */
    util_chunk *spare; /* kept, because fresh pages cost more than optimizing a small module */
    util_allocator allocator;
    util_trap *trap;
} util_arena;

typedef struct util_arena_mark {
    util_chunk *chunk;
    char *cursor, *end;
} util_arena_mark;

util_allocator util_system_allocator(void);

void util_arena_init(util_arena *arena, util_allocator allocator, util_trap *trap);
void util_arena_destroy(util_arena *arena);
void util_arena_reset(util_arena *arena);
/* At least what has been allocated since the mark, and at most what that has taken up. */
size_t util_arena_used_since(const util_arena *arena, util_arena_mark mark);
void *util_alloc_slow(util_arena *arena, size_t size);
void util_arena_rewind_slow(util_arena *arena, util_arena_mark mark);

static inline util_arena_mark util_arena_save(const util_arena *arena)
{
    return (util_arena_mark){arena->used, arena->cursor, arena->end};
}

/* Frees everything allocated since the mark. */
static inline void util_arena_rewind(util_arena *arena, util_arena_mark mark)
{
#ifndef UTIL_ASAN
    if (!UTIL_UNLIKELY(arena->used != mark.chunk)) {
        arena->cursor = mark.cursor;
        return;
    }
#endif
    util_arena_rewind_slow(arena, mark);
}

/* Uninitialized, aligned to 8, and never NULL. */
static inline void *util_alloc(util_arena *arena, size_t size)
{
#ifndef UTIL_ASAN
    if (!UTIL_UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->cursor)) {
        char *memory = arena->cursor;
        arena->cursor += (size + 7) & ~(size_t)7;
        return memory;
    }
#endif
    return util_alloc_slow(arena, size);
}

static inline void *util_alloc_zero(util_arena *arena, size_t size)
{
    return memset(util_alloc(arena, size), 0, size);
}

/* Zeroed and uninitialized arrays of `count` elements. */
#define UTIL_NEW(arena, type, count) ((type *)util_alloc_zero(arena, sizeof(type) * (count)))
#define UTIL_NEW_RAW(arena, type, count) ((type *)util_alloc(arena, sizeof(type) * (count)))

char *util_copy_string(util_arena *arena, const char *text, size_t length);

/* A growable array; all zeros is an empty one. The macros evaluate `vec` more than once. */
#define UTIL_VEC(type)                                                                             \
    struct {                                                                                       \
        type *data; /* NOLINT(bugprone-macro-parentheses) */                                       \
        uint32_t count, capacity;                                                                  \
    }

void *util_grow(util_arena *arena, void *data, size_t element_size, uint32_t count,
                uint32_t *capacity, size_t wanted);

#define UTIL_RESERVE(arena, vec, wanted)                                                           \
    do {                                                                                           \
        if (UTIL_UNLIKELY((wanted) > (vec).capacity))                                              \
            (vec).data = util_grow(arena, (vec).data, sizeof *(vec).data, (vec).count,             \
                                   &(vec).capacity, wanted);                                       \
    } while (0)

#define UTIL_PUSH(arena, vec, ...)                                                                 \
    do {                                                                                           \
        UTIL_RESERVE(arena, vec, (size_t)(vec).count + 1);                                         \
        (vec).data[(vec).count] = (__VA_ARGS__);                                                   \
        (vec).count++;                                                                             \
    } while (0)

#define UTIL_POP(vec) ((vec).data[--(vec).count])
/* An empty array has no storage, and C allows no offset from a null pointer, not even zero. */
#define UTIL_END(vec) ((vec).count ? (vec).data + (vec).count : (vec).data)
#define UTIL_LAST(vec) ((vec).data[(vec).count - 1])

#endif
