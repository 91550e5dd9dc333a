/* heap.c: set malloc up for a short run. Faulting in a page takes as long as optimizing several
 * instructions, so memory should be faulted once, and in huge pages. All of this is only advice. */
#include "os/system.h"
#include "util/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#define HUGE_PAGE ((size_t)2 << 20)
#define MAPPING_THRESHOLD (16 * HUGE_PAGE) /* the most that glibc allows */

void os_keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, MAPPING_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, 8 * MAPPING_THRESHOLD);
#endif
}

void *os_prefer_huge_pages(bool at_once)
{
#if defined(UTIL_ASAN) || !defined(__GLIBC__)
    (void)at_once;
    return NULL;
#else
    /* Mark the top of the thread's heap, then give back all but the padding. No memory is
     * touched, so this costs address space alone. */
    size_t size = MAPPING_THRESHOLD - HUGE_PAGE;
    char *block = malloc(size);
    if (!block)
        return NULL;
    size_t before = HUGE_PAGE - (uintptr_t)block % HUGE_PAGE;
    before += at_once || before >= HUGE_PAGE / 2 ? 0 : HUGE_PAGE;
    madvise(block + before, size - 2 * HUGE_PAGE, MADV_HUGEPAGE);
    char *padding = realloc(block, at_once ? before : 1);
    return padding ? padding : block;
#endif
}
