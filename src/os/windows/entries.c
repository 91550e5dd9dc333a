/* entries.c: files and folders on Windows. */
#include "os/windows/win32.h"
#include "util/bitset.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>

#define TICKS_BEFORE_1970 116444736000000000 /* of 100 nanoseconds, from 1601 */
#define LATEST_TICK (INT64_MAX / 200)
#define DEVICE_PREFIX L"\\\\.\\"
#define RENAME_TRIES 10
#define FILE_CLOCK_MILLISECONDS 16

static int64_t nanoseconds(LARGE_INTEGER time)
{
    return 100 *
           UTIL_MIN(UTIL_MAX(time.QuadPart, TICKS_BEFORE_1970) - TICKS_BEFORE_1970, LATEST_TICK);
}

/* For the shared folders that number no file. */
static uint64_t number_by_path(HANDLE file)
{
    wide_text path;
    uint64_t number = 0;
    DWORD length = GetFinalPathNameByHandleW(file, path, OS_PATH_SIZE, VOLUME_NAME_NT);
    for (DWORD i = 0; i < length && length < OS_PATH_SIZE; i++)
        number = util_hash(number, path[i]);
    return number;
}

static int status_of_handle(HANDLE file, os_status *status)
{
    BY_HANDLE_FILE_INFORMATION facts;
    FILE_BASIC_INFO times;
    *status = (os_status){.type = OS_STREAM};
    if (GetFileType(file) != FILE_TYPE_DISK)
        return 0;
    if (!GetFileInformationByHandle(file, &facts) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return os_last_error();
    uint64_t inode = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow;
    *status =
        (os_status){.type = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE,
                    .permissions = facts.dwFileAttributes,
                    .device = facts.dwVolumeSerialNumber,
                    .inode = inode ? inode : number_by_path(file),
                    .size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
                    .links = facts.nNumberOfLinks,
                    .written_at = nanoseconds(times.LastWriteTime),
                    .changed_at = nanoseconds(times.ChangeTime)};
    return 0;
}

/* Opening a pipe just to look at it would use it up. */
static bool is_device(const char *path)
{
    wide_text wide;
    size_t prefix = wcslen(DEVICE_PREFIX);
    return os_widen_path(path, wide) && !wcsncmp(wide, DEVICE_PREFIX, prefix) &&
           !wcschr(wide, L':');
}

static int status_of_path(const char *path, DWORD flags, os_status *status)
{
    *status = (os_status){.type = OS_STREAM};
    if (is_device(path))
        return 0;
    HANDLE file = os_open_handle(path, 0, OPEN_EXISTING, flags);
    if (file == INVALID_HANDLE_VALUE)
        return os_last_error();
    int error = status_of_handle(file, status);
    CloseHandle(file);
    return error;
}

int os_status_of(const char *path, os_status *status)
{
    return status_of_path(path, 0, status);
}

int os_status_of_entry(const char *path, os_status *status)
{
    int error = status_of_path(path, FILE_FLAG_OPEN_REPARSE_POINT, status);
    if (status->permissions & FILE_ATTRIBUTE_REPARSE_POINT)
        status->type = OS_LINK;
    return error;
}

int os_status_of_descriptor(int descriptor, os_status *status)
{
    return status_of_handle((HANDLE)_get_osfhandle(descriptor), status);
}

static bool is_folder(const char *path)
{
    os_status status;
    return os_status_of(path, &status) == 0 && status.type == OS_FOLDER;
}

int os_open(const char *path, os_access access)
{
    static const DWORD dispositions[] = {[OS_READ] = OPEN_EXISTING,
                                         [OS_WRITE] = OPEN_EXISTING,
                                         [OS_CREATE] = CREATE_NEW,
                                         [OS_REPLACE] = CREATE_ALWAYS};
    HANDLE file = os_open_handle(path, access == OS_READ ? GENERIC_READ : GENERIC_WRITE,
                                 dispositions[access], 0);
    if (file == INVALID_HANDLE_VALUE) {
        int error = os_last_error();
        errno = error == EACCES && is_folder(path) ? EISDIR : error;
        return -1;
    }
    int descriptor = _open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT);
    if (descriptor < 0)
        CloseHandle(file);
    return descriptor;
}

