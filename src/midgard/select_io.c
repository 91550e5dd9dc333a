/* Instruction selection: attributes, varyings, built-ins and fragment outputs, by the conventions
 * that `mesa-peer dump` shows for Mesa's driver. */
#include "midgard/select.h"

#include "util/half.h"

#include <stdio.h>

enum {
    MAX_ATTRIBUTES = 16,
    MAX_VARYINGS = 32 /* besides built-ins (pan_screen.c) */
};

#define RECIPROCAL_LIMIT 32768.0f /* Mesa's driver keeps 1 / w within this */

static _Noreturn void refuse_builtin(const selector *s, uint32_t builtin)
{
    char feature[96];
    snprintf(feature, sizeof feature, "the built-in %s",
             spv_enumerant_name(SPV_KIND_BuiltIn, builtin));
    midgard_refuse(s, feature);
}

static uint32_t slot_index(selector *s, midgard_slots *slots, midgard_slot wanted)
{
    wanted.location = wanted.builtin == LOWER_NONE ? wanted.location : 0;
    uint32_t located = wanted.builtin == LOWER_NONE;
    for (uint32_t i = 0; i < slots->count; i++) {
        located += slots->data[i].builtin == LOWER_NONE;
        if (slots->data[i].location == wanted.location &&
            slots->data[i].builtin == wanted.builtin) {
            slots->data[i].mask |= wanted.mask;
            return i;
        }
    }
    if (slots == &s->manifest->attributes && slots->count == MAX_ATTRIBUTES)
        midgard_refuse(s, "more than 16 vertex attributes");
    if (located > MAX_VARYINGS)
        midgard_refuse(s, "more than 32 varyings");
    UTIL_PUSH(s->b.program->arena, *slots, wanted);
    return slots->count - 1;
}

static uint32_t slot_of(selector *s, const lower_varying *varying, bool is_output)
{
    midgard_manifest *manifest = s->manifest;
    bool is_vertex = manifest->stage == LOWER_VERTEX;
    midgard_slots *slots = is_vertex == is_output ? &manifest->varyings
                           : is_vertex            ? &manifest->attributes
                                                  : &manifest->targets;
    midgard_slot slot = {varying->blend_index ? MIDGARD_SECOND_SOURCE : varying->location,
                         varying->builtin, (uint32_t)varying->mask << varying->component,
                         varying->type, varying->is_flat};
    return slot_index(s, slots, slot);
}

static void check_output(const selector *s, const lower_varying *output)
{
    uint32_t builtin = output->builtin;
    if (builtin != LOWER_NONE && builtin != SPV_BuiltIn_Position &&
        builtin != SPV_BuiltIn_PointSize && builtin != SPV_BuiltIn_FragDepth)
        refuse_builtin(s, builtin);
    if (output->blend_index && output->location)
        midgard_refuse(s, "dual-source blending beyond the first render target");
    if (s->manifest->stage == LOWER_FRAGMENT && builtin == LOWER_NONE &&
        output->location >= MIDGARD_MAX_TARGETS)
        midgard_refuse(s, "more than 8 render targets");
}

/* Before any code, because images are numbered from the last attribute on. */
void midgard_assign_slots(selector *s)
{
    const lower_shader *shader = s->shader;
    for (uint32_t i = 0; i < shader->inputs.count; i++) {
        if (shader->inputs.data[i].mask)
            slot_of(s, &shader->inputs.data[i], false);
    }
    s->outputs = UTIL_NEW(s->b.program->arena, mir_value, shader->outputs.count);
}

static mir_value load_slot(selector *s, unsigned op, uint32_t slot, unsigned bits, unsigned first,
                           unsigned count)
{
    bool is_varying = (op & ~3u) == MIDGARD_LD_VARY, is_special = (op & ~3u) == MIDGARD_LD_SPECIAL;
    midgard_ldst word = {.arg_reg = is_special ? 0 : MIDGARD_ARG_ZERO,
                         .format = is_varying ? MIDGARD_VARYING_TABLE : 0,
                         .index_reg = MIDGARD_ARG_ZERO,
                         .offset = (int32_t)(slot << MIDGARD_SLOT_SHIFT | bits)};
    mir_inst *load = midgard_ldst_new(s, op, word);
    load->flags = MIR_REPEATABLE;
    return mir_load(&s->b, load, first, count);
}

