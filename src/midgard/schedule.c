/* Forming bundles, from the bottom of each block up.
 *
 * The block's own order needs few registers. The last unscheduled instruction in it, the cursor,
 * can always go next. Another that is ready may go before its turn, the deepest first, if the lanes
 * that this keeps live stay within the limit all the way up to its old place.
 *
 * The registers of the other pipes are handed out here: one is taken when its reader is scheduled,
 * and each lane is free again when its writer is. */
#include "midgard/pack.h"
#include "midgard/pressure.h"

enum {
    WINDOW = 64,      /* how far above the cursor an instruction may be */
    MAX_CLUSTER = 24, /* and how much further the rest of its cluster */
    WAITING = 0,
    READY,
    DONE
};

typedef struct reg_state {
    uint32_t writers;    /* in the whole program */
    uint32_t live_since; /* the bundle of its last reader, counting from 1; 0 if it outlives them */
    uint32_t last_read[4]; /* by index in the block */
} reg_state;

typedef struct scheduler {
    mir_program *program;
    mir_pressure pressure;
    int limit;
    reg_state *regs;

    mir_block *block;
    mir_inst **insts;
    const mir_graph *graph;
    uint8_t *state;
    uint32_t *waiting, *depth;
    uint32_t *refused; /* the bundle that it did not fit */
    int *above;        /* the pressure above each instruction, if the rest keep their order */
    int cursor;

    uint8_t taken[MIR_FOR_TEXTURE + 1]; /* the eight lanes of each pipe's arguments */
    struct {
        bool is_held;
        uint32_t free_since; /* the bundle of the texture instruction that wrote it */
    } texel[2];
} scheduler;

static uint32_t now(const scheduler *s)
{
    return s->block->bundles.count + 1;
}

static int window_top(const scheduler *s)
{
    return UTIL_MAX(s->cursor - WINDOW - MAX_CLUSTER, 0);
}

static mir_reg *reg_of(const scheduler *s, uint32_t reg)
{
    return mir_reg_at(s->program, reg);
}

/* Whether it may go now. The rest of a cluster is let through with its head. */
static bool is_allowed(scheduler *s, int index)
{
    uint32_t first = s->graph->nodes[index].cluster;
    if (index == s->cursor || !mir_is_head(s->program, s->insts[index]))
        return true;
    if (index < s->cursor - WINDOW)
        return false;
    int change = mir_pressure_change(&s->pressure, s->insts + first, (unsigned)index + 1 - first);
    for (int i = index + 1; change > 0 && i <= s->cursor; i++) {
        if (s->state[i] != DONE && s->above[i] + change > s->limit)
            return false;
    }
    return change <= 0 || s->pressure.count + change <= s->limit;
}

static void add_pressure(scheduler *s, int from, int amount)
{
    for (int i = from; amount && i <= s->cursor; i++)
        s->above[i] += amount;
}

/* Moves an instruction below all that are not scheduled yet. */
static void take(scheduler *s, int index)
{
    mir_inst *inst = s->insts[index];
    uint8_t *live = s->pressure.live;
    add_pressure(s, index + 1,
                 -mir_weight(s->program, inst->dest) *
                     (int)mir_count(live[inst->dest] & inst->mask));
    mir_for_src(src, inst) {
        if (src->kind != MIR_REG)
            continue;
        if (!live[src->reg])
            s->regs[src->reg].live_since = now(s);
        unsigned already = live[src->reg] & ~(src->reg == inst->dest ? inst->mask : 0u);
        mir_for_lane(lane, mir_lanes_read(src) & ~already) {
            int last = (int)s->regs[src->reg].last_read[lane];
            add_pressure(s, 1 + (last > s->cursor ? index : UTIL_MAX(last, index)),
                         mir_weight(s->program, src->reg));
        }
    }
    mir_pressure_step(&s->pressure, inst);
    s->state[index] = DONE;
    while (s->cursor >= 0 && s->state[s->cursor] == DONE)
        s->cursor--;
}

/* Lets what it depends on go, and frees the lanes that it writes for another pipe. */
static void release(scheduler *s, int index)
{
    const mir_inst *inst = s->insts[index];
    const mir_node *node = &s->graph->nodes[index];
    const mir_reg *dest = reg_of(s, inst->dest);
    for (uint32_t k = 0; k < node->num_preds; k++) {
        uint32_t pred = s->graph->preds.data[node->first_pred + k];
        if (!--s->waiting[pred])
            s->state[pred] = READY;
    }
    if (dest->file == MIR_FOR_LOAD_STORE || dest->file == MIR_FOR_TEXTURE) {
        mir_for_lane(lane, inst->mask)
            s->taken[dest->file] &= ~(1u << (dest->physical % 2 * 4 + dest->place[lane]));
    } else if (dest->file == MIR_FROM_TEXTURE) {
        s->texel[dest->physical % 2].is_held = false;
        s->texel[dest->physical % 2].free_since = now(s);
    }
}

