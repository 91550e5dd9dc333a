/* Subgroup operations, where each invocation is a subgroup of its own. */
#include "lower/translate.h"

lower_src lower_subgroup_identity(lower_translator *t, spv_op op)
{
    const ir_type *type = t->inst->type;
    unsigned bits = lower_word_bits(type);
    if (type->bits == 64)
        lower_refuse(t, "exclusive scans of 64-bit integers");
    uint32_t all = lower_all_ones(type->bits);
    switch (op) {
    case OP_GroupNonUniformIMul: return lower_int(t->b, bits, 1);
    case OP_GroupNonUniformFMul: return lower_float(t->b, bits, 1);
    case OP_GroupNonUniformFMin: return lower_float(t->b, bits, (double)__builtin_inff());
    case OP_GroupNonUniformFMax: return lower_float(t->b, bits, -(double)__builtin_inff());
    case OP_GroupNonUniformSMin: return lower_int(t->b, bits, all / 2);
    case OP_GroupNonUniformSMax: return lower_int(t->b, bits, all / 2 + 1);
    case OP_GroupNonUniformUMin:
    case OP_GroupNonUniformBitwiseAnd:
    case OP_GroupNonUniformLogicalAnd: return lower_int(t->b, bits, all);
    default: return lower_int(t->b, bits, 0);
    }
}

static bool is_exclusive(const ir_inst *inst)
{
    return inst->num_lits && ir_lits(inst)[0] == SPV_GroupOperation_ExclusiveScan;
}

static lower_src own_bit(lower_translator *t)
{
    return lower_opi(t->b, LOWER_IAND, lower_lane(lower_arg(t, 1), 0), 1);
}

/* Absent if the result is the operand. */
static lower_src translate(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    lower_src zero = lower_int(b, 32, 0);
    switch (op) {
    case OP_GroupNonUniformElect:
    case OP_GroupNonUniformAllEqual: return lower_int(b, 1, 1);
    case OP_GroupNonUniformBallot:
        return lower_gather(b, 4,
                            (lower_src[]){lower_bool_to_int(b, lower_arg(t, 1)), zero, zero, zero});
    case OP_GroupNonUniformInverseBallot:
    case OP_GroupNonUniformBallotBitExtract: return lower_opi(b, LOWER_INE, own_bit(t), 0);
    case OP_GroupNonUniformBallotBitCount: return is_exclusive(t->inst) ? zero : own_bit(t);
    case OP_GroupNonUniformBallotFindLSB:
    case OP_GroupNonUniformBallotFindMSB: return zero;
    default: return is_exclusive(t->inst) ? lower_subgroup_identity(t, op) : LOWER_ABSENT;
    }
}

bool lower_translate_subgroup(lower_translator *t)
{
    spv_op op = t->inst->op;
    if (op < OP_GroupNonUniformElect || op > OP_GroupNonUniformQuadSwap)
        return false;
    if (t->options->subgroup_size > 1) {
        lower_translate_wave(t);
        return true;
    }
    if (op >= OP_GroupNonUniformQuadBroadcast)
        lower_refuse(t, "quad operations");
    if (t->options->subgroup_size != 1)
        lower_refuse(t, "subgroup operations");
    lower_src result = translate(t, op);
    if (result.def)
        lower_set_result(t, result);
    else
        t->values[t->inst->ref].words = lower_words(t, lower_ir_arg(t, 1));
    return true;
}
