/* The manifest as JSON, both ways from one table of fields. */
#include "adreno/manifest.h"

#include <jansson.h>

#define FORMAT_VERSION 1

const char *const a6xx_stage_names[3] = {"vert", "frag", "comp"};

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

/* A number up to `most`, written as one of `names` if there are any, or as a bool if `most` is 1.
 * A list of fields ends with an empty one. */
typedef struct field {
    const char *key;
    size_t offset;
    uint32_t most;
    const char *const *names;
} field;

#define NUMBER(record, member, most)                                                               \
    {                                                                                              \
#member, offsetof(record, member), most, NULL                                              \
    }
#define NAMED(record, member, names)                                                               \
    {                                                                                              \
#member, offsetof(record, member), UTIL_COUNT(names) - 1, names                            \
    }

static const field port_fields[] = {NAMED(a6xx_port, meaning, a6xx_meaning_names),
                                    NUMBER(a6xx_port, location, UINT32_MAX),
                                    NUMBER(a6xx_port, place, 255),
                                    NUMBER(a6xx_port, mask, 15),
                                    NAMED(a6xx_port, type, a6xx_type_names),
                                    NUMBER(a6xx_port, is_flat, 1),
                                    {0}};

static const field upload_fields[] = {NAMED(a6xx_upload, meaning, a6xx_meaning_names),
                                      NUMBER(a6xx_upload, first_word, UINT32_MAX),
                                      NUMBER(a6xx_upload, place, A6XX_CONST_WORDS),
                                      NUMBER(a6xx_upload, words, A6XX_CONST_WORDS),
                                      {0}};

static const field binding_fields[] = {
    NUMBER(a6xx_binding, set, UINT32_MAX),   NUMBER(a6xx_binding, binding, UINT32_MAX),
    NAMED(a6xx_binding, kind, kind_names),   NUMBER(a6xx_binding, base, 7),
    NUMBER(a6xx_binding, slot, UINT32_MAX),  NUMBER(a6xx_binding, stride, UINT32_MAX),
    NUMBER(a6xx_binding, count, UINT32_MAX), {0}};

static const field prefetch_fields[] = {NUMBER(a6xx_prefetch, varying, 255),
                                        NUMBER(a6xx_prefetch, place, 255),
                                        NUMBER(a6xx_prefetch, mask, 15),
                                        NAMED(a6xx_prefetch, type, a6xx_type_names),
                                        NUMBER(a6xx_prefetch, texture_base, 7),
                                        NUMBER(a6xx_prefetch, texture, UINT16_MAX),
                                        NUMBER(a6xx_prefetch, sampler_base, 7),
                                        NUMBER(a6xx_prefetch, sampler, UINT16_MAX),
                                        {0}};

static const field shader_fields[] = {NAMED(a6xx_manifest, stage, a6xx_stage_names),
                                      NUMBER(a6xx_manifest, registers, 48),
                                      NUMBER(a6xx_manifest, constlen, 512),
                                      NUMBER(a6xx_manifest, branch_stack, UINT32_MAX),
                                      NUMBER(a6xx_manifest, wave_size, 128),
                                      NUMBER(a6xx_manifest, workgroup_x, 1024),
                                      NUMBER(a6xx_manifest, workgroup_y, 1024),
                                      NUMBER(a6xx_manifest, workgroup_z, 1024),
                                      NUMBER(a6xx_manifest, shared_bytes, 1 << 20),
                                      NUMBER(a6xx_manifest, private_bytes, 1 << 24),
                                      NUMBER(a6xx_manifest, early_fragment_tests, 1),
                                      NUMBER(a6xx_manifest, per_sample, 1),
                                      NUMBER(a6xx_manifest, kills, 1),
                                      NUMBER(a6xx_manifest, writes_memory, 1),
                                      NUMBER(a6xx_manifest, needs_quads, 1),
                                      NUMBER(a6xx_manifest, uses_subgroups, 1),
                                      NUMBER(a6xx_manifest, immediates_place, A6XX_CONST_WORDS),
                                      {0}};

static const field word_field = {"word", 0, UINT32_MAX, NULL};

/* A UTIL_VEC in the manifest, of records with these fields, or of bare words. */
typedef struct list {
    const char *key;
    size_t offset, element_size;
    const field *fields;
} list;

typedef UTIL_VEC(char) any_vec;

#define LIST(member, element, fields)                                                              \
    {                                                                                              \
#member, offsetof(a6xx_manifest, member), sizeof(element), fields                          \
    }

static const list lists[] = {LIST(inputs, a6xx_port, port_fields),
                             LIST(varyings, a6xx_port, port_fields),
                             LIST(outputs, a6xx_port, port_fields),
                             LIST(uploads, a6xx_upload, upload_fields),
                             LIST(bindings, a6xx_binding, binding_fields),
                             LIST(prefetches, a6xx_prefetch, prefetch_fields),
                             LIST(immediates, uint32_t, NULL),
                             LIST(constant_data, uint32_t, NULL)};

