/* What the passes of scalar/ need to know of Adreno. */
#include "adreno/machine.h"

#define MOST_REGISTERS (A6XX_GENERAL_REGISTERS / 4)

/* The registers that are named directly. */
enum {
    RESOURCE_A0 = A6XX_MEMORY_VARYINGS << 1,
    RESOURCE_A1 = RESOURCE_A0 << 1,
    RESOURCE_SHARED = RESOURCE_A1 << 1,
    /* Who is there: what is pinned stays on its side of a kill that leaves. */
    RESOURCE_PRESENCE = RESOURCE_SHARED << 1,
    /* No alias may come between a mova and its last use (ir3_alias.c). */
    RESOURCE_ALIASES = RESOURCE_PRESENCE << 1,
    RESOURCE_CONSTANTS = RESOURCE_ALIASES << 1, /* those that the preamble copies, and then reads */
    RESOURCE_P0 = RESOURCE_CONSTANTS << 1       /* and the next three */
};

static a6xx_shader *shader_of(const scalar_shader *core)
{
    return (a6xx_shader *)core;
}

/* A barrier waits for the whole workgroup, so all its waves must fit on the core together. */
unsigned a6xx_most_registers(const a6xx_shader *s)
{
    const a6xx_manifest *m = s->manifest;
    unsigned invocations = s->has_barrier ? m->workgroup_x * m->workgroup_y * m->workgroup_z : 1;
    for (unsigned registers = MOST_REGISTERS; registers; registers--) {
        unsigned size = a6xx_wave_size(s, registers);
        bool splits_subgroups =
            m->uses_subgroups && m->stage != LOWER_VERTEX && size < A6XX_SUBGROUP_SIZE;
        if (a6xx_waves(s, registers) * size >= invocations && !splits_subgroups)
            return registers;
    }
    util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
              "%s lacks a branch stack deep enough for a nesting of %u", s->core.gpu,
              m->branch_stack);
}

static unsigned waves(const scalar_shader *core, unsigned quads)
{
    return a6xx_waves(shader_of(core), quads) * a6xx_wave_size(shader_of(core), quads);
}

static scalar_timing timing(const scalar_shader *core, const a6xx_node *node)
{
    const a6xx_inst *inst = a6xx_inst_of(node);
    return (scalar_timing){
        .latency = a6xx_soft_latency(inst, node->dst, shader_of(core)->manifest->stage),
        .queue = a6xx_is(inst->op, A6XX_WAIT_SY) ? 2 : a6xx_is(inst->op, A6XX_WAIT_SS),
        .is_alu = a6xx_is_alu(inst->op),
        .takes_slot = a6xx_fills_delay(inst->op)};
}

static unsigned delay(const scalar_shader *core, const a6xx_node *producer,
                      const a6xx_node *consumer, unsigned source)
{
    const a6xx_gpu *gpu = shader_of(core)->gpu;
    unsigned op = a6xx_inst_of(consumer)->op;
    if (op == A6XX_END)
        return 0;
    /* A memory or texture instruction has no (ss) bit, so something before it must carry one. */
    if (a6xx_is(a6xx_inst_of(producer)->op, A6XX_WAIT_SS))
        return a6xx_category(op) >= 5;
    if (!a6xx_is_alu(a6xx_inst_of(producer)->op) && a6xx_inst_of(producer)->op != A6XX_PHI)
        return 0;
    if (!a6xx_is_alu(op))
        return gpu->other_delay;
    return gpu->alu_delay - (source == 2 && a6xx_is(op, A6XX_LATE_ADDEND) ? gpu->addend_slack : 0);
}

static unsigned resource_of(a6xx_operand operand)
{
    if (a6xx_is_relative(operand))
        return RESOURCE_A0;
    if (operand.kind != A6XX_REGISTER)
        return 0;
    if (operand.value >= A6XX_P0)
        return RESOURCE_P0 << (operand.value - A6XX_P0);
    return a6xx_is_shared(operand) ? RESOURCE_SHARED : RESOURCE_A0 << (operand.value - A6XX_A0);
}

static void add_resources(const a6xx_node *node, unsigned *reads, unsigned *writes)
{
    *writes |= resource_of(node->dst) | (node->leaves ? RESOURCE_PRESENCE : 0);
    *reads |= (a6xx_inst_of(node)->flags & A6XX_USES_A1 ? RESOURCE_A1 : 0) |
              (node->is_pinned ? RESOURCE_PRESENCE : 0);
    scalar_for_src(src, node)
        *reads |= resource_of(*src);
}

static void add_resources_of_7xx(const a6xx_node *node, unsigned *reads, unsigned *writes)
{
    add_resources(node, reads, writes);
    if ((*reads | *writes) & RESOURCE_A0)
        *writes |= RESOURCE_ALIASES;
    else if (a6xx_is(a6xx_inst_of(node)->op, A6XX_HAS_TEXTURE))
        *reads |= RESOURCE_ALIASES;
    if (node->block->index != A6XX_PREAMBLE_BLOCK)
        return;
    *writes |= a6xx_inst_of(node)->op == A6XX_LDC_K ? RESOURCE_CONSTANTS : 0;
    scalar_for_src(src, node)
        *reads |= src->kind == A6XX_CONST ? RESOURCE_CONSTANTS : 0;
}

