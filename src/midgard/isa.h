/* The Midgard instruction set, as the Mali T860 has it. See docs/midgard.md.
 *
 * A program is a sequence of bundles of one to four 16-byte quadwords. Each starts with its own tag
 * and that of the next. File names in these comments are those of Mesa's src/panfrost/midgard;
 * field layouts and numbers are from midgard.h unless another source is named. */
#ifndef HONE_MIDGARD_ISA_H
#define HONE_MIDGARD_ISA_H

#include "util/text.h"

enum {
    MIDGARD_QUADWORD = 16,
    MIDGARD_MAX_BUNDLE = 4 * MIDGARD_QUADWORD,
    MIDGARD_IDENTITY = 0xe4 /* the swizzle xyzw */
};

enum {
    MIDGARD_TAG_END = 1,
    MIDGARD_TAG_TEXTURE_NO_QUAD = 2, /* fetches, and every stage but fragment */
    MIDGARD_TAG_TEXTURE = 3,
    MIDGARD_TAG_BARRIER = 4,
    MIDGARD_TAG_LOAD_STORE = 5,
    MIDGARD_TAG_ALU = 8,      /* plus the quadwords after the first */
    MIDGARD_TAG_WRITEOUT = 12 /* likewise */
};

/* Registers (helpers.h). Uniforms fill r23 downward, as far as the work registers allow. */
enum {
    MIDGARD_WORK_REGISTERS = 16,
    MIDGARD_FILE_REGISTERS = 24,
    MIDGARD_R_PIPELINE = 24,   /* and r25: from the first stage of a bundle to its second */
    MIDGARD_R_CONSTANTS = 26,  /* as an ALU's source */
    MIDGARD_R_LOAD_STORE = 26, /* and r27, as a destination: what the load/store pipe reads */
    MIDGARD_R_TEXTURE = 28,    /* and r29: writing gives an argument, reading takes a result */
    MIDGARD_R_CONDITION = 31   /* reading it gives the program counter */
};

/* VMUL and SADD are the first stage, the others the second (midgard_schedule.c). */
typedef enum midgard_unit {
    MIDGARD_VMUL,
    MIDGARD_SADD,
    MIDGARD_VADD,
    MIDGARD_SMUL,
    MIDGARD_LUT,
    MIDGARD_UNITS
} midgard_unit;

enum {
    MIDGARD_ON_VMUL = 1 << MIDGARD_VMUL,
    MIDGARD_ON_SADD = 1 << MIDGARD_SADD,
    MIDGARD_ON_VADD = 1 << MIDGARD_VADD,
    MIDGARD_ON_SMUL = 1 << MIDGARD_SMUL,
    MIDGARD_ON_LUT = 1 << MIDGARD_LUT,
    MIDGARD_ON_SCALAR = MIDGARD_ON_SADD | MIDGARD_ON_SMUL,
    MIDGARD_FIRST_STAGE = MIDGARD_ON_VMUL | MIDGARD_ON_SADD,
    MIDGARD_SECOND_STAGE = MIDGARD_ON_VADD | MIDGARD_ON_SMUL | MIDGARD_ON_LUT
};

