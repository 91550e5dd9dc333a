#include "adreno/adreno.h"
#include "api/context.h"
#include "fuzz/corrupt.h"
#include "interp/check.h"
#include "midgard/midgard.h"
#include "valhall/valhall.h"

#include <stdio.h>
#include <stdlib.h>

#define STEPS_TO_RUN 5000

enum {
    FOR_SIZE = 1 << 0,
    EXACT = 1 << 1,
    STRIPS = 1 << 2,
    PRESERVES = 1 << 3,
    LOWERS = 1 << 4,
    TO_VECTORS = 1 << 5,
    GOES_ON = 1 << 6 /* from the lowering to a back end, or from the writer to the interpreter */
};

static void report(const hone_context *context, const char *what)
{
    fprintf(stderr, "%s: %s\n", what, context->trap.message);
    abort();
}

static hone_status lower(hone_context *context, opt_options options, unsigned choices,
                         const void *bytes, size_t size)
{
    if (setjmp(context->trap.jump) != 0)
        return context->trap.status;
    const backend *const scalar_gpus[] = {&a630_backend, &a750_backend, &valhall_backend};
    const backend *gpu = choices & TO_VECTORS ? &midgard_backend : scalar_gpus[size / 4 % 3];
    if (choices & GOES_ON)
        backend_compile(context, gpu, &options, &(backend_options){0}, bytes, size);
    else
        backend_lower(context, gpu, &options, bytes, size);
    return HONE_OK;
}

static hone_status optimize(hone_context *context, opt_options options, unsigned choices,
                            const void *bytes, size_t size)
{
    const uint32_t *result;
    size_t result_size;
    hone_status status = api_optimize(context, &options, bytes, size, &result, &result_size);
    if (status != HONE_OK)
        return status;
    /* Any verdict will do, as a module may be invalid in ways that the reader does not check. */
    if (choices & GOES_ON)
        interp_compare_spirv(
            bytes, size, result, result_size,
            &(interp_options){.first_seed = size, .seeds = 1, .step_limit = STEPS_TO_RUN});
    options.level = HONE_LEVEL_NONE;
    if (api_optimize(context, &options, result, result_size, &result, &result_size) != HONE_OK)
        report(context, "the output cannot be read back");
    return HONE_OK;
}

int fuzz_pipeline(const void *bytes, size_t size)
{
    unsigned choices = size > FUZZ_OPTIONS_BYTE ? ((const uint8_t *)bytes)[FUZZ_OPTIONS_BYTE] : 0;
    opt_options options = opt_default_options();
    options.level = choices & FOR_SIZE ? HONE_LEVEL_SIZE : HONE_LEVEL_SPEED;
    options.float_exact = choices & EXACT;
    options.strip_debug = choices & STRIPS;
    options.preserve_bindings = options.preserve_interface = choices & PRESERVES;
    hone_context *context = hone_context_create();
    hone_status status = choices & LOWERS ? lower(context, options, choices, bytes, size)
                                          : optimize(context, options, choices, bytes, size);
    if (status == HONE_ERROR_INTERNAL || status == HONE_ERROR_MEMORY)
        report(context, "not a clean refusal");
    hone_context_destroy(context);
    return status == HONE_OK;
}
