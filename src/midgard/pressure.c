/* Counting live lanes, and ordering each block so that there are few. The scheduler later departs
 * from that order only as far as registers allow. */
#include "midgard/pressure.h"

mir_pressure mir_pressure_new(const mir_program *program)
{
    return (mir_pressure){.program = program,
                          .live = UTIL_NEW(program->arena, uint8_t, program->regs.count)};
}

static void make_live(mir_pressure *pressure, uint32_t reg, unsigned lanes)
{
    if (!pressure->live[reg])
        UTIL_PUSH(pressure->program->arena, pressure->touched, reg);
    pressure->count +=
        mir_weight(pressure->program, reg) * (int)mir_count(lanes & ~pressure->live[reg]);
    pressure->live[reg] |= lanes;
}

void mir_pressure_begin(mir_pressure *pressure, const mir_block *block)
{
    while (pressure->touched.count)
        pressure->live[UTIL_POP(pressure->touched)] = 0;
    pressure->count = 0;
    for (uint32_t i = 0; i < block->live_out.count; i++)
        make_live(pressure, block->live_out.data[i].reg, block->live_out.data[i].mask);
}

void mir_pressure_step(mir_pressure *pressure, mir_inst *inst)
{
    uint8_t *live = &pressure->live[inst->dest];
    pressure->count -=
        mir_weight(pressure->program, inst->dest) * (int)mir_count(*live & inst->mask);
    *live &= ~inst->mask;
    mir_for_src(src, inst) {
        if (src->kind == MIR_REG)
            make_live(pressure, src->reg, mir_lanes_read(src));
    }
}

int mir_pressure_change(mir_pressure *pressure, mir_inst *const *insts, unsigned count)
{
    /* A cluster has at most eight arguments' lanes to write, each with a condition. */
    mir_lanes saved[32 * (MIR_SRCS + 1)];
    unsigned num_saved = 0;
    int before = pressure->count;
    uint32_t touched = pressure->touched.count;
    assert(count <= 32);
    while (count-- > 0) {
        mir_inst *inst = insts[count];
        saved[num_saved++] = (mir_lanes){inst->dest, pressure->live[inst->dest]};
        mir_for_src(src, inst) {
            if (src->kind == MIR_REG)
                saved[num_saved++] = (mir_lanes){src->reg, pressure->live[src->reg]};
        }
        mir_pressure_step(pressure, inst);
    }
    while (num_saved-- > 0)
        pressure->live[saved[num_saved].reg] = saved[num_saved].mask;
    int change = pressure->count - before;
    pressure->count = before;
    pressure->touched.count = touched;
    return change;
}

unsigned mir_peak_pressure(const mir_program *program)
{
    mir_pressure pressure = mir_pressure_new(program);
    int peak = 0;
    mir_for_block(block, program) {
        mir_pressure_begin(&pressure, block);
        for (uint32_t i = block->insts.count; i-- > 0;) {
            mir_pressure_step(&pressure, block->insts.data[i]);
            peak = UTIL_MAX(peak, pressure.count);
        }
    }
    return (unsigned)peak;
}

/* Clusters are ordered from the bottom up. One that frees at least as many lanes as it needs goes
 * as soon as it can, which sinks it to its first reader; the others keep their order. */
typedef struct orderer {
    mir_pressure pressure;
    const mir_block *block;
    const mir_graph *graph;
    uint32_t *waiting; /* by head: edges to clusters that are not placed yet */
    uint32_t *head;    /* by instruction */
    bool *is_placed;
    UTIL_VEC(uint32_t) eager;
    mir_inst **order;
    uint32_t left;
} orderer;

static bool stores_varying(const mir_inst *inst)
{
    return inst->kind == MIR_LOAD_STORE && (inst->op & ~3u) == MIDGARD_ST_VARY;
}

