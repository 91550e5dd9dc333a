/* All that a driver, or the simulator, needs besides the code. docs/valhall.md describes the
 * fields. The conventions are PanVK's. */
#ifndef HONE_VALHALL_MANIFEST_H
#define HONE_VALHALL_MANIFEST_H

#include "backend/manifest.h"
#include "valhall/isa.h"

/* clang-format off */
/* The registers that a thread starts with (bi_preload_reg in Mesa's compiler.h). */
enum {
    /* The position is stored where LEA_BUF_IMM of VALHALL_OUTPUT_TABLE finds VALHALL_OUTPUT_ID, and
     * in the varying program the varyings. The instance counts from 0, and the vertex does not. */
    VALHALL_OUTPUT_ID = 59, VALHALL_VERTEX_ID, VALHALL_INSTANCE_ID, VALHALL_DRAW_ID,
    /* Zero if the front faces; x and y in halves; the sample's index is in bits 16 to 20 of
     * VALHALL_SAMPLE_INFO, whose low half is the rasterizer's coverage; the layer is a byte. */
    VALHALL_PRIMITIVE_ID = 57, VALHALL_FACING, VALHALL_PIXEL, VALHALL_COVERAGE, VALHALL_SAMPLE_INFO,
    VALHALL_LAYER,
    /* Three halves, then three words each; the last two count from the base workgroup. */
    VALHALL_LOCAL_ID = 55, VALHALL_WORKGROUP_ID = 57, VALHALL_GLOBAL_ID = 60
};
/* A handle is a table in its top byte, and an index. Table 0 has attributes and varyings, and set n
 * is table n + 1. The table VALHALL_DESCRIPTORS has each table as a buffer, of 32 bytes an entry. */
enum { VALHALL_OUTPUT_TABLE = 13, VALHALL_DESCRIPTORS = 62, VALHALL_DESCRIPTOR_BYTES = 32 };
/* Added to VALHALL_OUTPUT_ID, finds the point size (a 16-bit float) and at byte 2 the layer. */
enum { VALHALL_EXTRA_OUTPUTS = 4 };

/* What a word of the uniforms holds, and what its `value` says. */
#define VALHALL_MEANINGS(X)                                                                        \
    X(NOTHING, "nothing")                                                                          \
    X(IMMEDIATE, "immediate")               /* the bits */                                         \
    X(PUSH_CONSTANT, "push_constant")       /* the byte offset */                                  \
    X(BLOCK, "block")                       /* the byte offset in the buffer of `handle` */        \
    X(PUSH_ADDRESS, "push_address")         /* 0 for the low word, 1 for the high one */           \
    X(CONSTANT_ADDRESS, "constant_address") /* the same, for constant_data */                      \
    X(UNIFORM_ADDRESS, "uniform_address")   /* the same, for a copy of these words */              \
    X(BLEND, "blend")                       /* the descriptor's word, plus twice the target */     \
    X(VIEWPORT_SCALE, "viewport_scale")     /* the axis */                                         \
    X(VIEWPORT_OFFSET, "viewport_offset")                                                          \
    X(NUM_WORKGROUPS, "num_workgroups")                                                            \
    X(BASE_WORKGROUP, "base_workgroup")                                                            \
    X(WORKGROUP_SIZE, "workgroup_size")                                                            \
    X(FIRST_VERTEX, "first_vertex")                                                                \
    X(BASE_INSTANCE, "base_instance")                                                              \
    X(VIEW_INDEX, "view_index")                                                                    \
    X(NO_PERSPECTIVE, "no_perspective") /* a bit for each location that the next stage reads so */

typedef enum valhall_meaning {
#define X(id, name) VALHALL_MEANS_##id,
    VALHALL_MEANINGS(X)
#undef X
    VALHALL_MEANING_COUNT
} valhall_meaning;
/* clang-format on */

typedef struct valhall_uniform {
    uint32_t meaning, value, handle;
} valhall_uniform;

/* An attribute, a varying or a render target. */
typedef struct valhall_port {
    uint32_t builtin;  /* SPV_BuiltIn_ClipDistance, _CullDistance or LOWER_NONE */
    uint32_t location; /* of a built-in array, the element of component 0 */
    /* An input's index in table 0, a render target's number, or the byte of a vertex's record at
     * which component 0 would be. */
    uint32_t place;
    uint32_t mask;
    uint32_t format; /* VALHALL_F32 and so on */
    uint32_t is_flat, no_perspective;
    uint32_t is_second_source; /* of blending, which is left in r4 to r7 */
} valhall_port;

/* Element i of the binding is at index + i * stride of the table; a combined sampler follows it. */
typedef struct valhall_binding {
    uint32_t set, binding;
    uint32_t kind; /* a lower_resource_kind */
    uint32_t table, index, stride;
    uint32_t count; /* 0 has no bound */
} valhall_binding;

typedef UTIL_VEC(valhall_port) valhall_ports;

typedef struct valhall_manifest {
    uint32_t stage;                        /* a lower_stage */
    uint32_t registers, varying_registers; /* 32 or 64, for each program */
    uint32_t preloads, varying_preloads;   /* bit i is r(48 + i) */
    uint32_t workgroup_x, workgroup_y, workgroup_z;
    uint32_t shared_bytes, private_bytes, varying_bytes;
    uint32_t early_fragment_tests, per_sample, kills, writes_memory, needs_quads, uses_subgroups;
    uint32_t flushes_singles, flushes_halves;
    uint32_t multiview; /* a fragment shader takes its layer to be the view */
    uint32_t writes_point_size, writes_layer, writes_depth, writes_stencil, writes_coverage;
    valhall_ports inputs, outputs;      /* without the position and what the flags above announce */
    UTIL_VEC(valhall_uniform) uniforms; /* word by word, for both programs */
    UTIL_VEC(valhall_binding) bindings;
    UTIL_VEC(uint32_t) constant_data;
} valhall_manifest;

extern const backend_field valhall_manifest_fields[];

/* The inputs, outputs and uniforms, as comments for a listing. */
void valhall_describe(const valhall_manifest *manifest, util_text *text);

#endif
