/* Category 6 in the simulator: loads, stores and atomics. A killed fiber changes no memory. */
#include "adreno/sim/simulator.h"

/* Memory of the environment's, or bytes of the simulator's own. */
typedef struct place {
    uint8_t *bytes;
    uint32_t size;
    uint64_t address;
    bool is_buffer;
} place;

/* Arrays may be interleaved, and then a slot belongs to the element that starts nearest before it.
 */
static const a6xx_binding *find_binding(const a6xx_machine *m, uint32_t base, uint32_t slot)
{
    const a6xx_binding *best = NULL;
    for (uint32_t i = 0; i < m->manifest->bindings.count; i++) {
        const a6xx_binding *b = &m->manifest->bindings.data[i];
        if (b->base != base || slot < b->slot || !b->stride ||
            (b->count && (slot - b->slot) / b->stride >= b->count))
            continue;
        if (!best || (slot - b->slot) % b->stride < (slot - best->slot) % best->stride)
            best = b;
    }
    if (!best)
        a6xx_fault(m, INTERP_STOP_ASTRAY, "a descriptor that the manifest does not list");
    return best;
}

interp_address a6xx_resolve(const a6xx_machine *m, uint32_t base, uint32_t slot, uint32_t *kind)
{
    a6xx_found_slot *found = &m->found_slots[slot % A6XX_FOUND_SLOTS];
    if (!found->binding || found->slot != slot || found->binding->base != base)
        *found = (a6xx_found_slot){find_binding(m, base, slot), slot};
    const a6xx_binding *b = found->binding;
    bool is_second = b->kind == LOWER_STORAGE_BUFFER && (slot - b->slot) % b->stride;
    *kind = is_second ? A6XX_BYTE_BUFFER : b->kind;
    return interp_resource(m->run, b->set, b->binding, (slot - b->slot) / b->stride);
}

void a6xx_check_lane_size(const a6xx_machine *m)
{
    if (a6xx_type_bytes(m->inst->type) < 4 && !m->gpu->has_narrow_storage)
        a6xx_fault(m, INTERP_STOP_FAULT, "this GPU has no 8- or 16-bit access to buffers");
}

/* A load out of bounds may be one that the compiler has moved out of a branch. */
static uint32_t load(const a6xx_machine *m, place from, unsigned size)
{
    if (!from.bytes)
        return (uint32_t)interp_load(m->run, from.address, size);
    uint32_t bits = 0;
    for (unsigned i = 0; i < size && from.address + size <= from.size; i++)
        bits |= (uint32_t)from.bytes[from.address + i] << 8 * i;
    return bits;
}

static void store(const a6xx_machine *m, const a6xx_fiber *f, place to, unsigned size,
                  uint32_t bits)
{
    if (!to.bytes && !f->is_killed)
        interp_store(m->run, to.address, size, bits & util_mask(8 * size));
    if (to.bytes && to.address + size > to.size)
        a6xx_fault(m, INTERP_STOP_ASTRAY, "a store past the memory that the manifest asks for");
    for (unsigned i = 0; to.bytes && i < size; i++)
        to.bytes[to.address + i] = (uint8_t)(bits >> 8 * i);
}

static uint32_t source(const a6xx_machine *m, a6xx_fiber *f, unsigned index, unsigned lane)
{
    return a6xx_read(m, f, index, lane, false);
}

static void run_atomic(const a6xx_machine *m, a6xx_fiber *f, place at)
{
    const a6xx_inst *inst = m->inst;
    uint32_t old = load(m, at, 4), data = source(m, f, 1, 0), result;
    uint32_t bias = inst->type == A6XX_S32 ? 0x80000000 : 0;
    switch (inst->mode) {
    case A6XX_ATOMIC_ADD: result = old + data; break;
    case A6XX_ATOMIC_SUB: result = old - data; break;
    case A6XX_ATOMIC_XCHG: result = data; break;
    case A6XX_ATOMIC_CMPXCHG: result = old == source(m, f, 1, 1) ? data : old; break;
    case A6XX_ATOMIC_MIN: result = (data ^ bias) < (old ^ bias) ? data : old; break;
    case A6XX_ATOMIC_MAX: result = (data ^ bias) > (old ^ bias) ? data : old; break;
    case A6XX_ATOMIC_AND: result = old & data; break;
    case A6XX_ATOMIC_OR: result = old | data; break;
    case A6XX_ATOMIC_XOR: result = old ^ data; break;
    default: a6xx_fault(m, INTERP_STOP_UNSUPPORTED, "an atomic increment or decrement");
    }
    /* Bytes that stay are not stored, so that a write of one byte does not look like one of four.
     */
    for (unsigned i = 0; i < 4; i++, at.address++) {
        if ((uint8_t)((old ^ result) >> 8 * i))
            store(m, f, at, 1, result >> 8 * i);
    }
    a6xx_write(m, f, inst->dst, 0, old);
}