static void consider(orderer *o, uint32_t head)
{
    uint32_t first = o->graph->nodes[head].cluster;
    mir_inst *const *insts = o->block->insts.data;
    if (insts[head]->dest && !(insts[head]->flags & MIR_EFFECT) &&
        mir_pressure_change(&o->pressure, insts + first, head + 1 - first) <= 0)
        UTIL_PUSH(o->pressure.program->arena, o->eager, head);
}

static void place(orderer *o, uint32_t head)
{
    uint32_t first = o->graph->nodes[head].cluster;
    o->is_placed[head] = true;
    for (uint32_t i = head + 1; i-- > first;) {
        o->order[--o->left] = o->block->insts.data[i];
        mir_pressure_step(&o->pressure, o->block->insts.data[i]);
    }
    for (uint32_t i = first; i <= head; i++) {
        const mir_node *node = &o->graph->nodes[i];
        for (uint32_t k = 0; k < node->num_preds; k++) {
            uint32_t pred = o->head[o->graph->preds.data[node->first_pred + k]];
            if (pred != head && !--o->waiting[pred])
                consider(o, pred);
        }
    }
}

static void place_with_eager(orderer *o, uint32_t head)
{
    UTIL_PUSH(o->pressure.program->arena, o->eager, head);
    while (o->eager.count) {
        head = UTIL_POP(o->eager);
        if (!o->is_placed[head])
            place(o, head);
    }
}

/* A varying is stored as soon as its value is there: `stores` lists those that wait for each head,
 * through `next`, and for nothing at index `count`. Indices in them are plus 1. */
static void count_edges(orderer *o, uint32_t *stores, uint32_t *next)
{
    uint32_t count = o->block->insts.count, latest = count;
    for (uint32_t i = 0; i < count; i++) {
        const mir_node *node = &o->graph->nodes[i];
        for (uint32_t k = 0; k < node->num_preds; k++) {
            uint32_t pred = o->head[o->graph->preds.data[node->first_pred + k]];
            if (pred == o->head[i])
                continue;
            o->waiting[pred]++;
            if (!(o->block->insts.data[pred]->flags & MIR_REPEATABLE))
                latest = latest == count ? pred : UTIL_MAX(latest, pred);
        }
        if (stores_varying(o->block->insts.data[i])) {
            next[i] = stores[latest];
            stores[latest] = i + 1;
        }
        latest = o->head[i] == i ? count : latest;
    }
}

static void order_block(orderer *o, mir_block *block)
{
    util_arena *arena = o->pressure.program->arena;
    uint32_t count = block->insts.count;
    uint32_t *stores = UTIL_NEW(arena, uint32_t, count + 1),
             *next = UTIL_NEW(arena, uint32_t, count);
    o->block = block;
    o->waiting = UTIL_NEW(arena, uint32_t, count);
    o->head = UTIL_NEW_RAW(arena, uint32_t, count);
    o->is_placed = UTIL_NEW(arena, bool, count);
    o->order = UTIL_NEW_RAW(arena, mir_inst *, count);
    o->left = count;
    for (uint32_t i = count; i-- > 0;)
        o->head[i] = mir_is_head(o->pressure.program, block->insts.data[i]) ? i : o->head[i + 1];
    count_edges(o, stores, next);
    mir_pressure_begin(&o->pressure, block);
    for (uint32_t i = count; i-- > 0;) {
        for (uint32_t store = stores[i]; store; store = next[store - 1])
            place_with_eager(o, store - 1);
        if (o->head[i] == i && !o->waiting[i] && !stores_varying(block->insts.data[i]))
            place_with_eager(o, i);
    }
    for (uint32_t store = stores[count]; store; store = next[store - 1])
        place_with_eager(o, store - 1);
    assert(!o->left);
    memcpy(block->insts.data, o->order, count * sizeof(mir_inst *));
}

void mir_order_for_pressure(mir_program *program)
{
    mir_find_liveness(program);
    const mir_graph *graphs = mir_build_graphs(program);
    orderer o = {.pressure = mir_pressure_new(program)};
    mir_for_block(block, program) {
        o.graph = &graphs[block->index];
        if (block->insts.count)
            order_block(&o, block);
    }
}
