/* fuse-invert: Midgard has no `not`, but it has the inverted forms of its bitwise operations.
 *
 * A `not` arrives as a move whose result is marked inverted. First its readers take the uninverted
 * value, where they have a form for that. If it is still needed and nothing else reads the value,
 * the mark moves to the instruction that produces the value, which becomes its own opposite. What
 * is left becomes `inor` with zero. Booleans are 0 or all ones, so logical operations fuse too. */
#include "midgard/machine.h"

/* A bitwise operation as a truth table: bit 2a + b is its result for the bits a and b. */
static const uint8_t by_table[16] = {
    [0x8] = MIDGARD_IAND, [0xe] = MIDGARD_IOR,   [0x6] = MIDGARD_IXOR,    [0x7] = MIDGARD_INAND,
    [0x1] = MIDGARD_INOR, [0x9] = MIDGARD_INXOR, [0x4] = MIDGARD_IANDNOT, [0xd] = MIDGARD_IORNOT};

/* 0 if the instruction is no bitwise operation. */
static unsigned truth_table(const mir_inst *inst)
{
    for (unsigned table = 1; table < 16 && inst->kind == MIR_ALU; table++) {
        if (by_table[table] == inst->op)
            return table;
    }
    return 0;
}

static void swap_sources(mir_inst *inst)
{
    mir_src first = inst->src[0];
    inst->src[0] = inst->src[1];
    inst->src[1] = first;
}

/* The hardware inverts only the second source, so two of the tables need the sources swapped. */
static void set_truth_table(mir_inst *inst, unsigned table)
{
    if (!by_table[table]) {
        table = (table & 0x9) | (table & 0x2) << 1 | (table & 0x4) >> 1;
        swap_sources(inst);
    }
    inst->op = by_table[table];
}

static unsigned with_source_inverted(unsigned table, unsigned source)
{
    return source ? (table & 0x5) << 1 | (table & 0xa) >> 1 : (table & 0x3) << 2 | table >> 2;
}

/* The opposite of a < b is b <= a, but not if either may be NaN. That of "any" is "all". */
static bool invert_comparison(mir_inst *inst)
{
    bool may_be_nan = !midgard_alu_is(inst->op, MIDGARD_READS_INT) && !(inst->flags & MIR_NO_NAN);
    bool is_ordering = inst->op % 8 >= 2;
    if (!midgard_alu_is(inst->op, MIDGARD_COMPARES) || (is_ordering && may_be_nan))
        return false;
    inst->op ^= 1 | (midgard_alu_ops[inst->op].reduces ? MIDGARD_ALL | MIDGARD_ANY : 0);
    if (is_ordering)
        swap_sources(inst);
    return true;
}

bool mir_invert_result(mir_inst *inst)
{
    unsigned table = truth_table(inst);
    if (table)
        set_truth_table(inst, table ^ 0xf);
    return table || (inst->kind == MIR_ALU && invert_comparison(inst));
}

static bool is_not(const mir_inst *inst)
{
    return inst && inst->kind == MIR_ALU && inst->op == MIDGARD_IMOV && inst->flags & MIR_INVERT;
}

/* Makes the source read what the `not` that feeds it reads, if there is one. */
static bool skip_not(const mir_ssa *ssa, const mir_inst *inst, mir_src *src)
{
    const mir_inst *producer = mir_producer(ssa, src);
    /* Widening does not commute with inverting. */
    if (!is_not(producer) ||
        (mir_reg_at(ssa->program, src->reg)->half && !mir_reg_at(ssa->program, inst->dest)->half) ||
        !opt_permit(ssa->program->opt, OPT_FUSE_INVERT))
        return false;
    *src = mir_compose(src, &producer->src[1]);
    return true;
}

static void fuse_into_reader(const mir_ssa *ssa, mir_inst *inst)
{
    bool is_select = inst->kind == MIR_ALU && midgard_alu_is(inst->op, MIDGARD_SELECTS);
    unsigned table = truth_table(inst);
    if (table) {
        for (unsigned s = 0; s < 2; s++)
            table = skip_not(ssa, inst, &inst->src[s]) ? with_source_inverted(table, s) : table;
        set_truth_table(inst, table);
    } else if (is_not(inst)) {
        inst->flags ^= skip_not(ssa, inst, &inst->src[1]) ? MIR_INVERT : 0;
    } else if (is_select || inst->kind == MIR_BRANCH || inst->kind == MIR_DISCARD) {
        if (!skip_not(ssa, inst, &inst->src[MIR_SRC_CONDITION]))
            return;
        if (is_select)
            swap_sources(inst);
        else
            inst->flags ^= MIR_INVERT;
    }
}

/* The `not` becomes the opposite of its producer, which keeps only the lanes that others read. */
static bool fuse_with_producer(const mir_ssa *ssa, mir_inst *inst)
{
    const mir_src *src = &inst->src[1];
    const mir_inst *producer = mir_producer(ssa, src);
    if (!producer || !mir_is_only_use(ssa, src) ||
        (!mir_is_lanewise(producer) && mir_count(inst->mask) > 1))
        return false;
    mir_inst opposite = *producer;
    if (!mir_invert_result(&opposite) || !opt_permit(ssa->program->opt, OPT_FUSE_INVERT))
        return false;
    mir_shuffle(&opposite, inst->mask, src->lane);
    opposite.dest = inst->dest;
    opposite.block = inst->block;
    *inst = opposite;
    return true;
}

void mir_fuse_invert(mir_program *program)
{
    if (!mir_has_any(program, is_not))
        return;
    mir_ssa ssa = mir_remove_dead(program);
    mir_for_block(block, program) {
        mir_for_inst(inst, block)
            fuse_into_reader(&ssa, inst);
    }
    ssa = mir_remove_dead(program);
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            if (!is_not(inst) || fuse_with_producer(&ssa, inst))
                continue;
            inst->op = MIDGARD_INOR;
            inst->flags &= ~MIR_INVERT;
            inst->src[0] = inst->src[1];
            inst->src[1] = (mir_src){.kind = MIR_CONSTANT, .read = inst->mask};
        }
    }
}
