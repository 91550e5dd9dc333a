/* From a module's words to machine code. */
#include "api/context.h"
#include "backend/backend.h"
#include "legalize/legalize.h"

typedef struct job {
    hone_context *context;
    const backend *target;
    opt_options options;
    const backend_options *target_options; /* NULL stops after lowering */
    const void *spirv;
    size_t size;
    const lower_shader *shader;
    backend_program program;
} job;

static void print_lowered(const void *shader, util_text *text)
{
    lower_print(shader, text);
}

static void compile(job *j, opt_context *opt)
{
    const backend_options *options = j->target_options;
    j->target->compile(opt, j->shader, options, &j->program);
    if (!options->wants_costs || !j->target->cost_model)
        return;
    unsigned guess = options->guessed_trips ? options->guessed_trips : BACKEND_GUESSED_TRIPS;
    j->program.costs = backend_weigh(j->shader, &j->program.account, guess);
    backend_fill_cost_columns(j->target, &j->program);
}

static void attempt(void *argument)
{
    job *j = argument;
    opt_context opt = api_begin(j->context, &j->options, j->spirv, j->size);
    backend_origins origins = {0};
    if (j->target_options && j->target_options->wants_explanation)
        origins = backend_mark_origins(opt.m);
    opt_run(&opt);
    /* A function that returned one of several images has left a phi of them. */
    const char *obstacle = legalize_trace_handles(opt.m);
    if (obstacle)
        util_fail(&j->context->trap, HONE_ERROR_UNSUPPORTED,
                  "%s does not support this choice between resources: %s",
                  j->target->lowering->target, obstacle);
    j->shader = lower_module(&opt, j->target->lowering);
    backend_trace(&(backend_tracer){&opt, print_lowered, j->shader, NULL}, "lowering");
    j->program =
        (backend_program){.entry_point = j->shader->name, .origins = origins, .lowered = j->shader};
    if (j->target_options)
        compile(j, &opt);
    api_add_counts(j->context, &opt);
}

/* No back end takes calls or specialization constants. */
opt_options backend_optimizer_options(const backend *target, opt_options options)
{
    options.inline_all = options.freeze_all_specs = true;
    options.uniform_work = target->has_preamble ? OPT_UNIFORM_WORK_ONCE : OPT_UNIFORM_WORK_EACH;
    return options;
}

/* What else must go, despite -O0, --disable and --bisect, depends on the GPU, so its refusal
 * decides. */
static job *run(job *j)
{
    util_trap *trap = &j->context->trap;
    j->options = backend_optimizer_options(j->target, j->options);
    while (!util_try(trap, attempt, j)) {
        if (trap->status != HONE_ERROR_UNSUPPORTED || !opt_insist(&j->options))
            longjmp(trap->jump, 1);
    }
    return j;
}

const lower_shader *backend_lower(hone_context *context, const backend *target,
                                  const opt_options *options, const void *spirv, size_t size)
{
    return run(&(job){context, target, *options, NULL, spirv, .size = size})->shader;
}

backend_program backend_compile(hone_context *context, const backend *target,
                                const opt_options *options, const backend_options *target_options,
                                const void *spirv, size_t size)
{
    return run(&(job){context, target, *options, target_options, spirv, .size = size})->program;
}