static void run_wide_atomic(const a6xx_machine *m, a6xx_fiber *f, place at)
{
    bool compares = m->inst->mode == A6XX_ATOMIC_CMPXCHG;
    if (!compares && m->inst->mode != A6XX_ATOMIC_XCHG)
        a6xx_fault(m, INTERP_STOP_FAULT, "the only atomics of 64 bits are xchg and cmpxchg");
    uint64_t old = interp_load(m->run, at.address, 8), operands[2] = {0};
    for (unsigned word = 0; word < (compares ? 4 : 2); word++)
        operands[word / 2] |= (uint64_t)source(m, f, 1, word) << word % 2 * 32;
    if ((!compares || old == operands[1]) && !f->is_killed)
        interp_store(m->run, at.address, 8, operands[0]);
    for (unsigned word = 0; word < 2; word++)
        a6xx_write(m, f, m->inst->dst, word, (uint32_t)(old >> word * 32));
}

static void transfer(const a6xx_machine *m, a6xx_fiber *f, place at)
{
    const a6xx_inst *inst = m->inst;
    unsigned size = a6xx_type_bytes(inst->type);
    if (at.is_buffer)
        a6xx_check_lane_size(m);
    if (inst->dst.kind && inst->src[1].kind) {
        (inst->dst.count == 2 ? run_wide_atomic : run_atomic)(m, f, at);
        return;
    }
    for (unsigned lane = 0; lane < inst->size; lane++, at.address += size) {
        if (inst->dst.kind)
            a6xx_write(m, f, inst->dst, lane, load(m, at, size));
        else
            store(m, f, at, size, source(m, f, 1, lane));
    }
}

static place addressed_place(const a6xx_machine *m, a6xx_fiber *f)
{
    unsigned op = m->inst->op;
    uint32_t low = source(m, f, 0, 0), near = low + (uint32_t)m->inst->offset;
    if (op == A6XX_LDP || op == A6XX_STP)
        return (place){f->private_memory, m->manifest->private_bytes, near, false};
    if (op == A6XX_LDL || op == A6XX_STL || op == A6XX_ATOMIC_L)
        return (place){m->local_memory, m->manifest->shared_bytes, near, false};
    return (place){.address = (low | (uint64_t)source(m, f, 0, 1) << 32) +
                              (uint64_t)(int64_t)m->inst->offset,
                   .is_buffer = true};
}

static void write_constant(a6xx_machine *m, a6xx_fiber *f, uint32_t word, uint32_t bits)
{
    if (!m->in_preamble)
        a6xx_fault(m, INTERP_STOP_FAULT, "a constant is written outside the preamble");
    uint32_t origin =
        m->inst->flags & A6XX_USES_A1 ? a6xx_read_register(m, f, A6XX_A1, true, 0) : 0;
    a6xx_set_constant(m, origin + word, bits);
}

static interp_address descriptor(const a6xx_machine *m, a6xx_fiber *f, uint32_t *kind)
{
    if (!(m->inst->flags & A6XX_BINDLESS))
        a6xx_fault(m, INTERP_STOP_UNSUPPORTED, "a descriptor that is not bindless");
    return a6xx_resolve(m, m->inst->base, source(m, f, 2, 0), kind);
}

static void run_uniform_load(a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_inst *inst = m->inst;
    bool is_bindless = inst->flags & A6XX_BINDLESS;
    uint32_t kind, first = 4 * source(m, f, 0, 0) + (uint32_t)inst->offset;
    interp_address buffer = is_bindless ? descriptor(m, f, &kind) : source(m, f, 2, 0);
    if (inst->op == A6XX_LDC && a6xx_is_shared(inst->dst) != !!(inst->flags & A6XX_PER_WAVE))
        a6xx_fault(m, INTERP_STOP_FAULT, "only ldc.u loads shared registers, and no others");
    for (uint32_t i = 0; i < (inst->op == A6XX_LDC_K ? 4u : 1u) * inst->size; i++) {
        uint32_t word = first + i;
        uint32_t bits = is_bindless
                            ? (uint32_t)interp_load(m->run, buffer + (uint32_t)(4 * word), 4)
                            : a6xx_driver_word(m, (uint32_t)buffer, word);
        if (inst->op == A6XX_LDC_K)
            write_constant(m, f, i, bits);
        else
            a6xx_write(m, f, inst->dst, i, bits);
    }
}

