/* Inputs that the user gives by name, in JSON. */
#ifndef HONE_INTERP_GIVEN_H
#define HONE_INTERP_GIVEN_H

#include "interp/program.h"

#include <jansson.h>

typedef struct interp_setting {
    interp_address address; /* a stage input's is that of invocation 0 */
    unsigned size;
    uint64_t bits;
} interp_setting;

typedef struct interp_settings {
    UTIL_VEC(interp_setting) scalars;
    UTIL_VEC(interp_given) resources;
} interp_settings;

typedef struct interp_source {
    const char *path; /* for messages */
    json_t *root;
    /* Sets the size and the float texels of the image that a string names. */
    void (*load_image)(util_arena *arena, const char *path, const char *name, interp_given *image);
} interp_source;

/* Fails, naming the file and the value, on a name or a value that does not fit the shader. */
interp_settings interp_read_settings(util_arena *arena, const interp_program *program,
                                     const interp_source *source);
/* Call it once the launch is planned. A stage input is set for every invocation. */
void interp_apply_settings(interp_world *world, const interp_settings *settings);

#endif
