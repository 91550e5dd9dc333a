/* The builder. It also vectorizes: an operation on the same registers as a recent one becomes more
 * lanes of that one. */
#include "midgard/build.h"

#include "util/half.h"

/* How far back an instruction may be to take more lanes, which then live that much longer. */
enum {
    MERGE_DISTANCE = 64
};

mir_value mir_splat(uint32_t bits, unsigned count)
{
    mir_lane lane = {.kind = MIR_CONSTANT, .id = bits};
    return (mir_value){.count = count, .lane = {lane, lane, lane, lane}};
}

mir_value mir_splat_float(float value, unsigned count)
{
    return mir_splat(util_bits_of(value), count);
}

mir_value mir_value_of(const mir_program *program, uint32_t reg, unsigned count)
{
    mir_value value = {.count = count, .half = mir_reg_at(program, reg)->half};
    for (unsigned i = 0; i < count; i++)
        value.lane[i] = (mir_lane){.kind = MIR_REG, .lane = i, .id = reg};
    return value;
}

mir_value mir_slice(mir_value value, unsigned first, unsigned count)
{
    mir_value part = {.count = count, .half = value.half};
    memcpy(part.lane, value.lane + first, count * sizeof(mir_lane));
    return part;
}

mir_value mir_repeat(mir_value value, unsigned lane, unsigned count)
{
    mir_lane one = value.lane[lane];
    return (mir_value){.count = count, .half = value.half, .lane = {one, one, one, one}};
}

mir_value mir_pad_with_zeros(mir_value value, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (i >= value.count || !value.lane[i].kind)
            value.lane[i] = (mir_lane){.kind = MIR_CONSTANT};
    }
    value.count = count;
    return value;
}

mir_value mir_negate(mir_value value)
{
    for (mir_lane *lane = value.lane; lane < value.lane + value.count; lane++) {
        if (lane->kind == MIR_CONSTANT)
            lane->id ^= value.half ? 0x8000 : 0x80000000;
        else if (lane->kind)
            lane->mod ^= MIDGARD_NEG;
    }
    return value;
}

mir_value mir_absolute(mir_value value)
{
    for (mir_lane *lane = value.lane; lane < value.lane + value.count; lane++) {
        if (lane->kind == MIR_CONSTANT)
            lane->id &= value.half ? 0x7fff : 0x7fffffff;
        else if (lane->kind)
            lane->mod = MIDGARD_ABS;
    }
    return value;
}

mir_value mir_resize(mir_value value, bool half)
{
    for (mir_lane *lane = value.lane; lane < value.lane + value.count; lane++) {
        if (lane->kind == MIR_CONSTANT && half != value.half)
            lane->id = half ? util_single_to_half(lane->id, false) : util_half_to_single(lane->id);
    }
    value.half = half;
    return value;
}

bool mir_is_splat(mir_value value, uint32_t bits)
{
    for (const mir_lane *lane = value.lane; lane < value.lane + value.count; lane++) {
        if (lane->kind && (lane->kind != MIR_CONSTANT || lane->id != bits))
            return false;
    }
    return true;
}

static bool is_stored_half(const mir_program *program, mir_lane lane)
{
    return lane.kind == MIR_REG && mir_reg_at(program, lane.id)->half;
}

static bool is_variable(mir_lane lane)
{
    return lane.kind == MIR_REG || lane.kind == MIR_UNIFORM;
}

bool mir_is_settled(const mir_program *program, mir_value value)
{
    for (const mir_lane *lane = value.lane; lane < value.lane + value.count; lane++) {
        if (is_variable(*lane) && (lane->mod || is_stored_half(program, *lane) != value.half))
            return false;
    }
    return true;
}

static unsigned defined_lanes(mir_value value)
{
    unsigned mask = 0;
    for (unsigned i = 0; i < value.count; i++)
        mask |= (unsigned)(value.lane[i].kind != MIR_NONE) << i;
    return mask;
}

static bool same_lane(mir_lane a, mir_lane b)
{
    return a.kind == b.kind && a.mod == b.mod && a.lane == b.lane && a.id == b.id;
}

/* Those of the lanes in `mask` that one source can read together with the first of them. */
static unsigned first_group(mir_value value, unsigned mask)
{
    mir_lane first = value.lane[mir_first(mask)];
    unsigned group = 0;
    mir_for_lane(i, mask) {
        mir_lane lane = value.lane[i];
        if (lane.kind == first.kind && lane.mod == first.mod &&
            (lane.kind != MIR_REG || lane.id == first.id))
            group |= 1u << i;
    }
    return group;
}

