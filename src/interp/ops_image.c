/* Gathers the operands of image operations, with their errors, for the model in image.c. */
#include "interp/conduct.h"

/* A sampling, and beside each of its floats the error. */
typedef struct request {
    interp_sampling value, spread;
    bool is_open;
} request;

static void put(float *value, float *spread, interp_real x)
{
    *value = (float)x.value;
    *spread = real_is_unknown(x) ? INFINITY : (float)x.error;
}

static interp_real projected(const interp_thread *t, const interp_image_op *image, interp_real x)
{
    if (!image->is_projected)
        return x;
    interp_cell divisor = t->cells[image->coord + interp_image_axes(image->type.dim)];
    return real_divide(x, real_of(divisor, image->coord_format), image->coord_format);
}

static interp_real coordinate(const interp_thread *t, const interp_image_op *image, unsigned axis)
{
    return projected(t, image, real_of(t->cells[image->coord + axis], image->coord_format));
}

static int32_t integer_at(const interp_thread *t, uint32_t cell, unsigned width, bool *is_open)
{
    *is_open |= cell_unknown(t->cells[cell], width) != 0;
    return (int32_t)util_sign_extend(t->cells[cell].bits, width);
}

/* Variables of several types may share a binding, which then holds the one that is used. */
static interp_address use_image(const interp_thread *t, const interp_image_op *image)
{
    interp_address address = t->cells[image->image].bits;
    interp_binding *binding = interp_binding_at(t->run->world->bindings, address);
    if (binding && interp_is_original(t->program))
        binding->image = image->type;
    if (binding) {
        interp_note_access(t->run, address, 0, image->is_volatile);
        if (t->cells[image->sampler].bits != address)
            interp_note_access(t->run, t->cells[image->sampler].bits, 0, 0);
    }
    return address;
}

static void start_request(const interp_thread *t, const interp_image_op *image, request *r)
{
    const interp_cell *cells = t->cells;
    interp_sampling *s = &r->value, *e = &r->spread;
    *r = (request){.is_open = cells[image->image].doubt || cells[image->sampler].doubt};
    s->image = use_image(t, image);
    s->sampler = cells[image->sampler].bits;
    s->is_gather = image->is_gather;
    s->has_gradients = image->ddx;
    s->has_reference = image->reference;
    unsigned axes = interp_image_axes(image->type.dim);
    for (unsigned i = 0; i < axes; i++) {
        put(&s->coord[i], &e->coord[i], coordinate(t, image, i));
        if (image->ddx) {
            put(&s->ddx[i], &e->ddx[i], real_of(cells[image->ddx + i], image->gradient_format));
            put(&s->ddy[i], &e->ddy[i], real_of(cells[image->ddy + i], image->gradient_format));
        }
        if (image->offset)
            s->offset[i] = integer_at(t, image->offset + i, image->offset_width, &r->is_open);
    }
    if (image->type.arrayed && image->coord_lanes > axes)
        put(&s->layer, &e->layer, coordinate(t, image, axes));
    if (image->reference)
        put(&s->reference, &e->reference,
            projected(t, image, real_of(cells[image->reference], image->reference_format)));
    if (image->lod)
        put(&s->lod, &e->lod, real_of(cells[image->lod], image->lod_format));
    if (image->min_lod)
        put(&s->min_lod, &e->min_lod, real_of(cells[image->min_lod], image->min_lod_format));
    if (image->component)
        s->component = integer_at(t, image->component, 32, &r->is_open);
}

static bool is_finite(const float *values, unsigned count)
{
    float sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += values[i];
    return isfinite(sum);
}

static void finish(interp_thread *t, const interp_op *op, const interp_cell texel[4], bool is_open)
{
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[op->dst + i] =
            is_open ? cell_with_unknown(texel[i].bits, UINT64_MAX, 32) : texel[i];
}

/* Without bounds, only an undefined place makes the result undefined. */
static void sample(interp_thread *t, const interp_op *op, request *r)
{
    const interp_image_op *image = op->data;
    const interp_sampling *e = &r->spread, *spread = t->program->how.has_bounds ? e : NULL;
    bool has_open_level =
        !isfinite(e->lod + e->min_lod) || !is_finite(e->ddx, 3) || !is_finite(e->ddy, 3);
    r->is_open |= !is_finite(e->coord, 3) || !isfinite(e->layer + e->reference) ||
                  (has_open_level && t->program->how.is_exact);
    interp_cell texel[4];
    if (op->code == OP_ImageQueryLod) {
        interp_real levels[2];
        interp_level_of_detail(t->run->world, image->type, &r->value, spread, levels);
        for (unsigned i = 0; i < 4; i++)
            texel[i] = real_cell(levels[i % 2], op->format);
    } else if (image->offsets) {
        for (unsigned i = 0; i < 4; i++) {
            interp_cell corners[4];
            for (unsigned axis = 0; axis < 2; axis++)
                r->value.offset[axis] =
                    integer_at(t, image->offsets + 2 * i + axis, 32, &r->is_open);
            interp_sample(t->run, image->type, &r->value, spread, corners);
            texel[i] = corners[3];
        }
    } else {
        interp_sample(t->run, image->type, &r->value, spread, texel);
    }
    finish(t, op, texel, r->is_open);
}

