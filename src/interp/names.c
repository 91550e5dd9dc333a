/* Names for variables and their parts, and values as text. */
#include "interp/program.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char *interp_variable_name(util_arena *arena, const ir_module *m, const ir_inst *variable)
{
    const ir_type *type = variable->type->element;
    const char *name = ir_name(m, variable), *block = ir_name(m, type->def);
    const uint32_t *builtin = ir_decoration(m, variable, SPV_Decoration_BuiltIn);
    const uint32_t *location = ir_decoration(m, variable, SPV_Decoration_Location);
    const uint32_t *component = ir_decoration(m, variable, SPV_Decoration_Component);
    const uint32_t *set = ir_decoration(m, variable, SPV_Decoration_DescriptorSet);
    const uint32_t *binding = ir_decoration(m, variable, SPV_Decoration_Binding);
    if (name && *name)
        return name;
    if (block && *block && type->op == OP_TypeStruct)
        return block;
    if (builtin)
        return spv_enumerant_name(SPV_KIND_BuiltIn, *builtin);
    util_text text = {.arena = arena};
    if (location && component)
        util_text_printf(&text, "location%u_%u", *location, *component);
    else if (location)
        util_text_printf(&text, "location%u", *location);
    else if (binding)
        util_text_printf(&text, "set%u_binding%u", set ? *set : 0, *binding);
    else
        return spv_enumerant_name(SPV_KIND_StorageClass, variable->type->storage);
    return util_text_string(&text);
}

void interp_append_path(util_text *text, const interp_walk *walk, unsigned depth)
{
    for (unsigned i = 0; i < depth; i++) {
        const ir_type *type = walk->places[i].type;
        uint32_t index = walk->indices[i];
        if (type->op == OP_TypeVector && index < 4) {
            util_text_printf(text, ".%c", "xyzw"[index]);
        } else if (type->op == OP_TypeStruct) {
            const char *name = ir_member_name(walk->shapes->m, type, index);
            uint32_t builtin = interp_shape_of(walk->shapes, type)->members[index].builtin;
            if ((!name || !*name) && builtin != INTERP_NONE)
                name = spv_enumerant_name(SPV_KIND_BuiltIn, builtin);
            if (name && *name)
                util_text_printf(text, ".%s", name);
            else
                util_text_printf(text, ".%u", index);
        } else {
            util_text_printf(text, "[%u]", index);
        }
    }
}

/* Goes down through a buffer's structs and arrays, to the part that the address lies in. */
static bool descend(interp_walk *walk, interp_address address)
{
    for (;;) {
        const interp_place *place = &walk->places[walk->depth];
        const interp_shape *shape = interp_shape_of(walk->shapes, place->type);
        uint64_t offset = address - place->offset, index = UINT64_MAX;
        if (place->type->op == OP_TypeStruct) {
            for (uint32_t i = 0; i < shape->count; i++) {
                uint64_t start = shape->members[i].offset[LAYOUT_EXPLICIT];
                if (start <= offset &&
                    (index == UINT64_MAX || start > shape->members[index].offset[LAYOUT_EXPLICIT]))
                    index = i;
            }
        } else if (place->type->op != OP_TypeArray && place->type->op != OP_TypeRuntimeArray) {
            return true;
        } else if (interp_stride(walk->shapes, place)) {
            index = offset / interp_stride(walk->shapes, place);
        }
        if (index > UINT32_MAX)
            return false;
        interp_walk_enter(walk, index);
    }
}

/* Appends nothing unless a scalar of the place starts at the offset. */
static interp_named append_scalar(util_text *text, const char *name, const interp_walk *outer,
                                  uint64_t offset, unsigned size)
{
    interp_walk walk;
    interp_walk_start(&walk, outer->shapes, outer->places[outer->depth]);
    for (const interp_place *leaf; (leaf = interp_walk_next(&walk));) {
        if (leaf->offset == offset && (!size || size == interp_scalar_size(leaf->type))) {
            util_text_printf(text, "%s", name);
            interp_append_path(text, outer, outer->depth);
            interp_append_path(text, &walk, walk.depth);
            return (interp_named){leaf->type, walk.depth ? leaf[-1].type->lanes : 0};
        }
    }
    return (interp_named){0};
}

static interp_named append_in_resource(util_text *text, const interp_program *p,
                                       const interp_variable *v, interp_address address,
                                       unsigned size)
{
    const ir_module *m = p->shapes.m;
    util_text name = {.arena = text->arena};
    util_text_printf(&name, "%s", interp_variable_name(text->arena, m, v->inst));
    interp_place place = v->place;
    place.offset = address - interp_offset_of(address);
    if (place.type->op == OP_TypeArray || place.type->op == OP_TypeRuntimeArray) {
        util_text_printf(&name, "[%" PRIu64 "]",
                         (address >> INTERP_ELEMENT_SHIFT) % INTERP_MAX_ELEMENTS);
        place.type = place.type->element;
    }
    if (place.type->op == OP_TypeImage) {
        int32_t at[3];
        interp_texel_position(address, at);
        util_text_printf(text, "%s[%d, %d, %d].%c", util_text_string(&name), at[0], at[1], at[2],
                         "xyzw"[address / 4 % 4]);
        return (interp_named){ir_arg(m, place.type->def, 0)->type,
                              interp_image_type_of(m, place.type).channels};
    }
    interp_walk walk;
    interp_walk_start(&walk, &p->shapes, place);
    if (place.type->op != OP_TypeStruct || !descend(&walk, address))
        return (interp_named){0};
    return append_scalar(text, util_text_string(&name), &walk, address, size);
}

