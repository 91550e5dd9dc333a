/* Arithmetic. The sequences for products, bit counts and bools are those of Mesa's output. */
#include "adreno/select.h"

/* Operations that are one instruction. */
static const uint8_t direct[LOWER_OP_COUNT] = {
    [LOWER_FADD] = A6XX_ADD_F,   [LOWER_FMUL] = A6XX_MUL_F,     [LOWER_FMIN] = A6XX_MIN_F,
    [LOWER_FMAX] = A6XX_MAX_F,   [LOWER_FSIGN] = A6XX_SIGN_F,   [LOWER_FFLOOR] = A6XX_FLOOR_F,
    [LOWER_FCEIL] = A6XX_CEIL_F, [LOWER_FTRUNC] = A6XX_TRUNC_F, [LOWER_FROUND_EVEN] = A6XX_RNDNE_F,
    [LOWER_FRCP] = A6XX_RCP,     [LOWER_FRSQ] = A6XX_RSQ,       [LOWER_FSQRT] = A6XX_SQRT,
    [LOWER_FEXP2] = A6XX_EXP2,   [LOWER_FLOG2] = A6XX_LOG2,     [LOWER_FSIN] = A6XX_SIN,
    [LOWER_FCOS] = A6XX_COS,     [LOWER_IADD] = A6XX_ADD_U,     [LOWER_ISUB] = A6XX_SUB_U,
    [LOWER_IMUL] = A6XX_MUL_S24, [LOWER_IMUL24] = A6XX_MUL_S24, [LOWER_IMIN] = A6XX_MIN_S,
    [LOWER_IMAX] = A6XX_MAX_S,   [LOWER_UMIN] = A6XX_MIN_U,     [LOWER_UMAX] = A6XX_MAX_U,
    [LOWER_ISHL] = A6XX_SHL_B,   [LOWER_ISHR] = A6XX_ASHR_B,    [LOWER_USHR] = A6XX_SHR_B,
    [LOWER_IAND] = A6XX_AND_B,   [LOWER_IOR] = A6XX_OR_B,       [LOWER_IXOR] = A6XX_XOR_B,
    [LOWER_INOT] = A6XX_NOT_B,   [LOWER_CLZ] = A6XX_CLZ_B,      [LOWER_BIT_REVERSE] = A6XX_BFREV_B,
    [LOWER_FEQ] = A6XX_CMPS_F,   [LOWER_FNE] = A6XX_CMPS_F,     [LOWER_FLT] = A6XX_CMPS_F,
    [LOWER_FGE] = A6XX_CMPS_F,   [LOWER_IEQ] = A6XX_CMPS_S,     [LOWER_INE] = A6XX_CMPS_S,
    [LOWER_ILT] = A6XX_CMPS_S,   [LOWER_IGE] = A6XX_CMPS_S,     [LOWER_ULT] = A6XX_CMPS_U,
    [LOWER_UGE] = A6XX_CMPS_U,
};

static const uint8_t conditions[LOWER_OP_COUNT] = {
    [LOWER_FEQ] = A6XX_EQ, [LOWER_FNE] = A6XX_NE, [LOWER_FLT] = A6XX_LT, [LOWER_FGE] = A6XX_GE,
    [LOWER_IEQ] = A6XX_EQ, [LOWER_INE] = A6XX_NE, [LOWER_ILT] = A6XX_LT, [LOWER_IGE] = A6XX_GE,
    [LOWER_ULT] = A6XX_LT, [LOWER_UGE] = A6XX_GE,
};

static bool is_constant(lower_src src, uint32_t bits)
{
    return lower_is_const(src) && lower_const_lane(src, 0) == bits;
}

static a6xx_operand operand_for(a6xx_selector *sel, a6xx_op op, lower_src src)
{
    a6xx_operand operand = a6xx_float_source(sel, src, 0);
    return a6xx_is(op, A6XX_IS_FLOAT) && operand.kind != A6XX_NONE ? operand
                                                                   : a6xx_source(sel, src);
}

