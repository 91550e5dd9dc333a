/* Textures and images. The order and the formats of the staged registers are those of Mesa's
 * bifrost_compile.c, and the words of descriptors those that PanVK's code reads. */
#include "valhall/select.h"

enum {
    SIZE_WORD = 1,    /* width and height in halves, less one; of a texel buffer, its bytes */
    LEVELS_WORD = 2,  /* five bits from 16, less one */
    SAMPLES_WORD = 3, /* a logarithm, three bits from 13 */
    STRIDE_WORD = 4,  /* of a texel buffer */
    LAYERS_WORD = 6,  /* a half, less one */
    DEPTH_WORD = 7,   /* likewise; of a texel buffer, how to convert its texels */
    MOST_NARROW_INDEX = 1023
};

typedef struct access {
    valhall_selector *s;
    valhall_program *p;
    const lower_inst *inst;
    valhall_operand image; /* its handle */
    valhall_operand srcs[10];
    valhall_inst message;
} access;

static valhall_operand operand(const access *a, lower_tex_src which, unsigned lane)
{
    return valhall_lane(a->s, a->inst->src[which], lane);
}

static valhall_operand descriptor_word(const access *a, unsigned word)
{
    return valhall_descriptor_word(a->s, a->inst->tex.image, a->image, word);
}

static valhall_operand size_in(valhall_program *p, valhall_operand word, unsigned half)
{
    return OP(p, IADD, OP(p, U16_TO_U32, valhall_swizzled(word, VALHALL_H0 + half)), IMM(1));
}

/* A stride is a power of two, or three times one. A multiple of 3 is divided by 3's inverse. */
static valhall_operand count_texels(const access *a)
{
    valhall_program *p = a->p;
    valhall_operand bytes = descriptor_word(a, SIZE_WORD), stride = descriptor_word(a, STRIDE_WORD);
    valhall_operand shift = OP(p, CLZ, OP(p, BITREV, stride));
    valhall_operand count = valhall_binary(p, LOWER_USHR, bytes, shift);
    valhall_operand third = OP(p, IMUL, count, IMM(0xaaaaaaab));
    return valhall_choose(p, OP(p, ISUB, OP(p, POPCOUNT, stride), IMM(1)), third, count);
}

static void select_query(const access *a, valhall_operand *lanes)
{
    valhall_program *p = a->p;
    const lower_inst *inst = a->inst;
    if (inst->op == LOWER_QUERY_LEVELS) {
        lanes[0] = SHIFT(p, RSHIFT_AND, descriptor_word(a, LEVELS_WORD), 16, IMM(31));
        lanes[0] = OP(p, IADD, lanes[0], IMM(1));
    } else if (inst->op == LOWER_QUERY_SAMPLES) {
        lanes[0] = SHIFT(p, RSHIFT_AND, descriptor_word(a, SAMPLES_WORD), 13, IMM(7));
        lanes[0] = valhall_binary(p, LOWER_ISHL, IMM(1), lanes[0]);
    } else if (inst->tex.dim == SPV_Dim_Buffer) {
        lanes[0] = count_texels(a);
    } else {
        valhall_operand size = descriptor_word(a, SIZE_WORD), level = operand(a, LOWER_TEX_LOD, 0);
        for (unsigned i = 0; i < inst->lanes; i++) {
            bool is_layers = inst->tex.is_array && i + 1 == inst->lanes;
            lanes[i] = is_layers || i == 2
                           ? size_in(p, descriptor_word(a, is_layers ? LAYERS_WORD : DEPTH_WORD), 0)
                           : size_in(p, size, i);
            if (!is_layers && level.kind && !valhall_is_zero(level))
                lanes[i] = valhall_binary(p, LOWER_UMAX,
                                          valhall_binary(p, LOWER_USHR, lanes[i], level), IMM(1));
        }
    }
}

/* Storage images and texel buffers */

/* Two coordinates of 16 bits. One that has more gets its top bit set, to stay outside the image. */
static valhall_operand pack_coordinates(valhall_program *p, const valhall_operand at[2], bool fit)
{
    valhall_operand word = valhall_pack_halves(p, at[0], at[1]), tops[2];
    for (unsigned i = 0; i < 2 && !fit; i++)
        tops[i] = at[i].kind == SCALAR_IMMEDIATE
                      ? IMM(at[i].value >> 16)
                      : valhall_swizzled(valhall_plain(p, at[i]), VALHALL_H1);
    if (fit)
        return word;
    valhall_operand far = valhall_pack_halves(p, tops[0], tops[1]);
    far = ALU(p, ICMP_OR, VALHALL_16, FIELD(CONDITION, VALHALL_NE), far, IMM(0), IMM(0));
    return SHIFT(p, LSHIFT_OR, valhall_bare(far), 15, word);
}

