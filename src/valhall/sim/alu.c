/* Arithmetic in the simulator. The tables behind special functions are taken to be exact. */
#include "valhall/sim/simulator.h"

#include "util/bitset.h"

#include <math.h>

#define PI 3.14159265358979323846

/* One lane of the running instruction. */
typedef struct lane {
    const valhall_machine *m;
    const valhall_inst *inst;
    uint64_t words[4];
    unsigned index, bits;
} lane;

/* The part of a source that the lane takes, and its width. */
static uint64_t part_of(const lane *l, unsigned source, unsigned *bits)
{
    uint32_t swizzle = l->inst->src[source].swizzle;
    unsigned digits = swizzle > 0xfff ? 4 : swizzle > 0xff ? 2 : 1, part = l->index;
    *bits = l->bits;
    if (swizzle) {
        unsigned letter = swizzle >> 4 * digits;
        *bits = letter == 0xa ? 16 : letter == 0xb ? 8 : 32;
        part = swizzle >> 4 * (digits - 1 - l->index % digits) & 3;
    }
    return l->words[source] >> part * *bits & util_mask(*bits);
}

static uint64_t integer(const lane *l, unsigned source, bool is_signed)
{
    unsigned bits;
    uint64_t value = part_of(l, source, &bits);
    return is_signed ? (uint64_t)util_sign_extend(value, bits) : value;
}

/* A float's bits, under the flush mode of the program's descriptor (panvk_vX_shader.c). */
static uint32_t flushed(const lane *l, uint32_t word, unsigned bits)
{
    if (bits == 16)
        return l->m->manifest->flushes_halves && !(word & 0x7c00) ? word & 0x8000 : word;
    return l->m->manifest->flushes_singles && !(word & 0x7f800000) ? word & 0x80000000 : word;
}

/* An inexact sum gets an odd last bit, so that it rounds again as the exact one would. */
static double add(double a, double b)
{
    double sum = a + b, part = sum - a, rest = (a - (sum - part)) + (b - part);
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return isfinite(sum) && rest != 0 && bits % 2 == 0 ? nextafter(sum, rest * INFINITY) : sum;
}

static double real(const lane *l, unsigned source)
{
    unsigned bits;
    uint32_t word = (uint32_t)part_of(l, source, &bits);
    word = flushed(l, word, bits);
    double x = util_float_of(bits == 16 ? util_half_to_single((uint16_t)word) : word);
    x = l->inst->src[source].abs ? fabs(x) : x;
    return l->inst->src[source].neg ? -x : x;
}

static double to_integer(double x, unsigned mode)
{
    return mode == VALHALL_ROUND_EVEN   ? rint(x)
           : mode == VALHALL_ROUND_UP   ? ceil(x)
           : mode == VALHALL_ROUND_DOWN ? floor(x)
                                        : trunc(x);
}

static uint32_t to_float(double x, unsigned bits, unsigned mode)
{
    if ((bits == 16 || mode) && isfinite(x) && x != 0) {
        int last = bits == 16 ? UTIL_MAX(ilogb(x), -14) - 10 : UTIL_MAX(ilogb(x), -126) - 23;
        double most = bits == 16 ? 65504 : 0x1.fffffep127;
        x = ldexp(to_integer(ldexp(x, -last), mode), last);
        if (fabs(x) > most)
            x = copysign(to_integer(copysign(0.75, x), mode) != 0 ? INFINITY : most, x);
    }
    uint32_t single = util_bits_of((float)x);
    return bits == 16 ? util_single_to_half(single, false) : single;
}

/* Of a NaN and a number they give the number, and -0 is below +0. */
static double larger(double a, double b)
{
    return a > b || isnan(b) || (a == b && !signbit(a)) ? a : b;
}

static double smaller(double a, double b)
{
    return -larger(-a, -b);
}

