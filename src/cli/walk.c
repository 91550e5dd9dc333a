/* walk.c: find the shaders under folders. */
#include "cli/internal.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct folder {
    const char *path;
    os_status status;
    const struct folder *parent;
} folder;

typedef struct walk {
    cli_session *session;
    cli_files files;
    size_t root_length;
    const os_status *except;
    UTIL_VEC(const folder *) unlisted;
    util_text path; /* of the entry at hand */
} walk;

bool cli_is_folder(const char *path)
{
    os_status status;
    return os_status_of(path, &status) == 0 && status.type == OS_FOLDER;
}

static void add_file(walk *w, const char *path, const os_status *status, const char *error)
{
    util_arena *arena = &w->session->arena;
    size_t length = strlen(path);
    cli_file file = {.path = util_copy_string(arena, path, length), .error = error};
    file.relative = file.path + UTIL_MIN(w->root_length, length);
    if (status) {
        file.size = status->size;
        file.device = status->device;
        file.inode = status->inode;
    }
    UTIL_PUSH(arena, w->files.list, file);
}

static bool defines_function(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        const char *after = at + strlen(name);
        if (at > text && isspace((unsigned char)at[-1]) && after[strspn(after, " \t\r\n")] == '(')
            return true;
    }
    return false;
}

static void warn_if_shader(walk *w, const char *path, const char *advice)
{
    util_arena *arena = &w->session->arena;
    util_arena_mark mark = util_arena_save(arena);
    const char *name = w->session->source.entry ? w->session->source.entry : "main";
    os_bytes text;
    if (os_read_path(arena, path, &text) == 0 && defines_function(text.data, name))
        fprintf(stderr, "hone: %s: warning: passed over, though it has a function '%s'; %s\n", path,
                name, advice);
    util_arena_rewind(arena, mark);
}

/* A source file whose stage is unknown is taken for a header. */
static bool is_shader(walk *w, const char *path, const char *base_name)
{
    os_name name = os_classify(base_name);
    bool is_source = name.kind == OS_GLSL || name.kind == OS_HLSL;
    if (is_source && !name.stage && !w->session->source.stage) {
        w->files.num_headers++;
        warn_if_shader(w, path, "put its stage in its name, or give --stage");
        return false;
    }
    if (name.kind == OS_UNKNOWN && name.stage && strcmp(name.stage, "comp") != 0) /* .cs is C# */
        warn_if_shader(w, path, "name it on the command line");
    return name.kind != OS_UNKNOWN;
}

static void add_folder(walk *w, const char *path, const os_status *status, const folder *parent)
{
    util_arena *arena = &w->session->arena;
    if (parent && w->except && os_same_file(status, w->except))
        return;
    for (const folder *above = parent; above; above = above->parent) {
        if (os_same_file(status, &above->status))
            return;
    }
    folder *added = UTIL_NEW(arena, folder, 1);
    *added = (folder){util_copy_string(arena, path, strlen(path)), *status, parent};
    UTIL_PUSH(arena, w->unlisted, added);
}

static void visit(walk *w, const folder *parent, const char *name)
{
    const char *path = w->path.chars.data;
    os_status status;
    /* A broken link is listed, so that reading it says what is wrong. */
    bool exists = os_status_of(path, &status) == 0;
    if (exists && status.type == OS_FOLDER)
        add_folder(w, path, &status, parent);
    else if ((!exists || status.type == OS_FILE) && is_shader(w, path, name))
        add_file(w, path, exists ? &status : NULL, NULL);
}

/* Of the folder's path as those of its entries start. */
static size_t prefix_length(const char *path)
{
    size_t length = strlen(path);
    bool is_drive = length == 2 && os_root_length(path) == 2; /* C: is not C:/ */
    return length + (path[length - 1] != '/' && !is_drive);
}

static void list_folder(walk *w, const folder *listed)
{
    os_listing *listing;
    int error = os_open_listing(listed->path, &listing);
    if (!error) {
        w->path.chars.count = 0;
        util_text_printf(&w->path, "%s/", listed->path);
        uint32_t prefix = (uint32_t)prefix_length(listed->path);
        for (const char *name; (name = os_next_name(listing));) {
            w->path.chars.count = prefix;
            util_text_append(&w->path, name, strlen(name));
            if (name[0] != '.')
                visit(w, listed, name);
        }
        error = os_close_listing(listing);
    }
    if (error)
        add_file(w, listed->path, NULL,
                 util_format(&w->session->arena, "cannot list: %s", strerror(error)));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const cli_file *)a)->path, ((const cli_file *)b)->path);
}

static void walk_folder(walk *w, const char *path, const os_status *status)
{
    uint32_t first = w->files.list.count;
    w->root_length = prefix_length(path);
    w->files.from_folder = true;
    add_folder(w, path, status, NULL);
    while (w->unlisted.count)
        list_folder(w, UTIL_POP(w->unlisted));

    uint32_t count = w->files.list.count - first;
    if (count) {
        qsort(w->files.list.data + first, count, sizeof(cli_file), compare_paths);
        w->files.list.count =
            first + cli_drop_other_forms(w->session, w->files.list.data + first, count);
    }
}

cli_files cli_find_shaders(cli_session *session, char *const *paths, unsigned count,
                           const char *except)
{
    os_status excepted, status;
    walk w = {.session = session, .path.arena = &session->arena};
    if (except && os_status_of(except, &excepted) == 0)
        w.except = &excepted;
    for (unsigned i = 0; i < count; i++) {
        char *path = paths[i];
        os_use_slashes(path); /* so that statistics name a shader alike on every system */
        bool exists = os_stat_input(path, &status);
        if (exists && status.type == OS_FOLDER && strcmp(path, "-") != 0) {
            walk_folder(&w, path, &status);
        } else {
            w.root_length = os_folder_length(path);
            add_file(&w, path, exists && status.type == OS_FILE ? &status : NULL, NULL);
        }
    }
    if (!w.files.list.count)
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: no shaders found%s", paths[0],
                  w.files.num_headers
                      ? ", only .glsl or .hlsl files whose names give no stage; give --stage"
                      : " (.spv, .spvasm, .shader_test, .vert, .frag and the like)");
    for (const cli_file *file = w.files.list.data; file < UTIL_END(w.files.list); file++) {
        if (file->inode)
            os_note_input(
                file->path,
                &(os_status){.type = OS_FILE, .device = file->device, .inode = file->inode});
    }
    return w.files;
}

const char *cli_note_on_headers(util_arena *arena, const cli_files *files)
{
    unsigned count = files->num_headers;
    if (!count)
        return "";
    return util_format(arena, "; %u source%s without a stage taken for %s", count,
                       count == 1 ? "" : "s", count == 1 ? "a header" : "headers");
}
