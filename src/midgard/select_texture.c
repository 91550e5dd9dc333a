/* Instruction selection: the texture pipe, which also takes derivatives and waits at barriers, and
 * storage images, which the load/store pipe handles. Operands are as in midgard_compile.c. */
#include "midgard/select.h"

#include "util/half.h"

typedef struct texture_operands {
    mir_value coordinate; /* for a cube, z and w alone */
    mir_value direction, level, offset;
} texture_operands;

static mir_value operand32(selector *s, const lower_inst *inst, lower_tex_src which,
                           lower_type type)
{
    mir_value value = midgard_operand(s, inst->src[which]);
    return value.count ? midgard_resize_as(s, value, false, type) : value;
}

static midgard_binding image_binding(const selector *s, const lower_inst *inst)
{
    return midgard_binding_of(s, inst->tex.image, inst->tex.image_element);
}

static unsigned count_axes(unsigned dim)
{
    return dim == SPV_Dim_1D || dim == SPV_Dim_Buffer ? 1 : dim == SPV_Dim_3D ? 3 : 2;
}

static mir_value image_size(selector *s, const lower_inst *inst, unsigned count)
{
    return mir_slice(midgard_system_value(s, MIDGARD_IMAGE_SIZE, image_binding(s, inst)), 0, count);
}

/* The pipe writes a register of its own, from which a move takes the texel. */
static mir_value append_texture(selector *s, midgard_texture word, const texture_operands *operands,
                                const uint8_t select[4], bool half)
{
    static const mir_access needs_quad = {.touches = MIR_QUAD};
    mir_builder *b = &s->b;
    mir_inst inst = {.kind = MIR_TEXTURE, .op = word.op, .mask = 0xf, .access = &needs_quad};
    mir_src *coordinate = &inst.src[MIR_SRC_COORDINATE];
    *coordinate = mir_src_of(0, 0);
    if (operands->direction.count) {
        /* This picks the face, and packs the result into 64 bits. */
        mir_inst *cube = midgard_ldst_new(s, MIDGARD_CUBEMAP, (midgard_ldst){.wide = true});
        cube->src[MIR_SRC_ARGUMENT] =
            mir_argument(b, operands->direction, MIR_FOR_LOAD_STORE, MIR_IN_ORDER);
        cube->dest = coordinate->reg = mir_reg_new(b->program, MIR_FOR_TEXTURE, false);
        mir_reg_at(b->program, cube->dest)->shape = MIR_IN_ORDER;
        cube->mask = coordinate->read = 3;
        cube->select[1] = 1;
        mir_append(b, cube);
        mir_copy_to(b, cube->dest, operands->coordinate);
        for (unsigned i = 2; i < 4; i++)
            coordinate->read |= (operands->coordinate.lane[i].kind != MIR_NONE) << i;
    } else {
        *coordinate = mir_argument(b, operands->coordinate, MIR_FOR_TEXTURE, MIR_ANY_ORDER);
    }
    if (operands->level.count)
        inst.src[MIR_SRC_LEVEL] = mir_argument(b, operands->level, MIR_FOR_TEXTURE, MIR_ANY_ORDER);
    if (operands->offset.count)
        inst.src[MIR_SRC_OFFSET] = mir_argument(b, operands->offset, MIR_FOR_TEXTURE, MIR_IN_ORDER);

    midgard_texture *fields = UTIL_NEW_RAW(b->program->arena, midgard_texture, 1);
    *fields = word;
    inst.texture = fields;
    inst.dest = mir_reg_new(b->program, MIR_FROM_TEXTURE, half);
    memcpy(inst.select, select, sizeof inst.select);
    mir_append(b, mir_inst_copy(b->program, &inst));
    uint32_t texel = mir_reg_new(b->program, MIR_WORK, half);
    mir_append(b, mir_move(b->program, texel, mir_src_of(inst.dest, 0xf)));
    return mir_value_of(b->program, texel, 4);
}

