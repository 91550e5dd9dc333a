/* Integer and logical operations. Bits that are open stay apart from those that are not, so that
 * undefined & 0 is 0. */
#include "interp/program.h"

static uint64_t reverse_bits(uint64_t bits, unsigned width)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < width; i++)
        reversed |= (bits >> i & 1) << (width - 1 - i);
    return reversed;
}

static uint64_t highest_bit(uint64_t bits)
{
    return bits ? 63u - __builtin_clzll(bits) : UINT64_MAX;
}

static uint64_t shift_right_signed(uint64_t bits, unsigned width, unsigned count)
{
    return util_sign_extend(bits >> count, width - count);
}

/* Sets `undefined` for a division or a shift that has no result. */
INTERP_INLINE uint64_t compute(spv_op code, uint64_t a, uint64_t b, unsigned width, bool *undefined)
{
    int64_t sa = util_sign_extend(a, width), sb = util_sign_extend(b, width);
    switch (code) {
    case OP_IAdd: return a + b;
    case OP_ISub: return a - b;
    case OP_IMul: return a * b;
    case OP_SNegate: return -a;
    case OP_UDiv:
    case OP_UMod: return (*undefined = !b) ? 0 : code == OP_UDiv ? a / b : a % b;
    case OP_SDiv:
    case OP_SRem:
    case OP_SMod:
        if ((*undefined = !b || (sb == -1 && a == (uint64_t)1 << (width - 1))))
            return 0;
        if (code == OP_SDiv)
            return sa / sb;
        return sa % sb + (code == OP_SMod && sa % sb && (sa < 0) != (sb < 0) ? sb : 0);
    case OP_ShiftLeftLogical: return (*undefined = b >= width) ? 0 : a << b;
    case OP_ShiftRightLogical: return (*undefined = b >= width) ? 0 : a >> b;
    case OP_ShiftRightArithmetic:
        return (*undefined = b >= width) ? 0 : shift_right_signed(a, width, b);
    case OP_Not:
    case OP_LogicalNot: return ~a;
    case OP_BitwiseAnd:
    case OP_LogicalAnd: return a & b;
    case OP_BitwiseOr:
    case OP_LogicalOr: return a | b;
    case OP_BitwiseXor: return a ^ b;
    case OP_IEqual:
    case OP_PtrEqual:
    case OP_LogicalEqual: return a == b;
    case OP_INotEqual:
    case OP_PtrNotEqual:
    case OP_LogicalNotEqual: return a != b;
    case OP_ULessThan: return a < b;
    case OP_SLessThan: return sa < sb;
    case OP_UGreaterThan: return a > b;
    case OP_SGreaterThan: return sa > sb;
    case OP_ULessThanEqual: return a <= b;
    case OP_SLessThanEqual: return sa <= sb;
    case OP_UGreaterThanEqual: return a >= b;
    case OP_SGreaterThanEqual: return sa >= sb;
    case OP_GlslUMin: return UTIL_MIN(a, b);
    case OP_GlslUMax: return UTIL_MAX(a, b);
    case OP_GlslSMin: return UTIL_MIN(sa, sb);
    case OP_GlslSMax: return UTIL_MAX(sa, sb);
    case OP_GlslSAbs: return sa < 0 ? -a : a;
    case OP_GlslSSign: return (sa > 0) - (sa < 0);
    case OP_BitReverse: return reverse_bits(a, width);
    case OP_BitCount: return __builtin_popcountll(a);
    case OP_GlslFindILsb: return highest_bit(a & -a);
    case OP_GlslFindUMsb: return highest_bit(a);
    case OP_GlslFindSMsb: return highest_bit(sa < 0 ? ~sa : sa);
    case OP_SConvert: return sa;
    default: return a;
    }
}

/* `ua` and `ub` are the open bits of the operands. */
static uint64_t open_bits(spv_op code, uint64_t a, uint64_t ua, uint64_t b, uint64_t ub,
                          unsigned width)
{
    uint64_t either = ua | ub;
    bool ignored = false;
    switch (code) {
    case OP_BitwiseAnd:
    case OP_LogicalAnd: return either & (a | ua) & (b | ub);
    case OP_BitwiseOr:
    case OP_LogicalOr: return either & (~a | ua) & (~b | ub);
    case OP_Not:
    case OP_BitwiseXor: return either;
    case OP_IMul: return (a | ua) && (b | ub) ? either | -either : 0;
    case OP_IAdd:
    case OP_ISub:
    case OP_SNegate: return either | -either;
    case OP_ShiftLeftLogical:
    case OP_ShiftRightLogical:
    case OP_ShiftRightArithmetic: return ub ? UINT64_MAX : compute(code, ua, b, width, &ignored);
    case OP_UConvert:
    case OP_SConvert:
    case OP_BitReverse: return compute(code, ua, 0, width, &ignored);
    case OP_IEqual:
    case OP_INotEqual: return either && !((a ^ b) & ~either);
    default: return either ? UINT64_MAX : 0;
    }
}

