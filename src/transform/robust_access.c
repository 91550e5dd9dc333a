/* --graphics-robust-access: clamps each index of each access chain to what it indexes. An index is
 * signed, whatever its type says. */
#include "transform/transform.h"

typedef struct clamper {
    ir_module *m;
    ir_block *block;
    uint32_t loc;
} clamper;

_Noreturn static void refuse(const ir_module *m, const char *what)
{
    util_fail(m->arena->trap, HONE_ERROR_INPUT, "--graphics-robust-access cannot bound %s", what);
}

static ir_inst *append(const clamper *c, spv_op op, ir_type *type, ir_inst *a, ir_inst *b)
{
    return opt_append(c->m, c->block, c->loc, op, type, b ? 2 : 1, (ir_inst *[]){a, b});
}

/* Of the runtime array that the chain has reached before its argument `end`. */
static ir_inst *runtime_length(const clamper *c, const ir_inst *chain, unsigned end)
{
    ir_module *m = c->m;
    while (end == 1) {
        chain = ir_arg(m, chain, 0);
        if (!ir_is_access_chain(chain) && chain->op != OP_CopyObject)
            refuse(m, "a runtime array outside a buffer");
        end = chain->num_args;
    }
    ir_inst *holder = ir_arg(m, chain, 0);
    ir_type *type = holder->type->element;
    uint64_t member = 0;
    for (unsigned i = 1; i < end - 1; i++) {
        ir_const_scalar(ir_arg(m, chain, i), &member);
        type = ir_member_type(m, type, (uint32_t)member);
    }
    if (type->op != OP_TypeStruct)
        refuse(m, "a runtime array outside a buffer");
    if (end > 2) {
        ir_type *pointer = ir_type_pointer(m, holder->type->storage, type);
        holder = ir_new(m, OP_AccessChain, pointer, end - 1, 0);
        holder->flags = chain->flags & IR_NON_UNIFORM;
        memcpy(holder->words, chain->words, (end - 1) * sizeof *chain->words);
        ir_append(c->block, holder);
    }
    uint32_t last = type->count - 1;
    return ir_append(c->block, ir_make(m, OP_ArrayLength, ir_type_uint(m), 1, &holder, 1, &last));
}

/* The last index of an array whose length is known only later. That of an empty one is 0. */
static ir_inst *last_index(const clamper *c, ir_inst *length, ir_type *type)
{
    ir_module *m = c->m;
    if (length->type->bits != type->bits)
        length = append(c, OP_UConvert, ir_type_scalar(m, IR_INT, type->bits, false), length, NULL);
    if (length->type != type)
        length = append(c, OP_Bitcast, type, length, NULL);
    ir_inst *one = ir_const(m, type, 1), *highest = ir_const(m, type, util_mask(type->bits - 1));
    ir_inst *last = append(c, OP_ISub, type, append(c, OP_GlslUMax, type, length, one), one);
    return append(c, OP_GlslUMin, type, last, highest);
}

static ir_inst *clamp(const clamper *c, const ir_inst *chain, unsigned at, const ir_type *whole)
{
    ir_module *m = c->m;
    ir_inst *index = ir_arg(m, chain, at), *last;
    uint32_t flags = index->flags & IR_NON_UNIFORM;
    uint64_t bits;
    if (whole->count && ir_const_scalar(index, &bits)) {
        int64_t value = util_sign_extend(bits, index->type->bits);
        return value < 0               ? ir_const_uint(m, 0)
               : value >= whole->count ? ir_const_uint(m, whole->count - 1)
                                       : index;
    }
    if (index->type->bits < 32)
        index = append(c, OP_SConvert, ir_type_scalar(m, IR_INT, 32, true), index, NULL);
    ir_type *type = index->type;
    if (whole->count)
        last = ir_const(m, type, whole->count - 1);
    else if (whole->op == OP_TypeRuntimeArray)
        last = last_index(c, runtime_length(c, chain, at), type);
    else if (whole->op == OP_TypeArray || whole->op == OP_TypeVectorIdEXT)
        last = last_index(c, ir_arg(m, whole->def, 1), type);
    else
        refuse(m, "an index into a type of unknown length");
    index = opt_append(m, c->block, c->loc, OP_GlslSClamp, type, 3,
                       (ir_inst *[]){index, ir_const(m, type, 0), last});
    index->flags |= flags;
    return index;
}

static void clamp_indices(void *m, ir_block *block, ir_inst *inst)
{
    clamper c = {m, block, inst->loc};
    const ir_type *type = ir_is_access_chain(inst) ? ir_arg(m, inst, 0)->type->element : NULL;
    for (unsigned i = 1; type && i < inst->num_args; i++) {
        uint64_t member = 0;
        if (type->op == OP_TypeStruct)
            ir_const_scalar(ir_arg(m, inst, i), &member);
        else
            ir_set_arg(inst, i, clamp(&c, inst, i, type));
        type = ir_member_type(m, type, (uint32_t)member);
    }
    ir_append(block, inst);
}

void transform_clamp_indices(transform_context *pass)
{
    ir_module *m = pass->m;
    if (ir_lits(m->memory_model)[0] != SPV_AddressingModel_Logical)
        refuse(m, "physical addresses");
    if (ir_has_capability(m, SPV_Capability_VariablePointers) ||
        ir_has_capability(m, SPV_Capability_VariablePointersStorageBuffer) ||
        ir_has_capability(m, SPV_Capability_UntypedPointersKHR))
        refuse(m, "variable or untyped pointers");
    if (ir_has_capability(m, SPV_Capability_RuntimeDescriptorArray))
        refuse(m, "runtime arrays of descriptors");
    transform_rewrite_bodies(m, clamp_indices, m);
}
