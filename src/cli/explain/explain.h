/* The parts of hone explain. */
#ifndef HONE_CLI_EXPLAIN_EXPLAIN_H
#define HONE_CLI_EXPLAIN_EXPLAIN_H

#include "cli/front/front.h"
#include "cli/targets.h"
#include "interp/given.h"
#include "report/explanation.h"

/* One shader. All that is found out about it lives in the job's arenas. */
typedef struct explainer {
    cli_session *session;
    cli_job *job;             /* the main thread's */
    const cli_shader *shader; /* with one entry point */
    const char *entry_point;
    const backend *target;
    backend_options target_options;
    opt_options options;
    const front_trace *trace;    /* NULL unless it was compiled from source */
    const interp_source *inputs; /* for measuring errors; may be NULL */
    report_explanation report;
} explainer;

/* sources.c: the name under which a file of the module's line records is shown. */
const char *explain_source_name(const explainer *x, const char *recorded);
/* Gives the report's sources and places their text, or the report a hint. */
void explain_find_texts(explainer *x, const ir_module *m);

/* lines.c: fills in all of the report but the advice. */
void explain_costs(explainer *x, const backend_program *program);

/* Changes that may pay */

typedef struct explain_change {
    report_advice advice;
    front_edits edits;
    bool is_float_fast, unrolls_hinted;
    double heat; /* the cycles that it may bear on; those with most are tried first */
} explain_change;

typedef struct explain_changes {
    UTIL_VEC(explain_change) list;
} explain_changes;

#define EXPLAIN_UNROLL_FLAG "--unroll-hinted"

/* source_changes.c */
void explain_find_source_changes(const explainer *x, explain_changes *changes);
/* Writes the change's edits as whole lines into its advice. */
void explain_quote_edits(const explainer *x, explain_change *change);

/* module_changes.c */
void explain_find_module_changes(const explainer *x, const backend_program *program,
                                 explain_changes *changes);
cli_shader explain_change_module(util_arena *arena, const cli_shader *shader,
                                 const report_advice *advice);

/* advice.c: tries up to `most` changes, or if that is CLI_ANY_NUMBER as many as suit the shader's
 * size, and adds those that pay to the report. */
void explain_advise(explainer *x, const backend_program *program, uint32_t most);

#endif
