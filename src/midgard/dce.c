/* Dead lanes and instructions, and the tables of definitions and uses that other passes start from.
 * Marks outward from effects, so a cycle of phis that feeds only itself dies too. */
#include "midgard/machine.h"

typedef struct writer {
    mir_inst *inst;
    struct writer *next;
} writer;

typedef struct marking {
    util_arena *arena;
    uint8_t *live;    /* lanes, by register */
    writer **writers; /* by register */
    UTIL_VEC(mir_lanes) fresh;
} marking;

/* The sources of an instruction of which only the lanes in `mask` are needed. */
static void mark_sources(marking *m, mir_inst *inst, unsigned mask)
{
    mir_for_src(src, inst) {
        mir_src needed = *src;
        needed.read &= mir_is_lanewise(inst) ? mask : 0xf;
        unsigned lanes = mir_lanes_read(&needed);
        if (lanes && lanes & ~m->live[src->reg]) {
            UTIL_PUSH(m->arena, m->fresh, (mir_lanes){src->reg, lanes & ~m->live[src->reg]});
            m->live[src->reg] |= lanes;
        }
    }
}

static const uint8_t *find_live_lanes(const mir_program *program)
{
    util_arena *arena = program->arena;
    marking m = {.arena = arena,
                 .live = UTIL_NEW(arena, uint8_t, program->regs.count),
                 .writers = UTIL_NEW(arena, writer *, program->regs.count)};
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            if (inst->flags & MIR_EFFECT) {
                mark_sources(&m, inst, 0xf);
                continue;
            }
            writer *entry = UTIL_NEW_RAW(arena, writer, 1);
            *entry = (writer){inst, m.writers[inst->dest]};
            m.writers[inst->dest] = entry;
        }
    }
    while (m.fresh.count) {
        mir_lanes lanes = UTIL_POP(m.fresh);
        for (const writer *w = m.writers[lanes.reg]; w; w = w->next) {
            if (w->inst->mask & lanes.mask)
                mark_sources(&m, w->inst, w->inst->mask & lanes.mask);
        }
    }
    return m.live;
}

static void record(const mir_ssa *ssa, mir_inst *inst)
{
    mir_for_lane(lane, inst->dest && !mir_reg_at(ssa->program, inst->dest)->is_phi ? inst->mask : 0)
        ssa->def[4 * inst->dest + lane] = inst;
    mir_for_src(src, inst) {
        mir_for_lane(lane, mir_lanes_read(src))
            ssa->uses[4 * src->reg + lane]++;
    }
}

mir_ssa mir_remove_dead(mir_program *program)
{
    size_t lanes = 4 * (size_t)program->regs.count;
    mir_ssa ssa = {program, UTIL_NEW(program->arena, mir_inst *, lanes),
                   UTIL_NEW(program->arena, uint32_t, lanes)};
    util_arena_mark mark = util_arena_save(program->arena);
    const uint8_t *live = find_live_lanes(program);
    mir_for_block(block, program) {
        uint32_t kept = 0;
        mir_for_inst(inst, block) {
            unsigned needed = inst->flags & MIR_EFFECT ? inst->mask : inst->mask & live[inst->dest];
            if (!needed && !(inst->flags & MIR_EFFECT))
                continue;
            if (needed != inst->mask)
                mir_shuffle(inst, needed, (uint32_t[4]){0, 1, 2, 3});
            inst->block = block->index;
            block->insts.data[kept++] = inst;
            record(&ssa, inst);
        }
        block->insts.count = kept;
    }
    util_arena_rewind(program->arena, mark);
    return ssa;
}

mir_inst *mir_producer(const mir_ssa *ssa, const mir_src *src)
{
    mir_inst *producer = NULL;
    mir_for_lane(lane, mir_lanes_read(src)) {
        mir_inst *def = ssa->def[4 * src->reg + lane];
        if (!def || (producer && producer != def))
            return NULL;
        producer = def;
    }
    return producer;
}

bool mir_is_only_use(const mir_ssa *ssa, const mir_src *src)
{
    mir_for_lane(lane, mir_lanes_read(src)) {
        if (ssa->uses[4 * src->reg + lane] != 1)
            return false;
    }
    return true;
}

mir_src mir_compose(const mir_src *outer, const mir_src *inner)
{
    mir_src src = *inner;
    src.read = inner->kind ? outer->read : 0;
    mir_for_lane(i, outer->read)
        src.lane[i] = inner->lane[outer->lane[i]];
    return src;
}
