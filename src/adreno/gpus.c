/* The table of GPUs. The files named are Mesa's: 25.0 for the Adreno 630, and 26.1 for the 750. */
#include "adreno/manifest.h"

/* The angles are from ir3_nir_trig.py, and the denormals from tu_device.cc. */
#define LOWERING                                                                                   \
    .scalar = true, .inputs_first = true, .derive_global_id = true, .layered_attachments = true,   \
    .has_fsign = true, .has_mul24 = true, .has_bit_reverse = true,                                 \
    .allow_descriptor_indexing = true, .angles = LOWER_RADIANS_REDUCED, .clz_of_zero = UINT32_MAX, \
    .max_shift =                                                                                   \
        {[LOWER_UNIFORM] = 4, [LOWER_PUSH] = 2, [LOWER_CONSTANT] = 4, [LOWER_BUFFER] = 2},         \
    .subgroup_size = A6XX_SUBGROUP_SIZE, .max_select_elements = 16, .max_flatten_cost = 24,        \
    .max_scratch_size = A6XX_MOST_PRIVATE_BYTES, .flushes_denormals = true,                        \
    .has_variable_pointers = true

const a6xx_gpu a630_gpu = {
    .lowering = {.target = "a630", LOWERING, .sizes_in_words = true},
    .generation = 6,
    /* ir3_delay.c */
    .alu_delay = 3,
    .other_delay = 6,
    .addend_slack = 2,
    /* ir3.c */
    .most_doubled_registers = 48,
    .waits_per_stack_entry = 1,
    .wave_worth = 0.125f,
    /* tu_device.cc, ir3_compiler.c and freedreno_devices.py. Turnip offers 256 bytes of push
     * constants; we take what fits in half of the constants. */
    .most_invocations = 1024,
    .most_fragment_components = 124,
    .compute_constants = 256,
    .most_push_bytes = UINT16_MAX,
    .descriptor_sets = 4,
    .range_words = 16,
};

const a6xx_gpu a750_gpu = {
    .lowering = {.target = "a750",
                 LOWERING,
                 /* tu_device.cc */ .has_min_lod = true,
                 .has_compute_derivatives = true,
                 .has_wide_atomics = true,
                 .has_lane_index = true},
    .generation = 7,
    /* ir3_compiler.c */
    .alu_delay = 2,
    .other_delay = 5,
    .addend_slack = 1,
    /* ir3.c; the second is from Mesa's waves for branches nested 12 and 40 deep */
    .most_doubled_registers = 12,
    .waits_per_stack_entry = 2,
    .wave_worth = 1,
    /* What Turnip reports for the device, ir3_compiler.c, and the ranges in Mesa's listings. */
    .most_invocations = 2048,
    .most_fragment_components = 128,
    .compute_constants = 512,
    .most_push_bytes = 256,
    .descriptor_sets = 7,
    .range_words = 4,
    /* freedreno_devices.py */
    .has_scalar_alu = true,
    .has_early_preamble = true,
    .has_aliases = true,
    .loads_own_constants = true,
    .has_narrow_storage = true,
    .has_buffer_offsets = true,
    .has_sad = true,
    .has_select_negation = true,
    .has_shading_rates = true,
    .has_incoherent_cache = true, /* ir3_compiler_nir.c */
    .instance_has_base = true,    /* ir3_compiler.c */
    .carries_stalls = true,       /* ir3.c */
};
