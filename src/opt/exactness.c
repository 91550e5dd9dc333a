/* Marks, backward from their sinks, the values that fast math must leave alone: all that feeds
 * Position or an Invariant output, and all that feeds a test for NaN or infinity.
 *
 * Paths through memory, calls and branches are not followed one by one. Once a marked value comes
 * from one of those routes, everything that enters that route is a sink too. There are few routes,
 * so the whole is linear. */
#include "opt/alias.h"
#include "opt/passes.h"

/* The first routes are the writable spaces. */
enum {
    ROUTE_ARGUMENTS = 1 << OPT_WRITABLE_SPACES,
    ROUTE_RESULTS = ROUTE_ARGUMENTS << 1,
    ROUTE_BRANCHES = ROUTE_RESULTS << 1
};

typedef struct marker {
    ir_module *m;
    uint32_t flag;
    unsigned sinks; /* what an output must forbid to be one */
    unsigned routes;
    UTIL_VEC(ir_inst *) work;
    UTIL_VEC(ir_inst *) candidates; /* for sinks */
} marker;

static bool is_invariant_output(const marker *k, ir_inst *pointer)
{
    const ir_module *m = k->m;
    if (!ir_is_value(pointer) || pointer->type->op != OP_TypePointer ||
        pointer->type->storage != SPV_StorageClass_Output)
        return false;
    opt_path path;
    opt_trace_path(m, pointer, &path);
    if (path.root->op != OP_Variable)
        return true;
    if (!(ir_forbids(m, path.root) & k->sinks))
        return false;
    if (ir_decoration(m, path.root, SPV_Decoration_Invariant))
        return true;
    const ir_type *type = path.root->type->element;
    unsigned depth = 0;
    for (; type->op == OP_TypeArray; depth++)
        type = type->element;
    uint64_t member;
    if (depth >= path.length || type->op != OP_TypeStruct ||
        !ir_const_scalar(path.indices[depth], &member) || member >= type->count)
        return true;
    return (ir_member_forbids(type, member) | ir_member_type(m, type, (uint32_t)member)->forbids) &
           k->sinks;
}

/* An infinity or the usual NaN, as a float or as the bits of one. */
static bool is_special_constant(const ir_module *m, const ir_inst *value)
{
    uint64_t bits;
    if (!ir_is_const(value) || value->type->bits < 16 || !ir_const_splat(m, value, &bits))
        return false;
    unsigned width = value->type->bits, fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    return (bits & util_mask(width - 1)) >> fraction == util_mask(width - 1 - fraction) &&
           (value->type->kind == IR_FLOAT || !(bits & util_mask(fraction - 1)));
}

/* x - x and x * 0 are zero unless x is infinite or NaN. */
static bool is_zero_if_finite(const ir_module *m, const ir_inst *value)
{
    if (value->op == OP_FSub)
        return ir_arg(m, value, 0) == ir_arg(m, value, 1);
    return (value->op == OP_FMul || value->op == OP_VectorTimesScalar) &&
           (ir_is_zero(ir_arg(m, value, 0)) || ir_is_zero(ir_arg(m, value, 1)));
}

bool opt_tests_for_nan(const ir_module *m, const ir_inst *inst)
{
    if (inst->op < OP_IEqual || inst->op > OP_FUnordGreaterThanEqual)
        return inst->op == OP_IsNan || inst->op == OP_IsInf;
    const ir_inst *left = ir_arg(m, inst, 0), *right = ir_arg(m, inst, 1);
    if (is_special_constant(m, left) || is_special_constant(m, right))
        return true;
    bool is_equality = inst->op >= OP_FOrdEqual && inst->op <= OP_FUnordNotEqual;
    return (inst->op >= OP_FOrdEqual && left == right) ||
           (is_equality && ((ir_is_zero(right) && is_zero_if_finite(m, left)) ||
                            (ir_is_zero(left) && is_zero_if_finite(m, right))));
}

static void mark(marker *k, ir_inst *value)
{
    if (value->block && ir_is_value(value) && !value->mark) {
        value->mark = true;
        value->flags |= k->flag;
        UTIL_PUSH(k->m->scratch, k->work, value);
    }
}

static void mark_operands(marker *k, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++)
        mark(k, ir_arg(k->m, inst, i));
}

