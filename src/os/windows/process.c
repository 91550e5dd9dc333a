/* process.c: this process on Windows. */
#include "os/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* The C library's own start-up calls this, and no header declares it. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expands_wildcards,
                   int *new_mode);

/* The console outlives the program, so it is left as it was found. */
static UINT old_code_page;
static DWORD old_mode;
static bool has_terminal;

static void restore_console(void)
{
    if (old_code_page)
        SetConsoleOutputCP(old_code_page);
    if (has_terminal)
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), old_mode);
}

static void flush_and_restore_console(void)
{
    fflush(stdout);
    restore_console();
}

/* Programs that share a console in a parallel build would undo each other's settings, but there
 * the streams are pipes. */
static void set_up_console(void)
{
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    bool shows_errors = GetConsoleMode(errors, &old_mode);
    if (!shows_errors && !GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode))
        return;
    old_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    has_terminal =
        shows_errors && SetConsoleMode(errors, old_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    atexit(flush_and_restore_console);
}

static void *require_memory(void *memory)
{
    if (!memory) {
        fputs("hone: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Windows' shells leave wildcards to the program. */
static void take_arguments(int *argc, char ***argv)
{
    wchar_t **wide = NULL, **environment;
    __wgetmainargs(argc, &wide, &environment, true, &(int){0});
    require_memory(wide);
    *argv = require_memory(calloc((size_t)*argc + 1, sizeof **argv));
    for (int i = 0; i < *argc; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        (*argv)[i] = require_memory(malloc((size_t)size));
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, (*argv)[i], size, NULL, NULL);
    }
}

/* This has a thread of its own, and Windows may end the program as soon as it returns. */
static BOOL WINAPI on_console_event(DWORD event)
{
    (void)event;
    os_on_interrupt(SIGINT);
    os_sleep_for_good();
}

void os_start_program(int *argc, char ***argv)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    take_arguments(argc, argv);
    set_up_console();
}

void os_catch_interrupts(void)
{
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

void os_die_of(int number)
{
    (void)number;
    restore_console();
    TerminateProcess(GetCurrentProcess(), CONTROL_C_EXIT);
}

void os_sleep_for_good(void)
{
    for (;;)
        Sleep(INFINITE);
}

bool os_has_terminal(void)
{
    return has_terminal;
}

unsigned os_count_cores(void)
{
    DWORD_PTR ours, all;
    if (GetProcessAffinityMask(GetCurrentProcess(), &ours, &all) && ours && ours != all)
        return (unsigned)__builtin_popcountll(ours);
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
