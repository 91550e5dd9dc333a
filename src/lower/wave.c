/* Subgroup operations for a target whose subgroups are its waves, in terms of a few primitives on
 * 32-bit lanes. A compute shader's waves are filled in the order of LocalInvocationIndex. */
#include "lower/translate.h"

static lower_src primitive(lower_translator *t, lower_op op, lower_wave wave, lower_src first,
                           lower_src second, lower_src third)
{
    lower_inst *inst =
        lower_inst_new(t->b, op, op == LOWER_ELECT ? 1 : 32, op == LOWER_BALLOT ? 4 : 1);
    const lower_src operands[] = {first, second, third};
    for (unsigned i = 0; i < inst->num_srcs; i++)
        inst->src[i] = operands[i];
    inst->wave = wave;
    return lower_emit(t->b, inst);
}

static lower_src simple(lower_translator *t, lower_op op, lower_src operand)
{
    return primitive(t, op, (lower_wave){0}, operand, LOWER_ABSENT, LOWER_ABSENT);
}

static lower_src own_lane(lower_translator *t)
{
    if (t->options->has_lane_index)
        return lower_read_builtin(t, SPV_BuiltIn_SubgroupLocalInvocationId, 32, 1,
                                  t->options->subgroup_size - 1u);
    if (t->shader->stage != LOWER_COMPUTE)
        lower_refuse(t, "subgroup invocation indices outside compute shaders");
    lower_src index = lower_builtin(t, SPV_BuiltIn_LocalInvocationIndex, 32, 1);
    return lower_opi(t->b, LOWER_IAND, index, t->options->subgroup_size - 1u);
}

/* The ballot of the invocations below `end`. */
static lower_src mask_below(lower_builder *b, lower_src end)
{
    lower_src words[4];
    for (unsigned i = 0; i < 4; i++) {
        lower_src count = lower_opi(b, LOWER_IMAX, lower_opi(b, LOWER_IADD, end, 0 - 32 * i), 0);
        lower_src some = lower_op2(b, LOWER_ISHL, lower_int(b, 32, UINT32_MAX), count);
        some = lower_op1(b, LOWER_INOT, some);
        words[i] =
            lower_select(b, lower_opi(b, LOWER_ULT, count, 32), some, lower_int(b, 32, UINT32_MAX));
    }
    return lower_gather(b, 4, words);
}

static lower_src lane_mask(lower_translator *t, uint32_t builtin)
{
    lower_builder *b = t->b;
    lower_src lane = own_lane(t), below = mask_below(b, lane);
    lower_src up_to = mask_below(b, lower_opi(b, LOWER_IADD, lane, 1));
    lower_src all = mask_below(b, lower_int(b, 32, t->options->subgroup_size));
    switch (builtin) {
    case SPV_BuiltIn_SubgroupLtMask: return below;
    case SPV_BuiltIn_SubgroupLeMask: return up_to;
    case SPV_BuiltIn_SubgroupGeMask: return lower_op2(b, LOWER_IXOR, below, all);
    case SPV_BuiltIn_SubgroupGtMask: return lower_op2(b, LOWER_IXOR, up_to, all);
    default: return lower_op2(b, LOWER_IXOR, below, up_to);
    }
}

lower_src lower_wave_builtin(lower_translator *t, uint32_t builtin)
{
    if (!t->options->subgroup_size)
        lower_refuse(t, "subgroup operations");
    const uint32_t *workgroup = t->shader->workgroup_size, size = t->options->subgroup_size;
    t->shader->uses_subgroups = true;
    switch (builtin) {
    case SPV_BuiltIn_SubgroupSize: return lower_int(t->b, 32, size);
    case SPV_BuiltIn_NumSubgroups:
        return lower_int(t->b, 32, (workgroup[0] * workgroup[1] * workgroup[2] + size - 1) / size);
    case SPV_BuiltIn_SubgroupId:
        return lower_opi(t->b, LOWER_USHR,
                         lower_builtin(t, SPV_BuiltIn_LocalInvocationIndex, 32, 1),
                         __builtin_ctz(size));
    case SPV_BuiltIn_SubgroupLocalInvocationId: return own_lane(t);
    default: return lane_mask(t, builtin);
    }
}

static lower_src to_word(lower_builder *b, lower_src value)
{
    return value.def->bits == 1 ? lower_bool_to_int(b, value)
                                : lower_convert(b, LOWER_U2U, 32, value);
}