static mir_src group_source(mir_value value, unsigned group)
{
    mir_lane first = value.lane[mir_first(group)];
    bool is_reg = first.kind == MIR_REG;
    mir_src src = {
        .kind = first.kind, .mod = first.mod, .read = group, .reg = is_reg ? first.id : 0};
    mir_for_lane(i, group)
        src.lane[i] = is_reg ? value.lane[i].lane : value.lane[i].id;
    return src;
}

void mir_begin_block(mir_builder *b)
{
    b->block->succ[0] = mir_block_new(b->program, b->block->origin, b->block->loop_depth);
    b->block = b->block->succ[0];
}

mir_inst *mir_append(mir_builder *b, mir_inst *inst)
{
    inst->loc = b->loc;
    inst->block = b->block->index;
    inst->writes_at = b->block->insts.count;
    UTIL_PUSH(b->program->arena, b->block->insts, inst);
    return inst;
}

void mir_copy_to(mir_builder *b, uint32_t reg, mir_value value)
{
    bool half = mir_reg_at(b->program, reg)->half;
    value = mir_resize(value, half);
    for (unsigned left = defined_lanes(value), group; left; left &= ~group) {
        group = first_group(value, left);
        mir_inst *move = mir_append(b, mir_move(b->program, reg, group_source(value, group)));
        if (!mir_is_settled(b->program, mir_slice(value, mir_first(group), 1)))
            move->op = MIDGARD_FMOV;
    }
}

/* Into a new register, where lanes that are equal share a place unless the shape forbids it. */
static mir_src gather(mir_builder *b, mir_value value, mir_file file, mir_shape shape)
{
    uint32_t reg = mir_reg_new(b->program, file, value.half);
    mir_reg_at(b->program, reg)->shape = shape;
    mir_src src = mir_src_of(reg, defined_lanes(value));
    mir_for_lane(i, shape == MIR_ANY_ORDER ? src.read : 0) {
        for (unsigned earlier = 0; earlier < i; earlier++) {
            if (same_lane(value.lane[earlier], value.lane[i])) {
                src.lane[i] = earlier;
                value.lane[i].kind = MIR_NONE;
                break;
            }
        }
    }
    mir_copy_to(b, reg, value);
    return src;
}

mir_src mir_argument(mir_builder *b, mir_value value, mir_file file, mir_shape shape)
{
    return gather(b, defined_lanes(value) ? value : mir_splat(0, 1), file, shape);
}

static mir_src gather_once(mir_builder *b, mir_value value, bool as_float)
{
    unsigned mask = defined_lanes(value), mod = as_float ? value.lane[mir_first(mask)].mod : 0;
    bool all_half = true;
    mir_for_lane(i, mask) {
        mod = value.lane[i].mod == mod ? mod : 0;
        all_half &= !is_variable(value.lane[i]) || is_stored_half(b->program, value.lane[i]);
    }
    if (as_float && !all_half)
        value = mir_resize(value, false);
    uint64_t hash = value.half;
    for (unsigned i = 0; i < 4; i++) {
        mir_lane *lane = &value.lane[i];
        *lane = mask >> i & 1 ? *lane : (mir_lane){0};
        lane->mod = mod ? 0 : lane->mod;
        hash = util_hash(hash, lane->id * 4 + lane->lane);
    }
    mir_gathered *entry = &b->gathered[(hash >> 32) % MIR_RECENT];
    bool found =
        entry->src.kind && entry->block == b->block->index && entry->value.half == value.half;
    for (unsigned i = 0; i < 4; i++)
        found &= same_lane(entry->value.lane[i], value.lane[i]);
    if (!found)
        *entry = (mir_gathered){value, gather(b, value, MIR_WORK, MIR_ANY_ORDER), b->block->index};
    mir_src src = entry->src;
    src.mod = mod;
    return src;
}

mir_src mir_source(mir_builder *b, mir_value value, bool as_float)
{
    if (!defined_lanes(value))
        value = mir_splat(0, value.count);
    unsigned mask = defined_lanes(value);
    mir_src src;
    if (first_group(value, mask) == mask && (as_float || mir_is_settled(b->program, value)))
        src = group_source(as_float ? mir_resize(value, false) : value, mask);
    else
        src = gather_once(b, value, as_float);
    for (unsigned i = 0; i < 4; i++)
        src.lane[i] = src.lane[mask >> i & 1 ? i : mir_first(mask)];
    src.read = (1u << value.count) - 1;
    return src;
}

