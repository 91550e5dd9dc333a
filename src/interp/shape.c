/* Sizes and offsets of types in each layout. */
#include "interp/shape.h"

#include "interp/env.h"

/* Sizes saturate, so that no product of them overflows. */
#define MAX_SIZE UINT32_MAX

const interp_shape *interp_shape_of(const interp_shapes *shapes, const ir_type *type)
{
    static const interp_shape none = {0}, pointer = {.size = {1, 0, 8, 16}};
    if (type->op == OP_TypePointer) /* which a struct may hold before it is declared */
        return &pointer;
    const interp_shape *shape = shapes->by_ref[type->def->ref];
    return shape ? shape : &none;
}

static unsigned qualifier_of(uint32_t decoration)
{
    switch (decoration) {
    case SPV_Decoration_Flat: return INTERP_FLAT;
    case SPV_Decoration_NoPerspective: return INTERP_NO_PERSPECTIVE;
    case SPV_Decoration_Centroid: return INTERP_CENTROID;
    case SPV_Decoration_Sample: return INTERP_PER_SAMPLE;
    case SPV_Decoration_Invariant: return INTERP_INVARIANT;
    case SPV_Decoration_Volatile: return INTERP_VOLATILE;
    case SPV_Decoration_Patch: return INTERP_PATCH;
    case SPV_Decoration_PerPrimitiveEXT: return INTERP_PER_PRIMITIVE;
    case SPV_Decoration_PerVertexKHR: return INTERP_PER_VERTEX;
    case SPV_Decoration_Offset: return INTERP_HAS_OFFSET;
    default: return 0;
    }
}

static void read_member_note(interp_member *member, uint32_t decoration, uint32_t value)
{
    switch (decoration) {
    case SPV_Decoration_Offset: member->offset[LAYOUT_EXPLICIT] = value; break;
    case SPV_Decoration_MatrixStride: member->matrix_stride = value; break;
    case SPV_Decoration_RowMajor: member->row_major = true; break;
    case SPV_Decoration_Location: member->location = value; break;
    case SPV_Decoration_Component: member->component = value; break;
    case SPV_Decoration_BuiltIn: member->builtin = value; break;
    case SPV_Decoration_RelaxedPrecision: member->relaxed = true; break;
    default: break;
    }
    member->qualifiers |= qualifier_of(decoration);
}

static void shape_struct(interp_shapes *shapes, const ir_type *type, interp_shape *shape)
{
    shape->members = UTIL_NEW(shapes->arena, interp_member, type->count);
    bool can_be_held = true;
    uint64_t *size = shape->size;
    for (uint32_t i = 0; i < type->count; i++) {
        const uint64_t *part = interp_shape_of(shapes, ir_member_type(shapes->m, type, i))->size;
        if (part[LAYOUT_PACKED] >= 8)
            size[LAYOUT_PACKED] += size[LAYOUT_PACKED] & 4;
        interp_member *member = &shape->members[i];
        member->location = member->builtin = INTERP_NONE;
        for (unsigned layout = 0; layout < LAYOUT_COUNT; layout++) {
            member->offset[layout] = size[layout];
            size[layout] += layout == LAYOUT_EXPLICIT ? 0 : part[layout];
        }
        can_be_held &= part[LAYOUT_CELLS] != 0;
    }
    size[LAYOUT_PACKED] += size[LAYOUT_PACKED] & 4;
    size[LAYOUT_CELLS] = can_be_held ? UTIL_MAX(size[LAYOUT_CELLS], 1) : 0;
    ir_for_note(note, shapes->m, type->def) {
        const uint32_t *lits = ir_lits(note);
        shape->is_block |= note->op == OP_Decorate && (lits[0] == SPV_Decoration_Block ||
                                                       lits[0] == SPV_Decoration_BufferBlock);
        if (note->op == OP_MemberDecorate && lits[0] < type->count)
            read_member_note(&shape->members[lits[0]], lits[1], note->num_lits > 2 ? lits[2] : 0);
    }
}