static lower_src from_word(lower_builder *b, lower_src word, unsigned bits)
{
    return bits == 1 ? lower_opi(b, LOWER_INE, word, 0) : lower_convert(b, LOWER_U2U, bits, word);
}

static lower_src any_has(lower_translator *t, lower_src condition)
{
    lower_src one = lower_int(t->b, 32, 1);
    lower_src found = primitive(t, LOWER_READ_WHERE, (lower_wave){0}, condition, one, LOWER_ABSENT);
    return lower_opi(t->b, LOWER_INE, found, 0);
}

/* The instructions of SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote are these without a scope. */
static spv_op scoped_form(spv_op op)
{
    switch (op) {
    case OP_SubgroupBallotKHR: return OP_GroupNonUniformBallot;
    case OP_SubgroupFirstInvocationKHR: return OP_GroupNonUniformBroadcastFirst;
    case OP_SubgroupReadInvocationKHR: return OP_GroupNonUniformBroadcast;
    case OP_SubgroupAllKHR: return OP_GroupNonUniformAll;
    case OP_SubgroupAnyKHR: return OP_GroupNonUniformAny;
    case OP_SubgroupAllEqualKHR: return OP_GroupNonUniformAllEqual;
    default: return op;
    }
}

static unsigned first_operand(const lower_translator *t)
{
    return scoped_form(t->inst->op) == t->inst->op;
}

/* One word of the operand, from the invocation that the instruction names. */
static lower_src exchange(lower_translator *t, spv_op op, lower_src word)
{
    lower_builder *b = t->b;
    if (op == OP_GroupNonUniformBroadcastFirst)
        return simple(t, LOWER_READ_FIRST, word);
    lower_src by = lower_arg32(t, first_operand(t) + 1, false);
    lower_wave how = {.rotates =
                          op == OP_GroupNonUniformShuffleUp || op == OP_GroupNonUniformShuffleDown};
    switch (op) {
    case OP_GroupNonUniformBroadcast:
        by = lower_op2(b, LOWER_IEQ, own_lane(t), by);
        return primitive(t, LOWER_READ_WHERE, how, by, word, LOWER_ABSENT);
    case OP_GroupNonUniformShuffle: by = lower_op2(b, LOWER_IXOR, own_lane(t), by); break;
    case OP_GroupNonUniformRotateKHR:
        by = lower_op2(b, LOWER_IXOR, own_lane(t), lower_op2(b, LOWER_IADD, own_lane(t), by));
        if (t->inst->num_args > 3)
            by = lower_op2(b, LOWER_IAND, by,
                           lower_opi(b, LOWER_IADD, lower_arg32(t, 3, false), UINT32_MAX));
        break;
    case OP_GroupNonUniformQuadBroadcast:
        by = lower_opi(b, LOWER_IAND, lower_op2(b, LOWER_IXOR, own_lane(t), by), 3);
        break;
    case OP_GroupNonUniformQuadSwap:
        t->shader->needs_quads |= t->shader->stage == LOWER_FRAGMENT;
        by = lower_opi(b, LOWER_IADD, by, 1);
        break;
    case OP_GroupNonUniformShuffleUp: by = lower_ineg(b, by); break;
    default: break;
    }
    by = lower_opi(b, LOWER_IAND, by, t->options->subgroup_size - 1u);
    return primitive(t, LOWER_SHUFFLE, how, word, by, LOWER_ABSENT);
}

static void translate_exchange(lower_translator *t, spv_op op)
{
    const lower_src *words = lower_words(t, lower_ir_arg(t, first_operand(t)));
    lower_src *result = lower_new_result(t);
    for (uint32_t i = 0; i < lower_count_words(t, t->inst->type); i++) {
        lower_src word = lower_resolve(t->b, words[i]);
        result[i] = from_word(t->b, exchange(t, op, to_word(t->b, word)), word.def->bits);
    }
}

