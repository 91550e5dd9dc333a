/* Sampling, fetches, gathers, queries and storage images. */
#include "lower/translate.h"

/* The literals of OpTypeImage. */
enum {
    IMAGE_DIM = 0,
    IMAGE_ARRAYED = 2,
    IMAGE_MULTISAMPLED = 3
};

/* `handle` is the two words of an image or a sampler. */
static uint32_t resolve_handle(lower_translator *t, const lower_src *handle, uint32_t *element,
                               lower_src *index)
{
    uint32_t resource;
    if (!lower_splat_value(handle[0], &resource) || resource >= t->shader->resources.count)
        lower_refuse(t, "choosing between images or samplers at run time");
    if (!lower_splat_value(handle[1], element))
        *index = handle[1];
    return resource;
}

static lower_inst *new_operation(lower_translator *t, lower_op op, unsigned lanes,
                                 const ir_type *type, const lower_src *handle)
{
    bool has_sampler = type->op == OP_TypeSampledImage;
    const ir_inst *image = has_sampler ? ir_arg(t->m, type->def, 0) : type->def;
    if (image->op != OP_TypeImage)
        lower_refuse(t, "an image operation on what is not an image");
    const ir_type *texel = ir_arg(t->m, image, 0)->type;
    if (texel->bits == 64)
        lower_refuse(t, "images of 64 bits");
    lower_inst *inst = lower_inst_new(t->b, op, lanes ? 32 : 0, lanes);
    lower_tex *tex = &inst->tex;
    if (ir_lits(image)[IMAGE_DIM] > SPV_Dim_SubpassData)
        lower_refuse(t, "tile images");
    tex->dim = ir_lits(image)[IMAGE_DIM];
    tex->is_array = ir_lits(image)[IMAGE_ARRAYED];
    tex->is_multisampled = ir_lits(image)[IMAGE_MULTISAMPLED];
    tex->type = texel->kind == IR_FLOAT ? LOWER_TYPE_FLOAT
                : texel->is_signed      ? LOWER_TYPE_INT
                                        : LOWER_TYPE_UINT;
    tex->image = resolve_handle(t, handle, &tex->image_element, &inst->src[LOWER_TEX_IMAGE_INDEX]);
    tex->sampler = has_sampler ? resolve_handle(t, handle + 2, &tex->sampler_element,
                                                &inst->src[LOWER_TEX_SAMPLER_INDEX])
                               : LOWER_NONE;
    /* Front ends put NonUniform on any of several values, and the optimizer may drop those. */
    if ((inst->src[LOWER_TEX_IMAGE_INDEX].def || inst->src[LOWER_TEX_SAMPLER_INDEX].def) &&
        ir_has_capability(t->m, SPV_Capability_ShaderNonUniform))
        inst->flags |= LOWER_NON_UNIFORM;
    return inst;
}

static lower_inst *new_on_first_arg(lower_translator *t, lower_op op, unsigned lanes)
{
    const ir_inst *image = lower_ir_arg(t, 0);
    return new_operation(t, op, lanes, image->type, lower_words(t, image));
}

static unsigned count_axes(const lower_tex *tex)
{
    if (tex->dim == SPV_Dim_1D || tex->dim == SPV_Dim_Buffer)
        return 1;
    return tex->dim == SPV_Dim_3D || tex->dim == SPV_Dim_Cube ? 3 : 2;
}

static void move_to_fragment(lower_translator *t, lower_inst *inst)
{
    lower_src pixel = lower_slice(lower_builtin(t, SPV_BuiltIn_FragCoord, 32, 4), 0, 2);
    inst->src[LOWER_TEX_COORD] = lower_op2(t->b, LOWER_IADD, inst->src[LOWER_TEX_COORD],
                                           lower_convert(t->b, LOWER_F2I, 32, pixel));
    if (!t->options->layered_attachments)
        return;
    lower_src layer = lower_builtin(t, SPV_BuiltIn_Layer, 32, 1);
    inst->tex.is_array = true;
    if (!t->options->view_is_layer)
        layer = lower_op2(t->b, LOWER_IADD, layer, lower_builtin(t, SPV_BuiltIn_ViewIndex, 32, 1));
    inst->src[LOWER_TEX_LAYER] = layer;
}

