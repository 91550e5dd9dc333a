/* Instructions to words and back. A word is an instruction only if it encodes to the same bits. */
#include "valhall/isa.h"

#include "util/bitset.h"

#include <assert.h>

#define RESERVED UINT32_MAX

/* Where a source keeps its modifiers. */
typedef struct modifiers {
    const uint32_t *swizzles;
    unsigned count, first; /* of the swizzles, and the first bit of their field */
    unsigned neg, abs;     /* bits, or 0 */
} modifiers;

/* clang-format off */
static const uint32_t whole[] = {0}, halves[] = {0xa0, 0xa1}, bytes[] = {0xb0, 0xb1, 0xb2, 0xb3},
    counts[] = {RESERVED, RESERVED, RESERVED, RESERVED, 0xb0, 0xb1, 0xb2, 0xb3},
    widened[] = {0, 0xa0, 0xa1, RESERVED},
    byte_pairs[] = {0xb0, 0xb10, 0xb20, 0xb30, 0xb01, 0xb1, 0xb21, 0xb31, 0xb02, 0xb12, 0xb2, 0xb32,
                    0xb03, 0xb13, 0xb23, 0xb3},
    extended[4][16] = {
        {0, RESERVED, 0xa0, 0xa1, 0xb0, 0xb1, 0xb2, 0xb3},
        {0xa0, 0xa10, 0, 0xa1, 0xb0, 0xb20, 0xb02, 0xb2, 0xb1, 0xb31, 0xb13, 0xb3, 0xb01, 0xb23},
        {0, RESERVED, 0xb0101, 0xb2323, 0xb0, 0xb1, 0xb2, 0xb3, 0xb2301, 0xb1032, 0xb0011, 0xb2233},
        {0, RESERVED, 0xa0, 0xa1, 0xb0, 0xb1, 0xb2, 0xb3, 0xc0}};
/* clang-format on */

static modifiers modifiers_of(unsigned op, unsigned type, unsigned source)
{
    char letter = valhall_opcodes[op].sources[source];
    unsigned size = letter == 'v' || letter == 'V' ? VALHALL_16 : type % 4;
    unsigned low = 28 - 2 * source, high = source ? 26 : 36;
    modifiers m = {whole, 1, 0, 0, 0};
    switch (op == VALHALL_MUX && size != VALHALL_16 ? '.' : letter) {
    case 'f':
    case 's':
    case 'V': m = (modifiers){size ? extended[VALHALL_16] : widened, 4, low, 0, 0}; break;
    case 'v':
    case 'w': m = (modifiers){extended[size], 16, high, 0, 0}; break;
    case 'h':
    case 'H': m = (modifiers){halves, 2, low, 0, 0}; break;
    case 'b': m = (modifiers){bytes, 4, low, 0, 0}; break;
    case 'B': m = (modifiers){bytes, 4, low + 10, 0, 0}; break;
    case 'c': m = (modifiers){counts, 8, high, 0, 0}; break;
    case 'p': m = (modifiers){byte_pairs, 16, high, 0, 0}; break;
    case 'z': m = (modifiers){widened, 4, 37, 0, 0}; break;
    case '~': m.neg = 35; break;
    default: break;
    }
    if (letter == 'f' || letter == 'n' || letter == 'H' || letter == 'V') {
        m.neg = 38 - 2 * source;
        m.abs = m.neg + 1;
    }
    return m;
}

/* A source that cannot be whole takes its lowest part then. Gives `count` if there is no code. */
static unsigned swizzle_code(const modifiers *m, uint32_t swizzle)
{
    unsigned code = 0;
    while (code < m->count && m->swizzles[code] != swizzle)
        code++;
    if (swizzle || code < m->count)
        return code;
    return m->swizzles == counts || m->swizzles == byte_pairs ? 4 : 0;
}

bool valhall_takes(unsigned op, unsigned type, unsigned source, valhall_src src)
{
    modifiers m = modifiers_of(op, type, source);
    return swizzle_code(&m, src.swizzle) < m.count && (m.neg || !src.neg) && (m.abs || !src.abs);
}

/* The opcode's bits for a type, which shows in the second opcode of most unary operations. */
static uint64_t opcode_bits(unsigned op, unsigned type)
{
    const valhall_opcode *o = &valhall_opcodes[op];
    uint64_t code = o->code, second = o->second, size = type % 4;
    if (op == VALHALL_IDPADD)
        second = type & VALHALL_SIGNED ? 0 : 0x100;
    else if (code >= 0x90 && code <= 0x9c)
        second += op == VALHALL_FROUND ? 2 * size : size;
    else
        code |= (size == VALHALL_64 ? 0x103 : size) | (type & VALHALL_SIGNED ? 8 : 0);
    return code << 48 | second << 16;
}

static unsigned place_of(const valhall_opcode *o, unsigned source)
{
    return 8 * source + (source && o->sources[0] == 'a' ? 8 : 0);
}

