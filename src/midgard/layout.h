/* What a driver needs to know to run a program: the contents of its manifest. */
#ifndef HONE_MIDGARD_LAYOUT_H
#define HONE_MIDGARD_LAYOUT_H

#include "lower/lower.h"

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
    bool is_flat;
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
#define MIDGARD_WORD(buffer, byte) ((uint32_t)(buffer) << 24 | (byte))
#define MIDGARD_WORD_BUFFER(word) ((word) >> 24)
#define MIDGARD_WORD_BYTE(word) ((word)&0xffffff)

typedef struct midgard_layout {
    lower_stage stage;
    const char *entry_point;
    uint32_t first_tag;
    uint32_t work_registers, uniform_registers;
    uint32_t uniforms[MIDGARD_UNIFORM_WORDS]; /* from r23.x on; LOWER_NONE if unused */
    midgard_table buffers, system_values, textures, samplers;
    midgard_table images; /* these follow the attributes in the attribute table */
    midgard_slots attributes, varyings, targets;
    UTIL_VEC(uint32_t) constants;
    uint32_t scratch_size, shared_size; /* in bytes */
    uint32_t workgroup_size[3];
    bool discards, writes_depth, writes_memory, needs_helpers, early_tests, per_sample;
    /* No part of a manifest: the bytes as midgard_verify found them, or NULL if it has not run. */
    const struct midgard_code *verified;
} midgard_layout;

struct json_t;

const char *midgard_stage_name(lower_stage stage);
struct json_t *midgard_write_layout(const midgard_layout *layout);
midgard_layout *midgard_read_layout(util_arena *arena, struct json_t *manifest);

#endif
