/* Turns misplaced handles into tickets; see handles.h. A type's `mark` is the ref of its form with
 * tickets, and its `uses` the number of its nodes. */
#include "legalize/handles.h"

#define MAX_LEAVES 4096

static bool give_up(handles *h, const char *obstacle)
{
    h->obstacle = h->obstacle ? h->obstacle : obstacle;
    return false;
}

/* A type with leaves is at most 32 deep. */
static ir_type *with_tickets(handles *h, ir_type *type)
{
    ir_module *m = h->m;
    ir_inst *def = type->def;
    if (!type->has_handle)
        return type;
    if (def->mark)
        return ir_def(m, def->mark)->type;
    ir_type *result = h->ticket;
    def->uses = 1;
    if (!type->leaves || type->leaves > MAX_LEAVES) {
        give_up(h, "a copy of an array of resources is too long, or of unknown length");
    } else if (ir_is_aggregate(type)) {
        ir_inst **args = UTIL_NEW_RAW(m->scratch, ir_inst *, def->num_args);
        def->uses = 0;
        for (unsigned i = 0; i < def->num_args; i++) {
            args[i] = ir_arg(m, def, i);
            if (ir_is_value(args[i]) || !args[i]->type->has_handle)
                continue;
            args[i] = with_tickets(h, args[i]->type)->def;
            def->uses += ir_arg(m, def, i)->uses;
        }
        result = ir_type_make(m, def->op, def->num_args, args, 0, NULL);
    }
    def->mark = result->def->ref;
    return result;
}

static uint32_t count_nodes(handles *h, ir_type *type)
{
    return with_tickets(h, type) == type ? 0 : type->def->uses;
}

static handles_value new_nodes(handles *h, ir_type *type)
{
    handles_value value = {.type = type, .node = h->nodes.count};
    uint32_t count = count_nodes(h, type);
    handles_spend(h, count);
    for (uint32_t i = 0; i < count; i++)
        UTIL_PUSH(h->m->scratch, h->nodes, (handles_node){.parent = value.node + i});
    return value;
}

static handles_value member_of(handles *h, handles_value whole, uint32_t index)
{
    handles_value part = {.type = ir_member_type(h->m, whole.type, index), .node = whole.node};
    for (uint32_t i = 0; whole.type->op == OP_TypeStruct && i < index; i++)
        part.node += count_nodes(h, ir_member_type(h->m, whole.type, i));
    return part;
}

handles_node *handles_root(handles *h, uint32_t node)
{
    handles_node *nodes = h->nodes.data;
    while (nodes[node].parent != node)
        node = nodes[node].parent = nodes[nodes[node].parent].parent;
    return &nodes[node];
}

static void add_origin(handles *h, handles_node *root, uint32_t origin)
{
    for (uint32_t i = 0; i < root->origins.count; i++) {
        if (root->origins.data[i] == origin)
            return;
    }
    if (handles_spend(h, root->origins.count / 8))
        UTIL_PUSH(h->m->scratch, root->origins, origin);
}

static void unite(handles *h, handles_value a, handles_value b)
{
    uint32_t count = count_nodes(h, a.type);
    if (count != count_nodes(h, b.type))
        give_up(h, "a struct of resources is copied to one of another shape");
    for (uint32_t i = 0; i < count && handles_spend(h, 1); i++) {
        handles_node *kept = handles_root(h, a.node + i), *merged = handles_root(h, b.node + i);
        for (uint32_t at = 0; kept != merged && at < merged->origins.count; at++)
            add_origin(h, kept, merged->origins.data[at]);
        merged->parent = kept->parent;
    }
}

static uint32_t number_origin(handles *h, const handles_origin *origin)
{
    for (uint32_t i = 0; i < h->origins.count; i++) {
        const handles_origin *known = &h->origins.data[i];
        if (known->variable == origin->variable && known->flags == origin->flags &&
            known->length == origin->length &&
            !memcmp(known->steps, origin->steps, origin->length * sizeof *origin->steps))
            return i;
    }
    handles_spend(h, h->origins.count / 8);
    UTIL_PUSH(h->m->scratch, h->origins, *origin);
    return h->origins.count - 1;
}

