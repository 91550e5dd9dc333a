/* files.c: read a file whole. */
#include "os/os.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FIRST_READ ((size_t)60 << 10) /* holds most shaders, which then need no fstat */

/* Room for the rest of a file of which `size` bytes are read, and for the read that finds its end.
 */
static size_t next_capacity(int descriptor, size_t size)
{
    os_status status;
    if (os_status_of_descriptor(descriptor, &status) == 0 && status.size >= size)
        return (size_t)UTIL_MIN(status.size, OS_MAX_FILE_BYTES + 1) + 1;
    return UTIL_MIN(2 * size, OS_MAX_FILE_BYTES + 1);
}

static int read_descriptor(util_arena *arena, int descriptor, uint64_t expected, os_bytes *bytes)
{
    size_t size = 0, capacity = expected ? (size_t)expected + 1 : FIRST_READ;
    if (expected > OS_MAX_FILE_BYTES)
        return EFBIG;
    char *data = util_alloc(arena, capacity + 1);
    for (ssize_t count; (count = read(descriptor, data + size, capacity - size)) != 0;) {
        if (count < 0)
            return errno;
        size += (size_t)count;
        if (size == expected) /* and there was room for more */
            break;
        if (size < capacity)
            continue;
        capacity = next_capacity(descriptor, size);
        if (size > OS_MAX_FILE_BYTES || capacity > OS_MAX_FILE_BYTES + 1)
            return EFBIG;
        data = memcpy(util_alloc(arena, capacity + 1), data, size);
    }
    data[size] = '\0';
    *bytes = (os_bytes){data, size};
    return 0;
}

typedef struct reading {
    util_arena *arena;
    os_bytes *bytes;
    uint64_t expected;
    int descriptor, error;
} reading;

static void perform_reading(void *argument)
{
    reading *r = argument;
    r->error = read_descriptor(r->arena, r->descriptor, r->expected, r->bytes);
}

int os_read_sized(util_arena *arena, const char *path, uint64_t expected, os_bytes *bytes)
{
    if (!strcmp(path, "-"))
        return read_descriptor(arena, STDIN_FILENO, 0, bytes);
    reading r = {arena, bytes, expected, os_open(path, OS_READ), 0};
    if (r.descriptor < 0)
        return errno;
    bool had_memory = util_try(arena->trap, perform_reading, &r);
    close(r.descriptor);
    if (!had_memory)
        longjmp(arena->trap->jump, 1);
    return r.error;
}

int os_read_path(util_arena *arena, const char *path, os_bytes *bytes)
{
    return os_read_sized(arena, path, 0, bytes);
}

os_bytes os_read_file(util_arena *arena, const char *path)
{
    os_bytes bytes = {0};
    int error = os_read_path(arena, path, &bytes);
    if (error)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: cannot read: %s", path, strerror(error));
    os_status status;
    if (os_stat_input(path, &status))
        os_note_input(path, &status);
    return bytes;
}

bool os_stat_input(const char *path, os_status *status)
{
    return (strcmp(path, "-") != 0 ? os_status_of(path, status)
                                   : os_status_of_descriptor(STDIN_FILENO, status)) == 0;
}

bool os_starts_as_spirv(const void *data, size_t size)
{
    return size >= 4 &&
           (!memcmp(data, "\x03\x02\x23\x07", 4) || !memcmp(data, "\x07\x23\x02\x03", 4));
}

os_bytes os_clean_text(os_bytes bytes)
{
    char *text = (char *)bytes.data;
    size_t size = 0;
    for (size_t at = strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3; text[at]; at++) {
        if (text[at] != '\r' || text[at + 1] != '\n')
            text[size++] = text[at] == '\r' ? '\n' : text[at];
    }
    text[size] = '\0';
    return (os_bytes){text, size};
}

bool os_is_utf16(const char *text)
{
    return !strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2);
}

const char *os_text_fault(os_bytes bytes)
{
    if (os_is_utf16(bytes.data))
        return "the text is UTF-16; save it as UTF-8";
    /* Shaders that were captured from a program often end in a NUL. */
    for (size_t at = strlen(bytes.data); at < bytes.size; at++) {
        if (!strchr(" \t\r\n", bytes.data[at]))
            return "the file is not text: it holds a NUL byte";
    }
    return NULL;
}

os_bytes os_read_text(util_arena *arena, const char *path)
{
    os_bytes bytes = os_read_file(arena, path);
    const char *fault = os_text_fault(bytes);
    if (fault)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: %s", path, fault);
    return os_clean_text(bytes);
}
