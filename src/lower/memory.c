/* Loads, stores, atomics and barriers. */
#include "lower/translate.h"

static bool is_uniform(const lower_pointer *p)
{
    return p->variable && lower_is_uniform_space(p->variable->space);
}

static lower_inst *new_access(lower_translator *t, lower_op op, const lower_pointer *p,
                              const lower_leaf *leaf)
{
    bool has_result = op != LOWER_STORE;
    lower_inst *inst = lower_inst_new(t->b, op, has_result ? UTIL_MAX(leaf->memory_bits, 16) : 0,
                                      has_result ? leaf->count : 0);
    bool is_buffer = !p->variable || p->variable->space == LOWER_BUFFER;
    inst->mem.bits = leaf->memory_bits;
    if (is_uniform(p))
        inst->flags = LOWER_READ_ONLY;
    else if (p->is_volatile || p->type->has_volatile || (t->inst && (t->inst->flags & IR_VOLATILE)))
        inst->flags = LOWER_VOLATILE;
    else if (op == LOWER_LOAD && (p->is_read_only || (is_buffer && !t->writes_buffers)))
        inst->flags = LOWER_READ_ONLY;
    lower_address(t, p, leaf->offset, inst);
    return inst;
}

/* A field of 8 or 16 bits of uniform memory, from the word around it. */
static lower_src load_field(lower_translator *t, const lower_pointer *p, uint32_t offset,
                            unsigned bits)
{
    lower_builder *b = t->b;
    lower_leaf word = {.offset = offset & ~3u, .count = 1, .memory_bits = 32};
    lower_inst *load = new_access(t, LOWER_LOAD, p, &word);
    lower_src position = lower_int(b, 32, offset), *dynamic = &load->src[LOWER_MEM_OFFSET];
    if (dynamic->def && (dynamic->def->ones << load->mem.shift & 3)) {
        position =
            lower_opi(b, LOWER_IADD, lower_opi(b, LOWER_ISHL, *dynamic, load->mem.shift), offset);
        load->mem.shift = UTIL_MIN(t->options->max_shift[load->mem.space], 2);
        load->mem.offset = 0;
        *dynamic =
            lower_opi(b, LOWER_USHR, lower_opi(b, LOWER_IAND, position, ~3u), load->mem.shift);
    }
    load->mem.first &= ~3u;
    load->mem.end = load->mem.end > UINT32_MAX - 3 ? UINT32_MAX : (load->mem.end + 3) & ~3u;
    lower_src value = lower_emit_access(b, load);
    value = lower_op2(b, LOWER_USHR, value, lower_opi(b, LOWER_ISHL, position, 3));
    return lower_opi(b, LOWER_IAND, value, lower_all_ones(bits));
}

static lower_src load_leaf(lower_translator *t, const lower_pointer *p, const lower_leaf *leaf)
{
    if (!is_uniform(p) || leaf->memory_bits == 32)
        return lower_emit_access(t->b, new_access(t, LOWER_LOAD, p, leaf));
    lower_src lanes[4];
    for (unsigned i = 0; i < leaf->count; i++)
        lanes[i] = load_field(t, p, leaf->offset + i * leaf->memory_bits / 8, leaf->memory_bits);
    return lower_gather(t->b, leaf->count, lanes);
}

static void load_handle(lower_translator *t, const lower_pointer *p, lower_src *words)
{
    uint32_t count = lower_count_words(t, p->type);
    uint32_t each =
        t->shader->resources.data[p->variable->resource].kind == LOWER_COMBINED_SAMPLER ? 4 : 2;
    lower_src first = lower_opi(t->b, LOWER_IMUL, p->base, count / each);
    for (uint32_t i = 0; i < count; i += 2) {
        words[i] = lower_int(t->b, 32, p->variable->resource);
        words[i + 1] = lower_opi(t->b, LOWER_IADD, first, i / each);
    }
}

static void refuse_texel(const lower_translator *t, const lower_pointer *p)
{
    if (p->texel)
        lower_refuse(t, "pointers to texels, other than in atomics");
}

