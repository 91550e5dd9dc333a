/* Which accesses must stay behind the branch or the discard that guards them.
 *
 * A descriptor or an address need be valid only if some invocation uses it, and a uniform block
 * need be only as long as what is read of it. So the preamble and the prefetches may do only what
 * every invocation would, or read the part of a block up to what every invocation reads. */
#include "adreno/select.h"

#include <stdlib.h>

/* What follows a place in the code. */
typedef struct remainder_uses {
    bool uses_address, uses_descriptor, needs_quads;
} remainder_uses;

static bool names_block(const lower_inst *inst)
{
    return inst->op == LOWER_LOAD && !inst->src[LOWER_MEM_BASE].def &&
           (inst->mem.space == LOWER_UNIFORM || inst->mem.space == LOWER_CONSTANT);
}

a6xx_uniform_block a6xx_uniform_block_of(const a6xx_selector *sel, const lower_mem *mem)
{
    if (mem->space == LOWER_CONSTANT)
        return (a6xx_uniform_block){.slot = A6XX_CONSTANT_DATA_SLOT};
    const a6xx_binding *binding = &sel->s->manifest->bindings.data[mem->resource];
    return (a6xx_uniform_block){.base = binding->base,
                                .slot = binding->slot + mem->element * binding->stride,
                                .is_bindless = true};
}

static int compare_blocks(const void *a, const void *b)
{
    const a6xx_uniform_block *x = a, *y = b;
    if (x->is_bindless != y->is_bindless)
        return x->is_bindless - y->is_bindless;
    if (x->base != y->base)
        return x->base < y->base ? -1 : 1;
    return (x->slot > y->slot) - (x->slot < y->slot);
}

static uint32_t index_of(const a6xx_shader *s, a6xx_uniform_block wanted)
{
    const a6xx_uniform_block *blocks = s->uniform_blocks.data;
    const a6xx_uniform_block *found =
        bsearch(&wanted, blocks, s->uniform_blocks.count, sizeof wanted, compare_blocks);
    return (uint32_t)(found - blocks);
}

uint32_t a6xx_find_uniform_block(const a6xx_selector *sel, const lower_mem *mem)
{
    return index_of(sel->s, a6xx_uniform_block_of(sel, mem));
}

uint32_t a6xx_find_parameters(const a6xx_selector *sel)
{
    return index_of(sel->s, (a6xx_uniform_block){.slot = A6XX_PARAMETERS_SLOT});
}

static void merge_equal_blocks(a6xx_shader *s)
{
    a6xx_uniform_block *blocks = s->uniform_blocks.data;
    if (!s->uniform_blocks.count)
        return;
    qsort(blocks, s->uniform_blocks.count, sizeof *blocks, compare_blocks);
    uint32_t last = 0;
    for (uint32_t i = 1; i < s->uniform_blocks.count; i++) {
        if (compare_blocks(&blocks[last], &blocks[i]))
            blocks[++last] = blocks[i];
        blocks[last].sure_bytes = UTIL_MAX(blocks[last].sure_bytes, blocks[i].sure_bytes);
    }
    s->uniform_blocks.count = last + 1;
}

/* Notes which instructions every invocation reaches, and how much of each block those read. */
static void find_sure_accesses(a6xx_selector *sel)
{
    a6xx_shader *s = sel->s;
    bool may_have_ended = false;
    IR_FOR_EACH(lower_block, block, s->source->blocks) {
        bool always_runs = lower_dominates(block, UTIL_LAST(s->source->blocks));
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            bool is_sure = always_runs && !may_have_ended;
            if (is_sure)
                util_bit_set(sel->is_sure, inst->index);
            may_have_ended |= inst->op == LOWER_DISCARD;
            if (!names_block(inst))
                continue;
            a6xx_uniform_block read = a6xx_uniform_block_of(sel, &inst->mem);
            if (is_sure)
                read.sure_bytes =
                    inst->src[LOWER_MEM_OFFSET].def ? inst->mem.first + 4 : inst->mem.end;
            UTIL_PUSH(s->arena, s->uniform_blocks, read);
        }
    }
    if (s->gpu->loads_own_constants && s->manifest->stage == LOWER_COMPUTE)
        UTIL_PUSH(s->arena, s->uniform_blocks, (a6xx_uniform_block){.slot = A6XX_PARAMETERS_SLOT});
    merge_equal_blocks(s);
}

bool a6xx_is_guarded(const a6xx_selector *sel, const lower_inst *inst)
{
    if (util_bit_test(sel->is_sure, inst->index))
        return false;
    if (!lower_is(inst, LOWER_MEMORY))
        return lower_is(inst, LOWER_TEXTURE);
    const lower_mem *mem = &inst->mem;
    if (mem->space != LOWER_UNIFORM || !names_block(inst))
        return mem->space == LOWER_UNIFORM || mem->space == LOWER_BUFFER ||
               mem->space == LOWER_GLOBAL;
    uint32_t sure = sel->s->uniform_blocks.data[a6xx_find_uniform_block(sel, mem)].sure_bytes;
    /* The Adreno 630 copies in these units. The descriptor has the block's size, so the excess
     * reads zeros. */
    const uint32_t unit = 64;
    return !sure || (mem->end - 1) / unit > (sure - 1) / unit;
}

/* kill only makes the pixel a helper, which runs on. A discarded one must not reach a loop, which
 * it might never leave (ir3_legalize.c), a subgroup operation, or an access that the discard
 * guards. Where its neighbours still take derivatives it stays for all but an address. */
static bool must_leave(const lower_inst *discard, remainder_uses rest)
{
    const lower_inst *condition = discard->src[0].def;
    bool splits_quads =
        discard->block->is_divergent || (condition && (condition->flags & LOWER_DIVERGENT));
    return rest.uses_address || (rest.uses_descriptor && !(rest.needs_quads && splits_quads));
}

static void find_leaving_discards(a6xx_selector *sel)
{
    const lower_shader *source = sel->s->source;
    remainder_uses rest = {0};
    bool always_leaves = source->uses_subgroups;
    for (uint32_t b = source->blocks.count; b-- > 0;) {
        const lower_block *block = source->blocks.data[b];
        always_leaves |= block->loop_depth > 0;
        for (uint32_t i = block->insts.count; i-- > 0;) {
            const lower_inst *inst = block->insts.data[i];
            if (inst->op == LOWER_DISCARD && (always_leaves || must_leave(inst, rest)))
                util_bit_set(sel->leaves, inst->index);
            rest.needs_quads |=
                lower_needs_quad(inst) || (inst->op == LOWER_INPUT && inst->src[0].def);
            rest.uses_descriptor |= a6xx_is_guarded(sel, inst);
            rest.uses_address |= lower_is(inst, LOWER_MEMORY) && inst->mem.space == LOWER_GLOBAL;
        }
    }
}

void a6xx_find_guards(a6xx_selector *sel)
{
    sel->is_sure = util_bitset_new(sel->s->arena, sel->s->source->num_values);
    sel->leaves = util_bitset_new(sel->s->arena, sel->s->source->num_values);
    find_sure_accesses(sel);
    for (uint32_t i = 0; i < sel->s->source->resources.count; i++) {
        const lower_resource *r = &sel->s->source->resources.data[i];
        sel->s->may_lack_descriptors |= r->kind == LOWER_UNIFORM_BUFFER && r->count != 1;
    }
    if (sel->s->source->discards)
        find_leaving_discards(sel);
}
