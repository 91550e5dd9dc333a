/* Behind env.h: one seed's inputs (the world), and what one execution wrote (the run). */
#ifndef HONE_INTERP_WORLD_H
#define HONE_INTERP_WORLD_H

#include "interp/env.h"
#include "interp/hints.h"
#include "interp/real.h"
#include "interp/seed.h"
#include "interp/shape.h"

/* An address is 10 bits of space, 10 of descriptor array element and 44 of offset. */
#define INTERP_SPACE_SHIFT 54
#define INTERP_ELEMENT_SHIFT 44
#define INTERP_MAX_SPACES 1024u
#define INTERP_MAX_ELEMENTS 1024u
#define INTERP_SHARED_SHIFT 32 /* shared memory: the workgroup is above the offset */
/* What a stage does besides writing outputs is recorded as outputs from here on. */
#define INTERP_DISCARD_OFFSET 0x800000u
#define INTERP_STREAM_OFFSET (INTERP_DISCARD_OFFSET + 4) /* of an emitted vertex */
#define INTERP_STRIP_OFFSET (INTERP_DISCARD_OFFSET + 8)
#define INTERP_VERTICES_OFFSET (INTERP_DISCARD_OFFSET + 12) /* the counts of a mesh */
#define INTERP_PRIMITIVES_OFFSET (INTERP_DISCARD_OFFSET + 16)
#define INTERP_MAX_GRAPHICS_LAUNCH 8 /* the vertices or fragments of a seed */

enum {
    SPACE_PHYSICAL,
    SPACE_PUSH_CONSTANTS,
    SPACE_INPUTS,
    SPACE_OUTPUTS,
    SPACE_SHARED,
    SPACE_FIRST_BINDING
};

static inline unsigned interp_space_of(interp_address address)
{
    return address >> INTERP_SPACE_SHIFT;
}

static inline interp_address interp_space(unsigned space)
{
    return (interp_address)space << INTERP_SPACE_SHIFT;
}

static inline uint64_t interp_offset_of(interp_address address)
{
    return address & util_mask(INTERP_ELEMENT_SHIFT);
}

static inline interp_address interp_stage_address(unsigned space, uint32_t invocation,
                                                  uint64_t offset)
{
    return interp_space(space) + ((uint64_t)invocation << INTERP_STAGE_SHIFT) + offset;
}

/* The invocations of these stages have their outputs in common. */
static inline bool interp_shares_outputs(uint32_t model)
{
    return model == SPV_ExecutionModel_TessellationControl || model == SPV_ExecutionModel_MeshEXT;
}

/* Else the stage's invocations for one patch, primitive or mesh run as one workgroup. */
static inline bool interp_has_own_outputs(uint32_t model)
{
    return !interp_shares_outputs(model) && model != SPV_ExecutionModel_Geometry;
}

/* Bindings (env.c) */

typedef struct interp_image_type {
    uint8_t dim, kind, channels; /* IR_OTHER if it is no image */
    bool arrayed, multisampled, is_storage, is_signed;
} interp_image_type;

typedef struct interp_binding {
    uint32_t set, binding;
    interp_image_type image;
} interp_binding;

/* Shared by both sides of a comparison, so that a binding has one address. */
typedef struct interp_bindings {
    util_arena *arena;
    uint32_t count;
    interp_binding list[INTERP_MAX_SPACES - SPACE_FIRST_BINDING];
} interp_bindings;

interp_bindings *interp_bindings_new(util_arena *arena);
interp_address interp_bind(interp_bindings *bindings, uint32_t set, uint32_t binding);
/* Of a variable with a binding, or of a push constant block. */
interp_address interp_bind_variable(interp_bindings *bindings, const ir_module *m,
                                    const ir_inst *variable);
interp_image_type interp_image_type_of(const ir_module *m, const ir_type *type);

static inline interp_binding *interp_binding_at(interp_bindings *bindings, interp_address address)
{
    unsigned index = interp_space_of(address) - SPACE_FIRST_BINDING;
    return index < bindings->count ? &bindings->list[index] : NULL;
}

/* The world (inputs.c) */

