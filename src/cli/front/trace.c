/* trace.c: keep the texts that a shader was compiled from, and compile it again with edits. */
#include "cli/front/front.h"
#include "util/split.h"

const char *front_line_directive(const char *line)
{
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    size_t length = strlen("line");
    return !strncmp(line, "line", length) && (line[length] == ' ' || line[length] == '\t')
               ? line + length
               : NULL;
}

/* A comment on the same line stays, as it may go on. */
static void blank_line_directives(char *text)
{
    for (char *at = text; *at; at = (char *)util_line_end(at), at += *at != '\0') {
        bool in_quotes = false;
        for (bool blanks = front_line_directive(at); blanks && *at && *at != '\n'; *at++ = ' ') {
            in_quotes ^= *at == '"';
            if (!in_quotes && (*at == '/' || *at == '*'))
                break;
        }
    }
}

static front_text revise(util_arena *arena, const front_text *old, uint32_t index,
                         const front_edits *edits)
{
    front_text revised = {old->path, .status = old->status, .parent = old->parent};
    for (uint32_t i = 0; i < old->directives.count; i++)
        UTIL_PUSH(arena, revised.directives, old->directives.data[i]);
    util_text text = {.arena = arena};
    size_t done = 0;
    for (uint32_t i = 0; edits && i < edits->list.count; i++) {
        const front_edit *edit = &edits->list.data[i];
        if (edit->text != index)
            continue;
        util_text_append(&text, old->text.data + done, edit->start - done);
        util_text_printf(&text, "%s", edit->replacement);
        done = edit->start + edit->length;
        for (uint32_t d = 0; d < old->directives.count; d++) {
            size_t growth = old->directives.data[d].start >= done
                                ? strlen(edit->replacement) - edit->length
                                : 0;
            revised.directives.data[d].start += growth;
            revised.directives.data[d].end += growth;
        }
    }
    util_text_append(&text, old->text.data + done, old->text.size - done);
    revised.text = (os_bytes){util_copy_string(arena, util_text_string(&text), text.chars.count),
                              text.chars.count};
    return revised;
}

static void keep_texts(front_task *task, front_trace *trace)
{
    util_arena *keep = &task->job->keep;
    os_bytes text = {util_copy_string(keep, task->text.data, task->text.size), task->text.size};
    *trace = (front_trace){task->name, .folder = util_format(keep, "%s", task->folder)};
    trace->texts = front_find_includes(keep, &task->job->session->source, task->file->path, text);
    for (uint32_t i = 0; i < trace->texts.list.count; i++)
        trace->obeys_line_directives |=
            strstr(trace->texts.list.data[i].text.data, "__LINE__") != NULL;
}

front_texts front_trace_texts(front_task *task)
{
    front_trace *trace = task->job->session->source.trace;
    if (!task->edits)
        keep_texts(task, trace);
    front_texts texts = {0};
    for (uint32_t i = 0; i < trace->texts.list.count; i++) {
        front_text revised = revise(&task->job->arena, &trace->texts.list.data[i], i, task->edits);
        if (!trace->obeys_line_directives)
            blank_line_directives((char *)revised.text.data);
        UTIL_PUSH(&task->job->arena, texts.list, revised);
    }
    task->text = texts.list.data[0].text;
    return texts;
}

void front_ask_for_lines(front_task *task, front_command *command)
{
    if (task->job->session->source.trace && !task->edits)
        front_add_words(task, command, "-g", NULL);
}

static void convert(void *argument)
{
    front_task *task = argument;
    (task->name.kind == OS_SHADER_TEST ? front_compile_shader_test : front_compile_source)(task);
}

cli_shader front_compile_edited(cli_job *job, const cli_shader *shader, const front_edits *edits)
{
    front_task task = {job, shader->file, job->session->source.trace->name, .edits = edits};
    front_run_in_folder(&task, convert);
    const cli_shader *edited = task.shaders.list.data;
    while (edited + 1 < UTIL_END(task.shaders.list) && strcmp(edited->part, shader->part) != 0)
        edited++;
    return *edited;
}
