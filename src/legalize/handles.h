/* Takes handles (images, samplers, acceleration structures) out of variables, composites and phis,
 * where the optimizer could not.
 *
 * In all those places a handle becomes a ticket: a vector of the number of the global that it came
 * from, its origin, and the indices into that global's arrays (tickets.c). Each use then loads the
 * handle afresh, under a switch if several origins can reach it (redeem.c). Which can is found by
 * union-find, with a node for each handle in a value, and one for all the elements of an array. */
#ifndef HONE_LEGALIZE_HANDLES_H
#define HONE_LEGALIZE_HANDLES_H

#include "legalize/legalize.h"
#include "opt/alias.h"

#define HANDLES_TICKET_LANES 4
#define HANDLES_MAX_TICKETS 4    /* behind one instruction */
#define HANDLES_INDEX UINT32_MAX /* a step that the ticket's next lane gives */

typedef struct handles_origin {
    ir_inst *variable;
    ir_type *type;
    uint32_t flags;
    uint32_t length, steps[OPT_MAX_PATH]; /* members of structs, or HANDLES_INDEX */
} handles_origin;

typedef struct handles_value {
    ir_type *type;   /* that it had or pointed at; NULL unless it now holds or points at tickets */
    uint32_t node;   /* the first */
    uint8_t tickets; /* behind an OpSampledImage or the like, which each use must make anew */
    uint8_t depth;
} handles_value;

typedef struct handles_node {
    uint32_t parent;
    UTIL_VEC(uint32_t) origins; /* of a root */
} handles_node;

typedef struct handles {
    ir_module *m;
    const char *obstacle;
    ir_type *ticket;
    handles_value *values; /* by ref */
    uint32_t num_values;
    UTIL_VEC(handles_origin) origins;
    UTIL_VEC(handles_node) nodes;
    uint32_t index_flags; /* NonUniform, if any array of tickets is indexed so */
    size_t work;          /* nodes, comparisons and copies so far */
} handles;

static inline handles_value handles_value_of(const handles *h, const ir_inst *inst)
{
    return inst->ref < h->num_values ? h->values[inst->ref] : (handles_value){0};
}

/* Bounds time and memory. False, with the obstacle set, once too much is spent. */
static inline bool handles_spend(handles *h, size_t work)
{
    if ((h->work += work) > (size_t)1 << 21)
        h->obstacle = "resources are passed around in too many ways to follow";
    return !h->obstacle;
}

handles_node *handles_root(handles *h, uint32_t node);
void handles_redeem(handles *h, ir_func *func);

#endif
