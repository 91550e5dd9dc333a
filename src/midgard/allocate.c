/* Giving each lane a place in the work registers, after scheduling.
 *
 * Time is counted in units, and for each moment one bit set says which 16-bit lanes are in use. The
 * lanes of a virtual register share a physical one, but each has its own lifetime and may lie in
 * any order, since every instruction swizzles. A value that only passes between the two stages of
 * one bundle takes a pipeline register. */
#include "midgard/machine.h"

#include <stdlib.h>

enum {
    AFTER_UNITS = MIDGARD_UNITS,
    MOMENTS = MIDGARD_UNITS + 1 /* of a bundle */
};

/* A byte for each register. */
typedef union usage {
    uint64_t words[2];
    uint8_t reg[MIDGARD_WORK_REGISTERS];
} usage;

typedef struct candidate {
    uint32_t reg, begin, size; /* in 16-bit lanes */
    uint64_t rank;             /* the least goes first */
} candidate;

typedef struct allocator {
    mir_program *program;
    unsigned registers;
    mir_range **ranges;
    uint64_t *weight; /* by register: what spilling it would cost */
    usage *used;
    uint32_t moments;
    mir_list writeouts;
    UTIL_VEC(candidate) candidates;
} allocator;

static void number_bundle(allocator *a, const mir_block *block, const mir_bundle *bundle,
                          mir_list *order)
{
    for (unsigned slot = 0; slot < MIDGARD_UNITS; slot++) {
        mir_inst *inst = bundle->slot[slot];
        if (!inst)
            continue;
        inst->reads_at = inst->writes_at = a->moments + (bundle->kind == MIR_ALU ? slot : 0);
        if (bundle->kind == MIR_WRITEOUT)
            inst->reads_at = a->moments + AFTER_UNITS;
        if (bundle->kind == MIR_WRITEOUT)
            UTIL_PUSH(a->program->arena, a->writeouts, inst);
        UTIL_PUSH(a->program->arena, *order, inst);
        uint64_t weight = 1u << 2 * UTIL_MIN(block->loop_depth, 4);
        a->weight[inst->dest] += weight;
        mir_for_src(src, inst)
            a->weight[src->kind == MIR_REG ? src->reg : 0] += weight;
    }
    a->moments += MOMENTS;
}

static unsigned lanes_in_use(const allocator *a, uint32_t reg)
{
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < 4; lane++)
        lanes |= (unsigned)(a->ranges[4 * reg + lane] != NULL) << lane;
    return lanes;
}

/* Mesa only ever gives VMUL r24, so SADD takes r25 (midgard_ra_pipeline.c). */
static bool take_pipeline_register(const allocator *a, uint32_t reg, uint32_t begin)
{
    uint32_t bundle = begin / MOMENTS * MOMENTS;
    mir_for_lane(lane, lanes_in_use(a, reg)) {
        const mir_range *range = a->ranges[4 * reg + lane];
        if (range->next || !range->def || range->def->kind != MIR_ALU ||
            range->begin > bundle + MIDGARD_SADD || range->end > bundle + AFTER_UNITS)
            return false;
    }
    mir_reg *described = mir_reg_at(a->program, reg);
    described->placed = true;
    described->physical = MIDGARD_R_PIPELINE + (begin != bundle);
    memcpy(described->place, (uint8_t[4]){0, 1, 2, 3}, sizeof described->place);
    return true;
}

static void find_candidates(allocator *a)
{
    mir_program *program = a->program;
    mir_list *order = UTIL_NEW(program->arena, mir_list, program->blocks.count);
    mir_for_block(block, program) {
        block->begin = a->moments;
        for (uint32_t i = 0; i < block->bundles.count; i++)
            number_bundle(a, block, &block->bundles.data[i], &order[block->index]);
        block->end = a->moments;
    }
    a->ranges = mir_find_ranges(program, order);
    for (uint32_t reg = 1; reg < program->regs.count; reg++) {
        const mir_reg *described = mir_reg_at(program, reg);
        unsigned lanes = lanes_in_use(a, reg);
        if (!lanes || described->file != MIR_WORK ||
            (described->placed && described->physical >= MIDGARD_R_PIPELINE))
            continue;
        candidate c = {reg, UINT32_MAX, mir_count(lanes) << !described->half, 0};
        mir_for_lane(lane, lanes)
            c.begin = UTIL_MIN(c.begin, a->ranges[4 * reg + lane]->begin);
        if (!take_pipeline_register(a, reg, c.begin))
            UTIL_PUSH(program->arena, a->candidates, c);
    }
}