typedef struct interp_pages {
    void **slots; /* each page starts with its address */
    void *last;   /* that was needed */
    uint32_t mask;
    UTIL_VEC(void *) list;
} interp_pages;

void *interp_find_page(const interp_pages *pages, interp_address address);
/* A new one is zeros after its address. */
void *interp_need_page(util_arena *arena, interp_pages *pages, interp_address address, size_t size);

/* The character of one seed's values. Chances are in percent. */
typedef struct interp_profile {
    double low, high; /* floats; if equal, magnitudes spread over many powers of two */
    int32_t least, most;
    uint8_t round_floats, zero_integers, own_constants, any_constants, random_bits, edges, casts;
    uint8_t scattered; /* integers of any size up to a thousand */
    uint8_t specials;  /* NaN and infinity, where they have a meaning */
    bool tame_matrices, saturated_images;
    bool is_far; /* the invocations lie deep in a large draw, picture or dispatch */
} interp_profile;

/* A buffer's size or an image's texels, where the user gave them. */
typedef struct interp_given {
    interp_address address;
    uint32_t size;   /* in bytes */
    bool is_bounded; /* what lies past the size is undefined */
    uint32_t width, height;
    const uint32_t *texels; /* four words each, row by row */
} interp_given;

typedef struct interp_world {
    util_arena *arena;
    interp_bindings *bindings;
    const interp_hint *module_hint;
    uint64_t key; /* this and the profile are those of the scene */
    interp_profile profile;
    seed_lineage lineage;
    interp_profile profiles[1 + SEED_MAX_CHANGES]; /* of the base, and of each change */
    interp_launch launch;
    uint32_t first_group; /* the workgroups that run, counted along x, then y, then z */
    uint32_t group_step;
    uint32_t picture[2], picture_row; /* if not 0, the quads are a row of a picture of this size */
    uint32_t team;                    /* the invocations that run together: one group or several */
    bool zero_by_default;
    bool keeps_specials; /* NaN and infinity have a meaning in every float input */
    bool is_foreign;     /* a simulator will run, and those have one sample a pixel */
    bool rounds_levels;  /* that simulator keeps a level of detail in 8 fractional bits */
    bool has_simple_w;   /* FragCoord.w is a power of two, so a product with it rounds nothing */
    bool is_thinned;     /* only some invocations of each workgroup run */
    interp_pages initial;
    UTIL_VEC(interp_given) given;
} interp_world;

/* What a load expects to find. */
typedef struct interp_want {
    uint8_t kind, width; /* IR_OTHER is a buffer address */
    uint16_t qualifiers;
    uint8_t lane;
    bool is_signed, is_pair, in_matrix, on_diagonal;
    bool relaxed, narrows; /* it may be held in 16 bits; it is */
    const interp_hint *hint;
} interp_want;

interp_world *interp_world_new(util_arena *arena, interp_bindings *bindings,
                               const interp_hint *module_hint, uint64_t seed);
/* Chooses the launch. `local_size` is for the stages that run as workgroups. */
void interp_plan_launch(interp_world *world, uint32_t model, const uint32_t local_size[3],
                        uint32_t subgroup_size);
/* Makes the launch all the workgroups of this grid, or as many quads or vertices. */
void interp_launch_groups(interp_world *world, const uint32_t count[3]);
/* `want` may be NULL. */
uint64_t interp_make_up(const interp_world *world, interp_address address, unsigned size,
                        const interp_want *want);
uint64_t interp_make_up_builtin(const interp_world *world, uint32_t invocation, uint32_t builtin,
                                uint32_t component);
/* Within the pixel, from 0 to 1. No two of the first 16 samples share a row or a column. */
double interp_sample_position(uint32_t sample, unsigned axis);
const interp_given *interp_given_at(const interp_world *world, interp_address address);
uint32_t interp_size_of_buffer(const interp_world *world, interp_address address);

/* Runs and memory (memory.c) */

#define INTERP_PAGE_SIZE 64

typedef struct interp_initial_page {
    interp_address address;
    uint64_t made; /* a bit for each byte */
    uint8_t bytes[INTERP_PAGE_SIZE];
} interp_initial_page;

