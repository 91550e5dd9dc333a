/* What is worked out once for a module that will be specialized many times. */
#ifndef HONE_OPT_PREPARED_H
#define HONE_OPT_PREPARED_H

#include "opt/opt.h"

/* Sets `is_as_prepared` on the functions that no specialization constant can change. */
void opt_mark_settled_functions(ir_module *m, const opt_options *options);

#endif
