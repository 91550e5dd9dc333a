/* Arithmetic, and what one instruction can take on of the one before. */
#include "valhall/select.h"

/* Operations that are one instruction, with its signedness and its condition or rounding. */
static const uint8_t direct[LOWER_OP_COUNT][3] = {
    /* clang-format off */
    [LOWER_FADD] = {VALHALL_FADD}, [LOWER_FMUL] = {VALHALL_FMA},
    [LOWER_FMIN] = {VALHALL_FMIN}, [LOWER_FMAX] = {VALHALL_FMAX},
    [LOWER_FRCP] = {VALHALL_FRCP}, [LOWER_FRSQ] = {VALHALL_FRSQ},
    [LOWER_FFLOOR] = {VALHALL_FROUND, 0, VALHALL_ROUND_DOWN},
    [LOWER_FCEIL] = {VALHALL_FROUND, 0, VALHALL_ROUND_UP},
    [LOWER_FTRUNC] = {VALHALL_FROUND, 0, VALHALL_ROUND_ZERO},
    [LOWER_FROUND_EVEN] = {VALHALL_FROUND},
    [LOWER_IADD] = {VALHALL_IADD}, [LOWER_ISUB] = {VALHALL_ISUB}, [LOWER_IMUL] = {VALHALL_IMUL},
    [LOWER_IABS] = {VALHALL_IABS, VALHALL_SIGNED}, [LOWER_CLZ] = {VALHALL_CLZ},
    [LOWER_BIT_COUNT] = {VALHALL_POPCOUNT}, [LOWER_BIT_REVERSE] = {VALHALL_BITREV},
    [LOWER_IMIN] = {VALHALL_CSEL, VALHALL_SIGNED, VALHALL_LT},
    [LOWER_IMAX] = {VALHALL_CSEL, VALHALL_SIGNED, VALHALL_GT},
    [LOWER_UMIN] = {VALHALL_CSEL, 0, VALHALL_LT}, [LOWER_UMAX] = {VALHALL_CSEL, 0, VALHALL_GT},
    [LOWER_ISHL] = {VALHALL_LSHIFT_OR}, [LOWER_ISHR] = {VALHALL_ARSHIFT_OR},
    [LOWER_USHR] = {VALHALL_RSHIFT_OR}, [LOWER_IAND] = {VALHALL_LSHIFT_AND},
    [LOWER_IOR] = {VALHALL_LSHIFT_OR}, [LOWER_IXOR] = {VALHALL_LSHIFT_XOR},
    [LOWER_INOT] = {VALHALL_LSHIFT_OR},
    [LOWER_FEQ] = {VALHALL_FCMP_OR, 0, VALHALL_EQ}, [LOWER_FNE] = {VALHALL_FCMP_OR, 0, VALHALL_NE},
    [LOWER_FLT] = {VALHALL_FCMP_OR, 0, VALHALL_LT}, [LOWER_FGE] = {VALHALL_FCMP_OR, 0, VALHALL_GE},
    [LOWER_IEQ] = {VALHALL_ICMP_OR, 0, VALHALL_EQ}, [LOWER_INE] = {VALHALL_ICMP_OR, 0, VALHALL_NE},
    [LOWER_ULT] = {VALHALL_ICMP_OR, 0, VALHALL_LT}, [LOWER_UGE] = {VALHALL_ICMP_OR, 0, VALHALL_GE},
    [LOWER_ILT] = {VALHALL_ICMP_OR, VALHALL_SIGNED, VALHALL_LT},
    [LOWER_IGE] = {VALHALL_ICMP_OR, VALHALL_SIGNED, VALHALL_GE},
    /* clang-format on */
};

static bool may_fuse(const valhall_selector *s)
{
    return opt_permit(s->shader->opt, OPT_FUSE);
}

static unsigned type_of(valhall_operand x)
{
    return valhall_swizzle_of(x) ? VALHALL_16 : VALHALL_32;
}

/* Mesa puts a shader's rounding mode into each sum, product and conversion. */
static uint64_t rounding(const valhall_program *p, unsigned type)
{
    bool to_zero = p->shader->source->rounds_to_zero & (type == VALHALL_16 ? 16 : 32);
    return FIELD(ROUND, to_zero ? VALHALL_ROUND_ZERO : 0);
}

