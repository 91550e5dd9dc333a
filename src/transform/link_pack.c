/* Removes the outputs that the next stage does not read, and packs the others into new vectors.
 *
 * Each location gets one variable, the same on both sides: SPIRV-Cross and naga take the Component
 * decoration badly or not at all. Scalars share a vector only if their types and all their
 * qualifiers agree. A variable that cannot move stays as it is, and so does all that faces it. */
#include "transform/link.h"

enum {
    FROM,
    TO,
    SIDES
};

/* Up to one location's worth of outputs that are alike: a piece of an old vector, or a new one. */
typedef struct bundle {
    uint32_t outputs[4], count;
    uint32_t input; /* one that faces an output; LINK_NONE if the first stage alone reads them */
    uint32_t location;
    bool is_placed; /* of a piece */
} bundle;

typedef struct packer {
    const link_interface *sides[SIDES];
    util_arena *arena;
    bool *moved[SIDES]; /* by variable */
    link_home *homes[SIDES];
    ir_list added[SIDES];
    UTIL_VEC(bundle) pieces, vectors;
} packer;

static const link_scalar *scalar_of(const packer *p, int side, uint32_t index)
{
    return &p->sides[side]->scalars.data[index];
}

static const link_variable *variable_of(const packer *p, int side, uint32_t scalar)
{
    return &p->sides[side]->variables.data[scalar_of(p, side, scalar)->variable];
}

static bool *moves(const packer *p, int side, uint32_t scalar)
{
    return &p->moved[side][scalar_of(p, side, scalar)->variable];
}

/* The input that reads an output, or LINK_NONE. */
static uint32_t reader_of(const packer *p, uint32_t output)
{
    uint32_t input = link_scalar_at(p->sides[TO], scalar_of(p, FROM, output));
    return input != LINK_NONE && scalar_of(p, TO, input)->is_read ? input : LINK_NONE;
}

static bool shares_outputs(const link_interface *in)
{
    return in->model == SPV_ExecutionModel_TessellationControl ||
           in->model == SPV_ExecutionModel_MeshNV || in->model == SPV_ExecutionModel_MeshEXT;
}

/* With `only_removes`, all that is read stays where it is. */
static void choose_variables(const packer *p, bool only_removes)
{
    for (int side = FROM; side < SIDES; side++) {
        for (uint32_t i = 0; i < p->sides[side]->variables.count; i++) {
            const link_variable *v = &p->sides[side]->variables.data[i];
            p->moved[side][i] = !v->is_needed && !(v->is_read && (v->is_rigid || only_removes));
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t input = 0; input < p->sides[TO]->scalars.count; input++) {
            const link_variable *v = variable_of(p, TO, input);
            uint32_t output = link_scalar_at(p->sides[FROM], scalar_of(p, TO, input));
            if (output == LINK_NONE || !(v->is_read || v->is_needed))
                continue;
            bool *from = moves(p, FROM, output), *to = moves(p, TO, input);
            if (*from != *to || (*from && variable_of(p, FROM, output)->is_rigid)) {
                *from = *to = false;
                changed = true;
            }
        }
    }
}

static bool are_alike_on(const packer *p, int side, uint32_t a, uint32_t b)
{
    if (a == LINK_NONE || b == LINK_NONE)
        return a == b;
    return scalar_of(p, side, a)->type == scalar_of(p, side, b)->type &&
           scalar_of(p, side, a)->qualifiers == scalar_of(p, side, b)->qualifiers &&
           variable_of(p, side, a)->vertices == variable_of(p, side, b)->vertices;
}

static bool are_alike(const packer *p, const bundle *a, const bundle *b)
{
    return are_alike_on(p, FROM, a->outputs[0], b->outputs[0]) &&
           are_alike_on(p, TO, a->input, b->input);
}

static bool continues_piece(const packer *p, const bundle *piece, uint32_t output, uint32_t input)
{
    const link_scalar *first = scalar_of(p, FROM, piece->outputs[0]);
    const link_scalar *next = scalar_of(p, FROM, output);
    return first->variable == next->variable && first->location == next->location &&
           are_alike_on(p, FROM, piece->outputs[0], output) &&
           (input == LINK_NONE || piece->input == LINK_NONE ||
            are_alike_on(p, TO, piece->input, input));
}

static void find_pieces(packer *p)
{
    for (uint32_t output = 0; output < p->sides[FROM]->scalars.count; output++) {
        uint32_t input = reader_of(p, output);
        bool is_shared = scalar_of(p, FROM, output)->is_read && shares_outputs(p->sides[FROM]);
        if (!*moves(p, FROM, output) || (input == LINK_NONE && !is_shared))
            continue;
        if (!p->pieces.count || !continues_piece(p, &UTIL_LAST(p->pieces), output, input))
            UTIL_PUSH(p->arena, p->pieces, (bundle){.input = LINK_NONE});
        bundle *piece = &UTIL_LAST(p->pieces);
        piece->outputs[piece->count++] = output;
        piece->input = piece->input == LINK_NONE ? input : piece->input;
    }
}

