/* load.c: turn a file of any accepted kind into SPIR-V. */
#include "cli/internal.h"

#include <errno.h>

cli_shaders cli_load(cli_job *job, const cli_file *file)
{
    util_trap *trap = &job->context->trap;
    if (file->error)
        util_fail(trap, HONE_ERROR_INPUT, "%s", file->error);
    cli_bytes bytes = {0};
    int error = cli_read_path(&job->arena, file->path, &bytes);
    if (error == EFBIG)
        util_fail(trap, HONE_ERROR_LIMIT, "the file is over the limit of 256 MiB");
    if (error)
        util_fail(trap, HONE_ERROR_INPUT, "cannot read: %s", strerror(error));

    cli_shaders shaders = {0};
    UTIL_PUSH(&job->arena, shaders.list, (cli_shader){file, "", bytes.data, bytes.size});
    return shaders;
}

cli_shader cli_load_one(cli_job *job, const char *path)
{
    util_trap *trap = &job->context->trap;
    cli_file *file = UTIL_NEW(&job->arena, cli_file, 1);
    file->path = file->relative = path;

    jmp_buf outer;
    memcpy(outer, trap->jump, sizeof outer);
    if (setjmp(trap->jump) != 0) {
        char cause[sizeof trap->message];
        memcpy(cause, trap->message, sizeof cause);
        memcpy(trap->jump, outer, sizeof outer);
        util_fail(trap, trap->status, "%s: %s", path, cause);
    }
    cli_shaders shaders = cli_load(job, file);
    if (shaders.list.count > 1)
        util_fail(trap, HONE_ERROR_INPUT, "holds %u shaders, not one", shaders.list.count);
    memcpy(trap->jump, outer, sizeof outer);
    return shaders.list.data[0];
}

const char *cli_shader_name(util_arena *arena, const cli_shader *shader)
{
    if (!*shader->part)
        return shader->file->path;
    return cli_format(arena, "%s (%s)", shader->file->path, shader->part + 1);
}
