/* What each operation gives on constants. The constant folder and the rules' conditions use it. */
#include "arith/ops.h"

static uint64_t highest_bit(uint64_t a)
{
    return a ? (uint64_t)(63 - util_leading_zeros64(a)) : UINT64_MAX;
}

static uint64_t reverse_bits(uint64_t a, unsigned bits)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result = result << 1 | (a >> i & 1);
    return result;
}

static bool bit_field(arith_op op, unsigned bits, const uint64_t *in, uint64_t *result)
{
    uint64_t offset = in[op == ARITH_BFI ? 2 : 1], count = in[op == ARITH_BFI ? 3 : 2];
    if (offset > bits || count > bits - offset)
        return false;
    if (count == 0) {
        *result = op == ARITH_BFI ? in[0] : 0;
        return true;
    }
    uint64_t mask = util_mask((unsigned)count);
    if (op == ARITH_BFI)
        *result = (in[0] & ~(mask << offset)) | (in[1] & mask) << offset;
    else if (op == ARITH_UBFE)
        *result = in[0] >> offset & mask;
    else
        *result = (uint64_t)util_sign_extend(in[0] >> offset, (unsigned)count);
    return true;
}

static bool signed_division(arith_op op, unsigned bits, int64_t a, int64_t b, uint64_t *result)
{
    if (b == 0 || (b == -1 && a == util_sign_extend(arith_sign_bit(bits), bits)))
        return false;
    int64_t remainder = a % b;
    if (op == ARITH_IMOD && remainder != 0 && (remainder < 0) != (b < 0))
        remainder += b;
    *result = (uint64_t)(op == ARITH_IDIV ? a / b : remainder);
    return true;
}

static bool evaluate_integer(arith_op op, unsigned bits, const uint64_t *in, uint64_t *result)
{
    uint64_t a = in[0], b = in[1], c = in[2], r;
    int64_t sa = util_sign_extend(a, bits), sb = util_sign_extend(b, bits);
    int64_t sc = util_sign_extend(c, bits);
    if (((op == ARITH_UDIV || op == ARITH_UMOD) && b == 0) ||
        (arith_is(op, ARITH_SHIFT) && b >= bits) || (op == ARITH_ICLAMP && sb > sc) ||
        (op == ARITH_UCLAMP && b > c))
        return false;
    switch (op) {
    case ARITH_INEG: r = -a; break;
    case ARITH_IABS: r = sa < 0 ? -a : a; break;
    case ARITH_ISIGN: r = (uint64_t)((sa > 0) - (sa < 0)); break;
    case ARITH_IADD: r = a + b; break;
    case ARITH_ISUB: r = a - b; break;
    case ARITH_IMUL: r = a * b; break;
    case ARITH_UDIV: r = a / b; break;
    case ARITH_UMOD: r = a % b; break;
    case ARITH_IDIV:
    case ARITH_IREM:
    case ARITH_IMOD: return signed_division(op, bits, sa, sb, result);
    case ARITH_IMIN: r = sa < sb ? a : b; break;
    case ARITH_IMAX: r = sa > sb ? a : b; break;
    case ARITH_UMIN: r = UTIL_MIN(a, b); break;
    case ARITH_UMAX: r = UTIL_MAX(a, b); break;
    case ARITH_ICLAMP: r = sa < sb ? b : sa > sc ? c : a; break;
    case ARITH_UCLAMP: r = a < b ? b : a > c ? c : a; break;
    case ARITH_INOT: r = ~a; break;
    case ARITH_IAND: r = a & b; break;
    case ARITH_IOR: r = a | b; break;
    case ARITH_IXOR: r = a ^ b; break;
    case ARITH_ISHL: r = a << b; break;
    case ARITH_ISHR: r = (uint64_t)util_sign_extend(a >> b, bits - (unsigned)b); break;
    case ARITH_USHR: r = a >> b; break;
    case ARITH_UBFE:
    case ARITH_IBFE:
    case ARITH_BFI: return bit_field(op, bits, in, result);
    case ARITH_REVERSE: r = reverse_bits(a, bits); break;
    case ARITH_BIT_COUNT: r = (uint64_t)util_count_ones64(a); break;
    case ARITH_FIND_LSB: r = highest_bit(a & -a); break;
    case ARITH_LOG2:
    case ARITH_UFIND_MSB: r = highest_bit(a); break;
    case ARITH_IFIND_MSB: r = highest_bit((uint64_t)(sa < 0 ? ~sa : sa)); break;
    case ARITH_IEQ: r = a == b; break;
    case ARITH_INE: r = a != b; break;
    case ARITH_ILT: r = sa < sb; break;
    case ARITH_IGE: r = sa >= sb; break;
    case ARITH_ULT: r = a < b; break;
    case ARITH_UGE: r = a >= b; break;
    case ARITH_I2I: r = (uint64_t)sa; break;
    case ARITH_BCSEL: r = a ? b : c; break;
    case ARITH_ISHL_WRAP:
    case ARITH_ISHR_WRAP:
    case ARITH_USHR_WRAP:
        return evaluate_integer(op - ARITH_ISHL_WRAP + ARITH_ISHL, bits,
                                (uint64_t[]){a, b & (bits - 1), 0}, result);
    case ARITH_IMUL24:
        if (sa != util_sign_extend(a, 24) || sb != util_sign_extend(b, 24))
            return false;
        r = a * b;
        break;
    case ARITH_UMUL_HIGH:
    case ARITH_IMUL_HIGH:
        if (bits > 32)
            return false;
        r = (op == ARITH_UMUL_HIGH ? a * b : (uint64_t)(sa * sb)) >> bits;
        break;
    case ARITH_POW2: r = a && !(a & (a - 1)); break;
    case ARITH_NORMAL:
        r = arith_float_is_finite(bits, a) && arith_float_abs(bits, a) >> arith_fraction_bits(bits);
        break;
    case ARITH_U2U:
    case ARITH_AS_INT:
    case ARITH_AS_FLOAT: r = a; break;
    default: return false;
    }
    *result = r;
    return true;
}

