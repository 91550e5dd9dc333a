/* walk.c: find the shaders under folders. */
#include "cli/internal.h"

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
    bool saw_source_without_stage;
} walk;

bool cli_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_file(walk *w, const char *path, uint64_t size, const char *error)
{
    util_arena *arena = &w->session->arena;
    size_t length = strlen(path);
    path = util_copy_string(arena, path, length);
    UTIL_PUSH(arena, w->files.list,
              (cli_file){path, path + UTIL_MIN(w->root_length, length), error, size});
}

/* A source file whose stage is unknown is taken for a header. */
static bool is_shader_name(walk *w, const char *name)
{
    cli_name parsed = cli_classify(name);
    bool is_source = parsed.kind == CLI_GLSL || parsed.kind == CLI_HLSL;
    bool lacks_stage = is_source && !parsed.stage && !w->session->source.stage;
    w->saw_source_without_stage |= lacks_stage;
    return parsed.kind != CLI_UNKNOWN && !lacks_stage;
}

static bool stays_out_of(const walk *w, const FTSENT *folder)
{
    const struct stat *status = folder->fts_statp;
    bool is_excepted =
        w->except && status->st_dev == w->except->st_dev && status->st_ino == w->except->st_ino;
    return folder->fts_level != FTS_ROOTLEVEL && (is_excepted || !strcmp(folder->fts_name, ".git"));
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
        add_file(w, entry->fts_path, 0,
                 cli_format(&w->session->arena, "cannot list: %s", strerror(entry->fts_errno)));
        break;
    case FTS_F:
    case FTS_NS:
    case FTS_SLNONE: /* a broken link is listed, so that reading it says what is wrong */
        if (is_shader_name(w, entry->fts_name))
            add_file(w, entry->fts_path,
                     entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0, NULL);
        break;
    default: break;
    }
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
        bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode)) {
            walk_folder(&w, paths[i]);
        } else {
            w.root_length = slash ? (size_t)(slash + 1 - path) : 0;
            add_file(&w, path, exists ? (uint64_t)status.st_size : 0, NULL);
        }
    }
    if (!w.files.list.count)
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: no shaders found%s", paths[0],
                  w.saw_source_without_stage
                      ? ", only .glsl or .hlsl files whose names give no stage; give --stage"
                      : " (.spv, .spvasm, .shader_test, .vert, .frag and the like)");
    return w.files;
}
