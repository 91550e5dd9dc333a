/* What stats, report and try share: measuring shaders, and showing a comparison. */
#ifndef HONE_CLI_STATISTICS_H
#define HONE_CLI_STATISTICS_H

#include "cli/targets.h"
#include "report/report.h"

#define CLI_STATS_TARGET_NAMES "spirv|" CLI_TARGET_NAMES

/* measure.c */

typedef struct cli_meter {
    const backend *target; /* NULL measures SPIR-V */
    backend_options target_options;
    const char *entry_point; /* for a back end; may be NULL */
    const hone_options *options;
    uint64_t **counts; /* by thread: of each pass and then each rule; or NULL */
} cli_meter;

/* NULL for "spirv"; bad usage for an unknown name. */
const backend *cli_stats_target(const cli_session *session, const char *name);
/* Bad usage if it has options for a GPU, and none. */
void cli_check_meter(const cli_session *session, const cli_meter *meter);
/* Makes the meter count what fires. */
void cli_start_counting(cli_session *session, cli_meter *meter);
/* Adds the counts of the passes if asked, and of the rules from `first_rule` on. */
void cli_add_counts(cli_session *session, const cli_meter *meter, bool with_passes,
                    uint32_t first_rule, report_table *table);
/* With the meter's columns, and no rows. */
report_table cli_new_table(cli_session *session, const cli_meter *meter, const char *source);

typedef struct cli_measurement {
    report_row row; /* in the job's `keep`; it says why if the shader failed */
    os_bytes code;  /* the SPIR-V, or the listing or else the machine code; in the job's arena */
} cli_measurement;

cli_measurement cli_measure(cli_job *job, const cli_meter *meter, const cli_shader *shader);
/* For an outcome without a measurement, as of a file that did not load. */
report_row cli_failed_row(util_arena *arena, const cli_outcome *outcome);

/* comparison.c */

typedef struct cli_report_request {
    report_options options;
    const char *page_path;
    bool fail_on_hurt;
} cli_report_request;

enum {
    CLI_KEY_HTML = CLI_FIRST_KEY,
    CLI_KEY_FAIL_ON_HURT,
    CLI_KEY_IGNORE_LOOPS,
    CLI_FIRST_KEY_AFTER_REPORT
};

/* Entries for a command's list of options. */
/* clang-format off */
#define CLI_REPORT_OPTIONS                                                                         \
    {"html", CLI_KEY_HTML, "FILE", 0, "Also write the report as one self-contained page", 0},      \
    {"fail-on-hurt", CLI_KEY_FAIL_ON_HURT, NULL, 0, "Exit 1 if any shader is HURT or LOST", 0},    \
    {"measurements", 'm', "NAME,...", 0, "Report only these measures", 0},                         \
    {"summary-only", 's', NULL, 0, "List no single shaders", 0},                                   \
    {"ignore-loops", CLI_KEY_IGNORE_LOOPS, NULL, 0,                                                \
     "Do not set aside shaders whose number of loops changed", 0}
/* clang-format on */

void cli_take_report_option(cli_session *session, cli_report_request *request, int key,
                            const char *value);
/* Prints the report, writes the page if asked, and returns the exit status. */
int cli_show_comparison(cli_session *session, const cli_report_request *request,
                        report_table *before, report_table *after);

#endif
