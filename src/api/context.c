/* Contexts and their messages. */
#include "api/context.h"

const char *hone_version(void)
{
    return API_VERSION;
}

hone_context *hone_context_create_with_allocator(hone_allocate_fn allocate, hone_release_fn release,
                                                 void *user)
{
    hone_context *context = allocate && release ? allocate(user, sizeof *context) : NULL;
    if (!context)
        return NULL;
    memset(context, 0, sizeof *context);
    util_allocator allocator = {allocate, release, user};
    util_arena_init(&context->arena, allocator, &context->trap);
    util_arena_init(&context->scratch, allocator, &context->trap);
    util_arena_init(&context->request, allocator, &context->trap);
    return context;
}

hone_context *hone_context_create(void)
{
    util_allocator allocator = util_system_allocator();
    return hone_context_create_with_allocator(allocator.allocate, allocator.release, NULL);
}

void hone_context_destroy(hone_context *context)
{
    if (!context)
        return;
    util_arena_destroy(&context->arena);
    util_arena_destroy(&context->scratch);
    util_arena_destroy(&context->request);
    context->arena.allocator.release(context->arena.allocator.user, context);
}

size_t hone_message_count(const hone_context *context)
{
    return context && context->has_message;
}

const char *hone_message_text(const hone_context *context, size_t index)
{
    return index < hone_message_count(context) ? context->trap.message : NULL;
}

hone_severity hone_message_severity(const hone_context *context, size_t index)
{
    return index < hone_message_count(context) ? context->severity : HONE_SEVERITY_ERROR;
}

void api_reset(hone_context *context)
{
    util_arena_reset(&context->arena);
    util_arena_reset(&context->scratch);
    context->has_message = false;
}

hone_status api_report_failure(hone_context *context)
{
    context->has_message = true;
    context->severity = HONE_SEVERITY_ERROR;
    return context->trap.status;
}

hone_status api_refuse_null(hone_context *context)
{
    if (!context)
        return HONE_ERROR_ARGUMENT;
    context->trap.status = HONE_ERROR_ARGUMENT;
    strcpy(context->trap.message, "a required pointer is NULL");
    return api_report_failure(context);
}

void api_clear_result(const uint32_t **result, size_t *result_size)
{
    if (result)
        *result = NULL;
    if (result_size)
        *result_size = 0;
}
