/* Arithmetic in the simulator. An operation works at the size of its sources and rounds to nearest;
 * a result of the other size is then converted, a float toward zero. Denormals are kept,
 * as the interpreter keeps them, unless the module asks for results to be flushed. */
#include "adreno/sim/simulator.h"

#include <math.h>

static float float_of(uint32_t bits, bool half)
{
    return util_float_of(half ? util_half_to_single(bits) : bits);
}

uint32_t a6xx_to_type(a6xx_type type, uint32_t word)
{
    return type == A6XX_F16 ? util_single_to_half(word, true)
                            : word & util_mask(8 * a6xx_type_bytes(type));
}

uint32_t a6xx_from_type(a6xx_type type, uint32_t bits)
{
    if (type == A6XX_F16)
        return util_half_to_single(bits);
    return type == A6XX_S16 ? (uint32_t)util_sign_extend(bits, 16) : bits;
}

static uint32_t flushed(const a6xx_machine *m, uint32_t bits, bool half)
{
    bool flushes = m->manifest->flushed_widths & (half ? 16 : 32);
    return flushes && !(bits & (half ? 0x7c00 : 0x7f800000)) ? bits & (half ? 0x8000 : 0x80000000)
                                                             : bits;
}

static uint32_t round_to_float(const a6xx_machine *m, double value, bool half)
{
    bool to_zero = m->inst->mode == A6XX_TO_ZERO;
    if (m->inst->mode > A6XX_TO_EVEN)
        a6xx_fault(m, INTERP_STOP_UNSUPPORTED, "rounding toward an infinity");
    float single = (float)value;
    if (to_zero && fabs((double)single) > fabs(value))
        single = nextafterf(single, 0);
    uint32_t bits = util_bits_of(single);
    return flushed(m, half ? util_single_to_half(bits, to_zero) : bits, half);
}

static uint32_t convert(const a6xx_machine *m, uint32_t bits)
{
    a6xx_type from = m->inst->src_type, to = m->inst->type;
    unsigned to_bits = 8 * a6xx_type_bytes(to);
    if (from == to)
        return bits;
    double value = bits;
    /* Even a u8 is sign-extended, which is why Mesa masks instead (ir3_compiler_nir.c). */
    if (a6xx_type_is_signed(from) || from == A6XX_U8)
        value = (double)util_sign_extend(bits, 8 * a6xx_type_bytes(from));
    else if (a6xx_type_is_float(from))
        value = float_of(bits, from == A6XX_F16);
    if (a6xx_type_is_float(to))
        return round_to_float(m, value, to == A6XX_F16);
    if (a6xx_type_is_float(from)) {
        double most = (double)util_mask(to_bits - a6xx_type_is_signed(to));
        value = isnan(value) ? 0 : fmin(fmax(value, a6xx_type_is_signed(to) ? -most - 1 : 0), most);
    }
    return (uint32_t)((uint64_t)(int64_t)value & util_mask(to_bits));
}

static bool holds(a6xx_condition condition, double a, double b)
{
    switch (condition) {
    case A6XX_LT: return a < b;
    case A6XX_LE: return a <= b;
    case A6XX_GT: return a > b;
    case A6XX_GE: return a >= b;
    case A6XX_EQ: return a == b;
    default: return a != b;
    }
}

static float rounded(const a6xx_machine *m, float value, bool half)
{
    uint32_t bits = util_bits_of(value);
    return float_of(flushed(m, half ? util_single_to_half(bits, false) : bits, half), half);
}

static float float_result(const a6xx_machine *m, float a, float b, float c, bool half)
{
    switch (m->inst->op) {
    case A6XX_ADD_F: return a + b;
    case A6XX_MUL_F: return a * b;
    case A6XX_MAD_F16:
    case A6XX_MAD_F32: return rounded(m, a * b, half) + c;
    case A6XX_MIN_F: return isnan(a) || b < a || (b == a && signbit(b)) ? b : a;
    case A6XX_MAX_F: return isnan(a) || b > a || (b == a && !signbit(b)) ? b : a;
    case A6XX_SIGN_F: return (float)((a > 0) - (a < 0));
    case A6XX_FLOOR_F: return floorf(a);
    case A6XX_CEIL_F: return ceilf(a);
    case A6XX_RNDNE_F: return nearbyintf(a);
    case A6XX_RNDAZ_F: return roundf(a);
    case A6XX_TRUNC_F: return truncf(a);
    case A6XX_RCP: return 1 / a;
    case A6XX_SQRT: return sqrtf(a);
    case A6XX_RSQ:
    case A6XX_HRSQ: return (float)(1 / sqrt((double)a));
    case A6XX_LOG2:
    case A6XX_HLOG2: return (float)log2((double)a);
    case A6XX_EXP2:
    case A6XX_HEXP2: return (float)exp2((double)a);
    case A6XX_SIN: return (float)sin((double)a);
    case A6XX_COS: return (float)cos((double)a);
    default: return a;
    }
}

