/* hone check: compare two modules, two pipelines, or a module and its machine code, by running
 * them. */
#include "backend/manifest.h"
#include "cli/internal.h"
#include "cli/stages.h"
#include "cli/targets.h"
#include "interp/check.h"
#include "opt/spec_value.h"

#include <stdarg.h>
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
    bool other_is_folder, verbose, is_linked;
    cli_paths entry_points;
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
        o->first_seed = cli_number(session, "--seed", value, 0, INT64_MAX);
        o->seeds += !o->seeds;
        break;
    case KEY_SEEDS: o->seeds = cli_number(session, "--seeds", value, 1, INT32_MAX); break;
    case KEY_STEPS: o->step_limit = cli_number(session, "--steps", value, 1, 1ull << 48); break;
    case KEY_ENTRY_POINT:
        cli_take_entry_point(session, &o->entry_point, value);
        UTIL_PUSH(&session->arena, r->entry_points, value);
        break;
    case KEY_SUBGROUP_SIZE: o->subgroup_size = cli_subgroup_size(session, value); break;
    default: r->verbose = true; break;
    }
}

static const struct argp_option options[] = {
    {"link", CLI_FIELD(request, is_linked), NULL, 0,
     "Run the stages of a pipeline, one feeding the next, against what hone link made of them", 0},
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
    {"verbose", 'v', NULL, 0, "Also list the shaders that were reached whole", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "ORIGINAL OTHER\n--link STAGE... DIR\n--target=T ORIGINAL...",
    .doc =
        "Run two shaders, or two parallel folders of them, on the same seeded inputs, and compare "
        "what they write. No GPU is needed. --spec runs the original under those values, and "
        "--float=exact wants equal bits.\v"
        "Examples:\n"
        "  hone check lighting.frag.spv small.spv\n"
        "  hone check --spec 0=4 shaders/ out/\n"
        "  hone check --link lit.vert.spv lit.frag.spv out/\n"
        "  hone check --target a630 shaders/\n\n"
        "The exit status is 1 if any shader differs, cannot be read or has no counterpart, and if "
        "nothing was compared. A shader that cannot be run is skipped.",
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .shared_flags = CLI_ALL_FLAGS,
    .options = options,
    .take_option = take_option};

static interp_result skip(const char *format, ...) UTIL_PRINTF(1, 2);

static interp_result skip(const char *format, ...)
{
    interp_result result = {.verdict = INTERP_SKIPPED};
    va_list args;
    va_start(args, format);
    vsnprintf(result.message, sizeof result.message, format, args);
    va_end(args);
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
    const char *path = util_format(&job->arena, "%s/%.*s%s.spv", r->other,
                                   (int)os_classify(relative).stem_length, relative, shader->part);
    if (access(path, F_OK) != 0)
        path = util_format(&job->arena, "%s/%s", r->other, relative);
    return access(path, F_OK) == 0 ? path : NULL;
}

static interp_result compare_modules(cli_job *job, const request *r, const cli_shader *shader,
                                     const char *path)
{
    const ir_module *original = read_original(job, shader);
    cli_shader other = cli_load_one(job, path, shader->part);
    return interp_compare_with_spirv(original, other.spirv, other.size, &r->options);
}

static backend_program load_program(util_arena *arena, const backend *target, const char *path)
{
    const char *manifest_path = util_format(arena, "%s.json", path);
    os_bytes code = os_read_file(arena, path), text = os_read_text(arena, manifest_path);
    const void *manifest =
        backend_read_manifest(arena, target, manifest_path, text.data, text.size);
    os_bytes varying = {0};
    /* The manifest decides, as such a file may be left from another shader. */
    if (target->has_varying_program && target->has_varying_program(manifest))
        varying = os_read_file(arena, cli_varying_path(arena, path));
    return (backend_program){.code = (const uint8_t *)code.data,
                             .size = code.size,
                             .varying_code = (const uint8_t *)varying.data,
                             .varying_size = varying.size,
                             .manifest = manifest};
}

static interp_result compare_one_program(cli_job *job, const request *r, const cli_shader *shader)
{
    const ir_module *original = read_original(job, shader);
    backend_program program =
        r->binary ? load_program(&job->arena, r->target, r->binary)
                  : backend_compile(job->context, r->target, &job->session->options->values,
                                    &r->target_options, shader->spirv, shader->size);
    interp_options how = r->options;
    if (r->target->lowering->subgroup_size)
        how.subgroup_size = r->target->lowering->subgroup_size;
    how.is_valhall = r->target == cli_find_target("g610");
    return interp_compare_simulator(original, cli_simulator_of(r->target), &program, &how);
}

static void add_result(interp_result *total, const interp_result *part, const char *name)
{
    total->seeds += part->seeds;
    total->agreed += part->agreed;
    total->excused += part->excused;
    total->blocks += part->blocks;
    total->blocks_reached += part->blocks_reached;
    if (part->verdict == INTERP_SAME ||
        (part->verdict == INTERP_SKIPPED && total->verdict != INTERP_SAME))
        return;
    total->verdict = part->verdict;
    total->status = part->status;
    snprintf(total->message, sizeof total->message, "entry point %.100s: %.390s", name,
             part->message);
}

/* Each entry point is a program of its own. */
static interp_result compare_machine_code(cli_job *job, const request *r, const cli_shader *shader)
{
    cli_entry_points entries = cli_list_entry_points(&job->arena, shader);
    if (r->binary || r->options.entry_point || entries.list.count <= 1) {
        cli_shader one = cli_choose_entry_point(job, shader, r->options.entry_point);
        return compare_one_program(job, r, &one);
    }
    interp_result total = {.verdict = INTERP_SAME};
    for (uint32_t i = 0; i < entries.list.count && total.verdict != INTERP_DIFFERENT; i++) {
        util_arena_mark mark = util_arena_save(&job->arena);
        cli_shader one = cli_with_entry_point(&job->arena, shader, &entries.list.data[i]);
        interp_result part = compare_one_program(job, r, &one);
        add_result(&total, &part, entries.list.data[i].name);
        util_arena_rewind(&job->arena, mark);
        api_reset(job->context);
    }
    return total;
}

/* It leaves no result if the shader has no counterpart. */
static void check_shader(cli_job *job, const cli_shader *shader, void *user)
{
    const request *r = user;
    const char *path = r->target ? NULL : counterpart(job, r, shader);
    if (!r->target && !path)
        return;
    interp_result result =
        r->target ? compare_machine_code(job, r, shader) : compare_modules(job, r, shader, path);
    if (result.status == HONE_ERROR_INPUT || result.status == HONE_ERROR_ARGUMENT)
        util_fail(&job->context->trap, result.status, "%s", result.message);
    job->result = memcpy(UTIL_NEW_RAW(&job->keep, interp_result, 1), &result, sizeof result);
}

typedef struct pipeline_check {
    const request *request;
    cli_pipeline pipeline;
    char *const *linked_paths; /* one for each operand, unless the request has a folder */
    unsigned num_linked_paths;
    cli_outcomes outcomes;
} pipeline_check;

/* NULL if the file has no entry point of the stage's kind. */
static const ir_module *read_linked(cli_job *job, const char *path, const api_stage *stage)
{
    const char *part = util_format(&job->arena, ".%s", stage->kind->extension);
    cli_shader shader = cli_load_one(job, path, part);
    return cli_read_stage(job, path, shader.spirv, shader.size, stage->kind);
}

static const ir_module *find_linked(const pipeline_check *check, const api_stage *stage)
{
    cli_job *job = check->pipeline.job;
    const cli_shader *shader = &check->pipeline.sources.data[stage->index].shader;
    const char *path = check->request->other ? counterpart(job, check->request, shader) : NULL;
    const ir_module *m = path ? read_linked(job, path, stage) : NULL;
    for (unsigned i = 0; !m && i < check->num_linked_paths; i++)
        m = read_linked(job, check->linked_paths[i], stage);
    if (!m)
        util_fail(job->arena.trap, HONE_ERROR_INPUT, "%s: there is no linked %s stage%s%s",
                  stage->name, stage->kind->name, check->request->other ? " in " : "",
                  check->request->other ? check->request->other : "");
    return m;
}

static void check_pipeline(void *argument)
{
    pipeline_check *check = argument;
    cli_job *job = check->pipeline.job;
    const api_stage *given = check->pipeline.stages.data;
    unsigned count = check->pipeline.stages.count;
    interp_stage stages[API_MAX_STAGES];
    for (unsigned i = 0; i < count; i++) {
        stages[i].original = cli_read_stage(job, given[i].name, given[i].words.data,
                                            given[i].words.count * sizeof(uint32_t), given[i].kind);
        stages[i].linked = find_linked(check, &given[i]);
    }
    interp_options how = check->request->options;
    how.entry_point = NULL;
    /* A task stage is not run, and hands on nothing that linking changes. */
    unsigned first = given[0].kind == link_kind_of(SPV_ExecutionModel_TaskEXT);
    for (unsigned i = 0; i < count; i++) {
        const cli_shader *shader = &check->pipeline.sources.data[given[i].index].shader;
        interp_result *result = UTIL_NEW(&job->keep, interp_result, 1);
        *result = i < first ? interp_compare_stage(stages, 1, 0, &how)
                            : interp_compare_stage(stages + first, count - first, i - first, &how);
        bool is_bad = result->status == HONE_ERROR_INPUT || result->status == HONE_ERROR_ARGUMENT;
        UTIL_PUSH(&job->keep, check->outcomes.list,
                  (cli_outcome){shader->file, shader->part, result->status,
                                is_bad ? result->message : NULL, result});
    }
}

/* False if a file did not load. */
static bool check_linked(cli_session *session, const request *r, cli_outcomes *outcomes)
{
    pipeline_check *check = UTIL_NEW(&session->arena, pipeline_check, 1);
    check->request = r;
    check->num_linked_paths = r->other ? 0 : session->num_operands / 2;
    unsigned count = session->num_operands - check->num_linked_paths;
    check->linked_paths = session->operands + count;
    if (!cli_load_pipeline(session, session->operands, count, r->other, &r->entry_points,
                           &check->pipeline))
        return false;
    cli_work_on_pipeline(session, &check->pipeline, check_pipeline, check);
    *outcomes = check->outcomes;
    return true;
}

/* Rounded down, so that 100 is all. */
static unsigned percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * part / whole : 100;
}

