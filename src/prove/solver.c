#include "prove/solver.h"

#include <time.h>

#define END_MARK "end-of-reply"
#define MAX_REPLY (1 << 20)
#define VALUE_SECONDS 60
#define TICK_MILLISECONDS 500

/* A command that is one word gets the flag that its solver needs. */
static const char **split_command(util_arena *arena, const char *command)
{
    UTIL_VEC(const char *) words = {0};
    char *rest = util_copy_string(arena, command, strlen(command));
    if (os_is_program(command)) {
        UTIL_PUSH(arena, words, rest);
    } else {
        for (char *word; (word = strtok_r(rest, " \t", &rest)) != NULL;)
            UTIL_PUSH(arena, words, word);
    }
    if (words.count == 0)
        util_fail(arena->trap, HONE_ERROR_ARGUMENT, "the solver's command is empty");
    const char *name = words.data[0] + os_folder_length(words.data[0]);
    if (words.count == 1 && strstr(name, "z3"))
        UTIL_PUSH(arena, words, "-in");
    else if (words.count == 1 && strstr(name, "cvc"))
        UTIL_PUSH(arena, words, "--fp-exp"); /* for 16-bit floats */
    UTIL_PUSH(arena, words, NULL);
    return words.data;
}

static void start(prove_solver *solver, util_arena *arena)
{
    const char **argv = split_command(arena, solver->command);
    int error = os_start_child(&solver->child, argv);
    if (error)
        util_fail(arena->trap, HONE_ERROR_UNSUPPORTED,
                  "cannot run the solver '%s': %s. Install Z3 with `apt install z3`, `dnf install "
                  "z3` or `brew install z3`, or name another solver with --solver",
                  argv[0], strerror(error));
}

void prove_stop_solver(prove_solver *solver)
{
    if (solver->child.process)
        os_kill_child(&solver->child);
}

static int64_t milliseconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Counts the solver's processor time, so that a busy machine fails no proof. Elapsed time counts
 * while the solver uses none, as it may hang or have left the work to a child. */
typedef struct stopwatch {
    const os_child *child;
    int64_t used, last_work, last_look; /* in milliseconds */
} stopwatch;

static stopwatch start_stopwatch(const os_child *child)
{
    return (stopwatch){child, 0, os_child_milliseconds(child), milliseconds_now()};
}

static int64_t read_stopwatch(stopwatch *watch)
{
    int64_t now = milliseconds_now();
    if (now - watch->last_look >= TICK_MILLISECONDS) {
        int64_t work = os_child_milliseconds(watch->child);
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
    os_talk talk = {.unsent = request->chars.data, .unsent_size = request->chars.count};
    for (stopwatch watch = start_stopwatch(&solver->child); !is_complete(&reply);) {
        if (read_stopwatch(&watch) >= seconds * (int64_t)1000)
            return NULL;
        if (!os_talk_to_child(&solver->child, &talk, TICK_MILLISECONDS) ||
            reply.chars.count > MAX_REPLY)
            misbehaved(solver, arena, "stopped without an answer", util_text_string(&reply));
        util_text_append(&reply, talk.heard, talk.heard_size);
    }
    return reply.chars.data;
}

prove_answer prove_ask(prove_solver *solver, util_arena *arena, const char *question,
                       unsigned seconds)
{
    util_text request = {.arena = arena};
    util_text_printf(&request, "%s(set-option :produce-models true)\n%s(check-sat)\n",
                     solver->child.process ? "(reset)\n" : "", question);
    if (!solver->child.process)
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
