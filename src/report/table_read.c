/* table_read.c: statistics from our three formats, and from the logs of Mesa's drivers. A line that
 * is plainly something else is passed over, as a log mixes in warnings; a damaged row is an error.
 */
#include "report/json.h"
#include "report/report.h"
#include "util/split.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define MAX_COLUMNS 256
#define MAX_FIELDS (MAX_COLUMNS + 4)

typedef struct reader {
    util_arena *arena;
    report_table table;
    unsigned line;
    int last_column;
    double values[MAX_COLUMNS]; /* of the row being read */
} reader;

/* A TSV file's columns. */
typedef struct header {
    unsigned count;
    int name, stage, status, detail; /* fields, or -1 */
    int columns[MAX_FIELDS];         /* by field: in the table, or -1 */
    /* A column holds numbers or words, but not both. */
    bool has_numbers[MAX_FIELDS];
    struct {
        const char *text;
        unsigned line;
    } first_words[MAX_FIELDS];
} header;

static _Noreturn void fail(const reader *r, const char *cause, const char *subject)
{
    util_fail(r->arena->trap, HONE_ERROR_INPUT, "%s:%u: %s%s", r->table.source, r->line, cause,
              subject);
}

static bool mentions(const char *name, const char *words)
{
    for (; *name; name++) {
        if (!strncasecmp(name, words, strlen(words)))
            return true;
    }
    return false;
}

static int column_named(reader *r, const char *name)
{
    /* Each row of a log names its measures again, in the same order. */
    int column = r->last_column + 1;
    if (column >= (int)r->table.columns.count ||
        strcmp(name, r->table.columns.data[column].name) != 0)
        column = report_find_column(&r->table, name);
    r->last_column = column >= 0 ? column : (int)r->table.columns.count;
    if (column >= 0)
        return column;
    if (r->table.columns.count == MAX_COLUMNS)
        fail(r, "more than 256 measures, at ", name);
    bool higher_is_better = mentions(name, "waves") || mentions(name, "threads") ||
                            mentions(name, "thread count") || mentions(name, "occupancy") ||
                            mentions(name, "dispatch width");
    UTIL_PUSH(
        r->arena, r->table.columns,
        (report_column){util_copy_string(r->arena, name, strlen(name)), higher_is_better, NULL});
    return (int)r->table.columns.count - 1;
}

static void clear_values(reader *r)
{
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        r->values[i] = NAN;
}

static void add_row(reader *r, report_row row)
{
    row.num_values = r->table.columns.count;
    row.values = memcpy(UTIL_NEW_RAW(r->arena, double, row.num_values), r->values,
                        row.num_values * sizeof(double));
    UTIL_PUSH(r->arena, r->table.rows, row);
    clear_values(r);
}

static char *trim(char *text)
{
    text += strspn(text, " \t\r");
    for (char *end = text + strlen(text); end > text && strchr(" \t\r", end[-1]);)
        *--end = '\0';
    return text;
}

static char *unescape(char *text)
{
    static const char letters[] = "\\trn\"", special[] = "\\\t\r\n\"";
    char *to = text;
    for (const char *from = text; *from; from++) {
        const char *letter = from[0] == '\\' && from[1] ? strchr(letters, from[1]) : NULL;
        *to++ = letter ? special[letter - letters] : *from;
        from += letter != NULL;
    }
    *to = '\0';
    return text;
}

/* Reads the decimal number at `*at`, if there is one. */
static bool take_number(char **at, double *value)
{
    if (!isdigit((unsigned char)(*at)[**at == '-']))
        return false;
    *value = strtod(*at, at);
    return isfinite(*value);
}

/* Shader-db logs */

/* "12 inst" or "0:2 spills:fills". Words such as "scheduled with mode lifo" hold no measure. */
static void read_statistic(reader *r, char *text)
{
    char *space = strchr(text, ' ');
    double value;
    for (char *names = space ? trim(space + 1) : NULL; names && *names; text++) {
        if (!take_number(&text, &value) || (*text != ' ' && *text != ':'))
            return;
        r->values[column_named(r, util_split(&names, ':'))] = value;
    }
}

/* Drivers part their statistics with ", ", and once did with ". ". */
static void read_statistics(reader *r, char *text)
{
    for (char *at = text; (at = strchr(at, '.')); at++) {
        if (at[1] == ' ' || !at[1])
            *at = ',';
    }
    for (char *item; (item = util_split(&text, ','));)
        read_statistic(r, trim(item));
}

/* radeonsi's "SGPRS: 16 Code Size: 96 (PS, W64)", and nouveau's "gpr: 4, inst: 7". Returns the
 * stage, if that follows. */
