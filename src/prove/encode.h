/* A rule, at one type for each slot, as SMT-LIB.
 *
 * Where SPIR-V leaves a result open, the pattern may be any of several things and so may the rule's
 * result. The rule is right if, whatever the result turns out to be, the pattern could have been
 * that too. So the result's choices are free constants, and the pattern's are parameters. */
#ifndef HONE_PROVE_ENCODE_H
#define HONE_PROVE_ENCODE_H

#include "rules/rules.h"
#include "util/text.h"

typedef enum prove_question {
    PROVE_APPLIES,   /* can the conditions hold? */
    PROVE_SYMMETRIC, /* as PROVE_GUESSED, knowing only the symmetries of float +, * and / */
    PROVE_GUESSED,   /* does the result differ under each of a few likely choices of the pattern? */
    PROVE_DETERMINED, /* does it differ where the pattern has no choice to make? */
    PROVE_QUANTIFIED  /* does it differ under every choice? */
} prove_question;

#define PROVE_MAX_NODES 255 /* of a rule that is spelled out lane by lane */

typedef struct prove_instance {
    const rules_rule *rule;
    uint8_t types[RULES_MAX_SLOTS];
    /* Of a rule that mixes lanes: how many each shape has, by its leader, and the lane that each
     * variable stands for where it is an index. */
    uint8_t lanes[RULES_MAX_NODES], indices[RULES_MAX_VARIABLES];
    /* Of what prove_spell_out makes of that: the lanes of the pattern's value, and the result's. */
    uint8_t num_roots, roots[2][RULES_MAX_LANES];
    /* One case of a proof by cases. */
    enum {
        PROVE_ANY_VALUE,
        PROVE_EXACTLY,
        PROVE_AT_LEAST
    } restriction;
    unsigned restricted_variable;
    uint64_t value;
    bool wants_simple_values; /* only to find a counterexample that reads well */
} prove_instance;

static inline unsigned prove_count_roots(const prove_instance *instance)
{
    return UTIL_MAX(instance->num_roots, 1);
}

static inline unsigned prove_root(const prove_instance *instance, bool of_result, unsigned lane)
{
    return instance->num_roots ? instance->roots[of_result][lane]
           : of_result         ? instance->rule->result
                               : instance->rule->pattern;
}

/* Rules that mix lanes (lanes.c). These two step through every choice of `lanes` and `indices`. */
void prove_first_lanes(prove_instance *instance);
bool prove_next_lanes(prove_instance *instance);

/* An opaque operation becomes a chain of nodes with its op and two args. */
typedef enum prove_detail {
    PROVE_ROUGHLY,   /* as below, and the rounding of a packed fraction is opaque too */
    PROVE_PRECISELY, /* geometry is opaque unless the rule is about the reals */
    PROVE_TO_SAMPLE  /* nothing is */
} prove_detail;

/* The same instance as a rule on scalars, whose nodes may have several users. A lane of a variable
 * is one of its own, with one more than the lane as its second arg. The rule is NULL if it would
 * have too many nodes. */
prove_instance prove_spell_out(util_arena *arena, const prove_instance *instance,
                               prove_detail detail);

/* A model has the values of these, floats being bits unless the rule is about the reals:
 *   xN            variable N              open_N         whether it is undefined
 *   kN            what node N of the result reads from an undefined variable
 *   nN            the value of node N     result_traps   the result divides by zero or the like
 *   shown_patternN, shown_resultN         lane N of those two */
const char *prove_encode(util_arena *arena, const prove_instance *instance,
                         prove_question question);

/* The result uses this variable more than once, so it matters that it may be undefined. */
bool prove_repeats_variable(const rules_rule *rule, unsigned variable);
bool prove_pattern_has_choices(const prove_instance *instance);
/* An operation of the rule whose meaning the prover does not know, or ARITH_NONE. */
arith_op prove_opaque_op(const prove_instance *instance);

/* What operations mean (meanings.c). In a template:
 *   %a %b %c %d   the operands             %B %C %D   those, cut or extended to the result's width
 *   %1 %2 %3      operands b, c and d at 66 bits, and %W the result's width at 66 bits
 *   %w %t         the result's width and that less one, in decimal
 *   %{n} %[n]     the number n in the type of the result, and of the first operand
 *   %F %U         conversions to the result's float type      %< %>   the range of f2i and f2u
 *   %k            the choice, which has the result's type     %x      the bits of a float operand
 *   %e            the suffix of the helpers for the result's type
 *   %s %z         the first operand, sign- or zero-extended or cut to the result's width */
typedef struct prove_meaning {
    const char *value;   /* NULL if the operation is opaque */
    const char *open;    /* where the value is not determined; NULL if it always is */
    const char *choices; /* what it then is; NULL for anything at all */
    bool traps;          /* a rule may not make this operation's open case happen */
} prove_meaning;

/* What is known of the functions, such as `root`, that an operation's value over the reals uses. */
const char *prove_real_axiom(arith_op op);

prove_meaning prove_meaning_of(arith_op op, bool on_bools, bool over_reals);
/* Defines the helpers that templates use, for one type. */
void prove_define_helpers(util_text *out, rules_type type, bool symmetric_only);
const char *prove_sort(rules_type type, bool over_reals);
double prove_float_value(unsigned bits, uint64_t value);
void prove_print_literal(util_text *out, rules_type type, bool over_reals, uint64_t bits);

#endif