static void run_size_query(const a6xx_machine *m, a6xx_fiber *f, interp_address resource,
                           uint32_t kind)
{
    /* It counts the elements of the descriptor's format (tu_descriptor_set.cc). */
    bool is_buffer = kind == LOWER_STORAGE_BUFFER || kind == A6XX_BYTE_BUFFER;
    unsigned element = kind == A6XX_BYTE_BUFFER ? 1 : m->gpu->has_narrow_storage ? 2 : 4;
    uint32_t size[3] = {is_buffer ? interp_buffer_size(m->run, resource) / element : 0};
    if (!is_buffer) {
        interp_image_info info = interp_image_query(m->run, resource, 0);
        memcpy(size, info.size, sizeof size);
        if (info.arrayed || info.dim == SPV_Dim_Cube)
            size[info.dim == SPV_Dim_1D ? 1 : 2] = info.layers * (info.dim == SPV_Dim_Cube ? 6 : 1);
    }
    for (unsigned lane = 0; lane < 3; lane++)
        a6xx_write(m, f, m->inst->dst, lane, size[lane]);
}

static void run_image(const a6xx_machine *m, a6xx_fiber *f, interp_address image)
{
    const a6xx_inst *inst = m->inst;
    interp_texel texel = {.image = image};
    uint32_t value[4] = {0};
    for (unsigned i = 0; i < UTIL_MIN(inst->dimensions, 3); i++)
        texel.coord[i] = (int32_t)source(m, f, 0, i);
    if (inst->op == A6XX_ATOMIC_B) {
        run_atomic(m, f, (place){.address = interp_texel_address(m->run, &texel)});
    } else if (inst->op == A6XX_LDIB_B) {
        interp_image_read(m->run, &texel, value);
        for (unsigned lane = 0; lane < inst->size; lane++)
            a6xx_write(m, f, inst->dst, lane, a6xx_to_type(inst->type, value[lane]));
    } else {
        for (unsigned lane = 0; lane < inst->size; lane++)
            value[lane] = a6xx_from_type(inst->type, source(m, f, 1, lane));
        if (!f->is_killed)
            interp_image_write(m->run, &texel, value);
    }
}

/* The index counts in lanes. A byte is a texel of one channel (ir3_a6xx.c). */
static void run_buffer(const a6xx_machine *m, a6xx_fiber *f, interp_address buffer, bool of_bytes)
{
    const a6xx_inst *inst = m->inst;
    uint32_t index = source(m, f, 0, 0) + (uint32_t)inst->offset;
    uint32_t offset = index * (of_bytes ? 1 : a6xx_type_bytes(inst->type));
    place at = {.address = buffer + offset, .is_buffer = true};
    if (of_bytes != !!(inst->flags & A6XX_TYPED))
        a6xx_fault(m, INTERP_STOP_ASTRAY, "the wrong one of a storage buffer's descriptors");
    if (!of_bytes) {
        transfer(m, f, at);
        return;
    }
    a6xx_check_lane_size(m);
    if (inst->op == A6XX_STIB_B)
        store(m, f, at, 1, UTIL_MIN(source(m, f, 1, 0), 255));
    else
        a6xx_write(m, f, inst->dst, 0, load(m, at, 1));
}

static void copy_push_constants(a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_inst *inst = m->inst;
    uint32_t first = inst->src[0].value;
    if (first + inst->size > m->manifest->push_words)
        a6xx_fault(m, INTERP_STOP_FAULT, "push constants past those that the manifest asks for");
    for (uint32_t i = 0; i < inst->size; i++) {
        interp_address word = INTERP_PUSH_CONSTANTS + 4 * (uint64_t)(first + i);
        write_constant(m, f, (uint32_t)inst->offset + i, (uint32_t)interp_load(m->run, word, 4));
    }
}

void a6xx_run_memory(a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_inst *inst = m->inst;
    if (inst->op == A6XX_STC) {
        for (unsigned lane = 0; lane < inst->size; lane++)
            write_constant(m, f, (uint32_t)inst->offset + lane, source(m, f, 1, lane));
    } else if (inst->op == A6XX_STSC) {
        copy_push_constants(m, f);
    } else if (inst->op == A6XX_GETFIBERID) {
        a6xx_write(m, f, inst->dst, 0, (uint32_t)(f - m->wave->fibers));
    } else if (inst->op == A6XX_LDC || inst->op == A6XX_LDC_K) {
        run_uniform_load(m, f);
    } else if (a6xx_form_of(inst->op) != A6XX_FORM_BINDLESS) {
        transfer(m, f, addressed_place(m, f));
    } else {
        uint32_t kind;
        interp_address resource = descriptor(m, f, &kind);
        if (inst->op == A6XX_RESINFO_B)
            run_size_query(m, f, resource, kind);
        else if (kind == LOWER_STORAGE_BUFFER || kind == A6XX_BYTE_BUFFER)
            run_buffer(m, f, resource, kind == A6XX_BYTE_BUFFER);
        else
            run_image(m, f, resource);
    }
}
