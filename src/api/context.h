/* What hone_context holds, and the steps of hone_optimize for the tools that are built with the
 * library and need the IR between them. */
#ifndef HONE_API_CONTEXT_H
#define HONE_API_CONTEXT_H

#include "opt/opt.h"
#include "spirv/spirv.h"

#define API_QUOTE(text) #text
#define API_DOTTED(major, minor, patch) API_QUOTE(major) "." API_QUOTE(minor) "." API_QUOTE(patch)
#define API_VERSION API_DOTTED(HONE_VERSION_MAJOR, HONE_VERSION_MINOR, HONE_VERSION_PATCH)

struct hone_context {
    util_trap trap; /* of both arenas; its message is the context's one message */
    util_arena arena, scratch;
    util_arena request; /* what a call copies from its arguments before the other two are reset */
    const void *last_result;
    bool has_message;
    hone_severity severity;
    /* If not NULL, each run adds to these: OPT_PASS_COUNT entries, and one for each rule. */
    uint64_t *pass_counts, *rule_counts;
};

/* Frees the last call's modules and message. */
void api_reset(hone_context *context);

/* After the trap has sprung: makes its text the context's message, and returns its status. */
hone_status api_report_failure(hone_context *context);
/* Reports a NULL argument. `context` may be that argument. */
hone_status api_refuse_null(hone_context *context);
/* So that a call that fails leaves no older result in its caller's hands. */
void api_clear_result(const uint32_t **result, size_t *result_size);
/* hone_optimize, on the values inside the options. */
hone_status api_optimize(hone_context *context, const opt_options *options, const void *spirv,
                         size_t size, const uint32_t **result, size_t *result_size);

/* Reads a module, makes it legal if it is raw HLSL, and optimizes it at the options' level. Even at
 * HONE_LEVEL_NONE duplicate types and constants become one. Failures spring the context's trap. */
ir_module *api_optimize_module(hone_context *context, const opt_options *options, const void *spirv,
                               size_t size);
/* Its first and last step, for a caller that goes on with one count of rewrites. */
opt_context api_begin(hone_context *context, const opt_options *options, const void *spirv,
                      size_t size);
void api_add_counts(hone_context *context, const opt_context *opt);

#endif
