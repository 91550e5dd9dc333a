/* A solver's model, as a counterexample that a person can read. */
#ifndef HONE_PROVE_EXPLAIN_H
#define HONE_PROVE_EXPLAIN_H

#include "prove/encode.h"
#include "prove/solver.h"

/* Such as "32-bit integers and 16-bit floats". */
void prove_print_types(util_text *out, const prove_instance *instance);
/* Call it after PROVE_SAT. `has_choices` says that the pattern could have had other values. */
void prove_print_counterexample(util_text *out, prove_solver *solver,
                                const prove_instance *instance, bool has_choices);
/* The same for the values of the rule's nodes that prove_find_by_sampling gave. */
void prove_print_sample(util_text *out, const prove_instance *instance, const uint64_t *values);

#endif