/* A place inside a global. */
typedef struct place {
    handles_origin origin;
    ir_inst *lanes[HANDLES_TICKET_LANES];
    unsigned num_indices;
} place;

static bool enter(handles *h, ir_block *block, place *p, ir_inst *index)
{
    uint64_t member = 0;
    bool is_struct = p->origin.type->op == OP_TypeStruct;
    if (p->origin.length == OPT_MAX_PATH ||
        (!is_struct && p->num_indices == HANDLES_TICKET_LANES - 1))
        return give_up(h, "resources lie too deep in arrays and structs");
    if (is_struct)
        ir_const_scalar(index, &member);
    else
        p->lanes[++p->num_indices] = transform_append_as_uint(h->m, block, index);
    p->origin.steps[p->origin.length++] = is_struct ? (uint32_t)member : HANDLES_INDEX;
    p->origin.type = ir_member_type(h->m, p->origin.type, (uint32_t)member);
    return true;
}

/* The tickets for all that is at the place, whose origins are added to the nodes of `value`. */
static ir_inst *issue(handles *h, ir_block *block, place p, handles_value value)
{
    ir_module *m = h->m;
    ir_type *type = p.origin.type, *result_type = with_tickets(h, type);
    if (!type->has_handle)
        give_up(h, "a global struct holds both resources and numbers");
    if (!handles_spend(h, 1))
        return ir_undef(m, result_type);
    if (!ir_is_aggregate(type)) {
        uint32_t origin = number_origin(h, &p.origin);
        add_origin(h, handles_root(h, value.node), origin);
        p.lanes[0] = ir_const_uint(m, origin);
        for (unsigned i = p.num_indices + 1; i < HANDLES_TICKET_LANES; i++)
            p.lanes[i] = ir_const_uint(m, 0);
        return opt_append(m, block, 0, OP_CompositeConstruct, h->ticket, HANDLES_TICKET_LANES,
                          p.lanes);
    }
    ir_inst *result = ir_new(m, OP_CompositeConstruct, result_type, type->count, 0);
    for (uint32_t i = 0; i < type->count; i++) {
        place inner = p;
        if (!enter(h, block, &inner, ir_const_uint(m, i)))
            return ir_undef(m, result_type);
        ir_set_arg(result, i, issue(h, block, inner, member_of(h, value, i)));
    }
    return ir_append(block, result);
}

static ir_inst *issue_for_load(handles *h, ir_block *block, const ir_inst *load,
                               handles_value value)
{
    opt_path path = {0};
    if (load->op == OP_Load)
        opt_trace_path(h->m, ir_arg(h->m, load, 0), &path);
    bool is_known = path.root && path.root->op == OP_Variable && !path.is_cut &&
                    path.root->type->storage == SPV_StorageClass_UniformConstant;
    if (!is_known) {
        give_up(h, "a variable holds a resource that does not come from a global");
        return ir_undef(h->m, h->ticket);
    }
    uint32_t flags = (load->flags | ir_arg(h->m, load, 0)->flags) & (IR_NON_UNIFORM | IR_RELAXED);
    place p = {.origin = {.variable = path.root, .type = path.root->type->element, .flags = flags}};
    for (unsigned i = 0; i < path.length; i++) {
        p.origin.flags |= path.indices[i]->flags & IR_NON_UNIFORM;
        if (!enter(h, block, &p, path.indices[i]))
            return ir_undef(h->m, h->ticket);
    }
    return issue(h, block, p, value);
}

