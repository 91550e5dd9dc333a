/* interrupt.c: put off a fatal signal until no thread has a temporary file.
 *
 * Blocking signals around each write would cost two system calls a file. This costs none. */
#include "os/os.h"

#include <stdatomic.h>

enum {
    SIGNAL_SHIFT = 24,
    HOLDS_MASK = (1 << SIGNAL_SHIFT) - 1
};

/* The number of holds, and above it the signal that waits. A handler can reach only a global. */
static atomic_uint state;

static void die_if_due(unsigned current)
{
    int number = (int)(current >> SIGNAL_SHIFT);
    if (number && !(current & HOLDS_MASK))
        os_die_of(number);
}

void os_on_interrupt(int number)
{
    unsigned old = atomic_load(&state), marked;
    do
        marked = (old & HOLDS_MASK) | (unsigned)number << SIGNAL_SHIFT;
    while (!atomic_compare_exchange_weak(&state, &old, marked));
    die_if_due(marked);
}

void os_hold_interrupts(void)
{
    if (atomic_fetch_add(&state, 1) >> SIGNAL_SHIFT) {
        os_release_interrupts();
        os_sleep_for_good(); /* until the last holder ends the program */
    }
}

void os_release_interrupts(void)
{
    die_if_due(atomic_fetch_sub(&state, 1) - 1);
}
