/* Conditions and constants, as bundles need them (midgard_schedule.c).
 *
 * A condition is written to r31 in the bundle that uses it: by SADD for a select of whole vectors,
 * by VMUL for one of single lanes, and by SMUL for a branch. So each use gets its own writer, which
 * is the comparison itself where that is no dearer than a move. The constants of the pair have to
 * fit in a bundle's four words. */
#include "midgard/machine.h"

static bool has_immediate(const mir_inst *inst)
{
    uint16_t immediate;
    return mir_immediate(inst, &immediate);
}

/* Only the second source can be an immediate, and a move's may be an integer or a float. */
static void prefer_immediate(const mir_program *program, mir_inst *inst)
{
    mir_inst other = *inst;
    if (inst->op == MIDGARD_IMOV && inst->src[1].kind == MIR_CONSTANT) {
        uint32_t magnitude = inst->src[1].lane[mir_first(inst->src[1].read)] & INT32_MAX;
        if (has_immediate(inst) || mir_reg_at(program, inst->dest)->half || magnitude > 0x7f800000)
            return;
        other.op = MIDGARD_FMOV;
        other.src[1].mod = 0;
    } else if (inst->src[0].kind == MIR_CONSTANT && !has_immediate(inst)) {
        other.src[0] = inst->src[1];
        other.src[1] = inst->src[0];
        bool orders_floats = inst->op == MIDGARD_FLT || inst->op == MIDGARD_FLE;
        if (!orders_floats && !midgard_alu_is(inst->op, MIDGARD_COMMUTES))
            return;
        /* c < x is -x < -c. */
        for (unsigned i = 0; i < 4 && orders_floats; i++)
            other.src[1].lane[i] ^= 1u << 31;
        other.src[0].mod ^= orders_floats ? MIDGARD_NEG : 0;
    }
    if (has_immediate(&other))
        *inst = other;
}

/* Modifiers do not apply to an immediate. */
static void apply_modifiers(const mir_inst *inst, mir_src *src)
{
    if (src->kind != MIR_CONSTANT || midgard_alu_is(inst->op, MIDGARD_READS_INT))
        return;
    for (unsigned i = 0; i < 4; i++) {
        src->lane[i] &= src->mod & MIDGARD_ABS ? INT32_MAX : UINT32_MAX;
        src->lane[i] ^= src->mod & MIDGARD_NEG ? 1u << 31 : 0;
    }
    src->mod = 0;
}

static void move_to_register(mir_program *program, mir_list *out, mir_src *src)
{
    uint32_t reg = mir_reg_new(program, MIR_WORK, false);
    mir_inst *move = mir_move(program, reg, *src);
    UTIL_PUSH(program->arena, *out, move);
    unsigned mod = src->mod;
    *src = mir_src_of(reg, src->read);
    src->mod = mod;
}

static bool can_repeat(const mir_ssa *ssa, const mir_inst *producer, const mir_inst *user,
                       unsigned unit)
{
    if (!producer || !mir_is_lanewise(producer) || !(midgard_alu_ops[producer->op].units & unit) ||
        midgard_alu_is(producer->op, MIDGARD_MOVES | MIDGARD_SELECTS) || producer->flags & MIR_HIGH)
        return false;
    unsigned registers = (producer->src[0].kind == MIR_REG) + (producer->src[1].kind == MIR_REG);
    mir_constants constants = {0};
    if ((producer->block != user->block && registers > 1) ||
        !mir_add_constants(&constants, producer))
        return false;
    bool compares = midgard_alu_is(producer->op, MIDGARD_COMPARES);
    return mir_is_only_use(ssa, &user->src[MIR_SRC_CONDITION]) || (!constants.count && compares);
}

static unsigned count_words(const mir_inst *a, const mir_inst *b)
{
    mir_constants constants = {0};
    return mir_add_constants(&constants, a) && mir_add_constants(&constants, b) ? constants.count
                                                                                : 5;
}

/* The opposite condition exchanges the sides of a select and of an ordering, which may put a
 * constant where it can be an immediate. */
