/* The stages of one pipeline, as `hone link` and `hone check --link` take them. */
#ifndef HONE_CLI_STAGES_H
#define HONE_CLI_STAGES_H

#include "api/link.h"
#include "cli/cli.h"

typedef struct cli_stage_source {
    cli_shader shader; /* its part tells apart the stages of one file */
    os_kind language;
} cli_stage_source;

typedef struct cli_pipeline {
    cli_files files;
    UTIL_VEC(api_stage) stages;         /* in the order in which they run */
    UTIL_VEC(cli_stage_source) sources; /* by a stage's index */
    cli_job *job;                       /* for cli_work_on_pipeline */
} cli_pipeline;

/* Loads the operands, as cli_find_shaders takes them. Of a module with several entry points, each
 * one of a graphics stage counts, or each that `entry_points` names. False if a file did not load,
 * which has been reported. */
bool cli_load_pipeline(cli_session *session, char *const *paths, unsigned count, const char *except,
                       const cli_paths *entry_points, cli_pipeline *pipeline);
/* Reads a module with only its first entry point of that kind; NULL if it has none. Failures start
 * with the name. */
const ir_module *cli_read_stage(cli_job *job, const char *name, const void *spirv, size_t size,
                                const link_kind *kind);
/* Calls `work` under the trap of the pipeline's job. A failure ends the command. */
void cli_work_on_pipeline(cli_session *session, const cli_pipeline *pipeline,
                          void (*work)(void *argument), void *argument);

#endif
