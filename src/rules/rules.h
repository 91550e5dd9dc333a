/* Rewrite rules, in the one form that the matcher and the prover both read. docs/rules.md describes
 * their text. */
#ifndef HONE_RULES_RULES_H
#define HONE_RULES_RULES_H

#include "arith/ops.h"

#define RULES_MAX_NODES 64
#define RULES_MAX_VARIABLES 8
#define RULES_MAX_SLOTS 12
#define RULES_MAX_RULES 4096
#define RULES_MAX_LANES 4 /* in a rule that mixes lanes */

/* The type of a lane. A set of types has a bit for each. */
typedef enum rules_type {
    RULES_BOOL,
    RULES_INT8,
    RULES_INT16,
    RULES_INT32,
    RULES_INT64,
    RULES_FLOAT16,
    RULES_FLOAT32,
    RULES_FLOAT64,
    RULES_TYPE_COUNT
} rules_type;

enum {
    RULES_BOOLS = 1 << RULES_BOOL,
    RULES_INTS = 0xf << RULES_INT8,
    RULES_FLOATS = 7 << RULES_FLOAT16,
    RULES_LOWERED_TYPES = RULES_BOOLS | 3 << RULES_INT16 | 3 << RULES_FLOAT16
};

static inline bool rules_is_float(rules_type type)
{
    return type >= RULES_FLOAT16;
}

static inline unsigned rules_type_bits(rules_type type)
{
    return type == RULES_BOOL ? 1 : 4u << (rules_is_float(type) ? type - 3 : type);
}

/* The float as wide as an integer, or the integer as wide as a float. */
static inline rules_type rules_twin_type(rules_type type)
{
    return rules_is_float(type) ? type - 3 : type + 3;
}

/* What `needs` asks of every float instruction that a rule matches. */
enum {
    RULES_NNAN = 1 << 0,
    RULES_NINF = 1 << 1,
    RULES_NSZ = 1 << 2,
    RULES_RECIP = 1 << 3,
    RULES_CONTRACT = 1 << 4,
    RULES_REASSOC = 1 << 5,
    RULES_TRANSFORM = 1 << 6,
    /* Any of these makes a rule one about the reals. */
    RULES_REAL = RULES_RECIP | RULES_CONTRACT | RULES_REASSOC | RULES_TRANSFORM
};

enum {
    RULES_ONCE = 1 << 0,        /* matches only an instruction that has a single use */
    RULES_CONSTANT = 1 << 1,    /* has a known value when the rule is applied */
    RULES_TOP_ALIGNED = 1 << 2, /* the literal is the high bits of `value`, as for int_min */
    RULES_REQUIRED = 1 << 3,    /* one of the conditions, which must all hold */
};

typedef struct rules_node {
    uint8_t op;   /* arith_op */
    uint8_t slot; /* nodes that share a slot have the same type */
    uint8_t flags;
    uint8_t args[ARITH_MAX_OPERANDS]; /* earlier nodes; a variable has its number in the first */
    uint16_t half;                    /* a float literal, at its narrower widths */
    uint32_t single;
    /* Of a literal; where `text` names a variable or an option; the picks of a shuffle. */
    uint64_t value;
} rules_node;

/* A swizzle or a shuffle has four bits for each lane that it picks. */
enum {
    RULES_PICK_LANE = 3,
    RULES_PICK_SECOND = 4, /* from the second operand */
    RULES_PICK_PRESENT = 8
};

static inline unsigned rules_pick(const rules_node *node, unsigned lane)
{
    return node->value >> 4 * lane & 0xf;
}

/* Of a node in a rule that mixes lanes. */
typedef struct rules_shape {
    uint8_t leader; /* the first node that must have as many lanes */
    uint8_t lanes;  /* bit n is set if it may have n */
} rules_shape;

typedef struct rules_rule {
    const char *name;
    const char *text; /* on one line, without the name or comments */
    /* Three trees, one after the other, each with its root last. */
    const rules_node *nodes;
    const rules_shape *shapes;          /* by node; NULL if the rule works lane by lane */
    uint8_t pattern, result, condition; /* the roots; no condition is the same as `result` */
    uint8_t needs;
    uint8_t examined; /* a bit for each operand of the pattern's root whose facts it asks for */
    bool is_late;     /* it needs counts of uses, float permissions or facts */
    bool is_lowered;  /* it applies to the lowered form alone */
    bool is_identity; /* it is proved, and never matched */
    uint8_t num_slots;
    uint8_t types[RULES_MAX_SLOTS]; /* the set that each slot allows */
    uint8_t twins[RULES_MAX_SLOTS]; /* the slot that a bitcast ties to the same width, or itself */
} rules_rule;

/* Of a node of the result: whether it is built, and not worked out or bound by the pattern. */
static inline bool rules_is_instruction(const rules_node *node)
{
    return node->op < ARITH_VARIABLE && !(node->flags & RULES_CONSTANT);
}

