/* Finds the float arithmetic that may be regrouped.
 *
 * The module's permissions are not enough, as authors rely on a grouping without saying `precise`.
 * So all that feeds a step, such as a fraction, a rounding or a test for equality, stays as it is:
 * there a last digit decides a hash or a texel. So does arithmetic in 16 bits and with extreme
 * constants, where the order is what keeps a value in range. */
#include "opt/alias.h"
#include "opt/regroup.h"

/* As a float's exponent field: the least addend that is taken for a way to round, and the range of
 * factors that are taken for no way to avoid an overflow. */
#define LARGE_ADDEND (127 + 10)
#define LEAST_FACTOR (127 - 24)
#define GREATEST_FACTOR (127 + 24)

/* The instructions through which values enter a function, leave it, or enter a space of memory. */
typedef struct route {
    ir_inst *inst;
    struct route *next;
} route;

typedef struct function_routes {
    route *calls, *returns;
} function_routes;

typedef struct guard {
    ir_module *m;
    regroup_list open, steps, work;
    function_routes *functions; /* by a function's `mark` */
    route *stores;
} guard;

static bool has_float_controls(const ir_module *m)
{
    ir_for_list(mode, m->modes) {
        uint32_t name = ir_lits(mode)[0];
        if (name >= SPV_ExecutionMode_DenormPreserve && name <= SPV_ExecutionMode_RoundingModeRTZ &&
            mode->num_lits > 1 && ir_lits(mode)[1] == 32)
            return true;
    }
    return false;
}

static bool has_constant_outside(const ir_module *m, const ir_inst *inst, unsigned arg,
                                 unsigned least, unsigned greatest)
{
    const ir_inst *value = ir_arg(m, inst, arg);
    uint64_t lanes[IR_MAX_LANES];
    if (value->block || value->type->bits != 32 || !ir_const_lanes(m, value, lanes))
        return false;
    for (unsigned i = 0; i < value->type->lanes; i++) {
        unsigned exponent = lanes[i] >> 23 & 0xff;
        if ((lanes[i] & INT32_MAX) && (exponent < least || exponent > greatest))
            return true;
    }
    return false;
}

/* fma(a, b, -p) is how the rounding error of p = a * b is recovered. */
static bool may_recover_error(const ir_module *m, const ir_inst *fma)
{
    const ir_inst *addend = ir_arg(m, fma, 2);
    if (addend->op == OP_FNegate)
        addend = ir_arg(m, addend, 0);
    return addend->op == OP_FMul && (addend->uses > 1 || addend->words[0] == fma->words[0] ||
                                     addend->words[0] == fma->words[1]);
}

static bool rounds_on_purpose(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == OP_GlslFma)
        return has_constant_outside(m, inst, 2, 0, LARGE_ADDEND - 1) || may_recover_error(m, inst);
    return (inst->op == OP_FAdd || inst->op == OP_FSub) &&
           (has_constant_outside(m, inst, 0, 0, LARGE_ADDEND - 1) ||
            has_constant_outside(m, inst, 1, 0, LARGE_ADDEND - 1));
}

static bool has_open_type(const ir_type *type)
{
    if (type->op == OP_TypeMatrix && type->count <= REGROUP_MAX_LANES)
        type = type->element;
    return type->kind == IR_FLOAT && type->bits == 32 && type->lanes <= REGROUP_MAX_LANES;
}

static bool may_regroup(const ir_module *m, const ir_inst *inst)
{
    if ((inst->mark & REGROUP_KEPT) || ir_float_allows(m, inst) != IR_ALLOW_ALL)
        return false;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (!has_open_type(arg->type) ||
            (!arg->block && has_constant_outside(m, inst, i, LEAST_FACTOR, GREATEST_FACTOR)))
            return false;
    }
    return true;
}

static void add_route(guard *g, route **list, ir_inst *inst)
{
    route *first = UTIL_NEW_RAW(g->m->scratch, route, 1);
    *first = (route){inst, *list};
    *list = first;
}

