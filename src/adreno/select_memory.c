/* Uniform and storage buffers, and shared and private memory. The operands of each instruction are
 * as in Mesa's ir3_a6xx.c and its output. */
#include "adreno/select.h"
#include "lower/build.h"

enum {
    MOST_OFFSET = 4095,   /* of ldg, ldl, ldp and their stores */
    BUFFER_OFFSETS = 128, /* that ldib, stib and isam.v all take */
    /* What an A6XX_UNIFORM operand can name. */
    UNIFORM_BLOCKS = 1 << 16,
    UNIFORM_WORDS = 1 << 14,
    MOST_RELATIVE_PLACE = 511
};

void a6xx_order_access(a6xx_node *node, const lower_inst *inst, unsigned memory)
{
    if (lower_is(inst, LOWER_EFFECT) || (inst->flags & LOWER_VOLATILE))
        node->writes = memory;
    else if (!(inst->flags & LOWER_READ_ONLY))
        node->reads = memory;
}

void a6xx_set_atomic(a6xx_shader *s, a6xx_node *node, lower_atomic atomic)
{
    static const uint8_t modes[] = {
        A6XX_ATOMIC_ADD, A6XX_ATOMIC_MIN, A6XX_ATOMIC_MAX, A6XX_ATOMIC_MIN,  A6XX_ATOMIC_MAX,
        A6XX_ATOMIC_AND, A6XX_ATOMIC_OR,  A6XX_ATOMIC_XOR, A6XX_ATOMIC_XCHG, A6XX_ATOMIC_CMPXCHG};
    a6xx_inst_of(node)->mode = modes[atomic];
    a6xx_inst_of(node)->type =
        atomic == LOWER_ATOMIC_IMIN || atomic == LOWER_ATOMIC_IMAX ? A6XX_S32 : A6XX_U32;
    a6xx_inst_of(node)->size = 1;
    a6xx_define(s, node, 1, false);
}

/* The access's address, `extra` bytes on, in units of 1 << unit bytes. */
static a6xx_operand index_of(a6xx_selector *sel, const lower_inst *inst, unsigned unit,
                             uint32_t extra)
{
    lower_src dynamic = inst->src[LOWER_MEM_OFFSET];
    uint32_t offset = inst->mem.offset + extra, shift = inst->mem.shift;
    if (!dynamic.def)
        return a6xx_immediate(offset >> unit, false);
    a6xx_operand index = a6xx_source(sel, dynamic);
    uint32_t whole_units = offset >> 31 ? ~(~offset >> unit) : offset >> unit;
    if (shift >= unit)
        return a6xx_with_constant(
            sel, A6XX_ADD_U, a6xx_with_constant(sel, A6XX_SHL_B, index, shift - unit), whole_units);
    /* Where the sum cannot wrap, neighbouring accesses share the shift. */
    if (offset % (1u << unit) == 0 && !(offset >> 31) && !(dynamic.def->ones >> (31 - shift)))
        return a6xx_with_constant(
            sel, A6XX_ADD_U, a6xx_with_constant(sel, A6XX_SHR_B, index, unit - shift), whole_units);
    if (offset % (1u << shift) == 0) {
        uint32_t steps = offset >> 31 ? ~(~offset >> shift) : offset >> shift;
        return a6xx_with_constant(sel, A6XX_SHR_B,
                                  a6xx_with_constant(sel, A6XX_ADD_U, index, steps), unit - shift);
    }
    index = a6xx_with_constant(sel, A6XX_ADD_U, a6xx_with_constant(sel, A6XX_SHL_B, index, shift),
                               offset);
    return a6xx_with_constant(sel, A6XX_SHR_B, index, unit);
}

/* The address within a unit, in bytes. */
static a6xx_operand byte_within(a6xx_selector *sel, const lower_inst *inst, unsigned unit,
                                uint32_t extra)
{
    const lower_inst *dynamic = inst->src[LOWER_MEM_OFFSET].def;
    uint32_t mask = (1u << unit) - 1;
    if (!dynamic || !(dynamic->ones << inst->mem.shift & mask))
        return a6xx_immediate((inst->mem.offset + extra) & mask, false);
    return a6xx_with_constant(sel, A6XX_AND_B, index_of(sel, inst, 0, extra), mask);
}

/* Has the preamble copy all that the access may touch, if that is little. Gives the constant at
 * which word 0 of the block would then be. */
