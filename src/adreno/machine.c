/* Building the machine IR. */
#include "adreno/machine.h"

void a6xx_shader_init(a6xx_shader *s, const a6xx_gpu *gpu, opt_context *opt)
{
    *s = (a6xx_shader){.target = a6xx_target_of(gpu),
                       .gpu = gpu,
                       .arena = opt->m->arena,
                       .scratch = opt->m->scratch,
                       .opt = opt};
    s->manifest = UTIL_NEW(s->arena, a6xx_manifest, 1);
    scalar_init(&s->core, opt, &s->target, A6XX_MAIN_BLOCK);
    s->core.gpu = gpu->lowering.target;
    s->core.private_bytes = &s->manifest->private_bytes;
}

a6xx_node *a6xx_new_node(a6xx_shader *s, a6xx_op op, unsigned num_srcs, const a6xx_operand *srcs)
{
    bool in_place =
        num_srcs <= 3 && a6xx_form_of(op) <= A6XX_FORM_SFU && op != A6XX_END && op != A6XX_BARY_F;
    a6xx_node *node = scalar_new_node(&s->core, in_place ? 0 : num_srcs, srcs);
    a6xx_inst *inst = a6xx_inst_of(node);
    inst->op = op;
    if (in_place) {
        node->srcs = inst->src;
        node->num_srcs = num_srcs;
    }
    for (unsigned i = 0; i < UTIL_MIN(num_srcs, 3); i++) {
        if (in_place && srcs)
            inst->src[i] = srcs[i];
        inst->src[i].count = 1;
    }
    node->is_phi = op == A6XX_PHI;
    node->has_effect = a6xx_is(op, A6XX_EFFECT) || op == A6XX_INPUT || op == A6XX_PREFETCH;
    /* These become several instructions, each of which reads the sources. */
    node->reads_late = op == A6XX_SAMGQ || op == A6XX_DSXPP || op == A6XX_DSYPP;
    return node;
}

void a6xx_set_mask(a6xx_node *node, unsigned mask)
{
    a6xx_inst_of(node)->mask = mask;
    node->skipped_lanes = mask ? ~mask : 0;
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
    a6xx_inst_of(node)->src_type = from;
    a6xx_inst_of(node)->type = to;
    node->is_typed = a6xx_type_is_float(to);
    return node;
}

a6xx_operand a6xx_convert(a6xx_shader *s, a6xx_type from, a6xx_type to, a6xx_operand source)
{
    a6xx_node *node = move(s, from, to, source);
    node->is_copy = from == to;
    return a6xx_define(s, node, 1, a6xx_type_is_half(to));
}

a6xx_operand a6xx_copy(a6xx_shader *s, a6xx_operand source)
{
    a6xx_type type = a6xx_is_half(source) ? A6XX_U16 : A6XX_U32;
    return a6xx_convert(s, type, type, source);
}

a6xx_node *a6xx_set_register(a6xx_shader *s, unsigned reg, a6xx_type type, a6xx_operand source)
{
    a6xx_node *node = move(s, type, type, source);
    node->dst = a6xx_operand_of(A6XX_REGISTER, reg, a6xx_type_is_half(type));
    return node;
}

a6xx_node *a6xx_load_uniform(a6xx_shader *s, a6xx_uniform_block block, a6xx_operand index,
                             unsigned first, unsigned lanes)
{
    const a6xx_operand srcs[] = {index, a6xx_immediate(block.slot, false)};
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, A6XX_LDC, 2, srcs));
    a6xx_inst_of(node)->src[1].count = 0;
    a6xx_inst_of(node)->src[2].count = 1;
    a6xx_inst_of(node)->type = A6XX_U32;
    a6xx_inst_of(node)->base = block.base;
    a6xx_inst_of(node)->flags = block.is_bindless ? A6XX_BINDLESS : 0;
    a6xx_inst_of(node)->offset = (int32_t)first;
    a6xx_inst_of(node)->size = lanes;
    if (lanes)
        a6xx_define(s, node, lanes, false);
    return node;
}

a6xx_inst a6xx_move_of(a6xx_operand to, a6xx_operand from)
{
    a6xx_type type = a6xx_is_half(to) ? A6XX_U16 : A6XX_U32;
    return (a6xx_inst){.op = A6XX_MOV, .type = type, .src_type = type, .dst = to, .src = {from}};
}

uint32_t a6xx_reserve_constants(a6xx_shader *s, uint32_t words, uint32_t alignment, uint32_t spare)
{
    uint32_t place = (s->const_words + alignment - 1) / alignment * alignment;
    if ((uint64_t)place + words + spare > s->const_limit)
        return UINT32_MAX;
    s->const_words = place + words;
    return place;
}
