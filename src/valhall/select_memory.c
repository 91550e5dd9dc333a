/* Loads, stores and atomics. LD_PKA reads a buffer through its descriptor. All else takes an
 * address of 64 bits, and a constant beside it. */
#include "valhall/select.h"

valhall_operand valhall_handle(valhall_selector *s, uint32_t resource, uint32_t element,
                               lower_src index, unsigned extra)
{
    const valhall_binding *binding = &s->shader->manifest->bindings.data[resource];
    uint32_t first = (binding->table << 24) + binding->index + element * binding->stride + extra;
    if (!index.def)
        return IMM(first);
    valhall_operand x = valhall_lane(s, index, 0);
    if (binding->stride > 1)
        x = SHIFT(s->p, LSHIFT_OR, x, (uint32_t)__builtin_ctz(binding->stride), IMM(0));
    return OP(s->p, IADD, x, IMM(first));
}

void valhall_advance(valhall_program *p, valhall_operand pair[2], valhall_operand index,
                     unsigned shift, bool is_signed)
{
    valhall_operand high = is_signed ? SHIFT(p, ARSHIFT_OR, index, 31, IMM(0)) : IMM(0);
    pair[0] = ALU(p, SHADDX, VALHALL_64 | VALHALL_SIGNED, FIELD(SHIFT, shift), pair[0], pair[1],
                  index, high);
    pair[1] = scalar_lane(pair[0], 1);
}

scalar_node *valhall_transfer(valhall_program *p, valhall_inst inst, const valhall_operand *srcs,
                              unsigned bytes)
{
    uint8_t words = (uint8_t)((bytes + 3) / 4);
    valhall_set_bytes(&inst, bytes);
    inst.staging_count = inst.op == VALHALL_STORE ? words : 0;
    return valhall_message(p, inst, srcs, words - inst.staging_count);
}

void valhall_order_access(scalar_node *node, const lower_inst *inst, unsigned memory)
{
    node->reads |= VALHALL_PRESENCE;
    if (lower_is(inst, LOWER_EFFECT) || (inst->flags & LOWER_VOLATILE))
        node->writes |= memory;
    else if (!(inst->flags & LOWER_READ_ONLY))
        node->reads |= memory;
}

/* In 32 bits. A constant factor of the index takes on the shift. */
static valhall_operand byte_offset(valhall_selector *s, const lower_inst *inst, uint32_t offset)
{
    const lower_inst *index = inst->src[LOWER_MEM_OFFSET].def;
    if (!index)
        return IMM(offset);
    valhall_operand x = valhall_lane(s, inst->src[LOWER_MEM_OFFSET], 0);
    unsigned shift = inst->mem.shift;
    if (shift && index->op == LOWER_IMUL && lower_is_const(index->src[1])) {
        x = OP(s->p, IMUL, valhall_lane(s, index->src[0], 0),
               IMM(lower_const_lane(index->src[1], 0) << shift));
        shift = 0;
    } else if (index->op == LOWER_ISHL && lower_is_const(index->src[1]) &&
               lower_const_lane(index->src[1], 0) < 32 - shift) {
        x = valhall_lane(s, index->src[0], 0);
        shift += lower_const_lane(index->src[1], 0);
    }
    if (shift && !(offset & index->ones << inst->mem.shift))
        return SHIFT(s->p, LSHIFT_OR, x, shift, IMM(offset));
    x = shift ? SHIFT(s->p, LSHIFT_OR, x, shift, IMM(0)) : x;
    return offset ? OP(s->p, IADD, x, IMM(offset)) : x;
}

static valhall_operand handle_of(valhall_selector *s, const lower_inst *inst)
{
    return valhall_handle(s, inst->mem.resource, inst->mem.element, inst->src[LOWER_MEM_BASE], 0);
}

/* One LEA_PKA serves all the accesses that it dominates. */
static valhall_operand buffer_address(valhall_selector *s, const lower_inst *inst)
{
    valhall_base *base = &s->bases[inst->mem.resource];
    bool is_fixed = !inst->src[LOWER_MEM_BASE].def;
    if (is_fixed && base->block && base->element == inst->mem.element &&
        lower_dominates(base->block, inst->block))
        return base->address;
    const valhall_operand srcs[] = {IMM(0), handle_of(s, inst)};
    scalar_node *node = valhall_message(s->p, (valhall_inst){.op = VALHALL_LEA_PKA}, srcs, 2);
    node->reads = VALHALL_PRESENCE;
    if (is_fixed)
        *base = (valhall_base){inst->block, node->dst, inst->mem.element};
    return node->dst;
}

