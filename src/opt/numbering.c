#include "opt/numbering.h"

void opt_numbering_init(opt_numbering *table, util_arena *arena, uint32_t expected)
{
    uint32_t size = 32;
    while (size < expected / 2)
        size *= 2;
    uint32_t capacity = 2 * size + size / 2;
    *table = (opt_numbering){.entries = UTIL_NEW_RAW(arena, opt_number, capacity),
                             .buckets = UTIL_NEW(arena, opt_bucket, size),
                             .capacity = capacity,
                             .mask = size - 1};
}

static void add(opt_builder *b, ir_ref ref, uint32_t hash)
{
    opt_numbering *table = b->numbering, old = *table;
    if (old.count == old.capacity) {
        opt_numbering_init(table, b->m->scratch, 2 * old.count);
        for (uint32_t i = 0; i < old.count; i++)
            opt_add_number(table, old.entries[i].ref, old.entries[i].hash);
    }
    opt_add_number(table, ref, hash);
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

/* The entry of an equal instruction or, if `inst` is NULL, of a fact. */
static inline opt_number *find(const opt_builder *b, const ir_inst *inst, uint32_t hash)
{
    const opt_numbering *table = b->numbering;
    for (uint32_t at = table->buckets[hash & table->mask].first; at;) {
        opt_number *entry = &table->entries[at - 1];
        if (entry->hash == hash && (inst ? computes_the_same(b->m, b->m->defs[entry->ref], inst)
                                         : b->m->defs[entry->ref]->op == OP_Label))
            return entry;
        at = entry->next;
    }
    return NULL;
}

ir_inst *opt_search_numbers(opt_builder *b, ir_inst *inst, uint32_t hash)
{
    opt_number *entry = find(b, inst, hash);
    if (!entry) {
        add(b, inst->ref, hash);
        return NULL;
    }
    ir_inst *known = b->m->defs[entry->ref];
    if (!ir_dominates(known->block, b->block) || !opt_permit(b->opt, OPT_NUMBERING)) {
        entry->ref = inst->ref;
        return NULL;
    }
    const uint32_t liberties = IR_RELAXED | IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP;
    const uint32_t duties = IR_NON_UNIFORM | IR_NO_CONTRACTION | IR_EXACT | IR_KEEPS_NAN;
    known->flags = (known->flags & (inst->flags | ~liberties)) | (inst->flags & duties);
    return known;
}

/* A fact is an entry whose `ref` is the label of the block from which it holds. No two conditions
 * and values have one hash. */
static uint32_t hash_of_fact(const ir_inst *condition, bool value)
{
    return (condition->ref * 2 + value) * 0x9e3779b9u;
}

static inline opt_number *find_fact(const opt_builder *b, uint32_t hash)
{
    return opt_may_have_number(b->numbering, hash) ? find(b, NULL, hash) : NULL;
}

void opt_assume(opt_builder *b, ir_inst *condition, bool value)
{
    opt_number *entry = find_fact(b, hash_of_fact(condition, value));
    if (!entry)
        add(b, b->block->label->ref, hash_of_fact(condition, value));
    else if (!ir_dominates(b->m->defs[entry->ref]->block, b->block))
        entry->ref = b->block->label->ref;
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
        const opt_number *entry = find_fact(b, hash_of_fact(condition, guess));
        if (entry && ir_dominates(b->m->defs[entry->ref]->block, b->block)) {
            *value = guess != is_inverted;
            return true;
        }
    }
    return false;
}