INTERP_INLINE interp_cell integer_lane(spv_op code, interp_cell a, interp_cell b, unsigned width,
                                       unsigned b_width, unsigned result_width)
{
    bool undefined = false;
    uint64_t bits = compute(code, a.bits, b.bits, width, &undefined);
    if (!UTIL_UNLIKELY(a.doubt | b.doubt | undefined))
        return cell_sure(bits & util_mask(result_width));
    uint64_t unknown = undefined ? UINT64_MAX
                                 : open_bits(code, a.bits, cell_unknown(a, width), b.bits,
                                             cell_unknown(b, b_width), width);
    return cell_with_unknown(bits, unknown, result_width);
}

interp_cell interp_integer(spv_op code, interp_cell a, interp_cell b, unsigned width)
{
    bool compares = code >= OP_IEqual && code <= OP_SLessThanEqual;
    return integer_lane(code, a, b, width, width, compares ? 1 : width);
}

static interp_cell clamp_lane(const interp_thread *t, const interp_op *op, unsigned lane)
{
    bool is_signed = op->code == OP_GlslSClamp;
    unsigned width = op->format.width;
    interp_cell low = interp_lane(t, op, 1, lane), high = interp_lane(t, op, 2, lane);
    interp_cell x = interp_lane(t, op, 0, lane);
    x = interp_integer(is_signed ? OP_GlslSMax : OP_GlslUMax, x, low, width);
    x = interp_integer(is_signed ? OP_GlslSMin : OP_GlslUMin, x, high, width);
    if (interp_integer(is_signed ? OP_SGreaterThan : OP_UGreaterThan, low, high, width).bits)
        return cell_with_unknown(x.bits, UINT64_MAX, width);
    return x;
}

static interp_cell field_lane(const interp_thread *t, const interp_op *op, unsigned lane)
{
    unsigned width = op->format.width, first = op->code == OP_BitFieldInsert ? 2 : 1;
    interp_cell base = interp_lane(t, op, 0, lane);
    interp_cell offset = t->cells[op->args[first]], count = t->cells[op->args[first + 1]];
    if (offset.doubt || count.doubt || offset.bits > width || count.bits > width - offset.bits)
        return cell_with_unknown(0, UINT64_MAX, width);
    if (!count.bits)
        return op->code == OP_BitFieldInsert ? base : cell_sure(0);
    uint64_t mask = util_mask(count.bits), unknown = cell_unknown(base, width);
    if (op->code == OP_BitFieldUExtract)
        return cell_with_unknown(base.bits >> offset.bits & mask, unknown >> offset.bits & mask,
                                 width);
    if (op->code == OP_BitFieldSExtract)
        return cell_with_unknown(util_sign_extend(base.bits >> offset.bits, count.bits),
                                 util_sign_extend(unknown >> offset.bits, count.bits), width);
    interp_cell field = interp_lane(t, op, 1, lane);
    uint64_t kept = ~(mask << offset.bits);
    return cell_with_unknown((base.bits & kept) | (field.bits & mask) << offset.bits,
                             (unknown & kept) | (cell_unknown(field, width) & mask) << offset.bits,
                             width);
}

void interp_do_integer(interp_thread *t, const interp_op *op)
{
    interp_cell *dst = t->cells + op->dst;
    if (UTIL_UNLIKELY(op->number >> 16)) { /* there is a third operand */
        bool clamps = op->code == OP_GlslSClamp || op->code == OP_GlslUClamp;
        for (uint32_t i = 0; i < op->count; i++)
            dst[i] = clamps ? clamp_lane(t, op, i) : field_lane(t, op, i);
        return;
    }
    bool is_binary = op->number >> 8;
    for (uint32_t i = 0; i < op->count; i++)
        dst[i] = integer_lane(op->code, interp_lane(t, op, 0, i),
                              is_binary ? interp_lane(t, op, 1, i) : cell_sure(0), op->from.width,
                              op->number >> 8, op->format.width);
}

static uint64_t high_product(uint64_t a, uint64_t b, unsigned width, bool is_signed)
{
    uint64_t high = a * b >> (width % 64);
    if (width == 64) {
        uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
        uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
        high = a1 * b1 + (middle >> 32) + (((uint32_t)middle + a0 * b1) >> 32);
    }
    if (is_signed)
        high -= (a >> (width - 1) ? b : 0) + (b >> (width - 1) ? a : 0);
    return high;
}

