/* Walks an instruction's operands by the grammar. The reader uses it to part one stream of words
 * into ids and literals, and the writer to weave them back. */
#ifndef HONE_SPIRV_OPERANDS_H
#define HONE_SPIRV_OPERANDS_H

#include "grammar/grammar.h"

typedef struct spv_source {
    const uint32_t *at, *end;
} spv_source;

typedef enum spv_walk_result {
    SPV_WALK_OK,
    SPV_WALK_TOO_SHORT,
    SPV_WALK_TOO_LONG,
    SPV_WALK_UNKNOWN /* see unknown_kind and unknown_value */
} spv_walk_result;

/* `kind` is a SPV_KIND_. A mask comes whole, and then the parameters of its bits. */
typedef void (*spv_operand_fn)(void *user, unsigned kind, const uint32_t *at, unsigned count);

/* The two sources may be one, and so may the two sinks. Without sinks, `visit` gets the words. */
typedef struct spv_walk {
    spv_source *ids, *lits;
    uint32_t **ids_out, **lits_out;
    spv_operand_fn visit;
    void *user;
    unsigned case_words; /* in each literal of an OpSwitch */
    unsigned unknown_kind;
    uint32_t unknown_value;
} spv_walk;

static inline bool spv_ends_string(uint32_t word)
{
    return (word - 0x01010101u) & ~word & 0x80808080u;
}

spv_walk_result spv_walk_operands(spv_walk *walk, spv_op op);
/* Visits the operands after the result, in an instruction that was read without fault. */
void spv_visit_operands(const uint32_t *inst, unsigned case_words, spv_operand_fn visit,
                        void *user);

#endif
