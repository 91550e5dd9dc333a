/* --relax-float-ops: marks operations on 32-bit floats RelaxedPrecision, and no type or variable.
 */
#include "transform/precision.h"

static bool is_between(spv_op op, spv_op first, spv_op last)
{
    return op >= first && op <= last;
}

transform_float_role transform_float_role_of(spv_op op)
{
    if (is_between(op, OP_VectorExtractDynamic, OP_Transpose) || op == OP_Phi || op == OP_Select)
        return TRANSFORM_MOVES;
    if (is_between(op, OP_FOrdEqual, OP_FUnordGreaterThanEqual))
        return TRANSFORM_COMPARES;
    if (op == OP_Load || op == OP_FConvert ||
        is_between(op, OP_ImageSampleImplicitLod, OP_ImageRead))
        return TRANSFORM_FETCHES;
    /* These ranges hold integer operations too, which their types rule out. */
    bool computes =
        op == OP_ConvertSToF || op == OP_ConvertUToF || is_between(op, OP_FNegate, OP_Dot) ||
        is_between(op, OP_GlslRound, OP_GlslMatrixInverse) ||
        is_between(op, OP_GlslFMin, OP_GlslFma) || op == OP_GlslLdexp ||
        is_between(op, OP_GlslLength, OP_GlslRefract) || is_between(op, OP_GlslNMin, OP_GlslNClamp);
    return computes ? TRANSFORM_COMPUTES : TRANSFORM_OTHER;
}

static void relax(void *m, ir_inst *inst)
{
    transform_float_role role = transform_float_role_of(inst->op);
    if (role != TRANSFORM_OTHER &&
        transform_float_bits((role == TRANSFORM_COMPARES ? ir_arg(m, inst, 0) : inst)->type) == 32)
        inst->flags |= IR_RELAXED;
}

void transform_relax_floats(transform_context *pass)
{
    transform_visit_module(pass->m, relax, pass->m);
}