static inline uint64_t rules_literal(const rules_node *node, rules_type type)
{
    unsigned bits = rules_type_bits(type);
    if (type == RULES_FLOAT32 || type == RULES_FLOAT16)
        return type == RULES_FLOAT32 ? node->single : node->half;
    return node->flags & RULES_TOP_ALIGNED ? node->value >> (64 - bits)
                                           : node->value & util_mask(bits);
}

/* The name of a variable or an option, which is not terminated. */
static inline const char *rules_node_name(const rules_rule *rule, const rules_node *node,
                                          int *length)
{
    *length = (int)strcspn(rule->text + node->value, node->op == ARITH_OPTION ? " ()@" : " ()@.");
    return rule->text + node->value;
}

/* Dispatch. A form is a rule with one order of its root's operands. The forms of a root are a run,
 * and a row is a bit set over all forms: so a few loads rule out all but the likely ones. */

/* What an operand is: the arith_op that makes it, or one of these. */
enum {
    RULES_CLASS_ZERO = ARITH_FIRST_FUNCTION,
    RULES_CLASS_ONE,
    RULES_CLASS_MINUS_ONE,
    RULES_CLASS_CONSTANT,
    RULES_CLASS_ANY, /* its row has the forms that take any operand */
    RULES_CLASS_COUNT
};

#define RULES_INDEXED_OPERANDS 3
#define RULES_ROW(operand, class) ((operand)*RULES_CLASS_COUNT + (class))

enum {
    /* The forms that need... */
    RULES_ROW_SAME = RULES_ROW(RULES_INDEXED_OPERANDS, 0), /* equal first and second operands */
    RULES_ROW_LATE,   /* counts of uses, float permissions or facts */
    RULES_ROW_ONCE,   /* uses, bounds on floats or vectors: the lowered form has none of them */
    RULES_ROW_OPTION, /* a target option */
    /* The forms whose last operand may be a bool; then an integer; then a float. */
    RULES_ROW_KIND,
    RULES_ROW_COUNT = RULES_ROW_KIND + 3
};

static inline unsigned rules_constant_class(rules_type type, uint64_t value)
{
    unsigned bits = rules_type_bits(type);
    /* Or every float constant would be tried against the rules for -0. */
    if (value == 0 || (rules_is_float(type) && value == arith_sign_bit(bits)))
        return RULES_CLASS_ZERO;
    uint64_t one = rules_is_float(type) ? arith_float_one(bits) : 1;
    if (value == (rules_is_float(type) ? one | arith_sign_bit(bits) : util_mask(bits)))
        return RULES_CLASS_MINUS_ONE;
    return value == one ? RULES_CLASS_ONE : RULES_CLASS_CONSTANT;
}

typedef struct rules_table {
    const rules_rule *rules;
    uint32_t num_rules;
    uint32_t row_words;
    const uint16_t *forms; /* twice the rule's index, plus 1 if the root's operands are swapped */
    const uint64_t *rows;  /* by word, then by row */
    uint16_t first_form[ARITH_FIRST_FUNCTION + 1]; /* by root */
    /* By root: from here on, its forms are those of rules for the lowered form alone. */
    uint16_t first_lowered_form[ARITH_FIRST_FUNCTION];
    bool has_vector_roots; /* such rules have no forms, and are tried one by one */
    bool asks_about_uses;
} rules_table;

extern const rules_table rules_builtin;

/* A new table in the arena, with the rules of `base`, if any, and then those of the text. An error
 * springs the arena's trap, with the file, line and column, the line's text and a caret. */
const rules_table *rules_parse(util_arena *arena, const rules_table *base, const char *file,
                               const char *text, size_t size);

/* The rules in force (set.c). NULL stands for the built-in rules as they are. Rules are numbered
 * from 0: the built-in ones, then the user's. A call that fails changes nothing. */

typedef struct rules_set rules_set;

struct rules_set {
    const rules_table *user;     /* or NULL */
    UTIL_VEC(uint64_t) disabled; /* a bit set, which may be shorter than the rules */
    UTIL_VEC(const char *) options;
};

void rules_add(util_arena *arena, rules_set **set, const char *file, const char *text, size_t size);
/* Also disables the rules named NAME.VARIANT. False if there is none of either. */
bool rules_disable(util_arena *arena, rules_set **set, const char *name);
/* False if no rule asks about the option. */
bool rules_add_option(util_arena *arena, rules_set **set, const char *name);
bool rules_has_option(const rules_set *set, const char *name, size_t length);
uint32_t rules_count(const rules_set *set);
const rules_rule *rules_at(const rules_set *set, uint32_t index);

static inline bool rules_have_vector_roots(const rules_set *set)
{
    return rules_builtin.has_vector_roots || (set && set->user && set->user->has_vector_roots);
}

static inline bool rules_ask_about_uses(const rules_set *set)
{
    return rules_builtin.asks_about_uses || (set && set->user && set->user->asks_about_uses);
}

static inline bool rules_is_disabled(const rules_set *set, uint32_t index)
{
    return set && index / 64 < set->disabled.count && util_bit_test(set->disabled.data, index);
}

#endif
