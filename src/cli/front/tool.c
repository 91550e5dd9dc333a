/* tool.c: run a front end in a temporary folder. No shell is involved. */
#include "cli/front/front.h"

#include <errno.h>
#include <stdarg.h>

#define GETTING_SPIRV_TOOLS                                                                        \
    "'apt install spirv-tools', or the Vulkan SDK, or conda-forge's spirv-tools"

const front_tool front_glslang = {
    {"glslang", "glslangValidator"},
    "'apt install glslang-tools', or the Vulkan SDK, or conda-forge's glslang"};
const front_tool front_spirv_as = {{"spirv-as", NULL}, GETTING_SPIRV_TOOLS};
const front_tool front_spirv_val = {{"spirv-val", NULL}, GETTING_SPIRV_TOOLS};

void front_run_in_folder(front_task *task, void (*convert)(void *task))
{
    util_trap *trap = &task->job->context->trap;
    /* Absolute, as a tool may run in it. */
    char parent[OS_PATH_SIZE];
    int error = os_find_temporary_folder(parent);
    if (error)
        util_fail(trap, HONE_ERROR_INPUT, "cannot find the folder for temporary files: %s",
                  strerror(error));
    char *folder = util_format(&task->job->arena, "%s/hone-XXXXXX", parent);
    task->folder = folder;
    os_hold_interrupts();
    if ((error = os_make_unique_folder(folder))) {
        os_release_interrupts();
        util_fail(trap, HONE_ERROR_INPUT, "cannot make %s: %s", folder, strerror(error));
    }
    bool succeeded = util_try(trap, convert, task);
    os_remove_flat_folder(folder);
    os_release_interrupts();
    if (!succeeded)
        longjmp(trap->jump, 1);
}

void front_add_words(front_task *task, front_command *command, ...)
{
    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *));)
        UTIL_PUSH(&task->job->arena, command->words, word);
    va_end(words);
}

void front_add_macros(front_task *task, front_command *command)
{
    const cli_paths *macros = &task->job->session->source.macros;
    for (uint32_t i = 0; i < macros->count; i++)
        front_add_words(task, command, macros->data[i], NULL);
}

const char *front_path(front_task *task, const char *name)
{
    return util_format(&task->job->arena, "%s/%s", task->folder, name);
}

const char *front_put_file(front_task *task, const char *name, const char *text, size_t size)
{
    const char *path = front_path(task, name);
    int descriptor = os_open(path, OS_REPLACE);
    int error = descriptor < 0 ? errno : os_write_and_close(descriptor, text, size);
    if (error)
        util_fail(task->job->arena.trap, HONE_ERROR_INPUT, "cannot write %s: %s", path,
                  strerror(error));
    return path;
}

os_bytes front_read_file(front_task *task, const char *name)
{
    os_bytes bytes = {0};
    int error = os_read_path(&task->job->arena, front_path(task, name), &bytes);
    if (error)
        util_fail(task->job->arena.trap, HONE_ERROR_INPUT, "cannot read the front end's %s: %s",
                  name, strerror(error));
    return bytes;
}

void front_take_module(front_task *task, const char *name, const char *part)
{
    util_arena *arena = &task->job->arena;
    os_bytes module = front_read_file(task, name);
    UTIL_PUSH(arena, task->shaders.list, (cli_shader){task->file, part, module.data, module.size});
}

/* glslang's echo of a file's name, its tally, and its complaint that code with errors has no main.
 */
static bool is_noise(const char *line, const front_command *command, bool follows_error)
{
    for (uint32_t i = 0; i < command->words.count; i++) {
        if (!strcmp(line, command->words.data[i]))
            return true;
    }
    return !line[strspn(line, " ")] || strstr(line, "compilation terminated") ||
           strstr(line, "No code generated") || strstr(line, "SPIR-V is not generated") ||
           (follows_error && strstr(line, "Missing entry point"));
}

/* A place in a temporary file is given as one in the user's file, whose line numbers it has. */
static void add_complaint(const front_task *task, const front_command *command, os_bytes printed,
                          util_text *complaint)
{
    char *rest = (char *)printed.data;
    for (const char *line; (line = strtok_r(rest, "\r\n", &rest));) {
        if (is_noise(line, command, complaint->chars.count != 0))
            continue;
        const char *stand_in = strstr(line, task->folder);
        const char *place = stand_in ? strchr(stand_in + strlen(task->folder), ':') : NULL;
        if (place && task->file)
            util_text_printf(complaint, "\n%.*s%s%s", (int)(stand_in - line), line,
                             task->file->path, place);
        else
            util_text_printf(complaint, "\n%s", line);
    }
}

os_bytes front_run_tool(front_task *task, const front_tool *tool, const front_command *command)
{
    util_arena *arena = &task->job->arena;
    const char **argv = UTIL_NEW(arena, const char *, command->words.count + 2);
    memcpy(argv + 1, command->words.data, command->words.count * sizeof *argv);
    const char *out = front_path(task, "stdout"), *err = front_path(task, "stderr");

    os_ending ending = {0};
    int error = ENOENT;
    for (size_t i = 0; error == ENOENT && i < UTIL_COUNT(tool->names) && tool->names[i]; i++) {
        argv[0] = tool->names[i];
        error = os_run(argv, out, err, command->runs_in_folder ? task->folder : NULL, &ending);
    }
    if (error == ENOENT && command->is_optional)
        return (os_bytes){"", 0};
    if (error == ENOENT)
        util_fail(arena->trap, HONE_ERROR_INPUT,
                  "this needs %s, which is not on PATH; install it with %s", tool->names[0],
                  tool->how_to_install);
    if (error)
        util_fail(arena->trap, HONE_ERROR_INPUT, "cannot run %s: %s", argv[0], strerror(error));
    if (ending.death)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s died of %s %u", argv[0], ending.death,
                  (unsigned)ending.status);

    os_bytes printed = front_read_file(task, "stdout");
    if (ending.status != 0) {
        util_text complaint = {.arena = arena};
        add_complaint(task, command, front_read_file(task, "stderr"), &complaint);
        add_complaint(task, command, printed, &complaint);
        const char *text = util_text_string(&complaint);
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s failed:%s%s", argv[0], text,
                  command->advise ? command->advise(text) : "");
    }
    return printed;
}
