/* What the five arithmetic units compute. Meanings are from Mesa's midgard.h. Floats are rounded as
 * IEEE 754 says, and table look-ups are taken to be correctly rounded. */
#include "midgard/sim/simulator.h"

#include "util/half.h"

#include <math.h>

#define PI 3.14159265358979323846

static uint64_t element(const sim_register *reg, unsigned index, unsigned bits)
{
    unsigned at = index * bits;
    return reg->word[at / 32] >> at % 32 & util_mask(bits);
}

static void set_element(sim_register *reg, unsigned index, unsigned bits, uint64_t value)
{
    if (bits == 32) {
        reg->word[index] = (uint32_t)value;
        return;
    }
    if (bits == 64) {
        reg->word[2 * index] = (uint32_t)value;
        reg->word[2 * index + 1] = (uint32_t)(value >> 32);
        return;
    }
    unsigned at = index * bits;
    uint32_t mask = (uint32_t)util_mask(bits) << at % 32;
    reg->word[at / 32] = (reg->word[at / 32] & ~mask) | ((uint32_t)value << at % 32 & mask);
}

static uint32_t with_modifiers(uint32_t bits, unsigned mod)
{
    return (bits & (mod & MIDGARD_ABS ? INT32_MAX : UINT32_MAX)) ^
           (mod & MIDGARD_NEG ? 1u << 31 : 0);
}

/* An integer at the operation's width, or the bits of a 32-bit float. */
static uint64_t operand(const midgard_alu *alu, const sim_register *from, unsigned index,
                        unsigned lane)
{
    const midgard_source *src = &alu->src[index];
    bool is_int = midgard_alu_is(alu->op, MIDGARD_READS_INT),
         widens = src->expand >= MIDGARD_WIDEN_LOW;
    unsigned width = 8u << alu->mode, bits = width >> widens;
    if (index == 1 && alu->has_immediate)
        return is_int ? (uint64_t)util_sign_extend(alu->immediate, 16) & util_mask(width)
                      : util_half_to_single(alu->immediate);
    uint64_t value = element(from, midgard_source_element(alu, src, lane), UTIL_MIN(bits, 32));
    if (bits == 64)
        value |= element(from, midgard_swizzle_lane(src->swizzle, 2 * lane + 1), 32) << 32;
    if (!is_int)
        return with_modifiers(bits == 16 ? util_half_to_single((uint16_t)value) : (uint32_t)value,
                              src->mod);
    if (!widens || src->mod == MIDGARD_ZERO_EXTEND)
        return value;
    if (src->mod == MIDGARD_SIGN_EXTEND)
        return (uint64_t)util_sign_extend(value, bits) & util_mask(width);
    return value << bits | (src->mod == MIDGARD_REPLICATE ? value : 0);
}

static double round_as(double value, unsigned rounding)
{
    switch (rounding) {
    case MIDGARD_TO_ZERO: return trunc(value);
    case MIDGARD_DOWNWARD: return floor(value);
    case MIDGARD_UPWARD: return ceil(value);
    default: return nearbyint(value);
    }
}

static double within(double value, double low, double high)
{
    return value > low ? fmin(value, high) : low;
}

double midgard_sim_clamp(double value, unsigned outmod)
{
    if (!outmod)
        return value;
    return within(value, outmod == MIDGARD_CLAMP_SIGNED ? -1 : 0,
                  outmod == MIDGARD_CLAMP_POSITIVE ? INFINITY : 1);
}

static double float_result(unsigned op, double a, double b)
{
    switch (op) {
    case MIDGARD_FADD: return a + b;
    case MIDGARD_FMUL: return a * b;
    case MIDGARD_FMIN: return a == b ? (signbit(a) ? a : b) : fmin(a, b);
    case MIDGARD_FMAX: return a == b ? (signbit(a) ? b : a) : fmax(a, b);
    case MIDGARD_FRCP: return 1 / a;
    case MIDGARD_FRSQRT: return 1 / sqrt(a);
    case MIDGARD_FSQRT: return sqrt(a);
    case MIDGARD_FEXP2: return exp2(a);
    case MIDGARD_FLOG2: return log2(a);
    case MIDGARD_FSINPI: return sin(PI * fmod(a, 2));
    case MIDGARD_FCOSPI: return cos(PI * fmod(a, 2));
    default: return round_as(a, op - MIDGARD_FROUNDEVEN);
    }
}

static bool compare(unsigned op, uint64_t a, uint64_t b, unsigned width)
{
    unsigned test = op & ~(unsigned)(MIDGARD_ALL | MIDGARD_ANY);
    float x = util_float_of((uint32_t)a), y = util_float_of((uint32_t)b);
    switch (test) {
    case MIDGARD_FEQ: return x == y;
    case MIDGARD_FNE: return x != y;
    case MIDGARD_FLT: return x < y;
    case MIDGARD_FLE: return x <= y;
    case MIDGARD_IEQ: return a == b;
    case MIDGARD_INE: return a != b;
    case MIDGARD_ULT: return a < b;
    case MIDGARD_ULE: return a <= b;
    case MIDGARD_ILT: return util_sign_extend(a, width) < util_sign_extend(b, width);
    default: return util_sign_extend(a, width) <= util_sign_extend(b, width);
    }
}

