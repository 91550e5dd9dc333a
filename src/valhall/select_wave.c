/* Subgroup operations, from WMASK, a ballot, and CLPER, which reads another thread's register. Mesa
 * gives CLPER one lane for the whole warp, so that is all that is relied on here. */
#include "valhall/select.h"

#define LANE SPECIAL(LANE_ID, 0)

static valhall_operand ballot(valhall_program *p, valhall_operand condition)
{
    return ALU(p, WMASK, 0, FIELD(SUBGROUP, VALHALL_WHOLE_WARP), condition);
}

static valhall_operand first_lane(valhall_program *p, valhall_operand condition)
{
    return OP(p, CLZ, OP(p, BITREV, ballot(p, condition)));
}

static valhall_operand read_lane(valhall_program *p, valhall_operand x, valhall_operand lane,
                                 uint64_t fields)
{
    return ALU(p, CLPER, VALHALL_32, fields | FIELD(SUBGROUP, VALHALL_WHOLE_WARP), x,
               valhall_swizzled(valhall_plain(p, lane), VALHALL_B0));
}

static scalar_block *begin_loop(valhall_program *p)
{
    scalar_block *before = valhall_next_block(p);
    scalar_link(&p->core, before, p->core.cursor);
    return p->core.cursor;
}

scalar_block *valhall_begin_turns(valhall_selector *s, const lower_inst *inst)
{
    valhall_program *p = s->p;
    bool is_texture = lower_is(inst, LOWER_TEXTURE);
    const lower_src *indices = &inst->src[is_texture ? LOWER_TEX_IMAGE_INDEX : LOWER_MEM_BASE];
    scalar_block *header = NULL;
    valhall_operand differs = IMM(0);
    for (unsigned i = 0; i <= is_texture && (inst->flags & LOWER_NON_UNIFORM); i++) {
        if (!indices[i].def || !(indices[i].def->flags & LOWER_DIVERGENT) ||
            (i && !memcmp(indices[0].swizzle, indices[1].swizzle, 4) &&
             indices[0].def == indices[1].def))
            continue;
        header = header ? header : begin_loop(p);
        valhall_operand index = valhall_lane(s, indices[i], 0);
        differs = ALU(p, ICMP_OR, VALHALL_32,
                      FIELD(CONDITION, VALHALL_NE) | FIELD(RESULT, VALHALL_TRUE_ONES), index,
                      read_lane(p, index, first_lane(p, IMM(UINT32_MAX)), 0), differs);
    }
    return header ? valhall_branch_away(p, differs) : NULL;
}

/* Those that the header has sent away go round again, and the others leave from here. */
void valhall_end_turns(valhall_program *p, scalar_block *header)
{
    scalar_block *leaving = valhall_next_block(p);
    scalar_link(&p->core, header, p->core.cursor);
    scalar_link(&p->core, valhall_next_block(p), header);
    scalar_link(&p->core, leaving, p->core.cursor);
}

static scalar_node *new_phi(valhall_program *p, valhall_operand first)
{
    scalar_node *phi = scalar_new_node(&p->core, 2, (valhall_operand[]){first, NOTHING});
    phi->is_phi = true;
    scalar_define(&p->core, phi, 1, false);
    UTIL_PUSH(p->core.arena, p->core.cursor->phis, phi);
    return phi;
}

/* What CLPER gives for a thread that is not active, so that it changes nothing. */
static uint64_t neutral_result(unsigned combine)
{
    static const uint8_t codes[LOWER_OP_COUNT] = {
        [LOWER_IAND] = 1, [LOWER_UMIN] = 1,  [LOWER_IMUL] = 2,  [LOWER_IMAX] = 4,
        [LOWER_IMIN] = 5, [LOWER_FMUL] = 10, [LOWER_FMAX] = 12, [LOWER_FMIN] = 13};
    return FIELD(INACTIVE, codes[combine]);
}

