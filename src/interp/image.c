/* Images. A seeded image is no array of texels but a triangle wave over its coordinates, level and
 * layer. So every operand of a sample changes the result, and the slope turns the error of the
 * coordinates into that of the result. An image that the user gave is filtered bilinearly. */
#include "interp/world.h"

#define LEVELS 5
#define LAYERS 4
#define SAMPLES 4
#define MAX_FREQUENCY 1.3
#define LEVEL_PHASE 0.011
#define LAYER_PHASE 0.173
#define COMPARISON_SLOPE 1.5
#define AXIS_BITS 14
#define LAYER_BITS 12

unsigned interp_image_axes(unsigned dim)
{
    return dim == SPV_Dim_1D || dim == SPV_Dim_Buffer ? 1
           : dim == SPV_Dim_3D || dim == SPV_Dim_Cube ? 3
                                                      : 2;
}

static uint64_t image_key(const interp_world *world, interp_address image)
{
    const interp_binding *binding = interp_binding_at(world->bindings, image);
    uint64_t name = binding ? (uint64_t)binding->set << 32 | binding->binding : 0;
    return interp_mix(interp_mix(world->key, name),
                      (image >> INTERP_ELEMENT_SHIFT) % INTERP_MAX_ELEMENTS);
}

interp_image_info interp_describe_image(const interp_world *world, interp_address image,
                                        interp_image_type type, uint32_t level)
{
    uint64_t key = image_key(world, image);
    const interp_given *given = interp_given_at(world, image);
    bool has_levels = !given && !type.is_storage && !type.multisampled && type.dim <= SPV_Dim_Cube;
    interp_image_info info = {.dim = type.dim,
                              .arrayed = type.arrayed,
                              .is_storage = type.is_storage,
                              .kind = type.kind,
                              .channels = type.channels,
                              .size = {64 << (key & 1), key & 2 ? 48 : 32, 1},
                              .layers = type.arrayed && !given ? LAYERS : 1,
                              .levels = has_levels ? LEVELS : 1,
                              .samples = type.multisampled ? SAMPLES : 1};
    if (given) {
        info.size[0] = given->width;
        info.size[1] = given->height;
    } else if (type.dim == SPV_Dim_3D) {
        info.size[2] = 16;
    } else if (type.dim == SPV_Dim_Cube) {
        info.size[1] = info.size[0];
    } else if (interp_image_axes(type.dim) == 1) {
        info.size[1] = 1;
    }
    for (unsigned axis = 0; axis < 3; axis++)
        info.size[axis] = UTIL_MAX(info.size[axis] >> UTIL_MIN(level, 31), 1);
    return info;
}

static double clamp(double value, double low, double high)
{
    return value > high ? high : value > low ? value : low;
}

static double lowest_value(const interp_world *world)
{
    return world->profile.saturated_images ? -1.5 : world->profile.low < 0 ? -0.4 : 0.02;
}

static double value_range(const interp_world *world)
{
    return (world->profile.high > 2 || world->profile.saturated_images ? 2.5 : 1) -
           lowest_value(world);
}

static double wave(const interp_world *world, uint64_t key, unsigned channel, const double at[3],
                   double phase)
{
    uint64_t bits = interp_mix(key, channel);
    phase += (double)(bits >> 48) * 0x1p-16;
    for (unsigned axis = 0; axis < 3; axis++, bits >>= 12)
        phase += at[axis] * (MAX_FREQUENCY - (double)(bits & 0xfff) * 0x1.8p-13);
    return lowest_value(world) + value_range(world) * fabs(2 * (phase - floor(phase)) - 1);
}

/* Plateaus of exactly 0 and 1, for alpha tests and for texels that equal their neighbours. */
static interp_real saturate(const interp_world *world, interp_real x)
{
    if (!world->profile.saturated_images)
        return x;
    return real_min(real_max(x, real_exact(0)), real_exact(1));
}

static uint32_t given_channel(const interp_given *given, double x, double y, unsigned channel)
{
    size_t column = (size_t)clamp(x, 0, given->width - 1);
    size_t row = (size_t)clamp(y, 0, given->height - 1);
    return given->texels[(row * given->width + column) * 4 + channel];
}

