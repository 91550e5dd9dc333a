/* Decodes arithmetic, and the instructions that only move cells. */
#include "interp/decode.h"

typedef struct lanewise {
    interp_handler *run;
    uint8_t num_args;
    uint8_t kind; /* of the first operand's lanes; IR_OTHER is any */
} lanewise;

#define INTEGER(n)                                                                                 \
    {                                                                                              \
        interp_do_integer, n, IR_OTHER                                                             \
    }
#define FLOAT(n)                                                                                   \
    {                                                                                              \
        interp_do_float, n, IR_FLOAT                                                               \
    }
#define TEST(n)                                                                                    \
    {                                                                                              \
        interp_do_float_test, n, IR_FLOAT                                                          \
    }

/* clang-format off */
static const lanewise lanewise_ops[OP_COUNT] = {
    [OP_SNegate] = INTEGER(1), [OP_Not] = INTEGER(1), [OP_LogicalNot] = INTEGER(1),
    [OP_BitReverse] = INTEGER(1), [OP_BitCount] = INTEGER(1), [OP_GlslSAbs] = INTEGER(1),
    [OP_GlslSSign] = INTEGER(1), [OP_GlslFindILsb] = INTEGER(1), [OP_GlslFindSMsb] = INTEGER(1),
    [OP_GlslFindUMsb] = INTEGER(1), [OP_UConvert] = INTEGER(1), [OP_SConvert] = INTEGER(1),
    [OP_ConvertPtrToU] = INTEGER(1), [OP_ConvertUToPtr] = INTEGER(1),
    [OP_IAdd] = INTEGER(2), [OP_ISub] = INTEGER(2), [OP_IMul] = INTEGER(2), [OP_UDiv] = INTEGER(2),
    [OP_SDiv] = INTEGER(2), [OP_UMod] = INTEGER(2), [OP_SRem] = INTEGER(2), [OP_SMod] = INTEGER(2),
    [OP_ShiftLeftLogical] = INTEGER(2), [OP_ShiftRightLogical] = INTEGER(2),
    [OP_ShiftRightArithmetic] = INTEGER(2), [OP_BitwiseAnd] = INTEGER(2),
    [OP_BitwiseOr] = INTEGER(2), [OP_BitwiseXor] = INTEGER(2), [OP_LogicalAnd] = INTEGER(2),
    [OP_LogicalOr] = INTEGER(2), [OP_LogicalEqual] = INTEGER(2), [OP_LogicalNotEqual] = INTEGER(2),
    [OP_IEqual] = INTEGER(2), [OP_INotEqual] = INTEGER(2), [OP_PtrEqual] = INTEGER(2),
    [OP_PtrNotEqual] = INTEGER(2), [OP_ULessThan] = INTEGER(2), [OP_SLessThan] = INTEGER(2),
    [OP_UGreaterThan] = INTEGER(2), [OP_SGreaterThan] = INTEGER(2),
    [OP_ULessThanEqual] = INTEGER(2), [OP_SLessThanEqual] = INTEGER(2),
    [OP_UGreaterThanEqual] = INTEGER(2), [OP_SGreaterThanEqual] = INTEGER(2),
    [OP_GlslUMin] = INTEGER(2), [OP_GlslSMin] = INTEGER(2), [OP_GlslUMax] = INTEGER(2),
    [OP_GlslSMax] = INTEGER(2), [OP_GlslUClamp] = INTEGER(3), [OP_GlslSClamp] = INTEGER(3),
    [OP_BitFieldSExtract] = INTEGER(3), [OP_BitFieldUExtract] = INTEGER(3),
    [OP_BitFieldInsert] = INTEGER(4),
    [OP_IAddCarry] = {interp_do_integer_pair, 2, IR_INT},
    [OP_ISubBorrow] = {interp_do_integer_pair, 2, IR_INT},
    [OP_UMulExtended] = {interp_do_integer_pair, 2, IR_INT},
    [OP_SMulExtended] = {interp_do_integer_pair, 2, IR_INT},

    [OP_FAdd] = {interp_do_add, 2, IR_FLOAT}, [OP_FSub] = {interp_do_add, 2, IR_FLOAT},
    [OP_FMul] = {interp_do_multiply, 2, IR_FLOAT},
    [OP_VectorTimesScalar] = {interp_do_multiply, 2, IR_FLOAT},
    [OP_MatrixTimesScalar] = {interp_do_multiply, 2, IR_FLOAT},
    [OP_FNegate] = FLOAT(1), [OP_GlslRound] = FLOAT(1), [OP_GlslRoundEven] = FLOAT(1),
    [OP_GlslTrunc] = FLOAT(1), [OP_GlslFAbs] = FLOAT(1), [OP_GlslFSign] = FLOAT(1),
    [OP_GlslFloor] = FLOAT(1), [OP_GlslCeil] = FLOAT(1), [OP_GlslFract] = FLOAT(1),
    [OP_GlslRadians] = FLOAT(1), [OP_GlslDegrees] = FLOAT(1), [OP_GlslSin] = FLOAT(1),
    [OP_GlslCos] = FLOAT(1), [OP_GlslTan] = FLOAT(1), [OP_GlslAsin] = FLOAT(1),
    [OP_GlslAcos] = FLOAT(1), [OP_GlslAtan] = FLOAT(1), [OP_GlslSinh] = FLOAT(1),
    [OP_GlslCosh] = FLOAT(1), [OP_GlslTanh] = FLOAT(1), [OP_GlslAsinh] = FLOAT(1),
    [OP_GlslAcosh] = FLOAT(1), [OP_GlslAtanh] = FLOAT(1), [OP_GlslExp] = FLOAT(1),
    [OP_GlslLog] = FLOAT(1), [OP_GlslExp2] = FLOAT(1), [OP_GlslLog2] = FLOAT(1),
    [OP_GlslSqrt] = FLOAT(1), [OP_GlslInverseSqrt] = FLOAT(1),
    [OP_FDiv] = FLOAT(2), [OP_FRem] = FLOAT(2), [OP_FMod] = FLOAT(2), [OP_GlslAtan2] = FLOAT(2),
    [OP_GlslPow] = FLOAT(2), [OP_GlslFMin] = FLOAT(2), [OP_GlslFMax] = FLOAT(2),
    [OP_GlslNMin] = FLOAT(2), [OP_GlslNMax] = FLOAT(2), [OP_GlslStep] = FLOAT(2),
    [OP_GlslLdexp] = FLOAT(2), [OP_GlslFClamp] = FLOAT(3), [OP_GlslNClamp] = FLOAT(3),
    [OP_GlslFMix] = FLOAT(3), [OP_GlslSmoothStep] = FLOAT(3), [OP_GlslFma] = FLOAT(3),
    [OP_GlslModfStruct] = {interp_do_float_pair, 1, IR_FLOAT},
    [OP_GlslFrexpStruct] = {interp_do_float_pair, 1, IR_FLOAT},
    [OP_IsNan] = TEST(1), [OP_IsInf] = TEST(1),
    [OP_FOrdEqual] = TEST(2), [OP_FUnordEqual] = TEST(2), [OP_FOrdNotEqual] = TEST(2),
    [OP_FUnordNotEqual] = TEST(2), [OP_FOrdLessThan] = TEST(2), [OP_FUnordLessThan] = TEST(2),
    [OP_FOrdGreaterThan] = TEST(2), [OP_FUnordGreaterThan] = TEST(2),
    [OP_FOrdLessThanEqual] = TEST(2), [OP_FUnordLessThanEqual] = TEST(2),
    [OP_FOrdGreaterThanEqual] = TEST(2), [OP_FUnordGreaterThanEqual] = TEST(2),

    [OP_ConvertFToU] = {interp_do_convert, 1, IR_FLOAT},
    [OP_ConvertFToS] = {interp_do_convert, 1, IR_FLOAT},
    [OP_FConvert] = {interp_do_convert, 1, IR_FLOAT},
    [OP_QuantizeToF16] = {interp_do_convert, 1, IR_FLOAT},
    [OP_ConvertSToF] = {interp_do_convert, 1, IR_INT},
    [OP_ConvertUToF] = {interp_do_convert, 1, IR_INT},
};
/* clang-format on */