static mir_src operand(mir_builder *b, mir_operation operation, mir_value value)
{
    bool is_int = midgard_alu_is(operation.op, MIDGARD_READS_INT);
    mir_src src = mir_source(b, value, !is_int);
    if (!is_int)
        return src;
    bool is_signed = midgard_alu_is(operation.op, MIDGARD_SIGNED) || operation.flags & MIR_SIGNED;
    if (value.half || operation.flags & MIR_HIGH)
        src.mod = is_signed ? MIDGARD_SIGN_EXTEND : MIDGARD_ZERO_EXTEND;
    for (unsigned i = 0; i < 4 && value.half && is_signed && src.kind == MIR_CONSTANT; i++)
        src.lane[i] = (uint32_t)util_sign_extend(src.lane[i], 16);
    return src;
}

/* What two sources must share to become one. Uniforms keep to a row, in case they are loaded. */
static uint32_t source_key(const mir_src *src)
{
    uint32_t place = src->kind == MIR_UNIFORM ? src->lane[mir_first(src->read)] / 16 : src->reg;
    return (place * 8 + src->kind) * 4 + src->mod;
}

static bool is_similar(const mir_builder *b, const mir_inst *old, const mir_inst *inst, bool half)
{
    if (!old || old->block != b->block->index || old->kind != inst->kind || old->op != inst->op ||
        old->outmod != inst->outmod || old->flags != inst->flags ||
        mir_reg_at(b->program, old->dest)->half != half)
        return false;
    if (inst->ldst)
        return !memcmp(old->ldst, inst->ldst, sizeof *inst->ldst);
    for (unsigned s = 0; s < MIR_SRCS; s++) {
        const mir_src *src = &inst->src[s];
        if (source_key(&old->src[s]) != source_key(src) || old->src[s].reg != src->reg)
            return false;
    }
    return b->block->insts.count - old->writes_at <= MERGE_DISTANCE;
}

static bool same_position(const mir_inst *a, unsigned i, const mir_inst *b, unsigned j)
{
    bool same = a->select[i] == b->select[j];
    for (unsigned s = 0; s < MIR_SRCS; s++)
        same &= !a->src[s].kind || a->src[s].lane[i] == b->src[s].lane[j];
    return same;
}

/* Finds or makes a lane of `into` for each lane of `inst`. Changes nothing if there is no room. */
static bool add_lanes(mir_inst *into, const mir_inst *inst, mir_value *result)
{
    mir_inst wider = *into;
    mir_for_lane(i, inst->mask) {
        unsigned at = 0, count = mir_count(wider.mask);
        while (at < count && !same_position(&wider, at, inst, i))
            at++;
        if (at == 4)
            return false;
        wider.mask |= 1u << at;
        wider.select[at] = inst->select[i];
        for (unsigned s = 0; s < MIR_SRCS; s++) {
            wider.src[s].lane[at] = inst->src[s].lane[i];
            wider.src[s].read = wider.src[s].kind ? wider.mask : 0;
        }
        result->lane[i] = (mir_lane){.kind = MIR_REG, .lane = at, .id = into->dest};
    }
    *into = wider;
    return true;
}

static void merge_or_append(mir_builder *b, const mir_inst *inst, mir_value *result)
{
    uint64_t hash = util_hash(inst->op, inst->ldst ? (uint32_t)inst->ldst->offset : 0);
    for (unsigned s = 0; s < MIR_SRCS; s++)
        hash = util_hash(hash, source_key(&inst->src[s]));
    mir_inst **entry = &b->similar[(hash >> 32) % MIR_RECENT];
    if (is_similar(b, *entry, inst, result->half) && add_lanes(*entry, inst, result))
        return;
    *entry = mir_append(b, mir_inst_copy(b->program, inst));
    (*entry)->dest = mir_reg_new(b->program, MIR_WORK, result->half);
    (*entry)->mask = 0;
    add_lanes(*entry, inst, result);
}

static mir_lane append_scalar(mir_builder *b, mir_inst inst, unsigned position, bool half)
{
    mir_shuffle(&inst, 1, (uint32_t[4]){position});
    inst.dest = mir_reg_new(b->program, MIR_WORK, half);
    mir_append(b, mir_inst_copy(b->program, &inst));
    return (mir_lane){.kind = MIR_REG, .id = inst.dest};
}

