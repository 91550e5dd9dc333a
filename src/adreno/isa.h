/* The instruction set of Adreno 6xx and 7xx: one decoded instruction, and its bits and text.
 *
 * Encodings are from Mesa's src/freedreno/isa/ir3-cat0.xml to ir3-cat7.xml, and for shfl, swz, stc,
 * the global atomics and what the 7xx adds from the output of Mesa's assembler. */
#ifndef HONE_ADRENO_ISA_H
#define HONE_ADRENO_ISA_H

#include "adreno/gpus.h"
#include "scalar/operand.h"
#include "util/bitset.h"
#include "util/half.h"
#include "util/text.h"

/* The layouts of an instruction's 64 bits. */
typedef enum a6xx_form {
    A6XX_FORM_FLOW,
    A6XX_FORM_MOVE,
    A6XX_FORM_ALU2,
    A6XX_FORM_ALU3,
    A6XX_FORM_SHIFT3,
    A6XX_FORM_SFU,
    A6XX_FORM_TEXTURE,
    A6XX_FORM_LOAD,
    A6XX_FORM_STORE,
    A6XX_FORM_ATOMIC,
    A6XX_FORM_SHUFFLE,
    A6XX_FORM_BINDLESS,
    A6XX_FORM_BARRIER,
    A6XX_FORM_ALIAS,
    A6XX_FORM_PSEUDO /* exists only in the compiler */
} a6xx_form;

enum {
    A6XX_IS_FLOAT = 1 << 0,    /* reads floats, so (neg) and (abs) apply */
    A6XX_IS_SIGNED = 1 << 1,   /* a widened result is sign-extended */
    A6XX_COMMUTES = 1 << 2,    /* in its first two sources */
    A6XX_COMPARES = 1 << 3,    /* `mode` is an a6xx_condition */
    A6XX_CONVERTS = 1 << 4,    /* its result may have the other size (ir3.h) */
    A6XX_LATE_ADDEND = 1 << 5, /* reads its third source late (ir3_delay.c) */
    A6XX_ON_HALVES = 1 << 6,   /* the opcode itself says that the sources are half */
    A6XX_JUMPS = 1 << 7,
    A6XX_WAIT_SS = 1 << 8, /* its result needs (ss), */
    A6XX_WAIT_SY = 1 << 9, /* or (sy) (ir3_legalize.c) */
    A6XX_HAS_TEXTURE = 1 << 10,
    A6XX_HAS_SAMPLER = 1 << 11,
    A6XX_EFFECT = 1 << 12,  /* stays although nothing uses its result */
    A6XX_FETCHES = 1 << 13, /* a texel, by integer coordinates */
    A6XX_GATHERS = 1 << 14,
    A6XX_ONE_PIXEL = 1 << 15, /* samples for one pixel of the quad, with its gradients */
    A6XX_MASKS = 1 << 16,     /* starts, flips or ends predication */
    A6XX_HALF_TWIN = 1 << 17, /* halves need another opcode */
    A6XX_SINCE_7XX = 1 << 18,
    A6XX_SHUFFLES = 1 << 19,  /* a texture instruction that reads another invocation's register */
    A6XX_NOT_SCALAR = 1 << 20 /* the scalar ALU lacks it (ir3_compiler_nir.c) */
};

#include "adreno/opcodes.h"

typedef enum a6xx_op {
#define X(id, name, form, code, sources, traits) A6XX_##id,
    A6XX_OPCODES(X)
#undef X
    A6XX_OP_COUNT
} a6xx_op;

typedef struct a6xx_opcode {
    const char *name;
    uint8_t form, code, num_sources;
    uint32_t traits;
} a6xx_opcode;

extern const a6xx_opcode a6xx_opcodes[A6XX_OP_COUNT];

/* clang-format off */
typedef enum a6xx_type {
    A6XX_F16, A6XX_F32, A6XX_U16, A6XX_U32, A6XX_S16, A6XX_S32, A6XX_U8, A6XX_S8
} a6xx_type;

typedef enum a6xx_condition { A6XX_LT, A6XX_LE, A6XX_GT, A6XX_GE, A6XX_EQ, A6XX_NE } a6xx_condition;

typedef enum a6xx_rounding { A6XX_TO_ZERO, A6XX_TO_EVEN, A6XX_UP, A6XX_DOWN } a6xx_rounding;

typedef enum a6xx_atomic {
    A6XX_ATOMIC_ADD, A6XX_ATOMIC_SUB, A6XX_ATOMIC_XCHG, A6XX_ATOMIC_INC, A6XX_ATOMIC_DEC,
    A6XX_ATOMIC_CMPXCHG, A6XX_ATOMIC_MIN, A6XX_ATOMIC_MAX, A6XX_ATOMIC_AND, A6XX_ATOMIC_OR,
    A6XX_ATOMIC_XOR
} a6xx_atomic;

typedef enum a6xx_shuffle {
    A6XX_SHUFFLE_XOR = 1, A6XX_SHUFFLE_UP, A6XX_SHUFFLE_DOWN, A6XX_SHUFFLE_ROTATE_UP = 6,
    A6XX_SHUFFLE_ROTATE_DOWN
} a6xx_shuffle;
/* clang-format on */

