/* hone report: compare two files of statistics. */
#include "cli/statistics.h"

enum {
    KEY_STRIP = CLI_FIRST_KEY_AFTER_REPORT
};

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    cli_report_request *request = user;
    if (key == KEY_STRIP)
        request->options.strip = (unsigned)cli_number(session, "--strip", value, 0, 1000);
    else if (key == 'S')
        request->options.stage = value;
    else if (key == 'c')
        request->options.changes_only = true;
    else
        cli_take_report_option(session, request, key, value);
}

static const struct argp_option options[] = {
    CLI_REPORT_OPTIONS,
    {"changes-only", 'c', NULL, 0, "Leave out the measures that did not change", 0},
    {"stage", 'S', "STAGE", 0, "Report only this stage, such as frag, VS or 'FS SIMD16'", 0},
    {"strip", KEY_STRIP, "N", 0, "Match names without their first N folders, as patch -p does", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "BEFORE AFTER",
    .doc = "Compare two runs: totals, helped and HURT, as Mesa's commit messages give them. Each "
           "file is the output of 'hone stats', in any format, or a shader-db log.\v"
           "Examples:\n"
           "  hone stats -O0 shaders/ > before.txt; hone stats shaders/ > after.txt\n"
           "  hone report before.txt after.txt --html report.html\n"
           "  hone report main.tsv branch.tsv -m instructions --fail-on-hurt",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .take_option = take_option};

static report_table read_table(util_arena *arena, const char *path)
{
    return report_read(arena, path, (char *)os_read_text(arena, path).data);
}

int cmd_report(cli_session *session, int argc, char **argv)
{
    cli_report_request request = {0};
    cli_parse(session, &syntax, argc, argv, &request);
    report_table before = read_table(&session->arena, session->operands[0]);
    report_table after = read_table(&session->arena, session->operands[1]);
    return cli_show_comparison(session, &request, &before, &after);
}
