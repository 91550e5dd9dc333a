/* Marks outward from effects, through operands and through the branches that decide whether a block
 * runs. Those come from post-dominators, for which a loop's last block falls out of the loop. In
 * return, whatever is needed in a loop needs that block, and with it every way out. */
#include "lower/needs.h"

typedef struct decider {
    uint32_t branch, next;
} decider;

typedef struct marker {
    const lower_shader *shader;
    util_arena *scratch;
    lower_needs needs;
    uint32_t *first_decider; /* by block; 0 ends the list */
    UTIL_VEC(decider) deciders;
    bool *block_is_needed;
    UTIL_VEC(const lower_inst *) insts;
    UTIL_VEC(const lower_block *) blocks;
} marker;

/* Each shortcut starts as the block's immediate post-dominator. */
static void find_deciders(marker *k)
{
    uint32_t count = k->shader->blocks.count, *after = UTIL_NEW(k->scratch, uint32_t, count);
    UTIL_PUSH(k->scratch, k->deciders, (decider){0});
    for (uint32_t i = count - 1; i-- > 0;) {
        const lower_block *block = k->shader->blocks.data[i];
        uint32_t first = UTIL_MAX(block->succ[0]->index, i + 1);
        uint32_t second = block->succ[1] ? block->succ[1]->index : first;
        while (first != second) {
            uint32_t *behind = first < second ? &first : &second;
            UTIL_PUSH(k->scratch, k->deciders, (decider){i, k->first_decider[*behind]});
            k->first_decider[*behind] = k->deciders.count - 1;
            *behind = after[*behind];
        }
        after[i] = first;
        k->needs.shortcuts[i] = block->succ[1] ? k->shader->blocks.data[first] : NULL;
    }
}

static void need_block(marker *k, const lower_block *block)
{
    if (block && !k->block_is_needed[block->index]) {
        k->block_is_needed[block->index] = true;
        UTIL_PUSH(k->scratch, k->blocks, block);
    }
}

static void need_operand(marker *k, lower_src src, unsigned lanes)
{
    if (!src.def || !src.def->block)
        return;
    uint8_t *known = &k->needs.lanes[src.def->index], mask = *known;
    for (unsigned i = 0; i < src.lanes; i++)
        mask |= (lanes >> i & 1) << src.swizzle[i];
    if (mask != *known)
        UTIL_PUSH(k->scratch, k->insts, src.def);
    *known = mask;
}

static void visit_inst(marker *k, const lower_inst *inst)
{
    unsigned lanes = k->needs.lanes[inst->index];
    bool follows_lanes =
        lower_is(inst, LOWER_LANEWISE) || inst->op == LOWER_PHI || inst->op == LOWER_OUTPUT;
    need_block(k, inst->block);
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        need_operand(k, inst->src[i],
                     inst->op == LOWER_VEC ? lanes >> i & 1
                     : follows_lanes       ? lanes
                                           : 0xf);
        if (inst->op == LOWER_PHI)
            need_block(k, inst->block->preds.data[i]);
    }
}

static void visit_block(marker *k, const lower_block *block)
{
    if (block->loop) {
        need_block(k, block->loop->loop_end);
        need_block(k, block->loop->outer_loop);
    }
    for (uint32_t i = k->first_decider[block->index]; i; i = k->deciders.data[i].next) {
        const lower_block *branch = k->shader->blocks.data[k->deciders.data[i].branch];
        k->needs.shortcuts[branch->index] = NULL;
        need_operand(k, branch->condition, 1);
        need_block(k, branch);
    }
}

static void count_uses(lower_needs *needs, const lower_inst *inst)
{
    for (unsigned i = 0; lower_is_needed(needs, inst) && i < inst->num_srcs; i++) {
        if (inst->src[i].def)
            needs->uses[inst->src[i].def->index]++;
    }
}

lower_needs lower_find_needs(const lower_shader *shader, const uint8_t *wanted, util_arena *arena)
{
    uint32_t count = shader->blocks.count;
    marker k = {.shader = shader, .scratch = shader->m->scratch};
    k.needs.lanes = UTIL_NEW(arena, uint8_t, shader->num_values);
    k.needs.uses = UTIL_NEW(arena, uint32_t, shader->num_values);
    k.needs.shortcuts = UTIL_NEW(arena, const lower_block *, count);
    util_arena_mark start = util_arena_save(k.scratch);
    k.first_decider = UTIL_NEW(k.scratch, uint32_t, count);
    k.block_is_needed = UTIL_NEW(k.scratch, bool, count);
    find_deciders(&k);
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (inst->op == LOWER_OUTPUT)
                k.needs.lanes[inst->index] = wanted[inst->io.varying];
            else if (inst->flags & LOWER_VOLATILE)
                k.needs.lanes[inst->index] = inst->read_mask;
            if (lower_is_needed(&k.needs, inst))
                UTIL_PUSH(k.scratch, k.insts, inst);
        }
    }
    while (k.insts.count || k.blocks.count) {
        if (k.insts.count)
            visit_inst(&k, UTIL_POP(k.insts));
        else
            visit_block(&k, UTIL_POP(k.blocks));
    }
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, phi, block->phis)
            count_uses(&k.needs, phi);
        IR_FOR_EACH(lower_inst, inst, block->insts)
            count_uses(&k.needs, inst);
        if (block->condition.def && !k.needs.shortcuts[block->index])
            k.needs.uses[block->condition.def->index]++;
    }
    util_arena_rewind(k.scratch, start);
    return k.needs;
}

const uint8_t *lower_outputs_of(const lower_shader *shader, bool is_varying_program)
{
    const lower_varying *outputs = shader->outputs.data;
    uint8_t *wanted = UTIL_NEW(shader->m->arena, uint8_t, shader->outputs.count);
    bool is_vertex = shader->stage == LOWER_VERTEX, has_varyings = false, needs_w = false;
    for (uint32_t i = 0; i < shader->outputs.count; i++) {
        has_varyings |= outputs[i].builtin == LOWER_NONE;
        needs_w |= outputs[i].builtin == LOWER_NONE && outputs[i].type == LOWER_TYPE_FLOAT;
    }
    for (uint32_t i = 0; i < shader->outputs.count; i++) {
        if (!is_vertex || is_varying_program == (outputs[i].builtin == LOWER_NONE))
            wanted[i] = outputs[i].mask;
        else if (needs_w && outputs[i].builtin == SPV_BuiltIn_Position)
            wanted[i] = outputs[i].mask & 8;
    }
    return !is_varying_program || (is_vertex && has_varyings) ? wanted : NULL;
}
