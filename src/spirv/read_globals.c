/* Files each instruction outside a function in its list, and makes duplicates one. */
#include "ir/verify.h"
#include "spirv/reader.h"

/* clang-format off */
const uint8_t spv_sections[OP_COUNT] = {
    [OP_Capability] = SPV_SECTION_CAPABILITIES,
    [OP_Extension] = SPV_SECTION_EXTENSIONS,
    [OP_ExtInstImport] = SPV_SECTION_IMPORTS,
    [OP_MemoryModel] = SPV_SECTION_MEMORY_MODEL,
    [OP_SamplerImageAddressingModeNV] = SPV_SECTION_SETTINGS,
    [OP_EntryPoint] = SPV_SECTION_ENTRY_POINTS,
    [OP_ExecutionMode] = SPV_SECTION_MODES, [OP_ExecutionModeId] = SPV_SECTION_MODES,
    [OP_String] = SPV_SECTION_DEBUG, [OP_Source] = SPV_SECTION_DEBUG,
    [OP_SourceContinued] = SPV_SECTION_DEBUG, [OP_SourceExtension] = SPV_SECTION_DEBUG,
    [OP_Name] = SPV_SECTION_DEBUG, [OP_MemberName] = SPV_SECTION_DEBUG,
    [OP_ModuleProcessed] = SPV_SECTION_DEBUG,
    [OP_Decorate] = SPV_SECTION_ANNOTATIONS, [OP_MemberDecorate] = SPV_SECTION_ANNOTATIONS,
    [OP_DecorateId] = SPV_SECTION_ANNOTATIONS, [OP_MemberDecorateIdEXT] = SPV_SECTION_ANNOTATIONS,
    [OP_DecorateString] = SPV_SECTION_ANNOTATIONS,
    [OP_MemberDecorateString] = SPV_SECTION_ANNOTATIONS,
    [OP_DecorationGroup] = SPV_SECTION_ANNOTATIONS, [OP_GroupDecorate] = SPV_SECTION_ANNOTATIONS,
    [OP_GroupMemberDecorate] = SPV_SECTION_ANNOTATIONS,
    [OP_AliasDomainDeclINTEL] = SPV_SECTION_ANNOTATIONS,
    [OP_AliasScopeDeclINTEL] = SPV_SECTION_ANNOTATIONS,
    [OP_AliasScopeListDeclINTEL] = SPV_SECTION_ANNOTATIONS,
    [OP_TypeForwardPointer] = SPV_SECTION_GLOBALS,
    [OP_Function] = SPV_SECTION_FUNCTIONS, [OP_FunctionParameter] = SPV_SECTION_FUNCTIONS,
    [OP_FunctionEnd] = SPV_SECTION_FUNCTIONS, [OP_Label] = SPV_SECTION_FUNCTIONS,
};
/* clang-format on */

/* The placeholder stands for the type until its definition takes over the ir_type. */
static void take_forward_pointer(spv_reader *r, ir_inst *inst)
{
    ir_module *m = r->m;
    const ir_inst *known = m->defs[inst->words[0]];
    if (known && (!known->type || known->type->def != known || !ir_is_pointer(known->type)))
        spv_reject(r, r->offset, "a forward pointer names what is no pointer type");
    if (known)
        return;
    ir_inst *placeholder = ir_clone(m, inst);
    placeholder->ref = inst->words[0];
    placeholder->type = UTIL_NEW(m->arena, ir_type, 1);
    *placeholder->type = (ir_type){
        .def = placeholder, .op = OP_TypePointer, .storage = ir_lits(inst)[0], .leaves = 1};
    m->defs[placeholder->ref] = placeholder;
    r->num_forward_pointers++;
    ir_list_append(&m->globals, inst);
}

