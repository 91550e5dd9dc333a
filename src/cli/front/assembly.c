/* assembly.c: SPIR-V's text form, through spirv-as. A file may hold several of spirv-dis's
 * listings, one after another. */
#include "cli/front/front.h"

#define LISTING_START "; SPIR-V\n"
#define VERSION_LINE "; Version: "

/* Where the listing after the one at `start` begins, or the end of the text. */
static const char *end_of_listing(const char *start)
{
    const char *code = strstr(start, "OpMemoryModel");
    const char *next = code ? strstr(code, "\n" LISTING_START) : NULL;
    return next ? next + 1 : start + strlen(start);
}

static const char *environment_of(front_task *task, const char *listing)
{
    const char *line = strstr(listing, VERSION_LINE "1.");
    const char *requested = task->job->session->source.target_env;
    if (line)
        return cli_format(&task->job->arena, "spv%.3s", line + strlen(VERSION_LINE));
    return requested ? requested : "spv1.3";
}

void front_assemble(front_task *task)
{
    util_arena *arena = &task->job->arena;
    const char *start = task->text.data;
    bool has_several = *end_of_listing(start) != '\0';
    size_t lines_before = 0;
    do {
        /* Blank lines stand for the listings before, so that errors have the file's numbers. */
        const char *end = end_of_listing(start);
        size_t size = lines_before + (size_t)(end - start);
        char *listing = memset(util_alloc_zero(arena, size + 1), '\n', lines_before);
        memcpy(listing + lines_before, start, (size_t)(end - start));

        front_command command = {0};
        front_add_words(task, &command, "--target-env", environment_of(task, listing), "-o",
                        front_path(task, "out.spv"), front_put_file(task, "in", listing, size),
                        NULL);
        front_run_tool(task, &front_spirv_as, &command);
        front_take_module(task, "out.spv",
                          has_several ? cli_format(arena, ".%u", task->shaders.list.count + 1)
                                      : "");
        for (; start < end; start++)
            lines_before += *start == '\n';
    } while (*start);
}
