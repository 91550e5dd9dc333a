/* --upgrade-memory-model: from GLSL450 to Vulkan's, in which accesses say what Coherent and
 * Volatile said of variables and members.
 *
 * The `mark` of a pointer or an image has the bits of what it came from, and that of a type those
 * of all its members. Where the origin is unknown, every bit that the module uses is assumed. */
#include "transform/transform.h"

enum {
    COHERENT = 1,
    VOLATILE = 2
};

typedef struct upgrader {
    ir_module *m;
    uint32_t any;
    bool syncs_outputs;
} upgrader;

static uint32_t bit_of(const ir_inst *note)
{
    uint32_t decoration = ir_is_name(note) ? 0 : ir_lits(note)[ir_is_member_decoration(note)];
    return decoration == SPV_Decoration_Coherent   ? COHERENT
           : decoration == SPV_Decoration_Volatile ? VOLATILE
                                                   : 0;
}

static bool is_obsolete(const ir_inst *note)
{
    return bit_of(note) != 0;
}

static void mark_declared(void *user, ir_inst *inst)
{
    upgrader *u = user;
    ir_for_note(note, u->m, inst)
        inst->mark |= bit_of(note);
    for (unsigned i = 0; spv_is(inst->op, SPV_TYPE) && i < inst->num_args; i++) {
        const ir_inst *part = ir_arg(u->m, inst, i);
        inst->mark |= part->op == OP_TypePointer ? 0 : part->mark;
    }
    u->any |= inst->mark;
}

static void forget_decorations(void *m, ir_inst *inst)
{
    transform_remove_notes_if(m, inst, is_obsolete);
}

static bool is_shared(uint32_t storage)
{
    return storage == SPV_StorageClass_Uniform || storage == SPV_StorageClass_StorageBuffer ||
           storage == SPV_StorageClass_PhysicalStorageBuffer ||
           storage == SPV_StorageClass_Workgroup || storage == SPV_StorageClass_Image;
}

static uint32_t bits_of(const upgrader *u, const ir_inst *value)
{
    const ir_type *type = value->type;
    bool is_traced = value->op == OP_Variable || ir_is_access_chain(value) ||
                     value->op == OP_CopyObject || value->op == OP_ImageTexelPointer ||
                     (value->op == OP_Load && type->has_handle);
    bool is_block = type->storage == SPV_StorageClass_PhysicalStorageBuffer && type->element &&
                    ir_decoration(u->m, type->element->def, SPV_Decoration_Block);
    bool may_be_any =
        (type->element ? type->element : type)->has_handle || is_shared(type->storage);
    return value->mark | (!is_traced && !is_block && may_be_any ? u->any : 0);
}

static void trace(const upgrader *u, ir_inst *inst)
{
    const ir_module *m = u->m;
    const ir_inst *source = ir_arg(m, inst, 0);
    inst->mark |= bits_of(u, source);
    if (inst->op == OP_Load && source->type->storage != SPV_StorageClass_UniformConstant)
        inst->mark |= u->any;
    const ir_type *type = source->type->element;
    for (unsigned i = 1; ir_is_access_chain(inst) && i < inst->num_args && type->def->mark; i++) {
        uint64_t member = 0;
        if (type->op == OP_TypeStruct && ir_const_scalar(ir_arg(m, inst, i), &member) &&
            ir_member_forbids(type, member)) {
            ir_for_note(note, m, type->def)
                inst->mark |=
                    ir_is_member_decoration(note) && ir_lits(note)[0] == member ? bit_of(note) : 0;
        }
        type = ir_member_type(m, type, (uint32_t)member);
    }
}

static uint32_t bits_accessed(const upgrader *u, const ir_inst *pointer)
{
    const ir_type *type = pointer->type, *pointee = type->element;
    uint32_t bits = bits_of(u, pointer);
    bits |= pointee && pointee->op != OP_TypePointer ? pointee->def->mark : 0;
    bits |= type->storage == SPV_StorageClass_Workgroup ? COHERENT : 0;
    return is_shared(type->storage) ? bits : bits & VOLATILE;
}

/* Adds to the mask of a memory or image operand. The scope, if any, is the last id. */
static ir_inst *with_operands(ir_module *m, ir_inst *inst, uint32_t mask, bool has_scope,
                              uint32_t scope)
{
    if (!mask)
        return inst;
    mask |= inst->num_lits ? ir_lits(inst)[0] : 0;
    inst = ir_resize(m, inst, inst->num_args + has_scope, UTIL_MAX(inst->num_lits, 1u));
    ir_lits(inst)[0] = mask;
    if (has_scope)
        ir_set_arg(inst, inst->num_args - 1u, ir_const_uint(m, scope));
    return inst;
}

