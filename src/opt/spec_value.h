/* A caller's value for a specialization constant, as bits of the constant's type. */
#ifndef HONE_OPT_SPEC_VALUE_H
#define HONE_OPT_SPEC_VALUE_H

#include "opt/opt.h"

/* Fails with HONE_ERROR_ARGUMENT if the value does not fit. */
uint64_t opt_read_spec_value(util_trap *trap, const opt_spec_value *value, const ir_type *type);
/* For the interpreter, as interp_given_specs describes it; `options` is an opt_options. To run a
 * shader, any bits will do: also a NaN, an infinity, or an integer of the other signedness. */
bool opt_give_spec(const void *options, util_trap *trap, uint32_t id, const ir_type *type,
                   uint64_t *bits);
/* The last value that the options give for this id, or NULL. */
const opt_spec_value *opt_find_spec_value(const opt_options *options, uint32_t id);

#endif
