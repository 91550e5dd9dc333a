/* An operand of the machine IR. A back end may use the same for its final instructions. */
#ifndef HONE_SCALAR_OPERAND_H
#define HONE_SCALAR_OPERAND_H

#include <stdint.h>

enum {
    SCALAR_NONE, /* absent or undefined */
    SCALAR_REGISTER,
    SCALAR_CONSTANT, /* a word that the hardware holds for all invocations */
    SCALAR_IMMEDIATE,
    SCALAR_VALUE,
    SCALAR_UNIFORM, /* a word of a uniform block that has no place among the constants yet */
    SCALAR_OWN_KIND /* the first of a back end's own */
};

/* In a half register. The other flags are the back end's modifiers, which stay with the operand
 * when a copy takes the place of its value. */
#define SCALAR_HALF 1

typedef struct scalar_operand {
    uint32_t value;
    unsigned kind : 8, flags : 16;
    unsigned count : 8; /* of consecutive values or registers */
} scalar_operand;

#endif
