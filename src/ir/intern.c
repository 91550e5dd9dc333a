/* The hash table that makes equal types, constants and undefs one instruction. */
#include "ir/ir.h"

typedef struct key {
    spv_op op;
    const ir_type *type; /* NULL for a type's definition */
    unsigned num_words;
    const uint32_t *words;
} key;

static key key_of(const ir_inst *inst)
{
    const ir_type *type = spv_is(inst->op, SPV_TYPE) ? NULL : inst->type;
    return (key){inst->op, type, (unsigned)inst->num_args + inst->num_lits, inst->words};
}

static bool matches(const ir_inst *inst, key k)
{
    if (inst->op != k.op || (k.type && inst->type != k.type) ||
        (unsigned)inst->num_args + inst->num_lits != k.num_words)
        return false;
    for (unsigned i = 0; i < k.num_words; i++) {
        if (inst->words[i] != k.words[i])
            return false;
    }
    return true;
}

static ir_inst **find_slot(const ir_module *m, key k)
{
    uint64_t hash = util_hash(k.op, k.type ? k.type->def->ref : 0);
    for (unsigned i = 0; i < k.num_words; i++)
        hash = util_hash(hash, k.words[i]);
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
        ir_inst **slot = &m->interned[at & m->interned_mask];
        if (!*slot || matches(*slot, k))
            return slot;
    }
}

static void rebuild(ir_module *m)
{
    ir_forget_interned(m);
    ir_for_list(global, m->globals) {
        bool is_shared = spv_is(global->op, SPV_TYPE | SPV_CONSTANT) || global->op == OP_Undef;
        if (is_shared && !ir_keeps_identity(global))
            ir_intern(m, global);
    }
}

static void make_room(ir_module *m)
{
    if (UTIL_UNLIKELY(m->interned_is_stale))
        rebuild(m);
    if (!UTIL_UNLIKELY(m->num_interned * 2 >= m->interned_mask))
        return;
    ir_inst **old = m->interned;
    uint32_t old_size = old ? m->interned_mask + 1 : 0;
    m->interned_mask = UTIL_MAX(old_size * 4, 256) - 1;
    m->interned = UTIL_NEW(m->arena, ir_inst *, (size_t)m->interned_mask + 1);
    for (uint32_t i = 0; i < old_size; i++) {
        if (old[i])
            *find_slot(m, key_of(old[i])) = old[i];
    }
}

ir_inst *ir_intern(ir_module *m, ir_inst *inst)
{
    make_room(m);
    ir_inst **slot = find_slot(m, key_of(inst));
    if (!*slot) {
        *slot = inst;
        m->num_interned++;
    }
    return *slot;
}

ir_inst *ir_intern_new(ir_module *m, spv_op op, ir_type *type, unsigned num_args, unsigned num_lits,
                       const uint32_t *words)
{
    make_room(m);
    ir_inst **slot = find_slot(m, (key){op, type, num_args + num_lits, words});
    if (!*slot) {
        ir_inst *inst = ir_new(m, op, type, num_args, num_lits);
        for (unsigned i = 0; i < num_args + num_lits; i++)
            inst->words[i] = words[i];
        ir_list_append(&m->globals, inst);
        *slot = inst;
        m->num_interned++;
    }
    return *slot;
}

void ir_forget_interned(ir_module *m)
{
    if (m->interned)
        memset(m->interned, 0, ((size_t)m->interned_mask + 1) * sizeof *m->interned);
    m->num_interned = 0;
    m->interned_is_stale = false;
}
