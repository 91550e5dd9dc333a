/* opengl.c: OpenGL shaders, alone or as the sections of a .shader_test from shader-db or piglit.
 * The stages are linked, so that they agree on locations and on one block for the loose uniforms.
 */
#include "cli/front/front.h"
#include "util/split.h"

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
    const char *end = util_line_end(line);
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

/* glslang writes STAGE.spv for each stage, into the folder that it runs in. */
static front_command begin_program(front_task *task)
{
    front_command command = {.runs_in_folder = true};
    front_add_words(task, &command, "-V", "-Od", "-R", "--auto-map-bindings",
                    "--auto-map-locations", "-l", "--quiet", NULL);
    front_add_macros(task, &command);
    front_ask_for_lines(task, &command);
    if (task->job->session->source.trace)
        front_trace_texts(task);
    return command;
}

static void add_section(front_task *task, front_command *command, front_section section)
{
    const char *source = front_modernize_glsl(task, section);
    const char *name = util_format(&task->job->arena, "%u.%s", section.first_line, section.stage);
    front_add_words(task, command, front_put_file(task, name, source, strlen(source)), NULL);
}

static void take_stage(front_task *task, const char *stage, const char *part)
{
    front_take_module(task, util_format(&task->job->arena, "%s.spv", stage), part);
}

void front_compile_opengl(front_task *task, const char *stage)
{
    front_command command = begin_program(task);
    add_section(task, &command, (front_section){stage, task->text.data, 1});
    front_run_tool(task, &front_glslang, &command);
    take_stage(task, stage, "");
}

static _Noreturn void fail_without_glsl(const front_task *task)
{
    util_trap *trap = task->job->arena.trap;
    if (strstr(task->text.data, "[vertex program]") ||
        strstr(task->text.data, "[fragment program]"))
        util_fail(trap, HONE_ERROR_UNSUPPORTED, "ARB assembly programs are not read");
    util_fail(trap, HONE_ERROR_INPUT,
              "no section of GLSL, such as [vertex shader] or [fragment shader]");
}

void front_compile_shader_test(front_task *task)
{
    front_command command = begin_program(task);
    unsigned number = 1, present = 0;
    for (const char *line = task->text.data; *line;) {
        const stage_title *stage = stage_titled(line);
        const char *body = line = next_line(line);
        unsigned first_line = ++number;
        if (!stage)
            continue;
        for (; *line && !is_title(line); line = next_line(line))
            number++;
        body = util_copy_string(&task->job->arena, body, (size_t)(line - body));
        add_section(task, &command, (front_section){stage->part + 1, body, first_line});
        present |= 1u << (stage - stages);
    }
    if (!present)
        fail_without_glsl(task);

    front_run_tool(task, &front_glslang, &command);
    bool has_several = (present & (present - 1)) != 0;
    for (size_t i = 0; i < UTIL_COUNT(stages); i++) {
        if (present >> i & 1)
            take_stage(task, stages[i].part + 1, has_several ? stages[i].part : "");
    }
}