enum {
    MIDGARD_FADD = 0x10,
    MIDGARD_FMUL = 0x14,
    MIDGARD_FMIN = 0x28,
    MIDGARD_FMAX = 0x2c,
    MIDGARD_FMOV = 0x30,
    MIDGARD_FMOV_RTZ = 0x31,
    MIDGARD_FROUNDEVEN = 0x34,
    MIDGARD_FTRUNC = 0x35,
    MIDGARD_FFLOOR = 0x36,
    MIDGARD_FCEIL = 0x37,
    MIDGARD_FDOT3 = 0x3c,
    MIDGARD_FDOT4 = 0x3e,
    MIDGARD_IADD = 0x40,
    MIDGARD_ISUB = 0x46,
    MIDGARD_IADDSAT = 0x48,
    MIDGARD_UADDSAT = 0x49,
    MIDGARD_ISUBSAT = 0x4e,
    MIDGARD_USUBSAT = 0x4f,
    MIDGARD_IMUL = 0x58,
    MIDGARD_IMIN = 0x60,
    MIDGARD_UMIN = 0x61,
    MIDGARD_IMAX = 0x62,
    MIDGARD_UMAX = 0x63,
    MIDGARD_IASR = 0x68,
    MIDGARD_ILSR = 0x69,
    MIDGARD_ISHL = 0x6e,
    MIDGARD_IAND = 0x70,
    MIDGARD_IOR = 0x71,
    MIDGARD_INAND = 0x72,
    MIDGARD_INOR = 0x73,
    MIDGARD_IANDNOT = 0x74,
    MIDGARD_IORNOT = 0x75,
    MIDGARD_IXOR = 0x76,
    MIDGARD_INXOR = 0x77,
    MIDGARD_ICLZ = 0x78,
    MIDGARD_IPOPCNT = 0x7a,
    MIDGARD_IMOV = 0x7b,
    MIDGARD_IABSDIFF = 0x7c,
    MIDGARD_UABSDIFF = 0x7d,
    MIDGARD_FEQ = 0x80,
    MIDGARD_FNE = 0x81,
    MIDGARD_FLT = 0x82,
    MIDGARD_FLE = 0x83,
    MIDGARD_F2I = 0x98, /* the low two bits of a conversion are its rounding */
    MIDGARD_F2U = 0x9c,
    MIDGARD_IEQ = 0xa0,
    MIDGARD_INE = 0xa1,
    MIDGARD_ULT = 0xa2,
    MIDGARD_ULE = 0xa3,
    MIDGARD_ILT = 0xa4,
    MIDGARD_ILE = 0xa5,
    MIDGARD_I2F = 0xb8,
    MIDGARD_U2F = 0xbc,
    MIDGARD_ICSEL_V = 0xc0,
    MIDGARD_ICSEL = 0xc1,
    MIDGARD_FCSEL_V = 0xc4,
    MIDGARD_FCSEL = 0xc5,
    MIDGARD_FRCP = 0xf0,
    MIDGARD_FRSQRT = 0xf2,
    MIDGARD_FSQRT = 0xf3,
    MIDGARD_FEXP2 = 0xf4,
    MIDGARD_FLOG2 = 0xf5,
    MIDGARD_FSINPI = 0xf6,
    MIDGARD_FCOSPI = 0xf7,
    /* Added to a comparison: one result, from all four lanes or from any of them. */
    MIDGARD_ALL = 0x08,
    MIDGARD_ANY = 0x10
};

enum {
    MIDGARD_TO_EVEN,
    MIDGARD_TO_ZERO,
    MIDGARD_DOWNWARD,
    MIDGARD_UPWARD
};

enum {
    MIDGARD_READS_INT = 1 << 0,
    MIDGARD_WRITES_INT = 1 << 1,
    MIDGARD_COMMUTES = 1 << 2,
    MIDGARD_SIGNED = 1 << 3,
    MIDGARD_UNSIGNED = 1 << 4,
    MIDGARD_UNARY = 1 << 5,   /* reads the first source alone */
    MIDGARD_MOVES = 1 << 6,   /* reads the second source alone */
    MIDGARD_SELECTS = 1 << 7, /* reads r31 */
    MIDGARD_COMPARES = 1 << 8
};

typedef struct midgard_alu_info {
    const char *name; /* NULL if the opcode is unknown */
    uint16_t units, traits;
    uint8_t reduces; /* lanes read for its one result, or 0 */
} midgard_alu_info;

extern const midgard_alu_info midgard_alu_ops[256];

static inline bool midgard_alu_is(unsigned op, unsigned traits)
{
    return (midgard_alu_ops[op].traits & traits) != 0;
}

/* Table look-ups work on one lane at a time (midgard_compile.c). */
static inline bool midgard_is_look_up(unsigned op)
{
    return midgard_alu_ops[op].units == MIDGARD_ON_LUT;
}

