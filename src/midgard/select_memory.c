/* Instruction selection: buffers, shared and scratch memory, and atomics.
 *
 * As in Mesa's driver, a storage buffer is reached through its address, which is a system value in
 * a uniform buffer of the driver's. Address modes are from midgard_address.c. */
#include "midgard/select.h"

enum {
    UNIFORM_REACH = 1 << 15, /* of an immediate offset, either way */
    MEMORY_REACH = 1 << 17
};

uint32_t midgard_table_index(selector *s, midgard_table *table, midgard_entry entry)
{
    for (uint32_t i = 0; i < table->count; i++) {
        if (!memcmp(&table->data[i], &entry, sizeof entry))
            return i;
    }
    if (table->count == MIDGARD_MAX_TABLE)
        midgard_refuse(s, "more than 255 descriptors of one kind");
    UTIL_PUSH(s->b.program->arena, *table, entry);
    return table->count - 1;
}

midgard_binding midgard_binding_of(const selector *s, uint32_t resource, uint32_t element)
{
    const lower_resource *described = &s->shader->resources.data[resource];
    return (midgard_binding){described->set, described->binding, element};
}

static mir_value uniform_words(uint32_t buffer, uint32_t byte, unsigned count)
{
    mir_value value = {.count = count};
    for (unsigned i = 0; i < count; i++)
        value.lane[i] = (mir_lane){.kind = MIR_UNIFORM, .id = MIDGARD_WORD(buffer, byte + 4 * i)};
    return value;
}

/* One that the driver provides, and that is always there. */
static uint32_t own_buffer(selector *s, midgard_buffer_kind kind)
{
    uint32_t buffer =
        midgard_table_index(s, &s->manifest->uniform_buffers, (midgard_entry){.kind = kind});
    s->bound_bytes[buffer] = UINT32_MAX;
    return buffer;
}

static uint32_t buffer_of(selector *s, const lower_mem *mem)
{
    if (mem->space != LOWER_UNIFORM)
        return own_buffer(s, mem->space == LOWER_PUSH ? MIDGARD_BUFFER_PUSH
                                                      : MIDGARD_BUFFER_CONSTANTS);
    if (mem->end > MIDGARD_UNIFORM_BUFFER_SIZE && mem->end != UINT32_MAX)
        midgard_refuse(s, "uniform buffers of more than 64 KiB");
    midgard_entry entry = {MIDGARD_BUFFER_UNIFORM,
                           midgard_binding_of(s, mem->resource, mem->element)};
    uint32_t buffer = midgard_table_index(s, &s->manifest->uniform_buffers, entry);
    const lower_bound *bound = &s->bound[mem->resource];
    if (bound->element == mem->element) /* two variables may name one descriptor */
        s->bound_bytes[buffer] = UTIL_MAX(s->bound_bytes[buffer], bound->bytes);
    return buffer;
}

mir_value midgard_system_value(selector *s, midgard_system_kind kind, midgard_binding binding)
{
    uint32_t row =
        midgard_table_index(s, &s->manifest->system_values, (midgard_entry){kind, binding});
    return uniform_words(own_buffer(s, MIDGARD_BUFFER_SYSTEM), 16 * row, 4);
}

mir_inst *midgard_ldst_new(selector *s, unsigned op, midgard_ldst word)
{
    midgard_ldst *fields = UTIL_NEW_RAW(s->b.program->arena, midgard_ldst, 1);
    *fields = word;
    return mir_inst_copy(s->b.program,
                         &(mir_inst){.kind = MIR_LOAD_STORE, .op = op, .ldst = fields});
}

typedef struct address {
    mir_value base;  /* absent for shared and scratch memory */
    mir_value index; /* absent for a constant offset */
    midgard_ldst word;
} address;

/* Moves an offset that the instruction cannot hold into the index. */
static address index_and_offset(selector *s, const lower_inst *inst, int32_t reach)
{
    address at = {.index = midgard_operand(s, inst->src[LOWER_MEM_OFFSET]),
                  .word = {.index_reg = MIDGARD_ARG_ZERO, .offset = (int32_t)inst->mem.offset}};
    at.word.shift = at.index.count ? inst->mem.shift : 0;
    if (at.word.offset >= -reach && at.word.offset < reach - 16)
        return at;
    mir_value offset = mir_splat(inst->mem.offset, 1);
    if (at.word.shift)
        at.index = mir_binary_op(&s->b, MIDGARD_ISHL, at.index, mir_splat(at.word.shift, 1));
    at.index = at.index.count ? mir_binary_op(&s->b, MIDGARD_IADD, at.index, offset) : offset;
    at.word.shift = 0;
    at.word.offset = 0;
    return at;
}

static void attach_address(selector *s, mir_inst *inst, const address *at)
{
    if (at->base.count)
        inst->src[MIR_SRC_ARGUMENT] = mir_argument(&s->b, at->base, MIR_FOR_LOAD_STORE, MIR_PAIR);
    if (at->index.count)
        inst->src[MIR_SRC_INDEX] =
            mir_argument(&s->b, at->index, MIR_FOR_LOAD_STORE, MIR_ANY_ORDER);
}

