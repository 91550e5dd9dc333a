/* Aliases in the simulator. alias.tex gives a register of the next texture instruction another
 * source, and alias.rt gives a component of a colour one value for the whole draw. What the
 * hardware cannot take is from Mesa's ir3_alias.c and ir3_legalize.c. */
#include "adreno/sim/simulator.h"

static void start_table(const a6xx_machine *m)
{
    const a6xx_wave *wave = m->wave;
    size_t first = (size_t)(m->inst - m->code), last = first + m->inst->size + 1;
    if (first / A6XX_LINE_INSTRUCTIONS != last / A6XX_LINE_INSTRUCTIONS)
        a6xx_fault(m, INTERP_STOP_FAULT, "aliases cross a line of the instruction cache");
    for (size_t i = first + 1; i <= last; i++) {
        if (i >= m->length || m->code[i].size ||
            (i < last ? m->code[i].op != A6XX_ALIAS_TEX : a6xx_category(m->code[i].op) != 5))
            a6xx_fault(m, INTERP_STOP_FAULT,
                       "not as many aliases as the first says lead to a texture instruction");
    }
    for (uint32_t i = 0; i < wave->num_active; i++) {
        if (wave->active[i]->holds_address)
            a6xx_fault(m, INTERP_STOP_FAULT, "an alias between a mova and its (ul)");
    }
}

static void alias_colour(a6xx_machine *m)
{
    const a6xx_inst *inst = m->inst;
    bool half = a6xx_is_half(inst->src[0]);
    if (!m->in_preamble)
        a6xx_fault(m, INTERP_STOP_FAULT, "a colour is aliased outside the preamble");
    if (inst->src[0].kind != A6XX_IMMEDIATE && (inst->src[0].kind != A6XX_CONST || half))
        a6xx_fault(m, INTERP_STOP_FAULT, "a colour is aliased to a register or a half constant");
    m->aliased_colours[inst->offset] = a6xx_read(m, m->wave->active[0], 0, 0, false);
    m->is_colour_aliased[half] |= 1u << inst->offset;
}

void a6xx_run_alias(a6xx_machine *m)
{
    if (m->inst->op == A6XX_ALIAS_RT)
        alias_colour(m);
    else if (!m->wave->num_aliases++)
        start_table(m);
}

a6xx_operand a6xx_source_lane(const a6xx_machine *m, unsigned source, unsigned lane)
{
    a6xx_operand operand = m->inst->src[source];
    operand.value += operand.kind == A6XX_TABLE_FLOAT ? 0 : lane;
    for (const a6xx_inst *alias = m->inst - m->wave->num_aliases; alias < m->inst; alias++) {
        if ((uint32_t)alias->offset == operand.value &&
            a6xx_is_half(alias->src[0]) == a6xx_is_half(operand))
            return alias->src[0];
    }
    return operand;
}