static double filter_given(const interp_given *given, const double at[3], unsigned channel)
{
    double x = at[0] * given->width - 0.5, y = at[1] * given->height - 0.5, sum = 0;
    for (unsigned corner = 0; corner < 4; corner++) {
        double column = floor(x) + (corner & 1), row = floor(y) + (corner >> 1);
        sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
               interp_float_value(given_channel(given, column, row, channel), 32);
    }
    return sum;
}

/* A one-dimensional image may be long, so its x takes the bits of y too. */
interp_address interp_address_of_texel(interp_image_type type, const interp_texel *texel)
{
    unsigned axes = interp_image_axes(type.dim);
    uint64_t row = texel->coord[0] & util_mask(axes == 1 ? 2 * AXIS_BITS : AXIS_BITS);
    if (axes > 1)
        row |= (texel->coord[1] & util_mask(AXIS_BITS)) << AXIS_BITS;
    uint64_t layer = axes == 3 ? texel->coord[2] : type.arrayed ? texel->coord[axes] : 0;
    if (type.multisampled)
        layer = layer * SAMPLES + texel->sample;
    /* Coordinates wrap here, but code that wraps them at 16 bits must not find the same texel. */
    bool is_far = false;
    for (unsigned axis = 0; type.is_storage && axes > 1 && axis < axes + type.arrayed; axis++)
        is_far |= (uint32_t)texel->coord[UTIL_MIN(axis, 2)] > INT16_MAX;
    layer ^= (uint64_t)is_far << (LAYER_BITS - 1);
    return texel->image + ((layer & util_mask(LAYER_BITS)) << 2 * AXIS_BITS | row) * 16;
}

void interp_texel_position(interp_address address, int32_t position[3])
{
    uint64_t index = interp_offset_of(address) / 16;
    position[0] = (int32_t)util_sign_extend(index, AXIS_BITS);
    position[1] = (int32_t)util_sign_extend(index >> AXIS_BITS, AXIS_BITS);
    position[2] = (int32_t)util_sign_extend(index >> 2 * AXIS_BITS, LAYER_BITS);
}

uint32_t interp_initial_channel(const interp_world *world, interp_image_type type,
                                interp_address address, uint32_t level)
{
    unsigned channel = address / 4 % 4;
    int32_t position[3];
    interp_texel_position(address, position);
    const interp_given *given = interp_given_at(world, address);
    if (given)
        return given_channel(given, position[0], position[1], channel);
    uint64_t key = image_key(world, address);
    if (type.kind == IR_INT) {
        uint64_t bits = interp_mix(interp_mix(key, level), interp_offset_of(address) / 4);
        return world->profile.random_bits > 50 ? (uint32_t)(bits >> 32) & ~0x40004000u
                                               : bits % (world->profile.most + 2);
    }
    double at[3] = {position[0] / 23.0, position[1] / 19.0, position[2] / 7.0};
    double value = wave(world, key, channel, at, (level % 64) * LAYER_PHASE);
    return interp_float_bits(saturate(world, real_exact(value)).value, 32);
}

void interp_read_texel(interp_run *run, interp_image_type type, const interp_texel *texel,
                       interp_cell result[4])
{
    interp_address address = interp_address_of_texel(type, texel);
    for (unsigned channel = 0; channel < 4; channel++, address += 4) {
        if (channel >= type.channels) {
            uint64_t one = type.kind == IR_FLOAT ? interp_float_bits(1, 32) : 1;
            result[channel] = cell_sure(channel == 3 ? one : 0);
        } else if (type.is_storage) {
            interp_note_read(run, address, 4);
            result[channel] = interp_read(run, address, 4, NULL);
        } else {
            result[channel] =
                cell_sure(interp_initial_channel(run->world, type, address, texel->level));
        }
    }
}

/* A cube's direction counts only as far as it points somewhere. */
static double cube_scale(const interp_sampling *s)
{
    return fmaxf(fabsf(s->coord[0]), fmaxf(fabsf(s->coord[1]), fabsf(s->coord[2])));
}