a6xx_operand a6xx_compare(a6xx_shader *s, a6xx_op op, a6xx_condition condition, a6xx_operand a,
                          a6xx_operand b, bool half_result)
{
    const a6xx_operand srcs[] = {a, b};
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, op, 2, srcs));
    a6xx_inst_of(node)->mode = condition;
    return a6xx_define(s, node, 1, half_result);
}

static a6xx_operand select_direct(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_op op = direct[inst->op];
    assert(op != A6XX_NOP);
    a6xx_operand a = operand_for(sel, op, inst->src[0]);
    a6xx_operand b = inst->num_srcs > 1 ? operand_for(sel, op, inst->src[1]) : A6XX_NOTHING;
    if (lower_is(inst, LOWER_COMPARES))
        return a6xx_compare(sel->s, op, conditions[inst->op], a, b, true);
    if (inst->bits == 16 && a6xx_is(op, A6XX_HALF_TWIN))
        op += A6XX_HRSQ - A6XX_RSQ;
    return a6xx_alu(sel->s, op, a, b, A6XX_NOTHING);
}

a6xx_operand a6xx_predicate(a6xx_selector *sel, lower_src condition, unsigned component)
{
    a6xx_operand predicate = a6xx_operand_of(A6XX_REGISTER, A6XX_P0 + component, false), result;
    bool inverted = false;
    for (; condition.def && condition.def->op == LOWER_INOT; inverted = !inverted)
        condition = condition.def->src[0];
    const lower_inst *def = condition.def;
    bool in_preamble = def && (def->flags & LOWER_PER_DRAW);
    if (def && !in_preamble &&
        (lower_is(def, LOWER_COMPARES) || def->op == LOWER_IAND || def->op == LOWER_IOR) &&
        a6xx_may_fuse(sel)) {
        result = select_direct(sel, def);
    } else {
        a6xx_operand value = def ? a6xx_source(sel, condition) : a6xx_immediate(1, true);
        result = a6xx_compare(sel->s, A6XX_CMPS_S, A6XX_NE, value, a6xx_immediate(0, true), true);
    }
    a6xx_def_of(sel->s, result)->dst = predicate;
    predicate.flags = inverted ? A6XX_NEG : 0;
    return predicate;
}

/* Whether `inner` can be done as part of `outer` without being done more often than it was. */
static bool can_absorb(const lower_inst *outer, const lower_inst *inner)
{
    return inner->block && inner->block->loop == outer->block->loop &&
           (inner->flags & LOWER_PER_DRAW) <= (outer->flags & LOWER_PER_DRAW);
}

/* The product that an operand of a sum is, or is the negation of; or NULL. */
static const lower_inst *product_in(const lower_inst *sum, unsigned source)
{
    const lower_inst *def = sum->src[source].def;
    if (sum->op == LOWER_FADD && def->op == LOWER_FNEG)
        def = def->src[0].def;
    bool matches = def->op == (sum->op == LOWER_FADD ? LOWER_FMUL : LOWER_IMUL24);
    return matches && can_absorb(sum, def) ? def : NULL;
}

static void note_adding_use(a6xx_selector *sel, const lower_inst *sum, unsigned source)
{
    const lower_inst *product = product_in(sum, source), *def = sum->src[source].def;
    /* A negation is one use of the product, and counts once all of its own uses are sums. */
    if (product && (def == product || ++sel->adding_uses[def->index] == def->uses))
        sel->adding_uses[product->index]++;
}

void a6xx_count_adding_uses(a6xx_selector *sel)
{
    sel->adding_uses = UTIL_NEW(sel->s->arena, uint32_t, sel->s->source->num_values);
    IR_FOR_EACH(lower_block, block, sel->s->source->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            for (unsigned i = 0; i < 2 && (inst->op == LOWER_FADD || inst->op == LOWER_IADD); i++)
                note_adding_use(sel, inst, i);
        }
    }
}

/* How much is gained by doing this operand's product in a mad; 0 if nothing. Of two products the
 * later is the better, as the addend is wanted sooner. */
