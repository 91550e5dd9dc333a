/* Derivatives and subgroup operations. A lane that is doubtful might have been elsewhere, so it
 * makes open what the others get from the group. */
#include "interp/program.h"

#define FOR_ACTIVE(lane, lanes)                                                                    \
    for (unsigned(lane) = 0; (lane) < (lanes)->count; (lane)++)                                    \
        if ((lanes)->active[lane])

static bool any_doubtful(const interp_lanes *lanes, unsigned first, unsigned count)
{
    const interp_thread *t = lanes->threads;
    for (unsigned i = first; t->run->any_doubtful && i < first + count && i < lanes->count; i++) {
        if (t->run->doubtful[t[i].invocation])
            return true;
    }
    return false;
}

/* Only in a compute shader does machine code have the same subgroups. */
static bool is_group_open(const interp_lanes *lanes)
{
    const interp_program *p = lanes->threads->program;
    return any_doubtful(lanes, 0, lanes->count) ||
           (p->how.is_foreign && p->model != SPV_ExecutionModel_GLCompute);
}

static interp_cell *cell_of(const interp_lanes *lanes, unsigned lane, uint32_t cell)
{
    return &lanes->threads[lane].cells[cell];
}

static interp_cell open_if(bool is_open, interp_cell cell, unsigned width)
{
    return is_open ? cell_with_unknown(cell.bits, UINT64_MAX, width) : cell;
}

interp_real interp_quad_difference(const interp_lanes *lanes, unsigned lane, unsigned axis,
                                   bool is_fine, const interp_real values[4], interp_format f)
{
    unsigned first = lane & ~3u, step = 1u << axis, from = is_fine ? lane & 3 & ~step : 0;
    for (unsigned i = first; i < first + 4; i++) {
        if (i >= lanes->count || !lanes->active[i])
            return real_unknown(0);
    }
    interp_real difference = real_subtract(values[from + step], values[from], f);
    return any_doubtful(lanes, first, 4) ? real_unknown(difference.value) : difference;
}

static interp_real derivative(const interp_lanes *lanes, unsigned lane, const interp_op *op,
                              unsigned axis, const interp_real values[4])
{
    bool is_fine = op->code >= OP_DPdxFine && op->code <= OP_FwidthFine;
    bool is_coarse = op->code >= OP_DPdxCoarse;
    interp_real x = interp_quad_difference(lanes, lane, axis, !is_coarse, values, op->format);
    if (is_fine || !lanes->threads->program->how.is_foreign)
        return x;
    /* Hardware may take the difference in either row, or either column. */
    for (unsigned other = lane & ~3u; other <= (lane | 3); other += 3)
        x = real_cover(x, interp_quad_difference(lanes, other, axis, true, values, op->format));
    return x;
}

void interp_do_derivative(const interp_lanes *lanes, const interp_op *op)
{
    unsigned which = (op->code - OP_DPdx) % 3; /* x, y or the width */
    FOR_ACTIVE(lane, lanes) {
        for (uint32_t i = 0; i < op->count; i++) {
            interp_real values[4] = {0};
            for (unsigned other = lane & ~3u; other <= (lane | 3) && other < lanes->count; other++)
                values[other % 4] = real_of(*cell_of(lanes, other, op->args[0] + i), op->format);
            interp_real x = derivative(lanes, lane, op, which % 2, values);
            if (which == 2) {
                interp_real y = derivative(lanes, lane, op, 1, values);
                x.value = fabs(x.value);
                y.value = fabs(y.value);
                x = real_add(x, y, op->format);
            }
            *cell_of(lanes, lane, op->dst + i) = real_cell(x, op->format);
        }
    }
}

/* From the pixel's centre. */
static interp_real interpolation_offset(const interp_thread *t, const interp_op *op, unsigned axis)
{
    if (op->code == OP_GlslInterpolateAtOffset)
        return real_of(t->cells[op->args[1] + axis], op->from);
    if (op->code == OP_GlslInterpolateAtCentroid)
        return real_exact(axis ? 0.125 : -0.25);
    interp_cell sample = t->cells[op->args[1]];
    return sample.doubt ? real_unknown(0)
                        : real_exact(interp_sample_position(sample.bits, axis) - 0.5);
}