static mir_inst prepare(mir_builder *b, mir_operation operation, const mir_value operands[MIR_SRCS])
{
    mir_inst inst = {.op = operation.op, .outmod = operation.outmod, .flags = operation.flags};
    for (unsigned s = 0; s < 2; s++) {
        if (operands[s].count)
            inst.src[midgard_alu_is(inst.op, MIDGARD_MOVES) ? 1 : s] =
                operand(b, operation, operands[s]);
    }
    if (operands[2].count)
        inst.src[MIR_SRC_CONDITION] = mir_source(b, operands[2], false);
    /* Only the second source can be an immediate. Otherwise any fixed order helps merging. */
    const mir_src *x = &inst.src[0], *y = &inst.src[1];
    bool swap =
        x->kind == y->kind ? x->reg > y->reg : x->kind == MIR_CONSTANT || y->kind == MIR_REG;
    if (swap && midgard_alu_is(inst.op, MIDGARD_COMMUTES)) {
        mir_src first = *x;
        inst.src[0] = *y;
        inst.src[1] = first;
    }
    return inst;
}

mir_value mir_build(mir_builder *b, mir_operation operation, mir_value x, mir_value y, mir_value z)
{
    mir_value result = {.count = x.count, .half = operation.half};
    unsigned mask = defined_lanes(x) | defined_lanes(y) | defined_lanes(z);
    if (midgard_alu_ops[operation.op].reduces) {
        result.count = 1;
        result.lane[0] =
            append_scalar(b, prepare(b, operation, (mir_value[]){x, y, z}), 0, result.half);
    } else if (midgard_is_look_up(operation.op) || operation.flags & MIR_HIGH) {
        mir_for_lane(i, mask) {
            mir_value operands[] = {mir_slice(x, i, 1), mir_slice(y, i, y.count > 0), z};
            result.lane[i] = append_scalar(b, prepare(b, operation, operands), 0, result.half);
        }
    } else if (mask) {
        mir_inst inst = prepare(b, operation, (mir_value[]){x, y, z});
        inst.mask = mask;
        merge_or_append(b, &inst, &result);
    }
    return result;
}

mir_value mir_binary_op(mir_builder *b, unsigned op, mir_value x, mir_value y)
{
    return mir_build(b, (mir_operation){.op = op}, x, y, (mir_value){0});
}

mir_value mir_unary(mir_builder *b, unsigned op, mir_value x)
{
    return mir_binary_op(b, op, x, (mir_value){0});
}

/* Booleans are 0 or all ones, so a select against zero is a mask, which any unit can apply. */
mir_value mir_select(mir_builder *b, mir_value condition, mir_value x, mir_value y)
{
    bool settled = mir_is_settled(b->program, x) && mir_is_settled(b->program, y);
    mir_operation operation = {.op = settled ? MIDGARD_ICSEL : MIDGARD_FCSEL, .half = x.half};
    bool keeps_x = mir_is_splat(y, 0);
    if (!settled || (!keeps_x && !mir_is_splat(x, 0)))
        return mir_build(b, operation, x, y, condition);
    operation.op = keeps_x ? MIDGARD_IAND : MIDGARD_IANDNOT;
    return mir_build(b, operation, keeps_x ? x : y, condition, (mir_value){0});
}

mir_value mir_dot(mir_builder *b, mir_operation operation, mir_value x, mir_value y)
{
    const mir_value absent = {0};
    operation.op = x.count == 4 ? MIDGARD_FDOT4 : x.count == 3 ? MIDGARD_FDOT3 : MIDGARD_FMUL;
    mir_value product = mir_build(b, operation, x, y, absent);
    if (x.count != 2)
        return product;
    operation.op = MIDGARD_FADD;
    return mir_build(b, operation, mir_slice(product, 0, 1), mir_slice(product, 1, 1), absent);
}

mir_value mir_load(mir_builder *b, mir_inst *load, unsigned first, unsigned count)
{
    mir_value result = {.count = count};
    load->mask = (1u << count) - 1;
    for (unsigned i = 0; i < count; i++)
        load->select[i] = first + i;
    if (load->flags & MIR_REPEATABLE) {
        merge_or_append(b, load, &result);
        return result;
    }
    load->dest = mir_reg_new(b->program, MIR_WORK, false);
    return mir_value_of(b->program, mir_append(b, load)->dest, count);
}
