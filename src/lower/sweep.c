/* Rebuilds the shader with what lower_recount found: vectors lose the lanes that nothing reads,
 * and phis, inputs and texels that are only wanted in 16 bits get 16 bits. */
#include "lower/build.h"

typedef struct lane_map {
    uint8_t kept[4];  /* the old lanes that stay */
    uint8_t moved[4]; /* where each old lane went */
    unsigned count;
} lane_map;

static lane_map map_lanes(unsigned mask)
{
    lane_map map = {0};
    for (unsigned lane = 0; lane < 4; lane++) {
        if (mask >> lane & 1) {
            map.moved[lane] = map.count;
            map.kept[map.count++] = lane;
        }
    }
    return map;
}

static void finish(lower_inst *inst, lower_src value, const lane_map *map)
{
    if (value.def != inst)
        lower_replace(inst, lower_swizzle(value, inst->lanes, map->moved));
}

static bool is_available(lower_src value, const lower_block *block)
{
    for (unsigned i = 0; i < value.lanes; i++) {
        const lower_block *home = lower_lane(value, i).def->block;
        if (home && (home == block || !lower_dominates(home, block)))
            return false;
    }
    return true;
}

/* The one value that the phi can have in these lanes, or absent. */
static lower_src only_value(lower_builder *b, lower_inst *phi, const lane_map *map)
{
    lower_src lanes[4];
    for (unsigned lane = 0; lane < map->count; lane++) {
        lower_src self = lower_lane(lower_whole(phi), map->kept[lane]), only = LOWER_ABSENT;
        for (unsigned i = 0; i < phi->num_srcs; i++) {
            lower_src value = lower_resolve(b, lower_lane(phi->src[i], map->kept[lane]));
            if (value.def->op == LOWER_UNDEF || lower_same(value, self))
                continue;
            if (only.def && !lower_same(only, value))
                return LOWER_ABSENT;
            only = value;
        }
        lanes[lane] = only.def ? only : lower_undef(b, phi->bits);
    }
    lower_src value = lower_gather(b, map->count, lanes);
    return is_available(value, phi->block) ? value : LOWER_ABSENT;
}

static bool has_only_halves(lower_builder *b, const lower_inst *phi, const lane_map *map)
{
    bool has_conversion = false;
    for (unsigned i = 0; i < phi->num_srcs; i++) {
        lower_src value = lower_swizzle(phi->src[i], map->count, map->kept);
        if (!lower_as_half(b, value, false).def)
            return false;
        has_conversion |= lower_lane(value, 0).def->op == LOWER_F2F;
    }
    return has_conversion && opt_permit(b->opt, OPT_HALVES);
}

static void sweep_phi(lower_builder *b, lower_inst *phi)
{
    lane_map map = map_lanes(phi->read_mask);
    lower_src value = only_value(b, phi, &map);
    if (value.def) {
        finish(phi, value, &map);
        return;
    }
    bool narrows = has_only_halves(b, phi, &map);
    lower_inst *result = phi;
    if (narrows || map.count != phi->lanes)
        result = lower_phi_new(b, b->block, narrows ? 16 : phi->bits, map.count);
    else
        UTIL_PUSH(b->arena, b->block->phis, phi);
    uint32_t ones = 0;
    for (unsigned i = 0; i < phi->num_srcs; i++) {
        value = lower_resolve(b, lower_swizzle(phi->src[i], map.count, map.kept));
        result->src[i] = narrows ? lower_as_half(b, value, false) : value;
        ones |= result->src[i].def->ones;
    }
    result->ones &= ones;
    finish(phi, lower_convert(b, LOWER_F2F, phi->bits, lower_whole(result)), &map);
}

static lower_inst *copy_of(lower_builder *b, const lower_inst *inst)
{
    size_t size = sizeof *inst + inst->num_srcs * sizeof *inst->src;
    return memcpy(util_alloc(b->arena, size), inst, size);
}

static bool may_narrow(const lower_inst *inst)
{
    return inst->bits == 32 && (inst->flags & LOWER_RELAXED) && !(inst->mark & LOWER_HAS_WIDE_USE);
}

static void take_constant_index(lower_builder *b, lower_src *index, uint32_t *element)
{
    uint32_t value;
    if (lower_splat_value(lower_resolve(b, *index), &value)) {
        *element += value;
        *index = LOWER_ABSENT;
    }
}

