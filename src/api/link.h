/* The steps of hone_link, for the tools that are built with the library. Failures spring the trap.
 */
#ifndef HONE_API_LINK_H
#define HONE_API_LINK_H

#include "api/context.h"
#include "transform/link.h"

#define API_MAX_STAGES 5

typedef struct api_stage {
    const char *name; /* for messages */
    spv_words words;  /* with one entry point */
    const link_kind *kind;
    size_t index; /* the caller's */
} api_stage;

/* Springs the trap again, with the name ahead of its message. */
_Noreturn void api_blame(util_trap *trap, const char *name);
/* Sorts the stages as they run. Fails unless they are a pipeline, or one stretch of it. */
void api_order_stages(util_trap *trap, api_stage *stages, size_t count);
/* Replaces the words of stages that are in order, by ones in the context's arena. A warning becomes
 * the context's message. */
void api_link(hone_context *context, const opt_options *options, api_stage *stages, size_t count);

#endif
