/* How each value of a function is used, for the rules that ask. */
#ifndef HONE_OPT_USES_H
#define HONE_OPT_USES_H

#include "arith/ops.h"
#include "opt/builder.h"

/* In the scratch arena. It holds for each instruction until a sweep reaches that, as a value gains
 * uses only once it is rebuilt. */
const opt_uses *opt_find_uses(const ir_module *m, const ir_func *func);
/* The answer to a function with ARITH_USES. False if nothing is known of the value. */
bool opt_ask_uses(const opt_uses *uses, const ir_inst *value, arith_op question, uint64_t *answer);

#endif
