/* An explanation for a terminal. */
#include "report/explanation.h"
#include "report/json.h"
#include "util/split.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    TAB_WIDTH = 4,
    WHOLE_FILE_LINES = 150, /* a longer one is shown only around the lines that cost */
    CONTEXT_LINES = 2,
    MOST_RANKED = 8,
    MOST_EDITS = 10,
    MOST_IDS = 12
};

typedef struct printer {
    const report_explanation *e;
    util_text *out;
    util_arena *arena;
} printer;

/* Of the control characters in UTF-8, and of those that turn the direction of the text. */
static size_t control_length(const unsigned char *at)
{
    if (at[0] == 0xc2 && at[1] < 0xa0)
        return 2;
    if (at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xaa && at[2] <= 0xae) ||
                          (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9)))
        return 3;
    return at[0] < ' ' || at[0] == 0x7f;
}

static const char *harmless(const printer *p, const char *text)
{
    util_text safe = {.arena = p->arena};
    for (const unsigned char *at = (const unsigned char *)report_as_utf8(p->arena, text); *at;) {
        size_t length = control_length(at);
        if (*at == '\t')
            util_text_printf(&safe, "%*s", TAB_WIDTH - (int)(safe.chars.count % TAB_WIDTH), "");
        for (size_t i = 0; *at != '\t' && i < length; i++)
            util_text_printf(&safe, "\\x%02x", at[i]);
        if (!length)
            util_text_append(&safe, (const char *)at, 1);
        at += UTIL_MAX(length, 1);
    }
    return util_text_string(&safe);
}

static const char *number(const printer *p, double value)
{
    return util_format(p->arena, "%.16g", round(value * 100) / 100);
}

static const char *counted(const printer *p, double count, const char *plural)
{
    return util_format(p->arena, "%s %.*s", number(p, count), (int)strlen(plural) - (count == 1),
                       plural);
}

static const char *share(const printer *p, double cycles)
{
    return util_format(p->arena, "%.1f%%", 100 * cycles / fmax(p->e->weighted.cycles, 1));
}

/* Without the shader's own folder, which the first line gives. */
static const char *file_name(const printer *p, const char *path)
{
    const char *slash = strrchr(p->e->name, '/');
    size_t folder = slash ? (size_t)(slash + 1 - p->e->name) : 0;
    return harmless(p, strncmp(path, p->e->name, folder) ? path : path + folder);
}

static const char *place_name(const printer *p, uint32_t place)
{
    if (place == REPORT_NOWHERE)
        return "an unknown place";
    const report_place *at = &p->e->places.data[place];
    if (at->source == REPORT_NOWHERE)
        return util_format(p->arena, "%s, block %%%u", harmless(p, at->function), at->block);
    return util_format(p->arena, "%s:%u", file_name(p, p->e->sources.data[at->source].name),
                       at->line);
}

static const char *without_indent(const printer *p, const char *text)
{
    return harmless(p, text ? text + strspn(text, " \t") : "");
}

static const char *quote_place(const printer *p, uint32_t place)
{
    const char *text = without_indent(p, p->e->places.data[place].text);
    return util_format(p->arena, "%s%s%s", place_name(p, place), *text ? "  " : "", text);
}

static void print_path(const printer *p, const char *name, const report_path *path)
{
    util_text_printf(p->out, "%-16s %9s", name, number(p, path->cycles));
    for (unsigned unit = 0; unit < p->e->num_units; unit++)
        util_text_printf(p->out, " %9s", number(p, round(path->unit_cycles[unit])));
    util_text_printf(p->out, "  %s\n", path->bound);
}

static void print_totals(const printer *p)
{
    const report_explanation *e = p->e;
    util_text_printf(p->out, "%s (%s) on %s. Cycles are %s.\n\n%-16s %9s", harmless(p, e->name),
                     e->stage, e->target, e->cycle_word, "", "cycles");
    for (unsigned unit = 0; unit < e->num_units; unit++)
        util_text_printf(p->out, " %9s", e->units[unit]);
    util_text_printf(p->out, "  bound\n");
    print_path(p, "Weighted", &e->weighted);
    print_path(p, "Shortest path", &e->shortest);
    print_path(p, "Longest path", &e->longest);
}

