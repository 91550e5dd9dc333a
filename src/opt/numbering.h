/* Value numbering: a hash table of what a sweep has built so far. */
#ifndef HONE_OPT_NUMBERING_H
#define HONE_OPT_NUMBERING_H

#include "opt/builder.h"

typedef struct opt_number {
    ir_ref ref;
    uint32_t hash; /* of equal instructions, it is the same only if `when` is */
    uint32_t next; /* in its bucket, plus 1 */
} opt_number;

/* Most values are new. A bucket's filter tells so by a branch that is easy to predict, which one on
 * whether the bucket is empty would not be. */
typedef struct opt_bucket {
    uint32_t first;  /* plus 1 */
    uint32_t filter; /* two bits for each hash */
} opt_bucket;

struct opt_numbering {
    opt_number *entries;
    opt_bucket *buckets;
    uint32_t count, capacity, mask;
};

void opt_numbering_init(opt_numbering *table, util_arena *arena, uint32_t expected);
/* The rest of opt_number_value, for when the filter cannot tell or the table is full. */
ir_inst *opt_search_numbers(opt_builder *b, ir_inst *inst, uint32_t hash);

static inline uint32_t opt_filter_bits(uint32_t hash)
{
    return 1u << (hash >> 27) | 1u << (hash >> 22 & 31);
}

static inline bool opt_may_have_number(const opt_numbering *table, uint32_t hash)
{
    return !(opt_filter_bits(hash) & ~table->buckets[hash & table->mask].filter);
}

/* There must be room. */
static inline void opt_add_number(opt_numbering *table, ir_ref ref, uint32_t hash)
{
    opt_bucket *bucket = &table->buckets[hash & table->mask];
    uint32_t count = table->count;
    table->entries[count] = (opt_number){ref, hash, bucket->first};
    *bucket = (opt_bucket){count + 1, bucket->filter | opt_filter_bits(hash)};
    table->count = count + 1;
}

/* An equal instruction that dominates the builder's block, or else NULL, and `inst` is recorded.
 * Operands must be current. `when` must be equal too: it stands for whatever else the result
 * depends on, such as the state of memory. */
static UTIL_ALWAYS_INLINE ir_inst *opt_number_value(opt_builder *b, ir_inst *inst, uint32_t when)
{
    unsigned count = (unsigned)inst->num_args + inst->num_lits;
    uint64_t wide = inst->op;
    if (!UTIL_UNLIKELY(!count)) {
        /* The first two in either order, as the operation may commute. */
        uint32_t first = inst->words[0], second = inst->words[count > 1];
        uint32_t last = inst->words[count - 1] & -(uint32_t)(count > 2);
        wide = util_hash(util_hash(wide << 40 | (uint64_t)(first ^ second) << 5, first + second),
                         last);
    }
    for (unsigned i = 3; i < count; i++)
        wide = util_hash(wide, inst->words[i - 1]);
    uint32_t hash = (uint32_t)(wide >> 32) + when * 0x9e3779b9u;
    opt_numbering *table = b->numbering;
    if (opt_may_have_number(table, hash) | (table->count == table->capacity))
        return opt_search_numbers(b, inst, hash);
    opt_add_number(table, inst->ref, hash);
    return NULL;
}

/* Records that a condition has this value in all that the builder's block dominates. */
void opt_assume(opt_builder *b, ir_inst *condition, bool value);
/* Whether a scalar condition is constant, or decided by a branch that leads here. */
bool opt_known_condition(opt_builder *b, ir_inst *condition, bool *value);

#endif