static ir_inst *append_access(const upgrader *u, ir_block *block, ir_inst *inst)
{
    const ir_inst *pointer = ir_arg(u->m, inst, 0);
    uint32_t bits = bits_accessed(u, pointer),
             mask = bits & VOLATILE ? SPV_MemoryAccess_Volatile : 0;
    if (bits & COHERENT)
        mask |= SPV_MemoryAccess_NonPrivatePointer |
                (inst->ref ? SPV_MemoryAccess_MakePointerVisible
                           : SPV_MemoryAccess_MakePointerAvailable);
    bool is_local = pointer->type->storage == SPV_StorageClass_Workgroup;
    return ir_append(block, with_operands(u->m, inst, mask, bits & COHERENT,
                                          is_local ? SPV_Scope_Workgroup : SPV_Scope_QueueFamily));
}

static ir_inst *upgrade_texel(const upgrader *u, ir_inst *inst)
{
    uint32_t bits = bits_of(u, ir_arg(u->m, inst, 0));
    uint32_t mask = bits & VOLATILE ? SPV_ImageOperands_VolatileTexel : 0;
    if (bits & COHERENT)
        mask |=
            SPV_ImageOperands_NonPrivateTexel |
            (inst->ref ? SPV_ImageOperands_MakeTexelVisible : SPV_ImageOperands_MakeTexelAvailable);
    return with_operands(u->m, inst, mask, bits & COHERENT, SPV_Scope_QueueFamily);
}

/* A load and a store can each have operands of their own in every version. */
static void append_copy(const upgrader *u, ir_block *block, const ir_inst *copy)
{
    ir_module *m = u->m;
    const uint32_t *lits = ir_lits(copy);
    unsigned first = copy->num_lits ? 1 + !!(*lits & SPV_MemoryAccess_Aligned) : 0;
    unsigned second = copy->num_lits - first;
    ir_inst *args[] = {ir_arg(m, copy, 0), ir_arg(m, copy, 1)};
    ir_type *type = args[1]->type->element ? args[1]->type->element : args[0]->type->element;
    if (!type)
        util_fail(m->arena->trap, HONE_ERROR_INPUT, "a copy has no type on either side");
    ir_inst *load = ir_make(m, OP_Load, type, 1, &args[1], second ? second : first,
                            second ? lits + first : lits);
    args[1] = append_access(u, block, load);
    append_access(u, block, ir_make(m, OP_Store, NULL, 2, args, first, lits));
}

/* Modf and Frexp write through a pointer, with no operands to say how. */
static void append_parts(const upgrader *u, ir_block *block, ir_inst *inst)
{
    ir_module *m = u->m;
    ir_inst *value = ir_arg(m, inst, 0), *pointer = ir_arg(m, inst, 1);
    ir_inst *members[] = {inst->type->def, pointer->type->element->def};
    ir_inst *both = opt_append(m, block, inst->loc,
                               inst->op == OP_GlslModf ? OP_GlslModfStruct : OP_GlslFrexpStruct,
                               ir_type_make(m, OP_TypeStruct, 2, members, 0, NULL), 1, &value);
    opt_replace(m, inst, transform_append_extract(m, block, both, 0));
    ir_inst *args[] = {pointer, transform_append_extract(m, block, both, 1)};
    append_access(u, block, ir_make(m, OP_Store, NULL, 2, args, 0, NULL));
}

static void add_semantics(ir_module *m, ir_inst *inst, unsigned arg, uint32_t added)
{
    const uint32_t orders = SPV_MemorySemantics_Acquire | SPV_MemorySemantics_Release |
                            SPV_MemorySemantics_AcquireRelease;
    ir_inst *old = ir_arg(m, inst, arg);
    uint64_t bits;
    if (!ir_const_scalar(old, &bits))
        return;
    if (bits & SPV_MemorySemantics_SequentiallyConsistent) /* Vulkan takes it for this */
        bits = (bits & ~(uint64_t)SPV_MemorySemantics_SequentiallyConsistent) |
               SPV_MemorySemantics_AcquireRelease;
    if ((added & SPV_MemorySemantics_OutputMemory) && !(bits & orders))
        bits |= SPV_MemorySemantics_AcquireRelease;
    ir_set_arg(inst, arg, ir_const(m, old->type, bits | added));
}

