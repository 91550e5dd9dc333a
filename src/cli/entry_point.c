/* entry_point.c: cut a module down to one of its entry points.
 *
 * That is done on the words, before the optimizer reads them, so that no other entry point's
 * execution modes bear on the code and no time goes into its functions. */
#include "cli/targets.h"
#include "report/report.h"

#define MOST_NAMES_IN_A_MESSAGE 12

/* 0 at the first function, and at damaged words, which are the reader's to explain. */
static size_t length_of_declaration(spv_words words, size_t at)
{
    if (at >= words.count || spv_op_of_word(words.data[at]) == OP_Function)
        return 0;
    size_t length = words.data[at] >> 16;
    return length <= words.count - at ? length : 0;
}

cli_entry_points cli_list_entry_points(util_arena *arena, const cli_shader *shader)
{
    cli_entry_points all = {0};
    spv_words words = spv_load(arena, shader->spirv, shader->size);
    for (size_t at = SPV_HEADER_WORDS, length; (length = length_of_declaration(words, at));
         at += length) {
        if (spv_op_of_word(words.data[at]) != OP_EntryPoint || length < 4)
            continue;
        const char *name = (const char *)&words.data[at + 3];
        name = util_copy_string(arena, name, strnlen(name, (length - 3) * sizeof(uint32_t)));
        UTIL_PUSH(arena, all.list,
                  (cli_entry_point){name, report_stage_of_model(words.data[at + 1]), at});
    }
    return all;
}

cli_shader cli_with_entry_point(util_arena *arena, const cli_shader *shader,
                                const cli_entry_point *entry)
{
    spv_words words = spv_load(arena, shader->spirv, shader->size);
    uint32_t *kept = UTIL_NEW_RAW(arena, uint32_t, words.count);
    uint32_t function = words.data[entry->word + 2];
    size_t at = SPV_HEADER_WORDS, count = SPV_HEADER_WORDS;
    memcpy(kept, words.data, count * sizeof *kept);
    for (size_t length; (length = length_of_declaration(words, at)); at += length) {
        spv_op op = spv_op_of_word(words.data[at]);
        bool is_mode = (op == OP_ExecutionMode || op == OP_ExecutionModeId) && length > 1;
        if (op == OP_EntryPoint ? at != entry->word : is_mode && words.data[at + 1] != function)
            continue;
        memcpy(kept + count, words.data + at, length * sizeof *kept);
        count += length;
    }
    memcpy(kept + count, words.data + at, (words.count - at) * sizeof *kept);
    return (cli_shader){shader->file, shader->part, kept,
                        (count + words.count - at) * sizeof *kept};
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
    for (const cli_entry_point *entry = all.list.data; entry < all.list.data + all.list.count;
         entry++) {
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
