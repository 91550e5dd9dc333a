/* Decodes the operations on images. */
#include "interp/decode.h"

static uint32_t float_operand(decoder *d, unsigned arg, uint32_t count, interp_format *format)
{
    *format = decode_format(d, decode_arg(d, arg)->type);
    format->mode &= ~REAL_RELAXED; /* which is said of the result alone */
    return decode_operand(d, arg, count);
}

/* The ids after the mask come in the order of its bits. */
static void decode_image_operands(decoder *d, interp_image_op *image, unsigned arg)
{
    uint32_t mask = d->inst->num_lits ? ir_lits(d->inst)[0] : 0;
    unsigned axes = interp_image_axes(image->type.dim);
    image->is_volatile =
        mask & (SPV_ImageOperands_VolatileTexel | SPV_ImageOperands_MakeTexelVisible);
    if (mask & (SPV_ImageOperands_Bias | SPV_ImageOperands_Lod))
        image->lod = float_operand(d, arg++, 1, &image->lod_format);
    if (mask & SPV_ImageOperands_Grad) {
        image->ddx = float_operand(d, arg++, axes, &image->gradient_format);
        image->ddy = decode_operand(d, arg++, axes);
    }
    if (mask & (SPV_ImageOperands_ConstOffset | SPV_ImageOperands_Offset)) {
        image->offset_width = decode_format(d, decode_arg(d, arg)->type).width;
        image->offset = decode_operand(d, arg++, axes);
    }
    if (mask & SPV_ImageOperands_ConstOffsets) {
        image->offset_width = 32;
        image->offsets = decode_operand(d, arg++, 8);
    }
    if (mask & SPV_ImageOperands_Sample)
        image->sample = decode_operand(d, arg++, 1);
    if (mask & SPV_ImageOperands_MinLod)
        image->min_lod = float_operand(d, arg, 1, &image->min_lod_format);
    if (mask & SPV_ImageOperands_Offsets)
        decode_refuse(d, "a gather with offsets that are not constant");
}

static interp_image_op *start_image_op(decoder *d, bool has_coordinate)
{
    interp_image_op *image = UTIL_NEW(d->arena, interp_image_op, 1);
    const ir_type *type = decode_arg(d, 0)->type;
    image->type = interp_image_type_of(d->m, type);
    if (image->type.kind == IR_OTHER)
        decode_refuse(d, "a tile image, or an image whose texels are not 32 bits wide,");
    image->image = decode_operand(d, 0, 1);
    image->sampler = image->image + (type->op == OP_TypeSampledImage);
    if (has_coordinate) {
        image->coord = float_operand(d, 1, 1, &image->coord_format);
        image->coord_lanes = decode_size(d, decode_arg(d, 1)->type);
    }
    return image;
}

static interp_op *emit_image_op(decoder *d, interp_handler *run, const interp_image_op *image)
{
    interp_op op = {.run = run, .data = image};
    if (d->inst->type) {
        op.format = decode_format(d, d->inst->type);
        op.count = decode_size(d, d->inst->type);
        op.dst = decode_result(d);
        decode_require(d, op.count <= 4);
        if (op.format.width != 32 && d->inst->op != OP_ImageTexelPointer)
            decode_refuse(d, "an image result that is not 32 bits wide");
    }
    d->cost += 16;
    return decode_emit(d, op);
}

static bool is_one_of(spv_op op, spv_op a, spv_op b, spv_op c, spv_op e)
{
    return op == a || op == b || op == c || op == e;
}

static void decode_sample(decoder *d)
{
    spv_op op = d->inst->op;
    interp_image_op *image = start_image_op(d, true);
    image->is_gather = op == OP_ImageGather || op == OP_ImageDrefGather;
    image->is_projected =
        op >= OP_ImageSampleProjImplicitLod && op <= OP_ImageSampleProjDrefExplicitLod;
    unsigned arg = 2;
    if (op == OP_ImageDrefGather ||
        is_one_of(op, OP_ImageSampleDrefImplicitLod, OP_ImageSampleDrefExplicitLod,
                  OP_ImageSampleProjDrefImplicitLod, OP_ImageSampleProjDrefExplicitLod))
        image->reference = float_operand(d, arg++, 1, &image->reference_format);
    if (op == OP_ImageGather)
        image->component = decode_operand(d, arg++, 1);
    decode_image_operands(d, image, arg);
    interp_op *emitted = emit_image_op(d, interp_do_sample, image);
    if (op == OP_ImageQueryLod ||
        is_one_of(op, OP_ImageSampleImplicitLod, OP_ImageSampleDrefImplicitLod,
                  OP_ImageSampleProjImplicitLod, OP_ImageSampleProjDrefImplicitLod)) {
        decode_require(d, d->program->has_lane_ops);
        emitted->kind = DO_TOGETHER;
        emitted->together = interp_do_sample_quads;
    }
}

bool decode_image(decoder *d)
{
    spv_op op = d->inst->op;
    interp_image_op *image;
    if ((op >= OP_ImageSampleImplicitLod && op <= OP_ImageSampleProjDrefExplicitLod) ||
        op == OP_ImageGather || op == OP_ImageDrefGather || op == OP_ImageQueryLod) {
        decode_sample(d);
    } else if (op == OP_ImageFetch || op == OP_ImageRead) {
        image = start_image_op(d, true);
        decode_image_operands(d, image, 2);
        emit_image_op(d, interp_do_image_read, image);
    } else if (op == OP_ImageWrite) {
        image = start_image_op(d, true);
        image->value = decode_operand(d, 2, 1);
        image->value_lanes = decode_size(d, decode_arg(d, 2)->type);
        if (decode_arg(d, 2)->type->bits != 32)
            decode_refuse(d, "a texel that is not 32 bits wide");
        decode_image_operands(d, image, 3);
        d->program->writes_memory = true;
        emit_image_op(d, interp_do_image_write, image);
    } else if (op == OP_ImageTexelPointer) {
        image = start_image_op(d, true);
        image->sample = decode_operand(d, 2, 1);
        emit_image_op(d, interp_do_texel_pointer, image);
    } else if (is_one_of(op, OP_ImageQuerySize, OP_ImageQuerySizeLod, OP_ImageQueryLevels,
                         OP_ImageQuerySamples)) {
        image = start_image_op(d, op == OP_ImageQuerySizeLod);
        emit_image_op(d, interp_do_image_query, image);
    } else {
        return false;
    }
    return true;
}
