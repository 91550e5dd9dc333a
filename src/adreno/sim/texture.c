/* What crosses fibers in the simulator: category 5, and shfl. select_texture.c has the operands. */
#include "adreno/sim/simulator.h"

#include <math.h>

/* The running instruction's operands, read one after another. */
typedef struct reader {
    const a6xx_machine *m;
    a6xx_fiber *f;
    unsigned taken[2];
} reader;

static uint32_t next_word(reader *r, unsigned source, bool is_float)
{
    uint32_t bits = a6xx_read(r->m, r->f, source, r->taken[source]++, is_float);
    bool half = a6xx_is_half(r->m->inst->src[source]);
    return half ? a6xx_from_type(is_float ? A6XX_F16 : A6XX_S16, bits) : bits;
}

static float next_float(reader *r, unsigned source)
{
    return util_float_of(next_word(r, source, true));
}

static unsigned lane_of(const a6xx_machine *m, const a6xx_fiber *f)
{
    return (unsigned)(f - m->wave->fibers);
}

/* Along x or y, from the quad's fiber `from`. The others may be anywhere in the code. */
static float difference(const a6xx_machine *m, const a6xx_fiber *f, unsigned from, unsigned axis,
                        unsigned component)
{
    a6xx_operand source = m->inst->src[0];
    unsigned first = (lane_of(m, f) & ~3u) + from;
    float values[2];
    for (unsigned i = 0; i < 2; i++) {
        const a6xx_fiber *other =
            &m->wave->fibers[UTIL_MIN(first + (i << axis), m->wave->count - 1)];
        uint32_t bits = a6xx_read_other(m, other, 0, component);
        values[i] = util_float_of(a6xx_is_half(source) ? util_half_to_single(bits) : bits);
    }
    return values[1] - values[0];
}

static uint32_t find_descriptors(const a6xx_machine *m, a6xx_fiber *f, interp_sampling *sampling)
{
    const a6xx_inst *inst = m->inst;
    uint32_t texture = inst->texture, sampler = inst->sampler, sampler_base = inst->base, kind;
    if (!(inst->flags & A6XX_BINDLESS))
        a6xx_fault(m, INTERP_STOP_UNSUPPORTED, "a descriptor that is not bindless");
    if (inst->flags & A6XX_USES_A1) {
        uint32_t a1 = a6xx_read_register(m, f, A6XX_A1, true, 0);
        *(m->gpu->generation >= 7 ? &sampler : &texture) = a1 >> 3;
        sampler_base = a1 & 7;
    }
    if (inst->src[2].kind) {
        texture = a6xx_read(m, f, 2, 0, false);
        sampler = a6xx_read(m, f, 2, 1, false);
    }
    if (a6xx_is(inst->op, A6XX_HAS_SAMPLER) && !a6xx_is(inst->op, A6XX_FETCHES))
        sampling->sampler = a6xx_resolve(m, sampler_base, sampler, &kind);
    sampling->image = a6xx_resolve(m, inst->base, texture, &kind);
    return kind;
}

static unsigned axes_of(const a6xx_inst *inst)
{
    return inst->flags & A6XX_3D ? 3 : 2;
}

/* An input attachment shows a fragment its own layer, or under multiview its view's. The other of
 * the two is zero in any pipeline, and code that was made for one pipeline does not list it. */
static void check_attachment_layer(const reader *r, uint32_t layer)
{
    const a6xx_ports *varyings = &r->m->manifest->varyings;
    bool knows_layer = false;
    for (uint32_t i = 0; i < varyings->count; i++) {
        const a6xx_port *port = &varyings->data[i];
        if (port->meaning == A6XX_MEANS_LAYER || port->meaning == A6XX_MEANS_VIEW_INDEX) {
            layer -= a6xx_read_varying(r->m, r->f->invocation, port->place);
            knows_layer = true;
        }
    }
    if (!(r->m->inst->flags & A6XX_ARRAYED) || !knows_layer || layer)
        a6xx_fault(r->m, INTERP_STOP_FAULT,
                   "an input attachment is not read at the fragment's layer");
}