static void choose_sense(mir_inst *user, mir_inst *writer)
{
    mir_inst swapped = *user, opposite = *writer;
    swapped.src[0] = user->src[1];
    swapped.src[1] = user->src[0];
    swapped.flags ^= user->kind == MIR_ALU ? 0 : MIR_INVERT;
    opposite.flags &= ~MIR_NO_NAN;
    if (mir_invert_result(&opposite) &&
        count_words(&swapped, &opposite) < count_words(user, writer)) {
        *user = swapped;
        *writer = opposite;
    }
}

static mir_inst *write_condition(const mir_ssa *ssa, mir_inst *user)
{
    mir_program *program = ssa->program;
    mir_src *condition = &user->src[MIR_SRC_CONDITION], wanted = *condition;
    bool is_scalar = true;
    mir_for_lane(i, wanted.read)
        is_scalar &= wanted.lane[i] == wanted.lane[mir_first(wanted.read)];
    if (is_scalar) {
        wanted.lane[0] = wanted.lane[mir_first(wanted.read)];
        wanted.read = 1;
    }
    unsigned unit = user->kind != MIR_ALU ? MIDGARD_ON_SMUL
                    : is_scalar           ? MIDGARD_ON_SADD
                                          : MIDGARD_ON_VMUL;
    uint32_t reg = mir_reg_new(program, MIR_CONDITION, false);
    mir_inst *writer = mir_move(program, reg, wanted);
    writer->loc = user->loc;

    const mir_inst *producer = mir_producer(ssa, condition);
    if (can_repeat(ssa, producer, user, unit)) {
        mir_inst repeated = *producer;
        mir_shuffle(&repeated, wanted.read, wanted.lane);
        repeated.dest = reg;
        if (count_words(user, &repeated) <= 4)
            *writer = repeated;
    }
    *condition = mir_src_of(reg, condition->read);
    if (is_scalar)
        memset(condition->lane, 0, sizeof condition->lane);
    else
        user->op = user->op == MIDGARD_ICSEL ? MIDGARD_ICSEL_V : MIDGARD_FCSEL_V;
    choose_sense(user, writer);
    return writer;
}

/* Appends to `before` what has to precede the instruction's cluster. */
static void make_constants_fit(mir_program *program, mir_list *before, mir_inst *inst)
{
    apply_modifiers(inst, &inst->src[0]);
    apply_modifiers(inst, &inst->src[1]);
    prefer_immediate(program, inst);
    mir_constants constants = {0};
    if (!mir_add_constants(&constants, inst))
        move_to_register(program, before, &inst->src[0]);
    /* The writer of a constant condition needs words of its own. */
    for (unsigned s = 0; s < 2 && inst->src[MIR_SRC_CONDITION].kind == MIR_CONSTANT; s++) {
        if (inst->src[s].kind == MIR_CONSTANT)
            move_to_register(program, before, &inst->src[s]);
    }
}

static void legalize_block(const mir_ssa *ssa, mir_block *block)
{
    mir_program *program = ssa->program;
    mir_list out = {0}, cluster = {0};
    mir_for_inst(inst, block) {
        const mir_src *condition = &inst->src[MIR_SRC_CONDITION];
        if (inst->kind == MIR_ALU || inst->kind == MIR_WRITEOUT)
            make_constants_fit(program, &out, inst);
        bool takes_condition =
            inst->kind == MIR_ALU || inst->kind == MIR_BRANCH || inst->kind == MIR_DISCARD;
        if (takes_condition && condition->kind) {
            mir_inst *writer = write_condition(ssa, inst);
            UTIL_PUSH(program->arena, cluster, writer);
        }
        UTIL_PUSH(program->arena, cluster, inst);
        if (mir_is_head(program, inst))
            mir_list_drain(program, &out, &cluster);
    }
    block->insts = out;
}

void mir_legalize(mir_program *program)
{
    mir_ssa ssa = mir_remove_dead(program);
    mir_for_block(block, program)
        legalize_block(&ssa, block);
    mir_remove_dead(program);
}
