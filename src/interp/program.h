/* An entry point decoded for execution. SPIR-V has no recursion, so every value and every variable
 * of an invocation has a fixed place in one array of cells, and an operand is an index into it. */
#ifndef HONE_INTERP_PROGRAM_H
#define HONE_INTERP_PROGRAM_H

#include "interp/world.h"

#define INTERP_MAX_CALL_DEPTH 8192
#define INTERP_SUBGROUP_SIZE 32
#define INTERP_MAX_SUBGROUP 128
#define INTERP_MAX_GROUP 1024

typedef struct interp_op interp_op;
typedef struct interp_thread interp_thread;

typedef void interp_handler(interp_thread *thread, const interp_op *op);

/* The invocations of a subgroup, and which of them have reached the operation together. */
typedef struct interp_lanes {
    interp_thread *threads;
    unsigned count;
    bool active[INTERP_MAX_SUBGROUP];
} interp_lanes;

typedef void interp_group_handler(const interp_lanes *lanes, const interp_op *op);

typedef enum interp_op_kind {
    DO_HANDLER,
    DO_MOVE,
    DO_ENTER,  /* starts block args[0], which costs `count` steps */
    DO_JUMP,   /* to block args[1] */
    DO_BRANCH, /* on args[0], to block args[1] or args[2]; its sides start at args[3] */
    DO_SWITCH, /* on args[0], to one of `number` sorted interp_cases or block args[1]; takes side 1
                */
    DO_CALL,   /* block args[1] */
    DO_RETURN,
    DO_DEMOTE,
    DO_KILL,
    DO_UNREACHABLE,
    DO_BARRIER,
    DO_TOGETHER /* waits for the lanes that are behind, then runs `together` if there is one */
} interp_op_kind;

struct interp_op {
    uint8_t kind;
    uint8_t vectors;            /* a bit for each arg that has a lane for each of the result's */
    uint16_t code;              /* the spv_op */
    interp_format format, from; /* of the result's lanes and of the first operand's */
    uint32_t dst, count, args[4];
    union {
        interp_handler *run;
        interp_group_handler *together;
    };
    const void *data;
    uint64_t number;
};

typedef struct interp_case {
    uint64_t value;
    uint32_t block;
} interp_case;

int interp_compare_cases(const void *left, const void *right);

/* An index of an access chain that is not known before the run. */
typedef struct interp_index {
    uint32_t cell;
    uint8_t width;
    uint64_t limit, stride; /* without a limit, the index is signed */
} interp_index;

/* A scalar in memory, or one of the stage's inputs or outputs. */
typedef struct interp_leaf {
    uint64_t offset;
    uint32_t cell;
    interp_want want;
} interp_leaf;

typedef UTIL_VEC(interp_leaf) interp_leaves;

/* By offset. */
int interp_compare_leaves(const void *left, const void *right);

/* Of an input or an output: it is no built-in. */
static inline bool interp_has_location(const interp_leaf *leaf)
{
    return (leaf->offset & util_mask(INTERP_STAGE_SHIFT)) < INTERP_FIRST_BUILTIN_OFFSET;
}

/* The cells of an image operation's operands; 0 for those that it lacks. */
typedef struct interp_image_op {
    interp_image_type type;
    bool is_projected, is_gather, is_volatile;
    uint32_t image, sampler, coord, coord_lanes, value, value_lanes;
    uint32_t reference, component, lod, min_lod, ddx, ddy, offset, offsets, sample;
    interp_format coord_format, reference_format, lod_format, gradient_format, min_lod_format;
    uint8_t offset_width;
} interp_image_op;

typedef struct interp_variable {
    const ir_inst *inst;
    interp_place place; /* its offset is the address, or for a stage variable that within a stage */
} interp_variable;

/* Cells to set when an invocation starts. */
typedef struct interp_reset {
    uint32_t cell, count, source; /* 0 is undefined */
} interp_reset;

