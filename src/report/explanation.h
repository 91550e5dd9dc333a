/* What `hone explain` found out about one shader, and its three forms. */
#ifndef HONE_REPORT_EXPLANATION_H
#define HONE_REPORT_EXPLANATION_H

#include "util/text.h"

#define REPORT_MAX_UNITS 8
#define REPORT_NOWHERE UINT32_MAX

typedef struct report_text_line {
    uint32_t number;
    const char *text;
} report_text_line;

typedef struct report_source {
    const char *name;
    UTIL_VEC(report_text_line) lines; /* by number; none if the text was not found */
} report_source;

/* A line of source or, where the module names none, a block. Others refer to one by its index. */
typedef struct report_place {
    uint32_t source, line; /* REPORT_NOWHERE for a block */
    const char *function;
    uint32_t block;
    const char *text;   /* may be NULL */
    double cycles;      /* in whole quarters, so that they add up exactly */
    double call_cycles; /* of the functions that it calls */
    double unit_cycles[REPORT_MAX_UNITS];
    uint32_t spills, fills; /* instructions */
    double spill_cycles;
    double held; /* registers that its results take at the peak */
} report_place;

typedef struct report_path {
    double cycles, unit_cycles[REPORT_MAX_UNITS];
    const char *bound;
} report_path;

typedef struct report_function {
    const char *name;
    double cycles, call_cycles;
} report_function;

typedef struct report_loop {
    uint32_t place;
    const char *count;     /* "counted", "at most", "first invocation" or "guessed" */
    double entries, trips; /* the trips of one entry, on average */
    double cycles;
} report_loop;

typedef struct report_instruction {
    const char *text;
    UTIL_VEC(uint32_t) places;
    double runs, cycles;
} report_instruction;

typedef struct report_edit {
    const char *file;
    uint32_t line;
    const char *before, *after; /* the whole line; it may become several */
} report_edit;

/* Between the interpreter's results before and after a change. */
typedef struct report_error {
    const char *obstacle; /* NULL, or why none was measured */
    uint64_t values;
    uint64_t broken; /* integers that differ, and floats that come or go or stop being finite */
    double largest, mean; /* differences of the other floats */
    double scale;         /* the largest of those floats */
} report_error;

typedef struct report_advice {
    const char *change;
    const char *flag; /* to give to hone, or NULL */
    UTIL_VEC(report_edit) edits;
    UTIL_VEC(uint32_t) relaxed_ids; /* to decorate with RelaxedPrecision */
    uint32_t unrolled_id;           /* the header of a loop to mark Unroll, or 0 */
    double cycles;
    unsigned registers, waves, wave_size;
    report_error error;
} report_advice;

typedef struct report_explanation {
    const char *name, *stage, *target;
    const char *cycle_word, *registers_word, *waves_word;
    const char *const *units;
    unsigned num_units, guessed_trips;
    report_path weighted, shortest, longest;

    const char *hint; /* on how to get lines or their text; may be NULL */
    UTIL_VEC(report_source) sources;
    UTIL_VEC(report_place) places; /* these three from the dearest on */
    UTIL_VEC(report_function) functions;
    UTIL_VEC(report_loop) loops;
    UTIL_VEC(report_instruction) code;

    unsigned registers, waves;
    unsigned fewer_registers, more_waves; /* 0 if fewer registers give no more waves */
    unsigned wave_size, more_wave_size;   /* 0 if the GPU has only one */
    double peak_registers,
        input_registers; /* the second is what of the first was there at the start */
    uint32_t peak_place, peak_instruction;
    uint32_t array_bytes; /* of local arrays that lie in memory */

    unsigned changes_found, changes_tried;
    UTIL_VEC(report_advice) advice; /* from the greatest gain on */
} report_explanation;

/* Such as "at most 0.002 and 0.0004 on average, in 64 values up to 1". */
const char *report_describe_error(util_arena *arena, const report_error *error);

/* For a terminal, which none of the user's text can control. */
void report_explain_as_text(const report_explanation *e, util_text *out);
void report_explain_as_json(const report_explanation *e, util_text *out);
void report_explain_as_page(const report_explanation *e, util_text *out);

#endif
