/* includes.c: the files that a shader includes, found without running glslang. */
#include "cli/front/front.h"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The "name" or <name> after `#include`, if the line is that. */
static const char *included_name(const char *line, size_t *length)
{
    line += strspn(line, BLANKS BYTE_ORDER_MARK);
    if (*line++ != '#')
        return NULL;
    line += strspn(line, BLANKS);
    if (strncmp(line, "include", strlen("include")) != 0)
        return NULL;
    line += strlen("include");
    line += strspn(line, BLANKS);
    if (*line != '"' && *line != '<')
        return NULL;
    const char *last = line + 1 + strcspn(line + 1, *line == '<' ? ">\r\n" : "\"\r\n");
    *length = (size_t)(last + 1 - line);
    return *last == '"' || *last == '>' ? line : NULL;
}

static bool is_at(util_arena *arena, const char *folder, size_t length, const char *name,
                  front_text *file)
{
    bool needs_slash = length && !os_is_separator(folder[length - 1]);
    char *path = util_format(arena, "%.*s%s%s", (int)length, folder, needs_slash ? "/" : "", name);
    for (char *at = path + length; (at = strchr(at, '\\'));)
        *at = '/';
    os_use_slashes(path);
    file->path = path;
    return os_status_of(path, &file->status) == 0 && file->status.type == OS_FILE;
}

/* As glslang does: beside the includer, and beside those that included that. */
static bool look_nearby(util_arena *arena, const front_texts *texts, const char *name,
                        front_text *file)
{
    if (os_root_length(name) && is_at(arena, "", 0, name, file))
        return true;
    for (const front_text *includer = &texts->list.data[file->parent];;
         includer = &texts->list.data[includer->parent]) {
        if (is_at(arena, includer->path, os_folder_length(includer->path), name, file))
            return true;
        if (includer == texts->list.data)
            return false;
    }
}

/* A name in angle brackets is only in the -I folders. */
static bool look_for(util_arena *arena, const cli_source_options *options, const front_texts *texts,
                     const char *quoted, size_t length, front_text *file)
{
    const char *name = util_copy_string(arena, quoted + 1, length - 2);
    if (*quoted == '"' && look_nearby(arena, texts, name, file))
        return true;
    for (uint32_t i = 0; i < options->folders.count; i++) {
        const char *folder = options->folders.data[i] + strlen("-I");
        if (is_at(arena, folder, strlen(folder), name, file))
            return true;
    }
    return false;
}

/* Its place in the list, or 0 if it cannot be read. */
static uint32_t add_once(util_arena *arena, const cli_source_options *options, front_texts *texts,
                         front_text file)
{
    for (uint32_t i = 1; i < texts->list.count; i++) {
        if (os_same_file(&texts->list.data[i].status, &file.status))
            return i;
    }
    if (os_read_path(arena, file.path, &file.text) != 0)
        return 0;
    if (options->trace && !os_text_fault(file.text))
        file.text = os_clean_text(file.text);
    UTIL_PUSH(arena, texts->list, file);
    return texts->list.count - 1;
}

front_texts front_find_includes(util_arena *arena, const cli_source_options *options,
                                const char *path, os_bytes text)
{
    front_texts texts = {0};
    UTIL_PUSH(arena, texts.list, (front_text){.path = path, .text = text});
    for (uint32_t i = 0; i < texts.list.count; i++) {
        const char *start = texts.list.data[i].text.data;
        for (const char *line = start; *(line += strspn(line, "\r\n"));
             line += strcspn(line, "\r\n")) {
            size_t length;
            const char *name = included_name(line, &length);
            front_text file = {.parent = i};
            if (!name || !look_for(arena, options, &texts, name, length, &file))
                continue;
            size_t at = (size_t)(name - start);
            uint32_t target = add_once(arena, options, &texts, file);
            if (target)
                UTIL_PUSH(arena, texts.list.data[i].directives,
                          (front_directive){at, at + length, target});
        }
    }
    return texts;
}

static bool is_unclean(os_bytes text)
{
    return !strncmp(text.data, BYTE_ORDER_MARK, 3) || strlen(text.data) != text.size ||
           os_is_utf16(text.data);
}

static os_bytes clean_copy(util_arena *arena, const front_text *file)
{
    const char *fault = os_text_fault(file->text);
    if (fault) /* which matters only if the conditionals lead here */
        return (os_bytes){util_format(arena, "#error \"%s\"\n", fault), 0};
    util_text copy = {.arena = arena};
    size_t done = 0;
    for (uint32_t i = 0; i < file->directives.count; i++) {
        const front_directive *directive = &file->directives.data[i];
        util_text_append(&copy, file->text.data + done, directive->start - done);
        util_text_printf(&copy, "\"include%u\"", directive->target);
        done = directive->end;
    }
    util_text_printf(&copy, "%s\n", file->text.data + done);
    return os_clean_text((os_bytes){copy.chars.data, copy.chars.count});
}

const char *front_copy_if_unclean(front_task *task, front_texts texts)
{
    util_arena *arena = &task->job->arena;
    bool needs_copies = task->job->session->source.trace;
    for (uint32_t i = 1; i < texts.list.count; i++)
        needs_copies |= is_unclean(texts.list.data[i].text);
    if (!needs_copies)
        return NULL;
    for (uint32_t i = 1; i < texts.list.count; i++) {
        const front_text *file = &texts.list.data[i];
        const char *text =
            util_format(arena, "#line 1 \"%.*s\"\n%s", (int)strcspn(file->path, "\"\r\n"),
                        file->path, clean_copy(arena, file).data);
        front_put_file(task, util_format(arena, "include%u", i), text, strlen(text));
    }
    os_bytes shader = clean_copy(arena, texts.list.data);
    return front_put_file(task, "input", shader.data, shader.size);
}