void interp_do_interpolate(interp_thread *t, const interp_op *op)
{
    interp_cell pointer = t->cells[op->args[0]];
    const interp_thread *quad = t - t->invocation % 4;
    interp_format f = op->format;
    interp_do_undefine(t, op);
    if (pointer.doubt || pointer.bits > t->program->cells.count - op->count)
        return;
    for (uint32_t i = 0; i < op->count; i++) {
        uint64_t cell = pointer.bits + i;
        interp_real x = real_of(t->cells[cell], f), corner = real_of(quad->cells[cell], f);
        for (unsigned axis = 0; axis < 2; axis++) {
            interp_real slope = real_subtract(real_of(quad[1 + axis].cells[cell], f), corner, f);
            x = real_add(x, real_multiply(slope, interpolation_offset(t, op, axis), f), f);
        }
        t->cells[op->dst + i] = real_cell(x, f);
    }
}

/* In lockstep, what one trip of a loop did comes before the next. */
void interp_do_next_trip(const interp_lanes *lanes, const interp_op *op)
{
    (void)op;
    const interp_program *p = lanes->threads->program;
    lanes->threads->run->epoch += p->is_lockstep && !p->how.is_foreign;
}

void interp_do_is_helper(interp_thread *t, const interp_op *op)
{
    t->cells[op->dst] = cell_sure(t->is_helper);
}

typedef struct reduction {
    spv_op code;
    bool is_float;
    uint64_t identity;
} reduction;

static reduction reduction_of(const interp_op *op)
{
    unsigned width = op->format.width;
    uint64_t all = util_mask(width);
    switch (op->code) {
    case OP_GroupNonUniformIAdd: return (reduction){OP_IAdd, false, 0};
    case OP_GroupNonUniformIMul: return (reduction){OP_IMul, false, 1};
    case OP_GroupNonUniformSMin: return (reduction){OP_GlslSMin, false, all >> 1};
    case OP_GroupNonUniformUMin: return (reduction){OP_GlslUMin, false, all};
    case OP_GroupNonUniformSMax: return (reduction){OP_GlslSMax, false, all - (all >> 1)};
    case OP_GroupNonUniformUMax: return (reduction){OP_GlslUMax, false, 0};
    case OP_GroupNonUniformFAdd: return (reduction){OP_FAdd, true, 0};
    case OP_GroupNonUniformFMul: return (reduction){OP_FMul, true, interp_float_bits(1, width)};
    case OP_GroupNonUniformFMin:
        return (reduction){OP_GlslNMin, true, interp_float_bits(INFINITY, width)};
    case OP_GroupNonUniformFMax:
        return (reduction){OP_GlslNMax, true, interp_float_bits(-INFINITY, width)};
    case OP_GroupNonUniformBitwiseAnd:
    case OP_GroupNonUniformLogicalAnd: return (reduction){OP_BitwiseAnd, false, all};
    case OP_GroupNonUniformBitwiseOr:
    case OP_GroupNonUniformLogicalOr: return (reduction){OP_BitwiseOr, false, 0};
    default: return (reduction){OP_BitwiseXor, false, 0};
    }
}

static void reduce_cluster(const interp_lanes *lanes, const interp_op *op, unsigned first,
                           unsigned end, uint32_t component)
{
    reduction r = reduction_of(op);
    interp_format f = op->format;
    interp_cell total = open_if(is_group_open(lanes), cell_sure(r.identity), f.width);
    bool is_open = total.doubt;
    for (unsigned lane = first; lane < end; lane++) {
        if (!lanes->active[lane])
            continue;
        interp_cell before = total, x = *cell_of(lanes, lane, op->args[0] + component);
        total = r.is_float
                    ? real_cell(interp_float_binary(r.code, real_of(total, f), real_of(x, f), f), f)
                    : open_if(is_open, interp_integer(r.code, total, x, f.width), f.width);
        *cell_of(lanes, lane, op->dst + component) =
            op->number == SPV_GroupOperation_ExclusiveScan ? before : total;
    }
    if (op->number == SPV_GroupOperation_InclusiveScan ||
        op->number == SPV_GroupOperation_ExclusiveScan)
        return;
    for (unsigned lane = first; lane < end; lane++) {
        if (lanes->active[lane])
            *cell_of(lanes, lane, op->dst + component) = total;
    }
}

