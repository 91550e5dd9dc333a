/* What each opcode is called, and which units have it. Both are as in Mesa's midgard_ops.c, so that
 * listings can be compared line by line. Only opcodes that Mesa or hone emits are known. */
#include "midgard/isa.h"

enum {
    ADDERS = MIDGARD_ON_VADD | MIDGARD_ON_SADD,
    MULTIPLIERS = MIDGARD_ON_VMUL | MIDGARD_ON_SMUL,
    BOTH = ADDERS | MULTIPLIERS,
    EVERY = BOTH | MIDGARD_ON_LUT,
    VECTORS = MIDGARD_ON_VMUL | MIDGARD_ON_VADD,
    SELECTORS = MIDGARD_ON_VADD | MIDGARD_ON_SMUL,
    INT = MIDGARD_READS_INT | MIDGARD_WRITES_INT,
    SINT = INT | MIDGARD_SIGNED,
    UINT = INT | MIDGARD_UNSIGNED,
    SWAPS = MIDGARD_COMMUTES
};

#define COMPARISON(op, family, test, traits)                                                       \
    [op] = {family "." test, BOTH, (traits) | MIDGARD_COMPARES, 0},                                \
    [(op) + MIDGARD_ALL] = {family ".all." test, VECTORS, (traits) | MIDGARD_COMPARES, 4},         \
    [(op) + MIDGARD_ANY] = {family ".any." test, VECTORS, (traits) | MIDGARD_COMPARES, 4}

#define CONVERSION(op, name, traits)                                                               \
    [op] = {name, ADDERS, (traits) | MIDGARD_UNARY, 0},                                            \
    [(op) + MIDGARD_TO_ZERO] = {name ".rtz", ADDERS, (traits) | MIDGARD_UNARY, 0},                 \
    [(op) + MIDGARD_DOWNWARD] = {name ".rtn", ADDERS, (traits) | MIDGARD_UNARY, 0},                \
    [(op) + MIDGARD_UPWARD] = {name ".rtp", ADDERS, (traits) | MIDGARD_UNARY, 0}