void interp_do_sample(interp_thread *t, const interp_op *op)
{
    request r;
    start_request(t, op->data, &r);
    sample(t, op, &r);
}

void interp_do_sample_quads(const interp_lanes *lanes, const interp_op *op)
{
    const interp_image_op *image = op->data;
    unsigned axes = interp_image_axes(image->type.dim);
    for (unsigned first = 0; first < lanes->count; first += 4) {
        unsigned end = UTIL_MIN(first + 4, lanes->count);
        interp_real gradients[3][2];
        for (unsigned axis = 0; axis < axes; axis++) {
            interp_real values[4] = {0};
            for (unsigned lane = first; lane < end; lane++) {
                if (lanes->active[lane])
                    values[lane - first] = coordinate(&lanes->threads[lane], image, axis);
            }
            for (unsigned way = 0; way < 2; way++)
                gradients[axis][way] =
                    interp_quad_difference(lanes, first, way, false, values, image->coord_format);
        }
        for (unsigned lane = first; lane < end; lane++) {
            if (!lanes->active[lane])
                continue;
            request r;
            start_request(&lanes->threads[lane], image, &r);
            r.value.has_gradients = true;
            for (unsigned axis = 0; axis < axes; axis++) {
                put(&r.value.ddx[axis], &r.spread.ddx[axis], gradients[axis][0]);
                put(&r.value.ddy[axis], &r.spread.ddy[axis], gradients[axis][1]);
            }
            sample(&lanes->threads[lane], op, &r);
        }
    }
}

static interp_texel find_texel(const interp_thread *t, const interp_image_op *image, bool *is_open)
{
    interp_texel texel = {.image = use_image(t, image)};
    *is_open =
        t->cells[image->image].doubt || !interp_binding_at(t->run->world->bindings, texel.image);
    unsigned axes = interp_image_axes(image->type.dim);
    unsigned used = UTIL_MIN(axes + image->type.arrayed, UTIL_MIN(image->coord_lanes, 3));
    for (unsigned i = 0; i < used; i++) {
        uint32_t at = integer_at(t, image->coord + i, image->coord_format.width, is_open);
        if (image->offset && i < axes)
            at += integer_at(t, image->offset + i, image->offset_width, is_open);
        if (image->type.dim == SPV_Dim_SubpassData)
            at += (uint32_t)interp_float_value(
                interp_builtin(t->run, t->invocation, SPV_BuiltIn_FragCoord, i), 32);
        texel.coord[i] = (int32_t)at;
    }
    if (image->lod)
        texel.level = integer_at(t, image->lod, image->lod_format.width, is_open);
    if (image->sample)
        texel.sample = integer_at(t, image->sample, 32, is_open);
    /* No array of lines is this long, and a GPU may put the rest anywhere out of bounds. */
    if (t->program->how.is_foreign && image->type.is_storage && axes == 1 && image->type.arrayed)
        *is_open |= (uint32_t)texel.coord[0] > UINT16_MAX;
    return texel;
}

void interp_do_image_read(interp_thread *t, const interp_op *op)
{
    const interp_image_op *image = op->data;
    bool is_open;
    interp_texel texel = find_texel(t, image, &is_open);
    interp_cell channels[4];
    interp_read_texel(t->run, image->type, &texel, channels);
    t->run->has_strayed |= is_open;
    finish(t, op, channels, is_open);
}

void interp_do_texel_pointer(interp_thread *t, const interp_op *op)
{
    const interp_image_op *image = op->data;
    bool is_open;
    interp_texel texel = find_texel(t, image, &is_open);
    t->cells[op->dst] =
        cell_with_unknown(interp_address_of_texel(image->type, &texel), is_open, 64);
}

void interp_do_image_write(interp_thread *t, const interp_op *op)
{
    const interp_image_op *image = op->data;
    bool is_open;
    interp_texel texel = find_texel(t, image, &is_open);
    if (t->is_helper || !interp_may_store(t, cell_with_unknown(0, is_open, 64)))
        return;
    interp_address address = interp_address_of_texel(image->type, &texel);
    for (unsigned i = 0; i < image->type.channels; i++)
        interp_store_scalar(t->run, address + 4 * i, 4,
                            i < image->value_lanes ? t->cells[image->value + i] : cell_undefined());
}

void interp_do_image_query(interp_thread *t, const interp_op *op)
{
    const interp_image_op *image = op->data;
    bool is_open = t->cells[image->image].doubt;
    uint32_t level =
        image->coord ? integer_at(t, image->coord, image->coord_format.width, &is_open) : 0;
    interp_image_info info =
        interp_describe_image(t->run->world, use_image(t, image), image->type, level);
    unsigned axes = info.dim == SPV_Dim_Cube ? 2 : interp_image_axes(info.dim);
    interp_cell result[4];
    for (unsigned i = 0; i < 4; i++)
        result[i] = cell_sure(op->code == OP_ImageQueryLevels    ? info.levels
                              : op->code == OP_ImageQuerySamples ? info.samples
                              : i < axes                         ? info.size[i]
                                                                 : info.layers);
    finish(t, op, result, is_open || level >= info.levels);
}
