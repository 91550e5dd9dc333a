/* Copy propagation and dead code, on the machine IR. */
#include "adreno/machine.h"

static void propagate_into(const a6xx_shader *s, a6xx_node *node)
{
    a6xx_for_src(src, node) {
        for (const a6xx_node *def; (def = a6xx_def_of(s, *src)) && a6xx_is_copy(def);) {
            a6xx_operand source = def->srcs[0];
            /* What a half constant holds depends on who reads it, and a register may change. */
            bool stable = source.kind == A6XX_VALUE || source.kind == A6XX_IMMEDIATE ||
                          (a6xx_is_constant(source) && !a6xx_is_half(source));
            if (!stable || !opt_permit(s->opt, OPT_COPIES))
                break;
            source.flags |= src->flags & A6XX_MODIFIERS;
            *src = source;
        }
    }
}

void a6xx_propagate_copies(a6xx_shader *s)
{
    a6xx_for_block(block, s) {
        a6xx_for_node(node, block->nodes)
            propagate_into(s, node);
        a6xx_for_node(phi, block->phis)
            propagate_into(s, phi);
        if (block->exit)
            propagate_into(s, block->exit);
    }
}

static bool is_root(const a6xx_node *node)
{
    return a6xx_is(node->inst.op, A6XX_EFFECT) || node->writes ||
           node->inst.dst.kind != A6XX_VALUE || node->inst.op == A6XX_INPUT ||
           node->inst.op == A6XX_PREFETCH;
}

static void keep_marked(a6xx_nodes *nodes)
{
    uint32_t kept = 0;
    a6xx_for_node(node, *nodes) {
        if (node->mark)
            nodes->data[kept++] = node;
    }
    nodes->count = kept;
}

/* Marks outward from effects, so that a cycle of phis dies too, and counts the uses. */
void a6xx_remove_dead(a6xx_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    a6xx_nodes work = {0};
    for (uint32_t v = 1; v < s->values.count; v++)
        s->values.data[v].uses = 0;
    a6xx_for_block(block, s) {
        a6xx_for_node(phi, block->phis)
            phi->mark = false;
        a6xx_for_node(node, block->nodes) {
            node->mark = is_root(node);
            if (node->mark)
                UTIL_PUSH(s->scratch, work, node);
        }
        if (block->exit)
            UTIL_PUSH(s->scratch, work, block->exit);
    }
    while (work.count) {
        const a6xx_node *node = UTIL_POP(work);
        a6xx_for_src(src, node) {
            a6xx_node *def = a6xx_def_of(s, *src);
            if (!def)
                continue;
            a6xx_value_of(s, src->value)->uses++;
            if (!def->mark)
                UTIL_PUSH(s->scratch, work, def);
            def->mark = true;
        }
    }
    a6xx_for_block(block, s) {
        keep_marked(&block->phis);
        keep_marked(&block->nodes);
    }
    util_arena_rewind(s->scratch, start);
}

static void trim(a6xx_shader *s, a6xx_node *node)
{
    a6xx_inst *inst = &node->inst;
    unsigned used = 0;
    for (unsigned lane = 0; lane < a6xx_num_results(node); lane++)
        used |= (a6xx_value_of(s, inst->dst.value + lane)->uses != 0) << lane;
    if (!used || used == util_mask(a6xx_num_results(node)) || !opt_permit(s->opt, OPT_NARROW))
        return;
    if (inst->mask) {
        inst->mask = used;
        inst->dst.count = a6xx_lanes_of(used);
    } else if (inst->op == A6XX_LDC) {
        for (; !(used & 1); used >>= 1) {
            inst->dst.value++;
            inst->offset++;
        }
        inst->size = inst->dst.count = a6xx_lanes_of(used);
    } else if (inst->op == A6XX_LDIB_B && !(inst->flags & A6XX_TYPED)) {
        inst->size = inst->dst.count = a6xx_lanes_of(used);
    } else if (inst->op == A6XX_INPUT) {
        a6xx_port *port = &s->manifest->inputs.data[inst->offset];
        if (port->meaning == A6XX_MEANS_LOCATION) {
            inst->dst.count = a6xx_lanes_of(used);
            port->mask = (1u << inst->dst.count) - 1;
        }
    }
}

void a6xx_trim_results(a6xx_shader *s)
{
    a6xx_for_block(block, s) {
        a6xx_for_node(node, block->nodes)
            trim(s, node);
    }
}