static bool place_range(a6xx_selector *sel, const lower_mem *mem, uint32_t *origin)
{
    a6xx_shader *s = sel->s;
    if (mem->end / 4 > UNIFORM_WORDS)
        return false;
    uint32_t unit = s->gpu->range_words;
    a6xx_range wanted = {.block = a6xx_find_uniform_block(sel, mem),
                         .first = mem->first / 4 / unit * unit};
    wanted.words = (mem->end + 3) / 4 - wanted.first + unit - 1;
    wanted.words -= wanted.words % unit;
    for (uint32_t i = 0; i < s->ranges.count; i++) {
        const a6xx_range *range = &s->ranges.data[i];
        *origin = range->place - range->first;
        if (range->block == wanted.block && range->first <= wanted.first &&
            range->first + range->words >= wanted.first + wanted.words)
            return true;
    }
    wanted.place = a6xx_reserve_constants(s, wanted.words, unit, s->const_limit / 3);
    *origin = wanted.place - wanted.first;
    if (wanted.place != UINT32_MAX)
        UTIL_PUSH(s->arena, s->ranges, wanted);
    return wanted.place != UINT32_MAX;
}

static void load_relative(a6xx_selector *sel, const lower_inst *inst, uint32_t origin)
{
    uint32_t near = origin + (uint32_t)((int32_t)inst->mem.offset / 4);
    bool folds = inst->mem.shift >= 2 && near + inst->lanes <= MOST_RELATIVE_PLACE &&
                 near <= MOST_RELATIVE_PLACE;
    a6xx_operand index = index_of(sel, inst, 2, folds ? 0 - inst->mem.offset : 4 * origin);
    a6xx_load_address(sel, A6XX_A0, a6xx_shared_convert(sel, A6XX_S32, A6XX_S16, index));
    for (unsigned lane = 0; lane < inst->lanes; lane++) {
        a6xx_operand word = a6xx_operand_of(A6XX_RELATIVE_CONST, (folds ? near : 0) + lane, false);
        sel->lanes[inst->index][lane] = a6xx_copy(sel->s, word);
    }
}

static a6xx_operand load_group(a6xx_selector *sel, const lower_inst *inst, uint32_t extra,
                               unsigned first, unsigned lanes)
{
    const lower_mem *mem = &inst->mem;
    a6xx_operand index = index_of(sel, inst, 4, extra), slot = a6xx_immediate(0, false);
    if (mem->space == LOWER_UNIFORM)
        slot = a6xx_descriptor(sel, mem->resource, mem->element, inst->src[LOWER_MEM_BASE], 0);
    a6xx_node *node =
        a6xx_load_uniform(sel->s, a6xx_uniform_block_of(sel, mem), index, first, lanes);
    node->srcs[1] = slot;
    if (mem->space == LOWER_UNIFORM)
        a6xx_bind(sel, node, inst, mem->resource);
    return node->dst;
}

/* ldc reads within one group of four words, from a component that the instruction names. */
static void load_groups(a6xx_selector *sel, const lower_inst *inst)
{
    for (unsigned lane = 0; lane < inst->lanes;) {
        a6xx_operand byte = byte_within(sel, inst, 4, 4 * lane), *results = sel->lanes[inst->index];
        if (byte.kind == A6XX_IMMEDIATE) {
            unsigned count = UTIL_MIN(inst->lanes - lane, 4 - byte.value / 4);
            a6xx_operand loaded = load_group(sel, inst, 4 * lane, byte.value / 4, count);
            for (unsigned i = 0; i < count; i++)
                results[lane++] = scalar_lane(loaded, i);
            continue;
        }
        a6xx_operand group = load_group(sel, inst, 4 * lane, 0, 4), pairs[2];
        a6xx_operand odd = a6xx_with_constant(sel, A6XX_AND_B, byte, 4);
        a6xx_operand high = a6xx_with_constant(sel, A6XX_AND_B, byte, 8);
        for (unsigned i = 0; i < 2; i++)
            pairs[i] = a6xx_alu(sel->s, A6XX_SEL_B32, scalar_lane(group, 2 * i + 1), odd,
                                scalar_lane(group, 2 * i));
        results[lane++] = a6xx_alu(sel->s, A6XX_SEL_B32, pairs[1], high, pairs[0]);
    }
}

