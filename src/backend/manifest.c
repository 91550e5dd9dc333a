#include "backend/manifest.h"

#include <jansson.h>

#define FORMAT_VERSION 1

typedef UTIL_VEC(char) any_list;

const char *const backend_stage_names[3] = {"vert", "frag", "comp"};

static json_t *write_record(const backend_field *fields, const char *record);

static uint32_t word_at(const char *place)
{
    uint32_t word;
    memcpy(&word, place, sizeof word);
    return word;
}

static json_t *write_number(const backend_field *f, uint32_t value)
{
    for (uint32_t i = 0; f->names && i <= f->most; i++) {
        if (value == (f->values ? f->values[i] : i))
            return json_string(f->names[i]);
    }
    return f->most == 1 ? json_boolean(value) : json_integer(value);
}

static json_t *write_list(const backend_field *f, const char *place)
{
    any_list list;
    memcpy(&list, place, sizeof list);
    json_t *array = json_array();
    for (uint32_t i = 0; i < list.count; i++) {
        const char *element = list.data + i * f->element_size;
        bool is_gap = f->has_gaps && word_at(element) == UINT32_MAX;
        json_array_append_new(array, is_gap      ? json_null()
                                     : f->fields ? write_record(f->fields, element)
                                                 : json_integer(word_at(element)));
    }
    return array;
}

static json_t *write_record(const backend_field *fields, const char *record)
{
    json_t *object = json_object();
    for (const backend_field *f = fields; f->key; f++) {
        const char *place = record + f->offset;
        if (f->element_size)
            json_object_set_new(object, f->key, write_list(f, place));
        else if (f->is_written ? f->is_written(record) : !f->values || word_at(place) != LOWER_NONE)
            json_object_set_new(object, f->key, write_number(f, word_at(place)));
    }
    return object;
}

const char *backend_write_manifest(util_arena *arena, const backend *target,
                                   const backend_program *program)
{
    json_t *json =
        json_pack("{s:i, s:s, s:o?}", "version", FORMAT_VERSION, "target", target->lowering->target,
                  "entry_point", json_string(program->entry_point));
    json_object_update_new(json, write_record(target->manifest_fields, program->manifest));
    size_t size = json_dumpb(json, NULL, 0, JSON_INDENT(2));
    char *text = util_alloc_zero(arena, size + 2);
    size = json_dumpb(json, text, size, JSON_INDENT(2));
    json_decref(json);
    if (!size)
        util_fail(arena->trap, HONE_ERROR_MEMORY, "cannot build the manifest");
    text[size] = '\n';
    return text;
}

typedef struct reader {
    util_arena *arena;
    const backend *target;
    const char *path;
    const json_t *json;
    char *manifest;
} reader;

static void read_record(const reader *r, const backend_field *fields, const json_t *json,
                        char *record);

static _Noreturn void reject(const reader *r, const char *key, const char *wanted)
{
    util_fail(r->arena->trap, HONE_ERROR_INPUT, "%s: \"%s\" must be %s", r->path, key, wanted);
}

static uint32_t read_name(const reader *r, const backend_field *f, const char *name)
{
    util_text choices = {.arena = r->arena};
    for (uint32_t i = 0; i <= f->most; i++) {
        if (name && !strcmp(name, f->names[i]))
            return f->values ? f->values[i] : i;
        util_text_printf(&choices, "%s\"%s\"", i ? " or " : "", f->names[i]);
    }
    reject(r, f->key, util_text_string(&choices));
}

static void read_number(const reader *r, const backend_field *f, const json_t *json, char *place)
{
    json_int_t number = json_is_integer(json)   ? json_integer_value(json)
                        : json_is_boolean(json) ? json_is_true(json)
                                                : -1;
    uint32_t value = f->values ? LOWER_NONE : 0;
    if (json && f->names)
        value = read_name(r, f, json_string_value(json));
    else if (number >= 0 && number <= f->most)
        value = (uint32_t)number;
    else if (json)
        reject(r, f->key, util_format(r->arena, "a whole number from 0 to %u", f->most));
    memcpy(place, &value, sizeof value);
}

static void read_list(const reader *r, const backend_field *f, const json_t *array, char *place)
{
    uint32_t count = (uint32_t)json_array_size(array);
    if (array && !json_is_array(array))
        reject(r, f->key, "a list");
    if (f->most && count > f->most)
        reject(r, f->key, util_format(r->arena, "a list of at most %u", f->most));
    any_list list = {util_alloc(r->arena, count * f->element_size), count, count};
    for (uint32_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(array, i);
        char *element = list.data + i * f->element_size;
        if (!f->fields)
            read_number(r, &(backend_field){f->key, .most = UINT32_MAX}, json, element);
        else if (json_is_object(json))
            read_record(r, f->fields, json, element);
        else if (f->has_gaps && json_is_null(json))
            memset(element, 0xff, f->element_size);
        else
            reject(r, f->key, "a list of objects");
    }
    memcpy(place, &list, sizeof list);
}

static void read_record(const reader *r, const backend_field *fields, const json_t *json,
                        char *record)
{
    for (const backend_field *f = fields; f->key; f++)
        (f->element_size ? read_list : read_number)(r, f, json_object_get(json, f->key),
                                                    record + f->offset);
}

static void read_manifest(void *argument)
{
    const reader *r = argument;
    const backend_field target = {"target", .names = &r->target->lowering->target};
    read_name(r, &target, json_string_value(json_object_get(r->json, "target")));
    if (json_integer_value(json_object_get(r->json, "version")) != FORMAT_VERSION)
        reject(r, "version", util_format(r->arena, "%d", FORMAT_VERSION));
    read_record(r, r->target->manifest_fields, r->json, r->manifest);
}

const void *backend_read_manifest(util_arena *arena, const backend *target, const char *path,
                                  const char *text, size_t size)
{
    char *manifest = util_alloc_zero(arena, target->manifest_size);
    json_error_t error;
    json_t *json = json_loadb(text, size, 0, &error);
    if (!json)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s:%d: %s", path, error.line, error.text);
    bool is_read =
        util_try(arena->trap, read_manifest, &(reader){arena, target, path, json, manifest});
    json_decref(json);
    if (!is_read)
        longjmp(arena->trap->jump, 1);
    return manifest;
}
