/* hone try: prove a file of rules, then report what they do to a corpus. */
#include "cli/statistics.h"
#include "prove/prove.h"

#include <stdio.h>

enum {
    KEY_TARGET = CLI_FIRST_KEY_AFTER_REPORT,
    KEY_ENTRY_POINT,
    KEY_TRIPS,
    KEY_TIMEOUT
};

typedef struct request {
    cli_report_request report;
    prove_options proof;
    cli_meter without, with;
    FILE *prose; /* standard output, unless the page goes there */
} request;

typedef struct trial {
    report_row without, with;
    bool code_differs;
} trial;

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    request *r = user;
    if (key == KEY_TARGET)
        r->with.target = cli_stats_target(session, value);
    else if (key == KEY_ENTRY_POINT)
        cli_take_entry_point(session, &r->with.entry_point, value);
    else if (key == KEY_TRIPS)
        r->with.target_options.guessed_trips = cli_guessed_trips(session, value);
    else if (key == KEY_TIMEOUT)
        r->proof.seconds = (unsigned)cli_number(session, "--timeout", value, 1, 1000000);
    else if (key == 'a')
        r->report.options.changes_only = false;
    else
        cli_take_report_option(session, &r->report, key, value);
}

static const struct argp_option options[] = {
    CLI_REPORT_OPTIONS,
    {"all", 'a', NULL, 0, "Also print the measures that did not change", 0},
    {"target", KEY_TARGET, CLI_STATS_TARGET_NAMES, 0, "What to measure (default: spirv)", 0},
    {"entry-point", KEY_ENTRY_POINT, "NAME", 0, "With a GPU: which one, of several", 0},
    {"trips", KEY_TRIPS, "N", 0, CLI_TRIPS_HELP, 0},
    {"solver", CLI_FIELD(request, proof.solver), "COMMAND", 0, "As for 'hone prove'", 0},
    {"timeout", KEY_TIMEOUT, "SECONDS", 0, "As for 'hone prove'", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "FILE.rules IN...",
    .doc = "Prove rewrite rules, optimize the shaders without them and with them, and report the "
           "difference. A false rule is refused with a counterexample.\v"
           "Examples:\n"
           "  hone try examples/idea.rules examples/shaders\n"
           "  hone try idea.rules shaders/ --html report.html\n"
           "  hone try idea.rules shaders/ --target a630 -m instructions,waves",
    .min_operands = 2,
    .max_operands = CLI_ANY_NUMBER,
    .shared_flags = CLI_ALL_FLAGS,
    .first_operand_is_rules = true,
    .options = options,
    .take_option = take_option};

static const char *code_as_text(cli_job *job, const cli_meter *meter, os_bytes code)
{
    if (meter->target)
        return util_format(&job->keep, "%s", code.data);
    hone_context *context = job->context;
    spv_read_options read = {.max_id_bound = meter->options->values.max_id_bound};
    spv_words words = {(const uint32_t *)code.data, code.size / sizeof(uint32_t)};
    util_text text = {.arena = &context->arena};
    api_reset(context);
    ir_print(spv_read(&context->arena, &context->scratch, words, &read), &text);
    return util_format(&job->keep, "%s", util_text_string(&text));
}

static void try_on_shader(cli_job *job, const cli_shader *shader, void *user)
{
    const request *r = user;
    uint32_t earlier_warnings = job->err.chars.count;
    cli_measurement without = cli_measure(job, &r->without, shader);
    if (!strcmp(without.row.status, "failed"))
        util_fail(&job->context->trap, HONE_ERROR_INPUT, "%s", without.row.detail);
    job->err.chars.count = earlier_warnings; /* the second run gives any warning again */
    cli_measurement with = cli_measure(job, &r->with, shader);

    trial *t = job->result = UTIL_NEW(&job->keep, trial, 1);
    *t = (trial){without.row, with.row, false};
    if (!report_row_is_ok(&t->without) || !report_row_is_ok(&t->with))
        return;
    t->code_differs = without.code.size != with.code.size ||
                      memcmp(without.code.data, with.code.data, with.code.size) != 0;
    if (t->code_differs && r->report.page_path) {
        t->without.code = code_as_text(job, &r->without, without.code);
        t->with.code = code_as_text(job, &r->with, with.code);
    }
}

static bool prove_tried_rules(cli_session *session, const request *r)
{
    const rules_set *set = session->options->values.rules;
    uint32_t first = session->first_rule_of_last_file, count = rules_count(set) - first;
    util_text text = {.arena = &session->arena};
    prove_totals totals = prove_rules(rules_at(set, first), count, &r->proof, &text);
    fprintf(r->prose, "%s\n", util_text_string(&text));
    fflush(r->prose);
    return totals.failed == 0;
}

/* Switched off by number, as a tried rule may share its name with a built-in one. */
static const hone_options *options_without_tried_rules(cli_session *session)
{
    hone_options *without = cli_new_options(session);
    rules_set *set = without->values.rules;
    while (set->disabled.count < UTIL_BITSET_WORDS(rules_count(set)))
        UTIL_PUSH(&session->arena, set->disabled, 0);
    for (uint32_t i = session->first_rule_of_last_file; i < rules_count(set); i++)
        util_bit_set(set->disabled.data, i);
    return without;
}

static int show_trials(cli_session *session, const request *r, const cli_outcomes *outcomes)
{
    util_arena *arena = &session->arena;
    const char *name = session->operands[0];
    report_table before =
        cli_new_table(session, &r->without, util_format(arena, "without %s", name));
    report_table after = cli_new_table(session, &r->with, util_format(arena, "with %s", name));
    unsigned unread = 0, refused = 0, broken = 0, changed = 0;
    for (uint32_t i = 0; i < outcomes->list.count; i++) {
        const trial *t = outcomes->list.data[i].result;
        if (!t) {
            bool is_refused = outcomes->list.data[i].status == HONE_ERROR_UNSUPPORTED;
            refused += is_refused;
            unread += !is_refused;
            continue;
        }
        refused += !report_row_is_ok(&t->without) && !report_row_is_ok(&t->with);
        UTIL_PUSH(arena, before.rows, t->without);
        UTIL_PUSH(arena, after.rows, t->with);
        changed += t->code_differs;
        /* Rules that never settle fail many shaders in one way. The report lists all as LOST. */
        if (!strcmp(t->with.status, "failed") && !broken++)
            fprintf(stderr, "hone: %s: %s\n", t->with.name, t->with.detail);
    }
    if (unread + refused == outcomes->list.count)
        util_fail(&session->trap, HONE_ERROR_INPUT, "no shader could be measured%s",
                  refused ? "; 'hone stats' says why" : "");
    if (refused)
        fprintf(stderr, "hone: warning: %u left out as unsupported; 'hone stats' says why\n",
                refused);
    cli_add_counts(session, &r->with, false, session->first_rule_of_last_file, &after);

    int status = cli_show_comparison(session, &r->report, &before, &after);
    util_text counts = {.arena = arena};
    report_write_counts(&after, &counts);
    fprintf(r->prose, "\nThe code of %u of %u shaders changed. Times fired:\n%s", changed,
            outcomes->list.count - unread - refused, util_text_string(&counts));
    return broken || unread ? CLI_FAILED : status;
}

int cmd_try(cli_session *session, int argc, char **argv)
{
    request r = {.report.options.changes_only = true, .proof.verbose = true};
    cli_parse(session, &syntax, argc, argv, &r);
    if (r.with.entry_point && !r.with.target)
        cli_bad_usage(session, "--entry-point needs --target " CLI_TARGET_NAMES);
    if (session->options->values.level == HONE_LEVEL_NONE)
        cli_bad_usage(session, "-O0 applies no rule, so there would be nothing to try");
    cli_check_meter(session, &r.with);
    r.prose = r.report.page_path && !strcmp(r.report.page_path, "-") ? stderr : stdout;
    cli_files inputs =
        cli_find_shaders(session, session->operands + 1, session->num_operands - 1, NULL);
    if (!prove_tried_rules(session, &r))
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: a rule is not proved, so none was tried",
                  session->operands[0]);

    r.with.target_options.wants_listing = r.report.page_path != NULL;
    r.without = r.with;
    r.without.options = options_without_tried_rules(session);
    r.with.options = session->options;
    cli_start_counting(session, &r.with);
    cli_outcomes outcomes = cli_run(session, &inputs, (cli_work){.run = try_on_shader, .user = &r});
    return show_trials(session, &r, &outcomes);
}
