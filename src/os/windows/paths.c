/* paths.c: how Windows spells paths. */
#include "os/windows/win32.h"

#include <ctype.h>

static size_t past_name(const char *path, size_t at)
{
    at += strcspn(path + at, OS_SEPARATORS);
    return at + (path[at] != '\0');
}

size_t os_root_length(const char *path)
{
    if (isalpha((unsigned char)path[0]) && path[1] == ':')
        return 2 + os_is_separator(path[2]);
    if (!os_is_separator(path[0]) || !os_is_separator(path[1]))
        return os_is_separator(path[0]);
    size_t end = past_name(path, past_name(path, 2));
    bool is_long_share = path[2] == '?' && end == wcslen(LONG_SHARE_PREFIX) && path[4] == 'U';
    return is_long_share ? past_name(path, past_name(path, end)) : end;
}

size_t os_folder_length(const char *path)
{
    size_t root = os_root_length(path), length = strlen(path);
    while (length > root && !os_is_separator(path[length - 1]))
        length--;
    return length;
}

void os_use_slashes(char *path)
{
    while ((path = strchr(path, '\\')))
        *path = '/';
}

const char *os_plain_name(const char *name, char room[OS_PATH_SIZE])
{
    wide_text given, upper;
    return os_widen(name, given) &&
                   LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, given, -1, upper,
                                OS_PATH_SIZE) &&
                   os_narrow(upper, room)
               ? room
               : name;
}

bool os_is_null_device(const char *path)
{
    return !_stricmp(path, "NUL") || !strcmp(path, "/dev/null");
}

int os_real_path(const char *path, char real[OS_PATH_SIZE])
{
    wide_text wide;
    HANDLE file = os_open_handle(path, 0, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE)
        return os_last_error();
    DWORD length = GetFinalPathNameByHandleW(file, wide, OS_PATH_SIZE, 0);
    CloseHandle(file);
    /* Some drivers, as of disks in memory, cannot tell. */
    bool is_known = (length && length < OS_PATH_SIZE) || os_widen_path(path, wide);
    return is_known && os_narrow(wide, real) ? 0 : os_last_error();
}

/* It gives the end of the whole chain, so a broken link counts as none. */
bool os_read_link(const char *path, char target[OS_PATH_SIZE])
{
    os_status status;
    return os_status_of_entry(path, &status) == 0 && status.type == OS_LINK &&
           os_real_path(path, target) == 0 && strcmp(path, target) != 0;
}

int os_find_temporary_folder(char path[OS_PATH_SIZE])
{
    wide_text wide;
    DWORD length = GetTempPathW(OS_PATH_SIZE, wide);
    if (!length || length >= OS_PATH_SIZE || !os_narrow(wide, path))
        return os_last_error();
    path[strlen(path) - 1] = '\0'; /* a separator */
    os_use_slashes(path);
    return 0;
}
