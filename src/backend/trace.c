/* --trace, from the lowered form on. */
#include "backend/backend.h"

void backend_trace(backend_tracer *tracer, const char *phase)
{
    const opt_options *options = tracer->opt->options;
    if (!options->trace)
        return;
    util_text text = {.arena = tracer->opt->m->arena};
    tracer->print(tracer->code, &text);
    const char *now = util_text_string(&text);
    if (!tracer->shown || strcmp(now, tracer->shown) != 0)
        options->trace(options->trace_user, phase, now);
    tracer->shown = now;
}
