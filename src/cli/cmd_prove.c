/* hone prove: prove the built-in rules, or those of some files. */
#include "cli/cli.h"
#include "prove/prove.h"

#include <stdio.h>

enum {
    KEY_TIMEOUT = CLI_FIRST_KEY
};

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    prove_options *options = user;
    if (key == KEY_TIMEOUT)
        options->seconds = (unsigned)cli_number(session, "--timeout", value, 1, 1000000);
    else
        options->verbose = true;
}

static const struct argp_option own_options[] = {
    {"solver", CLI_FIELD(prove_options, solver), "COMMAND", 0,
     "A solver that reads SMT-LIB on its input (default: z3)", 0},
    {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Processor time for one question (default: 60)", 0},
    {"verbose", 'v', NULL, 0, "List each proved rule with its class", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "[FILE.rules...]",
    .doc =
        "Prove rewrite rules at every width, or show a counterexample. Without a file, prove the "
        "built-in rules.\v"
        "Examples:\n"
        "  hone prove\n"
        "  hone prove idea.rules\n"
        "  echo 'half: (idiv x 2) => (ishr x 1)' | hone prove -",
    .max_operands = CLI_ANY_NUMBER,
    .options = own_options,
    .take_option = take_option};

/* Prints what the last rule added to the report, below a counter on a terminal. */
static void show_progress(void *user, uint32_t done, uint32_t total, const char *name)
{
    util_text *report = user;
    bool on_terminal = os_has_terminal();
    if (on_terminal)
        fputs("\r\033[K", stderr);
    fputs(util_text_string(report), stdout);
    fflush(stdout);
    report->chars.count = 0;
    if (on_terminal && done < total)
        fprintf(stderr, "[%u/%u] %.60s", done + 1, total, name);
}

int cmd_prove(cli_session *session, int argc, char **argv)
{
    util_text report = {.arena = &session->arena};
    prove_options options = {.progress = show_progress, .user = &report};
    cli_parse(session, &syntax, argc, argv, &options);
    const rules_table *table = session->num_operands ? NULL : &rules_builtin;
    for (unsigned i = 0; !table || i < session->num_operands; i++) {
        os_bytes text = os_read_text(&session->arena, session->operands[i]);
        table = rules_parse(&session->arena, table, session->operands[i], text.data, text.size);
    }
    prove_totals totals = prove_rules(table->rules, table->num_rules, &options, &report);
    fputs(util_text_string(&report), stdout);
    return totals.failed ? CLI_FAILED : CLI_DONE;
}
