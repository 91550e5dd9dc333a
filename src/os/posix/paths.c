/* paths.c: how POSIX spells paths. */
#include "os/system.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert(OS_PATH_SIZE >= PATH_MAX, "realpath takes no size");

size_t os_root_length(const char *path)
{
    return path[0] == '/';
}

size_t os_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

void os_use_slashes(char *path)
{
    (void)path;
}

const char *os_plain_name(const char *name, char room[OS_PATH_SIZE])
{
    (void)room;
    return name;
}

bool os_is_null_device(const char *path)
{
    return !strcmp(path, "/dev/null");
}

int os_real_path(const char *path, char real[OS_PATH_SIZE])
{
    return realpath(path, real) ? 0 : errno;
}

bool os_read_link(const char *path, char target[OS_PATH_SIZE])
{
    ssize_t length = readlink(path, target, OS_PATH_SIZE - 1);
    if (length > 0)
        target[length] = '\0';
    return length > 0;
}

int os_find_temporary_folder(char path[OS_PATH_SIZE])
{
    const char *wanted = getenv("TMPDIR");
    return os_real_path(wanted && *wanted ? wanted : "/tmp", path);
}