static void add_bundle(scheduler *s, mir_bundle bundle)
{
    UTIL_PUSH(s->program->arena, s->block->bundles, bundle);
}

/* Arguments */

/* Loose lanes fill the register that is fuller, from its end, which leaves room for fixed ones. */
static bool place_argument(mir_reg *reg, unsigned lanes, uint8_t *taken)
{
    unsigned fuller = mir_count(*taken >> 4) > mir_count(*taken & 0xf);
    for (unsigned attempt = 0; attempt < 2; attempt++) {
        unsigned side = fuller ^ attempt, open = ~*taken >> 4 * side & 0xf, shift = 0;
        if (reg->shape == MIR_PAIR && (open & 0xc) == 0xc)
            shift = 2;
        if (reg->shape == MIR_ANY_ORDER ? mir_count(open) < mir_count(lanes)
                                        : lanes << shift & ~open)
            continue;
        while (reg->shape == MIR_ANY_ORDER && mir_count(open) > mir_count(lanes))
            open &= open - 1;
        mir_for_lane(lane, lanes) {
            reg->place[lane] = reg->shape == MIR_ANY_ORDER ? mir_first(open) : lane + shift;
            open &= ~(1u << reg->place[lane]);
            *taken |= 1u << (4 * side + reg->place[lane]);
        }
        reg->placed = true;
        reg->physical =
            side + (reg->file == MIR_FOR_TEXTURE ? MIDGARD_R_TEXTURE : MIDGARD_R_LOAD_STORE);
        return true;
    }
    return false;
}

/* Those of a fixed shape first, then the widest. */
static bool place_arguments(scheduler *s, const mir_inst *inst, uint8_t *taken)
{
    uint8_t trial = *taken;
    for (unsigned rank = 5; rank > 0; rank--) {
        for (const mir_src *src = inst->src; src < inst->src + MIR_SRCS; src++) {
            mir_reg *reg = reg_of(s, src->reg);
            unsigned lanes = mir_lanes_read(src);
            if (lanes && (reg->shape ? 5 : mir_count(lanes)) == rank &&
                !place_argument(reg, lanes, &trial))
                return false;
        }
    }
    *taken = trial;
    return true;
}

/* Texels */

static bool moves_texel(const scheduler *s, const mir_inst *inst)
{
    return inst->kind == MIR_ALU && inst->src[1].kind == MIR_REG &&
           reg_of(s, inst->src[1].reg)->file == MIR_FROM_TEXTURE;
}

/* The result register that has been free since the given bundle, and for the shortest time. */
static int free_texel_register(const scheduler *s, uint32_t since)
{
    int best = -1;
    for (int i = 0; i < 2; i++) {
        if (!s->texel[i].is_held && s->texel[i].free_since < since &&
            (best < 0 || s->texel[i].free_since > s->texel[best].free_since))
            best = i;
    }
    return best;
}

/* Where the texel can stay until its last reader, so that the move is not needed; or -1. */
static int lasting_texel_register(const scheduler *s, const mir_inst *move)
{
    const reg_state *state = &s->regs[move->dest];
    return state->writers == 1 ? free_texel_register(s, state->live_since) : -1;
}

static void hold_texel(scheduler *s, uint32_t reg, int which, const uint32_t lanes[4])
{
    mir_reg *texel = reg_of(s, reg);
    s->texel[which].is_held = true;
    texel->placed = true;
    texel->physical = MIDGARD_R_TEXTURE + which;
    for (unsigned lane = 0; lane < 4; lane++)
        texel->place[lane] = lanes ? lanes[lane] % 4 : lane;
}

/* Takes what needs no bundle, or a bundle to itself. */
static bool schedule_lone(scheduler *s)
{
    for (int i = s->cursor; i >= window_top(s); i--) {
        mir_inst *inst = s->insts[i];
        if (s->state[i] != READY)
            continue;
        int lasting = moves_texel(s, inst) ? lasting_texel_register(s, inst) : -1;
        if (inst->kind == MIR_TEXTURE) {
            if (!is_allowed(s, i) || !place_arguments(s, inst, &s->taken[MIR_FOR_TEXTURE]))
                continue;
        } else if (lasting >= 0 && is_allowed(s, i)) {
            hold_texel(s, inst->src[1].reg, lasting, NULL);
            hold_texel(s, inst->dest, lasting, inst->src[1].lane);
        } else if (inst->kind != MIR_FENCE) {
            continue;
        }
        take(s, i);
        release(s, i);
        if (inst->kind == MIR_TEXTURE)
            add_bundle(s, (mir_bundle){.kind = MIR_TEXTURE, .slot = {inst}});
        return true;
    }
    return false;
}

