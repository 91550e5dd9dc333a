/* hone opt: optimize a file, or a folder into a parallel tree. */
#include "cli/internal.h"

#include <stdatomic.h>
#include <stdio.h>

typedef struct request {
    const char *output_path, *depfile;
    bool quiet, validates;
    cli_output output;
    atomic_size_t bytes_in, bytes_out;
} request;

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    (void)session;
    request *r = user;
    if (key == 'o')
        r->output_path = value;
    else
        r->quiet = true;
}

static const struct argp_option options[] = {
    {"output", 'o', "OUT", 0, "The file or folder to write; - is standard output", 0},
    {"depfile", CLI_FIELD(request, depfile), "FILE", 0,
     "List the files that were read, for Make or Ninja", 0},
    {"validate", CLI_FIELD(request, validates), NULL, 0,
     "Write only results that spirv-val accepts", 0},
    {"quiet", 'q', NULL, 0, "Print no summary", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "IN... -o OUT",
    .doc = "Optimize shaders. IN is a folder, a file (SPIR-V, its assembly, GLSL, HLSL or a "
           ".shader_test), or - for standard input.\v"
           "Examples:\n"
           "  hone opt lighting.frag.spv -o small.spv\n"
           "  hone opt -Os --strip-debug shaders/ -o out/\n"
           "  hone opt -DSHADOWS=1 --spec 0=4 uber.frag -o uber.spv\n"
           "  hone opt - -o - < in.spv | spirv-dis -",
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .shared_flags = CLI_ALL_FLAGS,
    .options = options,
    .take_option = take_option};

static void optimize_shader(cli_job *job, const cli_shader *shader, void *user)
{
    const request *r = user;
    spv_words words = cli_optimize(job, job->session->options, shader);
    size_t size = words.count * sizeof *words.data;
    cli_validate(job, words, r->validates);
    os_bytes *result = job->result = UTIL_NEW_RAW(&job->arena, os_bytes, 1);
    *result = (os_bytes){(const char *)words.data, size};
    if (shader->file->size < CLI_MAX_GROUP_BYTES)
        result->data = util_copy_string(&job->arena, result->data, size);
}

static void write_shader(cli_job *job, const cli_shader *shader, void *user)
{
    request *r = user;
    os_bytes module = *(const os_bytes *)job->result;
    job->result = NULL;
    os_result results[2];
    unsigned count = 0;
    if (r->depfile) {
        const char *rule = cli_dependency_rule(job, r->output_path, shader);
        results[count++] = (os_result){r->depfile, rule, strlen(rule), NULL};
    }
    if (!r->output.is_discard)
        results[count++] =
            (os_result){cli_result_path(job, &r->output, shader, ".spv"), module.data, module.size,
                        job->origin.language == OS_BINARY ? shader->file->path : NULL};
    os_write_results(&job->arena, results, count, r->output.place);
    r->bytes_in += shader->size;
    r->bytes_out += module.size;
}

static void print_summary(const request *r, const cli_outcomes *outcomes, double seconds,
                          const char *note)
{
    unsigned done = outcomes->list.count - outcomes->failures;
    size_t in = r->bytes_in, out = r->bytes_out;
    printf("%u shader%s optimized, %u failed: %zu -> %zu bytes (%+.1f%%) in %.2f s%s\n", done,
           done == 1 ? "" : "s", outcomes->failures, in, out,
           in ? 100 * ((double)out / (double)in - 1) : 0.0, seconds, note);
}

int cmd_opt(cli_session *session, int argc, char **argv)
{
    request r = {0};
    cli_parse(session, &syntax, argc, argv, &r);
    if (!r.output_path)
        cli_bad_usage(session, "no output; give -o FILE, -o FOLDER/ or -o - for standard output");

    double start = cli_seconds();
    cli_files inputs =
        cli_find_shaders(session, session->operands, session->num_operands, r.output_path);
    r.output = cli_open_output(session, &inputs, r.output_path);
    if (r.depfile && r.output.is_folder)
        cli_bad_usage(session, "--depfile takes one input file and one output file");
    if (r.depfile && !strcmp(r.depfile, "-") && !strcmp(r.output_path, "-"))
        cli_bad_usage(session, "the result and --depfile cannot both go to standard output");
    session->source.lists_includes = r.depfile != NULL;
    cli_outcomes outcomes = cli_run(
        session, &inputs, (cli_work){.run = optimize_shader, .finish = write_shader, .user = &r});
    if (r.output.is_folder && !r.quiet)
        print_summary(&r, &outcomes, cli_seconds() - start,
                      cli_note_on_headers(&session->arena, &inputs));
    cli_let_results_age(session);
    return outcomes.failures ? CLI_FAILED : CLI_DONE;
}
