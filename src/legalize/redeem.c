/* Gives each user of a ticket its handle; see handles.h. A user's `mark` is set. */
#include "legalize/handles.h"

#define MAX_CASES 256

/* One instruction's tickets, and the origin that each has in the case being made. */
typedef struct use {
    handles *h;
    ir_inst *inst;
    unsigned count;
    ir_inst *tickets[HANDLES_MAX_TICKETS];
    const handles_node *nodes[HANDLES_MAX_TICKETS];
    uint32_t chosen[HANDLES_MAX_TICKETS];
} use;

static unsigned position_of(const use *u, const ir_inst *ticket)
{
    unsigned at = 0;
    while (at < u->count && u->tickets[at] != ticket)
        at++;
    return at;
}

/* This and copy_for_case recurse to a value's `depth`, which is bounded. */
static void gather(use *u, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(u->h->m, inst, i);
        handles_value value = handles_value_of(u->h, arg);
        if (value.tickets)
            gather(u, arg);
        if (value.type && position_of(u, arg) == u->count) {
            u->nodes[u->count] = handles_root(u->h, value.node);
            u->tickets[u->count++] = arg;
        }
    }
}

static ir_inst *load_handle(const use *u, ir_block *block, unsigned at)
{
    ir_module *m = u->h->m;
    if (!u->nodes[at]->origins.count)
        return ir_undef(m, handles_value_of(u->h, u->tickets[at]).type);
    const handles_origin *origin = &u->h->origins.data[u->chosen[at]];
    ir_inst *args[1 + OPT_MAX_PATH] = {origin->variable}, *pointer = origin->variable;
    for (uint32_t i = 0, lane = 0; i < origin->length; i++)
        args[1 + i] = origin->steps[i] == HANDLES_INDEX
                          ? transform_append_extract(m, block, u->tickets[at], ++lane)
                          : ir_const_uint(m, origin->steps[i]);
    uint32_t flags = origin->flags | (origin->length ? u->h->index_flags : 0);
    if (origin->length) {
        ir_type *type = ir_type_pointer(m, SPV_StorageClass_UniformConstant, origin->type);
        pointer =
            opt_append(m, block, u->inst->loc, OP_AccessChain, type, 1 + origin->length, args);
        pointer->flags = flags & IR_NON_UNIFORM;
    }
    ir_inst *load = opt_append_load(m, block, u->inst->loc, pointer);
    load->flags = flags;
    return load;
}

static ir_inst *copy_for_case(const use *u, ir_block *block, const ir_inst *inst)
{
    ir_inst *copy = ir_clone(u->h->m, inst);
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(u->h->m, inst, i);
        handles_value value = handles_value_of(u->h, arg);
        if (!value.tickets && !value.type)
            continue;
        arg =
            value.type ? load_handle(u, block, position_of(u, arg)) : copy_for_case(u, block, arg);
        ir_set_arg(copy, i, arg);
        copy->flags |= inst != u->inst ? arg->flags & IR_NON_UNIFORM : 0;
    }
    return ir_append(block, copy);
}

/* Picks the origins of a case, and returns the selector's value for it. */
static uint32_t choose(use *u, uint32_t number)
{
    uint32_t selector = 0;
    for (unsigned i = 0; i < u->count; i++) {
        uint32_t count = u->nodes[i]->origins.count;
        u->chosen[i] = count ? u->nodes[i]->origins.data[number % count] : 0;
        if (count > 1) {
            number /= count;
            selector = selector * u->h->origins.count + u->chosen[i];
        }
    }
    return selector;
}

static ir_inst *make_case(void *user, ir_block *arm, uint32_t *value)
{
    use *u = user;
    *value = choose(u, *value);
    return copy_for_case(u, arm, u->inst);
}

static void switch_over_origins(use *u, ir_refill *refill, uint32_t num_cases)
{
    ir_module *m = u->h->m;
    ir_inst *selector = NULL;
    for (unsigned i = 0; i < u->count; i++) {
        if (u->nodes[i]->origins.count > 1)
            selector = transform_append_digit(
                m, refill->block, selector, u->h->origins.count,
                transform_append_extract(m, refill->block, u->tickets[i], 0));
    }
    ir_append_switch(refill, u->inst, selector, num_cases, make_case, u);
}

/* 0 if there are too many. */
static uint32_t count_cases(const use *u)
{
    uint64_t cases = 1, selectors = 1;
    for (unsigned i = 0; i < u->count; i++) {
        uint32_t count = u->nodes[i]->origins.count;
        cases *= UTIL_MAX(count, 1);
        selectors *= count > 1 ? u->h->origins.count : 1;
        if (cases > MAX_CASES || selectors > UINT32_MAX)
            return 0;
    }
    return (uint32_t)cases;
}

static bool describes_derived_handle(const handles *h, const ir_inst *inst)
{
    bool found = false;
    for (unsigned i = 0; spv_is(inst->op, SPV_DEBUG) && i < inst->num_args; i++)
        found |= handles_value_of(h, ir_arg(h->m, inst, i)).tickets != 0;
    return found;
}

static void redeem_in(handles *h, ir_block *block)
{
    ir_module *m = h->m;
    ir_refill refill = ir_begin_refill(m, block);
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst && !h->obstacle; inst = next) {
        next = inst->next;
        if (handles_value_of(h, inst).tickets || describes_derived_handle(h, inst))
            continue;
        use u = {.h = h, .inst = inst};
        if (inst->mark && !spv_is(inst->op, SPV_DEBUG))
            gather(&u, inst);
        uint32_t num_cases = count_cases(&u);
        if (!u.count) {
            ir_append(refill.block, inst);
        } else if (num_cases == 1) {
            choose(&u, 0);
            ir_inst *copy = copy_for_case(&u, refill.block, inst);
            if (inst->ref)
                ir_replace(m, inst, copy);
        } else if (handles_spend(h, num_cases ? 16 * num_cases : UINT32_MAX / 2)) {
            switch_over_origins(&u, &refill, num_cases);
        }
    }
    ir_end_refill(&refill);
}

void handles_redeem(handles *h, ir_func *func)
{
    uint32_t count = func->blocks.count;
    for (uint32_t i = 0; i < count && !h->obstacle; i++)
        redeem_in(h, func->blocks.data[i]);
    if (func->blocks.count != count && !h->obstacle)
        ir_analyze_cfg(h->m, func);
}
