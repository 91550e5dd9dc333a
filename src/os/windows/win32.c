/* win32.c: from UTF-8 to Windows' text, and from its errors to errno. */
#include "os/windows/win32.h"

#define LONGEST_PLAIN_PATH 247 /* of a folder, which must leave room for a short name */

int os_last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_BAD_PATHNAME: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT: return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER: return ENAMETOOLONG;
    case ERROR_INVALID_NAME: return EINVAL;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_BAD_EXE_FORMAT: return ENOEXEC;
    default: return EIO;
    }
}

bool os_widen(const char *text, wide_text wide)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, OS_PATH_SIZE) != 0;
}

bool os_narrow(const wchar_t *wide, char text[OS_PATH_SIZE])
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, OS_PATH_SIZE, NULL, NULL) != 0;
}

bool os_widen_path(const char *path, wide_text wide)
{
    wide_text given, full;
    DWORD room = OS_PATH_SIZE - (DWORD)wcslen(LONG_SHARE_PREFIX);
    DWORD length = os_widen(path, given) ? GetFullPathNameW(given, room, full, NULL) : 0;
    if (length >= room)
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    if (!length || length >= room)
        return false;
    bool is_on_drive = full[1] == L':';
    if (length <= LONGEST_PLAIN_PATH || (!is_on_drive && wcschr(L"?.", full[2])))
        wcscpy(wide, full);
    else if (is_on_drive)
        wcscat(wcscpy(wide, LONG_PREFIX), full);
    else
        wcscat(wcscpy(wide, LONG_SHARE_PREFIX), full + 2);
    return true;
}

HANDLE os_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wide_text wide;
    if (!os_widen_path(path, wide))
        return INVALID_HANDLE_VALUE;
    return CreateFileW(wide, access ? access : FILE_READ_ATTRIBUTES, SHARE_ALL, NULL, disposition,
                       flags | (access ? 0 : FILE_FLAG_BACKUP_SEMANTICS), NULL);
}
