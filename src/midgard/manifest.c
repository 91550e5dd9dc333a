/* The fields of the manifest. docs/midgard.md describes them. */
#include "midgard/manifest.h"

#include "midgard/isa.h"

#define MAX_MEMORY (1 << 24)

static const char *const types[] = {"float", "int", "uint"};
static const char *const buffer_kinds[] = {"uniform", "push_constants", "constants",
                                           "system_values"};
static const char *const system_kinds[] = {"viewport_scale", "viewport_offset", "base_vertex",
                                           "base_instance",  "draw_index",      "num_workgroups",
                                           "constants",      "storage_buffer",  "image_size",
                                           "image_levels",   "image_samples"};
static const uint32_t builtins[] = {SPV_BuiltIn_Position, SPV_BuiltIn_PointSize,
                                    SPV_BuiltIn_FragCoord, SPV_BuiltIn_PointCoord,
                                    SPV_BuiltIn_FrontFacing};
static const char *const builtin_names[] = {"Position", "PointSize", "FragCoord", "PointCoord",
                                            "FrontFacing"};

static bool has_location(const void *slot)
{
    return ((const midgard_slot *)slot)->builtin == LOWER_NONE;
}

static bool is_bound_buffer(const void *entry)
{
    return ((const midgard_entry *)entry)->kind == MIDGARD_BUFFER_UNIFORM;
}

static bool is_about_binding(const void *entry)
{
    return ((const midgard_entry *)entry)->kind >= MIDGARD_STORAGE_BUFFER;
}

#define BINDING(member, condition)                                                                 \
#member, offsetof(midgard_entry, binding.member), UINT32_MAX, .is_written = (condition)

static const backend_field descriptor_fields[] = {
    {BINDING(set, NULL)}, {BINDING(binding, NULL)}, {BINDING(element, NULL)}, {0}};

static const backend_field buffer_fields[] = {
    {BACKEND_MEMBER(midgard_entry, kind), BACKEND_NAMES(buffer_kinds)},
    {BINDING(set, is_bound_buffer)},
    {BINDING(binding, is_bound_buffer)},
    {BINDING(element, is_bound_buffer)},
    {0}};

static const backend_field system_fields[] = {
    {BACKEND_MEMBER(midgard_entry, kind), BACKEND_NAMES(system_kinds)},
    {BINDING(set, is_about_binding)},
    {BINDING(binding, is_about_binding)},
    {BINDING(element, is_about_binding)},
    {0}};

static const backend_field slot_fields[] = {
    {BACKEND_MEMBER(midgard_slot, location), .most = UINT32_MAX, .is_written = has_location},
    {BACKEND_MEMBER(midgard_slot, builtin), BACKEND_NAMES(builtin_names), .values = builtins},
    {BACKEND_MEMBER(midgard_slot, mask), .most = 15},
    {BACKEND_MEMBER(midgard_slot, type), BACKEND_NAMES(types)},
    {"flat", offsetof(midgard_slot, is_flat), .most = 1},
    {0}};

static const backend_field word_fields[] = {
    {BACKEND_MEMBER(midgard_word, buffer), .most = 254},
    {BACKEND_MEMBER(midgard_word, offset), .most = MAX_MEMORY - 1},
    {0}};

#define MEMBER(name) BACKEND_MEMBER(midgard_manifest, name)

const backend_field midgard_manifest_fields[] = {
    {MEMBER(stage), BACKEND_NAMES(backend_stage_names)},
    {MEMBER(first_tag), .most = 15},
    {MEMBER(work_registers), .most = MIDGARD_WORK_REGISTERS},
    {MEMBER(scratch_bytes), .most = MAX_MEMORY},
    {MEMBER(shared_bytes), .most = MAX_MEMORY},
    {MEMBER(workgroup_size), BACKEND_LIST(uint32_t, NULL)},
    {MEMBER(discards), .most = 1},
    {MEMBER(writes_depth), .most = 1},
    {MEMBER(writes_memory), .most = 1},
    {MEMBER(needs_helpers), .most = 1},
    {MEMBER(early_fragment_tests), .most = 1},
    {MEMBER(per_sample), .most = 1},
    {MEMBER(attributes), BACKEND_LIST(midgard_slot, slot_fields)},
    {MEMBER(varyings), BACKEND_LIST(midgard_slot, slot_fields)},
    {MEMBER(targets), BACKEND_LIST(midgard_slot, slot_fields)},
    {MEMBER(uniform_words), .most = MIDGARD_UNIFORM_WORDS, BACKEND_LIST(midgard_word, word_fields),
     .has_gaps = true},
    {MEMBER(uniform_buffers), BACKEND_LIST(midgard_entry, buffer_fields)},
    {MEMBER(system_values), BACKEND_LIST(midgard_entry, system_fields)},
    {MEMBER(textures), BACKEND_LIST(midgard_entry, descriptor_fields)},
    {MEMBER(samplers), BACKEND_LIST(midgard_entry, descriptor_fields)},
    {MEMBER(images), BACKEND_LIST(midgard_entry, descriptor_fields)},
    {MEMBER(constants), BACKEND_LIST(uint32_t, NULL)},
    {0}};
