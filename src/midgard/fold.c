/* Getting rid of moves while lanes are written once: a reader takes a move's source in its place,
 * and a move that modifies, or that feeds another pipe, is done by what it moves. */
#include "midgard/machine.h"

static bool is_ordinary(const mir_program *program, const mir_src *src)
{
    const mir_reg *reg = mir_reg_at(program, src->reg);
    return src->kind != MIR_REG || (reg->file == MIR_WORK && !reg->is_phi);
}

static bool is_half(const mir_program *program, const mir_src *src)
{
    return src->kind == MIR_REG && mir_reg_at(program, src->reg)->half;
}

static bool can_look_through(const mir_program *program, const mir_inst *move, bool reads_float)
{
    if (!move || move->kind != MIR_ALU || !is_ordinary(program, &move->src[1]))
        return false;
    bool narrows = mir_reg_at(program, move->dest)->half && !is_half(program, &move->src[1]);
    return mir_is_plain_move(program, move) ||
           (reads_float && move->op == MIDGARD_FMOV && !move->outmod && !narrows);
}

static void propagate(const mir_ssa *ssa, mir_src *src, bool reads_float)
{
    mir_src through = {.read = src->read};
    mir_for_lane(i, src->read) {
        const mir_inst *move = ssa->def[4 * src->reg + src->lane[i]];
        if (!can_look_through(ssa->program, move, reads_float))
            return;
        const mir_src *from = &move->src[1];
        unsigned mod = move->op == MIDGARD_FMOV ? from->mod : 0;
        if (through.kind &&
            (through.kind != from->kind || through.reg != from->reg || through.mod != mod))
            return;
        through.kind = from->kind;
        through.reg = from->reg;
        through.mod = mod;
        through.lane[i] = from->lane[src->lane[i]];
    }
    if (!opt_permit(ssa->program->opt, OPT_COPIES))
        return;
    through.mod = reads_float && src->mod & MIDGARD_ABS ? src->mod : src->mod ^ through.mod;
    *src = through;
}

void mir_propagate_copies(mir_program *program)
{
    mir_ssa ssa = mir_remove_dead(program);
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            for (unsigned s = 0; s < MIR_SRCS; s++) {
                mir_src *src = &inst->src[s];
                bool is_extra = inst->kind == MIR_WRITEOUT && s == MIR_SRC_EXTRA;
                if (src->kind == MIR_REG && is_ordinary(program, src) && !is_extra)
                    propagate(&ssa, src, s < 2 && !midgard_alu_is(inst->op, MIDGARD_READS_INT));
            }
        }
    }
}

/* Makes `move` compute what its source holds. The producer dies unless others need it. */
static void take_over(mir_inst *move, const mir_inst *producer)
{
    mir_inst inst = *producer;
    mir_shuffle(&inst, move->mask, move->src[1].lane);
    inst.dest = move->dest;
    inst.block = move->block;
    *move = inst;
}

static bool can_compute_for(const mir_ssa *ssa, const mir_inst *move, const mir_inst *producer)
{
    const mir_src *src = &move->src[1];
    if (producer->kind != MIR_ALU || producer->block != move->block || !mir_is_only_use(ssa, src) ||
        !is_ordinary(ssa->program, &producer->src[1]))
        return false;
    bool one_lane = midgard_alu_ops[producer->op].reduces || midgard_is_look_up(producer->op) ||
                    producer->flags & MIR_HIGH;
    if (one_lane && mir_count(src->read) > 1)
        return false;
    return !midgard_alu_is(producer->op, MIDGARD_SELECTS) || mir_lanes_read(src) == producer->mask;
}

/* Whether the producer can give the float that the move would, at the move's width. */
static bool can_convert_for(const mir_program *program, const mir_inst *move,
                            const mir_inst *producer)
{
    bool to_half = mir_reg_at(program, move->dest)->half,
         from_half = is_half(program, &move->src[1]);
    unsigned mod = move->src[1].mod;
    if (midgard_alu_is(producer->op, MIDGARD_WRITES_INT) || producer->op == MIDGARD_FMOV_RTZ)
        return false;
    if (mod && (mod != MIDGARD_NEG || producer->op != MIDGARD_FMUL || producer->outmod))
        return false;
    return to_half || !from_half || producer->flags & MIR_RELAXED;
}