static mir_value load_uniform(selector *s, const lower_inst *inst)
{
    uint32_t buffer = buffer_of(s, &inst->mem);
    if (!inst->src[LOWER_MEM_OFFSET].def && inst->mem.offset < UNIFORM_REACH - 16)
        return uniform_words(buffer, inst->mem.offset, inst->lanes);
    address at = index_and_offset(s, inst, UNIFORM_REACH);
    mir_inst *load = mir_uniform_load(s->b.program, buffer, (uint32_t)at.word.offset);
    midgard_ldst word = *load->ldst;
    word.shift = at.word.shift;
    load = midgard_ldst_new(s, load->op, word);
    load->access = mir_read_only_access(s->b.program);
    attach_address(s, load, &at);
    return mir_load(&s->b, load, 0, inst->lanes);
}

static mir_value buffer_descriptor(selector *s, const lower_inst *inst)
{
    midgard_binding binding = midgard_binding_of(s, inst->mem.resource, inst->mem.element);
    return midgard_system_value(s, MIDGARD_STORAGE_BUFFER, binding);
}

/* The index is signed, because a constant that was taken out of it may leave it negative. */
static address memory_address(selector *s, const lower_inst *inst)
{
    address at = index_and_offset(s, inst, MEMORY_REACH);
    at.word.wide = true;
    at.word.format = MIDGARD_INDEX_S32;
    if (inst->mem.space == LOWER_GLOBAL) {
        at.base = midgard_operand(s, inst->src[LOWER_MEM_BASE]);
    } else if (inst->mem.space == LOWER_BUFFER) {
        at.base = mir_slice(buffer_descriptor(s, inst), 0, 2);
    } else if (inst->mem.space == LOWER_CONSTANT) {
        mir_value table = midgard_system_value(s, MIDGARD_CONSTANTS, (midgard_binding){0});
        at.base = mir_slice(table, 0, 2);
    } else {
        at.word.arg_reg = MIDGARD_ARG_STORAGE;
        at.word.arg_lane = inst->mem.space == LOWER_SHARED ? 2 : 0;
    }
    return at;
}

static const mir_access *describe_access(selector *s, const lower_inst *inst, unsigned lanes)
{
    const lower_mem *mem = &inst->mem;
    const lower_src *index = &inst->src[LOWER_MEM_OFFSET];
    if (inst->flags & LOWER_READ_ONLY)
        return mir_read_only_access(s->b.program);
    mir_access *access = UTIL_NEW(s->b.program->arena, mir_access, 1);
    access->writes = inst->op != LOWER_LOAD || inst->flags & LOWER_VOLATILE;
    access->touches = mem->space == LOWER_SHARED    ? MIR_SHARED
                      : mem->space == LOWER_SCRATCH ? MIR_SCRATCH
                                                    : MIR_BUFFERS;
    if (mem->space == LOWER_GLOBAL || inst->op == LOWER_ATOMIC || inst->flags & LOWER_VOLATILE)
        return access;
    uint64_t object = 1;
    if (mem->space == LOWER_BUFFER) {
        object += MIDGARD_WORD_BYTE(buffer_descriptor(s, inst).lane[0].id);
    } else {
        access->first = mem->first;
        access->end = mem->end;
    }
    uint64_t lane = index->def ? 4 * ((uint64_t)index->def->index + 1) + index->swizzle[0] : 0;
    access->base = (lane << 4 | mem->shift) << 16 | object;
    access->offset = mem->offset;
    access->size = lanes * mem->bits / 8;
    return access;
}

/* An address that several instructions could not share is computed into a work register. */
static mir_value effective_address(selector *s, const address *at)
{
    mir_inst *lea = midgard_ldst_new(s, MIDGARD_LEA, at->word);
    attach_address(s, lea, at);
    return mir_load(&s->b, lea, 0, 2);
}

static mir_value append_atomic(selector *s, lower_atomic atomic, const address *at, mir_value data,
                               const mir_access *access)
{
    static const uint8_t ops[] = {
        [LOWER_ATOMIC_ADD] = MIDGARD_ATOMIC_ADD,
        [LOWER_ATOMIC_IMIN] = MIDGARD_ATOMIC_IMIN,
        [LOWER_ATOMIC_IMAX] = MIDGARD_ATOMIC_IMAX,
        [LOWER_ATOMIC_UMIN] = MIDGARD_ATOMIC_UMIN,
        [LOWER_ATOMIC_UMAX] = MIDGARD_ATOMIC_UMAX,
        [LOWER_ATOMIC_AND] = MIDGARD_ATOMIC_AND,
        [LOWER_ATOMIC_OR] = MIDGARD_ATOMIC_OR,
        [LOWER_ATOMIC_XOR] = MIDGARD_ATOMIC_XOR,
        [LOWER_ATOMIC_EXCHANGE] = MIDGARD_ATOMIC_XCHG,
        [LOWER_ATOMIC_COMPARE_EXCHANGE] = MIDGARD_ATOMIC_CMPXCHG,
    };
    mir_inst *inst = midgard_ldst_new(s, ops[atomic], at->word);
    inst->flags = MIR_EFFECT;
    inst->access = access;
    inst->src[MIR_SRC_DATA] = mir_argument(&s->b, data, MIR_FOR_LOAD_STORE, MIR_ANY_ORDER);
    attach_address(s, inst, at);
    return mir_load(&s->b, inst, 0, 1);
}