static unsigned routes_into(const marker *k, const ir_inst *value)
{
    unsigned branches = k->flag == IR_EXACT ? ROUTE_BRANCHES : 0;
    if (value->op == OP_Load) {
        opt_space space = opt_space_of(k->m, ir_arg(k->m, value, 0));
        return space < OPT_WRITABLE_SPACES ? 1u << space | branches : 0;
    }
    return value->op == OP_Phi                 ? branches
           : value->op == OP_FunctionParameter ? ROUTE_ARGUMENTS
           : value->op == OP_FunctionCall      ? ROUTE_RESULTS | branches
                                               : 0;
}

static void propagate(marker *k)
{
    while (k->work.count) {
        const ir_inst *value = UTIL_POP(k->work);
        k->routes |= routes_into(k, value);
        mark_operands(k, value);
    }
}

static bool is_sink(marker *k, const ir_inst *inst)
{
    const ir_module *m = k->m;
    switch (inst->op) {
    case OP_Store:
    case OP_CopyMemory:
        if (k->flag == IR_EXACT && is_invariant_output(k, ir_arg(m, inst, 0))) {
            bool is_conditional = inst->block->construct || !inst->block->func->is_entry_point;
            k->routes |= is_conditional ? ROUTE_BRANCHES : 0;
        } else if (!(k->routes & OPT_ALL_SPACES & 1u << opt_space_of(m, ir_arg(m, inst, 0)))) {
            return false;
        }
        k->routes |= inst->op == OP_CopyMemory ? OPT_ALL_SPACES : 0;
        return true;
    case OP_GlslModf:
    case OP_GlslFrexp:
        return (k->routes & OPT_ALL_SPACES) ||
               (k->flag == IR_EXACT && is_invariant_output(k, ir_arg(m, inst, 1)));
    /* Branches also decide which store is the last before an output is consumed. */
    case OP_Return:
        if (k->flag == IR_EXACT && inst->block->construct && inst->block->func->is_entry_point)
            k->routes |= ROUTE_BRANCHES;
        return false;
    case OP_EmitVertex:
    case OP_EmitStreamVertex:
        if (k->flag == IR_EXACT && (inst->block->construct || !inst->block->func->is_entry_point))
            k->routes |= ROUTE_BRANCHES;
        return false;
    case OP_FunctionCall: return k->routes & ROUTE_ARGUMENTS;
    case OP_ReturnValue: return k->routes & ROUTE_RESULTS;
    case OP_BranchConditional:
    case OP_Switch: return k->routes & ROUTE_BRANCHES;
    default: return k->flag == IR_KEEPS_NAN && opt_tests_for_nan(m, inst);
    }
}

/* Also clears the marks. */
static void find_candidates(marker *k, const ir_func *func)
{
    const ir_module *m = k->m;
    ir_for_list(param, func->params)
        param->mark = false;
    ir_for_list(local, func->locals)
        local->mark = false;
    ir_for_block(block, func) {
        ir_for_phi(phi, block)
            phi->mark = false;
        ir_for_inst(inst, block) {
            inst->mark = false;
            if (!spv_is(inst->op, SPV_REMOVABLE) ||
                (k->flag == IR_KEEPS_NAN && opt_tests_for_nan(m, inst)))
                UTIL_PUSH(m->scratch, k->candidates, inst);
        }
        if (block->exit->op != OP_Branch)
            UTIL_PUSH(m->scratch, k->candidates, block->exit);
    }
}

static void mark_from_sinks(ir_module *m, uint32_t flag, unsigned sinks)
{
    marker k = {.m = m, .flag = flag, .sinks = sinks};
    ir_for_func(func, m)
        find_candidates(&k, func);
    unsigned routes_seen;
    do {
        routes_seen = k.routes;
        IR_FOR_EACH(ir_inst, inst, k.candidates) {
            if (is_sink(&k, inst))
                mark_operands(&k, inst);
        }
        propagate(&k);
    } while (k.routes != routes_seen);
}

static bool has_test_for_nan(const ir_module *m)
{
    ir_for_func(func, m) {
        ir_for_block(block, func) {
            ir_for_inst(inst, block) {
                if (opt_tests_for_nan(m, inst))
                    return true;
            }
        }
    }
    return false;
}

void opt_mark_exactness(opt_context *opt)
{
    ir_module *m = opt->m;
    /* Position forbids variance, and Invariant also forbids folding. */
    unsigned sinks = opt->options->float_fast ? SPV_FORBIDS_FOLDING : SPV_FORBIDS_VARIANCE;
    if (m->forbids & sinks)
        mark_from_sinks(m, IR_EXACT, sinks);
    if (has_test_for_nan(m))
        mark_from_sinks(m, IR_KEEPS_NAN, 0);
}
