/* Where the lanes of a vector come from, and the cheapest way to gather given lanes. */
#ifndef HONE_OPT_LANES_H
#define HONE_OPT_LANES_H

#include "opt/builder.h"

#define OPT_MAX_LANES 4

/* A scalar, a lane of a vector, or both when the scalar is an extraction. Neither: undefined. */
typedef struct opt_lane {
    ir_inst *scalar;
    ir_inst *vector;
    uint32_t index;
} opt_lane;

/* Follows a lane of a vector, or a scalar with index 0, back to where it was computed. */
opt_lane opt_trace_lane(const opt_context *opt, ir_inst *value, uint32_t index);
/* How many instructions opt_gather needs, at most. */
unsigned opt_gather_cost(const opt_lane *lanes, unsigned count);
/* A scalar or vector of these lanes. */
ir_inst *opt_gather(opt_builder *b, ir_type *type, const opt_lane *lanes);

/* Late folds. The first does for a shuffle or extraction only the lanes of its operand's work that
 * it takes (fold_narrow.c). The second does the scalar work of a construct's parts as one vector
 * operation (fold_vectorize.c). */
ir_inst *opt_fold_narrow(opt_builder *b, ir_inst *inst);
ir_inst *opt_fold_vectorize(opt_builder *b, ir_inst *construct);

static inline bool opt_has_tracked_lanes(const ir_type *type)
{
    return type->is_plain && type->lanes && type->lanes <= OPT_MAX_LANES;
}

/* Whether the operation is lane by lane, on operands that all have its lanes. */
static inline bool opt_is_uniformly_lanewise(const ir_module *m, const ir_inst *inst)
{
    if ((!spv_is(inst->op, SPV_LANEWISE) && inst->op != OP_Bitcast) || inst->num_args > 3 ||
        !opt_has_tracked_lanes(inst->type) || (inst->flags & (IR_DECORATED | IR_NON_UNIFORM)))
        return false;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_type *type = ir_arg(m, inst, i)->type;
        if (!type->is_plain || type->lanes != inst->type->lanes)
            return false;
    }
    return inst->op != OP_BitFieldSExtract && inst->op != OP_BitFieldUExtract;
}

static inline bool opt_moves_lanes(const ir_inst *inst)
{
    return inst->op >= OP_VectorShuffle && inst->op <= OP_CompositeInsert;
}

#endif