static void select_uniform(a6xx_selector *sel, const lower_inst *inst)
{
    const lower_mem *mem = &inst->mem;
    bool is_indexed = inst->src[LOWER_MEM_OFFSET].def;
    bool may_copy = mem->space != LOWER_PUSH && !inst->src[LOWER_MEM_BASE].def &&
                    !a6xx_is_guarded(sel, inst) &&
                    a6xx_find_uniform_block(sel, mem) < UNIFORM_BLOCKS;
    uint32_t word = mem->offset / 4, origin = 0;
    if (mem->space == LOWER_PUSH && !is_indexed) {
        bool exists = word + inst->lanes <= (sel->s->source->push_size + 3) / 4;
        a6xx_set_results(sel, inst,
                         a6xx_operand_of(exists ? A6XX_CONST : A6XX_IMMEDIATE, word, false),
                         inst->lanes);
    } else if (may_copy && !is_indexed && word < UNIFORM_WORDS) {
        uint32_t block = a6xx_find_uniform_block(sel, mem);
        a6xx_set_results(sel, inst, a6xx_operand_of(A6XX_UNIFORM, block << 16 | word, false),
                         inst->lanes);
    } else if (mem->space == LOWER_PUSH ||
               (may_copy && is_indexed && mem->shift < 4 && !(inst->flags & LOWER_PER_DRAW) &&
                place_range(sel, mem, &origin))) {
        load_relative(sel, inst, origin);
    } else {
        load_groups(sel, inst);
    }
}

/* The data of a store, or of an atomic and then its comparand. Returns the number of lanes. */
static unsigned gather_data(a6xx_selector *sel, const lower_inst *inst, a6xx_operand *data)
{
    unsigned count = 0;
    for (unsigned i = LOWER_MEM_DATA; i < inst->num_srcs; i++) {
        for (unsigned lane = 0; inst->src[i].def && lane < inst->src[i].lanes; lane++) {
            data[count] = a6xx_lane_source(sel, inst->src[i], lane);
            if (data[count].kind == A6XX_NONE && inst->op == LOWER_ATOMIC)
                data[count].kind = A6XX_IMMEDIATE;
            count++;
        }
    }
    return count;
}

static a6xx_type type_of_access(const lower_mem *mem)
{
    return mem->bits == 8 ? A6XX_U8 : mem->bits == 16 ? A6XX_U16 : A6XX_U32;
}

static void finish_access(a6xx_selector *sel, const lower_inst *inst, a6xx_node *node,
                          unsigned lanes)
{
    a6xx_inst_of(node)->type = type_of_access(&inst->mem);
    a6xx_inst_of(node)->size = inst->op == LOWER_LOAD ? inst->lanes : lanes;
    if (inst->op == LOWER_ATOMIC)
        a6xx_set_atomic(sel->s, node, inst->mem.atomic);
    else if (inst->op == LOWER_LOAD)
        a6xx_define(sel->s, node, inst->lanes, inst->bits < 32);
    a6xx_set_results(sel, inst, node->dst, inst->lanes);
}

/* `srcs` holds the index, and the data from there on; the descriptor is added. */
static a6xx_node *buffer_node(a6xx_selector *sel, const lower_inst *inst, a6xx_op op,
                              a6xx_operand *srcs, unsigned data_lanes)
{
    unsigned indexed = op != A6XX_RESINFO_B;
    bool of_bytes = sel->s->gpu->has_narrow_storage && (inst->mem.bits == 8 || !indexed);
    srcs[indexed + data_lanes] = a6xx_descriptor(sel, inst->mem.resource, inst->mem.element,
                                                 inst->src[LOWER_MEM_BASE], of_bytes);
    a6xx_node *node = a6xx_vector_node(sel, op, srcs, indexed, data_lanes, 1);
    a6xx_inst_of(node)->dimensions = a6xx_inst_of(node)->size = 1;
    a6xx_inst_of(node)->type = A6XX_U32;
    a6xx_bind(sel, node, inst, inst->mem.resource);
    if (indexed)
        a6xx_order_access(node, inst, SCALAR_MEMORY_GLOBAL);
    return node;
}

static a6xx_op buffer_op(lower_op op)
{
    return op == LOWER_LOAD ? A6XX_LDIB_B : op == LOWER_STORE ? A6XX_STIB_B : A6XX_ATOMIC_B;
}

/* resinfo always writes three registers, the first with the descriptor's elements. */
static void select_buffer_size(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand descriptor;
    a6xx_operand size =
        a6xx_define(sel->s, buffer_node(sel, inst, A6XX_RESINFO_B, &descriptor, 0), 3, false);
    sel->lanes[inst->index][0] =
        a6xx_with_constant(sel, A6XX_SHL_B, size, sel->s->gpu->has_narrow_storage ? 0 : 2);
}

