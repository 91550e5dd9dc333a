/* What the grammar says of the capabilities that --trim-capabilities may remove. A set of them is
 * a mask, with the bits in the order of transform_trimmable. */
#ifndef HONE_TRANSFORM_CAPABILITIES_H
#define HONE_TRANSFORM_CAPABILITIES_H

#include "grammar/grammar.h"

/* An opcode (as SPV_KIND_OPCODE) or an enumerant, and the capabilities of which it needs one. For a
 * capability these are the ones that it declares implicitly. */
typedef struct transform_need {
    uint32_t kind, value;
    uint64_t any_of;
} transform_need;

/* An extension that a trimmable capability comes from, and one of all its capabilities. */
typedef struct transform_provision {
    const char *extension;
    uint32_t capability;
    uint32_t core_since; /* the version of SPIR-V that took it in, or 0 */
} transform_provision;

extern const uint32_t transform_trimmable[];
extern const transform_need transform_needs[]; /* by kind, then by value */
extern const transform_provision transform_provisions[];
extern const unsigned transform_num_trimmable, transform_num_needs, transform_num_provisions;

#endif
