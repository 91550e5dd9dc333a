/* The tables of the instruction set, and what follows from them about one instruction. */
#include "valhall/isa.h"

/* clang-format off */
typedef const char *const suffixes[VALHALL_TYPES];
static suffixes ONE = {""}, F32 = {".f32"}, I32 = {".i32"}, U32 = {".u32"}, U6 = {".u6"},
    U64 = {[3] = ".u64"}, LONGS = {[3] = ".u64", [7] = ".s64"}, WORDS = {".u32", [4] = ".s32"},
    FLOATS = {".f32", ".v2f16"}, SCALARS = {".f32", ".f16"}, BITS = {".i32", ".v2i16", ".v4i8"},
    BYTES = {[2] = ".v4u8", [6] = ".v4s8"}, SIGNED = {[4] = ".s32", ".v2s16"},
    NO_BYTES = {".u32", ".v2u16", [4] = ".s32", ".v2s16"},
    INTEGERS = {".u32", ".v2u16", ".v4u8", NULL, ".s32", ".v2s16", ".v4s8"},
    FACTORS = {".i32", ".v2i16", ".v4i8", NULL, ".s32", ".v2s16", ".v4s8"},
    ALL_INTEGERS = {".u32", ".v2u16", ".v4u8", ".u64", ".s32", ".v2s16", ".v4s8", ".s64"};

/* The fields under the short names that the table of opcodes uses. */
enum {
    END,
#define X(id, ...) id,
    VALHALL_FIELDS(X)
#undef X
};

const valhall_opcode valhall_opcodes[VALHALL_OP_COUNT] = {
#define X(id, code, second, unit, result, types, sources, ...)                                     \
    {#id, sources, types, code, second, VALHALL_UNIT_##unit, VALHALL_RESULT_##result,              \
     sizeof(sources) - 1, {__VA_ARGS__}},
    VALHALL_OPCODES(X)
#undef X
};

const valhall_field_info valhall_fields[VALHALL_FIELD_COUNT] = {
    {0, 0, ""},
#define X(id, first, bits, text) {first, bits, text},
    VALHALL_FIELDS(X)
#undef X
};

const uint32_t valhall_immediates[VALHALL_IMMEDIATES] = {
    0x00000000, 0xffffffff, 0x7fffffff, 0xfafcfdfe, 0x01000000, 0x80002000, 0x70605030, 0xc0b0a090,
    0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c, 0x13121110, 0x17161514, 0x1b1a1918, 0x1f1e1d1c,
    0x3f800000, 0x3dcccccd, 0x3ea2f983, 0x3f317218, 0x40490fdb, 0x00000000, 0x477fff00, 0x5c005bf8,
    0x2e660000, 0x34000000, 0x38000000, 0x3c000000, 0x40000000, 0x44000000, 0x48000000, 0x42480000};

const uint32_t valhall_inactive_results[16] = {
    0x00000000, 0xffffffff, 0x00000001, 0x00010001, 0x80000000, 0x7fffffff, 0x80008000, 0x7fff7fff,
    0x80808080, 0x7f7f7f7f, 0x3f800000, 0x3c003c00, 0xff800000, 0x7f800000, 0xfc00fc00, 0x7c007c00};
/* clang-format on */

static const uint8_t sizes[8] = {1, 2, 3, 4, 6, 8, 12, 16};

bool valhall_has_field(unsigned op, valhall_field field)
{
    return memchr(valhall_opcodes[op].fields, (int)field, VALHALL_MOST_FIELDS) != NULL;
}

void valhall_set_bytes(valhall_inst *inst, unsigned bytes)
{
    static const uint8_t whole_lanes[8] = {0, 0, 0, 0, 4, 7, 6, 7};
    unsigned size = 0;
    while (size < 7 && sizes[size] < bytes)
        size++;
    valhall_set(inst, VALHALL_FIELD_SIZE, size);
    if (valhall_has_field(inst->op, VALHALL_FIELD_LOAD_LANE)) {
        valhall_set(inst, VALHALL_FIELD_LOAD_LANE, whole_lanes[size]);
        valhall_set(inst, VALHALL_FIELD_UNSIGNED, 1);
    }
}

unsigned valhall_bytes(const valhall_inst *inst)
{
    return sizes[valhall_get(inst, VALHALL_FIELD_SIZE)];
}

unsigned valhall_source_words(const valhall_inst *inst, unsigned source)
{
    bool is_long = inst->type % 4 == VALHALL_64 && !inst->src[source].swizzle;
    return 1 + (is_long || valhall_opcodes[inst->op].sources[source] == 'a');
}

uint64_t valhall_reads(const valhall_inst *inst)
{
    uint64_t mask = valhall_span(inst->staging, inst->staging_count);
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources; i++) {
        if (inst->src[i].kind == VALHALL_REGISTER)
            mask |= valhall_span(inst->src[i].index, valhall_source_words(inst, i));
    }
    return mask;
}

uint64_t valhall_writes(const valhall_inst *inst)
{
    bool computes = valhall_opcodes[inst->op].result == VALHALL_RESULT_REG;
    return valhall_span(inst->dst, computes ? 1 + (inst->type % 4 == VALHALL_64) : inst->dst_count);
}

int valhall_page_of(valhall_src src)
{
    return src.kind == VALHALL_UNIFORM   ? src.index / 64
           : src.kind == VALHALL_SPECIAL ? src.index / 32
                                         : -1;
}

/* The limits are those of Mesa's va_validate.c. */
bool valhall_fau_fits(const valhall_inst *inst)
{
    bool is_message = valhall_is_message(inst->op);
    bool is_free = is_message && inst->op != VALHALL_ATEST && inst->op != VALHALL_BLEND;
    unsigned words[8], count = 0;
    const valhall_src *last = NULL;
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources; i++) {
        const valhall_src *src = &inst->src[i];
        if (src->kind == VALHALL_REGISTER || (src->kind == VALHALL_IMMEDIATE && is_free))
            continue;
        if (src->kind != VALHALL_IMMEDIATE) {
            if (last && (last->kind == src->kind
                             ? last->index / 2 != src->index / 2
                             : !is_free || valhall_page_of(*last) != valhall_page_of(*src)))
                return false;
            if (is_message && valhall_page_of(*src) == 3)
                return false;
            last = src;
        }
        for (unsigned half = 0; half < valhall_source_words(inst, i); half++) {
            unsigned index = half && src->kind == VALHALL_IMMEDIATE ? 0 : src->index + half;
            unsigned seen = 0;
            for (words[count] = src->kind << 8 | index; words[seen] != words[count];)
                seen++;
            count += seen == count;
        }
    }
    return count <= 2;
}
