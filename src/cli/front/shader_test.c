/* shader_test.c: the programs of shader-db and piglit, which hold OpenGL shaders in sections. The
 * stages are linked, so that they agree on locations and on one block for the loose uniforms. */
#include "cli/front/front.h"

typedef struct stage_title {
    const char *title, *part;
} stage_title;

static const stage_title stages[] = {
    {"[vertex shader]", ".vert"},
    {"[tessellation control shader]", ".tesc"},
    {"[tessellation evaluation shader]", ".tese"},
    {"[geometry shader]", ".geom"},
    {"[fragment shader]", ".frag"},
    {"[compute shader]", ".comp"},
};

/* Such as "[require]" alone on a line. An index that was wrapped onto a line is indented. */
static bool is_title(const char *line)
{
    if (line[0] != '[')
        return false;
    size_t length = strspn(line + 1, "abcdefghijklmnopqrstuvwxyz ");
    if (length < 4 || line[1 + length] != ']')
        return false;
    const char *rest = line + length + 2;
    rest += strspn(rest, " \t");
    return *rest == '\n' || *rest == '\0';
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

static const stage_title *stage_titled(const char *line)
{
    for (size_t i = 0; i < UTIL_COUNT(stages); i++) {
        if (!strncmp(line, stages[i].title, strlen(stages[i].title)))
            return &stages[i];
    }
    return NULL;
}

void front_compile_shader_test(front_task *task)
{
    util_arena *arena = &task->job->arena;
    front_command command = {.runs_in_folder = true};
    front_add_words(task, &command, "-V", "-Od", "-R", "--auto-map-bindings",
                    "--auto-map-locations", "-l", "--quiet", NULL);

    unsigned number = 1, sections = 0, present = 0;
    for (const char *line = task->text.data; *line;) {
        const stage_title *stage = stage_titled(line);
        const char *body = line = next_line(line);
        unsigned first_line = ++number;
        if (!stage)
            continue;
        for (; *line && !is_title(line); line = next_line(line))
            number++;
        const char *source = front_modernize_glsl(
            task,
            (front_section){stage->part + 1, util_copy_string(arena, body, (size_t)(line - body)),
                            first_line});
        const char *name = cli_format(arena, "section%u%s", ++sections, stage->part);
        front_put_file(task, name, source, strlen(source));
        front_add_words(task, &command, name, NULL);
        present |= 1u << (stage - stages);
    }
    if (!present)
        util_fail(arena->trap, HONE_ERROR_INPUT,
                  "no section of GLSL, such as [vertex shader] or [fragment shader]");

    front_run_tool(task, &front_glslang, &command);
    bool has_several = (present & (present - 1)) != 0;
    for (size_t i = 0; i < UTIL_COUNT(stages); i++) {
        if (present >> i & 1)
            front_take_module(task, cli_format(arena, "%s.spv", stages[i].part + 1),
                              has_several ? stages[i].part : "");
    }
}
