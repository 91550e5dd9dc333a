/* Removing moves between work registers, lane by lane.
 *
 * Two lanes become one if neither is written, other than by a copy of the two, while the other is
 * live. Their registers then become one, which needs room for the lanes of both. This serves the
 * copies of phis and the moves that gather a vector alike. */
#include "midgard/machine.h"

/* Joining takes time in proportion to the ranges of both lanes, so long lists stop growing. */
enum {
    MAX_RANGES = 1024
};

typedef struct coalescer {
    mir_program *program;
    uint32_t *parent;   /* by lane: one that it has become, or itself */
    uint32_t *location; /* by surviving lane: 4 * register + lane, where it is now */
    uint32_t *occupant; /* the reverse; 0 for a free lane */
    mir_range **ranges; /* by surviving lane */
    uint32_t *num_ranges;
} coalescer;

static uint32_t find(const coalescer *c, uint32_t lane)
{
    while (c->parent[lane] != lane)
        lane = c->parent[lane] = c->parent[c->parent[lane]];
    return lane;
}

static bool is_candidate(const mir_program *program, const mir_inst *inst)
{
    return mir_is_plain_move(program, inst) && inst->src[1].kind == MIR_REG &&
           mir_is_head(program, inst) && mir_reg_at(program, inst->src[1].reg)->file == MIR_WORK;
}

static bool disturbs(const coalescer *c, const mir_range *range, uint32_t a, uint32_t b)
{
    if (!range->def || !is_candidate(c->program, range->def))
        return range->def != NULL;
    const mir_src *src = &range->def->src[1];
    uint32_t from = find(c, 4 * src->reg + src->lane[range->def_lane]);
    return from != a && from != b;
}

static bool interfere(const coalescer *c, uint32_t a, uint32_t b)
{
    const mir_range *next[2] = {c->ranges[a], c->ranges[b]};
    uint32_t live_until[2] = {0, 0};
    if (c->num_ranges[a] + c->num_ranges[b] > MAX_RANGES)
        return true;
    while (next[0] || next[1]) {
        unsigned side = !next[0] || (next[1] && next[1]->begin < next[0]->begin);
        const mir_range *range = next[side], *other = next[!side];
        bool overlaps = range->begin < live_until[!side] || (other && other->begin == range->begin);
        if (overlaps && disturbs(c, range, a, b))
            return true;
        live_until[side] = UTIL_MAX(live_until[side], range->end);
        next[side] = range->next;
    }
    return false;
}

/* `b` becomes `a`. */
static void join(coalescer *c, uint32_t a, uint32_t b)
{
    mir_range *next[2] = {c->ranges[a], c->ranges[b]}, **tail = &c->ranges[a];
    while (next[0] && next[1]) {
        unsigned side = next[1]->begin < next[0]->begin;
        *tail = next[side];
        tail = &next[side]->next;
        next[side] = *tail;
    }
    *tail = next[0] ? next[0] : next[1];
    c->num_ranges[a] += c->num_ranges[b];
    c->parent[b] = a;
    c->occupant[c->location[b]] = 0;
}

static unsigned count_lanes(const coalescer *c, uint32_t reg)
{
    unsigned count = 0;
    for (unsigned lane = 0; lane < 4; lane++)
        count += c->occupant[4 * reg + lane] != 0;
    return count;
}

static void move_in(coalescer *c, uint32_t reg, uint32_t from)
{
    uint32_t free_lane = 4 * reg;
    for (uint32_t at = 4 * from; at < 4 * from + 4; at++) {
        if (!c->occupant[at])
            continue;
        while (c->occupant[free_lane])
            free_lane++;
        c->occupant[free_lane] = c->occupant[at];
        c->location[c->occupant[at]] = free_lane;
        c->occupant[at] = 0;
    }
}

