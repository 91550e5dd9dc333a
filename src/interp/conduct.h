/* What a run asks of the device besides its values: bound memory, uniform values, accesses that
 * must happen, and the precision of the arithmetic behind Invariant outputs. The second module may
 * ask for no more than the original did, or it gives other values where the original is right. */
#ifndef HONE_INTERP_CONDUCT_H
#define HONE_INTERP_CONDUCT_H

#include "interp/program.h"

/* The decorations that decide how a GPU rounds a float operation. */
enum {
    RECIPE_RELAXED = 1 << 0,
    RECIPE_STRICT = 1 << 1
};

/* A GPU may fuse a sum with a product, but not with a choice between two. */
enum {
    TERM_OTHER,
    TERM_PRODUCT,
    TERM_CHOICE
};

/* A size of 0 is an access to the descriptor alone. */
void interp_note_access(interp_run *run, interp_address address, uint64_t size,
                        unsigned volatile_count);

/* Of the `count` results at `dst`. `number` has their RECIPE_ bits. */
interp_handler interp_do_note_recipe;
/* Of the sums at `dst` and their terms at args[0]. `number` is a TERM_, and `data` for a choice
 * what interp_do_note_choice has found of it. */
interp_handler interp_do_note_term;
/* Sets a bit of the byte at `data` for the value of the condition at args[0]. */
interp_handler interp_do_note_choice;
/* Of the `count` cells at args[0], or if `number` is not 0 of an index into that resource. */
interp_group_handler interp_do_note_divergence;

/* The first thing that only the candidate asks for, in the world's arena, or NULL. */
const char *interp_conduct_difference(const interp_program *original, const interp_run *reference,
                                      const interp_run *candidate);

#endif
