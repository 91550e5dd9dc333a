/* fold-conversions: let an ALU instruction write its result at the size that its users convert it
 * to.
 *
 * The hardware computes at the size of the sources, then converts: a float with the rounding of a
 * plain cov, an integer by truncation or by the extension that the opcode's signedness gives
 * (ir3.h, ir3_cf.c). The conversions become copies, which scalar_propagate_copies removes.
 * Needs the use counts of scalar_remove_dead. */
#include "adreno/machine.h"

/* What the conversions of one value have asked of its producer. */
typedef struct demand {
    uint32_t conversions;
    uint8_t op; /* that the producer must become */
    bool folded;
} demand;

static bool gives_float(unsigned op)
{
    return op == A6XX_BARY_F || (a6xx_is(op, A6XX_IS_FLOAT) && !a6xx_is(op, A6XX_COMPARES));
}

static bool can_convert(const a6xx_node *producer)
{
    const a6xx_inst *inst = a6xx_inst_of(producer);
    if (!a6xx_is(inst->op, A6XX_CONVERTS) || producer->dst.kind != A6XX_VALUE)
        return false;
    /* A comparison gives 0 or 1 at either size, whatever it compares. */
    return a6xx_is(inst->op, A6XX_COMPARES) ||
           a6xx_is_half(producer->dst) == a6xx_is_half(producer->srcs[0]);
}

/* The opcode that differs only in how it extends its result, or A6XX_NOP. */
static a6xx_op twin_of(unsigned op)
{
    switch (op) {
    case A6XX_ADD_U: return A6XX_ADD_S;
    case A6XX_ADD_S: return A6XX_ADD_U;
    case A6XX_SUB_U: return A6XX_SUB_S;
    case A6XX_SUB_S: return A6XX_SUB_U;
    default: return A6XX_NOP;
    }
}

static bool only_changes_size(const a6xx_inst *inst)
{
    return inst->op == A6XX_MOV && inst->mode == A6XX_TO_ZERO &&
           a6xx_type_bytes(inst->type) + a6xx_type_bytes(inst->src_type) == 2 + 4 &&
           a6xx_type_is_float(inst->type) == a6xx_type_is_float(inst->src_type);
}

/* The opcode with which the producer does this conversion's work, or A6XX_NOP. */
static a6xx_op op_to_absorb(const a6xx_node *producer, const a6xx_node *node)
{
    const a6xx_inst *conversion = a6xx_inst_of(node);
    a6xx_op op = a6xx_inst_of(producer)->op;
    if (node->dst.kind != A6XX_VALUE || gives_float(op) != a6xx_type_is_float(conversion->type))
        return A6XX_NOP;
    if (gives_float(op) || a6xx_type_is_half(conversion->type))
        return op;
    /* These keep all 32 bits of a product of halves, where a conversion would have kept 16. */
    if (op == A6XX_MUL_U24 || op == A6XX_MUL_S24 || op == A6XX_MULL_U)
        return A6XX_NOP;
    if (a6xx_is(op, A6XX_IS_SIGNED) == a6xx_type_is_signed(conversion->src_type))
        return op;
    /* Saturation and halving depend on the signedness too. */
    return a6xx_inst_of(producer)->flags & (A6XX_SAT | A6XX_EI) ? A6XX_NOP : twin_of(op);
}

static void note_conversion(const a6xx_shader *s, demand *demands, const a6xx_node *node)
{
    const a6xx_node *producer = a6xx_def_of(s, node->srcs[0]);
    if (!producer || !can_convert(producer))
        return;
    demand *d = &demands[node->srcs[0].value];
    a6xx_op op = op_to_absorb(producer, node);
    if (op != A6XX_NOP && (!d->conversions || op == d->op)) {
        d->conversions++;
        d->op = op;
    }
}

static void fold(a6xx_shader *s, demand *demands, a6xx_node *node)
{
    a6xx_operand *source = &node->srcs[0];
    scalar_value *value = scalar_value_of(&s->core, source->value);
    demand *d = &demands[source->value];
    if (!d->folded) {
        if (d->conversions != value->uses || !opt_permit(s->opt, OPT_FOLD_CONVERSIONS))
            return;
        value->is_half = !value->is_half;
        value->def->dst.flags ^= A6XX_HALF;
        a6xx_inst_of(value->def)->op = d->op;
        d->folded = true;
    }
    source->flags ^= A6XX_HALF;
    a6xx_inst_of(node)->src_type = a6xx_inst_of(node)->type;
    node->is_copy = true;
}

void a6xx_fold_conversions(a6xx_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    demand *demands = UTIL_NEW(s->scratch, demand, s->core.values.count);
    a6xx_nodes conversions = {0};
    scalar_for_block(block, &s->core) {
        scalar_for_node(node, block->nodes) {
            if (only_changes_size(a6xx_inst_of(node)) && node->srcs[0].kind == A6XX_VALUE) {
                note_conversion(s, demands, node);
                UTIL_PUSH(s->scratch, conversions, node);
            }
        }
    }
    scalar_for_node(node, conversions)
        fold(s, demands, node);
    util_arena_rewind(s->scratch, start);
}
