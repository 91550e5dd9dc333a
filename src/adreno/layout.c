/* Turns blocks into stretches of code with branches. */
#include "adreno/machine.h"
#include "scalar/jumps.h"

typedef struct layout {
    a6xx_shader *s;
    a6xx_stretches stretches; /* one for each block, then one for `end` */
    const scalar_jumps *jumps;
} layout;

static void put(layout *l, uint32_t stretch, a6xx_inst inst, uint32_t loc)
{
    UTIL_PUSH(l->s->arena, l->stretches.data[stretch], (a6xx_line){inst, .loc = loc});
}

static void put_branch(layout *l, uint32_t stretch, a6xx_inst branch, uint32_t target, uint32_t loc)
{
    branch.offset = (int32_t)target;
    put(l, stretch, branch, loc);
}

static void put_node(layout *l, uint32_t stretch, const a6xx_node *node)
{
    a6xx_inst inst = *a6xx_inst_of(node);
    if (inst.op == A6XX_SAMGQ && l->s->manifest->stage == LOWER_VERTEX) {
        /* Outside quads, each of four instructions serves every fourth vertex (ir3_legalize.c). */
        for (inst.op = A6XX_SAMGP0; inst.op <= A6XX_SAMGP3; inst.op++)
            put(l, stretch, inst, node->loc);
        return;
    }
    put(l, stretch, inst, node->loc);
    UTIL_LAST(l->stretches.data[stretch]).is_spill =
        (node->reads | node->writes) & SCALAR_MEMORY_SPILLS;
    if (inst.op == A6XX_DSXPP || inst.op == A6XX_DSYPP) {
        inst.flags |= A6XX_PROJECTED; /* the second half of the pair (ir3_legalize.c) */
        put(l, stretch, inst, node->loc);
    } else if (node->leaves) {
        inst.op = A6XX_BR;
        put_branch(l, stretch, inst, l->s->core.blocks.count, node->loc);
    }
}

static a6xx_inst inverse_of(a6xx_inst branch)
{
    static const uint8_t opposite[] = {[A6XX_BR] = A6XX_BR,
                                       [A6XX_BRAO] = A6XX_BRAA,
                                       [A6XX_BRAA] = A6XX_BRAO,
                                       [A6XX_BANY] = A6XX_BALL,
                                       [A6XX_BALL] = A6XX_BANY};
    branch.op = opposite[branch.op];
    for (unsigned i = 0; i < a6xx_opcodes[branch.op].num_sources; i++)
        branch.src[i].flags ^= A6XX_NEG;
    return branch;
}

static void put_exit(layout *l, const a6xx_block *block)
{
    scalar_jumps jumps = l->jumps[block->index];
    if (jumps.branch != LOWER_NONE) {
        a6xx_inst branch = *a6xx_inst_of(block->exit);
        put_branch(l, block->index, jumps.inverts ? inverse_of(branch) : branch, jumps.branch,
                   block->exit->loc);
    }
    if (jumps.jump != LOWER_NONE)
        put_branch(l, block->index, (a6xx_inst){.op = A6XX_JUMP}, jumps.jump, 0);
}

/* (ei) on the last read of a varying frees the storage for the next wave. Prefetches alone still
 * hold it, so then a read goes to no register (ir3_legalize.c). */
static void release_varyings(layout *l)
{
    a6xx_lines *lines = &l->stretches.data[A6XX_MAIN_BLOCK];
    if (l->s->holds_varyings)
        return;
    for (uint32_t i = lines->count; i-- > 0;) {
        if (a6xx_reads_varying(lines->data[i].inst.op)) {
            lines->data[i].inst.flags |= A6XX_EI;
            return;
        }
    }
    if (!l->s->manifest->prefetches.count)
        return;
    a6xx_inst release = {
        .op = A6XX_BARY_F,
        .flags = A6XX_EI,
        .dst = a6xx_operand_of(A6XX_REGISTER, A6XX_NO_REGISTER, false),
        .src = {a6xx_immediate(0, false), a6xx_operand_of(A6XX_REGISTER, 0, false)}};
    put(l, A6XX_MAIN_BLOCK, release, 0);
    memmove(lines->data + 1, lines->data, (lines->count - 1) * sizeof *lines->data);
    lines->data[0] = (a6xx_line){.inst = release};
}

static void put_lines(layout *l, uint32_t stretch, const a6xx_lines *lines)
{
    for (uint32_t i = 0; i < lines->count; i++)
        put(l, stretch, lines->data[i].inst, lines->data[i].loc);
}

static void put_block(layout *l, const a6xx_block *block)
{
    bool is_preamble = block->index == A6XX_PREAMBLE_BLOCK;
    UTIL_RESERVE(l->s->arena, l->stretches.data[block->index], block->nodes.count + 2);
    if (is_preamble)
        put_lines(l, block->index, &l->s->preamble_head);
    scalar_for_node(node, block->nodes) {
        if (is_preamble && node == UTIL_LAST(block->nodes)) /* shpe */
            put_lines(l, block->index, &l->s->preamble_tail);
        put_node(l, block->index, node);
    }
    if (block->succ[0])
        put_exit(l, block);
}

a6xx_stretches a6xx_lay_out(a6xx_shader *s)
{
    uint32_t count = s->core.blocks.count;
    layout l = {s, {UTIL_NEW(s->arena, a6xx_lines, count + 1), count + 1, count + 1}, NULL};
    if (s->core.blocks.data[A6XX_ENTRY_BLOCK]->exit) {
        s->core.cursor = s->core.blocks.data[A6XX_PREAMBLE_BLOCK];
        s->core.loc = 0;
        a6xx_append(s, a6xx_new_node(s, A6XX_SHPE, 0, NULL));
    }
    l.jumps = scalar_plan_jumps(&s->core);
    scalar_for_block(block, &s->core) {
        if (l.jumps[block->index].is_kept)
            put_block(&l, block);
    }
    put(&l, count, (a6xx_inst){.op = A6XX_END}, 0);
    release_varyings(&l);
    return l.stretches;
}
