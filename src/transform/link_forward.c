/* Finds the outputs that are constant, or equal to another, and tells the next stage.
 *
 * Each scalar gets the list of its stores. It is constant if they all store one constant, as it is
 * undefined where none ran. Two are equal if their stores pair off, with the same values in the
 * same runs of straight code. */
#include "transform/link.h"

#define MAX_TRACE_STEPS 64

/* A scalar of a value. That of a constant is the constant alone. */
typedef struct origin {
    ir_inst *value;
    uint32_t index;
    bool may_narrow; /* on its way, through RelaxedPrecision */
} origin;

typedef struct record {
    const struct record *earlier;
    uint32_t run; /* 0 if every invocation makes this store, and makes it once */
    const ir_inst *vertex;
    origin stored;
} record;

typedef struct history {
    const record *last;
    bool is_unknown, has_store_in_callee;
} history;

typedef struct historian {
    const link_interface *in;
    ir_module *m;
    history *histories; /* by scalar */
    uint32_t run;
} historian;

/* False if the scalar is made here. */
static bool step_back(ir_module *m, origin *o)
{
    const ir_inst *inst = o->value;
    const uint32_t *lits = ir_lits(inst);
    unsigned arg = 0;
    switch (inst->op) {
    case OP_ConstantNull:
    case OP_ConstantComposite:
    case OP_Undef:
        if (inst->type->lanes == 1)
            return false;
        o->value = ir_const_member(m, inst, link_enter_part(m, inst->type, &o->index));
        return true;
    case OP_CopyObject: break;
    case OP_CompositeConstruct:
        for (uint32_t size; o->index >= (size = link_size_of(m, ir_arg(m, inst, arg)->type)); arg++)
            o->index -= size;
        break;
    case OP_CompositeExtract:
        if (!ir_arg(m, inst, 0)->type->lanes || inst->num_lits != 1)
            return false;
        o->index = lits[0];
        break;
    case OP_CompositeInsert:
        if (!inst->type->lanes || inst->num_lits != 1)
            return false;
        arg = o->index != lits[0];
        o->index = arg ? o->index : 0;
        break;
    case OP_VectorShuffle: {
        uint32_t left = ir_arg(m, inst, 0)->type->lanes, right = ir_arg(m, inst, 1)->type->lanes;
        if (!left || !right || lits[o->index] >= left + right)
            return false;
        arg = lits[o->index] >= left;
        o->index = lits[o->index] - (arg ? left : 0);
        break;
    }
    default: return false;
    }
    o->may_narrow |= (inst->flags & IR_RELAXED) != 0;
    o->value = ir_arg(m, inst, arg);
    return true;
}

static void add_record(const historian *h, uint32_t scalar, record news)
{
    history *own = &h->histories[scalar];
    for (int step = 0; step < MAX_TRACE_STEPS && step_back(h->m, &news.stored); step++)
        continue;
    news.stored.may_narrow &=
        !ir_is_const(news.stored.value) && !(h->in->scalars.data[scalar].qualifiers & LINK_RELAXED);
    bool overwrites = own->last && own->last->run == news.run && own->last->vertex == news.vertex;
    news.earlier = !news.run ? NULL : overwrites ? own->last->earlier : own->last;
    record *copy = UTIL_NEW_RAW(h->m->arena, record, 1);
    *copy = news;
    own->last = copy;
}

static void note_store(const historian *h, const ir_inst *store, bool always_runs)
{
    const link_pointer *pointer = link_pointer_of(h->in, ir_arg(h->m, store, 0));
    if (!pointer || pointer->variable->is_rigid)
        return;
    ir_inst *value = ir_arg(h->m, store, 1);
    bool spans_vertices = pointer->variable->vertices && !pointer->vertex;
    uint32_t count = spans_vertices ? pointer->variable->size : link_size_of(h->m, value->type);
    for (uint32_t i = 0; i < count; i++) {
        history *own = &h->histories[pointer->first + i];
        own->is_unknown |= spans_vertices;
        own->has_store_in_callee |= !store->block->func->is_entry_point;
        uint32_t run = always_runs && !own->has_store_in_callee ? 0 : h->run;
        if (!own->is_unknown)
            add_record(
                h, pointer->first + i,
                (record){.run = run, .vertex = pointer->vertex, .stored = {value, i, false}});
    }
}

/* In the other stages outputs are shared between invocations, or are consumed on the way. */
static void note_stores(historian *h, const ir_func *func)
{
    bool is_read_at_end =
        func->is_entry_point && (h->in->model == SPV_ExecutionModel_Vertex ||
                                 h->in->model == SPV_ExecutionModel_TessellationEvaluation);
    bool may_have_returned = false;
    ir_for_block(block, func) {
        h->run++;
        ir_for_inst(inst, block) {
            if (inst->op == OP_Store)
                note_store(h, inst,
                           is_read_at_end && !may_have_returned && !block->construct &&
                               !block->loop);
            else
                h->run += ir_has_effect(inst) && !spv_is(inst->op, SPV_DEBUG);
        }
        may_have_returned |= block->exit->op == OP_Return;
    }
}

