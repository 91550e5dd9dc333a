/* hone compile: machine code and its manifest, or assembly. */
#include "backend/manifest.h"
#include "cli/targets.h"

#include <stdio.h>

enum {
    KEY_TARGET = CLI_FIRST_KEY,
    KEY_ENTRY_POINT,
    KEY_MAX_REGISTERS
};

typedef struct request {
    const char *output_path, *target_name, *entry_point;
    const backend *target;
    backend_options options;
    bool quiet, has_manifest;
    cli_output output;
} request;

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    request *r = user;
    switch (key) {
    case 'o': r->output_path = value; break;
    case 'q': r->quiet = true; break;
    case 'S': r->options.wants_listing = true; break;
    case KEY_TARGET: r->target_name = value; break;
    case KEY_ENTRY_POINT: cli_take_entry_point(session, &r->entry_point, value); break;
    default: r->options.max_registers = cli_number(session, "--max-registers", value, 1, 64); break;
    }
}

static const struct argp_option options[] = {
    {"target", KEY_TARGET, CLI_TARGET_NAMES, 0, CLI_TARGET_HELP, 0},
    {"output", 'o', "OUT", 0, "The file or folder to write; - is standard output", 0},
    {"assembly", 'S', NULL, 0, "Write assembly, with source lines where the module has them", 0},
    {"entry-point", KEY_ENTRY_POINT, "NAME", 0, "Which one, of a module with several", 0},
    {"max-registers", KEY_MAX_REGISTERS, "N", 0, "Spill rather than use over N vec4 registers", 0},
    {"quiet", 'q', NULL, 0, "Print no summary", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "--target GPU IN... -o OUT",
    .doc =
        "Compile shaders to raw machine code in OUT, with a manifest for the driver in OUT.json. "
        "In a folder, x.spv becomes x.bin and x.bin.json, or x.s with -S. On the g610, a vertex "
        "shader's varying program goes to x.varying.bin.\v"
        "Examples:\n"
        "  hone compile --target a630 lighting.frag.spv -o lighting.bin\n"
        "  hone compile --target a630 -S lighting.frag -o -\n"
        "  hone compile --target t860 shaders/ -o out/",
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .shared_flags = CLI_ALL_FLAGS,
    .options = options,
    .take_option = take_option};

static void compile_shader(cli_job *job, const cli_shader *shader, void *user)
{
    const request *r = user;
    cli_shader chosen = cli_choose_entry_point(job, shader, r->entry_point);
    backend_program program =
        backend_compile(job->context, r->target, &job->session->options->values, &r->options,
                        chosen.spirv, chosen.size);
    if (r->output.is_discard)
        return;
    bool is_listing = r->options.wants_listing;
    const char *path = cli_result_path(job, &r->output, shader, is_listing ? ".s" : ".bin");
    os_result results[3] = {{path, program.code, program.size, NULL}};
    unsigned count = 1;
    if (is_listing) {
        results[0] = (os_result){path, program.listing, strlen(program.listing), NULL};
    } else if (r->has_manifest) {
        const char *manifest = backend_write_manifest(&job->context->arena, r->target, &program);
        results[count++] = (os_result){util_format(&job->arena, "%s.json", path), manifest,
                                       strlen(manifest), NULL};
    }
    if (program.varying_size && !is_listing) {
        if (!r->has_manifest)
            util_fail(&job->context->trap, HONE_ERROR_ARGUMENT,
                      "this vertex shader becomes two programs; name a file, or give -S");
        results[count++] = (os_result){cli_varying_path(&job->arena, path), program.varying_code,
                                       program.varying_size, NULL};
    }
    os_write_results(&job->arena, results, count, r->output.place);
}

int cmd_compile(cli_session *session, int argc, char **argv)
{
    request r = {0};
    cli_parse(session, &syntax, argc, argv, &r);
    r.target = cli_require_target(session, r.target_name);
    if (!r.output_path)
        cli_bad_usage(session, "no output; give -o FILE, -o FOLDER/ or -o - for standard output");

    cli_files inputs =
        cli_find_shaders(session, session->operands, session->num_operands, r.output_path);
    r.output = cli_open_output(session, &inputs, r.output_path);
    r.has_manifest = !os_is_stream(r.output_path); /* which has no name to put one beside */
    cli_outcomes outcomes =
        cli_run(session, &inputs, (cli_work){.run = compile_shader, .user = &r});
    unsigned done = outcomes.list.count - outcomes.failures;
    if (r.output.is_folder && !r.quiet)
        printf("%u shader%s compiled, %u failed%s\n", done, done == 1 ? "" : "s", outcomes.failures,
               cli_note_on_headers(&session->arena, &inputs));
    return outcomes.failures ? CLI_FAILED : CLI_DONE;
}
