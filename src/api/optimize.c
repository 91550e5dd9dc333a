/* Optimizing a buffer. */
#include "api/image.h"
#include "legalize/legalize.h"
#include "spirv/environments.h"

#include <stdio.h>

static ir_module *read_module(hone_context *context, const opt_options *options, spv_words *words,
                              bool keep_duplicates)
{
    spv_check_version(&context->trap, *words, options->max_version);
    bool may_forward = options->level != HONE_LEVEL_NONE && options->bisect == UINT64_MAX &&
                       !(options->disabled & (OPT_BIT(PROMOTE) | OPT_BIT(FORWARD)));
    spv_read_options how = {.max_id_bound = options->max_id_bound,
                            .forwards_locals = may_forward && !options->is_prepared,
                            .keep_duplicates = keep_duplicates,
                            .is_verified = options->is_prepared};
    return legalize_read(&context->arena, &context->scratch, words, &how, options);
}

static opt_context begin(hone_context *context, const opt_options *options, ir_module *m)
{
    opt_context opt = opt_begin(m, options);
    opt.rule_counts = context->rule_counts;
    return opt;
}

opt_context api_begin(hone_context *context, const opt_options *options, const void *spirv,
                      size_t size)
{
    spv_words words = spv_load(&context->arena, spirv, size);
    return begin(context, options, read_module(context, options, &words, false));
}

void api_add_counts(hone_context *context, const opt_context *opt)
{
    for (int pass = 0; context->pass_counts && pass < OPT_PASS_COUNT; pass++)
        context->pass_counts[pass] += opt->pass_counts[pass];
}

static ir_module *run_passes(hone_context *context, opt_context opt)
{
    opt_run(&opt);
    api_add_counts(context, &opt);
    return opt.m;
}

ir_module *api_optimize_module(hone_context *context, const opt_options *options, const void *spirv,
                               size_t size)
{
    return run_passes(context, api_begin(context, options, spirv, size));
}

static spv_words write_module(const opt_options *options, ir_module *m, spv_words source)
{
    if (!options->preserve_ids)
        return spv_write(m);
    spv_words words = transform_write_keeping_ids(m, source);
    uint32_t limit = options->max_id_bound ? options->max_id_bound : SPV_DEFAULT_MAX_ID_BOUND;
    if (words.data[3] > limit)
        util_fail(m->arena->trap, HONE_ERROR_LIMIT,
                  "with its ids preserved, the result needs more than the limit of %u",
                  (unsigned)limit);
    return words;
}

static spv_words copy_input(hone_context *context, const void *spirv, size_t size)
{
    spv_words words = spv_load(&context->arena, spirv, size);
    words.data = memmove(util_alloc(&context->arena, size), words.data, size);
    return words;
}

/* What the options ask for that passing the module through would not give, or NULL. */
static const char *required_change(const opt_options *options)
{
    if (options->specs.count || options->freeze_all_specs)
        return "freeze specialization constants";
    return options->strip_debug ? "strip debug information" : NULL;
}

static spv_words optimize(hone_context *context, const opt_options *options, const api_image *image,
                          const void *spirv, size_t size)
{
    bool must_change = required_change(options) != NULL;
    bool only_reads = options->level == HONE_LEVEL_NONE && !must_change;
    spv_words words = spv_load(&context->arena, spirv, size);
    ir_module *m = image && !only_reads ? api_load_image(context, image)
                                        : read_module(context, options, &words, only_reads);
    spv_words result = write_module(
        options, only_reads ? m : run_passes(context, begin(context, options, m)), words);
    if (options->level != HONE_LEVEL_SIZE || result.count <= words.count)
        return result;
    size = words.count * sizeof *words.data;
    if (!must_change)
        return copy_input(context, words.data, size);
    opt_options unoptimized = *options;
    unoptimized.level = HONE_LEVEL_NONE;
    return write_module(options, api_optimize_module(context, &unoptimized, words.data, size),
                        words);
}

/* The last result may be this call's input, and must then outlast the reset. */
static const void *start_call(hone_context *context, const void *spirv, size_t size)
{
    if (!spirv || spirv != context->last_result) {
        api_reset(context);
        return spirv;
    }
    util_arena_reset(&context->scratch);
    const void *copy = memcpy(util_alloc(&context->scratch, size), spirv, size);
    util_arena_reset(&context->arena);
    context->has_message = false;
    return copy;
}

static void hand_over(hone_context *context, spv_words words, const uint32_t **result, size_t *size)
{
    context->last_result = *result = words.data;
    *size = words.count * sizeof *words.data;
}

hone_status api_optimize_image(hone_context *context, const opt_options *options,
                               const api_image *image, const void *spirv, size_t size,
                               const uint32_t **result, size_t *result_size)
{
    const void *volatile input = NULL;
    if (setjmp(context->trap.jump) != 0) {
        if (context->trap.status != HONE_ERROR_UNSUPPORTED)
            return api_report_failure(context);
        size_t length = strlen(context->trap.message), room = sizeof context->trap.message - length;
        if (required_change(options)) {
            snprintf(context->trap.message + length, room, ", so hone cannot %s",
                     required_change(options));
            return api_report_failure(context);
        }
        snprintf(context->trap.message + length, room, "; the module passes through unchanged");
        hand_over(context, copy_input(context, input, size), result, result_size);
        context->has_message = true;
        context->severity = HONE_SEVERITY_WARNING;
        return HONE_OK;
    }
    if (!result || !result_size || (!spirv && size))
        return api_refuse_null(context);
    input = start_call(context, spirv, size);
    hand_over(context, optimize(context, options, image, input, size), result, result_size);
    return HONE_OK;
}

hone_status api_optimize(hone_context *context, const opt_options *options, const void *spirv,
                         size_t size, const uint32_t **result, size_t *result_size)
{
    return api_optimize_image(context, options, NULL, spirv, size, result, result_size);
}

hone_status hone_optimize(hone_context *context, const hone_options *options, const void *spirv,
                          size_t size, const uint32_t **result, size_t *result_size)
{
    api_clear_result(result, result_size);
    if (!context)
        return HONE_ERROR_ARGUMENT;
    opt_options values = options ? options->values : opt_default_options();
    return api_optimize(context, &values, spirv, size, result, result_size);
}
