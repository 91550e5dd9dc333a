#include "rules/facts.h"

/* The low `count` bits, for any count. */
static uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static unsigned trailing_ones(uint64_t value)
{
    return ~value ? (unsigned)__builtin_ctzll(~value) : 64;
}

/* Every bit from the highest set one down. */
static uint64_t smear(uint64_t value)
{
    return value ? UINT64_MAX >> __builtin_clzll(value) : 0;
}

static rules_known_bits join_bits(rules_known_bits a, rules_known_bits b)
{
    return (rules_known_bits){a.zeros & b.zeros, a.ones & b.ones};
}

rules_facts rules_join_facts(rules_facts a, rules_facts b)
{
    return (rules_facts){join_bits(a.known, b.known),
                         {UTIL_MIN(a.range.low, b.range.low), UTIL_MAX(a.range.high, b.range.high)},
                         a.booleanness & b.booleanness};
}

static rules_known_bits invert(rules_known_bits a)
{
    return (rules_known_bits){a.ones, a.zeros};
}

/* A carry is known where the smallest and the largest sums agree on it. */
static rules_known_bits add_bits(rules_known_bits a, rules_known_bits b, unsigned carry)
{
    uint64_t smallest = a.ones + b.ones + carry, largest = ~a.zeros + ~b.zeros + carry;
    uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(smallest ^ largest);
    return (rules_known_bits){~smallest & known, smallest & known};
}

static uint64_t shift_signed(uint64_t value, unsigned bits, uint64_t count)
{
    return (uint64_t)util_sign_extend(value >> count, bits - (unsigned)count);
}

static rules_known_bits shift_bits(rules_op op, unsigned bits, rules_known_bits a,
                                   rules_known_bits count)
{
    uint64_t least = count.ones, most = ~count.zeros, mask = util_mask(bits);
    if (most >= bits)
        return (rules_known_bits){0};
    if (least != most) {
        if (op == RULES_ISHL)
            return (rules_known_bits){.zeros = low_bits(trailing_ones(a.zeros) + least)};
        return (rules_known_bits){.zeros =
                                      op == RULES_USHR ? ~(smear(~a.zeros & mask) >> least) : 0};
    }
    if (op == RULES_ISHL)
        return (rules_known_bits){a.zeros << least | low_bits(least), a.ones << least};
    if (op == RULES_USHR)
        return (rules_known_bits){~((~a.zeros & mask) >> least), a.ones >> least};
    return (rules_known_bits){shift_signed(a.zeros & mask, bits, least),
                              shift_signed(a.ones, bits, least)};
}

static rules_known_bits field_bits(unsigned bits, const rules_known_bits *in)
{
    uint64_t offset = ~in[1].zeros, count = ~in[2].zeros;
    if (offset >= bits || count > bits - offset)
        return (rules_known_bits){0};
    if (offset != in[1].ones || count != in[2].ones)
        return (rules_known_bits){.zeros = ~low_bits(count)};
    return (rules_known_bits){in[0].zeros >> offset | ~low_bits(count),
                              in[0].ones >> offset & low_bits(count)};
}

static rules_known_bits unmasked_bits(rules_op op, unsigned bits, unsigned operand_bits,
                                      const rules_known_bits *in)
{
    rules_known_bits a = in[0], b = in[1];
    switch (op) {
    case RULES_INOT: return invert(a);
    case RULES_IAND: return (rules_known_bits){a.zeros | b.zeros, a.ones & b.ones};
    case RULES_IOR: return (rules_known_bits){a.zeros & b.zeros, a.ones | b.ones};
    case RULES_IXOR:
        return (rules_known_bits){(a.zeros & b.zeros) | (a.ones & b.ones),
                                  (a.zeros & b.ones) | (a.ones & b.zeros)};
    case RULES_IADD: return add_bits(a, b, 0);
    case RULES_ISUB: return add_bits(a, invert(b), 1);
    case RULES_INEG: return add_bits((rules_known_bits){.zeros = UINT64_MAX}, invert(a), 1);
    case RULES_IMUL:
        return (rules_known_bits){.zeros =
                                      low_bits(trailing_ones(a.zeros) + trailing_ones(b.zeros))};
    case RULES_ISHL:
    case RULES_ISHR:
    case RULES_USHR: return shift_bits(op, bits, a, b);
    case RULES_UBFE: return field_bits(bits, in);
    case RULES_IMIN:
    case RULES_IMAX:
    case RULES_UMIN:
    case RULES_UMAX: return join_bits(a, b);
    case RULES_BCSEL: return join_bits(b, in[2]);
    case RULES_U2U: return a;
    case RULES_I2I:
        return (rules_known_bits){(uint64_t)util_sign_extend(a.zeros, operand_bits),
                                  (uint64_t)util_sign_extend(a.ones, operand_bits)};
    default: return (rules_known_bits){0};
    }
}

rules_known_bits rules_transfer_bits(rules_op op, unsigned bits, unsigned operand_bits,
                                     const rules_known_bits *in)
{
    rules_known_bits known = unmasked_bits(op, bits, operand_bits, in);
    return (rules_known_bits){known.zeros | ~util_mask(bits), known.ones & util_mask(bits)};
}