static unsigned cluster_size(const interp_lanes *lanes, uint32_t cell)
{
    unsigned all = lanes->threads->run->world->launch.subgroup_size;
    uint64_t size = cell ? cell_of(lanes, 0, cell)->bits : 0;
    return size && size < all ? size : all;
}

void interp_do_reduce(const interp_lanes *lanes, const interp_op *op)
{
    unsigned size = cluster_size(lanes, op->args[1]);
    for (unsigned first = 0; first < lanes->count; first += size) {
        for (uint32_t i = 0; i < op->count; i++)
            reduce_cluster(lanes, op, first, UTIL_MIN(first + size, lanes->count), i);
    }
}

static unsigned first_active(const interp_lanes *lanes)
{
    unsigned lane = 0;
    while (!lanes->active[lane])
        lane++;
    return lane;
}

static uint64_t source_lane(const interp_lanes *lanes, const interp_op *op, uint64_t lane,
                            uint64_t operand)
{
    unsigned size = cluster_size(lanes, op->args[2]);
    switch (op->code) {
    case OP_GroupNonUniformBroadcastFirst:
    case OP_SubgroupFirstInvocationKHR: return first_active(lanes);
    case OP_GroupNonUniformShuffleXor: return lane ^ operand;
    case OP_GroupNonUniformShuffleUp: return lane - operand;
    case OP_GroupNonUniformShuffleDown: return lane + operand;
    case OP_GroupNonUniformQuadBroadcast: return operand < 4 ? lane / 4 * 4 + operand : UINT64_MAX;
    case OP_GroupNonUniformQuadSwap: return lane ^ (operand + 1);
    case OP_GroupNonUniformRotateKHR: return lane / size * size + (lane + operand) % size;
    default: return operand;
    }
}

void interp_do_exchange(const interp_lanes *lanes, const interp_op *op)
{
    bool is_quad =
        op->code == OP_GroupNonUniformQuadBroadcast || op->code == OP_GroupNonUniformQuadSwap;
    bool is_open = is_quad ? any_doubtful(lanes, 0, lanes->count) : is_group_open(lanes);
    FOR_ACTIVE(lane, lanes) {
        interp_cell operand = op->args[1] ? *cell_of(lanes, lane, op->args[1]) : cell_sure(0);
        uint64_t source = source_lane(lanes, op, lane, operand.bits);
        bool exists = source < lanes->count && lanes->active[source];
        for (uint32_t i = 0; i < op->count; i++)
            *cell_of(lanes, lane, op->dst + i) =
                exists ? open_if(is_open || operand.doubt, *cell_of(lanes, source, op->args[0] + i),
                                 op->format.width)
                       : cell_undefined();
    }
}

/* args[3] says that the operand is a float. */
static interp_cell equals_first(const interp_lanes *lanes, const interp_op *op, unsigned lane)
{
    interp_cell all = cell_sure(1);
    for (uint32_t i = 0; i < op->number; i++) {
        interp_cell a = *cell_of(lanes, lane, op->args[0] + i);
        interp_cell b = *cell_of(lanes, first_active(lanes), op->args[0] + i);
        interp_cell equal = interp_integer(OP_IEqual, a, b, op->from.width);
        if (op->args[3]) {
            interp_real x = real_of(a, op->from), y = real_of(b, op->from);
            equal = cell_with_unknown(x.value == y.value, !real_are_apart(x, y), 1);
        }
        all = interp_integer(OP_LogicalAnd, all, equal, 1);
    }
    return all;
}

