/* compare.c: pair the shaders of two runs, and total each measure as Mesa's report.py does. */
#include "report/report.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define FEWEST_FOR_A_VERDICT 4

typedef struct entry {
    const report_row *row;
    const char *stage; /* plain */
    const char *full_name;
} entry;

/* The rows that are ok, by name and stage; and those that are not, by name. */
typedef struct lookup {
    UTIL_VEC(entry) ok, failed;
} lookup;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->row->name, ((const entry *)b)->row->name);
}

static int compare_keys(const entry *a, const entry *b)
{
    int order = compare_names(a, b);
    return order ? order : strcmp(a->stage, b->stage);
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : a->row < b->row ? -1 : 1;
}

static const char *without_folders(const char *name, unsigned count)
{
    for (const char *slash; count-- && (slash = strchr(name, '/'));)
        name = slash + strspn(slash, "/");
    return name;
}

/* Of rows with one name and stage the last counts: a driver logs each variant that it compiles. */
static lookup make_lookup(util_arena *arena, report_table *table, const report_options *options,
                          uint32_t *repeated)
{
    lookup l = {0};
    UTIL_RESERVE(arena, l.ok, table->rows.count + 1u);
    UTIL_RESERVE(arena, l.failed, table->rows.count + 1u);
    for (report_row *row = table->rows.data; row < UTIL_END(table->rows); row++) {
        entry e = {row, report_plain_stage(row->stage), row->name};
        row->name = without_folders(row->name, options->strip);
        if (!report_row_is_ok(row))
            l.failed.data[l.failed.count++] = e;
        else if (!options->stage || !strcasecmp(e.stage, report_plain_stage(options->stage)))
            l.ok.data[l.ok.count++] = e;
    }
    if (options->stage && !l.ok.count)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s measures no shader of the stage '%s'",
                  table->source, options->stage);
    qsort(l.ok.data, l.ok.count, sizeof(entry), compare_entries);
    qsort(l.failed.data, l.failed.count, sizeof(entry), compare_entries);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < l.ok.count; i++) {
        if (i + 1 == l.ok.count || compare_keys(&l.ok.data[i], &l.ok.data[i + 1]))
            l.ok.data[kept++] = l.ok.data[i];
        else if (strcmp(l.ok.data[i].full_name, l.ok.data[i + 1].full_name) != 0)
            util_fail(arena->trap, HONE_ERROR_INPUT, "%s: --strip=%u gives '%s' and '%s' one name",
                      table->source, options->strip, l.ok.data[i].full_name,
                      l.ok.data[i + 1].full_name);
    }
    *repeated += l.ok.count - kept;
    l.ok.count = kept;
    return l;
}

static report_row with_reason(const entry *alone, const lookup *other)
{
    const entry *failure =
        bsearch(alone, other->failed.data, other->failed.count, sizeof(entry), compare_names);
    report_row row = *alone->row;
    row.detail = failure ? failure->row->detail : "";
    return row;
}

static void pair_shaders(util_arena *arena, report_comparison *c, const lookup *before,
                         const lookup *after, bool ignore_loops)
{
    int loops_before = report_find_column(c->before, "loops");
    int loops_after = report_find_column(c->after, "loops");
    const entry *b = before->ok.data, *b_end = b + before->ok.count;
    const entry *a = after->ok.data, *a_end = a + after->ok.count;
    while (b < b_end || a < a_end) {
        int order = b == b_end ? 1 : a == a_end ? -1 : compare_keys(b, a);
        if (order < 0) {
            UTIL_PUSH(arena, c->lost, with_reason(b, after));
        } else if (order > 0) {
            UTIL_PUSH(arena, c->gained, with_reason(a, before));
        } else {
            bool set_aside = !ignore_loops && islessgreater(report_value(b->row, loops_before),
                                                            report_value(a->row, loops_after));
            UTIL_PUSH(arena, c->pairs, (report_pair){b->row, a->row, set_aside});
            c->num_set_aside += set_aside;
        }
        b += order <= 0;
        a += order >= 0;
    }
}

double report_relative_change(const report_change *change)
{
    return change->before != 0 ? (change->after - change->before) / change->before : 0;
}

static int smaller_change_first(const void *left, const void *right)
{
    const report_change *a = left, *b = right;
    double x = a->before != 0 ? fabs(report_relative_change(a)) : INFINITY;
    double y = b->before != 0 ? fabs(report_relative_change(b)) : INFINITY;
    return x != y ? (x < y ? -1 : 1) : (a->pair < b->pair ? -1 : 1);
}

static bool spans_zero(report_interval interval)
{
    return interval.low <= 0 && interval.high >= 0;
}

static report_verdict judge(util_arena *arena, report_result *r)
{
    uint32_t helped = r->helped.list.count, count = helped + r->hurt.list.count;
    if (count < FEWEST_FOR_A_VERDICT)
        return REPORT_TOO_FEW;
    double *values = UTIL_NEW_RAW(arena, double, count);
    double *ratios = UTIL_NEW_RAW(arena, double, count);
    for (uint32_t i = 0; i < count; i++) {
        const report_change *change =
            i < helped ? &r->helped.list.data[i] : &r->hurt.list.data[i - helped];
        values[i] = change->after - change->before;
        ratios[i] = report_relative_change(change);
    }
    r->value = report_mean_interval(values, count);
    r->ratio = report_mean_interval(ratios, count);
    if (spans_zero(r->value))
        return REPORT_VALUE_SPANS_ZERO;
    /* Changes from zero have no ratio, so if all are such, the values alone decide. */
    bool has_ratios = r->affected_before != 0;
    if (has_ratios && spans_zero(r->ratio))
        return REPORT_RATIO_SPANS_ZERO;
    if (has_ratios && (r->value.low > 0) != (r->ratio.low > 0))
        return REPORT_INTERVALS_DISAGREE;
    return (r->value.low > 0) == r->measure.higher_is_better ? REPORT_HELPED : REPORT_HURT;
}

