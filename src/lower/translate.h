/* Translation from the IR into the lowered form.
 *
 * An IR value becomes a flat array of words, each one lane of a lowered value, so that extracting,
 * inserting and shuffling cost nothing. A 64-bit number or an address is two words, low first. An
 * 8-bit integer is one 32-bit word, zero-extended. An image or a sampler is a constant that names
 * its resource and then an index, and a sampled image is both. A variable pointer is the
 * words of lower_pointer_word. */
#ifndef HONE_LOWER_TRANSLATE_H
#define HONE_LOWER_TRANSLATE_H

#include "lower/build.h"

/* Of one value or one local variable. */
#define LOWER_MAX_WORDS (1u << 18)

/* Two opcodes of kernels stand for operations of our own on variable pointers. */
#define LOWER_OP_PIN                                                                               \
    OP_GenericCastToPtr /* a pointer, and the variable that it is known to be in                   \
                         */
#define LOWER_OP_BUFFER_OF OP_GenericPtrMemSemantics /* a pointer's LOWER_POINTER_VARIABLE */

typedef enum lower_pointer_word {
    LOWER_POINTER_VARIABLE, /* the ref of a buffer; 1 for all of shared memory, and 0 for null */
    LOWER_POINTER_ELEMENT,  /* in an array of descriptors */
    LOWER_POINTER_OFFSET,   /* in bytes */
    LOWER_POINTER_WORDS
} lower_pointer_word;

typedef struct lower_shape {
    uint32_t words;       /* saturates above LOWER_MAX_WORDS */
    uint32_t size, align; /* when packed */
    const char *missing;  /* the feature that its values need and the target lacks, or NULL */
    uint32_t *member_words, *member_offsets; /* where each member of a struct starts */
} lower_shape;

typedef enum lower_layout {
    LOWER_BY_WORDS, /* four bytes for each word */
    LOWER_PACKED,
    LOWER_DECORATED
} lower_layout;

/* Where a variable is kept. */
typedef enum lower_home {
    LOWER_IN_SLOTS, /* in SSA values */
    LOWER_IN_MEMORY,
    LOWER_IN_INPUTS,
    LOWER_IN_DESCRIPTORS
} lower_home;

typedef struct lower_variable {
    const ir_inst *def;
    uint8_t home, space, layout;
    bool is_placed;
    bool is_volatile, is_read_only;
    uint32_t start; /* its first slot, byte or input */
    uint32_t resource;

    /* From the survey, for Function, Private and Output variables. */
    uint32_t choices;          /* the most places that one access may pick from */
    bool varies;               /* some word may hold two different values */
    lower_src *constants;      /* each word's one value, unless it varies */
    UTIL_VEC(uint32_t) stores; /* the blocks that write it, in order */
    uint32_t next_store;
} lower_variable;

typedef struct lower_term {
    lower_src index;
    uint32_t stride, count;
    const struct lower_term *next;
} lower_term;

typedef struct lower_pointer {
    lower_variable *variable; /* NULL for a buffer address */
    ir_type *type;            /* what it points at */
    const lower_term *terms;  /* added to the offset */
    uint32_t offset, first, end;
    uint32_t matrix_stride;
    uint32_t lane_stride; /* of a column of a row-major matrix; else 0 */
    lower_src base;       /* the index of the descriptor, or the address */
    lower_src origin;     /* of a variable pointer, its LOWER_POINTER_VARIABLE; else absent */
    uint8_t layout;
    bool is_row_major, is_volatile, is_read_only, is_non_uniform;
    bool is_astray; /* a constant index is out of bounds, as it may be in code that never runs */
    const ir_inst *texel; /* the OpImageTexelPointer that this is, or NULL */
} lower_pointer;

/* Up to four words that are adjacent in memory. They are words first, first + step, ... */
typedef struct lower_leaf {
    ir_type *type; /* of a lane */
    uint32_t offset, first;
    uint8_t count, step, bits, memory_bits;
} lower_leaf;

/* A word of a variable that is kept in SSA values. */
typedef struct lower_slot {
    lower_variable *variable;
    uint8_t bits;
    uint8_t group; /* how many slots from here share a phi; 0 inside such a group */
    bool is_written;
} lower_slot;

/* How to get a value back whose words an insertion has taken over. */
typedef struct lower_undo {
    const ir_inst *successor;
    uint32_t first, count;
    const lower_src *words; /* that the insertion replaced */
} lower_undo;

typedef struct lower_value {
    lower_src *words;
    const lower_undo *undo;
    bool owns_words; /* nothing else points at them */
    lower_pointer *pointer;
    lower_variable *variable;
    lower_shape *shape; /* of a type */
} lower_value;

