/* The Mali G610's instructions, as the compiler makes them and the simulator runs them. */
#ifndef HONE_VALHALL_ISA_H
#define HONE_VALHALL_ISA_H

#include "util/text.h"
#include "valhall/opcodes.h"

/* clang-format off */
enum {
    VALHALL_REGISTERS = 64, VALHALL_WARP = 16, VALHALL_SLOTS = 3, VALHALL_BARRIER_SLOT = 7,
    VALHALL_UNIFORMS = 128, VALHALL_IMMEDIATES = 32, VALHALL_MOST_FIELDS = 13
};
#define VALHALL_EXTRA_REGISTERS UINT64_C(0x0000ffffffff0000) /* any of them halves the threads */

typedef enum valhall_op {
#define X(id, ...) VALHALL_##id,
    VALHALL_OPCODES(X)
#undef X
    VALHALL_OP_COUNT
} valhall_op;

typedef enum valhall_field {
    VALHALL_FIELD_END,
#define X(id, ...) VALHALL_FIELD_##id,
    VALHALL_FIELDS(X)
#undef X
    VALHALL_FIELD_COUNT
} valhall_field;

/* A type is the size of its lanes, with VALHALL_SIGNED where the mnemonic has an s. */
enum { VALHALL_32, VALHALL_16, VALHALL_8, VALHALL_64, VALHALL_SIGNED, VALHALL_TYPES = 8 };
/* The first three compute, and the others take messages. */
enum { VALHALL_UNIT_FMA, VALHALL_UNIT_CVT, VALHALL_UNIT_SFU, VALHALL_UNIT_LS, VALHALL_UNIT_V,
       VALHALL_UNIT_T, VALHALL_UNIT_OTHER };
enum { VALHALL_RESULT_NONE, VALHALL_RESULT_IN, VALHALL_RESULT_OUT, VALHALL_RESULT_BOTH,
       VALHALL_RESULT_REG };
/* What happens after the instruction. 1 to 7 are masks of the slots to wait for. */
enum { VALHALL_WAIT_0126 = 8, VALHALL_WAIT_ALL, VALHALL_RECONVERGE, VALHALL_WAIT_RESOURCE = 12,
       VALHALL_END_HELPERS, VALHALL_END = 15 };

/* The values of fields. */
enum { VALHALL_ROUND_EVEN, VALHALL_ROUND_UP, VALHALL_ROUND_DOWN, VALHALL_ROUND_ZERO };
enum { VALHALL_CLAMP_POSITIVE = 1, VALHALL_CLAMP_SIGNED, VALHALL_CLAMP_UNIT };
enum { VALHALL_EQ, VALHALL_GT, VALHALL_GE, VALHALL_NE, VALHALL_LT, VALHALL_LE, VALHALL_GTLT };
enum { VALHALL_TRUE_1, VALHALL_TRUE_FLOAT, VALHALL_TRUE_ONES, VALHALL_TRUE_LOW_HALF };
enum { VALHALL_MUX_NEGATIVE, VALHALL_MUX_ZERO, VALHALL_MUX_FLOAT_ZERO, VALHALL_MUX_BITS };
enum { VALHALL_QUAD = 1, VALHALL_WHOLE_WARP = 3 };
enum { VALHALL_LANE_XOR = 1, VALHALL_LANE_ACCUMULATE, VALHALL_LANE_SHIFT };
enum { VALHALL_ACCESS_POSITION = 1, VALHALL_ACCESS_VARYING, VALHALL_ACCESS_FORCE };
enum { VALHALL_AADD = 2, VALHALL_ASMIN = 8, VALHALL_ASMAX, VALHALL_AUMIN, VALHALL_AUMAX,
       VALHALL_AAND, VALHALL_AOR, VALHALL_AXOR, VALHALL_AXCHG };
enum { VALHALL_AUTO, VALHALL_F32 = 2, VALHALL_F16, VALHALL_S32, VALHALL_S16, VALHALL_U32,
       VALHALL_U16 };
enum { VALHALL_AT_CENTER, VALHALL_AT_CENTROID, VALHALL_AT_SAMPLE, VALHALL_AT_EXPLICIT };
enum { VALHALL_UPDATE_STORE, VALHALL_UPDATE_RETRIEVE, VALHALL_UPDATE_CLOBBER = 3 };
enum { VALHALL_POINT_COORD, VALHALL_FRAG_W = 2, VALHALL_FRAG_Z };
enum { VALHALL_1D, VALHALL_2D, VALHALL_3D, VALHALL_CUBE };
enum { VALHALL_LOD_ZERO, VALHALL_LOD_COMPUTED, VALHALL_LOD_EXPLICIT = 4, VALHALL_LOD_BIAS,
       VALHALL_LOD_GRADIENT };

enum { VALHALL_REGISTER, VALHALL_UNIFORM, VALHALL_IMMEDIATE, VALHALL_SPECIAL };
/* The low words of special values: 32 for each page. */
enum { VALHALL_ATEST_DATUM = 10, VALHALL_SAMPLE_POSITIONS = 12, VALHALL_BLEND_DESCRIPTORS = 16,
       VALHALL_THREAD_STORAGE = 34, VALHALL_WORKGROUP_STORAGE = 38, VALHALL_LANE_ID = 98,
       VALHALL_PROGRAM_COUNTER = 126 };
