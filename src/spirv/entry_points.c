#include "spirv/entry_points.h"

/* 0 at the first function, and at damaged words. */
static size_t length_of_declaration(spv_words words, size_t at)
{
    if (at >= words.count || spv_op_of_word(words.data[at]) == OP_Function)
        return 0;
    size_t length = words.data[at] >> 16;
    return length <= words.count - at ? length : 0;
}

spv_entry_points spv_list_entry_points(util_arena *arena, spv_words words)
{
    spv_entry_points all = {0};
    for (size_t at = SPV_HEADER_WORDS, length; (length = length_of_declaration(words, at)) != 0;
         at += length) {
        if (spv_op_of_word(words.data[at]) != OP_EntryPoint || length < 4)
            continue;
        const char *name = (const char *)&words.data[at + 3];
        name = util_copy_string(arena, name, (length - 3) * sizeof(uint32_t));
        UTIL_PUSH(arena, all, (spv_entry_point){name, words.data[at + 1], at});
    }
    return all;
}

spv_words spv_keep_entry_point(util_arena *arena, spv_words words, size_t word)
{
    uint32_t *kept = UTIL_NEW_RAW(arena, uint32_t, words.count);
    uint32_t function = words.data[word + 2];
    size_t at = SPV_HEADER_WORDS, count = SPV_HEADER_WORDS;
    memcpy(kept, words.data, count * sizeof *kept);
    for (size_t length; (length = length_of_declaration(words, at)) != 0; at += length) {
        spv_op op = spv_op_of_word(words.data[at]);
        bool is_mode = (op == OP_ExecutionMode || op == OP_ExecutionModeId) && length > 1;
        if (op == OP_EntryPoint ? at != word : is_mode && words.data[at + 1] != function)
            continue;
        memcpy(kept + count, words.data + at, length * sizeof *kept);
        count += length;
    }
    memcpy(kept + count, words.data + at, (words.count - at) * sizeof *kept);
    return (spv_words){kept, count + words.count - at};
}
