/* Finds the lanes that effects and branches depend on, and drops the rest. */
#include "lower/build.h"

typedef struct liveness {
    util_arena *scratch;
    UTIL_VEC(lower_inst *) pending;
} liveness;

static void clear(lower_inst *inst)
{
    inst->uses = inst->mark = inst->read_mask = 0;
}

static void trace_lanes(lower_inst *vec)
{
    for (unsigned i = 0; i < vec->num_srcs; i++) {
        vec->src[i] = lower_lane(vec->src[i], 0);
        clear(vec->src[i].def);
    }
}

/* Constants and floating vectors are in no block, so they are cleared through their uses. */
static void prepare_operand(lower_src *src)
{
    if (!src->def)
        return;
    while (src->def->op == LOWER_MOVED)
        *src = lower_swizzle(src->def->moved, src->lanes, src->swizzle);
    if (src->def->block)
        return;
    clear(src->def);
    if (src->def->op == LOWER_VEC)
        trace_lanes(src->def);
}

static void prepare(lower_inst *inst)
{
    clear(inst);
    if (inst->op == LOWER_VEC)
        trace_lanes(inst);
    for (unsigned i = 0; i < inst->num_srcs; i++)
        prepare_operand(&inst->src[i]);
}

static void need(liveness *live, lower_src src, unsigned lanes, bool is_wide)
{
    if (!src.def)
        return;
    unsigned mask = src.def->read_mask;
    for (unsigned i = 0; i < src.lanes; i++)
        mask |= (lanes >> i & 1) << src.swizzle[i];
    src.def->mark |= is_wide && lanes ? LOWER_HAS_WIDE_USE : 0;
    if (mask != src.def->read_mask && src.def->num_srcs)
        UTIL_PUSH(live->scratch, live->pending, src.def);
    src.def->read_mask = mask;
}

static void propagate(liveness *live)
{
    while (live->pending.count) {
        const lower_inst *inst = UTIL_POP(live->pending);
        bool follows_lanes = lower_is(inst, LOWER_LANEWISE) || inst->op == LOWER_PHI;
        bool is_wide = inst->op != LOWER_F2F || (inst->flags & LOWER_ROUNDING);
        for (unsigned i = 0; i < inst->num_srcs; i++) {
            unsigned lanes = inst->op == LOWER_VEC ? inst->read_mask >> i & 1
                             : follows_lanes       ? inst->read_mask
                                                   : 0xf;
            need(live, inst->src[i], lanes, is_wide);
        }
    }
}

static void count_use(lower_shader *shader, lower_src src)
{
    if (src.def && !src.def->uses++ && !src.def->block)
        src.def->index = shader->num_values++;
}

static uint32_t keep_live(lower_shader *shader, lower_inst **insts, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t at = 0; at < count; at++) {
        lower_inst *inst = insts[at];
        if (!inst->read_mask && !lower_is(inst, LOWER_EFFECT))
            continue;
        for (unsigned i = 0; i < inst->num_srcs; i++) {
            if (inst->op == LOWER_VEC && !inst->src[i].def->read_mask)
                inst->src[i] = inst->src[__builtin_ctz(inst->read_mask)];
            count_use(shader, inst->src[i]);
        }
        inst->index = shader->num_values++;
        insts[kept++] = inst;
    }
    return kept;
}

void lower_recount(lower_shader *shader)
{
    liveness live = {.scratch = shader->m->scratch};
    util_arena_mark mark = util_arena_save(live.scratch);
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, phi, block->phis)
            prepare(phi);
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            prepare(inst);
            if (lower_is(inst, LOWER_EFFECT))
                UTIL_PUSH(live.scratch, live.pending, inst);
        }
        prepare_operand(&block->condition);
    }
    IR_FOR_EACH(lower_block, block, shader->blocks)
        need(&live, block->condition, 1, true);
    propagate(&live);

    shader->num_values = 0;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        block->phis.count = keep_live(shader, block->phis.data, block->phis.count);
        block->insts.count = keep_live(shader, block->insts.data, block->insts.count);
        count_use(shader, block->condition);
    }
    util_arena_rewind(live.scratch, mark);
}