static mir_value load_varying(selector *s, const lower_varying *varying, const lower_inst *inst)
{
    unsigned bits =
        (varying->no_perspective ? 0 : MIDGARD_VARY_PERSPECTIVE) |
        (inst->io.sampling == LOWER_AT_CENTROID ? MIDGARD_VARY_CENTROID : MIDGARD_VARY_SAMPLE);
    bool is_flat = varying->is_flat || varying->type != LOWER_TYPE_FLOAT;
    return load_slot(s, MIDGARD_LD_VARY + (is_flat ? MIDGARD_U32 : MIDGARD_F32),
                     slot_of(s, varying, false), bits | (is_flat ? MIDGARD_VARY_FLAT : 0),
                     inst->io.component, inst->lanes);
}

/* The rasterizer provides these as varyings. */
static mir_value load_fragment_builtin(selector *s, const lower_inst *inst)
{
    bool is_facing = inst->io.builtin == SPV_BuiltIn_FrontFacing;
    lower_varying varying = {.builtin = inst->io.builtin,
                             .mask = ((1u << inst->lanes) - 1) << inst->io.component,
                             .type = is_facing ? LOWER_TYPE_UINT : LOWER_TYPE_FLOAT,
                             .is_flat = is_facing};
    return load_varying(s, &varying, inst);
}

static mir_value load_thread_id(selector *s, unsigned reg, const lower_inst *inst)
{
    mir_inst *load = midgard_ldst_new(s, MIDGARD_LDST_MOV, (midgard_ldst){.arg_reg = reg});
    load->flags = MIR_REPEATABLE;
    return mir_load(&s->b, load, inst->io.component, inst->lanes);
}

static mir_value draw_value(selector *s, midgard_system_kind kind, const lower_inst *inst)
{
    mir_value value = midgard_system_value(s, kind, (midgard_binding){0});
    return mir_slice(value, inst->io.component, inst->lanes);
}

/* The hardware counts vertices and instances from 0. */
static mir_value load_index(selector *s, unsigned slot, midgard_system_kind base,
                            const lower_inst *inst)
{
    mir_value count = load_slot(s, MIDGARD_LD_ATTR + MIDGARD_S32, slot, 0, 0, 1);
    return mir_binary_op(&s->b, MIDGARD_IADD, count, draw_value(s, base, inst));
}

mir_value midgard_coverage(selector *s)
{
    return load_slot(s, MIDGARD_LD_SPECIAL + MIDGARD_U32, MIDGARD_SPECIAL_COVERAGE, 0, 0, 1);
}

static mir_value load_builtin(selector *s, const lower_inst *inst)
{
    const unsigned special = MIDGARD_LD_SPECIAL + MIDGARD_U32;
    switch (inst->io.builtin) {
    case SPV_BuiltIn_FragCoord:
    case SPV_BuiltIn_PointCoord:
    case SPV_BuiltIn_FrontFacing: return load_fragment_builtin(s, inst);
    case SPV_BuiltIn_SampleId: return load_slot(s, special, MIDGARD_SPECIAL_SAMPLE, 0, 0, 1);
    case SPV_BuiltIn_SampleMask: return midgard_coverage(s);
    case SPV_BuiltIn_HelperInvocation:
        return mir_binary_op(&s->b, MIDGARD_IEQ, midgard_coverage(s), mir_splat(0, 1));
    case SPV_BuiltIn_VertexIndex:
        return load_index(s, MIDGARD_ATTRIBUTE_VERTEX, MIDGARD_BASE_VERTEX, inst);
    case SPV_BuiltIn_InstanceIndex:
        return load_index(s, MIDGARD_ATTRIBUTE_INSTANCE, MIDGARD_BASE_INSTANCE, inst);
    case SPV_BuiltIn_BaseVertex: return draw_value(s, MIDGARD_BASE_VERTEX, inst);
    case SPV_BuiltIn_BaseInstance: return draw_value(s, MIDGARD_BASE_INSTANCE, inst);
    case SPV_BuiltIn_DrawIndex: return draw_value(s, MIDGARD_DRAW_INDEX, inst);
    case SPV_BuiltIn_NumWorkgroups: return draw_value(s, MIDGARD_NUM_WORKGROUPS, inst);
    case SPV_BuiltIn_LocalInvocationId: return load_thread_id(s, MIDGARD_ARG_LOCAL_ID, inst);
    case SPV_BuiltIn_WorkgroupId: return load_thread_id(s, MIDGARD_ARG_GROUP_ID, inst);
    case SPV_BuiltIn_GlobalInvocationId: return load_thread_id(s, MIDGARD_ARG_GLOBAL_ID, inst);
    default: refuse_builtin(s, inst->io.builtin);
    }
}

