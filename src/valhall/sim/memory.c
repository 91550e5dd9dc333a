/* Descriptors, loads, stores and atomics in the simulator. A discarded thread changes no memory but
 * its own. Descriptors have the fields of Mesa's genxml/v10.xml that shaders read. */
#include "valhall/sim/simulator.h"

#include "util/bitset.h"

/* What the simulator gives for a texel's format: this mark, and the number of channels. */
#define CONVERSION 0xc0de0000u
#define FLOAT_TEXELS 8u

/* Arrays may be interleaved, and then an index belongs to the element that starts nearest below. */
static const valhall_binding *find_binding(valhall_machine *m, uint32_t handle)
{
    if (m->found && m->found_handle == handle)
        return m->found;
    const valhall_binding *best = NULL;
    uint32_t index = handle & 0xffffff;
    for (uint32_t i = 0; i < m->manifest->bindings.count; i++) {
        const valhall_binding *b = &m->manifest->bindings.data[i];
        bool has_it = b->table == handle >> 24 && index >= b->index && b->stride &&
                      (!b->count || (index - b->index) / b->stride < b->count);
        if (has_it &&
            (!best || (index - b->index) % b->stride < (index - best->index) % best->stride))
            best = b;
    }
    if (!best)
        valhall_stop(m, INTERP_STOP_ASTRAY, "a descriptor that the manifest does not list");
    m->found_handle = handle;
    return m->found = best;
}

interp_address valhall_resolve(valhall_machine *m, uint32_t handle, unsigned kinds)
{
    const valhall_binding *b = find_binding(m, handle);
    uint32_t place = (handle & 0xffffff) - b->index;
    bool is_second = kinds == VALHALL_SAMPLERS && b->kind == LOWER_COMBINED_SAMPLER;
    if (!(kinds >> b->kind & 1) || place % b->stride != is_second)
        valhall_stop(m, INTERP_STOP_ASTRAY, "a descriptor of another kind");
    return interp_resource(m->run, b->set, b->binding, place / b->stride);
}

static uint32_t conversion_of(const interp_image_info *info)
{
    return CONVERSION | info->channels | (info->kind == IR_FLOAT ? FLOAT_TEXELS : 0);
}

static void describe(valhall_machine *m, uint32_t handle, uint32_t words[8])
{
    interp_address address = valhall_resolve(m, handle, ~(1u << LOWER_SAMPLER));
    words[0] = 1;
    if (VALHALL_BUFFERS >> m->found->kind & 1) {
        words[1] = interp_buffer_size(m->run, address);
        memcpy(&words[2], &address, sizeof address);
        return;
    }
    interp_image_info info = interp_image_query(m->run, address, 0);
    bool is_buffer = info.dim == SPV_Dim_Buffer;
    words[1] = is_buffer ? 16 * info.size[0] : (info.size[0] - 1) | (info.size[1] - 1) << 16;
    words[2] = (info.levels - 1) << 16 | 0xffe0ffff;
    words[3] = (uint32_t)util_trailing_zeros32(info.samples) << 13 | 0xffff1fff;
    words[4] = 16;
    words[6] = (info.layers - 1) | 0xffff0000;
    words[7] = is_buffer ? conversion_of(&info) : (info.size[2] - 1) | 0xffff0000;
}

/* Messages complete in any order. */
static void note_access(const valhall_machine *m, valhall_thread *t, uint64_t address,
                        unsigned size, bool writes)
{
    for (unsigned i = 0; i < UTIL_MIN(t->num_accesses, VALHALL_RECENT); i++) {
        const valhall_access *a = &t->accesses[i];
        bool overlaps = address - a->address < a->size || a->address - address < size;
        valhall_require(m, !a->slots || !overlaps || !(writes || a->writes),
                        "missing wait between two accesses to the same memory");
    }
    t->accesses[t->num_accesses++ % VALHALL_RECENT] =
        (valhall_access){address, (uint8_t)size, (uint8_t)(1 << VALHALL_FIELD(m, SLOT)), writes};
}

