/* Decoded code, which the statistics and the simulator start from. */
#ifndef HONE_MIDGARD_VERIFY_H
#define HONE_MIDGARD_VERIFY_H

#include "midgard/isa.h"
#include "midgard/manifest.h"

typedef struct midgard_step {
    midgard_bundle bundle;
    uint32_t byte;
    uint32_t target;   /* the bundle that it may branch to; the count of bundles for the end */
    uint32_t loop_end; /* the last bundle that branches back to it; 0 if none does */
} midgard_step;

typedef struct midgard_code {
    UTIL_VEC(midgard_step) steps;
    const char *fault; /* NULL, or the first rule of the hardware that is broken */
    uint32_t fault_byte;
} midgard_code;

/* Decodes a program, and checks the rules that need no running. */
midgard_code midgard_verify(util_arena *arena, const uint8_t *bytes, size_t size,
                            const midgard_manifest *manifest);

#endif
