/* Joins values that are copies of each other into classes, and notes the uses of each class.
 * A wrong hint costs only the chance to reach some code. */
#include "interp/hints.h"

#include "interp/cell.h"

/* Of the search for the inputs behind a value. */
#define MAX_CLASSES 48
#define MAX_MEMBERS 64
#define MAX_INPUTS 8

struct interp_hints {
    const ir_module *m;
    util_arena *arena;
    ir_ref *parent;
    interp_hint *of_class;
    ir_ref *first_member, *next_member; /* of each class, the instructions in functions */
    interp_hint all;
    ir_ref
        *by_path; /* a pointer for each hash of a variable and indices; collisions are harmless */
    uint32_t *path;
    uint32_t path_mask;
};

static ir_ref find_class(interp_hints *h, ir_ref ref)
{
    while (h->parent[ref] != ref)
        ref = h->parent[ref] = h->parent[h->parent[ref]];
    return ref;
}

static void join(interp_hints *h, const ir_inst *a, const ir_inst *b)
{
    bool is_shared = !b->block && b->op != OP_Variable && b->op != OP_FunctionParameter;
    if (!is_shared && b->op != OP_Label)
        h->parent[find_class(h, a->ref)] = find_class(h, b->ref);
}

/* Chains that reach the same member of the same variable are one class. */
static void join_chain(interp_hints *h, const ir_inst *chain)
{
    const ir_inst *base = ir_arg(h->m, chain, 0);
    const ir_type *type = base->type->element;
    if (!type)
        return;
    bool is_address = base->type->storage == SPV_StorageClass_PhysicalStorageBuffer;
    bool is_block = base->type->storage == SPV_StorageClass_Uniform ||
                    base->type->storage == SPV_StorageClass_PushConstant;
    uint32_t path = h->path[base->ref], depth = 0;
    if (!path)
        path = is_address ? type->def->ref : base->ref;
    for (unsigned i = 1; type && i < chain->num_args; i++) {
        uint64_t index;
        bool is_constant = ir_const_scalar(ir_arg(h->m, chain, i), &index);
        if (type->op == OP_TypeStruct && (!is_constant || index >= type->count))
            return;
        if (type->op == OP_TypeStruct || (is_block && is_constant)) {
            path = util_hash(util_hash(0, path), index) >> 32;
            depth++;
        }
        type = ir_member_type(h->m, type, index);
    }
    h->path[chain->ref] = path;
    ir_ref *first = &h->by_path[path & h->path_mask];
    if (!depth)
        join(h, chain, base);
    else if (*first && h->path[*first] == path)
        join(h, chain, ir_def(h->m, *first));
    else
        *first = chain->ref;
}

static void join_call(interp_hints *h, const ir_inst *call)
{
    unsigned arg = 1;
    ir_for_list(param, ir_func_of(ir_arg(h->m, call, 0))->params) {
        if (arg < call->num_args)
            join(h, param, ir_arg(h->m, call, arg++));
    }
    h->parent[find_class(h, call->ref)] = find_class(h, ir_arg(h->m, call, 0)->ref);
}

static void join_copies(interp_hints *h, const ir_inst *inst)
{
    unsigned first = 0;
    switch (inst->op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain: join_chain(h, inst); return;
    case OP_FunctionCall: join_call(h, inst); return;
    case OP_ReturnValue: join(h, inst->block->func->def, ir_arg(h->m, inst, 0)); return;
    case OP_Store: {
        const ir_inst *pointer = ir_arg(h->m, inst, 0);
        if (pointer->type->storage == SPV_StorageClass_Function ||
            pointer->type->storage == SPV_StorageClass_Private)
            join(h, pointer, ir_arg(h->m, inst, 1));
        return;
    }
    case OP_IAdd:
        if (inst->type->bits != 64)
            return;
        break;
    case OP_Select: first = 1; break;
    case OP_Load:
    case OP_Phi:
    case OP_CopyObject:
    case OP_CopyLogical:
    case OP_CompositeExtract:
    case OP_CompositeConstruct:
    case OP_VectorShuffle:
    case OP_Bitcast:
    case OP_UConvert:
    case OP_SConvert:
    case OP_FConvert:
    case OP_ConvertFToS:
    case OP_ConvertFToU:
    case OP_ConvertSToF:
    case OP_ConvertUToF:
    case OP_GlslFAbs: break;
    default: return;
    }
    for (unsigned i = first; i < inst->num_args; i++)
        join(h, inst, ir_arg(h->m, inst, i));
}

