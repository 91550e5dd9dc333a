/* Makes functions with the same code one, as templates and overloads often turn out to be. */
#include "opt/calls.h"

/* Names and debug records do not count. Other decorations make a value unlike any other. */
#define COMPARED_FLAGS (~(uint32_t)IR_NAMED & ((1u << IR_SERIAL_SHIFT) - 1))

/* A function's code as words, with its own values numbered in order through their `mark`. */
typedef struct listing {
    ir_module *m;
    ir_func *func;
    UTIL_VEC(uint32_t) words;
    uint32_t num_values;
} listing;

static void number(void *user, ir_inst *inst)
{
    listing *l = user;
    if (!spv_is(inst->op, SPV_DEBUG))
        inst->mark = l->num_values++;
}

static void describe(void *user, ir_inst *inst)
{
    listing *l = user;
    if (spv_is(inst->op, SPV_DEBUG))
        return;
    UTIL_RESERVE(l->m->scratch, l->words, l->words.count + 4u + inst->num_args + inst->num_lits);
    uint32_t *at = l->words.data + l->words.count;
    *at++ = inst->op | (uint32_t)inst->num_args << 16;
    *at++ = inst->type ? inst->type->def->ref : 0;
    *at++ = inst->flags & IR_DECORATED ? inst->ref : 0;
    *at++ = inst->flags & COMPARED_FLAGS;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(l->m, inst, i);
        *at++ = !arg->block || arg->op == OP_Function ? arg->ref
                : arg->op == OP_Label                 ? ~arg->block->index
                                                      : ~arg->mark;
    }
    for (unsigned i = 0; i < inst->num_lits; i++)
        *at++ = ir_lits(inst)[i];
    l->words.count = (uint32_t)(at - l->words.data);
}

static bool are_twins(listing *a, listing *b)
{
    for (listing **l = (listing *[]){a, b, NULL}; *l; l++) {
        if (!(*l)->words.count) {
            ir_visit_func((*l)->func, number, *l);
            ir_visit_func((*l)->func, describe, *l);
        }
    }
    return a->words.count == b->words.count &&
           memcmp(a->words.data, b->words.data, a->words.count * sizeof(uint32_t)) == 0;
}

bool opt_merge_twins(opt_context *opt, const opt_call_graph *graph)
{
    ir_module *m = opt->m;
    /* Each function meets only the last one of its type and size, which keeps this linear. */
    uint32_t num_buckets = 4 * graph->order.count;
    listing **buckets = UTIL_NEW(m->scratch, listing *, num_buckets);
    bool changed = false;
    for (uint32_t i = 0; i < graph->order.count; i++) {
        ir_func *func = graph->order.data[i]->func;
        if (graph->order.data[i]->is_pinned)
            continue;
        listing *mine = UTIL_NEW(m->scratch, listing, 1);
        *mine = (listing){.m = m, .func = func};
        const ir_inst *type = ir_arg(m, func->def, 0);
        listing **bucket = &buckets[(util_hash(func->size, type->num_args) >> 32) % num_buckets];
        const ir_func *other = *bucket ? (*bucket)->func : NULL;
        if (other && other->size == func->size && ir_arg(m, other->def, 0) == type &&
            are_twins(*bucket, mine) && opt_permit(opt, OPT_INLINE)) {
            ir_replace(m, func->def, other->def);
            changed = true;
        } else {
            *bucket = mine;
        }
    }
    return changed;
}
