/* A prepared module is the optimized SPIR-V and an image of its IR. Nothing changes either, and so
 * any number of threads can read them at once. */
#include "api/image.h"

struct hone_prepared {
    util_allocator allocator;
    opt_options options;
    api_image image;
    const uint32_t *words;
    size_t size;
    uintptr_t memory[];
};

static hone_prepared *keep(hone_context *context, opt_options options, spv_words words)
{
    memset(&options.specs, 0, sizeof options.specs);
    options.is_prepared = !context->has_message; /* else it only passed through */
    api_image image = {0};
    if (options.is_prepared)
        image = api_make_image(context, &options, words);
    size_t size = words.count * sizeof *words.data, image_size = image.count * sizeof *image.cells;
    util_allocator allocator = context->arena.allocator;
    hone_prepared *result =
        allocator.allocate(allocator.user, sizeof *result + image_size + size + image.count);
    if (!result)
        util_fail(&context->trap, HONE_ERROR_MEMORY, "out of memory");
    char *rest = (char *)(result->memory + image.count);
    if (image.count) {
        image.cells = memcpy(result->memory, image.cells, image_size);
        image.is_offset = memcpy(rest + size, image.is_offset, image.count);
    }
    *result = (hone_prepared){allocator, options, image, memcpy(rest, words.data, size), size};
    return result;
}

hone_status hone_prepare(hone_context *context, const hone_options *options, const void *spirv,
                         size_t size, hone_prepared **prepared)
{
    if (!prepared)
        return api_refuse_null(context);
    *prepared = NULL;
    const uint32_t *words;
    size_t num_bytes;
    hone_status status = hone_optimize(context, options, spirv, size, &words, &num_bytes);
    if (status != HONE_OK)
        return status;
    const spv_words optimized = {words, num_bytes / sizeof *words};
    if (setjmp(context->trap.jump) != 0)
        return api_report_failure(context);
    *prepared = keep(context, options ? options->values : opt_default_options(), optimized);
    return HONE_OK;
}

void hone_prepared_destroy(hone_prepared *prepared)
{
    if (prepared)
        prepared->allocator.release(prepared->allocator.user, prepared);
}

/* The caller's structs may really be Vulkan's, so they are read as bytes. */
static void take_values(util_arena *arena, const void *given, opt_options *options)
{
    hone_specialization_info info;
    memcpy(&info, given, sizeof info);
    if (info.entry_count && (!info.entries || !info.data))
        util_fail(arena->trap, HONE_ERROR_ARGUMENT, "the entries or their data are NULL");
    for (uint32_t i = 0; i < info.entry_count; i++) {
        hone_specialization_entry entry;
        memcpy(&entry, info.entries + i, sizeof entry);
        if (entry.offset > info.data_size || entry.size > info.data_size - entry.offset)
            util_fail(arena->trap, HONE_ERROR_ARGUMENT, "entry %u lies outside the data",
                      (unsigned)i);
        opt_spec_value value = {.id = entry.constant_id, .size = entry.size};
        memcpy(&value.bits, (const char *)info.data + entry.offset,
               UTIL_MIN(entry.size, sizeof value.bits));
        UTIL_PUSH(arena, options->specs, value);
    }
}

hone_status hone_specialize(hone_context *context, const hone_prepared *prepared,
                            const hone_specialization_info *info, const uint32_t **result,
                            size_t *result_size)
{
    api_clear_result(result, result_size);
    if (!context || !prepared)
        return api_refuse_null(context);
    if (setjmp(context->trap.jump) != 0)
        return api_report_failure(context);
    opt_options options = prepared->options;
    util_arena_reset(&context->request);
    if (info)
        take_values(&context->request, info, &options);
    return api_optimize_image(context, &options, options.is_prepared ? &prepared->image : NULL,
                              prepared->words, prepared->size, result, result_size);
}
