/* Failure by unwinding. All working memory is in arenas, so a failure at any depth can jump
 * straight to the caller that set the trap, and nothing leaks:
 *
 *     if (setjmp(trap->jump) != 0)
 *         return trap->status;
 */
#ifndef HONE_UTIL_TRAP_H
#define HONE_UTIL_TRAP_H

#include "util/compiler.h"

#include <hone/hone.h>
#include <setjmp.h>
#include <stdbool.h>

#define UTIL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define UTIL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define UTIL_MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct util_trap {
    jmp_buf jump;
    hone_status status;
    char message[1024];
} util_trap;

_Noreturn void util_fail(util_trap *trap, hone_status status, const char *format, ...)
    UTIL_PRINTF(3, 4);
/* Calls `body` and returns false if it sprang the trap, which is then set again as it was. */
bool util_try(util_trap *trap, void (*body)(void *argument), void *argument);

#endif
