/* The types of operations on composites, memory and calls, and of types themselves. */
#include "ir/verify.h"

#define MISMATCH "the types of the operands and the result do not fit the operation"

static const char *unless(bool ok)
{
    return ok ? NULL : MISMATCH;
}

static ir_type *arg_type(const ir_module *m, const ir_inst *inst, unsigned index)
{
    return ir_arg(m, inst, index)->type;
}

static bool is_index(const ir_type *type)
{
    return type->kind == IR_INT && type->lanes == 1;
}

static bool is_scalar(const ir_type *type)
{
    return type->op == OP_TypeInt || type->op == OP_TypeFloat || type->op == OP_TypeBool;
}

static bool points_at(const ir_type *pointer, const ir_type *pointee)
{
    return pointer->op == OP_TypeUntypedPointerKHR ||
           (pointer->op == OP_TypePointer && pointer->element == pointee);
}

static bool has_members(const ir_type *type)
{
    return type->op == OP_TypeStruct || (type->element && type->op != OP_TypePointer);
}

/* The type that a composite's literal indices lead to, or NULL. */
static const ir_type *indexed_type(const ir_module *m, const ir_type *type, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_lits; i++) {
        uint32_t index = ir_lits(inst)[i];
        if (!has_members(type) ||
            ((type->count || type->op == OP_TypeStruct) && index >= type->count))
            return NULL;
        type = ir_member_type(m, type, index);
    }
    return inst->num_lits ? type : NULL;
}

static const char *verify_chain(const ir_module *m, const ir_inst *chain, unsigned first_index)
{
    const ir_type *base = arg_type(m, chain, 0);
    if (base->op != OP_TypePointer || chain->type->op != OP_TypePointer ||
        base->storage != chain->type->storage)
        return MISMATCH;
    const ir_type *type = base->element;
    for (unsigned i = first_index; i < chain->num_args; i++) {
        const ir_inst *index = ir_arg(m, chain, i);
        uint64_t member = 0;
        if (!has_members(type) || !is_index(index->type))
            return MISMATCH;
        if (type->op == OP_TypeStruct &&
            (!ir_const_scalar(index, &member) || member >= type->count))
            return "the struct has no such member";
        type = ir_member_type(m, type, (uint32_t)member);
    }
    return unless(type == chain->type->element);
}

static const char *verify_construct(const ir_module *m, const ir_inst *inst)
{
    const ir_type *type = inst->type;
    if (type->op == OP_TypeTensorARM)
        return NULL;
    if (!has_members(type) || type->op == OP_TypeRuntimeArray)
        return MISMATCH;
    if (!type->count && type->op != OP_TypeStruct)
        return NULL;
    bool takes_vectors = inst->op == OP_CompositeConstruct && ir_is_vector(type);
    bool is_counted = true;
    uint64_t count = 0;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_type *part = arg_type(m, inst, i);
        if (takes_vectors && ir_is_vector(part) && part->element == type->element) {
            count += UTIL_MAX(part->count, 1);
            is_counted &= part->count != 0;
        } else if (count >= type->count || part != ir_member_type(m, type, (uint32_t)count++)) {
            return MISMATCH;
        }
    }
    return unless(count == type->count || (!is_counted && count < type->count));
}

static const char *verify_shuffle(const ir_module *m, const ir_inst *inst)
{
    const ir_type *a = arg_type(m, inst, 0), *b = arg_type(m, inst, 1), *type = inst->type;
    if (!ir_is_vector(a) || !ir_is_vector(b) || !ir_is_vector(type) ||
        a->element != type->element || b->element != type->element ||
        (type->count && inst->num_lits != type->count))
        return MISMATCH;
    for (unsigned i = 0; a->count && b->count && i < inst->num_lits; i++) {
        if (ir_lits(inst)[i] >= a->count + b->count && ir_lits(inst)[i] != SPV_UNDEFINED_LANE)
            return "the shuffle names a lane that its vectors lack";
    }
    return NULL;
}