void interp_do_vote(const interp_lanes *lanes, const interp_op *op)
{
    spv_op code = op->code;
    bool is_ballot = code == OP_GroupNonUniformBallot || code == OP_SubgroupBallotKHR;
    bool is_any = code == OP_GroupNonUniformAny || code == OP_SubgroupAnyKHR;
    bool compares = code == OP_GroupNonUniformAllEqual || code == OP_SubgroupAllEqualKHR;
    interp_cell result[4] = {cell_sure(!is_ballot && !is_any), cell_sure(0), cell_sure(0),
                             cell_sure(0)};
    FOR_ACTIVE(lane, lanes) {
        interp_cell vote =
            compares ? equals_first(lanes, op, lane) : *cell_of(lanes, lane, op->args[0]);
        if (is_ballot) {
            result[lane / 32].bits |= (vote.bits & 1) << lane % 32;
            result[lane / 32].unknown |= (vote.unknown & 1) << lane % 32;
        } else {
            result[0] = interp_integer(is_any ? OP_LogicalOr : OP_LogicalAnd, result[0], vote, 1);
        }
    }
    bool is_open = is_group_open(lanes);
    unsigned first = first_active(lanes);
    FOR_ACTIVE(lane, lanes) {
        if (code == OP_GroupNonUniformElect)
            result[0] = cell_sure(lane == first);
        for (uint32_t i = 0; i < op->count && i < 4; i++)
            *cell_of(lanes, lane, op->dst + i) = open_if(is_open, result[i], op->format.width);
    }
}

void interp_do_quad_vote(const interp_lanes *lanes, const interp_op *op)
{
    bool is_any = op->code == OP_GroupNonUniformQuadAnyKHR;
    FOR_ACTIVE(lane, lanes) {
        interp_cell result = cell_sure(!is_any);
        for (unsigned other = lane & ~3u; other <= (lane | 3) && other < lanes->count; other++) {
            if (lanes->active[other])
                result = interp_integer(is_any ? OP_LogicalOr : OP_LogicalAnd, result,
                                        *cell_of(lanes, other, op->args[0]), 1);
        }
        *cell_of(lanes, lane, op->dst) = open_if(any_doubtful(lanes, lane & ~3u, 4), result, 1);
    }
}

/* `number` is the SPV_GroupOperation_ of a count. */
void interp_do_ballot_query(interp_thread *t, const interp_op *op)
{
    const interp_launch *launch = &t->run->world->launch;
    uint64_t own = t->invocation % t->run->world->team % launch->subgroup_size;
    uint64_t first = 0, end = launch->subgroup_size;
    bool is_open = t->program->how.is_foreign && launch->model != SPV_ExecutionModel_GLCompute;
    if (op->code == OP_GroupNonUniformInverseBallot ||
        op->code == OP_GroupNonUniformBallotBitExtract) {
        interp_cell index = op->args[1] ? t->cells[op->args[1]] : cell_sure(own);
        is_open |= index.doubt || index.bits >= end;
        first = index.bits % end;
        end = first + 1;
    } else if (op->number != SPV_GroupOperation_Reduce) {
        end = own + (op->number == SPV_GroupOperation_InclusiveScan);
    }
    uint64_t count = 0, lowest = 0, highest = 0;
    for (uint64_t bit = first; bit < end; bit++) {
        interp_cell word = t->cells[op->args[0] + bit / 32];
        is_open |= cell_unknown(word, 32) >> bit % 32 & 1;
        if (word.bits >> bit % 32 & 1) {
            lowest = count++ ? lowest : bit;
            highest = bit;
        }
    }
    bool finds = op->code >= OP_GroupNonUniformBallotFindLSB;
    uint64_t result = !finds                                        ? count
                      : op->code == OP_GroupNonUniformBallotFindLSB ? lowest
                                                                    : highest;
    t->cells[op->dst] = open_if(is_open || (finds && !count), cell_sure(result), op->format.width);
}
