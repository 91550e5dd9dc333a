/* The parts of the verifier. Each returns the cause of a fault, or NULL. */
#ifndef HONE_IR_VERIFY_H
#define HONE_IR_VERIFY_H

#include "ir/ir.h"

/* A value of the first block is used in the second. */
typedef struct ir_crossing {
    const ir_block *defined, *used;
} ir_crossing;

/* What the reader could not vouch for among globals, local variables and the bodies of blocks. */
typedef struct ir_unverified {
    UTIL_VEC(const ir_inst *) insts;
    UTIL_VEC(ir_crossing) crossings;
    bool needs_all;
} ir_unverified;

/* As ir_verify, but of those it looks at these alone. Marks must be word offsets. */
const ir_inst *ir_verify_rest(ir_module *m, const ir_unverified *rest, const char **cause);

/* Such an instruction may be stripped, so only its like may use it. */
static inline bool ir_is_record(const ir_inst *inst)
{
    return inst->op >= OP_DebugInfo && inst->op <= OP_NonSemantic;
}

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