static json_t *write_field(const field *f, const char *record)
{
    uint32_t value;
    memcpy(&value, record + f->offset, sizeof value);
    if (f->names)
        return json_string(f->names[value]);
    return f->most == 1 ? json_boolean(value) : json_integer(value);
}

static json_t *write_record(json_t *object, const field *fields, const char *record)
{
    for (const field *f = fields; f->key; f++)
        json_object_set_new(object, f->key, write_field(f, record));
    return object;
}

json_t *a6xx_write_manifest(const backend_program *program)
{
    const a6xx_manifest *manifest = program->layout;
    json_t *json = json_pack("{s:i, s:s, s:o?}", "version", FORMAT_VERSION, "target", "a630",
                             "entry_point", json_string(manifest->entry_point));
    write_record(json, shader_fields, (const char *)manifest);
    for (const list *l = lists; l < lists + UTIL_COUNT(lists); l++) {
        any_vec vec;
        memcpy(&vec, (const char *)manifest + l->offset, sizeof vec);
        json_t *array = json_array();
        for (uint32_t i = 0; i < vec.count; i++) {
            const char *element = vec.data + i * l->element_size;
            json_array_append_new(array, l->fields ? write_record(json_object(), l->fields, element)
                                                   : write_field(&word_field, element));
        }
        json_object_set_new(json, l->key, array);
    }
    return json;
}

/* An absent field is zero. */
static void read_field(util_trap *trap, const field *f, const json_t *json, char *record)
{
    json_int_t number = json ? -1 : 0;
    if (f->names) {
        for (uint32_t i = 0; json_is_string(json) && i <= f->most; i++)
            number = strcmp(f->names[i], json_string_value(json)) ? number : i;
    } else if (json_is_integer(json)) {
        number = json_integer_value(json);
    } else if (json_is_boolean(json)) {
        number = json_is_true(json);
    }
    if (number < 0 || number > f->most)
        util_fail(trap, HONE_ERROR_INPUT, "'%s' has a value that it cannot take", f->key);
    uint32_t value = (uint32_t)number;
    memcpy(record + f->offset, &value, sizeof value);
}

static void read_record(util_trap *trap, const field *fields, const json_t *json, char *record)
{
    if (!json_is_object(json))
        util_fail(trap, HONE_ERROR_INPUT, "expected an object with '%s'", fields->key);
    for (const field *f = fields; f->key; f++)
        read_field(trap, f, json_object_get(json, f->key), record);
}

void a6xx_read_manifest(util_arena *arena, json_t *json, backend_program *program)
{
    const char *target = json_string_value(json_object_get(json, "target"));
    if (!target || strcmp(target, "a630") != 0 ||
        json_integer_value(json_object_get(json, "version")) != FORMAT_VERSION)
        util_fail(arena->trap, HONE_ERROR_INPUT, "not a manifest of version %d for a630",
                  FORMAT_VERSION);

    a6xx_manifest *manifest = UTIL_NEW(arena, a6xx_manifest, 1);
    const char *name = json_string_value(json_object_get(json, "entry_point"));
    manifest->entry_point = name ? util_copy_string(arena, name, strlen(name)) : "";
    read_record(arena->trap, shader_fields, json, (char *)manifest);
    for (const list *l = lists; l < lists + UTIL_COUNT(lists); l++) {
        const json_t *array = json_object_get(json, l->key);
        if (array && !json_is_array(array))
            util_fail(arena->trap, HONE_ERROR_INPUT, "'%s' is not a list", l->key);
        uint32_t count = (uint32_t)json_array_size(array);
        any_vec vec = {util_alloc(arena, count * l->element_size), count, count};
        for (uint32_t i = 0; i < count; i++) {
            char *element = vec.data + i * l->element_size;
            if (l->fields)
                read_record(arena->trap, l->fields, json_array_get(array, i), element);
            else
                read_field(arena->trap, &word_field, json_array_get(array, i), element);
        }
        memcpy((char *)manifest + l->offset, &vec, sizeof vec);
    }
    program->layout = manifest;
    program->stage = a6xx_stage_names[manifest->stage];
    program->subgroup_size = A6XX_SUBGROUP_SIZE;
}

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
    for (uint32_t i = 0; i < manifest->immediates.count; i++) {
        uint32_t place = manifest->immediates_place + i, bits = manifest->immediates.data[i];
        util_text_printf(text, "; constant c%u.%c = 0x%08x (%g)\n", place / 4, "xyzw"[place % 4],
                         bits, (double)util_float_of(bits));
    }
}
