/* A fragment shader must begin and end its interlock exactly once, and HLSL front ends put a pair
 * around each access to a rasterizer-ordered view. One pair takes their place, outside all control
 * flow and around them all. Those in functions that are still called stay. */
#include "legalize/legalize.h"

typedef struct span {
    ir_inst *first_begin, *last_end;
    unsigned count;
} span;

static bool is_interlock(const ir_inst *inst)
{
    return inst->op == OP_BeginInvocationInterlockEXT || inst->op == OP_EndInvocationInterlockEXT;
}

/* The header of the outermost construct that holds the block, or NULL. */
static ir_block *outermost(ir_block *block)
{
    ir_block *header = ir_is_loop_header(block) ? block : NULL;
    for (; block->construct; block = block->construct)
        header = block->construct;
    return header;
}

static span find_span(const ir_func *func)
{
    span s = {0};
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            s.count += is_interlock(inst);
            if (inst->op == OP_BeginInvocationInterlockEXT && !s.first_begin)
                s.first_begin = inst;
            if (inst->op == OP_EndInvocationInterlockEXT)
                s.last_end = inst;
        }
    }
    return s;
}

static bool is_surplus(void *user, const ir_inst *inst)
{
    const span *s = user;
    return is_interlock(inst) && inst != s->first_begin && inst != s->last_end;
}

static void place_pair(ir_module *m, ir_func *func, span s)
{
    ir_block *before = outermost(s.first_begin->block), *around_end = outermost(s.last_end->block);
    if (before) {
        while (outermost(before)) /* a loop's header is inside it */
            before = outermost(before) == before ? before->idom : outermost(before);
        s.first_begin = opt_append(m, before, 0, OP_BeginInvocationInterlockEXT, NULL, 0, NULL);
    }
    if (around_end) {
        ir_block *after = ir_merge_block(m, around_end);
        while (ir_is_loop_header(after))
            after = ir_merge_block(m, after);
        s.last_end = ir_new(m, OP_EndInvocationInterlockEXT, NULL, 0, 0);
        transform_insert_after(after, NULL, s.last_end);
    }
    ir_for_block(block, func)
        transform_remove_if(&block->body, is_surplus, &s);
}

void legalize_place_interlocks(transform_context *pass)
{
    ir_for_func(func, pass->m) {
        span s = find_span(func);
        if (!func->is_entry_point || !s.first_begin || !s.last_end ||
            (s.count == 2 && !outermost(s.first_begin->block) && !outermost(s.last_end->block)))
            continue;
        transform_merge_returns(pass, func, OPT_MERGE_VALIDLY);
        s = find_span(func);
        if (s.first_begin && s.last_end)
            place_pair(pass->m, func, s);
    }
}