static void set_coordinates(lower_translator *t, lower_inst *inst, lower_src coordinates)
{
    unsigned axes = count_axes(&inst->tex);
    bool is_image = lower_is(inst, LOWER_STORAGE);
    inst->src[LOWER_TEX_COORD] = lower_slice(coordinates, 0, axes);
    if (inst->tex.is_array && inst->op != LOWER_QUERY_LOD &&
        !(is_image && inst->tex.dim == SPV_Dim_Cube))
        inst->src[LOWER_TEX_LAYER] = lower_lane(coordinates, axes);
    if (inst->tex.dim == SPV_Dim_SubpassData)
        move_to_fragment(t, inst);
}

static void project(lower_translator *t, lower_inst *inst, lower_src coordinates)
{
    lower_src projector = lower_lane(coordinates, count_axes(&inst->tex));
    inst->src[LOWER_TEX_COORD] = lower_fdiv(t->b, inst->src[LOWER_TEX_COORD], projector);
    if (inst->src[LOWER_TEX_COMPARE].def)
        inst->src[LOWER_TEX_COMPARE] = lower_fdiv(t->b, inst->src[LOWER_TEX_COMPARE], projector);
}

static lower_src unless_zero(lower_src value)
{
    return value.def->ones ? value : LOWER_ABSENT;
}

/* Reads the image operands, from argument `next` on. Returns ConstOffsets, or NULL. */
static const ir_inst *read_operands(lower_translator *t, lower_inst *inst, unsigned next)
{
    const ir_inst *offsets = NULL;
    for (uint32_t mask = t->inst->num_lits ? ir_lits(t->inst)[0] : 0; mask; mask &= mask - 1) {
        uint32_t bit = mask & (0 - mask);
        switch (bit) {
        case SPV_ImageOperands_Bias:
            inst->src[LOWER_TEX_BIAS] = unless_zero(lower_arg32(t, next++, false));
            break;
        case SPV_ImageOperands_Lod: inst->src[LOWER_TEX_LOD] = lower_arg32(t, next++, false); break;
        case SPV_ImageOperands_Grad:
            inst->src[LOWER_TEX_DDX] = lower_arg32(t, next++, false);
            inst->src[LOWER_TEX_DDY] = lower_arg32(t, next++, false);
            break;
        case SPV_ImageOperands_ConstOffset:
        case SPV_ImageOperands_Offset:
            inst->src[LOWER_TEX_OFFSET] = unless_zero(lower_arg32(t, next++, true));
            break;
        case SPV_ImageOperands_ConstOffsets:
        case SPV_ImageOperands_Offsets: offsets = lower_ir_arg(t, next++); break;
        case SPV_ImageOperands_Sample:
            inst->src[LOWER_TEX_SAMPLE] = lower_arg32(t, next++, false);
            break;
        case SPV_ImageOperands_MinLod:
            if (!t->options->has_min_lod)
                lower_refuse(t, "a least level of detail (MinLod)");
            inst->src[LOWER_TEX_MIN_LOD] = lower_arg32(t, next++, false);
            break;
        case SPV_ImageOperands_MakeTexelAvailable:
        case SPV_ImageOperands_MakeTexelVisible:
            next++;
            inst->flags |= LOWER_VOLATILE;
            break;
        case SPV_ImageOperands_VolatileTexel: inst->flags |= LOWER_VOLATILE; break;
        case SPV_ImageOperands_SignExtend: inst->tex.type = LOWER_TYPE_INT; break;
        case SPV_ImageOperands_ZeroExtend: inst->tex.type = LOWER_TYPE_UINT; break;
        default: break; /* hints */
        }
    }
    return offsets;
}

static void set_texel_result(lower_translator *t, lower_inst *inst)
{
    bool is_float = inst->tex.type == LOWER_TYPE_FLOAT;
    if (is_float && (t->is_half || t->inst->type->bits == 16) && inst->op != LOWER_IMAGE_LOAD)
        inst->flags |= LOWER_RELAXED;
    lower_set_result(t, lower_emit(t->b, inst));
}

/* The lane that a cube's direction is longest in. */
static lower_src major_lane(lower_builder *b, lower_src direction, lower_src vector)
{
    lower_src sizes = lower_op1(b, LOWER_FABS, direction);
    lower_src longest = lower_lane(sizes, 0), major = lower_lane(vector, 0);
    for (unsigned i = 1; i < 3; i++) {
        lower_src is_longer = lower_op2(b, LOWER_FGE, lower_lane(sizes, i), longest);
        major = lower_select(b, is_longer, lower_lane(vector, i), major);
        longest = lower_op2(b, LOWER_FMAX, longest, lower_lane(sizes, i));
    }
    return major;
}

