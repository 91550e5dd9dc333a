/* Files and interrupts, for both programs, on any system. Failures spring the arena's trap. */
#ifndef HONE_OS_OS_H
#define HONE_OS_OS_H

#include "os/system.h"
#include "util/text.h"

typedef struct os_bytes {
    const char *data; /* aligned to 8, and followed by a NUL */
    size_t size;
} os_bytes;

/* Reading files (files.c) */

#define OS_MAX_FILE_BYTES ((size_t)256 << 20)

/* "-" is standard input. Failures name the path. */
os_bytes os_read_file(util_arena *arena, const char *path);
/* The same without a byte order mark, and with LF for each CRLF. */
os_bytes os_read_text(util_arena *arena, const char *path);
/* Returns 0 or an errno. Unlike os_read_file, it does not guard the file against results. */
int os_read_path(util_arena *arena, const char *path, os_bytes *bytes);
/* The same, and quicker for a regular file that had this size a moment ago. 0 is unknown. */
int os_read_sized(util_arena *arena, const char *path, uint64_t expected, os_bytes *bytes);
/* os_status_of, for which "-" is standard input. */
bool os_stat_input(const char *path, os_status *status);
bool os_starts_as_spirv(const void *data, size_t size);
bool os_is_utf16(const char *text);
/* Why the bytes are not text that can be read, or NULL. */
const char *os_text_fault(os_bytes bytes);
/* Drops a byte order mark and makes every line end LF, in place. */
os_bytes os_clean_text(os_bytes bytes);

/* Writing files (write.c) */

#define OS_MAX_RESULTS 5 /* the stages of a pipeline */

typedef struct os_result {
    const char *path;
    const void *data;
    size_t size;
    const char *module; /* the file of SPIR-V that it was made from and may replace, or NULL */
} os_result;

typedef enum os_place {
    OS_ALONE,
    OS_IN_OLD_FOLDER, /* where links may lead two results to one file */
    OS_IN_NEW_FOLDER  /* which this run made, so nothing in it needs a look */
} os_place;

/* All or nothing, even on a full disk or an interrupt. "-" is standard output; devices and pipes
 * are written in place, and links are followed. Missing folders are made. Refuses to replace source
 * text, or a file that the command has read or written. */
void os_write_results(util_arena *arena, const os_result *results, unsigned count, os_place place);
void os_write_file(util_arena *arena, const char *path, const void *data, size_t size);
/* Standard output, a device or a pipe. */
bool os_is_stream(const char *path);

/* These give 0 or an errno, and leave the wording to the caller. */
int os_write_and_close(int descriptor, const void *data, size_t size);
int os_make_folders(const char *path, size_t length);
/* Removes a folder that holds only files. */
void os_remove_flat_folder(const char *path);

/* guard.c */
void os_note_input(const char *path, const os_status *status);
/* Takes a name in a folder for the result. Returns the path of another that has it, or NULL. */
const char *os_claim_place(const os_result *result, const os_status *folder, const char *name);
/* Why the result may not replace the file `old` at `target`, or NULL. */
const char *os_object_to_replacing(util_arena *arena, const os_result *result, const char *target,
                                   const os_status *old);

static inline bool os_same_file(const os_status *a, const os_status *b)
{
    return a->device == b->device && a->inode == b->inode;
}

/* kinds.c. In order of preference, where one folder holds the same shader in several forms. */
typedef enum os_kind {
    OS_BINARY,
    OS_ASSEMBLY,
    OS_GLSL,
    OS_HLSL,
    OS_SHADER_TEST,
    OS_UNKNOWN
} os_kind;

typedef struct os_name {
    os_kind kind;
    const char *stage;  /* glslang's name for it, or NULL if the file's name gives none */
    size_t stem_length; /* of what a result's name keeps: "a.frag" of a.frag and of a.frag.spv */
} os_name;

os_name os_classify(const char *path);
/* glslang's name for a stage that is called "frag" or "ps", say; NULL if there is none. */
const char *os_stage_named(const char *word, size_t length);

/* interrupt.c. Between a hold and its release, a signal that would end the program waits, so that
 * temporary files can be removed first. Nothing in between may spring a trap past the release. */
void os_hold_interrupts(void);
void os_release_interrupts(void);

#endif
