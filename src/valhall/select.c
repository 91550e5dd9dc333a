/* Instruction selection: control flow, and what all kinds of instruction need. */
#include "valhall/select.h"

valhall_operand valhall_lane(const valhall_selector *s, lower_src src, unsigned lane)
{
    if (!src.def || src.def->op == LOWER_UNDEF || lane >= src.lanes)
        return NOTHING;
    if (src.def->op != LOWER_CONST)
        return s->lanes[src.def->index][src.swizzle[lane]];
    uint32_t bits = lower_const_lane(src, lane);
    return valhall_swizzled(IMM(src.def->bits == 1 ? 0 - bits : bits),
                            src.def->bits == 16 ? VALHALL_H0 : 0);
}

scalar_node *valhall_message(valhall_program *p, valhall_inst inst, const valhall_operand *srcs,
                             unsigned results)
{
    scalar_node *node = scalar_append(&p->core, valhall_node(p, inst, srcs));
    if (results)
        scalar_define(&p->core, node, results, false);
    return node;
}

valhall_operand valhall_result_lane(valhall_program *p, const scalar_node *node, unsigned bits,
                                    unsigned index)
{
    valhall_operand word = scalar_lane(node->dst, index * bits / 32);
    if (bits == 8)
        word = OP(p, U8_TO_U32, valhall_swizzled(word, VALHALL_B0 + index));
    return bits == 32 ? word : valhall_swizzled(word, VALHALL_H0 + (bits == 16 ? index % 2 : 0));
}

scalar_block *valhall_next_block(valhall_program *p)
{
    scalar_block *last = p->core.cursor;
    p->core.cursor = scalar_new_block(&p->core);
    p->core.cursor->loop_depth = last->loop_depth;
    p->core.cursor->origin = last->origin;
    return last;
}

scalar_block *valhall_branch_away(valhall_program *p, valhall_operand condition)
{
    p->core.cursor->exit = valhall_node(p, (valhall_inst){.op = VALHALL_BRANCHZ}, &condition);
    scalar_block *from = valhall_next_block(p);
    from->succ[1] = p->core.cursor;
    UTIL_PUSH(p->core.arena, p->core.cursor->preds, from);
    return from;
}

/* Mesa sends nothing for a fence, as it waits for each access before the next. So does a shader
 * that has one (flow.c). */
static void select_barrier(valhall_selector *s, lower_barrier barrier)
{
    valhall_inst waits = {FIELD(SLOT, VALHALL_BARRIER_SLOT), .op = VALHALL_BARRIER};
    scalar_node *node = valhall_message(s->p, barrier.waits ? waits : (valhall_inst){0}, NULL, 0);
    node->writes = SCALAR_MEMORY_GLOBAL | SCALAR_MEMORY_SHARED;
    s->shader->has_fence |= !barrier.waits;
}

/* DISCARD only makes the thread a helper, and the flow that ends it ends all helpers. A discarded
 * thread must not reach a loop, a subgroup operation or an access that the discard guards. Where
 * its neighbours still take derivatives, it stays for all but an address, or else leaves alone. */
static void select_discard(valhall_selector *s, const lower_inst *inst)
{
    valhall_program *p = s->p;
    lower_horizon h = s->horizon;
    bool has_helpers = h.helpers > inst->index;
    bool leaves = inst->op == LOWER_DISCARD &&
                  (h.hazard > inst->index || (h.access > inst->index && !has_helpers));
    scalar_block *branch = NULL;
    if (leaves && has_helpers && inst->src[0].def) {
        branch = valhall_branch_away(p, valhall_lane(s, inst->src[0], 0));
        valhall_inst_of(branch->exit)->fields = FIELD(IF_ZERO, 1);
    }
    scalar_node *node =
        valhall_conditional(s, VALHALL_DISCARD, branch ? (lower_src){0} : inst->src[0]);
    scalar_append(&p->core, node)->writes = SCALAR_MEMORY_GLOBAL | VALHALL_PRESENCE;
    node->leaves = leaves;
    memset(p->recent, 0, sizeof p->recent); /* a ballot now gives another answer */
    if (branch) {
        scalar_block *last = valhall_next_block(p);
        scalar_link(&p->core, last, p->core.cursor);
        scalar_link(&p->core, branch, p->core.cursor);
    }
}

static void select_inst(valhall_selector *s, const lower_inst *inst)
{
    valhall_operand *lanes = s->lanes[inst->index];
    s->p->core.loc = inst->loc;
    if (lower_is(inst, LOWER_LANEWISE)) {
        lanes[0] = valhall_select_alu(s, inst);
    } else if (lower_is(inst, LOWER_MEMORY | LOWER_TEXTURE)) {
        scalar_block *turns = valhall_begin_turns(s, inst);
        (lower_is(inst, LOWER_MEMORY) ? valhall_select_memory : valhall_select_texture)(s, inst);
        if (turns)
            valhall_end_turns(s->p, turns);
    } else if (lower_is(inst, LOWER_SUBGROUP)) {
        lanes[0] = valhall_select_wave(s, inst);
    } else if (lower_is_discard(inst)) {
        select_discard(s, inst);
    } else if (inst->op == LOWER_BARRIER) {
        select_barrier(s, inst->barrier);
    } else if (inst->op == LOWER_INPUT) {
        valhall_select_input(s, inst);
    } else if (inst->op == LOWER_OUTPUT) {
        s->outputs[inst->io.varying] = inst;
    } else {
        for (unsigned i = 0; i < inst->lanes; i++) {
            if (s->needs.lanes[inst->index] >> i & 1)
                lanes[i] = inst->op == LOWER_VEC
                               ? valhall_lane(s, inst->src[i], 0)
                               : valhall_builtin(s, inst->io.builtin, inst->io.component + i);
        }
    }
}

