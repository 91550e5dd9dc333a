/* What surrounds the preamble's work: the branches past it, and on a GPU whose driver sets
 * hardly a constant, the code that does. The shapes are those of Mesa's output. */
#include "adreno/machine.h"

#define BATCH (A6XX_FIRST_SHARED + A6XX_SHARED_REGISTERS - A6XX_FIRST_KEPT)

static void put(a6xx_shader *s, a6xx_inst inst)
{
    UTIL_PUSH(s->arena, s->preamble_head, (a6xx_line){.inst = inst});
}

static a6xx_operand staged(uint32_t immediate)
{
    return a6xx_operand_of(A6XX_REGISTER, A6XX_FIRST_KEPT + immediate % BATCH, false);
}

/* A batch goes to the shared registers, and then after one wait to the constants. */
static void store_immediates(a6xx_shader *s)
{
    const a6xx_words *words = &s->manifest->immediates;
    uint32_t a1 = 0;
    for (uint32_t first = 0; first < words->count; first += 4) {
        for (uint32_t i = first; first % BATCH == 0 && i < UTIL_MIN(first + BATCH, words->count);
             i++)
            put(s, a6xx_move_of(staged(i), a6xx_immediate(words->data[i], false)));
        uint32_t place = s->manifest->immediates_place + first;
        if (place - a1 > 255)
            put(s, a6xx_move_of(a6xx_operand_of(A6XX_REGISTER, A6XX_A1, true),
                                a6xx_immediate(a1 = place & ~255u, true)));
        a6xx_inst store = {.op = A6XX_STC,
                           .type = A6XX_U32,
                           .flags = a1 ? A6XX_USES_A1 : 0,
                           .offset = (int32_t)(place - a1),
                           .src[1] = staged(first)};
        store.size = store.src[1].count = UTIL_MIN(words->count - first, 4);
        put(s, store);
    }
}

static void load_own_constants(a6xx_shader *s)
{
    if (s->manifest->push_words)
        put(s, (a6xx_inst){.op = A6XX_STSC,
                           .type = A6XX_U32,
                           .size = s->manifest->push_words,
                           .src = {a6xx_immediate(0, false)}});
    store_immediates(s);
}

/* Makes the block branch past the preamble. */
static void skip_preamble(a6xx_shader *s, unsigned index, a6xx_op op)
{
    a6xx_block *block = s->core.cursor = s->core.blocks.data[index], *next = block->succ[0];
    block->succ[0] = NULL;
    scalar_link(&s->core, block, s->core.blocks.data[A6XX_MAIN_BLOCK]);
    block->succ[1] = next;
    block->exit = a6xx_new_node(s, op, 0, NULL);
}

void a6xx_finish_preamble(a6xx_shader *s)
{
    if (s->gpu->loads_own_constants)
        load_own_constants(s);
    if (!s->core.blocks.data[A6XX_PREAMBLE_BLOCK]->nodes.count && !s->preamble_head.count &&
        !s->preamble_tail.count)
        return;
    s->core.loc = 0;
    skip_preamble(s, A6XX_ENTRY_BLOCK, A6XX_SHPS);
    skip_preamble(s, A6XX_ELECT_BLOCK, A6XX_GETONE);
    s->manifest->branch_stack = UTIL_MAX(s->manifest->branch_stack, 1);
    s->manifest->early_preamble = s->gpu->has_early_preamble && a6xx_make_preamble_early(s);
}
