/* Memory and images, for the lowered form. */
#include "support/lowered_ops.h"
#include "support/wave.h"
#include "util/half.h"

static interp_address descriptor(const wave *w, const wave_thread *thread, uint32_t resource,
                                 uint32_t element, lower_src index)
{
    const lower_resource *entry = &w->shader->resources.data[resource];
    return interp_resource(w->run, entry->set, entry->binding,
                           element + wave_read(thread, index).lanes[0]);
}

static uint32_t apply_atomic(lower_atomic atomic, uint32_t old, uint32_t data, uint32_t compare)
{
    static const uint8_t ops[] = {LOWER_IADD, LOWER_IMIN, LOWER_IMAX, LOWER_UMIN,
                                  LOWER_UMAX, LOWER_IAND, LOWER_IOR,  LOWER_IXOR};
    if (atomic >= LOWER_ATOMIC_EXCHANGE)
        return atomic == LOWER_ATOMIC_EXCHANGE || old == compare ? data : old;
    return test_lowered_op(NULL, ops[atomic], 0, 32, 32, (uint32_t[]){old, data, 0});
}

/* One lane: in the simulator's own bytes, or else at an address. */
typedef struct place {
    uint8_t *bytes;
    interp_address address;
} place;

static place own_bytes(const wave *w, uint8_t *bytes, uint32_t total, uint32_t offset,
                       unsigned size)
{
    if ((uint64_t)offset + size > total)
        interp_stop(w->run, INTERP_STOP_ASTRAY, "an access at %u is outside %u bytes", offset,
                    total);
    return (place){bytes + offset, 0};
}

static place locate(const wave *w, const wave_thread *thread, const lower_inst *inst, unsigned lane)
{
    const lower_mem *mem = &inst->mem;
    const lower_shader *shader = w->shader;
    unsigned size = mem->bits / 8;
    uint32_t offset = (wave_read(thread, inst->src[LOWER_MEM_OFFSET]).lanes[0] << mem->shift) +
                      mem->offset + lane * size;
    wave_value base = wave_read(thread, inst->src[LOWER_MEM_BASE]);
    if (inst->op != LOWER_BUFFER_SIZE && (offset < mem->first || offset >= mem->end))
        interp_stop(w->run, INTERP_STOP_ASTRAY, "%%%u is outside its range", inst->index);
    switch (mem->space) {
    case LOWER_SHARED: return own_bytes(w, w->shared, shader->shared_size, offset, size);
    case LOWER_SCRATCH: return own_bytes(w, thread->scratch, shader->scratch_size, offset, size);
    case LOWER_CONSTANT:
        return own_bytes(w, (uint8_t *)shader->constants.data, 4 * shader->constants.count, offset,
                         size);
    case LOWER_PUSH: return (place){NULL, INTERP_PUSH_CONSTANTS + offset};
    case LOWER_GLOBAL:
        return (place){NULL, ((uint64_t)base.lanes[1] << 32 | base.lanes[0]) + offset};
    default:
        return (place){NULL, offset + descriptor(w, thread, mem->resource, mem->element,
                                                 inst->src[LOWER_MEM_BASE])};
    }
}

static uint32_t load(const wave *w, place at, unsigned size)
{
    uint32_t value = 0;
    if (!at.bytes)
        return (uint32_t)interp_load(w->run, at.address, size);
    memcpy(&value, at.bytes, size);
    return value;
}

static void store(const wave *w, const wave_thread *thread, place at, unsigned size, uint32_t value)
{
    if (at.bytes)
        memcpy(at.bytes, &value, size);
    else if (!thread->is_helper)
        interp_store(w->run, at.address, size, value);
}

wave_value wave_access_memory(const wave *w, const wave_thread *thread, const lower_inst *inst)
{
    wave_value result = {{0}};
    unsigned size = inst->mem.bits / 8;
    if (inst->op == LOWER_BUFFER_SIZE) {
        result.lanes[0] = interp_buffer_size(w->run, locate(w, thread, inst, 0).address);
        return result;
    }
    for (unsigned lane = 0; lane < inst->lanes; lane++) {
        if (inst->op == LOWER_ATOMIC || inst->read_mask >> lane & 1)
            result.lanes[lane] = load(w, locate(w, thread, inst, lane), size);
    }
    if (inst->op == LOWER_LOAD)
        return result;
    wave_value data = wave_read(thread, inst->src[LOWER_MEM_DATA]);
    if (inst->op == LOWER_ATOMIC && inst->lanes > 1)
        interp_stop(w->run, INTERP_STOP_UNSUPPORTED, "%%%u is an atomic of 64 bits", inst->index);
    if (inst->op == LOWER_ATOMIC)
        data.lanes[0] = apply_atomic(inst->mem.atomic, result.lanes[0], data.lanes[0],
                                     wave_read(thread, inst->src[LOWER_MEM_COMPARE]).lanes[0]);
    for (unsigned lane = 0; lane < inst->src[LOWER_MEM_DATA].lanes; lane++)
        store(w, thread, locate(w, thread, inst, lane), size, data.lanes[lane]);
    return result;
}

