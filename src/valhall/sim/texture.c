/* The texture unit. The operands are staged as Mesa's pan_nir_lower_tex.c stages them: coordinates,
 * layer, depth reference, offsets, and level or gradient. */
#include "valhall/sim/simulator.h"

#include "util/bitset.h"

#include <math.h>

typedef struct reader {
    const valhall_machine *m;
    const valhall_thread *t;
    unsigned taken;
} reader;

static uint32_t next_word(reader *r)
{
    valhall_require(r->m, r->taken < r->m->inst->staging_count, "too few staging registers");
    return r->t->reg[r->m->inst->staging + r->taken++];
}

static float next_float(reader *r)
{
    return util_float_of(next_word(r));
}

/* The hardware takes a face and a place on it, and the environment a direction, whose length
 * matters to its slopes. So the length is that of the direction that gave the face, or if a spill
 * hid which that was, of the latest that points the same way. */
static void read_direction(reader *r, float direction[3])
{
    uint32_t packed = next_word(r), face = packed >> 29, low = packed & 0x1fffffff;
    float s = 2 * util_float_of(low ? low | 0x20000000 : 0) - 1, t = 2 * next_float(r) - 1;
    float sign = face % 2 ? -1 : 1;
    float unit[3][3] = {{sign, -t, -sign * s}, {s, sign, sign * t}, {sign * s, -t, sign}};
    memcpy(direction, unit[face / 2 % 3], sizeof *unit);
    uint32_t source = r->t->direction_in[r->m->inst->staging + r->taken - 2];
    for (uint32_t age = 0; age <= UTIL_MIN(r->t->num_directions, VALHALL_RECENT); age++) {
        const float *known =
            r->t->directions[age ? (r->t->num_directions - age) % VALHALL_RECENT : source];
        float length = fabsf(known[face / 2 % 3]), apart = 0;
        for (unsigned i = 0; i < 3; i++)
            apart += fabsf(known[i] / length - direction[i]);
        if (apart < 0x1p-20f) {
            memcpy(direction, known, sizeof *unit);
            return;
        }
    }
}

static void read_point(reader *r, float point[3])
{
    unsigned dimension = VALHALL_FIELD(r->m, DIMENSION);
    if (dimension == VALHALL_CUBE)
        read_direction(r, point);
    for (unsigned i = 0; dimension != VALHALL_CUBE && i <= dimension; i++)
        point[i] = next_float(r);
}

static void take_slopes(const reader *r, interp_sampling *how)
{
    const valhall_machine *m = r->m;
    float corners[3][3] = {{0}};
    how->has_gradients = true;
    valhall_need_helpers(m, r->t, valhall_span(m->inst->staging, r->taken));
    for (uint32_t i = 0, first = r->t->lane & ~3u; i < 3 && first + i < m->warp->count; i++)
        read_point(&(reader){m, &m->warp->threads[first + i], 0}, corners[i]);
    for (unsigned i = 0; i < 3; i++) {
        how->ddx[i] = corners[1][i] - corners[0][i];
        how->ddy[i] = corners[2][i] - corners[0][i];
    }
}

/* Bytes: three offsets, or two and the sample, and the level of a fetch. Without them the same four
 * are 4 bits each in the word after a narrow handle. */
static void read_offsets(reader *r, uint32_t narrow, int32_t values[4])
{
    unsigned bits = VALHALL_FIELD(r->m, TEXEL_OFFSET) ? 8 : 4;
    uint32_t word = bits == 8 ? next_word(r) : narrow;
    for (unsigned i = 0; i < 3; i++)
        values[i] = (int32_t)util_sign_extend(word >> bits * i, bits);
    values[3] = (int32_t)((narrow >> 12 & 15) + (bits == 8 ? word >> 24 : 0));
}

static void fetch(reader *r, interp_address image, uint32_t narrow, uint32_t *texel)
{
    unsigned axes = VALHALL_FIELD(r->m, DIMENSION) + 1;
    interp_texel place = {.image = image};
    uint32_t at[4] = {0};
    int32_t extra[4];
    valhall_require(r->m, axes <= 3, "a fetch cannot take a cube's direction");
    for (unsigned i = 0; i < axes + VALHALL_FIELD(r->m, ARRAY); i++)
        at[i] = next_word(r);
    read_offsets(r, narrow, extra);
    for (unsigned i = 0; i < 3; i++)
        place.coord[i] = (int32_t)(at[i] + (i < axes ? (uint32_t)extra[i] : 0));
    place.sample = (uint32_t)extra[2];
    place.level = (uint32_t)extra[3];
    interp_image_read(r->m->run, &place, texel);
}

static float from_fixed(uint32_t word)
{
    return (float)util_sign_extend(word, 16) / 256;
}