mir_value midgard_select_derivative(selector *s, const lower_inst *inst)
{
    mir_value value = mir_resize(midgard_operand(s, inst->src[0]), false);
    midgard_texture word = {.op = MIDGARD_TEX_DERIVATIVE,
                            .mode = inst->op == LOWER_DDY,
                            .dimensions = 2,
                            .type = MIDGARD_TEXEL_FLOAT};
    for (unsigned first = 0; first < value.count; first += 2) {
        texture_operands operands = {.coordinate =
                                         mir_slice(value, first, UTIL_MIN(2, value.count - first))};
        mir_value part = append_texture(s, word, &operands, (uint8_t[4]){0, 1}, false);
        memcpy(value.lane + first, part.lane, operands.coordinate.count * sizeof(mir_lane));
    }
    return mir_resize(value, inst->bits == 16);
}

/* Memory is coherent without help, so a barrier that does not wait only keeps the order. */
void midgard_select_barrier(selector *s, const lower_inst *inst)
{
    static const mir_access fence = {.touches = MIR_EVERYTHING, .writes = true};
    static const midgard_texture word = {.op = MIDGARD_TEX_BARRIER};
    mir_inst barrier = {.kind = MIR_FENCE, .flags = MIR_EFFECT, .access = &fence};
    if (inst->barrier.waits) {
        barrier.kind = MIR_TEXTURE;
        barrier.op = MIDGARD_TEX_BARRIER;
        barrier.texture = &word;
    }
    mir_append(&s->b, mir_inst_copy(s->b.program, &barrier));
}

static mir_value along_major_axis(mir_builder *b, mir_value direction, mir_value value)
{
    mir_value size = mir_absolute(direction);
    mir_value x = mir_slice(size, 0, 1), y = mir_slice(size, 1, 1), z = mir_slice(size, 2, 1);
    mir_value x_or_y = mir_select(b, mir_binary_op(b, MIDGARD_FLE, x, y), mir_slice(value, 1, 1),
                                  mir_slice(value, 0, 1));
    mir_value is_z = mir_binary_op(b, MIDGARD_FLE, mir_binary_op(b, MIDGARD_FMAX, x, y), z);
    return mir_select(b, is_z, mir_slice(value, 2, 1), x_or_y);
}

/* How a gradient moves the point on a cube's face, which spans -1 to 1. */
static mir_value gradient_on_face(mir_builder *b, mir_value direction, mir_value gradient)
{
    mir_value inverse = mir_unary(b, MIDGARD_FRCP, along_major_axis(b, direction, direction));
    mir_value growth =
        mir_binary_op(b, MIDGARD_FMUL, along_major_axis(b, direction, gradient), inverse);
    mir_value radial = mir_binary_op(b, MIDGARD_FMUL, direction, mir_repeat(growth, 0, 3));
    mir_value across = mir_binary_op(b, MIDGARD_FADD, gradient, mir_negate(radial));
    return mir_binary_op(b, MIDGARD_FMUL, across, mir_repeat(inverse, 0, 3));
}

/* Nobody knows how the hardware takes gradients, so like Mesa we work out the level. */
static mir_value level_from_gradients(selector *s, const lower_inst *inst, mir_value direction)
{
    mir_builder *b = &s->b;
    mir_value size = mir_unary(b, MIDGARD_I2F, image_size(s, inst, count_axes(inst->tex.dim)));
    if (direction.count)
        size = mir_binary_op(b, MIDGARD_FMUL, mir_repeat(size, 0, 3), mir_splat_float(0.5f, 3));
    mir_value squares[2];
    for (unsigned i = 0; i < 2; i++) {
        mir_value gradient =
            operand32(s, inst, i ? LOWER_TEX_DDY : LOWER_TEX_DDX, LOWER_TYPE_FLOAT);
        if (direction.count)
            gradient = gradient_on_face(b, direction, gradient);
        mir_value texels = mir_binary_op(b, MIDGARD_FMUL, gradient, size);
        squares[i] = mir_dot(b, (mir_operation){0}, texels, texels);
    }
    mir_value longest = mir_binary_op(b, MIDGARD_FMAX, squares[0], squares[1]);
    return mir_binary_op(b, MIDGARD_FMUL, mir_unary(b, MIDGARD_FLOG2, longest),
                         mir_splat_float(0.5f, 1));
}

/* An immediate is 8.8 fixed point, or a whole number for a fetch. */
static bool fits_level_field(mir_value level, bool is_fetch, uint32_t *field)
{
    if (level.lane[0].kind != MIR_CONSTANT)
        return false;
    float scaled = is_fetch ? (float)level.lane[0].id : 256 * util_float_of(level.lane[0].id);
    if (!(scaled >= INT16_MIN && scaled <= (is_fetch ? UINT8_MAX : INT16_MAX)) ||
        (float)(int)scaled != scaled)
        return false;
    *field = (uint16_t)(int)scaled;
    return true;
}

