/* The layout as JSON, and back. See docs/midgard.md for the fields. */
#include "midgard/isa.h"
#include "midgard/layout.h"

#include <jansson.h>

enum {
    FORMAT_VERSION = 1,
    MAX_MEMORY = 1 << 24
};

/* Each list ends with NULL. */
static const char *const stages[] = {"vert", "frag", "comp", NULL};
static const char *const types[] = {"float", "int", "uint", NULL};
static const char *const buffer_kinds[] = {"uniform", "push_constants", "constants",
                                           "system_values", NULL};
static const char *const system_kinds[] = {"viewport_scale", "viewport_offset", "base_vertex",
                                           "base_instance",  "draw_index",      "num_workgroups",
                                           "constants",      "storage_buffer",  "image_size",
                                           "image_levels",   "image_samples",   NULL};
static const uint32_t builtins[] = {SPV_BuiltIn_Position, SPV_BuiltIn_PointSize,
                                    SPV_BuiltIn_FragCoord, SPV_BuiltIn_PointCoord,
                                    SPV_BuiltIn_FrontFacing};
static const char *const builtin_names[] = {"Position",   "PointSize",   "FragCoord",
                                            "PointCoord", "FrontFacing", NULL};

const char *midgard_stage_name(lower_stage stage)
{
    return stages[stage];
}

static bool has_binding(const char *const *kinds, uint32_t kind)
{
    return !kinds || (kinds == buffer_kinds ? kind == MIDGARD_BUFFER_UNIFORM
                                            : kind >= MIDGARD_STORAGE_BUFFER);
}

static json_t *write_table(const midgard_table *table, const char *const *kinds)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < table->count; i++) {
        const midgard_entry *entry = &table->data[i];
        json_t *item = json_pack("{s:s*}", "kind", kinds ? kinds[entry->kind] : NULL);
        if (has_binding(kinds, entry->kind))
            json_object_update_new(item, json_pack("{s:I, s:I, s:I}", "set",
                                                   (json_int_t)entry->binding.set, "binding",
                                                   (json_int_t)entry->binding.binding, "element",
                                                   (json_int_t)entry->binding.element));
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *write_slots(const midgard_slots *slots)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < slots->count; i++) {
        const midgard_slot *slot = &slots->data[i];
        bool is_builtin = slot->builtin != LOWER_NONE;
        json_t *place = is_builtin
                            ? json_string(spv_enumerant_name(SPV_KIND_BuiltIn, slot->builtin))
                            : json_integer(slot->location);
        json_array_append_new(list,
                              json_pack("{s:o, s:i, s:s, s:b}", is_builtin ? "builtin" : "location",
                                        place, "mask", (int)slot->mask, "type", types[slot->type],
                                        "flat", slot->is_flat));
    }
    return list;
}

static json_t *write_words(const uint32_t *words, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(words[i]));
    return list;
}

static json_t *write_uniforms(const midgard_layout *layout)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < 4 * layout->uniform_registers; i++) {
        uint32_t word = layout->uniforms[i];
        json_array_append_new(list, word == LOWER_NONE
                                        ? json_null()
                                        : json_pack("{s:i, s:i}", "buffer",
                                                    (int)MIDGARD_WORD_BUFFER(word), "offset",
                                                    (int)MIDGARD_WORD_BYTE(word)));
    }
    return list;
}

json_t *midgard_write_layout(const midgard_layout *layout)
{
    json_t *manifest = json_pack(
        "{s:i, s:s, s:s, s:o*, s:i, s:i, s:I, s:I, s:o}", "version", FORMAT_VERSION, "target",
        "t860", "stage", stages[layout->stage], "entry_point", json_string(layout->entry_point),
        "first_tag", (int)layout->first_tag, "work_registers", (int)layout->work_registers,
        "scratch_bytes", (json_int_t)layout->scratch_size, "shared_bytes",
        (json_int_t)layout->shared_size, "workgroup_size", write_words(layout->workgroup_size, 3));
    json_object_update_new(manifest,
                           json_pack("{s:b, s:b, s:b, s:b, s:b, s:b}", "discards", layout->discards,
                                     "writes_depth", layout->writes_depth, "writes_memory",
                                     layout->writes_memory, "needs_helpers", layout->needs_helpers,
                                     "early_fragment_tests", layout->early_tests, "per_sample",
                                     layout->per_sample));
    json_object_set_new(manifest, "attributes", write_slots(&layout->attributes));
    json_object_set_new(manifest, "varyings", write_slots(&layout->varyings));
    json_object_set_new(manifest, "targets", write_slots(&layout->targets));
    json_object_set_new(manifest, "uniform_words", write_uniforms(layout));
    json_object_set_new(manifest, "uniform_buffers", write_table(&layout->buffers, buffer_kinds));
    json_object_set_new(manifest, "system_values",
                        write_table(&layout->system_values, system_kinds));
    json_object_set_new(manifest, "textures", write_table(&layout->textures, NULL));
    json_object_set_new(manifest, "samplers", write_table(&layout->samplers, NULL));
    json_object_set_new(manifest, "images", write_table(&layout->images, NULL));
    json_object_set_new(manifest, "constants",
                        write_words(layout->constants.data, layout->constants.count));
    return manifest;
}

/* Reading. An absent number is 0, and an absent list is empty. */