static unsigned lane_kind(const ir_type *type)
{
    return type->op == OP_TypeMatrix ? type->element->kind : type->kind;
}

static void decode_by_lanes(decoder *d, lanewise how)
{
    const ir_inst *inst = d->inst;
    interp_op op = decode_lanewise(d, 0, how.num_args);
    decode_require(d, !how.kind || lane_kind(decode_arg(d, 0)->type) == how.kind);
    op.run = how.run;
    /* The widths of the other operands, which may differ from the first one's. */
    for (unsigned i = 0; i < how.num_args; i++) {
        const ir_inst *arg = decode_arg(d, i);
        op.number |= (uint64_t)decode_format(d, arg->type).width << 8 * i;
        /* A comparison has no precision of its own. */
        if (how.run == interp_do_float_test && interp_relaxes(d->program) &&
            d->program->how.has_bounds && op.from.width == 32 && (arg->flags & IR_RELAXED))
            op.from.mode |= REAL_RELAXED;
    }
    if (inst->op == OP_GlslFrexpStruct)
        op.number = ir_member_type(d->m, inst->type, inst->type->count - 1)->bits;
    if (how.num_args < 2)
        op.args[1] = op.args[0];
    decode_emit(d, op);
}

/* Modf and Frexp store their second result. */
static void decode_with_pointer(decoder *d)
{
    interp_op op = decode_lanewise(d, 0, 1);
    const ir_inst *pointer = decode_arg(d, 1);
    decode_require(d, pointer->type->op == OP_TypePointer && pointer->type->element->lanes);
    uint32_t result = op.dst;
    op.run = interp_do_float_pair;
    op.code = d->inst->op == OP_GlslModf ? OP_GlslModfStruct : OP_GlslFrexpStruct;
    op.number = pointer->type->element->bits;
    op.dst = decode_new_cells(d, 2 * op.count);
    decode_emit(d, op);
    decode_move(d, result, op.dst, op.count);
    decode_store(d, pointer, op.dst + op.count, op.count);
}

