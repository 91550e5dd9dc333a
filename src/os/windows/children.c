/* children.c: other programs on Windows. */
#include "os/windows/win32.h"
#include "util/trap.h"

#include <stdlib.h>

#define MAX_COMMAND_LINE 32768
#define PIPE_SIZE (64 << 10)
#define FIRST_EXCEPTION 0xc0000000
#define NUM_STREAMS 3

/* CreateProcess itself would look in the current folder first, where the shaders may be. */
static bool find_program(const char *name, wide_text found)
{
    wide_text wide;
    const wchar_t *folders = _wgetenv(L"PATH");
    bool has_folder = os_folder_length(name) != 0;
    if (!(has_folder ? os_widen_path(name, wide) : os_widen(name, wide)))
        return false;
    DWORD length =
        SearchPathW(folders && *folders ? folders : L";", wide, L".exe", OS_PATH_SIZE, found, NULL);
    SetLastError(ERROR_FILE_NOT_FOUND);
    return length && length < OS_PATH_SIZE;
}

/* The child's C library takes backslashes as they are, except before a quote. */
static char *quote(char *end, const char *word)
{
    *end++ = '"';
    for (size_t backslashes = 0;; word++) {
        size_t added = *word == '"' ? backslashes + 1 : *word ? 0 : backslashes;
        end = (char *)memset(end, '\\', added) + added;
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        *end++ = *word;
    }
    *end++ = '"';
    return end;
}

static int make_command_line(const char *const *argv, wchar_t line[MAX_COMMAND_LINE])
{
    size_t size = 0;
    for (const char *const *word = argv; *word; word++)
        size += 2 * strlen(*word) + sizeof "\"\"";
    char *text = malloc(size), *end = text;
    if (!text)
        return ENOMEM;
    for (const char *const *word = argv; *word; word++) {
        end = quote(end, *word);
        *end++ = word[1] ? ' ' : '\0';
    }
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, line, MAX_COMMAND_LINE);
    free(text);
    return length ? 0 : E2BIG;
}

/* Without the list of handles, a child would also get those that other threads made for theirs. */
static int create_process(const wchar_t *program, wchar_t *line, const wchar_t *folder,
                          HANDLE streams[NUM_STREAMS], HANDLE *process)
{
    STARTUPINFOEXW start = {.StartupInfo = {.cb = sizeof start,
                                            .dwFlags = STARTF_USESTDHANDLES,
                                            .hStdInput = streams[0],
                                            .hStdOutput = streams[1],
                                            .hStdError = streams[2]}};
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    if (!(start.lpAttributeList = malloc(size)))
        return ENOMEM;
    InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
    unsigned count = NUM_STREAMS - (streams[1] == streams[2]);
    for (unsigned i = 0; i < count; i++)
        SetHandleInformation(streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    PROCESS_INFORMATION made;
    bool is_made =
        UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  streams, count * sizeof *streams, NULL, NULL) &&
        CreateProcessW(program, line, NULL, NULL, TRUE, EXTENDED_STARTUPINFO_PRESENT, NULL, folder,
                       &start.StartupInfo, &made);
    int error = is_made ? 0 : os_last_error();
    DeleteProcThreadAttributeList(start.lpAttributeList);
    free(start.lpAttributeList);
    if (is_made) {
        CloseHandle(made.hThread);
        *process = made.hProcess;
    }
    return error;
}

static int spawn(const char *const *argv, const char *folder, HANDLE streams[NUM_STREAMS],
                 HANDLE *process)
{
    wchar_t line[MAX_COMMAND_LINE];
    wide_text program, wide_folder;
    if (!find_program(argv[0], program) || (folder && !os_widen_path(folder, wide_folder)))
        return os_last_error();
    int error = make_command_line(argv, line);
    return error ? error
                 : create_process(program, line, folder ? wide_folder : NULL, streams, process);
}

int os_run(const char *const *argv, const char *out, const char *err, const char *folder,
           os_ending *ending)
{
    const char *paths[NUM_STREAMS] = {"NUL", out, err};
    HANDLE streams[NUM_STREAMS], process = NULL;
    unsigned count = 0;
    for (; count < NUM_STREAMS; count++) {
        streams[count] = os_open_handle(paths[count], count ? GENERIC_WRITE : GENERIC_READ,
                                        count ? CREATE_ALWAYS : OPEN_EXISTING, 0);
        if (streams[count] == INVALID_HANDLE_VALUE)
            break;
    }
    int error = count < NUM_STREAMS ? os_last_error() : spawn(argv, folder, streams, &process);
    while (count)
        CloseHandle(streams[--count]);
    if (error)
        return error;
    DWORD status = 0;
    if (WaitForSingleObject(process, INFINITE) != WAIT_OBJECT_0 ||
        !GetExitCodeProcess(process, &status))
        error = os_last_error();
    CloseHandle(process);
    *ending = (os_ending){(int)status, status >= FIRST_EXCEPTION ? "exception" : NULL};
    return error;
}

bool os_is_program(const char *path)
{
    wide_text found;
    return find_program(path, found);
}

int os_start_child(os_child *child, const char *const *argv)
{
    HANDLE its_input, its_output, input, output, process = NULL;
    DWORD mode = PIPE_NOWAIT;
    if (!CreatePipe(&its_input, &input, NULL, PIPE_SIZE))
        return os_last_error();
    bool has_output = CreatePipe(&output, &its_output, NULL, PIPE_SIZE);
    int error = has_output && SetNamedPipeHandleState(input, &mode, NULL, NULL)
                    ? spawn(argv, NULL, (HANDLE[]){its_input, its_output, its_output}, &process)
                    : os_last_error();
    CloseHandle(its_input);
    if (has_output)
        CloseHandle(its_output);
    if (!error) {
        *child = (os_child){(intptr_t)process, (intptr_t)input, (intptr_t)output};
        return 0;
    }
    CloseHandle(input);
    if (has_output)
        CloseHandle(output);
    return error;
}

/* Nothing can wait for a pipe without a name, so this looks, and naps if nothing moved. */
bool os_talk_to_child(const os_child *child, os_talk *talk, int milliseconds)
{
    DWORD waiting = 0, heard = 0, sent = 0, room = sizeof talk->heard;
    talk->heard_size = 0;
    if (!PeekNamedPipe((HANDLE)child->output, NULL, 0, NULL, &waiting, NULL) ||
        (waiting &&
         !ReadFile((HANDLE)child->output, talk->heard, UTIL_MIN(waiting, room), &heard, NULL)))
        return false;
    talk->heard_size = heard;
    if (talk->unsent_size && WriteFile((HANDLE)child->input, talk->unsent,
                                       (DWORD)UTIL_MIN(talk->unsent_size, room), &sent, NULL)) {
        talk->unsent += sent;
        talk->unsent_size -= sent;
    }
    if (!heard && !sent)
        Sleep(milliseconds > 0);
    return true;
}

static int64_t milliseconds_of(FILETIME time)
{
    return ((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) / 10000;
}

int64_t os_child_milliseconds(const os_child *child)
{
    FILETIME start, end, system, user;
    if (!GetProcessTimes((HANDLE)child->process, &start, &end, &system, &user))
        return -1;
    return milliseconds_of(system) + milliseconds_of(user);
}

void os_kill_child(os_child *child)
{
    CloseHandle((HANDLE)child->input);
    CloseHandle((HANDLE)child->output);
    if (TerminateProcess((HANDLE)child->process, EXIT_FAILURE))
        WaitForSingleObject((HANDLE)child->process, INFINITE);
    CloseHandle((HANDLE)child->process);
    child->process = 0;
}
