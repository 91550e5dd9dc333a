/* main.c: pick the command, and give it a session. */
#include "cli/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct command {
    const char *name, *summary;
    int (*run)(cli_session *session, int argc, char **argv);
} command;

static const command commands[] = {
#define X(name, summary) {#name, summary, cmd_##name},
    CLI_COMMANDS(X)
#undef X
};

static void print_help(FILE *stream)
{
    fputs("Usage: hone COMMAND [OPTION...] [FILE...]\n"
          "A GPU shader optimizer and compiler.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < UTIL_COUNT(commands); i++)
        fprintf(stream, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  hone opt shader.frag.spv -o small.spv\n"
          "  hone opt shaders/ -o out/\n"
          "  hone try idea.rules shaders/ --html report.html\n\n"
          "'hone COMMAND --help' lists a command's options; 'hone --version' gives the version.\n"
          "Exit status: 0 done, 1 bad input or a failed check, 2 bad usage.\n",
          stream);
}

static int dispatch(cli_session *session, int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return CLI_BAD_USAGE;
    }
    const char *word = argv[1];
    char *help_arguments[] = {argv[0], argv[2], "--help", NULL};
    if (!strcmp(word, "help") && argc > 2) {
        word = argv[2];
        argv = help_arguments;
        argc = 3;
    } else if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        print_help(stdout);
        return CLI_DONE;
    } else if (!strcmp(word, "--version")) {
        printf("hone %s\n", hone_version());
        return CLI_DONE;
    }
    for (size_t i = 0; i < UTIL_COUNT(commands); i++) {
        if (!strcmp(word, commands[i].name)) {
            session->command = util_format(&session->arena, "hone %s", word);
            int status = commands[i].run(session, argc - 1, argv + 1);
            cli_warn_of_idle_flags(session);
            return status;
        }
    }
    cli_bad_usage(session, "unknown command '%s'", word);
}

static int dispatch_under_trap(cli_session *session, int argc, char **argv)
{
    if (setjmp(session->trap.jump) != 0) {
        fprintf(stderr, "hone: %s\n", session->trap.message);
        return CLI_FAILED;
    }
    return dispatch(session, argc, argv);
}

static void destroy_session(cli_session *session)
{
    for (uint32_t i = 0; i < session->jobs.count; i++)
        cli_destroy_job(session->jobs.data[i]);
    for (uint32_t i = 0; i < session->owned_options.count; i++)
        hone_options_destroy(session->owned_options.data[i]);
    util_arena_destroy(&session->arena);
}

int main(int argc, char **argv)
{
    os_start_program(&argc, &argv);
    os_keep_freed_memory();
    os_catch_interrupts();

    cli_session session = {.command = "hone"};
    util_arena_init(&session.arena, util_system_allocator(), &session.trap);
    int status = dispatch_under_trap(&session, argc, argv);
    destroy_session(&session);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "hone: cannot write to standard output: %s\n", strerror(errno));
        return CLI_FAILED;
    }
    return status;
}