/* An operation on whole operands. `number` is the count of the first one's cells. */
static interp_op decode_whole(decoder *d, interp_handler *run)
{
    const ir_type *first = decode_arg(d, 0)->type;
    interp_op op = {.run = run,
                    .count = decode_size(d, d->inst->type),
                    .number = decode_size(d, first),
                    .format = decode_format(d, d->inst->type),
                    .from = decode_format(d, first)};
    decode_require(d, op.count <= IR_MAX_LANES && op.number <= IR_MAX_LANES);
    for (unsigned i = 0; i < d->inst->num_args && i < UTIL_COUNT(op.args); i++)
        op.args[i] = decode_operand(d, i, 1);
    op.dst = decode_result(d);
    d->cost += op.number;
    return op;
}

/* Each product is that of a matrix with `number` columns and one with args[2] rows. */
static void decode_product(decoder *d)
{
    interp_op op = decode_whole(d, interp_do_matrix_product);
    const ir_type *left = decode_arg(d, 0)->type;
    bool is_column = d->inst->op == OP_OuterProduct;
    op.number = is_column ? 1 : left->count;
    op.args[2] = is_column ? left->count : left->op == OP_TypeMatrix ? left->element->count : 1;
    decode_require(d, op.number && op.args[2] && op.number * op.args[2] <= IR_MAX_LANES &&
                          op.count % op.args[2] == 0 &&
                          op.count / op.args[2] * op.number <= IR_MAX_LANES);
    d->cost += op.count * op.number / 2;
    decode_emit(d, op);
}

static void decode_select(decoder *d)
{
    interp_op op = decode_lanewise(d, 0, 3);
    op.run = interp_do_select;
    op.args[3] = decode_new_sides(d);
    op.number = lane_kind(d->inst->type);
    decode_emit(d, op);
}

static void decode_bitcast(decoder *d)
{
    interp_op op = decode_whole(d, interp_do_bitcast);
    decode_require(d, op.count * op.format.width == op.number * op.from.width);
    if (op.count == op.number)
        decode_move(d, op.dst, op.args[0], op.count);
    else
        decode_emit(d, op);
}

/* The products are of 16-bit floats, and the sum is the result's type. */
static void decode_mixed_dot(decoder *d)
{
    interp_op op = decode_whole(d, interp_do_geometry);
    decode_require(d, decode_arg(d, 0)->type->kind == IR_FLOAT);
    decode_emit(d, op);
}

static interp_handler *whole_handler(spv_op op)
{
    if (op >= OP_GlslLength && op <= OP_GlslRefract)
        return interp_do_geometry;
    if (op >= OP_GlslPackSnorm4x8 && op <= OP_GlslPackHalf2x16)
        return interp_do_pack;
    if (op >= OP_GlslUnpackSnorm2x16 && op <= OP_GlslUnpackUnorm4x8)
        return interp_do_unpack;
    if (op >= OP_SDot && op <= OP_SUDotAccSat)
        return interp_do_integer_dot;
    if (op == OP_GlslDeterminant || op == OP_GlslMatrixInverse)
        return interp_do_matrix_inverse;
    return op == OP_Any || op == OP_All ? interp_do_any_all : NULL;
}

bool decode_arithmetic(decoder *d)
{
    spv_op op = d->inst->op;
    if (lanewise_ops[op].run) {
        decode_by_lanes(d, lanewise_ops[op]);
        return true;
    }
    switch (op) {
    case OP_Select: decode_select(d); return true;
    case OP_GlslModf:
    case OP_GlslFrexp: decode_with_pointer(d); return true;
    case OP_Dot:
    case OP_OuterProduct:
    case OP_MatrixTimesMatrix:
    case OP_MatrixTimesVector:
    case OP_VectorTimesMatrix: decode_product(d); return true;
    case OP_Bitcast:
    case OP_GlslPackDouble2x32:
    case OP_GlslUnpackDouble2x32: decode_bitcast(d); return true;
    case OP_FDot2MixAcc32VALVE: decode_mixed_dot(d); return true;
    default:
        if (whole_handler(op))
            decode_emit(d, decode_whole(d, whole_handler(op)));
        return whole_handler(op);
    }
}