/* Arithmetic */

static bool is_arithmetic(const scheduler *s, const mir_inst *inst)
{
    if (moves_texel(s, inst))
        return lasting_texel_register(s, inst) < 0 && free_texel_register(s, UINT32_MAX) >= 0;
    return inst->kind == MIR_ALU || inst->kind == MIR_DISCARD;
}

/* Arguments count a bundle more, so that their registers are soon free again. */
static uint32_t priority(const scheduler *s, int index)
{
    return s->depth[index] + (mir_is_head(s->program, s->insts[index]) ? 0 : 2);
}

static int best_arithmetic(scheduler *s)
{
    for (;;) {
        int best = -1;
        for (int i = s->cursor; i >= window_top(s); i--) {
            if (s->state[i] == READY && s->refused[i] != now(s) &&
                (best < 0 || priority(s, i) > priority(s, best)) && is_arithmetic(s, s->insts[i]))
                best = i;
        }
        if (best < 0 || is_allowed(s, best))
            return best;
        s->refused[best] = now(s);
    }
}

static void try_packing(scheduler *s, mir_packing *packing, int index)
{
    mir_inst *inst = s->insts[index];
    bool has_condition = inst->src[MIR_SRC_CONDITION].kind != MIR_NONE;
    s->refused[index] = now(s);
    if (!mir_pack(packing, inst, has_condition ? s->insts[index - 1] : NULL))
        return;
    if (moves_texel(s, inst))
        hold_texel(s, inst->src[1].reg, free_texel_register(s, UINT32_MAX), NULL);
    for (int i = index; i >= index - has_condition; i--) {
        take(s, i);
        release(s, i);
    }
    /* It may have been refused only for coming before its turn. */
    if (s->cursor >= 0 && s->cursor < index)
        s->refused[s->cursor] = 0;
}

static void schedule_arithmetic(scheduler *s, int first)
{
    mir_packing packing = {0};
    for (int i = first; i >= 0 && packing.count < MIDGARD_UNITS; i = best_arithmetic(s))
        try_packing(s, &packing, i);
    assert(packing.count || packing.branch);
    add_bundle(s, mir_finish_packing(&packing));
}

/* Loads and stores */

typedef struct transfers {
    int index[2];
    unsigned count;
    uint8_t taken;
    bool lacks_room; /* another is only waiting for argument registers */
} transfers;

static transfers find_transfers(scheduler *s)
{
    transfers found = {.taken = s->taken[MIR_FOR_LOAD_STORE]};
    for (unsigned heads = 0; heads < 2; heads++) {
        for (int i = s->cursor; i >= window_top(s) && found.count < 2; i--) {
            const mir_inst *inst = s->insts[i];
            if (s->state[i] != READY || inst->kind != MIR_LOAD_STORE ||
                mir_is_head(s->program, inst) != heads || !is_allowed(s, i))
                continue;
            if (place_arguments(s, inst, &found.taken))
                found.index[found.count++] = i;
            else
                found.lacks_room |= s->taken[MIR_FOR_LOAD_STORE] != 0;
        }
    }
    return found;
}

static void schedule_transfers(scheduler *s, const transfers *found)
{
    mir_bundle bundle = {.kind = MIR_LOAD_STORE};
    s->taken[MIR_FOR_LOAD_STORE] = found->taken;
    for (unsigned k = 0; k < found->count; k++) {
        bundle.slot[found->count - 1 - k] = s->insts[found->index[k]];
        take(s, found->index[k]);
    }
    for (unsigned k = 0; k < found->count; k++)
        release(s, found->index[k]);
    add_bundle(s, bundle);
}