static bool loosely_fits(const ir_module *m, const ir_type *given, const ir_type *wanted)
{
    return m->has_loose_types && given->op == wanted->op &&
           (given->op == OP_TypePointer || ir_is_aggregate(given));
}

static const char *verify_call(const ir_module *m, const ir_inst *call)
{
    const ir_inst *callee = ir_arg(m, call, 0);
    if (callee->op != OP_Function)
        return "the callee is not a function";
    if (ir_func_of(callee)->is_entry_point)
        return "an entry point cannot be called";
    unsigned next = 1;
    ir_for_list(param, ir_func_of(callee)->params) {
        if (next == call->num_args && m->has_loose_types && param->type->op == OP_TypePointer)
            continue;
        if (next == call->num_args)
            return "the call has too few arguments";
        const ir_type *given = arg_type(m, call, next++);
        if (given != param->type && !loosely_fits(m, given, param->type))
            return "an argument's type is not its parameter's";
    }
    return unless(next == call->num_args && call->type == callee->type);
}

static bool is_matrix(const ir_type *type)
{
    return type->op == OP_TypeMatrix;
}

/* As rows by columns, with a vector on the left as a row and one on the right as a column. */
static const char *verify_product(const ir_module *m, const ir_inst *inst)
{
    const ir_type *a = arg_type(m, inst, 0), *b = arg_type(m, inst, 1), *type = inst->type;
    switch (inst->op) {
    case OP_MatrixTimesVector:
        return unless(is_matrix(a) && a->element == type && b->op == OP_TypeVector &&
                      b->count == a->count && b->element == type->element);
    case OP_VectorTimesMatrix:
        return unless(is_matrix(b) && b->element == a && type->op == OP_TypeVector &&
                      type->count == b->count && type->element == a->element);
    case OP_MatrixTimesMatrix:
        return unless(is_matrix(a) && is_matrix(b) && is_matrix(type) &&
                      a->element == type->element && b->count == type->count &&
                      b->element->count == a->count && b->element->element == a->element->element);
    case OP_OuterProduct:
        return unless(is_matrix(type) && type->element == a && b->op == OP_TypeVector &&
                      b->count == type->count && b->element == a->element);
    default:
        return unless(a == type && has_members(type) && type->op != OP_TypeStruct &&
                      b == ir_lane_type(type->element));
    }
}

static const char *verify_bitcast(const ir_type *from, const ir_type *to)
{
    bool has_no_bits = from->kind == IR_BOOL || to->kind == IR_BOOL || ir_is_aggregate(from) ||
                       ir_is_aggregate(to) || is_matrix(from) || is_matrix(to);
    return unless(!has_no_bits &&
                  (!from->lanes || !to->lanes || from->lanes * from->bits == to->lanes * to->bits));
}

static const char *verify_variable(const ir_module *m, const ir_inst *variable)
{
    const ir_type *type = variable->type;
    if (type->op != OP_TypePointer || type->storage != ir_lits(variable)[0] ||
        (type->storage == SPV_StorageClass_Function) != (variable->block != NULL) ||
        !type->element || type->element->op == OP_TypeFunction)
        return "the variable's storage class does not fit its type or its place";
    return unless(!variable->num_args ||
                  (arg_type(m, variable, 0) == type->element && !ir_arg(m, variable, 0)->block));
}

static const char *verify_untyped(const ir_module *m, const ir_inst *inst)
{
    const ir_type *type = inst->type;
    if (type->op != OP_TypeUntypedPointerKHR ||
        (inst->num_args && !spv_is(ir_arg(m, inst, 0)->op, SPV_TYPE)))
        return MISMATCH;
    if (inst->op != OP_UntypedVariableKHR)
        return unless(ir_is_pointer(arg_type(m, inst, 1)) &&
                      arg_type(m, inst, 1)->storage == type->storage);
    return unless(type->storage == ir_lits(inst)[0] &&
                  (type->storage == SPV_StorageClass_Function) == (inst->block != NULL));
}

