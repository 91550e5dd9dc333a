/* The account of the final code, for costs that follow execution. */
#ifndef HONE_MIDGARD_COSTS_H
#define HONE_MIDGARD_COSTS_H

#include "midgard/machine.h"
#include "midgard/verify.h"

extern const backend_cost_model midgard_cost_model;

backend_account midgard_account(const mir_program *program, const mir_binary *binary,
                                const midgard_code *code, const backend_options *options);

#endif
