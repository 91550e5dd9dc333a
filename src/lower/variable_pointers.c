/* An instruction can reach only a buffer that it names. So the module is rewritten: each access
 * through a variable pointer into storage buffers gets a case for each buffer that may flow there.
 *
 * Pointers that meet in a phi or a select share one set of buffers. So do all those of one type
 * that pass through variables or composites. */
#include "ir/branches.h"
#include "lower/translate.h"

#define MAX_BUFFERS 64 /* of a set, as each is a copy of each access */

typedef struct buffer_set {
    struct buffer_set *joined; /* the set that has taken this one in, or NULL */
    UTIL_VEC(ir_inst *) buffers;
} buffer_set;

typedef struct tracer {
    lower_translator *t;
    ir_module *m;
    ir_inst **roots;  /* by ref of a chain or a copy: the pointer that it starts from */
    buffer_set *sets; /* by ref of a root that is no variable, or of a pointer type */

} tracer;

static bool points_into_buffer(const ir_inst *value)
{
    return ir_is_value(value) && value->type->op == OP_TypePointer &&
           value->type->storage == SPV_StorageClass_StorageBuffer;
}

static ir_inst *root_of(const tracer *k, ir_inst *pointer)
{
    return k->roots[pointer->ref] ? k->roots[pointer->ref] : pointer;
}

static buffer_set *set_of(const tracer *k, const ir_inst *owner)
{
    buffer_set *set = &k->sets[owner->ref];
    while (set->joined) {
        buffer_set *next = set->joined;
        set->joined = next->joined ? next->joined : next;
        set = set->joined;
    }
    return set;
}

static void add_buffer(const tracer *k, buffer_set *set, ir_inst *variable)
{
    IR_FOR_EACH(ir_inst, known, set->buffers) {
        if (known == variable)
            return;
    }
    if (set->buffers.count == MAX_BUFFERS)
        lower_refuse(k->t, "variable pointers into more than 64 bindings");
    UTIL_PUSH(k->m->scratch, set->buffers, variable);
}

static void join(const tracer *k, buffer_set *set, buffer_set *other)
{
    if (set == other)
        return;
    IR_FOR_EACH(ir_inst, variable, other->buffers)
        add_buffer(k, set, variable);
    other->joined = set;
}

static void flow(const tracer *k, const ir_inst *owner, ir_inst *pointer)
{
    ir_inst *root = root_of(k, pointer);
    if (root->op == OP_Variable)
        add_buffer(k, set_of(k, owner), root);
    else if (root->op != OP_ConstantNull && root->op != OP_Undef)
        join(k, set_of(k, owner), set_of(k, root));
}

static void find_root(void *user, ir_inst *inst)
{
    tracer *k = user;
    if (!points_into_buffer(inst))
        return;
    if (inst->op == OP_Load && points_into_buffer(ir_arg(k->m, inst, 0)))
        lower_refuse(k->t, "variable pointers that are kept in buffers");
    switch (inst->op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_PtrAccessChain:
    case OP_InBoundsPtrAccessChain:
    case OP_CopyObject: k->roots[inst->ref] = root_of(k, ir_arg(k->m, inst, 0)); break;
    case OP_Load:
    case OP_CompositeExtract: join(k, set_of(k, inst->type->def), set_of(k, inst)); break;
    case OP_Phi:
    case OP_Select:
    case OP_Undef: break;
    default:
        lower_refuse(k->t, util_format(k->m->scratch, "pointers from %s", spv_op_name(inst->op)));
    }
}

static void follow_flows(void *user, ir_inst *inst)
{
    const tracer *k = user;
    bool chooses = inst->op == OP_Phi || inst->op == OP_Select;
    bool keeps = inst->op == OP_Store || inst->op == OP_Variable ||
                 inst->op == OP_CompositeConstruct || inst->op == OP_CompositeInsert;
    for (unsigned i = inst->op == OP_Store; (chooses || keeps) && i < inst->num_args; i++) {
        ir_inst *pointer = ir_arg(k->m, inst, i);
        if (points_into_buffer(pointer))
            flow(k, chooses ? inst : pointer->type->def, pointer);
    }
}

