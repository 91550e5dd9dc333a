/* Instruction selection: arithmetic and control flow. */
#include "midgard/select.h"

#include "util/half.h"

void midgard_refuse(const selector *s, const char *feature)
{
    util_fail(s->b.program->arena->trap, HONE_ERROR_UNSUPPORTED, "t860 does not support %s",
              feature);
}

mir_value midgard_operand(const selector *s, lower_src src)
{
    if (!src.def)
        return (mir_value){0};
    mir_value value = {.count = src.lanes, .half = src.def->bits == 16};
    for (unsigned i = 0; i < src.lanes && src.def->op != LOWER_UNDEF; i++) {
        if (src.def->op != LOWER_CONST) {
            value.lane[i] = s->values[src.def->index].lane[src.swizzle[i]];
            continue;
        }
        uint32_t bits = lower_const_lane(src, i);
        value.lane[i] = (mir_lane){.kind = MIR_CONSTANT, .id = src.def->bits == 1 ? -bits : bits};
    }
    return value;
}

mir_value midgard_resize_int(selector *s, mir_value value, bool half, bool is_signed)
{
    mir_operation move = {.op = MIDGARD_IMOV, .flags = is_signed ? MIR_SIGNED : 0, .half = half};
    if (value.half == half)
        return value;
    return mir_build(&s->b, move, value, (mir_value){0}, (mir_value){0});
}

mir_value midgard_resize_as(selector *s, mir_value value, bool half, lower_type type)
{
    if (type == LOWER_TYPE_FLOAT)
        return mir_resize(value, half);
    return midgard_resize_int(s, value, half, type == LOWER_TYPE_INT);
}

/* Lowered operations that are one instruction, perhaps with the operands exchanged. */
static const struct {
    uint8_t op;
    bool swaps;
} direct[LOWER_OP_COUNT] = {
    [LOWER_FADD] = {MIDGARD_FADD, false},
    [LOWER_FMUL] = {MIDGARD_FMUL, false},
    [LOWER_FMIN] = {MIDGARD_FMIN, false},
    [LOWER_FMAX] = {MIDGARD_FMAX, false},
    [LOWER_FFLOOR] = {MIDGARD_FFLOOR, false},
    [LOWER_FCEIL] = {MIDGARD_FCEIL, false},
    [LOWER_FTRUNC] = {MIDGARD_FTRUNC, false},
    [LOWER_FROUND_EVEN] = {MIDGARD_FROUNDEVEN, false},
    [LOWER_FRCP] = {MIDGARD_FRCP, false},
    [LOWER_FRSQ] = {MIDGARD_FRSQRT, false},
    [LOWER_FSQRT] = {MIDGARD_FSQRT, false},
    [LOWER_FEXP2] = {MIDGARD_FEXP2, false},
    [LOWER_FLOG2] = {MIDGARD_FLOG2, false},
    [LOWER_FSIN] = {MIDGARD_FSINPI, false},
    [LOWER_FCOS] = {MIDGARD_FCOSPI, false},
    [LOWER_IADD] = {MIDGARD_IADD, false},
    [LOWER_ISUB] = {MIDGARD_ISUB, false},
    [LOWER_IMUL] = {MIDGARD_IMUL, false},
    [LOWER_UMUL_HIGH] = {MIDGARD_IMUL, false},
    [LOWER_IMUL_HIGH] = {MIDGARD_IMUL, false},
    [LOWER_IMIN] = {MIDGARD_IMIN, false},
    [LOWER_IMAX] = {MIDGARD_IMAX, false},
    [LOWER_UMIN] = {MIDGARD_UMIN, false},
    [LOWER_UMAX] = {MIDGARD_UMAX, false},
    [LOWER_IABS] = {MIDGARD_IABSDIFF, false},
    [LOWER_ISHL] = {MIDGARD_ISHL, false},
    [LOWER_ISHR] = {MIDGARD_IASR, false},
    [LOWER_USHR] = {MIDGARD_ILSR, false},
    [LOWER_IAND] = {MIDGARD_IAND, false},
    [LOWER_IOR] = {MIDGARD_IOR, false},
    [LOWER_IXOR] = {MIDGARD_IXOR, false},
    [LOWER_INOT] = {MIDGARD_IMOV, false},
    [LOWER_CLZ] = {MIDGARD_ICLZ, false},
    [LOWER_BIT_COUNT] = {MIDGARD_IPOPCNT, false},
    [LOWER_FEQ] = {MIDGARD_FEQ, false},
    [LOWER_FNE] = {MIDGARD_FNE, false},
    [LOWER_FLT] = {MIDGARD_FLT, false},
    [LOWER_FGE] = {MIDGARD_FLE, true},
    [LOWER_IEQ] = {MIDGARD_IEQ, false},
    [LOWER_INE] = {MIDGARD_INE, false},
    [LOWER_ILT] = {MIDGARD_ILT, false},
    [LOWER_IGE] = {MIDGARD_ILE, true},
    [LOWER_ULT] = {MIDGARD_ULT, false},
    [LOWER_UGE] = {MIDGARD_ULE, true},
    [LOWER_F2I] = {MIDGARD_F2I + MIDGARD_TO_ZERO, false},
    [LOWER_F2U] = {MIDGARD_F2U + MIDGARD_TO_ZERO, false},
    [LOWER_I2F] = {MIDGARD_I2F, false},
    [LOWER_U2F] = {MIDGARD_U2F, false},
    [LOWER_FSAT] = {MIDGARD_FMOV, false},
    [LOWER_F2F] = {MIDGARD_FMOV, false},
};

