/* walk.c: find the shaders under folders. */
#include "cli/internal.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct walk {
    cli_session *session;
    cli_files files;
    size_t root_length;
    const struct stat *except;
} walk;

bool cli_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_file(walk *w, const char *path, const struct stat *status, const char *error)
{
    util_arena *arena = &w->session->arena;
    size_t length = strlen(path);
    cli_file file = {.path = util_copy_string(arena, path, length), .error = error};
    file.relative = file.path + UTIL_MIN(w->root_length, length);
    if (status) {
        file.size = (uint64_t)status->st_size;
        file.device = status->st_dev;
        file.inode = status->st_ino;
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

static void warn_if_shader(walk *w, const FTSENT *entry, const char *advice)
{
    util_arena *arena = &w->session->arena;
    util_arena_mark mark = util_arena_save(arena);
    const char *name = w->session->source.entry ? w->session->source.entry : "main";
    os_bytes text;
    if (entry->fts_info == FTS_F && os_read_path(arena, entry->fts_path, &text) == 0 &&
        defines_function(text.data, name))
        fprintf(stderr, "hone: %s: warning: passed over, though it has a function '%s'; %s\n",
                entry->fts_path, name, advice);
    util_arena_rewind(arena, mark);
}

static bool is_hidden(const FTSENT *entry)
{
    return entry->fts_level != FTS_ROOTLEVEL && entry->fts_name[0] == '.';
}

/* A source file whose stage is unknown is taken for a header. */
static bool is_shader(walk *w, const FTSENT *entry)
{
    if (is_hidden(entry))
        return false;
    os_name name = os_classify(entry->fts_name);
    bool is_source = name.kind == OS_GLSL || name.kind == OS_HLSL;
    if (is_source && !name.stage && !w->session->source.stage) {
        w->files.num_headers++;
        warn_if_shader(w, entry, "put its stage in its name, or give --stage");
        return false;
    }
    if (name.kind == OS_UNKNOWN && name.stage && strcmp(name.stage, "comp") != 0) /* .cs is C# */
        warn_if_shader(w, entry, "name it on the command line");
    return name.kind != OS_UNKNOWN;
}

static bool stays_out_of(const walk *w, const FTSENT *folder)
{
    return is_hidden(folder) || (folder->fts_level != FTS_ROOTLEVEL && w->except &&
                                 os_same_file(folder->fts_statp, w->except));
}

static void visit(walk *w, FTS *tree, FTSENT *entry)
{
    switch (entry->fts_info) {
    case FTS_D:
        if (stays_out_of(w, entry))
            fts_set(tree, entry, FTS_SKIP);
        break;
    case FTS_DNR:
    case FTS_ERR:
        add_file(w, entry->fts_path, NULL,
                 util_format(&w->session->arena, "cannot list: %s", strerror(entry->fts_errno)));
        break;
    case FTS_F:
    case FTS_NS:
    case FTS_SLNONE: /* a broken link is listed, so that reading it says what is wrong */
        if (is_shader(w, entry))
            add_file(w, entry->fts_path, entry->fts_info == FTS_F ? entry->fts_statp : NULL, NULL);
        break;
    default: break;
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const cli_file *)a)->path, ((const cli_file *)b)->path);
}

static void walk_folder(walk *w, char *path)
{
    util_arena *arena = &w->session->arena;
    uint32_t first = w->files.list.count;
    w->root_length = strlen(path) + (path[strlen(path) - 1] != '/');
    w->files.from_folder = true;
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_LOGICAL, NULL);
    for (FTSENT *entry; tree && (errno = 0, entry = fts_read(tree));)
        visit(w, tree, entry);
    int error = errno;
    if (tree)
        fts_close(tree);
    if (error)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: cannot list: %s", path, strerror(error));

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
    struct stat excepted, status;
    walk w = {.session = session};
    if (except && stat(except, &excepted) == 0)
        w.except = &excepted;
    for (unsigned i = 0; i < count; i++) {
        const char *path = paths[i], *slash = strrchr(path, '/');
        bool exists = os_stat_input(path, &status);
        if (exists && S_ISDIR(status.st_mode) && strcmp(path, "-") != 0) {
            walk_folder(&w, paths[i]);
        } else {
            w.root_length = slash ? (size_t)(slash + 1 - path) : 0;
            add_file(&w, path, exists && S_ISREG(status.st_mode) ? &status : NULL, NULL);
        }
    }
    if (!w.files.list.count)
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: no shaders found%s", paths[0],
                  w.files.num_headers
                      ? ", only .glsl or .hlsl files whose names give no stage; give --stage"
                      : " (.spv, .spvasm, .shader_test, .vert, .frag and the like)");
    for (const cli_file *file = w.files.list.data; file < w.files.list.data + w.files.list.count;
         file++) {
        if (file->inode)
            os_note_input(
                file->path,
                &(struct stat){.st_mode = S_IFREG, .st_dev = file->device, .st_ino = file->inode});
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