static void print_outcome(const request *r, const cli_outcome *outcome, const interp_result *result)
{
    static const char *const verdicts[] = {"same", "DIFFERENT", "skipped"};
    bool is_whole = result->blocks_reached == result->blocks;
    if (result->verdict == INTERP_SAME && is_whole && !r->verbose)
        return;
    char share[48] = "";
    if (!is_whole)
        snprintf(share, sizeof share, "; only %u%% was compared",
                 percent(result->blocks_reached, result->blocks));
    printf("%s %s%s: ", verdicts[result->verdict], outcome->file->path, outcome->part);
    if (result->verdict != INTERP_SAME)
        printf("%s\n", result->message);
    else
        printf("%u seeds, %u of %u blocks reached, %llu values agree, %llu excused%s\n",
               result->seeds, result->blocks_reached, result->blocks,
               (unsigned long long)result->agreed, (unsigned long long)result->excused, share);
}

static void print_advice(const request *r)
{
    if (r->binary)
        return;
    printf("To find the guilty rewrite, search for the least N at which this differs:\n");
    if (r->target)
        printf("  hone check --target %s --bisect=N --seed SEED ORIGINAL\n",
               r->target->lowering->target);
    else if (r->is_linked)
        printf(
            "  hone link --bisect=N STAGE... -o x/ && hone check --link --seed SEED STAGE... x/\n");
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
    if (r->target && r->is_linked)
        cli_bad_usage(session, "--link compares modules, and takes no --target");
    if (r->target)
        return;
    unsigned count = session->num_operands;
    bool ends_in_folder = count > 1 && cli_is_folder(session->operands[count - 1]);
    r->is_linked |= count > 2 && ends_in_folder;
    if (r->is_linked && !ends_in_folder) {
        if (count % 2)
            cli_bad_usage(
                session,
                "give the stages, then the folder of the linked ones or as many linked files");
        return;
    }
    if (count != 2 && !r->is_linked)
        cli_bad_usage(session, "give two files or two folders, or --target or --link");
    r->other = session->operands[--session->num_operands];
    r->other_is_folder = cli_is_folder(r->other);
    if (!r->other_is_folder && cli_is_folder(session->operands[0]))
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: not a folder, but %s is one", r->other,
                  session->operands[0]);
}