/* What a barrier or a fence orders, in `mode`. */
enum {
    A6XX_FENCE_WRITE = 1,
    A6XX_FENCE_READ = 2,
    A6XX_FENCE_LOCAL = 4,
    A6XX_FENCE_GLOBAL = 8
};

/* Registers are numbered by component: r1.y is 5. The half registers 2n and 2n + 1 are the two
 * halves of the full register n. The shared ones pair up likewise, counted from their first. */
enum {
    A6XX_GENERAL_REGISTERS = 48 * 4,
    A6XX_FIRST_SHARED = 48 * 4, /* one copy for the whole wave */
    A6XX_SHARED_REGISTERS = 8 * 4,
    A6XX_FIRST_TEMPORARY = 49 * 4, /* after the workgroup's id, for subgroup operations */
    A6XX_FIRST_KEPT = 50 * 4,      /* for what the scalar ALU works out as the shader starts */
    A6XX_A0 = 61 * 4,
    A6XX_A1 = 61 * 4 + 1,
    A6XX_P0 = 62 * 4,
    A6XX_NO_REGISTER = 63 * 4,
    A6XX_CONST_WORDS = 512 * 4
};

/* Aliases, and the texture instruction that they serve, must lie within one line of the
 * instruction cache (ir3_legalize.c). So one fewer than the table holds can be used. */
enum {
    A6XX_LINE_INSTRUCTIONS = 16,
    A6XX_MOST_ALIASES = A6XX_LINE_INSTRUCTIONS - 1
};

#define A6XX_SUBGROUP_SIZE 128

typedef enum a6xx_operand_kind {
    A6XX_NONE = SCALAR_NONE,
    A6XX_REGISTER = SCALAR_REGISTER,
    A6XX_CONST = SCALAR_CONSTANT,
    A6XX_IMMEDIATE = SCALAR_IMMEDIATE,
    A6XX_VALUE = SCALAR_VALUE, /* these two only in the compiler */
    A6XX_UNIFORM = SCALAR_UNIFORM,
    A6XX_TABLE_FLOAT = SCALAR_OWN_KIND, /* an index into a6xx_float_table */
    A6XX_RELATIVE_REGISTER,
    A6XX_RELATIVE_CONST
} a6xx_operand_kind;

enum {
    A6XX_HALF = SCALAR_HALF,
    A6XX_NEG = 1 << 1, /* on a predicate or a bitwise source: not */
    A6XX_ABS = 1 << 2,
    A6XX_ADVANCES = 1 << 3, /* (r): the next register in each repetition */
    A6XX_LAST = 1 << 4,     /* a hint that nothing reads the register again */
    A6XX_MODIFIERS = A6XX_NEG | A6XX_ABS
};

/* The bits do not always say its `count`. */
typedef scalar_operand a6xx_operand;

enum {
    A6XX_SS = 1 << 0,
    A6XX_SY = 1 << 1,
    A6XX_JP = 1 << 2,
    A6XX_SAT = 1 << 3,
    A6XX_UL = 1 << 4, /* the last use of a0.x */
    A6XX_EI = 1 << 5, /* the last read of a varying; on an integer sum, halve it */
    A6XX_END_HELPERS = 1 << 6,
    A6XX_3D = 1 << 7,
    A6XX_ARRAYED = 1 << 8,
    A6XX_SHADOW = 1 << 9,
    A6XX_OFFSET = 1 << 10,
    A6XX_PROJECTED = 1 << 11,
    A6XX_BINDLESS = 1 << 12,
    A6XX_NONUNIFORM = 1 << 13,
    A6XX_USES_A1 = 1 << 14,
    A6XX_TYPED = 1 << 15,
    A6XX_PER_WAVE = 1 << 16, /* ldc.u, mova.u, or a test that sets p0 for the whole wave */
    A6XX_CLAMPED = 1 << 17,  /* a sample's second source ends with a least level */
    /* Hints that no access to local or to global memory follows. */
    A6XX_END_LOCAL = 1 << 18,
    A6XX_END_GLOBAL = 1 << 19,
    A6XX_BEFORE_WRITES = 1 << 20 /* only in the compiler: a fetch that no store may overtake */
};

/* Memory and texture instructions keep the address or coordinate in src[0], the data or the
 * level in src[1], and the descriptor in src[2]. swz keeps its second destination in src[2].
 * An alias has no destination: `offset` is the register or the colour component that it stands in
 * for, and the first of a run has the number of the others in `size`. */
typedef struct a6xx_inst {
    uint8_t op;
    uint8_t type, src_type;
    uint8_t mode; /* a condition, rounding, atomic, shuffle or fence */
    uint8_t repeat, nops;
    uint8_t mask;       /* the components that a texture instruction writes */
    uint8_t dimensions; /* of a coordinate */
    uint8_t base;       /* the descriptor set */
    uint8_t texture, sampler;
    uint16_t size; /* components moved; for ldc.k, groups of four */
    uint32_t flags;
    int32_t offset; /* of an address, a constant or a branch */
    a6xx_operand dst, src[3];
} a6xx_inst;

