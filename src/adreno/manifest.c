/* The fields of the manifest, and its summary in a listing. */
#include "adreno/manifest.h"

const char *const a6xx_meaning_names[A6XX_MEANING_COUNT] = {
#define X(id, name, builtin) name,
    A6XX_MEANINGS(X)
#undef X
};

const uint32_t a6xx_meaning_builtins[A6XX_MEANING_COUNT] = {
#define X(id, name, builtin) builtin,
    A6XX_MEANINGS(X)
#undef X
};

static const char *const kind_names[] = {"uniform_buffer",  "storage_buffer",   "sampled_image",
                                         "sampler",         "combined_sampler", "storage_image",
                                         "input_attachment"};

static bool has_aliases(const void *port)
{
    return ((const a6xx_port *)port)->aliased;
}

static bool flushes(const void *manifest)
{
    return ((const a6xx_manifest *)manifest)->flushed_widths;
}

static const backend_field port_fields[] = {
    {BACKEND_MEMBER(a6xx_port, meaning), BACKEND_NAMES(a6xx_meaning_names)},
    {BACKEND_MEMBER(a6xx_port, location), .most = UINT32_MAX},
    {BACKEND_MEMBER(a6xx_port, place), .most = 255},
    {BACKEND_MEMBER(a6xx_port, mask), .most = 15},
    {BACKEND_MEMBER(a6xx_port, type), BACKEND_NAMES(a6xx_type_names)},
    {BACKEND_MEMBER(a6xx_port, is_flat), .most = 1},
    {BACKEND_MEMBER(a6xx_port, aliased), .most = 15, .is_written = has_aliases},
    {0}};

static const backend_field upload_fields[] = {
    {BACKEND_MEMBER(a6xx_upload, meaning), BACKEND_NAMES(a6xx_meaning_names)},
    {BACKEND_MEMBER(a6xx_upload, first_word), .most = UINT32_MAX},
    {BACKEND_MEMBER(a6xx_upload, place), .most = A6XX_CONST_WORDS},
    {BACKEND_MEMBER(a6xx_upload, words), .most = A6XX_CONST_WORDS},
    {0}};

static const backend_field binding_fields[] = {
    {BACKEND_MEMBER(a6xx_binding, set), .most = UINT32_MAX},
    {BACKEND_MEMBER(a6xx_binding, binding), .most = UINT32_MAX},
    {BACKEND_MEMBER(a6xx_binding, kind), BACKEND_NAMES(kind_names)},
    {BACKEND_MEMBER(a6xx_binding, base), .most = 7},
    {BACKEND_MEMBER(a6xx_binding, slot), .most = UINT32_MAX},
    {BACKEND_MEMBER(a6xx_binding, stride), .most = UINT32_MAX},
    {BACKEND_MEMBER(a6xx_binding, count), .most = UINT32_MAX},
    {0}};

static const backend_field prefetch_fields[] = {
    {BACKEND_MEMBER(a6xx_prefetch, varying), .most = 255},
    {BACKEND_MEMBER(a6xx_prefetch, place), .most = 255},
    {BACKEND_MEMBER(a6xx_prefetch, mask), .most = 15},
    {BACKEND_MEMBER(a6xx_prefetch, type), BACKEND_NAMES(a6xx_type_names)},
    {BACKEND_MEMBER(a6xx_prefetch, texture_base), .most = 7},
    {BACKEND_MEMBER(a6xx_prefetch, texture), .most = UINT16_MAX},
    {BACKEND_MEMBER(a6xx_prefetch, sampler_base), .most = 7},
    {BACKEND_MEMBER(a6xx_prefetch, sampler), .most = UINT16_MAX},
    {0}};

