/* What the lexer, the parser, type inference and indexing share. */
#ifndef HONE_RULES_SYNTAX_H
#define HONE_RULES_SYNTAX_H

#include "rules/rules.h"
#include "util/text.h"

typedef enum rules_token_kind {
    RULES_TOKEN_END,
    RULES_TOKEN_LABEL, /* a rule's name; the colon is not part of the token's text */
    RULES_TOKEN_OPEN,
    RULES_TOKEN_CLOSE,
    RULES_TOKEN_ARROW,
    RULES_TOKEN_WORD
} rules_token_kind;

typedef struct rules_token {
    rules_token_kind kind;
    const char *start;
    int length;
} rules_token;

typedef struct rules_lexer {
    util_trap *trap;
    const char *file, *start, *end;
    const char *cursor, *previous_end; /* after `token`, and after the token before it */
    rules_token token;
} rules_lexer;

/* Reads the first token. */
rules_lexer rules_lexer_start(util_trap *trap, const char *file, const char *text, size_t size);
void rules_lexer_advance(rules_lexer *lexer);
_Noreturn void rules_syntax_error(const rules_lexer *lexer, const char *at, const char *format, ...)
    UTIL_PRINTF(3, 4);

/* A rule between parsing and inference. */
typedef struct rules_draft {
    rules_rule rule;
    rules_node nodes[RULES_MAX_NODES];
    unsigned num_nodes;
    const char *places[RULES_MAX_NODES];
    uint8_t types[RULES_MAX_NODES]; /* what the node's own text allows */
    /* For a literal written as an integer, the bits of the same number as a double. */
    uint64_t as_double[RULES_MAX_NODES];
    bool mixes_lanes;
    rules_shape shapes[RULES_MAX_NODES];
} rules_draft;

static inline bool rules_needs_uses(const rules_rule *rule, unsigned index)
{
    const rules_node *node = &rule->nodes[index];
    return ((node->flags & RULES_ONCE) && index != rule->pattern) || node->op == ARITH_USED_ONCE ||
           arith_is(node->op, ARITH_USES);
}

/* Gives the nodes their slots, the slots their types, float literals their bits, and the nodes of a
 * rule that mixes lanes their shapes. */
void rules_infer(const rules_lexer *lexer, rules_draft *draft);
/* Fills in the forms and rows of a table that has its rules. */
void rules_index(util_arena *arena, rules_table *table);

#endif