static history *find_histories(const link_interface *in)
{
    historian h = {in, in->m, UTIL_NEW(in->m->arena, history, in->scalars.count), 0};
    for (uint32_t i = 0; i < in->scalars.count; i++) {
        const link_scalar *scalar = &in->scalars.data[i];
        const link_variable *variable = &in->variables.data[scalar->variable];
        /* Another pipeline must get the same bits from an invariant one, by the same way. */
        h.histories[i].is_unknown = variable->is_rigid || (scalar->qualifiers & LINK_INVARIANT);
        if (variable->inst->num_args && !variable->is_rigid)
            add_record(&h, i, (record){.stored.value = ir_const(h.m, scalar->type, 0)});
    }
    ir_for_func(func, h.m) {
        if (!func->is_entry_point)
            note_stores(&h, func);
    }
    note_stores(&h, ir_func_of(ir_arg(h.m, in->entry, 0)));
    return h.histories;
}

static bool is_finite(const ir_type *type, uint64_t bits)
{
    unsigned width = type->bits, fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    return type->kind != IR_FLOAT ||
           (bits & util_mask(width - 1)) >> fraction != util_mask(width - 1 - fraction);
}

/* One that is never written counts as zero. Interpolation need not keep an infinity. */
static bool is_constant(const history *h, uint64_t *bits)
{
    bool has_value = false;
    *bits = 0;
    for (const record *r = h->last; r; r = r->earlier) {
        uint64_t own;
        if (r->stored.value->op == OP_Undef)
            continue;
        if (!ir_const_scalar(r->stored.value, &own) || (has_value && own != *bits) ||
            !is_finite(r->stored.value->type, own))
            return false;
        has_value = true;
        *bits = own;
    }
    return true;
}

static bool have_same_stores(const record *a, const record *b)
{
    for (; a && b; a = a->earlier, b = b->earlier) {
        if (a->run != b->run || a->vertex != b->vertex || a->stored.value != b->stored.value ||
            a->stored.index != b->stored.index || a->stored.may_narrow != b->stored.may_narrow)
            return false;
    }
    return a == b;
}

static bool travel_alike(const link_interface *in, uint32_t first, uint32_t second)
{
    const link_scalar *a = &in->scalars.data[first], *b = &in->scalars.data[second];
    return a->type == b->type && a->qualifiers == b->qualifiers &&
           in->variables.data[a->variable].vertices == in->variables.data[b->variable].vertices;
}

/* An earlier input that always equals this one, or LINK_NONE. */
static uint32_t find_twin(const link_seam *seam, const history *histories, const uint32_t *sources,
                          uint32_t input)
{
    for (uint32_t other = 0; other < input; other++) {
        if (sources[other] != LINK_NONE && travel_alike(&seam->to, other, input) &&
            travel_alike(&seam->from, sources[other], sources[input]) &&
            have_same_stores(histories[sources[other]].last, histories[sources[input]].last))
            return other;
    }
    return LINK_NONE;
}

bool link_forward(const link_seam *seam)
{
    const link_interface *to = &seam->to;
    /* A driver would fold what feeds an invariant output otherwise than in another pipeline. */
    if (to->model != SPV_ExecutionModel_Fragment && (to->m->forbids & SPV_FORBIDS_FOLDING))
        return false;
    const history *histories = find_histories(&seam->from);
    link_home *homes = UTIL_NEW(to->m->arena, link_home, to->scalars.count);
    uint32_t *sources = UTIL_NEW(to->m->arena, uint32_t, to->scalars.count);
    bool *moved = UTIL_NEW(to->m->arena, bool, to->variables.count), changed = false;
    for (uint32_t i = 0; i < to->scalars.count; i++) {
        const link_scalar *input = &to->scalars.data[i];
        const link_variable *variable = &to->variables.data[input->variable];
        uint32_t source = link_scalar_at(&seam->from, input), twin;
        uint64_t bits;
        sources[i] = LINK_NONE;
        homes[i] = (link_home){NULL, variable->inst, i - variable->first};
        if (!input->is_read || variable->is_rigid || variable->is_needed ||
            histories[source].is_unknown)
            continue;
        sources[i] = source;
        if (is_constant(&histories[source], &bits))
            homes[i] = (link_home){.constant = ir_const(to->m, input->type, bits)};
        else if ((twin = find_twin(seam, histories, sources, i)) != LINK_NONE)
            homes[i] = homes[twin];
        else
            continue;
        changed = moved[input->variable] = true;
    }
    if (changed)
        link_move_scalars(to, moved, homes);
    return changed;
}
