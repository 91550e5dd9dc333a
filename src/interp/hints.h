/* What a module does with the values that it loads, as a guide to making them up. */
#ifndef HONE_INTERP_HINTS_H
#define HONE_INTERP_HINTS_H

#include "ir/ir.h"

enum {
    HINT_FLOAT = 1 << 0,   /* bitcast to a float */
    HINT_INTEGER = 1 << 1, /* bitcast to an integer */
    HINT_BITS = 1 << 2,    /* masked, shifted or unpacked */
    HINT_ADDRESS = 1 << 3,
    HINT_SPECIAL = 1 << 4 /* tested for NaN or infinity */
};

typedef struct interp_hint {
    unsigned uses;
    ir_ref name;
    UTIL_VEC(double) constants; /* that it is compared with */
} interp_hint;

typedef struct interp_hints interp_hints;

interp_hints *interp_find_hints(util_arena *arena, const ir_module *m);
/* Of a value, or of what a variable holds. */
const interp_hint *interp_hint_of(interp_hints *hints, const ir_inst *value);
/* One of the nearest inputs that a value is computed from: a load, or a specialization constant.
 * NULL if none is near. */
const ir_inst *interp_input_behind(interp_hints *hints, const ir_inst *value, uint64_t dice);
/* With the constants of all comparisons. */
const interp_hint *interp_module_hint(const interp_hints *hints);

#endif