static bool float_to_integer(arith_op op, unsigned to, unsigned from, uint64_t a, uint64_t *result)
{
    bool negative = a & arith_sign_bit(from), is_signed = op == ARITH_F2I || op == ARITH_F2I_SAT;
    uint64_t limit = is_signed ? arith_sign_bit(to) - !negative : negative ? 0 : util_mask(to);
    uint64_t magnitude;
    bool fits = arith_float_to_integer(from, a, &magnitude) && magnitude <= limit;
    if (!fits)
        magnitude = arith_float_is_nan(from, a) ? 0 : limit;
    *result = negative ? -magnitude : magnitude;
    return fits || arith_is(op, ARITH_LOWERED);
}

static uint64_t convert_toward_zero(arith_float_status *s, unsigned to, unsigned from, uint64_t a)
{
    uint64_t nearest = arith_float_convert(s, to, from, a);
    uint64_t back = arith_float_convert(&(arith_float_status){0}, from, to, nearest);
    return nearest - (arith_float_abs(from, back) > arith_float_abs(from, a));
}

static bool compare(arith_op op, unsigned bits, uint64_t a, uint64_t b)
{
    if (op == ARITH_FISINF)
        return arith_float_abs(bits, a) == arith_float_infinity(bits);
    if (arith_float_is_nan(bits, a) || arith_float_is_nan(bits, b))
        return op == ARITH_FISNAN || arith_is(op, ARITH_UNORDERED);
    int64_t x = arith_float_rank(bits, a), y = arith_float_rank(bits, b);
    switch (op) {
    case ARITH_FEQ:
    case ARITH_FEQU: return x == y;
    case ARITH_FNEO:
    case ARITH_FNEU: return x != y;
    case ARITH_FLT:
    case ARITH_FLTU: return x < y;
    case ARITH_FGE:
    case ARITH_FGEU: return x >= y;
    default: return false;
    }
}

/* A NaN gives way to the other operand, and -0 is below +0. */
static uint64_t extreme(bool larger, unsigned bits, uint64_t a, uint64_t b)
{
    if (arith_float_is_nan(bits, a) || arith_float_is_nan(bits, b))
        return arith_float_is_nan(bits, a) ? b : a;
    int64_t x = arith_float_rank(bits, a), y = arith_float_rank(bits, b);
    return (x == y ? a > b : x < y) == larger ? b : a;
}

