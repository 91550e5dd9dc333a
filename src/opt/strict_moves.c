/* FPFastMathMode applies to instructions that only move a float, too. One that a pass made has the
 * module's default, under which an infinity or a NaN that the original carried with care would be
 * undefined. So in a module that asks for such care anywhere, every new move gets it.
 *
 * This keeps the module's meaning, so it cannot be switched off. */
#include "opt/passes.h"

#define VALUES_DENIED ((IR_ALLOW_NNAN | IR_ALLOW_NINF | IR_ALLOW_NSZ) << IR_DENIED_SHIFT)

static bool may_hold_float(const ir_type *type)
{
    return type && (type->kind == IR_FLOAT || type->op == OP_TypeMatrix || ir_is_aggregate(type));
}

static bool moves_floats(const ir_module *m, const ir_inst *inst)
{
    if (!ir_only_moves_data(inst->op) && inst->op != OP_Phi && inst->op != OP_FunctionCall)
        return false;
    return may_hold_float(inst->type) ||
           (inst->op == OP_Bitcast && may_hold_float(ir_arg(m, inst, 0)->type));
}

typedef struct guard {
    const opt_context *opt;
    bool changed;
} guard;

static void make_strict(void *user, ir_inst *inst)
{
    guard *g = user;
    /* The writer gives any other FPFastMathMode as a note, and one target cannot have two. */
    if (inst->ref < g->opt->first_new_ref || !moves_floats(g->opt->m, inst) ||
        (inst->flags & IR_FAST_MATH) ||
        ir_decoration(g->opt->m, inst, SPV_Decoration_FPFastMathMode))
        return;
    inst->flags = (inst->flags & ~(uint32_t)IR_NO_CONTRACTION) | IR_FAST_MATH | IR_DENIED;
    g->changed = true;
}

bool opt_strict_moves(opt_context *opt)
{
    guard g = {.opt = opt};
    if (!ir_has_capability(opt->m, SPV_Capability_FloatControls2) ||
        !(opt->m->decoration_flags & (VALUES_DENIED | IR_EXACT)))
        return false;
    ir_for_func(func, opt->m)
        ir_visit_func(func, make_strict, &g);
    return g.changed;
}
