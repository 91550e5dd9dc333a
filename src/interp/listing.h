/* What a run read or wrote, by name. */
#ifndef HONE_INTERP_LISTING_H
#define HONE_INTERP_LISTING_H

#include "interp/program.h"

/* A scalar, or a vector all of whose lanes are there. */
typedef struct interp_item {
    const char *name;
    const ir_type *type; /* of a lane; NULL if it is not known */
    unsigned size, count;
    interp_cell lanes[4];
} interp_item;

typedef struct interp_listing {
    UTIL_VEC(interp_item) items;
} interp_listing;

/* One invocation's stage outputs or inputs, then the memory of all. It lives in the run's arena. A
 * raw listing names the contents of buffers by their offsets. */
interp_listing interp_list_outputs(const interp_program *program, interp_run *run,
                                   uint32_t invocation, bool is_raw);
interp_listing interp_list_inputs(const interp_program *program, interp_run *run,
                                  uint32_t invocation, bool is_raw);

#endif
