#include "arith/ops.h"

_Static_assert(ARITH_FIRST_LOWERED <= ARITH_MIRRORED, "an operation and its flag share a byte");

const arith_op_info arith_ops[ARITH_OPTION + 1] = {
#define X(id, name, signature, opcode, flags)                                                      \
    [ARITH_##id] = {name, signature, sizeof(signature) - 2, OP_##opcode, flags},
#define LOWERED(id, name, signature, opcode, flags)                                                \
    X(id, name, signature, opcode, (flags) | ARITH_LOWERED)
#define FUNCTION(id, name, signature, opcode, flags)                                               \
    X(id, name, signature, opcode, (flags) | ARITH_FUNCTION)
#define VECTOR(id, name, signature, opcode, flags, lanes)                                          \
    X(id, name, signature, opcode, (flags) | ARITH_VECTOR)
    ARITH_OPS(X) ARITH_LOWERED_OPS(LOWERED) ARITH_FUNCTIONS(FUNCTION) ARITH_VECTOR_OPS(VECTOR)
#undef X
};

const uint8_t arith_op_of[OP_COUNT] = {[OP_VectorTimesScalar] = ARITH_FMUL,
                                       [OP_LogicalNot] = ARITH_INOT,
                                       [OP_LogicalAnd] = ARITH_IAND,
                                       [OP_LogicalOr] = ARITH_IOR,
                                       [OP_LogicalEqual] = ARITH_IEQ,
                                       [OP_LogicalNotEqual] = ARITH_INE,
                                       [OP_SGreaterThan] = ARITH_ILT | ARITH_MIRRORED,
                                       [OP_SLessThanEqual] = ARITH_IGE | ARITH_MIRRORED,
                                       [OP_UGreaterThan] = ARITH_ULT | ARITH_MIRRORED,
                                       [OP_ULessThanEqual] = ARITH_UGE | ARITH_MIRRORED,
                                       [OP_FOrdGreaterThan] = ARITH_FLT | ARITH_MIRRORED,
                                       [OP_FOrdLessThanEqual] = ARITH_FGE | ARITH_MIRRORED,
                                       [OP_FUnordGreaterThan] = ARITH_FLTU | ARITH_MIRRORED,
                                       [OP_FUnordLessThanEqual] = ARITH_FGEU | ARITH_MIRRORED,
#define X(id, name, signature, opcode, flags)                                                      \
    [OP_##opcode] = OP_##opcode != OP_Nop ? ARITH_##id : 0,
                                       ARITH_OPS(X)
#undef X
};

spv_op arith_opcode(arith_op op, bool on_bools)
{
    switch (op) {
    case ARITH_AS_FLOAT: return OP_Bitcast;
    case ARITH_INOT: return on_bools ? OP_LogicalNot : OP_Not;
    case ARITH_IAND: return on_bools ? OP_LogicalAnd : OP_BitwiseAnd;
    case ARITH_IOR: return on_bools ? OP_LogicalOr : OP_BitwiseOr;
    case ARITH_IXOR: return on_bools ? OP_LogicalNotEqual : OP_BitwiseXor;
    case ARITH_IEQ: return on_bools ? OP_LogicalEqual : OP_IEqual;
    case ARITH_INE: return on_bools ? OP_LogicalNotEqual : OP_INotEqual;
    default: return arith_ops[op].opcode;
    }
}
