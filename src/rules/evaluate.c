/* What each operation gives on constants. The constant folder and the rules' conditions use it. */
#include "rules/ops.h"

static uint64_t highest_bit(uint64_t a)
{
    return a ? (uint64_t)(63 - __builtin_clzll(a)) : UINT64_MAX;
}

static uint64_t reverse_bits(uint64_t a, unsigned bits)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result = result << 1 | (a >> i & 1);
    return result;
}

static bool bit_field(rules_op op, unsigned bits, const uint64_t *in, uint64_t *result)
{
    uint64_t offset = in[op == RULES_BFI ? 2 : 1], count = in[op == RULES_BFI ? 3 : 2];
    if (offset > bits || count > bits - offset)
        return false;
    if (count == 0) {
        *result = op == RULES_BFI ? in[0] : 0;
        return true;
    }
    uint64_t mask = util_mask((unsigned)count);
    if (op == RULES_BFI)
        *result = (in[0] & ~(mask << offset)) | (in[1] & mask) << offset;
    else if (op == RULES_UBFE)
        *result = in[0] >> offset & mask;
    else
        *result = (uint64_t)util_sign_extend(in[0] >> offset, (unsigned)count);
    return true;
}

static bool signed_division(rules_op op, unsigned bits, int64_t a, int64_t b, uint64_t *result)
{
    if (b == 0 || (b == -1 && a == util_sign_extend(rules_sign_bit(bits), bits)))
        return false;
    int64_t remainder = a % b;
    if (op == RULES_IMOD && remainder != 0 && (remainder < 0) != (b < 0))
        remainder += b;
    *result = (uint64_t)(op == RULES_IDIV ? a / b : remainder);
    return true;
}

static bool evaluate_integer(rules_op op, unsigned bits, const uint64_t *in, uint64_t *result)
{
    uint64_t a = in[0], b = in[1], c = in[2], r;
    int64_t sa = util_sign_extend(a, bits), sb = util_sign_extend(b, bits);
    int64_t sc = util_sign_extend(c, bits);
    if (((op == RULES_UDIV || op == RULES_UMOD) && b == 0) ||
        (op >= RULES_ISHL && op <= RULES_USHR && b >= bits) || (op == RULES_ICLAMP && sb > sc) ||
        (op == RULES_UCLAMP && b > c))
        return false;
    switch (op) {
    case RULES_INEG: r = -a; break;
    case RULES_IABS: r = sa < 0 ? -a : a; break;
    case RULES_ISIGN: r = (uint64_t)((sa > 0) - (sa < 0)); break;
    case RULES_IADD: r = a + b; break;
    case RULES_ISUB: r = a - b; break;
    case RULES_IMUL: r = a * b; break;
    case RULES_UDIV: r = a / b; break;
    case RULES_UMOD: r = a % b; break;
    case RULES_IDIV:
    case RULES_IREM:
    case RULES_IMOD: return signed_division(op, bits, sa, sb, result);
    case RULES_IMIN: r = sa < sb ? a : b; break;
    case RULES_IMAX: r = sa > sb ? a : b; break;
    case RULES_UMIN: r = UTIL_MIN(a, b); break;
    case RULES_UMAX: r = UTIL_MAX(a, b); break;
    case RULES_ICLAMP: r = sa < sb ? b : sa > sc ? c : a; break;
    case RULES_UCLAMP: r = a < b ? b : a > c ? c : a; break;
    case RULES_INOT: r = ~a; break;
    case RULES_IAND: r = a & b; break;
    case RULES_IOR: r = a | b; break;
    case RULES_IXOR: r = a ^ b; break;
    case RULES_ISHL: r = a << b; break;
    case RULES_ISHR: r = (uint64_t)util_sign_extend(a >> b, bits - (unsigned)b); break;
    case RULES_USHR: r = a >> b; break;
    case RULES_UBFE:
    case RULES_IBFE:
    case RULES_BFI: return bit_field(op, bits, in, result);
    case RULES_REVERSE: r = reverse_bits(a, bits); break;
    case RULES_BIT_COUNT: r = (uint64_t)__builtin_popcountll(a); break;
    case RULES_FIND_LSB: r = highest_bit(a & -a); break;
    case RULES_LOG2:
    case RULES_UFIND_MSB: r = highest_bit(a); break;
    case RULES_IFIND_MSB: r = highest_bit((uint64_t)(sa < 0 ? ~sa : sa)); break;
    case RULES_IEQ: r = a == b; break;
    case RULES_INE: r = a != b; break;
    case RULES_ILT: r = sa < sb; break;
    case RULES_IGE: r = sa >= sb; break;
    case RULES_ULT: r = a < b; break;
    case RULES_UGE: r = a >= b; break;
    case RULES_I2I: r = (uint64_t)sa; break;
    case RULES_BCSEL: r = a ? b : c; break;
    case RULES_ISHL_WRAP:
    case RULES_ISHR_WRAP:
    case RULES_USHR_WRAP:
        return evaluate_integer(op - RULES_ISHL_WRAP + RULES_ISHL, bits,
                                (uint64_t[]){a, b & (bits - 1), 0}, result);
    case RULES_IMUL24:
        if (sa != util_sign_extend(a, 24) || sb != util_sign_extend(b, 24))
            return false;
        r = a * b;
        break;
    case RULES_UMUL_HIGH:
    case RULES_IMUL_HIGH:
        if (bits > 32)
            return false;
        r = (op == RULES_UMUL_HIGH ? a * b : (uint64_t)(sa * sb)) >> bits;
        break;
    case RULES_POW2: r = a && !(a & (a - 1)); break;
    case RULES_NORMAL:
        r = rules_float_is_finite(bits, a) && rules_float_abs(bits, a) >> rules_fraction_bits(bits);
        break;
    case RULES_U2U:
    case RULES_AS_INT:
    case RULES_AS_FLOAT: r = a; break;
    default: return false;
    }
    *result = r;
    return true;
}