static mir_operation operation_for(const selector *s, const lower_inst *inst)
{
    mir_operation operation = {.op = direct[inst->op].op, .half = inst->bits == 16};
    if (operation.half && !s->has_half_type && inst->op != LOWER_F2F)
        operation.flags |= MIR_RELAXED;
    if (lower_is(inst, LOWER_READS_FLOAT) && inst->bits == 1 &&
        !(inst->flags & (LOWER_EXACT | LOWER_KEEPS_NAN)) &&
        ir_float_mode_of(s->shader->m, inst->src[0].def->bits)->allows & IR_ALLOW_NNAN)
        operation.flags |= MIR_NO_NAN;
    return operation;
}

static mir_value shift_count(selector *s, mir_value count)
{
    bool in_range = true;
    for (unsigned i = 0; i < count.count; i++)
        in_range &=
            !count.lane[i].kind || (count.lane[i].kind == MIR_CONSTANT && count.lane[i].id < 16);
    if (!count.half || in_range)
        return count;
    return mir_binary_op(&s->b, MIDGARD_IAND, count, mir_splat(15, count.count));
}

static mir_value select_lanewise(selector *s, const lower_inst *inst)
{
    mir_value src[3] = {0};
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        src[i] = midgard_operand(s, inst->src[i]);
        mir_for_lane(unread, ~inst->read_mask & 0xfu)
            src[i].lane[unread] = (mir_lane){0};
    }
    mir_operation operation = operation_for(s, inst);
    switch (inst->op) {
    case LOWER_FNEG: return mir_negate(src[0]);
    case LOWER_FABS: return mir_absolute(src[0]);
    case LOWER_SELECT: return mir_select(&s->b, src[0], src[1], src[2]);
    case LOWER_I2I:
    case LOWER_U2U: return midgard_resize_int(s, src[0], operation.half, inst->op == LOWER_I2I);
    case LOWER_F2F:
        if (!operation.half || inst->flags & LOWER_RELAXED)
            return mir_resize(src[0], operation.half);
        operation.op = inst->flags & LOWER_ROUND_ZERO ? MIDGARD_FMOV_RTZ : MIDGARD_FMOV;
        break;
    case LOWER_FFLOOR:
    case LOWER_FCEIL:
    case LOWER_FTRUNC:
    case LOWER_FROUND_EVEN:
        /* A source that kept its precision gives a result that does: x - floor(x) stays below 1. */
        if (operation.half && !mir_is_settled(s->b.program, src[0]))
            return mir_resize(mir_unary(&s->b, operation.op, src[0]), true);
        break;
    case LOWER_FSAT: operation.outmod = MIDGARD_CLAMP_UNIT; break;
    case LOWER_FMAX:
        if (mir_is_splat(src[1], 0) && !(inst->flags & LOWER_EXACT)) {
            operation.op = MIDGARD_FMOV;
            operation.outmod = MIDGARD_CLAMP_POSITIVE;
            src[1].count = 0;
        }
        break;
    case LOWER_INOT: operation.flags |= MIR_INVERT; break;
    case LOWER_IABS: src[1] = mir_splat(0, inst->lanes); break;
    case LOWER_UMUL_HIGH: operation.flags |= MIR_HIGH; break;
    case LOWER_IMUL_HIGH: operation.flags |= MIR_HIGH | MIR_SIGNED; break;
    case LOWER_ISHL:
    case LOWER_ISHR:
    case LOWER_USHR: src[1] = shift_count(s, src[1]); break;
    default: break;
    }
    if (!operation.op)
        midgard_refuse(s, lower_ops[inst->op].name);
    bool swaps = direct[inst->op].swaps;
    return mir_build(&s->b, operation, src[swaps], src[!swaps], src[2]);
}

static mir_value select_any_or_all(selector *s, const lower_inst *inst)
{
    mir_value bools = midgard_operand(s, inst->src[0]);
    while (bools.count < 4)
        bools.lane[bools.count++] = bools.lane[0];
    unsigned op = MIDGARD_INE + (inst->op == LOWER_ANY ? MIDGARD_ANY : MIDGARD_ALL);
    return mir_binary_op(&s->b, op, bools, mir_splat(0, 4));
}

