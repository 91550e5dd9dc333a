/* interrupt.c: put off a fatal signal until no thread has a temporary file.
 *
 * Blocking signals around each write would cost two system calls a file. This costs none. */
#include "os/os.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    SIGNAL_SHIFT = 24,
    HOLDS_MASK = (1 << SIGNAL_SHIFT) - 1
};

/* The number of holds, and above it the signal that waits. A handler can reach only a global. */
static atomic_uint state;

static void die_if_due(unsigned current)
{
    int number = (int)(current >> SIGNAL_SHIFT);
    if (number && !(current & HOLDS_MASK)) {
        signal(number, SIG_DFL);
        kill(getpid(), number);
    }
}

static void on_signal(int number)
{
    unsigned old = atomic_load(&state), marked;
    do
        marked = (old & HOLDS_MASK) | (unsigned)number << SIGNAL_SHIFT;
    while (!atomic_compare_exchange_weak(&state, &old, marked));
    die_if_due(marked);
}

void os_catch_interrupts(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < UTIL_COUNT(fatal); i++) {
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, old;
        sigaction(fatal[i], &action, &old);
        if (old.sa_handler == SIG_IGN) /* as under nohup */
            sigaction(fatal[i], &old, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a write past the size limit then fails like any other */
}

void os_hold_interrupts(void)
{
    if (atomic_fetch_add(&state, 1) >> SIGNAL_SHIFT) {
        os_release_interrupts();
        for (;;)
            pause(); /* until the last holder ends the program */
    }
}

void os_release_interrupts(void)
{
    die_if_due(atomic_fetch_sub(&state, 1) - 1);
}