static uint64_t clamp(unsigned bits, uint64_t a, uint64_t low, uint64_t high)
{
    return extreme(false, bits, extreme(true, bits, a, low), high);
}

static uint64_t smoothstep(arith_float_status *s, unsigned bits, const uint64_t *in)
{
    uint64_t t = arith_float_div(s, bits, arith_float_sub(s, bits, in[2], in[0]),
                                 arith_float_sub(s, bits, in[1], in[0]));
    if (arith_float_is_nan(bits, t))
        return t;
    t = clamp(bits, t, 0, arith_float_one(bits));
    uint64_t slope = arith_float_sub(s, bits, arith_float_from_integer(s, bits, false, 3),
                                     arith_float_add(s, bits, t, t));
    return arith_float_mul(s, bits, arith_float_mul(s, bits, t, t), slope);
}

/* Only where no step rounds: a quotient that is off by one ulp moves the result by all of b. */
static bool float_remainder(arith_float_status *s, arith_op op, unsigned bits, uint64_t a,
                            uint64_t b, uint64_t *result)
{
    uint64_t quotient = arith_float_div(s, bits, a, b);
    uint64_t whole =
        arith_float_round(bits, quotient, op == ARITH_FMOD ? ARITH_DOWNWARD : ARITH_TOWARD_ZERO);
    if (s->inexact && whole == quotient)
        return false;
    arith_float_status rest = {0};
    *result = arith_float_sub(&rest, bits, a, arith_float_mul(&rest, bits, b, whole));
    s->denormal |= rest.denormal;
    return !rest.inexact;
}

static bool elementary(arith_float_status *s, arith_op op, unsigned bits, uint64_t a, uint64_t b,
                       uint64_t *result)
{
    if (bits == 64 || !arith_float_is_finite(bits, a) || !arith_float_is_finite(bits, b) ||
        !arith_elementary(op, arith_float_convert(s, 64, bits, a),
                          arith_float_convert(s, 64, bits, b), result))
        return false;
    *result = arith_float_convert(s, bits, 64, *result);
    s->inexact = true;
    return true;
}

static bool is_tie(unsigned bits, uint64_t a)
{
    uint64_t whole = arith_float_round(bits, a, ARITH_TOWARD_ZERO);
    uint64_t fraction = arith_float_sub(&(arith_float_status){0}, bits, a, whole);
    return arith_float_scale(&(arith_float_status){0}, bits, arith_float_abs(bits, fraction), 1) ==
           arith_float_one(bits);
}

