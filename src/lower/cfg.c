/* Edges, dominators and loops. Structured order makes each analysis one pass. */
#include "lower/build.h"

void lower_add_edge(lower_builder *b, lower_block *from, unsigned side, lower_block *to)
{
    from->succ[side] = to;
    UTIL_PUSH(b->arena, to->preds, from);
}

unsigned lower_pred_index(const lower_block *block, const lower_block *pred)
{
    unsigned index = block->preds.count - 1;
    while (block->preds.data[index] != pred)
        index--;
    return index;
}

void lower_remove_pred(lower_block *block, const lower_block *pred)
{
    unsigned index = lower_pred_index(block, pred), after = --block->preds.count - index;
    memmove(&block->preds.data[index], &block->preds.data[index + 1], after * sizeof pred);
    IR_FOR_EACH(lower_inst, phi, block->phis) {
        memmove(&phi->src[index], &phi->src[index + 1], after * sizeof *phi->src);
        phi->num_srcs--;
    }
}

/* Of the join's dominator so far and one more predecessor. Blocks that an earlier predecessor has
 * passed are marked, or a long row of breaks would each climb the whole row. */
static lower_block *common_dominator(const lower_block *join, lower_block *pred)
{
    lower_block *known = join->idom;
    while (pred != known && pred->mark != join->index) {
        lower_block **later = known->index > pred->index ? &known : &pred;
        (*later)->mark = join->index;
        *later = (*later)->idom;
    }
    return known;
}

static void number_dominator_tree(lower_shader *shader)
{
    lower_block **blocks = shader->blocks.data;
    for (uint32_t i = shader->blocks.count; i-- > 1;)
        blocks[i]->idom->dom_last += blocks[i]->dom_last + 1; /* for now, how many are below */
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        block->dom_first = block->idom ? block->idom->mark : 0;
        block->dom_last += block->dom_first;
        block->mark = block->dom_first + 1;
        if (block->idom)
            block->idom->mark = block->dom_last + 1;
    }
}

void lower_analyze_cfg(lower_shader *shader)
{
    for (uint32_t i = 0; i < shader->blocks.count; i++)
        shader->blocks.data[i]->index = i;
    lower_block *loop = NULL;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        block->idom = block->loop_end = NULL;
        block->dom_last = block->mark = 0;
        for (uint32_t i = block->preds.count; i-- > 0;) {
            lower_block *pred = block->preds.data[i];
            if (pred->index >= block->index)
                block->loop_end = pred;
            else
                block->idom = block->idom ? common_dominator(block, pred) : pred;
        }
        if (!block->idom && block->index) /* the exit of a shader that never ends */
            block->idom = shader->blocks.data[0];
        while (loop && loop->loop_end->index < block->index)
            loop = loop->outer_loop;
        block->outer_loop = block->loop_end ? loop : NULL;
        block->loop_depth = (loop ? loop->loop_depth : 0) + (block->loop_end != NULL);
        block->loop = loop = block->loop_end ? block : loop;
    }
    number_dominator_tree(shader);
}

static lower_block *split_edge(lower_builder *b, lower_block *to, unsigned pred_index)
{
    lower_block *from = to->preds.data[pred_index], *middle = lower_block_new(b);
    lower_add_edge(b, from, from->succ[1] == to, middle);
    middle->succ[0] = to;
    to->preds.data[pred_index] = middle;
    return middle;
}

/* The block on a forward edge goes just before its target, and on a back edge just after its
 * source, so that a loop stays a run. */
void lower_split_critical_edges(lower_builder *b)
{
    lower_shader *shader = b->shader;
    lower_block **blocks = shader->blocks.data;
    uint32_t count = shader->blocks.count;
    memset(&shader->blocks, 0, sizeof shader->blocks);
    for (uint32_t index = 0; index < count; index++) {
        lower_block *block = blocks[index];
        for (unsigned i = 0; block->preds.count > 1 && i < block->preds.count; i++) {
            if (block->preds.data[i]->succ[1] && block->preds.data[i]->index < index)
                UTIL_PUSH(b->arena, shader->blocks, split_edge(b, block, i));
        }
        UTIL_PUSH(b->arena, shader->blocks, block);
        if (block->loop && block->loop->loop_end == block && block->succ[1])
            UTIL_PUSH(b->arena, shader->blocks,
                      split_edge(b, block->loop, lower_pred_index(block->loop, block)));
    }
}