/* As wide as `like`. */
static valhall_operand real_like(valhall_operand like, float number)
{
    if (type_of(like) == VALHALL_32)
        return REAL(number);
    return valhall_swizzled(IMM(util_single_to_half(util_bits_of(number), false)), VALHALL_H0);
}

static bool is_real(valhall_operand x, float number)
{
    return x.kind == SCALAR_IMMEDIATE && x.value == real_like(x, number).value;
}

valhall_operand valhall_negate(valhall_operand x)
{
    if (x.kind == SCALAR_IMMEDIATE)
        x.value ^= real_like(x, -0.0f).value;
    else
        x.flags ^= VALHALL_NEG;
    return x;
}

static valhall_operand low_byte(valhall_program *p, valhall_operand x)
{
    x = x.flags & VALHALL_SIGN_FLAGS ? valhall_plain(p, x) : x;
    return valhall_swizzled(x, VALHALL_B0 + (valhall_swizzle_of(x) == VALHALL_H1 ? 2 : 0));
}

/* Of a word. A 16-bit operand stays as it is. */
static valhall_operand low_half(valhall_program *p, valhall_operand x)
{
    if (valhall_swizzle_of(x) || x.kind == SCALAR_NONE)
        return x;
    x = valhall_plain(p, x);
    x.value &= x.kind == SCALAR_IMMEDIATE ? 0xffff : UINT32_MAX;
    const scalar_node *def = valhall_def(p, x, VALHALL_U16_TO_U32);
    return def ? def->srcs[0] : valhall_swizzled(x, VALHALL_H0);
}

valhall_operand valhall_pack_halves(valhall_program *p, valhall_operand low, valhall_operand high)
{
    low = low_half(p, low);
    high = low_half(p, high);
    if (high.kind == SCALAR_NONE)
        return valhall_plain(p, low);
    if (low.kind == SCALAR_IMMEDIATE && high.kind == SCALAR_IMMEDIATE)
        return IMM(low.value | high.value << 16);
    bool is_whole = valhall_key_of(low) == valhall_key_of(high) &&
                    low.flags == VALHALL_H0 << VALHALL_SWIZZLE_SHIFT &&
                    high.flags == VALHALL_H1 << VALHALL_SWIZZLE_SHIFT;
    return is_whole ? valhall_bare(low) : OP(p, MKVEC_V2I16, low, high);
}

valhall_operand valhall_pack_bytes(valhall_program *p, const valhall_operand lanes[4])
{
    valhall_operand word = IMM(0);
    for (unsigned i = 4; i; i -= 2) {
        valhall_operand low = low_byte(p, lanes[i - 2]), high = low_byte(p, lanes[i - 1]);
        if (word.kind == SCALAR_IMMEDIATE && (!low.kind || low.kind == SCALAR_IMMEDIATE) &&
            (!high.kind || high.kind == SCALAR_IMMEDIATE))
            word.value = word.value << 16 | (high.value & 0xff) << 8 | (low.value & 0xff);
        else
            word = OP(p, MKVEC_V2I8, low, high, word);
    }
    return word;
}

valhall_operand valhall_widen(valhall_program *p, valhall_operand x, unsigned type)
{
    static const uint8_t ops[] = {VALHALL_F16_TO_F32, VALHALL_S16_TO_S32, VALHALL_U16_TO_U32};
    if (!valhall_swizzle_of(x))
        return x;
    if (type != LOWER_TYPE_FLOAT && x.flags == VALHALL_H0 << VALHALL_SWIZZLE_SHIFT &&
        valhall_def(p, x, VALHALL_U8_TO_U32))
        return valhall_bare(x);
    return valhall_alu(p, ops[type], 0, 0, &x);
}

valhall_operand valhall_narrow(valhall_program *p, valhall_operand x, unsigned flags)
{
    flags |= !(flags & LOWER_ROUND_EVEN) && rounding(p, VALHALL_16) ? LOWER_ROUND_ZERO : 0;
    x = ALU(p, V2F32_TO_V2F16, 0, FIELD(ROUND, flags & LOWER_ROUND_ZERO ? VALHALL_ROUND_ZERO : 0),
            x, x);
    valhall_record *record = valhall_record_of(scalar_def_of(&p->core, x));
    record->is_exact |= (flags & (LOWER_EXACT | LOWER_ROUND_EVEN | LOWER_ROUND_ZERO)) != 0;
    record->must_round |= record->is_exact || !(flags & LOWER_RELAXED);
    return valhall_swizzled(x, VALHALL_H0);
}

