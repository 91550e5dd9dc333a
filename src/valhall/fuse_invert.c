/* fuse-invert: a logic instruction can invert its last source and its result, so a `not` beside it
 * costs nothing. De Morgan's laws reach the first source, unless that is shifted. */
#include "valhall/machine.h"

static bool is_logic(const scalar_node *node)
{
    return node && valhall_has_field(valhall_inst_of(node)->op, VALHALL_FIELD_NOT_RESULT);
}

static bool is_not(const scalar_node *node)
{
    const valhall_inst *inst = valhall_inst_of(node);
    return inst->op == VALHALL_LSHIFT_OR && inst->fields && valhall_is_zero(node->srcs[1]) &&
           valhall_is_zero(node->srcs[2]) && !node->srcs[2].flags;
}

/* The node behind a source, if it is logic of the reader's width. */
static const scalar_node *logic_behind(const valhall_program *p, const scalar_node *node,
                                       unsigned source)
{
    const scalar_node *def = scalar_def_of(&p->core, node->srcs[source]);
    bool fits = is_logic(def) && valhall_inst_of(def)->type == valhall_inst_of(node)->type;
    return fits && valhall_swizzle_of(node->srcs[source]) != VALHALL_H1 ? def : NULL;
}

static void fuse_sources(valhall_program *p, scalar_node *node)
{
    valhall_inst *inst = valhall_inst_of(node);
    const scalar_node *first = logic_behind(p, node, 0), *last = logic_behind(p, node, 2);
    if (last && is_not(last) && valhall_swizzle_of(last->srcs[0]) != VALHALL_H1 &&
        opt_permit(p->core.opt, OPT_FUSE_INVERT)) {
        node->srcs[2] = valhall_bare(last->srcs[0]);
        node->srcs[2].flags = VALHALL_NEG;
    }
    if (!first || !is_not(first) || !valhall_is_zero(node->srcs[1]) ||
        inst->op > VALHALL_LSHIFT_XOR || !opt_permit(p->core.opt, OPT_FUSE_INVERT))
        return;
    node->srcs[0] = first->srcs[0];
    inst->fields ^= FIELD(NOT_RESULT, 1);
    if (inst->op != VALHALL_LSHIFT_XOR) {
        inst->op ^= VALHALL_LSHIFT_AND ^ VALHALL_LSHIFT_OR;
        node->srcs[2].flags ^= VALHALL_NEG;
    }
}

/* The `not` does the work of its source, which then has no use. */
static void fuse_result(valhall_program *p, scalar_node *node)
{
    const scalar_node *def = logic_behind(p, node, 0);
    if (!def || scalar_value_of(&p->core, def->dst.value)->uses > 1 ||
        def->block->loop_depth < node->block->loop_depth ||
        !opt_permit(p->core.opt, OPT_FUSE_INVERT))
        return;
    *valhall_inst_of(node) = *valhall_inst_of(def);
    valhall_inst_of(node)->fields ^= FIELD(NOT_RESULT, 1);
    memcpy(node->srcs, def->srcs, 3 * sizeof *node->srcs);
}

void valhall_fuse_invert(valhall_program *p)
{
    scalar_for_block(block, &p->core) {
        scalar_for_node(node, block->nodes) {
            if (is_logic(node))
                (is_not(node) ? fuse_result : fuse_sources)(p, node);
        }
    }
}
