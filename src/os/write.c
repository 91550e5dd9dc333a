/* write.c: write files that belong together, all or none.
 *
 * Each goes to a temporary file beside its place, and only when all are whole are they renamed. In
 * a new folder a single file may do without the temporary name. */
#include "os/os.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_LINKS 40

typedef struct pending {
    const os_result *result;
    const char *target; /* past any links; NULL for a stream */
    char *temporary;    /* room for its name */
    const char *rival;  /* another result that has this place */
    os_status old;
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
    char folder[OS_PATH_SIZE];
    if (length >= sizeof folder)
        return ENAMETOOLONG;
    memcpy(folder, path, length);
    for (size_t end = os_root_length(path) + 1; end <= length; end++) {
        if (end < length && !os_is_separator(path[end]))
            continue;
        folder[end] = '\0';
        int error = os_make_folder(folder);
        if (error && error != EEXIST)
            return error;
        folder[end] = path[end];
    }
    return 0;
}

void os_remove_flat_folder(const char *path)
{
    char file[OS_PATH_SIZE];
    os_listing *listing;
    if (os_open_listing(path, &listing) != 0)
        return;
    for (const char *name; (name = os_next_name(listing));) {
        if (snprintf(file, sizeof file, "%s/%s", path, name) < (int)sizeof file)
            os_remove_file(file);
    }
    os_close_listing(listing);
    os_remove_empty_folder(path);
}

/* The end of a chain of links, whether or not a file stands there. */
static const char *follow_links(util_arena *arena, const char *path)
{
    char target[OS_PATH_SIZE];
    for (int i = 0; i < MAX_LINKS && os_read_link(path, target); i++) {
        int kept = os_root_length(target) ? 0 : (int)os_folder_length(path);
        path = util_format(arena, "%.*s%s", kept, path, target);
    }
    return path;
}

static bool is_standard_output(const char *path)
{
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

bool os_is_stream(const char *path)
{
    os_status status;
    return is_standard_output(path) ||
           (os_status_of(path, &status) == 0 && status.type == OS_STREAM);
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
    if (*path && !path[os_folder_length(path)])
        fail(arena, p, strerror(EISDIR));
    make_folders_to_climb_out_of(path);
    int error = os_status_of_entry(path, &p->old);
    bool is_link = !error && p->old.type == OS_LINK;
    p->target = is_link ? follow_links(arena, path) : path;
    if (is_link) {
        make_folders_to_climb_out_of(p->target);
        error = os_status_of(path, &p->old);
    }
    if (error && error != ENOENT)
        fail(arena, p, strerror(error));
    p->replaces = !error;
    if (p->replaces && p->old.type != OS_FILE) {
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
        sprintf(p->temporary, "%.*s.hone-%zx.tmp", (int)os_folder_length(p->target), p->target,
                (size_t)unique++);
        descriptor = os_open(p->temporary, OS_CREATE);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

static int write_temporary(pending *p)
{
    int descriptor = open_temporary(p);
    if (descriptor < 0 && errno == ENOENT) {
        int error = os_make_folders(p->target, os_folder_length(p->target));
        if (error)
            return error;
        descriptor = open_temporary(p);
    }
    if (descriptor < 0)
        return errno;
    p->has_temporary = true;
    if (p->replaces)
        os_copy_permissions(descriptor, &p->old);
    return os_write_and_close(descriptor, p->result->data, p->result->size);
}

static int write_stream(const os_result *result)
{
    if (is_standard_output(result->path)) {
        fflush(stdout);
        return write_descriptor(STDOUT_FILENO, result->data, result->size);
    }
    int descriptor = os_open(result->path, OS_WRITE);
    return descriptor < 0 ? errno : os_write_and_close(descriptor, result->data, result->size);
}

/* An exchange keeps the old file under the temporary name, from where it can be put back. */
static int put_in_place(pending *p, bool may_be_undone)
{
    p->is_exchanged = may_be_undone && p->replaces && os_exchange(p->temporary, p->target);
    int error = p->is_exchanged ? 0 : os_rename(p->temporary, p->target);
    p->has_temporary = p->is_exchanged || error;
    return error;
}

static void undo(pending *p)
{
    if (p->is_exchanged)
        p->has_temporary = os_rename(p->temporary, p->target) != 0;
    else if (p->target && !p->has_temporary && !p->replaces)
        os_remove_file(p->target);
}

static int claim_place(pending *p)
{
    char folder[OS_PATH_SIZE];
    os_status status;
    size_t length = os_folder_length(p->target);
    snprintf(folder, sizeof folder, "%.*s.", (int)length, p->target);
    int error = os_status_of(folder, &status);
    if (error)
        return error;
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

/* Quicker than renaming, where nothing is to be replaced. On any failure it leaves nothing, and the
 * usual way finds the cause. */
static bool write_unnamed(util_arena *arena, const os_result *result)
{
    const char *path = result->path;
    int descriptor = os_open_unnamed(util_copy_string(arena, path, os_folder_length(path)));
    if (descriptor < 0)
        return false;
    bool is_named =
        !write_descriptor(descriptor, result->data, result->size) && os_give_name(descriptor, path);
    bool is_closed = close(descriptor) == 0;
    if (is_named && !is_closed)
        os_remove_file(path);
    return is_named && is_closed;
}

void os_write_results(util_arena *arena, const os_result *results, unsigned count, os_place place)
{
    if (place == OS_IN_NEW_FOLDER && count == 1 && write_unnamed(arena, results))
        return;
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
            os_remove_file(p->temporary);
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
