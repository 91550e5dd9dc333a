#include "util/trap.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void util_fail(util_trap *trap, hone_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trap->message, sizeof trap->message, format, arguments);
    va_end(arguments);
    trap->status = status;
    longjmp(trap->jump, 1);
}

bool util_try(util_trap *trap, void (*body)(void *argument), void *argument)
{
    jmp_buf outer;
    volatile bool succeeded = false;
    memcpy(outer, trap->jump, sizeof outer);
    if (setjmp(trap->jump) == 0) {
        body(argument);
        succeeded = true;
    }
    memcpy(trap->jump, outer, sizeof outer);
    return succeeded;
}