static bool fits_offset_field(mir_value offset, uint32_t *field)
{
    uint32_t packed = 0;
    for (unsigned i = 0; i < offset.count; i++) {
        if (offset.lane[i].kind != MIR_CONSTANT || offset.lane[i].id > 7)
            return false;
        packed |= offset.lane[i].id << 4 * i;
    }
    *field = packed;
    return true;
}

static texture_operands arrange_coordinate(selector *s, const lower_inst *inst, bool is_fetch)
{
    lower_type type = is_fetch ? LOWER_TYPE_INT : LOWER_TYPE_FLOAT;
    texture_operands operands = {.coordinate = {.count = 4}};
    mir_value axes = operand32(s, inst, LOWER_TEX_COORD, type);
    if (inst->tex.dim == SPV_Dim_Cube)
        operands.direction = mir_pad_with_zeros(axes, 3);
    else
        memcpy(operands.coordinate.lane, axes.lane, axes.count * sizeof(mir_lane));
    mir_value z = operand32(s, inst, is_fetch ? LOWER_TEX_SAMPLE : LOWER_TEX_COMPARE, type);
    if (z.count && inst->tex.dim == SPV_Dim_3D)
        midgard_refuse(s, "depth comparison in a 3D image");
    if (z.count)
        operands.coordinate.lane[2] = z.lane[0];
    operands.coordinate.lane[3] = operand32(s, inst, LOWER_TEX_LAYER, type).lane[0];
    if (is_fetch)
        operands.coordinate = mir_pad_with_zeros(operands.coordinate, 4);
    return operands;
}

static void choose_level(selector *s, const lower_inst *inst, midgard_texture *word,
                         texture_operands *operands)
{
    bool is_fetch = word->op == MIDGARD_TEX_FETCH;
    mir_value level =
        operand32(s, inst, LOWER_TEX_LOD, is_fetch ? LOWER_TYPE_INT : LOWER_TYPE_FLOAT);
    if (inst->src[LOWER_TEX_DDX].def) {
        level = level_from_gradients(s, inst, operands->direction);
    } else if (lower_needs_quad(inst) && s->manifest->stage == LOWER_FRAGMENT) {
        word->op = MIDGARD_TEX_SAMPLE;
        level = operand32(s, inst, LOWER_TEX_BIAS, LOWER_TYPE_FLOAT);
    } else if (inst->src[LOWER_TEX_BIAS].def) {
        midgard_refuse(s, "a bias without an implicit level of detail");
    }
    if (!fits_level_field(level, is_fetch, &word->lod))
        operands->level = level;
}

static unsigned texture_mode(const lower_inst *inst)
{
    bool compares = inst->src[LOWER_TEX_COMPARE].def;
    if (inst->op == LOWER_GATHER)
        return compares ? MIDGARD_TEX_GATHER_SHADOW : MIDGARD_TEX_GATHER + inst->tex.component;
    return compares ? MIDGARD_TEX_SHADOW : MIDGARD_TEX_PLAIN;
}

static mir_value select_sample(selector *s, const lower_inst *inst)
{
    static const uint8_t types[] = {[LOWER_TYPE_FLOAT] = MIDGARD_TEXEL_FLOAT,
                                    [LOWER_TYPE_INT] = MIDGARD_TEXEL_INT,
                                    [LOWER_TYPE_UINT] = MIDGARD_TEXEL_UINT};
    /* Mesa reorders what a gather returns in this way (`mesa-peer dump`). */
    static const uint8_t in_order[4] = {0, 1, 2, 3}, gathered[4] = {2, 3, 1, 0};
    const lower_tex *tex = &inst->tex;
    bool is_fetch = inst->op != LOWER_SAMPLE && inst->op != LOWER_GATHER;
    midgard_entry image = {.binding = image_binding(s, inst)};
    midgard_texture word = {.op = is_fetch ? MIDGARD_TEX_FETCH : MIDGARD_TEX_LEVEL,
                            .mode = texture_mode(inst),
                            .dimensions = tex->dim == SPV_Dim_Cube ? 0 : count_axes(tex->dim),
                            .type = types[tex->type],
                            .texture = midgard_table_index(s, &s->manifest->textures, image)};
    if (!is_fetch) {
        midgard_entry sampler = {.binding =
                                     midgard_binding_of(s, tex->sampler, tex->sampler_element)};
        word.sampler = midgard_table_index(s, &s->manifest->samplers, sampler);
    }
    texture_operands operands = arrange_coordinate(s, inst, is_fetch);
    choose_level(s, inst, &word, &operands);
    mir_value offset = operand32(s, inst, LOWER_TEX_OFFSET, LOWER_TYPE_INT);
    if (!fits_offset_field(offset, &word.offset))
        operands.offset = mir_pad_with_zeros(offset, 3);
    bool half = inst->bits == 16;
    mir_value texel =
        append_texture(s, word, &operands, inst->op == LOWER_GATHER ? gathered : in_order,
                       half && tex->type == LOWER_TYPE_FLOAT);
    return midgard_resize_as(s, mir_slice(texel, 0, inst->lanes), half, tex->type);
}

