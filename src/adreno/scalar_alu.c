/* Work for the scalar ALU, which runs an instruction once for the whole wave and needs no delay
 * between its own.
 *
 * What follows from the workgroup's id and constants alone is worked out as the shader starts, in
 * shared registers that it keeps. A test of such values sets p0 for the whole wave, and its branch
 * waits with (ss) instead of nops. */
#include "adreno/machine.h"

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

void a6xx_use_scalar_alu(a6xx_shader *s)
{
    if (!s->gpu->has_scalar_alu)
        return;
    a6xx_block *start = s->core.blocks.data[A6XX_MAIN_BLOCK];
    a6xx_nodes moved = {0};
    for (uint32_t i = A6XX_MAIN_BLOCK; i < s->core.blocks.count; i++) {
        a6xx_block *block = s->core.blocks.data[i];
        uint32_t kept = 0;
        scalar_for_node(node, block->nodes) {
            unsigned reg = A6XX_FIRST_KEPT + moved.count;
            read_moved(s, node);
            bool tests = node->dst.kind == A6XX_REGISTER && node->dst.value >= A6XX_P0;
            bool moves = node->dst.kind == A6XX_VALUE && !a6xx_is_half(node->dst) &&
                         reg < A6XX_FIRST_SHARED + A6XX_SHARED_REGISTERS && reads_shared(node);
            bool is_scalar = (tests || moves) && can_run(node) && opt_permit(s->opt, OPT_UNIFORMS);
            if (is_scalar && moves) {
                node->dst = a6xx_operand_of(A6XX_REGISTER, reg, false);
                node->block = start;
                UTIL_PUSH(s->arena, moved, node);
                continue;
            }
            a6xx_inst_of(node)->flags |= is_scalar ? A6XX_PER_WAVE : 0;
            block->nodes.data[kept++] = node;
        }
        block->nodes.count = kept;
    }
    if (!moved.count)
        return;
    scalar_for_node(node, start->nodes)
        UTIL_PUSH(s->arena, moved, node);
    start->nodes = moved;
    scalar_for_block(block, &s->core) {
        scalar_for_node(phi, block->phis)
            read_moved(s, phi);
    }
}