/* A lone transfer waits for a partner, unless more hangs on it than on any arithmetic. */
static void schedule_next(scheduler *s)
{
    bool needs_jump = s->block->succ[0] && s->block->succ[0]->index != s->block->index + 1;
    if (needs_jump && !s->block->bundles.count) {
        int last = best_arithmetic(s);
        if (last >= 0) {
            schedule_arithmetic(s, last);
            return;
        }
    }
    if (schedule_lone(s))
        return;
    transfers found = find_transfers(s);
    if (s->cursor >= 0)
        s->refused[s->cursor] = 0;
    int best = found.count < 2 ? best_arithmetic(s) : -1;
    if (best < 0 ||
        (found.count && !found.lacks_room && s->depth[found.index[0]] > priority(s, best))) {
        if (!found.count)
            util_fail(s->program->arena->trap, HONE_ERROR_INTERNAL, "t860: the scheduler is stuck");
        schedule_transfers(s, &found);
    } else {
        schedule_arithmetic(s, best);
    }
}

/* In stages, of which a bundle has two. */
static uint32_t distance(const mir_inst *earlier, const mir_inst *later)
{
    return earlier->kind == MIR_ALU && later->kind == MIR_ALU &&
                   midgard_alu_ops[earlier->op].units & MIDGARD_FIRST_STAGE &&
                   midgard_alu_ops[later->op].units & MIDGARD_SECOND_STAGE
               ? 1
               : 2;
}

static void begin_block(scheduler *s, mir_block *block, const mir_graph *graph)
{
    s->block = block;
    s->insts = block->insts.data;
    s->graph = graph;
    s->cursor = (int)block->insts.count - 1;
    memset(s->texel, 0, sizeof s->texel);
    block->bundles.count = 0;
    for (int i = 0; i <= s->cursor; i++) {
        const mir_node *node = &graph->nodes[i];
        s->waiting[i] = node->num_succs;
        s->state[i] = node->num_succs ? WAITING : READY;
        s->refused[i] = s->depth[i] = 0;
        for (uint32_t k = 0; k < node->num_preds; k++) {
            uint32_t pred = graph->preds.data[node->first_pred + k];
            s->depth[i] =
                UTIL_MAX(s->depth[i], s->depth[pred] + distance(s->insts[pred], s->insts[i]));
        }
        mir_for_src(src, s->insts[i]) {
            mir_for_lane(lane, mir_lanes_read(src))
                s->regs[src->reg].last_read[lane] = (uint32_t)i;
        }
    }
    mir_pressure_begin(&s->pressure, block);
    for (int i = s->cursor; i >= 0; i--) {
        mir_pressure_step(&s->pressure, s->insts[i]);
        s->above[i] = s->pressure.count;
    }
    mir_pressure_begin(&s->pressure, block);
    for (uint32_t i = 0; i < block->live_out.count; i++)
        s->regs[block->live_out.data[i].reg].live_since = 0;
}

static void schedule_block(scheduler *s, mir_block *block, const mir_graph *graph)
{
    begin_block(s, block, graph);
    int last = s->cursor;
    if (last >= 0 && s->insts[last]->kind == MIR_BRANCH) {
        schedule_arithmetic(s, last);
    } else if (last >= 0 && s->insts[last]->kind == MIR_WRITEOUT) {
        take(s, last);
        release(s, last);
        add_bundle(s, (mir_bundle){.kind = MIR_WRITEOUT, .slot = {s->insts[last]}});
    }
    while (s->cursor >= 0)
        schedule_next(s);
    mir_bundle *bundles = block->bundles.data;
    for (uint32_t low = 0, high = block->bundles.count; low + 1 < high; low++, high--) {
        mir_bundle swapped = bundles[low];
        bundles[low] = bundles[high - 1];
        bundles[high - 1] = swapped;
    }
}

void mir_schedule(mir_program *program, const mir_graph *graphs, unsigned pressure_limit)
{
    util_arena *arena = program->arena;
    scheduler s = {.program = program,
                   .pressure = mir_pressure_new(program),
                   .limit = (int)pressure_limit,
                   .regs = UTIL_NEW(arena, reg_state, program->regs.count)};
    uint32_t longest = 0;
    mir_for_block(block, program) {
        longest = UTIL_MAX(longest, block->insts.count);
        mir_for_inst(inst, block)
            s.regs[inst->dest].writers++;
    }
    for (uint32_t reg = 0; reg < program->regs.count; reg++)
        reg_of(&s, reg)->placed = false;
    s.state = UTIL_NEW_RAW(arena, uint8_t, longest);
    s.waiting = UTIL_NEW_RAW(arena, uint32_t, longest);
    s.depth = UTIL_NEW_RAW(arena, uint32_t, longest);
    s.refused = UTIL_NEW_RAW(arena, uint32_t, longest);
    s.above = UTIL_NEW_RAW(arena, int, longest);
    mir_for_block(block, program)
        schedule_block(&s, block, &graphs[block->index]);
}