static const char *read_labelled_statistics(reader *r, char *text)
{
    double value;
    for (char *colon; (colon = strstr(text, ": "));) {
        char *label = text + (*text == ',');
        *colon = '\0';
        text = colon + 2;
        if (take_number(&text, &value))
            r->values[column_named(r, trim(label))] = value;
    }
    char *stage = strchr(text, '(');
    return stage ? util_copy_string(r->arena, stage + 1, strcspn(stage + 1, ",)")) : "shader";
}

static char *last_match(char *text, const char *wanted)
{
    char *last = NULL;
    for (char *at = text; (at = strstr(at, wanted)); at++)
        last = at;
    return last;
}

/* Cuts the line at `marker`, and "NAME - STAGE" before it at the dash. */
static bool split_title(char *line, char *marker, report_row *row)
{
    char kept = *marker;
    *marker = '\0';
    char *dash = last_match(line, " - ");
    if (!dash) {
        *marker = kept;
        return false;
    }
    *dash = '\0';
    row->name = unescape(line);
    row->stage = trim(dash + 3);
    return true;
}

static void read_log_line(reader *r, char *line)
{
    report_row row = {.status = "ok", .detail = ""};
    char *marker = last_match(line, " shader: ");
    if (marker && isdigit((unsigned char)*trim(marker + 9)) && split_title(line, marker, &row)) {
        read_statistics(r, marker + 9);
    } else if ((marker = strstr(line, "Shader Stats: ")) && split_title(line, marker, &row)) {
        row.stage = read_labelled_statistics(r, marker + 14);
    } else if ((marker = strstr(line, ", local: ")) && strstr(line, " - type: ") &&
               split_title(line, marker, &row)) {
        read_labelled_statistics(r, marker + 1); /* "type: 4" stands for the stage */
    } else if ((marker = strstr(line, " failed: ")) && split_title(line, marker, &row)) {
        row.status = "failed";
        row.detail = unescape(marker + 9);
    } else {
        return;
    }
    add_row(r, row);
}

/* TSV */

/* Spreadsheets may put a field in quotes, and then double those inside. */
static char *unquote(char *field)
{
    size_t length = strlen(field);
    if (length < 2 || field[0] != '"' || field[length - 1] != '"')
        return field;
    char *to = field;
    for (const char *from = field + 1; from < field + length - 1; from++) {
        *to++ = *from;
        from += from[0] == '"' && from[1] == '"';
    }
    *to = '\0';
    return field;
}

static unsigned split_fields(const reader *r, char *line, char **fields)
{
    unsigned count = 0;
    for (char *field; (field = util_split(&line, '\t'));) {
        if (count == MAX_FIELDS)
            fail(r, "more than 256 measures", "");
        fields[count++] = unquote(trim(field));
    }
    return count;
}

static int field_named(char **fields, unsigned count, const char *name)
{
    for (unsigned i = 0; i < count; i++) {
        if (!strcasecmp(fields[i], name))
            return (int)i;
    }
    return -1;
}

static bool read_header(reader *r, char **fields, unsigned count, header *h)
{
    if (field_named(fields, count, "name") < 0 || field_named(fields, count, "stage") < 0)
        return false;
    *h = (header){.count = count,
                  .name = field_named(fields, count, "name"),
                  .stage = field_named(fields, count, "stage"),
                  .status = field_named(fields, count, "status"),
                  .detail = field_named(fields, count, "detail")};
    for (int i = 0; i < (int)count; i++) {
        bool is_text = i == h->name || i == h->stage || i == h->status || i == h->detail;
        h->columns[i] = is_text || !*fields[i] ? -1 : column_named(r, fields[i]);
    }
    return true;
}

static void read_tsv_value(reader *r, header *h, unsigned index, char *field)
{
    char *at = field;
    if (isalpha((unsigned char)*field) && !h->has_numbers[index]) {
        if (!h->first_words[index].text) {
            h->first_words[index].text = field;
            h->first_words[index].line = r->line;
        }
        return;
    }
    if (!take_number(&at, &r->values[h->columns[index]]) || *at)
        fail(r, "not a plain number: ", field);
    if (report_may_be_thousands(field))
        fail(r, "drop the point if it marks thousands, or else add a zero: ", field);
    if (h->first_words[index].text) {
        r->line = h->first_words[index].line;
        fail(r, "not a plain number: ", h->first_words[index].text);
    }
    h->has_numbers[index] = true;
}

static char *tsv_text(char *field)
{
    return unescape(field + (field[0] == '\\' && report_looks_active(field + 1)));
}

