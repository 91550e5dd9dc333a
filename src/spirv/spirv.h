/* Between SPIR-V's words and the IR. Failures spring the arena's trap. */
#ifndef HONE_SPIRV_SPIRV_H
#define HONE_SPIRV_SPIRV_H

#include "ir/ir.h"

#define SPV_HEADER_WORDS 5
#define SPV_MAX_BYTES ((size_t)256 << 20)
#define SPV_DEFAULT_MAX_ID_BOUND 4194303u
#define SPV_MAX_NESTING 1023

typedef struct spv_read_options {
    uint32_t max_id_bound; /* 0 is the default */
    /* For measuring or writing back the module as it is, and not for passes: keeps duplicate types
     * and constants, unreachable blocks and the order of blocks, and leaves the CFG unanalyzed. */
    bool keep_duplicates;
    bool forwards_locals;                          /* for a module that promotion will see */
    bool is_verified;                              /* hone wrote these very words */
    bool allow_loose_types, allow_loaded_operands; /* see ir_module */
} spv_read_options;

typedef struct spv_words {
    const uint32_t *data;
    size_t count;
} spv_words;

/* Of an instruction's first word; OP_Nop if the grammar lacks it. */
static inline spv_op spv_op_of_word(uint32_t word)
{
    return (word & 0xffff) < SPV_OPCODE_BOUND ? (spv_op)spv_op_of_opcode[word & 0xffff] : OP_Nop;
}

/* Checks the header, and returns the words aligned and in the host's byte order. */
spv_words spv_load(util_arena *arena, const void *bytes, size_t size);

/* Returns a verified module, with its control flow analyzed. Malformed input fails with
 * HONE_ERROR_INPUT, and a module whose ids cannot be told from its literals with
 * HONE_ERROR_UNSUPPORTED. Messages start with the word offset. `options` may be NULL. */
ir_module *spv_read(util_arena *arena, util_arena *scratch, spv_words words,
                    const spv_read_options *options);

/* Numbers the ids densely. The words are in the module's arena. */
spv_words spv_write(ir_module *m);
/* `ids` is by ref, and all are below `id_bound`. Each 0 in it becomes an id from there on. */
spv_words spv_write_with_ids(ir_module *m, uint32_t *ids, uint32_t id_bound);

#endif