static uint32_t float_result(const lane *l, double x, unsigned bits)
{
    const valhall_inst *inst = l->inst;
    unsigned clamp = valhall_get(inst, VALHALL_FIELD_CLAMP);
    x = clamp & VALHALL_CLAMP_POSITIVE ? larger(x, 0) : x;
    x = clamp & VALHALL_CLAMP_SIGNED ? smaller(larger(x, -1), 1) : x;
    bool narrows = inst->half && l->bits == 32;
    bits = narrows ? 16 : bits;
    uint32_t result = flushed(l, to_float(x, bits, valhall_get(inst, VALHALL_FIELD_ROUND)), bits);
    return narrows ? result * 0x10001 : result;
}

static bool holds(const lane *l, bool is_less, bool is_equal, bool is_greater)
{
    switch (valhall_get(l->inst, VALHALL_FIELD_CONDITION)) {
    case VALHALL_EQ: return is_equal;
    case VALHALL_GT: return is_greater;
    case VALHALL_GE: return is_greater || is_equal;
    case VALHALL_NE: return !is_equal;
    case VALHALL_LT: return is_less;
    case VALHALL_LE: return is_less || is_equal;
    case VALHALL_GTLT: return is_less || is_greater;
    default: valhall_stop(l->m, INTERP_STOP_UNSUPPORTED, "the total order");
    }
}

static bool compare_floats(const lane *l)
{
    double a = real(l, 0), b = real(l, 1);
    return holds(l, b > a, a == b, a > b);
}

static uint32_t truth(const lane *l, bool value)
{
    unsigned type = valhall_get(l->inst, VALHALL_FIELD_RESULT);
    uint32_t one = l->bits == 16 ? 0x3c00 : 0x3f800000;
    return !value ? 0 : type == VALHALL_TRUE_1 ? 1 : type == VALHALL_TRUE_FLOAT ? one : UINT32_MAX;
}

/* The mantissa is from 0.5 to 1, or for logarithms from 0.75 to 1.5. */
static double split(double x, bool for_log, int *exponent)
{
    *exponent = 0;
    double mantissa = isfinite(x) && x != 0 ? frexp(x, exponent) : x;
    bool doubles = for_log && mantissa != 0 && fabs(mantissa) < 0.75;
    *exponent -= doubles;
    return doubles ? 2 * mantissa : mantissa;
}

static double scale(double x, int64_t exponent)
{
    return ldexp(x, (int)UTIL_MAX(UTIL_MIN(exponent, 600), -600));
}

/* Faces are +x, -x, +y and so on, in the top three bits. z wins a tie, and then y. */
static uint32_t cube_face(valhall_thread *t, const double v[3])
{
    unsigned axis = fabs(v[1]) >= fabs(v[0]);
    axis = fabs(v[2]) >= fabs(v[axis]) ? 2 : axis;
    float *direction = t->directions[t->num_directions++ % VALHALL_RECENT];
    for (unsigned i = 0; i < 3; i++)
        direction[i] = (float)v[i];
    return (2 * axis + (signbit(v[axis]) != 0)) << 29;
}

