/* Constant folding. All float arithmetic is in software, so the host cannot change a bit of it. A
 * result that is undefined is left for the GPU, and so is one that depends on a float mode. */
#include "opt/fold_constants.h"

#include "rules/match.h"

static bool shape_of(const ir_type *type, opt_constant *constant)
{
    const ir_type *column = type->op == OP_TypeMatrix ? type->element : type;
    constant->rows = column->lanes;
    constant->columns = column == type ? 1 : type->count;
    constant->bits = column->bits;
    return constant->rows && constant->columns <= IR_MAX_LANES / constant->rows;
}

static bool read_constant(const ir_module *m, const ir_inst *value, opt_constant *constant)
{
    if (!ir_is_const(value) || !shape_of(value->type, constant))
        return false;
    if (value->type->op != OP_TypeMatrix)
        return ir_const_lanes(m, value, constant->lanes);
    memset(constant->lanes, 0, sizeof constant->lanes);
    for (unsigned i = 0; value->op != OP_ConstantNull && i < constant->columns; i++) {
        if (!ir_const_lanes(m, ir_arg(m, value, i), constant->lanes + i * constant->rows))
            return false;
    }
    return true;
}

static ir_inst *make_constant(ir_module *m, ir_type *type, const opt_constant *constant)
{
    if (type->op != OP_TypeMatrix)
        return ir_const_vector(m, type, constant->lanes);
    ir_inst *columns[IR_MAX_LANES];
    for (unsigned i = 0; i < constant->columns; i++)
        columns[i] = ir_const_vector(m, type->element, constant->lanes + i * constant->rows);
    return ir_const_composite(m, type, constant->columns, columns);
}

static bool is_float_width(unsigned bits)
{
    return bits == 16 || bits == 32 || bits == 64;
}

/* The reader does not check every type rule, and the arithmetic must not be given a width that
 * it lacks. */
static bool has_signature(const arith_op_info *info, const opt_constant *in,
                          const opt_constant *result)
{
    unsigned shared_bits = 0;
    for (unsigned i = 0; i <= info->num_operands; i++) {
        const opt_constant *value = i ? &in[i - 1] : result;
        char letter = info->signature[i];
        if ((value->rows != result->rows || value->columns != result->columns) &&
            value->rows * value->columns != 1)
            return false;
        if ((letter == 'f' || letter == 'F' || letter == 'h') && !is_float_width(value->bits))
            return false;
        if (letter == 'b' || letter == 'I' || letter == 'F' || letter == 'n' || letter == 'w')
            continue;
        if (shared_bits && value->bits != shared_bits)
            return false;
        shared_bits = value->bits;
    }
    return true;
}

static bool evaluate_lanes(arith_float_status *status, unsigned mapped, unsigned count,
                           const opt_constant *in, opt_constant *result)
{
    arith_op op = mapped & ~ARITH_MIRRORED;
    if (count != arith_ops[op].num_operands || !has_signature(&arith_ops[op], in, result))
        return false;
    for (unsigned lane = 0; lane < result->rows * result->columns; lane++) {
        uint64_t operands[ARITH_MAX_OPERANDS];
        for (unsigned i = 0; i < count; i++)
            operands[i ^ (mapped >= ARITH_MIRRORED)] = in[i].lanes[in[i].rows == 1 ? 0 : lane];
        if (!arith_evaluate(status, op, result->bits, in[0].bits, operands, &result->lanes[lane]))
            return false;
    }
    return true;
}

static bool modes_permit(const ir_module *m, const arith_float_status *status, unsigned bits)
{
    if (!is_float_width(bits))
        return true;
    const ir_float_mode *mode = ir_float_mode_of(m, bits);
    return !(status->inexact && mode->round_to_zero) && !(status->denormal && mode->flush_denorms);
}

/* The low word and the high word, as the two members of a struct. */
static void extended_lane(spv_op op, unsigned bits, uint64_t a, uint64_t b, uint64_t *low,
                          uint64_t *high)
{
    if (op == OP_IAddCarry || op == OP_ISubBorrow) {
        *low = (op == OP_IAddCarry ? a + b : a - b) & util_mask(bits);
        *high = op == OP_IAddCarry ? *low < a : a < b;
        return;
    }
    uint64_t cross = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    uint64_t other = (b >> 32) * (uint32_t)a + (uint32_t)cross;
    *low = a * b;
    *high = bits < 64 ? *low >> bits : (a >> 32) * (b >> 32) + (cross >> 32) + (other >> 32);
    if (op == OP_SMulExtended)
        *high -= (a >> (bits - 1) ? b : 0) + (b >> (bits - 1) ? a : 0);
}

static ir_inst *fold_extended(ir_module *m, const ir_inst *inst, const opt_constant *in)
{
    if (inst->num_args != 2 || inst->type->op != OP_TypeStruct || inst->type->count != 2)
        return NULL;
    ir_type *type = ir_member_type(m, inst->type, 0);
    if (type != ir_member_type(m, inst->type, 1) || type->lanes != in[0].rows ||
        type->lanes != in[1].rows)
        return NULL;
    uint64_t low[IR_MAX_LANES], high[IR_MAX_LANES];
    for (unsigned i = 0; i < type->lanes; i++)
        extended_lane(inst->op, type->bits, in[0].lanes[i], in[1].lanes[i], &low[i], &high[i]);
    ir_inst *parts[2];
    parts[0] = ir_const_vector(m, type, low);
    parts[1] = ir_const_vector(m, type, high);
    return ir_const_composite(m, inst->type, 2, parts);
}

ir_inst *opt_fold_constants(ir_module *m, const ir_inst *inst, bool may_round)
{
    unsigned count = inst->num_args;
    if (count == 0 || count > ARITH_MAX_OPERANDS || !inst->type)
        return NULL;
    opt_constant in[ARITH_MAX_OPERANDS], result;
    for (unsigned i = 0; i < count; i++) {
        if (!read_constant(m, ir_arg(m, inst, i), &in[i]))
            return NULL;
    }
    if (inst->op >= OP_IAddCarry && inst->op <= OP_SMulExtended)
        return fold_extended(m, inst, in);
    if (!shape_of(inst->type, &result))
        return NULL;

    unsigned mapped = inst->op == OP_MatrixTimesScalar ? ARITH_FMUL : arith_op_of[inst->op];
    arith_float_status status = {0};
    bool known = mapped && inst->op != OP_Bitcast
                     ? evaluate_lanes(&status, mapped, count, in, &result)
                     : opt_evaluate_vector_op(&status, inst->op, count, in, &result);
    if (!known || (status.approximate && !may_round) || !modes_permit(m, &status, result.bits) ||
        !modes_permit(m, &status, in[0].bits))
        return NULL;
    return make_constant(m, inst->type, &result);
}