void lower_load(lower_translator *t, const lower_pointer *p, lower_src *words)
{
    refuse_texel(t, p);
    switch (p->variable ? p->variable->home : LOWER_IN_MEMORY) {
    case LOWER_IN_SLOTS: lower_load_words(t, p, t->state + p->variable->start, words); return;
    case LOWER_IN_INPUTS: lower_load_input(t, p, LOWER_NONE, LOWER_ABSENT, words); return;
    case LOWER_IN_DESCRIPTORS: load_handle(t, p, words); return;
    default: break;
    }
    lower_find_leaves(t, p);
    for (uint32_t i = 0; i < t->leaves.count; i++) {
        const lower_leaf *leaf = &t->leaves.data[i];
        lower_src value = load_leaf(t, p, leaf);
        value = leaf->bits == 1 ? lower_opi(t->b, LOWER_INE, value, 0)
                                : lower_convert(t->b, LOWER_U2U, leaf->bits, value);
        for (unsigned lane = 0; lane < leaf->count; lane++)
            words[leaf->first + lane * leaf->step] = lower_lane(value, lane);
    }
}

void lower_store(lower_translator *t, const lower_pointer *p, const lower_src *words)
{
    refuse_texel(t, p);
    if (p->variable && p->variable->home == LOWER_IN_SLOTS) {
        lower_store_slots(t, p, words);
        return;
    }
    if (p->variable && p->variable->home == LOWER_IN_MEMORY && p->variable->space == LOWER_CONSTANT)
        return; /* the table holds this value already */
    if (p->variable && (p->variable->home != LOWER_IN_MEMORY || is_uniform(p)))
        lower_refuse(t, "a store to read-only memory");
    lower_find_leaves(t, p);
    for (uint32_t i = 0; i < t->leaves.count; i++) {
        const lower_leaf *leaf = &t->leaves.data[i];
        lower_src value = lower_pick(t->b, words + leaf->first, leaf->count, leaf->step);
        if (value.def->op == LOWER_UNDEF)
            continue;
        value = leaf->bits == 1
                    ? lower_bool_to_int(t->b, value)
                    : lower_convert(t->b, LOWER_U2U, UTIL_MAX(leaf->memory_bits, 16), value);
        lower_inst *store = new_access(t, LOWER_STORE, p, leaf);
        store->src[LOWER_MEM_DATA] = value;
        lower_emit_access(t->b, store);
    }
}

static void array_length(lower_translator *t)
{
    lower_builder *b = t->b;
    const lower_pointer *p = lower_pointer_of(t, lower_ir_arg(t, 0));
    uint32_t member = ir_lits(t->inst)[0];
    bool is_buffer = p->variable && p->variable->space == LOWER_BUFFER &&
                     p->type->op == OP_TypeStruct && member < p->type->count;
    const uint32_t *offset = NULL, *stride = NULL;
    if (is_buffer) {
        offset = ir_member_decoration(t->m, p->type, member, SPV_Decoration_Offset);
        stride = ir_decoration(t->m, ir_member_type(t->m, p->type, member)->def,
                               SPV_Decoration_ArrayStride);
    }
    if (p->origin.def)
        lower_refuse(t, "the length of an array through a variable pointer");
    if (!offset || !stride)
        lower_refuse(t, "the length of an array outside a storage buffer");
    if (t->options->sizes_in_words && (*offset | *stride) % 4)
        lower_refuse(t, "the length of an array of 8- or 16-bit data that may end within a word");
    lower_inst *query = lower_inst_new(b, LOWER_BUFFER_SIZE, 32, 1);
    query->mem.bits = 32;
    lower_address(t, p, 0, query);
    lower_src size = lower_opi(b, LOWER_UMAX, lower_emit_access(b, query), *offset);
    size = lower_opi(b, LOWER_ISUB, size, *offset);
    lower_set_result(t, lower_udiv(b, size, lower_int(b, 32, *stride), false));
}

static uint32_t constant_arg(const lower_translator *t, unsigned index)
{
    uint64_t value;
    if (!ir_const_scalar(lower_ir_arg(t, index), &value))
        lower_refuse(t, "scopes and semantics that are not constants");
    return (uint32_t)value;
}