static uint64_t float_lane(const lane *l, valhall_thread *t)
{
    const valhall_inst *inst = l->inst;
    double a = real(l, 0), b = real(l, 1), c = real(l, 2), x;
    unsigned face = (uint32_t)l->words[2] >> 29;
    int exponent;
    switch (inst->op) {
    case VALHALL_FADD: x = add(a, b); break;
    case VALHALL_FADD_IMM: return flushed(l, to_float(a + b, l->bits, 0), l->bits);
    case VALHALL_FMA: x = add(a * b, c); break;
    case VALHALL_FMA_RSCALE:
    case VALHALL_FMA_RSCALE_N:
    case VALHALL_FMA_RSCALE_LEFT:
        x = inst->op == VALHALL_FMA_RSCALE || (a != 0 && b != 0) ? a * b
            : inst->op == VALHALL_FMA_RSCALE_N                   ? 0
                                                                 : a;
        x = scale(x + c, (int32_t)l->words[3]);
        break;
    case VALHALL_FMIN: x = smaller(a, b); break;
    case VALHALL_FMAX: x = larger(a, b); break;
    case VALHALL_LDEXP: x = scale(a, (int64_t)integer(l, 1, true)); break;
    case VALHALL_FEXP: x = exp2((fabs(b) < 0x1p31 ? (int32_t)l->words[0] : b) * 0x1p-24); break;
    case VALHALL_FADD_LSCALE: x = a + split(b, true, &exponent); break;
    case VALHALL_FLOGD:
        x = split(a, true, &exponent);
        x = x == 1 ? 1 / log(2) : x == INFINITY ? 1 : log2(x) / (x - 1);
        break;
    case VALHALL_FROUND: x = to_integer(a, valhall_get(inst, VALHALL_FIELD_ROUND)); break;
    case VALHALL_FLUSH:
        x = fabs(a) < (l->bits == 16 ? 0x1p-14 : 0x1p-126) && VALHALL_FIELD(l->m, FLUSH_TINY)
                ? copysign(0, a)
                : a;
        x = isnan(x) && VALHALL_FIELD(l->m, NAN_MODE) == 1 ? 0 : x;
        x = isinf(x) && VALHALL_FIELD(l->m, FLUSH_INF) ? copysign(0x1p200, x) : x;
        return to_float(x, l->bits, VALHALL_ROUND_ZERO);
    case VALHALL_FREXPM:
    case VALHALL_FREXPE:
        if (VALHALL_FIELD(l->m, FOR_SQRT))
            valhall_stop(l->m, INTERP_STOP_UNSUPPORTED, "a reduction for square roots");
        x = split(a, VALHALL_FIELD(l->m, FOR_LOG), &exponent);
        return inst->op == VALHALL_FREXPE ? (uint32_t)exponent : to_float(x, l->bits, 0);
    case VALHALL_FRCP: x = 1 / a; break;
    case VALHALL_FRSQ: x = 1 / sqrt(a); break;
    case VALHALL_FSIN_TABLE: x = l->words[0] % 32 ? sin(PI / 32 * (l->words[0] & 63)) : 0; break;
    case VALHALL_FCOS_TABLE: x = cos(PI / 32 * (double)(l->words[0] & 63)); break;
    case VALHALL_CUBEFACE1: x = larger(fabs(a), larger(fabs(b), fabs(c))); break;
    case VALHALL_CUBEFACE2_V9: return cube_face(t, (double[]){a, b, c});
    case VALHALL_CUBE_SSEL: x = face == 0 ? -a : face == 1 ? a : face == 5 ? -b : b; break;
    case VALHALL_CUBE_TSEL: x = face == 2 ? b : face == 3 ? -b : -a; break;
    case VALHALL_FCMP_OR: return truth(l, compare_floats(l) || integer(l, 2, false));
    case VALHALL_FCMP_AND: return truth(l, compare_floats(l) && integer(l, 2, false));
    default: return integer(l, compare_floats(l) ? 2 : 3, false); /* FCSEL */
    }
    return float_result(l, x, l->bits);
}

/* The second opcode has the sign in bit 4. Below 10 it converts an integer, if odd to a float. */
static uint64_t convert(const lane *l)
{
    if (l->inst->op == VALHALL_V2F32_TO_V2F16) {
        lane whole = *l;
        whole.index = 0;
        whole.bits = 32;
        return float_result(l, real(&whole, l->index), 16);
    }
    unsigned code = valhall_opcodes[l->inst->op].second, mode = VALHALL_FIELD(l->m, ROUND);
    if (code % 16 < 10) {
        uint64_t value = integer(l, 0, code < 16);
        return code % 2 ? to_float((double)(int64_t)value, l->bits, mode) : value;
    }
    double x = real(l, 0), top = ldexp(1, (int)l->bits - (code < 16));
    if (l->inst->op == VALHALL_F16_TO_F32)
        return to_float(x, 32, 0);
    x = isnan(x) ? 0 : fmin(fmax(to_integer(x, mode), code < 16 ? -top : 0), top - 1);
    return (uint64_t)(int64_t)x;
}

