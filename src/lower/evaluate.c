/* What lanewise operations give on constants, and which bits of a result can be set. */
#include "lower/meaning.h"

double lower_float_value(uint32_t value, unsigned bits)
{
    return arith_double_of(arith_float_convert(&(arith_float_status){0}, 64, bits, value));
}

static bool evaluate_lane(arith_float_status *status, const lower_view *view, unsigned lane,
                          uint32_t *value)
{
    uint64_t operands[ARITH_MAX_OPERANDS] = {0}, result;
    for (unsigned i = 0; i < arith_ops[view->op].num_operands; i++)
        operands[i] = lower_const_lane(view->operands[i], lane);
    bool is_defined = arith_evaluate(status, view->op, view->bits, view->operands[0].def->bits,
                                     operands, &result);
    *value = (uint32_t)result;
    return is_defined;
}

/* The arithmetic here rounds to nearest and keeps denormals. */
static bool is_same_in_modes(const lower_builder *b, const arith_float_status *status,
                             unsigned bits, unsigned operand_bits)
{
    const ir_module *m = b->opt->m;
    if (status->denormal && ((bits > 1 && ir_float_mode_of(m, bits)->flush_denorms) ||
                             ir_float_mode_of(m, operand_bits)->flush_denorms))
        return false;
    return !status->inexact || !(b->shader->rounds_to_zero & bits);
}

lower_src lower_evaluate(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    uint32_t values[4] = {0};
    arith_float_status status = {0};
    bool is_slope = lower_ops[op].traits & LOWER_CONVERGENT; /* of which a constant has none */
    lower_view view = lower_view_of(b, op, bits, b->flags, src);
    view.op = op == LOWER_CLZ ? ARITH_UFIND_MSB : view.op;
    for (unsigned lane = 0; lane < src[0].lanes && !is_slope; lane++) {
        if (!view.op || !evaluate_lane(&status, &view, lane, &values[lane]))
            return LOWER_ABSENT;
        if (op == LOWER_CLZ)
            values[lane] =
                values[lane] < 32 ? 31 - values[lane] : UTIL_MAX(b->options->clz_of_zero, 32);
    }
    if (!is_same_in_modes(b, &status, bits, src[0].def->bits))
        return LOWER_ABSENT;
    /* Integers are always worked out, as descriptors and offsets are found that way. */
    if ((lower_ops[op].traits & (LOWER_READS_FLOAT | LOWER_WRITES_FLOAT)) &&
        !opt_permit(b->opt, OPT_FOLD))
        return LOWER_ABSENT;
    return lower_constant(b, bits, src[0].lanes, values);
}

arith_facts lower_facts_of(lower_src src)
{
    const lower_inst *def = src.def;
    if (def->op != LOWER_CONST)
        return (arith_facts){.known.zeros = ~(uint64_t)def->ones, .range.high = def->ones};
    arith_facts facts = arith_constant_facts(def->bits, lower_const_lane(src, 0));
    for (unsigned lane = 1; lane < src.lanes && !lower_is_splat(src); lane++)
        facts =
            arith_join_facts(facts, arith_constant_facts(def->bits, lower_const_lane(src, lane)));
    return facts;
}

uint32_t lower_possible_ones(const lower_builder *b, const lower_inst *inst)
{
    if (!lower_is(inst, LOWER_LANEWISE))
        return inst->op == LOWER_LOAD && inst->mem.bits == 8 ? 0xff : inst->ones;
    arith_op op = lower_meaning(b, inst->op, inst->flags, inst->src);
    if (inst->bits == 1 || !op || arith_computes_on_floats(op))
        return lower_all_ones(inst->bits);
    arith_facts operands[ARITH_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < inst->num_srcs; i++)
        operands[i] = lower_facts_of(inst->src[i]);
    op = op == ARITH_INEG ? ARITH_ISUB : op;
    return (uint32_t)~arith_transfer(op, inst->bits, inst->src[0].def->bits, operands).known.zeros;
}
