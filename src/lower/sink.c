/* Moves reads down to the block that first needs them, so that they take no register on the way and
 * run only on the paths that use them. A shader often loads a whole struct and then picks from it.
 */
#include "lower/needs.h"

/* Up the dominator tree, for one use. A bound keeps the pass linear. */
#define MOST_STEPS 32

/* Arithmetic goes along if it holds no more registers than it frees. */
static bool may_sink(const lower_inst *inst)
{
    unsigned variables = 0;
    for (unsigned i = 0; i < inst->num_srcs; i++)
        variables += inst->src[i].def && inst->src[i].def->block;
    if (inst->op == LOWER_LOAD)
        return (inst->flags & (LOWER_READ_ONLY | LOWER_NON_UNIFORM)) == LOWER_READ_ONLY;
    if (inst->op == LOWER_VEC)
        return true;
    return lower_is(inst, LOWER_LANEWISE | LOWER_IO) &&
           !lower_is(inst, LOWER_EFFECT | LOWER_CONVERGENT) && variables <= 1;
}

/* Keeps the value's home a block of its own loop that dominates all the uses so far. */
static void note_use(const lower_block **homes, lower_src src, const lower_block *use)
{
    const lower_inst *def = src.def;
    if (!def || !def->block)
        return;
    const lower_block *home = homes[def->index] ? homes[def->index] : use;
    for (unsigned steps = 0; home->loop != def->block->loop || !lower_dominates(home, use); steps++)
        home = steps < MOST_STEPS ? home->idom : def->block;
    homes[def->index] = home;
}

static void note_edges(const lower_needs *needs, const lower_block **homes,
                       const lower_block *block)
{
    if (!needs->shortcuts[block->index])
        note_use(homes, block->condition, block);
    IR_FOR_EACH(lower_inst, phi, block->phis) {
        for (unsigned i = 0; lower_is_needed(needs, phi) && i < phi->num_srcs; i++)
            note_use(homes, phi->src[i], block->preds.data[i]);
    }
}

const lower_insts *lower_sink(opt_context *opt, const lower_shader *shader,
                              const lower_needs *needs)
{
    util_arena *arena = opt->m->arena, *scratch = opt->m->scratch;
    lower_insts *lists = UTIL_NEW(arena, lower_insts, shader->blocks.count);
    util_arena_mark start = util_arena_save(scratch);
    const lower_block **homes = UTIL_NEW(scratch, const lower_block *, shader->num_values);
    IR_FOR_EACH(lower_block, block, shader->blocks)
        note_edges(needs, homes, block);
    for (uint32_t b = shader->blocks.count; b-- > 0;) {
        const lower_block *block = shader->blocks.data[b];
        for (uint32_t at = block->insts.count; at-- > 0;) {
            const lower_inst *inst = block->insts.data[at];
            const lower_block **home = &homes[inst->index];
            if (!*home || *home == block || !may_sink(inst) || !opt_permit(opt, OPT_SCHEDULE))
                *home = block;
            for (unsigned i = 0; lower_is_needed(needs, inst) && i < inst->num_srcs; i++)
                note_use(homes, inst->src[i], *home);
        }
    }
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (lower_is_needed(needs, inst))
                UTIL_PUSH(arena, lists[homes[inst->index]->index], inst);
        }
    }
    util_arena_rewind(scratch, start);
    return lists;
}