static uint64_t saturated(const lane *l, uint64_t value)
{
    bool is_signed = l->inst->type & VALHALL_SIGNED;
    if (!VALHALL_FIELD(l->m, SATURATE))
        return value;
    valhall_require(l->m, l->bits < 64, "64-bit arithmetic cannot saturate");
    unsigned bits = l->inst->op == VALHALL_IDPADD ? 32 : l->bits;
    int64_t most = (int64_t)util_mask(bits - is_signed), least = is_signed ? -most - 1 : 0;
    if (!is_signed && l->inst->op == VALHALL_IMUL)
        return UTIL_MIN(value, (uint64_t)most);
    return (uint64_t)UTIL_MAX(UTIL_MIN((int64_t)value, most), least);
}

static uint64_t shift(const lane *l, uint64_t a)
{
    unsigned kind = l->inst->op - VALHALL_LSHIFT_AND, count = integer(l, 1, false) % l->bits;
    uint64_t c = integer(l, 2, false) ^ (l->inst->src[2].neg ? UINT64_MAX : 0);
    a = kind < 3 ? a << count : (kind < 6 ? a : (uint64_t)util_sign_extend(a, l->bits)) >> count;
    a = kind % 3 == 0 ? a & c : kind % 3 == 1 ? a | c : a ^ c;
    return VALHALL_FIELD(l->m, NOT_RESULT) ? ~a : a;
}

static uint64_t choose(const lane *l, uint64_t a, uint64_t b)
{
    uint64_t mask = integer(l, 2, false), sign = UINT64_C(1) << (l->bits - 1);
    switch (VALHALL_FIELD(l->m, MUX_MODE)) {
    case VALHALL_MUX_NEGATIVE: return mask & sign ? a : b;
    case VALHALL_MUX_ZERO: return mask ? b : a;
    case VALHALL_MUX_FLOAT_ZERO: return mask & ~sign ? b : a;
    default: return (a & mask) | (b & ~mask);
    }
}

static uint64_t across_lanes(const lane *l, const valhall_thread *t, uint32_t other)
{
    const valhall_machine *m = l->m;
    uint32_t size = 2u << VALHALL_FIELD(m, SUBGROUP), first = t->lane & ~(size - 1), mask = 0;
    if (l->inst->op == VALHALL_WMASK) {
        for (uint32_t i = first; i < first + size; i++) {
            if (m->warp->active >> i & 1 && (uint32_t)valhall_source(m, &m->warp->threads[i], 0))
                mask |= 1u << (i - first);
        }
        return mask;
    }
    if (VALHALL_FIELD(m, LANE_OP) > VALHALL_LANE_XOR)
        valhall_stop(m, INTERP_STOP_UNSUPPORTED, "a lane operation that Mesa does not use");
    if (size == 4 && m->manifest->stage == LOWER_FRAGMENT)
        valhall_need_helpers(m, t, valhall_reads(l->inst));
    other = first + ((VALHALL_FIELD(m, LANE_OP) ? t->lane ^ other : other) & (size - 1));
    return m->warp->active >> other & 1 ? valhall_source(m, &m->warp->threads[other], 0)
                                        : valhall_inactive_results[VALHALL_FIELD(m, INACTIVE)];
}

