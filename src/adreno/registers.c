/* Leaves SSA, once every value has a register: operands name registers, phis become copies at the
 * ends of their predecessors, and the manifest learns where the inputs and outputs are. */
#include "adreno/machine.h"

typedef struct copy {
    a6xx_operand to, from;
} copy;

/* The first register of a run of operands, of which some may be undefined. */
static a6xx_operand physical(const a6xx_shader *s, const a6xx_operand *lanes, unsigned count)
{
    a6xx_operand result = lanes[0];
    for (unsigned i = count; i-- > 0;) {
        if (lanes[i].kind == A6XX_VALUE) {
            unsigned reg = a6xx_value_of(s, lanes[i].value)->reg - i;
            result = (a6xx_operand){reg, A6XX_REGISTER, lanes[i].flags, 0};
        }
    }
    if (result.kind == A6XX_NONE)
        result = a6xx_operand_of(A6XX_REGISTER, 0, a6xx_is_half(result));
    result.count = count;
    return result;
}

static void place_result(const a6xx_shader *s, a6xx_inst *inst)
{
    if (inst->dst.kind != A6XX_VALUE)
        return;
    unsigned lane = 0;
    while (!a6xx_writes_lane(inst, lane))
        lane++;
    inst->dst.kind = A6XX_REGISTER;
    inst->dst.value = a6xx_value_of(s, inst->dst.value + lane)->reg - lane;
}

static void place_sources(const a6xx_shader *s, a6xx_node *node)
{
    const a6xx_operand *lanes = node->srcs;
    for (unsigned i = 0; i < 3; i++) {
        unsigned count = node->inst.src[i].count;
        if (count)
            node->inst.src[i] = physical(s, lanes, count);
        lanes += count;
    }
}

static bool same_register(a6xx_operand a, a6xx_operand b)
{
    return a.kind == b.kind && a.value == b.value && a6xx_is_half(a) == a6xx_is_half(b);
}

static void emit_copy(a6xx_shader *s, a6xx_op op, copy c)
{
    const a6xx_operand srcs[] = {c.from, c.to};
    a6xx_inst *inst = &a6xx_append(s, a6xx_new_node(s, op, op == A6XX_SWZ ? 2 : 1, srcs))->inst;
    inst->type = inst->src_type = a6xx_is_half(c.to) ? A6XX_U16 : A6XX_U32;
    inst->dst = c.to;
    if (op == A6XX_SWZ)
        inst->src[2] = c.from;
}

static bool is_read(const copy *copies, uint32_t count, a6xx_operand reg)
{
    for (uint32_t i = 0; i < count; i++) {
        if (same_register(copies[i].from, reg))
            return true;
    }
    return false;
}

/* Makes copies that happen at once happen one by one. What is left over is cycles, which swaps
 * undo. */
static void emit_copies(a6xx_shader *s, copy *copies, uint32_t count)
{
    while (count) {
        uint32_t kept = 0, before = count;
        for (uint32_t i = 0; i < count; i++) {
            copy c = copies[i];
            if (same_register(c.to, c.from))
                continue;
            if (is_read(copies, kept, c.to) || is_read(copies + i + 1, count - i - 1, c.to))
                copies[kept++] = c;
            else
                emit_copy(s, A6XX_MOV, c);
        }
        count = kept;
        if (count < before)
            continue;
        copy swapped = copies[--count];
        emit_copy(s, A6XX_SWZ, swapped);
        for (uint32_t i = 0; i < count; i++) {
            if (same_register(copies[i].from, swapped.to))
                copies[i].from = swapped.from;
        }
    }
}

static void resolve_phis(a6xx_shader *s, const a6xx_block *block)
{
    const a6xx_block *next = block->succ[0];
    if (!next || !next->phis.count)
        return;
    util_arena_mark start = util_arena_save(s->scratch);
    copy *copies = UTIL_NEW_RAW(s->scratch, copy, next->phis.count);
    uint32_t count = 0, index = block->pred_index;
    a6xx_for_node(phi, next->phis) {
        if (phi->srcs[index].kind != A6XX_NONE)
            copies[count++] =
                (copy){physical(s, &phi->inst.dst, 1), physical(s, &phi->srcs[index], 1)};
    }
    emit_copies(s, copies, count);
    util_arena_rewind(s->scratch, start);
}

static void place_outputs(a6xx_shader *s, const a6xx_node *end)
{
    const a6xx_operand *lanes = end->srcs;
    for (uint32_t i = 0; i < s->manifest->outputs.count; i++) {
        a6xx_port *port = &s->manifest->outputs.data[i];
        port->place = physical(s, lanes, a6xx_lanes_of(port->mask)).value;
        lanes += a6xx_lanes_of(port->mask);
    }
}

void a6xx_apply_registers(a6xx_shader *s)
{
    a6xx_for_block(block, s) {
        a6xx_nodes nodes = a6xx_take_nodes(s, block);
        a6xx_for_node(node, nodes) {
            a6xx_inst *inst = &node->inst;
            bool is_copy = a6xx_is_copy(node);
            s->loc = node->loc;
            place_result(s, inst);
            place_sources(s, node);
            if (inst->op == A6XX_INPUT) {
                s->manifest->inputs.data[inst->offset].place = inst->dst.value;
            } else if (inst->op == A6XX_PREFETCH) {
                s->manifest->prefetches.data[inst->offset].place = inst->dst.value;
                s->manifest->prefetches.data[inst->offset].mask = inst->mask;
            } else if (!is_copy || !same_register(inst->dst, inst->src[0])) {
                a6xx_append(s, node);
            }
        }
        resolve_phis(s, block);
        if (!block->succ[0])
            place_outputs(s, block->exit);
    }
}
