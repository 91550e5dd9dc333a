/* The SPIR-V grammar: which words of an instruction are ids, and what each opcode may do.
 *
 * One dense opcode space holds the core (OP_FAdd) and GLSL.std.450 (OP_GlslSqrt). Enumerants are
 * SPV_Kind_Name, as in SPV_StorageClass_Uniform. */
#ifndef HONE_GRAMMAR_GRAMMAR_H
#define HONE_GRAMMAR_GRAMMAR_H

#include "grammar/grammar_generated.h"

#include <stdbool.h>
#include <stdint.h>

#define SPV_MAGIC 0x07230203u
#define SPV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)
#define SPV_MAX_WORDS 0xffffu
#define SPV_UNDEFINED_LANE 0xffffffffu

/* An entry of spv_operand_lists is a SPV_KIND_ with these bits. Zero ends a list. */
enum {
    SPV_KIND_MASK = 0xff,
    SPV_OPTIONAL = 0x100,
    SPV_REPEATED = 0x200
};

/* What follows an opcode's leading ids. */
enum {
    SPV_TAIL_NONE,
    SPV_TAIL_IDS,
    SPV_TAIL_WORDS,
    SPV_TAIL_MIXED
};

typedef struct spv_op_info {
    uint32_t name;     /* offset in spv_names */
    uint16_t code;     /* the opcode, or the number within GLSL.std.450 */
    uint16_t operands; /* offset in spv_operand_lists; without the result and its type */
    bool has_type, has_result;
    uint8_t leading_ids;
    uint8_t tail;
    bool tail_is_optional;
} spv_op_info;

typedef struct spv_enum {
    uint32_t name;
    uint16_t first, count; /* in spv_enumerants, by value */
    bool is_mask;
} spv_enum;

typedef struct spv_enumerant {
    uint32_t value;
    uint32_t name;
    uint16_t parameters;
} spv_enumerant;

extern const char spv_names[];
extern const uint16_t spv_operand_lists[];
extern const spv_op_info spv_ops[OP_COUNT];
extern const uint16_t spv_op_of_opcode[SPV_OPCODE_BOUND]; /* OP_Nop where there is none */
extern const spv_enum spv_enums[];                        /* from SPV_KIND_FIRST_ENUM on */
extern const spv_enumerant spv_enumerants[];

static inline const char *spv_op_name(spv_op op)
{
    return spv_names + spv_ops[op].name;
}

static inline bool spv_is_glsl(spv_op op)
{
    return op >= OP_GlslRound;
}

/* NULL if the grammar lacks the value. */
const spv_enumerant *spv_find_enumerant(unsigned kind, uint32_t value);
/* Such as "Uniform" for (SPV_KIND_StorageClass, 2), or "unknown". */
const char *spv_enumerant_name(unsigned kind, uint32_t value);

/* Each trait is a promise, so an opcode that the table lacks gets the most cautious treatment: it
 * stays where it is, and may read and write all memory. */
enum {
    SPV_REMOVABLE = 1 << 0,    /* has no effect but its result */
    SPV_PURE = 1 << 1,         /* the result depends on the operands alone */
    SPV_SPECULATABLE = 1 << 2, /* may run where the program would not have run it */
    SPV_CONVERGENT = 1 << 3,   /* also depends on which invocations run it together */
    SPV_BLOCK_LOCAL = 1 << 4,  /* must be in the block of its use */
    SPV_KEEPS_MEMORY = 1 << 5, /* writes no memory that a load could see */
    SPV_LANEWISE = 1 << 6,     /* lane i of the result comes from lane i of each vector operand */
    SPV_COMMUTATIVE = 1 << 7,  /* in its first two operands */
    SPV_TERMINATOR = 1 << 8,
    SPV_TYPE = 1 << 9,
    SPV_CONSTANT = 1 << 10, /* a value that is known now */
    SPV_SPEC_CONSTANT = 1 << 11,
    SPV_DEBUG = 1 << 12 /* describes the code and must never change it */
};

extern const uint16_t spv_traits[OP_COUNT];

static inline bool spv_is(spv_op op, unsigned traits)
{
    return (spv_traits[op] & traits) != 0;
}

#endif
