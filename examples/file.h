/* Whole files, for the examples and the benchmarks. */
#ifndef HONE_EXAMPLES_FILE_H
#define HONE_EXAMPLES_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* The caller frees the result. Prints the cause and returns NULL on failure. */
static inline void *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
    if (data)
        *size = fread(data, 1, (size_t)length, file);
    else
        perror(path);
    if (file)
        fclose(file);
    return data;
}

static inline bool write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(data, 1, size, file) == size;
    written = file && fclose(file) == 0 && written;
    if (!written)
        perror(path);
    return written;
}

#endif