/* False if none of the vectors from `first` on has room for them together. */
static bool place_together(const packer *p, uint32_t first, uint32_t capacity,
                           const uint32_t *outputs, uint32_t count)
{
    for (uint32_t at = first; at < p->vectors.count; at++) {
        bundle *v = &p->vectors.data[at];
        if (v->count + count <= capacity) {
            memcpy(v->outputs + v->count, outputs, count * sizeof *outputs);
            v->count += count;
            return true;
        }
    }
    return false;
}

/* Fills as few vectors as will hold the pieces that are like `model`. In this order of sizes a
 * piece is cut only if one must be, and never a pair, which may be a coordinate that a GPU fetches
 * with. */
static void pack_alike(packer *p, const bundle *model)
{
    static const uint32_t sizes[] = {4, 2, 3, 1};
    bundle *end = p->pieces.data + p->pieces.count;
    uint32_t capacity = scalar_of(p, FROM, model->outputs[0])->type->bits == 64 ? 2 : 4;
    uint32_t first = p->vectors.count, total = 0;
    for (const bundle *piece = model; piece < end; piece++)
        total += are_alike(p, model, piece) ? piece->count : 0;
    for (uint32_t room = 0; room < total; room += capacity)
        UTIL_PUSH(p->arena, p->vectors, (bundle){.input = model->input});
    for (size_t size = 0; size < UTIL_COUNT(sizes); size++) {
        for (bundle *piece = p->pieces.data; piece < end; piece++) {
            if (piece->count != sizes[size] || !are_alike(p, model, piece))
                continue;
            piece->is_placed = true;
            if (place_together(p, first, capacity, piece->outputs, piece->count))
                continue;
            for (uint32_t i = 0; i < piece->count; i++)
                place_together(p, first, capacity, &piece->outputs[i], 1);
        }
    }
}

/* Gives the vectors the lowest free locations. False if that is worse than to leave what is read
 * where it is, or no better. */
static bool assign_locations(const packer *p)
{
    bool is_taken[LINK_MAX_LOCATIONS] = {0}, was_used[2][LINK_MAX_LOCATIONS] = {{0}};
    bool drops_lanes = false;
    uint32_t old_count = 0, old_end = 0, end = 0;
    bool *is_live = UTIL_NEW(p->arena, bool, p->sides[FROM]->variables.count);
    for (uint32_t i = 0; i < p->pieces.count; i++)
        is_live[scalar_of(p, FROM, p->pieces.data[i].outputs[0])->variable] = true;
    for (int side = FROM; side < SIDES; side++) {
        for (uint32_t i = 0; i < p->sides[side]->scalars.count; i++) {
            const link_scalar *s = scalar_of(p, side, i);
            is_taken[s->location] |= !*moves(p, side, i);
            bool stays = variable_of(p, side, i)->is_read || (side == FROM && is_live[s->variable]);
            if (!*moves(p, side, i) || !stays)
                continue;
            drops_lanes |= side == TO ? !s->is_read : reader_of(p, i) == LINK_NONE;
            bool *used = &was_used[(s->qualifiers & LINK_PATCH) != 0][s->location];
            old_count += !*used;
            *used = true;
            old_end = UTIL_MAX(old_end, s->location + 1);
        }
    }
    for (uint32_t i = 0; i < p->vectors.count; i++) {
        while (end < old_end && is_taken[end])
            end++;
        p->vectors.data[i].location = end++;
    }
    return end <= old_end && p->vectors.count <= old_count &&
           (drops_lanes || end < old_end || p->vectors.count < old_count);
}

static ir_inst *add_variable(packer *p, int side, uint32_t storage, uint32_t like, unsigned lanes)
{
    ir_module *m = p->sides[side]->m;
    const link_scalar *scalar = scalar_of(p, side, like);
    ir_inst *vertices = variable_of(p, side, like)->vertices;
    ir_type *type = ir_type_with_lanes(m, scalar->type, lanes);
    if (vertices)
        type = ir_type_make(m, OP_TypeArray, 2, (ir_inst *[]){type->def, vertices}, 0, NULL);
    ir_type *pointer = ir_type_pointer(m, storage, type);
    ir_inst *zero = variable_of(p, side, like)->inst->num_args ? ir_const_zero(m, type) : NULL;
    ir_inst *variable = ir_make(m, OP_Variable, pointer, zero != NULL, &zero, 1, &storage);
    variable->flags |= scalar->qualifiers & LINK_RELAXED ? IR_RELAXED : 0;
    ir_list_append(&p->added[side], variable);
    return variable;
}

/* Whether a part of the variable already lies in another vector, which may have taken its name. */
static bool has_other_vector(const packer *p, int side, const link_variable *variable)
{
    for (uint32_t i = 0; i < variable->size; i++) {
        if (p->homes[side][variable->first + i].variable)
            return true;
    }
    return false;
}

