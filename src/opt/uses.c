/* One walk from the end of a function to its start, so that each value has met its users. A phi
 * may be met too late for that, and so counts as any use at all. */
#include "opt/uses.h"

/* The kinds of use. */
enum {
    AS_CONDITION = 1 << 0,
    ZERO_TEST = 1 << 1,
    COMPARISON = 1 << 2,
    AS_FLOAT = 1 << 3, /* it cannot tell one NaN from another */
    ANY_OTHER = 1 << 4
};

typedef struct usage {
    uint64_t bits; /* that a use may read, in any lane */
    uint8_t kinds;
    ir_ref ref;
} usage;

struct opt_uses {
    usage *table; /* hashed by ref */
    uint32_t mask;
};

static const usage any_use = {UINT64_MAX, ANY_OTHER, 0};

static uint64_t bits_up_to_highest(uint64_t bits)
{
    return bits ? UINT64_MAX >> util_leading_zeros64(bits) : 0;
}

static bool small_constant(const ir_module *m, const ir_inst *inst, unsigned arg, uint64_t *value)
{
    return ir_const_splat(m, ir_arg(m, inst, arg), value) && *value < inst->type->bits;
}

/* Which bits of an operand reach the given bits of an integer result. */
static uint64_t bits_read(const ir_module *m, const ir_inst *inst, unsigned arg, uint64_t bits)
{
    uint64_t constant, count, sign = arith_sign_bit(ir_arg(m, inst, arg)->type->bits);
    bits &= util_mask(inst->type->bits);
    switch (inst->op) {
    case OP_BitwiseAnd:
    case OP_BitwiseOr:
        if (!ir_const_splat(m, ir_arg(m, inst, !arg), &constant))
            return bits;
        return bits & (inst->op == OP_BitwiseAnd ? constant : ~constant);
    case OP_Not:
    case OP_BitwiseXor:
    case OP_UConvert: return bits;
    case OP_SConvert: return bits | (bits >= sign ? sign : 0);
    case OP_SNegate:
    case OP_IAdd:
    case OP_ISub:
    case OP_IMul: return bits_up_to_highest(bits);
    case OP_ShiftLeftLogical:
        if (arg)
            return UINT64_MAX;
        return small_constant(m, inst, 1, &count) ? bits >> count : bits_up_to_highest(bits);
    case OP_ShiftRightLogical:
    case OP_ShiftRightArithmetic:
        if (arg || !small_constant(m, inst, 1, &count))
            return UINT64_MAX;
        return bits << count | (inst->op == OP_ShiftRightArithmetic ? sign : 0);
    case OP_BitFieldUExtract:
    case OP_BitFieldSExtract:
        if (arg || !small_constant(m, inst, 1, &constant) || !small_constant(m, inst, 2, &count))
            return UINT64_MAX;
        return util_mask((unsigned)count) << constant;
    default: return UINT64_MAX;
    }
}

/* Such an instruction's uses are those of its operand. */
static bool passes_on(const ir_module *m, const ir_inst *inst, unsigned arg)
{
    const ir_type *from = ir_arg(m, inst, arg)->type;
    if (!inst->type || !inst->type->lanes || from->bits != inst->type->bits)
        return false;
    return (inst->op >= OP_VectorShuffle && inst->op <= OP_CompositeInsert) ||
           (inst->op == OP_Select && arg) ||
           (inst->op == OP_Bitcast && from->kind == inst->type->kind);
}

static usage use_by(const ir_module *m, const ir_inst *inst, unsigned arg, usage own)
{
    arith_op op = arith_op_of[inst->op] & ~ARITH_MIRRORED;
    const ir_type *from = ir_arg(m, inst, arg)->type;
    usage use = any_use;
    /* Other bits could make it overflow. */
    if (inst->flags & (IR_DECORATED | IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP))
        return use;
    if (passes_on(m, inst, arg))
        return own;
    if (inst->op == OP_BranchConditional || inst->op == OP_Select) {
        use.kinds = arg ? ANY_OTHER : AS_CONDITION;
    } else if (inst->op == OP_Bitcast) {
        bool is_float = inst->type->kind == IR_FLOAT && from->bits == inst->type->bits;
        use.kinds = is_float && !(own.kinds & ANY_OTHER) ? AS_FLOAT : ANY_OTHER;
    } else if (op && arith_ops[op].signature[0] == 'b') {
        bool is_equality = arith_is(op, ARITH_COMMUTES);
        use.kinds = is_equality && ir_is_zero(ir_arg(m, inst, !arg)) ? ZERO_TEST : COMPARISON;
    } else if (from->kind == IR_FLOAT) {
        bool computes = op || (inst->op >= OP_VectorTimesScalar && inst->op <= OP_Dot) ||
                        (inst->op >= OP_GlslLength && inst->op <= OP_GlslRefract);
        use.kinds = computes ? AS_FLOAT : ANY_OTHER;
    } else if (op && inst->type->kind == IR_INT && from->kind == IR_INT) {
        use.bits = bits_read(m, inst, arg, own.bits);
    }
    return use;
}

