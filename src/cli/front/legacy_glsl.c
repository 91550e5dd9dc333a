/* legacy_glsl.c: rewrite an OpenGL shader, a word at a time, as GLSL that glslang takes for Vulkan.
 *
 * Fixed-function state becomes ordinary variables. Rectangle textures become 2D ones, as Vulkan
 * puts unnormalized coordinates in the sampler. The result is for measuring, not for rendering. */
#include "cli/front/front.h"
#include "util/split.h"

#include <stdlib.h>

#define WORD_CHARS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* gl_NAME becomes `qualifier_and_type legacy_NAME array;`. A leading '*' is `in` or `out`. */
typedef struct built_in {
    const char *name, *qualifier_and_type, *array;
} built_in;

#define MATRIX(name, array)                                                                        \
    {name, "uniform mat4", array}, {name "Inverse", "uniform mat4", array},                        \
        {name "Transpose", "uniform mat4", array},                                                 \
    {                                                                                              \
        name "InverseTranspose", "uniform mat4", array                                             \
    }
#define TEXTURE_UNIT(n)                                                                            \
    {                                                                                              \
        "MultiTexCoord" #n, "in vec4", ""                                                          \
    }
#define DRAW_BUFFER(n)                                                                             \
    {                                                                                              \
        "FragData" #n, "layout(location = " #n ") out vec4", ""                                    \
    }
#define EIGHT(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#define MATERIAL "uniform struct { vec4 emission, ambient, diffuse, specular; float shininess; }"

static const built_in built_ins[] = {
    {"Vertex", "in vec4", ""},
    {"Normal", "in vec3", ""},
    {"Color", "in vec4", ""},
    {"SecondaryColor", "in vec4", ""},
    {"FogCoord", "in float", ""},
    EIGHT(TEXTURE_UNIT),
    {"FrontColor", "* vec4", ""},
    {"FrontSecondaryColor", "* vec4", ""},
    {"BackColor", "* vec4", ""},
    {"BackSecondaryColor", "* vec4", ""},
    {"TexCoord", "* vec4", "[8]"},
    {"FogFragCoord", "* float", ""},
    {"ClipVertex", "out vec4", ""},
    {"FragColor", "out vec4", ""},
    EIGHT(DRAW_BUFFER),
    {"NormalMatrix", "uniform mat3", ""},
    MATRIX("ModelViewMatrix", ""),
    MATRIX("ModelViewProjectionMatrix", ""),
    MATRIX("ProjectionMatrix", ""),
    MATRIX("TextureMatrix", "[8]"),
    {"ClipPlane", "uniform vec4", "[8]"},
    {"DepthRange", "uniform struct { float near, far, diff; }", ""},
    {"Fog", "uniform struct { vec4 color; float density, start, end, scale; }", ""},
    {"LightModel", "uniform struct { vec4 ambient; }", ""},
    {"FrontMaterial", MATERIAL, ""},
    {"BackMaterial", MATERIAL, ""},
    {"LightSource",
     "uniform struct { vec4 ambient, diffuse, specular, position, halfVector; vec3 spotDirection; "
     "float spotExponent, spotCutoff, spotCosCutoff, constantAttenuation, linearAttenuation, "
     "quadraticAttenuation; }",
     "[8]"},
};

static const char *const renames[][2] = {
    {"attribute", "in"},
    {"gl_VertexID", "gl_VertexIndex"},
    {"gl_InstanceID", "gl_InstanceIndex"},
    {"gl_FragDepthEXT", "gl_FragDepth"},
    {"sampler2DRect", "sampler2D"},
    {"isampler2DRect", "isampler2D"},
    {"usampler2DRect", "usampler2D"},
    {"sampler2DRectShadow", "sampler2DShadow"},
    {"samplerExternalOES", "sampler2D"},
};

/* Free for any use before GLSL 1.30, and keywords now. */
#define NEWLY_RESERVED " texture sampler sample buffer shared patch precise smooth "
/* Desktop extensions are taken to be core in 4.50, but for these. */
#define EXTENSIONS_NOT_IN_CORE                                                                     \
    " GL_ARB_gpu_shader_int64 GL_ARB_shader_ballot GL_ARB_shader_group_vote "                      \
    "GL_ARB_shader_draw_parameters GL_ARB_shader_stencil_export GL_ARB_shader_clock "

