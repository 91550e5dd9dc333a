/* Copy propagation and dead code, on the machine IR. */
#include "scalar/scalar.h"

static bool is_fixed(const scalar_shader *s, scalar_operand operand)
{
    return operand.kind == SCALAR_VALUE && scalar_value_of(s, operand.value)->is_fixed;
}

static void propagate_into(const scalar_shader *s, scalar_node *node)
{
    scalar_for_src(src, node) {
        for (const scalar_node *def; (def = scalar_def_of(s, *src)) && def->is_copy;) {
            scalar_operand source = def->srcs[0];
            /* What a half constant holds depends on who reads it, and a register may change. */
            bool stable = source.kind == SCALAR_VALUE || source.kind == SCALAR_IMMEDIATE ||
                          (scalar_is_constant(source) && !scalar_is_half(source));
            if (!stable || is_fixed(s, source) || is_fixed(s, *src) ||
                !opt_permit(s->opt, OPT_COPIES))
                break;
            source.flags |= src->flags & ~SCALAR_HALF;
            *src = source;
        }
    }
}

void scalar_propagate_copies(scalar_shader *s)
{
    scalar_for_block(block, s) {
        scalar_for_node(node, block->nodes)
            propagate_into(s, node);
        scalar_for_node(phi, block->phis)
            propagate_into(s, phi);
        if (block->exit)
            propagate_into(s, block->exit);
    }
}

static bool is_root(const scalar_node *node)
{
    return node->has_effect || node->writes || node->dst.kind != SCALAR_VALUE;
}

static void keep_marked(scalar_nodes *nodes)
{
    uint32_t kept = 0;
    scalar_for_node(node, *nodes) {
        if (node->mark)
            nodes->data[kept++] = node;
    }
    nodes->count = kept;
}

/* Marks outward from effects, so that a cycle of phis dies too, and counts the uses. */
void scalar_remove_dead(scalar_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    scalar_nodes work = {0};
    for (uint32_t v = 1; v < s->values.count; v++)
        s->values.data[v].uses = 0;
    scalar_for_block(block, s) {
        scalar_for_node(phi, block->phis)
            phi->mark = false;
        scalar_for_node(node, block->nodes) {
            node->mark = is_root(node);
            if (node->mark)
                UTIL_PUSH(s->scratch, work, node);
        }
        if (block->exit)
            UTIL_PUSH(s->scratch, work, block->exit);
    }
    while (work.count) {
        const scalar_node *node = UTIL_POP(work);
        scalar_for_src(src, node) {
            scalar_node *def = scalar_def_of(s, *src);
            if (!def)
                continue;
            scalar_value_of(s, src->value)->uses++;
            if (!def->mark)
                UTIL_PUSH(s->scratch, work, def);
            def->mark = true;
        }
    }
    scalar_for_block(block, s) {
        keep_marked(&block->phis);
        keep_marked(&block->nodes);
    }
    util_arena_rewind(s->scratch, start);
}