static uint32_t run_float(const a6xx_machine *m, const uint32_t *bits)
{
    const a6xx_inst *inst = m->inst;
    bool half = a6xx_is_half(inst->src[0]), to_half = a6xx_is_half(inst->dst);
    float values[3];
    for (unsigned i = 0; i < 3; i++) {
        values[i] = float_of(bits[i], half);
        values[i] = inst->src[i].flags & A6XX_ABS ? fabsf(values[i]) : values[i];
        values[i] = inst->src[i].flags & A6XX_NEG ? -values[i] : values[i];
    }
    if (inst->op == A6XX_CMPS_F)
        return holds(inst->mode, values[0], values[1]);
    float result = rounded(m, float_result(m, values[0], values[1], values[2], half), half);
    if (inst->flags & A6XX_SAT)
        result = result > 0 ? fminf(result, 1) : 0;
    return flushed(m, a6xx_to_type(to_half ? A6XX_F16 : A6XX_F32, util_bits_of(result)), to_half);
}

static int64_t leading_zeros(uint64_t value, unsigned width)
{
    return value ? __builtin_clzll(value) - (64 - (int)width) : -1;
}

static uint32_t reversed(uint64_t value, unsigned width)
{
    uint32_t result = 0;
    for (unsigned bit = 0; bit < width; bit++)
        result = result << 1 | (value >> bit & 1);
    return result;
}

/* The operands are extended as the opcode reads them. */
static int64_t integer_result(const a6xx_inst *inst, int64_t a, int64_t b, int64_t c,
                              unsigned width)
{
    unsigned a_count = a & (width - 1), b_count = b & (width - 1);
    switch (inst->op) {
    case A6XX_ADD_U:
    case A6XX_ADD_S: return inst->flags & A6XX_EI ? (a + b) >> 1 : a + b;
    case A6XX_SUB_U:
    case A6XX_SUB_S: return a - b;
    case A6XX_CMPS_U:
    case A6XX_CMPS_S: return holds(inst->mode, (double)a, (double)b);
    case A6XX_MIN_U:
    case A6XX_MIN_S: return UTIL_MIN(a, b);
    case A6XX_MAX_U:
    case A6XX_MAX_S: return UTIL_MAX(a, b);
    case A6XX_AND_B: return a & b;
    case A6XX_OR_B: return a | b;
    case A6XX_XOR_B: return a ^ b;
    case A6XX_NOT_B: return ~a;
    case A6XX_MUL_U24:
    case A6XX_MAD_U16:
    case A6XX_MAD_U24: return (a & 0xffffff) * (b & 0xffffff) + c;
    case A6XX_MUL_S24:
    case A6XX_MAD_S16:
    case A6XX_MAD_S24:
        return util_sign_extend((uint64_t)a, 24) * util_sign_extend((uint64_t)b, 24) + c;
    case A6XX_MULL_U: return (a & 0xffff) * (b & 0xffff);
    case A6XX_MADSH_M16: return (((a & 0xffff) * (b >> 16)) << 16) + c;
    case A6XX_BFREV_B: return reversed((uint64_t)a, width);
    case A6XX_CLZ_B: return leading_zeros((uint64_t)a, width);
    case A6XX_CLZ_S: return leading_zeros((uint64_t)(a < 0 ? ~a : a), width);
    case A6XX_CBITS_B: return __builtin_popcount(a & 0xffff);
    case A6XX_SHL_B: return a << b_count;
    case A6XX_SHR_B:
    case A6XX_ASHR_B: return a >> b_count;
    case A6XX_SEL_B16:
    case A6XX_SEL_B32: return b ? a : c;
    case A6XX_SAD_S16:
    case A6XX_SAD_S32: return a + b + c;
    case A6XX_SHRM: return b >> a_count & c;
    case A6XX_SHLM: return b << a_count & c;
    case A6XX_SHRG: return b >> a_count | c;
    case A6XX_SHLG: return b << a_count | c;
    case A6XX_ANDG: return (a & b) | c;
    default: return a;
    }
}