const midgard_alu_info midgard_alu_ops[256] = {
    [MIDGARD_FADD] = {"FADD", ADDERS, SWAPS, 0},
    [MIDGARD_FMUL] = {"FMUL", MULTIPLIERS | MIDGARD_ON_LUT, SWAPS, 0},
    [MIDGARD_FMIN] = {"FMIN", BOTH, SWAPS, 0},
    [MIDGARD_FMAX] = {"FMAX", BOTH, SWAPS, 0},
    [MIDGARD_FMOV] = {"FMOV", EVERY, MIDGARD_MOVES, 0},
    [MIDGARD_FMOV_RTZ] = {"FMOV.rtz", EVERY, MIDGARD_MOVES, 0},
    [MIDGARD_FROUNDEVEN] = {"FROUNDEVEN", ADDERS, MIDGARD_UNARY, 0},
    [MIDGARD_FTRUNC] = {"FTRUNC", ADDERS, MIDGARD_UNARY, 0},
    [MIDGARD_FFLOOR] = {"FFLOOR", ADDERS, MIDGARD_UNARY, 0},
    [MIDGARD_FCEIL] = {"FCEIL", ADDERS, MIDGARD_UNARY, 0},
    [MIDGARD_FDOT3] = {"FDOT3", MIDGARD_ON_VMUL, SWAPS, 3},
    [MIDGARD_FDOT4] = {"FDOT4", MIDGARD_ON_VMUL, SWAPS, 4},
    [MIDGARD_IADD] = {"ADD", BOTH, INT | SWAPS, 0},
    [MIDGARD_ISUB] = {"SUB", BOTH, INT, 0},
    [MIDGARD_IADDSAT] = {"ADDSAT", ADDERS, SINT | SWAPS, 0},
    [MIDGARD_UADDSAT] = {"ADDSAT", ADDERS, UINT | SWAPS, 0},
    [MIDGARD_ISUBSAT] = {"SUBSAT", ADDERS, SINT, 0},
    [MIDGARD_USUBSAT] = {"SUBSAT", ADDERS, UINT, 0},
    [MIDGARD_IMUL] = {"MUL", MULTIPLIERS, INT | SWAPS, 0},
    [MIDGARD_IMIN] = {"MIN", BOTH, SINT | SWAPS, 0},
    [MIDGARD_UMIN] = {"MIN", BOTH, UINT | SWAPS, 0},
    [MIDGARD_IMAX] = {"MAX", BOTH, SINT | SWAPS, 0},
    [MIDGARD_UMAX] = {"MAX", BOTH, UINT | SWAPS, 0},
    [MIDGARD_IASR] = {"ASR", ADDERS, SINT, 0},
    [MIDGARD_ILSR] = {"LSR", ADDERS, INT, 0},
    [MIDGARD_ISHL] = {"SHL", ADDERS, INT, 0},
    [MIDGARD_IAND] = {"AND", BOTH, INT | SWAPS, 0},
    [MIDGARD_IOR] = {"OR", BOTH, INT | SWAPS, 0},
    [MIDGARD_INAND] = {"NAND", BOTH, INT | SWAPS, 0},
    [MIDGARD_INOR] = {"NOR", BOTH, INT | SWAPS, 0},
    [MIDGARD_IANDNOT] = {"ANDNOT", BOTH, INT, 0},
    [MIDGARD_IORNOT] = {"ORNOT", BOTH, INT, 0},
    [MIDGARD_IXOR] = {"XOR", BOTH, INT | SWAPS, 0},
    [MIDGARD_INXOR] = {"NXOR", BOTH, INT | SWAPS, 0},
    [MIDGARD_ICLZ] = {"CLZ", ADDERS, INT | MIDGARD_UNARY, 0},
    [MIDGARD_IPOPCNT] = {"POPCNT", MIDGARD_ON_VADD, INT | MIDGARD_UNARY, 0},
    [MIDGARD_IMOV] = {"MOV", EVERY, INT | MIDGARD_MOVES, 0},
    [MIDGARD_IABSDIFF] = {"ABSDIFF", ADDERS, SINT, 0},
    [MIDGARD_UABSDIFF] = {"ABSDIFF", ADDERS, UINT, 0},
    COMPARISON(MIDGARD_FEQ, "FCMP", "eq", MIDGARD_WRITES_INT | SWAPS),
    COMPARISON(MIDGARD_FNE, "FCMP", "ne", MIDGARD_WRITES_INT | SWAPS),
    COMPARISON(MIDGARD_FLT, "FCMP", "lt", MIDGARD_WRITES_INT),
    COMPARISON(MIDGARD_FLE, "FCMP", "le", MIDGARD_WRITES_INT),
    COMPARISON(MIDGARD_IEQ, "CMP", "eq", INT | SWAPS),
    COMPARISON(MIDGARD_INE, "CMP", "ne", INT | SWAPS),
    COMPARISON(MIDGARD_ULT, "CMP", "lt", UINT),
    COMPARISON(MIDGARD_ULE, "CMP", "le", UINT),
    COMPARISON(MIDGARD_ILT, "CMP", "lt", SINT),
    COMPARISON(MIDGARD_ILE, "CMP", "le", SINT),
    CONVERSION(MIDGARD_F2I, "F2I", MIDGARD_WRITES_INT),
    CONVERSION(MIDGARD_F2U, "F2U", MIDGARD_WRITES_INT),
    CONVERSION(MIDGARD_I2F, "I2F", MIDGARD_READS_INT | MIDGARD_SIGNED),
    CONVERSION(MIDGARD_U2F, "U2F", MIDGARD_READS_INT),
    [MIDGARD_ICSEL_V] = {"CSEL.vector", MIDGARD_ON_VADD, INT | MIDGARD_SELECTS, 0},
    [MIDGARD_ICSEL] = {"CSEL.scalar", SELECTORS, INT | MIDGARD_SELECTS, 0},
    [MIDGARD_FCSEL_V] = {"FCSEL.vector", MIDGARD_ON_VADD, MIDGARD_SELECTS, 0},
    [MIDGARD_FCSEL] = {"FCSEL.scalar", SELECTORS, MIDGARD_SELECTS, 0},
    [MIDGARD_FRCP] = {"FRCP", MIDGARD_ON_LUT, MIDGARD_UNARY, 0},
    [MIDGARD_FRSQRT] = {"FRSQRT", MIDGARD_ON_LUT, MIDGARD_UNARY, 0},
    [MIDGARD_FSQRT] = {"FSQRT", MIDGARD_ON_LUT, MIDGARD_UNARY, 0},
    [MIDGARD_FEXP2] = {"FEXP2", MIDGARD_ON_LUT, MIDGARD_UNARY, 0},
    [MIDGARD_FLOG2] = {"FLOG2", MIDGARD_ON_LUT, MIDGARD_UNARY, 0},
    [MIDGARD_FSINPI] = {"FSINPI", MIDGARD_ON_LUT, MIDGARD_UNARY, 0},
    [MIDGARD_FCOSPI] = {"FCOSPI", MIDGARD_ON_LUT, MIDGARD_UNARY, 0},
};

#define SIZES(op, name, form, stores)                                                              \
    [(op) + 8] = {name ".32", form, 4, stores}, [(op) + 12] = {name ".64", form, 8, stores},       \
            [(op) + 16] = {name ".128", form, 16, stores}

#define TYPES(op, name, form, stores)                                                              \
    [(op) + MIDGARD_F32] = {name ".f32", form, 0, stores},                                         \
            [(op) + MIDGARD_F16] = {name ".f16", form, 0, stores},                                 \
            [(op) + MIDGARD_U32] = {name ".u32", form, 0, stores},                                 \
            [(op) + MIDGARD_S32] = {name ".s32", form, 0, stores}