#define A6XX_TABLE_FLOATS 12

typedef struct a6xx_table_float {
    const char *name;
    uint32_t full;
    uint16_t half;
} a6xx_table_float;

extern const a6xx_table_float a6xx_float_table[A6XX_TABLE_FLOATS];
extern const char *const a6xx_type_names[8];
extern const char *const a6xx_condition_names[6];

static inline bool a6xx_is(unsigned op, unsigned traits)
{
    return a6xx_opcodes[op].traits & traits;
}

static inline a6xx_form a6xx_form_of(unsigned op)
{
    return (a6xx_form)a6xx_opcodes[op].form;
}

static inline unsigned a6xx_category(unsigned op)
{
    static const uint8_t of_form[] = {0, 1, 2, 3, 3, 4, 5, 6, 6, 6, 6, 6, 7, 7, 8};
    return of_form[a6xx_form_of(op)];
}

static inline bool a6xx_is_alu(unsigned op)
{
    return a6xx_form_of(op) >= A6XX_FORM_MOVE && a6xx_form_of(op) <= A6XX_FORM_SHIFT3;
}

static inline bool a6xx_reads_varying(unsigned op)
{
    return op == A6XX_BARY_F || op == A6XX_FLAT_B;
}

/* Whether issuing it brings an ALU result one slot nearer (ir3_legalize.c). */
static inline bool a6xx_fills_delay(unsigned op)
{
    bool branches = op == A6XX_JUMP || op == A6XX_BR || op == A6XX_BRAO || op == A6XX_BRAA;
    return a6xx_form_of(op) <= A6XX_FORM_SHIFT3 && !branches;
}

static inline bool a6xx_type_is_half(unsigned type)
{
    return type >= A6XX_U8 || !(type & 1);
}

static inline bool a6xx_type_is_float(unsigned type)
{
    return type <= A6XX_F32;
}

static inline bool a6xx_type_is_signed(unsigned type)
{
    return type == A6XX_S16 || type == A6XX_S32 || type == A6XX_S8;
}

static inline unsigned a6xx_type_bytes(unsigned type)
{
    return type >= A6XX_U8 ? 1 : 2u << (type & 1);
}

static inline bool a6xx_is_half(a6xx_operand operand)
{
    return operand.flags & A6XX_HALF;
}

static inline bool a6xx_is_relative(a6xx_operand operand)
{
    return operand.kind == A6XX_RELATIVE_REGISTER || operand.kind == A6XX_RELATIVE_CONST;
}

static inline bool a6xx_is_shared(a6xx_operand operand)
{
    return operand.kind == A6XX_REGISTER && operand.value >= A6XX_FIRST_SHARED &&
           operand.value < A6XX_FIRST_SHARED + A6XX_SHARED_REGISTERS;
}

static inline a6xx_operand a6xx_operand_of(a6xx_operand_kind kind, uint32_t value, bool half)
{
    return (a6xx_operand){value, kind, half ? A6XX_HALF : 0, 1};
}

/* Whether the scalar ALU runs it. That unit fills no delay slot, and needs none between its own
 * instructions of one size; any other reader of its results needs (ss) (ir3_legalize.c). */
static inline bool a6xx_runs_on_scalar_alu(const a6xx_gpu *gpu, const a6xx_inst *inst)
{
    if (!gpu->has_scalar_alu || !a6xx_is_alu(inst->op) || a6xx_is(inst->op, A6XX_NOT_SCALAR))
        return false;
    if (inst->op != A6XX_MOV)
        return a6xx_is_shared(inst->dst) || (inst->flags & A6XX_PER_WAVE);
    a6xx_operand source = inst->src[0];
    return a6xx_is_shared(inst->dst) &&
           (source.kind == A6XX_CONST || source.kind == A6XX_RELATIVE_CONST ||
            source.kind == A6XX_IMMEDIATE || a6xx_is_shared(source));
}

/* The lanes up to the last one in a mask. */
static inline unsigned a6xx_lanes_of(unsigned mask)
{
    return mask & 8 ? 4 : mask & 4 ? 3 : mask & 2 ? 2 : mask & 1;
}

/* encode.c */
uint64_t a6xx_encode(const a6xx_gpu *gpu, const a6xx_inst *inst);
/* False if the word is no instruction that we know, or has stray bits. */
bool a6xx_decode(const a6xx_gpu *gpu, uint64_t word, a6xx_inst *inst);
uint64_t a6xx_word_at(const uint8_t *code, size_t index);

/* disassemble.c: Mesa's syntax. `index` is the instruction's own, for the names of labels. */
void a6xx_print(const a6xx_gpu *gpu, const a6xx_inst *inst, size_t index, util_text *text);
void a6xx_print_operand(util_text *text, const a6xx_inst *inst, a6xx_operand operand);
/* `comments`, if not NULL, holds for each instruction a line to put before it, or NULL. */
bool a6xx_list(const a6xx_gpu *gpu, const uint8_t *code, size_t size, const char *const *comments,
               util_text *text);

#endif