static uint32_t run_integer(const a6xx_inst *inst, const uint32_t *bits)
{
    unsigned op = inst->op, width = a6xx_is_half(inst->src[0]) ? 16 : 32;
    bool is_signed = a6xx_is(op, A6XX_IS_SIGNED);
    bool reads_signed = is_signed || op == A6XX_CMPS_S || op == A6XX_ASHR_B || op == A6XX_CLZ_S;
    int64_t values[3], most = (int64_t)util_mask(width - is_signed);
    for (unsigned i = 0; i < 3; i++) {
        values[i] = reads_signed ? util_sign_extend(bits[i], width) : bits[i];
        if (values[i] < 0 && (inst->src[i].flags & A6XX_ABS))
            values[i] = -values[i];
        if ((inst->src[i].flags & A6XX_NEG) && (op == A6XX_SEL_B16 || op == A6XX_SEL_B32))
            values[i] ^= (int64_t)1 << (width - 1); /* as a float */
        else if (inst->src[i].flags & A6XX_NEG)
            values[i] = is_signed ? -values[i] : values[i] ^ (reads_signed ? -1 : most);
    }
    int64_t result = integer_result(inst, values[0], values[1], values[2], width);
    if (inst->flags & A6XX_SAT)
        result = UTIL_MIN(UTIL_MAX(result, is_signed ? -most - 1 : 0), most);
    if (op == A6XX_MUL_U24 || op == A6XX_MUL_S24 || op == A6XX_MULL_U)
        return (uint32_t)result;
    return (uint32_t)(is_signed ? (uint64_t)util_sign_extend((uint64_t)result, width)
                                : (uint64_t)result & util_mask(width));
}

/* The bits for (neg) say which factors are signed. */
static uint32_t run_dot_product(const a6xx_inst *inst, const uint32_t *bits)
{
    uint32_t sum = bits[2];
    for (unsigned shift = 0; shift < 32; shift += 8) {
        int64_t product = 1;
        for (unsigned i = 0; i < 2; i++) {
            uint32_t byte = bits[i] >> shift & 255;
            product *= inst->src[i].flags & A6XX_NEG ? util_sign_extend(byte, 8) : byte;
        }
        sum += (uint32_t)product;
    }
    return sum;
}

static uint32_t run_varying(const a6xx_machine *m, a6xx_fiber *f, const uint32_t *bits)
{
    const a6xx_inst *inst = m->inst;
    if (m->wave->has_released_varyings)
        a6xx_fault(m, INTERP_STOP_FAULT, "a varying is read after (ei)");
    if (inst->dst.value == A6XX_NO_REGISTER)
        return 0;
    if (inst->op == A6XX_FLAT_B)
        return a6xx_read_varying(m, f->invocation, bits[0]);
    const uint32_t ij[] = {bits[1], a6xx_read(m, f, 1, 1, true)};
    uint32_t word = a6xx_interpolate(m, f->invocation, bits[0], ij);
    return a6xx_to_type(a6xx_is_half(inst->dst) ? A6XX_F16 : A6XX_F32, word);
}

static uint32_t active_mask(const a6xx_wave *wave, unsigned word)
{
    uint32_t mask = 0;
    for (uint32_t i = 0; i < wave->num_active; i++) {
        size_t lane = (size_t)(wave->active[i] - wave->fibers);
        mask |= lane / 32 == word ? 1u << lane % 32 : 0;
    }
    return mask;
}

void a6xx_run_alu(const a6xx_machine *m, a6xx_fiber *f, unsigned repetition)
{
    const a6xx_inst *inst = m->inst;
    unsigned op = inst->op;
    bool is_float = op == A6XX_MOV || op == A6XX_MOVS ? a6xx_type_is_float(inst->src_type)
                                                      : a6xx_is(op, A6XX_IS_FLOAT);
    uint32_t bits[3] = {0}, result;
    for (unsigned i = 0; i < a6xx_opcodes[op].num_sources; i++) {
        /* swz reads its second source, and writes its second result, a slot later. */
        f->slot += op == A6XX_SWZ && i;
        bits[i] = a6xx_read(m, f, i, inst->src[i].flags & A6XX_ADVANCES ? repetition : 0, is_float);
    }
    if (op == A6XX_SWZ) {
        a6xx_write(m, f, inst->src[2], 0, bits[1]);
        f->slot--;
    }
    if (op == A6XX_MOVS && (bits[1] & 0xffff) < m->wave->count)
        bits[0] = a6xx_read_other(m, &m->wave->fibers[bits[1] & 0xffff], 0, 0);
    if (op == A6XX_MOVMSK)
        result = active_mask(m->wave, repetition);
    else if (a6xx_category(op) == 1)
        result = convert(m, bits[0]);
    else if (op == A6XX_DP4ACC)
        result = run_dot_product(inst, bits);
    else if (a6xx_reads_varying(op))
        result = run_varying(m, f, bits);
    else
        result = is_float ? run_float(m, bits) : run_integer(inst, bits);
    a6xx_write(m, f, inst->dst, repetition, result);
    f->slot += op == A6XX_SWZ;
}
