/* What differs between the Adreno GPUs. Passes and the simulator ask a row, never its name. */
#ifndef HONE_ADRENO_GPUS_H
#define HONE_ADRENO_GPUS_H

#include "lower/lower.h"

typedef struct a6xx_gpu {
    lower_options lowering; /* its `target` is the GPU's name */
    uint8_t generation;     /* of the instruction set */

    /* Slots that must lie between an ALU instruction and a reader of its result. */
    uint8_t alu_delay;
    uint8_t other_delay;  /* another unit, a0, a1 and p0, or a read at the other size */
    uint8_t addend_slack; /* a mad reads its third source this much later */

    /* Occupancy. */
    uint8_t most_doubled_registers; /* with more, a wave has 64 invocations if it may */
    uint8_t waits_per_stack_entry;  /* of the branch stack */
    float wave_worth;               /* see scalar_target; our choice, and no fact of the hardware */

    /* The driver's limits. */
    uint16_t most_invocations;
    uint8_t most_fragment_components;
    uint16_t compute_constants; /* in vec4 */
    uint16_t most_push_bytes;
    uint8_t descriptor_sets;
    uint8_t range_words; /* uniform blocks are copied to the constants in these units */

    bool has_scalar_alu; /* it computes on shared registers, and sets p0 for a whole wave */
    bool has_early_preamble;
    bool has_aliases; /* alias.tex and alias.rt */
    /* The driver sets no constant but a draw's own: the preamble fetches or makes the rest. */
    bool loads_own_constants;
    bool has_narrow_storage; /* a storage buffer then has a second descriptor, for bytes */
    bool has_buffer_offsets; /* in ldib, stib and isam.v */
    bool has_sad;
    bool has_select_negation;
    bool has_shading_rates;
    bool has_incoherent_cache; /* which ccinv must empty after a fence */
    bool instance_has_base;    /* the instance's register counts from the draw's first instance */
    bool carries_stalls; /* Mesa's statistics remember what is in flight into the next block */
} a6xx_gpu;

extern const a6xx_gpu a630_gpu, a750_gpu;

#endif
