/* fold-conversions: let an ALU instruction write its result at the size that its users convert it
 * to.
 *
 * The hardware computes at the size of the sources, then converts: a float with the rounding of a
 * plain cov, an integer by truncation or by the extension that the opcode's signedness gives
 * (ir3.h, ir3_cf.c). The conversions become copies, which a6xx_propagate_copies removes.
 * Needs the use counts of a6xx_remove_dead. */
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
    const a6xx_inst *inst = &producer->inst;
    if (!a6xx_is(inst->op, A6XX_CONVERTS) || inst->dst.kind != A6XX_VALUE)
        return false;
    /* A comparison gives 0 or 1 at either size, whatever it compares. */
    return a6xx_is(inst->op, A6XX_COMPARES) ||
           a6xx_is_half(inst->dst) == a6xx_is_half(producer->srcs[0]);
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
static a6xx_op op_to_absorb(const a6xx_node *producer, const a6xx_inst *conversion)
{
    a6xx_op op = producer->inst.op;
    if (conversion->dst.kind != A6XX_VALUE ||
        gives_float(op) != a6xx_type_is_float(conversion->type))
        return A6XX_NOP;
    if (gives_float(op) || a6xx_type_is_half(conversion->type))
        return op;
    /* These keep all 32 bits of a product of halves, where a conversion would have kept 16. */
    if (op == A6XX_MUL_U24 || op == A6XX_MUL_S24 || op == A6XX_MULL_U)
        return A6XX_NOP;
    if (a6xx_is(op, A6XX_IS_SIGNED) == a6xx_type_is_signed(conversion->src_type))
        return op;
    /* Saturation and halving depend on the signedness too. */
    return producer->inst.flags & (A6XX_SAT | A6XX_EI) ? A6XX_NOP : twin_of(op);
}

static void note_conversion(const a6xx_shader *s, demand *demands, const a6xx_node *node)
{
    const a6xx_node *producer = a6xx_def_of(s, node->srcs[0]);
    if (!producer || !can_convert(producer))
        return;
    demand *d = &demands[node->srcs[0].value];
    a6xx_op op = op_to_absorb(producer, &node->inst);
    if (op != A6XX_NOP && (!d->conversions || op == d->op)) {
        d->conversions++;
        d->op = op;
    }
}

static void fold(a6xx_shader *s, demand *demands, a6xx_node *node)
{
    a6xx_operand *source = &node->srcs[0];
    a6xx_value *value = a6xx_value_of(s, source->value);
    demand *d = &demands[source->value];
    if (!d->folded) {
        if (d->conversions != value->uses || !opt_permit(s->opt, OPT_FOLD_CONVERSIONS))
            return;
        value->is_half = !value->is_half;
        value->def->inst.dst.flags ^= A6XX_HALF;
        value->def->inst.op = d->op;
        d->folded = true;
    }
    source->flags ^= A6XX_HALF;
    node->inst.src_type = node->inst.type;
}

void a6xx_fold_conversions(a6xx_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    demand *demands = UTIL_NEW(s->scratch, demand, s->values.count);
    a6xx_nodes conversions = {0};
    a6xx_for_block(block, s) {
        a6xx_for_node(node, block->nodes) {
            if (only_changes_size(&node->inst) && node->srcs[0].kind == A6XX_VALUE) {
                note_conversion(s, demands, node);
                UTIL_PUSH(s->scratch, conversions, node);
            }
        }
    }
    a6xx_for_node(node, conversions)
        fold(s, demands, node);
    util_arena_rewind(s->scratch, start);
}