enum { /* The width at which an operation computes is 8 << mode. */
    MIDGARD_MODE_16 = 1,
    MIDGARD_MODE_32 = 2,
    MIDGARD_MODE_64 = 3
};

enum { /* Results of half that width go to one half of the register. */
    MIDGARD_SHRINK_LOW,
    MIDGARD_SHRINK_HIGH,
    MIDGARD_SHRINK_NONE
};

enum { /* Which half of a source feeds each half of the result, or is widened. */
    MIDGARD_PASS,
    MIDGARD_REPEAT_LOW,
    MIDGARD_REPEAT_HIGH,
    MIDGARD_SWAP,
    MIDGARD_WIDEN_LOW,
    MIDGARD_WIDEN_HIGH
};

enum { /* Source modifiers of floats, then of widened integers. */
    MIDGARD_ABS = 1,
    MIDGARD_NEG = 2,
    MIDGARD_SIGN_EXTEND = 0,
    MIDGARD_ZERO_EXTEND = 1,
    MIDGARD_REPLICATE = 2,
    MIDGARD_SHIFT_UP = 3
};

enum { /* Output modifiers of floats, then of integers. A clamp takes NaN to its lower bound. */
    MIDGARD_CLAMP_POSITIVE = 1,
    MIDGARD_CLAMP_SIGNED = 2,
    MIDGARD_CLAMP_UNIT = 3,
    MIDGARD_KEEP_LOW = 2,
    MIDGARD_KEEP_HIGH = 3
};

typedef struct midgard_source {
    uint32_t reg, mod, expand, swizzle;
} midgard_source;

/* A scalar unit's instruction is held as the 32-bit vector instruction that does the same. */
typedef struct midgard_alu {
    uint32_t op, mode, shrink, outmod, reg;
    uint32_t mask; /* a bit for each 16 bits, before shrinking */
    midgard_source src[2];
    bool has_immediate; /* in place of the second source: a half float, or sign-extended */
    uint16_t immediate;
} midgard_alu;

enum {
    MIDGARD_JUMP = 1,
    MIDGARD_BRANCH = 2,
    MIDGARD_DISCARD = 4,
    MIDGARD_WRITEOUT = 7 /* branches if the tile buffer is busy */
};

enum {
    MIDGARD_IF_FALSE = 1,
    MIDGARD_IF_TRUE = 2,
    MIDGARD_ALWAYS = 3
};

typedef struct midgard_branch {
    uint32_t op; /* 0 without a branch */
    uint32_t condition, target_tag, call_mode;
    int32_t offset; /* in quadwords, from the end of the bundle */
    bool is_far;    /* 48 bits and not 16, which hold offsets from -64 to 63 */
} midgard_branch;

enum {
    MIDGARD_LDST_NOP = 0x03,
    MIDGARD_LEA = 0x0c,
    MIDGARD_LEA_IMAGE = 0x0d,
    MIDGARD_CUBEMAP = 0x0e,
    MIDGARD_LDST_MOV = 0x10,
    MIDGARD_DIVIDE_BY_Z = 0x12,
    MIDGARD_DIVIDE_BY_W = 0x13,
    MIDGARD_ATOMIC_ADD = 0x40,
    MIDGARD_ATOMIC_AND = 0x44,
    MIDGARD_ATOMIC_OR = 0x48,
    MIDGARD_ATOMIC_XOR = 0x4c,
    MIDGARD_ATOMIC_IMIN = 0x50,
    MIDGARD_ATOMIC_UMIN = 0x54,
    MIDGARD_ATOMIC_IMAX = 0x58,
    MIDGARD_ATOMIC_UMAX = 0x5c,
    MIDGARD_ATOMIC_XCHG = 0x60,
    MIDGARD_ATOMIC_CMPXCHG = 0x64,
    /* Plus 4 * log2(bytes). */
    MIDGARD_LD = 0x80,
    MIDGARD_LD_UBO = 0xa0,
    MIDGARD_ST = 0xc0,
    /* Plus one of the types below. */
    MIDGARD_LD_ATTR = 0x94,
    MIDGARD_LD_VARY = 0x98,
    MIDGARD_LD_SPECIAL = 0x9c,
    MIDGARD_LD_IMAGE = 0xb4,
    MIDGARD_ST_VARY = 0xd4,
    MIDGARD_ST_IMAGE = 0xd8,
    MIDGARD_F32 = 0,
    MIDGARD_F16 = 1,
    MIDGARD_U32 = 2,
    MIDGARD_S32 = 3
};

