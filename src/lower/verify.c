/* Checks the promises that lower.h makes to the back ends. */
#include "lower/build.h"

/* `reader` is NULL for a read at the end of the block. */
static const char *check_operand(lower_src src, const lower_block *block, const lower_inst *reader)
{
    const lower_inst *def = src.def;
    if (def->op == LOWER_MOVED || !def->uses)
        return "an operand is dead";
    for (unsigned i = 0; i < 4; i++) {
        if (src.swizzle[i] >= def->lanes || !src.lanes)
            return "a swizzle is out of range";
    }
    if (def->op == LOWER_CONST || def->op == LOWER_UNDEF)
        return NULL;
    if (!def->block || !lower_dominates(def->block, block) ||
        (reader && def->block == block && def->index >= reader->index))
        return "an operand does not dominate its use";
    return NULL;
}

static unsigned operand_bits(const lower_inst *inst, unsigned operand)
{
    if (inst->op == LOWER_SELECT && operand == 0)
        return 1;
    return lower_is(inst, LOWER_COMPARES | LOWER_CONVERTS) ? inst->src[0].def->bits : inst->bits;
}

static const char *check_inst(const lower_inst *inst, const lower_options *options)
{
    bool is_phi = inst->op == LOWER_PHI, follows_lanes = is_phi || lower_is(inst, LOWER_LANEWISE);
    if (follows_lanes && options->scalar && inst->lanes != 1)
        return "a scalar target has a vector operation";
    if (is_phi && inst->num_srcs != inst->block->preds.count)
        return "a phi lacks an operand for each predecessor";
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        lower_src src = inst->src[i];
        if (!src.def) {
            if (follows_lanes)
                return "an operand is absent";
            continue;
        }
        const char *cause = is_phi ? check_operand(src, inst->block->preds.data[i], NULL)
                                   : check_operand(src, inst->block, inst);
        if (cause)
            return cause;
        if (follows_lanes && (src.lanes != inst->lanes || src.def->bits != operand_bits(inst, i)))
            return "an operand has the wrong size";
        if (inst->op == LOWER_VEC && (src.def->op == LOWER_VEC || src.def->bits != inst->bits))
            return "a vector has a wrong lane";
    }
    return NULL;
}

static const char *check_edges(const lower_block *block)
{
    if (!block->condition.def != !block->succ[1])
        return "a condition and its successors disagree";
    for (unsigned side = 0; side < 2 && block->succ[side]; side++) {
        const lower_block *target = block->succ[side];
        if (block->succ[1] && target->preds.count != 1)
            return "an edge is critical";
        if (target->index <= block->index && (target != block->loop || target->loop_end != block))
            return "a loop is not a run of blocks";
        if (target->loop && target->loop != target && target->loop->index > block->index)
            return "an edge enters the middle of a loop";
    }
    return block->condition.def ? check_operand(block->condition, block, NULL) : NULL;
}

const char *lower_verify(const lower_shader *shader, const lower_options *options)
{
    const char *cause = NULL;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        cause = cause ? cause : check_edges(block);
        IR_FOR_EACH(lower_inst, phi, block->phis)
            cause = cause ? cause : check_inst(phi, options);
        IR_FOR_EACH(lower_inst, inst, block->insts)
            cause = cause ? cause : check_inst(inst, options);
    }
    return cause;
}
