/* Subgroup operations. A value crosses the wave through a shared register or with shfl, and getone
 * picks one invocation. The shapes of the branches and loops are those of Mesa's output. */
#include "adreno/select.h"

static a6xx_operand shared(unsigned index)
{
    return a6xx_operand_of(A6XX_REGISTER, A6XX_FIRST_TEMPORARY + index, false);
}

static void write_shared(a6xx_shader *s, unsigned index, a6xx_operand value)
{
    a6xx_set_register(s, shared(index).value, A6XX_U32, value);
}

static a6xx_block *skip_unless(a6xx_selector *sel, lower_src condition)
{
    if (lower_is_const(condition) && lower_const_lane(condition, 0))
        return NULL;
    a6xx_operand predicate = a6xx_predicate(sel, condition, 0);
    predicate.flags ^= A6XX_NEG;
    return a6xx_branch_away(sel, A6XX_BR, predicate);
}

/* A ballot is the mask of the invocations that run movmsk. */
static void select_conditional(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_shader *s = sel->s;
    for (unsigned lane = 0; lane < inst->lanes; lane++)
        write_shared(s, lane, a6xx_immediate(0, false));
    a6xx_block *branch = skip_unless(sel, inst->src[0]);
    if (inst->op == LOWER_BALLOT) {
        a6xx_node *node = a6xx_append(s, a6xx_new_node(s, A6XX_MOVMSK, 0, NULL));
        a6xx_inst *mask = a6xx_inst_of(node);
        mask->type = mask->src_type = A6XX_U32;
        node->dst = shared(0);
        node->dst.count = 4;
        mask->repeat = 3;
    } else {
        write_shared(s, 0, a6xx_source(sel, inst->src[1]));
    }
    if (branch)
        a6xx_rejoin(sel, branch);
    for (unsigned lane = 0; lane < inst->lanes; lane++)
        sel->lanes[inst->index][lane] = a6xx_copy(s, shared(lane));
}

static a6xx_operand read_first(a6xx_selector *sel, a6xx_operand value)
{
    a6xx_block *branch = a6xx_branch_away(sel, A6XX_GETONE, A6XX_NOTHING);
    write_shared(sel->s, 0, value);
    a6xx_rejoin(sel, branch);
    return a6xx_copy(sel->s, shared(0));
}

static a6xx_operand select_elect(a6xx_selector *sel)
{
    a6xx_shader *s = sel->s;
    a6xx_operand no = a6xx_copy(s, a6xx_immediate(0, true));
    a6xx_block *branch = a6xx_branch_away(sel, A6XX_GETONE, A6XX_NOTHING),
               *elected = a6xx_next_block(sel);
    scalar_link(&s->core, branch, s->core.cursor);
    a6xx_block *others = a6xx_next_block(sel);
    scalar_link(&s->core, elected, s->core.cursor);
    scalar_link(&s->core, others, s->core.cursor);
    return a6xx_new_phi(s, a6xx_immediate(1, true), no)->dst;
}

static a6xx_operand shuffle(a6xx_selector *sel, const lower_inst *inst, a6xx_operand value,
                            a6xx_operand by)
{
    const a6xx_operand srcs[] = {value, by};
    a6xx_node *node = a6xx_vector_node(sel, A6XX_SHFL, srcs, 1, 1, 0);
    a6xx_inst_of(node)->mode = inst->wave.rotates ? A6XX_SHUFFLE_ROTATE_DOWN : A6XX_SHUFFLE_XOR;
    a6xx_inst_of(node)->type = A6XX_U32;
    node->is_pinned = true;
    return a6xx_define(sel->s, node, 1, false);
}

/* shfl takes one distance for the whole wave, so each distance that is wanted has a turn. */
static a6xx_operand select_shuffle(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_shader *s = sel->s;
    a6xx_operand value = a6xx_source(sel, inst->src[0]), by = a6xx_source(sel, inst->src[1]);
    a6xx_operand zero = a6xx_immediate(0, false);
    if (!(inst->src[1].def->flags & LOWER_DIVERGENT))
        return shuffle(sel, inst, value, by);

    a6xx_block *header = a6xx_fall_through(sel);
    a6xx_node *result = a6xx_new_phi(s, A6XX_NOTHING, A6XX_NOTHING),
              *done = a6xx_new_phi(s, zero, zero);
    a6xx_block *branch = a6xx_branch_away(sel, A6XX_BR, a6xx_test(s, A6XX_NE, done->dst, zero));
    write_shared(s, 0, by);
    a6xx_rejoin(sel, branch);
    a6xx_operand is_turn = a6xx_compare(s, A6XX_CMPS_S, A6XX_EQ, by, shared(0), false);
    result->srcs[1] =
        a6xx_alu(s, A6XX_SEL_B32, shuffle(sel, inst, value, shared(0)), is_turn, result->dst);
    done->srcs[1] = a6xx_alu(s, A6XX_OR_B, is_turn, done->dst, A6XX_NOTHING);
    a6xx_close_loop(
        sel, a6xx_branch_away(sel, A6XX_BANY, a6xx_test(s, A6XX_EQ, done->srcs[1], zero)), header);
    return result->srcs[1];
}

