/* The module is read twice, at two addresses. The reader is deterministic, so the cells that differ
 * by the distance between the two are the pointers. Nothing here needs to know the IR's layout. */
#include "api/image.h"

#include "opt/prepared.h"

static ir_module *read_into(hone_context *context, util_arena *arena, const opt_options *options,
                            spv_words words)
{
    spv_read_options how = {.max_id_bound = options->max_id_bound, .is_verified = true};
    ir_module *m = spv_read(arena, &context->scratch, words, &how);
    opt_mark_settled_functions(m, options);
    m->arena = m->scratch = NULL;
    return m;
}

api_image api_make_image(hone_context *context, const opt_options *options, spv_words words)
{
    util_arena_mark mark = util_arena_save(&context->arena);
    read_into(context, &context->arena, options, words);
    size_t room = util_arena_used_since(&context->arena, mark) + 64;
    util_arena_rewind(&context->arena, mark);

    char *starts[2];
    api_image image = {0};
    for (int i = 0; i < 2; i++) {
        starts[i] = util_alloc_zero(&context->arena, room);
        util_arena arena = {.cursor = starts[i], .end = starts[i] + room, .trap = &context->trap};
        image.module_offset =
            (size_t)((char *)read_into(context, &arena, options, words) - starts[i]);
        image.count = (size_t)(arena.cursor - starts[i]) / sizeof *image.cells;
    }
    image.cells = UTIL_NEW_RAW(&context->arena, uintptr_t, image.count);
    image.is_offset = UTIL_NEW_RAW(&context->arena, int8_t, image.count);
    for (size_t i = 0; i < image.count; i++) {
        uintptr_t first, second;
        memcpy(&first, starts[0] + i * sizeof first, sizeof first);
        memcpy(&second, starts[1] + i * sizeof second, sizeof second);
        uintptr_t offset = first - (uintptr_t)starts[0];
        bool is_pointer = offset < room && offset == second - (uintptr_t)starts[1];
        image.cells[i] = is_pointer ? offset : first;
        image.is_offset[i] = is_pointer ? -1 : 0;
    }
    return image;
}

static void relocate(char *restrict start, const uintptr_t *restrict cells,
                     const int8_t *restrict is_offset, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uintptr_t cell = cells[i] + ((uintptr_t)start & (uintptr_t)(intptr_t)is_offset[i]);
        memcpy(start + i * sizeof cell, &cell, sizeof cell);
    }
}

ir_module *api_load_image(hone_context *context, const api_image *image)
{
    char *start = util_alloc(&context->arena, image->count * sizeof *image->cells);
    relocate(start, image->cells, image->is_offset, image->count);
    ir_module *m = (ir_module *)(void *)(start + image->module_offset);
    m->arena = &context->arena;
    m->scratch = &context->scratch;
    return m;
}