static void fetch(reader *r, interp_address image, uint32_t *result)
{
    const a6xx_inst *inst = r->m->inst;
    interp_texel texel = {.image = image};
    uint32_t dim = interp_image_query(r->m->run, image, 0).dim;
    for (unsigned i = 0; i < axes_of(inst); i++)
        texel.coord[i] = (int32_t)(next_word(r, 0, false) +
                                   (inst->flags & A6XX_OFFSET ? next_word(r, 1, false) : 0));
    if ((inst->flags & A6XX_ARRAYED) && !(inst->flags & A6XX_3D))
        texel.coord[dim == SPV_Dim_1D ? 1 : 2] = (int32_t)next_word(r, 0, false);
    if (dim == SPV_Dim_SubpassData) {
        check_attachment_layer(r, (uint32_t)texel.coord[2]);
        texel.coord[2] = 0;
    }
    texel.sample = inst->op == A6XX_ISAMM ? next_word(r, 0, false) : 0;
    texel.level = inst->op == A6XX_ISAML ? next_word(r, 1, false) : 0;
    interp_image_read(r->m->run, &texel, result);
}

/* A storage buffer through the texture cache. Only isam.v reads more than one element. */
static void fetch_from_buffer(reader *r, interp_address buffer, uint32_t *result)
{
    const a6xx_inst *inst = r->m->inst;
    a6xx_check_lane_size(r->m);
    unsigned size = a6xx_type_bytes(inst->type);
    uint32_t index = next_word(r, 0, false) + (uint32_t)inst->offset;
    for (unsigned i = 0; i < (inst->op == A6XX_ISAM_V ? 4 : 1); i++) {
        if (inst->mask >> i & 1)
            result[i] =
                (uint32_t)interp_load(r->m->run, buffer + (uint32_t)(size * (index + i)), size);
    }
}

static void read_gradients(reader *r, interp_sampling *sampling, unsigned axes)
{
    unsigned op = r->m->inst->op;
    bool is_given = op == A6XX_SAMGQ || a6xx_is(op, A6XX_ONE_PIXEL);
    bool has_quads = r->m->manifest->stage == LOWER_FRAGMENT || r->m->manifest->needs_quads;
    sampling->has_gradients =
        is_given || (has_quads && (op == A6XX_SAM || op == A6XX_SAMB || op == A6XX_GETLOD));
    r->taken[0] = 4;
    for (unsigned axis = 0; axis < 2 && sampling->has_gradients; axis++) {
        for (unsigned i = 0; i < axes; i++)
            (axis ? sampling->ddy : sampling->ddx)[i] =
                is_given ? next_float(r, 0) : difference(r->m, r->f, 0, axis, i);
    }
}

static void sample(reader *r, interp_sampling *sampling, uint32_t *result)
{
    const a6xx_inst *inst = r->m->inst;
    unsigned op = inst->op, axes = axes_of(inst);
    if (inst->flags & A6XX_PROJECTED)
        a6xx_fault(r->m, INTERP_STOP_UNSUPPORTED, "a projected sample");
    for (unsigned i = 0; i < axes; i++)
        sampling->coord[i] = next_float(r, 0);
    sampling->has_reference = inst->flags & A6XX_SHADOW;
    sampling->reference = sampling->has_reference ? next_float(r, 0) : 0;
    sampling->layer = inst->flags & A6XX_ARRAYED ? floorf(next_float(r, 0)) : 0;
    read_gradients(r, sampling, axes);
    for (unsigned i = 0; i < axes && (inst->flags & A6XX_OFFSET); i++)
        sampling->offset[i] = (int32_t)next_word(r, 1, false);
    sampling->lod = op == A6XX_SAML || op == A6XX_SAMB ? next_float(r, 1) : 0;
    sampling->min_lod = inst->flags & A6XX_CLAMPED ? next_float(r, 1) : 0;
    sampling->is_gather = a6xx_is(op, A6XX_GATHERS);
    sampling->component = sampling->is_gather ? op - A6XX_GATHER4R : 0;
    if (op != A6XX_GETLOD) {
        interp_image_sample(r->m->run, sampling, result);
        return;
    }
    float levels[2];
    interp_image_query_lod(r->m->run, sampling, levels);
    for (unsigned i = 0; i < 2; i++)
        result[i] = (uint32_t)lrintf(256 * fminf(fmaxf(levels[i], -0x1p20f), 0x1p20f));
}

