/* Matches a JSON value against the type of the variable that its key names. */
#include "interp/given.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_IMAGE_SIZE 8192

typedef struct reader {
    util_arena *arena;
    const interp_program *program;
    const interp_source *source;
    interp_settings settings;
    const char *name; /* of the variable */
    interp_walk walk;
} reader;

static _Noreturn void fail(const reader *r, const char *format, ...) UTIL_PRINTF(2, 3);

static void fail(const reader *r, const char *format, ...)
{
    char cause[600];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    util_text path = {.arena = r->arena};
    interp_append_path(&path, &r->walk, r->walk.depth);
    util_fail(r->arena->trap, HONE_ERROR_INPUT, "%s: %s%s: %s", r->source->path, r->name,
              util_text_string(&path), cause);
}

/* A string holds what JSON cannot: "inf", "nan", "0xff", or an integer of 64 bits. */
static uint64_t scalar_bits(const reader *r, const ir_type *type, const json_t *json)
{
    char digits[32];
    const char *text = json_string_value(json);
    if (json_is_boolean(json)) {
        text = type->kind == IR_FLOAT ? NULL : json_is_true(json) ? "1" : "0";
    } else if (json_is_number(json) && type->kind == IR_FLOAT) {
        return interp_float_bits(json_number_value(json), type->bits);
    } else if (json_is_real(json) && fabs(json_real_value(json)) < 0x1p53) {
        snprintf(digits, sizeof digits, "%.17g", json_real_value(json)); /* 3.0 is an integer */
        text = digits;
    } else if (json_is_integer(json)) {
        snprintf(digits, sizeof digits, "%lld", (long long)json_integer_value(json));
        text = digits;
    }
    const ir_type address = {.kind = IR_INT, .bits = 64};
    uint64_t bits;
    if (type->op == OP_TypePointer)
        type = &address;
    if (text && interp_parse_scalar(text, type, &bits))
        return bits;
    if (type->kind == IR_INT)
        fail(r, "expected an integer that fits in %u bits", type->bits);
    fail(r, type->kind == IR_BOOL ? "expected true or false" : "expected a number");
}

static void set_scalar(reader *r, const interp_place *place, const json_t *json)
{
    const ir_type *type = place->type;
    if (type->lanes != 1 && type->op != OP_TypePointer)
        fail(r, "a value of Op%s cannot be given", spv_op_name(type->op));
    interp_setting setting = {place->offset, interp_scalar_size(type), scalar_bits(r, type, json)};
    if (place->layout != LAYOUT_EXPLICIT) {
        setting.address = interp_stage_address(SPACE_INPUTS, 0, place->offset);
        if (setting.size < 4 && type->kind == IR_FLOAT)
            setting.bits = interp_float_bits(interp_half_value(setting.bits), 32);
        setting.size = UTIL_MAX(setting.size, 4);
    }
    UTIL_PUSH(r->arena, r->settings.scalars, setting);
}

/* By its name, or by its number if it has none. */
static uint32_t find_member(const ir_module *m, const ir_type *type, const char *key)
{
    for (uint32_t i = 0; type->op == OP_TypeStruct && i < type->count; i++) {
        char number[16];
        snprintf(number, sizeof number, "%u", i);
        const char *name = ir_member_name(m, type, i);
        if (!strcmp(key, name && *name ? name : number))
            return i;
    }
    return INTERP_NONE;
}

static void set_value(reader *r, json_t *json);

/* The walk bounds how deep this and set_value call each other. */
static void set_part(reader *r, uint32_t index, json_t *json)
{
    interp_walk_enter(&r->walk, index);
    set_value(r, json);
    r->walk.depth--;
}

static void set_elements(reader *r, const interp_place *place, json_t *json)
{
    const interp_shapes *shapes = &r->program->shapes;
    size_t count = json_array_size(json), room = interp_shape_of(shapes, place->type)->count;
    if (place->type->op == OP_TypeRuntimeArray) {
        uint64_t start = interp_offset_of(place->offset);
        interp_given buffer = {.address = place->offset - start,
                               .size = start + count * interp_stride(shapes, place),
                               .is_bounded = true};
        UTIL_PUSH(r->arena, r->settings.resources, buffer);
    } else if (count > room || (count < room && !ir_is_aggregate(place->type))) {
        fail(r, "expected %zu values, not %zu", room, count);
    }
    for (size_t i = 0; i < count; i++)
        set_part(r, i, json_array_get(json, i));
}

