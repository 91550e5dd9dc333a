/* table_write.c: statistics as a shader-db log, TSV or JSON. */
#include "report/json.h"
#include "report/report.h"

#include <inttypes.h>

void report_escape(util_text *out, const char *text)
{
    static const char special[] = "\\\t\r\n", letters[] = "\\trn";
    for (;;) {
        size_t plain = strcspn(text, special);
        util_text_append(out, text, plain);
        if (!text[plain])
            return;
        util_text_printf(out, "\\%c", letters[strchr(special, text[plain]) - special]);
        text += plain + 1;
    }
}

/* NULL where the column holds numbers. */
static const char *label_of(const report_table *table, const report_row *row, uint32_t column)
{
    const char *const *labels = table->columns.data[column].labels;
    return labels ? labels[(size_t)row->values[column]] : NULL;
}

static void write_log_line(const report_table *table, const report_row *row, util_text *out)
{
    report_escape(out, row->name);
    util_text_printf(out, " - %s ", report_shader_db_stage(row->stage));
    if (!report_row_is_ok(row)) {
        util_text_printf(out, "failed: ");
        uint32_t start = out->chars.count;
        report_escape(out, row->detail);
        /* Mesa's report.py would take these words for the start of statistics. */
        for (char *at = out->chars.data + start; (at = strstr(at, " shader: "));)
            at[strlen(" shader")] = ';';
        return;
    }
    util_text_printf(out, "shader:");
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const char *name = report_measure_name(table->columns.data[i].name);
        const char *label = label_of(table, row, i);
        util_text_printf(out, "%s", i ? ", " : " ");
        if (label)
            util_text_printf(out, "%s is %s", name, label);
        else
            util_text_printf(out, "%.15g %s", row->values[i],
                             strcmp(name, "instructions") != 0 ? name : "inst");
    }
}

static void write_tsv_header(const report_table *table, util_text *out)
{
    util_text_printf(out, "name\tstage\tstatus");
    for (uint32_t i = 0; i < table->columns.count; i++)
        util_text_printf(out, "\t%s", table->columns.data[i].name);
    util_text_printf(out, "\tdetail\n");
}

static void write_tsv_text(const char *text, util_text *out)
{
    if (report_looks_active(text))
        util_text_printf(out, "\\");
    report_escape(out, text);
}

static void write_tsv_number(double value, util_text *out)
{
    uint32_t start = out->chars.count;
    util_text_printf(out, "%.15g", value);
    if (report_may_be_thousands(out->chars.data + start))
        util_text_printf(out, "0");
}

static void write_tsv_line(const report_table *table, const report_row *row, util_text *out)
{
    write_tsv_text(row->name, out);
    util_text_printf(out, "\t%s\t%s\t", row->stage, row->status);
    for (uint32_t i = 0; i < table->columns.count; i++) {
        if (report_row_is_ok(row) && label_of(table, row, i))
            util_text_printf(out, "%s", label_of(table, row, i));
        else if (report_row_is_ok(row))
            write_tsv_number(row->values[i], out);
        util_text_printf(out, "\t");
    }
    write_tsv_text(row->detail, out);
}

static json_t *json_of_row(util_arena *arena, const report_table *table, const report_row *row)
{
    json_t *object = json_pack("{so ss ss}", "name", report_json_text(arena, row->name), "stage",
                               row->stage, "status", row->status);
    if (!report_row_is_ok(row))
        json_object_set_new(object, "detail", report_json_text(arena, row->detail));
    for (uint32_t i = 0; report_row_is_ok(row) && i < table->columns.count; i++) {
        const char *label = label_of(table, row, i);
        json_object_set_new(object, table->columns.data[i].name,
                            label ? json_string(label) : report_json_number(row->values[i]));
    }
    return object;
}

static void write_json(const report_table *table, util_text *out)
{
    json_t *columns = json_array(), *shaders = json_array();
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const report_column *column = &table->columns.data[i];
        if (!column->labels)
            json_array_append_new(columns, json_pack("{ss sb}", "name", column->name,
                                                     "higher_is_better", column->higher_is_better));
    }
    for (uint32_t i = 0; i < table->rows.count; i++)
        json_array_append_new(shaders, json_of_row(out->arena, table, &table->rows.data[i]));
    json_t *counts = table->counts.count ? json_array() : NULL;
    for (uint32_t i = 0; i < table->counts.count; i++) {
        const report_count *count = &table->counts.data[i];
        json_array_append_new(counts, json_pack("{ss ss sI}", "kind", count->kind, "name",
                                                count->name, "count", (json_int_t)count->count));
    }
    report_json_append(out,
                       json_pack("{ss si ss so so so*}", "format", REPORT_JSON_FORMAT, "version",
                                 REPORT_JSON_VERSION, "target", table->target, "columns", columns,
                                 "shaders", shaders, "counts", counts),
                       JSON_INDENT(2));
    util_text_printf(out, "\n");
}

void report_write(const report_table *table, report_format format, util_text *out)
{
    if (format == REPORT_JSON) {
        write_json(table, out);
        return;
    }
    if (format == REPORT_TSV)
        write_tsv_header(table, out);
    for (uint32_t i = 0; i < table->rows.count; i++) {
        (format == REPORT_TSV ? write_tsv_line : write_log_line)(table, &table->rows.data[i], out);
        util_text_printf(out, "\n");
    }
}

void report_write_counts(const report_table *table, util_text *out)
{
    for (uint32_t i = 0; i < table->counts.count; i++) {
        const report_count *count = &table->counts.data[i];
        util_text_printf(out, "%s %s: %" PRIu64 "\n", count->kind, count->name, count->count);
    }
}
