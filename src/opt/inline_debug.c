#include "opt/calls.h"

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
    ir_inst *args[] = {ir_arg(m, loc->scope, 0),
                       has_line ? ir_arg(m, loc->debug_line, 2)
                                : ir_const_uint(m, loc->line ? ir_lits(loc->line)[0] : 0),
                       ir_arg(m, loc->scope, 1),
                       is_nested ? ir_arg(m, loc->scope, SCOPE_INLINED_AT) : NULL};
    ir_inst *site = ir_make(m, OP_DebugInfo, loc->scope->type, 3 + is_nested, args, 1,
                            (uint32_t[]){IR_DEBUG_INLINED_AT});
    ir_list_append(&m->globals, site);
    return site;
}

/* The chain of sites that `inner` has at `arg`, now ending in this call's. Scopes share their
 * sites, so a site and its copy hold each other's ref in their `mark`. */
static ir_inst *extend_sites(const relocator *r, const ir_inst *inner, unsigned arg, int depth)
{
    ir_inst *old = inner->num_args > arg ? ir_arg(r->m, inner, arg) : NULL;
    if (!old || old->op != OP_DebugInfo || old->num_args < SITE_INLINED_AT ||
        depth == MAX_SITE_DEPTH)
        return r->site;
    if (old->mark > r->site->ref && old->mark < r->m->ref_bound &&
        r->m->defs[old->mark]->mark == old->ref)
        return r->m->defs[old->mark];
    ir_inst *site =
        with_operand(r->m, old, SITE_INLINED_AT, extend_sites(r, old, SITE_INLINED_AT, depth + 1));
    ir_list_append(&r->m->globals, site);
    old->mark = site->ref;
    site->mark = old->ref;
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

uint32_t opt_relocate_to_call(ir_module *m, const ir_inst *call, ir_block **blocks, uint32_t count)
{
    uint32_t first_ref = m->ref_bound, num_records = 0;
    relocator r = {.m = m, .site = describe_call_site(m, call)};
    for (uint32_t i = 0; i < count; i++) {
        ir_block *block = blocks[i];
        for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
            next = inst->next;
            if (opt_is_function_definition(inst))
                continue;
            if (r.site)
                relocate(&r, inst);
            num_records += spv_is(inst->op, SPV_DEBUG);
            ir_list_append(&block->body, inst);
        }
        if (r.site)
            relocate(&r, block->exit);
    }
    return num_records + (m->ref_bound - first_ref);
}

static void trace(ir_module *m, const ir_inst *call, ir_inst *inst)
{
    if (!inst->loc)
        return;
    ir_loc loc = m->locs.data[inst->loc];
    loc.inlined = inst->loc;
    loc.call = call->loc;
    if (UTIL_LAST(m->locs).inlined != loc.inlined || UTIL_LAST(m->locs).call != loc.call)
        UTIL_PUSH(m->arena, m->locs, loc);
    inst->loc = m->locs.count - 1;
}

void opt_trace_call(ir_module *m, const ir_inst *call, ir_block **blocks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ir_for_phi(phi, blocks[i])
            trace(m, call, phi);
        ir_for_inst(inst, blocks[i])
            trace(m, call, inst);
        trace(m, call, blocks[i]->exit);
    }
}

void opt_place_at_call(const ir_inst *call, ir_block **blocks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (ir_inst *inst = ir_list_take(&blocks[i]->body), *next; inst; inst = next) {
            next = inst->next;
            inst->loc = call->loc;
            if (!opt_is_function_definition(inst))
                ir_list_append(&blocks[i]->body, inst);
        }
        blocks[i]->exit->loc = call->loc;
    }
}

void opt_drop_debug_records(const ir_func *func)
{
    ir_for_block(block, func) {
        for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
            next = inst->next;
            if (inst->op != OP_DebugValue && inst->op != OP_DebugDeclare)
                ir_list_append(&block->body, inst);
        }
    }
}