/* Bits 46 and 47 say what a message does with its staging registers, except for textures. */
static uint64_t encode_result(const valhall_inst *inst, const valhall_opcode *o)
{
    uint64_t dst = inst->dst, written = inst->dst_count;
    uint64_t sent = (uint64_t)inst->staging << 40 | (uint64_t)inst->staging_count << 33;
    switch (o->result) {
    case VALHALL_RESULT_REG: return (dst | (inst->half ? inst->half : 3u) << 6) << 40;
    case VALHALL_RESULT_IN: return sent | UINT64_C(1) << 46;
    case VALHALL_RESULT_OUT: return (dst | (written ? 0x80 : 0xc0)) << 40 | written << 33;
    case VALHALL_RESULT_BOTH:
        return sent | dst << 16 | (written - 1) % 8 << 36 |
               (o->unit == VALHALL_UNIT_T ? 0 : UINT64_C(3) << 46);
    default: return UINT64_C(3) << 46;
    }
}

uint64_t valhall_encode(const valhall_inst *inst)
{
    const valhall_opcode *o = &valhall_opcodes[inst->op];
    assert(o->suffixes[inst->type] && inst->staging_count < 8);
    uint64_t word = opcode_bits(inst->op, inst->type) | encode_result(inst, o) | inst->fields |
                    (uint64_t)inst->flow << 59;
    for (unsigned i = 0; i < o->num_sources; i++) {
        valhall_src src = inst->src[i];
        modifiers m = modifiers_of(inst->op, inst->type, i);
        assert(valhall_takes(inst->op, inst->type, i, src));
        uint64_t bits = src.kind == VALHALL_REGISTER    ? src.index | src.is_last << 6
                        : src.kind == VALHALL_UNIFORM   ? 0x80 | src.index % 64
                        : src.kind == VALHALL_IMMEDIATE ? 0xc0 | src.index
                                                        : 0xe0 | src.index % 32;
        word |= bits << place_of(o, i) | (uint64_t)swizzle_code(&m, src.swizzle) << m.first |
                (uint64_t)src.neg << m.neg | (uint64_t)src.abs << m.abs |
                (uint64_t)UTIL_MAX(valhall_page_of(src), 0) << 57;
    }
    return word;
}

static bool decode_source(uint64_t word, valhall_inst *inst, unsigned source)
{
    modifiers m = modifiers_of(inst->op, inst->type, source);
    unsigned bits = word >> place_of(&valhall_opcodes[inst->op], source) & 0xff;
    unsigned page = word >> 57 & 3;
    valhall_src *src = &inst->src[source];
    *src = (valhall_src){.swizzle = m.swizzles[word >> m.first & (m.count - 1)],
                         .neg = m.neg && word >> m.neg & 1,
                         .abs = m.abs && word >> m.abs & 1,
                         .is_last = bits >> 6 == 1};
    src->kind = bits < 0x80   ? VALHALL_REGISTER
                : bits < 0xc0 ? VALHALL_UNIFORM
                : bits < 0xe0 ? VALHALL_IMMEDIATE
                              : VALHALL_SPECIAL;
    src->index = (uint8_t)(bits < 0xc0 ? bits % 64 : bits % 32);
    src->index += src->kind == VALHALL_UNIFORM ? 64 * page : bits >= 0xe0 ? 32 * page : 0;
    return src->swizzle != RESERVED && (src->kind != VALHALL_UNIFORM || page < 2) &&
           (src->kind != VALHALL_SPECIAL || valhall_special_name(src->index));
}

static bool decode_as(uint64_t word, unsigned op, unsigned type, valhall_inst *inst)
{
    const valhall_opcode *o = &valhall_opcodes[op];
    uint8_t first = word >> 40 & 63, count = word >> 33 & 7;
    *inst = (valhall_inst){.op = (uint8_t)op, .type = (uint8_t)type, .flow = word >> 59 & 15};
    if (o->result == VALHALL_RESULT_REG) {
        inst->dst = first;
        inst->half = (word >> 46 & 3) % 3;
    } else if (o->result == VALHALL_RESULT_OUT) {
        inst->dst = first;
        inst->dst_count = count;
    } else if (o->result != VALHALL_RESULT_NONE) {
        inst->staging = first;
        inst->staging_count = count;
    }
    if (o->result == VALHALL_RESULT_BOTH) {
        inst->dst = word >> 16 & 63;
        inst->dst_count = (word >> 36 & 7) + 1;
    }
    for (const uint8_t *field = o->fields; *field; field++)
        inst->fields |= word & valhall_field_mask(*field);
    for (unsigned i = 0; i < o->num_sources; i++) {
        if (!decode_source(word, inst, i))
            return false;
    }
    return valhall_encode(inst) == word && valhall_has_names(inst);
}

bool valhall_decode(uint64_t word, valhall_inst *inst)
{
    unsigned code = word >> 48 & 0x1ff;
    for (unsigned op = 0; op < VALHALL_OP_COUNT; op++) {
        const valhall_opcode *o = &valhall_opcodes[op];
        for (unsigned type = 0; type < VALHALL_TYPES && !((o->code ^ code) & ~0x10bu); type++) {
            uint64_t bits = o->suffixes[type] ? opcode_bits(op, type) : UINT64_MAX;
            if (bits >> 48 == code && !(bits & ~word) && decode_as(word, op, type, inst))
                return true;
        }
    }
    return false;
}

uint64_t valhall_word_at(const uint8_t *code, size_t index)
{
    uint64_t word;
    memcpy(&word, code + 8 * index, sizeof word);
    return word;
}

size_t valhall_length(const uint8_t *code, size_t size)
{
    size_t length = size / 8;
    while (length && !valhall_word_at(code, length - 1))
        length--;
    return length;
}