/* Loads, inputs and built-ins keep the lanes from the first to the last that is read. */
static void sweep_read(lower_builder *b, lower_inst *inst)
{
    unsigned first = 0, end = inst->lanes;
    if (!lower_is(inst, LOWER_TEXTURE)) {
        first = __builtin_ctz(inst->read_mask);
        end = 32 - __builtin_clz(inst->read_mask);
    }
    lane_map map = map_lanes((1u << end) - (1u << first));
    unsigned bits = inst->bits;
    bool narrows = may_narrow(inst) && opt_permit(b->opt, OPT_HALVES);
    lower_inst *result = map.count != inst->lanes || narrows ? copy_of(b, inst) : inst;
    result->lanes = map.count;
    if (narrows)
        result->bits = 16, result->ones = 0xffff;
    if (inst->op == LOWER_LOAD) {
        result->mem.offset += first * inst->mem.bits / 8;
        finish(inst, lower_emit_access(b, result), &map);
        return;
    }
    if (!lower_is(inst, LOWER_TEXTURE))
        result->io.component += first;
    finish(inst, lower_convert(b, LOWER_F2F, bits, lower_emit(b, result)), &map);
}

static void narrow_output(lower_builder *b, lower_inst *inst)
{
    const lower_varying *output = &b->shader->outputs.data[inst->io.varying];
    if (b->shader->stage != LOWER_FRAGMENT || output->builtin != LOWER_NONE ||
        output->type != LOWER_TYPE_FLOAT || lower_is_const(lower_resolve(b, inst->src[0])))
        return;
    bool may_round = output->is_relaxed && !b->opt->options->float_exact;
    lower_src half = lower_as_half(b, inst->src[0], may_round);
    if (half.def && opt_permit(b->opt, OPT_HALVES))
        inst->src[0] = half;
}

static void sweep_other(lower_builder *b, lower_inst *inst)
{
    uint32_t value;
    lane_map map = map_lanes(0xf);
    if (lower_is(inst, LOWER_TEXTURE)) {
        take_constant_index(b, &inst->src[LOWER_TEX_IMAGE_INDEX], &inst->tex.image_element);
        take_constant_index(b, &inst->src[LOWER_TEX_SAMPLER_INDEX], &inst->tex.sampler_element);
    }
    switch (inst->op) {
    case LOWER_VEC: inst->block = NULL; return;
    case LOWER_FDOT: finish(inst, lower_dot(b, inst->src[0], inst->src[1]), &map); return;
    case LOWER_ANY:
    case LOWER_ALL: finish(inst, lower_reduce(b, inst->op, inst->src[0]), &map); return;
    case LOWER_OUTPUT: narrow_output(b, inst); break;
    case LOWER_DISCARD:
    case LOWER_DEMOTE:
        if (lower_splat_value(lower_resolve(b, inst->src[0]), &value)) {
            if (!value)
                return;
            inst->src[0] = LOWER_ABSENT;
        }
        break;
    default: break;
    }
    if (lower_is(inst, LOWER_EFFECT) || inst->op == LOWER_BUFFER_SIZE) {
        lower_src result =
            lower_is(inst, LOWER_MEMORY) ? lower_emit_access(b, inst) : lower_emit(b, inst);
        finish(inst, result, &map);
    } else {
        sweep_read(b, inst);
    }
}

static void sweep_inst(lower_builder *b, lower_inst *inst)
{
    b->flags = inst->flags;
    if (!lower_is(inst, LOWER_LANEWISE)) {
        sweep_other(b, inst);
        return;
    }
    lane_map map = map_lanes(inst->read_mask);
    lower_src operands[3];
    for (unsigned i = 0; i < inst->num_srcs; i++)
        operands[i] =
            inst->lanes == 1 ? inst->src[i] : lower_swizzle(inst->src[i], map.count, map.kept);
    finish(inst, lower_alu(b, inst->op, inst->bits, operands, inst), &map);
}

static void sweep_condition(lower_builder *b, lower_block *block)
{
    block->condition = lower_resolve(b, block->condition);
    if (!block->condition.def)
        return;
    if (block->condition.def->op == LOWER_UNDEF)
        block->condition = lower_int(b, 1, 0);
    if (block->condition.def->op == LOWER_INOT && opt_permit(b->opt, OPT_BRANCHES)) {
        lower_block *if_true = block->succ[0];
        block->condition = lower_inner(b, block->condition, 0);
        block->succ[0] = block->succ[1];
        block->succ[1] = if_true;
    }
}

void lower_sweep(lower_builder *b)
{
    lower_restart_numbering(b);
    IR_FOR_EACH(lower_block, block, b->shader->blocks) {
        lower_block old = *block;
        memset(&block->phis, 0, sizeof block->phis);
        memset(&block->insts, 0, sizeof block->insts);
        UTIL_RESERVE(b->arena, block->insts, old.insts.count);
        b->block = block;
        b->flags = 0;
        IR_FOR_EACH(lower_inst, phi, old.phis) {
            b->loc = phi->loc;
            sweep_phi(b, phi);
        }
        IR_FOR_EACH(lower_inst, inst, old.insts) {
            b->loc = inst->loc;
            sweep_inst(b, inst);
        }
        sweep_condition(b, block);
    }
    lower_place_phi_operands(b);
}