static bool float_to_integer(rules_op op, unsigned to, unsigned from, uint64_t a, uint64_t *result)
{
    bool negative = a & rules_sign_bit(from), is_signed = op == RULES_F2I || op == RULES_F2I_SAT;
    uint64_t limit = is_signed ? rules_sign_bit(to) - !negative : negative ? 0 : util_mask(to);
    uint64_t magnitude;
    bool fits = rules_float_to_integer(from, a, &magnitude) && magnitude <= limit;
    if (!fits)
        magnitude = rules_float_is_nan(from, a) ? 0 : limit;
    *result = negative ? -magnitude : magnitude;
    return fits || rules_is_lowered(op);
}

static uint64_t convert_toward_zero(rules_float_status *s, unsigned to, unsigned from, uint64_t a)
{
    uint64_t nearest = rules_float_convert(s, to, from, a);
    uint64_t back = rules_float_convert(&(rules_float_status){0}, from, to, nearest);
    return nearest - (rules_float_abs(from, back) > rules_float_abs(from, a));
}

static bool compare(rules_op op, unsigned bits, uint64_t a, uint64_t b)
{
    if (op == RULES_FISINF)
        return rules_float_abs(bits, a) == rules_float_infinity(bits);
    if (rules_float_is_nan(bits, a) || rules_float_is_nan(bits, b))
        return op >= RULES_FEQU;
    int64_t x = rules_float_rank(bits, a), y = rules_float_rank(bits, b);
    switch (op) {
    case RULES_FEQ:
    case RULES_FEQU: return x == y;
    case RULES_FNEO:
    case RULES_FNEU: return x != y;
    case RULES_FLT:
    case RULES_FLTU: return x < y;
    case RULES_FGE:
    case RULES_FGEU: return x >= y;
    default: return false;
    }
}

/* A NaN gives way to the other operand, and -0 is below +0. */
static uint64_t extreme(bool larger, unsigned bits, uint64_t a, uint64_t b)
{
    if (rules_float_is_nan(bits, a) || rules_float_is_nan(bits, b))
        return rules_float_is_nan(bits, a) ? b : a;
    int64_t x = rules_float_rank(bits, a), y = rules_float_rank(bits, b);
    return (x == y ? a > b : x < y) == larger ? b : a;
}

static uint64_t clamp(unsigned bits, uint64_t a, uint64_t low, uint64_t high)
{
    return extreme(false, bits, extreme(true, bits, a, low), high);
}