static bool is_condition_of(const ir_type *condition, const ir_type *type)
{
    const ir_type *lane = ir_is_vector(condition) ? condition->element : condition;
    return lane->op == OP_TypeBool &&
           (lane == condition || (ir_is_vector(type) && (condition->count == type->count ||
                                                         !condition->count || !type->count)));
}

static bool is_foreign_arithmetic(const ir_module *m, const ir_inst *inst)
{
    return inst->op != OP_CopyLogical &&
           !(inst->type && (ir_is_pointer(inst->type) || inst->type->has_handle)) &&
           ir_has_foreign_numbers(m, inst);
}

const char *ir_verify_types(const ir_module *m, const ir_inst *inst)
{
    const ir_type *type = inst->type;
    const ir_type *first = inst->num_args ? arg_type(m, inst, 0) : NULL;
    switch (inst->op) {
    case OP_Load:
        for (unsigned i = 1; i < inst->num_args; i++) { /* scopes, which passes do not look at */
            if (arg_type(m, inst, i) && ir_is_pointer(arg_type(m, inst, i)))
                return MISMATCH;
        }
        return unless(points_at(first, type));
    case OP_Store:
        return unless(
            points_at(first, arg_type(m, inst, 1)) ||
            (first->op == OP_TypePointer && loosely_fits(m, arg_type(m, inst, 1), first->element)));
    case OP_CopyMemory: {
        const ir_type *source = arg_type(m, inst, 1);
        return unless(ir_is_pointer(first) && ir_is_pointer(source) &&
                      (!first->element || points_at(source, first->element)));
    }
    case OP_AccessChain:
    case OP_InBoundsAccessChain: return verify_chain(m, inst, 1);
    case OP_PtrAccessChain:
    case OP_InBoundsPtrAccessChain: return verify_chain(m, inst, 2);
    case OP_Variable: return verify_variable(m, inst);
    case OP_UntypedVariableKHR:
    case OP_UntypedAccessChainKHR:
    case OP_UntypedInBoundsAccessChainKHR: return verify_untyped(m, inst);
    case OP_CompositeExtract: return unless(indexed_type(m, first, inst) == type);
    case OP_CompositeInsert:
        return unless(arg_type(m, inst, 1) == type && indexed_type(m, type, inst) == first);
    case OP_CompositeConstruct:
    case OP_ConstantComposite:
    case OP_SpecConstantComposite: return verify_construct(m, inst);
    case OP_VectorShuffle: return verify_shuffle(m, inst);
    case OP_VectorExtractDynamic:
        return unless(first->element == type && !ir_is_aggregate(first) && !ir_is_pointer(first) &&
                      is_index(arg_type(m, inst, 1)));
    case OP_VectorInsertDynamic:
        return unless(first == type && type->element == arg_type(m, inst, 1) &&
                      !ir_is_aggregate(type) && !ir_is_pointer(type) &&
                      is_index(arg_type(m, inst, 2)));
    case OP_Select:
        return unless(arg_type(m, inst, 1) == type && arg_type(m, inst, 2) == type &&
                      is_condition_of(first, type));
    case OP_Bitcast: return verify_bitcast(first, type);
    case OP_FunctionCall: return verify_call(m, inst);
    case OP_MatrixTimesScalar:
    case OP_MatrixTimesVector:
    case OP_VectorTimesMatrix:
    case OP_MatrixTimesMatrix:
    case OP_OuterProduct: return unless(!verify_product(m, inst) || is_foreign_arithmetic(m, inst));
    case OP_Transpose:
        return unless(is_matrix(first) && is_matrix(type) && first->count == type->element->count &&
                      type->count == first->element->count &&
                      type->element->element == first->element->element);
    case OP_GlslMatrixInverse:
    case OP_GlslDeterminant:
        return unless(is_matrix(first) && first->count == first->element->count &&
                      type == (inst->op == OP_GlslDeterminant ? first->element->element : first));
    case OP_GlslModf:
    case OP_GlslFrexp:
        return unless(first == type && ir_is_pointer(arg_type(m, inst, 1)) &&
                      (ir_verify_special(m, inst, first) || is_foreign_arithmetic(m, inst)));
    case OP_Constant:
    case OP_SpecConstant:
        return unless((type->op == OP_TypeInt || type->op == OP_TypeFloat) &&
                      inst->num_lits == (type->def->words[0] + 31) / 32);
    case OP_ConstantTrue:
    case OP_ConstantFalse:
    case OP_SpecConstantTrue:
    case OP_SpecConstantFalse: return unless(type->op == OP_TypeBool);
    case OP_Undef:
    case OP_ConstantNull: return unless(type->op != OP_TypeVoid && type->op != OP_TypeFunction);
    case OP_BranchConditional: return unless(first->op == OP_TypeBool);
    case OP_Switch: return unless(is_index(first));
    case OP_Return: return unless(inst->block->func->def->type->op == OP_TypeVoid);
    case OP_ReturnValue:
        return unless(first == inst->block->func->def->type && first->op != OP_TypeVoid);
    default:
        return unless(!ir_verify_signature(m, inst) &&
                      (ir_verify_special(m, inst, first) || is_foreign_arithmetic(m, inst)));
    }
}

