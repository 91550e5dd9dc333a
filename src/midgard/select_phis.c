/* Instruction selection: phis.
 *
 * A phi becomes a register of its own, which each predecessor copies its value to and the block
 * copies from, so that no two copies disturb each other. mir_coalesce removes most of them.
 *
 * That register is kept in the phi's mark, and a block's place among the predecessors of a block
 * with phis in the block's. No edge is critical, so there is only one. */
#include "lower/build.h"
#include "midgard/select.h"

/* Behind a large switch most edges bring a phi the same value, and a copy on each would make the
 * code grow with cases times variables. So that value is copied once, ahead of the switch. */
#define MIN_EDGES_TO_PRESET 16

/* The operand that most edges bring, if it is there at the end of the dominator; else absent. */
static lower_src usual_operand(const lower_inst *phi)
{
    lower_src usual = LOWER_ABSENT;
    uint32_t lead = 0;
    if (phi->num_srcs < MIN_EDGES_TO_PRESET || phi->block->loop_end)
        return usual;
    for (uint32_t i = 0; i < phi->num_srcs; i++) {
        usual = lead ? usual : phi->src[i];
        lead = lower_same(usual, phi->src[i]) ? lead + 1 : lead - 1;
    }
    const lower_block *home = usual.def->block;
    return lead > 1 && (!home || lower_dominates(home, phi->block->idom)) ? usual : LOWER_ABSENT;
}

void midgard_prepare_phis(selector *s)
{
    mir_program *program = s->b.program;
    s->presets = UTIL_NEW(program->arena, midgard_preset *, s->shader->blocks.count);
    s->usual = UTIL_NEW(program->arena, const lower_src *, s->shader->num_values);
    IR_FOR_EACH(lower_block, block, s->shader->blocks) {
        for (uint32_t i = 0; block->preds.count > 1 && i < block->preds.count; i++)
            block->preds.data[i]->mark = i;
        IR_FOR_EACH(lower_inst, phi, block->phis) {
            phi->mark = mir_reg_new(program, MIR_WORK, phi->bits == 16);
            mir_reg_at(program, phi->mark)->is_phi = true;
            lower_src usual = usual_operand(phi);
            if (!usual.def)
                continue;
            midgard_preset *preset = UTIL_NEW_RAW(program->arena, midgard_preset, 1);
            *preset = (midgard_preset){phi, usual, s->presets[block->idom->index]};
            s->presets[block->idom->index] = preset;
            s->usual[phi->index] = &preset->value;
            mir_reg_at(program, phi->mark)->is_preset = true;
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
    for (const midgard_preset *preset = s->presets[from->index]; preset; preset = preset->next)
        copy_to_phi(s, preset->phi, preset->value);
    for (unsigned side = 0; side < 2 && from->succ[side]; side++) {
        const lower_block *to = from->succ[side];
        IR_FOR_EACH(lower_inst, phi, to->phis) {
            lower_src operand = phi->src[to->preds.count > 1 ? from->mark : 0];
            if (!s->usual[phi->index] || !lower_same(*s->usual[phi->index], operand))
                copy_to_phi(s, phi, operand);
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
