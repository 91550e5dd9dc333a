/* Narrows loads, samples and inputs to the lanes that are used. */
#include "adreno/machine.h"

static void trim(a6xx_shader *s, a6xx_node *node)
{
    a6xx_inst *inst = a6xx_inst_of(node);
    unsigned used = 0;
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++)
        used |= (scalar_value_of(&s->core, node->dst.value + lane)->uses != 0) << lane;
    if (!used || used == util_mask(scalar_num_results(node)) || !opt_permit(s->opt, OPT_NARROW))
        return;
    if (inst->mask) {
        a6xx_set_mask(node, used);
        node->dst.count = a6xx_lanes_of(used);
    } else if (inst->op == A6XX_LDC) {
        for (; !(used & 1); used >>= 1) {
            node->dst.value++;
            inst->offset++;
        }
        inst->size = node->dst.count = a6xx_lanes_of(used);
    } else if (inst->op == A6XX_LDIB_B && !(inst->flags & A6XX_TYPED)) {
        inst->size = node->dst.count = a6xx_lanes_of(used);
    } else if (inst->op == A6XX_INPUT) {
        a6xx_port *port = &s->manifest->inputs.data[inst->offset];
        if (port->meaning == A6XX_MEANS_LOCATION) {
            node->dst.count = a6xx_lanes_of(used);
            port->mask = (1u << node->dst.count) - 1;
        }
    }
}

void a6xx_trim_results(a6xx_shader *s)
{
    scalar_for_block(block, &s->core) {
        scalar_for_node(node, block->nodes)
            trim(s, node);
    }
}