int os_open_unnamed(const char *folder)
{
    (void)folder;
    return -1;
}

bool os_give_name(int descriptor, const char *path)
{
    (void)descriptor;
    (void)path;
    return false;
}

/* A new file takes its folder's rights. */
void os_copy_permissions(int descriptor, const os_status *from)
{
    (void)descriptor;
    (void)from;
}

/* A virus scanner or an indexer may hold a file for a moment after it was written. */
int os_rename(const char *from, const char *to)
{
    wide_text wide_from, wide_to;
    if (!os_widen_path(from, wide_from) || !os_widen_path(to, wide_to))
        return os_last_error();
    for (DWORD tries = 1; !MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING); tries++) {
        int error = os_last_error();
        if (tries == RENAME_TRIES || (error != EACCES && error != EBUSY))
            return error;
        Sleep(5 * tries);
    }
    return 0;
}

bool os_exchange(const char *a, const char *b)
{
    char spare[OS_PATH_SIZE + 1];
    wide_text wide_a, wide_b, wide_spare;
    snprintf(spare, sizeof spare, "%s~", a);
    if (!os_widen_path(a, wide_a) || !os_widen_path(b, wide_b) || !os_widen_path(spare, wide_spare))
        return false;
    if (!ReplaceFileW(wide_b, wide_a, wide_spare, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL)) {
        MoveFileW(wide_spare, wide_b); /* if it got half way */
        return false;
    }
    os_rename(spare, a);
    return true;
}

void os_remove_file(const char *path)
{
    wide_text wide;
    if (os_widen_path(path, wide))
        DeleteFileW(wide);
}

int os_make_folder(const char *path)
{
    wide_text wide;
    if (os_widen_path(path, wide) && CreateDirectoryW(wide, NULL))
        return 0;
    int error = os_last_error();
    return error == EACCES && is_folder(path) ? EEXIST : error;
}

/* Each user has a temporary folder of their own. */
int os_make_unique_folder(char *path)
{
    char *digits = path + strlen(path) - strlen("XXXXXX");
    uint64_t number = util_hash(GetTickCount64(), GetCurrentThreadId()) >> 40;
    int error;
    do
        sprintf(digits, "%06x", (unsigned)(number++ & 0xffffff));
    while ((error = os_make_folder(path)) == EEXIST);
    return error;
}

void os_remove_empty_folder(const char *path)
{
    wide_text wide;
    if (os_widen_path(path, wide))
        RemoveDirectoryW(wide);
}

struct os_listing {
    HANDLE search;
    WIN32_FIND_DATAW entry;
    bool has_entry;
    int error;
    char name[OS_PATH_SIZE];
};

static void note_step(os_listing *listing, bool has_entry)
{
    listing->has_entry = has_entry;
    if (!has_entry && GetLastError() != ERROR_NO_MORE_FILES &&
        GetLastError() != ERROR_FILE_NOT_FOUND)
        listing->error = os_last_error();
}

int os_open_listing(const char *folder, os_listing **listing)
{
    char pattern[OS_PATH_SIZE + 2];
    wide_text wide;
    snprintf(pattern, sizeof pattern, "%s%s*", folder, folder[os_folder_length(folder)] ? "/" : "");
    if (!os_widen_path(pattern, wide))
        return os_last_error();
    if (!(*listing = calloc(1, sizeof **listing)))
        return ENOMEM;
    (*listing)->search = FindFirstFileW(wide, &(*listing)->entry);
    note_step(*listing, (*listing)->search != INVALID_HANDLE_VALUE);
    return (*listing)->error ? os_close_listing(*listing) : 0;
}

const char *os_next_name(os_listing *listing)
{
    while (listing->has_entry) {
        os_narrow(listing->entry.cFileName, listing->name);
        note_step(listing, FindNextFileW(listing->search, &listing->entry));
        if (strcmp(listing->name, ".") != 0 && strcmp(listing->name, "..") != 0)
            return listing->name;
    }
    return NULL;
}

int os_close_listing(os_listing *listing)
{
    int error = listing->error;
    if (listing->search != INVALID_HANDLE_VALUE)
        FindClose(listing->search);
    free(listing);
    return error;
}

void os_await_file_clock(void)
{
    Sleep(FILE_CLOCK_MILLISECONDS);
}