/* The source */

static int in_source_order(const void *left, const void *right)
{
    const report_place *a = *(const report_place *const *)left;
    const report_place *b = *(const report_place *const *)right;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    if (a->source != REPORT_NOWHERE)
        return a->line < b->line ? -1 : 1;
    int order = strcmp(a->function, b->function);
    return order ? order : a->block < b->block ? -1 : 1;
}

static void print_heading(const printer *p, const char *name)
{
    util_text_printf(p->out, "\n%6s %9s %7s  %s\n", "share", "cycles", "calls", harmless(p, name));
}

static void print_costs(const printer *p, const report_place *place)
{
    bool costs = place && place->cycles, calls = place && place->call_cycles;
    util_text_printf(p->out, "%6s %9s %7s ", costs ? share(p, place->cycles) : "",
                     costs ? number(p, place->cycles) : "",
                     calls ? share(p, place->call_cycles) : "");
}

static void print_line(const printer *p, const report_place *place, uint32_t line, const char *text)
{
    print_costs(p, place);
    util_text_printf(p->out, "%5u%s%s\n", line, *text ? "  " : "", harmless(p, text));
}

/* Returns the end of the source's places. */
static const report_place **print_source(const printer *p, const report_place **next,
                                         const report_place **end)
{
    uint32_t index = (*next)->source;
    const report_source *source = &p->e->sources.data[index];
    print_heading(p, source->name);
    const report_place *last = NULL;
    bool is_skipping = false;
    for (const report_text_line *line = source->lines.data;; line++) {
        bool is_text = line != UTIL_END(source->lines);
        for (; next < end && (*next)->source == index && (!is_text || (*next)->line < line->number);
             next++)
            print_line(p, *next, (*next)->line, "");
        if (!is_text)
            return next;
        const report_place *coming = next < end && (*next)->source == index ? *next : NULL;
        const report_place *own = coming && coming->line == line->number ? *next++ : NULL;
        bool is_shown = source->lines.count <= WHOLE_FILE_LINES ||
                        (coming && coming->line - line->number <= CONTEXT_LINES) ||
                        (last && line->number - last->line <= CONTEXT_LINES);
        if (is_shown)
            print_line(p, own, line->number, line->text);
        else if (!is_skipping)
            util_text_printf(p->out, "%30s\n", "...");
        is_skipping = !is_shown;
        last = own ? own : last;
    }
}

static void print_places(const printer *p)
{
    const report_explanation *e = p->e;
    const report_place **next = UTIL_NEW_RAW(p->arena, const report_place *, e->places.count);
    const report_place **end = next + e->places.count;
    for (uint32_t i = 0; i < e->places.count; i++)
        next[i] = &e->places.data[i];
    qsort(next, e->places.count, sizeof(const report_place *), in_source_order);
    while (next < end && (*next)->source != REPORT_NOWHERE)
        next = print_source(p, next, end);
    if (next < end)
        print_heading(p, "Blocks without lines");
    for (; next < end; next++) {
        print_costs(p, *next);
        util_text_printf(p->out, " %s\n", place_name(p, (uint32_t)(*next - e->places.data)));
    }
    if (e->hint)
        util_text_printf(p->out, "\n%s\n", harmless(p, e->hint));
}

/* Rankings */

static void print_rankings(const printer *p)
{
    const report_explanation *e = p->e;
    util_text_printf(p->out, "\nDearest %s\n", e->sources.count ? "lines" : "blocks");
    for (uint32_t i = 0; i < UTIL_MIN(e->places.count, MOST_RANKED) && e->places.data[i].cycles;
         i++)
        util_text_printf(p->out, "%6s %9s  %s\n", share(p, e->places.data[i].cycles),
                         number(p, e->places.data[i].cycles), quote_place(p, i));
    if (e->functions.count < 2 && e->sources.count)
        return;
    util_text_printf(p->out, "\nFunctions, without what they call\n");
    for (uint32_t i = 0; i < e->functions.count; i++) {
        const report_function *f = &e->functions.data[i];
        util_text_printf(p->out, "%6s %9s  %s", share(p, f->cycles), number(p, round(f->cycles)),
                         harmless(p, f->name));
        if (f->call_cycles)
            util_text_printf(p->out, " (%s with its calls)", share(p, f->cycles + f->call_cycles));
        util_text_printf(p->out, "\n");
    }
}