valhall_operand valhall_binary(valhall_program *p, lower_op op, valhall_operand a,
                               valhall_operand b)
{
    valhall_operand srcs[4] = {a, b, IMM(0)};
    unsigned code = direct[op][0], sign = direct[op][1], mode = direct[op][2];
    uint64_t fields = code == VALHALL_FROUND ? FIELD(ROUND, mode) : FIELD(CONDITION, mode);
    fields |= op == LOWER_FADD || op == LOWER_FMUL ? rounding(p, type_of(a)) : 0;
    if (op == LOWER_FMUL) {
        srcs[2] = real_like(a, -0.0f);
    } else if (code == VALHALL_CSEL) {
        memcpy(srcs + 2, srcs, 2 * sizeof *srcs);
    } else if (lower_ops[op].traits & LOWER_SHIFTS) {
        srcs[1] = low_byte(p, b);
    } else if (valhall_opcodes[code].sources[1] == 'c') {
        srcs[1] = valhall_swizzled(IMM(0), VALHALL_B0);
        srcs[2] = b;
        fields = FIELD(NOT_RESULT, op == LOWER_INOT);
    }
    bool compares = lower_ops[op].traits & LOWER_COMPARES; /* two equal halves make a bool */
    valhall_operand result = valhall_alu(
        p, code, type_of(a) | sign, fields | FIELD(RESULT, compares ? VALHALL_TRUE_ONES : 0), srcs);
    return compares ? valhall_bare(result) : result;
}

/* Floats */

static valhall_operand select_fma(valhall_selector *s, const lower_inst *sum)
{
    if (!s->products[sum->index] || !may_fuse(s))
        return NOTHING;
    unsigned source = s->products[sum->index] - 1u;
    const lower_inst *product = sum->src[source].def;
    product = product->op == LOWER_FNEG ? product->src[0].def : product;
    valhall_operand a = valhall_lane(s, product->src[0], 0);
    return ALU(s->p, FMA, type_of(a), rounding(s->p, type_of(a)),
               product == sum->src[source].def ? a : valhall_negate(a),
               valhall_lane(s, product->src[1], 0), valhall_lane(s, sum->src[!source], 0));
}

/* The operand again, from an instruction that also clamps; or SCALAR_NONE. Clamps add up. */
static valhall_operand clamp_producer(valhall_selector *s, lower_src src, unsigned clamp)
{
    valhall_operand x = valhall_lane(s, src, 0);
    const scalar_node *def = scalar_def_of(&s->p->core, x);
    const valhall_inst *inst = def ? valhall_inst_of(def) : NULL;
    if (!inst || (x.flags & VALHALL_SIGN_FLAGS) || s->needs.uses[src.def->index] > 1 ||
        !lower_is(src.def, LOWER_WRITES_FLOAT) || src.def->op == LOWER_FNEG ||
        !valhall_has_field(inst->op, VALHALL_FIELD_CLAMP) || valhall_record_of(def)->is_exact ||
        def->block->loop_depth != s->p->core.cursor->loop_depth || !may_fuse(s))
        return NOTHING;
    return valhall_swizzled(
        valhall_alu(s->p, inst->op, inst->type, inst->fields | FIELD(CLAMP, clamp), def->srcs),
        valhall_swizzle_of(x));
}

static valhall_operand clamped(valhall_selector *s, lower_src src, unsigned clamp)
{
    valhall_operand x = valhall_lane(s, src, 0), result = clamp_producer(s, src, clamp);
    return result.kind ? result
                       : ALU(s->p, FADD, type_of(x), FIELD(CLAMP, clamp), x, real_like(x, -0.0f));
}

