/* Finds the float arithmetic that may be regrouped.
 *
 * The module's permissions are not enough, as authors rely on a grouping without saying `precise`.
 * So all that feeds a step, such as a fraction, a rounding or a test for equality, stays as it is:
 * there a last digit decides a hash or a texel. So does arithmetic in 16 bits and with extreme
 * constants, where the order is what keeps a value in range. */
#include "opt/alias.h"
#include "opt/regroup.h"

#define FUEL 12 /* values that the search for one addend may look at */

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
    regroup_list open, steps, differences, work;
    function_routes *functions; /* by a function's `mark` */
    route *stores[OPT_SPACE_UNKNOWN + 1];
    bool copies_memory, splits_floats;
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

static bool has_open_type(const ir_type *type)
{
    if (type->op == OP_TypeMatrix && type->count <= REGROUP_MAX_LANES)
        type = type->element;
    return type->kind == IR_FLOAT && type->bits == 32 && type->lanes <= REGROUP_MAX_LANES;
}

/* A product with an extreme factor may be extreme itself. */
static bool may_regroup(const ir_module *m, ir_inst *inst)
{
    bool adds = inst->op == OP_FAdd || inst->op == OP_FSub;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (!has_open_type(arg->type))
            return false;
        if (regroup_keeps_in_range(m, inst, arg)) {
            inst->mark |= adds ? 0 : REGROUP_EXTREME;
            return false;
        }
    }
    return !(inst->mark & (REGROUP_KEPT | REGROUP_CLOSED)) &&
           ir_float_allows(m, inst) == IR_ALLOW_ALL;
}

static void add_route(guard *g, route **list, ir_inst *inst)
{
    route *first = UTIL_NEW_RAW(g->m->scratch, route, 1);
    *first = (route){inst, *list};
    *list = first;
}

/* Near 1, the last digits of a cosine are all that is left of its angle. A direction's lanes round
 * each in their own way, but the error of a common scale adds up. */
static void close_cosine(const guard *g, ir_inst *value)
{
    ir_inst *cosine = regroup_cosine_in(g->m, value);
    if (cosine)
        cosine->mark |= REGROUP_CLOSED;
}

static void note_difference(guard *g, ir_inst *inst)
{
    if (!ir_arg(g->m, inst, 0)->block)
        close_cosine(g, ir_arg(g->m, inst, 1));
    else if (!ir_is_const(ir_arg(g->m, inst, 1)))
        UTIL_PUSH(g->m->scratch, g->differences, inst);
}

static void classify(guard *g, ir_inst *inst)
{
    ir_module *m = g->m;
    regroup_idiom idiom;
    switch (inst->op) {
    case OP_FSub: note_difference(g, inst); /* fall through */
    case OP_FAdd:
    case OP_GlslFma:
        idiom = regroup_idiom_of_sum(m, inst);
        g->splits_floats |= idiom == IDIOM_SPLITS;
        if (idiom == IDIOM_ROUNDS)
            break;
        inst->mark |= idiom == IDIOM_NUDGES ? REGROUP_CLOSED : 0;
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
        /* `precise` covers all that feeds a value, but compilers mark only the operators. */
        if (inst->flags & IR_NO_CONTRACTION)
            break;
        if (!(inst->flags & (IR_RELAXED | IR_DECORATED | IR_NON_UNIFORM | IR_EXACT)) &&
            has_open_type(inst->type))
            UTIL_PUSH(m->scratch, g->open, inst);
        return;
    case OP_FunctionCall:
        add_route(g, &g->functions[ir_func_of(ir_arg(m, inst, 0))->mark].calls, inst);
        return;
    case OP_Store:
        if (ir_arg(m, inst, 1)->type->kind != IR_INT)
            add_route(g, &g->stores[opt_space_of(m, ir_arg(m, inst, 0))], inst);
        return;
    case OP_CopyMemory: g->copies_memory = true; return;
    case OP_GlslAcos: close_cosine(g, ir_arg(m, inst, 0)); return;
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

/* The stores, calls or returns that a value may come from, if it comes from any. */
static route **routes_into(guard *g, const ir_inst *value)
{
    switch (value->op) {
    case OP_Load: return &g->stores[opt_space_of(g->m, ir_arg(g->m, value, 0))];
    case OP_FunctionParameter: return &g->functions[value->block->func->mark].calls;
    case OP_FunctionCall: return &g->functions[ir_func_of(ir_arg(g->m, value, 0))->mark].returns;
    default: return NULL;
    }
}

static void keep_what_feeds_steps(guard *g)
{
    for (uint32_t i = 0; i < g->steps.count; i++)
        keep_operands(g, g->steps.data[i]);
    while (g->work.count) {
        const ir_inst *value = UTIL_POP(g->work);
        route **routes = routes_into(g, value);
        keep_operands(g, value);
        if (routes)
            keep_routes(g, routes);
        for (int space = 0; g->copies_memory && value->op == OP_Load && space <= OPT_SPACE_UNKNOWN;
             space++)
            keep_routes(g, &g->stores[space]);
    }
}

/* A loop or a callee loads a uniform for itself. */
static bool is_same_value(const ir_module *m, const ir_inst *a, const ir_inst *b)
{
    if (a == b || a->op != OP_Load || b->op != OP_Load || a->block == b->block)
        return a == b;
    opt_path first, second;
    opt_trace_path(m, ir_arg(m, a, 0), &first);
    opt_trace_path(m, ir_arg(m, b, 0), &second);
    return opt_compare_paths(m, &first, &second) == OPT_COVERS;
}

static bool has_addend(guard *g, const ir_inst *value, const ir_inst *addend, int *fuel);

static bool operand_has_addend(guard *g, const ir_inst *inst, const ir_inst *addend, int *fuel)
{
    for (unsigned i = 0; i<inst->num_args && * fuel> 0; i++) {
        const ir_inst *arg = ir_arg(g->m, inst, i);
        if (arg->block && ir_is_value(arg) && has_addend(g, arg, addend, fuel))
            return true;
    }
    return false;
}

static bool has_addend(guard *g, const ir_inst *value, const ir_inst *addend, int *fuel)
{
    const ir_module *m = g->m;
    --*fuel;
    value = regroup_source(m, value);
    if (value->op == OP_FAdd || value->op == OP_GlslFma) {
        for (unsigned i = value->op == OP_FAdd ? 0 : 2; i < value->num_args; i++) {
            if (is_same_value(m, regroup_source(m, ir_arg(m, value, i)), addend))
                return true;
        }
        return false;
    }
    if (value->op == OP_Phi || value->op == OP_Select)
        return operand_has_addend(g, value, addend, fuel);
    route **routes = routes_into(g, value);
    for (const route *from = routes ? *routes : NULL; from && (*fuel)-- > 0; from = from->next) {
        if (operand_has_addend(g, from->inst, addend, fuel))
            return true;
    }
    return false;
}

/* (x + big) - big rounds x, whatever `big` is and however the sum gets there. */
static void find_roundings(guard *g)
{
    IR_FOR_EACH(ir_inst, inst, g->differences) {
        int fuel = FUEL;
        if (has_addend(g, ir_arg(g->m, inst, 0), regroup_source(g->m, ir_arg(g->m, inst, 1)),
                       &fuel)) {
            inst->mark |= REGROUP_CLOSED;
            UTIL_PUSH(g->m->scratch, g->steps, inst);
        }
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
    /* The halves of a float are multiplied and added exactly, wherever they go. */
    if (!g.open.count || g.splits_floats)
        return (regroup_list){0};
    find_roundings(&g);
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
