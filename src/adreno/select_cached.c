/* Loads from storage buffers through the texture cache, which answers in a third of the time
 * (ir3_compiler_nir.c).
 *
 * That cache does not see the shader's own writes. So a load may use it if nothing writes what it
 * reads, or if no write, and nothing that shows another invocation's, can come before it.
 * legalize.c then makes the first write wait for such loads. */
#include "adreno/select.h"

static bool may_change_memory(const lower_inst *inst)
{
    if (inst->op == LOWER_BARRIER)
        return inst->barrier.buffers || inst->barrier.images;
    return lower_writes_memory(inst) || (inst->flags & LOWER_VOLATILE);
}

/* The first block in which such an instruction may have run as the block starts. */
static uint32_t first_changed_block(const lower_shader *source)
{
    IR_FOR_EACH(lower_block, block, source->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (!may_change_memory(inst))
                continue;
            const lower_block *loop = block->loop;
            while (loop && loop->outer_loop)
                loop = loop->outer_loop;
            return loop ? loop->index : block->index + 1;
        }
    }
    return source->blocks.count;
}

void a6xx_find_cached_loads(a6xx_selector *sel)
{
    const lower_shader *source = sel->s->source;
    sel->precedes_writes = util_bitset_new(sel->s->arena, source->num_values);
    for (uint32_t i = 0, end = first_changed_block(source); i < end; i++) {
        IR_FOR_EACH(lower_inst, inst, source->blocks.data[i]->insts) {
            if (may_change_memory(inst))
                return;
            util_bit_set(sel->precedes_writes, inst->index);
        }
    }
}

bool a6xx_is_cached(const a6xx_selector *sel, const lower_inst *inst)
{
    bool is_stable = (inst->flags & (LOWER_READ_ONLY | LOWER_VOLATILE)) == LOWER_READ_ONLY ||
                     util_bit_test(sel->precedes_writes, inst->index);
    /* The preamble is in no hurry, and does without a1.x. */
    return inst->op == LOWER_LOAD && inst->mem.space == LOWER_BUFFER && is_stable &&
           !((inst->flags & LOWER_PER_DRAW) && !a6xx_is_guarded(sel, inst)) &&
           opt_permit(sel->s->opt, OPT_PREFETCH);
}

static a6xx_operand fetch(a6xx_selector *sel, const lower_inst *inst, a6xx_operand index,
                          unsigned near, unsigned count)
{
    const lower_mem *mem = &inst->mem;
    bool has_vectors = sel->s->gpu->has_buffer_offsets;
    bool half = sel->s->gpu->has_narrow_storage && mem->bits == 16;
    a6xx_texture_slots slots = {
        a6xx_descriptor(sel, mem->resource, mem->element, inst->src[LOWER_MEM_BASE], 0),
        a6xx_immediate(0, false), mem->resource,
        sel->s->manifest->bindings.data[mem->resource].base};
    a6xx_operand srcs[4] = {index, a6xx_immediate(0, false)};
    a6xx_node *node = a6xx_texture_node(sel, inst, has_vectors ? A6XX_ISAM_V : A6XX_ISAM, slots,
                                        srcs, has_vectors ? 1 : 2, 0);
    a6xx_inst_of(node)->type = half ? A6XX_U16 : A6XX_U32;
    a6xx_inst_of(node)->offset = (int32_t)near;
    a6xx_inst_of(node)->flags |= inst->flags & LOWER_READ_ONLY ? 0 : A6XX_BEFORE_WRITES;
    a6xx_set_mask(node, (unsigned)util_mask(count));
    a6xx_order_access(node, inst, SCALAR_MEMORY_GLOBAL);
    return a6xx_define(sel->s, node, count, half);
}

/* Without isam.v, a buffer is an image of one row and one channel. */
void a6xx_load_cached(a6xx_selector *sel, const lower_inst *inst, a6xx_operand index, unsigned near,
                      unsigned count, a6xx_operand *results)
{
    if (sel->s->gpu->has_buffer_offsets) {
        a6xx_operand first = fetch(sel, inst, index, near, count);
        for (unsigned lane = 0; lane < count; lane++)
            results[lane] = scalar_lane(first, lane);
        return;
    }
    for (unsigned lane = 0; lane < count; lane++)
        results[lane] =
            fetch(sel, inst, a6xx_with_constant(sel, A6XX_ADD_U, index, near + lane), 0, 1);
}