static void shape_sequence(const interp_shapes *shapes, const ir_type *type, interp_shape *shape)
{
    const uint64_t *part = interp_shape_of(shapes, type->element)->size;
    for (unsigned layout = 0; layout < LAYOUT_COUNT; layout++)
        shape->size[layout] = part[layout] * shape->count;
    const uint32_t *stride = ir_decoration(shapes->m, type->def, SPV_Decoration_ArrayStride);
    shape->size[LAYOUT_EXPLICIT] = stride ? *stride : part[LAYOUT_PACKED];
    if (type->op == OP_TypeVector && !type->lanes)
        shape->size[LAYOUT_CELLS] = 0;
    if (type->op == OP_TypeVector)
        shape->size[LAYOUT_LOCATIONS] = (shape->size[LAYOUT_PACKED] + 15) & ~(uint64_t)15;
}

void interp_add_shape(interp_shapes *shapes, const ir_type *type, uint64_t length)
{
    interp_shape *shape = UTIL_NEW(shapes->arena, interp_shape, 1);
    shape->count = type->op == OP_TypeArray ? (length <= INT32_MAX ? length : 0) : type->count;
    if (type->op == OP_TypeStruct)
        shape_struct(shapes, type, shape);
    else if (interp_has_parts(type))
        shape_sequence(shapes, type, shape);
    else if (type->lanes == 1)
        *shape = (interp_shape){.size = {1, 0, type->bits == 64 ? 8 : 4, 16}};
    else if (type->op == OP_TypeImage || type->op == OP_TypeSampler)
        shape->size[LAYOUT_CELLS] = 1;
    else if (type->op == OP_TypeSampledImage)
        shape->size[LAYOUT_CELLS] = 2;
    for (unsigned layout = 0; layout < LAYOUT_COUNT; layout++)
        shape->size[layout] = UTIL_MIN(shape->size[layout], MAX_SIZE);
    shapes->by_ref[type->def->ref] = shape;
}

uint64_t interp_stride(const interp_shapes *shapes, const interp_place *place)
{
    const ir_type *type = place->type;
    const uint64_t *part = interp_shape_of(shapes, type->element)->size;
    if (place->spans_vertices)
        return 1u << INTERP_STAGE_SHIFT;
    if (place->layout == LAYOUT_LOCATIONS && type->op == OP_TypeVector)
        return part[LAYOUT_PACKED];
    if (place->layout != LAYOUT_EXPLICIT)
        return part[place->layout];
    if (type->op == OP_TypeVector)
        return place->row_major ? place->matrix_stride : interp_scalar_size(type->element);
    if (type->op != OP_TypeMatrix)
        return interp_shape_of(shapes, type)->size[LAYOUT_EXPLICIT];
    if (!place->matrix_stride)
        util_fail(shapes->arena->trap, HONE_ERROR_UNSUPPORTED,
                  "a pointer to a matrix whose stride is not known");
    return place->row_major ? interp_scalar_size(type->element) : place->matrix_stride;
}

/* Keeps the vertex. */
static void move_place(interp_place *place, uint64_t offset)
{
    place->offset = (place->offset & ~util_mask(INTERP_STAGE_SHIFT)) + offset;
}

static void place_builtin(interp_place *place, uint32_t builtin)
{
    place->layout = LAYOUT_PACKED;
    move_place(place, INTERP_BUILTIN_OFFSET(builtin, 0));
}

/* A member without a location follows the one before it. */
static void place_stage_member(interp_place *part, const interp_member *members, uint32_t index)
{
    const interp_member *member = &members[index], *anchor = member;
    while (anchor > members && anchor->location == INTERP_NONE)
        anchor--;
    if (anchor->location != INTERP_NONE)
        move_place(part, INTERP_LOCATION_OFFSET(anchor->location, member->component) +
                             member->offset[LAYOUT_LOCATIONS] - anchor->offset[LAYOUT_LOCATIONS]);
    part->offset |= part->qualifiers & INTERP_PATCH ? INTERP_PATCH_OFFSET : 0;
    if (member->builtin != INTERP_NONE)
        place_builtin(part, member->builtin);
}

interp_place interp_part(const interp_shapes *shapes, const interp_place *place, uint32_t index)
{
    const ir_type *type = place->type;
    if (!interp_has_parts(type) || (type->op == OP_TypeStruct && index >= type->count))
        util_fail(shapes->arena->trap, HONE_ERROR_UNSUPPORTED, "an index into Op%s",
                  spv_op_name(type->op));
    interp_place part = *place;
    part.spans_vertices = false;
    part.type = ir_member_type(shapes->m, type, index);
    if (type->op != OP_TypeStruct) {
        uint64_t stride = interp_stride(shapes, place);
        part.offset += index * stride;
        part.vector_span = type->op == OP_TypeVector ? (type->count - 1) * stride : 0;
        return part;
    }
    const interp_member *members = interp_shape_of(shapes, type)->members;
    part.offset += members[index].offset[place->layout];
    part.matrix_stride = members[index].matrix_stride;
    part.row_major = members[index].row_major;
    part.relaxed |= members[index].relaxed;
    part.qualifiers |= members[index].qualifiers;
    if (place->layout == LAYOUT_LOCATIONS)
        place_stage_member(&part, members, index);
    return part;
}