/* A phi whose operands are not all translated yet. */
typedef struct lower_open_phi {
    lower_inst *phi;
    const ir_inst *source; /* NULL for slots */
    uint32_t first;        /* word of the source, or slot */
} lower_open_phi;

typedef struct lower_translator {
    lower_builder *b;
    ir_module *m;
    lower_shader *shader;
    const lower_options *options;
    ir_func *func;
    lower_value *values;  /* by ref */
    lower_block **blocks; /* by the index of an IR block: the first that it became */
    const ir_inst *inst;  /* being translated */
    bool is_half;         /* it computes in 16 bits what the module has in 32 */
    bool writes_buffers, has_variable_pointers;
    uint32_t first_own_ref;                /* from which LOWER_OP_PIN and its like are ours */
    lower_variable any_buffer, any_shared; /* what a variable pointer is in, until it is pinned */
    UTIL_VEC(lower_leaf) leaves;
    UTIL_VEC(lower_variable *) variables;
    UTIL_VEC(lower_open_phi) open_phis;
    UTIL_VEC(lower_slot) slots;
    lower_variable demoted; /* a slot for whether the pixel has been; only placed if it can be */
    lower_src *state;       /* what each slot holds; shared between blocks until it is written */
    bool owns_state;
    lower_src **states; /* by block, at its end; NULL where the invocation has ended */
} lower_translator;

/* translate.c */

void lower_translate(lower_builder *b);
/* Fails with "the target lacks FEATURE". */
_Noreturn void lower_refuse(const lower_translator *t, const char *feature);
/* Refuses more bytes of local variables than the target has room for. */
void lower_check_scratch_size(const lower_translator *t, uint32_t size);
lower_src lower_open_phi_new(lower_translator *t, const ir_inst *source, uint32_t first,
                             unsigned bits, unsigned lanes);

/* switches.c */

/* The blocks that a switch needs; 0 if it has only its default. */
uint32_t lower_count_tests(const lower_translator *t, const ir_block *source);
void lower_connect_switch(lower_translator *t, const ir_block *source);
void lower_test_cases(lower_translator *t, const ir_block *source);

/* values.c */

void lower_describe_globals(lower_translator *t);
const lower_shape *lower_shape_of(const lower_translator *t, const ir_type *type);
/* How many words a value of the type has. Refuses a type that the target cannot hold. */
uint32_t lower_count_words(const lower_translator *t, const ir_type *type);
/* The width of the words of a scalar, a vector or a handle. */
unsigned lower_word_bits(const ir_type *type);
lower_src *lower_words(lower_translator *t, const ir_inst *value);
/* The words of the current instruction's result, to be filled in. */
lower_src *lower_new_result(lower_translator *t);
/* Up to four words, `step` apart. */
lower_src lower_pick(lower_builder *b, const lower_src *words, unsigned count, unsigned step);
/* An argument of the current instruction, a scalar or a vector of up to 32 bits. Floats come in 16
 * bits if the instruction is relaxed. */
lower_src lower_arg(lower_translator *t, unsigned index);
/* The same in 32 bits, whatever its width; only the low word of 64. */
lower_src lower_arg32(lower_translator *t, unsigned index, bool is_signed);
lower_src lower_value32(lower_translator *t, const ir_inst *value, bool is_signed);
lower_src lower_relax(lower_translator *t, lower_src value);
/* Writes a scalar or a vector to `words`, converted to the width of the type. */
void lower_put(lower_translator *t, lower_src *words, const ir_type *type, lower_src value);
void lower_set_result(lower_translator *t, lower_src value);
/* False if the current instruction is not one that only moves words around. */
bool lower_translate_composite(lower_translator *t);

static inline ir_inst *lower_ir_arg(const lower_translator *t, unsigned index)
{
    if (index >= t->inst->num_args)
        lower_refuse(t, "an instruction with too few operands");
    return ir_arg(t->m, t->inst, index);
}

static inline bool lower_is_address(const ir_type *type)
{
    return type->op == OP_TypePointer && type->storage == SPV_StorageClass_PhysicalStorageBuffer;
}

static inline bool lower_can_vary(const lower_translator *t, const ir_type *type)
{
    return t->has_variable_pointers && type->op == OP_TypePointer &&
           (type->storage == SPV_StorageClass_StorageBuffer ||
            type->storage == SPV_StorageClass_Workgroup);
}

/* Each of these is false if the current instruction is not of its kind. */
bool lower_translate_arithmetic(lower_translator *t);
bool lower_translate_geometry(lower_translator *t);
bool lower_translate_bits(lower_translator *t);
bool lower_translate_wide(lower_translator *t);
bool lower_translate_memory(lower_translator *t);
bool lower_translate_texture(lower_translator *t);
bool lower_translate_wave(lower_translator *t);

/* A built-in of subgroups (wave.c). */
lower_src lower_wave_builtin(lower_translator *t, uint32_t builtin);

