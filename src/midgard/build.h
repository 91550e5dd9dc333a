/* Building machine IR from values whose lanes may lie anywhere. Taking values apart and putting
 * them together costs nothing; lanes are only moved when an instruction needs them in one place. */
#ifndef HONE_MIDGARD_BUILD_H
#define HONE_MIDGARD_BUILD_H

#include "midgard/machine.h"

#define MIR_RECENT 256

typedef struct mir_lane {
    uint8_t kind;  /* mir_src_kind; MIR_NONE is undefined */
    uint8_t mod;   /* MIDGARD_ABS and MIDGARD_NEG, not yet applied */
    uint16_t lane; /* of a register */
    uint32_t id;   /* the register, the bits at the value's width, or the uniform word */
} mir_lane;

/* A lane that is stored at the other width is a float whose conversion is not yet applied. */
typedef struct mir_value {
    uint8_t count; /* 0 for an absent operand */
    bool half;
    mir_lane lane[4];
} mir_value;

typedef struct mir_gathered {
    mir_value value;
    mir_src src;
    uint32_t block;
} mir_gathered;

typedef struct mir_builder {
    mir_program *program;
    mir_block *block;
    uint32_t loc;
    /* Hashed, for sharing gathers and for adding lanes to an instruction like the one wanted. */
    mir_gathered gathered[MIR_RECENT];
    mir_inst *similar[MIR_RECENT];
} mir_builder;

typedef struct mir_operation {
    uint8_t op, outmod, flags;
    bool half; /* of the result */
} mir_operation;

mir_value mir_splat(uint32_t bits, unsigned count);
mir_value mir_splat_float(float value, unsigned count);
mir_value mir_value_of(const mir_program *program, uint32_t reg, unsigned count);
/* `count` lanes from `first` on, and one lane `count` times. */
mir_value mir_slice(mir_value value, unsigned first, unsigned count);
mir_value mir_repeat(mir_value value, unsigned lane, unsigned count);
/* Makes the lanes that are undefined or missing zero. */
mir_value mir_pad_with_zeros(mir_value value, unsigned count);
mir_value mir_negate(mir_value value);
mir_value mir_absolute(mir_value value);
/* Converts a float. Narrowing only rounds if some later use needs 16 bits. */
mir_value mir_resize(mir_value value, bool half);
bool mir_is_splat(mir_value value, uint32_t bits);
/* Whether its lanes hold their bits as they are, with no modifier or conversion to come. */
bool mir_is_settled(const mir_program *program, mir_value value);

/* Goes on in a new block, which the current one flows into. */
void mir_begin_block(mir_builder *b);
mir_inst *mir_append(mir_builder *b, mir_inst *inst);
mir_src mir_source(mir_builder *b, mir_value value, bool as_float);
/* Moves each defined lane of the value to the same lane of `reg`. */
void mir_copy_to(mir_builder *b, uint32_t reg, mir_value value);
/* A 32-bit value in a new register of another pipe. Only its reader's cluster may follow. */
mir_src mir_argument(mir_builder *b, mir_value value, mir_file file, mir_shape shape);

/* A select takes the values for true and false, and then the condition. */
mir_value mir_build(mir_builder *b, mir_operation operation, mir_value x, mir_value y, mir_value z);
/* With a 32-bit result. */
mir_value mir_unary(mir_builder *b, unsigned op, mir_value x);
mir_value mir_binary_op(mir_builder *b, unsigned op, mir_value x, mir_value y);
mir_value mir_select(mir_builder *b, mir_value condition, mir_value x, mir_value y);
mir_value mir_dot(mir_builder *b, mir_operation operation, mir_value x, mir_value y);
/* Appends a load, or adds lanes to an equal one, and gives `count` components from `first` on. */
mir_value mir_load(mir_builder *b, mir_inst *load, unsigned first, unsigned count);

#endif