/* Memory of the simulator's own. A load out of bounds may have been moved out of a branch. */
static void transfer_own(valhall_machine *m, valhall_thread *t, uint64_t address, void *data,
                         unsigned size, bool writes)
{
    const valhall_manifest *manifest = m->manifest;
    uint16_t centre[2] = {128, 128};
    uint32_t record_bytes = m->is_varying_program ? manifest->varying_bytes : 16;
    const struct {
        void *bytes;
        uint32_t size;
    } regions[VALHALL_REGIONS] = {
        {t->storage, manifest->private_bytes},
        {m->workgroup_storage, manifest->shared_bytes},
        {manifest->constant_data.data, writes ? 0 : 4 * manifest->constant_data.count},
        {m->uniforms, writes ? 0 : sizeof m->uniforms},
        {centre, writes ? 0 : sizeof centre},
        {t->record, t->record ? record_bytes : 0},
        {t->extras, m->is_varying_program ? 0 : sizeof t->extras}};
    unsigned region = (unsigned)(address >> 32) % 8 % VALHALL_REGIONS;
    uint64_t offset = address - VALHALL_REGION(region);
    if (region == VALHALL_IN_THREAD) { /* which helpers reach only with .force */
        t->has_skipped_storage |= VALHALL_FIELD(m, ACCESS) != VALHALL_ACCESS_FORCE;
        t->skips_result = t->has_skipped_storage;
    }
    if (offset >= regions[region].size || size > regions[region].size - offset) {
        if (writes)
            valhall_stop(m, INTERP_STOP_ASTRAY, "a store past the memory that the manifest has");
        memset(data, 0, size);
    } else if (writes) {
        memcpy((char *)regions[region].bytes + offset, data, size);
    } else {
        memcpy(data, (char *)regions[region].bytes + offset, size);
    }
}

static void transfer(valhall_machine *m, valhall_thread *t, uint64_t address, void *data,
                     unsigned size, bool writes)
{
    if (address >> 44 == VALHALL_REGION(0) >> 44) {
        transfer_own(m, t, address, data, size, writes);
        return;
    }
    valhall_require(m, !writes || m->manifest->writes_memory,
                    "a store that the manifest does not announce");
    for (unsigned at = 0, piece; at < size; at += piece) {
        uint64_t bits = 0;
        piece = UTIL_MIN(size - at, (address + at) % 4 ? 2 - (address + at) % 2 : 4);
        if (writes)
            memcpy(&bits, (char *)data + at, piece);
        else
            bits = interp_load(m->run, address + at, piece);
        if (!writes)
            memcpy((char *)data + at, &bits, piece);
        else if (!t->is_discarded)
            interp_store(m->run, address + at, piece, bits);
    }
}

static void load(valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    unsigned size = valhall_bytes(m->inst), part = VALHALL_FIELD(m, LOAD_LANE);
    uint64_t address = valhall_source(m, t, 0);
    uint32_t handle = (uint32_t)valhall_source(m, t, 1), offset = (uint32_t)address;
    valhall_require(m, m->inst->dst_count == (size + 3) / 4, "the wrong number of registers");
    if (m->inst->op == VALHALL_LD_PKA && handle >> 24 == VALHALL_DESCRIPTORS) {
        uint32_t words[12] = {0};
        describe(m, handle << 24 | offset / VALHALL_DESCRIPTOR_BYTES, words);
        memcpy(result, (char *)words + offset % VALHALL_DESCRIPTOR_BYTES, size);
    } else {
        address = m->inst->op == VALHALL_LOAD
                      ? address + (uint64_t)valhall_get_signed(m->inst, VALHALL_FIELD_OFFSET)
                      : valhall_resolve(m, handle, VALHALL_BUFFERS) + offset;
        note_access(m, t, address, size, false);
        transfer(m, t, address, result, size, false);
    }
    if (size > 2 || !part)
        return;
    /* A byte or a half goes to a part of the register, and is extended to fill that. */
    uint64_t value = result[0] & util_mask(8 * size);
    value = VALHALL_FIELD(m, UNSIGNED) ? value : (uint64_t)util_sign_extend(value, 8 * size);
    part += size == 2 ? 4 : 0;
    unsigned first = part < 4 ? 8 * part : 16 * (part % 2);
    uint32_t mask = (uint32_t)util_mask(8u << part / 2 >> (part >= 2)) << first;
    result[0] = ((uint32_t)value << first & mask) | (t->reg[m->inst->dst] & ~mask);
}