/* Makes an operand hold tickets, which flow to `target`. Any code goes at the end of `block`. */
static void flow(handles *h, ir_block *block, ir_inst *inst, unsigned arg, handles_value target)
{
    const ir_inst *operand = ir_arg(h->m, inst, arg);
    handles_value source = handles_value_of(h, operand);
    if (!target.type->has_handle || h->obstacle)
        return;
    if (source.type)
        unite(h, target, source);
    else if (operand->op == OP_Undef)
        ir_set_arg(inst, arg, ir_undef(h->m, with_tickets(h, operand->type)));
    else
        ir_set_arg(inst, arg, issue_for_load(h, block, operand, target));
}

static void retype(handles *h, ir_inst *inst, handles_value value)
{
    if (!value.type->has_handle)
        return;
    ir_type *type = with_tickets(h, value.type);
    h->values[inst->ref] = value;
    inst->type =
        inst->type->op == OP_TypePointer ? ir_type_pointer(h->m, inst->type->storage, type) : type;
}

static handles_value follow_indices(handles *h, handles_value value, const ir_inst *inst)
{
    bool is_chain = ir_is_access_chain(inst);
    for (unsigned i = 0; i < (is_chain ? inst->num_args - 1u : inst->num_lits); i++) {
        uint64_t index = is_chain ? 0 : ir_lits(inst)[i];
        if (is_chain)
            ir_const_scalar(ir_arg(h->m, inst, i + 1), &index);
        value = member_of(h, value, (uint32_t)index);
    }
    return value;
}

/* Before SPIR-V 1.4, a select of vectors takes a condition for each lane. */
static void widen_condition(ir_module *m, ir_block *block, ir_inst *select)
{
    ir_inst *lanes[HANDLES_TICKET_LANES];
    for (unsigned i = 0; i < HANDLES_TICKET_LANES; i++)
        lanes[i] = ir_arg(m, select, 0);
    ir_type *type = ir_type_with_lanes(m, lanes[0]->type, HANDLES_TICKET_LANES);
    ir_set_arg(select, 0,
               opt_append(m, block, select->loc, OP_CompositeConstruct, type, HANDLES_TICKET_LANES,
                          lanes));
}

static void convert_composite(handles *h, ir_block *block, ir_inst *inst)
{
    handles_value value = new_nodes(h, inst->type);
    if (inst->op == OP_CompositeInsert)
        flow(h, block, inst, 0, follow_indices(h, value, inst));
    for (unsigned i = inst->op == OP_CompositeInsert || inst->op == OP_Select; i < inst->num_args;
         i++)
        flow(h, block, inst, i, inst->op == OP_CompositeConstruct ? member_of(h, value, i) : value);
    retype(h, inst, value);
    if (inst->op == OP_Select && inst->type == h->ticket)
        widen_condition(h->m, block, inst);
}

/* Any other instruction may use single handles, which redeem.c gives it. */
static void note_use(handles *h, const ir_inst *inst)
{
    unsigned tickets = 0, depth = 0;
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        const ir_inst *arg = ir_arg(h->m, inst, i);
        handles_value value = handles_value_of(h, arg);
        if (value.type && (ir_is_aggregate(value.type) || arg->type != h->ticket))
            give_up(h, "resources are passed to or from a function that cannot be inlined");
        tickets += value.type ? 1 : value.tickets;
        depth = UTIL_MAX(depth, value.depth + 1u);
    }
    bool is_derived =
        inst->op == OP_SampledImage || inst->op == OP_Image || inst->op == OP_ImageTexelPointer;
    if (tickets > HANDLES_MAX_TICKETS || depth > HANDLES_MAX_TICKETS ||
        (tickets && (inst->op == OP_Phi || spv_is(inst->op, SPV_TERMINATOR))))
        give_up(h, "a resource is used in a way that cannot be followed");
    else if (tickets && is_derived)
        h->values[inst->ref] = (handles_value){.tickets = tickets, .depth = depth};
}

