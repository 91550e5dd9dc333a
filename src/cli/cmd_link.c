/* hone link: optimize the stages of one pipeline together. */
#include "cli/stages.h"
#include "cli/targets.h"

#include <stdio.h>

typedef struct request {
    const char *output_path;
    bool validates;
    cli_paths entry_points;
    cli_pipeline pipeline;
    const api_stage *current;
    cli_output output;
} request;

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    request *r = user;
    if (key == 'o') {
        r->output_path = value;
        return;
    }
    cli_take_entry_point(session, &value, value);
    UTIL_PUSH(&session->arena, r->entry_points, value);
}

static const struct argp_option options[] = {
    {"output", 'o', "DIR", 0, "The folder to write", 0},
    {"entry-point", CLI_FIRST_KEY, "NAME", 0,
     "Of a module with several entry points, take this one; may be repeated", 0},
    {"validate", CLI_FIELD(request, validates), NULL, 0,
     "Write the results only if spirv-val accepts them", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "STAGE... -o DIR",
    .doc =
        "Optimize the stages of one graphics pipeline together: remove the outputs that the next "
        "stage does not read, pass on constants and duplicates, and pack the rest into fewer "
        "locations. The stages may come in any order. Each result fits only the other "
        "results.\v"
        "Examples:\n"
        "  hone link lit.vert.spv lit.frag.spv -o out/\n"
        "  hone link -DSHADOWS=1 terrain.vert terrain.tesc terrain.tese terrain.frag -o out/\n"
        "  hone check --link lit.vert.spv lit.frag.spv out/",
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .shared_flags = CLI_ALL_FLAGS,
    .options = options,
    .take_option = take_option};

static void link_stages(void *argument)
{
    const cli_pipeline *pipeline = &((request *)argument)->pipeline;
    hone_context *context = pipeline->job->context;
    api_link(context, &pipeline->job->session->options->values, pipeline->stages.data,
             pipeline->stages.count);
    if (context->has_message)
        fprintf(stderr, "hone: warning: %s\n", context->trap.message);
}

static void validate_current(void *argument)
{
    const request *r = argument;
    r->pipeline.job->origin.language = r->pipeline.sources.data[r->current->index].language;
    cli_validate(r->pipeline.job, r->current->words, r->validates);
}

/* No result may replace its module, which other pipelines may need as it is. */
static void write_stages(void *argument)
{
    const request *r = argument;
    const cli_pipeline *pipeline = &r->pipeline;
    os_result results[API_MAX_STAGES];
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        const api_stage *stage = &pipeline->stages.data[i];
        const cli_shader *shader = &pipeline->sources.data[stage->index].shader;
        results[i] = (os_result){cli_result_path(pipeline->job, &r->output, shader, ".spv"),
                                 stage->words.data, stage->words.count * sizeof(uint32_t), NULL};
    }
    os_write_results(&pipeline->job->arena, results, pipeline->stages.count, r->output.place);
}

int cmd_link(cli_session *session, int argc, char **argv)
{
    request r = {0};
    cli_parse(session, &syntax, argc, argv, &r);
    if (!r.output_path)
        cli_bad_usage(session, "no output; give -o FOLDER");
    if (!cli_load_pipeline(session, session->operands, session->num_operands, r.output_path,
                           &r.entry_points, &r.pipeline))
        return CLI_FAILED;
    cli_work_on_pipeline(session, &r.pipeline, link_stages, &r);
    util_trap *trap = &r.pipeline.job->context->trap;
    for (uint32_t i = 0; i < r.pipeline.stages.count; i++) {
        r.current = &r.pipeline.stages.data[i];
        if (!util_try(trap, validate_current, &r))
            util_fail(&session->trap, trap->status, "%s: %s", r.current->name, trap->message);
    }
    r.pipeline.files.from_folder = true; /* the results are several, even of one file */
    r.output = cli_open_output(session, &r.pipeline.files, r.output_path);
    if (!r.output.is_discard)
        cli_work_on_pipeline(session, &r.pipeline, write_stages, &r);
    cli_let_results_age(session);
    return CLI_DONE;
}
