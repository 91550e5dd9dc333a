/* The fields of the manifest, and its summary in a listing. */
#include "valhall/manifest.h"

#include "util/half.h"

/* clang-format off */
static const char *const meaning_names[] = {
#define X(id, name) name,
    VALHALL_MEANINGS(X)
#undef X
};
static const char *const kind_names[] = {"uniform_buffer", "storage_buffer", "sampled_image",
    "sampler", "combined_sampler", "storage_image", "input_attachment"};
static const char *const format_names[] = {"auto", "f32", "f16", "s32", "s16", "u32", "u16"};
static const uint32_t formats[] = {VALHALL_AUTO, VALHALL_F32, VALHALL_F16, VALHALL_S32, VALHALL_S16,
    VALHALL_U32, VALHALL_U16};
static const char *const builtin_names[] = {"clip_distance", "cull_distance"};
static const uint32_t builtins[] = {SPV_BuiltIn_ClipDistance, SPV_BuiltIn_CullDistance};

#define PORT(member, limit) {BACKEND_MEMBER(valhall_port, member), .most = (limit)}
static const backend_field port_fields[] = {
    {BACKEND_MEMBER(valhall_port, builtin), BACKEND_NAMES(builtin_names), .values = builtins},
    PORT(location, 63), PORT(place, 4095), PORT(mask, 15),
    {BACKEND_MEMBER(valhall_port, format), BACKEND_NAMES(format_names), .values = formats},
    PORT(is_flat, 1), PORT(no_perspective, 1), PORT(is_second_source, 1), {0}};

static const backend_field uniform_fields[] = {
    {BACKEND_MEMBER(valhall_uniform, meaning), BACKEND_NAMES(meaning_names)},
    {BACKEND_MEMBER(valhall_uniform, value), .most = UINT32_MAX},
    {BACKEND_MEMBER(valhall_uniform, handle), .most = UINT32_MAX}, {0}};

#define BINDING(member, limit) {BACKEND_MEMBER(valhall_binding, member), .most = (limit)}
static const backend_field binding_fields[] = {
    BINDING(set, UINT32_MAX), BINDING(binding, UINT32_MAX),
    {BACKEND_MEMBER(valhall_binding, kind), BACKEND_NAMES(kind_names)},
    BINDING(table, 63), BINDING(index, 0xffffff), BINDING(stride, 0xffffff),
    BINDING(count, UINT32_MAX), {0}};

static bool flushes(const void *manifest)
{
    return ((const valhall_manifest *)manifest)->flushes_singles;
}

#define RARE(member, test) {BACKEND_MEMBER(valhall_manifest, member), .most = 1, .is_written = (test)}
#define NUMBER(member, limit) {BACKEND_MEMBER(valhall_manifest, member), .most = (limit)}
const backend_field valhall_manifest_fields[] = {
    {BACKEND_MEMBER(valhall_manifest, stage), BACKEND_NAMES(backend_stage_names)},
    NUMBER(registers, VALHALL_REGISTERS), NUMBER(varying_registers, VALHALL_REGISTERS),
    NUMBER(preloads, UINT16_MAX), NUMBER(varying_preloads, UINT16_MAX),
    NUMBER(workgroup_x, 1024), NUMBER(workgroup_y, 1024), NUMBER(workgroup_z, 1024),
    NUMBER(shared_bytes, 1 << 20), NUMBER(private_bytes, 1 << 24), NUMBER(varying_bytes, 4096),
    NUMBER(early_fragment_tests, 1), NUMBER(per_sample, 1), NUMBER(kills, 1),
    NUMBER(writes_memory, 1), NUMBER(needs_quads, 1), NUMBER(uses_subgroups, 1),
    NUMBER(writes_point_size, 1), NUMBER(writes_layer, 1), NUMBER(writes_depth, 1),
    NUMBER(writes_stencil, 1), NUMBER(writes_coverage, 1), NUMBER(multiview, 1),
    RARE(flushes_singles, flushes), RARE(flushes_halves, flushes),
    {BACKEND_MEMBER(valhall_manifest, inputs), BACKEND_LIST(valhall_port, port_fields)},
    {BACKEND_MEMBER(valhall_manifest, outputs), BACKEND_LIST(valhall_port, port_fields)},
    {BACKEND_MEMBER(valhall_manifest, uniforms), BACKEND_LIST(valhall_uniform, uniform_fields),
     .most = VALHALL_UNIFORMS},
    {BACKEND_MEMBER(valhall_manifest, bindings), BACKEND_LIST(valhall_binding, binding_fields)},
    {BACKEND_MEMBER(valhall_manifest, constant_data), BACKEND_LIST(uint32_t, NULL)}, {0}};
/* clang-format on */

static void describe_ports(const valhall_ports *ports, const char *role, util_text *text)
{
    for (uint32_t n = 0; n < ports->count; n++) {
        const valhall_port *port = &ports->data[n];
        const char *name = port->is_second_source ? "second source" : "location";
        for (size_t i = 0; i < UTIL_COUNT(builtins); i++)
            name = builtins[i] == port->builtin ? builtin_names[i] : name;
        util_text_printf(text, "; %s %u = %s %u\n", role, port->place, name, port->location);
    }
}

void valhall_describe(const valhall_manifest *manifest, util_text *text)
{
    describe_ports(&manifest->inputs, "input", text);
    describe_ports(&manifest->outputs, "output", text);
    for (uint32_t i = 0; i < manifest->uniforms.count; i++) {
        const valhall_uniform *u = &manifest->uniforms.data[i];
        if (u->meaning == VALHALL_MEANS_IMMEDIATE)
            util_text_printf(text, "; u%u = 0x%08x (%g)\n", i, u->value,
                             (double)util_float_of(u->value));
        else if (u->meaning == VALHALL_MEANS_BLOCK)
            util_text_printf(text, "; u%u = block 0x%x, byte %u\n", i, u->handle, u->value);
        else if (u->meaning != VALHALL_MEANS_NOTHING)
            util_text_printf(text, "; u%u = %s %u\n", i, meaning_names[u->meaning], u->value);
    }
}