static void emit_barrier(lower_translator *t, bool waits, uint32_t scope, uint32_t semantics)
{
    if (scope == SPV_Scope_Invocation)
        semantics = 0;
    lower_inst *inst = lower_inst_new(t->b, LOWER_BARRIER, 0, 0);
    inst->barrier = (lower_barrier){waits, semantics & SPV_MemorySemantics_WorkgroupMemory,
                                    semantics & SPV_MemorySemantics_UniformMemory,
                                    semantics & SPV_MemorySemantics_ImageMemory};
    if (waits || inst->barrier.shared || inst->barrier.buffers || inst->barrier.images)
        lower_emit(t->b, inst);
}

static lower_atomic atomic_of(spv_op op)
{
    switch (op) {
    case OP_AtomicStore:
    case OP_AtomicExchange: return LOWER_ATOMIC_EXCHANGE;
    case OP_AtomicCompareExchange:
    case OP_AtomicCompareExchangeWeak: return LOWER_ATOMIC_COMPARE_EXCHANGE;
    case OP_AtomicSMin: return LOWER_ATOMIC_IMIN;
    case OP_AtomicSMax: return LOWER_ATOMIC_IMAX;
    case OP_AtomicUMin: return LOWER_ATOMIC_UMIN;
    case OP_AtomicUMax: return LOWER_ATOMIC_UMAX;
    case OP_AtomicAnd: return LOWER_ATOMIC_AND;
    case OP_AtomicOr: return LOWER_ATOMIC_OR;
    case OP_AtomicXor: return LOWER_ATOMIC_XOR;
    default: return LOWER_ATOMIC_ADD;
    }
}

static lower_wide atomic_operand(lower_translator *t, spv_op op)
{
    switch (op) {
    case OP_AtomicLoad: return lower_wide_constant(t->b, 0);
    case OP_AtomicIIncrement: return lower_wide_constant(t->b, 1);
    case OP_AtomicIDecrement: return lower_wide_constant(t->b, UINT64_MAX);
    case OP_AtomicISub:
        return lower_wide_binary(t, OP_ISub, lower_wide_constant(t->b, 0),
                                 lower_wide_value(t, lower_ir_arg(t, 3), false));
    default:
        return lower_wide_value(
            t, lower_ir_arg(t, atomic_of(op) == LOWER_ATOMIC_COMPARE_EXCHANGE ? 4 : 3), false);
    }
}

static lower_src first_words(lower_builder *b, lower_wide x, unsigned count)
{
    return lower_gather(b, count, (lower_src[]){x.low, x.high});
}

static lower_src emit_atomic(lower_translator *t, const lower_pointer *p, spv_op op)
{
    lower_atomic atomic = atomic_of(op);
    uint8_t words = p->type->bits / 32;
    lower_src data = first_words(t->b, atomic_operand(t, op), words), compare = LOWER_ABSENT;
    if (atomic == LOWER_ATOMIC_COMPARE_EXCHANGE)
        compare = first_words(t->b, lower_wide_value(t, lower_ir_arg(t, 5), false), words);
    if (p->texel) {
        lower_inst *inst = lower_texel_atomic(t, p->texel);
        inst->tex.atomic = atomic;
        inst->src[LOWER_TEX_DATA] = data;
        inst->src[LOWER_TEX_COMPARE] = compare;
        return lower_emit(t->b, inst);
    }
    if (p->variable && p->variable->space != LOWER_BUFFER && p->variable->space != LOWER_SHARED)
        lower_refuse(t, "atomics outside buffers, images and shared memory");
    lower_op kind = op == OP_AtomicLoad    ? LOWER_LOAD
                    : op == OP_AtomicStore ? LOWER_STORE
                                           : LOWER_ATOMIC;
    lower_inst *inst = new_access(
        t, kind, p, &(lower_leaf){.offset = p->offset, .count = words, .memory_bits = 32});
    inst->flags = (inst->flags & ~LOWER_READ_ONLY) | LOWER_VOLATILE;
    if (kind != LOWER_LOAD)
        inst->src[LOWER_MEM_DATA] = data;
    if (kind == LOWER_ATOMIC) {
        inst->mem.atomic = atomic;
        inst->src[LOWER_MEM_COMPARE] = compare;
    }
    return lower_emit_access(t->b, inst);
}

