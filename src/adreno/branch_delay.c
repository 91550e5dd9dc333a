/* A branch waits five or six slots for its condition. This fills what is left of them with the
 * first instructions of its successors, where the register that each writes is dead on the other
 * side. */
#include "adreno/machine.h"

#define UNITS (2 * A6XX_GENERAL_REGISTERS)

/* A rough count of slots; a6xx_legalize has the last word. */
typedef struct timeline {
    const a6xx_gpu *gpu;
    int slot;
    int written[256][2]; /* by register and size: the slot after an ALU instruction wrote it */
} timeline;

static int earliest_slot(const timeline *t, const a6xx_inst *inst)
{
    int slot = t->slot;
    for (unsigned i = 0; i < 3; i++) {
        a6xx_operand src = inst->src[i];
        int delay = a6xx_is_alu(inst->op) ? t->gpu->alu_delay : t->gpu->other_delay;
        delay -= i == 2 && a6xx_is(inst->op, A6XX_LATE_ADDEND) ? t->gpu->addend_slack : 0;
        for (unsigned lane = 0; src.kind == A6XX_REGISTER && lane < src.count; lane++)
            slot = UTIL_MAX(slot, t->written[src.value + lane][a6xx_is_half(src)] + delay);
    }
    return slot;
}

static void advance(timeline *t, const a6xx_inst *inst)
{
    t->slot = earliest_slot(t, inst) + a6xx_fills_delay(inst->op);
    if (a6xx_is_alu(inst->op))
        t->written[inst->dst.value][a6xx_is_half(inst->dst)] = t->slot;
}

static void claim(uint64_t *live, unsigned reg, bool half)
{
    util_bit_set(live, half ? reg : 2 * reg);
    util_bit_set(live, half ? reg : 2 * reg + 1);
}

static bool can_move(const a6xx_node *node, const uint64_t *live_elsewhere)
{
    const a6xx_inst *inst = a6xx_inst_of(node);
    unsigned reg = inst->dst.value;
    if (!a6xx_is_alu(inst->op) || inst->op == A6XX_SWZ || node->is_pinned || node->reads ||
        reg >= A6XX_GENERAL_REGISTERS)
        return false;
    for (unsigned i = 0; i < 3; i++) {
        if (a6xx_is_relative(inst->src[i]) || a6xx_is_shared(inst->src[i]))
            return false;
    }
    if (a6xx_is_half(inst->dst))
        return !util_bit_test(live_elsewhere, reg);
    return !util_bit_test(live_elsewhere, 2 * reg) && !util_bit_test(live_elsewhere, 2 * reg + 1);
}

static void fill(a6xx_shader *s, timeline *t, a6xx_block *block)
{
    uint64_t live[2][UTIL_BITSET_WORDS(UNITS)] = {0};
    for (unsigned side = 0; side < 2; side++) {
        const scalar_words *live_in = &block->succ[side]->live_in;
        for (uint32_t i = 0; i < live_in->count; i++) {
            const scalar_value *value = scalar_value_of(&s->core, live_in->data[i]);
            claim(live[side], value->reg, value->is_half);
        }
    }
    t->slot += t->gpu->other_delay;
    scalar_for_node(node, block->nodes)
        advance(t, a6xx_inst_of(node));

    /* The shorter side goes first: if it empties, a jump goes too. */
    unsigned first = block->succ[1]->nodes.count < block->succ[0]->nodes.count;
    int branch_slot = earliest_slot(t, a6xx_inst_of(block->exit));
    s->core.cursor = block;
    for (unsigned turn = 0; turn < 2; turn++) {
        unsigned side = turn ^ first;
        a6xx_nodes *nodes = &block->succ[side]->nodes;
        while (block->succ[side]->preds.count == 1 && nodes->count &&
               can_move(nodes->data[0], live[!side]) &&
               earliest_slot(t, a6xx_inst_of(nodes->data[0])) < branch_slot &&
               opt_permit(s->opt, OPT_SCHEDULE)) {
            const a6xx_inst *inst = a6xx_inst_of(a6xx_append(s, nodes->data[0]));
            advance(t, inst);
            claim(live[side], inst->dst.value, a6xx_is_half(inst->dst));
            nodes->data++;
            nodes->count--;
            nodes->capacity--;
        }
    }
}

void a6xx_fill_branch_delays(a6xx_shader *s)
{
    timeline t = {.gpu = s->gpu};
    scalar_for_block(block, &s->core) {
        if (block->succ[1] && block->exit->num_srcs)
            fill(s, &t, block);
    }
}
