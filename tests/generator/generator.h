/* Random valid shaders, written as SPIR-V words with no help from the code under test.
 *
 * A shader always ends, stays in bounds, has no data race and never divides by zero. Its values go
 * to outputs or to the invocation's own record of a buffer, where a wrong one shows. */
#ifndef HONE_TESTS_GENERATOR_H
#define HONE_TESTS_GENERATOR_H

#include "grammar/grammar.h"
#include "support/random.h"
#include "util/bitset.h"

/* What a shader may use besides 32-bit numbers. */
enum {
    GEN_NARROW = 1 << 0, /* 8- and 16-bit integers, and halves */
    GEN_INT64 = 1 << 1,
    GEN_FLOAT64 = 1 << 2,
    GEN_CALLS_THAT_STAY = 1 << 3, /* a callee that kills, in a continue construct */
    GEN_HAZARDS = 1 << 4,         /* see hazards.c */
    GEN_EVERYTHING = (1 << 5) - 1
};

typedef UTIL_VEC(uint32_t) gen_words;

/* The same seed and features give the same words. */
gen_words gen_shader(util_arena *arena, uint64_t seed, unsigned features);

/* The rest is shared by the generator's own files. C leaves the order of arguments open, so two
 * calls that draw random numbers or write words are never arguments of one call. */

#define GEN_MAX_MEMBERS 8
#define GEN_MAX_PARAMETERS 4

typedef enum gen_kind {
    GEN_BOOL,
    GEN_INT,
    GEN_UINT,
    GEN_FLOAT,
    GEN_MATRIX,
    GEN_ARRAY,
    GEN_STRUCT,
    GEN_POINTER
} gen_kind;

typedef struct gen_type {
    uint32_t id;
    gen_kind kind;
    unsigned bits;
    unsigned count; /* of lanes, columns, elements or members; a pointer's storage class */
    const struct gen_type *members[GEN_MAX_MEMBERS]; /* only the first, but for a struct */
    bool has_layout;                                 /* so it is never a value */
} gen_type;

typedef struct gen_value {
    uint32_t id;
    const gen_type *type;
} gen_value;

/* Memory that statements may use: a variable, or its element that this invocation owns. */
typedef struct gen_place {
    uint32_t id, storage;
    const gen_type *type;
    bool is_readable, is_writable, is_record;
} gen_place;

typedef struct gen_function {
    uint32_t id, type, cost;
    const gen_type *result; /* NULL is void */
    const gen_type *parameters[GEN_MAX_PARAMETERS];
    unsigned num_parameters;
    bool kills;
} gen_function;

/* What hazards.c has declared. An id is 0 if the shader lacks the thing. */
typedef struct gen_hazards {
    bool has_fast_math;
    uint32_t fast_type, fast_flags;
    uint32_t optional_block, textures, totals, shared_view, key;
} gen_hazards;

typedef struct generator {
    util_arena *arena;
    uint64_t random;
    unsigned features;
    uint32_t model, version, bound;
    bool uses_undefined, uses_relaxed;
    unsigned float_share; /* in percent of the types that are chosen */
    gen_words notes, globals, locals, code, functions, interface;
    uint32_t glsl, void_type, invocation_id, texture;
    const gen_type *sampled_image;
    UTIL_VEC(gen_type *) types;
    UTIL_VEC(const gen_type *) favourites; /* so that values meet others of their type */
    UTIL_VEC(gen_place) places;
    UTIL_VEC(gen_value) values; /* those that dominate the current block */
    UTIL_VEC(gen_function) callees;
    gen_place checksum, results; /* where integers and floats are observed */
    gen_place output, shared, twins[2];
    gen_hazards hazards;

    gen_function function; /* being written */
    uint32_t record, slot; /* the invocation's own element of a buffer, and of shared memory */
    uint32_t label, loop_merge, loop_continue, switch_merge;
    unsigned depth, repeats; /* how deeply nested, and how often it may run */
    bool in_continue;
    bool is_converged; /* every invocation gets here together */
    bool has_left;     /* some may have returned or been killed */
    int budget;        /* of statements */
} generator;