/* The old shadow lookups give a vec4. */
static const char shadow_macros[] = "#define legacy_shadow(s, p) vec4(texture(s, p))\n"
                                    "#define legacy_shadowProj(s, p) vec4(textureProj(s, p))\n"
                                    "#define legacy_shadowLod(s, p, l) vec4(textureLod(s, p, l))\n"
                                    "#define legacy_shadowOffset(s, p, o) "
                                    "vec4(textureOffset(s, p, o))\n";

typedef struct rewrite {
    util_arena *arena;
    const char *stage;
    long version;
    bool is_es, has_conditionals;
    bool used[UTIL_COUNT(built_ins)];
    util_text body;
} rewrite;

static bool is_listed(const rewrite *r, const char *list, const char *word)
{
    return strstr(list, util_format(r->arena, " %s ", word)) != NULL;
}

/* Steps over blanks and `prefix`, if that comes next. */
static bool skip(const char **at, const char *prefix)
{
    const char *start = *at + strspn(*at, " \t");
    if (strncmp(start, prefix, strlen(prefix)) != 0)
        return false;
    *at = start + strlen(prefix);
    return true;
}

static char *take_word(const rewrite *r, const char **at)
{
    skip(at, "");
    size_t length = strspn(*at, WORD_CHARS);
    *at += length;
    return util_copy_string(r->arena, *at - length, length);
}

/* Notes what a directive says, and returns whether it stays. */
static bool keeps_directive(rewrite *r, const char *at)
{
    if (skip(&at, "version")) {
        char *end;
        r->version = strtol(at, &end, 10);
        at = end;
        r->is_es = skip(&at, "es");
        return false;
    }
    if (skip(&at, "extension")) {
        const char *name = take_word(r, &at), *rest = name;
        bool is_core = skip(&rest, "GL_ARB") || skip(&rest, "GL_AMD") || skip(&rest, "GL_NV") ||
                       skip(&rest, "GL_OES") || skip(&rest, "GL_EXT_gpu");
        return !is_core || is_listed(r, EXTENSIONS_NOT_IN_CORE, name);
    }
    r->has_conditionals |= skip(&at, "if");
    /* A macro that stands in for a newer lookup would now be defined in terms of itself. */
    return !skip(&at, "define") || !strstr(take_word(r, &at), "2DRectOffset");
}

static const char *drop_directives(rewrite *r, const char *text)
{
    util_text kept = {.arena = r->arena};
    for (const char *line = text, *end; *line; line = *end ? end + 1 : end) {
        const char *at = line;
        end = util_line_end(line);
        if (!skip(&at, "#") || keeps_directive(r, at))
            util_text_append(&kept, line, (size_t)(end - line));
        util_text_append(&kept, "\n", 1);
    }
    return util_text_string(&kept);
}

/* texture2DProjLodARB is textureProjLod. NULL if the word is no such lookup. */
static const char *new_lookup_name(const rewrite *r, const char *word)
{
    static const char *const shapes[] = {"1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube"};
    const char *at = word;
    bool is_shadow = skip(&at, "shadow"), has_shape = false;
    if (!is_shadow && !skip(&at, "texture"))
        return NULL;
    for (size_t i = 0; i < UTIL_COUNT(shapes) && !has_shape; i++)
        has_shape = skip(&at, shapes[i]);
    const char *variant = at;
    skip(&at, "Proj");
    if (!skip(&at, "Lod"))
        skip(&at, "Grad");
    skip(&at, "Offset");
    if (!has_shape || (*at && strcmp(at, "ARB") != 0 && strcmp(at, "EXT") != 0))
        return NULL;
    return util_format(r->arena, "%s%.*s", is_shadow ? "legacy_shadow" : "texture",
                       (int)(at - variant), variant);
}

/* NULL if gl_`name` is still built in. */
static const char *use_built_in(rewrite *r, const char *name)
{
    if (!strcmp(r->stage, "frag") && is_listed(r, " Color SecondaryColor ", name))
        name = util_format(r->arena, "Front%s", name);
    for (size_t i = 0; i < UTIL_COUNT(built_ins); i++) {
        if (!strcmp(name, built_ins[i].name)) {
            r->used[i] = true;
            return util_format(r->arena, "legacy_%s", name);
        }
    }
    return NULL;
}

