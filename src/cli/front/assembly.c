/* assembly.c: SPIR-V's text form, through spirv-as. A file may hold several of spirv-dis's
 * listings, one after another. */
#include "cli/front/front.h"

#include <stdio.h>
#include <strings.h>

#define LISTING_START "; SPIR-V\n"

/* Where the listing after the one at `start` begins, or the end of the text. */
static const char *end_of_listing(const char *start)
{
    const char *code = strstr(start, "OpMemoryModel");
    const char *next = code ? strstr(code, "\n" LISTING_START) : NULL;
    return next ? next + 1 : start + strlen(start);
}

/* Such as "spv1.5", or NULL. */
static const char *stated_environment(front_task *task, const char *listing)
{
    for (const char *at = listing; (at = strchr(at, ';')); at++) {
        char minor[2];
        const char *comment = at + 1 + strspn(at + 1, " \t");
        if (!strncasecmp(comment, "Version:", strlen("Version:")) &&
            sscanf(comment + strlen("Version:"), " 1.%1[0-9]", minor) == 1)
            return util_format(&task->job->arena, "spv1.%s", minor);
    }
    return NULL;
}

/* spirv-as takes any instruction at any version, and the versions differ in more than those: in
 * what an entry point lists, for one. So the validator has to tell. */
static void find_version(front_task *task, cli_shader *shader)
{
    static const uint8_t minors[] = {3, 4, 5, 6, 2, 1, 0};
    uint32_t *version = (uint32_t *)shader->spirv + 1, first = *version;
    uint32_t limit = task->job->session->options->values.max_version;
    os_bytes module = {shader->spirv, shader->size};
    const char *complaint = front_complaint_about(task, module, NULL, false);
    if (!complaint)
        return;
    for (size_t i = 0; i < UTIL_COUNT(minors); i++) {
        *version = SPV_VERSION(1, minors[i]);
        if (*version != first && (!limit || *version <= limit) &&
            !front_complaint_about(task, module, NULL, false))
            return;
    }
    util_fail(task->job->arena.trap, HONE_ERROR_INPUT,
              "no line such as '; Version: 1.5' gives its version, and none%s was found in which "
              "it is valid; as 1.%u, %s",
              limit ? " within --target-env" : "", (unsigned)(first >> 8 & 0xff), complaint);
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

        const char *stated = stated_environment(task, listing);
        const char *requested = task->job->session->source.target_env;
        front_command command = {0};
        front_add_words(task, &command, "--target-env",
                        stated      ? stated
                        : requested ? requested
                                    : "spv1.3",
                        "-o", front_path(task, "out.spv"),
                        front_put_file(task, "in", listing, size), NULL);
        front_run_tool(task, &front_spirv_as, &command);
        front_take_module(task, "out.spv",
                          has_several ? util_format(arena, ".%u", task->shaders.list.count + 1)
                                      : "");
        if (!stated)
            find_version(task, &UTIL_LAST(task->shaders.list));
        for (; start < end; start++)
            lines_before += *start == '\n';
    } while (*start);
}
