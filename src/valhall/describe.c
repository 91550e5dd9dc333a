/* What the manifest says before any code is made, and what is refused at that point. The limits and
 * the features are PanVK's (panvk_vX_physical_device.c). */
#include "lower/descriptors.h"
#include "valhall/select.h"

enum {
    MOST_INVOCATIONS = 1024,
    MOST_SHARED_BYTES = 32 * 1024,
    LAST_TABLE = 11, /* that an instruction can name by a constant (valhall.h in Mesa) */
    MOST_DESCRIPTORS = 1 << 24
};

void valhall_refuse(const valhall_shader *shader, const char *feature)
{
    util_fail(shader->opt->m->arena->trap, HONE_ERROR_UNSUPPORTED, "g610 lacks %s", feature);
}

void valhall_refuse_builtin(const valhall_shader *shader, uint32_t builtin, const char *role)
{
    valhall_refuse(shader, util_format(shader->opt->m->arena, "the %s %s", role,
                                       spv_enumerant_name(SPV_KIND_BuiltIn, builtin)));
}

static void describe_output(valhall_shader *shader, const lower_varying *output)
{
    valhall_manifest *m = shader->manifest;
    bool is_vertex = m->stage == LOWER_VERTEX;
    switch (output->builtin) {
    case SPV_BuiltIn_Position: break;
    case SPV_BuiltIn_PointSize: m->writes_point_size = true; break;
    case SPV_BuiltIn_FragDepth: m->writes_depth = !m->early_fragment_tests; break;
    case SPV_BuiltIn_FragStencilRefEXT: m->writes_stencil = !m->early_fragment_tests; break;
    case SPV_BuiltIn_SampleMask: m->writes_coverage = true; break;
    case LOWER_NONE:
        if (output->location >= (is_vertex ? VALHALL_LOCATIONS : VALHALL_TARGETS))
            valhall_refuse(shader, is_vertex ? "outputs past location 31" : "over 8 colours");
        if (output->blend_index && (is_vertex || output->location))
            valhall_refuse(shader, "a second source for blending, other than of the first colour");
        break;
    default: valhall_refuse_builtin(shader, output->builtin, "output");
    }
}

static void describe_interface(valhall_shader *shader)
{
    const lower_shader *source = shader->source;
    util_arena *arena = source->m->arena;
    for (uint32_t i = 0; i < source->inputs.count; i++) {
        const lower_varying *input = &source->inputs.data[i];
        if (input->location >= VALHALL_LOCATIONS)
            valhall_refuse(shader, "inputs past location 31");
        valhall_port port = {LOWER_NONE,
                             input->location,
                             input->location,
                             input->mask << input->component,
                             valhall_format_of(input->type, input->bits),
                             input->is_flat,
                             .no_perspective = input->no_perspective && !input->is_flat};
        UTIL_PUSH(arena, shader->manifest->inputs, port);
    }
    for (uint32_t i = 0; i < source->outputs.count; i++)
        describe_output(shader, &source->outputs.data[i]);
    const lower_descriptors *places = lower_lay_out_descriptors(
        source, LAST_TABLE - 1, MOST_DESCRIPTORS, 1u << LOWER_COMBINED_SAMPLER);
    if (!places)
        valhall_refuse(shader, "room for over 16,777,216 descriptors in a set");
    for (uint32_t i = 0; i < source->resources.count; i++) {
        const lower_resource *r = &source->resources.data[i];
        valhall_binding binding = {r->set,         r->binding,       r->kind, places[i].table + 1,
                                   places[i].slot, places[i].stride, r->count};
        UTIL_PUSH(arena, shader->manifest->bindings, binding);
    }
}

void valhall_describe_shader(valhall_shader *shader)
{
    const lower_shader *source = shader->source;
    const uint32_t *size = source->workgroup_size;
    shader->manifest = UTIL_NEW(source->m->arena, valhall_manifest, 1);
    *shader->manifest =
        (valhall_manifest){.stage = source->stage,
                           .workgroup_x = size[0],
                           .workgroup_y = size[1],
                           .workgroup_z = size[2],
                           .shared_bytes = source->shared_size,
                           .private_bytes = source->scratch_size,
                           .early_fragment_tests = source->early_fragment_tests,
                           .per_sample = source->per_sample,
                           .kills = source->discards,
                           .writes_memory = source->writes_memory,
                           .needs_quads = source->needs_quads,
                           .uses_subgroups = source->uses_subgroups,
                           .flushes_singles = (source->flushes & 32) != 0,
                           .flushes_halves = (source->flushes & 16) != 0,
                           .constant_data = {source->constants.data, source->constants.count, 0}};
    if (size[0] * size[1] * size[2] > MOST_INVOCATIONS)
        valhall_refuse(shader, "workgroups of over 1024 invocations");
    if (source->shared_size > MOST_SHARED_BYTES)
        valhall_refuse(shader, "workgroup memory of over 32 KiB");
    if (source->stage == LOWER_VERTEX && (source->writes_memory || source->uses_subgroups))
        valhall_refuse(shader, source->writes_memory ? "stores and atomics in vertex shaders"
                                                     : "subgroup operations in vertex shaders");
    describe_interface(shader);
}
