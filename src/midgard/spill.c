/* Keeping registers in the thread's own memory, 4, 8 or 16 bytes each.
 *
 * Each write is followed by a store, and a read is preceded by a load, unless one just before it
 * serves. A register that one load fills is not stored at all: that load is repeated. The
 * short-lived registers that this makes can be spilled once more, and then nothing is shared. */
#include "midgard/machine.h"

enum {
    REUSE_DISTANCE = 10, /* in instructions */
    ROW = 16,
    OFFSET_REACH = 1 << 17
};

typedef struct spilled {
    uint32_t writers;
    uint8_t lanes;
    const mir_inst *load; /* that can be repeated */
    const mir_access *slot;
    /* The load whose result is at hand. */
    mir_inst *fill, *narrowing;
    uint32_t block, last_use;
} spilled;

typedef struct spiller {
    mir_program *program;
    const bool *to_spill;
    spilled *regs;
    const mir_block *block;
    mir_list out, cluster;
    uint32_t next_slot[3]; /* of each size */
} spiller;

static uint32_t temporary(const spiller *s, bool half, bool is_last_resort)
{
    uint32_t reg = mir_reg_new(s->program, MIR_WORK, half);
    mir_reg_at(s->program, reg)->from_spill = true;
    mir_reg_at(s->program, reg)->never_spill = is_last_resort;
    return reg;
}

/* Slots of one size share a row of 16 bytes. */
static uint32_t take_room(spiller *s, uint32_t size)
{
    uint32_t *next = &s->next_slot[size / 8];
    if (*next % ROW == 0) {
        *next = s->program->manifest.scratch_bytes;
        s->program->manifest.scratch_bytes += ROW;
    }
    if (*next >= MIDGARD_SCRATCH_SIZE)
        util_fail(s->program->arena->trap, HONE_ERROR_UNSUPPORTED,
                  "t860 does not support more than 512 KiB of local variables and spills");
    *next += size;
    return *next - size;
}

static void append(spiller *s, mir_inst *inst)
{
    UTIL_PUSH(s->program->arena, s->out, inst);
}

/* Appends the index, if the offset needs one. The caller appends the transfer next. */
static mir_inst *transfer(spiller *s, uint32_t reg, bool stores)
{
    util_arena *arena = s->program->arena;
    spilled *state = &s->regs[reg];
    if (!state->slot) {
        mir_access *slot = UTIL_NEW(arena, mir_access, 2);
        uint32_t size = state->lanes < 2 ? 4 : state->lanes < 4 ? 8 : 16;
        uint32_t first = take_room(s, size);
        slot[0] = slot[1] =
            (mir_access){.touches = MIR_SCRATCH, .first = first, .end = first + size};
        slot[1].writes = true;
        state->slot = slot;
    }
    midgard_ldst *word = UTIL_NEW_RAW(arena, midgard_ldst, 1);
    *word = (midgard_ldst){.arg_reg = MIDGARD_ARG_STORAGE,
                           .wide = true,
                           .format = MIDGARD_INDEX_U64,
                           .index_reg = MIDGARD_ARG_ZERO,
                           .offset = (int32_t)state->slot->first};
    mir_inst inst = {.kind = MIR_LOAD_STORE,
                     .op = (stores ? MIDGARD_ST : MIDGARD_LD) + 16,
                     .flags = MIR_SPILL,
                     .select = {0, 1, 2, 3},
                     .access = &state->slot[stores],
                     .ldst = word};
    if (word->offset >= OFFSET_REACH) {
        uint32_t index = mir_reg_new(s->program, MIR_FOR_LOAD_STORE, false);
        mir_src offset = {.kind = MIR_CONSTANT, .read = 1, .lane = {state->slot->first}};
        append(s, mir_move(s->program, index, offset));
        inst.src[MIR_SRC_INDEX] = mir_src_of(index, 1);
        word->format = MIDGARD_INDEX_S32;
        word->offset = 0;
    }
    return mir_inst_copy(s->program, &inst);
}

