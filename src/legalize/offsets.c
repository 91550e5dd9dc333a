/* Vulkan takes a variable texel offset on gathers alone, and front ends call each offset variable
 * until the optimizer has found its value. */
#include "legalize/legalize.h"

/* The argument that is the Offset operand, or 0. */
static unsigned offset_arg(const ir_inst *inst)
{
    bool samples =
        (inst->op >= OP_ImageSampleImplicitLod && inst->op <= OP_ImageDrefGather) ||
        (inst->op >= OP_ImageSparseSampleImplicitLod && inst->op <= OP_ImageSparseDrefGather);
    uint32_t mask = samples && inst->num_lits ? ir_lits(inst)[0] : 0;
    if (!(mask & SPV_ImageOperands_Offset) || (mask & SPV_ImageOperands_ConstOffset))
        return 0;
    return spv_ops[inst->op].leading_ids + !!(mask & SPV_ImageOperands_Bias) +
           !!(mask & SPV_ImageOperands_Lod) + 2 * !!(mask & SPV_ImageOperands_Grad);
}

static bool has_constant_offset(const ir_module *m, const ir_inst *inst)
{
    unsigned arg = offset_arg(inst);
    return arg && spv_is(ir_arg(m, inst, arg)->op, SPV_CONSTANT | SPV_SPEC_CONSTANT);
}

bool legalize_has_illegal_offset(const ir_inst *inst)
{
    return offset_arg(inst) && inst->op != OP_ImageGather && inst->op != OP_ImageDrefGather &&
           inst->op != OP_ImageSparseGather && inst->op != OP_ImageSparseDrefGather;
}

bool legalize_unroll_around_offsets(const ir_module *m)
{
    bool changed = false;
    ir_for_func(func, m) {
        ir_for_block(block, func) {
            bool has_one = false;
            ir_for_inst(inst, block)
                has_one |= legalize_has_illegal_offset(inst) && !has_constant_offset(m, inst);
            for (const ir_block *loop = has_one ? block->loop : NULL; loop;
                 loop = loop->construct ? loop->construct->loop : NULL) {
                uint32_t *control = ir_lits(loop->merge);
                if (*control & (SPV_LoopControl_Unroll | SPV_LoopControl_DontUnroll))
                    break;
                *control |= SPV_LoopControl_Unroll;
                changed = true;
            }
        }
    }
    return changed;
}

void legalize_declare_constant_offsets(transform_context *pass)
{
    bool has_variable = false;
    ir_for_func(func, pass->m) {
        ir_for_block(block, func) {
            ir_for_inst(inst, block) {
                if (has_constant_offset(pass->m, inst))
                    ir_lits(inst)[0] ^= SPV_ImageOperands_Offset | SPV_ImageOperands_ConstOffset;
                has_variable |= legalize_has_illegal_offset(inst);
            }
        }
    }
    if (has_variable && !pass->allows_offsets)
        transform_warn(pass,
                       "a texel offset is not constant, which Vulkan takes only with "
                       "maintenance8; if it follows from a loop's counter, mark the loop [unroll]");
}