static void fold_float_move(const mir_ssa *ssa, mir_inst *move, const mir_inst *producer)
{
    if (!can_compute_for(ssa, move, producer) || !can_convert_for(ssa->program, move, producer) ||
        !opt_permit(ssa->program->opt, OPT_FUSE))
        return;
    mir_inst old = *move;
    take_over(move, producer);
    move->src[0].mod ^= old.src[1].mod;
    move->outmod = old.outmod && move->outmod && old.outmod != move->outmod
                       ? MIDGARD_CLAMP_UNIT
                       : old.outmod | move->outmod;
    if (!(old.flags & MIR_RELAXED))
        move->flags &= ~MIR_RELAXED;
}

static void fold_argument(const mir_ssa *ssa, mir_inst *move, const mir_inst *producer)
{
    bool reloads = producer->flags & MIR_REPEATABLE && mir_is_only_use(ssa, &move->src[1]);
    if ((reloads || can_compute_for(ssa, move, producer)) &&
        opt_permit(ssa->program->opt, OPT_FUSE))
        take_over(move, producer);
}

/* The writeout bundle has VMUL to spare. Beside a second colour, four registers leave room for only
 * one source. */
static void fold_colour(const mir_ssa *ssa, mir_inst *writeout, const mir_inst *producer)
{
    if (mir_has_second_colour(writeout) && producer->src[0].kind)
        return;
    if (!can_compute_for(ssa, writeout, producer) || !mir_is_lanewise(producer) ||
        producer->flags & MIR_HIGH || !(midgard_alu_ops[producer->op].units & MIDGARD_ON_VMUL) ||
        mir_is_plain_move(ssa->program, producer) ||
        (writeout->op == MIDGARD_FMOV && !can_convert_for(ssa->program, writeout, producer)) ||
        !opt_permit(ssa->program->opt, OPT_FUSE))
        return;
    mir_inst old = *writeout;
    take_over(writeout, producer);
    writeout->kind = MIR_WRITEOUT;
    writeout->flags = old.flags;
    writeout->target = old.target;
    writeout->src[0].mod ^= old.src[1].mod;
    writeout->src[MIR_SRC_EXTRA] = old.src[MIR_SRC_EXTRA];
}

/* any(a < b) is one instruction, and so is all(a < b). */
static void fold_reduction(const mir_ssa *ssa, mir_inst *inst)
{
    const mir_inst *compare = mir_producer(ssa, &inst->src[0]);
    if (!compare || compare->kind != MIR_ALU || !mir_is_only_use(ssa, &inst->src[0]) ||
        compare->block != inst->block)
        return;
    if (!midgard_alu_is(compare->op, MIDGARD_COMPARES) || !mir_is_lanewise(compare) ||
        !opt_permit(ssa->program->opt, OPT_FUSE))
        return;
    mir_src bools = inst->src[0];
    inst->op = compare->op + (inst->op - MIDGARD_INE);
    inst->flags = compare->flags;
    for (unsigned s = 0; s < 2; s++)
        inst->src[s] = mir_compose(&bools, &compare->src[s]);
}

static bool is_reduction(const mir_inst *inst)
{
    return inst->kind == MIR_ALU &&
           (inst->op == MIDGARD_INE + MIDGARD_ANY || inst->op == MIDGARD_INE + MIDGARD_ALL);
}

void mir_fold_reductions(mir_program *program)
{
    if (!mir_has_any(program, is_reduction))
        return;
    mir_ssa ssa = mir_remove_dead(program);
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            if (is_reduction(inst))
                fold_reduction(&ssa, inst);
        }
    }
}

void mir_fold_moves(mir_program *program)
{
    mir_ssa ssa = mir_remove_dead(program);
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            bool is_move = (inst->kind == MIR_ALU || inst->kind == MIR_WRITEOUT) &&
                           (inst->op == MIDGARD_IMOV || inst->op == MIDGARD_FMOV);
            const mir_inst *producer = is_move ? mir_producer(&ssa, &inst->src[1]) : NULL;
            if (!producer || !is_ordinary(program, &inst->src[1]))
                continue;
            if (inst->kind == MIR_WRITEOUT)
                fold_colour(&ssa, inst, producer);
            else if (inst->op == MIDGARD_FMOV)
                fold_float_move(&ssa, inst, producer);
            else if (!mir_is_head(program, inst) && mir_is_plain_move(program, inst))
                fold_argument(&ssa, inst, producer);
        }
    }
}