/* Lanes of 16 bits are stored as 32, so that each can be written alone. */
static void fill(spiller *s, mir_src *src, uint32_t loc)
{
    spilled *state = &s->regs[src->reg];
    mir_reg described = *mir_reg_at(s->program, src->reg);
    bool is_at_hand = state->fill && !described.from_spill && state->block == s->block->index &&
                      s->out.count - state->last_use <= REUSE_DISTANCE;
    if (!is_at_hand) {
        state->fill =
            state->load ? mir_inst_copy(s->program, state->load) : transfer(s, src->reg, false);
        state->fill->dest = temporary(s, false, true);
        state->fill->mask = 0;
        state->fill->loc = loc;
        append(s, state->fill);
        state->narrowing = NULL;
        if (described.half) {
            state->narrowing =
                mir_move(s->program, temporary(s, true, true), mir_src_of(state->fill->dest, 0));
            append(s, state->narrowing);
        }
    }
    state->block = s->block->index;
    state->last_use = s->out.count;
    state->fill->mask |= mir_lanes_read(src);
    if (state->narrowing)
        state->narrowing->mask = state->narrowing->src[1].read = state->fill->mask;
    src->reg = (state->narrowing ? state->narrowing : state->fill)->dest;
    if (is_at_hand)
        mir_reg_at(s->program, src->reg)->never_spill = false;
}

/* The head of the pending cluster writes a spilled register. */
static void store(spiller *s, mir_inst *inst)
{
    mir_program *program = s->program;
    uint32_t reg = inst->dest, data = mir_reg_new(program, MIR_FOR_LOAD_STORE, false);
    bool half = mir_reg_at(program, reg)->half;
    bool writes_directly = inst->kind == MIR_ALU && !half && s->cluster.count == 1;
    inst->dest = writes_directly ? data : temporary(s, half, true);
    mir_list_drain(program, &s->out, &s->cluster);
    if (!writes_directly)
        append(s, mir_move(program, data, mir_src_of(inst->dest, inst->mask)));
    mir_inst *saved = transfer(s, reg, true);
    saved->mask = inst->mask;
    saved->loc = inst->loc;
    saved->src[MIR_SRC_DATA] = mir_src_of(data, inst->mask);
    append(s, saved);
    s->regs[reg].fill = NULL;
}

static void rewrite_block(spiller *s, mir_block *block, uint32_t num_regs)
{
    s->block = block;
    s->out = (mir_list){0};
    mir_for_inst(inst, block) {
        assert(inst->dest < num_regs);
        if (s->to_spill[inst->dest] && s->regs[inst->dest].load)
            continue;
        mir_for_src(src, inst) {
            if (src->kind == MIR_REG && src->reg < num_regs && s->to_spill[src->reg])
                fill(s, src, inst->loc);
        }
        UTIL_PUSH(s->program->arena, s->cluster, inst);
        if (s->to_spill[inst->dest])
            store(s, inst);
        else if (mir_is_head(s->program, inst))
            mir_list_drain(s->program, &s->out, &s->cluster);
    }
    block->insts = s->out;
}

void mir_spill(mir_program *program, const bool *to_spill)
{
    uint32_t num_regs = program->regs.count;
    spiller s = {.program = program,
                 .to_spill = to_spill,
                 .regs = UTIL_NEW(program->arena, spilled, num_regs)};
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            /* Nothing stores to a slot between a fill and the reads that share it. */
            bool is_fill = inst->flags & MIR_SPILL && mir_reg_at(program, inst->dest)->from_spill &&
                           !inst->src[MIR_SRC_INDEX].kind;
            bool repeats =
                inst->kind == MIR_LOAD_STORE && (is_fill || inst->flags & MIR_REPEATABLE);
            s.regs[inst->dest].load = repeats && !s.regs[inst->dest].writers ? inst : NULL;
            s.regs[inst->dest].writers++;
            s.regs[inst->dest].lanes |= inst->mask;
            mir_for_src(src, inst)
                s.regs[src->kind == MIR_REG ? src->reg : 0].lanes |= mir_lanes_read(src);
        }
    }
    mir_for_block(block, program)
        rewrite_block(&s, block, num_regs);
}