static void print_loops(const printer *p)
{
    const report_explanation *e = p->e;
    bool has_guess = false;
    if (e->loops.count)
        util_text_printf(p->out, "\nLoops, with all that is inside\n");
    for (const report_loop *loop = e->loops.data; loop < UTIL_END(e->loops); loop++) {
        util_text_printf(p->out, "%6s %9s  %s  %s (%s)", share(p, loop->cycles),
                         number(p, round(loop->cycles)), place_name(p, loop->place),
                         counted(p, loop->trips, "trips"), loop->count);
        if (loop->entries != 1)
            util_text_printf(p->out, ", entered %s times", number(p, loop->entries));
        util_text_printf(p->out, "\n");
        has_guess |= !strcmp(loop->count, "guessed");
    }
    if (has_guess)
        util_text_printf(p->out, "The guess is %u trips; --trips=N changes it.\n",
                         e->guessed_trips);
}

/* Registers */

static int holds_more(const void *left, const void *right)
{
    const report_place *a = *(const report_place *const *)left;
    const report_place *b = *(const report_place *const *)right;
    return a->held != b->held ? (a->held > b->held ? -1 : 1) : a < b ? -1 : 1;
}

static void print_peak(const printer *p)
{
    const report_explanation *e = p->e;
    util_text_printf(p->out, "The peak is at %s, where values fill %s. They come from:\n",
                     place_name(p, e->peak_place), counted(p, e->peak_registers, "registers"));
    UTIL_VEC(const report_place *) holders = {0};
    for (const report_place *place = e->places.data; place < UTIL_END(e->places); place++) {
        if (place->held)
            UTIL_PUSH(p->arena, holders, place);
    }
    if (holders.count)
        qsort(holders.data, holders.count, sizeof(const report_place *), holds_more);
    double rest = e->peak_registers - e->input_registers;
    for (uint32_t i = 0; i < UTIL_MIN(holders.count, MOST_RANKED); i++) {
        util_text_printf(p->out, "%16s  %s\n", number(p, holders.data[i]->held),
                         quote_place(p, (uint32_t)(holders.data[i] - e->places.data)));
        rest -= holders.data[i]->held;
    }
    if (rest > 0)
        util_text_printf(p->out, "%16s  elsewhere\n", number(p, rest));
    if (e->input_registers)
        util_text_printf(p->out, "%16s  inputs\n", number(p, e->input_registers));
}

/* Waves of different sizes compare only by their invocations. */
static const char *of_size(const printer *p, unsigned wave_size)
{
    return wave_size ? util_format(p->arena, " of %u", wave_size) : "";
}

static void print_registers(const printer *p)
{
    const report_explanation *e = p->e;
    util_text_printf(p->out, "\nRegisters\nIt takes %s, which allows %s%s. ",
                     counted(p, e->registers, e->registers_word),
                     counted(p, e->waves, e->waves_word), of_size(p, e->wave_size));
    if (e->more_waves)
        util_text_printf(p->out, "With %u fewer there would be %u%s.\n",
                         e->registers - e->fewer_registers, e->more_waves,
                         of_size(p, e->more_wave_size));
    else
        util_text_printf(p->out, "Fewer would allow no more.\n");
    if (e->peak_registers)
        print_peak(p);

    bool spills = false;
    for (uint32_t i = 0; i < e->places.count; i++) {
        const report_place *place = &e->places.data[i];
        if (!place->spills && !place->fills)
            continue;
        if (!spills)
            util_text_printf(p->out,
                             "Spills are stored where they are made, and loaded where they "
                             "are used:\n%6s %9s %7s\n",
                             "stores", "loads", "share");
        spills = true;
        util_text_printf(p->out, "%6u %9u %7s  %s\n", place->spills, place->fills,
                         share(p, place->spill_cycles), quote_place(p, i));
    }
    if (!spills)
        util_text_printf(p->out, "Nothing spills.\n");
    if (e->array_bytes)
        util_text_printf(p->out, "Local arrays take %u bytes of memory.\n", e->array_bytes);
}