typedef struct tally {
    unsigned verdicts[3], errors, unpaired;
    unsigned partial; /* this and the blocks are of the shaders that are the same */
    uint64_t blocks, blocks_reached;
} tally;

static void take_outcome(tally *t, const request *r, const cli_outcome *outcome)
{
    bool is_unpaired = !outcome->error && !outcome->result;
    interp_result result = outcome->error ? skip("%s", outcome->error)
                           : is_unpaired  ? skip("%s has no such file", r->other)
                                          : *(const interp_result *)outcome->result;
    t->verdicts[result.verdict]++;
    t->unpaired += is_unpaired;
    if (result.verdict == INTERP_SAME) {
        t->partial += result.blocks_reached < result.blocks;
        t->blocks += result.blocks;
        t->blocks_reached += result.blocks_reached;
    }
    if (outcome->error && outcome->status != HONE_ERROR_UNSUPPORTED) {
        fflush(stdout); /* so that lines stay whole where both streams go to one file */
        fprintf(stderr, "hone: %s%s: %s\n", outcome->file->path, outcome->part, outcome->error);
        t->errors++;
    } else {
        print_outcome(r, outcome, &result);
    }
}

/* False if the check has failed. */
static bool print_summary(const tally *t, const request *r)
{
    unsigned same = t->verdicts[INTERP_SAME], different = t->verdicts[INTERP_DIFFERENT];
    if (different)
        print_advice(r);
    if (t->partial && same > 1)
        printf("Of the shaders that are the same, %u were reached only in part; in all, %u%% of "
               "the blocks were reached.\n",
               t->partial, percent(t->blocks_reached, t->blocks));
    fflush(stdout);
    if (t->unpaired)
        fprintf(stderr, "hone: %s: no counterpart for %u of the shaders\n", r->other, t->unpaired);
    else if (!same && !different && !t->errors)
        fprintf(stderr, "hone: nothing was compared\n");
    printf("%u same, %u different, %u skipped\n", same, different, t->verdicts[INTERP_SKIPPED]);
    return same && !different && !t->errors && !t->unpaired;
}

int cmd_check(cli_session *session, int argc, char **argv)
{
    request r = {0};
    cli_parse(session, &syntax, argc, argv, &r);
    take_operands(session, &r);
    const opt_options *values = &session->options->values;
    r.options.float_exact = values->float_exact;
    r.options.given_specs = (interp_given_specs){opt_give_spec, values};
    r.options.max_id_bound = values->max_id_bound;

    cli_outcomes outcomes;
    if (!r.is_linked) {
        cli_files files =
            cli_find_shaders(session, session->operands, session->num_operands, r.other);
        outcomes = cli_run(session, &files, (cli_work){check_shader, &r, .silent_failures = true});
    } else if (!check_linked(session, &r, &outcomes)) {
        return CLI_FAILED;
    }
    tally t = {0};
    for (uint32_t i = 0; i < outcomes.list.count; i++)
        take_outcome(&t, &r, &outcomes.list.data[i]);
    return print_summary(&t, &r) ? CLI_DONE : CLI_FAILED;
}
