/* Work for the scalar ALU, which runs an instruction once for the whole wave and needs no delay
 * between its own.
 *
 * What follows from the workgroup's id and constants alone is worked out as the shader starts, in
 * shared registers that it keeps. A test of such values sets p0 for the whole wave, and its branch
 * waits with (ss) instead of nops. */
#include "adreno/machine.h"

/* The wait for the last result is worth the delays of this many instructions in a row. */
#define SHORTEST_CHAIN 3

static bool is_per_wave(a6xx_operand source)
{
    bool is_temporary = source.value >= A6XX_FIRST_TEMPORARY && source.value < A6XX_FIRST_KEPT;
    return source.kind == A6XX_CONST || source.kind == A6XX_IMMEDIATE ||
           (a6xx_is_shared(source) && !is_temporary);
}

/* Whether one instruction of the scalar ALU can do it with no help from a vector register. */
static bool can_run(const a6xx_node *node)
{
    const a6xx_inst *inst = a6xx_inst_of(node);
    if (a6xx_form_of(inst->op) != A6XX_FORM_ALU2 || a6xx_is(inst->op, A6XX_NOT_SCALAR))
        return false;
    unsigned immediates = 0;
    scalar_for_src(src, node) {
        if (!is_per_wave(*src))
            return false;
        immediates += src->kind == A6XX_IMMEDIATE;
    }
    return immediates < node->num_srcs;
}

static bool reads_shared(const a6xx_node *node)
{
    scalar_for_src(src, node) {
        if (a6xx_is_shared(*src))
            return true;
    }
    return false;
}

/* A value that has moved is defined by a node whose result is now a register. */
static void read_moved(const a6xx_shader *s, a6xx_node *node)
{
    scalar_for_src(src, node) {
        const a6xx_node *def = a6xx_def_of(s, *src);
        if (def && def->dst.kind == A6XX_REGISTER) {
            src->kind = A6XX_REGISTER;
            src->value = def->dst.value;
        }
    }
}

static bool can_split(unsigned op)
{
    return op == A6XX_MAD_S24 || op == A6XX_SHLG;
}

/* Selection has fused "a * b + c" and "b << a | c". If only c differs within the wave, the scalar
 * ALU can do the first half, which this returns. */
static a6xx_node *split_off_first_half(a6xx_shader *s, a6xx_node *node)
{
    a6xx_inst *inst = a6xx_inst_of(node);
    a6xx_operand *srcs = node->srcs;
    if (!can_split(inst->op) || !is_per_wave(srcs[0]) || !is_per_wave(srcs[1]) ||
        !(a6xx_is_shared(srcs[0]) || a6xx_is_shared(srcs[1])))
        return NULL;
    bool shifts = inst->op == A6XX_SHLG;
    const a6xx_operand factors[] = {srcs[1], srcs[0]};
    s->core.loc = node->loc;
    a6xx_node *first = a6xx_new_node(s, shifts ? A6XX_SHL_B : A6XX_MUL_S24, 2, factors);
    inst->op = shifts ? A6XX_OR_B : A6XX_ADD_S;
    srcs[0] = a6xx_define(s, first, 1, false);
    srcs[1] = srcs[2];
    srcs[2] = (a6xx_operand){0};
    node->num_srcs = 2;
    return first;
}

static bool has_room(const a6xx_nodes *moved)
{
    return A6XX_FIRST_KEPT + moved->count < A6XX_FIRST_SHARED + A6XX_SHARED_REGISTERS;
}

static void move(a6xx_shader *s, a6xx_nodes *moved, a6xx_node *node)
{
    node->dst = a6xx_operand_of(A6XX_REGISTER, A6XX_FIRST_KEPT + moved->count, false);
    node->block = s->core.blocks.data[A6XX_MAIN_BLOCK];
    UTIL_PUSH(s->arena, *moved, node);
}

/* False if the node stays where it is. */
static bool try_move(a6xx_shader *s, a6xx_nodes *moved, a6xx_node *node)
{
    read_moved(s, node);
    if (node->dst.kind != A6XX_VALUE || a6xx_is_half(node->dst) || !reads_shared(node) ||
        !has_room(moved) || !opt_permit(s->opt, OPT_UNIFORMS))
        return false;
    a6xx_node *first = split_off_first_half(s, node);
    if (first) {
        move(s, moved, first);
        read_moved(s, node);
    }
    if (!has_room(moved) || !can_run(node))
        return false;
    move(s, moved, node);
    return true;
}

/* Of instructions that follow from the workgroup's id. Each is marked with its own. */
static unsigned longest_chain(const a6xx_shader *s)
{
    unsigned longest = 0;
    scalar_for_block(block, &s->core) {
        scalar_for_node(phi, block->phis)
            phi->mark = 0;
        scalar_for_node(node, block->nodes) {
            unsigned op = a6xx_inst_of(node)->op;
            bool follows = a6xx_form_of(op) == A6XX_FORM_ALU2 || can_split(op);
            unsigned before = 0;
            scalar_for_src(src, node) {
                const a6xx_node *def = a6xx_def_of(s, *src);
                follows &= def ? def->mark > 0 : is_per_wave(*src);
                before = UTIL_MAX(before, def ? def->mark : 0);
            }
            node->mark = follows && (before || reads_shared(node)) ? before + 1 : 0;
            longest = UTIL_MAX(longest, node->mark);
        }
    }
    return longest;
}

static void move_to_shared_registers(a6xx_shader *s)
{
    a6xx_block *start = s->core.blocks.data[A6XX_MAIN_BLOCK];
    a6xx_nodes moved = {0};
    for (uint32_t i = A6XX_MAIN_BLOCK; i < s->core.blocks.count; i++) {
        a6xx_block *block = s->core.blocks.data[i];
        uint32_t kept = 0;
        scalar_for_node(node, block->nodes) {
            if (!try_move(s, &moved, node))
                block->nodes.data[kept++] = node;
        }
        block->nodes.count = kept;
    }
    scalar_for_node(node, start->nodes)
        UTIL_PUSH(s->arena, moved, node);
    start->nodes = moved;
    scalar_for_block(block, &s->core) {
        scalar_for_node(phi, block->phis)
            read_moved(s, phi);
    }
}

void a6xx_use_scalar_alu(a6xx_shader *s)
{
    if (!s->gpu->has_scalar_alu)
        return;
    if (s->manifest->stage == LOWER_COMPUTE && longest_chain(s) >= SHORTEST_CHAIN)
        move_to_shared_registers(s);
    scalar_for_block(block, &s->core) {
        scalar_for_node(node, block->nodes) {
            if (node->dst.kind == A6XX_REGISTER && node->dst.value >= A6XX_P0 && can_run(node) &&
                opt_permit(s->opt, OPT_UNIFORMS))
                a6xx_inst_of(node)->flags |= A6XX_PER_WAVE;
        }
    }
}
