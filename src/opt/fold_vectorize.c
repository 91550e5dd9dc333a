/* Translators from scalar IRs leave a vector operation as one operation a lane and a construct.
 * This makes it one again, where gathering the operands costs less than it saves. */
#include "opt/lanes.h"

static bool is_like(const opt_builder *b, const ir_inst *part, const ir_inst *first)
{
    if (part->op != first->op || part->uses != 1 || part->block != b->block ||
        ((part->flags ^ first->flags) & (IR_INHERITED | IR_DECORATED)))
        return false;
    for (unsigned arg = 0; arg < part->num_args; arg++) {
        if (ir_arg(b->m, part, arg)->type != ir_arg(b->m, first, arg)->type)
            return false;
    }
    return true;
}

static bool is_splat(const opt_lane *lanes, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (!lanes[i].scalar || lanes[i].scalar != lanes[0].scalar)
            return false;
    }
    return true;
}

ir_inst *opt_fold_vectorize(opt_builder *b, ir_inst *construct)
{
    ir_module *m = b->m;
    const ir_inst *first = ir_arg(m, construct, 0);
    unsigned count = construct->type->lanes;
    if (construct->num_args != count || !opt_is_uniformly_lanewise(m, first) ||
        ir_must_keep_form(first))
        return NULL;
    for (unsigned i = 0; i < count; i++) {
        if (!is_like(b, ir_arg(m, construct, i), first))
            return NULL;
    }

    opt_lane lanes[3][OPT_MAX_LANES];
    unsigned freed = count, cost = 0;
    for (unsigned arg = 0; arg < first->num_args; arg++) {
        for (unsigned i = 0; i < count; i++) {
            ir_inst *operand = ir_arg(m, ir_arg(m, construct, i), arg);
            lanes[arg][i] = opt_trace_lane(b->opt, operand, 0);
            freed += lanes[arg][i].vector && operand->uses == 1;
        }
        cost += opt_gather_cost(lanes[arg], count);
    }
    /* A product with one scalar needs no vector of it. */
    int scale = first->op != OP_FMul        ? -1
                : is_splat(lanes[1], count) ? 1
                : is_splat(lanes[0], count) ? 0
                                            : -1;
    if (scale >= 0)
        cost -= opt_gather_cost(lanes[scale], count);
    if (cost >= freed || !opt_permit(b->opt, OPT_VECTORIZE))
        return NULL;

    b->flags = first->flags & IR_INHERITED;
    if (scale >= 0) {
        ir_inst *args[] = {opt_gather(b, construct->type, lanes[!scale]), lanes[scale][0].scalar};
        return opt_build(b, OP_VectorTimesScalar, construct->type, 2, args);
    }
    ir_inst *args[3];
    for (unsigned arg = 0; arg < first->num_args; arg++)
        args[arg] =
            opt_gather(b, ir_type_with_lanes(m, ir_arg(m, first, arg)->type, count), lanes[arg]);
    return opt_build(b, first->op, construct->type, first->num_args, args);
}
