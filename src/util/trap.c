#include "util/trap.h"

#include <stdarg.h>
#include <stdio.h>

void util_fail(util_trap *trap, hone_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trap->message, sizeof trap->message, format, arguments);
    va_end(arguments);
    trap->status = status;
    longjmp(trap->jump, 1);
}
