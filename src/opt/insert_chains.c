/* Chains are cut into runs, which do not branch and whose paths have one length. A table for each
 * sweep leads from an insertion to its link, and from a run and a path to the last link there. */
#include "opt/builder.h"

/* Later insertions at the same place, which an extraction from the middle of a run must pass. */
#define MAX_LATER_LINKS 64

typedef struct link link;

typedef struct run {
    ir_inst *base;
    ir_ref first;
    const link *last;
} run;

struct link {
    ir_inst *insert;
    run *run;
    const link *earlier; /* in the run, with the same hash of its path */
    uint32_t position;
};

typedef struct entry {
    uint64_t key;
    const link *link;
} entry;

/* In the module's arena, since a fold further up the stack may be about to rewind the scratch. */
struct opt_insert_chains {
    entry *entries;
    uint32_t count, mask;
    UTIL_VEC(ir_inst *) pending;
};

static uint64_t key_of_path(const run *r, const uint32_t *path, unsigned length)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < length; i++)
        hash = util_hash(hash, path[i]);
    return (uint64_t)r->first << 32 | hash >> 32;
}

static entry *find(const opt_insert_chains *table, uint64_t key)
{
    uint32_t at = (uint32_t)(util_hash(util_hash(0, key >> 32), (uint32_t)key) >> 32);
    while (table->entries[at & table->mask].link && table->entries[at & table->mask].key != key)
        at++;
    return &table->entries[at & table->mask];
}

static void grow(util_arena *arena, opt_insert_chains *table)
{
    opt_insert_chains old = *table;
    table->mask = old.mask * 2 + 1;
    table->entries = UTIL_NEW(arena, entry, (size_t)table->mask + 1);
    for (uint32_t i = 0; old.entries && i <= old.mask; i++) {
        if (old.entries[i].link)
            *find(table, old.entries[i].key) = old.entries[i];
    }
}

/* Returns the link that had the key before, or NULL. */
static const link *put(opt_builder *b, uint64_t key, const link *l)
{
    opt_insert_chains *table = b->insert_chains;
    if (table->count * 3 > table->mask * 2)
        grow(b->m->arena, table);
    entry *at = find(table, key);
    const link *before = at->link;
    table->count += !before;
    *at = (entry){key, l};
    return before;
}

static const link *add_link(opt_builder *b, ir_inst *insert, const link *previous)
{
    link *l = UTIL_NEW(b->m->arena, link, 1);
    l->insert = insert;
    if (previous && previous->run->last == previous &&
        previous->insert->num_lits == insert->num_lits) {
        l->run = previous->run;
        l->position = previous->position + 1;
    } else {
        l->run = UTIL_NEW(b->m->arena, run, 1);
        *l->run = (run){.base = ir_arg(b->m, insert, 1), .first = insert->ref};
    }
    l->run->last = l;
    l->earlier = put(b, key_of_path(l->run, ir_lits(insert), insert->num_lits), l);
    put(b, insert->ref, l);
    return l;
}

static const link *link_of(opt_builder *b, ir_inst *insert)
{
    if (!b->insert_chains) {
        b->insert_chains = UTIL_NEW(b->m->arena, opt_insert_chains, 1);
        b->insert_chains->mask = 31;
        grow(b->m->arena, b->insert_chains);
    }
    opt_insert_chains *table = b->insert_chains;
    const link *l = NULL;
    for (; insert->op == OP_CompositeInsert && !(insert->flags & IR_DECORATED) &&
           !(l = find(table, insert->ref)->link);
         insert = ir_arg(b->m, insert, 1))
        UTIL_PUSH(b->m->arena, table->pending, insert);
    while (table->pending.count)
        l = add_link(b, UTIL_POP(table->pending), l);
    return l;
}

ir_inst *opt_skip_inserts(opt_builder *b, ir_inst *insert, const uint32_t *path, unsigned length)
{
    const link *from = length >= insert->num_lits ? link_of(b, insert) : NULL;
    if (!from)
        return insert;
    const link *l = find(b->insert_chains, key_of_path(from->run, path, insert->num_lits))->link;
    for (unsigned steps = 0; l && l->position > from->position; l = l->earlier) {
        if (++steps > MAX_LATER_LINKS)
            return insert;
    }
    return l ? l->insert : from->run->base;
}
