/* --trim-capabilities: removes the capabilities that nothing needs, and the extensions that only
 * they came from. It knows a fixed list, that of spirv-opt, and leaves all others. */
#include "spirv/operands.h"
#include "transform/capabilities.h"
#include "transform/transform.h"

#include <stdlib.h>

#define BIT(name) bit_of(SPV_Capability_##name)

/* The literals of OpTypeImage. */
enum {
    IMAGE_DIM,
    IMAGE_ARRAYED = 2,
    IMAGE_MULTISAMPLED,
    IMAGE_SAMPLED,
    IMAGE_FORMAT
};

typedef struct trimmer {
    ir_module *m;
    uint64_t declared;          /* implicitly too */
    uint64_t needed;            /* by an instruction */
    uint64_t removed, left;     /* the latter implicitly too */
    UTIL_VEC(uint64_t) choices; /* sets of which one is needed */
    bool has_narrow_type, has_untyped_pointer;
} trimmer;

static uint64_t bit_of(uint32_t capability)
{
    for (unsigned i = 0; i < transform_num_trimmable; i++) {
        if (transform_trimmable[i] == capability)
            return (uint64_t)1 << i;
    }
    return 0;
}

static int compare_needs(const void *first, const void *second)
{
    const transform_need *a = first, *b = second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static uint64_t need_of(unsigned kind, uint32_t value)
{
    const transform_need *row = bsearch(&(transform_need){kind, value, 0}, transform_needs,
                                        transform_num_needs, sizeof *row, compare_needs);
    return row ? row->any_of : 0;
}

static uint64_t with_implied(uint64_t set)
{
    for (uint64_t known = 0; known != set;) {
        known = set;
        for (unsigned i = 0; i < transform_num_trimmable; i++)
            set |= known >> i & 1 ? need_of(SPV_KIND_Capability, transform_trimmable[i]) : 0;
    }
    return set;
}

static void need_one_of(trimmer *t, uint64_t set)
{
    set &= t->declared;
    if (!(set & (set - 1))) {
        t->needed |= set;
        return;
    }
    for (uint32_t i = 0; i < t->choices.count; i++) {
        if (t->choices.data[i] == set)
            return;
    }
    UTIL_PUSH(t->m->scratch, t->choices, set);
}

static void note_operand(void *user, unsigned kind, const uint32_t *at, unsigned count)
{
    trimmer *t = user;
    (void)count;
    /* A capability declares what it needs, and the plain group operations go with their opcode. */
    if (kind == SPV_KIND_Capability ||
        (kind == SPV_KIND_GroupOperation && *at <= SPV_GroupOperation_ExclusiveScan))
        return;
    if (kind >= SPV_KIND_FIRST_ENUM && spv_enums[kind - SPV_KIND_FIRST_ENUM].is_mask) {
        for (uint32_t left = *at; left; left &= left - 1)
            need_one_of(t, need_of(kind, left & (0 - left)));
    } else if (kind >= SPV_KIND_FIRST_ENUM) {
        need_one_of(t, need_of(kind, *at));
    }
}

static void note_grammar(trimmer *t, spv_words words)
{
    for (size_t at = SPV_HEADER_WORDS; at < words.count; at += words.data[at] >> 16) {
        need_one_of(t, need_of(SPV_KIND_OPCODE, words.data[at] & 0xffff));
        spv_visit_operands(words.data + at, 1, note_operand, t);
    }
}

static uint64_t storage_need(const ir_module *m, const ir_type *pointer, bool is_variable)
{
    const ir_type *block = pointer->element;
    switch (pointer->storage) {
    case SPV_StorageClass_Input:
    case SPV_StorageClass_Output: return BIT(StorageInputOutput16);
    case SPV_StorageClass_PushConstant: return BIT(StoragePushConstant16);
    case SPV_StorageClass_StorageBuffer:
    case SPV_StorageClass_ShaderRecordBufferKHR:
    case SPV_StorageClass_PhysicalStorageBuffer: return BIT(StorageBuffer16BitAccess);
    case SPV_StorageClass_Uniform:
        while (is_variable && (block->op == OP_TypeArray || block->op == OP_TypeRuntimeArray))
            block = block->element;
        return is_variable && !ir_decoration(m, block->def, SPV_Decoration_BufferBlock)
                   ? BIT(UniformAndStorageBuffer16BitAccess)
                   : BIT(StorageBuffer16BitAccess);
    default: return 0;
    }
}

static uint64_t number_need(const ir_inst *def)
{
    bool is_int = def->op == OP_TypeInt;
    if (def->words[0] == 64)
        return is_int ? BIT(Int64) : BIT(Float64);
    return def->words[0] != 16 ? 0 : is_int ? BIT(Int16) : BIT(Float16);
}

/* A type's `mark` says that it holds a 16-bit number. */
static void note_type(trimmer *t, ir_inst *def)
{
    const uint32_t *lits = ir_lits(def);
    for (unsigned i = 0; i < def->num_args && def->op != OP_TypePointer; i++)
        def->mark |= ir_arg(t->m, def, i)->mark;
    if (def->op == OP_TypeInt || def->op == OP_TypeFloat) {
        t->needed |= number_need(def);
        def->mark = lits[0] == 16;
        t->has_narrow_type |= def->mark;
        if (def->mark && !(t->declared & number_need(def))) /* it is for storage alone */
            need_one_of(t, BIT(StorageBuffer16BitAccess) | BIT(StoragePushConstant16) |
                               BIT(StorageInputOutput16));
    } else if (def->op == OP_TypePointer && def->type->element->def->mark) {
        t->needed |= storage_need(t->m, def->type, false);
    } else if (def->op == OP_TypeImage) {
        if (lits[IMAGE_ARRAYED] && lits[IMAGE_MULTISAMPLED] && lits[IMAGE_SAMPLED] == 2)
            t->needed |= BIT(ImageMSArray);
    } else if (def->op == OP_TypeAccelerationStructureKHR) {
        t->needed |= BIT(RayTraversalPrimitiveCullingKHR); /* ray flags are values at run time */
    }
    t->has_untyped_pointer |= def->op == OP_TypeUntypedPointerKHR;
}

static bool lacks_format(const ir_module *m, const ir_inst *access)
{
    const ir_type *image = ir_arg(m, access, 0)->type;
    return !image || image->op != OP_TypeImage ||
           (ir_lits(image->def)[IMAGE_FORMAT] == SPV_ImageFormat_Unknown &&
            ir_lits(image->def)[IMAGE_DIM] != SPV_Dim_SubpassData);
}

/* Our grammar does not tell a scope from other operands, so any that could be one counts. */
static bool may_name_device_scope(const ir_module *m, const ir_inst *inst)
{
    if (!inst->block || spv_is(inst->op, SPV_PURE | SPV_DEBUG | SPV_TERMINATOR) ||
        inst->op == OP_Phi || inst->op == OP_FunctionCall || inst->op == OP_Variable ||
        ir_lits(m->memory_model)[1] != SPV_MemoryModel_Vulkan)
        return false;
    for (unsigned i = inst->op == OP_Store ? 2 : 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        uint64_t scope;
        if (spv_is(arg->op, SPV_SPEC_CONSTANT) ||
            (ir_const_scalar(arg, &scope) && scope == SPV_Scope_Device))
            return true;
    }
    return false;
}

/* The needs that the specification states in words, and the grammar does not. */
static void note_inst(void *user, ir_inst *inst)
{
    trimmer *t = user;
    spv_op op = inst->op;
    if (may_name_device_scope(t->m, inst))
        t->needed |= BIT(VulkanMemoryModelDeviceScope);
    if (spv_is(op, SPV_TYPE))
        note_type(t, inst);
    else if (op == OP_Variable && inst->type->element->def->mark)
        t->needed |= storage_need(t->m, inst->type, true);
    else if ((op == OP_ImageRead || op == OP_ImageSparseRead) && lacks_format(t->m, inst))
        t->needed |= BIT(StorageImageReadWithoutFormat);
    else if (op == OP_ImageWrite && lacks_format(t->m, inst))
        t->needed |= BIT(StorageImageWriteWithoutFormat);
    else if (op >= OP_GlslInterpolateAtCentroid && op <= OP_GlslInterpolateAtOffset)
        t->needed |= BIT(InterpolationFunction);
    else if (op >= OP_GroupNonUniformIAdd && op <= OP_GroupNonUniformLogicalXor &&
             ir_lits(inst)[0] <= SPV_GroupOperation_ExclusiveScan)
        t->needed |= BIT(GroupNonUniformArithmetic);
    else if (op == OP_GroupNonUniformRotateKHR && inst->num_args > 3)
        t->needed |= BIT(GroupNonUniformClustered);
}

static uint64_t declared_in(const ir_module *m)
{
    uint64_t set = 0;
    ir_for_list(inst, m->capabilities)
        set |= bit_of(inst->words[0]) | need_of(SPV_KIND_Capability, inst->words[0]);
    return with_implied(set);
}

static void find_needs(trimmer *t, spv_words words)
{
    ir_module *m = t->m;
    t->declared = declared_in(m);
    note_grammar(t, words);
    transform_clear_marks(m);
    transform_visit_module(m, note_inst, t);
    if (t->has_narrow_type && t->has_untyped_pointer)
        t->needed |= BIT(UniformAndStorageBuffer16BitAccess) | BIT(StorageBuffer16BitAccess) |
                     BIT(StoragePushConstant16) | BIT(StorageInputOutput16);
    t->needed &= t->declared;
    for (uint32_t i = 0; i < t->choices.count; i++) {
        uint64_t set = t->choices.data[i];
        if (!(with_implied(t->needed) & set))
            t->needed |= set & (0 - set);
    }
}

static bool is_needless_capability(void *user, const ir_inst *inst)
{
    trimmer *t = user;
    uint64_t needless = bit_of(inst->words[0]) & ~t->needed;
    t->removed |= needless;
    return needless;
}

static bool is_needless_extension(void *user, const ir_inst *extension)
{
    const trimmer *t = user;
    const char *name = ir_string(extension, 0);
    bool was_used = false;
    for (const transform_provision *row = transform_provisions;
         row < transform_provisions + transform_num_provisions; row++) {
        if (strcmp(row->extension, name) != 0)
            continue;
        bool is_core = row->core_since && t->m->version >= row->core_since;
        if (!is_core &&
            (ir_has_capability(t->m, row->capability) || (bit_of(row->capability) & t->left)))
            return false;
        was_used |= is_core || (bit_of(row->capability) & t->removed) != 0;
    }
    ir_for_list(import, t->m->imports)
        was_used &= strcmp(ir_string(import, 0), name) != 0;
    return was_used;
}

void transform_trim_capabilities(transform_context *pass)
{
    ir_module *m = pass->m;
    trimmer t = {.m = m};
    if (ir_has_capability(m, SPV_Capability_Linkage)) /* other modules may need anything */
        return;
    find_needs(&t, pass->input);
    transform_remove_if(&m->capabilities, is_needless_capability, &t);

    /* What is gone may have declared others implicitly. */
    uint64_t missing = t.needed & ~declared_in(m);
    for (unsigned i = 0; i < transform_num_trimmable; i++) {
        if (missing >> i & 1)
            transform_add_capability(m, transform_trimmable[i]);
    }
    if (t.removed)
        transform_add_capability(m, SPV_Capability_Shader);
    t.left = declared_in(m);
    transform_remove_if(&m->extensions, is_needless_extension, &t);
}