typedef struct interp_stamp interp_stamp;

typedef struct interp_page {
    interp_address address;
    uint64_t written, atomic; /* a bit for each byte; for the first that an atomic wrote */
    uint8_t bytes[INTERP_PAGE_SIZE], unknown[INTERP_PAGE_SIZE];
    uint8_t tags[INTERP_PAGE_SIZE]; /* the size of the scalar that each byte was stored with */
    float errors[INTERP_PAGE_SIZE / 2];
    interp_stamp *stamps;
} interp_page;

typedef struct interp_range {
    interp_address address;
    float low, high;
} interp_range;

struct interp_run {
    interp_world *world;
    interp_pages pages;
    bool is_written[INTERP_MAX_SPACES];
    UTIL_VEC(interp_range) ranges;

    /* What keeps a difference from counting. */
    bool *doubtful;    /* for each invocation: it took a turn that could have gone otherwise */
    bool any_doubtful; /* of them */
    bool has_strayed;  /* an index was out of bounds, or an address was open */
    bool has_raced;    /* what some invocation read depends on the order of execution */
    bool tracks_races; /* needless if the other side runs in the same order */
    uint32_t invocation, epoch; /* who is running, and how many barriers it has passed */

    /* In a pipeline. */
    const interp_run *previous; /* of the stage before */
    interp_run *handed;         /* holds the outputs for the next */
    uint32_t num_vertices, num_primitives;

    /* For conduct.c. */
    interp_pages footprints, divergences, recipes;
    bool has_divergent_value, has_read_astray;

    uint16_t atomic_op; /* the last one */

    uint64_t *cycles; /* NULL, or for each invocation what a simulator counts */
    uint64_t steps, step_limit;
    uint64_t (*extend)(void *user, const interp_run *run); /* if not NULL, may give a new limit */
    void *user;
    interp_stop_kind stop;
    char message[256];
    jmp_buf jump;
};

interp_run *interp_run_new(interp_world *world);
void interp_mark_doubtful(interp_run *run, uint32_t invocation);

/* Sizes are 1, 2, 4 or 8. */
void interp_set_initial(interp_world *world, interp_address address, unsigned size, uint64_t bits);
uint64_t interp_initial(interp_world *world, interp_address address, unsigned size,
                        const interp_want *want);
interp_cell interp_read(interp_run *run, interp_address address, unsigned size,
                        const interp_want *want);
void interp_write(interp_run *run, interp_address address, unsigned size, interp_cell cell);
/* Looks for a race, if the run tracks them. Call it before the write itself. */
void interp_note_read(interp_run *run, interp_address address, unsigned size);
bool interp_note_write(interp_run *run, interp_address address, unsigned size);
bool interp_was_written(const interp_run *run, interp_address address);
void interp_note_atomic(interp_run *run, interp_address address);
bool interp_was_atomic(const interp_run *run, interp_address address);
/* The size of the whole scalar that starts at this byte, or 1. */
unsigned interp_stored_size(const interp_page *page, unsigned byte);

/* Images (image.c) */

interp_image_info interp_describe_image(const interp_world *world, interp_address image,
                                        interp_image_type type, uint32_t level);
/* Of the image's own, without the layer. A cube is sampled with three. */
unsigned interp_image_axes(unsigned dim);
/* `spread` has the error of each float of `sampling`, or is NULL. */
void interp_sample(interp_run *run, interp_image_type type, const interp_sampling *sampling,
                   const interp_sampling *spread, interp_cell result[4]);
void interp_level_of_detail(const interp_world *world, interp_image_type type,
                            const interp_sampling *sampling, const interp_sampling *spread,
                            interp_real result[2]);
interp_address interp_address_of_texel(interp_image_type type, const interp_texel *texel);
/* Before any write, for an address from interp_address_of_texel. */
uint32_t interp_initial_channel(const interp_world *world, interp_image_type type,
                                interp_address address, uint32_t level);
void interp_texel_position(interp_address address, int32_t position[3]);
void interp_read_texel(interp_run *run, interp_image_type type, const interp_texel *texel,
                       interp_cell result[4]);

#endif
