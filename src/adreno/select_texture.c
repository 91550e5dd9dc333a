/* Textures and images. The order of the operands is from emit_tex in Mesa's ir3_compiler_nir.c:
 *
 *     first:  coordinates (at least two), depth reference, layer, sample; from 4 on, gradients
 *     second: offsets (at least two), level or bias, least level
 *     third:  the texture's and the sampler's slot, unless the instruction holds them */
#include "adreno/select.h"

#define MOST_PREFETCHES 4

typedef struct operands {
    a6xx_operand lanes[20];
    unsigned count;
} operands;

static void add(operands *list, a6xx_operand operand)
{
    list->lanes[list->count++] = operand;
}

/* Pads with `filler` to `least` lanes, if the operand is there at all. */
static void add_lanes(a6xx_selector *sel, operands *list, lower_src src, lower_type type,
                      unsigned least, uint32_t filler)
{
    for (unsigned lane = 0; src.def && lane < UTIL_MAX(src.lanes, least); lane++)
        add(list, lane < src.lanes ? a6xx_widen(sel, a6xx_lane_source(sel, src, lane), type)
                                   : a6xx_immediate(filler, false));
}

a6xx_operand a6xx_derivative(a6xx_selector *sel, a6xx_op op, a6xx_operand value)
{
    a6xx_node *node = a6xx_vector_node(sel, op, &value, 1, 0, 0);
    a6xx_inst_of(node)->type = A6XX_F32;
    a6xx_inst_of(node)->mask = 1;
    node->is_pinned = true;
    return a6xx_define(sel->s, node, 1, false);
}

static a6xx_operand sampler_slot(a6xx_selector *sel, const lower_inst *inst)
{
    const lower_tex *tex = &inst->tex;
    if (tex->sampler == LOWER_NONE)
        return a6xx_immediate(0, false);
    bool combined = sel->s->manifest->bindings.data[tex->sampler].kind == LOWER_COMBINED_SAMPLER;
    return a6xx_descriptor(sel, tex->sampler, tex->sampler_element,
                           inst->src[LOWER_TEX_SAMPLER_INDEX], combined);
}

static a6xx_operand image_slot(a6xx_selector *sel, const lower_inst *inst)
{
    return a6xx_descriptor(sel, inst->tex.image, inst->tex.image_element,
                           inst->src[LOWER_TEX_IMAGE_INDEX], 0);
}

static uint32_t base_of(const a6xx_selector *sel, uint32_t resource)
{
    return sel->s->manifest->bindings.data[resource].base;
}

/* The instruction holds slots under 16. With a1.x, which also names the sampler's set, it reaches
 * 256: a1.x holds the texture's slot on the 6xx, and the sampler's on the 7xx. Further slots go in
 * registers. */
a6xx_node *a6xx_texture_node(a6xx_selector *sel, const lower_inst *inst, a6xx_op op,
                             a6xx_texture_slots slots, a6xx_operand *srcs, unsigned first,
                             unsigned second)
{
    uint32_t texture = slots.texture.value, sampler = slots.sampler.value;
    bool is_known = slots.texture.kind == A6XX_IMMEDIATE && slots.sampler.kind == A6XX_IMMEDIATE &&
                    (texture | sampler) < 256;
    bool uses_a1 = slots.sampler_base != base_of(sel, slots.resource) ||
                   (is_known && (texture | sampler) >= 16);
    if (!is_known)
        texture = sampler = 0;
    if (uses_a1) {
        uint32_t *held = sel->s->gpu->generation >= 7 ? &sampler : &texture;
        a6xx_load_address(sel, A6XX_A1, a6xx_immediate(*held << 3 | slots.sampler_base, true));
        *held = 0;
    }
    srcs[first + second] = slots.texture;
    srcs[first + second + 1] = slots.sampler;
    a6xx_node *node = a6xx_vector_node(sel, op, srcs, first, second, is_known ? 0 : 2);
    a6xx_bind(sel, node, inst, slots.resource);
    a6xx_inst_of(node)->texture = texture;
    a6xx_inst_of(node)->sampler = sampler;
    a6xx_inst_of(node)->flags |= uses_a1 ? A6XX_USES_A1 : 0;
    if (sel->s->gpu->has_aliases) /* none may come while a0.x is in use (ir3_alias.c) */
        sel->a0 = A6XX_NOTHING;
    return node;
}