static bool evaluate_float(arith_float_status *s, arith_op op, unsigned bits, const uint64_t *in,
                           uint64_t *result)
{
    uint64_t a = in[0], b = in[1], c = in[2], one = arith_float_one(bits), r;
    switch (op) {
    case ARITH_FNEG: r = a ^ arith_sign_bit(bits); break;
    case ARITH_FABS: r = arith_float_abs(bits, a); break;
    case ARITH_FSIGN: r = arith_float_abs(bits, a) ? one | (a & arith_sign_bit(bits)) : a; break;
    case ARITH_FADD: r = arith_float_add(s, bits, a, b); break;
    case ARITH_FSUB: r = arith_float_sub(s, bits, a, b); break;
    case ARITH_FMUL: r = arith_float_mul(s, bits, a, b); break;
    case ARITH_FDIV: r = arith_float_div(s, bits, a, b); break;
    case ARITH_FREM:
    case ARITH_FMOD: return float_remainder(s, op, bits, a, b, result);
    case ARITH_FFLOOR: r = arith_float_round(bits, a, ARITH_DOWNWARD); break;
    case ARITH_FCEIL: r = arith_float_round(bits, a, ARITH_UPWARD); break;
    case ARITH_FTRUNC: r = arith_float_round(bits, a, ARITH_TOWARD_ZERO); break;
    case ARITH_FROUND:
    case ARITH_FROUND_EVEN:
        /* Each GPU breaks Round's ties its own way, and a shader may count on consistency. */
        if (op == ARITH_FROUND && is_tie(bits, a))
            return false;
        r = arith_float_round(bits, a, ARITH_TO_NEAREST_EVEN);
        break;
    case ARITH_FFRACT:
        r = arith_float_sub(s, bits, a, arith_float_round(bits, a, ARITH_DOWNWARD));
        break;
    case ARITH_FMIN:
    case ARITH_NMIN: r = extreme(false, bits, a, b); break;
    case ARITH_FMAX:
    case ARITH_NMAX: r = extreme(true, bits, a, b); break;
    case ARITH_FCLAMP:
    case ARITH_NCLAMP:
        if (compare(ARITH_FLTU, bits, c, b))
            return false;
        r = clamp(bits, a, b, c);
        break;
    case ARITH_FSTEP: r = compare(ARITH_FLT, bits, b, a) ? 0 : one; break;
    case ARITH_FFMA: r = arith_float_add(s, bits, arith_float_mul(s, bits, a, b), c); break;
    case ARITH_FLRP:
        r = arith_float_mul(s, bits, a, arith_float_sub(s, bits, one, c));
        r = arith_float_add(s, bits, r, arith_float_mul(s, bits, b, c));
        break;
    case ARITH_FSMOOTHSTEP:
        if (!compare(ARITH_FLT, bits, a, b))
            return false;
        r = smoothstep(s, bits, in);
        break;
    case ARITH_LDEXP:
        /* The exponent's width is not known here, so a negative one folds only at 32 bits. */
        if (b > 127 && (b > UINT32_MAX || b < (uint32_t)-126))
            return false;
        r = arith_float_scale(s, bits, a, (int)util_sign_extend(b, 32));
        if (s->overflow)
            return false;
        break;
    case ARITH_FSQRT: r = arith_float_sqrt(s, bits, a); break;
    case ARITH_FRSQ:
        if (arith_float_rank(bits, a) <= 0)
            return false;
        r = arith_float_sqrt(s, 64, arith_float_convert(s, 64, bits, a));
        r = arith_float_convert(s, bits, 64, arith_float_div(s, 64, arith_float_one(64), r));
        break;
    default: return elementary(s, op, bits, a, b, result);
    }
    *result = r;
    return true;
}

static bool evaluate_with_floats(arith_float_status *s, arith_op op, unsigned to, unsigned from,
                                 const uint64_t *in, uint64_t *result)
{
    if (op == ARITH_I2F || op == ARITH_U2F) {
        bool negative = op == ARITH_I2F && (in[0] & arith_sign_bit(from));
        *result =
            arith_float_from_integer(s, to, negative, negative ? -in[0] & util_mask(from) : in[0]);
        return true;
    }
    bool has_nan = false;
    for (unsigned i = 0; i < (op == ARITH_LDEXP ? 1 : arith_ops[op].num_operands); i++) {
        s->denormal |= arith_float_is_denormal(from, in[i]);
        has_nan |= arith_float_is_nan(from, in[i]);
    }
    if (arith_ops[op].signature[0] == 'I')
        return float_to_integer(op, to, from, in[0], result);
    if (arith_ops[op].signature[0] == 'b') {
        *result = compare(op, from, in[0], in[1]);
        return true;
    }
    if (has_nan && !arith_is(op, ARITH_SKIPS_NAN))
        return false;
    if (op == ARITH_F2F)
        *result = arith_float_convert(s, to, from, in[0]);
    else if (op == ARITH_F2F_RTZ)
        *result = convert_toward_zero(s, to, from, in[0]);
    else if (!evaluate_float(s, op, to, in, result))
        return false;
    return !arith_float_is_nan(to, *result);
}

bool arith_evaluate(arith_float_status *status, arith_op op, unsigned bits, unsigned operand_bits,
                    const uint64_t *operands, uint64_t *result)
{
    uint64_t in[ARITH_MAX_OPERANDS] = {0}, value = 0;
    for (unsigned i = 0; i < arith_ops[op].num_operands; i++)
        in[i] = operands[i];
    bool defined;
    if (!arith_computes_on_floats(op)) {
        defined = evaluate_integer(op, operand_bits, in, &value);
    } else {
        arith_float_status own = {0};
        defined = evaluate_with_floats(&own, op, bits, operand_bits, in, &value);
        status->inexact |= own.inexact;
        status->denormal |= own.denormal;
        status->overflow |= own.overflow;
        status->approximate |= own.inexact && (arith_ops[op].flags & ARITH_ESTIMATED);
    }
    *result = value & util_mask(bits);
    return defined;
}