/* wide.c: 64-bit integers, as their low and their high words. */

typedef struct lower_wide {
    lower_src low, high;
} lower_wide;

/* Any integer, extended. */
lower_wide lower_wide_value(lower_translator *t, const ir_inst *value, bool is_signed);
lower_wide lower_wide_constant(lower_builder *b, uint64_t value);
lower_wide lower_wide_select(lower_builder *b, lower_src condition, lower_wide x, lower_wide y);
/* Arithmetic of two operands. */
lower_wide lower_wide_binary(lower_translator *t, spv_op op, lower_wide x, lower_wide y);
void lower_set_wide_result(lower_translator *t, lower_wide value);
lower_wide lower_wide_add(lower_builder *b, lower_wide x, lower_wide y);
lower_wide lower_wide_multiply(lower_builder *b, lower_wide x, lower_wide y);

/* pointers.c */

const lower_pointer *lower_pointer_of(lower_translator *t, const ir_inst *value);
void lower_translate_access_chain(lower_translator *t);
/* The words of a variable or an access chain, worked out in the current block. */
lower_src *lower_pointer_words(lower_translator *t, const ir_inst *value);
void lower_translate_pin(lower_translator *t);
void lower_compare_pointers(lower_translator *t);
/* Fills t->leaves for what the pointer points at, or for a value of the type. */
void lower_find_leaves(lower_translator *t, const lower_pointer *pointer);
void lower_find_value_leaves(lower_translator *t, ir_type *type);
/* The bytes of a type with explicit layout, without any runtime array. */
uint32_t lower_decorated_size(lower_translator *t, ir_type *type);
/* Fills in an instruction's `mem`, offset and base, for what lies at `offset`. */
void lower_address(lower_translator *t, const lower_pointer *pointer, uint32_t offset,
                   lower_inst *inst);

/* memory.c */

void lower_load(lower_translator *t, const lower_pointer *pointer, lower_src *words);
void lower_store(lower_translator *t, const lower_pointer *pointer, const lower_src *words);

/* variables.c */

/* Decides where each variable lives, and runs the initializers. */
void lower_survey_variables(lower_translator *t);
lower_variable *lower_variable_of(lower_translator *t, const ir_inst *def);

/* copies.c, long_arrays.c and variable_pointers.c rewrite the module before it is translated. */

/* Replaces each local variable that only copies another. Needs ir_analyze_cfg. */
void lower_merge_copies(opt_context *opt, ir_func *func);
/* Loads long arrays by the element. If it returns true, there may be new blocks. */
bool lower_split_long_arrays(ir_module *m, ir_func *func);
/* Gives each access through a variable pointer one buffer. Needs and keeps ir_analyze_cfg. */
void lower_pin_variable_pointers(lower_translator *t);

static inline void lower_erase(ir_inst *inst)
{
    inst->op = OP_Nop;
    inst->type = NULL;
    inst->num_args = inst->num_lits = 0;
}

/* slots.c */

void lower_add_slots(lower_translator *t, lower_variable *variable);
/* Notes that this block demotes the pixel. Blocks come in order, before any is translated. */
void lower_survey_demotion(lower_translator *t, uint32_t block);
void lower_demote(lower_translator *t);
/* Whether the pixel began as a helper, or has been demoted to one. */
lower_src lower_is_helper(lower_translator *t, lower_src began_as_helper);
/* Works out what the slots hold at the start of the current block. */
void lower_enter_block(lower_translator *t);
void lower_store_slots(lower_translator *t, const lower_pointer *pointer, const lower_src *words);
/* Reads through a pointer from `source`, which holds all the words of its variable. */
void lower_load_words(lower_translator *t, const lower_pointer *pointer, const lower_src *source,
                      lower_src *words);

/* entry_point.c, resources.c and interface.c */

void lower_describe_entry_point(lower_translator *t);
void lower_add_resource(lower_translator *t, lower_variable *variable);
/* `sampling` and `at` are those of an InterpolateAt function; else LOWER_NONE and absent. */
void lower_load_input(lower_translator *t, const lower_pointer *pointer, uint32_t sampling,
                      lower_src at, lower_src *words);
void lower_add_inputs(lower_translator *t, lower_variable *variable);
void lower_write_outputs(lower_translator *t);
lower_src lower_builtin(lower_translator *t, uint32_t builtin, unsigned bits, unsigned lanes);
/* The BUILTIN itself, of which only the bits `ones` can be set. */
lower_src lower_read_builtin(lower_translator *t, uint32_t builtin, unsigned bits, unsigned lanes,
                             uint32_t ones);

/* texture.c */

lower_inst *lower_texel_atomic(lower_translator *t, const ir_inst *texel_pointer);

#endif
