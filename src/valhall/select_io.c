/* Inputs and built-ins. */
#include "valhall/select.h"

valhall_operand valhall_preload(valhall_selector *s, unsigned reg)
{
    valhall_operand *known = &s->preloads[reg - 48];
    if (!known->kind)
        *known = scalar_read_fixed(&s->p->core, scalar_new_node(&s->p->core, 0, NULL), reg);
    return *known;
}

static valhall_operand preloaded_half(valhall_selector *s, unsigned reg, unsigned half)
{
    return OP(s->p, U16_TO_U32, valhall_swizzled(valhall_preload(s, reg), VALHALL_H0 + half));
}

static scalar_node *special_varying(valhall_selector *s, unsigned which, unsigned sampling,
                                    valhall_operand at)
{
    unsigned count = which == VALHALL_POINT_COORD ? 2 : 1;
    valhall_inst message = {FIELD(SPECIAL_INDEX, which) | FIELD(VECTOR, count - 1) |
                                FIELD(FORMAT, VALHALL_F32) | FIELD(SAMPLE, sampling) |
                                FIELD(UPDATE, VALHALL_UPDATE_CLOBBER),
                            .op = VALHALL_LD_VAR_SPECIAL};
    return valhall_message(s->p, message, &at, count);
}

/* A sample is named in the high half. An offset is 8.8 fixed point from the pixel's corner. */
static valhall_operand sampling_place(valhall_selector *s, const lower_inst *inst)
{
    if (!inst->src[0].def)
        return valhall_preload(s, VALHALL_SAMPLE_INFO);
    valhall_operand halves[2] = {IMM(0), valhall_lane(s, inst->src[0], 0)};
    for (unsigned i = 0; i < 2 && inst->io.sampling == LOWER_AT_OFFSET; i++)
        halves[i] = OP(s->p, F32_TO_S32,
                       OP(s->p, FMA, valhall_lane(s, inst->src[0], i), REAL(256), REAL(128)));
    return valhall_pack_halves(s->p, halves[0], halves[1]);
}

/* A load starts at the first component of its location. Every varying is interpolated with
 * perspective; one that should not be was multiplied by w, and is now divided by it. */
void valhall_select_input(valhall_selector *s, const lower_inst *inst)
{
    const lower_varying *input = &s->source->inputs.data[inst->io.varying];
    unsigned count = inst->io.component + valhall_count_lanes(s, inst), location = input->location;
    bool is_vertex = s->source->stage == LOWER_VERTEX;
    bool undoes_w = !is_vertex && !input->is_flat && input->no_perspective;
    unsigned bits = undoes_w ? 32 : inst->bits, format = valhall_format_of(input->type, bits);
    valhall_inst message = {FIELD(VECTOR, count - 1) | FIELD(FORMAT, format),
                            .op = VALHALL_LD_VAR_IMM};
    valhall_operand srcs[3] = {[2] = IMM(location)}, w = NOTHING;
    if (is_vertex) {
        srcs[0] = valhall_preload(s, VALHALL_VERTEX_ID);
        srcs[1] = valhall_preload(s, VALHALL_INSTANCE_ID);
        message.op = location < 16 ? VALHALL_LD_ATTR_IMM : VALHALL_LD_ATTR;
        message.fields |= location < 16 ? FIELD(SHORT_INDEX, location) : 0;
    } else if (input->is_flat || input->type != LOWER_TYPE_FLOAT) {
        message.op = VALHALL_LD_VAR_FLAT_IMM;
        message.fields |= FIELD(INDEX, location) | FIELD(FLAT_SAMPLE, 1);
    } else {
        srcs[0] = sampling_place(s, inst);
        message.fields |= FIELD(INDEX, location) | FIELD(SAMPLE, inst->io.sampling);
    }
    const scalar_node *node = valhall_message(s->p, message, srcs, (count * bits + 31) / 32);
    if (undoes_w)
        w = special_varying(s, VALHALL_FRAG_W, inst->io.sampling, srcs[0])->dst;
    for (unsigned i = inst->io.component; i < count; i++) {
        valhall_operand x = valhall_result_lane(s->p, node, bits, i);
        x = undoes_w ? FMUL(s->p, x, w) : x;
        s->lanes[inst->index][i - inst->io.component] =
            bits == inst->bits ? x : valhall_narrow(s->p, x, inst->flags);
    }
}

/* The driver's table has 8.8 fixed point, x and y in a word. */
static valhall_operand sample_position(valhall_selector *s, unsigned lane)
{
    valhall_operand pair[] = {SPECIAL(SAMPLE_POSITIONS, 0), SPECIAL(SAMPLE_POSITIONS, 1)};
    valhall_advance(s->p, pair, valhall_builtin(s, SPV_BuiltIn_SampleId, 0), 2, false);
    valhall_inst load = {FIELD(OFFSET, 2 * lane), .op = VALHALL_LOAD};
    valhall_operand x = valhall_swizzled(valhall_transfer(s->p, load, pair, 2)->dst, VALHALL_H0);
    return FMUL(s->p, OP(s->p, S16_TO_F32, x), REAL(1 / 256.0f));
}

