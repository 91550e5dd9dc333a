/* Moves the scalars of a stage's inputs or outputs to other places. Each access is taken apart into
 * scalars where it stands, and the optimizer joins them again. */
#include "transform/link.h"
#include "transform/transform.h"

typedef struct mover {
    const link_interface *in;
    ir_module *m;
    const bool *moved;
    const link_home *homes;
    /* Of the access that is being rewritten. */
    ir_block *block;
    const ir_inst *access;
    ir_inst *vertex;
} mover;

uint32_t link_enter_part(const ir_module *m, const ir_type *type, uint32_t *index)
{
    if (type->op != OP_TypeStruct) {
        uint32_t size = link_size_of(m, type->element), part = *index / size;
        *index %= size;
        return part;
    }
    uint32_t part = 0;
    for (uint32_t size; *index >= (size = link_size_of(m, ir_member_type(m, type, part))); part++)
        *index -= size;
    return part;
}

static ir_inst *append(const mover *v, spv_op op, ir_type *type, unsigned num_args,
                       ir_inst *const *args)
{
    return opt_append(v->m, v->block, v->access->loc, op, type, num_args, args);
}

static ir_type *type_at_vertex(const mover *v, const link_home *home)
{
    return v->vertex ? home->variable->type->element->element : home->variable->type->element;
}

/* To the home's scalar, or to all that its variable has for the vertex. */
static ir_inst *point_at(const mover *v, const link_home *home, bool is_whole)
{
    ir_inst *path[LINK_MAX_DEPTH + 4] = {home->variable, v->vertex};
    unsigned length = v->vertex ? 2 : 1;
    ir_type *type = type_at_vertex(v, home);
    for (uint32_t index = home->index; !is_whole && type->lanes != 1;) {
        uint32_t part = link_enter_part(v->m, type, &index);
        path[length++] = ir_const_uint(v->m, part);
        type = ir_member_type(v->m, type, part);
    }
    if (length == 1)
        return home->variable;
    type = ir_type_pointer(v->m, home->variable->type->storage, type);
    return append(v, OP_AccessChain, type, length, path);
}

static ir_inst *as_loaded(const mover *v, ir_inst *value)
{
    value->flags |= v->access->flags & (IR_RELAXED | IR_NON_UNIFORM);
    return value;
}

/* A home's whole vector is loaded if it is an input, so that the lanes share the load. */
static ir_inst *load_scalar(const mover *v, ir_type *type, const link_home *home)
{
    if (!home->variable)
        return home->constant ? home->constant : ir_undef(v->m, type);
    bool is_whole = v->in->storage == SPV_StorageClass_Input && type_at_vertex(v, home)->lanes > 1;
    ir_inst *pointer = point_at(v, home, is_whole);
    ir_inst *value = as_loaded(v, append(v, OP_Load, pointer->type->element, 1, &pointer));
    return is_whole ? as_loaded(v, transform_append_extract(v->m, v->block, value, home->index))
                    : value;
}

static ir_inst *load(mover *v, ir_type *type, uint32_t first, bool spans_vertices)
{
    if (type->lanes == 1)
        return load_scalar(v, type, &v->homes[first]);
    ir_inst **parts = UTIL_NEW_RAW(v->m->scratch, ir_inst *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        ir_type *part = ir_member_type(v->m, type, i);
        v->vertex = spans_vertices ? ir_const_uint(v->m, i) : v->vertex;
        parts[i] = load(v, part, first, false);
        first += spans_vertices ? 0 : link_size_of(v->m, part);
    }
    return as_loaded(v, append(v, OP_CompositeConstruct, type, type->count, parts));
}

static void store_vector(const mover *v, ir_inst *value, const link_home *homes)
{
    ir_inst *lanes[4];
    const link_home *live[4];
    unsigned count = 0;
    for (unsigned i = 0; i < value->type->lanes; i++) {
        if (!homes[i].variable)
            continue;
        live[count] = &homes[i];
        lanes[count++] =
            value->type->lanes == 1 ? value : transform_append_extract(v->m, v->block, value, i);
    }
    ir_type *whole = count > 1 ? type_at_vertex(v, live[0]) : NULL;
    bool fills_home = whole && whole->lanes == count;
    for (unsigned i = 0; i < count; i++)
        fills_home &= live[i]->variable == live[0]->variable && live[i]->index == i;
    if (fills_home) {
        lanes[0] = append(v, OP_CompositeConstruct, whole, count, lanes);
        count = 1;
    }
    for (unsigned i = 0; i < count; i++)
        append(v, OP_Store, NULL, 2, (ir_inst *[]){point_at(v, live[i], fills_home), lanes[i]});
}