static unsigned place_bits(const mir_reg *reg, unsigned place)
{
    return reg->half ? 1u << place : 3u << 2 * place;
}

/* The places that overlap any of these 16-bit lanes. */
static unsigned places_in(const mir_reg *reg, unsigned bits)
{
    unsigned pairs = bits | bits >> 1;
    return reg->half ? bits : (pairs & 1) | (pairs >> 1 & 2) | (pairs >> 2 & 4) | (pairs >> 3 & 8);
}

static void find_conflicts(const allocator *a, uint32_t reg, usage conflicts[4])
{
    for (unsigned lane = 0; lane < 4; lane++) {
        uint64_t low = 0, high = 0;
        for (const mir_range *range = a->ranges[4 * reg + lane]; range; range = range->next) {
            for (uint32_t moment = range->begin; moment < range->end; moment++) {
                low |= a->used[moment].words[0];
                high |= a->used[moment].words[1];
            }
        }
        conflicts[lane] = (usage){{low, high}};
    }
}

/* Picks a different one of its `open` places for each lane. */
static bool match(unsigned lanes, const unsigned open[4], unsigned taken, uint8_t place[4])
{
    if (!lanes)
        return true;
    unsigned lane = mir_first(lanes);
    mir_for_lane(choice, open[lane] & ~taken) {
        place[lane] = choice;
        if (match(lanes & (lanes - 1), open, taken | 1u << choice, place))
            return true;
    }
    return false;
}

/* The 16-bit lanes of an instruction all come from one half of a register (midgard_emit.c). */
static bool try_register(allocator *a, uint32_t reg, unsigned lanes, unsigned physical,
                         const usage conflicts[4], const unsigned allowed[4])
{
    mir_reg *described = mir_reg_at(a->program, reg);
    for (unsigned first = 0; first <= 4u * described->half; first += 4) {
        unsigned open[4] = {0};
        mir_for_lane(lane, lanes)
            open[lane] =
                allowed[lane] << first & ~places_in(described, conflicts[lane].reg[physical]);
        if (!match(lanes, open, 0, described->place))
            continue;
        described->placed = true;
        described->physical = physical;
        mir_for_lane(lane, lanes) {
            unsigned bits = place_bits(described, described->place[lane]);
            for (const mir_range *range = a->ranges[4 * reg + lane]; range; range = range->next) {
                for (uint32_t moment = range->begin; moment < range->end; moment++)
                    a->used[moment].reg[physical] |= bits;
            }
        }
        return true;
    }
    return false;
}

/* Tries to keep a source of a writeout where the writeout would move it to. */
static void place_at_result(allocator *a, mir_inst *writeout, const mir_src *src, unsigned physical)
{
    const mir_reg *described = mir_reg_at(a->program, src->reg);
    if (src->kind != MIR_REG || described->placed || described->half)
        return;
    mir_for_src(other, writeout) {
        if (other != src && other->kind == MIR_REG && other->reg == src->reg)
            return;
    }
    unsigned allowed[4] = {0xf, 0xf, 0xf, 0xf};
    mir_for_lane(i, src->read)
        allowed[src->lane[i]] = 1u << i;
    usage conflicts[4];
    find_conflicts(a, src->reg, conflicts);
    try_register(a, src->reg, lanes_in_use(a, src->reg), physical, conflicts, allowed);
}

/* A writeout may be tried again, so its sources must outlast it: each is either in its place
 * already, or in no register that the writeout writes. A blend shader may overwrite r0 to r3
 * (midgard_ra.c). Returns the highest register that writeouts write. */