static valhall_operand base_word(valhall_selector *s, const lower_inst *inst, unsigned i)
{
    switch (inst->mem.space) {
    case LOWER_GLOBAL: return valhall_lane(s, inst->src[LOWER_MEM_BASE], i);
    case LOWER_SHARED: return SPECIAL(WORKGROUP_STORAGE, i);
    case LOWER_SCRATCH: return SPECIAL(THREAD_STORAGE, i);
    case LOWER_PUSH: return WORD(s, PUSH_ADDRESS, i);
    default: return WORD(s, CONSTANT_ADDRESS, i);
    }
}

/* Returns what is left for the instruction's own offset, which is from `least` to `most`. An index
 * may be negative where a constant makes up for it, but one in bytes may also pass 2 GiB. */
static uint32_t find_address(valhall_selector *s, const lower_inst *inst, uint32_t offset,
                             int32_t least, int32_t most, valhall_operand pair[2])
{
    bool is_buffer = inst->mem.space == LOWER_BUFFER;
    valhall_operand buffer = is_buffer ? buffer_address(s, inst) : NOTHING;
    for (unsigned i = 0; i < 2; i++)
        pair[i] = is_buffer ? scalar_lane(buffer, i) : base_word(s, inst, i);
    lower_src index = inst->src[LOWER_MEM_OFFSET];
    bool is_signed = (int32_t)offset > 0 && index.def && index.def->ones >> 31;
    bool is_ambiguous = is_signed && is_buffer && !inst->mem.shift;
    if ((int32_t)offset < least || (int32_t)offset > most || is_ambiguous) {
        valhall_advance(s->p, pair, byte_offset(s, inst, offset), 0, false);
        return 0;
    }
    if (index.def)
        valhall_advance(s->p, pair, valhall_lane(s, index, 0), inst->mem.shift, is_signed);
    return offset;
}

void valhall_select_atomic(valhall_selector *s, const lower_inst *inst, const valhall_operand *srcs,
                           uint32_t offset, unsigned memory)
{
    static const uint8_t codes[] = {VALHALL_AADD,  VALHALL_ASMIN, VALHALL_ASMAX, VALHALL_AUMIN,
                                    VALHALL_AUMAX, VALHALL_AAND,  VALHALL_AOR,   VALHALL_AXOR,
                                    VALHALL_AXCHG, VALHALL_AXCHG};
    unsigned atomic = inst->op == LOWER_ATOMIC ? inst->mem.atomic : inst->tex.atomic;
    bool compares = atomic == LOWER_ATOMIC_COMPARE_EXCHANGE;
    bool returns = s->needs.lanes[inst->index] || codes[atomic] == VALHALL_AXCHG;
    valhall_inst message = {FIELD(ATOMIC, codes[atomic]) | FIELD(COMPARE, compares) |
                                FIELD(SHORT_OFFSET, offset),
                            .op = returns ? VALHALL_ATOM_RETURN : VALHALL_ATOM,
                            .staging_count = inst->lanes << compares};
    valhall_set_bytes(&message, 4 * inst->lanes);
    scalar_node *node = valhall_message(s->p, message, srcs, returns ? inst->lanes : 0);
    valhall_order_access(node, inst, memory);
    for (unsigned i = 0; i < inst->lanes; i++)
        s->lanes[inst->index][i] = scalar_lane(node->dst, i);
}

static uint64_t access_fields(const lower_inst *inst, uint32_t offset)
{
    return FIELD(OFFSET, offset) |
           FIELD(ACCESS, inst->mem.space == LOWER_SCRATCH ? VALHALL_ACCESS_FORCE : 0);
}