/* The equal global that came first, which may be the instruction itself. */
static ir_inst *first_equal(ir_module *m, ir_inst *inst)
{
    if (ir_keeps_identity(inst))
        return inst;
    if (spv_is(inst->op, SPV_TYPE)) {
        ir_inst *first = ir_intern(m, inst);
        return inst->type ? inst : first;
    }
    if (!ir_is_const(inst) && inst->op != OP_Undef)
        return inst;
    /* Precision is a property of operations, and must not spread to the constant's other uses. */
    inst->flags &= IR_NAMED;
    bool is_zero = inst->op == OP_ConstantNull && inst->type->lanes == 1;
    if (inst->op == OP_ConstantComposite && inst->num_args == inst->type->count) {
        is_zero = true;
        for (unsigned i = 0; is_zero && i < inst->num_args; i++)
            is_zero = ir_is_zero(ir_arg(m, inst, i));
    }
    return is_zero && inst->type->is_plain ? ir_const_zero(m, inst->type) : ir_intern(m, inst);
}

static void take_definition(spv_reader *r, ir_inst *inst)
{
    ir_module *m = r->m;
    bool looks_ahead = r->forward_users.count && UTIL_LAST(r->forward_users) == inst;
    if (looks_ahead && inst->op == OP_ConstantFunctionPointerINTEL)
        spv_give_up(r, "unsupported instruction", spv_op_name(inst->op));
    if (looks_ahead && !ir_may_look_ahead(m, inst))
        spv_reject(r, r->offset, "Op%s uses an id before its definition", spv_op_name(inst->op));
    if (!spv_traits[inst->op] && inst->op != OP_Variable &&
        strstr(spv_op_name(inst->op), "ContinuedINTEL"))
        spv_give_up(r, "unsupported instruction", spv_op_name(inst->op));
    m->has_global_function_uses |= looks_ahead && inst->op != OP_DebugInfo;
    if (r->has_literal_sets && !r->how.keep_duplicates)
        spv_give_site_a_constant(r, inst);
    bool is_type = spv_is(inst->op, SPV_TYPE);
    const char *cause = is_type ? ir_verify_type_definition(m, inst) : NULL;
    if (cause)
        spv_reject(r, r->offset, "%s", cause);

    /* Vulkan wants shared memory cleared by OpConstantNull, and no other spelling of zero. */
    if (inst->op == OP_Variable && inst->num_args && !r->how.keep_duplicates &&
        inst->type->storage == SPV_StorageClass_Workgroup && ir_is_zero(ir_arg(m, inst, 0)))
        ir_set_arg(inst, 0,
                   ir_intern_new(m, OP_ConstantNull, ir_arg(m, inst, 0)->type, 0, 0, NULL));

    ir_inst *first = r->how.keep_duplicates ? inst : first_equal(m, inst);
    if (first != inst) {
        ir_replace(m, inst, first);
        return;
    }
    if (is_type)
        ir_type_describe(m, inst);
    ir_list_append(&m->globals, inst);
    /* These types have no operands but types, which were checked above. */
    if (inst->op != OP_TypeStruct && inst->op != OP_TypeFunction &&
        (inst->op < OP_TypeVoid || inst->op > OP_TypeSampledImage))
        UTIL_PUSH(m->scratch, r->unverified.insts, inst);
}

static bool is_non_semantic(const ir_inst *inst)
{
    return inst->op == OP_NonSemantic || inst->op == OP_DebugInfo ||
           inst->op == OP_ExtInstWithForwardRefsKHR;
}

static bool may_be_global(const ir_inst *inst)
{
    if (spv_is(inst->op, SPV_TYPE | SPV_CONSTANT | SPV_SPEC_CONSTANT) || is_non_semantic(inst) ||
        inst->op == OP_Variable || inst->op == OP_UntypedVariableKHR || inst->op == OP_Undef ||
        inst->op == OP_PoisonKHR)
        return true;
    return inst->op == OP_AsmTargetINTEL || inst->op == OP_AsmINTEL ||
           strstr(spv_op_name(inst->op), "Constant") != NULL;
}