/* The invocations take turns, from the first, to combine their value into a shared register. */
static a6xx_operand scan(a6xx_selector *sel, const lower_inst *inst, a6xx_operand value)
{
    a6xx_shader *s = sel->s;
    write_shared(s, 0, a6xx_source(sel, inst->src[1]));
    a6xx_block *header = a6xx_fall_through(sel),
               *branch = a6xx_branch_away(sel, A6XX_GETONE, A6XX_NOTHING);
    a6xx_operand before = a6xx_copy(s, shared(0));
    a6xx_operand after = a6xx_combine(sel, inst->wave.combine, before, value);
    write_shared(s, 0, after);
    a6xx_close_loop(sel, branch, header);
    return inst->wave.is_inclusive   ? after
           : inst->wave.is_exclusive ? before
                                     : a6xx_copy(s, shared(0));
}

/* For the second half of each cluster of 2 << `mode`, the value of the first half's last active
 * invocation; for the rest, `otherwise`. */
static a6xx_operand from_first_half(a6xx_selector *sel, unsigned mode, a6xx_operand value,
                                    a6xx_operand otherwise)
{
    const a6xx_operand srcs[] = {value, otherwise};
    a6xx_node *node = a6xx_vector_node(sel, A6XX_BRCST_ACTIVE, srcs, 1, 1, 0);
    a6xx_inst_of(node)->mode = mode;
    a6xx_inst_of(node)->type = A6XX_U32;
    a6xx_set_mask(node, 1);
    node->is_pinned = true;
    return a6xx_define(sel->s, node, 1, false);
}

/* Eight neighbours scan among themselves, and only then take turns (ir3_lower_subgroups.c). */
static a6xx_operand scan_by_eights(a6xx_selector *sel, const lower_inst *inst, a6xx_operand value)
{
    a6xx_shader *s = sel->s;
    lower_op op = inst->wave.combine;
    a6xx_operand identity = a6xx_source(sel, inst->src[1]), earlier = identity;
    for (unsigned mode = 0; mode < 3; mode++) {
        a6xx_operand received = from_first_half(sel, mode, value, identity);
        value = a6xx_combine(sel, op, received, value);
        earlier = mode ? a6xx_combine(sel, op, received, earlier) : received;
    }
    write_shared(s, 0, identity);
    a6xx_block *header = a6xx_fall_through(sel);
    a6xx_operand before = a6xx_copy(s, shared(0)), after = a6xx_combine(sel, op, before, value);
    a6xx_block *all_but_last = a6xx_branch_away(sel, A6XX_GETLAST, A6XX_NOTHING);
    write_shared(s, 0, after);
    a6xx_close_loop(sel, a6xx_branch_away(sel, A6XX_GETONE, A6XX_NOTHING), header);
    a6xx_rejoin(sel, all_but_last);
    return inst->wave.is_inclusive   ? after
           : inst->wave.is_exclusive ? a6xx_combine(sel, op, before, earlier)
                                     : a6xx_copy(s, shared(0));
}

/* Clusters take turns too. */
static a6xx_operand select_scan(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand value = a6xx_source(sel, inst->src[0]);
    if (!inst->src[2].def)
        return sel->s->gpu->generation >= 7 ? scan_by_eights(sel, inst, value)
                                            : scan(sel, inst, value);
    a6xx_operand cluster = a6xx_source(sel, inst->src[2]);
    a6xx_block *header = a6xx_fall_through(sel);
    a6xx_operand is_other = a6xx_test(sel->s, A6XX_NE, cluster, read_first(sel, cluster));
    a6xx_block *branch = a6xx_branch_away(sel, A6XX_BR, is_other);
    value = scan(sel, inst, value);
    a6xx_close_loop(sel, branch, header);
    return value;
}

void a6xx_select_wave(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand *result = &sel->lanes[inst->index][0];
    switch (inst->op) {
    case LOWER_ELECT: *result = select_elect(sel); break;
    case LOWER_READ_FIRST: *result = read_first(sel, a6xx_source(sel, inst->src[0])); break;
    case LOWER_SHUFFLE: *result = select_shuffle(sel, inst); break;
    case LOWER_SCAN: *result = select_scan(sel, inst); break;
    default: select_conditional(sel, inst); break;
    }
}