/* clang-format off */
#define COMMON_FIELDS                                                                              \
    {BACKEND_MEMBER(a6xx_manifest, stage), BACKEND_NAMES(backend_stage_names)},                    \
    {BACKEND_MEMBER(a6xx_manifest, registers), .most = 48},                                        \
    {BACKEND_MEMBER(a6xx_manifest, constlen), .most = 512},                                        \
    {BACKEND_MEMBER(a6xx_manifest, branch_stack), .most = UINT32_MAX},                             \
    {BACKEND_MEMBER(a6xx_manifest, wave_size), .most = 128},                                       \
    {BACKEND_MEMBER(a6xx_manifest, workgroup_x), .most = 1024},                                    \
    {BACKEND_MEMBER(a6xx_manifest, workgroup_y), .most = 1024},                                    \
    {BACKEND_MEMBER(a6xx_manifest, workgroup_z), .most = 1024},                                    \
    {BACKEND_MEMBER(a6xx_manifest, shared_bytes), .most = 1 << 20},                                \
    {BACKEND_MEMBER(a6xx_manifest, private_bytes), .most = 1 << 24},                               \
    {BACKEND_MEMBER(a6xx_manifest, early_fragment_tests), .most = 1},                              \
    {BACKEND_MEMBER(a6xx_manifest, per_sample), .most = 1},                                        \
    {BACKEND_MEMBER(a6xx_manifest, kills), .most = 1},                                             \
    {BACKEND_MEMBER(a6xx_manifest, writes_memory), .most = 1},                                     \
    {BACKEND_MEMBER(a6xx_manifest, needs_quads), .most = 1},                                       \
    {BACKEND_MEMBER(a6xx_manifest, uses_subgroups), .most = 1},                                    \
    {BACKEND_MEMBER(a6xx_manifest, flushed_widths), .most = 48, .is_written = flushes},            \
    {BACKEND_MEMBER(a6xx_manifest, inputs), BACKEND_LIST(a6xx_port, port_fields)},                 \
    {BACKEND_MEMBER(a6xx_manifest, varyings), BACKEND_LIST(a6xx_port, port_fields)},               \
    {BACKEND_MEMBER(a6xx_manifest, outputs), BACKEND_LIST(a6xx_port, port_fields)},                \
    {BACKEND_MEMBER(a6xx_manifest, uploads), BACKEND_LIST(a6xx_upload, upload_fields)},            \
    {BACKEND_MEMBER(a6xx_manifest, bindings), BACKEND_LIST(a6xx_binding, binding_fields)},         \
    {BACKEND_MEMBER(a6xx_manifest, prefetches), BACKEND_LIST(a6xx_prefetch, prefetch_fields)},     \
    {BACKEND_MEMBER(a6xx_manifest, constant_data), BACKEND_LIST(uint32_t, NULL)}
/* clang-format on */

const backend_field a630_manifest_fields[] = {
    COMMON_FIELDS,
    {BACKEND_MEMBER(a6xx_manifest, immediates_place), .most = A6XX_CONST_WORDS},
    {BACKEND_MEMBER(a6xx_manifest, immediates), BACKEND_LIST(uint32_t, NULL)},
    {0}};

const backend_field a750_manifest_fields[] = {
    COMMON_FIELDS,
    {BACKEND_MEMBER(a6xx_manifest, early_preamble), .most = 1},
    {BACKEND_MEMBER(a6xx_manifest, square_quads), .most = 1},
    {BACKEND_MEMBER(a6xx_manifest, push_words), .most = 64},
    {BACKEND_MEMBER(a6xx_manifest, constant_data_slot), .most = 255},
    {BACKEND_MEMBER(a6xx_manifest, parameters_slot), .most = 255},
    {BACKEND_MEMBER(a6xx_manifest, parameters), BACKEND_LIST(a6xx_upload, upload_fields)},
    {0}};

static void put_lanes(util_text *text, const char *role, uint32_t place, uint32_t mask,
                      uint32_t type)
{
    util_text_printf(text, "; %-9s", role);
    for (uint32_t lane = 0; lane < 4; lane++) {
        if (mask >> lane & 1)
            util_text_printf(text, "%sr%u.%c ", a6xx_type_is_half(type) ? "h" : "",
                             (place + lane) / 4, "xyzw"[(place + lane) % 4]);
    }
}

static void describe_ports(const a6xx_ports *ports, const char *role, util_text *text)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        const a6xx_port *port = &ports->data[i];
        if (role)
            put_lanes(text, role, port->place, port->mask, port->type);
        else
            util_text_printf(text, "; varying  %u ", port->place);
        util_text_printf(text, "= %s", a6xx_meaning_names[port->meaning]);
        if (port->location || port->meaning <= A6XX_MEANS_SECOND_SOURCE)
            util_text_printf(text, " %u", port->location);
        util_text_printf(text, "\n");
    }
}

void a6xx_describe(const a6xx_manifest *manifest, util_text *text)
{
    describe_ports(&manifest->inputs, "input", text);
    describe_ports(&manifest->varyings, NULL, text);
    for (uint32_t i = 0; i < manifest->prefetches.count; i++) {
        const a6xx_prefetch *p = &manifest->prefetches.data[i];
        put_lanes(text, "prefetch", p->place, p->mask, p->type);
        util_text_printf(text, "= t#%u at varying %u\n", p->texture, p->varying);
    }
    describe_ports(&manifest->outputs, "output", text);
    for (uint32_t i = 0; i < manifest->uploads.count; i++) {
        const a6xx_upload *upload = &manifest->uploads.data[i];
        util_text_printf(text, "; constant c%u.%c = %s\n", upload->place / 4,
                         "xyzw"[upload->place % 4], a6xx_meaning_names[upload->meaning]);
    }
    for (uint32_t i = 0; i < manifest->parameters.count; i++) {
        const a6xx_upload *parameter = &manifest->parameters.data[i];
        util_text_printf(text, "; parameter %u = %s\n", parameter->place,
                         a6xx_meaning_names[parameter->meaning]);
    }
    for (uint32_t i = 0; i < manifest->immediates.count; i++) {
        uint32_t place = manifest->immediates_place + i, bits = manifest->immediates.data[i];
        util_text_printf(text, "; constant c%u.%c = 0x%08x (%g)\n", place / 4, "xyzw"[place % 4],
                         bits, (double)util_float_of(bits));
    }
}
