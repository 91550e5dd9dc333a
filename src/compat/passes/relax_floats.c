/* --relax-float-ops: marks operations on 32-bit floats RelaxedPrecision, and no type or variable.
 */
#include "compat/passes/precision.h"

static bool is_between(spv_op op, spv_op first, spv_op last)
{
    return op >= first && op <= last;
}

compat_float_role compat_float_role_of(spv_op op)
{
    if (is_between(op, OP_VectorExtractDynamic, OP_Transpose) || op == OP_Phi || op == OP_Select)
        return COMPAT_MOVES;
    if (is_between(op, OP_FOrdEqual, OP_FUnordGreaterThanEqual))
        return COMPAT_COMPARES;
    if (op == OP_Load || op == OP_FConvert ||
        is_between(op, OP_ImageSampleImplicitLod, OP_ImageRead))
        return COMPAT_FETCHES;
    /* These ranges hold integer operations too, which their types rule out. */
    bool computes =
        op == OP_ConvertSToF || op == OP_ConvertUToF || is_between(op, OP_FNegate, OP_Dot) ||
        is_between(op, OP_GlslRound, OP_GlslMatrixInverse) ||
        is_between(op, OP_GlslFMin, OP_GlslFma) || op == OP_GlslLdexp ||
        is_between(op, OP_GlslLength, OP_GlslRefract) || is_between(op, OP_GlslNMin, OP_GlslNClamp);
    return computes ? COMPAT_COMPUTES : COMPAT_OTHER;
}

static void relax(void *m, ir_inst *inst)
{
    compat_float_role role = compat_float_role_of(inst->op);
    if (role != COMPAT_OTHER &&
        compat_float_bits((role == COMPAT_COMPARES ? ir_arg(m, inst, 0) : inst)->type) == 32)
        inst->flags |= IR_RELAXED;
}

void compat_relax_floats(compat_pass *pass)
{
    compat_visit_module(pass->m, relax, pass->m);
}
