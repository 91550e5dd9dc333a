#include "prove/solver.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define END_MARK "end-of-reply"
#define MAX_REPLY (1 << 20)
#define VALUE_SECONDS 60
#define TICK_MILLISECONDS 500

/* A command that is one word gets the flag that its solver needs. */
static char **split_command(util_arena *arena, const char *command)
{
    UTIL_VEC(char *) words = {0};
    char *rest = util_copy_string(arena, command, strlen(command));
    if (access(command, X_OK) == 0) {
        UTIL_PUSH(arena, words, rest);
    } else {
        for (char *word; (word = strtok_r(rest, " \t", &rest)) != NULL;)
            UTIL_PUSH(arena, words, word);
    }
    if (words.count == 0)
        util_fail(arena->trap, HONE_ERROR_ARGUMENT, "the solver's command is empty");
    if (words.count == 1 && strstr(basename(words.data[0]), "z3"))
        UTIL_PUSH(arena, words, "-in");
    else if (words.count == 1 && strstr(basename(words.data[0]), "cvc"))
        UTIL_PUSH(arena, words, "--fp-exp"); /* for 16-bit floats */
    UTIL_PUSH(arena, words, NULL);
    return words.data;
}

static void start(prove_solver *solver, util_arena *arena)
{
    char **argv = split_command(arena, solver->command);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        util_fail(arena->trap, HONE_ERROR_LIMIT, "cannot connect a solver: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        util_fail(arena->trap, HONE_ERROR_UNSUPPORTED,
                  "cannot run the solver '%s': %s. Install Z3 with `apt install z3`, `dnf install "
                  "z3` or `brew install z3`, or name another solver with --solver",
                  argv[0], strerror(error));
    }
    solver->child = child;
    solver->socket = ends[0];
}

void prove_stop_solver(prove_solver *solver)
{
    if (!solver->child)
        return;
    close(solver->socket);
    kill(solver->child, SIGKILL);
    while (waitpid(solver->child, NULL, 0) < 0 && errno == EINTR)
        continue;
    solver->child = 0;
}

static int64_t milliseconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Counts the solver's processor time, so that a busy machine fails no proof. Elapsed time counts
 * while the solver uses none, as it may hang or have left the work to a child. */
typedef struct stopwatch {
    clockid_t clock;
    int64_t used, last_work, last_look; /* in milliseconds */
} stopwatch;

static stopwatch start_stopwatch(pid_t child)
{
    stopwatch watch = {.last_look = milliseconds_on(CLOCK_MONOTONIC)};
    if (clock_getcpuclockid(child, &watch.clock) != 0)
        watch.clock = CLOCK_MONOTONIC;
    watch.last_work = milliseconds_on(watch.clock);
    return watch;
}

static int64_t read_stopwatch(stopwatch *watch)
{
    int64_t now = milliseconds_on(CLOCK_MONOTONIC), work = milliseconds_on(watch->clock);
    if (now - watch->last_look >= TICK_MILLISECONDS) {
        watch->used += work > watch->last_work ? work - watch->last_work : now - watch->last_look;
        watch->last_work = work;
        watch->last_look = now;
    }
    return watch->used;
}

static _Noreturn void misbehaved(const prove_solver *solver, util_arena *arena, const char *what,
                                 const char *reply)
{
    util_fail(arena->trap, HONE_ERROR_UNSUPPORTED, "the solver '%s' %s%s%.300s", solver->command,
              what, *reply ? ": " : "", reply);
}

/* Cuts the reply off before its end mark, which some solvers put in quotes. */
static bool is_complete(util_text *reply)
{
    char *mark = strstr(util_text_string(reply), END_MARK);
    if (!mark || !strchr(mark, '\n'))
        return false;
    while (mark > reply->chars.data && strchr("\" \r\n", mark[-1]))
        mark--;
    *mark = '\0';
    return true;
}

/* Sends while it reads, so that a talkative solver cannot block. NULL when time runs out. */
static char *exchange(prove_solver *solver, util_arena *arena, util_text *request, unsigned seconds)
{
    util_text_printf(request, "(echo \"" END_MARK "\")\n");
    util_text reply = {.arena = arena};
    size_t sent = 0;
    for (stopwatch watch = start_stopwatch(solver->child); !is_complete(&reply);) {
        if (read_stopwatch(&watch) >= seconds * (int64_t)1000)
            return NULL;
        struct pollfd ready = {solver->socket, POLLIN | (sent < request->chars.count ? POLLOUT : 0),
                               0};
        if (poll(&ready, 1, TICK_MILLISECONDS) <= 0)
            continue;
        if (ready.revents & ~POLLOUT) {
            char piece[4096];
            ssize_t size = read(solver->socket, piece, sizeof piece);
            if (size <= 0 || reply.chars.count > MAX_REPLY)
                misbehaved(solver, arena, "stopped without an answer", util_text_string(&reply));
            util_text_append(&reply, piece, (size_t)size);
        } else {
            ssize_t size = send(solver->socket, request->chars.data + sent,
                                request->chars.count - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
            sent += size > 0 ? (size_t)size : 0;
        }
    }
    return reply.chars.data;
}

prove_answer prove_ask(prove_solver *solver, util_arena *arena, const char *question,
                       unsigned seconds)
{
    util_text request = {.arena = arena};
    util_text_printf(&request, "%s(set-option :produce-models true)\n%s(check-sat)\n",
                     solver->child ? "(reset)\n" : "", question);
    if (!solver->child)
        start(solver, arena);
    const char *reply = exchange(solver, arena, &request, seconds);
    if (!reply) {
        prove_stop_solver(solver);
        return PROVE_UNKNOWN;
    }
    /* The whole reply must be the answer: after an error, a solver answers another question. */
    static const char *const answers[] = {"unsat", "sat", "unknown"};
    for (prove_answer answer = PROVE_UNSAT; answer <= PROVE_UNKNOWN; answer++) {
        if (strcmp(reply, answers[answer]) == 0)
            return answer;
    }
    misbehaved(solver, arena, "gave no clear answer", reply);
}

const char *prove_get_value(prove_solver *solver, util_arena *arena, const char *term)
{
    util_text request = {.arena = arena};
    util_text_printf(&request, "(get-value (%s))\n", term);
    char *reply = exchange(solver, arena, &request, VALUE_SECONDS);
    size_t before = strlen(term) + 2, length = reply ? strlen(reply) : 0;
    if (length < before + 3 || strncmp(reply + 2, term, before - 2) != 0)
        misbehaved(solver, arena, "gave no value", reply ? reply : "");
    reply[length - 2] = '\0'; /* ((term value)) */
    return reply + before + strspn(reply + before, " \r\n");
}