static void append_branch(selector *s, mir_kind kind, mir_value condition)
{
    static const mir_access ends_pixel = {.touches = MIR_BUFFERS | MIR_QUAD, .writes = true};
    mir_inst branch = {.kind = kind, .flags = MIR_EFFECT};
    if (condition.count)
        branch.src[MIR_SRC_CONDITION] = mir_source(&s->b, condition, false);
    branch.access = kind == MIR_DISCARD ? &ends_pixel : NULL;
    mir_append(&s->b, mir_inst_copy(s->b.program, &branch));
}

static void select_discard(selector *s, const lower_inst *inst)
{
    mir_value condition = midgard_operand(s, inst->src[0]);
    if (inst->op == LOWER_DISCARD || !s->demoted) {
        append_branch(s, MIR_DISCARD, condition);
        return;
    }
    mir_src now = mir_source(&s->b, condition.count ? condition : mir_splat(UINT32_MAX, 1), false);
    mir_inst note = {
        .op = MIDGARD_IOR, .dest = s->demoted, .mask = 1, .src = {mir_src_of(s->demoted, 1), now}};
    mir_append(&s->b, mir_inst_copy(s->b.program, &note));
}

static mir_value select_inst(selector *s, const lower_inst *inst)
{
    mir_value result = {.count = inst->lanes, .half = inst->bits == 16};
    switch (inst->op) {
    case LOWER_VEC:
        for (unsigned i = 0; i < inst->lanes; i++)
            result.lane[i] = midgard_operand(s, inst->src[i]).lane[0];
        return result;
    case LOWER_FDOT:
        return mir_dot(&s->b, operation_for(s, inst), midgard_operand(s, inst->src[0]),
                       midgard_operand(s, inst->src[1]));
    case LOWER_ANY:
    case LOWER_ALL: return select_any_or_all(s, inst);
    case LOWER_DDX:
    case LOWER_DDY: return midgard_select_derivative(s, inst);
    case LOWER_INPUT:
    case LOWER_BUILTIN: return midgard_select_input(s, inst);
    case LOWER_OUTPUT: midgard_select_output(s, inst); return result;
    case LOWER_BARRIER: midgard_select_barrier(s, inst); return result;
    case LOWER_DISCARD:
    case LOWER_DEMOTE: select_discard(s, inst); return result;
    default: break;
    }
    if (lower_is(inst, LOWER_MEMORY))
        return midgard_select_memory(s, inst);
    return lower_is(inst, LOWER_TEXTURE) ? midgard_select_texture(s, inst)
                                         : select_lanewise(s, inst);
}

static bool needs_demoted_pixels(const lower_shader *shader)
{
    bool has_demoted = false, loop_needs_quad = false;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        loop_needs_quad &= block->loop != NULL;
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            bool demotes = inst->op == LOWER_DEMOTE, needs_quad = lower_needs_quad(inst);
            if ((has_demoted && needs_quad) || (demotes && loop_needs_quad))
                return true;
            has_demoted |= demotes;
            loop_needs_quad |= needs_quad && block->loop;
        }
    }
    return false;
}

/* A discard ends the pixel. So if its quad may still need it, demoting only sets a flag, and the
 * discard comes last. */
static void prepare_demotion(selector *s)
{
    if (!needs_demoted_pixels(s->shader))
        return;
    s->demoted = mir_reg_new(s->b.program, MIR_WORK, false);
    mir_reg_at(s->b.program, s->demoted)->is_phi = true;
    mir_copy_to(&s->b, s->demoted, mir_splat(0, 1));
}

/* The hardware lets helper pixels write (midgard_compile.c), so they branch around the run of
 * writes from `insts` on, which ends with the first whose result is used. Returns its length. */
static uint32_t select_pixel_writes(selector *s, lower_inst *const *insts, uint32_t available)
{
    mir_program *program = s->b.program;
    uint32_t count = 1, result = 0;
    while (count < available && !insts[count - 1]->read_mask && lower_writes_memory(insts[count]))
        count++;
    const lower_inst *last = insts[count - 1];
    if (last->read_mask) {
        result = mir_reg_new(program, MIR_WORK, false);
        mir_reg_at(program, result)->is_phi = true;
        mir_copy_to(&s->b, result, mir_splat(0, 1));
    }
    mir_value coverage = midgard_coverage(s);
    if (s->demoted)
        coverage =
            mir_binary_op(&s->b, MIDGARD_IANDNOT, coverage, mir_value_of(program, s->demoted, 1));
    append_branch(s, MIR_BRANCH, mir_binary_op(&s->b, MIDGARD_INE, coverage, mir_splat(0, 1)));
    mir_block *test = s->b.block;
    mir_begin_block(&s->b);
    for (uint32_t i = 0; i < count; i++) {
        s->b.loc = insts[i]->loc;
        s->values[insts[i]->index] = select_inst(s, insts[i]);
    }
    if (result)
        mir_copy_to(&s->b, result, s->values[last->index]);
    mir_begin_block(&s->b);
    test->succ[1] = s->b.block;
    if (result)
        s->values[last->index] = midgard_read_phi(s, result, 1);
    return count;
}

