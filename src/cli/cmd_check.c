/* hone check: compare two modules, or a module and its machine code, by running them. */
#include "cli/internal.h"
#include "cli/targets.h"
#include "interp/check.h"

#include <stdio.h>
#include <unistd.h>

enum {
    KEY_TARGET = CLI_FIRST_KEY,
    KEY_BINARY,
    KEY_MAX_REGISTERS,
    KEY_FULL_PRECISION,
    KEY_DEFAULT_SPECS,
    KEY_SEED,
    KEY_SEEDS,
    KEY_STEPS,
    KEY_ENTRY_POINT,
    KEY_SUBGROUP_SIZE
};

typedef struct request {
    interp_options options;
    const backend *target;
    backend_options target_options;
    const char *binary, *other; /* the second file or folder */
    bool other_is_folder, verbose;
} request;

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    request *r = user;
    interp_options *o = &r->options;
    switch (key) {
    case KEY_TARGET: r->target = cli_require_target(session, value); break;
    case KEY_BINARY: r->binary = value; break;
    case KEY_MAX_REGISTERS:
        r->target_options.max_registers = cli_number(session, "--max-registers", value, 1, 255);
        break;
    case KEY_FULL_PRECISION: o->full_precision = true; break;
    case KEY_DEFAULT_SPECS: o->default_specs = true; break;
    case KEY_SEED:
        o->first_seed = cli_number(session, "--seed", value, 0, INT32_MAX);
        o->seeds += !o->seeds;
        break;
    case KEY_SEEDS: o->seeds = cli_number(session, "--seeds", value, 1, INT32_MAX); break;
    case KEY_STEPS: o->step_limit = cli_number(session, "--steps", value, 1, 1ull << 48); break;
    case KEY_ENTRY_POINT: o->entry_point = value; break;
    case KEY_SUBGROUP_SIZE: o->subgroup_size = cli_subgroup_size(session, value); break;
    default: r->verbose = true; break;
    }
}

