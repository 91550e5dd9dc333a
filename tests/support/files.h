/* Files of words, for test programs, which end at the first failure. */
#ifndef HONE_TESTS_FILES_H
#define HONE_TESTS_FILES_H

#include <errno.h>
#include <error.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* With room for `spare` more. The caller frees them. */
static inline uint32_t *test_read_words(const char *path, size_t spare, size_t *count)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint32_t *words = size < 0 ? NULL : calloc(size / 4 + spare + 1, 4);
    if (!words || fseek(file, 0, SEEK_SET) != 0)
        error(1, errno, "%s", path);
    *count = fread(words, 4, size / 4, file);
    fclose(file);
    return words;
}

static inline void test_write_words(const char *path, const uint32_t *words, size_t count)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(words, 4, count, file) != count || fclose(file) != 0)
        error(1, errno, "%s", path);
}

#endif