const char *ir_verify_type_definition(const ir_module *m, const ir_inst *def)
{
    unsigned num_types = 0;
    switch (def->op) {
    case OP_TypeStruct:
    case OP_TypeFunction: num_types = def->num_args; break;
    case OP_TypeVector:
    case OP_TypeMatrix:
    case OP_TypeArray:
    case OP_TypeRuntimeArray:
    case OP_TypePointer:
    case OP_TypeImage:
    case OP_TypeSampledImage:
    case OP_TypeCooperativeMatrixKHR:
    case OP_TypeCooperativeMatrixNV:
    case OP_TypeNodePayloadArrayAMDX:
    case OP_TypeVectorIdEXT: num_types = 1; break;
    case OP_TypeInt: return def->words[1] > 1 ? "signedness must be 0 or 1" : NULL;
    default: break;
    }
    for (unsigned i = 0; i < num_types; i++) {
        const ir_inst *part = ir_arg(m, def, i);
        if (!part->type || part->type->def != part)
            return "an operand is not a type";
        bool may_be_void = def->op == OP_TypePointer || def->op == OP_TypeImage ||
                           (def->op == OP_TypeFunction && i == 0);
        if (part->op == OP_TypeVoid && !may_be_void)
            return "void cannot be a part of this type";
    }
    if (def->op == OP_TypeVectorIdEXT && !is_scalar(arg_type(m, def, 0)))
        return "a vector's lanes must be scalars";
    if (def->op == OP_TypeArray || def->op == OP_TypeVectorIdEXT) {
        const ir_inst *length = ir_arg(m, def, 1);
        if (!ir_is_value(length) || !is_index(length->type))
            return "the length is not an integer";
    } else if (def->op == OP_TypeVector || def->op == OP_TypeMatrix) {
        const ir_type *part = arg_type(m, def, 0);
        uint32_t count = ir_lits(def)[0];
        bool is_usual = count >= 2 && count <= 4;
        bool fits = def->op == OP_TypeMatrix
                        ? is_usual && ir_is_vector(part) && part->element->op == OP_TypeFloat
                        : is_scalar(part) &&
                              (is_usual || count == 8 || count == 16 ||
                               (count && ir_has_capability(m, SPV_Capability_LongVectorEXT)));
        if (!fits)
            return "no vector or matrix has this shape";
    }
    return NULL;
}