static const struct argp_option options[] = {
    {"target", KEY_TARGET, CLI_TARGET_NAMES, 0, "Compile each shader, and simulate the code", 0},
    {"binary", KEY_BINARY, "RAW", 0, "With --target: simulate RAW, described by RAW.json", 0},
    {"max-registers", KEY_MAX_REGISTERS, "N", 0, "With --target: spill past N registers", 0},
    {"full-precision", KEY_FULL_PRECISION, NULL, 0, "Excuse nothing by RelaxedPrecision", 0},
    {"default-specs", KEY_DEFAULT_SPECS, NULL, 0, "Do not vary specialization constants", 0},
    {"seed", KEY_SEED, "N", 0, "Run this seed alone, or with --seeds start from it", 0},
    {"seeds", KEY_SEEDS, "N", 0, "Run N seeds (default: while they reach new code)", 0},
    {"steps", KEY_STEPS, "N", 0, "Give up on a seed after N steps", 0},
    {"entry-point", KEY_ENTRY_POINT, "NAME", 0, "Check this entry point, not all", 0},
    {"subgroup-size", KEY_SUBGROUP_SIZE, "N", 0, "Invocations in a subgroup (default: 32)", 0},
    {"verbose", 'v', NULL, 0, "Also list the shaders that are the same, with the evidence", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "ORIGINAL OTHER\n--target=T ORIGINAL...",
    .doc =
        "Run two shaders, or two parallel folders of them, on the same seeded inputs, and compare "
        "what they write. No GPU is needed. --spec runs the original under those values, and "
        "--float=exact wants equal bits.\v"
        "Examples:\n"
        "  hone check lighting.frag.spv small.spv\n"
        "  hone check --spec 0=4 shaders/ out/\n"
        "  hone check --target a630 shaders/\n\n"
        "The exit status is 1 if any shader differs or cannot be read. One that cannot be run "
        "is skipped, and does not fail the check.",
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .shared_flags = CLI_ALL_FLAGS,
    .options = options,
    .take_option = take_option};

static interp_result skip(const char *reason)
{
    interp_result result = {.verdict = INTERP_SKIPPED};
    snprintf(result.message, sizeof result.message, "%s", reason);
    return result;
}

static ir_module *read_original(cli_job *job, const cli_shader *shader)
{
    hone_context *context = job->context;
    spv_read_options how = {.max_id_bound = job->session->options->values.max_id_bound};
    return spv_read(&job->arena, &context->scratch,
                    spv_load(&job->arena, shader->spirv, shader->size), &how);
}

/* Where `hone opt` would have written the shader, unless a file of the same name is there. */
static const char *counterpart(cli_job *job, const request *r, const cli_shader *shader)
{
    if (!r->other_is_folder)
        return r->other;
    const char *relative = shader->file->relative;
    const char *path = cli_format(&job->arena, "%s/%.*s%s.spv", r->other,
                                  (int)cli_classify(relative).stem_length, relative, shader->part);
    if (access(path, F_OK) != 0)
        path = cli_format(&job->arena, "%s/%s", r->other, relative);
    return access(path, F_OK) == 0 ? path : NULL;
}

static interp_result compare_modules(cli_job *job, const request *r, const cli_shader *shader)
{
    const char *path = counterpart(job, r, shader);
    if (!path)
        return skip(cli_format(&job->arena, "%s has no such file", r->other));
    const ir_module *original = read_original(job, shader);
    cli_shader other = cli_load_one(job, path, shader->part);
    return interp_compare_with_spirv(original, other.spirv, other.size, &r->options);
}

static interp_result compare_machine_code(cli_job *job, const request *r, const cli_shader *shader)
{
    const ir_module *original = read_original(job, shader);
    backend_program program = {0};
    if (r->binary)
        cli_load_program(&job->arena, r->target, r->binary, &program);
    else
        cli_compile(job->context, r->target, &job->session->options->values, &r->target_options,
                    shader->spirv, shader->size, &program);
    interp_options how = r->options;
    if (program.subgroup_size)
        how.subgroup_size = program.subgroup_size;
    return interp_compare_simulator(original, r->target->simulate, &program, &how);
}

static void check_shader(cli_job *job, const cli_shader *shader, void *user)
{
    const request *r = user;
    interp_result result =
        r->target ? compare_machine_code(job, r, shader) : compare_modules(job, r, shader);
    if (result.status == HONE_ERROR_INPUT || result.status == HONE_ERROR_ARGUMENT)
        util_fail(&job->context->trap, result.status, "%s", result.message);
    job->result = memcpy(UTIL_NEW_RAW(&job->keep, interp_result, 1), &result, sizeof result);
}

static void print_outcome(const request *r, const cli_outcome *outcome, const interp_result *result)
{
    static const char *const verdicts[] = {"same", "DIFFERENT", "skipped"};
    if (result->verdict == INTERP_SAME && !r->verbose)
        return;
    printf("%s %s%s: ", verdicts[result->verdict], outcome->file->path, outcome->part);
    if (result->verdict != INTERP_SAME)
        printf("%s\n", result->message);
    else
        printf("%u seeds, %u of %u blocks reached, %llu values agree, %llu excused\n",
               result->seeds, result->blocks_reached, result->blocks,
               (unsigned long long)result->agreed, (unsigned long long)result->excused);
}

static void print_advice(const request *r)
{
    if (r->binary)
        return;
    printf("To find the guilty rewrite, search for the least N at which this differs:\n");
    if (r->target)
        printf("  hone check --target %s --bisect=N --seed SEED ORIGINAL\n", r->target->name);
    else
        printf(
            "  hone opt --bisect=N ORIGINAL -o x.spv && hone check --seed SEED ORIGINAL x.spv\n");
}

static void take_operands(cli_session *session, request *r)
{
    if (!r->target && (r->binary || r->target_options.max_registers))
        cli_bad_usage(session, "--binary and --max-registers need --target");
    if (r->binary && (session->num_operands != 1 || cli_is_folder(session->operands[0])))
        cli_bad_usage(session, "--binary is the code of one shader; name that shader alone");
    if (r->target)
        return;
    if (session->num_operands != 2)
        cli_bad_usage(session, "give two files or two folders, or --target");
    r->other = session->operands[--session->num_operands];
    r->other_is_folder = cli_is_folder(r->other);
    if (!r->other_is_folder && cli_is_folder(session->operands[0]))
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: not a folder, but %s is one", r->other,
                  session->operands[0]);
}

int cmd_check(cli_session *session, int argc, char **argv)
{
    request r = {0};
    cli_parse(session, &syntax, argc, argv, &r);
    take_operands(session, &r);
    const opt_options *values = &session->options->values;
    r.options.float_exact = values->float_exact;
    r.options.specs = values->specs.data;
    r.options.num_specs = values->specs.count;
    r.options.max_id_bound = values->max_id_bound;

    cli_files files = cli_find_shaders(session, session->operands, session->num_operands, r.other);
    cli_outcomes outcomes =
        cli_run(session, &files, (cli_work){check_shader, &r, .silent_failures = true});
    unsigned counts[3] = {0}, errors = 0;
    for (uint32_t i = 0; i < outcomes.list.count; i++) {
        const cli_outcome *outcome = &outcomes.list.data[i];
        interp_result result =
            outcome->error ? skip(outcome->error) : *(const interp_result *)outcome->result;
        counts[result.verdict]++;
        if (outcome->error && outcome->status != HONE_ERROR_UNSUPPORTED) {
            fprintf(stderr, "hone: %s%s: %s\n", outcome->file->path, outcome->part, outcome->error);
            errors++;
        } else {
            print_outcome(&r, outcome, &result);
        }
    }
    if (counts[INTERP_DIFFERENT])
        print_advice(&r);
    printf("%u same, %u different, %u skipped\n", counts[INTERP_SAME], counts[INTERP_DIFFERENT],
           counts[INTERP_SKIPPED]);
    return errors || counts[INTERP_DIFFERENT] ? CLI_FAILED : CLI_DONE;
}