/* A swizzle in hexadecimal is a letter (a for halves, b for bytes, c for a word) and then the part
 * that each lane takes; 0 is the whole. One part serves for all lanes. */
enum { VALHALL_H0 = 0xa0, VALHALL_H1, VALHALL_H10 = 0xa10, VALHALL_B0 = 0xb0, VALHALL_W0 = 0xc0 };
enum { VALHALL_LOW_HALF = 1, VALHALL_HIGH_HALF };
/* clang-format on */

typedef struct valhall_src {
    uint32_t swizzle;
    uint8_t kind;
    uint8_t index; /* of a register, a uniform, an entry of valhall_immediates or a special word */
    bool neg, abs, is_last;
} valhall_src;

/* Results go to `dst`. Only a message sets the counts, and `staging` for the registers it sends. */
typedef struct valhall_inst {
    uint64_t fields; /* in their places in the word; see valhall_set */
    valhall_src src[4];
    uint8_t op, type, flow;
    uint8_t dst, dst_count, staging, staging_count;
    uint8_t half; /* to write only that one; a 32-bit float result is then narrowed */
} valhall_inst;

typedef struct valhall_opcode {
    const char *name, *sources;
    const char *const *suffixes; /* by type; NULL for a type that it lacks */
    uint32_t code, second;
    uint8_t unit, result, num_sources;
    uint8_t fields[VALHALL_MOST_FIELDS]; /* in the order of the listing, up to VALHALL_FIELD_END */
} valhall_opcode;

typedef struct valhall_field_info {
    uint8_t first, bits;
    const char *text;
} valhall_field_info;

extern const valhall_opcode valhall_opcodes[VALHALL_OP_COUNT];
extern const valhall_field_info valhall_fields[VALHALL_FIELD_COUNT];
extern const uint32_t valhall_immediates[VALHALL_IMMEDIATES];
extern const uint32_t valhall_inactive_results[16]; /* by CLPER's field INACTIVE */

static inline uint64_t valhall_field_mask(valhall_field field)
{
    return ((UINT64_C(1) << valhall_fields[field].bits) - 1) << valhall_fields[field].first;
}

static inline uint32_t valhall_get(const valhall_inst *inst, valhall_field field)
{
    return (uint32_t)((inst->fields & valhall_field_mask(field)) >> valhall_fields[field].first);
}

static inline int32_t valhall_get_signed(const valhall_inst *inst, valhall_field field)
{
    uint32_t sign = 1u << (valhall_fields[field].bits - 1);
    return (int32_t)((valhall_get(inst, field) ^ sign) - sign);
}

static inline void valhall_set(valhall_inst *inst, valhall_field field, uint32_t value)
{
    uint64_t mask = valhall_field_mask(field);
    inst->fields = (inst->fields & ~mask) | ((uint64_t)value << valhall_fields[field].first & mask);
}

static inline bool valhall_is_message(unsigned op)
{
    return valhall_opcodes[op].unit >= VALHALL_UNIT_LS;
}

static inline uint64_t valhall_span(unsigned first, unsigned count)
{
    return ((UINT64_C(1) << count) - 1) << first;
}

/* The slots that a flow waits for. */
static inline unsigned valhall_waits(unsigned flow)
{
    return flow < 8 ? flow : flow == VALHALL_WAIT_0126 ? 0x47 : flow == VALHALL_WAIT_ALL ? 0xc7 : 0;
}

/* opcodes.c */
bool valhall_has_field(unsigned op, valhall_field field);
/* Of a load, a store or an atomic: 1, 2, 3, 4, 6, 8, 12 or 16. A load leaves the rest of its last
 * register undefined. */
void valhall_set_bytes(valhall_inst *inst, unsigned bytes);
unsigned valhall_bytes(const valhall_inst *inst);
/* 1, or 2 for a source that is an aligned pair. */
unsigned valhall_source_words(const valhall_inst *inst, unsigned source);
/* Masks of registers, the staged ones among them. */
uint64_t valhall_reads(const valhall_inst *inst);
uint64_t valhall_writes(const valhall_inst *inst);
/* The page that an instruction must select for the source, or -1. */
int valhall_page_of(valhall_src src);
/* Whether one instruction can read all these uniforms, immediates and special values. */
bool valhall_fau_fits(const valhall_inst *inst);

/* encode.c */
/* Whether that source of the opcode and type can have the swizzle, `neg` and `abs` of `src`. */
bool valhall_takes(unsigned op, unsigned type, unsigned source, valhall_src src);
uint64_t valhall_encode(const valhall_inst *inst);
/* False if the word is no instruction that we know, or has stray bits. */
bool valhall_decode(uint64_t word, valhall_inst *inst);
uint64_t valhall_word_at(const uint8_t *code, size_t index);
/* The instructions of a program, without the zeros that pad it. */
size_t valhall_length(const uint8_t *code, size_t size);

/* disassemble.c: Mesa's syntax. */
const char *valhall_special_name(unsigned word);  /* NULL if it is reserved */
bool valhall_has_names(const valhall_inst *inst); /* false if a field has a reserved value */
void valhall_print(const valhall_inst *inst, util_text *text);
/* `comments`, if not NULL, holds for each instruction a line to put before it, or NULL. */
bool valhall_list(const uint8_t *code, size_t size, const char *const *comments, util_text *text);
bool valhall_disassemble(const uint8_t *code, size_t size, util_text *text);

#endif