static uint32_t decoration_or_zero(const ir_module *m, const ir_inst *inst, uint32_t decoration)
{
    const uint32_t *value = ir_decoration(m, inst, decoration);
    return value ? *value : 0;
}

static bool spans_vertices(const interp_shapes *shapes, uint32_t model, const interp_place *place,
                           bool is_input, const uint32_t *builtin)
{
    const ir_type *type = place->type;
    if (type->op != OP_TypeArray)
        return false;
    while (type->op == OP_TypeArray)
        type = type->element;
    unsigned qualifiers = place->qualifiers;
    if (type->op == OP_TypeStruct && type->count)
        qualifiers |= interp_shape_of(shapes, type)->members[0].qualifiers;
    bool is_of_vertex =
        !(qualifiers & INTERP_PATCH) && (!builtin || *builtin <= SPV_BuiltIn_CullDistance);
    switch (model) {
    case SPV_ExecutionModel_TessellationControl: return is_of_vertex;
    case SPV_ExecutionModel_TessellationEvaluation:
    case SPV_ExecutionModel_Geometry: return is_of_vertex && is_input;
    case SPV_ExecutionModel_MeshEXT: return !is_input;
    case SPV_ExecutionModel_Fragment: return qualifiers & INTERP_PER_VERTEX;
    default: return false;
    }
}

interp_place interp_stage_place(const interp_shapes *shapes, uint32_t model,
                                const ir_inst *variable)
{
    const ir_module *m = shapes->m;
    uint32_t location =
        decoration_or_zero(m, variable, SPV_Decoration_Location) +
        decoration_or_zero(m, variable, SPV_Decoration_Index) * INTERP_SECOND_SOURCE;
    uint32_t component = decoration_or_zero(m, variable, SPV_Decoration_Component);
    interp_place place = {.type = variable->type->element,
                          .offset = INTERP_LOCATION_OFFSET(location, component),
                          .layout = LAYOUT_LOCATIONS,
                          .relaxed = variable->flags & IR_RELAXED};
    ir_for_note(note, m, variable) {
        if (note->op == OP_Decorate)
            place.qualifiers |= qualifier_of(ir_lits(note)[0]);
    }
    const uint32_t *builtin = ir_decoration(m, variable, SPV_Decoration_BuiltIn);
    place.offset |= place.qualifiers & INTERP_PATCH ? INTERP_PATCH_OFFSET : 0;
    if (builtin)
        place_builtin(&place, *builtin);
    place.spans_vertices = spans_vertices(
        shapes, model, &place, variable->type->storage == SPV_StorageClass_Input, builtin);
    return place;
}

void interp_walk_start(interp_walk *walk, const interp_shapes *shapes, interp_place root)
{
    walk->shapes = shapes;
    walk->depth = 0;
    walk->started = false;
    walk->places[0] = root;
}

void interp_walk_enter(interp_walk *walk, uint32_t index)
{
    if (walk->depth == INTERP_MAX_TYPE_DEPTH)
        util_fail(walk->shapes->arena->trap, HONE_ERROR_LIMIT, "types nested over %d deep",
                  INTERP_MAX_TYPE_DEPTH);
    walk->places[walk->depth + 1] = interp_part(walk->shapes, &walk->places[walk->depth], index);
    walk->indices[walk->depth++] = index;
}

static uint32_t count_here(const interp_walk *walk)
{
    return interp_shape_of(walk->shapes, walk->places[walk->depth].type)->count;
}

const interp_place *interp_walk_next(interp_walk *walk)
{
    if (walk->started) {
        do {
            if (!walk->depth)
                return NULL;
            walk->depth--;
        } while (walk->indices[walk->depth] + 1 >= count_here(walk));
        interp_walk_enter(walk, walk->indices[walk->depth] + 1);
    }
    walk->started = true;
    while (count_here(walk))
        interp_walk_enter(walk, 0);
    return &walk->places[walk->depth];
}