typedef struct interp_decoding {
    bool has_bounds; /* else arithmetic is plain IEEE 754 */
    bool is_exact;   /* the original, where equal bits are wanted */
    bool is_wide;    /* without bounds: 32-bit floats are computed in 64 bits */
    bool ignores_relaxed;
    bool is_strict;  /* --float=exact: nothing is fused or reordered */
    bool is_foreign; /* the other side is machine code, with its own order and its own quads */
    bool is_valhall; /* as in interp_options */
    /* The second module on a GPU that takes each liberty: RelaxedPrecision is 16 bits, and a sum or
     * a product that may be fused rounds otherwise. */
    bool is_coarse;
    bool keeps_specials;  /* NaN and infinity are inputs */
    bool obeys_fast_math; /* a NaN or an infinity that FPFastMathMode rules out is undefined */
    bool is_in_pipeline;  /* so the stages between vertices and fragments run too */
    bool feeds_next;
    const bool *invariants; /* by ref, or NULL; see invariance.h */
    interp_given_specs given_specs;
    interp_bindings *bindings;
    interp_hints *hints; /* may be NULL */
} interp_decoding;

typedef struct interp_program {
    interp_decoding how;
    interp_shapes shapes;
    const ir_inst *entry_point;
    uint32_t model, local_size[3];
    UTIL_VEC(interp_op) ops;
    UTIL_VEC(uint32_t) block_starts; /* the first is where an invocation starts */
    UTIL_VEC(interp_cell) cells;     /* with the constants in place */
    UTIL_VEC(interp_reset) resets;
    interp_leaves inputs, outputs, shared_zeros;
    UTIL_VEC(uint32_t) shared_ends; /* the offset at which each variable there ends, in order */
    const interp_leaf *
        *sources; /* by input, if a stage feeds this one: its output there, or NULL */
    UTIL_VEC(interp_variable) variables; /* the stage's and the resources, used or not */
    UTIL_VEC(uint32_t) argument_cells;   /* one for each scalar of the function's parameters */
    uint32_t result_cell, result_count;
    uint32_t max_depth; /* of calls */
    bool has_barriers, has_lane_ops, writes_memory;
    bool captures;          /* by transform feedback */
    bool has_group_results; /* some lane operation gives a value */
    bool has_watches;       /* lanes also meet for decode_promises.c */
    bool is_lockstep;       /* MaximallyReconvergesKHR */
    uint32_t team;          /* the invocations that can run together */

    interp_thread *threads;      /* one for each of the team */
    interp_cell *shared_outputs; /* as the last thread to run left its cells, if they are shared */
    uint32_t *reached;           /* the interp_marks by block, then by side */
    UTIL_VEC(const ir_inst *) conditions; /* of the branches and selections; each has two sides */
    uint32_t num_dead_blocks;
} interp_program;

typedef enum interp_state {
    THREAD_READY,
    THREAD_WITH_LANES,
    THREAD_AT_BARRIER,
    THREAD_DONE
} interp_state;

struct interp_thread {
    interp_cell *cells;
    interp_run *run;
    const interp_program *program;
    uint32_t invocation;
    interp_state state;
    bool is_helper, has_returned;
    uint32_t depth;
    uint32_t *position; /* the calls, then the next operation */
};

static inline interp_cell interp_lane(const interp_thread *thread, const interp_op *op,
                                      unsigned arg, unsigned lane)
{
    return thread->cells[op->args[arg] + (op->vectors >> arg & 1 ? lane : 0)];
}

static inline uint32_t interp_mark(uint32_t invocation)
{
    return 1u << invocation % 32;
}

/* `side` is 1 or 2, as the operand that a branch or a selection takes. */
static inline void interp_mark_side(const interp_thread *thread, const interp_op *op, unsigned side)
{
    const interp_program *p = thread->program;
    p->reached[p->block_starts.count + op->args[3] + side - 1] |= interp_mark(thread->invocation);
}

static inline bool interp_is_original(const interp_program *program)
{
    return program->how.has_bounds || program->how.is_exact;
}

static inline bool interp_relaxes(const interp_program *program)
{
    return (program->how.has_bounds && !program->how.ignores_relaxed) || program->how.is_coarse;
}

/* Such an output may lie anywhere on the other side, and counts only through the next stage. */
static inline bool interp_is_only_handed_on(const interp_program *p, const interp_leaf *output)
{
    return p->how.feeds_next && interp_has_location(output) &&
           !(p->captures && (output->want.qualifiers & INTERP_HAS_OFFSET));
}

static inline bool interp_has_fast_math(const ir_module *m)
{
    return ir_has_capability(m, SPV_Capability_FloatControls2);
}

/* Decoding (decode.c). What cannot be run springs the arena's trap. */

/* `entry_point` is an OpEntryPoint, or NULL for a bare function. */
interp_program *interp_decode(util_arena *arena, const ir_module *m, const ir_inst *entry_point,
                              const ir_func *func, const interp_decoding *how);