static valhall_operand frag_coord(valhall_selector *s, unsigned lane)
{
    bool per_sample = s->source->per_sample;
    if (lane >= 2)
        return special_varying(s, lane == 2 ? VALHALL_FRAG_Z : VALHALL_FRAG_W,
                               per_sample ? VALHALL_AT_SAMPLE : VALHALL_AT_CENTER,
                               valhall_preload(s, VALHALL_SAMPLE_INFO))
            ->dst;
    valhall_operand corner = OP(s->p, U32_TO_F32, preloaded_half(s, VALHALL_PIXEL, lane));
    return OP(s->p, FADD, corner, per_sample ? sample_position(s, lane) : REAL(0.5f));
}

static valhall_operand fragment_builtin(valhall_selector *s, uint32_t builtin, unsigned lane)
{
    valhall_program *p = s->p;
    switch (builtin) {
    case SPV_BuiltIn_FragCoord: return frag_coord(s, lane);
    case SPV_BuiltIn_PointCoord:
        return scalar_lane(special_varying(s, VALHALL_POINT_COORD, VALHALL_AT_CENTER,
                                           valhall_preload(s, VALHALL_SAMPLE_INFO))
                               ->dst,
                           lane);
    case SPV_BuiltIn_FrontFacing:
        return valhall_binary(p, LOWER_IEQ, valhall_preload(s, VALHALL_FACING), IMM(0));
    case SPV_BuiltIn_SampleId:
        return SHIFT(p, RSHIFT_AND, valhall_preload(s, VALHALL_SAMPLE_INFO), 16, IMM(31));
    case SPV_BuiltIn_SamplePosition: return sample_position(s, lane);
    case SPV_BuiltIn_SampleMask: return preloaded_half(s, VALHALL_SAMPLE_INFO, 0);
    case SPV_BuiltIn_HelperInvocation:
        return valhall_binary(p, LOWER_IEQ, preloaded_half(s, VALHALL_SAMPLE_INFO, 0), IMM(0));
    case SPV_BuiltIn_PrimitiveId: return valhall_preload(s, VALHALL_PRIMITIVE_ID);
    case SPV_BuiltIn_ViewIndex: s->shader->manifest->multiview = true; /* fall through */
    case SPV_BuiltIn_Layer:
        return OP(p, U8_TO_U32, valhall_swizzled(valhall_preload(s, VALHALL_LAYER), VALHALL_B0));
    default: return NOTHING;
    }
}

static valhall_operand vertex_builtin(valhall_selector *s, uint32_t builtin)
{
    switch (builtin) {
    case SPV_BuiltIn_VertexIndex: return valhall_preload(s, VALHALL_VERTEX_ID);
    case SPV_BuiltIn_InstanceIndex:
        return OP(s->p, IADD, valhall_preload(s, VALHALL_INSTANCE_ID), WORD(s, BASE_INSTANCE, 0));
    case SPV_BuiltIn_DrawIndex: return valhall_preload(s, VALHALL_DRAW_ID);
    case SPV_BuiltIn_BaseVertex: return WORD(s, FIRST_VERTEX, 0);
    case SPV_BuiltIn_BaseInstance: return WORD(s, BASE_INSTANCE, 0);
    case SPV_BuiltIn_ViewIndex: return WORD(s, VIEW_INDEX, 0);
    default: return NOTHING;
    }
}

static valhall_operand compute_builtin(valhall_selector *s, uint32_t builtin, unsigned lane)
{
    if (builtin == SPV_BuiltIn_LocalInvocationId)
        return preloaded_half(s, VALHALL_LOCAL_ID + lane / 2, lane % 2);
    if (builtin == SPV_BuiltIn_NumWorkgroups)
        return WORD(s, NUM_WORKGROUPS, lane);
    bool is_global = builtin == SPV_BuiltIn_GlobalInvocationId;
    if (!is_global && builtin != SPV_BuiltIn_WorkgroupId)
        return NOTHING;
    valhall_operand base = WORD(s, BASE_WORKGROUP, lane);
    if (is_global && s->source->workgroup_size[lane] > 1)
        base = OP(s->p, IMUL, base, IMM(s->source->workgroup_size[lane]));
    return OP(s->p, IADD,
              valhall_preload(s, (is_global ? VALHALL_GLOBAL_ID : VALHALL_WORKGROUP_ID) + lane),
              base);
}

valhall_operand valhall_builtin(valhall_selector *s, uint32_t builtin, unsigned lane)
{
    if (builtin == SPV_BuiltIn_SubgroupLocalInvocationId) /* which no message can read itself */
        return OP(s->p, MOV, SPECIAL(LANE_ID, 0));
    if (builtin == SPV_BuiltIn_DeviceIndex)
        return IMM(0);
    valhall_operand x = s->source->stage == LOWER_VERTEX     ? vertex_builtin(s, builtin)
                        : s->source->stage == LOWER_FRAGMENT ? fragment_builtin(s, builtin, lane)
                                                             : compute_builtin(s, builtin, lane);
    if (!x.kind)
        valhall_refuse_builtin(s->shader, builtin, "input");
    return x;
}
