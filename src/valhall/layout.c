/* Turns blocks into one list of instructions. Each branch, and each instruction that falls into a
 * branch's target, lets the warp's threads reconverge (va_insert_flow.c in Mesa). */
#include "valhall/machine.h"

typedef struct layout {
    scalar_shader *core;
    valhall_lines code;
    uint32_t *destination; /* by block: the first on from it that does something */
    uint32_t *arrivals;    /* edges into each such block */
    bool *is_target;
    uint32_t origin;
} layout;

static bool is_empty(const scalar_block *block)
{
    return !block->nodes.count && !block->exit;
}

/* An empty block that jumps back stays: it is where a loop's paths meet before the next trip. */
static void find_destinations(layout *l)
{
    for (uint32_t i = l->core->blocks.count; i-- > 0;) {
        const scalar_block *block = l->core->blocks.data[i];
        bool passes_on = is_empty(block) && block->succ[0]->index > i;
        l->destination[i] = passes_on ? l->destination[block->succ[0]->index] : i;
    }
    scalar_for_block(block, l->core) {
        for (unsigned i = 0;
             i < 2 && block->succ[i] && l->destination[block->index] == block->index; i++) {
            uint32_t to = l->destination[block->succ[i]->index];
            l->arrivals[to]++;
            l->is_target[to] |= to <= block->index;
        }
    }
}

static uint32_t next_kept(const layout *l, uint32_t index)
{
    do
        index++;
    while (l->destination[index] != index);
    return index;
}

static valhall_line *put(layout *l, valhall_inst inst, const scalar_node *node)
{
    UTIL_PUSH(l->core->arena, l->code,
              (valhall_line){inst, node, node ? node->loc : 0, .origin = l->origin});
    return &UTIL_LAST(l->code);
}

static void put_branch(layout *l, valhall_inst branch, const scalar_node *node, uint32_t to)
{
    branch.flow = VALHALL_RECONVERGE;
    put(l, branch, node)->target = to;
    l->is_target[to] = true;
}

/* A branch takes the place of a lone jump back that follows it. */
static void put_exit(layout *l, const scalar_block *block)
{
    uint32_t next = next_kept(l, block->index), taken = l->destination[block->succ[0]->index];
    uint32_t otherwise = block->succ[1] ? l->destination[block->succ[1]->index] : taken;
    if (taken != otherwise) {
        valhall_inst branch = *valhall_inst_of(block->exit);
        const scalar_block *latch = l->core->blocks.data[next];
        bool closes_loop =
            (taken == next || otherwise == next) && is_empty(latch) && l->arrivals[next] == 1;
        if ((closes_loop ? otherwise : taken) == next) {
            branch.fields ^= FIELD(IF_ZERO, 1);
            uint32_t was_taken = taken;
            taken = otherwise;
            otherwise = was_taken;
        }
        if (closes_loop) {
            l->destination[next] = taken = l->destination[latch->succ[0]->index];
            next = next_kept(l, next);
        }
        put_branch(l, branch, block->exit, taken);
    }
    if (otherwise != next)
        put_branch(
            l,
            (valhall_inst){FIELD(IF_ZERO, 1), {{.kind = VALHALL_IMMEDIATE}}, .op = VALHALL_BRANCHZ},
            NULL, otherwise);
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
    util_arena *arena = p->core.arena;
    uint32_t count = p->core.blocks.count, *starts = UTIL_NEW(arena, uint32_t, count);
    layout l = {&p->core, .destination = UTIL_NEW(arena, uint32_t, count)};
    l.arrivals = UTIL_NEW(arena, uint32_t, count);
    l.is_target = UTIL_NEW(arena, bool, count);
    find_destinations(&l);
    scalar_for_block(block, &p->core) {
        if (l.destination[block->index] != block->index)
            continue;
        if (l.is_target[block->index] && l.code.count)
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
            put_exit(&l, block);
        else if (!l.code.count || UTIL_LAST(l.code).inst.op != VALHALL_BRANCHZI)
            put_flow(&l, VALHALL_END, l.is_target[block->index] && !block->nodes.count);
    }
    for (valhall_line *line = l.code.data; line != UTIL_END(l.code); line++) {
        if (line->inst.op == VALHALL_BRANCHZ) {
            line->target = starts[line->target];
            l.code.data[line->target].is_target = true;
        }
    }
    return l.code;
}
