/* Getting rid of blocks that only exist to hold the copies of phis. */
#include "midgard/machine.h"

static bool holds_only_phi_copies(const mir_program *program, const mir_block *block)
{
    mir_for_inst(inst, block) {
        const mir_reg *dest = mir_reg_at(program, inst->dest);
        if (!dest->is_phi || dest->is_preset || !midgard_alu_is(inst->op, MIDGARD_MOVES) ||
            mir_is_guarded(program, &inst->src[1]))
            return false;
    }
    return block->insts.count && block->preds.count == 1;
}

/* A phi's register is only read where its block begins, so it can as well be written before the
 * branch: any other path to that block writes it again. */
void mir_hoist_phi_copies(mir_program *program)
{
    mir_find_liveness(program);
    mir_for_block(block, program) {
        if (!block->succ[1])
            continue;
        mir_block *side = block->succ[block->succ[1]->index > block->succ[0]->index];
        if (!holds_only_phi_copies(program, side))
            side = block->succ[side == block->succ[0]];
        /* Leaving a loop is rarer than staying in it. */
        if (!holds_only_phi_copies(program, side) ||
            (side->succ[0]->loop_depth < block->loop_depth && side->insts.count > 1) ||
            !opt_permit(program->opt, OPT_COPIES))
            continue;
        mir_inst *branch = UTIL_POP(block->insts), *condition = UTIL_POP(block->insts);
        mir_for_inst(copy, side)
            UTIL_PUSH(program->arena, block->insts, copy);
        UTIL_PUSH(program->arena, block->insts, condition);
        UTIL_PUSH(program->arena, block->insts, branch);
        side->insts.count = 0;
    }
}

void mir_remove_empty_blocks(mir_program *program)
{
    uint32_t count = program->blocks.count, kept = 0;
    mir_block **forward = UTIL_NEW(program->arena, mir_block *, count);
    /* A loop header always stays, so every chain of empty blocks ends. */
    for (uint32_t i = count; i-- > 0;) {
        mir_block *block = program->blocks.data[i], *next = block->succ[0];
        bool is_loop_header =
            i + 1 < count && next && block->preds.count > 1 && UTIL_LAST(block->preds)->index >= i;
        if (!i || block->insts.count || !next || is_loop_header)
            forward[i] = block;
        else
            forward[i] = next->index > i ? forward[next->index] : next;
    }
    mir_for_block(block, program) {
        for (unsigned i = 0; i < 2 && block->succ[i]; i++)
            block->succ[i] = forward[block->succ[i]->index];
    }
    for (uint32_t i = 0; i < count; i++) {
        mir_block *block = program->blocks.data[i];
        if (forward[i] == block) {
            block->index = kept;
            program->blocks.data[kept++] = block;
        }
    }
    program->blocks.count = kept;
}