/* A step moves on the face by what is left of it, once as much of the direction is taken off as
 * cancels it on the major axis. The face goes from -1 to 1, hence one level less. */
static void find_cube_level(lower_translator *t, lower_inst *inst)
{
    lower_builder *b = t->b;
    lower_src direction = inst->src[LOWER_TEX_COORD], squares[2];
    lower_src inverse = lower_op1(b, LOWER_FRCP, major_lane(b, direction, direction));
    for (unsigned i = 0; i < 2; i++) {
        lower_src *step = &inst->src[LOWER_TEX_DDX + i];
        lower_src share = lower_op2(b, LOWER_FMUL, major_lane(b, direction, *step), inverse);
        lower_src left = lower_fsub(b, *step, lower_op2(b, LOWER_FMUL, direction, share));
        squares[i] = lower_dot(b, left, left);
        *step = LOWER_ABSENT;
    }
    lower_src size = lower_emit(b, new_on_first_arg(t, LOWER_QUERY_SIZE, 2 + inst->tex.is_array));
    size = lower_op2(b, LOWER_FMUL, lower_convert(b, LOWER_U2F, 32, lower_lane(size, 0)), inverse);
    size = lower_op2(b, LOWER_FMUL, size, size);
    lower_src texels =
        lower_op2(b, LOWER_FMUL, lower_op2(b, LOWER_FMAX, squares[0], squares[1]), size);
    lower_src level = lower_opf(b, LOWER_FMUL, lower_op1(b, LOWER_FLOG2, texels), 0.5);
    inst->src[LOWER_TEX_LOD] = lower_opf(b, LOWER_FADD, level, -1);
}

static void sample(lower_translator *t, bool compares, bool projects)
{
    lower_inst *inst = new_on_first_arg(t, LOWER_SAMPLE, compares ? 1 : 4);
    lower_src coordinates = lower_arg32(t, 1, false);
    set_coordinates(t, inst, coordinates);
    if (compares)
        inst->src[LOWER_TEX_COMPARE] = lower_arg32(t, 2, false);
    if (projects)
        project(t, inst, coordinates);
    read_operands(t, inst, compares ? 3 : 2);
    if (t->options->cube_gradients_as_level && inst->tex.dim == SPV_Dim_Cube &&
        inst->src[LOWER_TEX_DDX].def)
        find_cube_level(t, inst);
    set_texel_result(t, inst);
}

static void gather(lower_translator *t, bool compares)
{
    lower_inst *inst = new_on_first_arg(t, LOWER_GATHER, 4);
    lower_src third = lower_arg32(t, 2, false);
    uint32_t component = 0;
    set_coordinates(t, inst, lower_arg32(t, 1, false));
    if (compares)
        inst->src[LOWER_TEX_COMPARE] = third;
    else if (!lower_splat_value(third, &component))
        lower_refuse(t, "gathering a component that is not a constant");
    inst->tex.component = component & 3;
    const ir_inst *offsets = read_operands(t, inst, 3);
    if (inst->src[LOWER_TEX_LOD].def || inst->src[LOWER_TEX_BIAS].def)
        lower_refuse(t, "gathers at a level of detail");
    if (!offsets) {
        set_texel_result(t, inst);
        return;
    }
    if (lower_count_words(t, offsets->type) != 8)
        lower_refuse(t, "gathers with other than four offsets");
    /* The last texel of a footprint is the one at its offset. */
    lower_src lanes[4];
    for (unsigned i = 0; i < 4; i++) {
        lower_inst *part = lower_inst_new(t->b, LOWER_GATHER, 32, 4);
        memcpy(part, inst, sizeof *inst + inst->num_srcs * sizeof *inst->src);
        part->src[LOWER_TEX_OFFSET] = lower_convert(
            t->b, LOWER_I2I, 32, lower_pick(t->b, lower_words(t, offsets) + 2 * i, 2, 1));
        lanes[i] = lower_lane(lower_emit(t->b, part), 3);
    }
    lower_set_result(t, lower_gather(t->b, 4, lanes));
}

