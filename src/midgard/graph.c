/* The order that the instructions of a block must keep: through lanes, and through memory.
 *
 * What must follow any part of a cluster is made to follow its head. So once a head is scheduled,
 * from the bottom up, nothing stands in the way of the rest of its cluster. */
#include "midgard/machine.h"

/* Accesses are compared with this many before them; then one is made to wait for them all. */
enum {
    ACCESS_WINDOW = 24
};

typedef struct reader {
    uint32_t index;
    struct reader *next;
} reader;

typedef struct lane_state {
    uint32_t block;  /* that the rest is about, plus 1 */
    uint32_t writer; /* plus 1 */
    reader *readers; /* since then */
} lane_state;

typedef struct recent_access {
    const mir_access *access;
    uint32_t index;
} recent_access;

typedef struct graph_builder {
    util_arena *arena;
    lane_state *lanes;
    const mir_block *block;
    mir_graph *graph;
    uint32_t index, head; /* of the current instruction */
    recent_access recent[ACCESS_WINDOW];
    unsigned num_recent;
} graph_builder;

static void add_edge(graph_builder *b, uint32_t pred)
{
    mir_node *node = &b->graph->nodes[b->index];
    if (pred >= b->index || (node->num_preds && UTIL_LAST(b->graph->preds) == pred))
        return;
    UTIL_PUSH(b->arena, b->graph->preds, pred);
    node->num_preds++;
    b->graph->nodes[pred].num_succs++;
}

static lane_state *state_of(const graph_builder *b, uint32_t reg, unsigned lane)
{
    lane_state *state = &b->lanes[4 * reg + lane];
    if (state->block != b->block->index + 1)
        *state = (lane_state){.block = b->block->index + 1};
    return state;
}

static void order_by_lanes(graph_builder *b, mir_inst *inst)
{
    mir_for_src(src, inst) {
        mir_for_lane(lane, mir_lanes_read(src)) {
            lane_state *state = state_of(b, src->reg, lane);
            if (state->writer)
                add_edge(b, state->writer - 1);
            reader *entry = UTIL_NEW_RAW(b->arena, reader, 1);
            *entry = (reader){b->head, state->readers};
            state->readers = entry;
        }
    }
    mir_for_lane(lane, inst->dest ? inst->mask : 0) {
        lane_state *state = state_of(b, inst->dest, lane);
        if (state->writer)
            add_edge(b, state->writer - 1);
        for (const reader *r = state->readers; r; r = r->next)
            add_edge(b, r->index);
        state->writer = b->index + 1;
        state->readers = NULL;
    }
}

static bool conflict(const mir_access *a, const mir_access *b)
{
    if (!(a->touches & b->touches) || !(a->writes || b->writes))
        return false;
    if (a->end && b->end && (a->end <= b->first || b->end <= a->first))
        return false;
    return !a->base || a->base != b->base || a->offset - b->offset < b->size ||
           b->offset - a->offset < a->size;
}

static void order_by_memory(graph_builder *b, const mir_access *access)
{
    static const mir_access fence = {.touches = MIR_EVERYTHING, .writes = true};
    bool is_fence = b->num_recent == ACCESS_WINDOW || access->touches == MIR_EVERYTHING;
    for (unsigned i = 0; i < b->num_recent; i++) {
        if (is_fence || conflict(b->recent[i].access, access))
            add_edge(b, b->recent[i].index);
    }
    b->num_recent = is_fence ? 0 : b->num_recent;
    b->recent[b->num_recent++] = (recent_access){is_fence ? &fence : access, b->head};
}

mir_graph *mir_build_graphs(const mir_program *program)
{
    util_arena *arena = program->arena;
    mir_graph *graphs = UTIL_NEW(arena, mir_graph, program->blocks.count);
    graph_builder b = {.arena = arena,
                       .lanes = UTIL_NEW(arena, lane_state, 4 * (size_t)program->regs.count)};
    mir_for_block(block, program) {
        b.block = block;
        b.graph = &graphs[block->index];
        b.graph->nodes = UTIL_NEW(arena, mir_node, block->insts.count);
        b.num_recent = 0;
        for (uint32_t first = 0; first < block->insts.count; first = b.head + 1) {
            for (b.head = first; !mir_is_head(program, block->insts.data[b.head]);)
                b.head++;
            for (b.index = first; b.index <= b.head; b.index++) {
                mir_inst *inst = block->insts.data[b.index];
                b.graph->nodes[b.index].cluster = first;
                b.graph->nodes[b.index].first_pred = b.graph->preds.count;
                order_by_lanes(&b, inst);
                if (inst->access)
                    order_by_memory(&b, inst->access);
            }
        }
    }
    return graphs;
}