/* Sends the message for the image, or its twin that has room for a small constant handle. */
static scalar_node *send_to_image(access *a, unsigned op, uint64_t fields, unsigned results)
{
    valhall_operand at[4], srcs[3] = {[2] = a->image};
    uint32_t ones[2] = {0};
    for (unsigned i = 0; i < 4; i++) {
        lower_src src = a->inst->src[i == 3 ? LOWER_TEX_LAYER : LOWER_TEX_COORD];
        valhall_operand x = valhall_lane(a->s, src, i % 3);
        bool swaps = i >= 2 && a->inst->tex.dim == SPV_Dim_Cube; /* its z is a layer */
        at[i ^ swaps] = x.kind ? x : IMM(0);
        ones[i / 2] |= !x.kind || x.kind == SCALAR_IMMEDIATE ? x.value : src.def->ones;
    }
    for (unsigned i = 0; i < 2; i++)
        srcs[i] = pack_coordinates(a->p, at + 2 * i, ones[i] <= 0xffff);
    if (a->image.kind == SCALAR_IMMEDIATE && (a->image.value & 0xffffff) < 16) {
        op++;
        fields |= FIELD(SHORT_TABLE, a->image.value >> 24) | FIELD(SHORT_INDEX, a->image.value);
    }
    return valhall_message(a->p, (valhall_inst){fields, .op = (uint8_t)op}, srcs, results);
}

/* Leaves the texel's address and its conversion in the first three sources. */
static void locate_texel(access *a)
{
    scalar_node *node;
    if (a->inst->tex.dim == SPV_Dim_Buffer) {
        const valhall_operand srcs[] = {operand(a, LOWER_TEX_COORD, 0), a->image};
        node = valhall_message(a->p, (valhall_inst){.op = VALHALL_LEA_BUF}, srcs, 2);
    } else {
        node = send_to_image(a, VALHALL_LEA_TEX, 0, 3);
    }
    node->reads = VALHALL_PRESENCE;
    for (unsigned i = 0; i < 3; i++)
        a->srcs[i] =
            i < node->dst.count ? scalar_lane(node->dst, i) : descriptor_word(a, DEPTH_WORD);
}

static void select_image(access *a, valhall_operand *lanes)
{
    const lower_inst *inst = a->inst;
    unsigned count = valhall_count_lanes(a->s, inst), words = (count * inst->bits + 31) / 32;
    uint64_t fields =
        FIELD(VECTOR, count - 1) | FIELD(FORMAT, valhall_format_of(inst->tex.type, inst->bits));
    bool is_direct = !lower_is(inst, LOWER_EFFECT) && inst->tex.dim != SPV_Dim_Buffer;
    if (inst->tex.is_multisampled)
        valhall_refuse(a->s->shader, "multisampled storage images");
    if (!is_direct)
        locate_texel(a);
    if (inst->op == LOWER_IMAGE_ATOMIC) {
        a->srcs[2] = operand(a, LOWER_TEX_DATA, 0);
        a->srcs[3] = operand(a, LOWER_TEX_COMPARE, 0);
        valhall_select_atomic(a->s, inst, a->srcs, 0, SCALAR_MEMORY_GLOBAL);
        return;
    }
    valhall_inst message = {fields, .op = VALHALL_LD_CVT};
    if (inst->op == LOWER_IMAGE_STORE)
        message = (valhall_inst){FIELD(VECTOR, 3), .op = VALHALL_ST_CVT, .staging_count = 4};
    for (unsigned i = 0; i < message.staging_count; i++)
        a->srcs[3 + i] = operand(a, LOWER_TEX_DATA, i);
    scalar_node *node = is_direct ? send_to_image(a, VALHALL_LD_TEX, fields, words)
                                  : valhall_message(a->p, message, a->srcs, words);
    valhall_order_access(node, inst, inst->op == LOWER_FETCH ? 0 : SCALAR_MEMORY_GLOBAL);
    for (unsigned i = 0; words && i < count; i++)
        lanes[i] = valhall_result_lane(a->p, node, inst->bits, i);
}

/* Sampled images */

static void stage(access *a, valhall_operand x)
{
    a->srcs[2 + a->message.staging_count++] = x;
}

static bool is_narrow(valhall_operand handle)
{
    return handle.kind == SCALAR_IMMEDIATE && (handle.value & 0xffffff) <= MOST_NARROW_INDEX;
}