static void select_load(valhall_selector *s, const lower_inst *inst, unsigned memory)
{
    const lower_mem *mem = &inst->mem;
    unsigned wanted = s->needs.lanes[inst->index], first = (unsigned)__builtin_ctz(wanted);
    unsigned end = valhall_count_lanes(s, inst), size = mem->bits / 8;
    valhall_operand srcs[2], *lanes = s->lanes[inst->index];
    valhall_inst message = {.op = VALHALL_LD_PKA};
    if (mem->space == LOWER_UNIFORM || mem->space == LOWER_BUFFER) {
        srcs[0] = byte_offset(s, inst, mem->offset + first * size);
        srcs[1] = handle_of(s, inst);
    } else {
        uint32_t offset =
            find_address(s, inst, mem->offset + first * size, INT16_MIN, INT16_MAX, srcs);
        message = (valhall_inst){access_fields(inst, offset), .op = VALHALL_LOAD};
    }
    scalar_node *node = valhall_transfer(s->p, message, srcs, (end - first) * size);
    valhall_order_access(node, inst, memory);
    for (unsigned i = first; i < end; i++)
        lanes[i] = valhall_result_lane(s->p, node, mem->bits, i - first);
}

static void select_store(valhall_selector *s, const lower_inst *inst, unsigned memory)
{
    lower_src data = inst->src[LOWER_MEM_DATA];
    valhall_operand srcs[6], *lanes = srcs + 2;
    uint32_t offset = find_address(s, inst, inst->mem.offset, INT16_MIN, INT16_MAX, srcs);
    for (unsigned i = 0; i < 4; i++)
        lanes[i] = valhall_lane(s, data, i);
    if (inst->mem.bits == 8 && data.lanes > 1)
        lanes[0] = valhall_pack_bytes(s->p, lanes);
    for (unsigned i = 0; i < 4 && inst->mem.bits == 16; i += 2)
        lanes[i / 2] = valhall_pack_halves(s->p, lanes[i], lanes[i + 1]);
    valhall_inst message = {access_fields(inst, offset), .op = VALHALL_STORE};
    valhall_order_access(valhall_transfer(s->p, message, srcs, data.lanes * inst->mem.bits / 8),
                         inst, memory);
}

void valhall_select_memory(valhall_selector *s, const lower_inst *inst)
{
    const lower_mem *mem = &inst->mem;
    unsigned memory = mem->space == LOWER_SHARED    ? SCALAR_MEMORY_SHARED
                      : mem->space == LOWER_SCRATCH ? SCALAR_MEMORY_PRIVATE
                                                    : SCALAR_MEMORY_GLOBAL;
    if (util_bit_test(s->shader->promoted, inst->index)) {
        for (unsigned i = 0; i < inst->lanes; i++) {
            if (s->needs.lanes[inst->index] >> i & 1)
                s->lanes[inst->index][i] =
                    valhall_word(s->shader, valhall_word_of(s->shader, mem, i));
        }
    } else if (inst->op == LOWER_LOAD) {
        select_load(s, inst, memory);
    } else if (inst->op == LOWER_STORE) {
        select_store(s, inst, memory);
    } else if (inst->op == LOWER_ATOMIC) {
        valhall_operand srcs[6];
        for (unsigned i = 0; i < 2u * inst->lanes; i++)
            srcs[2 + i] =
                valhall_lane(s, inst->src[LOWER_MEM_DATA + i / inst->lanes], i % inst->lanes);
        valhall_select_atomic(s, inst, srcs, find_address(s, inst, mem->offset, 0, INT8_MAX, srcs),
                              memory);
    } else {
        s->lanes[inst->index][0] = valhall_descriptor_word(s, mem->resource, handle_of(s, inst), 1);
    }
}

valhall_operand valhall_descriptor_word(valhall_selector *s, uint32_t resource,
                                        valhall_operand handle, unsigned word)
{
    uint32_t table = s->shader->manifest->bindings.data[resource].table;
    valhall_operand srcs[] = {IMM((handle.value & 0xffffff) * VALHALL_DESCRIPTOR_BYTES + 4 * word),
                              IMM(VALHALL_DESCRIPTORS << 24 | table)};
    if (handle.kind != SCALAR_IMMEDIATE)
        srcs[0] = SHIFT(s->p, LSHIFT_OR, SHIFT(s->p, LSHIFT_AND, handle, 0, IMM(0xffffff)),
                        (uint32_t)__builtin_ctz(VALHALL_DESCRIPTOR_BYTES), IMM(4 * word));
    scalar_node *node = valhall_transfer(s->p, (valhall_inst){.op = VALHALL_LD_PKA}, srcs, 4);
    node->reads = VALHALL_PRESENCE;
    return node->dst;
}
