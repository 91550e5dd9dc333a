/* Loads from storage buffers and images through the texture cache, which answers in a third of the
 * time (ir3_compiler_nir.c).
 *
 * That cache does not see the shader's own writes. So a load may use it if nothing writes what it
 * reads, or if no write, and nothing that shows another invocation's, can come before it.
 * legalize.c then makes the first write wait for such loads. */
#include "adreno/select.h"

/* Without isam.v each word takes a fetch and a copy of its second coordinate. Many loads share one
 * wait, and past this number in a block the copies cost more than a shorter wait saves. */
#define MOST_SINGLE_FETCHES 28

static bool loads_buffer(const lower_inst *inst)
{
    return inst->op == LOWER_LOAD && inst->mem.space == LOWER_BUFFER;
}

/* As a storage image a cube is an array of faces, which a fetch cannot address. */
static bool can_be_fetched(const lower_inst *inst)
{
    if (inst->op != LOWER_IMAGE_LOAD)
        return loads_buffer(inst);
    return inst->tex.dim != SPV_Dim_Cube && !inst->src[LOWER_TEX_LOD].def;
}

static bool may_change_memory(const lower_inst *inst)
{
    if (inst->op == LOWER_BARRIER)
        return inst->barrier.buffers || inst->barrier.images;
    return lower_writes_memory(inst) || (inst->flags & LOWER_VOLATILE);
}

/* The set of blocks before which such an instruction may have run. */
static const uint64_t *find_changed_blocks(util_arena *arena, const lower_shader *source)
{
    uint64_t *changed = util_bitset_new(arena, source->blocks.count);
    UTIL_VEC(const lower_block *) work = {0};
    IR_FOR_EACH(lower_block, block, source->blocks) {
        bool changes = false;
        IR_FOR_EACH(lower_inst, inst, block->insts)
            changes |= may_change_memory(inst);
        if (changes)
            UTIL_PUSH(arena, work, block);
    }
    while (work.count) {
        const lower_block *block = UTIL_POP(work);
        for (unsigned i = 0; i < 2 && block->succ[i]; i++) {
            if (!util_bit_test(changed, block->succ[i]->index))
                UTIL_PUSH(arena, work, block->succ[i]);
            util_bit_set(changed, block->succ[i]->index);
        }
    }
    return changed;
}

void a6xx_find_cached_loads(a6xx_selector *sel)
{
    const lower_shader *source = sel->s->source;
    const uint64_t *changed = find_changed_blocks(sel->s->arena, source);
    sel->may_be_cached = util_bitset_new(sel->s->arena, source->num_values);
    IR_FOR_EACH(lower_block, block, source->blocks) {
        unsigned words = 0;
        IR_FOR_EACH(lower_inst, inst, block->insts)
            words += loads_buffer(inst) ? (inst->lanes * inst->mem.bits + 31u) / 32 : 0;
        if (words > MOST_SINGLE_FETCHES && !sel->s->gpu->has_buffer_offsets)
            continue;
        bool has_changed = util_bit_test(changed, block->index);
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            has_changed |= may_change_memory(inst);
            bool is_read_only =
                (inst->flags & (LOWER_READ_ONLY | LOWER_VOLATILE)) == LOWER_READ_ONLY;
            if (can_be_fetched(inst) && (is_read_only || !has_changed))
                util_bit_set(sel->may_be_cached, inst->index);
        }
    }
}

bool a6xx_is_cached(const a6xx_selector *sel, const lower_inst *inst)
{
    /* The preamble is in no hurry, and takes no instruction that needs a1.x. */
    bool goes_to_preamble = (inst->flags & LOWER_PER_DRAW) && !a6xx_is_guarded(sel, inst);
    return util_bit_test(sel->may_be_cached, inst->index) && !goes_to_preamble &&
           opt_permit(sel->s->opt, OPT_PREFETCH);
}

void a6xx_order_cached(a6xx_node *node, const lower_inst *inst)
{
    a6xx_inst_of(node)->flags |= inst->flags & LOWER_READ_ONLY ? 0 : A6XX_BEFORE_WRITES;
    a6xx_order_access(node, inst, SCALAR_MEMORY_GLOBAL);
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
    a6xx_set_mask(node, (unsigned)util_mask(count));
    a6xx_order_cached(node, inst);
    return a6xx_define(sel->s, node, count, half);
}

/* Without isam.v, a buffer is an image of one row and one channel. */
void a6xx_load_cached(a6xx_selector *sel, const lower_inst *inst, a6xx_operand index, unsigned near,
                      unsigned count, a6xx_operand *results)
{
    bool has_vectors = sel->s->gpu->has_buffer_offsets;
    a6xx_operand first = fetch(sel, inst, index, near, has_vectors ? count : 1);
    for (unsigned lane = 0; lane < count; lane++)
        results[lane] =
            has_vectors || !lane
                ? scalar_lane(first, lane)
                : fetch(sel, inst, a6xx_with_constant(sel, A6XX_ADD_U, index, lane), near, 1);
}
