/* Undefined values. Each use of one may be any value, so each fold picks the one that suits it.
 * Phis and stores of them are in sweep.c and builder.c, and their lanes in fold_lanes.c. */
#include "opt/builder.h"

/* Bounds the walk, as parts may be shared. */
#define MAX_LEAVES 256

bool opt_has_only_undefined_parts(const ir_module *m, const ir_inst *constant)
{
    if (!constant->type->is_plain || !constant->type->leaves || constant->type->leaves > MAX_LEAVES)
        return false;
    for (unsigned i = 0; i < constant->num_args; i++) {
        if (!opt_is_undefined(m, ir_arg(m, constant, i)))
            return false;
    }
    return true;
}

static bool is_undef(const opt_builder *b, const ir_inst *inst, unsigned arg)
{
    return opt_is_undefined(b->m, ir_arg(b->m, inst, arg));
}

static bool has_only_undefs(const opt_builder *b, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!is_undef(b, inst, i))
            return false;
    }
    return true;
}

/* The result of arithmetic is not undefined (u & 1 has 31 known bits), so choose zero for it. */
static ir_inst *compute_with_zero(opt_builder *b, const ir_inst *inst)
{
    ir_inst *args[4];
    if (!spv_is(inst->op, SPV_LANEWISE) || !spv_is(inst->op, SPV_SPECULATABLE) ||
        inst->num_args > UTIL_COUNT(args))
        return NULL;
    bool divides = inst->op == OP_FDiv || inst->op == OP_FRem || inst->op == OP_FMod;
    for (unsigned i = 0; i < inst->num_args; i++) {
        args[i] = ir_arg(b->m, inst, i);
        if (!args[i]->type->is_plain || (divides && i == 1 && args[i]->op == OP_Undef))
            return NULL;
        if (args[i]->op == OP_Undef)
            args[i] = ir_const_zero(b->m, args[i]->type);
    }
    return opt_permit(b->opt, OPT_UNDEF) ? opt_build(b, inst->op, inst->type, inst->num_args, args)
                                         : NULL;
}

ir_inst *opt_fold_undefined_side(opt_builder *b, const ir_inst *select)
{
    unsigned other = is_undef(b, select, 1) ? 2 : is_undef(b, select, 2) ? 1 : 0;
    return other && opt_permit(b->opt, OPT_UNDEF) ? ir_arg(b->m, select, other) : NULL;
}

ir_inst *opt_fold_undef(opt_builder *b, ir_inst *inst)
{
    ir_inst *result = NULL;
    if (!opt_enabled(b->opt, OPT_UNDEF))
        return NULL;
    switch (inst->op) {
    case OP_Select: result = ir_arg(b->m, inst, is_undef(b, inst, 2) ? 1 : 2); break;
    case OP_CompositeInsert:
        if (is_undef(b, inst, 0))
            result = ir_arg(b->m, inst, 1);
        break;
    case OP_CompositeConstruct:
    case OP_CompositeExtract:
    case OP_VectorShuffle:
    case OP_CopyObject:
    case OP_CopyLogical:
    case OP_Transpose:
    case OP_Bitcast:
        if (has_only_undefs(b, inst))
            result = ir_undef(b->m, inst->type);
        break;
    default: return compute_with_zero(b, inst);
    }
    return result && opt_permit(b->opt, OPT_UNDEF) ? result : NULL;
}
