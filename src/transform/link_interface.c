/* Lays a stage's inputs or outputs out over their locations, by Vulkan's "Location Assignment". */
#include "transform/link_interface.h"

#define MAX_LEAVES (4 * LINK_MAX_LOCATIONS)

/* Where the next scalar goes. */
typedef struct cursor {
    link_interface *in;
    link_variable *variable;
    uint32_t location;
    bool captures;
} cursor;

/* What the decorations of a variable, or of a member, hand down to its scalars. */
typedef struct inheritance {
    uint32_t component, qualifiers;
} inheritance;

uint32_t link_decoration_of(unsigned qualifier)
{
    static const uint32_t decorations[LINK_NUM_QUALIFIERS] = {
        SPV_Decoration_Flat,      SPV_Decoration_NoPerspective,   SPV_Decoration_Centroid,
        SPV_Decoration_Patch,     SPV_Decoration_PerPrimitiveEXT, SPV_Decoration_PerVertexKHR,
        SPV_Decoration_Invariant, SPV_Decoration_RelaxedPrecision};
    return decorations[qualifier];
}

uint32_t link_size_of(const ir_module *m, const ir_type *type)
{
    return type->lanes ? type->lanes : link_offset_of(m, type, type->count);
}

uint32_t link_offset_of(const ir_module *m, const ir_type *type, uint32_t index)
{
    if (type->op != OP_TypeStruct)
        return index * link_size_of(m, type->element);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < index; i++)
        offset += link_size_of(m, ir_member_type(m, type, i));
    return offset;
}

/* Those of a patch are counted apart. */
static uint32_t *place_of(const link_interface *in, const link_scalar *scalar)
{
    uint32_t first = scalar->qualifiers & LINK_PATCH ? LINK_MAX_LOCATIONS : 0;
    return &in->places[4 * (first + scalar->location) + scalar->component];
}

uint32_t link_scalar_at(const link_interface *in, const link_scalar *place)
{
    return *place_of(in, place);
}

/* `words` are the decoration and its literals. */
static void take_decoration(cursor *c, inheritance *from, const uint32_t *words, unsigned count)
{
    uint32_t value = count > 1 ? words[1] : 0;
    for (unsigned i = 0; i < LINK_NUM_QUALIFIERS; i++) {
        if (words[0] == link_decoration_of(i)) {
            from->qualifiers |= 1u << i;
            return;
        }
    }
    switch (words[0]) {
    case SPV_Decoration_Location: c->location = value; break;
    case SPV_Decoration_Component: from->component = value; break;
    case SPV_Decoration_Offset: c->variable->is_needed |= c->captures; break;
    case SPV_Decoration_PerViewNV: c->in->obstacle = "a variable has a value for each view"; break;
    case SPV_Decoration_Stream:
        c->variable->is_needed |= value != 0;
        c->variable->is_rigid |= value != 0;
        break;
    /* It sets how often a fragment shader runs, and means nothing elsewhere. */
    case SPV_Decoration_Sample:
        c->variable->is_needed |= c->in->model == SPV_ExecutionModel_Fragment;
        break;
    case SPV_Decoration_XfbBuffer:
    case SPV_Decoration_XfbStride:
    case SPV_Decoration_UserSemantic:
    case SPV_Decoration_UserTypeGOOGLE:
    case SPV_Decoration_RowMajor:
    case SPV_Decoration_ColMajor:
    case SPV_Decoration_MatrixStride: break;
    default: c->variable->is_needed = c->variable->is_rigid = true; break;
    }
}

static void place_vector(cursor *c, ir_type *type, inheritance from)
{
    link_interface *in = c->in;
    link_scalar scalar = {.variable = in->variables.count,
                          .location = c->location,
                          .component = from.component,
                          .qualifiers = from.qualifiers,
                          .type = ir_lane_type(type)};
    unsigned width = type->bits == 64 ? 2 : 1;
    for (unsigned lane = 0; lane < type->lanes; lane++, scalar.component += width) {
        if (lane && scalar.component == 4) {
            scalar.location = ++c->location;
            scalar.component = 0;
        }
        if (c->location >= LINK_MAX_LOCATIONS || scalar.component > 4 - width) {
            in->obstacle = c->location == LINK_NONE ? "a variable has no location"
                                                    : "a location or a component is too high";
            return;
        }
        for (uint32_t *place = place_of(in, &scalar), i = 0; i < width; i++) {
            in->obstacle = place[i] == LINK_NONE ? in->obstacle : "two variables overlap";
            place[i] = in->scalars.count;
        }
        UTIL_PUSH(in->m->arena, in->scalars, scalar);
    }
    c->location++;
}

