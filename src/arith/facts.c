#include "arith/facts.h"

/* The low `count` bits, for any count. */
static uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static unsigned trailing_ones(uint64_t value)
{
    return ~value ? (unsigned)util_trailing_zeros64(~value) : 64;
}

/* Every bit from the highest set one down. */
static uint64_t smear(uint64_t value)
{
    return value ? UINT64_MAX >> util_leading_zeros64(value) : 0;
}

static arith_known_bits join_bits(arith_known_bits a, arith_known_bits b)
{
    return (arith_known_bits){a.zeros & b.zeros, a.ones & b.ones};
}

arith_facts arith_join_facts(arith_facts a, arith_facts b)
{
    return (arith_facts){join_bits(a.known, b.known),
                         {UTIL_MIN(a.range.low, b.range.low), UTIL_MAX(a.range.high, b.range.high)},
                         a.booleanness & b.booleanness};
}

static arith_known_bits invert(arith_known_bits a)
{
    return (arith_known_bits){a.ones, a.zeros};
}

/* A carry is known where the smallest and the largest sums agree on it. */
static arith_known_bits add_bits(arith_known_bits a, arith_known_bits b, unsigned carry)
{
    uint64_t smallest = a.ones + b.ones + carry, largest = ~a.zeros + ~b.zeros + carry;
    uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(smallest ^ largest);
    return (arith_known_bits){~smallest & known, smallest & known};
}

static uint64_t shift_signed(uint64_t value, unsigned bits, uint64_t count)
{
    return (uint64_t)util_sign_extend(value >> count, bits - (unsigned)count);
}

static arith_known_bits shift_bits(arith_op op, unsigned bits, arith_known_bits a,
                                   arith_known_bits count)
{
    uint64_t least = count.ones, most = ~count.zeros, mask = util_mask(bits);
    if (most >= bits)
        return (arith_known_bits){0};
    if (least != most) {
        if (op == ARITH_ISHL)
            return (arith_known_bits){.zeros = low_bits(trailing_ones(a.zeros) + least)};
        return (arith_known_bits){.zeros =
                                      op == ARITH_USHR ? ~(smear(~a.zeros & mask) >> least) : 0};
    }
    if (op == ARITH_ISHL)
        return (arith_known_bits){a.zeros << least | low_bits(least), a.ones << least};
    if (op == ARITH_USHR)
        return (arith_known_bits){~((~a.zeros & mask) >> least), a.ones >> least};
    return (arith_known_bits){shift_signed(a.zeros & mask, bits, least),
                              shift_signed(a.ones, bits, least)};
}

static arith_known_bits field_bits(unsigned bits, const arith_known_bits *in)
{
    uint64_t offset = ~in[1].zeros, count = ~in[2].zeros;
    if (offset >= bits || count > bits - offset)
        return (arith_known_bits){0};
    if (offset != in[1].ones || count != in[2].ones)
        return (arith_known_bits){.zeros = ~low_bits(count)};
    return (arith_known_bits){in[0].zeros >> offset | ~low_bits(count),
                              in[0].ones >> offset & low_bits(count)};
}

static arith_known_bits unmasked_bits(arith_op op, unsigned bits, unsigned operand_bits,
                                      const arith_known_bits *in)
{
    arith_known_bits a = in[0], b = in[1];
    switch (op) {
    case ARITH_INOT: return invert(a);
    case ARITH_IAND: return (arith_known_bits){a.zeros | b.zeros, a.ones & b.ones};
    case ARITH_IOR: return (arith_known_bits){a.zeros & b.zeros, a.ones | b.ones};
    case ARITH_IXOR:
        return (arith_known_bits){(a.zeros & b.zeros) | (a.ones & b.ones),
                                  (a.zeros & b.ones) | (a.ones & b.zeros)};
    case ARITH_IADD: return add_bits(a, b, 0);
    case ARITH_ISUB: return add_bits(a, invert(b), 1);
    case ARITH_INEG: return add_bits((arith_known_bits){.zeros = UINT64_MAX}, invert(a), 1);
    case ARITH_IMUL:
        return (arith_known_bits){.zeros =
                                      low_bits(trailing_ones(a.zeros) + trailing_ones(b.zeros))};
    case ARITH_ISHL:
    case ARITH_ISHR:
    case ARITH_USHR: return shift_bits(op, bits, a, b);
    case ARITH_UBFE: return field_bits(bits, in);
    case ARITH_IMIN:
    case ARITH_IMAX:
    case ARITH_UMIN:
    case ARITH_UMAX: return join_bits(a, b);
    case ARITH_BCSEL: return join_bits(b, in[2]);
    case ARITH_U2U: return a;
    case ARITH_I2I:
        return (arith_known_bits){(uint64_t)util_sign_extend(a.zeros, operand_bits),
                                  (uint64_t)util_sign_extend(a.ones, operand_bits)};
    default: return (arith_known_bits){0};
    }
}

arith_known_bits arith_transfer_bits(arith_op op, unsigned bits, unsigned operand_bits,
                                     const arith_known_bits *in)
{
    arith_known_bits known = unmasked_bits(op, bits, operand_bits, in);
    return (arith_known_bits){known.zeros | ~util_mask(bits), known.ones & util_mask(bits)};
}

