/* What the files of the frame share, and commands do not need. */
#ifndef HONE_CLI_INTERNAL_H
#define HONE_CLI_INTERNAL_H

#include "cli/cli.h"

#include <sys/stat.h>

/* interrupt.c. Between a hold and its release, a signal that would end the program waits, so that
 * temporary files can be removed first. Nothing in between may spring a trap past the release. */
void cli_catch_interrupts(void);
void cli_hold_interrupts(void);
void cli_release_interrupts(void);

/* heap.c */
void cli_keep_freed_memory(void);
/* For what this thread allocates next, or only once that passes a megabyte. Free the result when
 * the thread's work is done. */
void *cli_prefer_huge_pages(bool at_once);

/* write.c. Where there is an int, it is 0 or an errno, and the wording is left to the caller. */
int cli_write_and_close(int descriptor, const void *data, size_t size);
int cli_make_folders(const char *path, size_t length);

/* guard.c */
void cli_note_input(const char *path, const struct stat *status);
/* Takes a name in a folder for the result. Returns the path of another that has it, or NULL. */
const char *cli_claim_place(const cli_result *result, const struct stat *folder, const char *name);
/* Why the result may not replace the file `old` at `target`, or NULL. */
const char *cli_object_to_replacing(util_arena *arena, const cli_result *result, const char *target,
                                    const struct stat *old);

static inline bool cli_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* files.c */
/* Returns 0 or an errno. Unlike cli_read_file, it does not guard the file against results. */
int cli_read_path(util_arena *arena, const char *path, cli_bytes *bytes);
/* stat, for which "-" is standard input. */
bool cli_stat_input(const char *path, struct stat *status);
bool cli_starts_as_spirv(const void *data, size_t size);
bool cli_is_utf16(const char *text);
/* Why the bytes are not text that can be read, or NULL. */
const char *cli_text_fault(cli_bytes bytes);
/* Drops a byte order mark and makes every line end LF, in place. */
cli_bytes cli_clean_text(cli_bytes bytes);

/* kinds.c. In order of preference, where one folder holds the same shader in several forms. */
typedef enum cli_kind {
    CLI_BINARY,
    CLI_ASSEMBLY,
    CLI_GLSL,
    CLI_HLSL,
    CLI_SHADER_TEST,
    CLI_UNKNOWN
} cli_kind;

typedef struct cli_name {
    cli_kind kind;
    const char *stage;  /* glslang's name for it, or NULL if the file's name gives none */
    size_t stem_length; /* of what a result's name keeps: "a.frag" of a.frag and of a.frag.spv */
} cli_name;

cli_name cli_classify(const char *path);
/* glslang's name for a stage that is called "frag" or "ps", say; NULL if there is none. */
const char *cli_stage_named(const char *word, size_t length);

/* forms.c. A file under the name that its result takes. */
typedef struct cli_stem {
    const char *text;
    size_t length;
    cli_kind kind;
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
void cli_destroy_job(cli_job *job);
/* A bit for each cli_language. */
unsigned cli_languages_loaded(const cli_session *session);

#endif