/* Returns the first of four results. */
static a6xx_operand texture_node(a6xx_selector *sel, const lower_inst *inst, a6xx_op op,
                                 operands *list, unsigned first, a6xx_type type)
{
    const lower_tex *tex = &inst->tex;
    a6xx_texture_slots slots = {.texture = image_slot(sel, inst), .resource = tex->image};
    bool samples = lower_is(inst, LOWER_FILTERS) && op != A6XX_GETINFO;
    slots.sampler = samples ? sampler_slot(sel, inst) : a6xx_immediate(0, false);
    slots.sampler_base = base_of(sel, samples ? tex->sampler : tex->image);
    a6xx_node *node =
        a6xx_texture_node(sel, inst, op, slots, list->lanes, first, list->count - first);
    a6xx_inst_of(node)->type = type;
    a6xx_inst_of(node)->mask = 15;
    if (op != A6XX_GETINFO && op != A6XX_GETBUF) {
        a6xx_inst_of(node)->flags |=
            (tex->dim == SPV_Dim_3D || tex->dim == SPV_Dim_Cube ? A6XX_3D : 0) |
            (tex->is_array && op != A6XX_GETLOD ? A6XX_ARRAYED : 0) |
            (inst->src[LOWER_TEX_COMPARE].def ? A6XX_SHADOW : 0) |
            (inst->src[LOWER_TEX_OFFSET].def ? A6XX_OFFSET : 0) |
            (inst->src[LOWER_TEX_MIN_LOD].def ? A6XX_CLAMPED : 0);
    }
    if (inst->op == LOWER_IMAGE_LOAD)
        a6xx_order_cached(node, inst);
    node->is_pinned |= (lower_needs_quad(inst) && op != A6XX_GETINFO) || op == A6XX_SAMGQ;
    return a6xx_define(sel->s, node, 4, a6xx_type_is_half(type));
}

/* The place of a varying that is interpolated with these barycentrics, or -1. */
static int varying_at(const a6xx_selector *sel, a6xx_operand coordinate, uint32_t ij)
{
    const a6xx_node *def = a6xx_def_of(sel->s, coordinate);
    if (!def || a6xx_inst_of(def)->op != A6XX_BARY_F || def->srcs[1].value != ij)
        return -1;
    return (int)def->srcs[0].value;
}

/* All prefetches use the barycentrics in r0.x, which are those of the pixel's centre. Mesa's code
 * for the 7xx also has those without perspective there. */
static uint32_t barycentrics_for(const a6xx_selector *sel, a6xx_operand coordinate)
{
    uint32_t linear = sel->inputs[A6XX_MEANS_IJ_LINEAR_PIXEL].value;
    if (sel->s->core.anchor)
        return sel->s->core.anchor;
    bool is_linear = sel->s->gpu->generation >= 7 && varying_at(sel, coordinate, linear) >= 0;
    return is_linear ? linear : sel->inputs[A6XX_MEANS_IJ_PIXEL].value;
}

/* A plain 2D sample of two neighbouring varyings can start before the shader does
 * (ir3_nir_lower_tex_prefetch.c). */