static void query(reader *r, interp_address image, uint32_t *result)
{
    unsigned op = r->m->inst->op;
    interp_image_info info =
        interp_image_query(r->m->run, image, op == A6XX_GETSIZE ? next_word(r, 0, false) : 0);
    memcpy(result, info.size, sizeof info.size);
    result[2] = op == A6XX_GETINFO ? info.levels : result[2];
    result[3] = op == A6XX_GETINFO ? info.samples : info.layers;
}

static void use_texture(reader *r, uint32_t *result)
{
    unsigned op = r->m->inst->op;
    interp_sampling sampling = {0};
    uint32_t kind = find_descriptors(r->m, r->f, &sampling);
    if (kind == LOWER_STORAGE_BUFFER)
        fetch_from_buffer(r, sampling.image, result);
    else if (kind == A6XX_BYTE_BUFFER)
        a6xx_fault(r->m, INTERP_STOP_ASTRAY, "the wrong one of a storage buffer's descriptors");
    else if (a6xx_is(op, A6XX_FETCHES))
        fetch(r, sampling.image, result);
    else if (a6xx_is(op, A6XX_HAS_SAMPLER))
        sample(r, &sampling, result);
    else
        query(r, sampling.image, result);
}

/* For brcst.active: the last active fiber of the first half of a cluster, if this one is in the
 * second half. NULL leaves the result's register alone. */
static const a6xx_fiber *broadcaster(const a6xx_machine *m, const a6xx_fiber *f)
{
    unsigned half = 1u << m->inst->mode, lane = lane_of(m, f);
    for (unsigned i = half; (lane & half) && i-- > 0;) {
        const a6xx_fiber *other = &m->wave->fibers[(lane & ~(2 * half - 1)) + i];
        if (!other->is_done && !other->is_waiting && !other->is_masked)
            return other;
    }
    return NULL;
}

static uint32_t partner_of(const a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_inst *inst = m->inst;
    uint32_t lane = lane_of(m, f), by = inst->src[1].kind ? a6xx_read(m, f, 1, 0, false) : 0;
    switch (inst->op) {
    case A6XX_SHFL:
        lane = inst->mode == A6XX_SHUFFLE_XOR ? lane ^ by : inst->mode & 1 ? lane + by : lane - by;
        return lane % (inst->mode >= A6XX_SHUFFLE_ROTATE_UP ? m->manifest->wave_size : UINT32_MAX);
    case A6XX_BRCST_ACTIVE: return lane_of(m, broadcaster(m, f));
    case A6XX_QUAD_BRCST: return (lane & ~3u) | (by & 3);
    default: return lane ^ (inst->op - A6XX_QUAD_BRCST);
    }
}

static uint32_t shuffle(const a6xx_machine *m, a6xx_fiber *f)
{
    uint32_t own = a6xx_read(m, f, 0, 0, false), lane = partner_of(m, f);
    return lane < m->wave->count ? a6xx_read_other(m, &m->wave->fibers[lane], 0, 0) : own;
}

