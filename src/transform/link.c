/* Which stages follow one another, and whether two of them match. */
#include "transform/link.h"

enum {
    VERTEX = 0x1,
    CONTROL = 0x2,
    EVALUATION = 0x4,
    GEOMETRY = 0x8,
    FRAGMENT = 0x10,
    TASK = 0x40,
    MESH = 0x80
};

const link_kind *link_kind_of(uint32_t model)
{
    /* OpenGL needs no control stage ahead of an evaluation stage. */
    static const link_kind kinds[] = {
        {"vertex", "vert", VERTEX, CONTROL | EVALUATION | GEOMETRY | FRAGMENT, 0},
        {"tessellation control", "tesc", CONTROL, EVALUATION, 1},
        {"tessellation evaluation", "tese", EVALUATION, GEOMETRY | FRAGMENT, 2},
        {"geometry", "geom", GEOMETRY, FRAGMENT, 3},
        {"task", "task", TASK, MESH, 4},
        {"mesh", "mesh", MESH, FRAGMENT, 5},
        {"fragment", "frag", FRAGMENT, 0, 6}};
    switch (model) {
    case SPV_ExecutionModel_Vertex: return &kinds[0];
    case SPV_ExecutionModel_TessellationControl: return &kinds[1];
    case SPV_ExecutionModel_TessellationEvaluation: return &kinds[2];
    case SPV_ExecutionModel_Geometry: return &kinds[3];
    case SPV_ExecutionModel_TaskNV:
    case SPV_ExecutionModel_TaskEXT: return &kinds[4];
    case SPV_ExecutionModel_MeshNV:
    case SPV_ExecutionModel_MeshEXT: return &kinds[5];
    case SPV_ExecutionModel_Fragment: return &kinds[6];
    default: return NULL;
    }
}

link_seam link_find_seam(ir_module *from, ir_module *to)
{
    link_seam seam;
    seam.from = link_describe(from, from->entry_points.first, SPV_StorageClass_Output);
    seam.to = link_describe(to, to->entry_points.first, SPV_StorageClass_Input);
    return seam;
}

static const char *describe_place(const link_interface *in, const link_scalar *scalar)
{
    util_text text = {.arena = in->m->arena};
    const link_variable *variable = &in->variables.data[scalar->variable];
    const char *name = ir_name(in->m, variable->inst);
    name = name && *name ? name : ir_name(in->m, variable->type->def);
    util_text_printf(&text, "%slocation %u", scalar->qualifiers & LINK_PATCH ? "patch " : "",
                     scalar->location);
    if (scalar->component)
        util_text_printf(&text, ", component %u", scalar->component);
    if (name && *name)
        util_text_printf(&text, " ('%.100s')", name);
    return util_text_string(&text);
}

static const char *describe_type(util_arena *arena, const link_scalar *scalar)
{
    const ir_type *type = scalar->type;
    return util_format(arena, "%s%u%s",
                       type->kind == IR_FLOAT ? "float"
                       : type->is_signed      ? "int"
                                              : "uint",
                       type->bits, scalar->qualifiers & LINK_PER_PRIMITIVE ? " per primitive" : "");
}

static bool have_one_type(const link_scalar *a, const link_scalar *b)
{
    return a->type->kind == b->type->kind && a->type->bits == b->type->bits &&
           a->type->is_signed == b->type->is_signed && a->component == b->component &&
           !((a->qualifiers ^ b->qualifiers) & LINK_PER_PRIMITIVE);
}

void link_require_match(const link_seam *seam, const char *from_name, const char *to_name)
{
    util_arena *arena = seam->to.m->arena;
    const char *from = link_kind_of(seam->from.model)->name;
    const char *to = link_kind_of(seam->to.model)->name;
    for (uint32_t i = 0; i < seam->to.scalars.count; i++) {
        const link_scalar *input = &seam->to.scalars.data[i];
        if (!input->is_read)
            continue;
        uint32_t index = link_scalar_at(&seam->from, input);
        if (index == LINK_NONE)
            util_fail(arena->trap, HONE_ERROR_INPUT,
                      "%s: the %s stage reads %s, but the %s stage (%s) has no output there",
                      to_name, to, describe_place(&seam->to, input), from, from_name);
        const link_scalar *output = &seam->from.scalars.data[index];
        if (!have_one_type(input, output))
            util_fail(arena->trap, HONE_ERROR_INPUT,
                      "%s: the %s stage reads %s as %s, but the %s stage (%s) writes %s", to_name,
                      to, describe_place(&seam->to, input), describe_type(arena, input), from,
                      from_name, describe_type(arena, output));
    }
}
