/* Which product a sum takes on, for a GPU whose multiply-add rounds once. */
#include "lower/needs.h"

/* The product that an operand of a sum is, or is the negation of; or NULL. */
static const lower_inst *product_in(const lower_inst *sum, unsigned source)
{
    const lower_inst *def = sum->src[source].def;
    def = def->op == LOWER_FNEG ? def->src[0].def : def;
    if (def->op != LOWER_FMUL || ((def->flags | sum->flags) & LOWER_UNFUSED))
        return NULL;
    return def->block->loop == sum->block->loop || (sum->flags & LOWER_EXACT) ? def : NULL;
}

static void count_adding_uses(const lower_needs *needs, uint32_t *adding, const lower_inst *sum)
{
    for (unsigned i = 0; i < 2; i++) {
        const lower_inst *product = product_in(sum, i), *def = sum->src[i].def;
        /* A negation is one use of the product, once all of its own uses are sums. */
        if (product && (def == product || ++adding[def->index] == needs->uses[def->index]))
            adding[product->index]++;
    }
}

/* 0 if the product would stay for another use. Of two products the later is the better, as the
 * addend is wanted sooner. A Position is to be the same in every shader, whatever the uses. */
static uint64_t rank_of(const lower_needs *needs, const uint32_t *adding, const lower_inst *sum,
                        unsigned source)
{
    const lower_inst *product = product_in(sum, source);
    if (!product || (sum->flags & LOWER_EXACT))
        return product ? 1 + source : 0;
    uint32_t uses = needs->uses[product->index];
    return uses == adding[product->index] ? (uint64_t)(uses == 1) << 32 | (product->index + 1) : 0;
}

const uint8_t *lower_choose_products(const lower_shader *shader, const lower_needs *needs)
{
    util_arena *scratch = shader->m->scratch;
    uint8_t *chosen = UTIL_NEW(shader->m->arena, uint8_t, shader->num_values);
    util_arena_mark start = util_arena_save(scratch);
    uint32_t *adding = UTIL_NEW(scratch, uint32_t, shader->num_values);
    lower_insts sums = {0};
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (inst->op == LOWER_FADD && lower_is_needed(needs, inst)) {
                count_adding_uses(needs, adding, inst);
                UTIL_PUSH(scratch, sums, inst);
            }
        }
    }
    IR_FOR_EACH(const lower_inst, sum, sums) {
        uint64_t first = rank_of(needs, adding, sum, 0), second = rank_of(needs, adding, sum, 1);
        chosen[sum->index] = second > first ? 2 : first > 0;
    }
    util_arena_rewind(scratch, start);
    return chosen;
}
