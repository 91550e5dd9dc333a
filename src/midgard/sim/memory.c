/* The load/store pipe. */
#include "midgard/sim/simulator.h"

#include "util/half.h"

static sim_register argument(const simulator *sim, const sim_thread *thread, unsigned reg)
{
    static const uint32_t builtins[] = {[MIDGARD_ARG_LOCAL_ID] = SPV_BuiltIn_LocalInvocationId,
                                        [MIDGARD_ARG_GROUP_ID] = SPV_BuiltIn_WorkgroupId,
                                        [MIDGARD_ARG_GLOBAL_ID] = SPV_BuiltIn_GlobalInvocationId};
    sim_register value = {{0}};
    if (reg < 2)
        return thread->reg[MIDGARD_R_LOAD_STORE + reg];
    if (reg == MIDGARD_ARG_STORAGE)
        return (sim_register){{0, SIM_SCRATCH_BASE, 0, SIM_SHARED_BASE}};
    if (reg < MIDGARD_ARG_STORAGE || reg > MIDGARD_ARG_ZERO)
        midgard_sim_stop(sim, thread, INTERP_STOP_UNSUPPORTED, "the stack pointer");
    for (unsigned i = 0; i < 3 && reg != MIDGARD_ARG_ZERO; i++)
        value.word[i] = interp_builtin(sim->run, thread->invocation, builtins[reg], i);
    return value;
}

static uint64_t scalar(const simulator *sim, const sim_thread *thread, unsigned reg, unsigned lane,
                       bool wide)
{
    sim_register value = argument(sim, thread, reg);
    if (wide && lane % 2)
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT, "a 64-bit argument is not in xy or zw");
    return value.word[lane] | (wide ? (uint64_t)value.word[lane + 1] << 32 : 0);
}

static uint64_t address_of(const simulator *sim, const sim_thread *thread, const midgard_ldst *word)
{
    uint64_t index = 0;
    if (word->op != MIDGARD_ATOMIC_CMPXCHG)
        index = scalar(sim, thread, word->index_reg, word->index_lane,
                       word->format == MIDGARD_INDEX_U64);
    if (word->format == MIDGARD_INDEX_S32)
        index = (uint64_t)util_sign_extend(index, 32);
    return scalar(sim, thread, word->arg_reg, word->arg_lane, word->wide) + (index << word->shift) +
           (uint64_t)(int64_t)word->offset;
}

static uint32_t region_of(uint64_t address)
{
    return (uint32_t)((address + ((uint64_t)1 << 47)) >> 48) << 16;
}

static bool is_own_memory(uint64_t address)
{
    return region_of(address) == SIM_SCRATCH_BASE || region_of(address) == SIM_SHARED_BASE;
}

/* NULL if a helper goes astray, as it may with the undefined result of an atomic. */
static uint8_t *own_memory(const simulator *sim, const sim_thread *thread, uint64_t address,
                           unsigned size)
{
    bool is_shared = region_of(address) == SIM_SHARED_BASE;
    uint64_t offset = address - ((uint64_t)region_of(address) << 32);
    uint64_t limit = is_shared ? sim->manifest->shared_bytes : sim->manifest->scratch_bytes;
    if (offset <= limit && offset + size <= limit)
        return (is_shared ? sim->shared : thread->scratch) + offset;
    if (!thread->is_helper)
        midgard_sim_stop(sim, thread, INTERP_STOP_ASTRAY,
                         "an access beyond shared or scratch memory");
    return NULL;
}

static uint32_t constant_word(const midgard_manifest *manifest, uint32_t byte)
{
    return byte / 4 < manifest->constants.count ? manifest->constants.data[byte / 4] : 0;
}