static valhall_operand select_bound(valhall_selector *s, const lower_inst *inst, valhall_operand b)
{
    const lower_inst *inner = inst->src[0].def;
    if (inst->op == LOWER_FMAX)
        return is_real(b, 0) ? clamp_producer(s, inst->src[0], VALHALL_CLAMP_POSITIVE) : NOTHING;
    bool is_signed_unit =
        is_real(b, 1) && inner->op == LOWER_FMAX && is_real(valhall_lane(s, inner->src[1], 0), -1);
    return is_signed_unit && may_fuse(s) ? clamped(s, inner->src[0], VALHALL_CLAMP_SIGNED)
                                         : NOTHING;
}

/* Conditions */

/* The comparison behind a bool, unless it is joined to another already. */
static const scalar_node *comparison_of(const valhall_program *p, valhall_operand x)
{
    const scalar_node *def = valhall_def(p, x, VALHALL_FCMP_OR);
    def = def ? def : valhall_def(p, x, VALHALL_ICMP_OR);
    return def && def->block == p->core.cursor && valhall_is_zero(def->srcs[2]) ? def : NULL;
}

static bool fits_constants(const valhall_operand srcs[4])
{
    unsigned count = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned first = 0;
        while (valhall_key_of(srcs[first]) != valhall_key_of(srcs[i]))
            first++;
        count += first == i && scalar_is_constant(srcs[i]);
    }
    return count <= 2;
}

/* Looks through inversions, which cost the reader of a condition nothing. */
static valhall_operand condition_of(valhall_selector *s, lower_src src, bool *inverted)
{
    for (*inverted = false;
         src.def->op == LOWER_INOT && opt_permit(s->shader->opt, OPT_FUSE_INVERT);
         *inverted = !*inverted)
        src = src.def->src[0];
    return valhall_lane(s, src, 0);
}

/* CSEL is in a faster unit, but MUX needs no zero and takes halves. */
valhall_operand valhall_choose(valhall_program *p, valhall_operand condition,
                               valhall_operand if_true, valhall_operand if_false)
{
    const valhall_operand srcs[] = {condition, IMM(0), if_true, if_false};
    if (type_of(if_true) == VALHALL_32 && fits_constants(srcs))
        return valhall_alu(p, VALHALL_CSEL, VALHALL_32, FIELD(CONDITION, VALHALL_NE), srcs);
    return ALU(p, MUX, type_of(if_true), FIELD(MUX_MODE, VALHALL_MUX_ZERO), if_false, if_true,
               condition);
}

static valhall_operand select_select(valhall_selector *s, const lower_inst *inst)
{
    bool inverted;
    valhall_operand condition = condition_of(s, inst->src[0], &inverted);
    valhall_operand a = valhall_lane(s, inst->src[1 + inverted], 0);
    valhall_operand b = valhall_lane(s, inst->src[2 - inverted], 0);
    const scalar_node *test = comparison_of(s->p, condition);
    const valhall_inst *how = test ? valhall_inst_of(test) : NULL;
    if (!test || how->type % 4 != VALHALL_32 || inst->bits == 16)
        return valhall_choose(s->p, condition, a, b);
    uint64_t fields = how->fields & valhall_field_mask(VALHALL_FIELD_CONDITION);
    bool gives_one = a.kind == SCALAR_IMMEDIATE && (a.value == 1 || is_real(a, 1));
    if (gives_one && valhall_is_zero(b) && may_fuse(s))
        return valhall_alu(s->p, how->op, how->type, fields | FIELD(RESULT, a.value != 1),
                           test->srcs);
    const valhall_operand srcs[] = {test->srcs[0], test->srcs[1], a, b};
    if (srcs[0].flags || srcs[1].flags || !fits_constants(srcs) || !may_fuse(s))
        return valhall_choose(s->p, condition, a, b);
    return valhall_alu(s->p, how->op == VALHALL_FCMP_OR ? VALHALL_FCSEL : VALHALL_CSEL, how->type,
                       fields, srcs);
}

