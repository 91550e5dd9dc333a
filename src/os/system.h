/* What differs between systems. Each function is in posix/ and in windows/.
 *
 * Paths and arguments are UTF-8. An int result is 0 or an errno, unless its comment says more. */
#ifndef HONE_OS_SYSTEM_H
#define HONE_OS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Paths (paths.c) */

#define OS_PATH_SIZE 4096

#ifdef _WIN32
#define OS_SEPARATORS "/\\"
#define OS_IGNORES_CASE true
#else
#define OS_SEPARATORS "/"
#define OS_IGNORES_CASE false
#endif

static inline bool os_is_separator(char c)
{
    return c == OS_SEPARATORS[0] || c == OS_SEPARATORS[sizeof OS_SEPARATORS - 2];
}

/* Of "/", "C:\" or "\\server\share\". It is 0 for a relative path. */
size_t os_root_length(const char *path);
/* Of the folder part, with its separator. */
size_t os_folder_length(const char *path);
/* Turns each separator into a slash. */
void os_use_slashes(char *path);
/* One spelling for all that name the same file of a folder. It may be put in `room`. */
const char *os_plain_name(const char *name, char room[OS_PATH_SIZE]);
bool os_is_null_device(const char *path);
int os_real_path(const char *path, char real[OS_PATH_SIZE]);
/* Where a symbolic link leads. False if the path is none. */
bool os_read_link(const char *path, char target[OS_PATH_SIZE]);
/* Absolute. */
int os_find_temporary_folder(char path[OS_PATH_SIZE]);

/* Files and folders (entries.c) */

typedef enum os_type {
    OS_FILE,
    OS_FOLDER,
    OS_LINK,
    OS_STREAM /* a device or a pipe */
} os_type;

typedef struct os_status {
    os_type type;
    unsigned permissions;
    uint64_t device, inode, size, links;
    int64_t written_at, changed_at; /* in nanoseconds since 1970 */
} os_status;

int os_status_of(const char *path, os_status *status);
/* Does not follow a link at the end of the path. */
int os_status_of_entry(const char *path, os_status *status);
int os_status_of_descriptor(int descriptor, os_status *status);

typedef enum os_access {
    OS_READ,
    OS_WRITE,  /* what is there */
    OS_CREATE, /* what is not */
    OS_REPLACE
} os_access;

/* A binary descriptor that no child inherits, or -1 with errno set. */
int os_open(const char *path, os_access access);
/* A file in the folder that has no name yet, and is gone if it is closed without one. -1 if the
 * system makes none, or has once refused to name one. */
int os_open_unnamed(const char *folder);
/* Replaces nothing. False if that was not done. */
bool os_give_name(int descriptor, const char *path);
void os_copy_permissions(int descriptor, const os_status *from);
/* Replaces `to`. */
int os_rename(const char *from, const char *to);
/* Gives each of two files the other's name. False if that was not done. */
bool os_exchange(const char *a, const char *b);
void os_remove_file(const char *path);
int os_make_folder(const char *path);
/* Fills in the XXXXXX at the end of the path. The folder is for this user alone. */
int os_make_unique_folder(char *path);
void os_remove_empty_folder(const char *path);

typedef struct os_listing os_listing;

int os_open_listing(const char *folder, os_listing **listing);
/* Never "." or "..". NULL at the end. */
const char *os_next_name(os_listing *listing);
/* Gives the error that ended the listing early. */
int os_close_listing(os_listing *listing);

/* Returns once the clock that stamps files has ticked. */
void os_await_file_clock(void);

/* Other programs (children.c). They are found on PATH, and no shell is involved. */

typedef struct os_ending {
    int status;
    const char *death; /* NULL, or what `status` is the number of, such as "signal" */
} os_ending;

/* Runs a program to its end, with its two outputs in files. `folder` may be NULL. */
int os_run(const char *const *argv, const char *out, const char *err, const char *folder,
           os_ending *ending);
bool os_is_program(const char *path);

/* A program whose standard streams lead here. */
typedef struct os_child {
    intptr_t process; /* 0 while none runs */
    intptr_t input, output;
} os_child;

typedef struct os_talk {
    const char *unsent;
    size_t unsent_size, heard_size;
    char heard[4096];
} os_talk;

int os_start_child(os_child *child, const char *const *argv);
/* Sends or hears what it can within the time. False once the child has closed its output. */
bool os_talk_to_child(const os_child *child, os_talk *talk, int milliseconds);
/* Its processor time so far, or -1. */
int64_t os_child_milliseconds(const os_child *child);
void os_kill_child(os_child *child);

/* This process (process.c) */

/* Comes first in main. Afterwards the arguments are UTF-8, and the standard streams are binary. */
void os_start_program(int *argc, char ***argv);
/* Sends them to os_on_interrupt. */
void os_catch_interrupts(void);
void os_on_interrupt(int number);
/* Ends the program as the interrupt would have. */
void os_die_of(int number);
_Noreturn void os_sleep_for_good(void);
/* Whether standard error is a terminal that takes escape sequences. */
bool os_has_terminal(void);
/* Those that this process may use. */
unsigned os_count_cores(void);

/* Advice for malloc (heap.c) */

void os_keep_freed_memory(void);
/* For what this thread allocates next, or only once that passes a megabyte. Free the result when
 * the thread's work is done. */
void *os_prefer_huge_pages(bool at_once);

#endif
