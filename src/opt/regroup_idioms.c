/* Recognizes the ways in which authors rely on the rounding or the range of a float. */
#include "opt/regroup.h"

/* As a float's exponent field: the addends that are no way to round or to keep a divisor from zero,
 * and the factors that are no way to avoid an overflow. */
#define LEAST_ADDEND (127 - 10)
#define GREATEST_ADDEND (127 + 9)
#define LEAST_FACTOR (127 - 24)
#define GREATEST_FACTOR (127 + 24)

#define MAX_STEPS 4 /* that are taken back from one value */

static bool is_constant_outside(const ir_module *m, const ir_inst *value, unsigned least,
                                unsigned greatest)
{
    uint64_t lanes[IR_MAX_LANES];
    if (value->block || value->type->bits != 32)
        return false;
    if (value->op == OP_Constant)
        lanes[0] = value->words[0];
    else if (!ir_const_lanes(m, value, lanes))
        return false;
    for (unsigned i = 0; i < value->type->lanes; i++) {
        unsigned exponent = lanes[i] >> 23 & 0xff;
        if ((lanes[i] & INT32_MAX) && (exponent < least || exponent > greatest))
            return true;
    }
    return false;
}

const ir_inst *regroup_source(const ir_module *m, const ir_inst *value)
{
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        if (value->op != OP_CompositeExtract && value->op != OP_VectorShuffle &&
            value->op != OP_CompositeConstruct && value->op != OP_FNegate)
            break;
        value = ir_arg(m, value, 0);
    }
    return value;
}

/* fma(a, b, -p) is how the rounding error of p = a * b is recovered. */
static bool may_recover_error(const ir_module *m, const ir_inst *fma)
{
    const ir_inst *addend = ir_arg(m, fma, 2);
    if (addend->op == OP_FNegate)
        addend = ir_arg(m, addend, 0);
    return addend->op == OP_FMul && (addend->uses > 1 || addend->words[0] == fma->words[0] ||
                                     addend->words[0] == fma->words[1]);
}

static bool is_product(const ir_inst *value)
{
    return value->op == OP_FMul || value->op == OP_VectorTimesScalar || value->op == OP_GlslFma;
}

/* With t = x * 4097, t - (t - x) and t + (x - t) are the high half of x. And x less its masked bits
 * is the low one. */
static bool splits_float(const ir_module *m, const ir_inst *sum, const ir_inst *a, const ir_inst *b)
{
    if (sum->op == OP_FAdd)
        return (b->op == OP_FSub && is_product(a) && ir_arg(m, b, 1) == a) ||
               (a->op == OP_FSub && is_product(b) && ir_arg(m, a, 1) == b);
    if (b->op == OP_FSub)
        return is_product(a) && ir_arg(m, b, 0) == a;
    return b->op == OP_Bitcast && ir_arg(m, b, 0)->op == OP_BitwiseAnd;
}

regroup_idiom regroup_idiom_of_sum(const ir_module *m, const ir_inst *sum)
{
    bool is_fma = sum->op == OP_GlslFma;
    const ir_inst *a = ir_arg(m, sum, is_fma ? 2 : 0), *b = ir_arg(m, sum, is_fma ? 2 : 1);
    const ir_inst *constant = a->block ? b : a;
    if (!constant->block && is_constant_outside(m, constant, LEAST_ADDEND, GREATEST_ADDEND))
        return is_constant_outside(m, constant, 0, GREATEST_ADDEND) ? IDIOM_ROUNDS : IDIOM_NUDGES;
    if (is_fma)
        return may_recover_error(m, sum) ? IDIOM_ROUNDS : IDIOM_NONE;
    return splits_float(m, sum, a, b) ? IDIOM_SPLITS : IDIOM_NONE;
}

static bool is_largest_lane(const ir_module *m, const ir_inst *value)
{
    value = regroup_source(m, value);
    return (value->op == OP_GlslFMax || value->op == OP_GlslNMax) && ir_arg(m, value, 0)->block &&
           ir_arg(m, value, 1)->block;
}

bool regroup_keeps_in_range(const ir_module *m, const ir_inst *inst, const ir_inst *operand)
{
    if (!operand->block)
        return is_constant_outside(m, operand, LEAST_FACTOR, GREATEST_FACTOR);
    const ir_inst *source = operand->op == OP_CompositeConstruct ? ir_arg(m, operand, 0) : operand;
    if (source->block && (source->mark & REGROUP_EXTREME))
        return true;
    return inst->op == OP_FDiv && is_largest_lane(m, ir_arg(m, inst, 1));
}

ir_inst *regroup_cosine_in(const ir_module *m, ir_inst *value)
{
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        switch (value->op) {
        case OP_Dot: return value;
        case OP_FMul:
            if (value->words[0] != value->words[1])
                return NULL;
            /* fall through */
        case OP_FNegate:
        case OP_GlslFAbs:
        case OP_GlslFClamp:
        case OP_GlslNClamp: value = ir_arg(m, value, 0); break;
        case OP_GlslFMin:
        case OP_GlslFMax:
        case OP_GlslNMin:
        case OP_GlslNMax: value = ir_arg(m, value, !ir_arg(m, value, 0)->block); break;
        default: return NULL;
        }
    }
    return NULL;
}

bool regroup_is_whole(const ir_module *m, const ir_inst *value)
{
    spv_op op = regroup_source(m, value)->op;
    return op == OP_GlslRound || op == OP_GlslRoundEven || op == OP_GlslTrunc ||
           op == OP_GlslFloor || op == OP_GlslCeil;
}
