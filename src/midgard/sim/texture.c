/* The texture pipe. Derivatives are taken to be coarse. */
#include "midgard/sim/simulator.h"

#include "util/half.h"

/* `bits` has those for full, register and upper, and then lanes from bit 3 on. */
static uint32_t argument(const sim_thread *thread, unsigned bits, unsigned position, bool is_float)
{
    const uint32_t *words = thread->texture_argument[bits >> 1 & 1].word;
    unsigned lane = midgard_swizzle_lane(bits >> 3, position);
    if (bits & 1)
        return words[lane];
    lane += bits & 4;
    uint16_t half = (uint16_t)(words[lane / 2] >> 16 * (lane % 2));
    return is_float ? util_half_to_single(half) : (uint32_t)util_sign_extend(half, 16);
}

static sim_register coordinate(const sim_thread *thread, const midgard_texture *word)
{
    unsigned bits = word->in_full | word->in_reg << 1 | word->in_upper << 2 | word->in_swizzle << 3;
    sim_register value;
    for (unsigned i = 0; i < 4; i++)
        value.word[i] = argument(thread, bits, i, word->op != MIDGARD_TEX_FETCH);
    return value;
}

static int32_t offset_of(const sim_thread *thread, const midgard_texture *word, unsigned axis)
{
    if (word->offset_in_register)
        return (int32_t)argument(thread, word->offset, axis, false);
    return (int32_t)util_sign_extend(word->offset >> 4 * axis, 4);
}

static sim_direction point_of(const simulator *sim, const sim_thread *thread,
                              const midgard_texture *word)
{
    sim_register value = coordinate(thread, word);
    sim_direction point = {{0}};
    if (word->dimensions) {
        memcpy(point.axis, value.word, word->dimensions * sizeof(float));
        return point;
    }
    if (value.word[0] >= sim->directions.count || value.word[1] != ~value.word[0])
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT,
                         "a cube's coordinate does not come from CUBEMAP");
    return sim->directions.data[value.word[0]];
}

/* Across the quad for `axis` 0, and down it for 1. Without those pixels the result is undefined. */
static void difference(const simulator *sim, const midgard_texture *word, sim_thread *const quad[4],
                       unsigned axis, float result[3])
{
    if (!quad[0] || !quad[1 + axis])
        return;
    sim_direction from = point_of(sim, quad[0], word), to = point_of(sim, quad[1 + axis], word);
    for (unsigned i = 0; i < 3; i++)
        result[i] = to.axis[i] - from.axis[i];
}

static interp_address image_of(const simulator *sim, const sim_thread *thread,
                               const midgard_texture *word, interp_image_info *info)
{
    if (word->texture_in_register || word->sampler_in_register)
        midgard_sim_stop(sim, thread, INTERP_STOP_UNSUPPORTED,
                         "a texture or a sampler chosen by a register");
    interp_address image = midgard_sim_resource(
        sim, midgard_sim_entry(sim, thread, &sim->manifest->textures, word->texture));
    *info = interp_image_query(sim->run, image, 0);
    if (word->dimensions != (info->dim == SPV_Dim_Cube ? 0 : midgard_sim_image_axes(info)))
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT, "the texture has other dimensions");
    return image;
}

static sim_register fetch(const simulator *sim, const sim_thread *thread,
                          const midgard_texture *word)
{
    sim_register at = coordinate(thread, word), texel;
    interp_image_info info;
    interp_texel place = {.image = image_of(sim, thread, word, &info),
                          .level = word->lod_in_register ? argument(thread, word->lod, 0, false)
                                                         : word->lod,
                          .sample = word->dimensions < 3 ? at.word[2] : 0};
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t beyond = axis == word->dimensions ? at.word[3] : 0;
        place.coord[axis] = (int32_t)(axis < word->dimensions
                                          ? at.word[axis] + (uint32_t)offset_of(thread, word, axis)
                                          : beyond);
    }
    interp_image_read(sim->run, &place, texel.word);
    return texel;
}

static sim_register sample(const simulator *sim, const sim_thread *thread,
                           const midgard_texture *word, sim_thread *const quad[4])
{
    sim_register at = coordinate(thread, word), texel;
    interp_image_info info;
    interp_sampling how = {
        .image = image_of(sim, thread, word, &info),
        .sampler = midgard_sim_resource(
            sim, midgard_sim_entry(sim, thread, &sim->manifest->samplers, word->sampler)),
        .has_gradients = word->op == MIDGARD_TEX_SAMPLE,
        .has_reference =
            word->mode == MIDGARD_TEX_SHADOW || word->mode == MIDGARD_TEX_GATHER_SHADOW,
        .is_gather = word->mode >= MIDGARD_TEX_GATHER_SHADOW,
        .lod = word->lod_in_register ? util_float_of(argument(thread, word->lod, 0, true))
                                     : (float)util_sign_extend(word->lod, 16) / 256,
        .component = word->mode >= MIDGARD_TEX_GATHER ? word->mode - MIDGARD_TEX_GATHER : 0};
    how.layer = info.arrayed ? util_float_of(at.word[3]) : 0;
    how.reference = how.has_reference ? util_float_of(at.word[2]) : 0;
    memcpy(how.coord, point_of(sim, thread, word).axis, sizeof how.coord);
    for (unsigned axis = 0; axis < word->dimensions; axis++)
        how.offset[axis] = offset_of(thread, word, axis);
    if (how.has_gradients) {
        difference(sim, word, quad, 0, how.ddx);
        difference(sim, word, quad, 1, how.ddy);
    }
    interp_image_sample(sim->run, &how, texel.word);
    const uint32_t *corner = texel.word;
    return how.is_gather ? (sim_register){{corner[3], corner[2], corner[0], corner[1]}} : texel;
}

static sim_register derivative(const simulator *sim, const midgard_texture *word,
                               sim_thread *const quad[4])
{
    float result[4] = {0};
    sim_register value;
    difference(sim, word, quad, word->mode, result);
    memcpy(value.word, result, sizeof value.word);
    return value;
}

void midgard_sim_run_texture(const simulator *sim, sim_thread *thread, const midgard_texture *word,
                             sim_thread *const quad[4])
{
    if (quad && thread->helpers_ended)
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT,
                         "needs helper pixels after they have ended");
    thread->helpers_ended |= word->helpers == MIDGARD_HELPERS_END;
    sim_register texel = word->op == MIDGARD_TEX_FETCH        ? fetch(sim, thread, word)
                         : word->op == MIDGARD_TEX_DERIVATIVE ? derivative(sim, word, quad)
                                                              : sample(sim, thread, word, quad);
    uint32_t *dest = thread->reg[MIDGARD_R_TEXTURE + word->out_reg].word;
    bool is_float = word->type == MIDGARD_TEXEL_FLOAT;
    for (unsigned i = 0; i < 4; i++) {
        uint32_t value = texel.word[midgard_swizzle_lane(word->swizzle, i)];
        if (!(word->mask >> i & 1))
            continue;
        if (is_float && word->outmod)
            value = util_bits_of((float)midgard_sim_clamp(util_float_of(value), word->outmod));
        if (word->out_full) {
            dest[i] = value;
            continue;
        }
        unsigned at = i / 2 + 2 * word->out_upper, shift = 16 * (i % 2);
        uint32_t half = is_float ? util_single_to_half(value, false) : value & 0xffff;
        dest[at] = (dest[at] & ~(0xffffu << shift)) | half << shift;
    }
}