/* A graph of tensor operations is kept as it is. False for what is no part of one. */
static bool take_graph_part(spv_reader *r, ir_inst *inst)
{
    bool stands_between = inst->op == OP_GraphARM || inst->op == OP_GraphEntryPointARM;
    if (r->is_in_graph == stands_between || !spv_may_be_in_block(inst))
        return false;
    bool is_part = inst->op == OP_GraphInputARM || inst->op == OP_GraphSetOutputARM ||
                   inst->op == OP_GraphEndARM || inst->op == OP_CompositeExtract ||
                   spv_is_extended(inst->op);
    if (!stands_between && !is_part)
        spv_reject(r, r->offset, "Op%s is inside a graph", spv_op_name(inst->op));
    r->is_in_graph = inst->op != OP_GraphEndARM && inst->op != OP_GraphEntryPointARM;
    r->section = SPV_SECTION_FUNCTIONS;
    ir_list_append(&r->m->trailer, inst);
    return true;
}

static void take_other(spv_reader *r, ir_inst *inst)
{
    if (spv_take_location(r, inst) || take_graph_part(r, inst))
        return;
    if (!may_be_global(inst)) {
        /* Vendors keep adding instructions to the module's own sections. */
        if (!spv_traits[inst->op] && !spv_is_glsl(inst->op) && spv_ops[inst->op].code > 4000)
            spv_give_up(r, "unsupported instruction", spv_op_name(inst->op));
        spv_reject(r, r->offset, "Op%s is outside a function", spv_op_name(inst->op));
    }
    if (r->section < SPV_SECTION_FUNCTIONS) {
        r->section = SPV_SECTION_GLOBALS;
        take_definition(r, inst);
    } else if (is_non_semantic(inst)) {
        ir_list_append(&r->m->trailer, inst);
    } else {
        spv_reject(r, r->offset, "Op%s comes after a function", spv_op_name(inst->op));
    }
}

void spv_place_global(spv_reader *r, ir_inst *inst)
{
    ir_module *m = r->m;
    uint32_t section = spv_sections[inst->op];
    if (!section) {
        take_other(r, inst);
        return;
    }
    if (section < r->section || (section == SPV_SECTION_FUNCTIONS && inst->op != OP_Function) ||
        (inst->op == OP_MemoryModel && m->memory_model))
        spv_reject(r, r->offset, "Op%s is out of place", spv_op_name(inst->op));
    r->section = section;
    switch (inst->op) {
    case OP_Capability:
        if (inst->words[0] == SPV_Capability_Kernel)
            spv_give_up(r, "unsupported capability", "Kernel");
        ir_list_append(&m->capabilities, inst);
        break;
    case OP_Extension: ir_list_append(&m->extensions, inst); break;
    case OP_ExtInstImport: spv_take_import(r, inst); break;
    case OP_MemoryModel: m->memory_model = inst; break;
    case OP_AliasDomainDeclINTEL:
    case OP_AliasScopeDeclINTEL:
    case OP_AliasScopeListDeclINTEL:
        if (r->forward_users.count && UTIL_LAST(r->forward_users) == inst)
            spv_reject(r, r->offset, "Op%s uses an id before its definition",
                       spv_op_name(inst->op));
        ir_list_append(&m->settings, inst);
        break;
    case OP_SamplerImageAddressingModeNV: ir_list_append(&m->settings, inst); break;
    case OP_EntryPoint: ir_list_append(&m->entry_points, inst); break;
    case OP_ExecutionMode:
    case OP_ExecutionModeId: ir_list_append(&m->modes, inst); break;
    case OP_Source:
        if (inst->num_args && (!m->defs[inst->words[0]] || ir_arg(m, inst, 0)->op != OP_String))
            spv_reject(r, r->offset, "the file of OpSource is not a string");
        ir_list_append(&m->sources, inst);
        break;
    case OP_String:
    case OP_SourceContinued:
    case OP_SourceExtension: ir_list_append(&m->sources, inst); break;
    case OP_ModuleProcessed: ir_list_append(&m->processes, inst); break;
    case OP_TypeForwardPointer: take_forward_pointer(r, inst); break;
    case OP_Function: r->func = ir_func_new(m, inst); break;
    default: spv_take_note(r, inst);
    }
}
