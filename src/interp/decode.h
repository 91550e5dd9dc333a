/* What the files of the decoder share. */
#ifndef HONE_INTERP_DECODE_H
#define HONE_INTERP_DECODE_H

#include "interp/program.h"

#define DECODE_POOLED_CELLS 16
/* Handlers may read a few cells past an operand of a malformed instruction. */
#define DECODE_SPARE_CELLS 64

typedef struct decode_value {
    uint32_t cell;             /* 0 until it has one; for a function, that of its result */
    uint32_t first_block;      /* of a function, plus 1 */
    uint32_t incoming;         /* of a phi: the cell that its predecessors write */
    const ir_inst *last_use;   /* in its own block */
    bool escapes;              /* from its block */
    bool is_pooled;            /* its cell is free again after the last use */
    bool is_fixed;             /* a pointer whose target is place->offset */
    interp_place *place;       /* of a pointer */
    const ir_inst *root;       /* of a pointer: the variable, if it is known */
    const ir_inst *parameter;  /* of a chain that starts from one */
    uint8_t *sides_taken;      /* of a selection that an Invariant output depends on */
    bool is_temporary;         /* a local aggregate that one block fills and then uses alone */
    bool is_rewritten;         /* after it was filled; of a parameter, perhaps through it */
    bool has_known_parameters; /* of a function: their is_rewritten is set */
} decode_value;

typedef struct decode_span {
    uint32_t cell, count;
} decode_span;

typedef struct decoder {
    util_arena *arena;
    const ir_module *m;
    interp_program *program;
    const interp_shapes *shapes;
    decode_value *values;
    UTIL_VEC(uint32_t) pool[DECODE_POOLED_CELLS + 1]; /* free cells, by count */
    UTIL_VEC(decode_span) large_pool;
    UTIL_VEC(const ir_func *) funcs;
    const ir_inst *inst; /* being decoded */
    uint64_t shared_size, cost, leaves;
    bool shared_is_explicit;
    bool has_subgroups; /* work across more lanes than a quad's */
} decoder;

_Noreturn void decode_refuse(const decoder *d, const char *what);
_Noreturn void decode_refuse_op(const decoder *d, spv_op op);
/* For what other specialization constants might mend. */
_Noreturn void decode_refuse_size(const decoder *d, const char *cause);
/* For an instruction whose operands do not fit it, which the verifier has let through. */
void decode_require(const decoder *d, bool condition);

uint32_t decode_size(const decoder *d, const ir_type *type); /* in cells, never 0 */
const ir_inst *decode_arg(const decoder *d, unsigned index);
/* False unless it is a scalar constant or specialization constant. */
bool decode_known(const decoder *d, const ir_inst *value, uint64_t *bits);
/* The IR_ALLOW_ bits of the current instruction, for floats of this width. */
unsigned decode_allows(const decoder *d, unsigned width);
/* Of the scalars of a type, under the module's modes and the instruction's decorations. */
interp_format decode_format(const decoder *d, const ir_type *type);

/* The pointer lasts until the next operation is added. */
interp_op *decode_emit(decoder *d, interp_op op);
/* For a branch or a selection. */
uint32_t decode_new_sides(decoder *d);
void decode_move(decoder *d, uint32_t dst, uint32_t source, uint32_t count);
/* An operation from the instruction's args, starting at `first`, to its result. */
interp_op decode_lanewise(decoder *d, unsigned first, unsigned num_args);
void decode_relax(decoder *d, const ir_type *type, uint32_t cell);

/* Each is false if the current instruction is not of its kind. */
bool decode_arithmetic(decoder *d);
bool decode_composite(decoder *d);
bool decode_memory(decoder *d);
bool decode_image(decoder *d);
bool decode_group(decoder *d);

/* Only a stage that is fed tells one vertex from another. */
static inline interp_place decode_stage_place(const decoder *d, const ir_inst *variable)
{
    const interp_program *p = d->program;
    return interp_stage_place(d->shapes, p->how.is_in_pipeline ? p->model : INTERP_NONE, variable);
}

/* decode_cells.c */
uint32_t decode_new_cells(decoder *d, uint32_t count);
/* They may have held a value that is dead now. */
uint32_t decode_pooled_cells(decoder *d, uint32_t count);
void decode_free_cells(decoder *d, uint32_t cell, uint32_t count);
uint32_t decode_constant(decoder *d, interp_cell cell);
uint32_t decode_cell(decoder *d, const ir_inst *value);
/* The cell of an operand, which must have at least `count` of them. */
uint32_t decode_operand(decoder *d, unsigned index, uint32_t count);
uint32_t decode_result(decoder *d);
/* Gives the result the cells of an operand of its size, if this is that operand's last use. */
void decode_reuse_operand(decoder *d, unsigned index);
/* Call it for each instruction of a function in order, before any is decoded. */
void decode_note_uses(decoder *d, const ir_block *block, const ir_inst *inst);
void decode_release_operands(decoder *d);

/* decode_memory.c */
bool decode_is_descriptor_array(const decoder *d, const ir_type *pointer, const ir_type *type);
void decode_local(decoder *d, const ir_inst *variable);
void decode_global(decoder *d, const ir_inst *variable);
void decode_store(decoder *d, const ir_inst *pointer, uint32_t source, uint32_t count);

/* decode_promises.c */
bool decode_needs_lanes(const decoder *d, const ir_inst *inst);
/* Keeps alive what decode_before_access will read. */
void decode_keep_watched(decoder *d, const ir_inst *inst);
void decode_before_access(decoder *d);
/* Applies the decorations of the current instruction to its result. */
void decode_after_result(decoder *d);

/* decode_globals.c */
void decode_globals(decoder *d, const ir_inst *entry_point);

#endif