static uint64_t smoothstep(rules_float_status *s, unsigned bits, const uint64_t *in)
{
    uint64_t t = rules_float_div(s, bits, rules_float_sub(s, bits, in[2], in[0]),
                                 rules_float_sub(s, bits, in[1], in[0]));
    if (rules_float_is_nan(bits, t))
        return t;
    t = clamp(bits, t, 0, rules_float_one(bits));
    uint64_t slope = rules_float_sub(s, bits, rules_float_from_integer(s, bits, false, 3),
                                     rules_float_add(s, bits, t, t));
    return rules_float_mul(s, bits, rules_float_mul(s, bits, t, t), slope);
}

/* Only where no step rounds: a quotient that is off by one ulp moves the result by all of b. */
static bool float_remainder(rules_float_status *s, rules_op op, unsigned bits, uint64_t a,
                            uint64_t b, uint64_t *result)
{
    uint64_t quotient = rules_float_div(s, bits, a, b);
    uint64_t whole =
        rules_float_round(bits, quotient, op == RULES_FMOD ? RULES_DOWNWARD : RULES_TOWARD_ZERO);
    if (s->inexact && whole == quotient)
        return false;
    rules_float_status rest = {0};
    *result = rules_float_sub(&rest, bits, a, rules_float_mul(&rest, bits, b, whole));
    s->denormal |= rest.denormal;
    return !rest.inexact;
}

static bool elementary(rules_float_status *s, rules_op op, unsigned bits, uint64_t a, uint64_t b,
                       uint64_t *result)
{
    if (bits == 64 || !rules_float_is_finite(bits, a) || !rules_float_is_finite(bits, b) ||
        !rules_elementary(op, rules_float_convert(s, 64, bits, a),
                          rules_float_convert(s, 64, bits, b), result))
        return false;
    *result = rules_float_convert(s, bits, 64, *result);
    s->inexact = true;
    return true;
}

static bool is_tie(unsigned bits, uint64_t a)
{
    uint64_t whole = rules_float_round(bits, a, RULES_TOWARD_ZERO);
    uint64_t fraction = rules_float_sub(&(rules_float_status){0}, bits, a, whole);
    return rules_float_scale(&(rules_float_status){0}, bits, rules_float_abs(bits, fraction), 1) ==
           rules_float_one(bits);
}

