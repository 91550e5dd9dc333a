/* Which lanes are live where. Each register is followed backward from its uses, so the work is
 * that of the answer's size, and not blocks times registers. */
#include "midgard/machine.h"

/* What one block does with one register. */
typedef struct mention {
    mir_block *block;
    uint8_t needed, written; /* lanes read before they are written, and lanes written */
    struct mention *next;
} mention;

typedef struct block_state {
    uint32_t reg; /* that the rest is about */
    uint8_t written, live_in;
} block_state;

static mention *mention_in(util_arena *arena, mention **list, mir_block *block)
{
    if (!*list || (*list)->block != block) {
        mention *fresh = UTIL_NEW_RAW(arena, mention, 1);
        *fresh = (mention){.block = block, .next = *list};
        *list = fresh;
    }
    return *list;
}

static mention **find_mentions(const mir_program *program)
{
    mention **mentions = UTIL_NEW(program->arena, mention *, program->regs.count);
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            mir_for_src(src, inst) {
                if (src->kind != MIR_REG)
                    continue;
                mention *m = mention_in(program->arena, &mentions[src->reg], block);
                m->needed |= mir_lanes_read(src) & ~m->written;
            }
            if (inst->dest)
                mention_in(program->arena, &mentions[inst->dest], block)->written |= inst->mask;
        }
    }
    return mentions;
}

static block_state *state_for(block_state *states, const mir_block *block, uint32_t reg)
{
    block_state *state = &states[block->index];
    if (state->reg != reg)
        *state = (block_state){.reg = reg};
    return state;
}

void mir_find_liveness(mir_program *program)
{
    util_arena *arena = program->arena;
    mir_for_block(block, program)
        block->preds.count = block->live_out.count = 0;
    mir_for_block(block, program) {
        for (unsigned i = 0; i < 2 && block->succ[i]; i++)
            UTIL_PUSH(arena, block->succ[i]->preds, block);
    }
    mention **mentions = find_mentions(program);
    block_state *states = UTIL_NEW(arena, block_state, program->blocks.count);
    UTIL_VEC(mir_block *) work = {0};
    for (uint32_t reg = 1; reg < program->regs.count; reg++) {
        for (const mention *m = mentions[reg]; m; m = m->next) {
            states[m->block->index] = (block_state){reg, m->written, m->needed};
            if (m->needed)
                UTIL_PUSH(arena, work, m->block);
        }
        while (work.count) {
            const mir_block *block = UTIL_POP(work);
            unsigned live = states[block->index].live_in;
            IR_FOR_EACH(mir_block, pred, block->preds) {
                if (!pred->live_out.count || UTIL_LAST(pred->live_out).reg != reg)
                    UTIL_PUSH(arena, pred->live_out, (mir_lanes){reg, 0});
                UTIL_LAST(pred->live_out).mask |= live;
                block_state *state = state_for(states, pred, reg);
                if (live & ~state->written & ~state->live_in) {
                    state->live_in |= live & ~state->written;
                    UTIL_PUSH(arena, work, pred);
                }
            }
        }
    }
}

typedef struct range_builder {
    util_arena *arena;
    mir_range **ranges;
    bool *is_open; /* the lane's first range has yet to meet its definition */
    UTIL_VEC(uint32_t) opened;
} range_builder;

static mir_range *open_range(range_builder *b, uint32_t lane, uint32_t begin, uint32_t end)
{
    if (!b->is_open[lane]) {
        mir_range *range = UTIL_NEW_RAW(b->arena, mir_range, 1);
        *range = (mir_range){.begin = begin, .end = end, .next = b->ranges[lane]};
        b->ranges[lane] = range;
        b->is_open[lane] = true;
        UTIL_PUSH(b->arena, b->opened, lane);
    }
    b->ranges[lane]->end = UTIL_MAX(b->ranges[lane]->end, end);
    return b->ranges[lane];
}

static void add_block_ranges(range_builder *b, const mir_block *block, const mir_list *order)
{
    for (uint32_t i = 0; i < block->live_out.count; i++) {
        mir_for_lane(lane, block->live_out.data[i].mask)
            open_range(b, 4 * block->live_out.data[i].reg + lane, block->begin, block->end);
    }
    for (uint32_t i = order->count; i-- > 0;) {
        mir_inst *inst = order->data[i];
        mir_for_lane(lane, inst->dest ? inst->mask : 0) {
            mir_range *range = open_range(b, 4 * inst->dest + lane, 0, inst->writes_at + 1);
            range->begin = inst->writes_at;
            range->def = inst;
            range->def_lane = lane;
            b->is_open[4 * inst->dest + lane] = false;
        }
        mir_for_src(src, inst) {
            mir_for_lane(lane, mir_lanes_read(src))
                open_range(b, 4 * src->reg + lane, block->begin, inst->reads_at);
        }
    }
    while (b->opened.count)
        b->is_open[UTIL_POP(b->opened)] = false;
}

mir_range **mir_find_ranges(const mir_program *program, const mir_list *order)
{
    size_t lanes = 4 * (size_t)program->regs.count;
    range_builder b = {.arena = program->arena,
                       .ranges = UTIL_NEW(program->arena, mir_range *, lanes),
                       .is_open = UTIL_NEW(program->arena, bool, lanes)};
    for (uint32_t i = program->blocks.count; i-- > 0;)
        add_block_ranges(&b, program->blocks.data[i], &order[i]);
    return b.ranges;
}
