/* heap.c: Windows' malloc takes no advice. */
#include "os/system.h"

void os_keep_freed_memory(void)
{
}

void *os_prefer_huge_pages(bool at_once)
{
    (void)at_once;
    return NULL;
}