/* The index of the access's lane `lane`, less the elements that the instruction itself adds. */
static a6xx_operand element_index(a6xx_selector *sel, const lower_inst *inst, unsigned lane,
                                  unsigned *near)
{
    const lower_mem *mem = &inst->mem;
    unsigned unit = (unsigned)__builtin_ctz(mem->bits / 8u);
    uint32_t offset = mem->offset + (lane << unit);
    bool folds = sel->s->gpu->has_buffer_offsets && inst->op != LOWER_ATOMIC && !(offset >> 31) &&
                 (!inst->src[LOWER_MEM_OFFSET].def || mem->shift >= unit);
    *near = folds ? (offset >> unit) % BUFFER_OFFSETS : 0;
    return index_of(sel, inst, unit, (lane - *near) << unit);
}

/* Each byte is a texel of the second descriptor, which a store must not exceed (ir3_a6xx.c). */
static void select_bytes(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand data[4];
    unsigned stored = gather_data(sel, inst, data), near;
    for (unsigned lane = 0; lane < (stored ? stored : inst->lanes); lane++) {
        if (stored && data[lane].kind == A6XX_NONE)
            continue;
        a6xx_operand srcs[3] = {element_index(sel, inst, lane, &near)};
        if (stored)
            srcs[1] = a6xx_with_constant(sel, A6XX_AND_B, data[lane], 255);
        a6xx_node *node = buffer_node(sel, inst, buffer_op(inst->op), srcs, stored > 0);
        a6xx_inst *access = a6xx_inst_of(node);
        access->type = A6XX_U16;
        access->flags |= A6XX_TYPED;
        access->offset = (int32_t)near;
        access->size = stored ? 4 : 1;
        if (!stored)
            sel->lanes[inst->index][lane] = a6xx_define(sel->s, node, 1, true);
    }
}

static void select_buffer(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand srcs[6];
    unsigned lanes = gather_data(sel, inst, srcs + 1), near;
    srcs[0] = element_index(sel, inst, 0, &near);
    if (a6xx_is_cached(sel, inst)) {
        a6xx_load_cached(sel, inst, srcs[0], near, inst->lanes, sel->lanes[inst->index]);
        return;
    }
    a6xx_node *node = buffer_node(sel, inst, buffer_op(inst->op), srcs, lanes);
    a6xx_inst_of(node)->offset = (int32_t)near;
    finish_access(sel, inst, node, lanes);
}

static void add_to_address(a6xx_selector *sel, a6xx_operand *address, uint32_t offset)
{
    a6xx_operand low = a6xx_with_constant(sel, A6XX_ADD_U, address[0], offset);
    a6xx_operand carry = a6xx_compare(sel->s, A6XX_CMPS_U, A6XX_LT, low, address[0], false);
    address[0] = low;
    address[1] = a6xx_shared_alu(sel, A6XX_ADD_U, address[1], carry);
}

static a6xx_op addressed_op(lower_space space, lower_op op)
{
    static const uint8_t ops[][3] = {{A6XX_LDG, A6XX_STG, A6XX_ATOMIC_G},
                                     {A6XX_LDL, A6XX_STL, A6XX_ATOMIC_L},
                                     {A6XX_LDP, A6XX_STP, A6XX_NOP}};
    return ops[space - LOWER_GLOBAL][op - LOWER_LOAD];
}

/* Memory that is reached by an address in bytes, with a small offset in the instruction. */
static void select_addressed(a6xx_selector *sel, const lower_inst *inst)
{
    static const uint8_t memories[] = {SCALAR_MEMORY_GLOBAL, SCALAR_MEMORY_SHARED,
                                       SCALAR_MEMORY_PRIVATE};
    const lower_mem *mem = &inst->mem;
    a6xx_op op = addressed_op(mem->space, inst->op);
    if (op == A6XX_NOP)
        a6xx_refuse(sel, "atomics on private memory");
    bool is_just_before = mem->space != LOWER_GLOBAL && ~mem->offset < MOST_OFFSET;
    uint32_t near = is_just_before ? mem->offset : mem->offset % (MOST_OFFSET + 1);
    near = inst->op == LOWER_ATOMIC ? 0 : near;
    unsigned address_lanes = mem->space == LOWER_GLOBAL ? 2 : 1;
    a6xx_operand srcs[6];
    if (mem->space != LOWER_GLOBAL) {
        srcs[0] = index_of(sel, inst, 0, 0 - near);
    } else {
        for (unsigned i = 0; i < 2; i++)
            srcs[i] = a6xx_lane_source(sel, inst->src[LOWER_MEM_BASE], i);
        if (mem->offset != near && srcs[0].kind != A6XX_NONE && srcs[1].kind != A6XX_NONE)
            add_to_address(sel, srcs, mem->offset - near);
    }
    unsigned lanes = gather_data(sel, inst, srcs + address_lanes);
    a6xx_node *node = a6xx_vector_node(sel, op, srcs, address_lanes, lanes, 0);
    a6xx_inst_of(node)->offset = (int32_t)near;
    node->is_pinned = a6xx_is_guarded(sel, inst);
    a6xx_order_access(node, inst, memories[mem->space - LOWER_GLOBAL]);
    finish_access(sel, inst, node, lanes);
}

