/* What a back end offers, and the one way in which it is run. Everything is allocated in the
 * module's arena, and every failure, a refusal included, springs that arena's trap. */
#ifndef HONE_BACKEND_BACKEND_H
#define HONE_BACKEND_BACKEND_H

#include "backend/costs.h"
#include "backend/origins.h"

#define BACKEND_MAX_COLUMNS 48

typedef struct backend_options {
    unsigned max_registers; /* of four 32-bit components, to force spills; 0 is all there are */
    unsigned guessed_trips; /* of a loop that nothing else counts; 0 is BACKEND_GUESSED_TRIPS */
    bool wants_listing;
    bool wants_costs;       /* the `account` and the `costs` of the program, and their columns */
    bool wants_explanation; /* with that: the account's instructions, and where each came from */
} backend_options;

typedef struct backend_program {
    const uint8_t *code;
    size_t size;
    const uint8_t *varying_code; /* of a vertex shader whose `code` gives only the position */
    size_t varying_size;
    const char *entry_point;
    const char *listing;  /* assembly with source lines, if it was asked for */
    const void *manifest; /* the back end's own struct */
    uint64_t stats[BACKEND_MAX_COLUMNS];
    backend_account account;
    backend_costs costs;
    backend_origins origins;
    const lower_shader *lowered;
} backend_program;

typedef struct backend_column {
    const char *name;
    bool higher_is_better;
    const char *const *labels; /* if not NULL, the value is an index into these */
} backend_column;

/* One GPU. */
typedef struct backend {
    const lower_options *lowering; /* its `target` is the GPU's name */
    const backend_column *columns;
    unsigned num_columns;
    uint64_t fractional_columns; /* a bit for each whose statistic counts in 64ths */
    const backend_cost_model *cost_model;
    const struct backend_field *manifest_fields;
    size_t manifest_size;
    bool (*has_varying_program)(const void *manifest); /* NULL if no shader has one */
    bool has_preamble; /* which does the arithmetic on uniforms once a draw */
    /* Asks opt_permit before each rewrite that it could do without. */
    void (*compile)(opt_context *opt, const lower_shader *shader, const backend_options *options,
                    backend_program *program);
    /* False if some of the bytes are no instruction; the text then marks them. */
    bool (*disassemble)(const uint8_t *code, size_t size, util_text *text);
} backend;

/* The user's options, with what the GPU needs of the optimizer. */
opt_options backend_optimizer_options(const backend *target, opt_options options);
/* These read, optimize and lower the first entry point of a module, with one count of rewrites
 * (compile.c). Call them under setjmp(context->trap.jump); the result lives until api_reset. */
const lower_shader *backend_lower(hone_context *context, const backend *target,
                                  const opt_options *options, const void *spirv, size_t size);
backend_program backend_compile(hone_context *context, const backend *target,
                                const opt_options *options, const backend_options *target_options,
                                const void *spirv, size_t size);

/* Columns (columns.c): the back end's own, then those that every GPU has. */

unsigned backend_count_columns(const backend *target);
backend_column backend_column_at(const backend *target, unsigned index);
double backend_column_value(const backend *target, const backend_program *program, unsigned index);
void backend_fill_cost_columns(const backend *target, backend_program *program);

/* --trace (trace.c) */

typedef struct backend_tracer {
    const opt_context *opt;
    void (*print)(const void *code, util_text *text);
    const void *code;
    const char *shown;
} backend_tracer;

/* Shows the code, if the phase has changed it. */
void backend_trace(backend_tracer *tracer, const char *phase);

/* Source lines in a listing (lines.c) */

typedef struct backend_lines {
    const ir_module *m;
    const char *file;
    uint32_t line;
} backend_lines;

/* "file:line" if `loc` is known and another line than the last, else NULL. */
const char *backend_next_line(backend_lines *lines, uint32_t loc);

#endif