static void name_descriptors(access *a)
{
    static const uint8_t dimensions[] = {VALHALL_1D, VALHALL_2D, VALHALL_3D, VALHALL_CUBE,
                                         VALHALL_2D, VALHALL_1D, VALHALL_2D};
    const lower_tex *tex = &a->inst->tex;
    valhall_operand sampler = IMM(0);
    if (lower_is(a->inst, LOWER_FILTERS))
        sampler = valhall_handle(
            a->s, tex->sampler, tex->sampler_element, a->inst->src[LOWER_TEX_SAMPLER_INDEX],
            a->s->source->resources.data[tex->sampler].kind == LOWER_COMBINED_SAMPLER);
    bool is_wide = !is_narrow(a->image) || !is_narrow(sampler);
    uint32_t halves[] = {sampler.value, a->image.value};
    for (unsigned i = 0; i < 2; i++)
        halves[i] = halves[i] >> 24 << 11 | (halves[i] & MOST_NARROW_INDEX);
    a->srcs[0] = is_wide ? sampler : IMM(halves[1] << 16 | halves[0]);
    a->srcs[1] = is_wide ? a->image : IMM(0);
    a->message.fields = FIELD(WIDE, is_wide) | FIELD(DIMENSION, dimensions[tex->dim]);
}

/* A cube is read at a place from 0 to 1 on a face, which replaces the top three bits of the first.
 */
static void stage_cube(access *a, const valhall_operand *xyz)
{
    valhall_program *p = a->p;
    valhall_operand face = valhall_alu(p, VALHALL_CUBEFACE2_V9, 0, 0, xyz), st[2];
    valhall_operand scale =
        FMUL(p, OP(p, FRCP, valhall_alu(p, VALHALL_CUBEFACE1, 0, 0, xyz)), REAL(0.5f));
    st[0] = OP(p, CUBE_SSEL, xyz[2], xyz[0], face);
    st[1] = OP(p, CUBE_TSEL, xyz[1], xyz[2], face);
    for (unsigned i = 0; i < 2; i++)
        st[i] = ALU(p, FMA, VALHALL_32, FIELD(CLAMP, VALHALL_CLAMP_UNIT), scale, st[i], REAL(0.5f));
    stage(a, ALU(p, MUX, VALHALL_32, FIELD(MUX_MODE, VALHALL_MUX_BITS), st[0], face,
                 IMM(UINT32_MAX >> 3)));
    stage(a, st[1]);
}

/* A level is 8.8 fixed point, and none is past 16. The sum leaves it in the low half. */
static valhall_operand fixed_level(valhall_program *p, valhall_operand level)
{
    float known = util_float_of(level.value);
    if (level.kind == SCALAR_IMMEDIATE && !level.flags && known >= -16 && known <= 16)
        return IMM((uint32_t)(int32_t)(known * 256 + (known < 0 ? -0.5f : 0.5f)) & 0xffff);
    level = ALU(p, FMA, VALHALL_32, FIELD(CLAMP, VALHALL_CLAMP_SIGNED), level, REAL(1 / 16.0f),
                REAL(-0.0f));
    return OP(p, U16_TO_U32,
              valhall_swizzled(OP(p, FMA, level, REAL(4096), REAL(0x1.8p23f)), VALHALL_H0));
}

static scalar_node *send(access *a, unsigned op, uint64_t fields, unsigned mask, unsigned bits)
{
    valhall_inst message = a->message;
    message.op = (uint8_t)op;
    message.fields |= fields | FIELD(MASK, mask) | FIELD(WIDTH, bits == 32);
    scalar_node *node = valhall_message(a->p, message, a->srcs,
                                        ((unsigned)__builtin_popcount(mask) * bits + 31) / 32);
    node->reads = VALHALL_PRESENCE;
    return node;
}

/* Returns the mode. */
static unsigned stage_level(access *a, access gradients)
{
    valhall_operand level = operand(a, LOWER_TEX_LOD, 0), bias = operand(a, LOWER_TEX_BIAS, 0);
    unsigned axes = a->inst->src[LOWER_TEX_DDX].def ? a->inst->src[LOWER_TEX_COORD].lanes : 0;
    if (axes) {
        for (unsigned i = 0; i < 2 * axes; i++)
            stage(&gradients, operand(a, LOWER_TEX_DDX + i % 2, i / 2));
        uint64_t fields = FIELD(DERIVATIVES, 1) | FIELD(NO_BIAS, 1) | FIELD(NO_CLAMP, 1);
        valhall_operand found = send(&gradients, VALHALL_TEX_GRADIENT, fields, 3, 32)->dst;
        stage(a, scalar_lane(found, 0));
        stage(a, scalar_lane(found, 1));
        return VALHALL_LOD_GRADIENT;
    }
    if (valhall_is_zero(level) || (!level.kind && !bias.kind))
        return level.kind ? VALHALL_LOD_ZERO : VALHALL_LOD_COMPUTED;
    stage(a, fixed_level(a->p, level.kind ? level : bias));
    return level.kind ? VALHALL_LOD_EXPLICIT : VALHALL_LOD_BIAS;
}

