/* try.c: catch a failure, and leave the trap as it was. */
#include "cli/cli.h"

bool cli_try(util_trap *trap, void (*body)(void *argument), void *argument)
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