static uint64_t fusion_rank(a6xx_selector *sel, const lower_inst *sum, unsigned source)
{
    const lower_inst *product = product_in(sum, source);
    if (!product || sel->adding_uses[product->index] != product->uses)
        return 0;
    const lower_src operands[] = {product->src[0], product->src[1], sum->src[!source]};
    unsigned absolutes = 0;
    for (unsigned i = 0; i < 3; i++)
        absolutes += (a6xx_float_source(sel, operands[i], 0).flags & A6XX_ABS) != 0;
    return absolutes ? 0 : (uint64_t)(product->uses == 1) << 32 | (product->index + 1);
}

/* mad rounds its product, so it equals a mul and an add bit for bit (ir3_compiler_nir.c). */
static a6xx_operand select_mad(a6xx_selector *sel, const lower_inst *sum)
{
    uint64_t ranks[] = {fusion_rank(sel, sum, 0), fusion_rank(sel, sum, 1)};
    if ((!ranks[0] && !ranks[1]) || !a6xx_may_fuse(sel))
        return A6XX_NOTHING;
    unsigned source = ranks[1] > ranks[0];
    const lower_inst *product = product_in(sum, source);
    a6xx_op op = sum->op == LOWER_IADD ? A6XX_MAD_S24
                 : sum->bits == 16     ? A6XX_MAD_F16
                                       : A6XX_MAD_F32;
    a6xx_operand a = operand_for(sel, op, product->src[0]),
                 b = operand_for(sel, op, product->src[1]);
    a.flags ^= product != sum->src[source].def ? A6XX_NEG : 0;
    return a6xx_alu(sel->s, op, a, b, operand_for(sel, op, sum->src[!source]));
}

static uint32_t ones_of(lower_src src)
{
    return lower_is_const(src) ? lower_const_lane(src, 0) : src.def->ones;
}

static bool fits_shift3(lower_src src)
{
    if (lower_is_const(src))
        return lower_const_lane(src, 0) < 512;
    return !(src.def->flags & LOWER_PER_DRAW);
}

/* A shift or an and, followed by an and, an or, or a sum that cannot carry. */
static a6xx_operand select_shift3(a6xx_selector *sel, const lower_inst *inst)
{
    bool masks = inst->op == LOWER_IAND;
    if (!masks && inst->op != LOWER_IOR && (ones_of(inst->src[0]) & ones_of(inst->src[1])))
        return A6XX_NOTHING;
    for (unsigned i = 0; i < 2; i++) {
        const lower_inst *inner = inst->src[i].def;
        a6xx_op op = inner->op == LOWER_ISHL             ? (masks ? A6XX_SHLM : A6XX_SHLG)
                     : inner->op == LOWER_USHR           ? (masks ? A6XX_SHRM : A6XX_SHRG)
                     : inner->op == LOWER_IAND && !masks ? A6XX_ANDG
                                                         : A6XX_NOP;
        if (op == A6XX_NOP || inner->uses != 1 || !can_absorb(inst, inner) ||
            lower_is_const(inner->src[0]) || !fits_shift3(inner->src[0]) ||
            !fits_shift3(inner->src[1]) || !fits_shift3(inst->src[!i]) || !a6xx_may_fuse(sel))
            continue;
        a6xx_operand amount = a6xx_source(sel, inner->src[1]),
                     value = a6xx_source(sel, inner->src[0]);
        return a6xx_alu(sel->s, op, amount, value, a6xx_source(sel, inst->src[!i]));
    }
    return A6XX_NOTHING;
}

/* A small value shifted and added to is a 24-bit product. */
static a6xx_operand select_scaled_sum(a6xx_selector *sel, const lower_inst *sum)
{
    for (unsigned i = 0; i < 2 && sum->bits == 32; i++) {
        const lower_inst *shift = sum->src[i].def;
        if (shift->op != LOWER_ISHL || shift->uses != 1 || !can_absorb(sum, shift) ||
            !lower_is_const(shift->src[1]) || lower_const_lane(shift->src[1], 0) > 22 ||
            ones_of(shift->src[0]) >> 23 || !a6xx_may_fuse(sel))
            continue;
        a6xx_operand scale = a6xx_immediate(1u << lower_const_lane(shift->src[1], 0), false);
        a6xx_operand value = a6xx_source(sel, shift->src[0]);
        return a6xx_alu(sel->s, A6XX_MAD_S24, scale, value, a6xx_source(sel, sum->src[!i]));
    }
    return A6XX_NOTHING;
}