static uint64_t saturate(double value, unsigned width, bool is_signed)
{
    double span = ldexp(1, (int)UTIL_MIN(width, 32));
    value = isnan(value)
                ? 0
                : within(value, is_signed ? -span / 2 : 0, (is_signed ? span / 2 : span) - 1);
    return (uint64_t)(int64_t)value;
}

static uint64_t integer_result(unsigned op, uint64_t a, uint64_t b, unsigned width)
{
    int64_t x = util_sign_extend(a, width), y = util_sign_extend(b, width);
    unsigned count = b % width;
    switch (op) {
    case MIDGARD_IADD: return a + b;
    case MIDGARD_ISUB: return a - b;
    case MIDGARD_IADDSAT: return saturate((double)x + (double)y, width, true);
    case MIDGARD_UADDSAT: return saturate((double)a + (double)b, width, false);
    case MIDGARD_ISUBSAT: return saturate((double)x - (double)y, width, true);
    case MIDGARD_USUBSAT: return a > b ? a - b : 0;
    case MIDGARD_IMUL: return a * b;
    case MIDGARD_IMIN: return x < y ? a : b;
    case MIDGARD_UMIN: return a < b ? a : b;
    case MIDGARD_IMAX: return x < y ? b : a;
    case MIDGARD_UMAX: return a < b ? b : a;
    case MIDGARD_IASR: return (uint64_t)util_sign_extend(a >> count, width - count);
    case MIDGARD_ILSR: return a >> count;
    case MIDGARD_ISHL: return a << count;
    case MIDGARD_IAND: return a & b;
    case MIDGARD_IOR: return a | b;
    case MIDGARD_INAND: return ~(a & b);
    case MIDGARD_INOR: return ~(a | b);
    case MIDGARD_IANDNOT: return a & ~b;
    case MIDGARD_IORNOT: return a | ~b;
    case MIDGARD_IXOR: return a ^ b;
    case MIDGARD_INXOR: return ~(a ^ b);
    case MIDGARD_ICLZ: return a ? (unsigned)__builtin_clzll(a) - (64 - width) : width;
    case MIDGARD_IPOPCNT: return (unsigned)__builtin_popcountll(a);
    case MIDGARD_IABSDIFF: return x < y ? b - a : a - b;
    case MIDGARD_UABSDIFF: return a < b ? b - a : a - b;
    default: return b;
    }
}

static float integer_to_float(unsigned op, uint64_t a, unsigned width)
{
    double exact = op < MIDGARD_U2F ? (double)util_sign_extend(a, width) : (double)a;
    int exponent;
    double digits = ldexp(frexp(exact, &exponent), 24);
    return (float)ldexp(round_as(digits, op % 4), exponent - 24);
}

typedef struct inputs {
    uint64_t src[2][8]; /* by lane of the operation */
    sim_register condition;
} inputs;

/* Nearly all the time of a check is spent here, so whole words have a path of their own. */
static void fetch(const midgard_alu *alu, const sim_register *from, unsigned index, unsigned lanes,
                  uint64_t values[8])
{
    const midgard_source *src = &alu->src[index];
    bool is_immediate = index == 1 && alu->has_immediate;
    if (alu->mode == MIDGARD_MODE_32 && src->expand == MIDGARD_PASS && !is_immediate) {
        unsigned mod = midgard_alu_is(alu->op, MIDGARD_READS_INT) ? 0 : src->mod;
        for (unsigned lane = 0; lane < 4; lane++)
            values[lane] =
                with_modifiers(from->word[midgard_swizzle_lane(src->swizzle, lane)], mod);
        return;
    }
    for (; lanes; lanes &= lanes - 1)
        values[__builtin_ctz(lanes)] = operand(alu, from, index, (unsigned)__builtin_ctz(lanes));
}

static uint64_t reduce(const midgard_alu *alu, const inputs *in)
{
    double sum = 0;
    unsigned holds = 0, count = midgard_alu_ops[alu->op].reduces;
    bool is_dot = !midgard_alu_is(alu->op, MIDGARD_WRITES_INT);
    for (unsigned lane = 0; lane < count; lane++) {
        uint64_t a = in->src[0][lane], b = in->src[1][lane];
        double product = (double)util_float_of((uint32_t)a) * util_float_of((uint32_t)b);
        sum = lane ? sum + product : product;
        holds += !is_dot && compare(alu->op, a, b, 8u << alu->mode);
    }
    if (is_dot)
        return util_bits_of((float)sum);
    return -(uint64_t)(alu->op & MIDGARD_ANY ? holds > 0 : holds == count);
}