/* Advice */

const char *report_describe_error(util_arena *arena, const report_error *error)
{
    if (error->obstacle)
        return util_format(arena, "not measured, as %s", error->obstacle);
    if (!error->largest && !error->broken)
        return util_format(arena, "none in %" PRIu64 " values", error->values);
    if (error->broken == error->values)
        return util_format(arena, "all %" PRIu64 " values are wholly different", error->values);
    const char *broken =
        error->broken
            ? util_format(arena, "%" PRIu64 " values are wholly different; ", error->broken)
            : "";
    return util_format(arena, "%sat most %.2g and %.2g on average, in %" PRIu64 " %s up to %.3g",
                       broken, error->largest, error->mean, error->values - error->broken,
                       error->broken ? "others" : "values", error->scale);
}

static void print_change(const printer *p, const report_advice *advice)
{
    for (uint32_t i = 0; i < UTIL_MIN(advice->edits.count, MOST_EDITS); i++) {
        const report_edit *edit = &advice->edits.data[i];
        const char *where = util_format(p->arena, "%s:%u:", file_name(p, edit->file), edit->line);
        char *rest = util_format(p->arena, "%s", edit->after);
        for (const char *line; (line = util_split(&rest, '\n'));) {
            util_text_printf(p->out, "   %s %s\n", where, without_indent(p, line));
            where = util_format(p->arena, "%*s", (int)strlen(where), "");
        }
    }
    if (advice->edits.count > MOST_EDITS)
        util_text_printf(p->out, "   and %u more lines, which --format json and --html list\n",
                         advice->edits.count - MOST_EDITS);
    if (!advice->relaxed_ids.count)
        return;
    util_text_printf(p->out, "   Decorate with RelaxedPrecision:");
    for (uint32_t i = 0; i < UTIL_MIN(advice->relaxed_ids.count, MOST_IDS); i++)
        util_text_printf(p->out, " %%%u", advice->relaxed_ids.data[i]);
    if (advice->relaxed_ids.count > MOST_IDS)
        util_text_printf(p->out, " and %u more, which --format json and --html list",
                         advice->relaxed_ids.count - MOST_IDS);
    util_text_printf(p->out, "\n");
}

static void print_advice(const printer *p)
{
    const report_explanation *e = p->e;
    if (!e->changes_tried)
        return;
    util_text_printf(p->out, "\nAdvice\nOf %u change%s tried, each alone, %u pay%s.",
                     e->changes_tried, e->changes_tried == 1 ? "" : "s", e->advice.count,
                     e->advice.count == 1 ? "s" : "");
    if (e->changes_found > e->changes_tried)
        util_text_printf(p->out, " --advice=%u tries all.", e->changes_found);
    util_text_printf(p->out, "\n");
    for (uint32_t i = 0; i < e->advice.count; i++) {
        const report_advice *advice = &e->advice.data[i];
        double gain = e->weighted.cycles - advice->cycles;
        util_text_printf(p->out, "\n%u. %s\n", i + 1, harmless(p, advice->change));
        print_change(p, advice);
        util_text_printf(
            p->out, "   Cycles: %s -> %s, %s %s (%s). Registers: %u -> %u, %s: %u%s -> %u%s.\n",
            number(p, e->weighted.cycles), number(p, advice->cycles), number(p, fabs(gain)),
            gain < 0 ? "more" : "fewer", share(p, fabs(gain)), e->registers, advice->registers,
            e->waves_word, e->waves, of_size(p, e->wave_size), advice->waves,
            of_size(p, advice->wave_size));
        util_text_printf(p->out, "   Error: %s.\n",
                         harmless(p, report_describe_error(p->arena, &advice->error)));
    }
}

void report_explain_as_text(const report_explanation *e, util_text *out)
{
    printer p = {e, out, out->arena};
    print_totals(&p);
    print_places(&p);
    print_rankings(&p);
    print_loops(&p);
    print_registers(&p);
    print_advice(&p);
}
