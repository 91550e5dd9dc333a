/* Proves rules with an SMT solver. docs/proofs.md says what a proof covers. */
#ifndef HONE_PROVE_PROVE_H
#define HONE_PROVE_PROVE_H

#include "rules/rules.h"
#include "util/text.h"

#define PROVE_DEFAULT_SECONDS 60

/* All zeros, or a NULL pointer, gives the defaults. */
typedef struct prove_options {
    const char *solver; /* a command that reads SMT-LIB on its input; NULL is z3 */
    unsigned seconds;   /* for one question */
    bool verbose;       /* a line for each proved rule, too */
    /* If not NULL, called before each rule, and with `done` equal to `total` at the end. */
    void (*progress)(void *user, uint32_t done, uint32_t total, const char *name);
    void *user;
} prove_options;

typedef struct prove_totals {
    uint32_t proved, failed;
} prove_totals;

/* Appends to `report` why each failed rule did, and last "N proved, N failed". If the solver cannot
 * be run, it springs the trap of the report's arena with a message that says how to install one. */
prove_totals prove_rules(const rules_rule *rules, uint32_t count, const prove_options *options,
                         util_text *report);

/* Steps through every choice of a type for each of the rule's slots, narrowest first. */
bool prove_first_types(const rules_rule *rule, uint8_t *types);
bool prove_next_types(const rules_rule *rule, uint8_t *types);

#endif