static void set_value(reader *r, json_t *json)
{
    const interp_place *place = &r->walk.places[r->walk.depth];
    const char *key;
    json_t *member;
    if (json_is_null(json))
        return;
    if (!interp_has_parts(place->type)) {
        set_scalar(r, place, json);
    } else if (json_is_array(json)) {
        set_elements(r, place, json);
    } else if (json_is_object(json) && place->type->op == OP_TypeStruct) {
        json_object_foreach(json, key, member) {
            uint32_t index = find_member(r->program->shapes.m, place->type, key);
            if (index == INTERP_NONE)
                fail(r, "there is no member '%s'", key);
            set_part(r, index, member);
        }
    } else {
        fail(r, place->type->op == OP_TypeStruct ? "expected an object" : "expected an array");
    }
}

static void read_texel(const reader *r, const ir_type *channel, json_t *json, uint32_t texel[4])
{
    if (json_array_size(json) != 4)
        fail(r, "expected a texel of 4 values, an object with texels, or the name of a PNG file");
    for (unsigned i = 0; i < 4; i++)
        texel[i] = scalar_bits(r, channel, json_array_get(json, i));
}

static void set_image(reader *r, interp_address address, interp_image_type type, json_t *json)
{
    interp_given image = {.address = address, .width = 1, .height = 1};
    const ir_type channel = {.kind = type.kind, .bits = 32};
    json_t *texels = NULL;
    if (json_is_null(json))
        return;
    if (json_is_string(json)) {
        if (type.kind != IR_FLOAT)
            fail(r, "an image of integers cannot come from a file");
        r->source->load_image(r->arena, r->source->path, json_string_value(json), &image);
        UTIL_PUSH(r->arena, r->settings.resources, image);
        return;
    }
    if (json_is_object(json)) {
        int width = 0, height = 0;
        json_error_t error;
        if (json_unpack_ex(json, &error, JSON_STRICT, "{s:i, s:i, s:o}", "width", &width, "height",
                           &height, "texels", &texels) != 0)
            fail(r, "%s", error.text);
        if (width < 1 || height < 1 || width > MAX_IMAGE_SIZE || height > MAX_IMAGE_SIZE ||
            json_array_size(texels) != (size_t)width * height)
            fail(r, "expected a width and a height from 1 to %d, and a texel for each place",
                 MAX_IMAGE_SIZE);
        image.width = width;
        image.height = height;
    }
    size_t count = (size_t)image.width * image.height;
    uint32_t *words = UTIL_NEW_RAW(r->arena, uint32_t, 4 * count);
    for (size_t i = 0; i < count; i++)
        read_texel(r, &channel, texels ? json_array_get(texels, i) : json, words + 4 * i);
    image.texels = words;
    UTIL_PUSH(r->arena, r->settings.resources, image);
}

static void set_place(reader *r, interp_place place, json_t *json)
{
    interp_walk_start(&r->walk, &r->program->shapes, place);
    interp_image_type image = interp_image_type_of(r->program->shapes.m, place.type);
    if (image.kind != IR_OTHER)
        set_image(r, place.offset, image, json);
    else
        set_value(r, json);
}

static bool is_descriptor_array(const interp_place *place)
{
    return place->layout == LAYOUT_EXPLICIT &&
           (place->type->op == OP_TypeArray || place->type->op == OP_TypeRuntimeArray);
}

/* Takes one step, such as ".tint" or "[2]", off a path. INTERP_NONE if the type has no such part.
 */
static uint32_t take_step(const reader *r, const ir_type *type, const char **path)
{
    const char *step = *path, *lane = step[1] ? strchr("xyzw", step[1]) : NULL;
    size_t length = strcspn(step + 1, ".[");
    *path += 1 + length;
    uint64_t index = INTERP_NONE;
    char *text = util_copy_string(r->arena, step + 1, length), *end;
    if (*step == '.' && type->op == OP_TypeStruct)
        return find_member(r->program->shapes.m, type, text);
    if (*step == '.' && type->op == OP_TypeVector && lane && length == 1) {
        index = (*lane - 'x' + 4) % 4;
    } else if (*step == '[' && interp_has_parts(type) && isdigit((unsigned char)*text)) {
        index = strtoull(text, &end, 10);
        index = strcmp(end, "]") == 0 ? index : INTERP_NONE;
    }
    uint32_t count = interp_shape_of(&r->program->shapes, type)->count;
    return index < (type->op == OP_TypeRuntimeArray ? INT32_MAX : count) ? index : INTERP_NONE;
}

/* `path` names a part of the variable, as listings do. */
static void set_path(reader *r, interp_place place, const char *path, json_t *json)
{
    for (bool is_first = true; *path; is_first = false) {
        bool picks_descriptor = is_first && is_descriptor_array(&place);
        uint32_t index = take_step(r, place.type, &path);
        if (index == INTERP_NONE || (picks_descriptor && index >= INTERP_MAX_ELEMENTS))
            fail(r, "the input has no such part");
        if (!picks_descriptor) {
            place = interp_part(&r->program->shapes, &place, index);
            continue;
        }
        place.type = place.type->element;
        place.offset += (interp_address)index << INTERP_ELEMENT_SHIFT;
    }
    set_place(r, place, json);
}

