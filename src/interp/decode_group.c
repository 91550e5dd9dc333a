/* Decodes what involves other invocations: barriers, derivatives, subgroup operations, and the
 * making of primitives. */
#include "interp/decode.h"

static void emit_together(decoder *d, interp_op op, interp_group_handler *together)
{
    decode_require(d, d->program->has_lane_ops);
    op.kind = DO_TOGETHER;
    op.together = together;
    d->cost += 4;
    decode_emit(d, op);
}

/* `number` is the count of the first operand's cells. Operands that are left over are scalars. */
static interp_op whole_operands(decoder *d, unsigned first)
{
    interp_op op = decode_lanewise(d, 0, 0);
    for (unsigned i = first; i < d->inst->num_args && i < first + UTIL_COUNT(op.args); i++)
        op.args[i - first] = decode_operand(d, i, 1);
    if (first < d->inst->num_args) {
        op.number = decode_size(d, decode_arg(d, first)->type);
        op.from = decode_format(d, decode_arg(d, first)->type);
    }
    return op;
}

static void decode_barrier(decoder *d)
{
    uint64_t scope = SPV_Scope_Workgroup;
    decode_known(d, decode_arg(d, 0), &scope);
    if (scope == SPV_Scope_Subgroup) {
        emit_together(d, (interp_op){0}, NULL);
    } else {
        d->program->has_barriers = true;
        decode_emit(d, (interp_op){.kind = DO_BARRIER});
    }
}

static void decode_vote(decoder *d, unsigned first)
{
    interp_op op = whole_operands(d, first);
    op.args[3] = first < d->inst->num_args && decode_arg(d, first)->type->kind == IR_FLOAT;
    emit_together(d, op, interp_do_vote);
}

static void decode_exchange(decoder *d, unsigned first)
{
    interp_op op = whole_operands(d, first);
    decode_require(d, op.number == op.count);
    emit_together(d, op, interp_do_exchange);
}

/* args[1] is the size of a cluster, and `number` the SPV_GroupOperation_. */
static void decode_reduce(decoder *d)
{
    interp_op op = whole_operands(d, 1);
    decode_require(d, op.number == op.count);
    op.number = ir_lits(d->inst)[0];
    op.format.mode &= ~REAL_STRICT;
    if (op.number > SPV_GroupOperation_ClusteredReduce)
        decode_refuse(d, "a partitioned subgroup operation");
    emit_together(d, op, interp_do_reduce);
}

static void decode_ballot_query(decoder *d)
{
    interp_op op = whole_operands(d, 1);
    decode_require(d, op.number == 4);
    op.run = interp_do_ballot_query;
    op.number = d->inst->num_lits ? ir_lits(d->inst)[0] : 0;
    decode_emit(d, op);
}

static void decode_geometry(decoder *d, interp_handler *run)
{
    interp_op op = {.run = run};
    decode_require(d, d->program->model == SPV_ExecutionModel_Geometry &&
                          (!d->inst->num_args || decode_known(d, decode_arg(d, 0), &op.number)));
    decode_emit(d, op);
}

static void decode_mesh_counts(decoder *d)
{
    decode_require(d, d->program->model == SPV_ExecutionModel_MeshEXT);
    decode_emit(d, (interp_op){.run = interp_do_set_mesh_outputs,
                               .args = {decode_operand(d, 0, 1), decode_operand(d, 1, 1)}});
}

static bool is_between(spv_op op, spv_op first, spv_op last)
{
    return op >= first && op <= last;
}

bool decode_group(decoder *d)
{
    spv_op op = d->inst->op;
    if (op == OP_ControlBarrier)
        decode_barrier(d);
    else if (op == OP_EmitVertex || op == OP_EmitStreamVertex)
        decode_geometry(d, interp_do_emit_vertex);
    else if (op == OP_EndPrimitive || op == OP_EndStreamPrimitive)
        decode_geometry(d, interp_do_end_primitive);
    else if (op == OP_SetMeshOutputsEXT)
        decode_mesh_counts(d);
    else if (op == OP_DemoteToHelperInvocation)
        decode_emit(d, (interp_op){.kind = DO_DEMOTE});
    else if (op == OP_IsHelperInvocationEXT)
        decode_emit(d, (interp_op){.run = interp_do_is_helper, .dst = decode_result(d)});
    else if (is_between(op, OP_DPdx, OP_FwidthCoarse))
        emit_together(d, decode_lanewise(d, 0, 1), interp_do_derivative);
    else if (is_between(op, OP_GroupNonUniformElect, OP_GroupNonUniformAllEqual) ||
             op == OP_GroupNonUniformBallot)
        decode_vote(d, 1);
    else if (is_between(op, OP_SubgroupAllKHR, OP_SubgroupAllEqualKHR) ||
             op == OP_SubgroupBallotKHR)
        decode_vote(d, 0);
    else if (op == OP_GroupNonUniformQuadAllKHR || op == OP_GroupNonUniformQuadAnyKHR)
        emit_together(d, decode_lanewise(d, 0, 1), interp_do_quad_vote);
    else if (is_between(op, OP_GroupNonUniformBroadcast, OP_GroupNonUniformBroadcastFirst) ||
             is_between(op, OP_GroupNonUniformShuffle, OP_GroupNonUniformShuffleDown) ||
             is_between(op, OP_GroupNonUniformQuadBroadcast, OP_GroupNonUniformQuadSwap) ||
             op == OP_GroupNonUniformRotateKHR)
        decode_exchange(d, 1);
    else if (op == OP_SubgroupFirstInvocationKHR || op == OP_SubgroupReadInvocationKHR)
        decode_exchange(d, 0);
    else if (is_between(op, OP_GroupNonUniformInverseBallot, OP_GroupNonUniformBallotFindMSB))
        decode_ballot_query(d);
    else if (is_between(op, OP_GroupNonUniformIAdd, OP_GroupNonUniformLogicalXor))
        decode_reduce(d);
    else
        return false;
    return true;
}
