/* Statistics of shaders: measuring them, their file formats, and the comparison of two runs.
 * Everything lives in the arena that it is given, and failures spring that arena's trap. */
#ifndef HONE_REPORT_REPORT_H
#define HONE_REPORT_REPORT_H

#include "spirv/spirv.h"

/* Measuring SPIR-V (measure.c, live.c) */

#define REPORT_SPIRV_COLUMNS(X)                                                                    \
    X(INSTRUCTIONS, "instructions")                                                                \
    X(ARITHMETIC, "arithmetic")                                                                    \
    X(LOADS, "loads")                                                                              \
    X(STORES, "stores")                                                                            \
    X(SAMPLES, "samples")                                                                          \
    X(BRANCHES, "branches")                                                                        \
    X(LOOPS, "loops")                                                                              \
    X(PEAK_LIVE, "peak_live")                                                                      \
    X(BYTES, "bytes")                                                                              \
    X(CODE_BYTES, "code_bytes")

enum {
#define X(id, name) REPORT_##id,
    REPORT_SPIRV_COLUMNS(X)
#undef X
    REPORT_SPIRV_COLUMN_COUNT
};

/* `m` is what spv_read made of `words`. */
void report_measure(ir_module *m, spv_words words, double values[REPORT_SPIRV_COLUMN_COUNT]);
uint32_t report_peak_live(ir_module *m, ir_func *func);
/* Such as "frag", for the first entry point; "library" without one; "unknown" for damaged words. */
const char *report_stage_of(spv_words words);
const char *report_stage_of_model(uint32_t execution_model);

/* Tables (table.c, table_read.c, table_write.c) */

typedef struct report_column {
    const char *name;
    bool higher_is_better;
    const char *const *labels; /* if not NULL, a value is an index into these, and no measure */
} report_column;

typedef struct report_row {
    const char *name, *stage;
    const char *status; /* "ok", or a word for the kind of failure */
    const char *detail; /* why it failed, or "" */
    double *values;     /* by column; NaN where there is none */
    uint32_t num_values;
    const char *code; /* as text, for the page; usually NULL */
} report_row;

typedef struct report_count {
    const char *kind, *name; /* the kind is "pass" or "rule" */
    uint64_t count;
} report_count;

typedef struct report_table {
    const char *source; /* for messages */
    const char *target;
    UTIL_VEC(report_column) columns;
    UTIL_VEC(report_row) rows;
    UTIL_VEC(report_count) counts;
} report_table;

typedef enum report_format {
    REPORT_SHADER_DB,
    REPORT_TSV,
    REPORT_JSON
} report_format;

#define REPORT_JSON_FORMAT "hone-stats"
#define REPORT_JSON_VERSION 1

void report_add_spirv_columns(util_arena *arena, report_table *table);
/* The index of the column of this name or of an alias, or -1. */
int report_find_column(const report_table *table, const char *name);
/* "instructions" for "inst" and "instrs"; else the name itself. */
const char *report_measure_name(const char *name);
/* "frag" for "FS" and the like, and back. Other labels, such as "FS SIMD16", stay. */
const char *report_plain_stage(const char *label);
const char *report_shader_db_stage(const char *stage);
double report_value(const report_row *row, int column);

static inline bool report_row_is_ok(const report_row *row)
{
    return !strcmp(row->status, "ok");
}

/* Tells the format from the text, which it cuts up. Fails if no shader is there. */
report_table report_read(util_arena *arena, const char *path, char *text);
/* The counts go into JSON only. */
void report_write(const report_table *table, report_format format, util_text *out);
void report_write_counts(const report_table *table, util_text *out);
/* Keeps text on one line and in one field: backslash, tab, CR and LF become \\, \t, \r and \n. */
void report_escape(util_text *out, const char *text);

/* Whether a field of TSV needs a backslash before it, lest a spreadsheet take it for a formula or
 * for the start of a quotation. */
static inline bool report_looks_active(const char *field)
{
    field += strspn(field, " ");
    return *field && strchr("=+-@\"", *field);
}

/* 1.784 is what some spreadsheets make of 1784. */
static inline bool report_may_be_thousands(const char *field)
{
    size_t whole = strspn(field, "0123456789");
    return whole <= 3 && field[0] != '0' && field[whole] == '.' && strlen(field + whole) == 4;
}

/* Comparing (compare.c, interval.c) */

typedef struct report_options {
    UTIL_VEC(const char *) measures; /* none is all */
    const char *stage;               /* NULL is all */
    unsigned strip;                  /* leading folders to drop from names */
    bool ignore_loops, summary_only, changes_only;
} report_options;

typedef struct report_pair {
    const report_row *before, *after;
    bool set_aside; /* its number of loops changed, so other measures would mislead */
} report_pair;

typedef struct report_change {
    const report_pair *pair;
    double before, after;
} report_change;

typedef struct report_changes {
    UTIL_VEC(report_change) list; /* from the smallest relative change to the largest */
} report_changes;

typedef struct report_interval {
    double low, high;
} report_interval;

typedef enum report_verdict {
    REPORT_TOO_FEW,
    REPORT_VALUE_SPANS_ZERO,
    REPORT_RATIO_SPANS_ZERO,
    REPORT_INTERVALS_DISAGREE,
    REPORT_HELPED,
    REPORT_HURT
} report_verdict;

typedef struct report_result {
    report_column measure;
    int column_before, column_after;
    bool sets_none_aside;          /* it counts loops, or weighs them by their trips */
    uint32_t num_one_sided;        /* shaders that only one run gives this measure for */
    uint32_t num_unmeasured_after; /* those of them that only the first does */
    double total_before, total_after, affected_before, affected_after;
    report_changes helped, hurt;
    report_verdict verdict;
    report_interval value, ratio; /* of the mean change in the affected shaders, at 95% */
} report_result;

typedef struct report_comparison {
    const report_table *before, *after;
    UTIL_VEC(report_pair) pairs;
    UTIL_VEC(report_row) lost, gained; /* the detail is that of the side that failed */
    UTIL_VEC(report_result) results;
    UTIL_VEC(const char *) one_sided; /* measures left out, as only one table has them */
    uint32_t num_set_aside, num_repeated;
} report_comparison;

/* Fails if the tables share no shader or no measure. Drops folders from their names if asked. */
report_comparison report_compare(util_arena *arena, report_table *before, report_table *after,
                                 const report_options *options);
/* As a fraction of `before`, or 0 if that is 0. */
double report_relative_change(const report_change *change);
/* The 95% confidence interval of the mean, by Student's t. Needs two samples. */
report_interval report_mean_interval(const double *samples, uint32_t count);

/* Showing a comparison (print.c, page.c) */

void report_print(const report_comparison *comparison, const report_options *options,
                  util_text *out);
void report_write_page(const report_comparison *comparison, util_text *out);

#endif
