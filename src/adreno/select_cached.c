/* Loads from storage buffers through the texture cache, which answers in a third of the time
 * (ir3_compiler_nir.c).
 *
 * That cache does not see the shader's own writes. So a load may use it if nothing writes what it
 * reads, or if no write, and nothing that shows another invocation's, can come before it.
 * legalize.c then makes the first write wait for such loads. */
#include "adreno/select.h"

/* Without isam.v each fetch takes a copy of its second coordinate. Many loads share one wait, and
 * past this number in a block the copies cost more than a shorter wait saves. */
#define MOST_SINGLE_FETCHES 28

static bool loads_buffer(const lower_inst *inst)
{
    return inst->op == LOWER_LOAD && inst->mem.space == LOWER_BUFFER;
}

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
    uint32_t first_changed = first_changed_block(source);
    sel->may_be_cached = util_bitset_new(sel->s->arena, source->num_values);
    IR_FOR_EACH(lower_block, block, source->blocks) {
        unsigned loads = 0;
        IR_FOR_EACH(lower_inst, inst, block->insts)
            loads += loads_buffer(inst);
        if (loads > MOST_SINGLE_FETCHES && !sel->s->gpu->has_buffer_offsets)
            continue;
        bool has_changed = block->index >= first_changed;
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            has_changed |= may_change_memory(inst);
            bool is_read_only =
                (inst->flags & (LOWER_READ_ONLY | LOWER_VOLATILE)) == LOWER_READ_ONLY;
            if (loads_buffer(inst) && (is_read_only || !has_changed))
                util_bit_set(sel->may_be_cached, inst->index);
        }
    }
}

bool a6xx_is_cached(const a6xx_selector *sel, const lower_inst *inst, unsigned count)
{
    /* The preamble is in no hurry, and takes no instruction that needs a1.x. */
    bool goes_to_preamble = (inst->flags & LOWER_PER_DRAW) && !a6xx_is_guarded(sel, inst);
    return util_bit_test(sel->may_be_cached, inst->index) && !goes_to_preamble &&
           (count == 1 || sel->s->gpu->has_buffer_offsets) && opt_permit(sel->s->opt, OPT_PREFETCH);
}

/* Without isam.v, a buffer is an image of one row and one channel. */
a6xx_operand a6xx_load_cached(a6xx_selector *sel, const lower_inst *inst, a6xx_operand index,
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
