#include "rules/ops.h"

_Static_assert(RULES_FIRST_LOWERED <= RULES_MIRRORED, "an operation and its flag share a byte");

const rules_op_info rules_ops[RULES_OPTION + 1] = {
#define X(id, name, signature, opcode, flags)                                                      \
    [RULES_##id] = {name, signature, sizeof(signature) - 2, flags, OP_##opcode},
    RULES_OPS(X) RULES_LOWERED_OPS(X) RULES_FUNCTIONS(X)
#undef X
};

const uint8_t rules_op_of[OP_COUNT] = {[OP_VectorTimesScalar] = RULES_FMUL,
                                       [OP_LogicalNot] = RULES_INOT,
                                       [OP_LogicalAnd] = RULES_IAND,
                                       [OP_LogicalOr] = RULES_IOR,
                                       [OP_LogicalEqual] = RULES_IEQ,
                                       [OP_LogicalNotEqual] = RULES_INE,
                                       [OP_SGreaterThan] = RULES_ILT | RULES_MIRRORED,
                                       [OP_SLessThanEqual] = RULES_IGE | RULES_MIRRORED,
                                       [OP_UGreaterThan] = RULES_ULT | RULES_MIRRORED,
                                       [OP_ULessThanEqual] = RULES_UGE | RULES_MIRRORED,
                                       [OP_FOrdGreaterThan] = RULES_FLT | RULES_MIRRORED,
                                       [OP_FOrdLessThanEqual] = RULES_FGE | RULES_MIRRORED,
                                       [OP_FUnordGreaterThan] = RULES_FLTU | RULES_MIRRORED,
                                       [OP_FUnordLessThanEqual] = RULES_FGEU | RULES_MIRRORED,
#define X(id, name, signature, opcode, flags)                                                      \
    [OP_##opcode] = OP_##opcode != OP_Nop ? RULES_##id : 0,
                                       RULES_OPS(X)
#undef X
};

spv_op rules_opcode(rules_op op, bool on_bools)
{
    switch (op) {
    case RULES_AS_FLOAT: return OP_Bitcast;
    case RULES_INOT: return on_bools ? OP_LogicalNot : OP_Not;
    case RULES_IAND: return on_bools ? OP_LogicalAnd : OP_BitwiseAnd;
    case RULES_IOR: return on_bools ? OP_LogicalOr : OP_BitwiseOr;
    case RULES_IXOR: return on_bools ? OP_LogicalNotEqual : OP_BitwiseXor;
    case RULES_IEQ: return on_bools ? OP_LogicalEqual : OP_IEqual;
    case RULES_INE: return on_bools ? OP_LogicalNotEqual : OP_INotEqual;
    default: return rules_ops[op].opcode;
    }
}