static bool try_prefetch(a6xx_selector *sel, const lower_inst *inst, const operands *list)
{
    a6xx_shader *s = sel->s;
    uint32_t ij = barycentrics_for(sel, list->lanes[0]);
    int varying = varying_at(sel, list->lanes[0], ij);
    if (list->count != 2 || inst->tex.dim != SPV_Dim_2D || inst->block->index ||
        a6xx_is_guarded(sel, inst) || varying < 0 ||
        varying_at(sel, list->lanes[1], ij) != varying + 1 ||
        s->manifest->prefetches.count == MOST_PREFETCHES)
        return false;
    a6xx_operand texture = image_slot(sel, inst), sampler = sampler_slot(sel, inst);
    if (texture.kind != A6XX_IMMEDIATE || sampler.kind != A6XX_IMMEDIATE ||
        (texture.value | sampler.value) >> 16 || !opt_permit(s->opt, OPT_PREFETCH))
        return false;
    a6xx_prefetch prefetch = {.varying = (uint32_t)varying,
                              .type = a6xx_type_for(inst->tex.type, inst->bits < 32),
                              .texture_base = base_of(sel, inst->tex.image),
                              .texture = texture.value,
                              .sampler_base = base_of(sel, inst->tex.sampler),
                              .sampler = sampler.value};
    a6xx_block *cursor = s->core.cursor;
    s->core.cursor = s->core.blocks.data[A6XX_ENTRY_BLOCK];
    a6xx_node *node = a6xx_vector_node(sel, A6XX_PREFETCH, NULL, 0, 0, 0);
    s->core.cursor = cursor;
    a6xx_set_mask(node, inst->read_mask);
    a6xx_inst_of(node)->offset = (int32_t)s->manifest->prefetches.count;
    UTIL_PUSH(s->arena, s->manifest->prefetches, prefetch);
    s->core.anchor = ij;
    a6xx_set_results(sel, inst, a6xx_define(s, node, 4, inst->bits < 32), 4);
    return true;
}

/* The hardware rounds a layer down. */
static void add_layer(a6xx_selector *sel, operands *list, lower_src layer, lower_type type)
{
    add_lanes(sel, list, layer, type, 1, 0);
    a6xx_operand *last = &list->lanes[list->count - 1];
    unsigned op = layer.def->op;
    if (type != LOWER_TYPE_FLOAT || last->kind == A6XX_NONE || op == LOWER_I2F || op == LOWER_U2F ||
        op == LOWER_FFLOOR || op == LOWER_FROUND_EVEN)
        return;
    *last = a6xx_shared_alu(sel, A6XX_RNDNE_F, *last, A6XX_NOTHING);
}

/* Mesa's code never asks for a least level past the last one. */
static void add_least_level(a6xx_selector *sel, operands *list, const lower_inst *inst)
{
    operands none = {.count = 0};
    a6xx_operand levels = scalar_lane(texture_node(sel, inst, A6XX_GETINFO, &none, 0, A6XX_S32), 2);
    a6xx_operand last = a6xx_shared_convert(
        sel, A6XX_S32, A6XX_F32, a6xx_with_constant(sel, A6XX_ADD_U, levels, UINT32_MAX));
    a6xx_operand least =
        a6xx_widen(sel, a6xx_source(sel, inst->src[LOWER_TEX_MIN_LOD]), LOWER_TYPE_FLOAT);
    add(list, a6xx_shared_alu(sel, A6XX_MIN_F, least, last));
}

static a6xx_op sampling_op(const lower_inst *inst)
{
    const lower_src *src = inst->src;
    if (inst->op == LOWER_GATHER)
        return A6XX_GATHER4R + inst->tex.component;
    if (inst->op == LOWER_QUERY_LOD)
        return A6XX_GETLOD;
    if (inst->op == LOWER_SAMPLE)
        return src[LOWER_TEX_DDX].def    ? A6XX_SAMGQ
               : src[LOWER_TEX_LOD].def  ? A6XX_SAML
               : src[LOWER_TEX_BIAS].def ? A6XX_SAMB
                                         : A6XX_SAM;
    if (src[LOWER_TEX_SAMPLE].def)
        return A6XX_ISAMM;
    bool at_top = !src[LOWER_TEX_LOD].def ||
                  (lower_is_const(src[LOWER_TEX_LOD]) && !lower_const_lane(src[LOWER_TEX_LOD], 0));
    return at_top ? A6XX_ISAM : A6XX_ISAML;
}

