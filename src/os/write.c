/* write.c: write files that belong together, all or none.
 *
 * Each goes to a temporary file beside its place, and only when all are whole are they renamed. */
#include "os/os.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_LINKS 40

typedef struct pending {
    const os_result *result;
    const char *target; /* past any links; NULL for a stream */
    char *temporary;    /* room for its name */
    const char *rival;  /* another result that has this place */
    struct stat old;
    bool replaces, has_temporary, is_exchanged;
} pending;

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

int os_write_and_close(int descriptor, const void *data, size_t size)
{
    int error = write_descriptor(descriptor, data, size);
    return close(descriptor) != 0 && !error ? errno : error;
}

int os_make_folders(const char *path, size_t length)
{
    char folder[PATH_MAX];
    if (length >= sizeof folder)
        return ENAMETOOLONG;
    memcpy(folder, path, length);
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

/* The end of a chain of links, whether or not a file stands there. */
static const char *follow_links(util_arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MAX_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++) {
        int kept = target[0] == '/' ? 0 : (int)folder_length(path);
        path = util_format(arena, "%.*s%.*s", kept, path, (int)length, target);
    }
    return path;
}

static bool is_standard_output(const char *path)
{
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

bool os_is_stream(const char *path)
{
    struct stat status;
    return is_standard_output(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static _Noreturn void fail(util_arena *arena, const pending *p, const char *cause)
{
    util_fail(arena->trap, HONE_ERROR_INPUT, "cannot write %s: %s", p->result->path, cause);
}

/* new/../a.frag names nothing until the folder is made, and then a file that may be there. */
static void make_folders_to_climb_out_of(const char *path)
{
    const char *last = NULL;
    for (const char *at = path; (at = strstr(at, "/../")); at++)
        last = at;
    if (last)
        os_make_folders(path, (size_t)(last - path));
}

static void look_at_place(util_arena *arena, pending *p)
{
    const char *path = p->result->path;
    if (is_standard_output(path))
        return;
    if (*path && !path[folder_length(path)])
        fail(arena, p, strerror(EISDIR));
    make_folders_to_climb_out_of(path);
    p->replaces = lstat(path, &p->old) == 0;
    bool is_link = p->replaces && S_ISLNK(p->old.st_mode);
    p->target = is_link ? follow_links(arena, path) : path;
    if (is_link) {
        make_folders_to_climb_out_of(p->target);
        p->replaces = stat(path, &p->old) == 0;
    }
    if (!p->replaces && errno != ENOENT)
        fail(arena, p, strerror(errno));
    if (p->replaces && !S_ISREG(p->old.st_mode)) {
        p->target = NULL;
        return;
    }
    const char *objection =
        p->replaces ? os_object_to_replacing(arena, p->result, p->target, &p->old) : NULL;
    if (objection)
        fail(arena, p, objection);
}

static int open_temporary(pending *p)
{
    /* This address differs between threads, and nearly always between processes. */
    uintptr_t unique = (uintptr_t)p;
    int descriptor;
    do {
        sprintf(p->temporary, "%.*s.hone-%zx.tmp", (int)folder_length(p->target), p->target,
                (size_t)unique++);
        descriptor = open(p->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

static int write_temporary(pending *p)
{
    int descriptor = open_temporary(p);
    if (descriptor < 0 && errno == ENOENT) {
        int error = os_make_folders(p->target, folder_length(p->target));
        if (error)
            return error;
        descriptor = open_temporary(p);
    }
    if (descriptor < 0)
        return errno;
    p->has_temporary = true;
    if (p->replaces)
        fchmod(descriptor, p->old.st_mode & 0777);
    return os_write_and_close(descriptor, p->result->data, p->result->size);
}

static int write_stream(const os_result *result)
{
    if (is_standard_output(result->path)) {
        fflush(stdout);
        return write_descriptor(STDOUT_FILENO, result->data, result->size);
    }
    int descriptor = open(result->path, O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? errno : os_write_and_close(descriptor, result->data, result->size);
}

/* An exchange keeps the old file under the temporary name, from where it can be put back. */
static int put_in_place(pending *p, bool may_be_undone)
{
    p->is_exchanged = may_be_undone && p->replaces &&
                      renameat2(AT_FDCWD, p->temporary, AT_FDCWD, p->target, RENAME_EXCHANGE) == 0;
    if (!p->is_exchanged && rename(p->temporary, p->target) != 0)
        return errno;
    p->has_temporary = p->is_exchanged;
    return 0;
}

static void undo(pending *p)
{
    if (p->is_exchanged)
        p->has_temporary = rename(p->temporary, p->target) != 0;
    else if (p->target && !p->has_temporary && !p->replaces)
        unlink(p->target);
}

static int claim_place(pending *p)
{
    char folder[PATH_MAX];
    struct stat status;
    size_t length = folder_length(p->target);
    snprintf(folder, sizeof folder, "%.*s.", (int)length, p->target);
    if (stat(folder, &status) != 0)
        return errno;
    p->rival = os_claim_place(p->result, &status, p->target + length);
    return p->rival ? EEXIST : 0;
}

/* On an error, `*culprit` is the file. */
static int write_files(pending *all, unsigned count, bool may_collide, pending **culprit)
{
    pending *p, *end = all + count;
    int error;
    for (p = all; (*culprit = p) < end; p++) {
        if (p->target &&
            ((error = write_temporary(p)) || (may_collide && (error = claim_place(p)))))
            return error;
    }
    for (p = all; (*culprit = p) < end; p++) {
        if (p->target && (error = put_in_place(p, p + 1 < end))) {
            while (p > all)
                undo(--p);
            return error;
        }
    }
    return 0;
}

void os_write_results(util_arena *arena, const os_result *results, unsigned count, os_place place)
{
    pending all[OS_MAX_RESULTS] = {0}, *culprit;
    int error;
    assert(count <= OS_MAX_RESULTS);
    for (pending *p = all; p < all + count; p++) {
        p->result = &results[p - all];
        if (place == OS_IN_NEW_FOLDER)
            p->target = p->result->path;
        else
            look_at_place(arena, p);
        if (p->target)
            p->temporary = util_alloc(arena, strlen(p->target) + sizeof ".hone-.tmp" + 16);
    }
    /* Streams go first, as a pipe may block for good. */
    for (const pending *p = all; p < all + count; p++) {
        if (!p->target && (error = write_stream(p->result)))
            fail(arena, p, strerror(error));
    }
    os_hold_interrupts();
    error = write_files(all, count, count > 1 || place == OS_IN_OLD_FOLDER, &culprit);
    for (const pending *p = all; p < all + count; p++) {
        if (p->has_temporary)
            unlink(p->temporary);
    }
    os_release_interrupts();
    if (error && culprit->rival)
        fail(arena, culprit,
             util_format(arena, "it is the same file as another result, %s", culprit->rival));
    if (error)
        fail(arena, culprit, strerror(error));
}

void os_write_file(util_arena *arena, const char *path, const void *data, size_t size)
{
    os_write_results(arena, &(os_result){path, data, size, NULL}, 1, OS_ALONE);
}
