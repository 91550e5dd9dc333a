/* Puts a callee's body in place of one call. An only call takes the body itself; others a copy. */
#include "opt/calls.h"
#include "opt/edit.h"

#define DEEP_SITE 16
#define MAX_LEAVES_FORGOTTEN 16
/* Debug records that a copy may bring for each of its instructions, at no cost to the budget. */
#define FREE_DEBUG_BY_INSTRUCTION 4

/* An initializer runs on each call, so it becomes a store. Other variables start undefined. Deep in
 * a function a store says so, or each loop around the call might get a phi for them. */
static void bring_locals(ir_module *m, const ir_block *site, ir_block *block, ir_func *callee,
                         bool may_move)
{
    ir_func *caller = block->func;
    for (ir_inst *local = callee->locals.first, *next; local; local = next) {
        next = local->next;
        ir_inst *mine = may_move ? local : ir_clone(m, local);
        ir_type *type = mine->type->element;
        local->mark = mine->ref;
        mine->block = caller->blocks.data[0];
        if (mine->num_args) {
            opt_append_store(m, block, 0, mine, ir_arg(m, mine, 0));
            mine->words[0] = mine->words[1];
            mine->num_args = 0;
        } else if (site->depth >= DEEP_SITE && type->is_plain && type->leaves &&
                   type->leaves <= MAX_LEAVES_FORGOTTEN && !(mine->flags & IR_DECORATED)) {
            opt_append_store(m, block, 0, mine, ir_undef(m, type));
        }
        ir_list_append(&caller->locals, mine);
    }
}

static void bind_parameters(ir_module *m, const ir_inst *call, const ir_func *callee, bool may_move)
{
    unsigned arg = 1;
    ir_for_list(param, callee->params) {
        ir_inst *value = ir_arg(m, call, arg++);
        param->mark = value->ref;
        if (value->block)
            value->flags |= param->flags & IR_NON_UNIFORM;
        if (may_move)
            ir_replace(m, param, value);
    }
}

/* Of the caller's blocks from `first` on, gives the one that returns, without its terminator. */
static ir_block *take_return(ir_module *m, ir_func *caller, uint32_t first, const ir_inst *call)
{
    for (uint32_t i = caller->blocks.count; i-- > first;) {
        ir_block *last = caller->blocks.data[i];
        if (last->exit->op == OP_ReturnValue)
            opt_replace(m, call, ir_arg(m, last->exit, 0));
        else if (last->exit->op != OP_Return)
            continue;
        last->exit = NULL;
        return last;
    }
    /* The callee never returns, and nothing reaches what follows. */
    if (call->type->op != OP_TypeVoid)
        ir_replace(m, call, ir_undef(m, call->type));
    return ir_block_new(m, caller);
}

static ir_block *take_entry(ir_func *caller, uint32_t first)
{
    ir_block *entry = caller->blocks.data[first];
    caller->blocks.data[first] = UTIL_LAST(caller->blocks);
    caller->blocks.count--;
    return entry;
}

ir_block *opt_copy_callee(ir_module *m, const ir_block *site, ir_block *block, ir_inst *call,
                          opt_node *callee, int64_t *debug_budget)
{
    ir_func *caller = block->func, *func = callee->func;
    /* Calls that come to nothing leave their records, which could double at each level. */
    if (*debug_budget < 0 && !callee->has_lost_debug) {
        opt_drop_debug_records(func);
        callee->has_lost_debug = true;
    }
    bind_parameters(m, call, func, false);
    bring_locals(m, site, block, func, false);
    uint32_t first = caller->blocks.count, count = func->blocks.count;
    ir_for_block(original, func)
        opt_copy_block(m, original, caller);
    ir_block **blocks = caller->blocks.data + first;
    for (uint32_t i = 0; i < count; i++)
        opt_link_copy(m, blocks[i]);
    if (m->traces_calls)
        opt_trace_call(m, call, blocks, count);
    if (callee->has_lost_debug)
        opt_place_at_call(call, blocks, count);
    else if (m->debug_import)
        *debug_budget += FREE_DEBUG_BY_INSTRUCTION * (int64_t)func->size -
                         opt_relocate_to_call(m, call, blocks, count);
    caller->size += func->size;

    ir_block *last = take_return(m, caller, first, call), *entry = take_entry(caller, first);
    if (last == entry) {
        opt_move_body(block, entry);
        return block;
    }
    opt_absorb(m, block, entry);
    return last;
}

static ir_inst *link_before(ir_inst *first, ir_inst *last, ir_inst *rest)
{
    if (!first)
        return rest;
    last->next = rest;
    return first;
}

static ir_inst *link_body_before(ir_block *block, ir_inst *rest)
{
    ir_inst *last = block->body.last;
    return link_before(ir_list_take(&block->body), last, rest);
}

ir_inst *opt_move_callee(ir_module *m, const ir_block *site, ir_block *block, ir_inst *call,
                         ir_inst *rest)
{
    ir_func *caller = block->func, *callee = ir_func_of(ir_arg(m, call, 0));
    bind_parameters(m, call, callee, true);
    bring_locals(m, site, block, callee, true);
    uint32_t first = caller->blocks.count;
    ir_for_block(moved, callee) {
        moved->func = caller;
        moved->depth += site->depth;
        moved->in_continue |= opt_is_in_continue(site);
        UTIL_PUSH(m->arena, caller->blocks, moved);
    }
    if (m->traces_calls)
        opt_trace_call(m, call, caller->blocks.data + first, callee->blocks.count);
    if (m->debug_import)
        opt_relocate_to_call(m, call, caller->blocks.data + first, callee->blocks.count);
    caller->size += callee->size;

    ir_block *last = take_return(m, caller, first, call), *entry = take_entry(caller, first);
    if (last != entry) {
        rest = link_before(last->label, last->label, link_body_before(last, rest));
        rest = link_before(entry->merge, entry->merge, link_before(entry->exit, entry->exit, rest));
    }
    return link_body_before(entry, rest);
}