/* GLSL before 4.10 and GLSL ES before 3.10 match by name, so a vector that is mixed gets one name
 * on both sides. `scalars` are those of each side's lanes. */
static void name_vector(const packer *p, const bundle *v, uint32_t scalars[][4], const char **names)
{
    const link_variable *owners[SIDES] = {NULL, NULL};
    bool is_mixed = false, is_named = false;
    for (int s = FROM; s < SIDES; s++) {
        for (uint32_t lane = 0; lane < v->count; lane++) {
            if (scalars[s][lane] == LINK_NONE)
                continue;
            const link_variable *owner = variable_of(p, s, scalars[s][lane]);
            is_mixed |= (owners[s] && owners[s] != owner) || !owner->type->lanes ||
                        has_other_vector(p, s, owner);
            is_named |= ((owner->inst->flags | owner->type->def->flags) & IR_NAMED) != 0;
            owners[s] = owner;
        }
    }
    const char *stage = link_kind_of(p->sides[FROM]->model)->extension;
    for (int s = FROM; s < SIDES && is_named && owners[s]; s++)
        names[s] = is_mixed ? util_format(p->arena, "%s_out%u", stage, v->location)
                            : ir_name(p->sides[s]->m, owners[s]->inst);
}

static void declare_vector(packer *p, const bundle *v)
{
    uint32_t scalars[SIDES][4], likes[SIDES] = {v->outputs[0], v->input};
    for (uint32_t lane = 0; lane < v->count; lane++) {
        scalars[FROM][lane] = v->outputs[lane];
        scalars[TO][lane] = reader_of(p, v->outputs[lane]);
        if (variable_of(p, FROM, v->outputs[lane])->inst->num_args)
            likes[FROM] = v->outputs[lane]; /* so that it gets the initializer */
    }
    const char *names[SIDES] = {NULL, NULL};
    name_vector(p, v, scalars, names);
    for (int side = FROM; side < SIDES && likes[side] != LINK_NONE; side++) {
        ir_module *m = p->sides[side]->m;
        ir_inst *variable = add_variable(p, side, p->sides[side]->storage, likes[side], v->count);
        uint32_t qualifiers = scalar_of(p, side, likes[side])->qualifiers & ~(uint32_t)LINK_RELAXED;
        for (unsigned i = 0; i < LINK_NUM_QUALIFIERS; i++) {
            if (qualifiers >> i & 1)
                ir_decorate(m, variable, link_decoration_of(i), 0, NULL);
        }
        ir_decorate(m, variable, SPV_Decoration_Location, 1, &v->location);
        if (names[side])
            ir_add_note(m, variable, ir_make_string(m, OP_Name, variable, names[side]));
        for (uint32_t lane = 0; lane < v->count; lane++) {
            if (scalars[side][lane] != LINK_NONE)
                p->homes[side][scalars[side][lane]] = (link_home){NULL, variable, lane};
        }
    }
}

/* For the outputs that only their own invocation reads back. */
static void declare_privates(packer *p)
{
    for (uint32_t i = 0; i < p->sides[FROM]->scalars.count; i++) {
        link_home *home = &p->homes[FROM][i];
        if (*moves(p, FROM, i) && scalar_of(p, FROM, i)->is_read && !home->variable)
            home->variable = add_variable(p, FROM, SPV_StorageClass_Private, i, 1);
    }
}

bool link_pack(const link_seam *seam)
{
    packer p = {.sides = {&seam->from, &seam->to}, .arena = seam->from.m->arena};
    for (int side = FROM; side < SIDES; side++) {
        p.moved[side] = UTIL_NEW(p.arena, bool, p.sides[side]->variables.count);
        p.homes[side] = UTIL_NEW(p.arena, link_home, p.sides[side]->scalars.count);
    }
    choose_variables(&p, false);
    find_pieces(&p);
    for (uint32_t i = 0; i < p.pieces.count; i++) {
        if (!p.pieces.data[i].is_placed)
            pack_alike(&p, &p.pieces.data[i]);
    }
    if (!assign_locations(&p)) {
        choose_variables(&p, true);
        p.vectors.count = 0;
    }
    bool changed = false;
    for (int side = FROM; side < SIDES; side++) {
        for (uint32_t i = 0; i < p.sides[side]->variables.count; i++)
            changed |= p.moved[side][i];
    }
    if (!changed)
        return false;
    for (uint32_t i = 0; i < p.vectors.count; i++)
        declare_vector(&p, &p.vectors.data[i]);
    declare_privates(&p);
    for (int side = FROM; side < SIDES; side++) {
        link_move_scalars(p.sides[side], p.moved[side], p.homes[side]);
        link_replace_variables(p.sides[side], p.moved[side], p.added[side]);
    }
    return true;
}