static lower_src all_equal(lower_translator *t)
{
    lower_builder *b = t->b;
    const ir_inst *value = lower_ir_arg(t, first_operand(t));
    lower_src differs = lower_int(b, 1, 0);
    for (uint32_t i = 0; i < lower_count_words(t, value->type); i++) {
        lower_src word = lower_resolve(b, lower_words(t, value)[i]);
        bool is_float = value->type->kind == IR_FLOAT;
        word = is_float ? lower_convert(b, LOWER_F2F, 32, word) : to_word(b, word);
        lower_src other =
            lower_op2(b, is_float ? LOWER_FNE : LOWER_INE, word, simple(t, LOWER_READ_FIRST, word));
        differs = lower_op2(b, LOWER_IOR, differs, other);
    }
    return lower_op1(b, LOWER_INOT, any_has(t, differs));
}

/* As many bits as `ones` has, from that of `lane` on, within its word. */
static lower_src has_ballot_bits(lower_builder *b, lower_src mask, lower_src lane, uint32_t ones)
{
    lower_src word = lower_lane(mask, 0);
    for (unsigned i = 1; i < 4; i++)
        word = lower_select(b, lower_opi(b, LOWER_UGE, lane, 32 * i), lower_lane(mask, i), word);
    return from_word(b, lower_opi(b, LOWER_IAND, lower_op2(b, LOWER_USHR, word, lane), ones), 1);
}

static uint32_t group_operation(const lower_translator *t)
{
    uint32_t operation = t->inst->num_lits ? ir_lits(t->inst)[0] : UINT32_MAX;
    if (operation > SPV_GroupOperation_ClusteredReduce)
        lower_refuse(t, "partitioned subgroup operations");
    return operation;
}

static lower_src count_ballot(lower_translator *t)
{
    lower_builder *b = t->b;
    uint32_t operation = group_operation(t);
    lower_src mask = operation == SPV_GroupOperation_Reduce
                         ? mask_below(b, lower_int(b, 32, t->options->subgroup_size))
                         : lane_mask(t, operation == SPV_GroupOperation_InclusiveScan
                                            ? SPV_BuiltIn_SubgroupLeMask
                                            : SPV_BuiltIn_SubgroupLtMask);
    lower_src counts =
        lower_op1(b, LOWER_BIT_COUNT, lower_op2(b, LOWER_IAND, lower_arg(t, 1), mask));
    lower_src low = lower_op2(b, LOWER_IADD, lower_lane(counts, 0), lower_lane(counts, 1));
    return lower_op2(b, LOWER_IADD, low,
                     lower_op2(b, LOWER_IADD, lower_lane(counts, 2), lower_lane(counts, 3)));
}

static lower_src find_in_ballot(lower_translator *t, bool lowest)
{
    lower_builder *b = t->b;
    lower_src found = lower_int(b, 32, UINT32_MAX);
    for (unsigned turn = 0; turn < 4; turn++) {
        unsigned i = lowest ? 3 - turn : turn;
        lower_src word = lower_lane(lower_arg(t, 1), i);
        lower_src bit =
            lower_find_msb(b, lowest ? lower_op2(b, LOWER_IAND, word, lower_ineg(b, word)) : word);
        bit = lower_opi(b, LOWER_IADD, bit, 32 * i);
        found = lower_select(b, from_word(b, word, 1), bit, found);
    }
    return found;
}

/* What an exclusive scan gives the first invocation. */
static lower_src identity_of(lower_translator *t, spv_op op)
{
    const ir_type *type = t->inst->type;
    unsigned bits = lower_word_bits(type);
    uint32_t all = lower_all_ones(type->bits);
    switch (op) {
    case OP_GroupNonUniformIMul: return lower_int(t->b, bits, 1);
    case OP_GroupNonUniformFMul: return lower_float(t->b, bits, 1);
    case OP_GroupNonUniformFMin: return lower_float(t->b, bits, (double)__builtin_inff());
    case OP_GroupNonUniformFMax: return lower_float(t->b, bits, -(double)__builtin_inff());
    case OP_GroupNonUniformSMin: return lower_int(t->b, bits, all / 2);
    case OP_GroupNonUniformSMax: return lower_int(t->b, bits, all / 2 + 1);
    case OP_GroupNonUniformUMin:
    case OP_GroupNonUniformBitwiseAnd:
    case OP_GroupNonUniformLogicalAnd: return lower_int(t->b, bits, all);
    default: return lower_int(t->b, bits, 0);
    }
}