/* All threads together look at each lane in turn. A shuffle keeps the one that is `key`. A scan
 * combines those whose cluster is `key`, or those up to its own. */
static valhall_operand visit_lanes(valhall_program *p, const lower_inst *inst, valhall_operand x,
                                   valhall_operand start, valhall_operand key)
{
    scalar_block *header = begin_loop(p);
    scalar_node *lane = new_phi(p, IMM(0)), *result = new_phi(p, start);
    valhall_operand next = read_lane(p, x, lane->dst, neutral_result(inst->wave.combine));
    valhall_operand counts = NOTHING;
    if (inst->op == LOWER_SCAN)
        next = valhall_binary(p, inst->wave.combine, result->dst, next);
    if (key.kind)
        counts =
            valhall_binary(p, LOWER_IEQ, key,
                           inst->op == LOWER_SCAN ? read_lane(p, key, lane->dst, 0) : lane->dst);
    else if (inst->wave.is_inclusive)
        counts = valhall_binary(p, LOWER_UGE, LANE, lane->dst);
    else if (inst->wave.is_exclusive)
        counts = valhall_binary(p, LOWER_ULT, lane->dst, LANE);
    result->srcs[1] = counts.kind ? valhall_choose(p, counts, next, result->dst) : next;
    lane->srcs[1] = OP(p, IADD, lane->dst, IMM(1));
    valhall_branch_away(p, valhall_binary(p, LOWER_ULT, lane->srcs[1], IMM(VALHALL_WARP)));
    valhall_end_turns(p, header);
    return result->srcs[1];
}

static valhall_operand select_scan(valhall_selector *s, const lower_inst *inst, valhall_operand x)
{
    valhall_program *p = s->p;
    const uint32_t *size = s->source->workgroup_size;
    bool is_full = s->source->stage == LOWER_COMPUTE && !inst->block->is_divergent &&
                   size[0] * size[1] * size[2] % VALHALL_WARP == 0;
    if (!is_full || inst->src[2].def || inst->wave.is_inclusive || inst->wave.is_exclusive)
        return visit_lanes(p, inst, x, valhall_plain(p, valhall_lane(s, inst->src[1], 0)),
                           valhall_lane(s, inst->src[2], 0));
    for (unsigned step = 1; step < VALHALL_WARP; step *= 2)
        x = valhall_binary(p, inst->wave.combine, x,
                           read_lane(p, x, IMM(step), FIELD(LANE_OP, VALHALL_LANE_XOR)));
    return x;
}

valhall_operand valhall_select_wave(valhall_selector *s, const lower_inst *inst)
{
    valhall_program *p = s->p;
    valhall_operand x = inst->num_srcs ? valhall_lane(s, inst->src[0], 0) : NOTHING;
    valhall_operand y = inst->num_srcs > 1 ? valhall_lane(s, inst->src[1], 0) : NOTHING;
    switch (inst->op) {
    case LOWER_ELECT: return valhall_binary(p, LOWER_IEQ, first_lane(p, IMM(UINT32_MAX)), LANE);
    case LOWER_BALLOT: return ballot(p, x);
    case LOWER_READ_FIRST: return read_lane(p, x, first_lane(p, IMM(UINT32_MAX)), 0);
    case LOWER_READ_WHERE:
        y = scalar_is_constant(y) ? y : read_lane(p, y, first_lane(p, x), 0);
        return valhall_choose(p, ballot(p, x), y, IMM(0));
    case LOWER_SCAN: return select_scan(s, inst, x);
    default: break;
    }
    if (!inst->wave.rotates && !(inst->src[1].def->flags & LOWER_DIVERGENT))
        return read_lane(p, x, y, FIELD(LANE_OP, VALHALL_LANE_XOR));
    y = valhall_binary(p, inst->wave.rotates ? LOWER_IADD : LOWER_IXOR, y, LANE);
    return visit_lanes(p, inst, x, IMM(0), SHIFT(p, LSHIFT_AND, y, 0, IMM(VALHALL_WARP - 1)));
}