static void classify(guard *g, ir_inst *inst)
{
    ir_module *m = g->m;
    switch (inst->op) {
    case OP_FAdd:
    case OP_FSub:
    case OP_GlslFma:
        if (rounds_on_purpose(m, inst))
            break;
        /* fall through */
    case OP_FNegate:
    case OP_FMul:
    case OP_FDiv:
    case OP_VectorTimesScalar:
    case OP_VectorTimesMatrix:
    case OP_MatrixTimesVector:
    case OP_MatrixTimesMatrix:
    case OP_Dot:
    case OP_GlslFMix:
    case OP_GlslCross:
    case OP_GlslNormalize:
    case OP_GlslReflect:
        if (!(inst->flags & (IR_RELAXED | IR_DECORATED | IR_NON_UNIFORM | IR_EXACT)) &&
            has_open_type(inst->type))
            UTIL_PUSH(m->scratch, g->open, inst);
        return;
    case OP_FunctionCall:
        add_route(g, &g->functions[ir_func_of(ir_arg(m, inst, 0))->mark].calls, inst);
        return;
    case OP_Store:
        if (ir_arg(m, inst, 1)->type->kind != IR_INT)
            add_route(g, &g->stores, inst);
        return;
    case OP_Bitcast:
        if (inst->type->kind == IR_FLOAT || ir_arg(m, inst, 0)->type->kind != IR_FLOAT)
            return;
        break;
    case OP_ConvertFToS:
    case OP_ConvertFToU:
    case OP_FRem:
    case OP_FMod:
    case OP_FOrdEqual:
    case OP_FUnordEqual:
    case OP_FOrdNotEqual:
    case OP_FUnordNotEqual:
    case OP_GlslRound:
    case OP_GlslRoundEven:
    case OP_GlslTrunc:
    case OP_GlslFloor:
    case OP_GlslCeil:
    case OP_GlslFract:
    case OP_GlslModf:
    case OP_GlslModfStruct:
    case OP_GlslFrexp:
    case OP_GlslFrexpStruct: break;
    default: return;
    }
    UTIL_PUSH(m->scratch, g->steps, inst);
}

static void scan(guard *g, ir_func *func)
{
    ir_for_list(param, func->params)
        param->mark = RANK_VARYING;
    ir_for_list(local, func->locals)
        local->mark = RANK_VARYING;
    ir_for_block(block, func) {
        ir_for_phi(phi, block)
            phi->mark = RANK_VARYING;
        ir_for_inst(inst, block) {
            inst->mark = 0;
            classify(g, inst);
        }
        if (block->exit->op == OP_ReturnValue)
            add_route(g, &g->functions[func->mark].returns, block->exit);
    }
}

/* An integer that comes from a float has come through a step of its own. */
static void keep_operands(guard *g, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(g->m, inst, i);
        if (!arg->block || !ir_is_value(arg) || (arg->mark & REGROUP_KEPT) ||
            arg->type->kind == IR_INT || arg->type->kind == IR_BOOL || ir_is_pointer(arg->type))
            continue;
        arg->mark |= REGROUP_KEPT;
        UTIL_PUSH(g->m->scratch, g->work, arg);
    }
}

static void keep_routes(guard *g, route **list)
{
    for (; *list; *list = (*list)->next)
        keep_operands(g, (*list)->inst);
}

static void keep_what_feeds_steps(guard *g)
{
    ir_module *m = g->m;
    route *stores[OPT_SPACE_UNKNOWN + 1] = {0};
    for (const route *store = g->steps.count ? g->stores : NULL; store; store = store->next)
        add_route(g, &stores[opt_space_of(m, ir_arg(m, store->inst, 0))], store->inst);
    for (uint32_t i = 0; i < g->steps.count; i++)
        keep_operands(g, g->steps.data[i]);
    while (g->work.count) {
        const ir_inst *value = UTIL_POP(g->work);
        keep_operands(g, value);
        if (value->op == OP_Load)
            keep_routes(g, &stores[opt_space_of(m, ir_arg(m, value, 0))]);
        else if (value->op == OP_FunctionParameter)
            keep_routes(g, &g->functions[value->block->func->mark].calls);
        else if (value->op == OP_FunctionCall)
            keep_routes(g, &g->functions[ir_func_of(ir_arg(m, value, 0))->mark].returns);
    }
}

regroup_list regroup_find_open(ir_module *m)
{
    guard g = {.m = m, .functions = UTIL_NEW(m->scratch, function_routes, m->funcs.count)};
    if (m->floats_exact || has_float_controls(m))
        return g.open;
    for (uint32_t i = 0; i < m->funcs.count; i++)
        m->funcs.data[i]->mark = i;
    ir_for_func(func, m)
        scan(&g, func);
    if (g.open.count)
        keep_what_feeds_steps(&g);
    uint32_t count = 0;
    IR_FOR_EACH(ir_inst, inst, g.open) {
        if (may_regroup(m, inst)) {
            inst->mark |= REGROUP_OPEN;
            g.open.data[count++] = inst;
        }
    }
    g.open.count = count;
    return g.open;
}
