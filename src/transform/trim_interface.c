/* --remove-unused-interface-variables: each entry point lists only the variables that its own calls
 * reach, and those that act by being listed. The variables themselves stay.
 *
 * Each function is read once, into a graph of what uses what. The entry points then flow through
 * that as the bits of a word, 64 at a time. */
#include "opt/alias.h"
#include "transform/transform.h"

#define AT_ONCE 64

/* A function or a global. */
typedef struct node {
    uint64_t entries;
    uint32_t first_use, end_of_uses;
    bool is_open, is_done;
} node;

typedef struct graph {
    ir_module *m;
    node *nodes;                         /* by ref */
    UTIL_VEC(ir_ref) uses, stack, order; /* `order` has users after what they use */
    ir_ref user;                         /* the `mark` of what it was seen to use */
} graph;

static void add_uses(void *user, ir_inst *inst)
{
    graph *g = user;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(g->m, inst, i);
        if (arg->mark == g->user || (arg->op != OP_Function && arg->block))
            continue;
        arg->mark = g->user;
        UTIL_PUSH(g->m->scratch, g->uses, arg->ref);
        if (!g->nodes[arg->ref].is_open)
            UTIL_PUSH(g->m->scratch, g->stack, arg->ref);
    }
}

static void explore(graph *g, ir_ref root)
{
    UTIL_PUSH(g->m->scratch, g->stack, root);
    while (g->stack.count) {
        ir_inst *inst = ir_def(g->m, g->user = UTIL_POP(g->stack));
        node *n = &g->nodes[inst->ref];
        if (n->is_open && !n->is_done)
            UTIL_PUSH(g->m->scratch, g->order, inst->ref);
        if ((n->is_done = n->is_open))
            continue;
        g->stack.count++; /* to come back once its uses are done */
        *n = (node){.first_use = g->uses.count, .is_open = true};
        if (inst->op == OP_Function)
            ir_visit_func(ir_func_of(inst), add_uses, g);
        else
            add_uses(g, inst);
        n->end_of_uses = g->uses.count;
    }
}

/* Only debug records form cycles, so one more round nearly always finds nothing new. */
static bool spread(const graph *g)
{
    bool changed = false;
    for (uint32_t i = g->order.count; i-- > 0;) {
        const node *n = &g->nodes[g->order.data[i]];
        for (uint32_t at = n->first_use; n->entries && at < n->end_of_uses; at++) {
            node *used = &g->nodes[g->uses.data[at]];
            changed |= (n->entries & ~used->entries) != 0;
            used->entries |= n->entries;
        }
    }
    return changed;
}

static void trim(const graph *g, ir_inst *entry, unsigned bit)
{
    const uint32_t *lits = ir_lits(entry);
    unsigned kept = 1;
    for (unsigned i = 1; i < entry->num_args; i++) {
        entry->words[kept] = entry->words[i];
        const ir_inst *variable = ir_arg(g->m, entry, kept);
        kept += (g->nodes[variable->ref].entries >> bit & 1) || opt_acts_unused(g->m, variable);
    }
    entry->num_args = kept;
    memmove(ir_lits(entry), lits, entry->num_lits * sizeof *lits);
}

void transform_trim_interface(transform_context *pass)
{
    ir_module *m = pass->m;
    if (pass->options.preserve_interface)
        return;
    graph g = {.m = m, .nodes = UTIL_NEW(m->scratch, node, m->ref_bound)};
    transform_clear_marks(m);
    ir_for_list(entry, m->entry_points)
        explore(&g, ir_arg(m, entry, 0)->ref);
    for (ir_inst *next = m->entry_points.first, *entry; (entry = next);) {
        for (uint32_t i = 0; i < g.order.count; i++)
            g.nodes[g.order.data[i]].entries = 0;
        for (unsigned bit = 0; next && bit < AT_ONCE; bit++, next = next->next)
            g.nodes[ir_arg(m, next, 0)->ref].entries |= (uint64_t)1 << bit;
        while (spread(&g))
            continue;
        for (unsigned bit = 0; entry != next; bit++, entry = entry->next)
            trim(&g, entry, bit);
    }
}
