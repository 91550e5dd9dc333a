#include "compat/bridge.h"

#include "compat/compat.h"
#include "transform/link_interface.h"

_Static_assert(HONE_BRIDGE_MAX_LOCATIONS >= LINK_MAX_LOCATIONS, "a live set has every location");

typedef struct crossing {
    const hone_bridge_job *job;
    hone_context *context;
    util_arena arena; /* of the steps */
} crossing;

static void warn(void *user, const char *text)
{
    const hone_bridge_job *job = ((crossing *)user)->job;
    job->tell(job->user, HONE_BRIDGE_WARNING, text);
}

static void print(void *user, const char *text)
{
    const hone_bridge_job *job = ((crossing *)user)->job;
    job->tell(job->user, HONE_BRIDGE_LISTING, text);
}

static void report(void *user, const char *text)
{
    const hone_bridge_job *job = ((crossing *)user)->job;
    job->tell(job->user, HONE_BRIDGE_LIVE_INPUTS, text);
}

static void run(void *argument)
{
    crossing *c = argument;
    const hone_bridge_job *job = c->job;
    compat_steps steps = {0};
    for (size_t i = 0; i < job->num_flags; i++) {
        compat_add_step(&c->arena, &steps, job->flags[i].text);
        UTIL_LAST(steps).preserve_interface = job->flags[i].preserve_interface;
    }
    if (!job->take)
        return;
    /* The real validator has judged the module by the client's rules, if the client wants that. */
    compat_settings settings = {.preserve_bindings = job->preserve_bindings,
                                .preserve_spec_constants = job->preserve_spec_constants,
                                .skip_validation = true,
                                .validate_after_all = job->verifies_result,
                                .max_id_bound = job->max_id_bound,
                                .warn = warn,
                                .print = job->wants_listings ? print : NULL,
                                .report = report,
                                .user = c};
    size_t size = UTIL_MIN(job->num_words, SPV_MAX_BYTES) * sizeof *job->words;
    spv_words result = compat_run(c->context, &settings, steps, job->words, size);
    job->take(job->user, result.data, result.count);
}

bool hone_bridge_run(const hone_bridge_job *job)
{
    crossing c = {.job = job, .context = hone_context_create()};
    if (!c.context) {
        job->tell(job->user, HONE_BRIDGE_ERROR, "out of memory");
        return false;
    }
    util_arena_init(&c.arena, util_system_allocator(), &c.context->trap);
    bool is_done = util_try(&c.context->trap, run, &c);
    if (!is_done)
        job->tell(job->user, HONE_BRIDGE_ERROR, c.context->trap.message);
    util_arena_destroy(&c.arena);
    hone_context_destroy(c.context);
    return is_done;
}
