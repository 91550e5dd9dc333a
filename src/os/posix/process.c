/* process.c: this process on POSIX. */
#include "os/system.h"
#include "util/trap.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

void os_start_program(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
}

void os_catch_interrupts(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < UTIL_COUNT(fatal); i++) {
        struct sigaction action = {.sa_handler = os_on_interrupt, .sa_flags = SA_RESTART}, old;
        sigaction(fatal[i], &action, &old);
        if (old.sa_handler == SIG_IGN) /* as under nohup */
            sigaction(fatal[i], &old, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a write past the size limit then fails like any other */
}

void os_die_of(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

void os_sleep_for_good(void)
{
    for (;;)
        pause();
}

bool os_has_terminal(void)
{
    return isatty(STDERR_FILENO);
}

unsigned os_count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