/* Each lowered block that is reached becomes a run of blocks. */
typedef struct run {
    scalar_block *first, *last;
    bool is_reached;
} run;

static void select_block(valhall_selector *s, const lower_block *source, run *runs)
{
    scalar_shader *core = &s->p->core;
    scalar_block *block = core->cursor = source->index ? scalar_new_block(core) : core->cursor;
    block->loop_depth = source->loop_depth;
    block->origin = source->index;
    const lower_inst *lone = NULL;
    IR_FOR_EACH(lower_inst, phi, source->phis) {
        if (!lower_is_needed(&s->needs, phi))
            continue;
        if (lone && lower_are_twins(lone, phi) && opt_permit(core->opt, OPT_PAIR_HALVES)) {
            s->lanes[phi->index][0] = valhall_swizzled(s->lanes[lone->index][0], VALHALL_H1);
            lone = NULL;
            continue;
        }
        lone = phi;
        scalar_node *node = scalar_new_node(core, source->preds.count, NULL);
        node->is_phi = true;
        scalar_define(core, node, 1, false);
        s->lanes[phi->index][0] = valhall_result_lane(s->p, node, phi->bits == 16 ? 16 : 32, 0);
        UTIL_PUSH(core->arena, block->phis, node);
    }
    IR_FOR_EACH(const lower_inst, inst, s->insts[source->index])
        select_inst(s, inst);
    const lower_block *shortcut = s->needs.shortcuts[source->index];
    if (source->succ[1] && !shortcut)
        core->cursor->exit = valhall_conditional(s, VALHALL_BRANCHZ, source->condition);
    for (unsigned i = 0; i < 2 && source->succ[i]; i++)
        runs[(shortcut ? shortcut : source->succ[i])->index].is_reached = true;
    runs[source->index] = (run){block, core->cursor, true};
}

static void link_block(valhall_selector *s, const run *runs, const lower_block *source)
{
    scalar_shader *core = &s->p->core;
    scalar_block *block = runs[source->index].first;
    const lower_block *shortcut = s->needs.shortcuts[source->index];
    if (shortcut)
        scalar_link(core, runs[source->index].last, runs[shortcut->index].first);
    for (uint32_t i = 0; i < source->preds.count; i++) {
        const lower_block *pred = source->preds.data[i];
        if (!runs[pred->index].is_reached || s->needs.shortcuts[pred->index])
            continue;
        core->cursor = runs[pred->index].last;
        core->cursor->succ[pred->succ[0] != source] = block;
        core->cursor->pred_index = block->preds.count;
        UTIL_PUSH(core->arena, block->preds, core->cursor);
        uint32_t at = 0;
        valhall_operand low = NOTHING;
        IR_FOR_EACH(lower_inst, phi, source->phis) {
            if (!lower_is_needed(&s->needs, phi))
                continue;
            valhall_operand x = valhall_lane(s, phi->src[i], 0);
            bool is_twin = valhall_swizzle_of(s->lanes[phi->index][0]) == VALHALL_H1;
            x = is_twin ? valhall_pack_halves(s->p, low, x) : valhall_plain(s->p, low = x);
            /* Even an undefined bool must be true or false, as logic works on its bits. */
            block->phis.data[is_twin ? at - 1 : at++]->srcs[i] =
                !x.kind && phi->bits == 1 ? IMM(0) : x;
        }
    }
}

bool valhall_select(valhall_program *p, bool is_varying_program)
{
    const lower_shader *source = p->shader->source;
    util_arena *arena = p->core.arena;
    const uint8_t *wanted = lower_outputs_of(source, is_varying_program);
    if (!wanted)
        return false;
    valhall_selector s = {p, p->shader, source, .needs = lower_find_needs(source, wanted, arena)};
    s.insts = lower_sink(p->core.opt, source, &s.needs);
    s.horizon = lower_find_horizon(source);
    s.lanes = util_alloc_zero(arena, sizeof *s.lanes * source->num_values);
    s.bases = UTIL_NEW(arena, valhall_base, source->resources.count);
    s.outputs = UTIL_NEW(arena, const lower_inst *, source->outputs.count);
    UTIL_RESERVE(arena, p->core.values, source->num_values + 16);
    s.products = lower_choose_products(source, &s.needs);

    run *runs = UTIL_NEW(arena, run, source->blocks.count);
    /* The exit stays even if only discards end the shader. */
    runs[0].is_reached = runs[source->blocks.count - 1].is_reached = true;
    IR_FOR_EACH(lower_block, block, source->blocks) {
        if (runs[block->index].is_reached)
            select_block(&s, block, runs);
    }
    valhall_select_outputs(&s, is_varying_program);
    p->core.cursor->exit = scalar_new_node(&p->core, 0, NULL);
    p->core.loc = 0;
    IR_FOR_EACH(lower_block, block, source->blocks) {
        if (runs[block->index].is_reached)
            link_block(&s, runs, block);
    }
    return true;
}
