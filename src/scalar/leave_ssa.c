/* Leaves SSA, once every value has a register: operands name registers, and phis become moves at
 * the ends of their predecessors. */
#include "scalar/scalar.h"

typedef struct copy {
    scalar_operand to, from;
} copy;

scalar_operand scalar_registers_of(const scalar_shader *s, const scalar_operand *lanes,
                                   unsigned count)
{
    scalar_operand result = lanes[0];
    for (unsigned i = count; i-- > 0;) {
        if (lanes[i].kind == SCALAR_VALUE) {
            unsigned reg = scalar_value_of(s, lanes[i].value)->reg - i;
            result = (scalar_operand){reg, SCALAR_REGISTER, lanes[i].flags, 0};
        }
    }
    if (result.kind == SCALAR_NONE)
        result = (scalar_operand){.kind = SCALAR_REGISTER, .flags = result.flags & SCALAR_HALF};
    result.count = count;
    return result;
}

static void place_result(const scalar_shader *s, scalar_node *node)
{
    if (node->dst.kind != SCALAR_VALUE)
        return;
    unsigned lane = scalar_first_lane(node);
    node->dst.kind = SCALAR_REGISTER;
    node->dst.value = scalar_value_of(s, node->dst.value + lane)->reg - lane;
}

static bool same_register(scalar_operand a, scalar_operand b)
{
    return a.kind == b.kind && a.value == b.value && scalar_is_half(a) == scalar_is_half(b);
}

static bool is_read(const copy *copies, uint32_t count, scalar_operand reg)
{
    for (uint32_t i = 0; i < count; i++) {
        if (same_register(copies[i].from, reg))
            return true;
    }
    return false;
}

/* Makes copies that happen at once happen one by one. What is left over is cycles, which swaps
 * undo. */
static void emit_copies(scalar_shader *s, copy *copies, uint32_t count)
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
                s->target->move(s, c.to, c.from, false);
        }
        count = kept;
        if (count < before)
            continue;
        copy swapped = copies[--count];
        s->target->move(s, swapped.to, swapped.from, true);
        for (uint32_t i = 0; i < count; i++) {
            if (same_register(copies[i].from, swapped.to))
                copies[i].from = swapped.from;
        }
    }
}

static void resolve_phis(scalar_shader *s, const scalar_block *block)
{
    const scalar_block *next = block->succ[0];
    if (!next || !next->phis.count)
        return;
    util_arena_mark start = util_arena_save(s->scratch);
    copy *copies = UTIL_NEW_RAW(s->scratch, copy, next->phis.count);
    uint32_t count = 0, index = block->pred_index;
    scalar_for_node(phi, next->phis) {
        if (phi->srcs[index].kind != SCALAR_NONE)
            copies[count++] = (copy){scalar_registers_of(s, &phi->dst, 1),
                                     scalar_registers_of(s, &phi->srcs[index], 1)};
    }
    emit_copies(s, copies, count);
    util_arena_rewind(s->scratch, start);
}

void scalar_leave_ssa(scalar_shader *s)
{
    scalar_for_block(block, s) {
        scalar_nodes nodes = scalar_take_nodes(s, block);
        scalar_for_node(node, nodes) {
            s->loc = node->loc;
            place_result(s, node);
            if (node->is_copy && same_register(node->dst, scalar_registers_of(s, node->srcs, 1)))
                continue;
            if (s->target->place(s, node))
                scalar_append(s, node);
        }
        resolve_phis(s, block);
        if (block->exit)
            s->target->place(s, block->exit);
    }
}