/* One register has the offsets, the sample and the level of a fetch, a byte each. */
static bool stage_offsets(access *a)
{
    valhall_operand bytes[4] = {operand(a, LOWER_TEX_OFFSET, 0), operand(a, LOWER_TEX_OFFSET, 1)};
    bytes[2] = a->inst->tex.is_multisampled ? operand(a, LOWER_TEX_SAMPLE, 0)
                                            : operand(a, LOWER_TEX_OFFSET, 2);
    bytes[3] = a->inst->op == LOWER_FETCH ? operand(a, LOWER_TEX_LOD, 0) : NOTHING;
    valhall_operand word = valhall_pack_bytes(a->p, bytes);
    /* Small constants fit beside a narrow handle, in four bits each (pan_nir_lower_tex.c). */
    uint32_t nibbles = 0;
    bool fits = word.kind == SCALAR_IMMEDIATE && valhall_is_zero(a->srcs[1]);
    for (unsigned i = 0; i < 4; i++) {
        int64_t part = util_sign_extend(word.value >> 8 * i & 0xff, 8);
        fits &= part >= (i == 3 ? 0 : -8) && part < 8;
        nibbles |= ((uint32_t)part & 15) << 4 * i;
    }
    if (fits) {
        a->srcs[1] = IMM(nibbles);
        return false;
    }
    if (!valhall_is_zero(word))
        stage(a, word);
    return !valhall_is_zero(word);
}

static void select_sample(access *a, valhall_operand *lanes)
{
    const lower_inst *inst = a->inst;
    name_descriptors(a);
    const access gradients = *a;
    valhall_operand xyz[3];
    for (unsigned i = 0; i < 3; i++)
        xyz[i] = operand(a, LOWER_TEX_COORD, i);
    for (unsigned i = 0; i < inst->src[LOWER_TEX_COORD].lanes && inst->tex.dim != SPV_Dim_Cube; i++)
        stage(a, xyz[i]);
    if (inst->tex.dim == SPV_Dim_Cube)
        stage_cube(a, xyz);
    for (unsigned i = 0; i < 2 && inst->op == LOWER_QUERY_LOD; i++) {
        valhall_operand level = send(a, VALHALL_TEX_GRADIENT, FIELD(NO_CLAMP, i), 1, 32)->dst;
        lanes[i] =
            FMUL(a->p, OP(a->p, S16_TO_F32, valhall_swizzled(level, VALHALL_H0)), REAL(1 / 256.0f));
    }
    if (inst->op == LOWER_QUERY_LOD)
        return;
    uint64_t fields = 0;
    for (lower_tex_src which = LOWER_TEX_LAYER; which <= LOWER_TEX_COMPARE; which++) {
        if (inst->src[which].def) {
            stage(a, operand(a, which, 0));
            fields |= which == LOWER_TEX_LAYER ? FIELD(ARRAY, 1) : FIELD(SHADOW, 1);
        }
    }
    fields |= FIELD(TEXEL_OFFSET, stage_offsets(a)) | FIELD(COMPONENT, inst->tex.component);
    if (inst->op == LOWER_SAMPLE)
        fields |= FIELD(LOD, stage_level(a, gradients));
    unsigned op = inst->op == LOWER_SAMPLE   ? VALHALL_TEX_SINGLE
                  : inst->op == LOWER_GATHER ? VALHALL_TEX_GATHER
                                             : VALHALL_TEX_FETCH;
    /* A gather's corners come in another order than SPIR-V's. */
    static const uint8_t orders[2][4] = {{0, 1, 2, 3}, {3, 2, 0, 1}};
    const uint8_t *order = orders[inst->op == LOWER_GATHER];
    unsigned mask = 0, packed = 0;
    for (unsigned i = 0; i < 4; i++)
        mask |= (a->s->needs.lanes[inst->index] >> order[i] & 1u) << i;
    const scalar_node *node = send(a, op, fields, mask, inst->bits);
    for (unsigned i = 0; i < 4; i++) {
        if (mask >> i & 1)
            lanes[order[i]] = valhall_result_lane(a->p, node, inst->bits, packed++);
    }
}

void valhall_select_texture(valhall_selector *s, const lower_inst *inst)
{
    access a = {s, s->p, inst,
                .image = valhall_handle(s, inst->tex.image, inst->tex.image_element,
                                        inst->src[LOWER_TEX_IMAGE_INDEX], 0)};
    if (lower_is(inst, LOWER_MEASURES))
        select_query(&a, s->lanes[inst->index]);
    else if (inst->tex.dim == SPV_Dim_Buffer ||
             (lower_is(inst, LOWER_STORAGE) && inst->tex.dim != SPV_Dim_SubpassData))
        select_image(&a, s->lanes[inst->index]);
    else
        select_sample(&a, s->lanes[inst->index]);
}
