/* What a graphics stage takes from the one before it or hands to the next, by location: where each
 * scalar lies, and which are read. Built-ins are no part of it. All of it is in the module's arena,
 * and holds until the module changes. */
#ifndef HONE_TRANSFORM_LINK_INTERFACE_H
#define HONE_TRANSFORM_LINK_INTERFACE_H

#include "ir/ir.h"

#define LINK_MAX_LOCATIONS 256
#define LINK_MAX_DEPTH 8
#define LINK_NONE UINT32_MAX

enum {
    LINK_FLAT = 1 << 0,
    LINK_NO_PERSPECTIVE = 1 << 1,
    LINK_CENTROID = 1 << 2,
    LINK_PATCH = 1 << 3,
    LINK_PER_PRIMITIVE = 1 << 4,
    LINK_PER_VERTEX = 1 << 5,
    LINK_INVARIANT = 1 << 6,
    LINK_RELAXED = 1 << 7,
    LINK_NUM_QUALIFIERS = 8
};

typedef struct link_variable {
    ir_inst *inst;
    ir_type *type;        /* of what one vertex has */
    ir_inst *vertices;    /* the length of the array around that, or NULL without one */
    uint32_t first, size; /* among the interface's scalars, which follow the type's order */
    bool is_read;         /* some scalar is */
    bool is_rigid;        /* it cannot be taken apart, as it has a variable index, say */
    bool is_needed;       /* it acts even if nothing reads it, as when it is captured */
} link_variable;

typedef struct link_scalar {
    uint32_t variable, location, component;
    uint32_t qualifiers;
    ir_type *type;
    bool is_read; /* by this stage, even if it is an output */
} link_scalar;

/* Where a pointer into one of the variables points. */
typedef struct link_pointer {
    const link_variable *variable; /* NULL for any other value */
    ir_inst *vertex;               /* NULL if there is one vertex, or if it points at all */
    uint32_t first;                /* scalar; LINK_NONE behind a variable index */
} link_pointer;

typedef struct link_interface {
    ir_module *m;
    ir_inst *entry;
    uint32_t model, storage;
    const char *obstacle; /* why the rest is not to be trusted, or NULL */
    UTIL_VEC(link_variable) variables;
    UTIL_VEC(link_scalar) scalars;
    uint32_t *places;       /* for link_scalar_at */
    link_pointer *pointers; /* by ref, below `num_refs` */
    uint32_t num_refs;
} link_interface;

/* `storage` is Input or Output (link_interface.c). */
link_interface link_describe(ir_module *m, ir_inst *entry, uint32_t storage);
/* The scalar of `in` that starts where `place`, of any interface, does; or LINK_NONE. */
uint32_t link_scalar_at(const link_interface *in, const link_scalar *place);
/* These two are for the type of a variable, and for its parts. */
uint32_t link_size_of(const ir_module *m, const ir_type *type);
uint32_t link_offset_of(const ir_module *m, const ir_type *type, uint32_t index);
uint32_t link_decoration_of(unsigned qualifier);

/* Fills in the pointers, and what is read (link_uses.c). */
void link_find_uses(link_interface *in);

/* NULL unless the value points into one of the variables. */
static inline const link_pointer *link_pointer_of(const link_interface *in, const ir_inst *value)
{
    bool is_ours = value->ref < in->num_refs && in->pointers[value->ref].variable;
    return is_ours ? &in->pointers[value->ref] : NULL;
}

#endif
