/* Compares what two entry points ask of the pipeline around them, which no run can show. */
#ifndef HONE_INTERP_INTERFACE_H
#define HONE_INTERP_INTERFACE_H

#include "interp/program.h"

/* The first difference in words, or NULL. This needs no decoding, so it holds for every stage. */
const char *interp_declaration_difference(util_arena *arena, const ir_module *original,
                                          const ir_inst *entry, const ir_module *candidate,
                                          const ir_inst *candidate_entry);
/* The same for what depends on specialization constants, in the original's arena. */
const char *interp_interface_difference(const interp_program *original,
                                        const interp_program *candidate);

#endif
