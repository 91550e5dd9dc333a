/* entry_point.c: cut a module down to one of its entry points.
 *
 * That is done on the words, before the optimizer reads them, so that no other entry point's
 * execution modes bear on the code and no time goes into its functions. */
#include "cli/targets.h"
#include "report/report.h"
#include "spirv/entry_points.h"

#define MOST_NAMES_IN_A_MESSAGE 12

cli_entry_points cli_list_entry_points(util_arena *arena, const cli_shader *shader)
{
    cli_entry_points all = {0};
    spv_entry_points found =
        spv_list_entry_points(arena, spv_load(arena, shader->spirv, shader->size));
    for (uint32_t i = 0; i < found.count; i++) {
        const spv_entry_point *entry = &found.data[i];
        UTIL_PUSH(arena, all.list,
                  (cli_entry_point){entry->name, report_stage_of_model(entry->model), entry->word});
    }
    return all;
}

cli_shader cli_with_entry_point(util_arena *arena, const cli_shader *shader,
                                const cli_entry_point *entry)
{
    spv_words kept =
        spv_keep_entry_point(arena, spv_load(arena, shader->spirv, shader->size), entry->word);
    return (cli_shader){shader->file, shader->part, kept.data, kept.count * sizeof *kept.data};
}

static const char *names_of(util_arena *arena, cli_entry_points entries)
{
    util_text names = {.arena = arena};
    uint32_t shown = UTIL_MIN(entries.list.count, MOST_NAMES_IN_A_MESSAGE);
    for (uint32_t i = 0; i < shown; i++)
        util_text_printf(&names, "%s'%.60s' (%s)", i ? ", " : "", entries.list.data[i].name,
                         entries.list.data[i].stage);
    if (shown < entries.list.count)
        util_text_printf(&names, " and %u more", entries.list.count - shown);
    return shown ? util_text_string(&names) : "none";
}

cli_shader cli_choose_entry_point(cli_job *job, const cli_shader *shader, const char *name)
{
    util_arena *arena = &job->arena;
    cli_entry_points all = cli_list_entry_points(arena, shader), fitting = {0};
    if (!name && all.list.count <= 1)
        return *shader;
    const char *stage = all.list.count > 1 ? job->session->source.stage : NULL;
    for (const cli_entry_point *entry = all.list.data; entry < UTIL_END(all.list); entry++) {
        if ((!name || !strcmp(name, entry->name)) && (!stage || !strcmp(stage, entry->stage)))
            UTIL_PUSH(arena, fitting.list, *entry);
    }
    if (!fitting.list.count)
        util_fail(arena->trap, HONE_ERROR_ARGUMENT, "no %s%sentry point%s; the module has %s",
                  stage ? stage : "", stage ? " " : "",
                  name ? util_format(arena, " is named '%s'", name) : "", names_of(arena, all));
    if (fitting.list.count > 1)
        util_fail(arena->trap, HONE_ERROR_ARGUMENT, "give %s to choose among the entry points %s",
                  name ? "--stage" : "--entry-point", names_of(arena, fitting));
    return all.list.count == 1 ? *shader : cli_with_entry_point(arena, shader, fitting.list.data);
}

void cli_take_entry_point(cli_session *session, const char **place, const char *name)
{
    *place = name;
    if (!session->source.entry)
        session->source.entry = name;
}
