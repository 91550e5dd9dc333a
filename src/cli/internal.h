/* What the files of the frame share, and commands do not need. */
#ifndef HONE_CLI_INTERNAL_H
#define HONE_CLI_INTERNAL_H

#include "cli/cli.h"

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

/* files.c. These return 0 or an errno, and leave the wording to the caller. */
int cli_read_path(util_arena *arena, const char *path, cli_bytes *bytes);
int cli_write_and_close(int descriptor, const void *data, size_t size);
int cli_make_folders(util_arena *arena, const char *path, size_t length);
/* cli_write_file for a path at which nothing is known to stand. */
void cli_write_new_file(util_arena *arena, const char *path, const void *data, size_t size);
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

/* walk.c. A file under the name that its result takes. */
typedef struct cli_stem {
    const char *text;
    size_t length;
    cli_kind kind;
    uint32_t index; /* in the list of files */
} cli_stem;

/* Sorted by stem, then by kind. */
cli_stem *cli_sorted_stems(util_arena *arena, const cli_file *files, uint32_t count);
bool cli_same_stem(const cli_stem *a, const cli_stem *b);

/* load.c. cli_load in the form that cli_try takes. */
typedef struct cli_load_call {
    cli_job *job;
    const cli_file *file;
    cli_shaders shaders;
} cli_load_call;

void cli_perform_load(void *argument);

/* run.c */
void cli_destroy_job(cli_job *job);

#endif
