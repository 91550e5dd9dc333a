/* A caller's value for a specialization constant, as bits of the constant's type. */
#ifndef HONE_OPT_SPEC_VALUE_H
#define HONE_OPT_SPEC_VALUE_H

#include "opt/opt.h"

/* Fails with HONE_ERROR_ARGUMENT if the value does not fit. */
uint64_t opt_read_spec_value(util_trap *trap, const opt_spec_value *value, const ir_type *type);

#endif