void interp_do_integer_pair(interp_thread *t, const interp_op *op)
{
    unsigned width = op->from.width;
    spv_op code = op->code == OP_IAddCarry    ? OP_IAdd
                  : op->code == OP_ISubBorrow ? OP_ISub
                                              : OP_IMul;
    for (uint32_t i = 0; i < op->count; i++) {
        interp_cell a = interp_lane(t, op, 0, i), b = interp_lane(t, op, 1, i);
        interp_cell low = interp_integer(code, a, b, width);
        uint64_t high = code == OP_IAdd ? low.bits < a.bits
                        : code == OP_ISub
                            ? a.bits < b.bits
                            : high_product(a.bits, b.bits, width, op->code == OP_SMulExtended);
        t->cells[op->dst + i] = low;
        t->cells[op->dst + op->count + i] =
            cell_with_unknown(high, a.doubt | b.doubt ? UINT64_MAX : 0, width);
    }
}

static uint64_t add_saturating(uint64_t a, uint64_t b, unsigned width, bool is_signed)
{
    uint64_t mask = util_mask(width), sum = (a + b) & mask, top = mask - (mask >> 1);
    if (!is_signed)
        return sum < (a & mask) ? mask : sum;
    return (a ^ sum) & (b ^ sum) & top ? top - !(a & top) : sum;
}

/* A scalar operand is four packed bytes. */
void interp_do_integer_dot(interp_thread *t, const interp_op *op)
{
    bool is_packed = op->number == 1, accumulates = op->code >= OP_SDotAccSat;
    bool is_signed[2] = {op->code != OP_UDot && op->code != OP_UDotAccSat,
                         op->code == OP_SDot || op->code == OP_SDotAccSat};
    unsigned lanes = is_packed ? 4 : op->number, width = is_packed ? 8 : op->from.width;
    uint64_t sum = 0, doubt = 0;
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint64_t product = 1;
        for (unsigned side = 0; side < 2; side++) {
            interp_cell cell = t->cells[op->args[side] + (is_packed ? 0 : lane)];
            uint64_t bits = cell.bits >> (is_packed ? 8 * lane : 0) & util_mask(width);
            product *= is_signed[side] ? (uint64_t)util_sign_extend(bits, width) : bits;
            doubt |= cell.doubt;
        }
        sum += product;
    }
    if (accumulates) {
        interp_cell start = t->cells[op->args[2]];
        uint64_t kept = is_signed[0] ? (uint64_t)util_sign_extend(sum, op->format.width)
                                     : sum & util_mask(op->format.width);
        doubt |= start.doubt | (kept != sum);
        sum = add_saturating(sum, start.bits, op->format.width, is_signed[0]);
    }
    t->cells[op->dst] = cell_with_unknown(sum, doubt ? UINT64_MAX : 0, op->format.width);
}

/* The taken side, with enough doubt to cover the other. */
static interp_cell either_side(const interp_op *op, interp_cell taken, interp_cell other)
{
    unsigned width = op->format.width;
    if (taken.bits == other.bits && taken.doubt == other.doubt)
        return taken;
    if (op->number == IR_FLOAT && (op->format.mode & REAL_BOUNDS))
        return real_cell(real_cover(real_of(taken, op->format), real_of(other, op->format)),
                         op->format);
    uint64_t unknown = cell_unknown(taken, width) | cell_unknown(other, width);
    return cell_with_unknown(taken.bits, unknown | (taken.bits ^ other.bits), width);
}

void interp_do_select(interp_thread *t, const interp_op *op)
{
    /* The candidate's choice is judged by the original's doubt. */
    bool is_original = interp_is_original(t->program);
    for (uint32_t i = 0; i < op->count; i++) {
        interp_cell condition = interp_lane(t, op, 0, i);
        unsigned side = condition.bits & 1 ? 1 : 2;
        interp_cell taken = interp_lane(t, op, side, i);
        if (t->run && !condition.doubt) /* a specialization constant is evaluated with no run */
            interp_mark_side(t, op, side);
        t->cells[op->dst + i] = is_original && (condition.unknown & 1)
                                    ? either_side(op, taken, interp_lane(t, op, 3 - side, i))
                                    : taken;
    }
}

void interp_do_any_all(interp_thread *t, const interp_op *op)
{
    interp_cell result = t->cells[op->args[0]];
    for (uint32_t i = 1; i < op->number; i++)
        result = interp_integer(op->code == OP_Any ? OP_LogicalOr : OP_LogicalAnd, result,
                                t->cells[op->args[0] + i], 1);
    t->cells[op->dst] = result;
}