static a6xx_operand address_lane(a6xx_selector *sel, const lower_inst *inst, unsigned lane)
{
    return a6xx_source(sel, lower_lane(inst->src[LOWER_MEM_BASE], lane));
}

a6xx_operand a6xx_byte_in_word(a6xx_selector *sel, const lower_inst *inst, uint32_t extra)
{
    if (inst->mem.space != LOWER_GLOBAL)
        return byte_within(sel, inst, 2, extra);
    a6xx_operand low =
        a6xx_with_constant(sel, A6XX_ADD_U, address_lane(sel, inst, 0), inst->mem.offset + extra);
    return a6xx_with_constant(sel, A6XX_AND_B, low, 3);
}

a6xx_node *a6xx_access_words(a6xx_selector *sel, const lower_inst *inst, lower_op op,
                             uint32_t extra, const a6xx_operand *data, unsigned count)
{
    bool is_global = inst->mem.space == LOWER_GLOBAL;
    a6xx_operand srcs[6];
    for (unsigned i = 0; i < count; i++)
        srcs[1 + is_global + i] = data[i];
    if (!is_global) {
        srcs[0] = index_of(sel, inst, 2, extra);
        return buffer_node(sel, inst, buffer_op(op), srcs, count);
    }
    for (unsigned i = 0; i < 2; i++)
        srcs[i] = address_lane(sel, inst, i);
    if (inst->mem.offset + extra)
        add_to_address(sel, srcs, inst->mem.offset + extra);
    srcs[0] = a6xx_with_constant(sel, A6XX_AND_B, srcs[0], ~3u);
    a6xx_node *node = a6xx_vector_node(sel, addressed_op(LOWER_GLOBAL, op), srcs, 2, count, 0);
    a6xx_inst_of(node)->type = A6XX_U32;
    node->is_pinned = a6xx_is_guarded(sel, inst);
    a6xx_order_access(node, inst, SCALAR_MEMORY_GLOBAL);
    return node;
}

void a6xx_load_words(a6xx_selector *sel, const lower_inst *inst, uint32_t extra, unsigned count,
                     a6xx_operand *results)
{
    if (a6xx_is_cached(sel, inst)) {
        a6xx_load_cached(sel, inst, index_of(sel, inst, 2, extra), 0, count, results);
        return;
    }
    a6xx_node *load = a6xx_access_words(sel, inst, LOWER_LOAD, extra, NULL, 0);
    a6xx_inst_of(load)->size = count;
    a6xx_operand first = a6xx_define(sel->s, load, count, false);
    for (unsigned i = 0; i < count; i++)
        results[i] = scalar_lane(first, i);
}

void a6xx_select_memory(a6xx_selector *sel, const lower_inst *inst)
{
    if (inst->op == LOWER_BUFFER_SIZE)
        select_buffer_size(sel, inst);
    else if (inst->op == LOWER_ATOMIC && inst->lanes == 2)
        a6xx_select_wide_atomic(sel, inst);
    else if (inst->mem.bits < 32 && inst->mem.space != LOWER_SHARED &&
             !sel->s->gpu->has_narrow_storage)
        a6xx_select_narrow(sel, inst);
    else if (inst->mem.space == LOWER_BUFFER && inst->mem.bits == 8)
        select_bytes(sel, inst);
    else if (inst->mem.space == LOWER_BUFFER)
        select_buffer(sel, inst);
    else if (lower_is_uniform_space(inst->mem.space))
        select_uniform(sel, inst);
    else
        select_addressed(sel, inst);
}