static uint32_t load(const simulator *sim, const sim_thread *thread, uint64_t address,
                     unsigned size)
{
    if (region_of(address) == SIM_CONSTANTS_BASE)
        return constant_word(sim->manifest, (uint32_t)address);
    if (!is_own_memory(address))
        return (uint32_t)interp_load(sim->run, address, size);
    const uint8_t *bytes = own_memory(sim, thread, address, size);
    uint32_t value = 0;
    for (unsigned i = 0; bytes && i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

/* The hardware would carry the write out (midgard_compile.c). */
static void check_writer(const simulator *sim, const sim_thread *thread)
{
    if (thread->is_helper)
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT, "a helper pixel writes memory");
}

static void store(const simulator *sim, const sim_thread *thread, uint64_t address, unsigned size,
                  uint32_t value)
{
    if (!is_own_memory(address)) {
        check_writer(sim, thread);
        interp_store(sim->run, address, size, value & util_mask(8 * size));
        return;
    }
    uint8_t *bytes = own_memory(sim, thread, address, size);
    for (unsigned i = 0; bytes && i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

uint32_t midgard_sim_uniform_word(const simulator *sim, const sim_thread *thread, uint32_t buffer,
                                  uint32_t byte)
{
    const midgard_manifest *manifest = sim->manifest;
    const midgard_entry *entry = midgard_sim_entry(sim, thread, &manifest->uniform_buffers, buffer);
    if (byte >= MIDGARD_UNIFORM_BUFFER_SIZE)
        return 0; /* no descriptor reaches that far */
    switch (entry->kind) {
    case MIDGARD_BUFFER_SYSTEM:
        return midgard_sim_system_value(
            sim, thread, midgard_sim_entry(sim, thread, &manifest->system_values, byte / 16),
            byte % 16 / 4);
    case MIDGARD_BUFFER_CONSTANTS: return constant_word(manifest, byte);
    case MIDGARD_BUFFER_PUSH:
        return (uint32_t)interp_load(sim->run, INTERP_PUSH_CONSTANTS + byte, 4);
    default: return (uint32_t)interp_load(sim->run, midgard_sim_resource(sim, entry) + byte, 4);
    }
}

/* A load reads all its words, so they must all be in bounds, whichever reach a register. */
static sim_register load_words(const simulator *sim, const sim_thread *thread,
                               const midgard_ldst *word)
{
    const midgard_ldst_info *info = &midgard_ldst_ops[word->op];
    sim_register value = {{0}};
    uint64_t address = info->form == MIDGARD_FORM_ADDRESS ? address_of(sim, thread, word) : 0;
    if (is_own_memory(address))
        own_memory(sim, thread, address, info->bytes);
    for (unsigned i = 0; i < 4; i++) {
        unsigned at = midgard_swizzle_lane(word->swizzle, i);
        if (!(word->mask >> i & 1))
            continue;
        if (4 * at >= info->bytes)
            midgard_sim_stop(sim, thread, INTERP_STOP_FAULT,
                             "takes a word beyond those that are loaded");
        if (info->form == MIDGARD_FORM_ADDRESS) {
            value.word[at] = load(sim, thread, address + 4 * at, UTIL_MIN(info->bytes, 4));
            continue;
        }
        uint32_t index = (uint32_t)scalar(sim, thread, word->index_reg, word->index_lane, false);
        uint32_t byte =
            (index << word->shift) + (uint32_t)(word->offset >> MIDGARD_UNIFORM_SHIFT) + 4 * at;
        value.word[at] = midgard_sim_uniform_word(sim, thread, midgard_uniform_buffer(word), byte);
    }
    return value;
}

static void store_words(const simulator *sim, const sim_thread *thread, const midgard_ldst *word,
                        sim_register data)
{
    unsigned bytes = midgard_ldst_ops[word->op].bytes, part = UTIL_MAX(bytes / 4, 1);
    uint64_t address = address_of(sim, thread, word);
    for (unsigned i = 0, at = 0; at < bytes; i++, at += part) {
        if (word->mask >> i & 1)
            store(sim, thread, address + at, part, data.word[at / 4] >> 8 * (at % 4));
    }
}

static uint32_t run_atomic(const simulator *sim, const sim_thread *thread, const midgard_ldst *word)
{
    uint64_t address = address_of(sim, thread, word);
    uint32_t old = load(sim, thread, address, 4);
    uint32_t value = (uint32_t)scalar(sim, thread, word->swizzle >> 2, word->swizzle & 3, false);
    bool is_less = util_sign_extend(value, 32) < util_sign_extend(old, 32);
    switch (word->op) {
    case MIDGARD_ATOMIC_ADD: value += old; break;
    case MIDGARD_ATOMIC_AND: value &= old; break;
    case MIDGARD_ATOMIC_OR: value |= old; break;
    case MIDGARD_ATOMIC_XOR: value ^= old; break;
    case MIDGARD_ATOMIC_IMIN: value = is_less ? value : old; break;
    case MIDGARD_ATOMIC_IMAX: value = is_less ? old : value; break;
    case MIDGARD_ATOMIC_UMIN: value = UTIL_MIN(value, old); break;
    case MIDGARD_ATOMIC_UMAX: value = UTIL_MAX(value, old); break;
    case MIDGARD_ATOMIC_CMPXCHG:
        value = old == scalar(sim, thread, word->index_reg, word->index_lane, false) ? value : old;
        break;
    default: break;
    }
    store(sim, thread, address, 4, value);
    return old;
}

static interp_texel texel_of(const simulator *sim, const sim_thread *thread,
                             const midgard_ldst *word)
{
    uint32_t slot =
        (uint32_t)(word->offset >> MIDGARD_SLOT_SHIFT) - sim->manifest->attributes.count;
    uint64_t packed = scalar(sim, thread, word->arg_reg, word->arg_lane, word->wide);
    interp_texel texel = {.image = midgard_sim_resource(
                              sim, midgard_sim_entry(sim, thread, &sim->manifest->images, slot))};
    for (unsigned axis = 0; axis < 3; axis++)
        texel.coord[axis] = (int32_t)(packed >> 16 * axis & 0xffff);
    /* The interpreter's images have no end, so further rows of a line are more of that line. */
    interp_image_info info = interp_image_query(sim->run, texel.image, 0);
    if (midgard_sim_image_axes(&info) == 1 && !info.arrayed)
        texel.coord[0] = (int32_t)packed;
    return texel;
}

static sim_register swizzled(sim_register value, unsigned swizzle)
{
    sim_register result;
    for (unsigned i = 0; i < 4; i++)
        result.word[i] = value.word[midgard_swizzle_lane(swizzle, i)];
    return result;
}

/* How a cube map coordinate is packed is not known, so here it is a number in a table. */
static sim_register run_on_register(simulator *sim, const sim_thread *thread,
                                    const midgard_ldst *word)
{
    sim_register value = swizzled(argument(sim, thread, word->arg_reg), word->swizzle);
    if (word->op == MIDGARD_CUBEMAP) {
        sim_direction direction;
        memcpy(direction.axis, value.word, sizeof direction.axis);
        UTIL_PUSH(interp_arena(sim->run), sim->directions, direction);
        return (sim_register){{sim->directions.count - 1, ~(sim->directions.count - 1)}};
    }
    float divisor = util_float_of(value.word[word->op % 4]);
    for (unsigned i = 0; i < 4 && word->op != MIDGARD_LDST_MOV; i++)
        value.word[i] = util_bits_of(util_float_of(value.word[i]) / divisor);
    return value;
}

static sim_register address_pair(uint64_t address)
{
    return (sim_register){{(uint32_t)address, (uint32_t)(address >> 32)}};
}

static sim_register run_load(simulator *sim, const sim_thread *thread, const midgard_ldst *word)
{
    sim_register value;
    switch (midgard_ldst_ops[word->op].form) {
    case MIDGARD_FORM_REGISTER: return run_on_register(sim, thread, word);
    case MIDGARD_FORM_ATOMIC: return swizzled((sim_register){{run_atomic(sim, thread, word)}}, 0);
    case MIDGARD_FORM_SLOT:
    case MIDGARD_FORM_SPECIAL: value = midgard_sim_load_slot(sim, thread, word); break;
    case MIDGARD_FORM_IMAGE: {
        interp_texel texel = texel_of(sim, thread, word);
        if (word->op == MIDGARD_LEA_IMAGE)
            value = address_pair(interp_texel_address(sim->run, &texel));
        else
            interp_image_read(sim->run, &texel, value.word);
        break;
    }
    default:
        value = word->op == MIDGARD_LEA ? address_pair(address_of(sim, thread, word))
                                        : load_words(sim, thread, word);
    }
    return swizzled(value, word->swizzle);
}

void midgard_sim_run_transfer(simulator *sim, sim_thread *thread, const midgard_ldst *word)
{
    const midgard_ldst_info *info = &midgard_ldst_ops[word->op];
    if (word->op == MIDGARD_LDST_NOP)
        return;
    bool is_typed = info->form == MIDGARD_FORM_SLOT ||
                    (info->form == MIDGARD_FORM_IMAGE && word->op != MIDGARD_LEA_IMAGE);
    if (is_typed && (word->index_reg != MIDGARD_ARG_ZERO ||
                     (word->op % 4 == MIDGARD_F16 && word->op != MIDGARD_LD_VARY + MIDGARD_F16)))
        midgard_sim_stop(sim, thread, INTERP_STOP_UNSUPPORTED,
                         "an indexed slot, or 16-bit attributes or images");
    if (!info->stores) {
        sim_register value = run_load(sim, thread, word);
        bool for_texture = (word->reg & ~1u) == MIDGARD_R_TEXTURE;
        sim_register *dest =
            for_texture ? &thread->texture_argument[word->reg % 2] : &thread->reg[word->reg];
        for (unsigned i = 0; i < 4; i++)
            dest->word[i] = word->mask >> i & 1 ? value.word[i] : dest->word[i];
        return;
    }
    sim_register data = swizzled(argument(sim, thread, word->reg), word->swizzle);
    if (info->form == MIDGARD_FORM_ADDRESS) {
        store_words(sim, thread, word, data);
    } else if (info->form == MIDGARD_FORM_SLOT) {
        midgard_sim_store_varying(sim, thread, (uint32_t)(word->offset >> MIDGARD_SLOT_SHIFT),
                                  data);
    } else {
        interp_texel texel = texel_of(sim, thread, word);
        check_writer(sim, thread);
        interp_image_write(sim->run, &texel, data.word);
    }
}