unsigned midgard_type_offset(lower_type type)
{
    return type == LOWER_TYPE_FLOAT ? MIDGARD_F32
           : type == LOWER_TYPE_INT ? MIDGARD_S32
                                    : MIDGARD_U32;
}

mir_value midgard_select_input(selector *s, const lower_inst *inst)
{
    if (inst->op == LOWER_BUILTIN)
        return mir_resize(load_builtin(s, inst), inst->bits == 16);
    if (inst->src[0].def)
        midgard_refuse(s, "interpolation at an offset or at a given sample");
    const lower_varying *varying = &s->shader->inputs.data[inst->io.varying];
    mir_value value =
        s->manifest->stage == LOWER_FRAGMENT
            ? load_varying(s, varying, inst)
            : load_slot(s, MIDGARD_LD_ATTR + midgard_type_offset(varying->type),
                        slot_of(s, varying, false), 0, inst->io.component, inst->lanes);
    return midgard_resize_as(s, value, inst->bits == 16, varying->type);
}

void midgard_select_output(selector *s, const lower_inst *inst)
{
    const lower_varying *varying = &s->shader->outputs.data[inst->io.varying];
    check_output(s, varying);
    mir_value value = midgard_resize_as(s, midgard_operand(s, inst->src[0]), false, varying->type);
    if (varying->builtin == SPV_BuiltIn_FragDepth) {
        /* After early tests it has no effect, but the hardware's writeout would store it. */
        s->manifest->writes_depth = !s->manifest->early_fragment_tests;
        s->depth = s->manifest->writes_depth ? value : (mir_value){0};
        return;
    }
    mir_value *output = &s->outputs[slot_of(s, varying, true)];
    output->count = 4;
    memcpy(output->lane + inst->io.component, value.lane, value.count * sizeof(mir_lane));
}

static mir_value clamped_reciprocal(mir_builder *b, mir_value w)
{
    if (w.lane[0].kind == MIR_CONSTANT || !w.lane[0].kind) {
        float reciprocal = 1 / util_float_of(w.lane[0].id);
        reciprocal = reciprocal > -RECIPROCAL_LIMIT ? reciprocal : -RECIPROCAL_LIMIT;
        return mir_splat_float(UTIL_MIN(reciprocal, RECIPROCAL_LIMIT), 1);
    }
    mir_value reciprocal = mir_unary(b, MIDGARD_FRCP, w);
    reciprocal = mir_binary_op(b, MIDGARD_FMAX, reciprocal, mir_splat_float(-RECIPROCAL_LIMIT, 1));
    return mir_binary_op(b, MIDGARD_FMIN, reciprocal, mir_splat_float(RECIPROCAL_LIMIT, 1));
}

/* The shader divides by w and applies the viewport; the fourth component is then 1 / w. */
static mir_value to_window(selector *s, mir_value position)
{
    mir_builder *b = &s->b;
    mir_value scale = midgard_system_value(s, MIDGARD_VIEWPORT_SCALE, (midgard_binding){0});
    mir_value offset = midgard_system_value(s, MIDGARD_VIEWPORT_OFFSET, (midgard_binding){0});
    mir_value reciprocal = clamped_reciprocal(b, mir_slice(position, 3, 1));
    mir_value window =
        mir_binary_op(b, MIDGARD_FMUL, mir_slice(position, 0, 3), mir_slice(scale, 0, 3));
    if (!mir_is_splat(reciprocal, util_bits_of(1)))
        window = mir_binary_op(b, MIDGARD_FMUL, window, mir_repeat(reciprocal, 0, 3));
    window = mir_binary_op(b, MIDGARD_FADD, window, mir_slice(offset, 0, 3));
    window.lane[window.count++] = reciprocal.lane[0];
    return window;
}