static unsigned reserve_for_writeouts(allocator *a)
{
    unsigned highest = 0;
    IR_FOR_EACH(mir_inst, writeout, a->writeouts)
        memset(a->used[writeout->writes_at + AFTER_UNITS].reg, 0xff, 4);
    IR_FOR_EACH(mir_inst, writeout, a->writeouts) {
        unsigned last = mir_has_second_colour(writeout) ? 2 : 1;
        if (writeout->op == MIDGARD_IMOV)
            place_at_result(a, writeout, &writeout->src[1], 0);
        place_at_result(a, writeout, &writeout->src[MIR_SRC_EXTRA], last);
        memset(a->used[writeout->writes_at].reg, 0xff, last + 1);
        highest = UTIL_MAX(highest, last);
    }
    return highest;
}

static int by_rank(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->reg > b->reg) - (a->reg < b->reg);
}

typedef enum strategy {
    WIDEST_FIRST,
    EARLIEST_FIRST,
    DEAREST_FIRST /* to spill: those that are long and seldom used are left out */
} strategy;

static uint64_t rank(const allocator *a, const candidate *c, strategy order)
{
    const mir_reg *described = mir_reg_at(a->program, c->reg);
    if (order != DEAREST_FIRST || described->never_spill)
        return (uint64_t)(order == EARLIEST_FIRST ? 0 : 8 - c->size) << 32 | c->begin;
    uint64_t length = 0;
    mir_for_lane(lane, lanes_in_use(a, c->reg)) {
        for (const mir_range *range = a->ranges[4 * c->reg + lane]; range; range = range->next)
            length += range->end - range->begin;
    }
    uint64_t sparseness = length / mir_count(lanes_in_use(a, c->reg)) / a->weight[c->reg] + 1;
    return ((uint64_t)(64 - __builtin_clzll(sparseness)) * 16 + 8 - c->size) << 32 | c->begin;
}

static bool place_all(allocator *a, strategy order, bool *to_spill)
{
    static const unsigned anywhere[4] = {0xf, 0xf, 0xf, 0xf};
    memset(a->used, 0, a->moments * sizeof(usage));
    for (candidate *c = a->candidates.data; c < UTIL_END(a->candidates); c++) {
        mir_reg_at(a->program, c->reg)->placed = false;
        c->rank = rank(a, c, order);
    }
    if (a->candidates.count)
        qsort(a->candidates.data, a->candidates.count, sizeof(candidate), by_rank);
    unsigned highest = reserve_for_writeouts(a);
    bool complete = true;
    for (uint32_t i = 0; i < a->candidates.count && (complete || to_spill); i++) {
        uint32_t reg = a->candidates.data[i].reg, lanes = lanes_in_use(a, reg);
        const mir_reg *described = mir_reg_at(a->program, reg);
        usage conflicts[4];
        find_conflicts(a, reg, conflicts);
        for (unsigned physical = 0; physical < a->registers && !described->placed; physical++)
            try_register(a, reg, lanes, physical, conflicts, anywhere);
        if (described->placed)
            highest = UTIL_MAX(highest, described->physical);
        else if (to_spill)
            to_spill[reg] = !described->never_spill;
        complete &= described->placed;
    }
    a->program->manifest.work_registers = highest + 1;
    return complete;
}

bool mir_allocate(mir_program *program, unsigned registers, bool *to_spill)
{
    util_arena_mark mark = util_arena_save(program->arena);
    allocator a = {.program = program,
                   .registers = registers,
                   .weight = UTIL_NEW(program->arena, uint64_t, program->regs.count)};
    find_candidates(&a);
    a.used = UTIL_NEW_RAW(program->arena, usage, a.moments);
    bool fits = place_all(&a, WIDEST_FIRST, NULL) || place_all(&a, EARLIEST_FIRST, NULL) ||
                (to_spill && place_all(&a, DEAREST_FIRST, to_spill));
    util_arena_rewind(program->arena, mark);
    return fits;
}