static void read_tsv_row(reader *r, char **fields, unsigned count, header *h)
{
    if ((int)count <= UTIL_MAX(h->name, UTIL_MAX(h->stage, h->status)) || !*fields[h->name])
        return;
    const char *status = h->status < 0 ? "ok" : fields[h->status];
    report_row row = {.name = tsv_text(fields[h->name]),
                      .stage = fields[h->stage],
                      .status = strcasecmp(status, "ok") != 0 ? status : "ok",
                      .detail = ""};
    if (h->detail >= 0 && h->detail < (int)count)
        row.detail = tsv_text(fields[h->detail]);
    for (unsigned i = 0; report_row_is_ok(&row) && i < h->count; i++) {
        if (h->columns[i] < 0)
            continue;
        if (i >= count)
            fail(r, "the row ends before its ", r->table.columns.data[h->columns[i]].name);
        if (*fields[i])
            read_tsv_value(r, h, i, fields[i]);
    }
    add_row(r, row);
}

static void read_lines(reader *r, char *text)
{
    header h = {0};
    char *fields[MAX_FIELDS];
    for (char *line; (line = util_split(&text, '\n'));) {
        r->line++;
        if (!h.count && (!strchr(line, '\t') || strstr(line, " - "))) {
            read_log_line(r, trim(line));
            continue;
        }
        unsigned count = split_fields(r, line, fields);
        if (!read_header(r, fields, count, &h) && h.count)
            read_tsv_row(r, fields, count, &h);
    }
}

/* JSON */

/* However it is indented, each line of our JSON starts with one of a few characters. */
static void blank_stray_lines(char *text)
{
    for (char *line = text; *line;) {
        size_t length = strcspn(line, "\n");
        if (!strchr("{}]\",", line[strspn(line, " \t")]))
            memset(line, ' ', length);
        line += length + (line[length] != '\0');
    }
}

static const char *text_at(const reader *r, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return util_copy_string(r->arena, text ? text : "", text ? strlen(text) : 0);
}

static const char *fault_in_shader(const reader *r, size_t index, const char *key, const char *kind)
{
    util_text text = {.arena = r->arena};
    util_text_printf(&text, "shaders[%zu]: '%s' must be %s", index, key, kind);
    return util_text_string(&text);
}

/* Returns what is wrong, or NULL. */
static const char *read_document(reader *r, const json_t *document)
{
    const json_t *columns = json_object_get(document, "columns"), *item;
    size_t index;
    if (json_number_value(json_object_get(document, "version")) != REPORT_JSON_VERSION)
        return "this hone reads only version 1 of the format";
    if (json_array_size(columns) > MAX_COLUMNS)
        return "more than 256 measures";
    json_array_foreach(columns, index, item)
    {
        int column = column_named(r, text_at(r, item, "name"));
        r->table.columns.data[column].higher_is_better =
            json_is_true(json_object_get(item, "higher_is_better"));
    }
    json_array_foreach(json_object_get(document, "shaders"), index, item)
    {
        report_row row = {.name = text_at(r, item, "name"),
                          .stage = text_at(r, item, "stage"),
                          .status = text_at(r, item, "status"),
                          .detail = text_at(r, item, "detail")};
        if (!*row.name || !*row.status)
            return fault_in_shader(r, index, *row.name ? "status" : "name", "text");
        for (uint32_t i = 0; i < r->table.columns.count; i++) {
            const json_t *value = json_object_get(item, r->table.columns.data[i].name);
            if (value && !json_is_number(value) && !json_is_null(value))
                return fault_in_shader(r, index, r->table.columns.data[i].name, "a number");
            r->values[i] = json_is_number(value) ? json_number_value(value) : NAN;
        }
        add_row(r, row);
    }
    return NULL;
}

static void read_json(reader *r, char *text)
{
    json_error_t error;
    blank_stray_lines(text);
    json_t *document = json_loads(text, 0, &error);
    r->line = (unsigned)error.line;
    if (!document)
        fail(r, "bad JSON: ", error.text);
    const char *fault = read_document(r, document);
    json_decref(document);
    if (fault)
        util_fail(r->arena->trap, HONE_ERROR_INPUT, "%s: %s", r->table.source, fault);
}

/* A name in a log or in TSV may hold the same word, but not as the value of a key. */
static bool is_json(const char *text)
{
    for (const char *at = text; (at = strstr(at, "\"format\"")); at++) {
        const char *value = at + strlen("\"format\"");
        value += strspn(value, ": \t\n");
        if (!strncmp(value, "\"" REPORT_JSON_FORMAT "\"", sizeof REPORT_JSON_FORMAT + 1))
            return true;
    }
    return false;
}

report_table report_read(util_arena *arena, const char *path, char *text)
{
    reader r = {.arena = arena, .table.source = path};
    clear_values(&r);
    if (!text[strspn(text, " \t\r\n")])
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: the file is empty", path);
    (is_json(text) ? read_json : read_lines)(&r, text);
    if (!r.table.rows.count)
        util_fail(arena->trap, HONE_ERROR_INPUT,
                  "%s: no statistics found; expected lines like 'NAME - FS shader: 12 inst, "
                  "0 loops', or the tab-separated or JSON output of 'hone stats'",
                  path);
    return r.table;
}