const midgard_ldst_info midgard_ldst_ops[256] = {
    [MIDGARD_LEA] = {"LEA", MIDGARD_FORM_ADDRESS, 0, false},
    [MIDGARD_LEA_IMAGE] = {"LEA_IMAGE", MIDGARD_FORM_IMAGE, 0, false},
    [MIDGARD_CUBEMAP] = {"CUBEMAP", MIDGARD_FORM_REGISTER, 0, false},
    [MIDGARD_LDST_MOV] = {"LDST_MOV", MIDGARD_FORM_REGISTER, 0, false},
    [MIDGARD_DIVIDE_BY_Z] = {"LDST_PERSPECTIVE_DIV_Z", MIDGARD_FORM_REGISTER, 0, false},
    [MIDGARD_DIVIDE_BY_W] = {"LDST_PERSPECTIVE_DIV_W", MIDGARD_FORM_REGISTER, 0, false},
    [MIDGARD_ATOMIC_ADD] = {"AADD.32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_AND] = {"AAND.32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_OR] = {"AOR.32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_XOR] = {"AXOR.32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_IMIN] = {"AMIN.s32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_UMIN] = {"AMIN.u32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_IMAX] = {"AMAX.s32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_UMAX] = {"AMAX.u32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_XCHG] = {"XCHG.32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_ATOMIC_CMPXCHG] = {"CMPXCHG.32", MIDGARD_FORM_ATOMIC, 4, false},
    [MIDGARD_LD] = {"LD.u8", MIDGARD_FORM_ADDRESS, 1, false},
    [MIDGARD_LD + 4] = {"LD.u16", MIDGARD_FORM_ADDRESS, 2, false},
    [MIDGARD_ST] = {"ST.u8", MIDGARD_FORM_ADDRESS, 1, true},
    [MIDGARD_ST + 4] = {"ST.u16", MIDGARD_FORM_ADDRESS, 2, true},
    SIZES(MIDGARD_LD, "LD", MIDGARD_FORM_ADDRESS, false),
    SIZES(MIDGARD_LD_UBO, "LD_UBO", MIDGARD_FORM_UNIFORM, false),
    SIZES(MIDGARD_ST, "ST", MIDGARD_FORM_ADDRESS, true),
    TYPES(MIDGARD_LD_ATTR, "LD_ATTR", MIDGARD_FORM_SLOT, false),
    TYPES(MIDGARD_LD_VARY, "LD_VARY", MIDGARD_FORM_SLOT, false),
    TYPES(MIDGARD_LD_SPECIAL, "LD_SPECIAL", MIDGARD_FORM_SPECIAL, false),
    TYPES(MIDGARD_LD_IMAGE, "LD_IMAGE", MIDGARD_FORM_IMAGE, false),
    TYPES(MIDGARD_ST_VARY, "ST_VARY", MIDGARD_FORM_SLOT, true),
    TYPES(MIDGARD_ST_IMAGE, "ST_IMAGE", MIDGARD_FORM_IMAGE, true),
};

unsigned midgard_source_element(const midgard_alu *alu, const midgard_source *src, unsigned lane)
{
    bool widens = src->expand >= MIDGARD_WIDEN_LOW, high = src->expand == MIDGARD_WIDEN_HIGH;
    if (alu->mode == MIDGARD_MODE_64) {
        unsigned word = midgard_swizzle_lane(src->swizzle, 2 * lane);
        return widens ? word / 2 + 2 * high : word;
    }
    unsigned element = midgard_swizzle_lane(src->swizzle, lane % 4);
    if (alu->mode == MIDGARD_MODE_32)
        return element + 4 * high;
    if (widens)
        return element + 8 * high + (lane & 4);
    bool upper = lane >= 4 ? src->expand == MIDGARD_PASS : src->expand == MIDGARD_SWAP;
    return element + 4 * (upper || src->expand == MIDGARD_REPEAT_HIGH);
}

unsigned midgard_lanes_written(const midgard_alu *alu)
{
    unsigned mask = alu->mask;
    if (alu->mode == MIDGARD_MODE_32)
        return (mask & 1) | (mask >> 1 & 2) | (mask >> 2 & 4) | (mask >> 3 & 8);
    return alu->mode == MIDGARD_MODE_64 ? (mask & 1) | (mask >> 3 & 2) : mask;
}

unsigned midgard_lanes_read(const midgard_alu *alu)
{
    unsigned reduces = midgard_alu_ops[alu->op].reduces;
    return reduces ? (1u << reduces) - 1 : midgard_lanes_written(alu);
}

bool midgard_reads_source(const midgard_alu *alu, unsigned index)
{
    return index ? !alu->has_immediate && !midgard_alu_is(alu->op, MIDGARD_UNARY)
                 : !midgard_alu_is(alu->op, MIDGARD_MOVES);
}

bool midgard_bundle_reads(const midgard_bundle *bundle, unsigned reg)
{
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        for (unsigned i = 0; i < 2 && bundle->units >> unit & 1; i++) {
            if (midgard_reads_source(&bundle->alu[unit], i) && bundle->alu[unit].src[i].reg == reg)
                return true;
        }
    }
    return false;
}
