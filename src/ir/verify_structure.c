/* The rules of structured control flow. */
#include "ir/verify.h"

static const char *verify_header(const ir_module *m, const ir_block *header)
{
    const ir_block *merge = ir_merge_block(m, header);
    if (merge->merge_of != header)
        return "the merge block belongs to two constructs";
    if (merge->index <= header->index || merge->construct != header->construct ||
        !ir_dominates(header, merge))
        return "the construct does not nest inside the one around it";
    if (!ir_is_loop_header(header)) {
        bool chooses = header->exit->op == OP_BranchConditional || header->exit->op == OP_Switch;
        return chooses ? NULL : "a selection must end in a conditional branch or a switch";
    }
    if (header->exit->op != OP_Branch && header->exit->op != OP_BranchConditional)
        return "a loop's header must end in a branch";
    const ir_block *target = ir_continue_block(m, header);
    if (target->continue_of != header || (target != header && target->construct != header))
        return "the continue target is outside its loop";
    uint32_t back_edges = 0;
    for (uint32_t p = 0; p < header->num_preds; p++)
        back_edges += header->preds[p]->index >= header->index;
    return back_edges == 1 ? NULL : "a loop must have exactly one back edge";
}

static bool may_break(const ir_module *m, const ir_block *from)
{
    const ir_block *loop = from->loop, *target = ir_continue_block(m, loop);
    return target == loop || from->index < target->index ||
           from == loop->preds[loop->num_preds - 1];
}

static const char *verify_edge(const ir_module *m, const ir_block *from, const ir_block *to)
{
    const ir_block *inside = from->merge ? from : from->construct;
    const ir_block *loop = from->loop;
    if (to->index <= from->index) {
        bool closes = to == loop && (to == from || to == from->construct) &&
                      ir_continue_block(m, to)->index <= from->index;
        return closes ? NULL : "a back edge must go from a continue construct to its loop's header";
    }
    if (to->construct == inside || to->merge_of == inside)
        return inside || !to->construct ? NULL : "the branch enters the middle of a construct";
    if (loop && to->merge_of == loop && !may_break(m, from))
        return "only the block with the back edge may leave a continue construct";
    if (loop && (to->merge_of == loop || to->continue_of == loop))
        return NULL;
    const ir_block *left = to->merge_of;
    if (left && left->exit->op == OP_Switch && left->loop == loop && left->index <= from->index)
        return NULL;
    return "the branch neither stays in its construct nor leaves it in a structured way";
}

const char *ir_verify_structure(const ir_module *m, const ir_block *block)
{
    if (block->index == 0 && (block->num_preds || block->phis.first))
        return "the entry block is the target of a branch or has a phi";
    if (block->exit->op == OP_Switch && !block->merge)
        return "a switch needs a merge instruction";
    const char *cause = block->merge ? verify_header(m, block) : NULL;
    for (unsigned i = ir_first_target(block->exit); i < ir_end_of_targets(block->exit); i++)
        cause = cause ? cause : verify_edge(m, block, ir_target(m, block->exit, i));
    return cause;
}
