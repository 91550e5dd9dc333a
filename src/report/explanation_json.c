/* An explanation as JSON, alone or inside explanation.html, which draws everything from it. */
#include "report/explanation.h"
#include "report/json.h"

#include <math.h>

#define FORMAT_VERSION 1

/* explanation.html, embedded by the build. */
extern const unsigned char report_explanation_template[];

typedef struct writer {
    const report_explanation *e;
    util_arena *arena;
} writer;

static json_t *text(const writer *w, const char *chars)
{
    return chars ? report_json_text(w->arena, chars) : json_null();
}

/* Without the noise of sums of thirds. */
static json_t *number(double value)
{
    return report_json_number(value < 1e9 ? round(value * 1e4) / 1e4 : value);
}

static json_t *index_or_null(uint32_t index)
{
    return index == REPORT_NOWHERE ? json_null() : json_integer(index);
}

static json_t *size_or_null(unsigned wave_size)
{
    return wave_size ? json_integer(wave_size) : json_null();
}

static json_t *json_of_units(const writer *w, const double *cycles)
{
    json_t *units = json_object();
    for (unsigned unit = 0; unit < w->e->num_units; unit++)
        json_object_set_new(units, w->e->units[unit], number(cycles[unit]));
    return units;
}

static json_t *json_of_path(const writer *w, const report_path *path)
{
    return json_pack("{so so ss}", "cycles", number(path->cycles), "units",
                     json_of_units(w, path->unit_cycles), "bound", path->bound);
}

/* Adds the fields that say where a place is. */
static json_t *with_place(const writer *w, uint32_t index, json_t *fields)
{
    const report_place *place = index == REPORT_NOWHERE ? NULL : &w->e->places.data[index];
    bool is_line = place && place->source != REPORT_NOWHERE;
    json_t *object = json_pack("{so so so so}", "file",
                               text(w, is_line ? w->e->sources.data[place->source].name : NULL),
                               "line", index_or_null(is_line ? place->line : REPORT_NOWHERE),
                               "function", text(w, place ? place->function : NULL), "block",
                               index_or_null(place && !is_line ? place->block : REPORT_NOWHERE));
    json_object_update(object, fields);
    json_decref(fields);
    return object;
}

static json_t *json_of_lines(const writer *w)
{
    json_t *lines = json_array();
    for (uint32_t i = 0; i < w->e->places.count; i++) {
        const report_place *p = &w->e->places.data[i];
        json_t *fields = json_pack(
            "{so so so so so sI sI so so}", "text", text(w, p->text), "cycles", number(p->cycles),
            "share", number(p->cycles / fmax(w->e->weighted.cycles, 1)), "call_cycles",
            number(p->call_cycles), "units", json_of_units(w, p->unit_cycles), "spills",
            (json_int_t)p->spills, "fills", (json_int_t)p->fills, "spill_cycles",
            number(p->spill_cycles), "registers_at_peak", number(p->held));
        json_array_append_new(lines, with_place(w, i, fields));
    }
    return lines;
}

static json_t *json_of_functions(const writer *w)
{
    json_t *functions = json_array();
    for (const report_function *f = w->e->functions.data; f < UTIL_END(w->e->functions); f++)
        json_array_append_new(functions,
                              json_pack("{so so so}", "name", text(w, f->name), "cycles",
                                        number(f->cycles), "call_cycles", number(f->call_cycles)));
    return functions;
}

static json_t *json_of_loops(const writer *w)
{
    json_t *loops = json_array();
    for (const report_loop *loop = w->e->loops.data; loop < UTIL_END(w->e->loops); loop++) {
        json_t *fields =
            json_pack("{so ss so so}", "trips", number(loop->trips), "count", loop->count,
                      "entries", number(loop->entries), "cycles", number(loop->cycles));
        json_array_append_new(loops, with_place(w, loop->place, fields));
    }
    return loops;
}

static json_t *json_of_registers(const writer *w)
{
    const report_explanation *e = w->e;
    json_t *peak =
        json_pack("{so so sI}", "registers", number(e->peak_registers), "inputs",
                  number(e->input_registers), "instruction", (json_int_t)e->peak_instruction);
    json_t *more =
        e->more_waves
            ? json_pack("{si si so}", "fewer_registers", (int)(e->registers - e->fewer_registers),
                        "waves", (int)e->more_waves, "wave_size", size_or_null(e->more_wave_size))
            : json_null();
    return json_pack("{si si so so so sI}", "count", (int)e->registers, "waves", (int)e->waves,
                     "wave_size", size_or_null(e->wave_size), "more_waves", more, "peak",
                     with_place(w, e->peak_place, peak), "array_bytes", (json_int_t)e->array_bytes);
}