/* A step along a cube's direction moves nothing on its face. */
static double step_in_texels(const interp_image_info *info, const float *coord, const float *step)
{
    unsigned major = fabsf(coord[1]) >= fabsf(coord[0]);
    major = fabsf(coord[2]) >= fabsf(coord[major]) ? 2 : major;
    double sum = 0;
    for (unsigned axis = 0; axis < interp_image_axes(info->dim); axis++) {
        double texels = (double)step[axis] * info->size[axis];
        if (info->dim == SPV_Dim_Cube)
            texels = (step[axis] - (double)coord[axis] * step[major] / coord[major]) *
                     info->size[0] / (2 * coord[major]);
        sum += texels * texels;
    }
    return sqrt(sum);
}

static double length_of(const float v[3])
{
    return fabsf(v[0]) + fabsf(v[1]) + fabsf(v[2]);
}

/* The texels that one pixel covers. */
static interp_real footprint(const interp_image_info *info, const interp_sampling *s,
                             const interp_sampling *spread)
{
    interp_real texels = real_exact(
        fmax(step_in_texels(info, s->coord, s->ddx), step_in_texels(info, s->coord, s->ddy)));
    if (!spread)
        return texels;
    texels.error = (length_of(spread->ddx) + length_of(spread->ddy)) * info->size[0];
    if (info->dim != SPV_Dim_Cube)
        return texels;
    double scale = cube_scale(s), moved = length_of(spread->coord) / scale + 0x1p-20;
    unsigned faces = 0;
    for (unsigned axis = 0; axis < 3; axis++)
        faces += fabsf(s->coord[axis]) >= scale * (1 - moved);
    texels.error +=
        (faces > 1 ? 1 : moved) * (length_of(s->ddx) + length_of(s->ddy)) * info->size[0];
    texels.error *= 2 / scale;
    return texels;
}

static double level_of_footprint(double texels)
{
    return log2(texels > 0x1p-20 ? texels : 0x1p-20);
}

/* Hardware may keep a level in fixed point (mipmapPrecisionBits). */
static interp_real given_level(const interp_world *world, float level, const float *error)
{
    bool is_rounded = error && world->rounds_levels && (level != floorf(level) || *error != 0);
    return (interp_real){level, (error ? *error : 0) + (is_rounded ? 0x1p-8 : 0)};
}

static void level_of_detail(const interp_world *world, const interp_image_info *info,
                            const interp_sampling *s, const interp_sampling *spread,
                            interp_real result[2])
{
    interp_real level = given_level(world, s->lod, spread ? &spread->lod : NULL);
    if (s->has_gradients) {
        interp_real base = real_monotone(level_of_footprint, footprint(info, s, spread));
        level.value += base.value;
        level.error += base.error + (spread ? 0x1p-8 : 0);
    }
    interp_real least = given_level(world, s->min_lod, spread ? &spread->min_lod : NULL);
    result[1] = level;
    result[0] =
        real_min(real_max(real_max(level, least), real_exact(0)), real_exact(info->levels - 1));
    /* Even an undefined level is one of those that the image has. */
    if (!(result[0].error < info->levels))
        result[0].error = info->levels;
}

void interp_level_of_detail(const interp_world *world, interp_image_type type,
                            const interp_sampling *sampling, const interp_sampling *spread,
                            interp_real result[2])
{
    interp_image_info info = interp_describe_image(world, sampling->image, type, 0);
    level_of_detail(world, &info, sampling, spread, result);
}

/* Where a sample falls, in the image's normalized coordinates. */
typedef struct point {
    double at[3];
    double layer, error;
} point;