/* A sum of three, if nothing better has been made of the inner one. */
static a6xx_operand select_triple_sum(a6xx_selector *sel, const lower_inst *sum)
{
    for (unsigned i = 0; i < 2 && sum->bits == 32 && sel->s->gpu->has_sad; i++) {
        const lower_inst *inner = sum->src[i].def;
        if (inner->op != LOWER_IADD || inner->uses != 1 || !can_absorb(sum, inner))
            continue;
        const a6xx_node *def = a6xx_def_of(sel->s, a6xx_source(sel, sum->src[i]));
        if (def && a6xx_inst_of(def)->op == A6XX_ADD_U && a6xx_may_fuse(sel))
            return a6xx_alu(sel->s, A6XX_SAD_S32, def->srcs[0], def->srcs[1],
                            a6xx_source(sel, sum->src[!i]));
    }
    return A6XX_NOTHING;
}

/* "WorkgroupId << n", plus anything. The id is a sum, whose constant part the preamble can shift.
 */
static a6xx_operand select_global_id(a6xx_selector *sel, const lower_inst *sum)
{
    for (unsigned i = 0; i < 2 && sel->s->gpu->has_sad; i++) {
        const lower_inst *shift = sum->src[i].def;
        if (shift->op != LOWER_ISHL || shift->uses != 1 || !lower_is_const(shift->src[1]) ||
            shift->src[0].def->op != LOWER_BUILTIN ||
            shift->src[0].def->io.builtin != SPV_BuiltIn_WorkgroupId || !a6xx_may_fuse(sel))
            continue;
        const a6xx_operand *parts = a6xx_def_of(sel->s, a6xx_source(sel, shift->src[0]))->srcs;
        uint32_t count = lower_const_lane(shift->src[1], 0);
        a6xx_operand own = a6xx_with_constant(sel, A6XX_SHL_B, parts[0], count);
        a6xx_operand base = a6xx_with_constant(sel, A6XX_SHL_B, parts[1], count);
        return a6xx_alu(sel->s, A6XX_SAD_S32, base, own, a6xx_source(sel, sum->src[!i]));
    }
    return A6XX_NOTHING;
}

/* mull.u multiplies the low halves, and madsh.m16 adds a low half times a high one, shifted. */
static a6xx_operand multiply(a6xx_selector *sel, a6xx_operand a, uint32_t a_ones, a6xx_operand b,
                             uint32_t b_ones)
{
    a6xx_operand sum = a6xx_alu(sel->s, A6XX_MULL_U, a, b, A6XX_NOTHING);
    if (a_ones >> 16 && (b_ones & 0xffff))
        sum = a6xx_alu(sel->s, A6XX_MADSH_M16, b, a, sum);
    if (b_ones >> 16 && (a_ones & 0xffff))
        sum = a6xx_alu(sel->s, A6XX_MADSH_M16, a, b, sum);
    return sum;
}

a6xx_operand a6xx_combine(a6xx_selector *sel, lower_op op, a6xx_operand a, a6xx_operand b)
{
    if (op == LOWER_IMUL)
        return multiply(sel, a, UINT32_MAX, b, UINT32_MAX);
    return a6xx_alu(sel->s, direct[op], a, b, A6XX_NOTHING);
}

static a6xx_operand select_product(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand a = a6xx_source(sel, inst->src[0]), b = a6xx_source(sel, inst->src[1]);
    return multiply(sel, a, ones_of(inst->src[0]), b, ones_of(inst->src[1]));
}

static a6xx_operand select_saturate(a6xx_selector *sel, const lower_inst *inst)
{
    const lower_inst *source = inst->src[0].def;
    a6xx_operand value = operand_for(sel, A6XX_MAX_F, inst->src[0]);
    a6xx_node *def = a6xx_def_of(sel->s, value);
    bool is_own_alu = def && a6xx_form_of(direct[source->op]) == A6XX_FORM_ALU2 &&
                      lower_is(source, LOWER_WRITES_FLOAT) && source->uses == 1;
    if (!is_own_alu || !a6xx_may_fuse(sel)) {
        value = a6xx_alu(sel->s, A6XX_MAX_F, value, value, A6XX_NOTHING);
        def = a6xx_def_of(sel->s, value);
    }
    a6xx_inst_of(def)->flags |= A6XX_SAT;
    return value;
}

