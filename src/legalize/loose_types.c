/* Front ends pass a buffer to a parameter whose struct is another declaration of the same shape,
 * or in another storage class, and store structs likewise. Values are rebuilt in the right type.
 * A pointer is cast, and once its callee is inlined each access takes the type that is really
 * there. Whatever does not fit is refused when the result is verified. */
#include "legalize/legalize.h"

#define MAX_LEAVES 4096
#define MAX_REBUILT (1u << 20)

typedef struct mender {
    ir_module *m;
    uint32_t num_rebuilt;
    bool has_casts;
} mender;

_Noreturn static void refuse(const mender *n, const char *cause)
{
    util_fail(n->m->arena->trap, HONE_ERROR_INPUT, "%s", cause);
}

/* A type with leaves is at most 32 deep. */
static ir_inst *rebuild(mender *n, ir_block *block, ir_inst *value, ir_type *type)
{
    const ir_type *from = value->type;
    if (from == type)
        return value;
    if (!ir_is_aggregate(type) || from->op != type->op || from->count != type->count ||
        !type->leaves || type->leaves > MAX_LEAVES || (n->num_rebuilt += type->count) > MAX_REBUILT)
        refuse(n, "an argument or a stored value does not have the shape of its place");
    ir_inst *result = ir_new(n->m, OP_CompositeConstruct, type, type->count, 0);
    for (uint32_t i = 0; i < type->count; i++)
        ir_set_arg(result, i,
                   rebuild(n, block, transform_append_extract(n->m, block, value, i),
                           ir_member_type(n->m, type, i)));
    return ir_append(block, result);
}

static void mend_store(mender *n, ir_block *block, ir_inst *store)
{
    const ir_type *pointer = ir_arg(n->m, store, 0)->type;
    if (pointer->op == OP_TypePointer)
        ir_set_arg(store, 1, rebuild(n, block, ir_arg(n->m, store, 1), pointer->element));
}

static ir_inst *mend_call(mender *n, ir_block *block, ir_inst *call)
{
    const ir_inst *callee = ir_arg(n->m, call, 0);
    unsigned i = 1, num_given = call->num_args, num_wanted = ir_arg(n->m, callee, 0)->num_args;
    /* glslang forgets the hidden counter of a structured buffer that is the only argument. */
    if (num_given < num_wanted) {
        call = ir_resize(n->m, call, num_wanted, 0);
        n->has_casts = true;
    }
    ir_for_list(param, ir_func_of(callee)->params) {
        if (i >= num_given)
            ir_set_arg(call, i, ir_undef(n->m, param->type));
        ir_inst *arg = ir_arg(n->m, call, i);
        if (arg->type != param->type && param->type->op == OP_TypePointer) {
            /* glslang does this with an element of an array of buffers, and never fills the copy.
             */
            if (arg->type->storage == SPV_StorageClass_Function && !arg->type->element->leaves)
                refuse(n, "a call passes a local copy of a buffer, which no module can hold");
            arg = opt_append(n->m, block, call->loc, OP_Bitcast, param->type, 1, &arg);
            n->has_casts = true;
        }
        ir_set_arg(call, i++, rebuild(n, block, arg, param->type));
    }
    return call;
}

static void mend(void *user, ir_block *block, ir_inst *inst)
{
    if (inst->op == OP_Store)
        mend_store(user, block, inst);
    if (inst->op == OP_FunctionCall)
        inst = mend_call(user, block, inst);
    ir_append(block, inst);
}

static void retype_chain(const mender *n, ir_inst *chain)
{
    const ir_type *base = ir_arg(n->m, chain, 0)->type;
    ir_type *type = base->element;
    for (unsigned i = 1; i < chain->num_args; i++) {
        uint64_t index;
        bool is_member = ir_const_scalar(ir_arg(n->m, chain, i), &index) && index < type->count;
        if (type->op == OP_TypeStruct ? !is_member : !type->element)
            refuse(n, "an argument does not have the shape of its parameter");
        type = ir_member_type(n->m, type, (uint32_t)index);
    }
    chain->type = ir_type_pointer(n->m, base->storage, type);
}

/* The `mark` of a pointer says that its users expect another type. */
static void follow_casts(void *user, ir_block *block, ir_inst *inst)
{
    mender *n = user;
    ir_inst *source = inst->num_args ? ir_arg(n->m, inst, 0) : NULL;
    bool is_cast = inst->op == OP_Bitcast && inst->type->op == OP_TypePointer &&
                   source->type->op == OP_TypePointer &&
                   inst->type->storage != SPV_StorageClass_PhysicalStorageBuffer;
    if (ir_is_access_chain(inst) && source->op == OP_Undef)
        refuse(n, "a function uses a buffer's counter, which its call does not pass");
    if (is_cast || (inst->op == OP_CopyObject && source->mark)) {
        source->mark = true;
        ir_replace(n->m, inst, source);
        return;
    }
    if (source && source->mark && inst->op == OP_Load) {
        ir_inst *load = ir_clone(n->m, inst);
        load->type = source->type->element;
        ir_replace(n->m, inst, rebuild(n, block, ir_append(block, load), inst->type));
        return;
    }
    if (source && source->mark && ir_is_access_chain(inst)) {
        retype_chain(n, inst);
        inst->mark = true;
    }
    if (inst->op == OP_Store)
        mend_store(n, block, inst);
    ir_append(block, inst);
}

void legalize_mend_types(transform_context *pass)
{
    mender n = {.m = pass->m};
    transform_rewrite_bodies(n.m, mend, &n);
    n.m->has_loose_types = false;
    pass->was_mended = n.has_casts || n.num_rebuilt;
    if (!n.has_casts)
        return;
    transform_context inlining = *pass;
    inlining.options.inline_eagerly = true;
    legalize_allow_inlining(&inlining);
    transform_optimize(&inlining, TRANSFORM_PASS(INLINE));
    transform_clear_marks(n.m);
    transform_rewrite_bodies(n.m, follow_casts, &n);
    transform_load(pass, transform_write(pass));
}
