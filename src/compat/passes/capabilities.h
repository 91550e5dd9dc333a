/* What the grammar says of the capabilities that --trim-capabilities may remove. A set of them is
 * a mask, with the bits in the order of compat_trimmable. */
#ifndef HONE_COMPAT_PASSES_CAPABILITIES_H
#define HONE_COMPAT_PASSES_CAPABILITIES_H

#include "grammar/grammar.h"

/* An opcode (as SPV_KIND_OPCODE) or an enumerant, and the capabilities of which it needs one. For a
 * capability these are the ones that it declares implicitly. */
typedef struct compat_need {
    uint32_t kind, value;
    uint64_t any_of;
} compat_need;

/* An extension that a trimmable capability comes from, and one of all its capabilities. */
typedef struct compat_provision {
    const char *extension;
    uint32_t capability;
    uint32_t core_since; /* the version of SPIR-V that took it in, or 0 */
} compat_provision;

extern const uint32_t compat_trimmable[];
extern const compat_need compat_needs[]; /* by kind, then by value */
extern const compat_provision compat_provisions[];
extern const unsigned compat_num_trimmable, compat_num_needs, compat_num_provisions;

#endif
