/* depfile.c: dependency files, in the part of Make's syntax that Ninja and CMake read too. */
#include "cli/cli.h"

cli_paths cli_parse_depfile(util_arena *arena, char *text)
{
    cli_paths paths = {0};
    char *colon = strstr(text, ": ");
    for (char *at = colon ? colon + 1 : ""; *(at += strspn(at, " \r\n"));) {
        char *end = at;
        UTIL_PUSH(arena, paths, at);
        while (*at && !strchr(" \r\n", *at)) {
            at += (at[0] == '\\' && at[1]) || (at[0] == '$' && at[1] == '$');
            *end++ = *at++;
        }
        at += *at != '\0';
        *end = '\0';
    }
    return paths;
}

static void add_path(util_text *rule, const char *before, const char *path)
{
    if (strpbrk(path, "\r\n"))
        util_fail(rule->arena->trap, HONE_ERROR_ARGUMENT,
                  "a dependency file cannot name a path with a line break");
    char *plain = util_format(rule->arena, "%s", path);
    os_use_slashes(plain);
    /* The colon of a drive needs no escape. */
    int root = os_root_length(plain) && plain[0] != '/' ? 2 : 0;
    util_text_printf(rule, "%s%.*s", before, root, plain);
    for (const char *at = plain + root; *at; at++)
        util_text_printf(rule, "%s%c", *at == '$' ? "$" : strchr(" #:", *at) ? "\\" : "", *at);
}

static void add_prerequisite(util_text *rule, const char *path)
{
    if (strcmp(path, "-") != 0)
        add_path(rule, " ", path);
}

const char *cli_dependency_rule(cli_job *job, const char *target, const cli_shader *shader)
{
    util_text rule = {.arena = &job->arena};
    add_path(&rule, "", target);
    util_text_printf(&rule, ":");
    add_prerequisite(&rule, shader->file->path);
    for (uint32_t i = 0; i < job->origin.includes.count; i++)
        add_prerequisite(&rule, job->origin.includes.data[i]);
    for (uint32_t i = 0; i < job->session->flags.count; i++) {
        const cli_flag *flag = &job->session->flags.data[i];
        if (flag->text.data)
            add_prerequisite(&rule, flag->value);
    }
    util_text_printf(&rule, "\n");
    return util_text_string(&rule);
}