static void select_block(selector *s, const lower_block *block)
{
    IR_FOR_EACH(lower_inst, phi, block->phis)
        s->values[phi->index] = midgard_read_phi(s, phi->mark, phi->lanes);
    for (uint32_t i = 0; i < block->insts.count;) {
        const lower_inst *inst = block->insts.data[i];
        s->b.loc = inst->loc;
        if (lower_is(inst, LOWER_CONVERGENT) && inst->flags & LOWER_FINE)
            midgard_refuse(s, "fine derivatives");
        if (s->shader->stage == LOWER_FRAGMENT && lower_writes_memory(inst)) {
            i += select_pixel_writes(s, block->insts.data + i, block->insts.count - i);
        } else {
            s->values[inst->index] = select_inst(s, inst);
            i++;
        }
    }
    midgard_copy_to_phis(s, block);
    if (block->succ[1])
        append_branch(s, MIR_BRANCH, midgard_operand(s, block->condition));
}

/* From pan_screen.c. */
static void check_memory(const selector *s)
{
    if (s->shader->shared_size > MIDGARD_SHARED_SIZE)
        midgard_refuse(s, "more than 32 KiB of workgroup memory");
    if (s->shader->stage == LOWER_VERTEX && s->shader->writes_memory)
        midgard_refuse(s, "stores and atomics in vertex shaders");
}

static void describe(const lower_shader *shader, midgard_manifest *manifest)
{
    manifest->stage = shader->stage;
    manifest->constants.data = shader->constants.data;
    manifest->constants.count = shader->constants.count;
    manifest->scratch_bytes = (shader->scratch_size + 15) & ~15u;
    manifest->shared_bytes = shader->shared_size;
    for (unsigned i = 0; i < 3; i++)
        UTIL_PUSH(shader->m->arena, manifest->workgroup_size, shader->workgroup_size[i]);
    manifest->discards = shader->discards;
    manifest->writes_memory = shader->writes_memory;
    manifest->needs_helpers = shader->needs_quads;
    manifest->early_fragment_tests = shader->early_fragment_tests;
    manifest->per_sample = shader->per_sample;
}

/* Whether control only flows into it from the block before, so that the two can be one. */
static bool continues(const lower_block *block)
{
    const lower_block *pred = block->preds.count == 1 ? block->preds.data[0] : NULL;
    return pred && pred->index + 1 == block->index && !pred->succ[1];
}

static void select_blocks(selector *s)
{
    mir_program *program = s->b.program;
    const lower_shader *shader = s->shader;
    mir_block **first = UTIL_NEW_RAW(program->arena, mir_block *, shader->blocks.count);
    mir_block **last = UTIL_NEW_RAW(program->arena, mir_block *, shader->blocks.count);
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        if (block->index && !continues(block))
            s->b.block = mir_block_new(program, block->index, block->loop_depth);
        program->loops += block->loop_end != NULL;
        first[block->index] = s->b.block;
        select_block(s, block);
        last[block->index] = s->b.block;
    }
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        for (unsigned i = 0; i < 2 && block->succ[i] && !continues(block->succ[i]); i++)
            last[block->index]->succ[i] = first[block->succ[i]->index];
    }
}

mir_program *midgard_select(opt_context *opt, const lower_shader *shader)
{
    util_arena *arena = shader->m->arena;
    mir_program *program = mir_program_new(arena);
    selector *s = UTIL_NEW(arena, selector, 1);
    program->opt = opt;
    s->b.program = program;
    s->shader = shader;
    s->manifest = &program->manifest;
    s->values = UTIL_NEW_RAW(arena, mir_value, shader->num_values);
    s->has_half_type = ir_has_capability(shader->m, SPV_Capability_Float16);
    s->bound = lower_find_bound(shader, arena);
    program->bound_bytes = s->bound_bytes;
    check_memory(s);
    describe(shader, s->manifest);
    midgard_assign_slots(s);

    midgard_prepare_phis(s);
    s->b.block = mir_block_new(program, 0, 0);
    prepare_demotion(s);
    select_blocks(s);
    if (s->demoted)
        append_branch(s, MIR_DISCARD, mir_value_of(program, s->demoted, 1));
    midgard_store_outputs(s);
    return program;
}
