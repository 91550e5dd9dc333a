/* --compact-ids and --canonicalize-ids.
 *
 * Canonical ids come from what things are, and not from where they stand, so that the same type,
 * constant or stretch of code has the same words in every module, for a compressor to find. Each
 * value's `mark` is its hash. Code is hashed by its operands too, so an edit changes only the ids
 * of what depends on it. */
#include "transform/transform.h"

/* Ids then fit in two bytes, unless the module has more values than that. */
#define SMALLEST_RANGE (1u << 15)
#define MAX_TRIES 8

typedef struct numberer {
    ir_module *m;
    uint32_t *ids;
    uint64_t *taken;
    uint32_t range; /* a power of two */
    uint32_t count, next_free, highest;
    uint32_t last_hash;
} numberer;

void transform_compact_ids(transform_context *pass)
{
    pass->keeps_ids = false;
}

static uint32_t hash_of(const numberer *n, const ir_inst *inst)
{
    uint64_t hash = util_hash(0, spv_ops[inst->op].code);
    if (inst->type && inst->type->def != inst)
        hash = util_hash(hash, inst->type->def->mark);
    for (unsigned i = 0; i < inst->num_args; i++)
        hash = util_hash(hash, ir_arg(n->m, inst, i)->mark);
    for (unsigned i = 0; i < inst->num_lits; i++)
        hash = util_hash(hash, ir_lits(inst)[i]);
    const char *name = ir_name(n->m, inst);
    for (; name && *name; name++)
        hash = util_hash(hash, (unsigned char)*name);
    ir_for_note(note, n->m, inst) {
        for (unsigned i = 0; note->op == OP_Decorate && i < note->num_lits; i++)
            hash = util_hash(hash, ir_lits(note)[i]);
    }
    /* These have nothing of their own to tell them apart. */
    if (inst->block && !name && (inst->op == OP_Label || inst->op == OP_Variable))
        hash = util_hash(hash, n->last_hash);
    return (uint32_t)(hash >> 32);
}

static void count_value(void *user, ir_inst *inst)
{
    ((numberer *)user)->count += inst->ref != 0;
}

static void give_id(void *user, ir_inst *inst)
{
    numberer *n = user;
    if (!inst->ref)
        return;
    uint32_t hash = hash_of(n, inst), id = hash & (n->range - 1);
    for (int tries = 0; util_bit_test(n->taken, id); tries++) {
        hash = (uint32_t)(util_hash(hash, n->last_hash) >> 32);
        id = tries < MAX_TRIES ? hash & (n->range - 1) : n->next_free++;
    }
    inst->mark = n->last_hash = hash;
    util_bit_set(n->taken, id);
    n->ids[inst->ref] = id;
    n->highest = UTIL_MAX(n->highest, id);
}

static void visit_all(numberer *n, transform_visitor visit)
{
    ir_for_list(import, n->m->imports)
        visit(n, import);
    ir_for_list(source, n->m->sources)
        visit(n, source);
    transform_visit_module(n->m, visit, n);
}

void transform_canonicalize_ids(transform_context *pass)
{
    ir_module *m = pass->m;
    numberer n = {.m = m, .range = SMALLEST_RANGE};
    visit_all(&n, count_value);
    while (n.range <= n.count)
        n.range *= 2;
    n.ids = UTIL_NEW(m->scratch, uint32_t, m->ref_bound);
    n.taken = util_bitset_new(m->scratch, n.range);
    util_bit_set(n.taken, 0);
    transform_clear_marks(m);
    visit_all(&n, give_id);
    pass->ids = n.ids;
    pass->id_bound = n.highest + 1;
    pass->keeps_ids = true;
}