static const lower_variable *variable_behind(const lower_translator *t, const lower_inst *inst)
{
    return t->values[t->shader->resources.data[inst->tex.image].variable->ref].variable;
}

static void access_texel(lower_translator *t, lower_op op)
{
    lower_builder *b = t->b;
    bool writes = op == LOWER_IMAGE_STORE;
    lower_inst *inst = new_on_first_arg(t, op, writes ? 0 : 4);
    const lower_variable *variable = variable_behind(t, inst);
    set_coordinates(t, inst, lower_arg32(t, 1, true));
    read_operands(t, inst, writes ? 3 : 2);
    lower_src *offset = &inst->src[LOWER_TEX_OFFSET];
    if (offset->def) /* then neighbouring fetches need no other form */
        inst->src[LOWER_TEX_COORD] = lower_op2(b, LOWER_IADD, inst->src[LOWER_TEX_COORD], *offset);
    *offset = LOWER_ABSENT;
    inst->flags |= variable->is_volatile ? LOWER_VOLATILE : 0;
    if (writes) {
        inst->src[LOWER_TEX_DATA] = lower_arg32(t, 2, inst->tex.type == LOWER_TYPE_INT);
        inst->src[LOWER_TEX_DATA].lanes = 4;
        lower_emit(b, inst);
        return;
    }
    if (op == LOWER_IMAGE_LOAD && !(inst->flags & LOWER_VOLATILE) &&
        (variable->is_read_only || !t->writes_buffers))
        inst->flags |= LOWER_READ_ONLY;
    set_texel_result(t, inst);
}

static void query(lower_translator *t, lower_op op)
{
    lower_inst *inst = new_on_first_arg(t, op, UTIL_MAX(t->inst->type->lanes, 1));
    if (op == LOWER_QUERY_LOD)
        set_coordinates(t, inst, lower_arg32(t, 1, false));
    else if (t->inst->op == OP_ImageQuerySizeLod)
        inst->src[LOWER_TEX_LOD] = lower_arg32(t, 1, false);
    lower_set_result(t, lower_emit(t->b, inst));
}

lower_inst *lower_texel_atomic(lower_translator *t, const ir_inst *texel_pointer)
{
    const lower_pointer *image = lower_pointer_of(t, ir_arg(t->m, texel_pointer, 0));
    lower_src handle[2];
    if (image->type->op != OP_TypeImage)
        lower_refuse(t, "an image operation on what is not an image");
    lower_load(t, image, handle);
    lower_inst *inst = new_operation(t, LOWER_IMAGE_ATOMIC, 1, image->type, handle);
    set_coordinates(t, inst, lower_value32(t, ir_arg(t->m, texel_pointer, 1), true));
    if (inst->tex.is_multisampled)
        inst->src[LOWER_TEX_SAMPLE] = lower_value32(t, ir_arg(t->m, texel_pointer, 2), false);
    return inst;
}

bool lower_translate_texture(lower_translator *t)
{
    switch (t->inst->op) {
    case OP_ImageSampleImplicitLod:
    case OP_ImageSampleExplicitLod: sample(t, false, false); break;
    case OP_ImageSampleDrefImplicitLod:
    case OP_ImageSampleDrefExplicitLod: sample(t, true, false); break;
    case OP_ImageSampleProjImplicitLod:
    case OP_ImageSampleProjExplicitLod: sample(t, false, true); break;
    case OP_ImageSampleProjDrefImplicitLod:
    case OP_ImageSampleProjDrefExplicitLod: sample(t, true, true); break;
    case OP_ImageGather: gather(t, false); break;
    case OP_ImageDrefGather: gather(t, true); break;
    case OP_ImageFetch: access_texel(t, LOWER_FETCH); break;
    case OP_ImageRead: access_texel(t, LOWER_IMAGE_LOAD); break;
    case OP_ImageWrite: access_texel(t, LOWER_IMAGE_STORE); break;
    case OP_ImageQuerySize:
    case OP_ImageQuerySizeLod: query(t, LOWER_QUERY_SIZE); break;
    case OP_ImageQueryLod: query(t, LOWER_QUERY_LOD); break;
    case OP_ImageQueryLevels: query(t, LOWER_QUERY_LEVELS); break;
    case OP_ImageQuerySamples: query(t, LOWER_QUERY_SAMPLES); break;
    default: return false;
    }
    return true;
}