static void try_move(coalescer *c, const mir_inst *move)
{
    const mir_src *src = &move->src[1];
    uint32_t to[4], from[4], to_reg = 0, from_reg = 0;
    unsigned count = 0;
    mir_for_lane(i, move->mask) {
        to[count] = find(c, 4 * move->dest + i);
        from[count] = find(c, 4 * src->reg + src->lane[i]);
        to_reg = c->location[to[count]] / 4;
        from_reg = c->location[from[count]] / 4;
        if (to[count] == from[count])
            continue;
        /* Pairs that share a lane could interfere with each other. */
        for (unsigned k = 0; k < count; k++) {
            if (to[k] == to[count] || from[k] == from[count] || to[k] == from[count] ||
                from[k] == to[count])
                return;
        }
        if (interfere(c, to[count], from[count]))
            return;
        count++;
    }
    if ((to_reg != from_reg && count_lanes(c, to_reg) + count_lanes(c, from_reg) - count > 4) ||
        !opt_permit(c->program->opt, OPT_COPIES))
        return;
    for (unsigned k = 0; k < count; k++)
        join(c, to[k], from[k]);
    if (to_reg != from_reg)
        move_in(c, to_reg, from_reg);
}

static uint32_t location_of(const coalescer *c, uint32_t reg, unsigned lane)
{
    return c->location[find(c, 4 * reg + lane)];
}

/* Returns whether anything is left of the instruction. */
static bool rewrite(const coalescer *c, mir_inst *inst)
{
    bool is_copy = is_candidate(c->program, inst);
    mir_for_src(src, inst) {
        uint32_t reg = src->reg;
        mir_for_lane(i, src->kind == MIR_REG ? src->read : 0) {
            uint32_t location = location_of(c, reg, src->lane[i]);
            src->reg = location / 4;
            src->lane[i] = location % 4;
        }
    }
    if (!inst->dest)
        return true;
    uint32_t from[4] = {0}, reg = inst->dest;
    unsigned mask = 0;
    mir_for_lane(i, inst->mask) {
        uint32_t location = location_of(c, reg, i);
        inst->dest = location / 4;
        from[location % 4] = i;
        if (!is_copy || location != 4 * inst->src[1].reg + inst->src[1].lane[i])
            mask |= 1u << location % 4;
    }
    mir_shuffle(inst, mask, from);
    return mask != 0;
}

static mir_range **number_and_find_ranges(mir_program *program)
{
    mir_list *order = UTIL_NEW_RAW(program->arena, mir_list, program->blocks.count);
    uint32_t position = 0;
    mir_find_liveness(program);
    mir_for_block(block, program) {
        order[block->index] = block->insts;
        block->begin = position++;
        /* A cluster reads as a whole, when its head does. */
        mir_for_inst(inst, block) {
            inst->reads_at = inst->writes_at = position;
            position += mir_is_head(program, inst);
        }
        block->end = position;
    }
    return mir_find_ranges(program, order);
}

static bool is_phi_copy(const mir_program *program, const mir_inst *inst)
{
    return mir_reg_at(program, inst->dest)->is_phi || mir_reg_at(program, inst->src[1].reg)->is_phi;
}

void mir_coalesce(mir_program *program)
{
    uint32_t lanes = 4 * program->regs.count, deepest = 0;
    coalescer c = {program,
                   UTIL_NEW_RAW(program->arena, uint32_t, lanes),
                   UTIL_NEW_RAW(program->arena, uint32_t, lanes),
                   UTIL_NEW_RAW(program->arena, uint32_t, lanes),
                   number_and_find_ranges(program),
                   UTIL_NEW(program->arena, uint32_t, lanes)};
    for (uint32_t lane = 0; lane < lanes; lane++) {
        c.parent[lane] = c.location[lane] = lane;
        c.occupant[lane] = c.ranges[lane] ? lane : 0;
        for (const mir_range *range = c.ranges[lane]; range; range = range->next)
            c.num_ranges[lane]++;
    }
    mir_for_block(block, program)
        deepest = UTIL_MAX(deepest, block->loop_depth);
    /* Inner loops first, and there the copies of phis, which may cost a block as well as a move. */
    for (uint32_t round = 2 * UTIL_MIN(deepest, 3) + 2; round-- > 0;) {
        mir_for_block(block, program) {
            if (UTIL_MIN(block->loop_depth, 3) != round / 2)
                continue;
            mir_for_inst(inst, block) {
                if (is_candidate(program, inst) && is_phi_copy(program, inst) == round % 2)
                    try_move(&c, inst);
            }
        }
    }
    mir_for_block(block, program) {
        uint32_t kept = 0;
        mir_for_inst(inst, block) {
            if (rewrite(&c, inst))
                block->insts.data[kept++] = inst;
        }
        block->insts.count = kept;
    }
}