/* The cells, within a composite, of the part that the instruction's literals name. */
static interp_place literal_part(const decoder *d, const ir_type *type)
{
    interp_place place = {.type = type, .layout = LAYOUT_CELLS};
    for (unsigned i = 0; i < d->inst->num_lits; i++) {
        uint32_t index = ir_lits(d->inst)[i];
        decode_require(d, index < interp_shape_of(d->shapes, place.type)->count);
        place = interp_part(d->shapes, &place, index);
    }
    return place;
}

static void decode_construct(decoder *d, uint32_t dst, uint32_t size)
{
    bool repeats = d->inst->op == OP_CompositeConstructReplicateEXT;
    for (uint32_t at = 0, i = 0; at < size && (repeats || i < d->inst->num_args); i++) {
        unsigned arg = repeats ? 0 : i;
        uint32_t count = decode_size(d, decode_arg(d, arg)->type);
        decode_require(d, count <= size - at);
        decode_move(d, dst + at, decode_operand(d, arg, count), count);
        at += count;
    }
}

static void decode_shuffle(decoder *d, uint32_t dst, uint32_t size)
{
    uint32_t split = decode_size(d, decode_arg(d, 0)->type);
    decode_require(d, d->inst->num_lits == size);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t lane = ir_lits(d->inst)[i], arg = lane >= split, within = lane - arg * split;
        decode_move(d, dst + i,
                    lane == SPV_UNDEFINED_LANE ? 0 : decode_operand(d, arg, within + 1) + within,
                    1);
    }
}

static void decode_transpose(decoder *d, uint32_t dst, uint32_t size)
{
    uint32_t source = decode_operand(d, 0, size), columns = d->inst->type->count;
    decode_require(d, d->inst->type->op == OP_TypeMatrix);
    for (uint32_t i = 0, rows = size / columns; i < size; i++)
        decode_move(d, dst + i, source + i % rows * columns + i / rows, 1);
}

static void decode_dynamic_lane(decoder *d)
{
    bool inserts = d->inst->op == OP_VectorInsertDynamic;
    interp_op op = decode_whole(d, inserts ? interp_do_insert_lane : interp_do_extract_lane);
    op.from = decode_format(d, decode_arg(d, inserts ? 2 : 1)->type);
    decode_emit(d, op);
}

bool decode_composite(decoder *d)
{
    spv_op op = d->inst->op;
    switch (op) {
    case OP_CompositeExtract:
    case OP_CompositeInsert:
    case OP_CompositeConstruct:
    case OP_CompositeConstructReplicateEXT:
    case OP_VectorShuffle:
    case OP_Transpose:
    case OP_CopyObject:
    case OP_CopyLogical:
    case OP_ExpectKHR:
    case OP_Image:
    case OP_SampledImage:
    case OP_Undef: break;
    case OP_VectorExtractDynamic:
    case OP_VectorInsertDynamic: decode_dynamic_lane(d); return true;
    default: return false;
    }
    if (op == OP_CompositeInsert)
        decode_reuse_operand(d, 1);
    uint32_t dst = decode_result(d), size = decode_size(d, d->inst->type);
    if (op == OP_CompositeExtract) {
        uint32_t at = literal_part(d, decode_arg(d, 0)->type).offset;
        decode_move(d, dst, decode_operand(d, 0, at + size) + at, size);
    } else if (op == OP_CompositeInsert) {
        interp_place part = literal_part(d, d->inst->type);
        uint32_t count = decode_size(d, part.type);
        decode_move(d, dst, decode_operand(d, 1, size), size);
        decode_move(d, dst + part.offset, decode_operand(d, 0, count), count);
    } else if (op == OP_VectorShuffle) {
        decode_shuffle(d, dst, size);
    } else if (op == OP_Transpose) {
        decode_transpose(d, dst, size);
    } else if (op == OP_Undef) {
        decode_emit(d, (interp_op){.run = interp_do_undefine, .dst = dst, .count = size});
    } else if (op == OP_CompositeConstruct || op == OP_CompositeConstructReplicateEXT ||
               op == OP_SampledImage) {
        decode_construct(d, dst, size);
    } else {
        decode_move(d, dst, decode_operand(d, 0, size), size);
    }
    return true;
}