static void select_sample(a6xx_selector *sel, const lower_inst *inst)
{
    const lower_src *src = inst->src;
    a6xx_op op = sampling_op(inst);
    lower_type type = a6xx_is(op, A6XX_FETCHES) ? LOWER_TYPE_INT : LOWER_TYPE_FLOAT;
    if (inst->op == LOWER_GATHER && (src[LOWER_TEX_LOD].def || src[LOWER_TEX_BIAS].def))
        a6xx_refuse(sel, "gathers with a level or a bias");

    /* A 1D image is a 2D one of height 1. */
    operands list = {.count = 0};
    add_lanes(sel, &list, src[LOWER_TEX_COORD], type, 2,
              type == LOWER_TYPE_INT ? 0 : util_bits_of(0.5f));
    add_lanes(sel, &list, src[LOWER_TEX_COMPARE], type, 1, 0);
    if (src[LOWER_TEX_LAYER].def && op != A6XX_GETLOD)
        add_layer(sel, &list, src[LOWER_TEX_LAYER], type);
    add_lanes(sel, &list, src[LOWER_TEX_SAMPLE], type, 1, 0);
    if (op == A6XX_SAMGQ && list.count > 4)
        a6xx_refuse(sel, "gradients for depth comparisons in cube arrays");
    while (op == A6XX_SAMGQ && list.count < 4)
        add(&list, a6xx_immediate(0, false));
    add_lanes(sel, &list, src[LOWER_TEX_DDX], type, 2, 0);
    add_lanes(sel, &list, src[LOWER_TEX_DDY], type, 2, 0);
    unsigned first = list.count;
    add_lanes(sel, &list, src[LOWER_TEX_OFFSET], LOWER_TYPE_INT, 2, 0);
    if (a6xx_opcodes[op].num_sources == 2)
        add_lanes(sel, &list, src[op == A6XX_SAMB ? LOWER_TEX_BIAS : LOWER_TEX_LOD], type, 1, 0);
    if (src[LOWER_TEX_MIN_LOD].def)
        add_least_level(sel, &list, inst);
    if (op == A6XX_SAM && try_prefetch(sel, inst, &list))
        return;

    a6xx_type result =
        op == A6XX_GETLOD ? A6XX_S32 : a6xx_type_for(inst->tex.type, inst->bits < 32);
    a6xx_set_results(sel, inst, texture_node(sel, inst, op, &list, first, result), 4);
    for (unsigned lane = 0; op == A6XX_GETLOD && lane < 2; lane++) {
        /* The levels come in 256ths. */
        a6xx_operand *level = &sel->lanes[inst->index][lane];
        *level = a6xx_convert(sel->s, A6XX_S32, A6XX_F32, *level);
        *level =
            a6xx_shared_alu(sel, A6XX_MUL_F, *level, a6xx_immediate(util_bits_of(0x1p-8f), false));
    }
}

static a6xx_node *image_node(a6xx_selector *sel, const lower_inst *inst, a6xx_op op, operands *list,
                             unsigned coordinates)
{
    unsigned data = list->count - coordinates;
    add(list, image_slot(sel, inst));
    a6xx_node *node = a6xx_vector_node(sel, op, list->lanes, coordinates, data, 1);
    a6xx_bind(sel, node, inst, inst->tex.image);
    a6xx_inst_of(node)->dimensions = coordinates ? coordinates : inst->lanes;
    a6xx_inst_of(node)->size = UTIL_MAX(data, 1);
    a6xx_inst_of(node)->type = A6XX_U32;
    return node;
}

static void select_query(a6xx_selector *sel, const lower_inst *inst, bool is_storage)
{
    const lower_tex *tex = &inst->tex;
    a6xx_operand *results = sel->lanes[inst->index];
    operands list = {.count = 0};
    if (inst->op != LOWER_QUERY_SIZE) {
        a6xx_operand info = texture_node(sel, inst, A6XX_GETINFO, &list, 0, A6XX_S32);
        results[0] = scalar_lane(info, inst->op == LOWER_QUERY_LEVELS ? 2 : 3);
    } else if (is_storage) {
        a6xx_node *node = image_node(sel, inst, A6XX_RESINFO_B, &list, 0);
        a6xx_set_results(sel, inst, a6xx_define(sel->s, node, 3, false), 3);
        /* Faces to cubes: this divides anything under 2^17 by 6. */
        if (tex->dim == SPV_Dim_Cube && tex->is_array)
            results[2] = a6xx_with_constant(
                sel, A6XX_SHR_B, a6xx_with_constant(sel, A6XX_MUL_U24, results[2], 0xaaab), 18);
    } else {
        bool is_buffer = tex->dim == SPV_Dim_Buffer;
        add_lanes(sel, &list, inst->src[LOWER_TEX_LOD], LOWER_TYPE_INT, 1, 0);
        if (!list.count && !is_buffer)
            add(&list, a6xx_immediate(0, false));
        a6xx_operand size = texture_node(sel, inst, is_buffer ? A6XX_GETBUF : A6XX_GETSIZE, &list,
                                         list.count, A6XX_S32);
        a6xx_set_results(sel, inst, size, 4);
        if (tex->is_array)
            results[inst->lanes - 1] = scalar_lane(size, 3);
    }
}

