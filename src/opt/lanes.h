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
unsigned opt_gather_cost(const ir_type *type, const opt_lane *lanes);
/* A scalar or vector of these lanes. */
ir_inst *opt_gather(opt_builder *b, ir_type *type, const opt_lane *lanes);

static inline bool opt_moves_lanes(const ir_inst *inst)
{
    return inst->op >= OP_VectorShuffle && inst->op <= OP_CompositeInsert;
}

static inline bool opt_has_tracked_lanes(const ir_type *type)
{
    return type->is_plain && type->lanes && type->lanes <= OPT_MAX_LANES;
}

#endif
