/* Dead lanes. Where a shuffle or an extraction is the only use of a vector operation, the operation
 * is done on just the lanes that it takes, if picking those of the operands costs no more. */
#include "opt/edit.h"
#include "opt/lanes.h"

static bool is_freed_by_gathering(const ir_inst *operand)
{
    return operand->uses == 1 && operand->type->lanes > 1 && opt_moves_lanes(operand) &&
           operand->op != OP_CompositeExtract;
}

ir_inst *opt_fold_narrow(opt_builder *b, ir_inst *inst)
{
    ir_module *m = b->m;
    const ir_inst *source = ir_arg(m, inst, 0);
    unsigned count = inst->type->lanes;
    if (source->uses != inst->num_args || source->block != b->block ||
        inst->words[0] != inst->words[inst->num_args - 1] || count >= source->type->lanes ||
        !opt_is_uniformly_lanewise(m, source) || ir_must_keep_form(source))
        return NULL;

    opt_lane lanes[3][OPT_MAX_LANES];

    unsigned cost = 0, freed = 1;
    for (unsigned arg = 0; arg < source->num_args; arg++) {
        ir_inst *operand = ir_arg(m, source, arg);
        for (unsigned i = 0; i < count; i++) {
            uint32_t pick = ir_lits(inst)[i] == SPV_UNDEFINED_LANE ? 0 : ir_lits(inst)[i];
            lanes[arg][i] = opt_trace_lane(b->opt, operand, pick % source->type->lanes);
        }
        cost += opt_gather_cost(lanes[arg], count);
        freed += is_freed_by_gathering(operand);
    }
    if (cost > freed || !opt_permit(b->opt, OPT_NARROW))
        return NULL;
    ir_inst *args[3];
    b->flags = source->flags & IR_INHERITED;
    /* The source dies, which lets its operands be narrowed in turn. */
    for (unsigned arg = 0; arg < source->num_args; arg++)
        opt_drop_use(ir_arg(m, source, arg));
    for (unsigned arg = 0; arg < source->num_args; arg++)
        args[arg] =
            opt_gather(b, ir_type_with_lanes(m, ir_arg(m, source, arg)->type, count), lanes[arg]);
    return opt_build(b, source->op, inst->type, source->num_args, args);
}