static uint64_t combine(unsigned operation, uint64_t old, uint64_t data, unsigned bits)
{
    uint64_t sign = operation <= VALHALL_ASMAX ? UINT64_C(1) << (bits - 1) : 0;
    switch (operation) {
    case VALHALL_AADD: return old + data;
    case VALHALL_AAND: return old & data;
    case VALHALL_AOR: return old | data;
    case VALHALL_AXOR: return old ^ data;
    case VALHALL_AXCHG: return data;
    default: return ((data ^ sign) > (old ^ sign)) == operation % 2 ? data : old;
    }
}

static void run_atomic(valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    static const uint8_t with_one[] = {VALHALL_AADD, VALHALL_AADD, VALHALL_AUMAX, VALHALL_ASMAX,
                                       VALHALL_AOR};
    const valhall_inst *inst = m->inst;
    unsigned size = valhall_bytes(inst), operation = VALHALL_FIELD(m, ATOMIC);
    bool compares = VALHALL_FIELD(m, COMPARE), is_one = inst->op == VALHALL_ATOM1_RETURN;
    uint64_t address = valhall_source(m, t, 0) + VALHALL_FIELD(m, SHORT_OFFSET);
    uint64_t old = 0, data = is_one ? (operation == 1 ? UINT64_MAX : 1) : 0, comparand = 0;
    valhall_require(m, is_one || inst->staging_count == size / 4 << compares,
                    "the wrong number of registers");
    if (!is_one)
        memcpy(&data, &t->reg[inst->staging], size);
    if (compares)
        memcpy(&comparand, &t->reg[inst->staging + size / 4], size);
    note_access(m, t, address, size, true);
    transfer(m, t, address, &old, size, false);
    data = combine(is_one ? with_one[operation] : operation, old, data, 8 * size);
    /* Bytes that stay are not stored, so that a write of one does not look like one of four. */
    for (unsigned i = 0; i < size && (!compares || old == comparand); i++) {
        if ((uint8_t)((old ^ data) >> 8 * i))
            transfer(m, t, address + i, (char *)&data + i, 1, true);
    }
    memcpy(result, &old, size);
}

/* x and y are the halves of one source. The other has z or the sample, and then the layer. */
static void find_texel(valhall_machine *m, const valhall_thread *t, uint32_t handle,
                       uint32_t *result)
{
    interp_texel texel = {.image = valhall_resolve(m, handle, VALHALL_IMAGES)};
    interp_image_info info = interp_image_query(m->run, texel.image, 0);
    uint32_t first = (uint32_t)valhall_source(m, t, 0), second = (uint32_t)valhall_source(m, t, 1);
    bool is_line = info.dim == SPV_Dim_1D || info.dim == SPV_Dim_Buffer;
    bool by_element = m->inst->op == VALHALL_LEA_BUF || m->inst->op == VALHALL_LEA_BUF_IMM;
    valhall_require(m, by_element == (info.dim == SPV_Dim_Buffer), "a descriptor of another kind");
    texel.coord[0] = (int32_t)(is_line ? first : first & 0xffff);
    texel.coord[1] = (int32_t)((is_line ? second : first) >> 16);
    texel.coord[2] = (int32_t)(info.dim == SPV_Dim_3D ? second & 0xffff : second >> 16);
    texel.sample = second & 0xffff;
    interp_address address = interp_texel_address(m->run, &texel);
    memcpy(result, &address, sizeof address);
    result[2] = conversion_of(&info);
}