static interp_hint *hint_of_arg(interp_hints *h, const ir_inst *inst, unsigned arg)
{
    return &h->of_class[find_class(h, ir_arg(h->m, inst, arg)->ref)];
}

static void add_constant(interp_hints *h, interp_hint *hint, const ir_type *type, uint64_t bits)
{
    double value = type->kind == IR_FLOAT ? interp_float_value(bits, type->bits)
                                          : (double)util_sign_extend(bits, type->bits);
    if (fabs(value) <= UINT32_MAX) {
        UTIL_PUSH(h->arena, hint->constants, value);
        UTIL_PUSH(h->arena, h->all.constants, value);
    }
}

static void note_comparison(interp_hints *h, const ir_inst *inst)
{
    for (unsigned side = 0; side < 2; side++) {
        const ir_inst *other = ir_arg(h->m, inst, 1 - side);
        uint64_t lanes[IR_MAX_LANES];
        if (other->type->lanes && ir_const_lanes(h->m, other, lanes))
            add_constant(h, hint_of_arg(h, inst, side), other->type, lanes[0]);
    }
}

static unsigned use_of_operand(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case OP_Bitcast:
        if (inst->type->op == OP_TypePointer)
            return HINT_ADDRESS;
        if (inst->type->kind == ir_arg(m, inst, 0)->type->kind)
            return 0;
        return inst->type->kind == IR_FLOAT ? HINT_FLOAT : HINT_INTEGER;
    case OP_ConvertUToPtr: return HINT_ADDRESS;
    case OP_IsNan:
    case OP_IsInf: return HINT_SPECIAL;
    case OP_BitwiseAnd:
    case OP_BitwiseXor:
    case OP_ShiftRightLogical:
    case OP_ShiftRightArithmetic:
    case OP_BitFieldSExtract:
    case OP_BitFieldUExtract: return HINT_BITS;
    default:
        return inst->op >= OP_GlslUnpackSnorm2x16 && inst->op <= OP_GlslUnpackUnorm4x8 ? HINT_BITS
                                                                                       : 0;
    }
}

static void note_uses(interp_hints *h, const ir_inst *inst)
{
    unsigned use = use_of_operand(h->m, inst);
    if (use)
        hint_of_arg(h, inst, 0)->uses |= use;
    if (use == HINT_BITS && inst->op == OP_BitwiseAnd)
        hint_of_arg(h, inst, 1)->uses |= use;
    if ((inst->op >= OP_IEqual && inst->op <= OP_FUnordGreaterThanEqual) || inst->op == OP_GlslStep)
        note_comparison(h, inst);
    for (unsigned i = 2; inst->op == OP_Switch && i < inst->num_args; i++)
        add_constant(h, hint_of_arg(h, inst, 0), ir_arg(h->m, inst, 0)->type,
                     ir_case_value(h->m, inst, i));
}

static void list_member(interp_hints *h, const ir_inst *inst)
{
    if (!inst->ref)
        return;
    ir_ref *first = &h->first_member[find_class(h, inst->ref)];
    h->next_member[inst->ref] = *first;
    *first = inst->ref;
}

static void visit_code(interp_hints *h, void (*visit)(interp_hints *, const ir_inst *))
{
    ir_for_func(func, h->m) {
        ir_for_block(block, func) {
            ir_for_phi(phi, block)
                visit(h, phi);
            ir_for_inst(inst, block)
                visit(h, inst);
            visit(h, block->exit);
        }
    }
}

