/* guard.c: which files a result may replace.
 *
 * Files are known by device and inode, so no link or other spelling of a path hides one. */
#include "os/os.h"
#include "util/bitset.h"
#include "util/split.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define HEAD_SIZE (16 << 10) /* reaches past a licence */

/* An input, or the place of a result: a name in the folder that has this inode. */
typedef struct known_file {
    uint64_t hash; /* orders the tree, which not every tsearch balances */
    uint64_t device, inode;
    const char *name; /* "" for an input */
    const char *path, *module;
} known_file;

/* What the process reads and writes, on any thread and for any purpose. */
static void *known_files;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare_files(const void *left, const void *right)
{
    const known_file *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return strcmp(a->name, b->name);
}

static known_file key_of(const os_status *status, const char *name)
{
    uint64_t hash = util_hash(status->inode >> 32, (uint32_t)status->inode);
    for (const char *at = name; *at; at++)
        hash = util_hash(hash, (unsigned char)*at);
    return (known_file){
        .hash = hash, .device = status->device, .inode = status->inode, .name = name};
}

/* Returns the entry that was there before, or NULL. */
static const known_file *note(const os_status *status, const char *name, const char *path,
                              const char *module)
{
    size_t name_size = strlen(name) + 1, path_size = strlen(path) + 1;
    known_file *file = malloc(sizeof *file + name_size + path_size + strlen(module) + 1);
    if (!file)
        return NULL;
    char *texts = (char *)(file + 1);
    *file = key_of(status, name);
    file->name = memcpy(texts, name, name_size);
    file->path = memcpy(texts + name_size, path, path_size);
    file->module = strcpy(texts + name_size + path_size, module);
    pthread_mutex_lock(&lock);
    known_file **node = tsearch(file, &known_files, compare_files);
    const known_file *standing = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    if (standing == file)
        return NULL;
    free(file);
    return standing;
}

void os_note_input(const char *path, const os_status *status)
{
    if (status->type == OS_FILE)
        note(status, "", path, "");
}

static bool is_same_path(const char *a, const char *b)
{
    char one[OS_PATH_SIZE], other[OS_PATH_SIZE];
    return os_real_path(a, one) == 0 && os_real_path(b, other) == 0 && !strcmp(one, other);
}

const char *os_claim_place(const os_result *result, const os_status *folder, const char *name)
{
    const char *module = result->module ? result->module : "";
    char room[OS_PATH_SIZE];
    const known_file *other = note(folder, os_plain_name(name, room), result->path, module);
    /* An input that is a link to another has the same result. */
    return other && !is_same_path(module, other->module) ? other->path : NULL;
}

static const known_file *input_with(const os_status *status)
{
    known_file key = key_of(status, "");
    pthread_mutex_lock(&lock);
    known_file **node = tfind(&key, &known_files, compare_files);
    const known_file *found = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

static bool is_named_as_source(const char *path)
{
    static const char *const others[] = {".rules", ".h",   ".inc",  ".hlsli", ".glsli", ".glslh",
                                         ".fx",    ".fxh", ".wgsl", ".slang", ".metal"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < UTIL_COUNT(others); i++) {
        if (!strcasecmp(extension, others[i]))
            return true;
    }
    os_name name = os_classify(path);
    return name.stage || (name.kind != OS_BINARY && name.kind != OS_UNKNOWN);
}

static bool reads_as_source(const char *text)
{
    static const char *const signs[] = {"#version ", "#include ", "#define ", "#pragma ",
                                        "OpMemoryModel "};
    for (const char *line = text; *line; line = util_line_end(line)) {
        line += strspn(line, " \t\r\n\xef\xbb\xbf");
        for (size_t i = 0; i < UTIL_COUNT(signs); i++) {
            if (!strncmp(line, signs[i], strlen(signs[i])))
                return true;
        }
    }
    return false;
}

/* For a file that this run did not read, as in `hone opt -o *.frag`. */
static const char *object_to_contents(const char *path, bool is_module)
{
    char head[HEAD_SIZE + 1];
    int descriptor = os_open(path, OS_READ);
    if (descriptor < 0)
        return is_named_as_source(path) ? "it may be source text, and cannot be read" : NULL;
    ssize_t size = read(descriptor, head, HEAD_SIZE);
    close(descriptor);
    if (size <= 0)
        return NULL;
    head[size] = '\0';
    if (os_starts_as_spirv(head, (size_t)size))
        return !is_module && os_classify(path).kind == OS_BINARY
                   ? "it is a SPIR-V module, which only another may replace"
                   : NULL;
    bool is_text = !os_text_fault((os_bytes){head, (size_t)size}) || os_is_utf16(head);
    return is_text && (is_named_as_source(path) || reads_as_source(head))
               ? "it is source text, which a result never replaces"
               : NULL;
}

/* Another thread may have replaced the file since `old` was taken. */
static bool is_same_file_as(const char *input, const char *target, const os_status *old)
{
    os_status status;
    return (os_stat_input(input, &status) && os_same_file(&status, old)) ||
           is_same_path(input, target);
}

/* Renaming onto one of a file's hard links leaves the others as they are. */
static bool is_another_hard_link(const char *path, const os_status *status, const char *known)
{
    return status->links > 1 && os_classify(known).kind == OS_BINARY && !is_same_path(path, known);
}

const char *os_object_to_replacing(util_arena *arena, const os_result *result, const char *target,
                                   const os_status *old)
{
    bool is_module = os_starts_as_spirv(result->data, result->size);
    const known_file *known = input_with(old);
    if (!known)
        return is_module && os_classify(target).kind == OS_BINARY
                   ? NULL
                   : object_to_contents(target, is_module);
    bool is_in_place = result->module && is_module && is_same_file_as(result->module, target, old);
    if (is_in_place || (is_module && is_another_hard_link(target, old, known->path)))
        return NULL;
    return util_format(arena, "the result would replace the input %s", known->path);
}