typedef struct access {
    ir_module *m;
    const ir_inst *inst;
    unsigned arg;
    const buffer_set *set;
} access;

static ir_inst *make_case(void *user, ir_block *block, uint32_t *value)
{
    const access *a = user;
    ir_inst *args[] = {ir_arg(a->m, a->inst, a->arg), a->set->buffers.data[*value]};
    ir_inst *copy = ir_clone(a->m, a->inst);
    ir_inst *pinned = ir_make(a->m, LOWER_OP_PIN, args[0]->type, 2, args, 0, NULL);
    pinned->loc = copy->loc;
    ir_set_arg(copy, a->arg, ir_append(block, pinned));
    *value = args[1]->ref;
    return ir_append(block, copy);
}

static bool needs_pin(const tracer *k, const ir_inst *inst, unsigned arg)
{
    ir_inst *pointer = ir_arg(k->m, inst, arg);
    return points_into_buffer(pointer) && root_of(k, pointer)->op != OP_Variable;
}

static void append_access(const tracer *k, ir_refill *refill, ir_inst *inst, unsigned arg)
{
    ir_module *m = k->m;
    if (!needs_pin(k, inst, arg)) {
        ir_append(refill->block, inst);
        return;
    }
    ir_inst *pointer = ir_arg(m, inst, arg);
    access a = {m, inst, arg, set_of(k, root_of(k, pointer))};
    if (a.set->buffers.count > 1) {
        ir_inst *which = ir_make(m, LOWER_OP_BUFFER_OF, ir_type_uint(m), 1, &pointer, 0, NULL);
        ir_append_switch(refill, inst, ir_append(refill->block, which), a.set->buffers.count,
                         make_case, &a);
        return;
    }
    /* With no buffer the pointer is null, so this code cannot run. */
    ir_inst *result = a.set->buffers.count ? make_case(&a, refill->block, &(uint32_t){0}) : NULL;
    if (inst->ref)
        ir_replace(m, inst, result ? result : ir_undef(m, inst->type));
}

/* As a load and a store, whose cases then do not multiply. */
static void append_copy(const tracer *k, ir_refill *refill, const ir_inst *copy)
{
    ir_inst *args[] = {ir_arg(k->m, copy, 0), ir_arg(k->m, copy, 1)};
    args[1] = ir_make(k->m, OP_Load, args[1]->type->element, 1, args + 1, 0, NULL);
    ir_inst *halves[] = {args[1], ir_make(k->m, OP_Store, NULL, 2, args, 0, NULL)};
    for (unsigned i = 0; i < 2; i++) {
        halves[i]->flags = copy->flags & IR_VOLATILE;
        halves[i]->loc = copy->loc;
        append_access(k, refill, halves[i], 0);
    }
}

static void pin_accesses(const tracer *k, ir_block *block)
{
    ir_refill refill = ir_begin_refill(k->m, block);
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        spv_op op = inst->op;
        next = inst->next;
        if (op == OP_CopyMemory && (needs_pin(k, inst, 0) || needs_pin(k, inst, 1)))
            append_copy(k, &refill, inst);
        else if (op == OP_Load || op == OP_Store || (op >= OP_AtomicLoad && op <= OP_AtomicXor))
            append_access(k, &refill, inst, 0);
        else if (op == OP_GlslModf || op == OP_GlslFrexp)
            append_access(k, &refill, inst, 1);
        else
            ir_append(refill.block, inst);
    }
    ir_end_refill(&refill);
}

void lower_pin_variable_pointers(lower_translator *t)
{
    ir_module *m = t->m;
    tracer k = {t, m, UTIL_NEW(m->scratch, ir_inst *, m->ref_bound),
                UTIL_NEW(m->scratch, buffer_set, m->ref_bound)};
    ir_visit_func(t->func, find_root, &k);
    ir_visit_func(t->func, follow_flows, &k);
    ir_for_list(global, m->globals)
        follow_flows(&k, global);
    for (uint32_t i = 0, count = t->func->blocks.count; i < count; i++)
        pin_accesses(&k, t->func->blocks.data[i]);
    ir_analyze_cfg(m, t->func);
}
