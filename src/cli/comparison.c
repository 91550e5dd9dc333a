/* comparison.c: the flags and the output that report and try share. */
#include "cli/statistics.h"

#include <stdio.h>

void cli_take_report_option(cli_session *session, cli_report_request *request, int key,
                            const char *value)
{
    report_options *options = &request->options;
    switch (key) {
    case CLI_KEY_HTML: request->page_path = value; break;
    case CLI_KEY_FAIL_ON_HURT: request->fail_on_hurt = options->ignore_loops = true; break;
    case CLI_KEY_IGNORE_LOOPS: options->ignore_loops = true; break;
    case 's': options->summary_only = true; break;
    default: {
        char *rest = util_format(&session->arena, "%s", value);
        for (const char *name; (name = strtok_r(rest, ",", &rest));)
            UTIL_PUSH(&session->arena, options->measures, name + strspn(name, " "));
    }
    }
}

/* Says what is worse, if anything is. */
static bool passes_gate(const report_comparison *comparison)
{
    bool passes = comparison->lost.count == 0;
    if (!passes)
        fprintf(stderr, "hone: --fail-on-hurt: %u LOST\n", comparison->lost.count);
    for (uint32_t i = 0; i < comparison->results.count; i++) {
        const report_result *result = &comparison->results.data[i];
        if (result->hurt.list.count) {
            fprintf(stderr, "hone: --fail-on-hurt: %u HURT in %s\n", result->hurt.list.count,
                    result->measure.name);
            passes = false;
        }
        if (result->num_unmeasured_after) {
            fprintf(stderr, "hone: --fail-on-hurt: %u no longer measured in %s\n",
                    result->num_unmeasured_after, result->measure.name);
            passes = false;
        }
    }
    return passes;
}

static void print_warnings(const report_comparison *comparison)
{
    if (comparison->num_repeated)
        fprintf(stderr, "hone: warning: %u rows repeat a name and stage; the last of each counts\n",
                comparison->num_repeated);
    uint32_t count = comparison->one_sided.count;
    for (uint32_t i = 0; i < count; i++)
        fprintf(stderr, "%s%s%s", i ? ", " : "hone: warning: only one run measures ",
                comparison->one_sided.data[i], i + 1 == count ? "\n" : "");
}

int cli_show_comparison(cli_session *session, const cli_report_request *request,
                        report_table *before, report_table *after)
{
    util_arena *arena = &session->arena;
    report_comparison comparison = report_compare(arena, before, after, &request->options);
    print_warnings(&comparison);
    util_text text = {.arena = arena}, page = {.arena = arena};
    report_print(&comparison, &request->options, &text);
    if (!request->page_path || strcmp(request->page_path, "-") != 0)
        fputs(util_text_string(&text), stdout);
    if (request->page_path) {
        report_write_page(&comparison, &page);
        os_write_file(arena, request->page_path, page.chars.data, page.chars.count);
    }
    fflush(stdout);
    return request->fail_on_hurt && !passes_gate(&comparison) ? CLI_FAILED : CLI_DONE;
}
