/* Removes OpenCL.DebugInfo.100, which DXC writes for -fspv-debug=rich. Its operands mix ids and
 * literals, so the reader cannot take a module that has it; but code never depends on it. */
#include "api/context.h"

#define SET_NAME "OpenCL.DebugInfo.100"

enum {
    HEADER_WORDS = 5,
    IMPORT_WORDS = 2 + (sizeof SET_NAME + 3) / 4,
    EXT_INST_WORDS = 5
};

static bool is_op(const uint32_t *inst, spv_op op, uint32_t min_words)
{
    return (*inst & 0xffff) == spv_ops[op].code && *inst >> 16 >= min_words;
}

/* 0 at the end, and at an instruction that is cut off, which is left for the reader to report. */
static size_t length_at(spv_words words, size_t at)
{
    size_t length = at < words.count ? words.data[at] >> 16 : 0;
    return length <= words.count - at ? length : 0;
}

static bool imports_set(const uint32_t *inst)
{
    return is_op(inst, OP_ExtInstImport, IMPORT_WORDS) &&
           !memcmp(inst + 2, SET_NAME, sizeof SET_NAME);
}

static bool has_set(spv_words words)
{
    for (size_t at = HEADER_WORDS, length; (length = length_at(words, at)); at += length) {
        if (imports_set(words.data + at))
            return true;
        if (is_op(words.data + at, OP_MemoryModel, 1))
            break;
    }
    return false;
}

/* The id whose removal takes the instruction with it, or 0. */
static uint32_t owner_of(const uint32_t *inst)
{
    if (is_op(inst, OP_ExtInstImport, 2) || is_op(inst, OP_Name, 2))
        return inst[1];
    bool is_extended = is_op(inst, OP_ExtInst, EXT_INST_WORDS) ||
                       is_op(inst, OP_ExtInstWithForwardRefsKHR, EXT_INST_WORDS);
    return is_extended ? inst[2] : 0;
}

static uint64_t *find_removed_ids(util_arena *arena, spv_words words)
{
    uint32_t bound = words.data[3];
    uint64_t *removed = util_bitset_new(arena, bound);
    for (size_t at = HEADER_WORDS, length; (length = length_at(words, at)); at += length) {
        const uint32_t *inst = words.data + at;
        uint32_t id = owner_of(inst);
        if (!id || id >= bound || is_op(inst, OP_Name, 1))
            continue;
        if (is_op(inst, OP_ExtInstImport, 1) ? imports_set(inst)
                                             : inst[3] < bound && util_bit_test(removed, inst[3]))
            util_bit_set(removed, id);
    }
    return removed;
}

spv_words api_without_opencl_debug(util_arena *arena, spv_words words, uint32_t max_id_bound)
{
    uint32_t bound = words.data[3];
    if (bound > (max_id_bound ? max_id_bound : SPV_DEFAULT_MAX_ID_BOUND) || !has_set(words))
        return words;
    const uint64_t *removed = find_removed_ids(arena, words);
    uint32_t *kept = UTIL_NEW_RAW(arena, uint32_t, words.count);
    size_t count = 0;
    for (size_t at = 0, length; at < words.count; at += length) {
        length = at ? length_at(words, at) : HEADER_WORDS;
        uint32_t id = at && length ? owner_of(words.data + at) : 0;
        length = length ? length : words.count - at;
        if (id && id < bound && util_bit_test(removed, id))
            continue;
        memcpy(kept + count, words.data + at, length * sizeof *kept);
        count += length;
    }
    return (spv_words){kept, count};
}