static void convert_texel(valhall_machine *m, valhall_thread *t, const uint32_t place[3],
                          uint32_t *result)
{
    uint64_t address = place[0] | (uint64_t)place[1] << 32;
    unsigned format = VALHALL_FIELD(m, FORMAT), count = VALHALL_FIELD(m, VECTOR) + 1;
    unsigned channels = place[2] % FLOAT_TEXELS;
    bool writes = m->inst->op == VALHALL_ST_CVT, is_float = place[2] & FLOAT_TEXELS;
    valhall_require(m, place[2] >> 4 == CONVERSION >> 4 && channels <= 4, "no conversion is given");
    valhall_require(m, !format || (format <= VALHALL_F16) == is_float, "a texel of another type");
    valhall_require(m, !writes || m->inst->staging_count == (format % 2 ? (count + 1) / 2 : count),
                    "the wrong number of registers");
    uint32_t texel[4] = {0, 0, 0, is_float ? util_bits_of(1) : 1};
    for (unsigned i = 0; writes && i < count; i++)
        texel[i] = valhall_unpack(format, &t->reg[m->inst->staging], i);
    note_access(m, t, address, 16, writes);
    transfer(m, t, address, texel, 4 * channels, writes);
    if (!writes)
        valhall_pack(m, format, texel, count, result);
}

static void find_record(const valhall_machine *m, const valhall_thread *t, uint32_t *result)
{
    uint32_t part = (uint32_t)valhall_source(m, t, 0) - 8 * t->invocation;
    valhall_require(m, m->manifest->stage == LOWER_VERTEX && !(part & ~VALHALL_EXTRA_OUTPUTS),
                    "the outputs of another vertex");
    uint64_t address = VALHALL_REGION(part ? VALHALL_IN_EXTRAS : VALHALL_IN_RECORD);
    memcpy(result, &address, sizeof address);
}

void valhall_run_memory(valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    const valhall_inst *inst = m->inst;
    uint64_t address = valhall_source(m, t, 0);
    uint32_t last = (uint32_t)valhall_source(m, t, valhall_opcodes[inst->op].num_sources - 1u);
    uint32_t place[3], handle = last;
    if (inst->op == VALHALL_LEA_BUF_IMM)
        handle = valhall_make_handle(VALHALL_FIELD(m, TABLE), VALHALL_FIELD(m, INDEX));
    else if (inst->op == VALHALL_LEA_TEX_IMM || inst->op == VALHALL_LD_TEX_IMM)
        handle = valhall_make_handle(VALHALL_FIELD(m, SHORT_TABLE), VALHALL_FIELD(m, SHORT_INDEX));
    if (inst->op >= VALHALL_LEA_PKA)
        valhall_require(m, inst->dst_count == (inst->op >= VALHALL_LEA_TEX ? 3 : 2),
                        "the wrong number of registers");
    switch (inst->op) {
    case VALHALL_LOAD:
    case VALHALL_LD_PKA: load(m, t, result); break;
    case VALHALL_STORE:
        valhall_require(m, inst->staging_count == (valhall_bytes(inst) + 3) / 4,
                        "the wrong number of registers");
        address += (uint64_t)valhall_get_signed(inst, VALHALL_FIELD_OFFSET);
        note_access(m, t, address, valhall_bytes(inst), true);
        transfer(m, t, address, &t->reg[inst->staging], valhall_bytes(inst), true);
        break;
    case VALHALL_LEA_PKA:
        address = valhall_resolve(m, handle, VALHALL_BUFFERS) + (uint32_t)address;
        memcpy(result, &address, sizeof address);
        break;
    case VALHALL_LEA_BUF_IMM:
        if (handle == valhall_make_handle(VALHALL_OUTPUT_TABLE, 0))
            find_record(m, t, result);
        else
            find_texel(m, t, handle, result);
        break;
    case VALHALL_LEA_BUF:
    case VALHALL_LEA_TEX:
    case VALHALL_LEA_TEX_IMM: find_texel(m, t, handle, result); break;
    case VALHALL_LD_TEX:
    case VALHALL_LD_TEX_IMM:
        find_texel(m, t, handle, place);
        convert_texel(m, t, place, result);
        break;
    case VALHALL_LD_CVT:
    case VALHALL_ST_CVT:
        address += VALHALL_FIELD(m, SHORT_OFFSET);
        convert_texel(m, t, (uint32_t[]){(uint32_t)address, address >> 32, last}, result);
        break;
    default: run_atomic(m, t, result); break;
    }
}