static lower_src translate_arithmetic(lower_translator *t, spv_op op)
{
    /* In the order of the opcodes, from OpGroupNonUniformIAdd. */
    static const uint8_t combiners[] = {LOWER_IADD, LOWER_FADD, LOWER_IMUL, LOWER_FMUL,
                                        LOWER_IMIN, LOWER_UMIN, LOWER_FMIN, LOWER_IMAX,
                                        LOWER_UMAX, LOWER_FMAX, LOWER_IAND, LOWER_IOR,
                                        LOWER_IXOR, LOWER_IAND, LOWER_IOR,  LOWER_IXOR};
    lower_builder *b = t->b;
    const ir_type *type = t->inst->type;
    uint32_t operation = group_operation(t);
    lower_wave how = {.combine = combiners[op - OP_GroupNonUniformIAdd],
                      .is_inclusive = operation == SPV_GroupOperation_InclusiveScan,
                      .is_exclusive = operation == SPV_GroupOperation_ExclusiveScan};
    bool is_signed = how.combine == LOWER_IMIN || how.combine == LOWER_IMAX;
    lower_src identity = identity_of(t, op), cluster = LOWER_ABSENT, lanes[4];
    if (type->kind == IR_FLOAT)
        identity = lower_convert(b, LOWER_F2F, 32, identity);
    else
        identity = is_signed ? lower_extend_sign(b, to_word(b, identity), type->bits)
                             : to_word(b, identity);
    if (operation == SPV_GroupOperation_ClusteredReduce) {
        cluster = lower_ineg(b, lower_arg32(t, 2, false));
        cluster = lower_op2(b, LOWER_IAND, own_lane(t), cluster);
    }
    lower_src value =
        type->kind == IR_BOOL ? to_word(b, lower_arg(t, 1)) : lower_arg32(t, 1, is_signed);
    for (unsigned i = 0; i < type->lanes; i++)
        lanes[i] = primitive(t, LOWER_SCAN, how, lower_lane(value, i), identity, cluster);
    value = lower_gather(b, type->lanes, lanes);
    return type->kind == IR_BOOL ? from_word(b, value, 1) : value;
}

/* The words past the subgroup's size are zero, which spares all work on them. */
static lower_src ballot(lower_translator *t, lower_src condition)
{
    lower_src all = simple(t, LOWER_BALLOT, condition), words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = 32 * i < t->options->subgroup_size ? lower_lane(all, i) : lower_int(t->b, 32, 0);
    return lower_gather(t->b, 4, words);
}

static lower_src shuffle_lanes(lower_translator *t, lower_src value, uint32_t by)
{
    lower_src lanes[4], distance = lower_int(t->b, 32, by);
    for (unsigned i = 0; i < value.lanes; i++)
        lanes[i] = primitive(t, LOWER_SHUFFLE, (lower_wave){0}, lower_lane(value, i), distance,
                             LOWER_ABSENT);
    return lower_gather(t->b, value.lanes, lanes);
}

/* No scan carries between words, so each invocation fetches the value of every other. */
static lower_wide scan_wide(lower_translator *t, spv_op op)
{
    /* In the order of the opcodes, from OpGroupNonUniformIAdd; no float has 64 bits here. */
    static const struct {
        spv_op op;
        uint64_t identity;
    } kinds[] = {{OP_IAdd, 0},
                 [2] = {OP_IMul, 1},
                 [4] = {OP_GlslSMin, INT64_MAX},
                 {OP_GlslUMin, UINT64_MAX},
                 [7] = {OP_GlslSMax, (uint64_t)INT64_MAX + 1},
                 {OP_GlslUMax, 0},
                 [10] = {OP_BitwiseAnd, UINT64_MAX},
                 {OP_BitwiseOr, 0},
                 {OP_BitwiseXor, 0},
                 [15] = {OP_Nop, 0}};
    lower_builder *b = t->b;
    if (t->options->subgroup_size > 32)
        lower_refuse(t, "subgroup arithmetic on 64 bits");
    uint32_t operation = group_operation(t), kind = op - OP_GroupNonUniformIAdd;
    uint64_t reach = t->options->subgroup_size;
    if (operation == SPV_GroupOperation_ClusteredReduce)
        ir_const_scalar(lower_ir_arg(t, 2), &reach);
    bool is_exclusive = operation == SPV_GroupOperation_ExclusiveScan;
    lower_src others = lower_lane(ballot(t, lower_int(b, 1, 1)), 0);
    if (is_exclusive || operation == SPV_GroupOperation_InclusiveScan)
        others = lower_op2(b, LOWER_IAND, others, lower_lane(mask_below(b, own_lane(t)), 0));
    lower_wide own = lower_wide_value(t, lower_ir_arg(t, 1), false);
    lower_wide total = is_exclusive ? lower_wide_constant(b, kinds[kind].identity) : own;
    for (uint32_t by = 1; by < UTIL_MIN(reach, t->options->subgroup_size); by++) {
        lower_src bit = lower_op2(b, LOWER_USHR, others, lower_opi(b, LOWER_IXOR, own_lane(t), by));
        lower_src counts = from_word(b, lower_opi(b, LOWER_IAND, bit, 1), 1);
        lower_src low = shuffle_lanes(t, own.low, by);
        lower_wide next = {low, shuffle_lanes(t, own.high, by)};
        total =
            lower_wide_select(b, counts, lower_wide_binary(t, kinds[kind].op, total, next), total);
    }
    return total;
}

