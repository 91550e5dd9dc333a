/* Statistics of decoded code.
 *
 * A bundle takes one cycle of its pipe. A path goes from the start to an end, and passes through a
 * loop's body at most once: a branch backward is followed by whatever comes after the loop. */
#include "midgard/statistics.h"

typedef struct path {
    uint32_t shortest[MIDGARD_PIPES], longest[MIDGARD_PIPES];
} path;

midgard_pipe midgard_pipe_of(const midgard_bundle *bundle)
{
    return bundle->tag >= MIDGARD_TAG_ALU          ? MIDGARD_PIPE_ALU
           : bundle->tag == MIDGARD_TAG_LOAD_STORE ? MIDGARD_PIPE_LOAD_STORE
                                                   : MIDGARD_PIPE_TEXTURE;
}

unsigned midgard_threads(unsigned registers)
{
    return registers <= 4 ? 4 : registers <= 8 ? 2 : 1;
}

static unsigned count_instructions(const midgard_bundle *bundle)
{
    if (midgard_pipe_of(bundle) == MIDGARD_PIPE_ALU)
        return (unsigned)__builtin_popcount(bundle->units) + (bundle->branch.op != 0);
    if (midgard_pipe_of(bundle) == MIDGARD_PIPE_TEXTURE)
        return 1;
    return (bundle->ldst[0].op != MIDGARD_LDST_NOP) + (bundle->ldst[1].op != MIDGARD_LDST_NOP);
}

/* A discard is not counted as an end, since the shortest path would then say nothing. */
static path follow(const midgard_code *code, const path *from, uint32_t index)
{
    const midgard_step *step = &code->steps.data[index];
    const midgard_branch *branch = &step->bundle.branch;
    bool jumps =
        (branch->op == MIDGARD_BRANCH || branch->op == MIDGARD_JUMP) && step->target > index;
    uint32_t next = step->bundle.next_tag == MIDGARD_TAG_END ? code->steps.count : index + 1;
    const path *taken = &from[jumps ? step->target : next];
    const path *other = jumps && branch->condition == MIDGARD_ALWAYS ? taken : &from[next];
    path result;
    for (unsigned pipe = 0; pipe < MIDGARD_PIPES; pipe++) {
        unsigned own = pipe == midgard_pipe_of(&step->bundle);
        result.shortest[pipe] = own + UTIL_MIN(taken->shortest[pipe], other->shortest[pipe]);
        result.longest[pipe] = own + UTIL_MAX(taken->longest[pipe], other->longest[pipe]);
    }
    return result;
}

void midgard_count(util_arena *arena, const midgard_code *code, uint64_t *stats)
{
    path *from = UTIL_NEW(arena, path, code->steps.count + 1);
    for (uint32_t i = code->steps.count; i-- > 0;) {
        const midgard_bundle *bundle = &code->steps.data[i].bundle;
        stats[MIDGARD_COLUMN_INSTRS] += count_instructions(bundle);
        stats[MIDGARD_COLUMN_BUNDLES]++;
        stats[MIDGARD_COLUMN_QUADWORDS] += midgard_quadwords(bundle->tag);
        stats[MIDGARD_COLUMN_ALU_BUNDLES + midgard_pipe_of(bundle)]++;
        from[i] = follow(code, from, i);
    }
    uint64_t slowest = 0;
    for (unsigned pipe = 0; pipe < MIDGARD_PIPES; pipe++) {
        stats[MIDGARD_COLUMN_ALU_SHORTEST + 2 * pipe] = from->shortest[pipe];
        stats[MIDGARD_COLUMN_ALU_LONGEST + 2 * pipe] = from->longest[pipe];
        uint64_t time = (uint64_t)from->longest[pipe] *
                        (pipe == MIDGARD_PIPE_ALU ? 1 : MIDGARD_ARITHMETIC_PIPES);
        stats[MIDGARD_COLUMN_BOUND] = time > slowest ? pipe : stats[MIDGARD_COLUMN_BOUND];
        slowest = UTIL_MAX(slowest, time);
    }
}
