/* The account of the final code, for costs that follow execution. */
#ifndef HONE_VALHALL_COSTS_H
#define HONE_VALHALL_COSTS_H

#include "valhall/machine.h"

extern const backend_cost_model valhall_cost_model;

/* Of a shader's two programs, of which the second may be empty. Needs its statistics. */
void valhall_account(util_arena *arena, const valhall_lines code[2], const backend_options *options,
                     backend_program *program);

#endif