static lower_src vote_in_quad(lower_translator *t, bool wants_all)
{
    lower_builder *b = t->b;
    lower_src vote = lower_arg(t, 0);
    if (!t->options->has_quad_control || vote.def->bits != 1 || vote.lanes != 1)
        lower_refuse(t, spv_op_name(t->inst->op));
    t->shader->needs_quads |= t->shader->stage == LOWER_FRAGMENT;
    lower_src votes = ballot(t, wants_all ? lower_op1(b, LOWER_INOT, vote) : vote);
    lower_src any = has_ballot_bits(b, votes, lower_opi(b, LOWER_IAND, own_lane(t), ~3u), 0xf);
    return wants_all ? lower_op1(b, LOWER_INOT, any) : any;
}

static bool is_arithmetic(spv_op op)
{
    return op >= OP_GroupNonUniformIAdd && op <= OP_GroupNonUniformLogicalXor;
}

/* Absent if the instruction moves a value between invocations. */
static lower_src translate(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    switch (op) {
    case OP_GroupNonUniformElect: return simple(t, LOWER_ELECT, LOWER_ABSENT);
    case OP_GroupNonUniformAny: return any_has(t, lower_arg(t, first_operand(t)));
    case OP_GroupNonUniformAll:
        return lower_op1(b, LOWER_INOT,
                         any_has(t, lower_op1(b, LOWER_INOT, lower_arg(t, first_operand(t)))));
    case OP_GroupNonUniformQuadAllKHR: return vote_in_quad(t, true);
    case OP_GroupNonUniformQuadAnyKHR: return vote_in_quad(t, false);
    case OP_GroupNonUniformAllEqual: return all_equal(t);
    case OP_GroupNonUniformBallot: return ballot(t, lower_arg(t, first_operand(t)));
    case OP_GroupNonUniformInverseBallot:
    case OP_GroupNonUniformBallotBitExtract: {
        lower_src lane =
            op == OP_GroupNonUniformInverseBallot ? own_lane(t) : lower_arg32(t, 2, false);
        return has_ballot_bits(b, lower_arg(t, 1), lane, 1);
    }
    case OP_GroupNonUniformBallotBitCount: return count_ballot(t);
    case OP_GroupNonUniformBallotFindLSB: return find_in_ballot(t, true);
    case OP_GroupNonUniformBallotFindMSB: return find_in_ballot(t, false);
    default: return is_arithmetic(op) ? translate_arithmetic(t, op) : LOWER_ABSENT;
    }
}

bool lower_translate_wave(lower_translator *t)
{
    spv_op op = scoped_form(t->inst->op);
    bool is_quad = op == OP_GroupNonUniformQuadBroadcast || op == OP_GroupNonUniformQuadSwap ||
                   op == OP_GroupNonUniformQuadAllKHR || op == OP_GroupNonUniformQuadAnyKHR;
    if ((op < OP_GroupNonUniformElect || op > OP_GroupNonUniformQuadSwap) && !is_quad &&
        op != OP_GroupNonUniformRotateKHR)
        return false;
    if (!t->options->subgroup_size)
        lower_refuse(t, is_quad ? "quad operations" : "subgroup operations");
    t->shader->uses_subgroups = true;
    if (is_arithmetic(op) && t->inst->type->bits == 64) {
        lower_set_wide_result(t, scan_wide(t, op));
        return true;
    }
    lower_src result = translate(t, op);
    if (result.def)
        lower_set_result(t, result);
    else
        translate_exchange(t, op);
    return true;
}