static void compute(const a6xx_machine *m, a6xx_fiber *f, uint32_t *result)
{
    reader r = {m, f, {0, 0}};
    unsigned op = m->inst->op, lane = lane_of(m, f);
    if (a6xx_is(op, A6XX_HAS_TEXTURE)) {
        use_texture(&r, result);
    } else if (op == A6XX_RGETPOS) {
        /* The environment knows the position of the invocation's own sample only. */
        next_word(&r, 0, false);
        for (unsigned i = 0; i < 2; i++)
            result[i] = util_bits_of(util_float_of(interp_builtin(m->run, f->invocation,
                                                                  SPV_BuiltIn_SamplePosition, i)) -
                                     0.5f);
    } else if (op == A6XX_RGETINFO) {
        a6xx_fault(m, INTERP_STOP_UNSUPPORTED, "the number of samples");
    } else {
        unsigned axis = op == A6XX_DSY || op == A6XX_DSYPP;
        unsigned from = op == A6XX_DSXPP || op == A6XX_DSYPP ? lane & (2u >> axis) : 0;
        for (unsigned i = 0; i < a6xx_lanes_of(m->inst->mask); i++) {
            next_word(&r, 0, true);
            result[i] = util_bits_of(difference(m, f, from, axis, i));
        }
    }
}

/* Of an operation that takes several instructions, one does the work for any given fiber. */
static bool takes_part(const a6xx_machine *m, const a6xx_fiber *f)
{
    unsigned op = m->inst->op;
    if (op == A6XX_BRCST_ACTIVE)
        return broadcaster(m, f);
    if (op == A6XX_DSXPP || op == A6XX_DSYPP)
        return !(m->inst->flags & A6XX_PROJECTED);
    return !a6xx_is(op, A6XX_ONE_PIXEL) || lane_of(m, f) % 4 == op - A6XX_SAMGP0;
}

void a6xx_run_texture(const a6xx_machine *m)
{
    const a6xx_wave *wave = m->wave;
    const a6xx_inst *inst = m->inst;
    bool shuffles = inst->op == A6XX_SHFL || a6xx_is(inst->op, A6XX_SHUFFLES);
    uint32_t results[A6XX_MOST_FIBERS][4];
    for (uint32_t i = 0; i < wave->num_active; i++) {
        memset(results[i], 0, sizeof results[i]);
        if (!takes_part(m, wave->active[i]))
            continue;
        if (shuffles)
            results[i][0] = shuffle(m, wave->active[i]);
        else
            compute(m, wave->active[i], results[i]);
    }
    unsigned mask = inst->op == A6XX_SHFL ? 1 : inst->mask;
    for (uint32_t i = 0; i < wave->num_active; i++) {
        for (unsigned lane = 0; lane < 4 && takes_part(m, wave->active[i]); lane++) {
            uint32_t word = results[i][lane];
            if (mask >> lane & 1)
                a6xx_write(m, wave->active[i], inst->dst, lane,
                           shuffles ? word : a6xx_to_type(inst->type, word));
        }
    }
}

void a6xx_run_prefetch(const a6xx_machine *m, a6xx_fiber *f, const a6xx_prefetch *prefetch)
{
    uint32_t kind, texel[4], quad = f->invocation & ~3u;
    interp_sampling sampling = {
        .image = a6xx_resolve(m, prefetch->texture_base, prefetch->texture, &kind),
        .sampler = a6xx_resolve(m, prefetch->sampler_base, prefetch->sampler, &kind),
        .has_gradients = true};
    for (unsigned i = 0; i < 2; i++) {
        float corners[4];
        for (unsigned corner = 0; corner < 4; corner++)
            corners[corner] =
                util_float_of(a6xx_read_varying(m, quad + corner, prefetch->varying + i));
        sampling.coord[i] = corners[f->invocation % 4];
        sampling.ddx[i] = corners[1] - corners[0];
        sampling.ddy[i] = corners[2] - corners[0];
    }
    interp_image_sample(m->run, &sampling, texel);
    unsigned size = a6xx_type_is_half(prefetch->type) ? 1 : 2;
    for (unsigned lane = 0; lane < 4; lane++) {
        if (!(prefetch->mask >> lane & 1))
            continue;
        a6xx_poke(m, f, prefetch->place + lane, size == 1,
                  a6xx_to_type(prefetch->type, texel[lane]));
        for (unsigned i = 0; i < size; i++)
            util_bit_set(f->awaits_sy, (prefetch->place + lane) * size + i);
    }
}
