/* The edits that link two neighbouring stages. They leave valid modules, and the optimizer to clear
 * up in each. Failures spring the arena's trap. */
#ifndef HONE_TRANSFORM_LINK_H
#define HONE_TRANSFORM_LINK_H

#include "transform/link_interface.h"

/* link.c */

typedef struct link_kind {
    const char *name, *extension; /* such as "vertex" and "vert" */
    uint32_t bit;                 /* VkShaderStageFlagBits */
    uint32_t next;                /* the bits of the stages that may follow */
    unsigned rank;                /* in a pipeline */
} link_kind;

/* NULL for an execution model outside the graphics pipeline. */
const link_kind *link_kind_of(uint32_t model);

/* The outputs of one stage, and the inputs of the next. */
typedef struct link_seam {
    link_interface from, to;
} link_seam;

/* Each module has one entry point. */
link_seam link_find_seam(ir_module *from, ir_module *to);
/* Fails unless each scalar that is read has an output of its type. The names are for the message.
 */
void link_require_match(const link_seam *seam, const char *from_name, const char *to_name);

/* Has the second stage use a constant, or another input, in the place of an input that always
 * equals it (link_forward.c). Returns whether it changed. */
bool link_forward(const link_seam *seam);
/* Removes what the second stage does not read, and packs the rest (link_pack.c). Returns whether
 * the stages changed. */
bool link_pack(const link_seam *seam);

/* link_move.c */

/* Where a scalar is to be found from now on. With all zeros it is gone. */
typedef struct link_home {
    ir_inst *constant;
    ir_inst *variable; /* with the same array of vertices as the scalar's own, or the same lack */
    uint32_t index;    /* among the scalars of one vertex of that */
} link_home;

/* Rewrites the loads and stores of the variables that are `moved`. `homes` is by scalar. */
void link_move_scalars(const link_interface *in, const bool *moved, const link_home *homes);
/* Takes these variables, which nothing accesses any more, out of the interface, and adds others. */
void link_replace_variables(const link_interface *in, const bool *moved, ir_list added);
/* Retires the inputs and outputs of the entry points that the module has lost, which SPIRV-Cross
 * would take for those of the one that is left. Returns whether there were any. */
bool link_drop_unlisted(ir_module *m);
/* The part of a composite that holds scalar `*index`, which becomes that within the part. */
uint32_t link_enter_part(const ir_module *m, const ir_type *type, uint32_t *index);

#endif
