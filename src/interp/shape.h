/* Where the scalars of a value lie: in cells, in a buffer, or in a stage's locations. */
#ifndef HONE_INTERP_SHAPE_H
#define HONE_INTERP_SHAPE_H

#include "ir/ir.h"

#define INTERP_MAX_CELLS (1u << 22)
#define INTERP_MAX_TYPE_DEPTH 64
#define INTERP_NONE UINT32_MAX

/* A stage's inputs, or its outputs, as bytes: 16 to a location, then 256 to a built-in. */
#define INTERP_LOCATION_OFFSET(location, component) (((location)*16 + (component)*4) & 0x3fffff)
#define INTERP_PATCH_OFFSET 0x200000u /* added to that of a location of a patch */
#define INTERP_FIRST_BUILTIN_OFFSET 0x400000u
#define INTERP_BUILTIN_OFFSET(builtin, component)                                                  \
    (INTERP_FIRST_BUILTIN_OFFSET + (((builtin)*256 + (component)*4) & 0x3fffff))

#define INTERP_STAGE_SHIFT 24 /* the invocation or the vertex is above that offset */

typedef enum interp_layout {
    LAYOUT_CELLS,    /* offsets count cells */
    LAYOUT_EXPLICIT, /* by Offset and the strides */
    LAYOUT_PACKED,   /* shared memory and built-ins: 4 or 8 bytes to a scalar */
    LAYOUT_LOCATIONS,
    LAYOUT_COUNT
} interp_layout;

/* Of a stage's inputs and outputs. */
enum {
    INTERP_FLAT = 1 << 0,
    INTERP_NO_PERSPECTIVE = 1 << 1,
    INTERP_CENTROID = 1 << 2,
    INTERP_PER_SAMPLE = 1 << 3,
    INTERP_INVARIANT = 1 << 4,
    INTERP_VOLATILE = 1 << 5, /* of memory */
    INTERP_PATCH = 1 << 6,
    INTERP_PER_PRIMITIVE = 1 << 7,
    INTERP_PER_VERTEX = 1 << 8,
    INTERP_HAS_OFFSET = 1 << 9 /* so transform feedback may capture it */
};

typedef struct interp_member {
    uint64_t offset[LAYOUT_COUNT];
    uint32_t matrix_stride, location, component, builtin;
    uint16_t qualifiers;
    bool row_major, relaxed;
} interp_member;

typedef struct interp_shape {
    uint64_t size[LAYOUT_COUNT]; /* LAYOUT_EXPLICIT has an array's stride; 0 cells cannot be held */
    uint32_t count;              /* of parts, with specialization constants worked out */
    interp_member *members;
    bool is_block;
} interp_shape;

typedef struct interp_shapes {
    const ir_module *m;
    util_arena *arena;
    interp_shape **by_ref;
} interp_shapes;

typedef struct interp_place {
    const ir_type *type;
    uint64_t offset;
    uint32_t matrix_stride; /* within a row-major column, that of its lanes */
    uint32_t vector_span;   /* of a lane: from the first of its vector to the last */
    uint16_t qualifiers;
    uint8_t layout;
    bool row_major, relaxed;
    bool spans_vertices; /* it is an array with an element for each vertex or primitive */
} interp_place;

/* Call it for each type in order. `length` is that of an OpTypeArray. */
void interp_add_shape(interp_shapes *shapes, const ir_type *type, uint64_t length);
const interp_shape *interp_shape_of(const interp_shapes *shapes, const ir_type *type);

static inline bool interp_has_parts(const ir_type *type)
{
    return ir_is_aggregate(type) || type->op == OP_TypeRuntimeArray || type->op == OP_TypeMatrix ||
           type->op == OP_TypeVector;
}

/* Bytes of a scalar or a buffer address in memory. */
static inline unsigned interp_scalar_size(const ir_type *type)
{
    return type->op == OP_TypePointer ? 8 : type->kind == IR_BOOL ? 4 : type->bits / 8u;
}

/* Between the parts of an array, a matrix or a vector. */
uint64_t interp_stride(const interp_shapes *shapes, const interp_place *place);
/* Fails if the type has no parts, or is a struct without this member. */
interp_place interp_part(const interp_shapes *shapes, const interp_place *place, uint32_t index);
/* Of an Input or Output variable. If `model` is INTERP_NONE, an array of vertices is like any. */
interp_place interp_stage_place(const interp_shapes *shapes, uint32_t model,
                                const ir_inst *variable);

/* Visits the scalars of a place in the order of their cells. */
typedef struct interp_walk {
    const interp_shapes *shapes;
    unsigned depth; /* the current scalar is places[depth] */
    bool started;
    interp_place places[INTERP_MAX_TYPE_DEPTH + 1];
    uint32_t indices[INTERP_MAX_TYPE_DEPTH]; /* of places[i + 1] within places[i] */
} interp_walk;

void interp_walk_start(interp_walk *walk, const interp_shapes *shapes, interp_place root);
/* Goes down one level. */
void interp_walk_enter(interp_walk *walk, uint32_t index);
/* NULL at the end. */
const interp_place *interp_walk_next(interp_walk *walk);

#endif