static bool evaluate_float(rules_float_status *s, rules_op op, unsigned bits, const uint64_t *in,
                           uint64_t *result)
{
    uint64_t a = in[0], b = in[1], c = in[2], one = rules_float_one(bits), r;
    switch (op) {
    case RULES_FNEG: r = a ^ rules_sign_bit(bits); break;
    case RULES_FABS: r = rules_float_abs(bits, a); break;
    case RULES_FSIGN: r = rules_float_abs(bits, a) ? one | (a & rules_sign_bit(bits)) : a; break;
    case RULES_FADD: r = rules_float_add(s, bits, a, b); break;
    case RULES_FSUB: r = rules_float_sub(s, bits, a, b); break;
    case RULES_FMUL: r = rules_float_mul(s, bits, a, b); break;
    case RULES_FDIV: r = rules_float_div(s, bits, a, b); break;
    case RULES_FREM:
    case RULES_FMOD: return float_remainder(s, op, bits, a, b, result);
    case RULES_FFLOOR: r = rules_float_round(bits, a, RULES_DOWNWARD); break;
    case RULES_FCEIL: r = rules_float_round(bits, a, RULES_UPWARD); break;
    case RULES_FTRUNC: r = rules_float_round(bits, a, RULES_TOWARD_ZERO); break;
    case RULES_FROUND:
    case RULES_FROUND_EVEN:
        /* Each GPU breaks Round's ties its own way, and a shader may count on consistency. */
        if (op == RULES_FROUND && is_tie(bits, a))
            return false;
        r = rules_float_round(bits, a, RULES_TO_NEAREST_EVEN);
        break;
    case RULES_FFRACT:
        r = rules_float_sub(s, bits, a, rules_float_round(bits, a, RULES_DOWNWARD));
        break;
    case RULES_FMIN:
    case RULES_NMIN: r = extreme(false, bits, a, b); break;
    case RULES_FMAX:
    case RULES_NMAX: r = extreme(true, bits, a, b); break;
    case RULES_FCLAMP:
    case RULES_NCLAMP:
        if (compare(RULES_FLTU, bits, c, b))
            return false;
        r = clamp(bits, a, b, c);
        break;
    case RULES_FSTEP: r = compare(RULES_FLT, bits, b, a) ? 0 : one; break;
    case RULES_FFMA: r = rules_float_add(s, bits, rules_float_mul(s, bits, a, b), c); break;
    case RULES_FLRP:
        r = rules_float_mul(s, bits, a, rules_float_sub(s, bits, one, c));
        r = rules_float_add(s, bits, r, rules_float_mul(s, bits, b, c));
        break;
    case RULES_FSMOOTHSTEP:
        if (!compare(RULES_FLT, bits, a, b))
            return false;
        r = smoothstep(s, bits, in);
        break;
    case RULES_LDEXP:
        /* The exponent's width is not known here, so a negative one folds only at 32 bits. */
        if (b > 127 && (b > UINT32_MAX || b < (uint32_t)-126))
            return false;
        r = rules_float_scale(s, bits, a, (int)util_sign_extend(b, 32));
        if (s->overflow)
            return false;
        break;
    case RULES_FSQRT: r = rules_float_sqrt(s, bits, a); break;
    case RULES_FRSQ:
        if (rules_float_rank(bits, a) <= 0)
            return false;
        r = rules_float_sqrt(s, 64, rules_float_convert(s, 64, bits, a));
        r = rules_float_convert(s, bits, 64, rules_float_div(s, 64, rules_float_one(64), r));
        break;
    default: return elementary(s, op, bits, a, b, result);
    }
    *result = r;
    return true;
}

static bool evaluate_with_floats(rules_float_status *s, rules_op op, unsigned to, unsigned from,
                                 const uint64_t *in, uint64_t *result)
{
    if (op == RULES_I2F || op == RULES_U2F) {
        bool negative = op == RULES_I2F && (in[0] & rules_sign_bit(from));
        *result =
            rules_float_from_integer(s, to, negative, negative ? -in[0] & util_mask(from) : in[0]);
        return true;
    }
    bool has_nan = false;
    for (unsigned i = 0; i < (op == RULES_LDEXP ? 1 : rules_ops[op].num_operands); i++) {
        s->denormal |= rules_float_is_denormal(from, in[i]);
        has_nan |= rules_float_is_nan(from, in[i]);
    }
    if (rules_ops[op].signature[0] == 'I')
        return float_to_integer(op, to, from, in[0], result);
    if (rules_ops[op].signature[0] == 'b') {
        *result = compare(op, from, in[0], in[1]);
        return true;
    }
    if (has_nan && (op < RULES_NMIN || op > RULES_NCLAMP))
        return false;
    if (op == RULES_F2F)
        *result = rules_float_convert(s, to, from, in[0]);
    else if (op == RULES_F2F_RTZ)
        *result = convert_toward_zero(s, to, from, in[0]);
    else if (!evaluate_float(s, op, to, in, result))
        return false;
    return !rules_float_is_nan(to, *result);
}

bool rules_evaluate(rules_float_status *status, rules_op op, unsigned bits, unsigned operand_bits,
                    const uint64_t *operands, uint64_t *result)
{
    uint64_t in[RULES_MAX_OPERANDS] = {0}, value = 0;
    for (unsigned i = 0; i < rules_ops[op].num_operands; i++)
        in[i] = operands[i];
    bool defined;
    if (!rules_computes_on_floats(op)) {
        defined = evaluate_integer(op, operand_bits, in, &value);
    } else {
        rules_float_status own = {0};
        defined = evaluate_with_floats(&own, op, bits, operand_bits, in, &value);
        status->inexact |= own.inexact;
        status->denormal |= own.denormal;
        status->overflow |= own.overflow;
        status->approximate |= own.inexact && (rules_ops[op].flags & RULES_ESTIMATED);
    }
    *result = value & util_mask(bits);
    return defined;
}
