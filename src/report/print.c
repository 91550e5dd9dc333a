/* print.c: a comparison in the form that Mesa's commit messages quote. */
#include "report/report.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define NAME_WIDTH 50

static void print_number(util_text *out, double value)
{
    util_text_printf(out, "%.*f", fabs(value - round(value)) < 0.005 ? 0 : 2, value);
}

static void print_percent(util_text *out, double fraction)
{
    if (fraction != 0 && fabs(fraction) < 0.0001)
        util_text_printf(out, "<.01%%");
    else
        util_text_printf(out, "%.2f%%", 100 * fraction);
}

static void print_change(util_text *out, double before, double after)
{
    print_number(out, before);
    util_text_printf(out, " -> ");
    print_number(out, after);
    if (before != 0) {
        util_text_printf(out, " (");
        print_percent(out, after / before - 1);
        util_text_printf(out, ")");
    }
    util_text_printf(out, "\n");
}

static void print_shader(util_text *out, const report_row *row)
{
    report_escape(out, row->name);
    util_text_printf(out, " %s", report_shader_db_stage(row->stage));
}

static void list_changes(util_text *out, const char *measure, const char *side,
                         const report_changes *changes)
{
    for (uint32_t i = 0; i < changes->list.count; i++) {
        const report_change *change = &changes->list.data[i];
        util_text_printf(out, "%s %s:   ", measure, side);
        uint32_t start = out->chars.count;
        print_shader(out, change->pair->before);
        int used = (int)(out->chars.count - start) + 2;
        util_text_printf(out, ": %*s", UTIL_MAX(NAME_WIDTH - used, 0), "");
        print_change(out, change->before, change->after);
    }
    if (changes->list.count)
        util_text_printf(out, "\n");
}

static void list_unpaired(util_text *out, const char *label, const report_row *rows, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        util_text_printf(out, "%s", label);
        print_shader(out, &rows[i]);
        if (*rows[i].detail) {
            util_text_printf(out, ": ");
            report_escape(out, rows[i].detail);
        }
        util_text_printf(out, "\n");
    }
    if (count)
        util_text_printf(out, "\n");
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_spread(util_text *out, const char *title, const report_changes *changes,
                         bool relative)
{
    uint32_t count = changes->list.count;
    double *sizes = UTIL_NEW_RAW(out->arena, double, count), sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const report_change *change = &changes->list.data[i];
        sizes[i] = fabs(relative ? report_relative_change(change) : change->after - change->before);
        sum += sizes[i];
    }
    qsort(sizes, count, sizeof *sizes, ascending);
    enum {
        MEAN = 2
    };
    const char *const labels[] = {"min", "max", "x\xcc\x84", "x\xcc\x83"};
    const double figures[] = {sizes[0], sizes[count - 1], sum / count,
                              (sizes[(count - 1) / 2] + sizes[count / 2]) / 2};
    util_text_printf(out, "%-18s", title);
    for (size_t i = 0; i < UTIL_COUNT(figures); i++) {
        util_text_printf(out, " %s: ", labels[i]);
        if (!relative && i == MEAN)
            util_text_printf(out, "%.2f", figures[i]);
        else
            (relative ? print_percent : print_number)(out, figures[i]);
    }
    util_text_printf(out, "\n");
}

static void print_verdict(util_text *out, const report_result *r)
{
    static const char *const doubts[] = {
        [REPORT_VALUE_SPANS_ZERO] = "value mean confidence interval includes 0",
        [REPORT_RATIO_SPANS_ZERO] = "%-change mean confidence interval includes 0",
        [REPORT_INTERVALS_DISAGREE] = "the two confidence intervals disagree"};
    const char *name = r->measure.name;
    util_text_printf(out, "95%% mean confidence interval for %s value: %.2f %.2f\n", name,
                     r->value.low, r->value.high);
    util_text_printf(out, "95%% mean confidence interval for %s %%-change: ", name);
    print_percent(out, r->ratio.low);
    util_text_printf(out, " ");
    print_percent(out, r->ratio.high);
    if (r->verdict < REPORT_HELPED)
        util_text_printf(out, "\nInconclusive result (%s).\n", doubts[r->verdict]);
    else
        util_text_printf(out, "\n%c%s are %s.\n", toupper((unsigned char)name[0]),
                         name + (name[0] != '\0'), r->verdict == REPORT_HURT ? "HURT" : "helped");
}

static void print_totals(util_text *out, const report_result *r)
{
    uint32_t helped = r->helped.list.count, hurt = r->hurt.list.count;
    util_text_printf(out, "total %s in shared programs: ", r->measure.name);
    print_change(out, r->total_before, r->total_after);
    util_text_printf(out, "%s in affected programs: ", r->measure.name);
    print_change(out, r->affected_before, r->affected_after);
    util_text_printf(out, "helped: %u\nHURT: %u\n", helped, hurt);
    if (r->num_one_sided)
        util_text_printf(out, "left out, as one run lacks the measure: %u\n", r->num_one_sided);
    if (helped > 2 || (helped && hurt)) {
        print_spread(out, "helped stats (abs)", &r->helped, false);
        print_spread(out, "helped stats (rel)", &r->helped, true);
    }
    if (hurt > 2 || (helped && hurt)) {
        print_spread(out, "HURT stats (abs)", &r->hurt, false);
        print_spread(out, "HURT stats (rel)", &r->hurt, true);
    }
    if (r->verdict != REPORT_TOO_FEW)
        print_verdict(out, r);
    util_text_printf(out, "\n");
}

void report_print(const report_comparison *c, const report_options *options, util_text *out)
{
    const report_result *first = c->results.data, *end = first + c->results.count;
    if (!options->summary_only) {
        for (const report_result *r = first; r < end; r++) {
            list_changes(out, r->measure.name, "helped", &r->helped);
            list_changes(out, r->measure.name, "HURT", &r->hurt);
        }
        list_unpaired(out, "LOST:   ", c->lost.data, c->lost.count);
        list_unpaired(out, "GAINED: ", c->gained.data, c->gained.count);
    }

    bool any_change = false;
    for (const report_result *r = first; r < end; r++) {
        bool changed = r->helped.list.count || r->hurt.list.count;
        any_change |= changed;
        if (changed || !options->changes_only)
            print_totals(out, r);
    }
    if (!any_change && options->changes_only)
        util_text_printf(out, "No measure changed in %u shared programs.\n\n", c->pairs.count);
    if (c->num_set_aside)
        util_text_printf(out, "Set aside, as their number of loops changed: %u\n",
                         c->num_set_aside);
    util_text_printf(out, "LOST:   %u\nGAINED: %u\n", c->lost.count, c->gained.count);
}