static void convert(void *user, ir_block *block, ir_inst *inst)
{
    handles *h = user;
    handles_value first = {0};
    if (h->obstacle)
        return;
    if (inst->num_args)
        first = handles_value_of(h, ir_arg(h->m, inst, 0));
    inst->mark = false;
    if (first.type && ir_is_access_chain(inst)) {
        for (unsigned i = 0; i < inst->num_args; i++)
            h->index_flags |= (inst->flags | ir_arg(h->m, inst, i)->flags) & IR_NON_UNIFORM;
    }
    bool gives_handle = inst->type && inst->type->has_handle;
    bool builds = inst->op == OP_CompositeConstruct || inst->op == OP_CompositeInsert ||
                  inst->op == OP_Select || inst->op == OP_CopyLogical || inst->op == OP_Undef ||
                  (inst->op == OP_CopyObject && first.type);
    if (first.type && (ir_is_access_chain(inst) || inst->op == OP_CompositeExtract)) {
        retype(h, inst, follow_indices(h, first, inst));
    } else if (first.type && inst->op == OP_Load) {
        retype(h, inst, first);
    } else if (first.type && inst->op == OP_Store) {
        flow(h, block, inst, 1, first);
    } else if (gives_handle && builds) {
        convert_composite(h, block, inst);
    } else if (gives_handle && inst->op == OP_Load && ir_is_aggregate(inst->type)) {
        handles_value value = new_nodes(h, inst->type);
        ir_set_arg(inst, 0, issue_for_load(h, block, inst, value));
        inst->op = OP_CopyObject;
        inst->num_args = 1;
        inst->num_lits = 0;
        retype(h, inst, value);
    } else {
        note_use(h, inst);
        inst->mark = true;
    }
    ir_append(block, inst);
}

/* Variables and phis come first, as they are used before all that flows into them is known. */
static void declare(void *user, ir_inst *inst)
{
    handles *h = user;
    bool is_own =
        inst->op == OP_Variable && (inst->block || inst->type->storage == SPV_StorageClass_Private);
    ir_type *type = is_own ? inst->type->element : inst->op == OP_Phi ? inst->type : NULL;
    if (!type || !type->has_handle || h->obstacle)
        return;
    if (is_own && inst->num_args) { /* an initializer can only be undefined */
        inst->words[0] = inst->words[1];
        inst->num_args = 0;
    }
    retype(h, inst, new_nodes(h, type));
}

static void convert_edges(handles *h, const ir_block *block)
{
    ir_for_phi(phi, block) {
        handles_value value = handles_value_of(h, phi);
        if (!value.type)
            note_use(h, phi);
        for (unsigned i = 0; value.type && i < phi->num_args; i += 2)
            flow(h, ir_target(h->m, phi, i + 1), phi, i, value);
    }
    note_use(h, block->exit);
}

static void find_misplaced(void *found, ir_inst *inst)
{
    bool moves = inst->op == OP_Phi || inst->op == OP_Select;
    if (inst->block && ir_is_value(inst) && inst->type->has_handle &&
        (ir_is_aggregate(inst->type) ||
         (moves && inst->type->op != OP_TypeAccelerationStructureKHR)))
        *(bool *)found = true;
}

const char *legalize_trace_handles(ir_module *m)
{
    bool is_needed = legalize_misplaces_resources(m);
    transform_visit_module(m, find_misplaced, &is_needed);
    if (!is_needed || ir_has_capability(m, SPV_Capability_BindlessTextureNV))
        return NULL;
    handles h = {.m = m, .ticket = ir_type_with_lanes(m, ir_type_uint(m), HANDLES_TICKET_LANES)};
    h.num_values = m->ref_bound;
    h.values = UTIL_NEW(m->scratch, handles_value, h.num_values);
    transform_clear_marks(m);
    transform_visit_module(m, declare, &h);
    transform_rewrite_bodies(m, convert, &h);
    ir_for_func(func, m) {
        ir_for_block(block, func)
            convert_edges(&h, block);
    }
    ir_for_func(func, m)
        handles_redeem(&h, func);
    if (h.obstacle)
        return h.obstacle;
    transform_order_globals(m);
    return legalize_misplaces_resources(m) ? "a buffer stays in a variable or a parameter" : NULL;
}
