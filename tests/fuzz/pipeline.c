#include "api/context.h"
#include "fuzz/corrupt.h"
#include "support/lowering.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FOR_SIZE = 1 << 0,
    EXACT = 1 << 1,
    STRIPS = 1 << 2,
    PRESERVES = 1 << 3,
    LOWERS = 1 << 4,
    TO_VECTORS = 1 << 5
};

static void report(const hone_context *context, const char *what)
{
    fprintf(stderr, "%s: %s\n", what, context->trap.message);
    abort();
}

static hone_status lower(hone_context *context, opt_options options, bool to_vectors,
                         const void *bytes, size_t size)
{
    if (setjmp(context->trap.jump) != 0)
        return context->trap.status;
    lower_options target = to_vectors ? test_vector_target() : test_scalar_target();
    opt_options inlining = options;
    inlining.inline_all = inlining.freeze_all_specs = true;
    lower_module(api_optimize_module(context, &inlining, bytes, size), &target);
    return HONE_OK;
}

static hone_status optimize(hone_context *context, opt_options options, const void *bytes,
                            size_t size)
{
    const uint32_t *result;
    hone_status status = api_optimize(context, &options, bytes, size, &result, &size);
    options.level = HONE_LEVEL_NONE;
    if (status == HONE_OK &&
        api_optimize(context, &options, result, size, &result, &size) != HONE_OK)
        report(context, "the output cannot be read back");
    return status;
}

int fuzz_pipeline(const void *bytes, size_t size)
{
    unsigned choices = size > 8 ? ((const uint8_t *)bytes)[8] : 0;
    opt_options options = opt_default_options();
    options.level = choices & FOR_SIZE ? HONE_LEVEL_SIZE : HONE_LEVEL_SPEED;
    options.float_exact = choices & EXACT;
    options.strip_debug = choices & STRIPS;
    options.preserve_bindings = options.preserve_interface = choices & PRESERVES;
    hone_context *context = hone_context_create();
    hone_status status = choices & LOWERS
                             ? lower(context, options, choices & TO_VECTORS, bytes, size)
                             : optimize(context, options, bytes, size);
    if (status == HONE_ERROR_INTERNAL || status == HONE_ERROR_MEMORY)
        report(context, "not a clean refusal");
    hone_context_destroy(context);
    return status == HONE_OK;
}
