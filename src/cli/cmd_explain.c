/* hone explain: what each line of a shader costs on a GPU, and which changes would pay. */
#include "cli/explain/explain.h"
#include "cli/given.h"
#include "opt/spec_value.h"
#include "report/report.h"

enum {
    KEY_FORMAT = CLI_FIRST_KEY,
    KEY_ENTRY_POINT,
    KEY_MAX_REGISTERS,
    KEY_TRIPS,
    KEY_ADVICE
};

typedef struct request {
    const char *target_name, *output_path, *page_path, *inputs_path;
    explainer model; /* all that is the same for each shader of the file */
    bool as_json;
    uint32_t most_changes;
    unsigned shaders_seen;
    util_text out, page;
} request;

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    request *r = user;
    backend_options *options = &r->model.target_options;
    switch (key) {
    case 'o': r->output_path = value; break;
    case KEY_FORMAT:
        if (strcmp(value, "text") != 0 && strcmp(value, "json") != 0)
            cli_bad_usage(session, "unknown format '%s'; give text or json", value);
        r->as_json = !strcmp(value, "json");
        break;
    case KEY_ENTRY_POINT: cli_take_entry_point(session, &r->model.entry_point, value); break;
    case KEY_TRIPS: options->guessed_trips = cli_guessed_trips(session, value); break;
    case KEY_ADVICE: r->most_changes = cli_number(session, "--advice", value, 0, INT32_MAX); break;
    default: options->max_registers = cli_number(session, "--max-registers", value, 1, 64); break;
    }
}

static const struct argp_option options[] = {
    {"target", CLI_FIELD(request, target_name), CLI_TARGET_NAMES, 0, "The GPU", 0},
    {"format", KEY_FORMAT, "FORMAT", 0, "text (the default) or json", 0},
    {"output", 'o', "FILE", 0, "Write here, not to standard output", 0},
    {"html", CLI_FIELD(request, page_path), "FILE", 0,
     "Also write a page with source and machine code side by side", 0},
    {"trips", KEY_TRIPS, "N", 0, CLI_TRIPS_HELP, 0},
    {"advice", KEY_ADVICE, "N", 0, "Try up to N changes (default: up to 48, by the shader's size)",
     0},
    {"inputs", CLI_FIELD(request, inputs_path), "FILE", 0,
     "Measure the error of advice on these inputs, as hone run takes them", 0},
    {"entry-point", KEY_ENTRY_POINT, "NAME", 0, "Which one, of a module with several", 0},
    {"max-registers", KEY_MAX_REGISTERS, "N", 0, "Spill rather than use over N vec4 registers", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "--target GPU IN",
    .doc =
        "Show what each line of a shader costs, where it needs most registers, and which changes "
        "would pay. The shader itself is not changed.\v"
        "Examples:\n"
        "  hone explain --target a630 lighting.frag\n"
        "  hone explain --target t860 -DLIGHTS=4 lighting.frag --html lighting.html\n"
        "  hone explain --target a630 --advice=0 --format json blur.comp.spv",
    .min_operands = 1,
    .max_operands = 1,
    .shared_flags = CLI_ALL_FLAGS,
    .options = options,
    .take_option = take_option};

/* A mistake in the inputs is the user's, and must not pass for an error that was not measured. */
static void check_inputs(const explainer *x)
{
    hone_context *context = x->job->context;
    const ir_module *m = api_begin(context, &(opt_options){.max_id_bound = x->options.max_id_bound},
                                   x->shader->spirv, x->shader->size)
                             .m;
    const ir_inst *entry = interp_find_entry_point(&context->trap, m, NULL);
    interp_decoding how = {.given_specs = {opt_give_spec, &x->options},
                           .bindings = interp_bindings_new(&context->arena)};
    interp_read_settings(
        &context->arena,
        interp_decode(&context->arena, m, entry, ir_func_of(ir_arg(m, entry, 0)), &how), x->inputs);
}

static void explain_shader(cli_job *job, const cli_shader *shader, void *user)
{
    request *r = user;
    cli_shader chosen = cli_choose_entry_point(job, shader, r->model.entry_point);
    const char *stage = report_stage_of(spv_load(&job->arena, chosen.spirv, chosen.size));
    if (*shader->part && job->session->source.stage &&
        strcmp(stage, job->session->source.stage) != 0)
        return;
    if (r->shaders_seen++ && (r->as_json || r->page_path))
        util_fail(&job->context->trap, HONE_ERROR_ARGUMENT,
                  "JSON and a page hold one shader of a file; choose it with --stage");

    explainer x = r->model;
    x.job = job;
    x.shader = &chosen;
    x.trace = job->session->source.trace->folder ? job->session->source.trace : NULL;
    x.report = (report_explanation){.name = shader->file->path, .stage = stage};
    if (x.inputs)
        check_inputs(&x);
    backend_program program = backend_compile(job->context, x.target, &x.options, &x.target_options,
                                              chosen.spirv, chosen.size);
    explain_costs(&x, &program);
    explain_advise(&x, &program, r->most_changes);

    r->out.arena = r->page.arena = &job->keep;
    if (r->out.chars.count)
        util_text_printf(&r->out, "\n");
    (r->as_json ? report_explain_as_json : report_explain_as_text)(&x.report, &r->out);
    if (r->page_path)
        report_explain_as_page(&x.report, &r->page);
}

int cmd_explain(cli_session *session, int argc, char **argv)
{
    request r = {.output_path = "-",
                 .model.target_options = {.guessed_trips = BACKEND_GUESSED_TRIPS,
                                          .wants_costs = true,
                                          .wants_explanation = true},
                 .most_changes = CLI_ANY_NUMBER};
    cli_parse(session, &syntax, argc, argv, &r);
    r.model.target = cli_require_target(session, r.target_name);
    if (cli_is_folder(session->operands[0]))
        cli_bad_usage(session, "%s is a folder; name one shader", session->operands[0]);
    if (session->options->values.strip_debug)
        cli_bad_usage(session, "--strip-debug would drop the lines that are to be explained");
    r.model.session = session;
    r.model.options = session->options->values;
    session->source.trace = UTIL_NEW(&session->arena, front_trace, 1);

    cli_files files = cli_find_shaders(session, session->operands, 1, NULL);
    interp_source inputs = cli_read_inputs(session, r.inputs_path);
    r.model.inputs = inputs.root ? &inputs : NULL;
    cli_outcomes outcomes = cli_run(session, &files, (cli_work){.run = explain_shader, .user = &r});
    json_decref(inputs.root);
    if (outcomes.failures)
        return CLI_FAILED;
    if (!r.shaders_seen)
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s has no %s shader", session->operands[0],
                  session->source.stage);
    /* The page alone goes to standard output, if it is sent there. */
    os_result results[] = {{r.page_path, r.page.chars.data, r.page.chars.count, NULL},
                           {r.output_path, r.out.chars.data, r.out.chars.count, NULL}};
    bool share_output = r.page_path && !strcmp(r.page_path, "-") && !strcmp(r.output_path, "-");
    os_write_results(&session->arena, results + !r.page_path, r.page_path && !share_output ? 2 : 1,
                     OS_ALONE);
    return CLI_DONE;
}