/* How a load/store instruction uses its fields. */
typedef enum midgard_ldst_form {
    MIDGARD_FORM_ADDRESS, /* arg + (index << shift) + offset */
    MIDGARD_FORM_ATOMIC,  /* the same, with the operand's place in `swizzle` */
    MIDGARD_FORM_UNIFORM, /* a buffer's number in place of arg, toggle and format */
    MIDGARD_FORM_SLOT,    /* an entry of the attribute or the varying table */
    MIDGARD_FORM_IMAGE,   /* an entry of the attribute table, and 16-bit coordinates in arg */
    MIDGARD_FORM_SPECIAL,
    MIDGARD_FORM_REGISTER /* all of arg, swizzled */
} midgard_ldst_form;

typedef struct midgard_ldst_info {
    const char *name;
    uint8_t form;
    uint8_t bytes; /* of memory; 0 unless it has an address or a uniform buffer */
    bool stores;
} midgard_ldst_info;

extern const midgard_ldst_info midgard_ldst_ops[256];

/* What the load/store pipe can read besides r26 and r27, which are 0 and 1 (helpers.h). */
enum {
    MIDGARD_ARG_STORAGE = 3, /* xy points at the thread's memory, zw at the workgroup's */
    MIDGARD_ARG_LOCAL_ID = 4,
    MIDGARD_ARG_GROUP_ID = 5,
    MIDGARD_ARG_GLOBAL_ID = 6,
    MIDGARD_ARG_ZERO = 7
};

enum {
    MIDGARD_INDEX_U64 = 1,
    MIDGARD_INDEX_U32 = 2,
    MIDGARD_INDEX_S32 = 3,
    /* The same field, with a slot. */
    MIDGARD_TYPE_FROM_TABLE = 1,
    MIDGARD_VARYING_TABLE = 2,
    /* Where `offset` holds a slot, and the offset in a uniform buffer (helpers.h). */
    MIDGARD_SLOT_SHIFT = 9,
    MIDGARD_UNIFORM_SHIFT = 2,
    /* Below a varying's slot. The low bits name a lane to divide by. */
    MIDGARD_VARY_DIVISOR = 7,
    MIDGARD_VARY_FLAT = 1 << 3,
    MIDGARD_VARY_PERSPECTIVE = 1 << 4,
    MIDGARD_VARY_CENTROID = 1 << 5,
    MIDGARD_VARY_SAMPLE = 1 << 6,
    /* Fixed slots (midgard_compile.c, and `mesa-peer dump`). */
    MIDGARD_ATTRIBUTE_VERTEX = 16,
    MIDGARD_ATTRIBUTE_INSTANCE = 17,
    MIDGARD_SPECIAL_COVERAGE = 96,
    MIDGARD_SPECIAL_SAMPLE = 97
};

typedef struct midgard_ldst {
    uint32_t op, reg, mask, swizzle;
    uint32_t arg_lane, arg_reg, wide, format;
    uint32_t index_lane, index_reg, shift;
    int32_t offset; /* 18 bits */
} midgard_ldst;

static inline unsigned midgard_uniform_buffer(const midgard_ldst *word)
{
    return word->arg_lane | word->arg_reg << 2 | word->wide << 5 | word->format << 6;
}

