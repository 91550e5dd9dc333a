/* What must still hold once specialization constants have values. A breach springs the module's
 * trap with HONE_ERROR_ARGUMENT. */
#ifndef HONE_OPT_SPEC_CHECK_H
#define HONE_OPT_SPEC_CHECK_H

#include "ir/ir.h"

/* For each OpSpecConstantOp in turn: its mark tells the checks below whether it is undefined. */
void opt_mark_undefined_quotient(const ir_module *m, ir_inst *operation);
/* For a type whose operands are settled. */
void opt_check_dimensions(const ir_module *m, const ir_inst *type);
void opt_check_workgroup_sizes(const ir_module *m);
/* The marks of the types' definitions tell which arrays have just got their length. Also mends the
 * code that names an element past the end of one, which may well be code that never runs. */
void opt_check_resized_arrays(ir_module *m);

#endif
