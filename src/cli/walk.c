/* walk.c: find the shaders under folders, without a system call for each file. */
#include "cli/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct folder {
    const char *path; /* ends in a slash */
    const struct folder *parent;
    struct stat status;
} folder;

typedef struct walk {
    cli_session *session;
    cli_files files;
    size_t root_length;
    const struct stat *except;
    UTIL_VEC(folder *) pending;
} walk;

bool cli_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static char *join(util_arena *arena, const char *a, const char *b, const char *c)
{
    char *path = util_alloc(arena, strlen(a) + strlen(b) + strlen(c) + 1);
    stpcpy(stpcpy(stpcpy(path, a), b), c);
    return path;
}

static void add_file(walk *w, const char *path, const char *error)
{
    UTIL_PUSH(&w->session->arena, w->files.list, (cli_file){path, path + w->root_length, error});
}

/* A source file whose stage is unknown is taken for a header. */
static bool is_shader_name(const walk *w, const char *name)
{
    cli_name parsed = cli_classify(name);
    if (parsed.kind == CLI_GLSL || parsed.kind == CLI_HLSL)
        return parsed.stage || w->session->source.stage;
    return parsed.kind != CLI_UNKNOWN;
}

static void add_folder(walk *w, const folder *parent, const char *name, const struct stat *status)
{
    if (w->except && same_file(status, w->except))
        return;
    for (const folder *above = parent; above; above = above->parent) {
        if (same_file(status, &above->status))
            return; /* a link loop */
    }
    util_arena *arena = &w->session->arena;
    folder *below = UTIL_NEW_RAW(arena, folder, 1);
    *below = (folder){join(arena, parent->path, name, "/"), parent, *status};
    UTIL_PUSH(arena, w->pending, below);
}

static void list_folder(walk *w, const folder *current)
{
    util_arena *arena = &w->session->arena;
    DIR *stream = opendir(current->path);
    for (struct dirent *entry; stream && (errno = 0, entry = readdir(stream));) {
        const char *name = entry->d_name;
        struct stat status;
        if (!strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, ".git"))
            continue;
        /* A broken link with a shader's name is listed, so that reading it says what is wrong. */
        if (entry->d_type == DT_REG || fstatat(dirfd(stream), name, &status, 0) != 0 ||
            S_ISREG(status.st_mode)) {
            if (is_shader_name(w, name))
                add_file(w, join(arena, current->path, name, ""), NULL);
        } else if (S_ISDIR(status.st_mode)) {
            add_folder(w, current, name, &status);
        }
    }
    if (errno)
        add_file(w, current->path, cli_format(arena, "cannot list: %s", strerror(errno)));
    if (stream)
        closedir(stream);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const cli_file *)a)->path, ((const cli_file *)b)->path);
}

static int compare_stems(const void *left, const void *right)
{
    const cli_stem *a = left, *b = right;
    int order = memcmp(a->text, b->text, UTIL_MIN(a->length, b->length));
    if (order || a->length != b->length)
        return order ? order : a->length < b->length ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->index < b->index ? -1 : 1;
}

cli_stem *cli_sorted_stems(util_arena *arena, const cli_file *files, uint32_t count)
{
    cli_stem *stems = UTIL_NEW_RAW(arena, cli_stem, count);
    for (uint32_t i = 0; i < count; i++) {
        cli_name name = cli_classify(files[i].relative);
        stems[i] = (cli_stem){files[i].relative, name.stem_length, name.kind, i};
    }
    qsort(stems, count, sizeof *stems, compare_stems);
    return stems;
}

bool cli_same_stem(const cli_stem *a, const cli_stem *b)
{
    return a->length == b->length && !memcmp(a->text, b->text, a->length);
}

/* Projects keep a.frag.spv beside a.frag. That is one shader, and its results would share a name.
 */
static uint32_t drop_other_forms(util_arena *arena, cli_file *files, uint32_t count)
{
    const cli_stem *stems = cli_sorted_stems(arena, files, count);
    for (uint32_t i = 1, first = 0; i < count; i++) {
        if (!cli_same_stem(&stems[first], &stems[i])) {
            first = i;
            continue;
        }
        cli_file *other = &files[stems[i].index];
        fprintf(stderr, "hone: %s: skipped in favour of %s\n", other->path,
                files[stems[first].index].path);
        other->path = NULL;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (files[i].path)
            files[kept++] = files[i];
    }
    return kept;
}

static void walk_folder(walk *w, const char *path, const struct stat *status)
{
    util_arena *arena = &w->session->arena;
    folder root = {join(arena, path, path[strlen(path) - 1] == '/' ? "" : "/", ""), NULL, *status};
    uint32_t first = w->files.list.count;
    w->root_length = strlen(root.path);
    w->files.from_folder = true;
    list_folder(w, &root);
    while (w->pending.count)
        list_folder(w, UTIL_POP(w->pending));

    uint32_t count = w->files.list.count - first;
    if (count) {
        qsort(w->files.list.data + first, count, sizeof(cli_file), compare_paths);
        w->files.list.count = first + drop_other_forms(arena, w->files.list.data + first, count);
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
        if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
            walk_folder(&w, path, &status);
        } else {
            w.root_length = slash ? (size_t)(slash + 1 - path) : 0;
            add_file(&w, path, NULL);
        }
    }
    if (!w.files.list.count)
        util_fail(&session->trap, HONE_ERROR_INPUT,
                  "%s: no shaders found (.spv, .spvasm, .shader_test, .vert, .frag and the like)",
                  paths[0]);
    return w.files;
}
