/* sources.c: the text of the files that line records name. It is what hone compiled, what the
 * module embeds, or else what lies on the disk. */
#include "cli/explain/explain.h"
#include "ir/debug_info.h"
#include "util/split.h"

#include <stdlib.h>

enum {
    DEBUG_SOURCE = 35,
    DEBUG_SOURCE_CONTINUED = 102
};

typedef struct finder {
    explainer *x;
    util_arena *arena;
    bool *is_settled; /* by source: an earlier kind of text has given it lines */
} finder;

const char *explain_source_name(const explainer *x, const char *recorded)
{
    bool is_copy = x->trace && !strncmp(recorded, x->trace->folder, strlen(x->trace->folder));
    return is_copy ? x->shader->file->path : recorded;
}

static int compare_name(const void *name, const void *source)
{
    return strcmp(name, ((const report_source *)source)->name);
}

/* NULL if no code comes from it, or it has its lines. */
static report_source *wanted_source(const finder *f, const char *name)
{
    const report_explanation *e = &f->x->report;
    report_source *source = bsearch(explain_source_name(f->x, name), e->sources.data,
                                    e->sources.count, sizeof *source, compare_name);
    return source && !f->is_settled[source - e->sources.data] ? source : NULL;
}

static void take_text(const finder *f, const char *name, const char *text, bool obeys_directives)
{
    size_t size = strlen(text);
    char *rest =
        (char *)os_clean_text((os_bytes){util_copy_string(f->arena, text, size), size}).data;
    report_source *source = wanted_source(f, name);
    uint32_t number = 1;
    for (char *line; (line = util_split(&rest, '\n')) && (rest || *line);) {
        const char *operands = obeys_directives ? front_line_directive(line) : NULL;
        char *end = NULL;
        unsigned long next = operands ? strtoul(operands, &end, 10) : 0;
        if (end == operands) {
            if (source)
                UTIL_PUSH(f->arena, source->lines, (report_text_line){number, line});
            number++;
            continue;
        }
        number = (uint32_t)next;
        end += strspn(end, " \t");
        if (*end++ == '"')
            source = wanted_source(f, util_split(&end, '"'));
    }
}

static void take_recorded(const finder *f, const char *name, util_text *text)
{
    if (name && text->chars.count)
        take_text(f, name, util_text_string(text), true);
    *text = (util_text){.arena = f->arena};
}

static const char *string_at(const ir_module *m, const ir_inst *inst, unsigned arg)
{
    const ir_inst *string = arg < inst->num_args ? ir_arg(m, inst, arg) : NULL;
    return string && string->op == OP_String ? ir_string(string, 0) : "";
}

static void take_embedded(const finder *f, const ir_module *m)
{
    const char *name = NULL;
    util_text text = {.arena = f->arena};
    ir_for_list(inst, m->sources) {
        if (inst->op == OP_Source) {
            take_recorded(f, name, &text);
            name = string_at(m, inst, 0);
            util_text_printf(&text, "%s", inst->num_lits > 2 ? ir_string(inst, 2) : "");
        } else if (inst->op == OP_SourceContinued) {
            util_text_printf(&text, "%s", ir_string(inst, 0));
        }
    }
    ir_for_list(inst, m->globals) {
        uint32_t number = inst->op == OP_DebugInfo ? ir_lits(inst)[0] : 0;
        if (number == DEBUG_SOURCE) {
            take_recorded(f, name, &text);
            name = string_at(m, inst, 1);
            util_text_printf(&text, "%s", string_at(m, inst, 2));
        } else if (number == DEBUG_SOURCE_CONTINUED) {
            util_text_printf(&text, "%s", string_at(m, inst, 1));
        }
    }
    take_recorded(f, name, &text);
}

static bool take_file(const finder *f, const char *name, const char *path)
{
    os_status status;
    os_bytes bytes;
    if (!strcmp(path, "-") || os_status_of(path, &status) != 0 || status.type != OS_FILE ||
        os_read_path(f->arena, path, &bytes) != 0 || os_text_fault(bytes))
        return false;
    os_note_input(path, &status);
    take_text(f, name, bytes.data, true);
    return true;
}

/* Beside the module first, as the name is relative to wherever the compiler ran. */
static void take_from_disk(const finder *f, const char *name)
{
    const char *module = f->x->shader->file->path;
    int folder = (int)os_folder_length(module);
    if ((os_root_length(name) ||
         !take_file(f, name, util_format(f->arena, "%.*s%s", folder, module, name))) &&
        !take_file(f, name, name))
        take_file(f, name,
                  util_format(f->arena, "%.*s%s", folder, module, name + os_folder_length(name)));
}

static void settle(const finder *f)
{
    const report_explanation *e = &f->x->report;
    for (uint32_t i = 0; i < e->sources.count; i++)
        f->is_settled[i] = e->sources.data[i].lines.count;
}

static int compare_numbers(const void *left, const void *right)
{
    const report_text_line *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

typedef struct ranked_line {
    report_text_line line;
    uint32_t rank;
} ranked_line;

static int compare_ranked(const void *left, const void *right)
{
    const ranked_line *a = left, *b = right;
    int order = compare_numbers(&a->line, &b->line);
    return order ? order : a->rank > b->rank ? -1 : 1;
}

/* #line may give several lines one number. Code is likeliest on the last that is not blank. */
static void sort_lines(const finder *f, report_source *source)
{
    uint32_t count = source->lines.count;
    ranked_line *ranked = UTIL_NEW_RAW(f->arena, ranked_line, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *text = source->lines.data[i].text;
        ranked[i] = (ranked_line){source->lines.data[i], text[strspn(text, " \t")] ? count + i : i};
    }
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    source->lines.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!i || ranked[i].line.number != ranked[i - 1].line.number)
            source->lines.data[source->lines.count++] = ranked[i].line;
    }
}

void explain_find_texts(explainer *x, const ir_module *m)
{
    report_explanation *e = &x->report;
    if (!e->sources.count) {
        e->hint = "The module has no line records. For costs by line, give hone the GLSL or HLSL, "
                  "or compile it with 'glslang -g', 'glslc -g' or 'dxc -spirv -Zi', and do not "
                  "strip it.";
        return;
    }
    finder f = {x, &x->job->arena, UTIL_NEW(&x->job->arena, bool, e->sources.count)};
    for (uint32_t i = 0; x->trace && i < x->trace->texts.list.count; i++) {
        const front_text *file = &x->trace->texts.list.data[i];
        take_text(&f, file->path, file->text.data, x->trace->obeys_line_directives);
    }
    settle(&f);
    take_embedded(&f, m);
    settle(&f);
    for (report_source *source = e->sources.data; source < UTIL_END(e->sources); source++) {
        if (!source->lines.count)
            take_from_disk(&f, source->name);
    }
    for (report_source *source = e->sources.data; source < UTIL_END(e->sources); source++) {
        sort_lines(&f, source);
        if (!source->lines.count && !e->hint)
            e->hint = util_format(f.arena,
                                  "The module names '%s' but lacks its text. Put the file beside "
                                  "the module, or run hone where the module was compiled.",
                                  source->name);
    }
    for (report_place *place = e->places.data; place < UTIL_END(e->places); place++) {
        const report_source *source =
            place->source == REPORT_NOWHERE ? NULL : &e->sources.data[place->source];
        const report_text_line *line =
            source && source->lines.count
                ? bsearch(&(report_text_line){.number = place->line}, source->lines.data,
                          source->lines.count, sizeof *line, compare_numbers)
                : NULL;
        place->text = line ? line->text : NULL;
    }
}