static void place(cursor *c, ir_type *type, inheritance from)
{
    const ir_module *m = c->in->m;
    if (type->lanes && type->lanes <= 4 && type->kind != IR_BOOL) {
        place_vector(c, type, from);
        return;
    }
    if (!ir_is_aggregate(type) && type->op != OP_TypeMatrix)
        c->in->obstacle = "a variable holds other things than numbers";
    for (uint32_t i = 0; i < type->count && !c->in->obstacle; i++) {
        inheritance own = from;
        ir_for_note(note, m, type->def) {
            if (ir_is_member_decoration(note) && ir_lits(note)[0] == i)
                take_decoration(c, &own, ir_lits(note) + 1, note->num_lits - 1u);
        }
        place(c, ir_member_type(m, type, i), own);
    }
}

/* Front ends put some decorations of a block on its members. */
static bool has_decoration(const ir_module *m, const ir_inst *variable, uint32_t decoration)
{
    const ir_type *type = variable->type->element;
    while (type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray)
        type = type->element;
    return ir_decoration(m, variable, decoration) || ir_member_decoration(m, type, 0, decoration);
}

static bool has_vertices(const link_interface *in, const ir_inst *variable)
{
    bool is_input = in->storage == SPV_StorageClass_Input;
    bool is_patch = has_decoration(in->m, variable, SPV_Decoration_Patch);
    switch (in->model) {
    case SPV_ExecutionModel_TessellationControl: return !is_patch;
    case SPV_ExecutionModel_TessellationEvaluation: return is_input && !is_patch;
    case SPV_ExecutionModel_Geometry: return is_input;
    case SPV_ExecutionModel_MeshNV:
    case SPV_ExecutionModel_MeshEXT: return !is_input;
    default: return is_input && has_decoration(in->m, variable, SPV_Decoration_PerVertexKHR);
    }
}

static void add_variable(link_interface *in, ir_inst *inst)
{
    ir_module *m = in->m;
    link_variable variable = {
        .inst = inst, .type = inst->type->element, .first = in->scalars.count};
    if (has_vertices(in, inst)) {
        if (variable.type->op != OP_TypeArray) {
            in->obstacle = "a variable lacks its array of vertices";
            return;
        }
        variable.vertices = ir_arg(m, variable.type->def, 1);
        variable.type = variable.type->element;
    }
    const ir_type *type = variable.type;
    if (!type->leaves || type->leaves > MAX_LEAVES || type->depth > LINK_MAX_DEPTH) {
        in->obstacle = "a variable's size is not fixed, or is too large";
        return;
    }
    variable.is_rigid = !type->is_plain || (inst->num_args && !ir_is_zero(ir_arg(m, inst, 0)));
    cursor c = {in, &variable, LINK_NONE,
                in->storage == SPV_StorageClass_Output &&
                    ir_execution_mode(m, ir_arg(m, in->entry, 0), SPV_ExecutionMode_Xfb)};
    inheritance from = {0, inst->flags & IR_RELAXED ? LINK_RELAXED : 0};
    ir_for_note(note, m, inst) {
        if (!ir_is_name(note))
            take_decoration(&c, &from, ir_lits(note), note->num_lits);
    }
    place(&c, variable.type, from);
    variable.size = in->scalars.count - variable.first;
    UTIL_PUSH(m->arena, in->variables, variable);
}

static const char *obstacle_in(const ir_module *m)
{
    if (m->forbids & SPV_FORBIDS_OPTIMIZING)
        return "a decoration, execution mode or memory operand forbids optimizing";
    if (ir_has_capability(m, SPV_Capability_GeometryShaderPassthroughNV))
        return "the geometry stage passes its inputs through";
    return ir_has_capability(m, SPV_Capability_Linkage) ? "the module has linkage" : NULL;
}

link_interface link_describe(ir_module *m, ir_inst *entry, uint32_t storage)
{
    link_interface in = {.m = m,
                         .entry = entry,
                         .model = ir_lits(entry)[0],
                         .storage = storage,
                         .obstacle = obstacle_in(m)};
    size_t size = sizeof *in.places * 2 * 4 * LINK_MAX_LOCATIONS;
    in.places = memset(util_alloc(m->arena, size), 0xff, size);
    uint64_t *seen = util_bitset_new(m->arena, m->ref_bound); /* old modules may list one twice */
    for (unsigned i = 1; i < entry->num_args && !in.obstacle; i++) {
        ir_inst *variable = ir_arg(m, entry, i);
        if (variable->type->storage != storage || util_bit_test(seen, variable->ref))
            continue;
        util_bit_set(seen, variable->ref);
        if (variable->op != OP_Variable || !variable->type->element)
            in.obstacle = "a variable is untyped";
        else if (!has_decoration(m, variable, SPV_Decoration_BuiltIn))
            add_variable(&in, variable);
    }
    if (!in.obstacle)
        link_find_uses(&in);
    return in;
}