static point locate(const interp_image_info *info, const interp_sampling *s,
                    const interp_sampling *spread)
{
    point p = {0};
    unsigned axes = interp_image_axes(info->dim);
    double scale = info->dim == SPV_Dim_Cube ? 0.5 / cube_scale(s) : 1;
    for (unsigned axis = 0; axis < axes; axis++) {
        p.at[axis] = s->coord[axis] * scale + (double)s->offset[axis] / info->size[axis];
        p.error += spread ? (spread->coord[axis] + fabsf(s->coord[axis]) * 0x1p-22) * scale : 0;
    }
    if (info->dim == SPV_Dim_Cube)
        p.error *= 4; /* the longest axis divides all three */
    if (info->arrayed) {
        p.layer = clamp(rintf(s->layer), 0, info->layers - 1);
        double slack = spread ? spread->layer + 0x1p-16 : 0;
        if (clamp(rint(s->layer - slack), 0, info->layers - 1) !=
                clamp(rint(s->layer + slack), 0, info->layers - 1) ||
            isnan(slack))
            p.error = INFINITY;
    }
    return p;
}

static interp_cell nearest_channel(const interp_world *world, interp_image_type type,
                                   const interp_image_info *info, interp_address image, point p,
                                   unsigned channel)
{
    interp_texel texel = {.image = image, .coord = {0, 0, 0}};
    unsigned axes = interp_image_axes(type.dim);
    bool is_open = false;
    for (unsigned axis = 0; axis < axes; axis++) {
        interp_real x = {p.at[axis] * info->size[axis], p.error * info->size[axis]};
        x = real_monotone(floor, x);
        texel.coord[axis] = (int32_t)clamp(x.value, -4096, 4096);
        is_open |= x.error != 0;
    }
    if (axes < 3)
        texel.coord[axes] = (int32_t)p.layer;
    interp_address address = interp_address_of_texel(type, &texel) + 4 * channel;
    return cell_with_unknown(interp_initial_channel(world, type, address, 0), -(uint64_t)is_open,
                             32);
}

/* A gather's results are the texels at (0, 1), (1, 1), (1, 0) and (0, 0). */
static point gather_corner(point p, const interp_image_info *info, unsigned corner, bool snaps)
{
    double steps[2] = {corner == 1 || corner == 2 ? 0.5 : -0.5, corner < 2 ? 0.5 : -0.5};
    for (unsigned axis = 0; axis < 2; axis++) {
        double texels = p.at[axis] * info->size[axis] + steps[axis];
        p.at[axis] = (snaps ? floor(texels) + 0.5 : texels) / info->size[axis];
    }
    return p;
}

void interp_sample(interp_run *run, interp_image_type type, const interp_sampling *s,
                   const interp_sampling *spread, interp_cell result[4])
{
    const interp_world *world = run->world;
    const interp_given *given = interp_given_at(world, s->image);
    interp_image_info info = interp_describe_image(world, s->image, type, 0);
    point centre = locate(&info, s, spread);
    interp_real level[2] = {{0, 0}, {0, 0}};
    if (!s->is_gather)
        level_of_detail(world, &info, s, spread, level);
    uint64_t key = image_key(world, s->image);
    if (s->sampler != s->image)
        key ^= image_key(world, s->sampler);
    double phase = level[0].value * LEVEL_PHASE + centre.layer * LAYER_PHASE;
    double error = 2 * value_range(world) *
                   (centre.error * MAX_FREQUENCY + level[0].error * LEVEL_PHASE + 0x1p-22);

    for (unsigned i = 0; i < 4; i++) {
        point p = s->is_gather ? gather_corner(centre, &info, i, given) : centre;
        unsigned channel = s->has_reference ? 0 : s->is_gather ? s->component % 4 : i;
        if (type.kind == IR_INT) {
            result[i] = nearest_channel(world, type, &info, s->image, p, channel);
            continue;
        }
        interp_real x = {given ? filter_given(given, p.at, channel)
                               : wave(world, key, channel, p.at, phase),
                         spread ? error : 0};
        if (!given && !isnan(x.value))
            x = saturate(world, x);
        if (s->has_reference) {
            double margin = x.value - s->reference;
            x.value = given ? margin >= 0 : clamp(0.5 + COMPARISON_SLOPE * margin, 0, 1);
            x.error = spread ? COMPARISON_SLOPE * (error + spread->reference) : 0;
        }
        if (isnan(x.value))
            x = real_unknown(0);
        result[i] = real_cell(x, (interp_format){32, REAL_IEEE});
    }
}
