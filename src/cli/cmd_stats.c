/* hone stats: one row of statistics a shader. */
#include "cli/statistics.h"

#include <stdio.h>

enum {
    KEY_TARGET = CLI_FIRST_KEY,
    KEY_FORMAT,
    KEY_ENTRY_POINT,
    KEY_TRIPS,
    KEY_MAX_REGISTERS
};

typedef struct request {
    cli_meter meter;
    report_format format;
    const char *output_path;
    bool wants_counts;
} request;

static report_format format_named(const cli_session *session, const char *name)
{
    static const char *const names[] = {
        [REPORT_SHADER_DB] = "shader-db", [REPORT_TSV] = "tsv", [REPORT_JSON] = "json"};
    for (size_t i = 0; i < UTIL_COUNT(names); i++) {
        if (!strcmp(name, names[i]))
            return (report_format)i;
    }
    cli_bad_usage(session, "unknown format '%s'; give shader-db, tsv or json", name);
}

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    request *r = user;
    switch (key) {
    case 'o': r->output_path = value; break;
    case KEY_TARGET: r->meter.target = cli_stats_target(session, value); break;
    case KEY_FORMAT: r->format = format_named(session, value); break;
    case KEY_ENTRY_POINT: cli_take_entry_point(session, &r->meter.entry_point, value); break;
    case KEY_TRIPS:
        r->meter.target_options.guessed_trips = cli_guessed_trips(session, value);
        break;
    default:
        r->meter.target_options.max_registers =
            (unsigned)cli_number(session, "--max-registers", value, 1, 64);
    }
}

static const struct argp_option options[] = {
    {"target", KEY_TARGET, CLI_STATS_TARGET_NAMES, 0, "What to measure (default: spirv)", 0},
    {"format", KEY_FORMAT, "FORMAT", 0, "shader-db (the default), tsv or json", 0},
    {"output", 'o', "FILE", 0, "Write here, not to standard output", 0},
    {"rule-counts", CLI_FIELD(request, wants_counts), NULL, 0,
     "Also list how often each pass and rule fired", 0},
    {"entry-point", KEY_ENTRY_POINT, "NAME", 0, "With a GPU: which one, of several", 0},
    {"max-registers", KEY_MAX_REGISTERS, "N", 0, "With a GPU: spill past N vec4 registers", 0},
    {"trips", KEY_TRIPS, "N", 0, CLI_TRIPS_HELP, 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "IN...",
    .doc = "Print one row of statistics a shader, measured after optimization. -O0 measures the "
           "files as they are.\v"
           "Examples:\n"
           "  hone stats shaders/ > after.txt\n"
           "  hone stats --disable=undef --format tsv shaders/ -o no-undef.tsv\n"
           "  hone stats --target a630 lighting.frag",
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .shared_flags = CLI_ALL_FLAGS,
    .options = options,
    .take_option = take_option};

static void measure_shader(cli_job *job, const cli_shader *shader, void *user)
{
    report_row *row = UTIL_NEW(&job->keep, report_row, 1);
    *row = cli_measure(job, user, shader).row;
    job->result = row;
    if (!report_row_is_ok(row))
        util_fail(&job->context->trap, HONE_ERROR_INPUT, "%s", row->detail);
}

int cmd_stats(cli_session *session, int argc, char **argv)
{
    request r = {.output_path = "-"};
    cli_parse(session, &syntax, argc, argv, &r);
    cli_check_meter(session, &r.meter);
    r.meter.options = session->options;
    if (r.wants_counts)
        cli_start_counting(session, &r.meter);
    cli_files inputs = cli_find_shaders(session, session->operands, session->num_operands, NULL);
    cli_outcomes outcomes =
        cli_run(session, &inputs, (cli_work){.run = measure_shader, .user = &r.meter});

    util_arena *arena = &session->arena;
    report_table table = cli_new_table(session, &r.meter, r.output_path);
    for (uint32_t i = 0; i < outcomes.list.count; i++) {
        const cli_outcome *outcome = &outcomes.list.data[i];
        const report_row *row = outcome->result;
        UTIL_PUSH(arena, table.rows, row ? *row : cli_failed_row(arena, outcome));
    }
    if (r.wants_counts)
        cli_add_counts(session, &r.meter, true, 0, &table);

    /* Readers of logs pass over other lines, and JSON has a place for counts; TSV has none. */
    util_text text = {.arena = arena}, aside = {.arena = arena};
    report_write(&table, r.format, &text);
    if (r.format != REPORT_JSON)
        report_write_counts(&table, r.format == REPORT_TSV ? &aside : &text);
    os_write_file(arena, r.output_path, text.chars.data, text.chars.count);
    fputs(util_text_string(&aside), stderr);
    return outcomes.failures ? CLI_FAILED : CLI_DONE;
}
