/* load.c: turn a file of any accepted kind into SPIR-V. */
#include "cli/front/front.h"

#include <errno.h>

/* For standard input and unknown names. The reader explains what is wrong with a "binary". */
static os_kind kind_by_content(const front_task *task, os_bytes bytes)
{
    if (strstr(bytes.data, "OpMemoryModel"))
        return OS_ASSEMBLY;
    bool has_stage = task->name.stage || task->job->session->source.stage;
    return has_stage || strstr(bytes.data, "#version") ? OS_GLSL : OS_BINARY;
}

static os_bytes read_shader_file(cli_job *job, const cli_file *file)
{
    util_trap *trap = &job->context->trap;
    if (file->error)
        util_fail(trap, HONE_ERROR_INPUT, "%s", file->error);
    os_bytes bytes = {0};
    int error = os_read_sized(&job->arena, file->path, file->size, &bytes);
    if (error == EFBIG)
        util_fail(trap, HONE_ERROR_LIMIT, "the file is over the limit of 256 MiB");
    if (error)
        util_fail(trap, HONE_ERROR_INPUT, "cannot read: %s", strerror(error));
    return bytes;
}

static void convert(void *task)
{
    os_kind kind = ((front_task *)task)->name.kind;
    (kind == OS_ASSEMBLY      ? front_assemble
     : kind == OS_SHADER_TEST ? front_compile_shader_test
                              : front_compile_source)(task);
}

static cli_shaders load(cli_job *job, const cli_file *file)
{
    os_bytes bytes = read_shader_file(job, file);
    front_task task = {.job = job, .file = file, .name.kind = OS_BINARY};
    if (!os_starts_as_spirv(bytes.data, bytes.size))
        task.name = os_classify(file->path);
    if (task.name.kind == OS_UNKNOWN)
        task.name.kind = kind_by_content(&task, bytes);
    job->origin =
        (cli_origin){.language = task.name.kind == OS_SHADER_TEST ? OS_GLSL : task.name.kind};
    job->languages |= 1u << job->origin.language;
    if (task.name.kind == OS_BINARY) {
        UTIL_PUSH(&job->arena, task.shaders.list, (cli_shader){file, "", bytes.data, bytes.size});
        return task.shaders;
    }

    const char *fault = os_text_fault(bytes);
    task.text = os_clean_text(bytes);
    if (fault || !task.text.data[strspn(task.text.data, " \t\n")])
        util_fail(&job->context->trap, HONE_ERROR_INPUT, "%s", fault ? fault : "the file is empty");
    front_run_in_folder(&task, convert);
    return task.shaders;
}

cli_shaders cli_load(cli_job *job, const cli_file *file)
{
    cli_shaders shaders = load(job, file);
    if (file->rival)
        cli_compare_with_rival(job, file, shaders);
    return shaders;
}

void cli_perform_load(void *argument)
{
    cli_load_call *call = argument;
    call->shaders = cli_load(call->job, call->file);
}

cli_shader cli_load_one(cli_job *job, const char *path, const char *part)
{
    util_trap *trap = &job->context->trap;
    cli_file *file = UTIL_NEW(&job->arena, cli_file, 1);
    file->path = file->relative = path;
    cli_load_call call = {.job = job, .file = file};
    if (!util_try(trap, cli_perform_load, &call))
        util_fail(trap, trap->status, "%s: %s", path,
                  util_format(&job->arena, "%s", trap->message));
    uint32_t count = call.shaders.list.count;
    for (uint32_t i = 0; i < count; i++) {
        if (count == 1 || !strcmp(call.shaders.list.data[i].part, part))
            return call.shaders.list.data[i];
    }
    util_fail(trap, HONE_ERROR_INPUT, "%s holds %u shaders, and none matches this one", path,
              count);
}

const char *cli_shader_name(util_arena *arena, const cli_shader *shader)
{
    if (!*shader->part)
        return shader->file->path;
    return util_format(arena, "%s (%s)", shader->file->path, shader->part + 1);
}
