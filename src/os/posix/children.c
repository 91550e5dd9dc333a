/* children.c: other programs on POSIX. */
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Uses up the actions. */
static int spawn(pid_t *child, const char *const *argv, posix_spawn_file_actions_t *actions)
{
    int error = posix_spawnp(child, argv[0], actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(actions);
    return error;
}

static int await(pid_t child, int *status)
{
    while (waitpid(child, status, 0) < 0) {
        if (errno != EINTR)
            return errno;
    }
    return 0;
}

int os_run(const char *const *argv, const char *out, const char *err, const char *folder,
           os_ending *ending)
{
    const int mode = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, mode, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, mode, 0600);
    if (folder)
        posix_spawn_file_actions_addchdir_np(&actions, folder);
    pid_t child;
    int status, error = spawn(&child, argv, &actions);
    if (error || (error = await(child, &status)))
        return error;
    *ending = WIFSIGNALED(status) ? (os_ending){WTERMSIG(status), "signal"}
                                  : (os_ending){WEXITSTATUS(status), NULL};
    return 0;
}

bool os_is_program(const char *path)
{
    return access(path, X_OK) == 0;
}

/* A socket, as a write to a pipe that the child has closed would raise a signal. */
int os_start_child(os_child *child, const char *const *argv)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    pid_t process;
    int error = spawn(&process, argv, &actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        *child = (os_child){process, ends[0], ends[0]};
    return error;
}

bool os_talk_to_child(const os_child *child, os_talk *talk, int milliseconds)
{
    struct pollfd ready = {(int)child->input, POLLIN | (talk->unsent_size ? POLLOUT : 0), 0};
    talk->heard_size = 0;
    if (poll(&ready, 1, milliseconds) <= 0)
        return true;
    if (ready.revents & ~POLLOUT) {
        ssize_t size = read(ready.fd, talk->heard, sizeof talk->heard);
        talk->heard_size = size > 0 ? (size_t)size : 0;
        return size > 0;
    }
    ssize_t size = send(ready.fd, talk->unsent, talk->unsent_size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (size > 0) {
        talk->unsent += size;
        talk->unsent_size -= (size_t)size;
    }
    return true;
}

int64_t os_child_milliseconds(const os_child *child)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid((pid_t)child->process, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

void os_kill_child(os_child *child)
{
    close((int)child->input);
    kill((pid_t)child->process, SIGKILL);
    await((pid_t)child->process, NULL);
    child->process = 0;
}