static void store(mover *v, ir_inst *value, uint32_t first, bool spans_vertices)
{
    if (value->type->lanes) {
        store_vector(v, value, &v->homes[first]);
        return;
    }
    for (uint32_t i = 0; i < value->type->count; i++) {
        ir_inst *part = transform_append_extract(v->m, v->block, value, i);
        v->vertex = spans_vertices ? ir_const_uint(v->m, i) : v->vertex;
        store(v, part, first, false);
        first += spans_vertices ? 0 : link_size_of(v->m, part->type);
    }
}

static const link_pointer *moved_operand(const mover *v, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        const link_pointer *pointer = link_pointer_of(v->in, ir_arg(v->m, inst, i));
        if (pointer && v->moved[pointer->variable - v->in->variables.data])
            return pointer;
    }
    return NULL;
}

/* Chains and debug records go. A rigid variable moves only if it is an output that nobody reads. */
static void rewrite(void *user, ir_block *block, ir_inst *inst)
{
    mover *v = user;
    const link_pointer *pointer = moved_operand(v, inst);
    if (!pointer) {
        ir_append(block, inst);
        return;
    }
    v->block = block;
    v->access = inst;
    v->vertex = pointer->vertex;
    bool spans_vertices = pointer->variable->vertices && !pointer->vertex;
    if (inst->op == OP_Load)
        ir_replace(v->m, inst, load(v, inst->type, pointer->first, spans_vertices));
    else if (inst->op == OP_Store && !pointer->variable->is_rigid)
        store(v, ir_arg(v->m, inst, 1), pointer->first, spans_vertices);
}

void link_move_scalars(const link_interface *in, const bool *moved, const link_home *homes)
{
    transform_rewrite_bodies(in->m, rewrite,
                             &(mover){.in = in, .m = in->m, .moved = moved, .homes = homes});
}

/* A debug record may still name it, so it stays as a private word for the optimizer to remove. */
static void retire(ir_module *m, ir_inst *variable)
{
    variable->type = ir_type_pointer(m, SPV_StorageClass_Private, ir_type_uint(m));
    variable->flags = variable->num_args = 0;
    ir_lits(variable)[0] = SPV_StorageClass_Private;
}

void link_replace_variables(const link_interface *in, const bool *moved, ir_list added)
{
    ir_module *m = in->m;
    UTIL_VEC(ir_inst *) listed = {0};
    for (unsigned i = 0; i < in->entry->num_args; i++) {
        ir_inst *arg = ir_arg(m, in->entry, i);
        const link_pointer *pointer = link_pointer_of(in, arg);
        if (pointer && moved[pointer->variable - in->variables.data])
            retire(m, arg);
        else
            UTIL_PUSH(m->scratch, listed, arg);
    }
    for (ir_inst *variable = added.first, *next; variable; variable = next) {
        next = variable->next;
        ir_list_append(&m->globals, variable);
        if (variable->type->storage == in->storage || m->version >= SPV_VERSION(1, 4))
            UTIL_PUSH(m->scratch, listed, variable);
    }
    m->entry_points = (ir_list){0};
    ir_list_append(&m->entry_points, ir_make(m, OP_EntryPoint, NULL, listed.count, listed.data,
                                             in->entry->num_lits, ir_lits(in->entry)));
    transform_order_globals(m);
}

static void mark_operands(void *m, ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++)
        ir_arg(m, inst, i)->mark = true;
}

bool link_drop_unlisted(ir_module *m)
{
    bool changed = false;
    transform_clear_marks(m);
    mark_operands(m, m->entry_points.first);
    ir_for_func(func, m)
        ir_visit_func(func, mark_operands, m);
    ir_for_list(global, m->globals) {
        if (global->op == OP_Variable && !global->mark &&
            (global->type->storage == SPV_StorageClass_Input ||
             global->type->storage == SPV_StorageClass_Output)) {
            retire(m, global);
            changed = true;
        }
    }
    if (changed)
        transform_order_globals(m);
    return changed;
}