/* Where sel can, it negates a float itself. */
static a6xx_operand choice_for(a6xx_selector *sel, lower_src src)
{
    a6xx_operand operand = a6xx_float_source(sel, src, 0);
    bool negates = (operand.flags & A6XX_MODIFIERS) == A6XX_NEG && sel->s->gpu->has_select_negation;
    return negates && a6xx_may_fuse(sel) ? operand : a6xx_source(sel, src);
}

/* sel takes a condition of the size of its values, and tests it against zero. */
static a6xx_operand select_select(a6xx_selector *sel, const lower_inst *inst)
{
    lower_src condition = inst->src[0];
    bool half = inst->bits < 32, swapped = false;
    for (; condition.def->op == LOWER_INOT; swapped = !swapped)
        condition = condition.def->src[0];
    if (is_constant(inst->src[2 - swapped], 0)) {
        if (is_constant(inst->src[1 + swapped], 1) && a6xx_may_fuse(sel))
            return half ? a6xx_source(sel, condition)
                        : a6xx_widen(sel, a6xx_source(sel, condition), LOWER_TYPE_UINT);
        if (is_constant(inst->src[1 + swapped], half ? 0x3c00 : 0x3f800000) && a6xx_may_fuse(sel))
            return a6xx_convert(sel->s, A6XX_U16, a6xx_type_for(LOWER_TYPE_FLOAT, half),
                                a6xx_source(sel, condition));
    }
    const lower_inst *test = condition.def;
    if ((test->op == LOWER_IEQ || test->op == LOWER_INE) && is_constant(test->src[1], 0) &&
        (test->src[0].def->bits < 32) == half && a6xx_may_fuse(sel)) {
        swapped ^= test->op == LOWER_IEQ;
        condition = test->src[0];
    }
    a6xx_operand chooser = a6xx_source(sel, condition);
    chooser = half ? chooser : a6xx_widen(sel, chooser, LOWER_TYPE_UINT);
    a6xx_operand if_true = choice_for(sel, inst->src[1 + swapped]);
    a6xx_operand if_false = choice_for(sel, inst->src[2 - swapped]);
    return a6xx_alu(sel->s, half ? A6XX_SEL_B16 : A6XX_SEL_B32, if_true, chooser, if_false);
}

static a6xx_operand select_conversion(a6xx_selector *sel, const lower_inst *inst, lower_type from,
                                      lower_type to)
{
    /* Changing a float's size commutes with its modifiers. */
    a6xx_operand source = from == to && to == LOWER_TYPE_FLOAT
                              ? operand_for(sel, A6XX_ADD_F, inst->src[0])
                              : a6xx_source(sel, inst->src[0]);
    unsigned modifiers = source.flags & A6XX_MODIFIERS;
    source.flags &= A6XX_HALF;
    a6xx_operand result = a6xx_convert(sel->s, a6xx_type_for(from, a6xx_is_half(source)),
                                       a6xx_type_for(to, inst->bits < 32), source);
    bool narrows = from == to && inst->bits == 16;
    if (to == LOWER_TYPE_FLOAT && !(inst->flags & LOWER_ROUND_ZERO) &&
        (from != to || (narrows && (inst->flags & LOWER_ROUND_EVEN))))
        a6xx_inst_of(a6xx_def_of(sel->s, result))->mode = A6XX_TO_EVEN;
    result.flags |= modifiers;
    return result;
}

/* cbits.b counts in 16 bits only. */
static a6xx_operand select_bit_count(a6xx_selector *sel, a6xx_operand value)
{
    a6xx_shader *s = sel->s;
    a6xx_operand counts[2];
    for (unsigned i = 0; i < 2; i++) {
        a6xx_operand part = a6xx_with_constant(sel, A6XX_SHR_B, value, 16 * i);
        part = a6xx_convert(s, A6XX_U32, A6XX_U16, part);
        counts[i] = a6xx_alu(s, A6XX_CBITS_B, part, A6XX_NOTHING, A6XX_NOTHING);
    }
    return a6xx_widen(sel, a6xx_alu(s, A6XX_ADD_U, counts[0], counts[1], A6XX_NOTHING),
                      LOWER_TYPE_UINT);
}

