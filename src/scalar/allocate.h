/* What the parts of register assignment share. */
#ifndef HONE_SCALAR_ALLOCATE_H
#define HONE_SCALAR_ALLOCATE_H

#include "scalar/fit.h"

/* A web or a group of them, to be placed as one. */
typedef struct scalar_item {
    uint64_t key; /* its turn */
    const uint32_t *webs;
    uint32_t width, start, length;
    int wish; /* the register that would save a copy, or -1 */
    uint8_t reg;
    uint8_t alignment, phase; /* of its first register */
    uint8_t failures;         /* to find a place */
    bool is_half, is_pinned;
} scalar_item;

typedef struct scalar_allocator {
    scalar_shader *s;
    scalar_lifetimes l;
    scalar_value *roots; /* a copy of the values, whose groups and slots change as webs merge */
    scalar_group *groups;
    uint8_t *wishes; /* by web: 1 + a register; NULL if nothing is fixed */
    UTIL_VEC(scalar_item) items;
    uint64_t *busy; /* for each half register, a bit for each position */
    size_t words;
    unsigned file;       /* quads in `busy` */
    unsigned used, most; /* quads */
} scalar_allocator;

/* webs.c: fills in `roots` to `items`. */
void scalar_gather_items(scalar_allocator *a);

/* allocate.c */

/* The registers, at the item's size, among which a file of this many quads lies. */
unsigned scalar_registers_in(const scalar_allocator *a, const scalar_item *it, unsigned quads);
/* The place must lie within scalar_registers_in. */
bool scalar_is_free(const scalar_allocator *a, const scalar_item *it, unsigned reg, unsigned quads);
void scalar_claim(scalar_allocator *a, scalar_item *it, unsigned reg);
void scalar_release(const scalar_allocator *a, const scalar_item *it);

/* reuse.c: once all have places, moves those whose first write would have to wait. */
void scalar_avoid_early_reuse(scalar_allocator *a);

#endif