/* A gradient descriptor starts with the level, in 8.8 bits. The rest is the simulator's own. */
static void make_gradient(reader *r, interp_sampling *how, uint32_t *texel)
{
    unsigned dimension = VALHALL_FIELD(r->m, DIMENSION);
    how->has_gradients = VALHALL_FIELD(r->m, DERIVATIVES);
    if (VALHALL_FIELD(r->m, FORCE_DELTA) || (how->has_gradients && dimension == VALHALL_CUBE))
        valhall_stop(r->m, INTERP_STOP_UNSUPPORTED, "a kind of gradient that Mesa does not use");
    for (unsigned i = 0; how->has_gradients && i <= dimension; i++) {
        how->ddx[i] = next_float(r);
        how->ddy[i] = next_float(r);
    }
    if (!how->has_gradients) {
        read_point(r, how->coord);
        take_slopes(r, how);
    }
    float levels[2];
    interp_image_query_lod(r->m->run, how, levels);
    float level = fminf(fmaxf(levels[VALHALL_FIELD(r->m, NO_CLAMP)], -127), 127);
    texel[0] = ((uint32_t)lrintf(256 * level) & 0xffff) | VALHALL_GARBAGE << 16;
    texel[1] = ~texel[0];
}

static void sample(reader *r, interp_sampling *how, uint32_t narrow, uint32_t *texel)
{
    const valhall_machine *m = r->m;
    how->is_gather = m->inst->op == VALHALL_TEX_GATHER;
    unsigned mode = how->is_gather ? VALHALL_LOD_ZERO : VALHALL_FIELD(m, LOD);
    if (how->is_gather && VALHALL_FIELD(m, INTEGER))
        valhall_stop(m, INTERP_STOP_UNSUPPORTED, "a gather at whole texels");
    read_point(r, how->coord);
    if (mode == VALHALL_LOD_COMPUTED || mode == VALHALL_LOD_BIAS)
        take_slopes(r, how);
    how->component = how->is_gather ? VALHALL_FIELD(m, COMPONENT) : 0;
    how->layer = VALHALL_FIELD(m, ARRAY) ? next_float(r) : 0;
    how->has_reference = VALHALL_FIELD(m, SHADOW);
    how->reference = how->has_reference ? next_float(r) : 0;
    int32_t offsets[4];
    read_offsets(r, narrow, offsets);
    memcpy(how->offset, offsets, sizeof how->offset);
    uint32_t level = mode >= VALHALL_LOD_EXPLICIT ? next_word(r) : 0;
    how->lod = from_fixed(level);
    how->min_lod = mode == VALHALL_LOD_BIAS ? from_fixed(level >> 16) : 0;
    valhall_require(m, mode != VALHALL_LOD_GRADIENT || next_word(r) == ~level,
                    "a gradient that does not come from TEX_GRADIENT");
    uint32_t found[4];
    interp_image_sample(m->run, how, found);
    /* A gather's corners come row by row from the top left, and not in SPIR-V's order. */
    for (unsigned i = 0; i < 4; i++)
        texel[i] = found[how->is_gather ? (i < 2 ? 3 - i : i - 2) : i];
}

void valhall_run_texture(valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    reader r = {m, t, 0};
    uint64_t handles = valhall_source(m, t, 0);
    uint32_t sampler = (uint32_t)handles, image = handles >> 32, narrow = 0, texel[4] = {0};
    if (!VALHALL_FIELD(m, WIDE)) { /* each is 5 bits of table and 11 of index */
        narrow = image;
        image = valhall_make_handle(sampler >> 27, sampler >> 16 & 0x7ff);
        sampler = valhall_make_handle(sampler >> 11 & 31, sampler & 0x7ff);
    }
    interp_sampling how = {.image = valhall_resolve(m, image, VALHALL_IMAGES)};
    interp_image_info info = interp_image_query(m->run, how.image, 0);
    bool fetches = m->inst->op == VALHALL_TEX_FETCH, measures = m->inst->op == VALHALL_TEX_GRADIENT;
    bool is_flat = info.dim > SPV_Dim_Cube || (fetches && info.dim == SPV_Dim_Cube);
    valhall_require(m,
                    VALHALL_FIELD(m, DIMENSION) == (is_flat ? VALHALL_2D : info.dim) &&
                        info.dim != SPV_Dim_Buffer,
                    "the texture has other dimensions");
    how.sampler = fetches ? 0 : valhall_resolve(m, sampler, VALHALL_SAMPLERS);
    if (fetches)
        fetch(&r, how.image, narrow, texel);
    else if (measures)
        make_gradient(&r, &how, texel);
    else
        sample(&r, &how, narrow, texel);
    valhall_require(m, r.taken == m->inst->staging_count, "too many staging registers");
    t->skips_result = VALHALL_FIELD(m, SKIP);
    unsigned count = 0;
    for (unsigned i = 0; i < 4; i++) {
        texel[count] = texel[i];
        count += VALHALL_FIELD(m, MASK) >> i & 1;
    }
    unsigned format = info.kind == IR_FLOAT && !measures ? VALHALL_F32 : VALHALL_U32;
    valhall_pack(m, format + !VALHALL_FIELD(m, WIDTH), texel, count, result);
}
