/* Compares what two entry points ask of the pipeline around them, which no run can show. */
#ifndef HONE_INTERP_INTERFACE_H
#define HONE_INTERP_INTERFACE_H

#include "interp/program.h"

/* The first difference in words, in the original's arena, or NULL. */
const char *interp_interface_difference(const interp_program *original,
                                        const interp_program *candidate);

#endif