static mir_value select_size(selector *s, const lower_inst *inst)
{
    mir_value size = image_size(s, inst, inst->lanes);
    mir_value level = operand32(s, inst, LOWER_TEX_LOD, LOWER_TYPE_INT);
    unsigned axes = count_axes(inst->tex.dim);
    if (!mir_is_splat(level, 0)) {
        mir_value shrunk = mir_binary_op(&s->b, MIDGARD_ILSR, mir_slice(size, 0, axes),
                                         mir_repeat(level, 0, axes));
        shrunk = mir_binary_op(&s->b, MIDGARD_IMAX, shrunk, mir_splat(1, axes));
        memcpy(size.lane, shrunk.lane, axes * sizeof(mir_lane));
    }
    return midgard_resize_int(s, size, inst->bits == 16, false);
}

/* A coordinate that 16 bits cannot hold must not wrap into the image. It gets bit 15, which puts
 * it outside, as no image is longer than 32,768 (pan_screen.c). */
static mir_value narrow_coordinate(selector *s, const lower_inst *inst, lower_tex_src which)
{
    mir_builder *b = &s->b;
    mir_value value = operand32(s, inst, which, LOWER_TYPE_INT);
    if (!value.count || inst->src[which].def->ones <= UINT16_MAX)
        return value;
    mir_value outside = mir_splat(0x8000, value.count);
    outside =
        mir_binary_op(b, MIDGARD_IAND, mir_binary_op(b, MIDGARD_UMIN, value, outside), outside);
    return mir_binary_op(b, MIDGARD_IOR, value, outside);
}

/* Coordinates are 16 bits each, in one word or, from three on, in two. A lone one keeps its upper
 * half as the row, of which its image has only the first. */
static mir_value pack_coordinates(selector *s, const lower_inst *inst)
{
    mir_builder *b = &s->b;
    if (inst->src[LOWER_TEX_COORD].lanes == 1 && !inst->src[LOWER_TEX_LAYER].def)
        return operand32(s, inst, LOWER_TEX_COORD, LOWER_TYPE_INT);
    mir_value axes = narrow_coordinate(s, inst, LOWER_TEX_COORD);
    mir_value layer = narrow_coordinate(s, inst, LOWER_TEX_LAYER);
    if (layer.count)
        axes.lane[axes.count++] = layer.lane[0];
    mir_value halves = midgard_resize_int(s, mir_pad_with_zeros(axes, axes.count), true, false);
    mir_value words = {.count = (axes.count + 1) / 2};
    for (unsigned i = 0; i < words.count; i++) {
        mir_value low = mir_slice(halves, 2 * i, 1);
        if (2 * i + 1 == axes.count) {
            words.lane[i] = midgard_resize_int(s, low, false, false).lane[0];
            continue;
        }
        mir_inst join = {.op = MIDGARD_IOR,
                         .dest = mir_reg_new(b->program, MIR_WORK, false),
                         .mask = 1,
                         .src = {mir_source(b, low, false),
                                 mir_source(b, mir_slice(halves, 2 * i + 1, 1), false)}};
        join.src[0].mod = MIDGARD_ZERO_EXTEND;
        join.src[1].mod = MIDGARD_SHIFT_UP;
        mir_append(b, mir_inst_copy(b->program, &join));
        words.lane[i] = mir_value_of(b->program, join.dest, 1).lane[0];
    }
    return words;
}

