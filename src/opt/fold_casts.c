/* Front ends cast between int and uint wherever their language does, but most of SPIR-V's integer
 * operations take and give either. This changes types and never bits, so it is no rule. */
#include "opt/algebra.h"
#include "opt/translators.h"

/* The operands from behind their casts, but for those whose signedness a translator goes by. False
 * if it would still misread the operation. */
static bool choose_operands(const opt_builder *b, const ir_inst *inst, const rules_view *view,
                            const ir_type *type, ir_inst **args)
{
    opt_signs signs = {0};
    if (opt_suits_translators(b->opt->options))
        signs = opt_signs_of(b->m, inst, type);
    bool is_read_right = !signs.binds_result || type->is_signed == signs.is_signed;
    unsigned mirrored = arith_op_of[inst->op] >= ARITH_MIRRORED;
    for (unsigned i = 0; i < inst->num_args; i++) {
        args[i] = view->operands[i ^ mirrored];
        if (!(signs.operands >> i & 1) || args[i]->type->is_signed == signs.is_signed)
            continue;
        args[i] = ir_arg(b->m, inst, i);
        is_read_right &= args[i]->type->is_signed == signs.is_signed || ir_is_const(args[i]);
    }
    return is_read_right;
}

static ir_inst *rebuild(opt_builder *b, const ir_inst *inst, ir_inst *const *args, ir_type *type)
{
    uint32_t outer_flags = b->flags;
    b->flags = inst->flags & IR_INHERITED;
    ir_inst *value = opt_build(b, inst->op, type, inst->num_args, args);
    b->flags = outer_flags;
    return value;
}

/* Has the operation under a cast give the wanted type itself. Not a relaxed one, whose type says
 * how a GPU widens its result. */
static ir_inst *retype(opt_builder *b, const ir_inst *cast, const ir_inst *source)
{
    rules_view view;
    ir_inst *args[ARITH_MAX_OPERANDS];
    if (!b->is_late || source->uses > 1 || (source->flags & IR_RELAXED) ||
        source->block != b->block || !rules_is_sign_cast(b->m, cast) ||
        !rules_view_of(b->m, source, &view) ||
        (arith_ops[view.op].flags & (ARITH_ONE_TYPE | ARITH_UNSIGNED)) ||
        !choose_operands(b, source, &view, cast->type, args) || !opt_permit(b->opt, OPT_FOLD))
        return NULL;
    return rebuild(b, source, args, cast->type);
}

ir_inst *opt_fold_bitcast(opt_builder *b, const ir_inst *cast)
{
    ir_inst *source = ir_arg(b->m, cast, 0);
    if (cast->flags & IR_NON_UNIFORM)
        return NULL;
    if (source->type == cast->type)
        return opt_permit(b->opt, OPT_FOLD) ? source : NULL;
    if (source->flags & (IR_DECORATED | IR_NON_UNIFORM))
        return NULL;
    if (source->op != OP_Bitcast)
        return retype(b, cast, source);
    ir_inst *origin = ir_arg(b->m, source, 0);
    /* One cast can do the work of two only if the lanes of one side divide those of the other. */
    unsigned from = origin->type->lanes, to = cast->type->lanes;
    if (!from || !to || !origin->type->is_plain || (from % to && to % from) ||
        !opt_permit(b->opt, OPT_FOLD))
        return NULL;
    return opt_build_cast(b, cast->type, origin);
}

ir_inst *opt_drop_operand_casts(opt_builder *b, const ir_inst *inst)
{
    rules_view view;
    if ((inst->flags & IR_NON_UNIFORM) || !rules_view_of(b->m, inst, &view) ||
        (arith_ops[view.op].flags & ARITH_ONE_TYPE))
        return NULL;
    ir_inst *args[ARITH_MAX_OPERANDS];
    choose_operands(b, inst, &view, inst->type, args);
    bool drops = false;
    for (unsigned i = 0; i < inst->num_args; i++)
        drops |= args[i] != ir_arg(b->m, inst, i);
    return drops && opt_permit(b->opt, OPT_FOLD) ? rebuild(b, inst, args, inst->type) : NULL;
}