/* A relaxed instruction may cut an operand down to 16 bits. It then takes more values for zero, and
 * fills an integer's high bits from bit 15. */
static usage relaxed(usage use)
{
    use.kinds |= use.kinds & ZERO_TEST ? COMPARISON : 0;
    use.bits |= use.bits >> 16 ? arith_sign_bit(16) : 0;
    return use;
}

/* The value's entry, or the empty one where it belongs. */
static usage *entry_of(const opt_uses *uses, const ir_inst *value)
{
    uint32_t at = (uint32_t)(util_hash(0, value->ref) >> 32);
    while (uses->table[at & uses->mask].ref && uses->table[at & uses->mask].ref != value->ref)
        at++;
    return &uses->table[at & uses->mask];
}

static usage *usage_of(const opt_uses *uses, const ir_inst *value)
{
    usage *entry = entry_of(uses, value);
    return entry->ref ? entry : NULL;
}

static void note_operands(const ir_module *m, const opt_uses *uses, const ir_inst *inst)
{
    const usage *own = usage_of(uses, inst);
    for (unsigned i = 0; !spv_is(inst->op, SPV_DEBUG) && i < inst->num_args; i++) {
        const ir_inst *value = ir_arg(m, inst, i);
        usage *so_far = usage_of(uses, value);
        if (!so_far || !ir_is_value(value) || !value->type->lanes)
            continue;
        usage use = inst->op == OP_Phi ? any_use : use_by(m, inst, i, own ? *own : any_use);
        use = inst->flags & IR_RELAXED ? relaxed(use) : use;
        so_far->bits |= use.bits;
        so_far->kinds |= use.kinds;
    }
}

const opt_uses *opt_find_uses(const ir_module *m, const ir_func *func)
{
    UTIL_VEC(ir_inst *) order = {0};
    ir_for_block(block, func) {
        ir_for_inst(inst, block)
            UTIL_PUSH(m->scratch, order, inst);
        UTIL_PUSH(m->scratch, order, block->exit);
    }
    opt_uses *uses = UTIL_NEW(m->scratch, opt_uses, 1);
    uses->mask = UINT32_MAX >> util_leading_zeros32(2 * order.count + 1);
    uses->table = UTIL_NEW(m->scratch, usage, (size_t)uses->mask + 1);
    IR_FOR_EACH(ir_inst, inst, order)
        entry_of(uses, inst)->ref = inst->ref;
    ir_for_block(block, func) {
        ir_for_phi(phi, block)
            note_operands(m, uses, phi);
    }
    while (order.count)
        note_operands(m, uses, UTIL_POP(order));
    return uses;
}

bool opt_ask_uses(const opt_uses *uses, const ir_inst *value, arith_op question, uint64_t *answer)
{
    const usage *found = uses ? usage_of(uses, value) : NULL;
    if (!found || ir_must_keep_form(value))
        return false;
    unsigned as_float = AS_FLOAT | (value->type->kind == IR_FLOAT ? COMPARISON | ZERO_TEST : 0);
    switch (question) {
    case ARITH_USED_BITS: *answer = found->bits & util_mask(value->type->bits); break;
    case ARITH_ONLY_ONE_USE: *answer = value->uses == 1; break;
    case ARITH_ONLY_AS_FLOAT: *answer = !(found->kinds & ~as_float); break;
    case ARITH_ONLY_COMPARED: *answer = !(found->kinds & ~(COMPARISON | ZERO_TEST)); break;
    case ARITH_ONLY_ZERO_TESTED: *answer = !(found->kinds & ~ZERO_TEST); break;
    default: *answer = !(found->kinds & ~AS_CONDITION); break;
    }
    return true;
}