static void set_variable(reader *r, const interp_variable *variable, json_t *json)
{
    interp_place place = variable->place;
    if (!is_descriptor_array(&place)) {
        set_place(r, place, json);
        return;
    }
    if (!json_is_array(json) || json_array_size(json) > INTERP_MAX_ELEMENTS)
        fail(r, "expected an array of at most %u descriptors", INTERP_MAX_ELEMENTS);
    place.type = place.type->element;
    for (size_t i = 0; i < json_array_size(json); i++) {
        set_place(r, place, json_array_get(json, i));
        place.offset += (interp_address)1 << INTERP_ELEMENT_SHIFT;
    }
}

/* A key such as "set0_binding1+16" gives 32-bit words from that byte on, whatever the type. */
static bool set_words(reader *r, json_t *json)
{
    const interp_bindings *bindings = r->program->how.bindings;
    const ir_type word = {.kind = IR_INT, .bits = 32};
    for (uint32_t i = 0; i < bindings->count; i++) {
        interp_address address = interp_space(SPACE_FIRST_BINDING + i);
        util_text name = {.arena = r->arena};
        interp_append_offset(&name, &bindings->list[i], address);
        size_t prefix = name.chars.count - 1;
        uint64_t start;
        if (strncmp(r->name, name.chars.data, prefix) != 0 ||
            !interp_parse_scalar(r->name + prefix, &word, &start))
            continue;
        if (!json_is_array(json))
            fail(r, "expected an array of 32-bit words");
        size_t count = json_array_size(json);
        for (size_t at = 0; at < count; at++) {
            interp_setting setting = {address + start + 4 * at, 4,
                                      scalar_bits(r, &word, json_array_get(json, at))};
            UTIL_PUSH(r->arena, r->settings.scalars, setting);
        }
        interp_given buffer = {.address = address, .size = start + 4 * count};
        UTIL_PUSH(r->arena, r->settings.resources, buffer);
        return true;
    }
    return false;
}

/* The members of a block without a name stand for themselves, as they do in GLSL. */
static void set_by_name(reader *r, json_t *json)
{
    const interp_program *p = r->program;
    const ir_module *m = p->shapes.m;
    util_text names = {.arena = r->arena};
    for (unsigned by_member = 0; by_member < 2; by_member++) {
        for (uint32_t i = 0; i < p->variables.count; i++) {
            const interp_variable *v = &p->variables.data[i];
            if (v->inst->type->storage == SPV_StorageClass_Output)
                continue;
            const char *name = interp_variable_name(r->arena, m, v->inst),
                       *own = ir_name(m, v->inst);
            uint32_t member = own && *own ? INTERP_NONE : find_member(m, v->place.type, r->name);
            if (!by_member && !strcmp(name, r->name)) {
                set_variable(r, v, json);
                return;
            }
            size_t length = strlen(name);
            if (by_member && !strncmp(name, r->name, length) &&
                (r->name[length] == '.' || r->name[length] == '[')) {
                set_path(r, v->place, r->name + length, json);
                return;
            }
            if (by_member && member != INTERP_NONE) {
                set_place(r, interp_part(&p->shapes, &v->place, member), json);
                return;
            }
            if (by_member)
                util_text_printf(&names, "%s%s", names.chars.count ? ", " : "", name);
        }
    }
    fail(r, "the shader has no such input; it has %s",
         names.chars.count ? util_text_string(&names) : "none");
}

interp_settings interp_read_settings(util_arena *arena, const interp_program *program,
                                     const interp_source *source)
{
    reader r = {.arena = arena, .program = program, .source = source};
    if (!json_is_object(source->root))
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: expected an object with a key for each input",
                  source->path);
    json_t *json;
    json_object_foreach(source->root, r.name, json) {
        r.walk.depth = 0;
        if (!set_words(&r, json))
            set_by_name(&r, json);
    }
    return r.settings;
}

void interp_apply_settings(interp_world *world, const interp_settings *settings)
{
    for (uint32_t i = 0; i < settings->resources.count; i++)
        UTIL_PUSH(world->arena, world->given, settings->resources.data[i]);
    for (uint32_t i = 0; i < settings->scalars.count; i++) {
        const interp_setting *s = &settings->scalars.data[i];
        uint64_t copies =
            interp_space_of(s->address) == SPACE_INPUTS ? world->launch.invocations : 1;
        for (uint64_t copy = 0; copy < copies; copy++)
            interp_set_initial(world, s->address + (copy << INTERP_STAGE_SHIFT), s->size, s->bits);
    }
}
