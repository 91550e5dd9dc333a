/* What a driver needs to know to run a program: the contents of its manifest. */
#ifndef HONE_MIDGARD_MANIFEST_H
#define HONE_MIDGARD_MANIFEST_H

#include "backend/manifest.h"

#define MIDGARD_UNIFORM_WORDS 64
/* In bytes, from pan_screen.c. */
#define MIDGARD_UNIFORM_BUFFER_SIZE (64u << 10)
#define MIDGARD_SHARED_SIZE (32u << 10)
/* For each thread: 16 bytes, shifted by a field of four bits (panfrost-job.h). */
#define MIDGARD_SCRATCH_SIZE (16u << 15)
#define MIDGARD_SECOND_SOURCE 64 /* the location of the second colour of dual-source blending */

/* One descriptor of the module. */
typedef struct midgard_binding {
    uint32_t set, binding, element;
} midgard_binding;

/* An attribute, a varying or a render target: four components at a location, or a built-in. */
typedef struct midgard_slot {
    uint32_t location;
    uint32_t builtin; /* SPV_BuiltIn_, or LOWER_NONE */
    uint32_t mask;    /* the components in use */
    uint32_t type;    /* lower_type */
    uint32_t is_flat;
} midgard_slot;

typedef enum midgard_buffer_kind {
    MIDGARD_BUFFER_UNIFORM, /* `binding` */
    MIDGARD_BUFFER_PUSH,
    MIDGARD_BUFFER_CONSTANTS,
    MIDGARD_BUFFER_SYSTEM /* 16 bytes for each of the system values */
} midgard_buffer_kind;

typedef enum midgard_system_kind {
    MIDGARD_VIEWPORT_SCALE,
    MIDGARD_VIEWPORT_OFFSET,
    MIDGARD_BASE_VERTEX,
    MIDGARD_BASE_INSTANCE,
    MIDGARD_DRAW_INDEX,
    MIDGARD_NUM_WORKGROUPS,
    MIDGARD_CONSTANTS, /* the address of the constant tables, in xy */
    /* These are about `binding`. */
    MIDGARD_STORAGE_BUFFER, /* its address in xy, its size in z */
    MIDGARD_IMAGE_SIZE,     /* of level 0: its own axes, then its layers */
    MIDGARD_IMAGE_LEVELS,
    MIDGARD_IMAGE_SAMPLES
} midgard_system_kind;

/* An entry of one of the driver's tables. Only buffers and system values have kinds. */
typedef struct midgard_entry {
    uint32_t kind;
    midgard_binding binding;
} midgard_entry;

typedef UTIL_VEC(midgard_entry) midgard_table;
typedef UTIL_VEC(midgard_slot) midgard_slots;

/* A 32-bit word of a uniform buffer. */
typedef struct midgard_word {
    uint32_t buffer, offset; /* both LOWER_NONE if there is none */
} midgard_word;

typedef struct midgard_manifest {
    uint32_t stage; /* a lower_stage */
    uint32_t first_tag;
    uint32_t work_registers;
    UTIL_VEC(midgard_word) uniform_words; /* from r23.x on */
    midgard_table uniform_buffers, system_values, textures, samplers;
    midgard_table images; /* these follow the attributes in the attribute table */
    midgard_slots attributes, varyings, targets;
    UTIL_VEC(uint32_t) constants, workgroup_size;
    uint32_t scratch_bytes, shared_bytes;
    uint32_t discards, writes_depth, writes_memory, needs_helpers, early_fragment_tests, per_sample;
    /* No part of a manifest: the bytes as midgard_verify found them, or NULL if it has not run. */
    const struct midgard_code *verified;
} midgard_manifest;

extern const backend_field midgard_manifest_fields[];

static inline unsigned midgard_uniform_registers(const midgard_manifest *manifest)
{
    return (manifest->uniform_words.count + 3) / 4;
}

#endif