enum {
    MIDGARD_TEX_SAMPLE = 1, /* at the level that the quad implies, plus a bias */
    MIDGARD_TEX_LEVEL = 2,
    MIDGARD_TEX_FETCH = 4,
    MIDGARD_TEX_BARRIER = 11,
    MIDGARD_TEX_DERIVATIVE = 13 /* of two lanes (midgard_derivatives.c); mode 0 is x, 1 is y */
};

enum {
    MIDGARD_TEX_PLAIN = 1,
    MIDGARD_TEX_SHADOW = 5,
    MIDGARD_TEX_GATHER_SHADOW = 6,
    MIDGARD_TEX_GATHER = 8 /* plus the component */
};

enum {
    MIDGARD_HELPERS_SKIP = 1,
    MIDGARD_HELPERS_END = 2,
    MIDGARD_HELPERS_RUN = 3
};

enum {
    MIDGARD_TEXEL_FLOAT = 1,
    MIDGARD_TEXEL_UINT = 2,
    MIDGARD_TEXEL_INT = 3
};

/* The coordinate has the reference or the sample in z, and the layer in w (midgard_compile.c). */
typedef struct midgard_texture {
    uint32_t op, mode, helpers;
    uint32_t dimensions; /* 0 for a cube */
    uint32_t sampler_in_register, texture_in_register, lod_in_register, offset_in_register;
    uint32_t in_full, in_reg, in_upper, in_swizzle, unknown1;
    uint32_t out_full, type, out_reg, out_upper, mask, outmod, swizzle;
    uint32_t overlap; /* how many of the following bundles may run before it ends */
    uint32_t unknown2;
    uint32_t offset; /* three of 4 bits; or bits for full, register and upper, then a swizzle */
    uint32_t lod;    /* 8.8 fixed point; or bits for full, register and upper, then a lane */
    uint32_t sampler, texture;
} midgard_texture;

typedef struct midgard_bundle {
    uint32_t tag, next_tag;
    uint32_t units; /* MIDGARD_ON_ bits */
    midgard_alu alu[MIDGARD_UNITS];
    midgard_branch branch;
    bool has_constants;
    uint32_t constants[4];
    midgard_ldst ldst[2];
    midgard_texture texture;
} midgard_bundle;

static inline unsigned midgard_quadwords(unsigned tag)
{
    return tag >= MIDGARD_TAG_ALU ? tag % 4 + 1 : 1;
}

static inline unsigned midgard_swizzle_lane(unsigned swizzle, unsigned position)
{
    return swizzle >> 2 * position & 3;
}

/* The element of a source, in units of its own width, that feeds one lane of an operation. For the
 * 64-bit mode without widening, the 32-bit word that feeds the lane's low half. */
unsigned midgard_source_element(const midgard_alu *alu, const midgard_source *src, unsigned lane);
/* A bit for each lane, of the operation's width, that is computed from the sources. */
unsigned midgard_lanes_read(const midgard_alu *alu);
unsigned midgard_lanes_written(const midgard_alu *alu);
/* Whether the operation uses that source, and it is a register. */
bool midgard_reads_source(const midgard_alu *alu, unsigned index);
bool midgard_bundle_reads(const midgard_bundle *bundle, unsigned reg);

/* The tag that fits an ALU bundle's contents. */
unsigned midgard_alu_tag(const midgard_bundle *bundle);
/* Writes midgard_quadwords(bundle->tag) quadwords. */
void midgard_encode(const midgard_bundle *bundle, uint8_t *code);
/* Returns NULL, or why the bytes are no bundle. */
const char *midgard_decode(const uint8_t *code, size_t size, midgard_bundle *bundle);
/* The size without the zeros that a driver pads code with. */
size_t midgard_trim(const uint8_t *code, size_t size);

/* `written` collects the work registers seen so far, which tells them from uniforms. */
void midgard_print_bundle(const midgard_bundle *bundle, uint32_t *written, util_text *text);
bool midgard_disassemble(const uint8_t *code, size_t size, util_text *text);

#endif
