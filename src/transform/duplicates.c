/* --remove-duplicates: capabilities, extensions, imports, decorations, and the types that the
 * reader keeps apart, which are structs, decorated types and all that is made of those. Names do
 * not count.
 */
#include "transform/transform.h"

#include <stdlib.h>

typedef struct merger {
    ir_module *m;
    ir_inst **table; /* open addressing */
    uint32_t mask;
} merger;

/* From an argument on. */
static int compare_from(const ir_inst *a, const ir_inst *b, unsigned first)
{
    const uint32_t shapes[2][3] = {{a->op, a->num_args, a->num_lits},
                                   {b->op, b->num_args, b->num_lits}};
    int order = memcmp(shapes[0], shapes[1], sizeof *shapes);
    size_t size = (a->num_args + a->num_lits - first) * sizeof *a->words;
    return order ? order : memcmp(a->words + first, b->words + first, size);
}

/* Names come last. */
static int compare_notes(const void *left, const void *right)
{
    const ir_inst *a = *(ir_inst *const *)left, *b = *(ir_inst *const *)right;
    return ir_is_name(a) != ir_is_name(b) ? ir_is_name(a) - ir_is_name(b) : compare_from(a, b, 1);
}

static void sort_notes(void *user, ir_inst *inst)
{
    ir_module *m = user;
    UTIL_VEC(ir_inst *) notes = {0};
    ir_for_note(note, m, inst)
        UTIL_PUSH(m->scratch, notes, note);
    if (notes.count < 2)
        return;
    qsort(notes.data, notes.count, sizeof *notes.data, compare_notes);
    ir_list kept = {0};
    for (uint32_t i = 0; i < notes.count; i++) {
        if (!kept.last || compare_from(kept.last, notes.data[i], 1) != 0)
            ir_list_append(&kept, ir_clone(m, notes.data[i]));
    }
    m->notes[inst->ref] = kept.first;
}

static const ir_inst *if_decoration(const ir_inst *note)
{
    return note && !ir_is_name(note) ? note : NULL;
}

static bool are_alike(const ir_module *m, const ir_inst *a, const ir_inst *b)
{
    if (compare_from(a, b, 0) != 0 || ((a->flags ^ b->flags) & (IR_DECORATED - 1)))
        return false;
    a = if_decoration(ir_notes(m, a));
    b = if_decoration(ir_notes(m, b));
    for (; a && b && compare_from(a, b, 1) == 0; b = if_decoration(b->next))
        a = if_decoration(a->next);
    return !a && !b;
}

static uint64_t hash_from(uint64_t hash, const ir_inst *inst, unsigned first)
{
    for (unsigned i = first; i < inst->num_args + inst->num_lits; i++)
        hash = util_hash(hash, inst->words[i]);
    return util_hash(hash, inst->op);
}

/* The first instruction that is like this one. */
static ir_inst *first_like(const merger *g, ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++)
        ir_set_arg(inst, i, ir_arg(g->m, inst, i));
    uint64_t hash = hash_from(0, inst, 0);
    for (const ir_inst *note = ir_notes(g->m, inst); if_decoration(note); note = note->next)
        hash = hash_from(hash, note, 1);
    uint32_t at = (uint32_t)(hash >> 32) & g->mask;
    while (g->table[at] && !are_alike(g->m, g->table[at], inst))
        at = (at + 1) & g->mask;
    return g->table[at] ? g->table[at] : (g->table[at] = inst);
}

/* An address may have been declared forward, and may stand twice. */
static bool may_merge(const ir_inst *inst)
{
    if (inst->op == OP_TypePointer)
        return inst->type->storage != SPV_StorageClass_PhysicalStorageBuffer;
    return inst->op == OP_Capability || inst->op == OP_Extension || inst->op == OP_ExtInstImport ||
           (spv_is(inst->op, SPV_TYPE) && inst->ref);
}

static void merge_in(const merger *g, ir_list *list)
{
    ir_module *m = g->m;
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        ir_inst *first = may_merge(inst) ? first_like(g, inst) : inst;
        if (first == inst)
            ir_list_append(list, inst);
        else if (inst->ref)
            ir_replace(m, inst, first);
        if (first != inst && inst->type)
            inst->type->def = first; /* which is all that the writer asks of a value's type */
        m->glsl_import = m->glsl_import == inst ? first : m->glsl_import;
    }
}

static void mend_copy(void *m, ir_inst *inst)
{
    if (inst->op == OP_CopyLogical && inst->type->def == ir_arg(m, inst, 0)->type->def)
        inst->op = OP_CopyObject;
}

void transform_remove_duplicates(transform_context *pass)
{
    ir_module *m = pass->m;
    ir_list *lists[] = {&m->capabilities, &m->extensions, &m->imports, &m->globals};
    size_t count = 0, size = 1;
    for (size_t i = 0; i < UTIL_COUNT(lists); i++) {
        ir_for_list(inst, *lists[i])
            count++;
    }
    while (size <= 2 * count)
        size *= 2;
    merger g = {m, UTIL_NEW(m->scratch, ir_inst *, size), (uint32_t)size - 1};
    transform_visit_module(m, sort_notes, m);
    for (size_t i = 0; i < UTIL_COUNT(lists); i++)
        merge_in(&g, lists[i]);
    transform_visit_module(m, mend_copy, m);
}