static a6xx_operand with_modifier(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand value = operand_for(sel, A6XX_ADD_F, inst->src[0]);
    value.flags =
        inst->op == LOWER_FNEG ? value.flags ^ A6XX_NEG : (value.flags & ~A6XX_NEG) | A6XX_ABS;
    return value;
}

static a6xx_operand select_absolute(a6xx_selector *sel, a6xx_operand value)
{
    value.flags |= A6XX_ABS;
    return a6xx_alu(sel->s, A6XX_ABSNEG_S, value, A6XX_NOTHING, A6XX_NOTHING);
}

static a6xx_operand select_derivative(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_op op = (inst->flags & LOWER_FINE ? A6XX_DSXPP : A6XX_DSX) + (inst->op == LOWER_DDY);
    a6xx_operand value = a6xx_widen(sel, a6xx_source(sel, inst->src[0]), LOWER_TYPE_FLOAT);
    value = a6xx_derivative(sel, op, value);
    return inst->bits == 32 ? value : a6xx_convert(sel->s, A6XX_F32, A6XX_F16, value);
}

/* A6XX_NONE if the instruction has only its direct form. */
static a6xx_operand select_special(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand result;
    switch (inst->op) {
    case LOWER_FADD: return select_mad(sel, inst);
    case LOWER_IADD:
        result = select_mad(sel, inst);
        result = result.kind ? result : select_global_id(sel, inst);
        result = result.kind ? result : select_shift3(sel, inst);
        result = result.kind ? result : select_scaled_sum(sel, inst);
        return result.kind ? result : select_triple_sum(sel, inst);
    case LOWER_IAND:
    case LOWER_IOR:
    case LOWER_IXOR: return select_shift3(sel, inst);
    case LOWER_IMUL: return inst->bits == 32 ? select_product(sel, inst) : A6XX_NOTHING;
    case LOWER_INOT:
        if (inst->bits != 1)
            return A6XX_NOTHING;
        return a6xx_with_constant(sel, A6XX_XOR_B, a6xx_source(sel, inst->src[0]), 1);
    case LOWER_IABS: return select_absolute(sel, a6xx_source(sel, inst->src[0]));
    case LOWER_BIT_COUNT: return select_bit_count(sel, a6xx_source(sel, inst->src[0]));
    case LOWER_FNEG:
    case LOWER_FABS: return with_modifier(sel, inst);
    case LOWER_FSAT: return select_saturate(sel, inst);
    case LOWER_SELECT: return select_select(sel, inst);
    case LOWER_DDX:
    case LOWER_DDY: return select_derivative(sel, inst);
    case LOWER_F2F: return select_conversion(sel, inst, LOWER_TYPE_FLOAT, LOWER_TYPE_FLOAT);
    case LOWER_I2I: return select_conversion(sel, inst, LOWER_TYPE_INT, LOWER_TYPE_INT);
    case LOWER_U2U: return select_conversion(sel, inst, LOWER_TYPE_UINT, LOWER_TYPE_UINT);
    case LOWER_F2I: return select_conversion(sel, inst, LOWER_TYPE_FLOAT, LOWER_TYPE_INT);
    case LOWER_F2U: return select_conversion(sel, inst, LOWER_TYPE_FLOAT, LOWER_TYPE_UINT);
    case LOWER_I2F: return select_conversion(sel, inst, LOWER_TYPE_INT, LOWER_TYPE_FLOAT);
    case LOWER_U2F: return select_conversion(sel, inst, LOWER_TYPE_UINT, LOWER_TYPE_FLOAT);
    default: return A6XX_NOTHING;
    }
}

a6xx_operand a6xx_select_alu(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand result = select_special(sel, inst);
    return result.kind != A6XX_NONE ? result : select_direct(sel, inst);
}
