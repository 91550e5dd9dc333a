/* Puts a callee's body in place of one call. The last call takes the body itself; others a copy. */
#include "ir/debug_info.h"
#include "opt/calls.h"
#include "opt/edit.h"

/* DebugScope's args are the set, the scope and where it was inlined. DebugInlinedAt's are the set,
 * a line, a scope and where that was inlined. */
enum {
    SCOPE_INLINED_AT = 2,
    SITE_INLINED_AT = 3,
    MAX_SITE_DEPTH = 64
};

typedef struct relocator {
    ir_module *m;
    ir_inst *site; /* DebugInlinedAt of the call */
    uint32_t old_loc, new_loc;
    ir_inst *old_scope, *new_scope;
} relocator;

static ir_inst *with_operand(ir_module *m, const ir_inst *inst, unsigned arg, const ir_inst *value)
{
    ir_inst *copy = ir_new(m, inst->op, inst->type, arg + 1, 1);
    memcpy(copy->words, inst->words, arg * sizeof *copy->words);
    ir_set_arg(copy, arg, value);
    ir_lits(copy)[0] = ir_lits(inst)[0];
    return copy;
}

static ir_inst *describe_call_site(ir_module *m, const ir_inst *call)
{
    const ir_loc *loc = &m->locs.data[call->loc];
    if (!loc->scope || loc->scope->num_args < 2)
        return NULL;
    bool has_line = loc->debug_line && loc->debug_line->num_args > 2;
    bool is_nested = loc->scope->num_args > SCOPE_INLINED_AT;
    ir_inst *args[] = {
        m->debug_import, has_line ? ir_arg(m, loc->debug_line, 2) : ir_const_uint(m, 0),
        ir_arg(m, loc->scope, 1), is_nested ? ir_arg(m, loc->scope, SCOPE_INLINED_AT) : NULL};
    ir_inst *site = ir_make(m, OP_DebugInfo, loc->scope->type, 3 + is_nested, args, 1,
                            (uint32_t[]){IR_DEBUG_INLINED_AT});
    ir_list_append(&m->globals, site);
    return site;
}

/* The chain of sites that `inner` has at `arg`, now ending in this call's. */
static ir_inst *extend_sites(const relocator *r, const ir_inst *inner, unsigned arg, int depth)
{
    const ir_inst *old = inner->num_args > arg ? ir_arg(r->m, inner, arg) : NULL;
    if (!old || old->op != OP_DebugInfo || old->num_args < SITE_INLINED_AT ||
        depth == MAX_SITE_DEPTH)
        return r->site;
    ir_inst *site =
        with_operand(r->m, old, SITE_INLINED_AT, extend_sites(r, old, SITE_INLINED_AT, depth + 1));
    ir_list_append(&r->m->globals, site);
    return site;
}

static void relocate(relocator *r, ir_inst *inst)
{
    ir_loc loc = r->m->locs.data[inst->loc];
    if (!loc.scope || loc.scope->num_args < 2)
        return;
    if (inst->loc != r->old_loc) {
        if (loc.scope != r->old_scope) {
            r->old_scope = loc.scope;
            r->new_scope = with_operand(r->m, loc.scope, SCOPE_INLINED_AT,
                                        extend_sites(r, loc.scope, SCOPE_INLINED_AT, 0));
        }
        loc.scope = r->new_scope;
        r->old_loc = inst->loc;
        r->new_loc = r->m->locs.count;
        UTIL_PUSH(r->m->arena, r->m->locs, loc);
    }
    inst->loc = r->new_loc;
}

static void update_debug_info(ir_module *m, const ir_inst *call, ir_block **blocks, uint32_t count)
{
    relocator r = {.m = m, .site = describe_call_site(m, call)};
    for (uint32_t i = 0; i < count; i++) {
        ir_block *block = blocks[i];
        for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
            next = inst->next;
            if (opt_is_function_definition(inst))
                continue;
            if (r.site)
                relocate(&r, inst);
            ir_list_append(&block->body, inst);
        }
        if (r.site)
            relocate(&r, block->exit);
    }
}

/* An initializer runs on each call, so it becomes a store. */
static void bring_locals(ir_module *m, ir_block *block, ir_func *callee, bool may_move)
{
    ir_func *caller = block->func;
    for (ir_inst *local = callee->locals.first, *next; local; local = next) {
        next = local->next;
        ir_inst *mine = may_move ? local : ir_clone(m, local);
        local->mark = mine->ref;
        mine->block = caller->blocks.data[0];
        if (mine->num_args) {
            opt_append_store(m, block, 0, mine, ir_arg(m, mine, 0));
            mine->words[0] = mine->words[1];
            mine->num_args = 0;
        }
        ir_list_append(&caller->locals, mine);
    }
}

ir_block *opt_inline_call(ir_module *m, ir_block *block, ir_inst *call, bool may_move)
{
    ir_func *caller = block->func, *callee = ir_func_of(ir_arg(m, call, 0));
    unsigned arg = 1;
    ir_for_list(param, callee->params) {
        ir_inst *value = ir_arg(m, call, arg++);
        param->mark = value->ref;
        if (value->block)
            value->flags |= param->flags & IR_NON_UNIFORM;
        if (may_move)
            ir_replace(m, param, value);
    }
    bring_locals(m, block, callee, may_move);

    uint32_t first = caller->blocks.count, count = callee->blocks.count;
    ir_for_block(original, callee) {
        if (may_move) {
            original->func = caller;
            UTIL_PUSH(m->arena, caller->blocks, original);
        } else {
            opt_copy_block(m, original, caller);
        }
    }
    ir_block **blocks = caller->blocks.data + first, *last = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!may_move)
            opt_link_copy(m, blocks[i]);
        if (blocks[i]->exit->op == OP_Return || blocks[i]->exit->op == OP_ReturnValue)
            last = blocks[i];
    }
    if (m->debug_import)
        update_debug_info(m, call, blocks, count);
    caller->size += callee->size;

    ir_block *entry = blocks[0];
    blocks[0] = UTIL_POP(caller->blocks);
    opt_absorb(m, block, entry);
    last = last == entry ? block : last;
    if (!last) { /* the callee never returns, and nothing reaches what follows */
        last = ir_block_new(m, caller);
        if (call->type->op != OP_TypeVoid)
            ir_replace(m, call, ir_undef(m, call->type));
    } else if (last->exit->op == OP_ReturnValue) {
        opt_replace(m, call, ir_arg(m, last->exit, 0));
    }
    last->exit = NULL;
    return last;
}
