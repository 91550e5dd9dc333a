/* Branches and loops within the code of one lowered instruction. */
#include "adreno/select.h"

a6xx_block *a6xx_next_block(a6xx_selector *sel)
{
    a6xx_block *last = sel->s->core.cursor;
    sel->s->core.cursor = scalar_new_block(&sel->s->core);
    sel->s->core.cursor->loop_depth = last->loop_depth;
    sel->s->core.cursor->origin = last->origin;
    sel->a0 = sel->a1 = A6XX_NOTHING;
    return last;
}

a6xx_block *a6xx_fall_through(a6xx_selector *sel)
{
    a6xx_block *last = a6xx_next_block(sel);
    scalar_link(&sel->s->core, last, sel->s->core.cursor);
    return sel->s->core.cursor;
}

a6xx_block *a6xx_branch_away(a6xx_selector *sel, a6xx_op op, a6xx_operand predicate)
{
    a6xx_shader *s = sel->s;
    s->core.cursor->exit = a6xx_new_node(s, op, a6xx_opcodes[op].num_sources, &predicate);
    a6xx_block *from = a6xx_next_block(sel);
    from->succ[1] = s->core.cursor;
    UTIL_PUSH(s->arena, s->core.cursor->preds, from);
    return from;
}

void a6xx_rejoin(a6xx_selector *sel, a6xx_block *branch)
{
    scalar_link(&sel->s->core, branch, a6xx_fall_through(sel));
}

void a6xx_close_loop(a6xx_selector *sel, a6xx_block *branch, a6xx_block *header)
{
    a6xx_shader *s = sel->s;
    a6xx_block *leaving = a6xx_next_block(sel);
    scalar_link(&s->core, branch, s->core.cursor);
    scalar_link(&s->core, a6xx_next_block(sel), header);
    scalar_link(&s->core, leaving, s->core.cursor);
}

a6xx_operand a6xx_test(a6xx_shader *s, a6xx_condition condition, a6xx_operand a, a6xx_operand b)
{
    a6xx_node *node = a6xx_def_of(s, a6xx_compare(s, A6XX_CMPS_S, condition, a, b, false));
    return node->dst = a6xx_operand_of(A6XX_REGISTER, A6XX_P0, false);
}

a6xx_node *a6xx_new_phi(a6xx_shader *s, a6xx_operand first, a6xx_operand second)
{
    const a6xx_operand srcs[] = {first, second};
    a6xx_node *phi = a6xx_new_node(s, A6XX_PHI, 2, srcs);
    a6xx_define(s, phi, 1, a6xx_is_half(first));
    UTIL_PUSH(s->arena, s->core.cursor->phis, phi);
    return phi;
}
