/* All that a driver, or the simulator, needs besides the code. docs/adreno.md describes the fields.
 */
#ifndef HONE_ADRENO_MANIFEST_H
#define HONE_ADRENO_MANIFEST_H

#include "adreno/isa.h"
#include "backend/manifest.h"

#define A6XX_NO_BUILTIN UINT32_MAX

/* The register for an invocation's share counts to 255, in 512 bytes (MEMSIZEPERITEM, a6xx.xml). */
#define A6XX_MOST_PRIVATE_BYTES (255 * 512)

/* What a register, a varying or a constant carries: identifier, name and SPIR-V's built-in. */
#define A6XX_MEANINGS(X)                                                                           \
    X(LOCATION, "location", A6XX_NO_BUILTIN)                                                       \
    X(SECOND_SOURCE, "second_source", A6XX_NO_BUILTIN)                                             \
    X(IJ_PIXEL, "ij_pixel", A6XX_NO_BUILTIN)                                                       \
    X(IJ_CENTROID, "ij_centroid", A6XX_NO_BUILTIN)                                                 \
    X(IJ_SAMPLE, "ij_sample", A6XX_NO_BUILTIN)                                                     \
    X(IJ_LINEAR_PIXEL, "ij_linear_pixel", A6XX_NO_BUILTIN)                                         \
    X(IJ_LINEAR_CENTROID, "ij_linear_centroid", A6XX_NO_BUILTIN)                                   \
    X(IJ_LINEAR_SAMPLE, "ij_linear_sample", A6XX_NO_BUILTIN)                                       \
    X(CENTER_RHW, "center_rhw", A6XX_NO_BUILTIN)                                                   \
    X(PUSH_CONSTANTS, "push_constants", A6XX_NO_BUILTIN)                                           \
    X(CONSTANT_DATA, "constant_data", A6XX_NO_BUILTIN)                                             \
    X(POSITION, "position", SPV_BuiltIn_Position)                                                  \
    X(POINT_SIZE, "point_size", SPV_BuiltIn_PointSize)                                             \
    X(CLIP_DISTANCE, "clip_distance", SPV_BuiltIn_ClipDistance)                                    \
    X(CULL_DISTANCE, "cull_distance", SPV_BuiltIn_CullDistance)                                    \
    X(LAYER, "layer", SPV_BuiltIn_Layer)                                                           \
    X(VIEWPORT, "viewport", SPV_BuiltIn_ViewportIndex)                                             \
    X(PRIMITIVE_ID, "primitive_id", SPV_BuiltIn_PrimitiveId)                                       \
    X(VERTEX_ID, "vertex_id", SPV_BuiltIn_VertexIndex)                                             \
    X(INSTANCE_ID, "instance_id", SPV_BuiltIn_InstanceIndex)                                       \
    X(VIEW_INDEX, "view_index", SPV_BuiltIn_ViewIndex)                                             \
    X(BASE_VERTEX, "base_vertex", SPV_BuiltIn_BaseVertex)                                          \
    X(BASE_INSTANCE, "base_instance", SPV_BuiltIn_BaseInstance)                                    \
    X(DRAW_ID, "draw_id", SPV_BuiltIn_DrawIndex)                                                   \
    X(FRAG_COORD, "frag_coord", SPV_BuiltIn_FragCoord)                                             \
    X(POINT_COORD, "point_coord", SPV_BuiltIn_PointCoord)                                          \
    X(FACE, "face", SPV_BuiltIn_FrontFacing)                                                       \
    X(SAMPLE_ID, "sample_id", SPV_BuiltIn_SampleId)                                                \
    X(SAMPLE_MASK, "sample_mask", SPV_BuiltIn_SampleMask)                                          \
    X(DEPTH, "depth", SPV_BuiltIn_FragDepth)                                                       \
    X(STENCIL, "stencil", SPV_BuiltIn_FragStencilRefEXT)                                           \
    X(SHADING_RATE, "shading_rate", SPV_BuiltIn_ShadingRateKHR)                                    \
    X(PRIMITIVE_RATE, "primitive_shading_rate", SPV_BuiltIn_PrimitiveShadingRateKHR)               \
    X(LOCAL_ID, "local_invocation_id", SPV_BuiltIn_LocalInvocationId)                              \
    X(WORKGROUP_ID, "workgroup_id", SPV_BuiltIn_WorkgroupId)                                       \
    X(BASE_WORKGROUP, "base_workgroup", A6XX_NO_BUILTIN)                                           \
    X(NUM_WORKGROUPS, "num_workgroups", SPV_BuiltIn_NumWorkgroups)

typedef enum a6xx_meaning {
#define X(id, name, builtin) A6XX_MEANS_##id,
    A6XX_MEANINGS(X)
#undef X
    A6XX_MEANING_COUNT
} a6xx_meaning;

/* An input or an output. Component i, if `mask` has it, is at `place` + i. */
typedef struct a6xx_port {
    uint32_t meaning;
    uint32_t location; /* of a built-in array, the element of component 0 */
    uint32_t place;    /* a register, or a word of the varying storage */
    uint32_t mask;
    uint32_t type; /* an a6xx_type */
    uint32_t is_flat;
    uint32_t aliased; /* the components of a colour, none of them in `mask`, that alias.rt gives */
} a6xx_port;

/* Words that the driver fills: of the constant file, or of the buffer of parameters. */
typedef struct a6xx_upload {
    uint32_t meaning;
    uint32_t first_word; /* of the source */
    uint32_t place, words;
} a6xx_upload;

/* Element i of the binding is at slot + i * stride of the set; a combined sampler follows it. */
typedef struct a6xx_binding {
    uint32_t set, binding;
    uint32_t kind; /* a lower_resource_kind */
    uint32_t base, slot, stride;
    uint32_t count; /* 0 has no bound */
} a6xx_binding;

/* A 2D sample that the hardware starts before a fragment shader does. */
typedef struct a6xx_prefetch {
    uint32_t varying; /* the place of its two coordinates */
    uint32_t place, mask, type;
    uint32_t texture_base, texture, sampler_base, sampler;
} a6xx_prefetch;

typedef UTIL_VEC(a6xx_port) a6xx_ports;
typedef UTIL_VEC(a6xx_upload) a6xx_uploads;
typedef UTIL_VEC(uint32_t) a6xx_words;

typedef struct a6xx_manifest {
    uint32_t stage; /* a lower_stage */
    uint32_t registers, constlen, branch_stack, wave_size;
    uint32_t workgroup_x, workgroup_y, workgroup_z;
    uint32_t shared_bytes, private_bytes;
    uint32_t early_fragment_tests, per_sample, kills, writes_memory, needs_quads, uses_subgroups;
    uint32_t flushed_widths; /* 16, 32 or their sum */
    uint32_t immediates_place;
    a6xx_ports inputs, varyings, outputs;
    uint32_t early_preamble, square_quads, push_words;
    uint32_t constant_data_slot, parameters_slot; /* among the buffers that are not bindless */
    a6xx_uploads uploads, parameters;
    UTIL_VEC(a6xx_binding) bindings;
    UTIL_VEC(a6xx_prefetch) prefetches;
    a6xx_words immediates;
    a6xx_words constant_data;
} a6xx_manifest;

extern const backend_field a630_manifest_fields[], a750_manifest_fields[];
extern const char *const a6xx_meaning_names[A6XX_MEANING_COUNT];
extern const uint32_t a6xx_meaning_builtins[A6XX_MEANING_COUNT];

/* The registers and constants that the code starts and ends with, as comments for a listing. */
void a6xx_describe(const a6xx_manifest *manifest, util_text *text);

#endif