/* The comparand stands where the index would. */
mir_value midgard_atomic_at(selector *s, lower_atomic atomic, mir_value pointer, mir_value data,
                            mir_value compare, const mir_access *access)
{
    address at = {pointer, compare, {.wide = true, .index_reg = MIDGARD_ARG_ZERO}};
    at.word.format = compare.count ? 0 : MIDGARD_INDEX_U32;
    return append_atomic(s, atomic, &at, data, access);
}

static mir_value select_atomic(selector *s, const lower_inst *inst)
{
    address at = memory_address(s, inst);
    mir_value data = midgard_operand(s, inst->src[LOWER_MEM_DATA]);
    const mir_access *access = describe_access(s, inst, 1);
    if (inst->mem.atomic != LOWER_ATOMIC_COMPARE_EXCHANGE)
        return append_atomic(s, inst->mem.atomic, &at, data, access);
    return midgard_atomic_at(s, inst->mem.atomic, effective_address(s, &at), data,
                             midgard_operand(s, inst->src[LOWER_MEM_COMPARE]), access);
}

/* Lanes of 8 and 16 bits go one at a time. */
static unsigned lanes_at_once(const lower_inst *inst, unsigned lanes)
{
    return inst->mem.bits == 32 ? lanes : 1;
}

static mir_inst *transfer(selector *s, const lower_inst *inst, address at, unsigned first,
                          const mir_access *access)
{
    unsigned bytes = inst->mem.bits == 32 ? 16 : inst->mem.bits / 8u;
    at.word.offset += (int32_t)(first * inst->mem.bits / 8);
    unsigned op = (inst->op == LOWER_LOAD ? MIDGARD_LD : MIDGARD_ST) + 4 * mir_first(bytes);
    mir_inst *access_inst = midgard_ldst_new(s, op, at.word);
    access_inst->access = access;
    access_inst->flags = access && access->writes ? MIR_EFFECT : 0;
    attach_address(s, access_inst, &at);
    return access_inst;
}

static mir_value load_memory(selector *s, const lower_inst *inst)
{
    address at = memory_address(s, inst);
    const mir_access *access = describe_access(s, inst, inst->lanes);
    mir_value result = {.count = inst->lanes};
    for (unsigned first = 0, step; first < inst->lanes; first += step) {
        /* No load has three words, and a fourth may lie past the end (midgard_compile.c). */
        step = lanes_at_once(inst, inst->lanes - first == 3 ? 2 : inst->lanes - first);
        mir_value part = mir_load(&s->b, transfer(s, inst, at, first, access), 0, step);
        memcpy(result.lane + first, part.lane, step * sizeof(mir_lane));
    }
    return midgard_resize_int(s, result, inst->bits == 16, false);
}

static void store_memory(selector *s, const lower_inst *inst)
{
    mir_value data = midgard_operand(s, inst->src[LOWER_MEM_DATA]);
    data = midgard_resize_int(s, data, false, false);
    address at = memory_address(s, inst);
    const mir_access *access = describe_access(s, inst, data.count);
    unsigned step = lanes_at_once(inst, data.count);
    for (unsigned first = 0; first < data.count; first += step) {
        mir_src src =
            mir_argument(&s->b, mir_slice(data, first, step), MIR_FOR_LOAD_STORE, MIR_ANY_ORDER);
        mir_inst *store = transfer(s, inst, at, first, access);
        store->src[MIR_SRC_DATA] = src;
        store->mask = src.read;
        mir_append(&s->b, store);
    }
}

/* Constant tables that a uniform buffer cannot hold are reached through their address. */
static bool is_in_uniform_buffer(const selector *s, const lower_inst *inst)
{
    if (inst->mem.space != LOWER_CONSTANT)
        return inst->mem.space == LOWER_UNIFORM || inst->mem.space == LOWER_PUSH;
    return 4 * s->shader->constants.count <= MIDGARD_UNIFORM_BUFFER_SIZE;
}

mir_value midgard_select_memory(selector *s, const lower_inst *inst)
{
    if (inst->src[LOWER_MEM_BASE].def && inst->mem.space != LOWER_GLOBAL)
        midgard_refuse(s, "dynamic indexing of descriptor arrays");
    switch (inst->op) {
    case LOWER_BUFFER_SIZE: return mir_slice(buffer_descriptor(s, inst), 2, 1);
    case LOWER_ATOMIC: return select_atomic(s, inst);
    case LOWER_STORE: store_memory(s, inst); return (mir_value){0};
    default: return is_in_uniform_buffer(s, inst) ? load_uniform(s, inst) : load_memory(s, inst);
    }
}