interp_hints *interp_find_hints(util_arena *arena, const ir_module *m)
{
    interp_hints *h = UTIL_NEW(arena, interp_hints, 1);
    *h = (interp_hints){.m = m, .arena = arena, .path_mask = 4095};
    h->parent = UTIL_NEW_RAW(arena, ir_ref, m->ref_bound);
    h->of_class = UTIL_NEW(arena, interp_hint, m->ref_bound);
    h->path = UTIL_NEW(arena, uint32_t, m->ref_bound);
    h->by_path = UTIL_NEW(arena, ir_ref, h->path_mask + 1);
    for (ir_ref ref = 0; ref < m->ref_bound; ref++)
        h->parent[ref] = h->of_class[ref].name = ref;
    visit_code(h, join_copies);
    visit_code(h, note_uses);
    h->first_member = UTIL_NEW(arena, ir_ref, m->ref_bound);
    h->next_member = UTIL_NEW(arena, ir_ref, m->ref_bound);
    visit_code(h, list_member);
    ir_for_list(inst, m->globals) {
        spv_op op = inst->op == OP_SpecConstantOp ? spv_op_of_opcode[ir_lits(inst)[0]] : OP_Nop;
        if (op == OP_BitwiseAnd || op == OP_ShiftRightLogical)
            hint_of_arg(h, inst, 0)->uses |= HINT_BITS;
    }
    return h;
}

const interp_hint *interp_hint_of(interp_hints *hints, const ir_inst *value)
{
    return &hints->of_class[find_class(hints, value->ref)];
}

typedef struct search {
    ir_ref classes[MAX_CLASSES];
    const ir_inst *inputs[MAX_INPUTS];
    unsigned num_classes, num_inputs;
} search;

static void add_input(search *s, const ir_inst *input)
{
    if (s->num_inputs < MAX_INPUTS)
        s->inputs[s->num_inputs++] = input;
}

static void add_class(interp_hints *h, search *s, const ir_inst *value)
{
    if (!ir_is_value(value) || ir_is_const(value) || s->num_classes == MAX_CLASSES)
        return;
    ir_ref class = find_class(h, value->ref);
    for (unsigned i = 0; i < s->num_classes; i++) {
        if (s->classes[i] == class)
            return;
    }
    s->classes[s->num_classes++] = class;
}

static bool loads_input(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != OP_Load || inst->type->has_handle)
        return false;
    uint32_t storage = ir_arg(m, inst, 0)->type->storage;
    return storage != SPV_StorageClass_Function && storage != SPV_StorageClass_Private &&
           storage != SPV_StorageClass_Workgroup;
}

static void search_class(interp_hints *h, search *s, ir_ref class)
{
    const ir_inst *global = ir_def(h->m, class), *input = NULL;
    if (spv_is(global->op, SPV_SPEC_CONSTANT)) {
        input = global->num_args ? NULL : global;
        for (unsigned i = 0; i < global->num_args; i++)
            add_class(h, s, ir_arg(h->m, global, i));
    }
    ir_ref ref = h->first_member[class];
    for (unsigned seen = 0; ref && seen < MAX_MEMBERS; ref = h->next_member[ref], seen++) {
        const ir_inst *inst = ir_def(h->m, ref);
        input = loads_input(h->m, inst) ? inst : input;
        for (unsigned i = 0; i < inst->num_args && i < MAX_MEMBERS; i++)
            add_class(h, s, ir_arg(h->m, inst, i));
    }
    if (input)
        add_input(s, input);
}

const ir_inst *interp_input_behind(interp_hints *hints, const ir_inst *value, uint64_t dice)
{
    search s = {.num_classes = 0};
    add_class(hints, &s, value);
    for (unsigned i = 0; i < s.num_classes && s.num_inputs < MAX_INPUTS; i++)
        search_class(hints, &s, s.classes[i]);
    return s.num_inputs ? s.inputs[UTIL_MIN(dice % s.num_inputs, (dice >> 32) % s.num_inputs)]
                        : NULL;
}

const interp_hint *interp_module_hint(const interp_hints *hints)
{
    return &hints->all;
}