#define GEN_LIST(...)                                                                              \
    sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), (uint32_t[])                             \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define GEN_PICK(g, array) ((array)[gen_below(g, UTIL_COUNT(array))])

static inline uint32_t gen_below(generator *g, uint32_t bound)
{
    return test_below(&g->random, bound);
}

static inline bool gen_chance(generator *g, unsigned percent)
{
    return gen_below(g, 100) < percent;
}

static inline bool gen_is_integer(const gen_type *type)
{
    return type->kind == GEN_INT || type->kind == GEN_UINT;
}

static inline bool gen_has_parts(const gen_type *type)
{
    return type->kind > GEN_FLOAT || type->count > 1;
}

static inline const gen_type *gen_part(const gen_type *type, unsigned index)
{
    return type->members[type->kind == GEN_STRUCT ? index : 0];
}

/* words.c */

void gen_write(generator *g, gen_words *section, spv_op op, size_t count, const uint32_t *operands);
/* An instruction with a new result, in the current block; GLSL.std.450 included. */
gen_value gen_emit(generator *g, spv_op op, const gen_type *type, size_t count,
                   const uint32_t *operands);
void gen_decorate(generator *g, size_t count, const uint32_t *operands);
const gen_type *gen_vector(generator *g, gen_kind kind, unsigned bits, unsigned lanes);
const gen_type *gen_matrix(generator *g, unsigned columns, unsigned rows);
const gen_type *gen_pointer(generator *g, uint32_t storage, const gen_type *pointee);
/* Always a new type. An array of no elements is a runtime array. */
gen_type *gen_array(generator *g, const gen_type *element, unsigned count);
gen_type *gen_struct(generator *g, unsigned count, const gen_type *const *members);
/* In every lane. */
uint32_t gen_integer(generator *g, const gen_type *type, uint64_t value);
uint32_t gen_float(generator *g, const gen_type *type, double value);
uint32_t gen_index(generator *g, uint32_t value);
gen_value gen_constant(generator *g, const gen_type *type);
uint32_t gen_defined_constant(generator *g, const gen_type *type);
/* Of the given kind, and of any width that the features allow. */
const gen_type *gen_any_width(generator *g, gen_kind kind, unsigned lanes);
const gen_type *gen_any_type(generator *g);

/* expressions.c */

/* An old value or a new one. */
gen_value gen_operand(generator *g, const gen_type *type, unsigned depth);
gen_value gen_expression(generator *g, const gen_type *type, unsigned depth);
/* A pointer into the place: to a part of type `wanted`, which it has, or to any part if NULL. */
gen_value gen_access(generator *g, gen_place place, const gen_type *wanted, unsigned depth);
uint32_t gen_index_below(generator *g, uint32_t bound, unsigned depth);
gen_value gen_convert(generator *g, const gen_type *type, gen_value value);

/* operations.c: of a scalar, a vector or a matrix. */

gen_value gen_operation(generator *g, const gen_type *type, unsigned depth);

/* shader.c */

void gen_bind(generator *g, uint32_t variable, uint32_t binding);
const gen_type *gen_laid_out_array(generator *g, const gen_type *element, unsigned count,
                                   uint32_t stride);
const gen_type *gen_block_of(generator *g, const gen_type *member);

/* hazards.c */

void gen_declare_hazards(generator *g);
/* The capabilities and extensions, and the execution modes, that they need. */
void gen_write_hazard_needs(generator *g, gen_words *out);
void gen_write_hazard_modes(generator *g, gen_words *out);
void gen_hazard(generator *g);

/* statements.c */

void gen_start_block(generator *g, uint32_t label);
gen_place gen_variable(generator *g, uint32_t storage, const gen_type *type, uint32_t initializer);
/* Returns false if they end in a jump. */
bool gen_statements(generator *g, unsigned count, bool may_leave);
/* Makes a wrong value visible. */
void gen_observe(generator *g, gen_value value);
void gen_return(generator *g);

#endif