/* What Device meant is now called QueueFamily. The semantics follow the scope. */
static void upgrade_sync(ir_module *m, ir_inst *inst, unsigned arg, uint32_t added)
{
    ir_inst *old = ir_arg(m, inst, arg);
    uint64_t scope;
    if (ir_const_scalar(old, &scope) && scope == SPV_Scope_Device)
        ir_set_arg(inst, arg, ir_const(m, old->type, SPV_Scope_QueueFamily));
    else if ((added & SPV_MemorySemantics_OutputMemory) && scope == SPV_Scope_Invocation)
        ir_set_arg(inst, arg, ir_const(m, old->type, SPV_Scope_Workgroup));
    add_semantics(m, inst, arg + 1, added);
    if (inst->op == OP_AtomicCompareExchange || inst->op == OP_AtomicCompareExchangeWeak)
        add_semantics(m, inst, arg + 2, added);
}

static bool is_atomic(spv_op op)
{
    return (op >= OP_AtomicLoad && op <= OP_AtomicXor) || op == OP_AtomicFAddEXT ||
           op == OP_AtomicFMinEXT || op == OP_AtomicFMaxEXT;
}

static void upgrade(void *user, ir_block *block, ir_inst *inst)
{
    const upgrader *u = user;
    ir_module *m = u->m;
    bool is_access = inst->op == OP_Load || inst->op == OP_Store;
    if (ir_is_access_chain(inst) || inst->op == OP_CopyObject || inst->op == OP_ImageTexelPointer ||
        (inst->op == OP_Load && inst->type->has_handle)) {
        trace(u, inst);
    } else if (is_access || (inst->op == OP_CooperativeMatrixLoadKHR && inst->num_args == 3) ||
               (inst->op == OP_CooperativeMatrixStoreKHR && inst->num_args == 4)) {
        append_access(u, block, inst);
        return;
    } else if (inst->op == OP_CopyMemory && inst->num_args == 2 &&
               (bits_accessed(u, ir_arg(m, inst, 0)) || bits_accessed(u, ir_arg(m, inst, 1)))) {
        append_copy(u, block, inst);
        return;
    } else if (inst->op == OP_GlslModf || inst->op == OP_GlslFrexp) {
        append_parts(u, block, inst);
        return;
    } else if (inst->op == OP_ImageRead || inst->op == OP_ImageSparseRead ||
               inst->op == OP_ImageWrite) {
        inst = upgrade_texel(u, inst);
    } else if (is_atomic(inst->op)) {
        bool is_volatile = bits_accessed(u, ir_arg(m, inst, 0)) & VOLATILE;
        upgrade_sync(m, inst, 1, is_volatile ? SPV_MemorySemantics_Volatile : 0);
    } else if (inst->op == OP_ControlBarrier) {
        upgrade_sync(m, inst, 1, u->syncs_outputs ? SPV_MemorySemantics_OutputMemory : 0);
    } else if (inst->op == OP_MemoryBarrier) {
        upgrade_sync(m, inst, 0, 0);
    }
    ir_append(block, inst);
}

static void declare_model(ir_module *m)
{
    const char *name = "SPV_KHR_vulkan_memory_model";
    bool is_declared = m->version >= SPV_VERSION(1, 5);
    ir_for_list(extension, m->extensions)
        is_declared |= !strcmp(ir_string(extension, 0), name);
    if (!is_declared)
        ir_list_append(&m->extensions, ir_make_string(m, OP_Extension, NULL, name));
    transform_add_capability(m, SPV_Capability_VulkanMemoryModel);
    ir_lits(m->memory_model)[1] = SPV_MemoryModel_Vulkan;
}

void transform_upgrade_memory_model(transform_context *pass)
{
    ir_module *m = pass->m;
    if (ir_lits(m->memory_model)[1] != SPV_MemoryModel_GLSL450)
        return;
    if (m->version < SPV_VERSION(1, 3))
        util_fail(m->arena->trap, HONE_ERROR_INPUT,
                  "Vulkan's memory model needs SPIR-V 1.3 or later");
    upgrader u = {.m = m};
    /* There a barrier has always ordered the outputs too, without saying so. */
    ir_for_list(entry, m->entry_points)
        u.syncs_outputs |= ir_lits(entry)[0] == SPV_ExecutionModel_TessellationControl;
    transform_clear_marks(m);
    transform_visit_module(m, mark_declared, &u);
    transform_rewrite_bodies(m, upgrade, &u);
    transform_visit_module(m, forget_decorations, m);
    declare_model(m);
}