static rules_range unsigned_range(rules_op op, unsigned bits, const rules_range *in)
{
    rules_range a = in[0], b = in[1], c = in[2], any = {0, util_mask(bits)};
    uint64_t product;
    switch (op) {
    case RULES_IADD:
        return a.high <= any.high - b.high ? (rules_range){a.low + b.low, a.high + b.high} : any;
    case RULES_ISUB: return a.low >= b.high ? (rules_range){a.low - b.high, a.high - b.low} : any;
    case RULES_IMUL:
        if (__builtin_mul_overflow(a.high, b.high, &product) || product > any.high)
            return any;
        return (rules_range){a.low * b.low, product};
    case RULES_UDIV: return b.low ? (rules_range){a.low / b.high, a.high / b.low} : any;
    case RULES_UMOD: return b.low ? (rules_range){0, UTIL_MIN(a.high, b.high - 1)} : any;
    case RULES_UMIN: return (rules_range){UTIL_MIN(a.low, b.low), UTIL_MIN(a.high, b.high)};
    case RULES_UMAX: return (rules_range){UTIL_MAX(a.low, b.low), UTIL_MAX(a.high, b.high)};
    case RULES_UCLAMP: return b.high <= c.low ? (rules_range){b.low, c.high} : any;
    case RULES_IAND: return (rules_range){0, UTIL_MIN(a.high, b.high)};
    case RULES_USHR: return b.high < bits ? (rules_range){a.low >> b.high, a.high >> b.low} : any;
    case RULES_ISHL:
        if (b.high >= bits || a.high > any.high >> b.high)
            return any;
        return (rules_range){a.low << b.low, a.high << b.high};
    case RULES_UMUL_HIGH: return bits > 32 ? any : (rules_range){0, a.high * b.high >> bits};
    case RULES_BIT_COUNT: return (rules_range){0, bits};
    case RULES_U2U: return a.high <= any.high ? a : any;
    case RULES_BCSEL: return (rules_range){UTIL_MIN(b.low, c.low), UTIL_MAX(b.high, c.high)};
    default: return any;
    }
}

rules_range rules_transfer_range(rules_op op, unsigned bits, const rules_range *in)
{
    /* A signed operation on values that are not negative is the unsigned one. */
    uint64_t largest = util_mask(bits) >> 1;
    bool first = in[0].high <= largest, second = in[1].high <= largest;
    switch (op) {
    case RULES_IDIV: op = first && second ? RULES_UDIV : op; break;
    case RULES_IREM:
    case RULES_IMOD: op = first && second ? RULES_UMOD : op; break;
    case RULES_IMIN: op = first && second ? RULES_UMIN : op; break;
    case RULES_ISHR: op = first ? RULES_USHR : op; break;
    case RULES_ICLAMP: op = second && in[2].high <= largest ? RULES_UCLAMP : op; break;
    case RULES_IMAX:
        if (first != second)
            return (rules_range){in[second].low, largest};
        op = first ? RULES_UMAX : op;
        break;
    default: break;
    }
    return unsigned_range(op, bits, in);
}

unsigned rules_transfer_booleanness(rules_op op, unsigned a, unsigned b, rules_op *logic)
{
    *logic = op;
    switch (op) {
    case RULES_IAND: return a && b ? (a & b) | ((a | b) & RULES_ZERO_OR_ONE) : 0;
    case RULES_IOR:
    case RULES_IXOR: return a & b;
    case RULES_INOT: return a & RULES_ZERO_OR_ONES;
    case RULES_IMUL: *logic = RULES_IAND; return a & b & RULES_ZERO_OR_ONE;
    default: break;
    }
    *logic = RULES_NONE;
    if (op == RULES_INEG)
        return (a & RULES_ZERO_OR_ONE ? RULES_ZERO_OR_ONES : 0) |
               (a & RULES_ZERO_OR_ONES ? RULES_ZERO_OR_ONE : 0);
    return op == RULES_I2I ? a : op == RULES_U2U ? a & RULES_ZERO_OR_ONE : 0;
}

/* Lets the bits and the range each tighten the other. */
static rules_facts reconcile(rules_facts facts)
{
    if (facts.booleanness & RULES_ZERO_OR_ONE)
        facts.range.high = UTIL_MIN(facts.range.high, 1);
    facts.range.low = UTIL_MAX(facts.range.low, facts.known.ones);
    facts.range.high = UTIL_MIN(facts.range.high, ~facts.known.zeros);
    uint64_t shared = ~smear(facts.range.low ^ facts.range.high);
    facts.known.zeros |= ~facts.range.low & shared;
    facts.known.ones |= facts.range.low & shared;
    facts.booleanness |= facts.range.high <= 1 ? RULES_ZERO_OR_ONE : 0;
    return facts;
}

rules_facts rules_transfer(rules_op op, unsigned bits, unsigned operand_bits, const rules_facts *in)
{
    rules_known_bits known[RULES_MAX_OPERANDS];
    rules_range ranges[RULES_MAX_OPERANDS];
    for (unsigned i = 0; i < RULES_MAX_OPERANDS; i++) {
        known[i] = in[i].known;
        ranges[i] = in[i].range;
    }
    if (op >= RULES_ISHL_WRAP && op <= RULES_USHR_WRAP) {
        known[1] = (rules_known_bits){known[1].zeros | ~(bits - 1ull), known[1].ones & (bits - 1)};
        ranges[1] = (rules_range){known[1].ones, ~known[1].zeros};
        op = op - RULES_ISHL_WRAP + RULES_ISHL;
    } else if (op == RULES_IMUL24 && !((ranges[0].high | ranges[1].high) >> 23)) {
        op = RULES_IMUL;
    }
    rules_op logic;
    return reconcile((rules_facts){
        rules_transfer_bits(op, bits, operand_bits, known), rules_transfer_range(op, bits, ranges),
        op == RULES_BCSEL
            ? in[1].booleanness & in[2].booleanness
            : rules_transfer_booleanness(op, in[0].booleanness, in[1].booleanness, &logic)});
}