static arith_range unsigned_range(arith_op op, unsigned bits, const arith_range *in)
{
    arith_range a = in[0], b = in[1], c = in[2], any = {0, util_mask(bits)};
    uint64_t product;
    switch (op) {
    case ARITH_IADD:
        return a.high <= any.high - b.high ? (arith_range){a.low + b.low, a.high + b.high} : any;
    case ARITH_ISUB: return a.low >= b.high ? (arith_range){a.low - b.high, a.high - b.low} : any;
    case ARITH_IMUL:
        if (util_product_overflows64(a.high, b.high, &product) || product > any.high)
            return any;
        return (arith_range){a.low * b.low, product};
    case ARITH_UDIV: return b.low ? (arith_range){a.low / b.high, a.high / b.low} : any;
    case ARITH_UMOD: return b.low ? (arith_range){0, UTIL_MIN(a.high, b.high - 1)} : any;
    case ARITH_UMIN: return (arith_range){UTIL_MIN(a.low, b.low), UTIL_MIN(a.high, b.high)};
    case ARITH_UMAX: return (arith_range){UTIL_MAX(a.low, b.low), UTIL_MAX(a.high, b.high)};
    case ARITH_UCLAMP: return b.high <= c.low ? (arith_range){b.low, c.high} : any;
    case ARITH_IAND: return (arith_range){0, UTIL_MIN(a.high, b.high)};
    case ARITH_USHR: return b.high < bits ? (arith_range){a.low >> b.high, a.high >> b.low} : any;
    case ARITH_ISHL:
        if (b.high >= bits || a.high > any.high >> b.high)
            return any;
        return (arith_range){a.low << b.low, a.high << b.high};
    case ARITH_UMUL_HIGH: return bits > 32 ? any : (arith_range){0, a.high * b.high >> bits};
    case ARITH_BIT_COUNT: return (arith_range){0, bits};
    case ARITH_U2U: return a.high <= any.high ? a : any;
    case ARITH_BCSEL: return (arith_range){UTIL_MIN(b.low, c.low), UTIL_MAX(b.high, c.high)};
    default: return any;
    }
}

arith_range arith_transfer_range(arith_op op, unsigned bits, const arith_range *in)
{
    /* A signed operation on values that are not negative is the unsigned one. */
    uint64_t largest = util_mask(bits) >> 1;
    bool first = in[0].high <= largest, second = in[1].high <= largest;
    switch (op) {
    case ARITH_IDIV: op = first && second ? ARITH_UDIV : op; break;
    case ARITH_IREM:
    case ARITH_IMOD: op = first && second ? ARITH_UMOD : op; break;
    case ARITH_IMIN: op = first && second ? ARITH_UMIN : op; break;
    case ARITH_ISHR: op = first ? ARITH_USHR : op; break;
    case ARITH_ICLAMP: op = second && in[2].high <= largest ? ARITH_UCLAMP : op; break;
    case ARITH_IMAX:
        if (first != second)
            return (arith_range){in[second].low, largest};
        op = first ? ARITH_UMAX : op;
        break;
    default: break;
    }
    return unsigned_range(op, bits, in);
}

unsigned arith_transfer_booleanness(arith_op op, unsigned a, unsigned b, arith_op *logic)
{
    *logic = op;
    switch (op) {
    case ARITH_IAND: return a && b ? (a & b) | ((a | b) & ARITH_ZERO_OR_ONE) : 0;
    case ARITH_IOR:
    case ARITH_IXOR: return a & b;
    case ARITH_INOT: return a & ARITH_ZERO_OR_ONES;
    case ARITH_IMUL: *logic = ARITH_IAND; return a & b & ARITH_ZERO_OR_ONE;
    default: break;
    }
    *logic = ARITH_NONE;
    if (op == ARITH_INEG)
        return (a & ARITH_ZERO_OR_ONE ? ARITH_ZERO_OR_ONES : 0) |
               (a & ARITH_ZERO_OR_ONES ? ARITH_ZERO_OR_ONE : 0);
    return op == ARITH_I2I ? a : op == ARITH_U2U ? a & ARITH_ZERO_OR_ONE : 0;
}

/* Lets the bits and the range each tighten the other. */
static arith_facts reconcile(arith_facts facts)
{
    if (facts.booleanness & ARITH_ZERO_OR_ONE)
        facts.range.high = UTIL_MIN(facts.range.high, 1);
    facts.range.low = UTIL_MAX(facts.range.low, facts.known.ones);
    facts.range.high = UTIL_MIN(facts.range.high, ~facts.known.zeros);
    uint64_t shared = ~smear(facts.range.low ^ facts.range.high);
    facts.known.zeros |= ~facts.range.low & shared;
    facts.known.ones |= facts.range.low & shared;
    facts.booleanness |= facts.range.high <= 1 ? ARITH_ZERO_OR_ONE : 0;
    return facts;
}

arith_facts arith_transfer(arith_op op, unsigned bits, unsigned operand_bits, const arith_facts *in)
{
    arith_known_bits known[ARITH_MAX_OPERANDS];
    arith_range ranges[ARITH_MAX_OPERANDS];
    for (unsigned i = 0; i < ARITH_MAX_OPERANDS; i++) {
        known[i] = in[i].known;
        ranges[i] = in[i].range;
    }
    if (op == ARITH_ISHL_WRAP || op == ARITH_ISHR_WRAP || op == ARITH_USHR_WRAP) {
        known[1] = (arith_known_bits){known[1].zeros | ~(bits - 1ull), known[1].ones & (bits - 1)};
        ranges[1] = (arith_range){known[1].ones, ~known[1].zeros};
        op = op == ARITH_ISHL_WRAP ? ARITH_ISHL : op == ARITH_ISHR_WRAP ? ARITH_ISHR : ARITH_USHR;
    } else if (op == ARITH_IMUL24 && !((ranges[0].high | ranges[1].high) >> 23)) {
        op = ARITH_IMUL;
    }
    arith_op logic;
    return reconcile((arith_facts){
        arith_transfer_bits(op, bits, operand_bits, known), arith_transfer_range(op, bits, ranges),
        op == ARITH_BCSEL
            ? in[1].booleanness & in[2].booleanness
            : arith_transfer_booleanness(op, in[0].booleanness, in[1].booleanness, &logic)});
}
