/* Instruction selection: phis.
 *
 * A phi becomes a register of its own, which each predecessor copies its value to and the block
 * copies from, so that no two copies disturb each other. mir_coalesce removes most of them.
 *
 * That register is kept in the phi's mark, and a block's place among the predecessors of a block
 * with phis in the block's. No edge is critical, so there is only one. */
#include "lower/build.h"
#include "midgard/select.h"

#include <stdlib.h>

/* Behind a large switch or a long row of breaks, most edges bring a phi the same as the edge
 * before, and a copy on each would make the code grow with edges times variables. So such a value
 * is preset: copied once, ahead of those edges. */
#define MIN_EDGES_TO_PRESET 16

typedef struct edge {
    const lower_block *fork; /* the last block on the way that may lead elsewhere too */
    uint32_t index;
} edge;

static bool is_available(lower_src value, const lower_block *at_end_of)
{
    return !value.def->block || lower_dominates(value.def->block, at_end_of);
}

/* The operand that most edges bring, if it is there at the end of the dominator; else absent. */
static lower_src usual_operand(const lower_inst *phi)
{
    lower_src usual = LOWER_ABSENT;
    uint32_t lead = 0;
    for (uint32_t i = 0; i < phi->num_srcs; i++) {
        usual = lead ? usual : phi->src[i];
        lead = lower_same(usual, phi->src[i]) ? lead + 1 : lead - 1;
    }
    return lead > 1 && is_available(usual, phi->block->idom) ? usual : LOWER_ABSENT;
}

static int by_fork(const void *left, const void *right)
{
    const edge *a = left, *b = right;
    if (a->fork != b->fork)
        return a->fork->index < b->fork->index ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static const edge *sort_edges(util_arena *arena, const lower_block *join)
{
    edge *edges = UTIL_NEW_RAW(arena, edge, join->preds.count);
    for (uint32_t i = 0; i < join->preds.count; i++) {
        const lower_block *pred = join->preds.data[i];
        edges[i] = (edge){pred->preds.count == 1 ? pred->preds.data[0] : pred, i};
    }
    qsort(edges, join->preds.count, sizeof *edges, by_fork);
    return edges;
}

static void preset(selector *s, const lower_inst *phi, lower_src value, const lower_block *block)
{
    midgard_preset *entry = UTIL_NEW_RAW(s->b.program->arena, midgard_preset, 1);
    *entry = (midgard_preset){phi, value, s->presets[block->index]};
    s->presets[block->index] = entry;
    mir_reg_at(s->b.program, phi->mark)->is_preset = true;
}

/* An edge is served by the last preset before its fork, if that dominates the fork. All presets are
 * in one loop, so no path gets from a later one to that edge without passing this one again. */
static void find_presets(selector *s, const lower_inst *phi, const edge *edges)
{
    bool *is_served = s->is_served[phi->index] = UTIL_NEW(s->b.program->arena, bool, phi->num_srcs);
    const lower_block *home = phi->block->idom, *previous = home;
    lower_src held = usual_operand(phi);
    if (held.def)
        preset(s, phi, held, home);
    for (uint32_t i = 0; i < phi->num_srcs; previous = edges[i++].fork) {
        const lower_block *fork = edges[i].fork;
        lower_src value = phi->src[edges[i].index];
        bool serves = lower_same(held, value) && lower_dominates(home, fork);
        if (!serves && fork->index > previous->index && fork->loop == home->loop &&
            i + 1 < phi->num_srcs && lower_same(value, phi->src[edges[i + 1].index]) &&
            lower_dominates(fork, edges[i + 1].fork) && is_available(value, fork)) {
            preset(s, phi, value, fork);
            held = value;
            home = fork;
            serves = true;
        }
        is_served[edges[i].index] = serves;
    }
}

void midgard_prepare_phis(selector *s)
{
    mir_program *program = s->b.program;
    s->presets = UTIL_NEW(program->arena, midgard_preset *, s->shader->blocks.count);
    s->is_served = UTIL_NEW(program->arena, bool *, s->shader->num_values);
    IR_FOR_EACH(lower_block, block, s->shader->blocks) {
        for (uint32_t i = 0; block->preds.count > 1 && i < block->preds.count; i++)
            block->preds.data[i]->mark = i;
        bool is_wide = block->preds.count >= MIN_EDGES_TO_PRESET && !block->loop_end;
        const edge *edges = is_wide ? sort_edges(program->arena, block) : NULL;
        IR_FOR_EACH(lower_inst, phi, block->phis) {
            phi->mark = mir_reg_new(program, MIR_WORK, phi->bits == 16);
            mir_reg_at(program, phi->mark)->is_phi = true;
            if (edges)
                find_presets(s, phi, edges);
        }
    }
}

static void copy_to_phi(selector *s, const lower_inst *phi, lower_src operand)
{
    mir_value value = midgard_operand(s, operand);
    /* A lane that nothing wrote would be live from the start of the program. */
    mir_copy_to(&s->b, phi->mark, mir_pad_with_zeros(value, value.count));
}

void midgard_copy_to_phis(selector *s, const lower_block *from)
{
    for (const midgard_preset *entry = s->presets[from->index]; entry; entry = entry->next)
        copy_to_phi(s, entry->phi, entry->value);
    for (unsigned side = 0; side < 2 && from->succ[side]; side++) {
        const lower_block *to = from->succ[side];
        uint32_t index = to->preds.count > 1 ? from->mark : 0;
        IR_FOR_EACH(lower_inst, phi, to->phis) {
            if (!s->is_served[phi->index] || !s->is_served[phi->index][index])
                copy_to_phi(s, phi, phi->src[index]);
        }
    }
}

mir_value midgard_read_phi(selector *s, uint32_t carrier, unsigned lanes)
{
    mir_program *program = s->b.program;
    uint32_t reg = mir_reg_new(program, MIR_WORK, mir_reg_at(program, carrier)->half);
    mir_copy_to(&s->b, reg, mir_value_of(program, carrier, lanes));
    return mir_value_of(program, reg, lanes);
}
