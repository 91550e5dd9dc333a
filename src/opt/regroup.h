/* The parts of the pass that regroups float arithmetic.
 *
 * A tree is an instruction with the operands that only it uses. It is read into forms, which know
 * what they cost on a GPU with a multiply-add and free negation. A cheaper form is searched for
 * with the identities of rules/regroup.rules alone, and written behind the tree's root. */
#ifndef HONE_OPT_REGROUP_H
#define HONE_OPT_REGROUP_H

#include "opt/numbering.h"

#define REGROUP_MAX_LANES 4
#define REGROUP_MAX_TREE 32 /* instructions, which bounds every recursion over forms */

/* An instruction's `mark`. */
enum {
    REGROUP_RANK = 3,          /* a regroup_rank; 0 until it is asked for */
    REGROUP_KEPT = 1 << 2,     /* its exact rounding may matter */
    REGROUP_OPEN = 1 << 3,     /* it may be regrouped */
    REGROUP_INNER = 1 << 4,    /* it is a part of its user's tree */
    REGROUP_SCALED = 1 << 5,   /* a vector times a scalar, which each user reads as those two */
    REGROUP_CLOSED = 1 << 6,   /* it stays as it is, but what feeds it need not */
    REGROUP_EXTREME = 1 << 7,  /* a product that may be near an end of the range of floats */
    REGROUP_SIZE_SHIFT = 8,    /* a byte each: the instructions of its tree, */
    REGROUP_TAKERS_SHIFT = 16, /* the users that can take a scalar factor off it, */
    REGROUP_TAKING_SHIFT = 24  /* and the operations that this costs them */
};

typedef enum regroup_rank {
    RANK_CONSTANT = 1,
    RANK_UNIFORM,
    RANK_VARYING
} regroup_rank;

typedef enum regroup_kind {
    FORM_LEAF,
    FORM_CONSTANT,
    FORM_NEGATION,
    FORM_RECIPROCAL,
    FORM_INVERSE_LENGTH,
    FORM_SUM,
    FORM_PRODUCT,
    FORM_MIX,
    FORM_OPERATION /* on whole vectors and matrices */
} regroup_kind;

/* In twelfths of a scalar operation, so that the users of a value can share its cost. */
#define REGROUP_UNIT 12

typedef struct regroup_cost {
    int all;
    int varying; /* what is left where a driver does uniform arithmetic once a draw */
} regroup_cost;

typedef struct regroup_form regroup_form;

struct regroup_form {
    uint8_t kind, rank;
    uint8_t lanes;     /* 1 if all are equal; 0 for a matrix */
    bool takes_addend; /* it starts with a multiplication, which could be a multiply-add */
    bool is_rounded;   /* it already has an error in the last place of its largest term */
    bool is_whole;     /* it was rounded to a whole number, so a multiple may be exact */
    uint8_t depth;     /* of scalar operations that wait for one another; lanes fill the wait */
    uint16_t op;       /* of an operation */
    regroup_cost cost;
    regroup_form *a, *b;
    ir_inst *value; /* that holds it, if any. It may repeat the form's one lane. */
    union {
        uint64_t name;                    /* of a leaf: equal for equal values */
        uint32_t bits[REGROUP_MAX_LANES]; /* of a constant, in every lane */
        regroup_form *weight;             /* of a mix */
        ir_type *types[2];                /* of an operation's result and first operand */
    };
};

typedef struct regrouper {
    opt_builder builder; /* for numbering what is written */
    ir_module *m;
    ir_inst *root, *cursor; /* new instructions follow the cursor */
    bool has_fma;           /* the tree has one, so its new form may */
    bool has_failed;        /* a list or a constant overflowed, so the tree stays */
} regrouper;

typedef UTIL_VEC(ir_inst *) regroup_list;

/* regroup_idioms.c */
typedef enum regroup_idiom {
    IDIOM_NONE,
    IDIOM_NUDGES, /* adds a tiny constant, which an earlier sum would lose */
    IDIOM_ROUNDS, /* adds a large constant, or recovers the error of a product */
    IDIOM_SPLITS  /* cuts a float in two, for arithmetic of twice the precision */
} regroup_idiom;

/* For an addition, a subtraction or an Fma. */
regroup_idiom regroup_idiom_of_sum(const ir_module *m, const ir_inst *sum);
/* Whether the operand is extreme, or the instruction divides by a vector's largest lane. */
bool regroup_keeps_in_range(const ir_module *m, const ir_inst *inst, const ir_inst *operand);
/* The dot product behind limits, signs and squares, or NULL. */
ir_inst *regroup_cosine_in(const ir_module *m, ir_inst *value);
/* The value behind signs and moves of lanes, by its first part. */
const ir_inst *regroup_source(const ir_module *m, const ir_inst *value);
bool regroup_is_whole(const ir_module *m, const ir_inst *value);

/* regroup_guards.c: resets every mark, and lists in order the instructions that it marks open. */
regroup_list regroup_find_open(ir_module *m);

/* regroup_forms.c */
regroup_form *regroup_leaf(regrouper *r, ir_inst *value);
regroup_form *regroup_one(regrouper *r);
regroup_form *regroup_negation(regrouper *r, regroup_form *a);
regroup_form *regroup_reciprocal(regrouper *r, regroup_form *a);
regroup_form *regroup_inverse_length(regrouper *r, regroup_form *a);
regroup_form *regroup_sum(regrouper *r, regroup_form *a, regroup_form *b);
regroup_form *regroup_product(regrouper *r, regroup_form *a, regroup_form *b);
regroup_form *regroup_mix(regrouper *r, regroup_form *a, regroup_form *b, regroup_form *weight);
regroup_form *regroup_operation(regrouper *r, spv_op op, ir_type *type, ir_type *first_type,
                                regroup_form *a, regroup_form *b);
bool regroup_is_one(const regroup_form *form);
bool regroup_is_power_of_two(const regroup_form *form);
/* Whether the value is a vector that repeats one scalar. */
bool regroup_is_splat(const ir_inst *value);

/* regroup_search.c: the cheapest form that it finds, which may be the given one. */
regroup_form *regroup_search(regrouper *r, regroup_form *form);

/* regroup_write.c: a value of this many lanes. */
ir_inst *regroup_write(regrouper *r, regroup_form *form, unsigned lanes);

#endif
