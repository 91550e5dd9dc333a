/* Which 16-bit phis should share a register, on a GPU whose instructions work on both halves. They
 * should if the same steps make both, from operands that share registers too. */
#include "lower/needs.h"

#define DEPTH 3 /* of the operands that are compared */

static bool is_fixed(lower_src x)
{
    return x.def->op == LOWER_CONST || x.def->op == LOWER_UNDEF;
}

static bool has_two_lanes(const lower_inst *inst)
{
    static const uint8_t ops[] = {LOWER_FADD,  LOWER_FMUL,   LOWER_FMIN,        LOWER_FMAX,
                                  LOWER_FNEG,  LOWER_FABS,   LOWER_FSAT,        LOWER_FFLOOR,
                                  LOWER_FCEIL, LOWER_FTRUNC, LOWER_FROUND_EVEN, LOWER_IADD,
                                  LOWER_ISUB,  LOWER_IMUL,   LOWER_IABS,        LOWER_SELECT};
    return inst->bits == 16 && memchr(ops, inst->op, sizeof ops);
}

static bool are_alike(lower_src x, lower_src y, unsigned depth)
{
    if (is_fixed(x) || is_fixed(y))
        return is_fixed(x) && is_fixed(y);
    if (x.def == y.def)
        return x.swizzle[0] / 2 == y.swizzle[0] / 2;
    if (x.def->op != y.def->op || x.def->block != y.def->block || x.def->bits != 16)
        return false;
    if (!has_two_lanes(x.def))
        return x.def->op == LOWER_F2F || x.def->op == LOWER_PHI;
    for (unsigned i = 0; depth && i < x.def->num_srcs; i++) {
        if (!are_alike(x.def->src[i], y.def->src[i], depth - 1))
            return false;
    }
    return true;
}

bool lower_are_twins(const lower_inst *a, const lower_inst *b)
{
    if (a->bits != 16 || b->bits != 16)
        return false;
    const lower_block *block = a->block;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        /* Packing once, on the way into a loop, is worth it. */
        if (block->preds.data[i]->loop_depth >= block->loop_depth &&
            !are_alike(a->src[i], b->src[i], DEPTH))
            return false;
    }
    return true;
}