static unsigned channels_of(uint32_t format)
{
    /* In the order of SPIR-V's image formats, from Unknown to R8ui. */
    static const char by_format[] = "4441442231442211422114441222114441422211";
    return format < sizeof by_format - 1 ? (unsigned)(by_format[format] - '0') : 4;
}

static void select_image(a6xx_selector *sel, const lower_inst *inst)
{
    const lower_tex *tex = &inst->tex;
    operands list = {.count = 0};
    if (inst->src[LOWER_TEX_LOD].def)
        a6xx_refuse(sel, "levels in storage images");
    add_lanes(sel, &list, inst->src[LOWER_TEX_COORD], LOWER_TYPE_INT, 1, 0);
    add_lanes(sel, &list, inst->src[LOWER_TEX_LAYER], LOWER_TYPE_INT, 1, 0);
    unsigned coordinates = list.count,
             channels = channels_of(sel->s->source->resources.data[tex->image].format);
    for (unsigned lane = 0; inst->op == LOWER_IMAGE_STORE && lane < channels; lane++)
        add(&list, a6xx_lane_source(sel, inst->src[LOWER_TEX_DATA], lane));
    for (unsigned i = 0; inst->op == LOWER_IMAGE_ATOMIC && i < 2; i++) {
        lower_src data = inst->src[i ? LOWER_TEX_COMPARE : LOWER_TEX_DATA];
        if (data.def)
            add(&list, a6xx_source(sel, data));
    }
    a6xx_op op = inst->op == LOWER_IMAGE_LOAD    ? A6XX_LDIB_B
                 : inst->op == LOWER_IMAGE_STORE ? A6XX_STIB_B
                                                 : A6XX_ATOMIC_B;
    a6xx_node *node = image_node(sel, inst, op, &list, coordinates);
    a6xx_inst_of(node)->flags |= A6XX_TYPED;
    a6xx_order_access(node, inst, SCALAR_MEMORY_GLOBAL);
    if (op == A6XX_ATOMIC_B) {
        a6xx_set_atomic(sel->s, node, tex->atomic);
    } else if (op == A6XX_STIB_B) {
        a6xx_inst_of(node)->type =
            a6xx_type_for(tex->type, inst->src[LOWER_TEX_DATA].def->bits < 32);
    } else {
        a6xx_inst_of(node)->type = a6xx_type_for(tex->type, inst->bits < 32);
        a6xx_inst_of(node)->size = UTIL_MAX(a6xx_lanes_of(inst->read_mask), 1);
        a6xx_define(sel->s, node, a6xx_inst_of(node)->size, inst->bits < 32);
    }
    a6xx_set_results(sel, inst, node->dst, node->dst.count);
}

void a6xx_select_texture(a6xx_selector *sel, const lower_inst *inst)
{
    bool is_storage = sel->s->source->resources.data[inst->tex.image].kind == LOWER_STORAGE_IMAGE;
    if (is_storage && inst->tex.is_multisampled)
        a6xx_refuse(sel, "multisampled storage images");
    if (inst->tex.dim == SPV_Dim_SubpassData && inst->src[LOWER_TEX_IMAGE_INDEX].def)
        a6xx_refuse(sel, "indexing arrays of input attachments by a variable"); /* tu_device.cc */
    if (lower_is(inst, LOWER_MEASURES))
        select_query(sel, inst, is_storage);
    else if (is_storage && !a6xx_is_cached(sel, inst))
        select_image(sel, inst);
    else
        select_sample(sel, inst);
}