static const char *varying_direction(const rewrite *r)
{
    return strcmp(r->stage, "vert") != 0 ? "in" : "out";
}

/* What stands for `word` and for any text after it that `at` is moved over, or NULL. */
static const char *new_word(rewrite *r, const char *word, const char **at)
{
    const char *after = *at;
    if (!strcmp(word, "varying"))
        return varying_direction(r);
    if (!strcmp(word, "ftransform") && skip(&after, "(") && skip(&after, ")")) {
        *at = after;
        return util_format(r->arena, "(%s * %s)", use_built_in(r, "ModelViewProjectionMatrix"),
                           use_built_in(r, "Vertex"));
    }
    if (!strcmp(word, "gl_FragData") && skip(&after, "[")) {
        const char *name = util_format(r->arena, "FragData%s", take_word(r, &after));
        const char *output = skip(&after, "]") ? use_built_in(r, name) : NULL;
        *at = output ? after : *at;
        return output;
    }
    for (size_t i = 0; i < UTIL_COUNT(renames); i++) {
        if (!strcmp(word, renames[i][0]))
            return renames[i][1];
    }
    if (r->version < 130 && is_listed(r, NEWLY_RESERVED, word))
        return util_format(r->arena, "legacy_%s", word);
    return strncmp(word, "gl_", 3) != 0 ? new_lookup_name(r, word) : use_built_in(r, word + 3);
}

static void rewrite_words(rewrite *r, const char *at)
{
    while (*at) {
        const char *start = at++, *replacement = NULL, *comment_end;
        if (start[0] == '/' && start[1] == '/') {
            at = util_line_end(start);
        } else if (start[0] == '/' && start[1] == '*' && (comment_end = strstr(at + 1, "*/"))) {
            at = comment_end + 2;
        } else if (strchr(WORD_CHARS, *start)) {
            at = start;
            const char *word = take_word(r, &at);
            replacement = new_word(r, word, &at);
        }
        if (replacement)
            util_text_append(&r->body, replacement, strlen(replacement));
        else
            util_text_append(&r->body, start, (size_t)(at - start));
    }
}

/* Gives the lines the numbers that they have in the whole file. */
static const char *line_directive(const rewrite *r, front_section section)
{
    return util_format(r->arena, "#line %u\n", section.first_line);
}

/* A built-in that only a dead branch of #if names must not be declared: two outputs could clash. */
static const char *resolve_conditionals(front_task *task, rewrite *r, front_section section,
                                        const char *version, const char *text)
{
    const char *whole = util_format(r->arena, "%s%s%s", version, line_directive(r, section), text);
    const char *name = util_format(r->arena, "section.%s", section.stage);
    front_command command = {0};
    front_add_macros(task, &command);
    front_add_words(task, &command, "-E", front_put_file(task, name, whole, strlen(whole)), NULL);
    const char *resolved = front_run_tool(task, &front_glslang, &command).data;
    return util_line_end(resolved); /* past #version; its #line follows */
}

const char *front_modernize_glsl(front_task *task, front_section section)
{
    util_arena *arena = &task->job->arena;
    rewrite r = {.arena = arena, .stage = section.stage, .body = {.arena = arena}};
    const char *text = drop_directives(&r, section.text);
    const char *version = util_format(arena, r.is_es ? "#version %ld es\n" : "#version %ld\n",
                                      UTIL_MAX(r.version, r.is_es ? 310 : 450));
    if (r.has_conditionals && !r.is_es)
        text = resolve_conditionals(task, &r, section, version, text);
    rewrite_words(&r, text);

    util_text whole = {.arena = arena};
    util_text_printf(&whole, "%s%s", version, r.is_es ? "precision highp float;\n" : "");
    for (size_t i = 0; i < UTIL_COUNT(built_ins); i++) {
        const char *type = built_ins[i].qualifier_and_type;
        if (r.used[i])
            util_text_printf(&whole, "%s%s legacy_%s%s;\n",
                             *type == '*' ? varying_direction(&r) : "", type + (*type == '*'),
                             built_ins[i].name, built_ins[i].array);
    }
    util_text_printf(&whole, "%s%s%s", shadow_macros, line_directive(&r, section),
                     util_text_string(&r.body));
    return util_text_string(&whole);
}
