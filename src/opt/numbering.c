#include "opt/numbering.h"

static void allocate(opt_numbering *table, util_arena *arena, uint32_t wanted)
{
    uint32_t size = 64;
    while (size < wanted)
        size *= 2;
    table->entries = UTIL_NEW(arena, opt_number, size);
    table->mask = size - 1;
}

void opt_numbering_init(opt_numbering *table, util_arena *arena, uint32_t expected)
{
    table->count = 0;
    allocate(table, arena, expected * 2);
}

/* Only the first place that a hash names is near those of its neighbours. Scattering the others
 * keeps the many users of one value from piling up. */
static inline uint32_t stride_of(uint32_t hash)
{
    return (uint32_t)(util_hash(0, hash) >> 32) | 1;
}

static void grow(opt_numbering *table, util_arena *arena)
{
    opt_numbering old = *table;
    allocate(table, arena, (old.mask + 1) * 4);
    for (uint32_t i = 0; i <= old.mask; i++) {
        if (!old.entries[i].ref)
            continue;
        uint32_t at = old.entries[i].hash;
        while (table->entries[at & table->mask].ref)
            at += stride_of(old.entries[i].hash);
        table->entries[at & table->mask] = old.entries[i];
    }
}

/* The low bits follow the newest operand, so a sweep works its way along the table and a large
 * function's stays in the cache. */
static inline uint32_t hash_of(const ir_inst *inst, uint32_t when)
{
    unsigned count = (unsigned)inst->num_args + inst->num_lits;
    uint32_t first = count ? inst->words[0] : 0, second = count ? inst->words[count > 1] : 0;
    uint32_t newest = UTIL_MAX(first, second);
    /* The first two in either order, as the operation may commute. */
    uint64_t hash = util_hash((uint64_t)inst->op << 40 | (uint64_t)newest << 5, first + second);
    for (unsigned i = 2; i < count; i++)
        hash = util_hash(hash, inst->words[i]);
    return newest * 3 + ((uint32_t)(hash >> 32) & 0xfff000ffu) + when * 0x9e300003u;
}

/* A merged value is as strict as the stricter of the two. That must not happen to an invariant
 * output's in one shader and not in the next, and it is not known yet which values those are. */
static bool computes_the_same(const ir_module *m, const ir_inst *a, const ir_inst *b)
{
    uint32_t must_agree = IR_FAST_MATH | IR_DENIED |
                          (m->forbids & SPV_FORBIDS_VARIANCE ? IR_RELAXED | IR_NO_CONTRACTION : 0);
    if (a->op != b->op || a->type != b->type || a->num_args != b->num_args ||
        a->num_lits != b->num_lits || ((a->flags ^ b->flags) & must_agree) ||
        (a->op == OP_Phi && a->block != b->block))
        return false;
    if (spv_is(a->op, SPV_COMMUTATIVE) && a->words[0] == b->words[1] && a->words[1] == b->words[0])
        return true;
    for (unsigned i = 0, n = (unsigned)a->num_args + a->num_lits; i < n; i++) {
        if (a->words[i] != b->words[i])
            return false;
    }
    return true;
}

/* The entry of an equal instruction, or the empty one where it belongs. */
static inline opt_number *find(const opt_builder *b, const ir_inst *inst, uint32_t hash)
{
    const opt_numbering *table = b->numbering;
    for (uint32_t at = hash;; at += stride_of(hash)) {
        opt_number *entry = &table->entries[at & table->mask];
        if (!entry->ref ||
            (entry->hash == hash && computes_the_same(b->m, b->m->defs[entry->ref], inst)))
            return entry;
    }
}

static inline void record(opt_builder *b, opt_number *entry, opt_number number)
{
    opt_numbering *table = b->numbering;
    table->count += !entry->ref;
    *entry = number;
    if (UTIL_UNLIKELY(table->count * 3 > table->mask * 2))
        grow(table, b->m->scratch);
}

ir_inst *opt_number_value(opt_builder *b, ir_inst *inst, uint32_t when)
{
    uint32_t hash = hash_of(inst, when);
    opt_number *entry = find(b, inst, hash);
    ir_inst *known = entry->ref ? b->m->defs[entry->ref] : NULL;
    if (known && ir_dominates(known->block, b->block) && opt_permit(b->opt, OPT_NUMBERING)) {
        const uint32_t liberties = IR_RELAXED | IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP;
        const uint32_t duties = IR_NON_UNIFORM | IR_NO_CONTRACTION | IR_EXACT | IR_KEEPS_NAN;
        known->flags = (known->flags & (inst->flags | ~liberties)) | (inst->flags & duties);
        return known;
    }
    record(b, entry, (opt_number){inst->ref, hash});
    return NULL;
}

/* A fact is an entry whose `ref` is the label of the block from which it holds. No two conditions
 * and values have one hash. */
static opt_number *find_fact(const opt_builder *b, const ir_inst *condition, bool value,
                             opt_number *fact)
{
    const opt_numbering *table = b->numbering;
    *fact = (opt_number){b->block->label->ref, (condition->ref * 2 + value) * 0x9e3779b9u};
    for (uint32_t at = fact->hash;; at += stride_of(fact->hash)) {
        opt_number *entry = &table->entries[at & table->mask];
        if (!entry->ref || (entry->hash == fact->hash && b->m->defs[entry->ref]->op == OP_Label))
            return entry;
    }
}

void opt_assume(opt_builder *b, ir_inst *condition, bool value)
{
    opt_number fact;
    opt_number *entry = find_fact(b, condition, value, &fact);
    if (!entry->ref || !ir_dominates(b->m->defs[entry->ref]->block, b->block))
        record(b, entry, fact);
}

bool opt_known_condition(opt_builder *b, ir_inst *condition, bool *value)
{
    uint64_t bits;
    if (ir_const_scalar(condition, &bits)) {
        *value = bits;
        return true;
    }
    bool is_inverted = condition->op == OP_LogicalNot;
    if (is_inverted)
        condition = ir_arg(b->m, condition, 0);
    for (int guess = 0; guess <= 1; guess++) {
        opt_number fact;
        const opt_number *entry = find_fact(b, condition, guess, &fact);
        if (entry->ref && ir_dominates(b->m->defs[entry->ref]->block, b->block)) {
            *value = guess != is_inverted;
            return true;
        }
    }
    return false;
}
