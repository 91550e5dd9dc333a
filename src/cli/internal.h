/* What the files of the frame share, and commands do not need. */
#ifndef HONE_CLI_INTERNAL_H
#define HONE_CLI_INTERNAL_H

#include "cli/cli.h"

/* No other shader runs between the `run` and the `finish` of a file whose `size` is this or more.
 */
#define CLI_MAX_GROUP_BYTES (64 << 10)

/* forms.c. A file under the name that its result takes. */
typedef struct cli_stem {
    const char *text;
    size_t length;
    os_kind kind;
    uint32_t index; /* in the list of files */
} cli_stem;

/* Sorted by stem, then by kind. */
cli_stem *cli_sorted_stems(util_arena *arena, const cli_file *files, uint32_t count);
bool cli_same_stem(const cli_stem *a, const cli_stem *b);
/* Leaves one of the files of a folder that are forms of one shader, and returns the new count. */
uint32_t cli_drop_other_forms(cli_session *session, cli_file *files, uint32_t count);
/* Fails unless the shaders of a file and those of its `rival` are the same. */
void cli_compare_with_rival(cli_job *job, const cli_file *file, cli_shaders shaders);

/* load.c. cli_load in the form that util_try takes. */
typedef struct cli_load_call {
    cli_job *job;
    const cli_file *file;
    cli_shaders shaders;
} cli_load_call;

void cli_perform_load(void *argument);

/* spec_ids.c. The ids of --spec that no shader was yet seen to have. Any thread may use it. */
typedef struct cli_missing_ids cli_missing_ids;

cli_missing_ids *cli_expect_spec_ids(cli_session *session);
void cli_tick_off_spec_ids(cli_missing_ids *missing, util_arena *arena, const cli_shader *shader);
bool cli_has_all_spec_ids(const cli_missing_ids *missing);
_Noreturn void cli_refuse_spec_ids(cli_session *session, const cli_missing_ids *missing,
                                   const cli_files *files);

/* flags.c */
void cli_warn_of_idle_flags(const cli_session *session);

/* run.c */
/* Made when it is first asked for, which only the main thread may do. */
cli_job *cli_job_of_thread(cli_session *session, unsigned thread);
void cli_destroy_job(cli_job *job);
/* A bit for each os_kind. */
unsigned cli_languages_loaded(const cli_session *session);

#endif