static float read_float(const wave_thread *thread, lower_src src, unsigned lane)
{
    return util_float_of(wave_read(thread, src).lanes[lane]);
}

typedef struct operand_lane {
    const lower_inst *inst;
    unsigned operand, lane;
} operand_lane;

static float read_operand_lane(const wave_thread *thread, const void *user)
{
    const operand_lane *what = user;
    return read_float(thread, what->inst->src[what->operand], what->lane);
}

static interp_sampling describe_sampling(const wave *w, const wave_thread *thread,
                                         const lower_inst *inst, interp_address image)
{
    const lower_src *src = inst->src;
    bool is_implicit = lower_needs_quad(inst);
    interp_sampling sampling = {
        .image = image,
        .sampler = descriptor(w, thread, inst->tex.sampler, inst->tex.sampler_element,
                              src[LOWER_TEX_SAMPLER_INDEX]),
        .layer = read_float(thread, src[LOWER_TEX_LAYER], 0),
        .has_gradients = is_implicit || src[LOWER_TEX_DDX].def,
        .has_reference = src[LOWER_TEX_COMPARE].def,
        .is_gather = inst->op == LOWER_GATHER,
        .lod = read_float(thread, src[is_implicit ? LOWER_TEX_BIAS : LOWER_TEX_LOD], 0),
        .min_lod = read_float(thread, src[LOWER_TEX_MIN_LOD], 0),
        .reference = read_float(thread, src[LOWER_TEX_COMPARE], 0),
        .component = inst->tex.component};
    for (unsigned i = 0; i < src[LOWER_TEX_COORD].lanes; i++) {
        operand_lane coordinate = {inst, LOWER_TEX_COORD, i};
        sampling.coord[i] = read_operand_lane(thread, &coordinate);
        sampling.offset[i] = (int32_t)wave_read(thread, src[LOWER_TEX_OFFSET]).lanes[i];
        sampling.ddx[i] = is_implicit
                              ? wave_difference(w, thread, 0, false, read_operand_lane, &coordinate)
                              : read_float(thread, src[LOWER_TEX_DDX], i);
        sampling.ddy[i] = is_implicit
                              ? wave_difference(w, thread, 1, false, read_operand_lane, &coordinate)
                              : read_float(thread, src[LOWER_TEX_DDY], i);
    }
    return sampling;
}

static wave_value query(const wave *w, const lower_inst *inst, const interp_texel *texel)
{
    interp_image_info info = interp_image_query(w->run, texel->image, texel->level);
    if (inst->op != LOWER_QUERY_SIZE)
        return (wave_value){{inst->op == LOWER_QUERY_LEVELS ? info.levels : info.samples}};
    wave_value result = {{info.size[0], info.size[1], info.size[2]}};
    if (inst->tex.is_array)
        result.lanes[inst->lanes - 1] = info.layers;
    return result;
}

wave_value wave_access_texture(const wave *w, const wave_thread *thread, const lower_inst *inst)
{
    const lower_src *src = inst->src;
    wave_value result = {{0}}, coordinates = wave_read(thread, src[LOWER_TEX_COORD]);
    wave_value data = wave_read(thread, src[LOWER_TEX_DATA]);
    coordinates.lanes[src[LOWER_TEX_COORD].lanes] =
        wave_read(thread, src[LOWER_TEX_LAYER]).lanes[0];
    interp_texel texel = {.image = descriptor(w, thread, inst->tex.image, inst->tex.image_element,
                                              src[LOWER_TEX_IMAGE_INDEX]),
                          .level = wave_read(thread, src[LOWER_TEX_LOD]).lanes[0],
                          .sample = wave_read(thread, src[LOWER_TEX_SAMPLE]).lanes[0]};
    memcpy(texel.coord, coordinates.lanes, sizeof texel.coord);
    switch (inst->op) {
    case LOWER_SAMPLE:
    case LOWER_GATHER:
    case LOWER_QUERY_LOD: {
        interp_sampling sampling = describe_sampling(w, thread, inst, texel.image);
        float levels[2];
        if (inst->op == LOWER_QUERY_LOD) {
            interp_image_query_lod(w->run, &sampling, levels);
            memcpy(result.lanes, levels, sizeof levels);
        } else {
            interp_image_sample(w->run, &sampling, result.lanes);
        }
        break;
    }
    case LOWER_FETCH:
    case LOWER_IMAGE_LOAD: interp_image_read(w->run, &texel, result.lanes); break;
    case LOWER_IMAGE_STORE:
        if (!thread->is_helper)
            interp_image_write(w->run, &texel, data.lanes);
        break;
    case LOWER_IMAGE_ATOMIC: {
        place at = {NULL, interp_texel_address(w->run, &texel)};
        result.lanes[0] = load(w, at, 4);
        store(w, thread, at, 4,
              apply_atomic(inst->tex.atomic, result.lanes[0], data.lanes[0],
                           wave_read(thread, src[LOWER_TEX_COMPARE]).lanes[0]));
        break;
    }
    default: return query(w, inst, &texel);
    }
    for (unsigned i = 0; inst->bits == 16 && i < 4; i++)
        result.lanes[i] = util_single_to_half(result.lanes[i], false);
    return result;
}