static void translate_atomic(lower_translator *t, spv_op op)
{
    const uint32_t both =
        SPV_MemorySemantics_AcquireRelease | SPV_MemorySemantics_SequentiallyConsistent;
    const lower_pointer *p = lower_pointer_of(t, lower_ir_arg(t, 0));
    uint32_t scope = constant_arg(t, 1), semantics = constant_arg(t, 2);
    bool is_wide = p->type->bits == 64 && t->options->has_wide_atomics;
    if (p->type->bits != 32 && (!is_wide || p->texel))
        lower_refuse(t, is_wide ? "atomics on 64-bit texels" : "atomics of other than 32 bits");
    if (semantics & (SPV_MemorySemantics_Release | both))
        emit_barrier(t, false, scope, semantics);
    lower_src result = emit_atomic(t, p, op);
    if (semantics & (SPV_MemorySemantics_Acquire | both))
        emit_barrier(t, false, scope, semantics);
    if (t->inst->type && is_wide)
        lower_set_wide_result(t, (lower_wide){lower_lane(result, 0), lower_lane(result, 1)});
    else if (t->inst->type)
        lower_set_result(t, result);
}

static void interpolate(lower_translator *t, lower_sampling sampling)
{
    const lower_pointer *p = lower_pointer_of(t, lower_ir_arg(t, 0));
    if (!p->variable || p->variable->home != LOWER_IN_INPUTS)
        lower_refuse(t, "interpolating what is not an input");
    lower_src at = sampling == LOWER_AT_CENTROID ? LOWER_ABSENT : lower_arg32(t, 1, false);
    lower_load_input(t, p, sampling, at, lower_new_result(t));
}

bool lower_translate_memory(lower_translator *t)
{
    const ir_inst *inst = t->inst;
    if (inst->op >= OP_AtomicLoad && inst->op <= OP_AtomicXor) {
        translate_atomic(t, inst->op);
        return true;
    }
    if ((inst->op == LOWER_OP_PIN || inst->op == LOWER_OP_BUFFER_OF) &&
        inst->ref < t->first_own_ref)
        return false;
    switch (inst->op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_PtrAccessChain:
    case OP_InBoundsPtrAccessChain: lower_translate_access_chain(t); break;
    case LOWER_OP_PIN: lower_translate_pin(t); break;
    case LOWER_OP_BUFFER_OF:
        lower_set_result(t, lower_pointer_of(t, lower_ir_arg(t, 0))->origin);
        break;
    case OP_PtrEqual:
    case OP_PtrNotEqual:
    case OP_PtrDiff: lower_compare_pointers(t); break;
    case OP_Load:
        lower_load(t, lower_pointer_of(t, lower_ir_arg(t, 0)), lower_new_result(t));
        break;
    case OP_Store:
        lower_store(t, lower_pointer_of(t, lower_ir_arg(t, 0)), lower_words(t, lower_ir_arg(t, 1)));
        break;
    case OP_CopyMemory: {
        const lower_pointer *from = lower_pointer_of(t, lower_ir_arg(t, 1));
        lower_src *words = UTIL_NEW_RAW(t->b->scratch, lower_src, lower_count_words(t, from->type));
        lower_load(t, from, words);
        lower_store(t, lower_pointer_of(t, lower_ir_arg(t, 0)), words);
        break;
    }
    case OP_ImageTexelPointer: {
        lower_pointer *p = t->values[inst->ref].pointer = UTIL_NEW(t->b->scratch, lower_pointer, 1);
        p->type = inst->type->element;
        p->texel = inst;
        break;
    }
    case OP_ArrayLength: array_length(t); break;
    case OP_GlslInterpolateAtCentroid: interpolate(t, LOWER_AT_CENTROID); break;
    case OP_GlslInterpolateAtSample: interpolate(t, LOWER_AT_SAMPLE); break;
    case OP_GlslInterpolateAtOffset: interpolate(t, LOWER_AT_OFFSET); break;
    case OP_MemoryBarrier: emit_barrier(t, false, constant_arg(t, 0), constant_arg(t, 1)); break;
    case OP_ControlBarrier:
        emit_barrier(t, constant_arg(t, 0) == SPV_Scope_Workgroup, constant_arg(t, 1),
                     constant_arg(t, 2));
        break;
    default: return false;
    }
    return true;
}