static void group_outputs(a6xx_shader *s, const a6xx_node *end)
{
    a6xx_operand *lanes = end->srcs;
    for (uint32_t i = 0; i < s->manifest->outputs.count; i++) {
        unsigned count = a6xx_lanes_of(s->manifest->outputs.data[i].mask);
        scalar_group_sources(&s->core, lanes, count);
        lanes += count;
    }
}

static void group_operands(scalar_shader *core, a6xx_node *node)
{
    const a6xx_inst *inst = a6xx_inst_of(node);
    if (inst->op == A6XX_END) {
        group_outputs(shader_of(core), node);
        return;
    }
    a6xx_operand *lanes = node->srcs;
    for (unsigned i = 0; i < 3 && node->srcs != inst->src; lanes += inst->src[i++].count) {
        /* The result and the data are one vector. Mesa counts on none of the data surviving. */
        if (inst->op == A6XX_ATOMIC_B && i == 1)
            scalar_group_in_place(core, node, lanes, inst->src[i].count, node->dst.count);
        else if (inst->op == A6XX_BRCST_ACTIVE && i == 1) /* what it leaves alone */
            scalar_group_in_place(core, node, lanes, 1, 0);
        else if (a6xx_takes_aliases(shader_of(core), node))
            scalar_group_loosely(core, lanes, inst->src[i].count);
        else
            scalar_group_sources(core, lanes, inst->src[i].count);
    }
}

static a6xx_operand copy(scalar_shader *core, a6xx_operand source, bool is_typed)
{
    a6xx_type type = a6xx_is_half(source) ? A6XX_F16 : A6XX_F32;
    return is_typed ? a6xx_convert(shader_of(core), type, type, source)
                    : a6xx_copy(shader_of(core), source);
}

static a6xx_node *transfer(scalar_shader *core, a6xx_operand base, uint32_t offset,
                           a6xx_operand data)
{
    const a6xx_operand srcs[] = {base, data};
    bool stores = data.kind != A6XX_NONE;
    a6xx_node *node =
        a6xx_new_node(shader_of(core), stores ? A6XX_STP : A6XX_LDP, 1 + stores, srcs);
    a6xx_inst *inst = a6xx_inst_of(node);
    inst->type = a6xx_is_half(data) ? A6XX_U16 : A6XX_U32;
    inst->offset = (int32_t)offset;
    inst->size = 1;
    return scalar_append(core, node);
}

static void place_outputs(a6xx_shader *s, const a6xx_node *end)
{
    const a6xx_operand *lanes = end->srcs;
    for (uint32_t i = 0; i < s->manifest->outputs.count; i++) {
        a6xx_port *port = &s->manifest->outputs.data[i];
        port->place = port->mask
                          ? scalar_registers_of(&s->core, lanes, a6xx_lanes_of(port->mask)).value
                          : A6XX_NO_REGISTER;
        lanes += a6xx_lanes_of(port->mask);
    }
}

/* The manifest learns where the inputs and outputs are. */
static bool place(scalar_shader *core, a6xx_node *node)
{
    a6xx_manifest *manifest = shader_of(core)->manifest;
    a6xx_inst *inst = a6xx_inst_of(node);
    inst->dst = node->dst;
    switch (inst->op) {
    case A6XX_INPUT: manifest->inputs.data[inst->offset].place = inst->dst.value; return false;
    case A6XX_PREFETCH:
        manifest->prefetches.data[inst->offset].place = inst->dst.value;
        manifest->prefetches.data[inst->offset].mask = inst->mask;
        return false;
    case A6XX_END: place_outputs(shader_of(core), node); return true;
    default: break;
    }
    if (a6xx_takes_aliases(shader_of(core), node)) {
        a6xx_place_aliased(shader_of(core), node);
        return true;
    }
    const a6xx_operand *lanes = node->srcs;
    for (unsigned i = 0; i < 3; i++) {
        unsigned count = inst->src[i].count;
        if (count)
            inst->src[i] = scalar_registers_of(core, lanes, count);
        lanes += count;
    }
    return true;
}

static void move(scalar_shader *core, a6xx_operand to, a6xx_operand from, bool swaps)
{
    const a6xx_operand srcs[] = {from, to};
    a6xx_node *node = a6xx_new_node(shader_of(core), swaps ? A6XX_SWZ : A6XX_MOV, 1 + swaps, srcs);
    a6xx_inst *inst = a6xx_inst_of(scalar_append(core, node));
    inst->type = inst->src_type = a6xx_is_half(to) ? A6XX_U16 : A6XX_U32;
    inst->dst = to;
    if (swaps)
        inst->src[2] = from;
}

scalar_target a6xx_target_of(const a6xx_gpu *gpu)
{
    return (scalar_target){.inst_size = sizeof(a6xx_inst),
                           .quads = MOST_REGISTERS,
                           .alignment = 1,
                           .alu_delay = gpu->alu_delay,
                           .resource_delay = gpu->other_delay,
                           .slow_resources = RESOURCE_A0 | RESOURCE_A1 | 15 * RESOURCE_P0,
                           .offset_range = 4096, /* of ldp and stp */
                           .trades_waves = true,
                           .wave_worth = gpu->wave_worth,
                           .most_private_bytes = A6XX_MOST_PRIVATE_BYTES,
                           .waves = waves,
                           .timing = timing,
                           .delay = delay,
                           .add_resources =
                               gpu->generation >= 7 ? add_resources_of_7xx : add_resources,
                           .group_operands = group_operands,
                           .copy = copy,
                           .transfer = transfer,
                           .place = place,
                           .move = move,
                           .print = a6xx_print_node};
}