scalar_node *valhall_conditional(valhall_selector *s, unsigned op, lower_src condition)
{
    bool inverted = true;
    valhall_operand x = condition.def ? condition_of(s, condition, &inverted) : IMM(0);
    const scalar_node *test = comparison_of(s->p, x);
    const valhall_inst *how = test ? valhall_inst_of(test) : &(valhall_inst){0};
    unsigned relation = valhall_get(how, VALHALL_FIELD_CONDITION);
    valhall_inst inst = {.op = (uint8_t)op};
    if (op == VALHALL_DISCARD) { /* true is a NaN, which differs from zero */
        bool fuses =
            how->op == VALHALL_FCMP_OR && how->type == VALHALL_32 && !inverted && may_fuse(s);
        inst.fields = FIELD(CONDITION, fuses ? relation : inverted ? VALHALL_EQ : VALHALL_NE);
        return valhall_node(s->p, inst, fuses ? test->srcs : (valhall_operand[]){x, IMM(0)});
    }
    if (how->op == VALHALL_ICMP_OR && (relation == VALHALL_EQ || relation == VALHALL_NE) &&
        valhall_is_zero(test->srcs[1]) && may_fuse(s)) {
        x = test->srcs[0];
        inverted ^= relation == VALHALL_EQ;
    }
    inst.fields = FIELD(IF_ZERO, inverted);
    return valhall_node(s->p, inst, &x);
}

/* A comparison can itself be joined to another bool. */
static valhall_operand select_chain(valhall_selector *s, const lower_inst *inst)
{
    for (unsigned i = 2; i-- > 0;) {
        const scalar_node *test = comparison_of(s->p, valhall_lane(s, inst->src[i], 0));
        if (!test || s->needs.uses[inst->src[i].def->index] > 1 || !may_fuse(s))
            continue;
        const valhall_inst *how = valhall_inst_of(test);
        const valhall_operand srcs[] = {test->srcs[0], test->srcs[1],
                                        valhall_lane(s, inst->src[!i], 0)};
        return valhall_bare(
            valhall_alu(s->p, how->op + (inst->op == LOWER_IAND), how->type, how->fields, srcs));
    }
    return NOTHING;
}

/* Bits */

/* Its second operand, if it is this operation with a constant there; else all ones. */
static uint32_t constant_in(const lower_inst *inst, lower_op op)
{
    return inst->op == op && lower_is_const(inst->src[1]) ? lower_const_lane(inst->src[1], 0)
                                                          : UINT32_MAX;
}

static uint32_t ones_of(lower_src src)
{
    return lower_is_const(src) ? lower_const_lane(src, 0) : src.def->ones;
}

/* Masks and shifts that pick a byte or a half become conversions, which readers may take on. */
static valhall_operand select_field(valhall_selector *s, const lower_inst *inst)
{
    static const uint8_t ops[2][2] = {{VALHALL_U8_TO_U32, VALHALL_U16_TO_U32},
                                      {VALHALL_S8_TO_S32, VALHALL_S16_TO_S32}};
    uint32_t constant = constant_in(inst, inst->op), first = constant, size = 32 - constant;
    if (inst->op == LOWER_IAND) {
        first = 0;
        size = constant == 0xff ? 8 : constant == 0xffff ? 16 : 0;
    }
    if (inst->bits != 32 || (size != 8 && size != 16))
        return NOTHING;
    lower_src from = inst->src[0];
    uint32_t moved = first ? constant_in(from.def, LOWER_ISHL) : constant_in(from.def, LOWER_USHR);
    if (moved < 32 && moved % size == 0 && may_fuse(s)) {
        first = first ? first - moved : moved;
        from = from.def->src[0];
    }
    valhall_operand x = valhall_plain(s->p, valhall_lane(s, from, 0));
    x = valhall_swizzled(x, (size == 8 ? VALHALL_B0 : VALHALL_H0) + first / size);
    return valhall_alu(s->p, ops[inst->op == LOWER_ISHR][size == 16], 0, 0, &x);
}

