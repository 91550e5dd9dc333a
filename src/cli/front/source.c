/* source.c: GLSL and HLSL, through glslang with its own optimizer off. */
#include "cli/front/front.h"

#define CAPABILITY_WORD 0x20011 /* the length and opcode of OpCapability */

/* glslang spells "vulkan1.1spv1.4" as two environments, vulkan1.1 and spirv1.4. */
static void add_target_env(front_task *task, front_command *command, const char *env)
{
    util_arena *arena = &task->job->arena;
    const char *version = strstr(env, "spv");
    if (!strncmp(env, "vulkan", 6))
        front_add_words(task, command, "--target-env",
                        version ? util_copy_string(arena, env, (size_t)(version - env)) : env,
                        NULL);
    if (version)
        front_add_words(task, command, "--target-env", util_format(arena, "spirv%s", version + 3),
                        NULL);
}

/* Mesh and ray tracing stages do not exist in glslang's default, Vulkan 1.0. */
static bool needs_vulkan_1_2(const char *stage)
{
    return stage[0] == 'r' || !strcmp(stage, "mesh") || !strcmp(stage, "task");
}

/* The file itself where it can be read again, so that includes and messages are relative to it. */
static const char *path_for_glslang(front_task *task)
{
    const char *path = task->file->path;
    os_status status;
    if (!strcmp(path, "-") || os_status_of(path, &status) != 0 || status.type != OS_FILE)
        return front_put_file(task, "input", task->text.data, task->text.size);
    return path[0] == '-' ? util_format(&task->job->arena, "./%s", path) : path;
}

static void take_includes(front_task *task)
{
    util_arena *arena = &task->job->arena;
    os_bytes rule = front_read_file(task, "out.d");
    cli_paths listed = cli_parse_depfile(arena, (char *)rule.data), includes = {0};
    for (uint32_t i = 0; i < listed.count; i++) {
        const char *path = listed.data[i];
        if (strcmp(path, task->file->path) != 0 && !strstr(path, task->folder))
            UTIL_PUSH(arena, includes, path);
    }
    task->job->origin.includes = includes;
}

static bool any_holds(front_texts texts, const char *word)
{
    for (uint32_t i = 0; i < texts.list.count; i++) {
        if (strstr(texts.list.data[i].text.data, word))
            return true;
    }
    return false;
}

static void add_hlsl_words(front_task *task, front_command *command)
{
    const cli_source_options *options = &task->job->session->source;
    front_add_words(task, command, "-D", "--auto-map-bindings", NULL);
    if (options->shifts.count)
        front_add_words(task, command, "--hlsl-iomap", NULL);
    for (uint32_t i = 0; i < options->shifts.count; i++)
        front_add_words(task, command, options->shifts.data[i], NULL);
    front_add_words(task, command, "-e", options->entry ? options->entry : "main", NULL);
}

static const char *suggest_opengl(const char *complaint)
{
    static const char *const signs[] = {"SPIR-V require", "for Vulkan", "requires layout(binding"};
    for (size_t i = 0; i < UTIL_COUNT(signs); i++) {
        if (strstr(complaint, signs[i]))
            return "\nIf this is GLSL for OpenGL, give --opengl.";
    }
    return "";
}

/* glslang takes HLSL's wave intrinsics at any version, but SPIR-V has them only from 1.3 on. */
static void raise_version_for_waves(const cli_shader *shader)
{
    uint32_t *words = (uint32_t *)shader->spirv;
    for (size_t at = SPV_HEADER_WORDS; at + 1 < shader->size / 4 && words[at] == CAPABILITY_WORD;
         at += 2) {
        if (words[at + 1] == SPV_Capability_GroupNonUniform)
            words[1] = UTIL_MAX(words[1], SPV_VERSION(1, 3));
    }
}

void front_compile_source(front_task *task)
{
    const cli_source_options *options = &task->job->session->source;
    const char *stage = task->name.stage ? task->name.stage : options->stage;
    if (!stage)
        util_fail(task->job->arena.trap, HONE_ERROR_INPUT,
                  "the name gives no stage; use one like a.frag.%s, or give --stage",
                  task->name.kind == OS_HLSL ? "hlsl" : "glsl");
    const cli_session *session = task->job->session;
    if (options->stage && strcmp(options->stage, stage) != 0 && session->num_operands == 1 &&
        !strcmp(session->operands[0], task->file->path))
        util_text_printf(&task->job->err,
                         "hone: %s: warning: --stage had no effect, as the name says %s\n",
                         task->file->path, stage);
    if (options->is_opengl && task->name.kind == OS_GLSL) {
        front_compile_opengl(task, stage);
        return;
    }

    front_texts texts = options->trace ? front_trace_texts(task)
                                       : front_find_includes(&task->job->arena, options,
                                                             task->file->path, task->text);
    for (uint32_t i = 1; i < texts.list.count; i++)
        os_note_input(texts.list.data[i].path, &texts.list.data[i].status);
    const char *copy = front_copy_if_unclean(task, texts);

    front_command command = {.advise = task->name.kind == OS_GLSL ? suggest_opengl : NULL};
    bool is_for_opengl = task->name.kind == OS_GLSL && options->target_env &&
                         !strncmp(options->target_env, "opengl", strlen("opengl"));
    front_add_words(task, &command, is_for_opengl ? "-G" : "-V", "-Od", "--quiet", "-S", stage,
                    NULL);
    front_ask_for_lines(task, &command);
    if (options->target_env || needs_vulkan_1_2(stage))
        add_target_env(task, &command, options->target_env ? options->target_env : "vulkan1.2");
    if (task->name.kind == OS_HLSL)
        add_hlsl_words(task, &command);
    else if ((texts.list.count > 1 || strstr(task->text.data, "#include")) &&
             !strstr(task->text.data, "_include_directive"))
        front_add_words(task, &command, "-P#extension GL_GOOGLE_include_directive : enable", NULL);
    for (uint32_t i = 0; i < options->folders.count; i++)
        front_add_words(task, &command, options->folders.data[i], NULL);
    front_add_macros(task, &command);
    if (options->lists_includes)
        front_add_words(task, &command, "--depfile", front_path(task, "out.d"), NULL);
    front_add_words(task, &command, "-o", front_path(task, "out.spv"),
                    copy ? copy : path_for_glslang(task), NULL);
    front_run_tool(task, &front_glslang, &command);
    front_take_module(task, "out.spv", "");
    if (task->name.kind == OS_HLSL) {
        raise_version_for_waves(&UTIL_LAST(task->shaders.list));
        front_finish_hlsl(task, options->shifts.count || any_holds(texts, "vk::binding"));
    }
    if (options->lists_includes)
        take_includes(task);
    for (uint32_t i = 1; copy && i < texts.list.count; i++)
        UTIL_PUSH(&task->job->arena, task->job->origin.includes, texts.list.data[i].path);
}
