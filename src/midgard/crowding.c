/* Spilling at once where far more is live than the registers could ever hold.
 *
 * Liveness takes time and memory for each block that a register lives through, and allocation for
 * each bundle. With thousands of values live across thousands of either, that is quadratic, and
 * nearly all would be spilled in the end. So their lives are estimated from their first and last
 * mention, and the longest go to memory before any of that. */
#include "midgard/machine.h"

enum {
    /* Lives may add up to this many times the program's length, and this much more. The first is
     * the number of 16-bit lanes in all the registers. */
    MAX_CROWD = 128,
    ALLOWANCE = 1 << 16
};

typedef struct life {
    const mir_block *first_block, *last_block;
    uint32_t first, last;
} life;

typedef struct loop {
    const struct loop *outer;
    uint32_t header, end; /* blocks */
} loop;

static void mention(life *l, const mir_block *block, uint32_t now)
{
    if (!l->first_block)
        *l = (life){.first_block = block, .first = now};
    l->last_block = block;
    l->last = now;
}

/* Also sets each block's `end`. Returns the length of the program. */
static uint32_t find_lives(const mir_program *program, life *lives, mir_measure measure)
{
    uint32_t now = 0;
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            mention(&lives[inst->dest], block, now);
            mir_for_src(src, inst)
                mention(&lives[src->kind == MIR_REG ? src->reg : 0], block, now);
            now += measure == MIR_IN_INSTRUCTIONS;
        }
        block->end = now++;
    }
    return now;
}

/* By block: the innermost loop, or NULL. */
static const loop **find_loops(const mir_program *program)
{
    loop *headed = UTIL_NEW(program->arena, loop, program->blocks.count);
    const loop **loops = UTIL_NEW(program->arena, const loop *, program->blocks.count);
    mir_for_block(block, program) {
        for (unsigned i = 0; i < 2 && block->succ[i]; i++) {
            if (block->succ[i]->index <= block->index)
                headed[block->succ[i]->index].end = block->index;
        }
    }
    const loop *current = NULL;
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        while (current && current->end < i)
            current = current->outer;
        if (headed[i].end) {
            headed[i] = (loop){current, i, headed[i].end};
            current = &headed[i];
        }
        loops[i] = current;
    }
    return loops;
}

/* What a loop reads from before it lives to that loop's end. */
static uint32_t length_of(const mir_program *program, const loop *const *loops, const life *l)
{
    uint32_t last = l->last;
    for (const loop *around = loops[l->last_block->index];
         around && around->header > l->first_block->index; around = around->outer)
        last = UTIL_MAX(last, program->blocks.data[around->end]->end);
    return last - l->first;
}

/* Marks the longest lives, by powers of two, until the rest are within bounds. */
static bool choose(const mir_program *program, mir_measure measure, bool *to_spill)
{
    uint32_t count = program->regs.count;
    life *lives = UTIL_NEW(program->arena, life, count);
    uint8_t *magnitude = UTIL_NEW(program->arena, uint8_t, count);
    uint64_t room = (uint64_t)MAX_CROWD * find_lives(program, lives, measure) + ALLOWANCE;
    const loop **loops = find_loops(program);
    uint64_t total[32] = {0};
    for (uint32_t reg = 1; reg < count; reg++) {
        const mir_reg *described = mir_reg_at(program, reg);
        if (!lives[reg].first_block || described->file != MIR_WORK || described->never_spill)
            continue;
        if (measure == MIR_IN_BLOCKS && described->is_phi && !described->is_preset)
            continue; /* it lives on edges alone */
        uint32_t length = length_of(program, loops, &lives[reg]);
        magnitude[reg] = 31 - __builtin_clz(length | 1);
        total[magnitude[reg]] += length;
    }
    unsigned too_long = 1;
    for (; too_long < UTIL_COUNT(total) && total[too_long] <= room; too_long++)
        room -= total[too_long];
    for (uint32_t reg = 1; reg < count; reg++)
        to_spill[reg] = magnitude[reg] >= too_long;
    return too_long < UTIL_COUNT(total);
}

void mir_spill_crowds(mir_program *program, mir_measure measure)
{
    bool *to_spill = UTIL_NEW(program->arena, bool, program->regs.count);
    util_arena_mark mark = util_arena_save(program->arena);
    bool is_crowded = choose(program, measure, to_spill);
    util_arena_rewind(program->arena, mark);
    if (!is_crowded)
        return;
    mir_spill(program, to_spill);
    /* Ordering and coalescing may yet lengthen the lives that this has made. */
    for (uint32_t reg = 1; measure == MIR_IN_BLOCKS && reg < program->regs.count; reg++)
        mir_reg_at(program, reg)->from_spill = mir_reg_at(program, reg)->never_spill = false;
}