/* Logic, or a sum that cannot carry, shifts one of its operands itself. */
static valhall_operand select_shifted(valhall_selector *s, const lower_inst *inst)
{
    if (inst->op == LOWER_IADD && (ones_of(inst->src[0]) & ones_of(inst->src[1])))
        return NOTHING;
    unsigned logic = inst->op == LOWER_IAND ? 0 : inst->op == LOWER_IXOR ? 2 : 1;
    for (unsigned i = 0; i < 2; i++) {
        const lower_inst *shift = inst->src[i].def;
        if (!lower_is(shift, LOWER_SHIFTS) || shift->block->loop != inst->block->loop ||
            (s->needs.uses[shift->index] > 1 && shift->block != inst->block) || !may_fuse(s))
            continue;
        valhall_operand x = valhall_lane(s, shift->src[0], 0);
        valhall_operand other = valhall_lane(s, inst->src[!i], 0);
        if (logic && constant_in(shift, LOWER_ISHL) == 16 && ones_of(inst->src[!i]) <= 0xffff &&
            inst->bits == 32)
            return valhall_pack_halves(s->p, other, x);
        const valhall_operand srcs[] = {x, low_byte(s->p, valhall_lane(s, shift->src[1], 0)),
                                        other};
        return valhall_alu(s->p, direct[shift->op][0] - 1 + logic, type_of(x), 0, srcs);
    }
    return NOTHING;
}

static valhall_operand select_conversion(valhall_selector *s, const lower_inst *inst,
                                         valhall_operand x)
{
    valhall_program *p = s->p;
    bool is_half = inst->bits == 16;
    unsigned is_unsigned = inst->op == LOWER_U2U || inst->op == LOWER_F2U || inst->op == LOWER_U2F;
    if (inst->op == LOWER_F2I || inst->op == LOWER_F2U) {
        x = valhall_widen(p, x, LOWER_TYPE_FLOAT);
        x = valhall_alu(p, is_unsigned ? VALHALL_F32_TO_U32 : VALHALL_F32_TO_S32, 0,
                        FIELD(ROUND, VALHALL_ROUND_ZERO), &x);
    } else {
        x = valhall_widen(p, x,
                          inst->op == LOWER_F2F ? LOWER_TYPE_FLOAT : LOWER_TYPE_INT + is_unsigned);
    }
    if (inst->op == LOWER_I2F || inst->op == LOWER_U2F)
        x = valhall_alu(p, is_unsigned ? VALHALL_U32_TO_F32 : VALHALL_S32_TO_F32, 0,
                        rounding(p, VALHALL_32), &x);
    if (!is_half || !lower_is(inst, LOWER_WRITES_FLOAT))
        return is_half ? low_half(p, x) : x;
    return valhall_narrow(p, x, inst->flags);
}

/* SCALAR_NONE if the instruction has only its direct form. */
static valhall_operand select_special(valhall_selector *s, const lower_inst *inst,
                                      valhall_operand a, valhall_operand b)
{
    valhall_operand result = NOTHING;
    switch (inst->op) {
    case LOWER_FADD: return select_fma(s, inst);
    case LOWER_FMIN:
    case LOWER_FMAX: return select_bound(s, inst, b);
    case LOWER_FSAT: return clamped(s, inst->src[0], VALHALL_CLAMP_UNIT);
    case LOWER_FNEG: return valhall_negate(a);
    case LOWER_FABS:
        a.value &= a.kind == SCALAR_IMMEDIATE ? ~real_like(a, -0.0f).value : UINT32_MAX;
        a.flags = (a.flags & ~VALHALL_NEG) | (a.kind == SCALAR_IMMEDIATE ? 0 : VALHALL_ABS);
        return a;
    case LOWER_SELECT: return select_select(s, inst);
    case LOWER_ISHR:
    case LOWER_USHR: return select_field(s, inst);
    case LOWER_IAND: result = select_field(s, inst);                           /* fall through */
    case LOWER_IOR: result = inst->bits == 1 ? select_chain(s, inst) : result; /* fall through */
    case LOWER_IXOR:
    case LOWER_IADD: return result.kind ? result : select_shifted(s, inst);
    default:
        return lower_is(inst, LOWER_CONVERTS) ? select_conversion(s, inst, a)
                                              : valhall_select_math(s, inst);
    }
}

valhall_operand valhall_select_alu(valhall_selector *s, const lower_inst *inst)
{
    valhall_operand a = valhall_lane(s, inst->src[0], 0);
    valhall_operand b = inst->num_srcs > 1 ? valhall_lane(s, inst->src[1], 0) : NOTHING;
    valhall_operand result = select_special(s, inst, a, b);
    return result.kind ? result : valhall_binary(s->p, inst->op, a, b);
}