static _Noreturn void reject(util_arena *arena, const char *key, const char *wanted)
{
    util_fail(arena->trap, HONE_ERROR_INPUT, "\"%s\" must be %s", key, wanted);
}

static uint32_t to_number(util_arena *arena, const json_t *value, const char *key, uint32_t most)
{
    json_int_t number = json_integer_value(value);
    if (value && (!json_is_integer(value) || number < 0 || number > most))
        util_fail(arena->trap, HONE_ERROR_INPUT, "\"%s\" must be a whole number from 0 to %u", key,
                  most);
    return (uint32_t)number;
}

static uint32_t number_at(util_arena *arena, const json_t *object, const char *key, uint32_t most)
{
    return to_number(arena, json_object_get(object, key), key, most);
}

static uint32_t name_at(util_arena *arena, const json_t *object, const char *key,
                        const char *const *names)
{
    const char *text = json_string_value(json_object_get(object, key));
    util_text choices = {.arena = arena};
    for (uint32_t i = 0; names[i]; i++) {
        if (text && !strcmp(text, names[i]))
            return i;
        util_text_printf(&choices, "%s\"%s\"", i ? " or " : "", names[i]);
    }
    reject(arena, key, util_text_string(&choices));
}

static const json_t *list_at(util_arena *arena, const json_t *object, const char *key)
{
    const json_t *list = json_object_get(object, key);
    if (list && !json_is_array(list))
        reject(arena, key, "a list");
    return list;
}

static midgard_table read_table(util_arena *arena, const json_t *manifest, const char *key,
                                const char *const *kinds)
{
    const json_t *list = list_at(arena, manifest, key);
    midgard_table table = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        midgard_entry entry = {kinds ? name_at(arena, item, "kind", kinds) : 0,
                               {number_at(arena, item, "set", UINT32_MAX),
                                number_at(arena, item, "binding", UINT32_MAX),
                                number_at(arena, item, "element", UINT32_MAX)}};
        UTIL_PUSH(arena, table, entry);
    }
    return table;
}

static midgard_slots read_slots(util_arena *arena, const json_t *manifest, const char *key)
{
    const json_t *list = list_at(arena, manifest, key);
    midgard_slots slots = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        midgard_slot slot = {number_at(arena, item, "location", UINT32_MAX),
                             json_object_get(item, "builtin")
                                 ? builtins[name_at(arena, item, "builtin", builtin_names)]
                                 : LOWER_NONE,
                             number_at(arena, item, "mask", 15),
                             name_at(arena, item, "type", types),
                             json_is_true(json_object_get(item, "flat"))};
        UTIL_PUSH(arena, slots, slot);
    }
    return slots;
}

static void read_words(util_arena *arena, const json_t *manifest, midgard_layout *layout)
{
    const json_t *uniforms = list_at(arena, manifest, "uniform_words");
    const json_t *constants = list_at(arena, manifest, "constants");
    if (json_array_size(uniforms) > MIDGARD_UNIFORM_WORDS)
        reject(arena, "uniform_words", "at most 64 words");
    layout->uniform_registers = (uint32_t)(json_array_size(uniforms) + 3) / 4;
    for (size_t i = 0; i < MIDGARD_UNIFORM_WORDS; i++) {
        const json_t *item = json_array_get(uniforms, i);
        layout->uniforms[i] = json_is_object(item)
                                  ? MIDGARD_WORD(number_at(arena, item, "buffer", 254),
                                                 number_at(arena, item, "offset", MAX_MEMORY - 1))
                                  : LOWER_NONE;
    }
    for (size_t i = 0; i < json_array_size(constants); i++)
        UTIL_PUSH(arena, layout->constants,
                  to_number(arena, json_array_get(constants, i), "constants", UINT32_MAX));
}

/* Reads what the simulator needs. */
midgard_layout *midgard_read_layout(util_arena *arena, json_t *manifest)
{
    static const char *const targets[] = {"t860", NULL};
    name_at(arena, manifest, "target", targets);
    if (number_at(arena, manifest, "version", UINT32_MAX) != FORMAT_VERSION)
        reject(arena, "version", "1");
    midgard_layout *layout = UTIL_NEW(arena, midgard_layout, 1);
    layout->stage = name_at(arena, manifest, "stage", stages);
    layout->first_tag = number_at(arena, manifest, "first_tag", 15);
    layout->work_registers = number_at(arena, manifest, "work_registers", MIDGARD_WORK_REGISTERS);
    layout->scratch_size = number_at(arena, manifest, "scratch_bytes", MAX_MEMORY);
    layout->shared_size = number_at(arena, manifest, "shared_bytes", MAX_MEMORY);
    layout->writes_depth = json_is_true(json_object_get(manifest, "writes_depth"));
    layout->attributes = read_slots(arena, manifest, "attributes");
    layout->varyings = read_slots(arena, manifest, "varyings");
    layout->targets = read_slots(arena, manifest, "targets");
    layout->buffers = read_table(arena, manifest, "uniform_buffers", buffer_kinds);
    layout->system_values = read_table(arena, manifest, "system_values", system_kinds);
    layout->textures = read_table(arena, manifest, "textures", NULL);
    layout->samplers = read_table(arena, manifest, "samplers", NULL);
    layout->images = read_table(arena, manifest, "images", NULL);
    read_words(arena, manifest, layout);
    return layout;
}
