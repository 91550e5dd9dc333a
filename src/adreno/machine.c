/* Building the machine IR. */
#include "adreno/machine.h"

void a6xx_shader_init(a6xx_shader *s, opt_context *opt)
{
    *s = (a6xx_shader){.arena = opt->m->arena, .scratch = opt->m->scratch, .opt = opt};
    s->manifest = UTIL_NEW(s->arena, a6xx_manifest, 1);
    UTIL_PUSH(s->arena, s->values, (a6xx_value){0});
    for (unsigned i = 0; i <= A6XX_MAIN_BLOCK; i++) {
        s->cursor = a6xx_new_block(s);
        if (i)
            a6xx_link(s, s->blocks.data[i - 1], s->cursor);
    }
}

a6xx_block *a6xx_new_block(a6xx_shader *s)
{
    a6xx_block *block = UTIL_NEW(s->arena, a6xx_block, 1);
    block->index = s->blocks.count;
    UTIL_PUSH(s->arena, s->blocks, block);
    return block;
}

void a6xx_link(a6xx_shader *s, a6xx_block *from, a6xx_block *to)
{
    from->succ[from->succ[0] != NULL] = to;
    from->pred_index = to->preds.count;
    UTIL_PUSH(s->arena, to->preds, from);
}

a6xx_nodes a6xx_take_nodes(a6xx_shader *s, a6xx_block *block)
{
    a6xx_nodes nodes = block->nodes;
    block->nodes = (a6xx_nodes){0};
    UTIL_RESERVE(s->arena, block->nodes, nodes.count + nodes.count / 4);
    s->cursor = block;
    return nodes;
}

a6xx_node *a6xx_append(a6xx_shader *s, a6xx_node *node)
{
    node->block = s->cursor;
    UTIL_PUSH(s->arena, s->cursor->nodes, node);
    return node;
}

a6xx_node *a6xx_new_node(a6xx_shader *s, a6xx_op op, unsigned num_srcs, const a6xx_operand *srcs)
{
    a6xx_node *node = UTIL_NEW(s->arena, a6xx_node, 1);
    bool in_place =
        num_srcs <= 3 && a6xx_form_of(op) <= A6XX_FORM_SFU && op != A6XX_END && op != A6XX_BARY_F;
    node->inst.op = op;
    node->block = s->cursor;
    node->loc = s->loc;
    node->num_srcs = num_srcs;
    node->srcs = in_place ? node->inst.src : UTIL_NEW(s->arena, a6xx_operand, num_srcs);
    for (unsigned i = 0; srcs && i < num_srcs; i++)
        node->srcs[i] = srcs[i];
    for (unsigned i = 0; i < UTIL_MIN(num_srcs, 3); i++)
        node->inst.src[i].count = 1;
    return node;
}

a6xx_operand a6xx_define(a6xx_shader *s, a6xx_node *node, unsigned lanes, bool half)
{
    node->inst.dst = a6xx_operand_of(A6XX_VALUE, s->values.count, half);
    node->inst.dst.count = lanes;
    for (unsigned i = 0; i < lanes; i++)
        UTIL_PUSH(s->arena, s->values, (a6xx_value){.def = node, .is_half = half});
    return a6xx_lane(node->inst.dst, 0);
}

a6xx_operand a6xx_alu(a6xx_shader *s, a6xx_op op, a6xx_operand a, a6xx_operand b, a6xx_operand c)
{
    const a6xx_operand srcs[] = {a, b, c};
    unsigned count = a6xx_opcodes[op].num_sources;
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, op, count, srcs));
    return a6xx_define(s, node, 1, a6xx_is_half(srcs[count - 1]));
}

static a6xx_node *move(a6xx_shader *s, a6xx_type from, a6xx_type to, a6xx_operand source)
{
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, A6XX_MOV, 1, &source));
    node->inst.src_type = from;
    node->inst.type = to;
    return node;
}

a6xx_operand a6xx_convert(a6xx_shader *s, a6xx_type from, a6xx_type to, a6xx_operand source)
{
    return a6xx_define(s, move(s, from, to, source), 1, a6xx_type_is_half(to));
}

a6xx_operand a6xx_copy(a6xx_shader *s, a6xx_operand source)
{
    a6xx_type type = a6xx_is_half(source) ? A6XX_U16 : A6XX_U32;
    return a6xx_convert(s, type, type, source);
}

a6xx_node *a6xx_set_register(a6xx_shader *s, unsigned reg, a6xx_type type, a6xx_operand source)
{
    a6xx_node *node = move(s, type, type, source);
    node->inst.dst = a6xx_operand_of(A6XX_REGISTER, reg, a6xx_type_is_half(type));
    return node;
}

a6xx_node *a6xx_load_uniform(a6xx_shader *s, a6xx_uniform_block block, a6xx_operand index,
                             unsigned first, unsigned lanes)
{
    const a6xx_operand srcs[] = {index, a6xx_immediate(block.slot, false)};
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, A6XX_LDC, 2, srcs));
    node->inst.src[1].count = 0;
    node->inst.src[2].count = 1;
    node->inst.type = A6XX_U32;
    node->inst.base = block.base;
    node->inst.flags = block.is_bindless ? A6XX_BINDLESS : 0;
    node->inst.offset = (int32_t)first;
    node->inst.size = lanes;
    if (lanes)
        a6xx_define(s, node, lanes, false);
    return node;
}

uint32_t a6xx_reserve_constants(a6xx_shader *s, uint32_t words, uint32_t alignment, uint32_t spare)
{
    uint32_t place = (s->const_words + alignment - 1) / alignment * alignment;
    if ((uint64_t)place + words + spare > s->const_limit)
        return UINT32_MAX;
    s->const_words = place + words;
    return place;
}

void a6xx_check_private_memory(const a6xx_shader *s)
{
    if (s->manifest->private_bytes > A6XX_MOST_PRIVATE_BYTES)
        util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
                  "a630 lacks private memory of over %d bytes an invocation, and this needs %u",
                  A6XX_MOST_PRIVATE_BYTES, s->manifest->private_bytes);
}