/* The first one if `name` is NULL. Fails if there is none. */
const ir_inst *interp_find_entry_point(util_trap *trap, const ir_module *m, const char *name);

/* Execution (execute.c) */

/* A seed's inputs and launch for the program. */
interp_world *interp_world_for(util_arena *arena, const interp_program *program, uint64_t seed,
                               uint32_t subgroup_size);
/* Lets the whole launch run together, if the program could tell. */
void interp_join_groups(interp_world *world, const interp_program *program);
/* Runs until the invocation ends or has to wait. */
void interp_advance(interp_thread *thread);
/* Runs the world's whole launch. False if it stopped, with the reason in the run. */
bool interp_execute(interp_program *program, interp_run *run);

/* Inputs and outputs (stage_io.c) */

void interp_read_inputs(interp_thread *thread);
void interp_write_outputs(const interp_thread *thread, uint32_t vertex);
/* Between the cells of two threads. */
void interp_copy_outputs(const interp_program *program, interp_cell *to, const interp_cell *from);
/* `output` is that of the first vertex. */
interp_cell interp_handed_output(const interp_run *run, uint32_t vertex, const interp_leaf *output);
interp_handler interp_do_emit_vertex, interp_do_end_primitive, interp_do_set_mesh_outputs;

/* Handlers, by file */

interp_handler interp_do_integer, interp_do_integer_pair, interp_do_integer_dot, interp_do_select,
    interp_do_any_all;
interp_cell interp_integer(spv_op code, interp_cell a, interp_cell b, unsigned width);

interp_handler interp_do_add, interp_do_multiply, interp_do_float, interp_do_float_pair,
    interp_do_float_test, interp_do_relax, interp_do_forbid_specials;
interp_real interp_float_binary(spv_op code, interp_real a, interp_real b, interp_format f);
interp_cell interp_relax_cell(interp_cell cell, const interp_want *type);

interp_handler interp_do_convert, interp_do_bitcast, interp_do_pack, interp_do_unpack;

interp_handler interp_do_matrix_product, interp_do_geometry, interp_do_matrix_inverse;

interp_handler interp_do_undefine, interp_do_chain, interp_do_load_cells, interp_do_store_cells,
    interp_do_load, interp_do_store, interp_do_atomic, interp_do_array_length,
    interp_do_extract_lane, interp_do_insert_lane, interp_do_confine, interp_do_pointer_difference;
/* False, and the invocation is doubtful, if the address is open. */
bool interp_may_store(interp_thread *thread, interp_cell pointer);
void interp_store_scalar(interp_run *run, interp_address address, unsigned size, interp_cell cell);

interp_handler interp_do_sample, interp_do_image_read, interp_do_image_write, interp_do_image_query,
    interp_do_texel_pointer;
interp_group_handler interp_do_sample_quads, interp_do_quad_vote;

interp_handler interp_do_is_helper, interp_do_interpolate, interp_do_ballot_query;
interp_group_handler interp_do_derivative, interp_do_reduce, interp_do_exchange, interp_do_vote,
    interp_do_next_trip;
/* The difference across (axis 0) or down the lane's quad, of the value in a cell. */
interp_real interp_quad_difference(const interp_lanes *lanes, unsigned lane, unsigned axis,
                                   bool is_fine, const interp_real values[4], interp_format f);

/* Names (names.c) */

/* As the user would write it: the source's name, the built-in's, or the location or binding. */
const char *interp_variable_name(util_arena *arena, const ir_module *m, const ir_inst *variable);
/* Appends the path of the walk's places down to `depth`, such as ".lights[2].color". */
void interp_append_path(util_text *text, const interp_walk *walk, unsigned depth);
typedef struct interp_named {
    const ir_type *type; /* of the scalar; NULL if it is not known */
    unsigned lanes;      /* of the vector that it is part of, or 0 */
} interp_named;

/* Appends the name of the scalar at an address. `size` may be 0 for any. */
interp_named interp_append_name(util_text *text, const interp_program *program,
                                interp_address address, unsigned size);
/* Such as "set0_binding1+16". */
void interp_append_offset(util_text *text, const interp_binding *binding, interp_address address);
/* Such as "true", "-3", "0x10" or "1.5". False if the text is no value of the type. */
bool interp_parse_scalar(const char *text, const ir_type *type, uint64_t *bits);
/* `type` may be NULL. */
void interp_append_value(util_text *text, const ir_type *type, uint64_t bits, unsigned size);

#endif