static mir_inst *image_instruction(selector *s, const lower_inst *inst, unsigned op,
                                   mir_value words)
{
    midgard_entry image = {.binding = image_binding(s, inst)};
    uint32_t slot =
        s->manifest->attributes.count + midgard_table_index(s, &s->manifest->images, image);
    midgard_ldst word = {.wide = words.count == 2,
                         .index_reg = MIDGARD_ARG_ZERO,
                         .offset = (int32_t)(slot << MIDGARD_SLOT_SHIFT)};
    if (s->manifest->attributes.count && slot >= MIDGARD_ATTRIBUTE_VERTEX)
        midgard_refuse(s, "more than 16 vertex attributes and images");
    mir_inst *result = midgard_ldst_new(s, op, word);
    result->src[MIR_SRC_ARGUMENT] =
        mir_argument(&s->b, words, MIR_FOR_LOAD_STORE, word.wide ? MIR_PAIR : MIR_ANY_ORDER);
    return result;
}

static mir_value select_image(selector *s, const lower_inst *inst)
{
    static const mir_access reads = {.touches = MIR_BUFFERS};
    static const mir_access writes = {.touches = MIR_BUFFERS, .writes = true};
    lower_type type = inst->tex.type;
    if (inst->tex.is_multisampled)
        midgard_refuse(s, "multisampled storage images");
    if (!mir_is_splat(midgard_operand(s, inst->src[LOWER_TEX_LOD]), 0))
        midgard_refuse(s, "levels of storage images");
    mir_value data = operand32(s, inst, LOWER_TEX_DATA, type), words = pack_coordinates(s, inst);
    if (inst->op == LOWER_IMAGE_ATOMIC) {
        mir_inst *lea = image_instruction(s, inst, MIDGARD_LEA_IMAGE, words);
        return midgard_atomic_at(s, inst->tex.atomic, mir_load(&s->b, lea, 0, 2), data,
                                 midgard_operand(s, inst->src[LOWER_TEX_COMPARE]), &writes);
    }
    bool stores = inst->op == LOWER_IMAGE_STORE, ordered = stores || inst->flags & LOWER_VOLATILE;
    unsigned op = (stores ? MIDGARD_ST_IMAGE : MIDGARD_LD_IMAGE) + midgard_type_offset(type);
    mir_inst *access = image_instruction(s, inst, op, words);
    access->access = ordered                         ? &writes
                     : inst->flags & LOWER_READ_ONLY ? mir_read_only_access(s->b.program)
                                                     : &reads;
    access->flags = ordered ? MIR_EFFECT : 0;
    if (!stores)
        return midgard_resize_as(s, mir_load(&s->b, access, 0, inst->lanes), inst->bits == 16,
                                 type);
    access->mask = 0xf;
    access->src[MIR_SRC_DATA] = mir_argument(&s->b, data, MIR_FOR_LOAD_STORE, MIR_ANY_ORDER);
    mir_append(&s->b, access);
    return (mir_value){0};
}

mir_value midgard_select_texture(selector *s, const lower_inst *inst)
{
    if (inst->src[LOWER_TEX_IMAGE_INDEX].def || inst->src[LOWER_TEX_SAMPLER_INDEX].def)
        midgard_refuse(s, "dynamic indexing of descriptor arrays");
    midgard_system_kind query =
        inst->op == LOWER_QUERY_LEVELS ? MIDGARD_IMAGE_LEVELS : MIDGARD_IMAGE_SAMPLES;
    switch (inst->op) {
    case LOWER_QUERY_LOD: midgard_refuse(s, "querying the level of detail");
    case LOWER_QUERY_SIZE: return select_size(s, inst);
    case LOWER_QUERY_LEVELS:
    case LOWER_QUERY_SAMPLES:
        return mir_slice(midgard_system_value(s, query, image_binding(s, inst)), 0, 1);
    case LOWER_IMAGE_LOAD:
        return inst->tex.dim == SPV_Dim_SubpassData ? select_sample(s, inst)
                                                    : select_image(s, inst);
    case LOWER_IMAGE_STORE:
    case LOWER_IMAGE_ATOMIC: return select_image(s, inst);
    default: return select_sample(s, inst);
    }
}