static mir_value at_least_one(mir_builder *b, mir_value size)
{
    if (size.lane[0].kind == MIR_CONSTANT && util_float_of(size.lane[0].id) >= 1)
        return size;
    return mir_binary_op(b, MIDGARD_FMAX, size, mir_splat_float(1, 1));
}

/* The store has no mask, and takes its type from the table. */
static void store_varying(selector *s, uint32_t slot)
{
    mir_value value = s->outputs[slot];
    if (s->manifest->varyings.data[slot].builtin == SPV_BuiltIn_Position)
        value = to_window(s, value);
    else if (s->manifest->varyings.data[slot].builtin == SPV_BuiltIn_PointSize)
        value = at_least_one(&s->b, mir_slice(value, 0, 1));
    midgard_ldst word = {.arg_reg = MIDGARD_ARG_ZERO,
                         .format = MIDGARD_VARYING_TABLE | MIDGARD_TYPE_FROM_TABLE,
                         .index_reg = MIDGARD_ARG_ZERO,
                         .offset = (int32_t)(slot << MIDGARD_SLOT_SHIFT)};
    mir_inst *store = midgard_ldst_new(s, MIDGARD_ST_VARY + MIDGARD_F32, word);
    store->flags = MIR_EFFECT;
    store->mask = 0xf;
    store->src[MIR_SRC_DATA] = mir_argument(&s->b, value, MIR_FOR_LOAD_STORE, MIR_ANY_ORDER);
    mir_append(&s->b, store);
}

static mir_inst *prepare_writeout(selector *s, mir_value colour, unsigned target)
{
    bool settled = mir_is_settled(s->b.program, colour);
    mir_inst writeout = {.kind = MIR_WRITEOUT,
                         .op = settled ? MIDGARD_IMOV : MIDGARD_FMOV,
                         .flags = MIR_EFFECT,
                         .mask = 0xf,
                         .target = target,
                         .src[1] = mir_source(&s->b, colour, !settled)};
    return mir_inst_copy(s->b.program, &writeout);
}

/* The depth, or the four lanes of the second colour, if there is either. */
static mir_value extra_output(const selector *s)
{
    for (uint32_t i = 0; i < s->manifest->targets.count; i++) {
        if (s->manifest->targets.data[i].location != MIDGARD_SECOND_SOURCE)
            continue;
        if (s->depth.count)
            midgard_refuse(s, "dual-source blending together with writing the depth");
        return s->outputs[i];
    }
    return s->depth;
}

/* Each writeout ends a block. Targets go in ascending order, and the depth with the first. */
static void write_out(selector *s)
{
    const midgard_slots *targets = &s->manifest->targets;
    mir_inst *writeouts[MIDGARD_MAX_TARGETS];
    unsigned count = 0;
    for (uint32_t location = 0; location < MIDGARD_MAX_TARGETS; location++) {
        for (uint32_t i = 0; i < targets->count; i++) {
            if (targets->data[i].location == location)
                writeouts[count++] = prepare_writeout(s, s->outputs[i], location);
        }
    }
    mir_value extra = extra_output(s);
    if (extra.count) {
        if (!count)
            writeouts[count++] =
                prepare_writeout(s, mir_splat(0, 4), extra.count == 1 ? MIR_NO_COLOUR : 0);
        uint32_t reg = mir_reg_new(s->b.program, MIR_WORK, false);
        mir_copy_to(&s->b, reg, mir_pad_with_zeros(extra, extra.count));
        writeouts[0]->src[MIR_SRC_EXTRA] = mir_src_of(reg, (1u << extra.count) - 1);
    }
    for (unsigned i = 0; i < count; i++) {
        if (i)
            mir_begin_block(&s->b);
        mir_append(&s->b, writeouts[i]);
    }
}

void midgard_store_outputs(selector *s)
{
    if (s->manifest->stage == LOWER_FRAGMENT)
        write_out(s);
    for (uint32_t i = 0; s->manifest->stage == LOWER_VERTEX && i < s->manifest->varyings.count; i++)
        store_varying(s, i);
}
