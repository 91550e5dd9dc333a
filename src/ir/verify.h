/* The parts of the verifier. Each returns the cause of a fault, or NULL. */
#ifndef HONE_IR_VERIFY_H
#define HONE_IR_VERIFY_H

#include "ir/ir.h"

/* The types of an instruction's result and operands, which must all be values. */
const char *ir_verify_types(const ir_module *m, const ir_inst *inst);
const char *ir_verify_signature(const ir_module *m, const ir_inst *inst);
/* False if the types do not fit. `first` is the first operand's. It comes after the signature. */
bool ir_verify_special(const ir_module *m, const ir_inst *inst, const ir_type *first);
/* Whether the result or an operand is made of numbers that no pass computes with. */
bool ir_has_foreign_numbers(const ir_module *m, const ir_inst *inst);
/* Whether an instruction outside any function may name what is defined after it. */
bool ir_may_look_ahead(const ir_module *m, const ir_inst *inst);
/* Where a block's edges lead, and how its construct nests. */
const char *ir_verify_structure(const ir_module *m, const ir_block *block);
/* A type's definition. It runs before ir_type_describe, which trusts it. */
const char *ir_verify_type_definition(const ir_module *m, const ir_inst *def);

#endif
