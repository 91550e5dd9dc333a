/* What a back end offers to the commands. Everything is allocated in the module's arena, and every
 * failure, a refusal included, springs that arena's trap. */
#ifndef HONE_LOWER_BACKEND_H
#define HONE_LOWER_BACKEND_H

#include "interp/env.h"
#include "opt/opt.h"

#define BACKEND_MAX_COLUMNS 40

struct json_t;

typedef struct backend_options {
    unsigned max_registers; /* of four 32-bit components, to force spills; 0 is all there are */
    bool wants_listing;
} backend_options;

typedef struct backend_program {
    const uint8_t *code;
    size_t size;
    const char *stage;      /* "vert", "frag" or "comp" */
    const char *listing;    /* assembly with source lines, if it was asked for */
    unsigned subgroup_size; /* that the code was compiled for; 0 if it does not matter */
    const void *layout;     /* the back end's own form of the manifest */
    uint64_t stats[BACKEND_MAX_COLUMNS];
} backend_program;

typedef struct backend_column {
    const char *name;
    bool higher_is_better;
    const char *const *labels; /* if not NULL, the value is an index into these */
} backend_column;

typedef struct backend {
    const char *name;
    const backend_column *columns;
    unsigned num_columns;
    /* Compiles the first entry point of opt->m, which is optimized and fully inlined. */
    void (*compile)(opt_context *opt, const backend_options *options, backend_program *program);
    /* A new JSON object, which the caller frees. */
    struct json_t *(*write_manifest)(const backend_program *program);
    /* Sets `stage` and `layout` from a manifest. NULL if the back end cannot. */
    void (*read_manifest)(util_arena *arena, struct json_t *manifest, backend_program *program);
    /* False if some of the bytes are no instruction; the text then marks them. */
    bool (*disassemble)(const uint8_t *code, size_t size, util_text *text);
    /* An interp_simulator, whose `user` is a backend_program. */
    void (*simulate)(void *program, interp_run *run);
} backend;

#endif
