/* entries.c: files and folders on POSIX. */
#include "os/system.h"
#include "util/trap.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#define EXCHANGE_FLAG 2 /* RENAME_EXCHANGE. musl has neither that nor renameat2. */
#endif

#define SECOND ((int64_t)1000000000)

static int64_t nanoseconds(struct timespec time)
{
    return UTIL_MAX(UTIL_MIN((int64_t)time.tv_sec, INT64_MAX / SECOND - 2), 0) * SECOND +
           time.tv_nsec;
}

static int take_status(int result, const struct stat *found, os_status *status)
{
    if (result != 0)
        return errno;
    *status = (os_status){.type = S_ISREG(found->st_mode)   ? OS_FILE
                                  : S_ISDIR(found->st_mode) ? OS_FOLDER
                                  : S_ISLNK(found->st_mode) ? OS_LINK
                                                            : OS_STREAM,
                          .permissions = found->st_mode & 0777,
                          .device = found->st_dev,
                          .inode = found->st_ino,
                          .size = (uint64_t)found->st_size,
                          .links = found->st_nlink,
                          .written_at = nanoseconds(found->st_mtim),
                          .changed_at = nanoseconds(found->st_ctim)};
    return 0;
}

int os_status_of(const char *path, os_status *status)
{
    struct stat found;
    return take_status(stat(path, &found), &found, status);
}

int os_status_of_entry(const char *path, os_status *status)
{
    struct stat found;
    return take_status(lstat(path, &found), &found, status);
}

int os_status_of_descriptor(int descriptor, os_status *status)
{
    struct stat found;
    return take_status(fstat(descriptor, &found), &found, status);
}

int os_open(const char *path, os_access access)
{
    static const int flags[] = {[OS_READ] = O_RDONLY,
                                [OS_WRITE] = O_WRONLY,
                                [OS_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
                                [OS_REPLACE] = O_WRONLY | O_CREAT | O_TRUNC};
    return open(path, flags[access] | O_CLOEXEC, 0666);
}

#ifdef O_TMPFILE
/* Before Linux 6.10 naming takes a privilege, which shows only once a file has been written. */
static atomic_bool cannot_name;

int os_open_unnamed(const char *folder)
{
    return cannot_name ? -1 : open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
}

bool os_give_name(int descriptor, const char *path)
{
    if (linkat(descriptor, "", AT_FDCWD, path, AT_EMPTY_PATH) == 0)
        return true;
    cannot_name = true;
    return false;
}
#else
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
#endif

void os_copy_permissions(int descriptor, const os_status *from)
{
    fchmod(descriptor, from->permissions);
}

int os_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}

bool os_exchange(const char *a, const char *b)
{
#ifdef __linux__
    return syscall(SYS_renameat2, AT_FDCWD, a, AT_FDCWD, b, EXCHANGE_FLAG) == 0;
#else
    (void)a;
    (void)b;
    return false;
#endif
}

void os_remove_file(const char *path)
{
    unlink(path);
}

int os_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 ? 0 : errno;
}

int os_make_unique_folder(char *path)
{
    return mkdtemp(path) ? 0 : errno;
}

void os_remove_empty_folder(const char *path)
{
    rmdir(path);
}

struct os_listing {
    DIR *stream;
    int error;
};

int os_open_listing(const char *folder, os_listing **listing)
{
    if (!(*listing = calloc(1, sizeof **listing)))
        return ENOMEM;
    if (((*listing)->stream = opendir(folder)))
        return 0;
    int error = errno;
    free(*listing);
    return error;
}

const char *os_next_name(os_listing *listing)
{
    for (const struct dirent *entry; (errno = 0, entry = readdir(listing->stream));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
    listing->error = errno;
    return NULL;
}

int os_close_listing(os_listing *listing)
{
    int error = listing->error;
    closedir(listing->stream);
    free(listing);
    return error;
}

void os_await_file_clock(void)
{
    struct timespec tick;
    if (clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        nanosleep(&tick, NULL);
}
