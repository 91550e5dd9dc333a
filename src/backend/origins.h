/* Where machine code came from: the line, the block and the function, through inlined calls. */
#ifndef HONE_BACKEND_ORIGINS_H
#define HONE_BACKEND_ORIGINS_H

#include "ir/ir.h"

#define BACKEND_NO_PLACE UINT32_MAX

typedef struct backend_place {
    const char *file; /* NULL if the module gives no line */
    uint32_t line;
    uint32_t function; /* among the origins' */
    uint32_t block;    /* its id in the module */
} backend_place;

typedef struct backend_origins {
    const ir_module *m;
    uint32_t first_loc; /* that of the first place; the others' follow */
    UTIL_VEC(backend_place) places;
    UTIL_VEC(const char *) functions; /* their names */
} backend_origins;

/* As the source has it, or else the id. */
const char *backend_function_name(const ir_module *m, const ir_func *func);
/* Gives each instruction of a module that was just read a loc that names its place. No pass decides
 * by locs, so the code stays the same. */
backend_origins backend_mark_origins(ir_module *m);
/* By loc: the place where its code was written, or BACKEND_NO_PLACE. */
const uint32_t *backend_find_places(const backend_origins *origins);
/* From the cycles by loc, which it spoils, those of the calls that each place makes. */
const double *backend_sum_calls(const backend_origins *origins, double *cycles);

#endif