static json_t *json_of_numbers(const uint32_t *numbers, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(numbers[i]));
    return array;
}

static json_t *json_of_error(const writer *w, const report_error *error)
{
    json_t *summary = text(w, report_describe_error(w->arena, error));
    if (error->obstacle)
        return json_pack("{so}", "summary", summary);
    return json_pack("{so sI sI sf sf sf}", "summary", summary, "values", (json_int_t)error->values,
                     "wholly_different", (json_int_t)error->broken, "largest", error->largest,
                     "mean", error->mean, "largest_value", error->scale);
}

static json_t *json_of_advice(const writer *w, const report_advice *advice)
{
    json_t *edits = json_array();
    for (const report_edit *edit = advice->edits.data; edit < UTIL_END(advice->edits); edit++)
        json_array_append_new(edits,
                              json_pack("{so sI so so}", "file", text(w, edit->file), "line",
                                        (json_int_t)edit->line, "before", text(w, edit->before),
                                        "after", text(w, edit->after)));
    return json_pack(
        "{so so so so so so so si si so si so}", "change", text(w, advice->change), "edits", edits,
        "flag", text(w, advice->flag), "relaxed_ids",
        json_of_numbers(advice->relaxed_ids.data, advice->relaxed_ids.count), "unrolled_id",
        index_or_null(advice->unrolled_id ? advice->unrolled_id : REPORT_NOWHERE), "cycles",
        number(advice->cycles), "cycles_gained", number(w->e->weighted.cycles - advice->cycles),
        "registers", (int)advice->registers, "waves", (int)advice->waves, "wave_size",
        size_or_null(advice->wave_size), "waves_gained", (int)advice->waves - (int)w->e->waves,
        "error", json_of_error(w, &advice->error));
}

static json_t *json_of_code(const writer *w)
{
    json_t *code = json_array();
    for (const report_instruction *i = w->e->code.data; i < UTIL_END(w->e->code); i++)
        json_array_append_new(code, json_pack("{so so so so}", "text", text(w, i->text), "runs",
                                              number(i->runs), "cycles", number(i->cycles), "lines",
                                              json_of_numbers(i->places.data, i->places.count)));
    return code;
}

static json_t *json_of_explanation(const writer *w)
{
    const report_explanation *e = w->e;
    json_t *advice = json_array();
    for (uint32_t i = 0; i < e->advice.count; i++)
        json_array_append_new(advice, json_of_advice(w, &e->advice.data[i]));
    return json_pack("{ss si so ss ss si so so so so so so so so si si so so}", "format",
                     "hone-explain", "version", FORMAT_VERSION, "name", text(w, e->name), "stage",
                     e->stage, "target", e->target, "guessed_trips", (int)e->guessed_trips,
                     "weighted", json_of_path(w, &e->weighted), "shortest_path",
                     json_of_path(w, &e->shortest), "longest_path", json_of_path(w, &e->longest),
                     "hint", text(w, e->hint), "lines", json_of_lines(w), "functions",
                     json_of_functions(w), "loops", json_of_loops(w), "registers",
                     json_of_registers(w), "changes_found", (int)e->changes_found, "changes_tried",
                     (int)e->changes_tried, "advice", advice, "code", json_of_code(w));
}

void report_explain_as_json(const report_explanation *e, util_text *out)
{
    report_json_append(out, json_of_explanation(&(writer){e, out->arena}),
                       JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    util_text_printf(out, "\n");
}

static json_t *json_of_sources(const writer *w)
{
    json_t *sources = json_array();
    for (const report_source *s = w->e->sources.data; s < UTIL_END(w->e->sources); s++) {
        json_t *lines = json_array();
        for (const report_text_line *line = s->lines.data; line < UTIL_END(s->lines); line++)
            json_array_append_new(lines,
                                  json_pack("[Io]", (json_int_t)line->number, text(w, line->text)));
        json_array_append_new(sources,
                              json_pack("{so so}", "name", text(w, s->name), "lines", lines));
    }
    return sources;
}

void report_explain_as_page(const report_explanation *e, util_text *out)
{
    writer w = {e, out->arena};
    json_t *data = json_of_explanation(&w);
    json_object_set_new(data, "sources", json_of_sources(&w));
    json_object_set_new(data, "words",
                        json_pack("{ss ss ss}", "cycle", e->cycle_word, "registers",
                                  e->registers_word, "waves", e->waves_word));
    report_fill_page(out, report_explanation_template, data);
}
