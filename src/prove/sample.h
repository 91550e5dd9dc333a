/* Looks for a counterexample by trying ordinary numbers, where the solver cannot give a true one:
 * it knows too little of an operation, or runs out of time. This proves nothing. */
#ifndef HONE_PROVE_SAMPLE_H
#define HONE_PROVE_SAMPLE_H

#include "prove/encode.h"

/* If it finds one, `values` has the bits of each of the rule's nodes. */
bool prove_find_by_sampling(const prove_instance *instance, uint64_t values[PROVE_MAX_NODES]);

#endif
