/* What the files of this folder share. They call the wide functions alone, so that no name
 * depends on the user's code page. */
#ifndef HONE_OS_WINDOWS_WIN32_H
#define HONE_OS_WINDOWS_WIN32_H

#include "os/system.h"

#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <wchar.h>
#include <windows.h>

#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC\\"
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

typedef wchar_t wide_text[OS_PATH_SIZE];

/* GetLastError, as an errno. The functions here that fail set it. */
int os_last_error(void);
bool os_widen(const char *text, wide_text wide);
bool os_narrow(const wchar_t *wide, char text[OS_PATH_SIZE]);
/* Absolute, and in the form that lifts the limit of 260 characters if it needs that. */
bool os_widen_path(const char *path, wide_text wide);
/* CreateFile, which takes folders too if `access` is 0, and leaves all rights to others. */
HANDLE os_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags);

#endif
