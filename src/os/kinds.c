/* kinds.c: what a file's name says about its language and stage. */
#include "os/os.h"

#include <ctype.h>
#include <strings.h>

typedef struct stage_word {
    const char *word, *stage;
    bool is_extension; /* else a folder's walk passes over it, as a.cs is rarely a shader */
} stage_word;

static const stage_word stage_words[] = {
    {"vert", "vert", true},   {"tesc", "tesc", true},   {"tese", "tese", true},
    {"geom", "geom", true},   {"frag", "frag", true},   {"comp", "comp", true},
    {"task", "task", true},   {"mesh", "mesh", true},   {"rgen", "rgen", true},
    {"rint", "rint", true},   {"rahit", "rahit", true}, {"rchit", "rchit", true},
    {"rmiss", "rmiss", true}, {"rcall", "rcall", true}, {"vs", "vert", false},
    {"hs", "tesc", false},    {"ds", "tese", false},    {"gs", "geom", false},
    {"ps", "frag", false},    {"fs", "frag", false},    {"cs", "comp", false},
    {"vsh", "vert", false},   {"fsh", "frag", false},
};

static const char *const extensions[OS_UNKNOWN] = {
    [OS_BINARY] = "spv", [OS_ASSEMBLY] = "spvasm",         [OS_GLSL] = "glsl",
    [OS_HLSL] = "hlsl",  [OS_SHADER_TEST] = "shader_test",
};

static const stage_word *find_stage_word(const char *word, size_t length)
{
    for (size_t i = 0; i < UTIL_COUNT(stage_words); i++) {
        if (strlen(stage_words[i].word) == length &&
            !strncasecmp(stage_words[i].word, word, length))
            return &stage_words[i];
    }
    return NULL;
}

const char *os_stage_named(const char *word, size_t length)
{
    const stage_word *found = find_stage_word(word, length);
    return found ? found->stage : NULL;
}

/* The stage in a.frag.glsl, a.ps.hlsl, a_ps.hlsl or BlurPS.hlsl. */
static const char *stage_before(const char *path, size_t end)
{
    size_t start = end;
    while (start > 0 && !strchr("._-" OS_SEPARATORS, path[start - 1]))
        start--;
    const unsigned char *last = (const unsigned char *)path + end - 1;
    if (end - start > 2 && isupper(last[0]) && isupper(last[-1]) && !isupper(last[-2]))
        start = end - 2;
    return os_stage_named(path + start, end - start);
}

os_name os_classify(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strpbrk(dot, OS_SEPARATORS))
        return (os_name){OS_UNKNOWN, NULL, strlen(path)};
    size_t stem = (size_t)(dot - path);
    for (os_kind kind = OS_BINARY; kind < OS_UNKNOWN; kind++) {
        if (!strcasecmp(dot + 1, extensions[kind])) {
            bool is_source = kind == OS_GLSL || kind == OS_HLSL;
            return (os_name){kind, is_source ? stage_before(path, stem) : NULL, stem};
        }
    }
    const stage_word *found = find_stage_word(dot + 1, strlen(dot + 1));
    return (os_name){found && found->is_extension ? OS_GLSL : OS_UNKNOWN,
                     found ? found->stage : NULL, strlen(path)};
}