void interp_append_offset(util_text *text, const interp_binding *binding, interp_address address)
{
    unsigned element = (address >> INTERP_ELEMENT_SHIFT) % INTERP_MAX_ELEMENTS;
    util_text_printf(text, "set%u_binding%u", binding->set, binding->binding);
    if (element)
        util_text_printf(text, "[%u]", element);
    util_text_printf(text, "+%" PRIu64, interp_offset_of(address));
}

interp_named interp_append_name(util_text *text, const interp_program *p, interp_address address,
                                unsigned size)
{
    unsigned space = interp_space_of(address);
    uint64_t stage_offset = address & util_mask(INTERP_STAGE_SHIFT);
    for (uint32_t i = 0; i < p->variables.count; i++) {
        const interp_variable *v = &p->variables.data[i];
        interp_named named = {0};
        uint32_t storage = v->inst->type->storage;
        if ((space == SPACE_OUTPUTS && storage == SPV_StorageClass_Output) ||
            (space == SPACE_INPUTS && storage == SPV_StorageClass_Input)) {
            interp_walk walk;
            interp_walk_start(&walk, &p->shapes, v->place);
            named = append_scalar(
                text, interp_variable_name(text->arena, p->shapes.m, v->inst), &walk,
                v->place.spans_vertices ? interp_offset_of(address) : stage_offset, 0);
        } else if (space != SPACE_PHYSICAL && space == interp_space_of(v->place.offset)) {
            named = append_in_resource(text, p, v, address, size);
        }
        if (named.type)
            return named;
    }
    const interp_binding *binding = interp_binding_at(p->how.bindings, address);
    if (space == SPACE_OUTPUTS && stage_offset == INTERP_DISCARD_OFFSET) {
        static const ir_type flag = {.kind = IR_BOOL};
        util_text_printf(text, "discard");
        return (interp_named){&flag, 0};
    }
    if (space == SPACE_OUTPUTS && stage_offset > INTERP_DISCARD_OFFSET) {
        static const char *const names[] = {"the stream", "the strip", "the count of vertices",
                                            "the count of primitives"};
        static const ir_type number = {.kind = IR_INT};
        util_text_printf(text, "%s", names[(stage_offset - INTERP_STREAM_OFFSET) / 4 % 4]);
        return (interp_named){&number, 0};
    }
    if (space == SPACE_OUTPUTS) /* a built-in that only the other module has */
        util_text_printf(text, "%s",
                         spv_enumerant_name(SPV_KIND_BuiltIn,
                                            (stage_offset - INTERP_FIRST_BUILTIN_OFFSET) / 256));
    else if (space == SPACE_INPUTS) /* which a subpass input reads unasked */
        util_text_printf(text, "FragCoord.%c", "xyzw"[address / 4 % 4]);
    else if (binding)
        interp_append_offset(text, binding, address);
    else
        util_text_printf(text, "address 0x%" PRIx64, address);
    return (interp_named){0};
}

bool interp_parse_scalar(const char *text, const ir_type *type, uint64_t *bits)
{
    char *end;
    errno = 0;
    if (type->kind == IR_BOOL) {
        *bits = !strcmp(text, "true") || !strcmp(text, "1");
        return *bits || !strcmp(text, "false") || !strcmp(text, "0");
    }
    if (type->kind == IR_FLOAT) {
        double value = type->bits == 32 ? strtof(text, &end) : strtod(text, &end);
        *bits = interp_float_bits(value, type->bits);
        return end != text && !*end;
    }
    uint64_t value = strtoull(text, &end, strpbrk(text, "xX") ? 16 : 10);
    *bits = value & util_mask(type->bits);
    bool fits =
        *text == '-' ? util_sign_extend(value, type->bits) == (int64_t)value : *bits == value;
    return end != text && !*end && !errno && fits;
}

/* The fewest digits that read back as the same float. */
static void append_float(util_text *text, uint64_t bits, unsigned width)
{
    double value = interp_float_value(bits, width);
    char digits[32] = "nan";
    for (int count = 6; !isnan(value) && count <= 17; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if (interp_float_bits(strtod(digits, NULL), width) == bits)
            break;
    }
    util_text_printf(text, "%s", digits);
}

void interp_append_value(util_text *text, const ir_type *type, uint64_t bits, unsigned size)
{
    if (type && type->kind == IR_FLOAT && size > 1)
        append_float(text, bits, 8 * size);
    else if (type && type->kind == IR_BOOL)
        util_text_printf(text, bits ? "true" : "false");
    else if (type && type->kind == IR_INT && type->is_signed)
        util_text_printf(text, "%" PRId64, util_sign_extend(bits, 8 * size));
    else if (type && type->kind != IR_OTHER)
        util_text_printf(text, "%" PRIu64, bits);
    else
        util_text_printf(text, "0x%0*" PRIx64, (int)(2 * size), bits);
}