static uint64_t integer_lane(const lane *l, const valhall_thread *t)
{
    bool is_signed = l->inst->type & VALHALL_SIGNED;
    uint64_t a = integer(l, 0, is_signed), b = integer(l, 1, is_signed), x = 0;
    bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b, is_greater = !is_less && a != b;
    switch (l->inst->op) {
    case VALHALL_CSEL: return integer(l, holds(l, is_less, a == b, is_greater) ? 2 : 3, false);
    case VALHALL_ICMP_OR:
        return truth(l, holds(l, is_less, a == b, is_greater) || integer(l, 2, false));
    case VALHALL_ICMP_AND:
        return truth(l, holds(l, is_less, a == b, is_greater) && integer(l, 2, false));
    case VALHALL_ICMP_MULTI: /* the third source is the order of the lower words: -1, 0 or 1 */
        x = a == b ? integer(l, 2, true) : is_less ? UINT64_MAX : 1;
        return VALHALL_FIELD(l->m, RESULT) == VALHALL_TRUE_LOW_HALF
                   ? x
                   : truth(l, holds(l, x >> 63, !x, x && !(x >> 63)));
    case VALHALL_IADD: return saturated(l, a + b);
    case VALHALL_ISUB: return saturated(l, a - b);
    case VALHALL_IADD_IMM: return a + b;
    case VALHALL_HADD: return (a + b + VALHALL_FIELD(l->m, ROUND_UP)) >> 1;
    case VALHALL_SHADDX: return a + (b << VALHALL_FIELD(l->m, SHIFT));
    case VALHALL_IMUL: return saturated(l, a * b);
    case VALHALL_IMULD: return (a & UINT32_MAX) * (b & UINT32_MAX);
    case VALHALL_IDPADD:
        x = is_signed ? (uint64_t)util_sign_extend(l->words[2], 32) : (uint32_t)l->words[2];
        for (lane byte = *l; byte.index < 4; byte.index++)
            x += integer(&byte, 0, is_signed) * integer(&byte, 1, is_signed);
        return saturated(l, x);
    case VALHALL_IABS: return (int64_t)a < 0 ? -a : a;
    case VALHALL_CLZ: return a ? (unsigned)util_leading_zeros32((uint32_t)a) : 32;
    case VALHALL_POPCOUNT: return (unsigned)util_count_ones64(a);
    case VALHALL_BITREV:
        for (unsigned bit = 0; bit < 32; bit++)
            x |= (a >> bit & 1) << (31 - bit);
        return x;
    case VALHALL_MUX: return choose(l, a, b);
    case VALHALL_MKVEC_V2I16: return a | b << 16;
    case VALHALL_MKVEC_V2I8: return a | b << 8 | l->words[2] << 16;
    case VALHALL_CLPER:
    case VALHALL_WMASK: return across_lanes(l, t, (uint32_t)b);
    default: return shift(l, a);
    }
}

static lane first_lane(const valhall_machine *m, const valhall_thread *t)
{
    static const uint8_t widths[] = {32, 16, 8, 64};
    const valhall_opcode *o = &valhall_opcodes[m->inst->op];
    lane l = {m, m->inst, .bits = o->name[0] == 'V' ? 16 : widths[m->inst->type % 4]};
    l.words[1] = VALHALL_FIELD(m, CONSTANT);
    for (unsigned i = 0; i < o->num_sources; i++)
        l.words[i] = valhall_source(m, t, i);
    return l;
}

bool valhall_discards(const valhall_machine *m, const valhall_thread *t)
{
    lane l = first_lane(m, t);
    return compare_floats(&l);
}

void valhall_compute(const valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    unsigned op = m->inst->op;
    lane l = first_lane(m, t);
    /* Mesa's kraid/dst_mod_prop.rs narrows the results of just these. */
    valhall_require(m, !m->inst->half || l.bits == 16 || op == VALHALL_FADD || op == VALHALL_FMA,
                    "only FADD and FMA narrow their result");
    uint64_t word = op == VALHALL_MOV ? l.words[0] : op == VALHALL_IDPADD ? integer_lane(&l, t) : 0;
    for (; op != VALHALL_MOV && op != VALHALL_IDPADD && l.index * l.bits < 32; l.index++) {
        uint64_t part = op <= VALHALL_FCSEL           ? float_lane(&l, t)
                        : op < VALHALL_V2F32_TO_V2F16 ? integer_lane(&l, t)
                                                      : convert(&l);
        word |= (part & util_mask(l.bits)) << l.index * l.bits;
    }
    /* The 16-bit special functions have one lane, and Mesa reads only the low one. */
    if ((op == VALHALL_FRCP || op == VALHALL_FRSQ) && l.bits == 16)
        word = (word & 0xffff) | (m->inst->half ? word << 16 : VALHALL_GARBAGE << 16);
    result[0] = (uint32_t)word;
    result[1] = (uint32_t)(word >> 32);
}
