/* files.c: read a file whole, and write one all or nothing. */
#include "cli/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_READ ((size_t)60 << 10) /* holds most shaders, which then need no fstat */
#define MAX_LINKS 40

char *cli_format(util_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = util_alloc(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

/* Room for the rest of a file of which `size` bytes are read, and for the read that finds its end.
 */
static size_t next_capacity(int descriptor, size_t size)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && (uint64_t)status.st_size >= size)
        return (size_t)UTIL_MIN((uint64_t)status.st_size, SPV_MAX_BYTES + 1) + 1;
    return UTIL_MIN(2 * size, SPV_MAX_BYTES + 1);
}

static int read_descriptor(util_arena *arena, int descriptor, cli_bytes *bytes)
{
    size_t size = 0, capacity = FIRST_READ;
    char *data = util_alloc(arena, capacity + 1);
    for (ssize_t count; (count = read(descriptor, data + size, capacity - size)) != 0;) {
        if (count < 0)
            return errno;
        size += (size_t)count;
        if (size < capacity)
            continue;
        capacity = next_capacity(descriptor, size);
        if (size > SPV_MAX_BYTES || capacity > SPV_MAX_BYTES + 1)
            return EFBIG;
        data = memcpy(util_alloc(arena, capacity + 1), data, size);
    }
    data[size] = '\0';
    *bytes = (cli_bytes){data, size};
    return 0;
}

typedef struct reading {
    util_arena *arena;
    cli_bytes *bytes;
    int descriptor, error;
} reading;

static void perform_reading(void *argument)
{
    reading *r = argument;
    r->error = read_descriptor(r->arena, r->descriptor, r->bytes);
}

int cli_read_path(util_arena *arena, const char *path, cli_bytes *bytes)
{
    if (!strcmp(path, "-"))
        return read_descriptor(arena, STDIN_FILENO, bytes);
    reading r = {arena, bytes, open(path, O_RDONLY | O_CLOEXEC), 0};
    if (r.descriptor < 0)
        return errno;
    bool had_memory = cli_try(arena->trap, perform_reading, &r);
    close(r.descriptor);
    if (!had_memory)
        longjmp(arena->trap->jump, 1);
    return r.error;
}

cli_bytes cli_read_file(util_arena *arena, const char *path)
{
    cli_bytes bytes = {0};
    int error = cli_read_path(arena, path, &bytes);
    if (error)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: cannot read: %s", path, strerror(error));
    return bytes;
}

cli_bytes cli_clean_text(cli_bytes bytes)
{
    char *text = (char *)bytes.data;
    size_t size = 0;
    for (size_t at = strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3; text[at]; at++) {
        if (text[at] != '\r' || text[at + 1] != '\n')
            text[size++] = text[at] == '\r' ? '\n' : text[at];
    }
    text[size] = '\0';
    return (cli_bytes){text, size};
}

const char *cli_text_fault(cli_bytes bytes)
{
    if (!strncmp(bytes.data, "\xff\xfe", 2) || !strncmp(bytes.data, "\xfe\xff", 2))
        return "the text is UTF-16; save it as UTF-8";
    /* Shaders that were captured from a program often end in a NUL. */
    for (size_t at = strlen(bytes.data); at < bytes.size; at++) {
        if (!strchr(" \t\r\n", bytes.data[at]))
            return "the file is not text: it holds a NUL byte";
    }
    return NULL;
}

cli_bytes cli_read_text(util_arena *arena, const char *path)
{
    cli_bytes bytes = cli_read_file(arena, path);
    const char *fault = cli_text_fault(bytes);
    if (fault)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: %s", path, fault);
    return cli_clean_text(bytes);
}

static int write_descriptor(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count < 0)
            return errno;
        done += (size_t)count;
    }
    return 0;
}

int cli_write_and_close(int descriptor, const void *data, size_t size)
{
    int error = write_descriptor(descriptor, data, size);
    return close(descriptor) != 0 && !error ? errno : error;
}

int cli_make_folders(util_arena *arena, const char *path, size_t length)
{
    char *folder = util_copy_string(arena, path, length);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        folder[end] = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return errno;
        folder[end] = '/';
    }
    return 0;
}

/* Of the folder part, with its slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Writes beside `path` and renames. `old` is the file that is replaced, or NULL. */
static int replace(const char *path, const struct stat *old, const void *data, size_t size)
{
    /* The stack's address differs between threads, and nearly always between processes. */
    char temporary[PATH_MAX];
    uintptr_t unique = (uintptr_t)temporary;
    int descriptor, error = 0;
    cli_hold_interrupts();
    do {
        int length = snprintf(temporary, sizeof temporary, "%.*s.hone-%zx.tmp",
                              (int)folder_length(path), path, (size_t)unique++);
        errno = ENAMETOOLONG;
        descriptor = (size_t)length >= sizeof temporary
                         ? -1
                         : open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);

    if (descriptor < 0) {
        error = errno;
    } else {
        if (old)
            fchmod(descriptor, old->st_mode & 0777);
        error = cli_write_and_close(descriptor, data, size);
        if (!error && rename(temporary, path) != 0)
            error = errno;
        if (error)
            unlink(temporary);
    }
    cli_release_interrupts();
    return error;
}

static int create(util_arena *arena, const char *path, const void *data, size_t size)
{
    int error = replace(path, NULL, data, size);
    if (error == ENOENT && !(error = cli_make_folders(arena, path, folder_length(path))))
        error = replace(path, NULL, data, size);
    return error;
}

/* The end of a chain of links, whether or not a file stands there. */
static const char *follow_links(util_arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MAX_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++) {
        int kept = target[0] == '/' ? 0 : (int)folder_length(path);
        path = cli_format(arena, "%.*s%.*s", kept, path, (int)length, target);
    }
    return path;
}

static int write_any(util_arena *arena, const char *path, const void *data, size_t size)
{
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout")) {
        fflush(stdout);
        return write_descriptor(STDOUT_FILENO, data, size);
    }
    if (*path && !path[folder_length(path)])
        return EISDIR;
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? create(arena, follow_links(arena, path), data, size) : errno;
    if (S_ISREG(old.st_mode))
        return replace(follow_links(arena, path), &old, data, size);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? errno : cli_write_and_close(descriptor, data, size);
}

static void check_written(util_arena *arena, const char *path, int error)
{
    if (error)
        util_fail(arena->trap, HONE_ERROR_INPUT, "cannot write %s: %s", path, strerror(error));
}

void cli_write_file(util_arena *arena, const char *path, const void *data, size_t size)
{
    check_written(arena, path, write_any(arena, path, data, size));
}

void cli_write_new_file(util_arena *arena, const char *path, const void *data, size_t size)
{
    check_written(arena, path, create(arena, path, data, size));
}
