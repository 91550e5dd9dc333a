/* The alias oracle, which every pass on memory shares. */
#ifndef HONE_OPT_ALIAS_H
#define HONE_OPT_ALIAS_H

#include "ir/ir.h"

/* Pointers into different spaces never alias. */
typedef enum opt_space {
    OPT_SPACE_LOCAL, /* Function and Private */
    OPT_SPACE_OUTPUT,
    OPT_SPACE_SHARED,
    OPT_SPACE_BUFFER, /* with images and buffer addresses, as all may be the same memory */
    OPT_WRITABLE_SPACES,
    OPT_SPACE_READ_ONLY = OPT_WRITABLE_SPACES,
    OPT_SPACE_UNKNOWN /* ray payloads and the like, which are left alone */
} opt_space;

#define OPT_ALL_SPACES ((1u << OPT_WRITABLE_SPACES) - 1)
#define OPT_MAX_PATH 12

/* A pointer, as the value that its access chains start from, and their indices. */
typedef struct opt_path {
    ir_inst *root;
    unsigned length;
    bool is_cut; /* it had more indices, and only the root is known */
    ir_inst *indices[OPT_MAX_PATH];
} opt_path;

typedef enum opt_overlap {
    OPT_DISJOINT,
    OPT_MAY_OVERLAP,
    OPT_COVERS /* the first is the second, or holds it; only if equal indices are equal values */
} opt_overlap;

static inline ir_inst *opt_root(const ir_module *m, ir_inst *pointer)
{
    /* The bound keeps long chains of chains linear. A root that is no variable may be anything. */
    for (int steps = 0; ir_is_access_chain(pointer) && steps < OPT_MAX_PATH; steps++)
        pointer = ir_arg(m, pointer, 0);
    return pointer;
}

opt_space opt_space_of(const ir_module *m, ir_inst *pointer);
void opt_trace_path(const ir_module *m, ir_inst *pointer, opt_path *path);
/* Whether nothing else of its space leads to this root's memory. */
bool opt_root_is_distinct(const ir_module *m, const ir_inst *root);
/* Whether a global variable has an effect even if no instruction names it. */
bool opt_acts_unused(const ir_module *m, const ir_inst *variable);
/* Whether the root is an array of buffers. */
bool opt_is_descriptor_array(const ir_inst *root);
/* For two pointers into one space. */
opt_overlap opt_compare_paths(const ir_module *m, const opt_path *a, const opt_path *b);
/* A bit for each space that an instruction other than a plain load or store may touch. */
unsigned opt_touched_spaces(const ir_module *m, const ir_inst *inst);

#endif