static void sort_changes(report_changes *changes)
{
    if (changes->list.count)
        qsort(changes->list.data, changes->list.count, sizeof(report_change), smaller_change_first);
}

/* False if a table lacks the measure. */
static bool add_result(util_arena *arena, report_comparison *c, const char *name)
{
    report_result r = {.column_before = report_find_column(c->before, name),
                       .column_after = report_find_column(c->after, name)};
    if (r.column_before < 0 || r.column_after < 0)
        return false;
    r.measure = c->before->columns.data[r.column_before];
    r.measure.name = report_measure_name(r.measure.name);
    r.measure.higher_is_better |= c->after->columns.data[r.column_after].higher_is_better;
    static const char *const aware_of_loops[] = {"loops", "guessed_loops", "weighted_cycles",
                                                 "shortest_path", "longest_path"};
    for (size_t i = 0; i < UTIL_COUNT(aware_of_loops); i++)
        r.sets_none_aside |= r.column_before == report_find_column(c->before, aware_of_loops[i]);

    bool has_values = false;
    for (const report_pair *pair = c->pairs.data; pair < UTIL_END(c->pairs); pair++) {
        report_change change = {pair, report_value(pair->before, r.column_before),
                                report_value(pair->after, r.column_after)};
        r.num_one_sided += !isnan(change.before) != !isnan(change.after);
        r.num_unmeasured_after += !isnan(change.before) && isnan(change.after);
        if (isnan(change.before) || isnan(change.after))
            continue;
        has_values = true;
        if (pair->set_aside && !r.sets_none_aside)
            continue;
        r.total_before += change.before;
        r.total_after += change.after;
        if (change.before == change.after)
            continue;
        r.affected_before += change.before;
        r.affected_after += change.after;
        bool helped = (change.after > change.before) == r.measure.higher_is_better;
        report_changes *side = helped ? &r.helped : &r.hurt;
        UTIL_PUSH(arena, side->list, change);
    }
    if (!has_values || r.measure.labels)
        return false;
    sort_changes(&r.helped);
    sort_changes(&r.hurt);
    r.verdict = judge(arena, &r);
    UTIL_PUSH(arena, c->results, r);
    return true;
}

static void add_every_result(util_arena *arena, report_comparison *c)
{
    for (uint32_t i = 0; i < c->before->columns.count; i++)
        add_result(arena, c, c->before->columns.data[i].name);
}

/* A column of words is no measure, and only some formats list it. */
static void note_one_sided(util_arena *arena, report_comparison *c, const report_table *table,
                           const report_table *other)
{
    const report_row *row = table == c->before ? c->pairs.data[0].before : c->pairs.data[0].after;
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.data[i].name;
        if (report_find_column(other, name) < 0 && !isnan(report_value(row, (int)i)))
            UTIL_PUSH(arena, c->one_sided, name);
    }
}

static _Noreturn void fail_unmeasured(util_arena *arena, report_comparison *c, const char *name)
{
    util_text names = {.arena = arena};
    c->results.count = 0;
    add_every_result(arena, c);
    for (uint32_t i = 0; i < c->results.count; i++)
        util_text_printf(&names, "%s%s", i ? ", " : "; they share ",
                         c->results.data[i].measure.name);
    util_fail(arena->trap, HONE_ERROR_INPUT, "the runs do not both measure '%s'%s", name,
              util_text_string(&names));
}

static _Noreturn void fail_unpaired(util_trap *trap, const report_comparison *c)
{
    if (c->lost.count && c->gained.count)
        util_fail(trap, HONE_ERROR_INPUT,
                  "%s and %s have no shader in common: one has '%s' (%s), the other '%s' (%s); if "
                  "only their "
                  "leading folders differ, give --strip=N",
                  c->before->source, c->after->source, c->lost.data[0].name, c->lost.data[0].stage,
                  c->gained.data[0].name, c->gained.data[0].stage);
    util_fail(trap, HONE_ERROR_INPUT, "%s: every shader failed, so none is in common",
              c->lost.count ? c->after->source : c->before->source);
}

report_comparison report_compare(util_arena *arena, report_table *before, report_table *after,
                                 const report_options *options)
{
    report_comparison c = {.before = before, .after = after};
    lookup earlier = make_lookup(arena, before, options, &c.num_repeated);
    lookup later = make_lookup(arena, after, options, &c.num_repeated);
    pair_shaders(arena, &c, &earlier, &later, options->ignore_loops);
    if (!c.pairs.count)
        fail_unpaired(arena->trap, &c);

    for (uint32_t i = 0; i < options->measures.count; i++) {
        if (!add_result(arena, &c, options->measures.data[i]))
            fail_unmeasured(arena, &c, options->measures.data[i]);
    }
    if (!options->measures.count) {
        add_every_result(arena, &c);
        note_one_sided(arena, &c, before, after);
        note_one_sided(arena, &c, after, before);
    }
    if (!c.results.count)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s and %s have no measure in common",
                  before->source, after->source);
    return c;
}
