/* Turns blocks into one list of instructions. Each branch, and each instruction that falls into a
 * branch's target, lets the warp's threads reconverge (va_insert_flow.c in Mesa). */
#include "scalar/jumps.h"
#include "valhall/machine.h"

typedef struct layout {
    scalar_shader *core;
    valhall_lines code;
    uint32_t origin;
} layout;

static valhall_line *put(layout *l, valhall_inst inst, const scalar_node *node)
{
    UTIL_PUSH(l->core->arena, l->code,
              (valhall_line){inst, node, node ? node->loc : 0, .origin = l->origin});
    return &UTIL_LAST(l->code);
}

static void put_exit(layout *l, const scalar_block *block, scalar_jumps jumps)
{
    if (jumps.branch != LOWER_NONE) {
        valhall_inst branch = *valhall_inst_of(block->exit);
        branch.fields ^= FIELD(IF_ZERO, jumps.inverts);
        branch.flow = VALHALL_RECONVERGE;
        put(l, branch, block->exit)->target = jumps.branch;
    }
    valhall_inst jump = {FIELD(IF_ZERO, 1),
                         {{.kind = VALHALL_IMMEDIATE}},
                         VALHALL_BRANCHZ,
                         .flow = VALHALL_RECONVERGE};
    if (jumps.jump != LOWER_NONE)
        put(l, jump, NULL)->target = jumps.jump;
}

/* Puts it on the last instruction, if that is free for it. */
static void put_flow(layout *l, uint8_t flow, bool needs_own)
{
    valhall_inst *last = l->code.count ? &UTIL_LAST(l->code).inst : NULL;
    if (needs_own || !last || (last->flow && last->flow != flow) || last->op == VALHALL_BARRIER)
        last = &put(l, (valhall_inst){0}, NULL)->inst;
    last->flow = flow;
}

/* Fixed-function blending skips the next two instructions, or ends the thread. They call a blend
 * shader, which returns to r48 unless that is zero. */
static void put_blend(layout *l, const scalar_node *node, bool is_last)
{
    valhall_inst blend = *valhall_inst_of(node);
    valhall_src zero = {.kind = VALHALL_IMMEDIATE}, shader = blend.src[0];
    valhall_src here = {.kind = VALHALL_SPECIAL, .index = VALHALL_PROGRAM_COUNTER};
    blend.staging_count = UTIL_MIN(blend.staging_count, 4);
    blend.fields |= FIELD(TARGET, is_last ? 0 : 2);
    blend.flow = is_last ? VALHALL_END : 0;
    shader.index++;
    put(l, blend, node);
    put(l,
        (valhall_inst){FIELD(CONSTANT, is_last ? 0 : 8),
                       {is_last ? zero : here},
                       .op = VALHALL_IADD_IMM,
                       .dst = 48},
        NULL);
    put(l,
        (valhall_inst){
            FIELD(IF_ZERO, 1) | FIELD(ABSOLUTE, 1), {zero, shader}, .op = VALHALL_BRANCHZI},
        NULL);
}

valhall_lines valhall_lay_out(valhall_program *p)
{
    const scalar_jumps *plan = scalar_plan_jumps(&p->core);
    uint32_t *starts = UTIL_NEW(p->core.arena, uint32_t, p->core.blocks.count);
    layout l = {.core = &p->core};
    scalar_for_block(block, &p->core) {
        scalar_jumps jumps = plan[block->index];
        if (!jumps.is_kept)
            continue;
        if (jumps.is_target && l.code.count)
            put_flow(&l, VALHALL_RECONVERGE, false);
        starts[block->index] = l.code.count;
        l.origin = block->origin;
        scalar_for_node(node, block->nodes) {
            if (valhall_inst_of(node)->op == VALHALL_BLEND)
                put_blend(&l, node, node == UTIL_LAST(block->nodes));
            else
                put(&l, *valhall_inst_of(node), node)->inst.flow =
                    node->leaves ? VALHALL_END_HELPERS : 0;
        }
        if (block->succ[0])
            put_exit(&l, block, jumps);
        else if (!l.code.count || UTIL_LAST(l.code).inst.op != VALHALL_BRANCHZI)
            put_flow(&l, VALHALL_END, jumps.is_target && !block->nodes.count);
    }
    for (valhall_line *line = l.code.data; line != UTIL_END(l.code); line++) {
        if (line->inst.op == VALHALL_BRANCHZ) {
            line->target = starts[line->target];
            l.code.data[line->target].is_target = true;
        }
    }
    return l.code;
}