/* A select picks bit by bit (midgard_ops.c). Half floats are held widened, so they go whole. */
static uint64_t choose(const midgard_alu *alu, const inputs *in, unsigned lane, uint64_t a,
                       uint64_t b)
{
    bool by_lane = alu->op == MIDGARD_ICSEL_V || alu->op == MIDGARD_FCSEL_V;
    unsigned bits = UTIL_MIN(8u << alu->mode, 32);
    uint64_t mask = by_lane ? element(&in->condition, lane, bits) : in->condition.word[3];
    mask = alu->mode == MIDGARD_MODE_32 ? mask : -(mask & 1);
    return (a & mask) | (b & ~mask);
}

/* An integer, or the bits of a 32-bit float. */
static uint64_t compute(const midgard_alu *alu, const inputs *in, unsigned lane)
{
    unsigned op = alu->op, width = 8u << alu->mode;
    if (midgard_alu_ops[op].reduces)
        return reduce(alu, in);
    uint64_t a = in->src[0][lane], b = in->src[1][lane];
    if (midgard_alu_is(op, MIDGARD_MOVES))
        return b;
    if (midgard_alu_is(op, MIDGARD_SELECTS))
        return choose(alu, in, lane, a, b);
    if (op >= MIDGARD_I2F && op < MIDGARD_ICSEL_V)
        return util_bits_of(integer_to_float(op, a, width));
    if (op >= MIDGARD_F2I && op < MIDGARD_IEQ)
        return saturate(round_as(util_float_of((uint32_t)a), op % 4), width, op < MIDGARD_F2U);
    if (op >= MIDGARD_FEQ && op < MIDGARD_I2F)
        return -(uint64_t)compare(op, a, b, width);
    if (midgard_alu_is(op, MIDGARD_READS_INT))
        return integer_result(op, a, b, width);
    return util_bits_of(
        (float)float_result(op, util_float_of((uint32_t)a), util_float_of((uint32_t)b)));
}

static uint64_t finish(const midgard_alu *alu, uint64_t value, unsigned bits)
{
    unsigned width = 8u << alu->mode;
    if (!midgard_alu_is(alu->op, MIDGARD_WRITES_INT)) {
        if (alu->outmod)
            value =
                util_bits_of((float)midgard_sim_clamp(util_float_of((uint32_t)value), alu->outmod));
        return bits == 16 ? util_single_to_half((uint32_t)value, alu->op == MIDGARD_FMOV_RTZ)
                          : value;
    }
    if (bits == width || alu->outmod == MIDGARD_KEEP_LOW)
        return value;
    if (alu->outmod == MIDGARD_KEEP_HIGH)
        return value >> bits;
    bool is_signed = alu->outmod == 0;
    return saturate(is_signed ? (double)util_sign_extend(value, width)
                              : (double)(value & util_mask(width)),
                    bits, is_signed);
}

static void run_unit(sim_thread *thread, const midgard_step *step, const midgard_alu *alu,
                     inputs *in)
{
    unsigned written = midgard_lanes_written(alu);
    unsigned read = midgard_alu_ops[alu->op].reduces ? midgard_lanes_read(alu) : written;
    for (unsigned i = 0; i < 2; i++) {
        sim_register special = {{step->byte}};
        unsigned reg = alu->src[i].reg;
        if (reg == MIDGARD_R_CONSTANTS)
            memcpy(special.word, step->bundle.constants, sizeof special.word);
        bool is_special = reg == MIDGARD_R_CONSTANTS || reg == MIDGARD_R_CONDITION;
        fetch(alu, is_special ? &special : &thread->reg[reg], i, read, in->src[i]);
    }
    bool for_texture = (alu->reg & ~1u) == MIDGARD_R_TEXTURE;
    sim_register *dest =
        for_texture ? &thread->texture_argument[alu->reg % 2] : &thread->reg[alu->reg];
    unsigned bits = (8u << alu->mode) >> (alu->shrink != MIDGARD_SHRINK_NONE);
    unsigned first = alu->shrink == MIDGARD_SHRINK_HIGH ? 64 / bits : 0;
    for (; written; written &= written - 1) {
        unsigned lane = (unsigned)__builtin_ctz(written);
        set_element(dest, first + lane, bits, finish(alu, compute(alu, in, lane), bits));
    }
}

/* One after the other: the verifier has seen that units of one stage do not race. */
void midgard_sim_run_units(sim_thread *thread, const midgard_step *step)
{
    inputs in;
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        if (unit == MIDGARD_VMUL || unit == MIDGARD_VADD)
            in.condition = thread->reg[MIDGARD_R_CONDITION];
        if (step->bundle.units >> unit & 1)
            run_unit(thread, step, &step->bundle.alu[unit], &in);
    }
}
