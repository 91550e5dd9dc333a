/* Building the machine IR, and printing it. */
#include "scalar/scalar.h"

void scalar_init(scalar_shader *s, opt_context *opt, const scalar_target *target,
                 uint32_t main_block)
{
    *s = (scalar_shader){.arena = opt->m->arena,
                         .scratch = opt->m->scratch,
                         .opt = opt,
                         .target = target,
                         .main_block = main_block};
    UTIL_PUSH(s->arena, s->values, (scalar_value){0});
    for (unsigned i = 0; i <= main_block; i++) {
        s->cursor = scalar_new_block(s);
        if (i)
            scalar_link(s, s->blocks.data[i - 1], s->cursor);
    }
}

scalar_block *scalar_new_block(scalar_shader *s)
{
    scalar_block *block = UTIL_NEW(s->arena, scalar_block, 1);
    block->index = s->blocks.count;
    UTIL_PUSH(s->arena, s->blocks, block);
    return block;
}

void scalar_link(scalar_shader *s, scalar_block *from, scalar_block *to)
{
    from->succ[from->succ[0] != NULL] = to;
    from->pred_index = to->preds.count;
    UTIL_PUSH(s->arena, to->preds, from);
}

scalar_nodes scalar_take_nodes(scalar_shader *s, scalar_block *block)
{
    scalar_nodes nodes = block->nodes;
    block->nodes = (scalar_nodes){0};
    UTIL_RESERVE(s->arena, block->nodes, nodes.count + nodes.count / 4);
    s->cursor = block;
    return nodes;
}

scalar_node *scalar_append(scalar_shader *s, scalar_node *node)
{
    node->block = s->cursor;
    UTIL_PUSH(s->arena, s->cursor->nodes, node);
    return node;
}

scalar_node *scalar_new_node(scalar_shader *s, unsigned num_srcs, const scalar_operand *srcs)
{
    scalar_node *node = util_alloc_zero(s->arena, sizeof *node + s->target->inst_size);
    node->block = s->cursor;
    node->loc = s->loc;
    node->num_srcs = num_srcs;
    node->srcs = UTIL_NEW(s->arena, scalar_operand, num_srcs);
    for (unsigned i = 0; srcs && i < num_srcs; i++)
        node->srcs[i] = srcs[i];
    return node;
}

scalar_operand scalar_define(scalar_shader *s, scalar_node *node, unsigned lanes, bool half)
{
    node->dst = (scalar_operand){s->values.count, SCALAR_VALUE, half ? SCALAR_HALF : 0, lanes};
    for (unsigned i = 0; i < lanes; i++)
        UTIL_PUSH(s->arena, s->values, (scalar_value){.def = node, .is_half = half});
    return scalar_lane(node->dst, 0);
}

static scalar_operand fix(scalar_shader *s, scalar_operand operand, unsigned reg)
{
    scalar_value *value = scalar_value_of(s, operand.value);
    value->reg = reg;
    value->is_fixed = value->is_spill_temporary = s->has_fixed = true;
    return operand;
}

/* The copies out of fixed registers come before all copies into them, and those stay between the
 * node that they serve and the one before. So no two values want a register at once. */
scalar_operand scalar_read_fixed(scalar_shader *s, scalar_node *input, unsigned reg)
{
    scalar_block *cursor = s->cursor;
    s->cursor = s->blocks.data[SCALAR_ENTRY_BLOCK];
    scalar_operand fixed = fix(s, scalar_define(s, scalar_append(s, input), 1, false), reg);
    s->cursor = s->blocks.data[s->main_block];
    scalar_operand result = s->target->copy(s, fixed, false);
    scalar_nodes *nodes = &s->cursor->nodes;
    memmove(nodes->data + 1, nodes->data, (nodes->count - 1) * sizeof *nodes->data);
    nodes->data[0] = scalar_def_of(s, result);
    nodes->data[0]->reads = SCALAR_FIXED_REGISTERS;
    s->cursor = cursor;
    return result;
}

void scalar_fix_source(scalar_shader *s, scalar_node *node, unsigned source, unsigned reg)
{
    scalar_operand *src = &node->srcs[source];
    node->writes |= SCALAR_FIXED_REGISTERS;
    if (src->kind == SCALAR_NONE) {
        *src = (scalar_operand){reg, SCALAR_REGISTER, 0, 1};
        return;
    }
    *src = fix(s, s->target->copy(s, *src, false), reg);
    scalar_def_of(s, *src)->writes = SCALAR_FIXED_REGISTERS;
}

void scalar_check_private_memory(const scalar_shader *s)
{
    if (*s->private_bytes > s->target->most_private_bytes)
        util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
                  "%s lacks private memory of over %u bytes an invocation, and this needs %u",
                  s->gpu, s->target->most_private_bytes, *s->private_bytes);
}

void scalar_print_shader(const void *shader, util_text *text)
{
    const scalar_shader *s = shader;
    scalar_for_block(block, s) {
        util_text_printf(text, "b%u:", block->index);
        for (unsigned i = 0; i < 2 && block->succ[i]; i++)
            util_text_printf(text, "%sb%u", i ? ", " : " -> ", block->succ[i]->index);
        util_text_printf(text, "\n");
        scalar_for_node(phi, block->phis)
            s->target->print(phi, text);
        scalar_for_node(node, block->nodes)
            s->target->print(node, text);
        if (block->exit)
            s->target->print(block->exit, text);
    }
}
