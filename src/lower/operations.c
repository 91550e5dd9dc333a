/* Shorthands for building arithmetic, and the operations across lanes. */
#include "lower/build.h"

lower_src lower_op1(lower_builder *b, lower_op op, lower_src x)
{
    return lower_alu(b, op, x.def->bits, &x, NULL);
}

lower_src lower_op2(lower_builder *b, lower_op op, lower_src x, lower_src y)
{
    bool compares = lower_ops[op].traits & LOWER_COMPARES;
    return lower_alu(b, op, compares ? 1 : x.def->bits, (lower_src[]){x, y}, NULL);
}

lower_src lower_opi(lower_builder *b, lower_op op, lower_src x, uint32_t y)
{
    return lower_op2(b, op, x, lower_int(b, x.def->bits, y));
}

lower_src lower_opf(lower_builder *b, lower_op op, lower_src x, double y)
{
    return lower_op2(b, op, x, lower_float(b, x.def->bits, y));
}

lower_src lower_select(lower_builder *b, lower_src condition, lower_src x, lower_src y)
{
    return lower_alu(b, LOWER_SELECT, x.def->bits, (lower_src[]){condition, x, y}, NULL);
}

lower_src lower_convert(lower_builder *b, lower_op op, unsigned bits, lower_src x)
{
    bool only_resizes = op == LOWER_F2F || op == LOWER_I2I || op == LOWER_U2U;
    if (only_resizes && bits == x.def->bits)
        return x;
    return lower_alu(b, op == LOWER_I2I && bits < x.def->bits ? LOWER_U2U : op, bits, &x, NULL);
}

lower_src lower_convert_float(lower_builder *b, unsigned bits, lower_src x, unsigned flags)
{
    uint16_t saved = b->flags;
    b->flags |= flags;
    lower_src result = lower_convert(b, LOWER_F2F, bits, x);
    b->flags = saved;
    return result;
}

lower_src lower_fsub(lower_builder *b, lower_src x, lower_src y)
{
    return lower_op2(b, LOWER_FADD, x, lower_op1(b, LOWER_FNEG, y));
}

lower_src lower_fdiv(lower_builder *b, lower_src x, lower_src y)
{
    return lower_op2(b, LOWER_FMUL, x, lower_op1(b, LOWER_FRCP, y));
}

lower_src lower_ineg(lower_builder *b, lower_src x)
{
    return lower_op2(b, LOWER_ISUB, lower_int(b, x.def->bits, 0), x);
}

/* Leaves out the lanes where a constant zero makes the product zero. */
static void drop_zero_products(lower_builder *b, lower_src *x, lower_src *y)
{
    uint8_t kept[4];
    unsigned count = 0;
    for (unsigned i = 0; i < x->lanes; i++) {
        lower_src left = lower_lane(*x, i), right = lower_lane(*y, i);
        if (!(lower_is_const(left) && !lower_const_lane(left, 0)) &&
            !(lower_is_const(right) && !lower_const_lane(right, 0)))
            kept[count++] = i;
    }
    if (count && count < x->lanes && !(b->flags & LOWER_FLOAT_FLAGS) &&
        opt_permit(b->opt, OPT_LANES)) {
        *x = lower_swizzle(*x, count, kept);
        *y = lower_swizzle(*y, count, kept);
    }
}

unsigned lower_nth_term(const lower_builder *b, unsigned n, unsigned count)
{
    return b->options->scalar && !b->opt->options->float_exact ? count - 1 - n : n;
}

lower_src lower_dot(lower_builder *b, lower_src x, lower_src y)
{
    drop_zero_products(b, &x, &y);
    if (!b->options->scalar && x.lanes > 1) {
        x = lower_resolve(b, x);
        y = lower_resolve(b, y);
        if (!lower_is_const(x) || !lower_is_const(y)) {
            lower_inst *inst = lower_inst_new(b, LOWER_FDOT, x.def->bits, 1);
            inst->flags = b->flags & LOWER_FLOAT_FLAGS;
            inst->src[0] = x;
            inst->src[1] = y;
            return lower_emit(b, inst);
        }
    }
    lower_src sum = LOWER_ABSENT;
    for (unsigned i = 0; i < x.lanes; i++) {
        unsigned at = lower_nth_term(b, i, x.lanes);
        lower_src term = lower_op2(b, LOWER_FMUL, lower_lane(x, at), lower_lane(y, at));
        sum = i ? lower_op2(b, LOWER_FADD, sum, term) : term;
    }
    return sum;
}

lower_src lower_reduce(lower_builder *b, lower_op op, lower_src x)
{
    x = lower_resolve(b, x);
    if (!b->options->scalar && !lower_is_splat(x) && x.def->op != LOWER_VEC && !lower_is_const(x)) {
        lower_inst *inst = lower_inst_new(b, op, 1, 1);
        inst->src[0] = x;
        return lower_emit(b, inst);
    }
    lower_src result = lower_lane(x, 0);
    for (unsigned i = 1; i < x.lanes; i++)
        result = lower_op2(b, op == LOWER_ANY ? LOWER_IOR : LOWER_IAND, result, lower_lane(x, i));
    return result;
}
