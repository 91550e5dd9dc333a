/* pair-halves: a 16-bit instruction has two lanes, and selection fills one. A later instruction
 * moves into the free lane of an earlier one that differs only in the halves or the immediates that
 * it reads. Their readers then differ in no more than that, so whole chains pair up in one sweep.
 * Two narrowings become one where that lets their readers pair. */
#include "valhall/machine.h"

#define WINDOW 16 /* instructions that wait for a partner */

typedef struct pairer {
    valhall_program *p;
    uint32_t *moved; /* by value: the one whose high half it has become */
    bool *stays_low; /* by value: some reader takes no swizzle */
} pairer;

static void forward(const pairer *k, valhall_operand *x)
{
    if (x->kind == SCALAR_VALUE && k->moved[x->value]) {
        x->value = k->moved[x->value];
        *x = valhall_swizzled(*x, VALHALL_H1);
    }
}

static bool are_alike(const pairer *k, const scalar_node *early, const scalar_node *late)
{
    const valhall_record *a = valhall_record_of(early), *b = valhall_record_of(late);
    return a->inst.op == b->inst.op && a->inst.type == b->inst.type &&
           a->inst.fields == b->inst.fields && !a->is_paired && !b->is_paired &&
           early->block == late->block && !k->stays_low[late->dst.value];
}

static void absorb(pairer *k, scalar_node *early, scalar_node *late)
{
    k->moved[late->dst.value] = early->dst.value;
    valhall_record_of(early)->is_paired = valhall_record_of(late)->is_paired = true;
}

/* Whether the two are in one register, or can be by joining two narrowings. */
static bool can_share(pairer *k, valhall_operand *x, valhall_operand *y, bool joins)
{
    forward(k, x);
    forward(k, y);
    if (valhall_key_of(*x) == valhall_key_of(*y))
        return true;
    scalar_node *a = valhall_def(k->p, *x, VALHALL_V2F32_TO_V2F16);
    scalar_node *b = valhall_def(k->p, *y, VALHALL_V2F32_TO_V2F16);
    if (!a || !b)
        return x->kind == SCALAR_IMMEDIATE && y->kind == SCALAR_IMMEDIATE;
    scalar_node *early = a->mark < b->mark ? a : b, *late = early == a ? b : a;
    const scalar_node *source = scalar_def_of(&k->p->core, late->srcs[0]);
    if (!are_alike(k, early, late) ||
        (source && source->block == early->block && !source->is_phi && source->mark > early->mark))
        return false;
    if (joins) {
        early->srcs[1] = late->srcs[0];
        absorb(k, early, late);
        forward(k, x);
        forward(k, y);
    }
    return true;
}

static bool share_sources(pairer *k, scalar_node *early, scalar_node *late, bool joins)
{
    for (unsigned i = 0; i < early->num_srcs; i++) {
        valhall_operand *x = &early->srcs[i], *y = &late->srcs[i];
        bool is_whole = !valhall_swizzle_of(*x) || !valhall_swizzle_of(*y); /* as a condition is */
        if (is_whole ? valhall_key_of(*x) != valhall_key_of(*y) || x->flags != y->flags
                     : ((x->flags ^ y->flags) & VALHALL_SIGN_FLAGS) || !can_share(k, x, y, joins))
            return false;
    }
    return true;
}

static valhall_operand both(valhall_operand x, valhall_operand y)
{
    unsigned low = valhall_swizzle_of(x);
    if (x.kind == SCALAR_IMMEDIATE && x.value != y.value)
        return valhall_immediate(x.value | y.value << 16);
    return low == valhall_swizzle_of(y) ? x
                                        : valhall_swizzled(x, low == VALHALL_H0 ? 0 : VALHALL_H10);
}

static bool pair(pairer *k, scalar_node *early, scalar_node *late)
{
    if (!early || !are_alike(k, early, late) || !share_sources(k, early, late, false) ||
        !opt_permit(k->p->core.opt, OPT_PAIR_HALVES) || !share_sources(k, early, late, true))
        return false;
    for (unsigned i = 0; i < early->num_srcs; i++)
        early->srcs[i] = both(early->srcs[i], late->srcs[i]);
    absorb(k, early, late);
    return true;
}

/* What packs the two halves of one register is a copy. */
static void drop_packing(pairer *k, scalar_node *node)
{
    valhall_operand *x = &node->srcs[0], *y = &node->srcs[1];
    if (x->kind == SCALAR_VALUE && can_share(k, x, y, false) &&
        opt_permit(k->p->core.opt, OPT_PAIR_HALVES) && can_share(k, x, y, true) &&
        !both(*x, *y).flags) {
        valhall_inst_of(node)->op = VALHALL_MOV;
        node->is_copy = true;
        node->num_srcs = 1;
        x->flags = 0;
    }
}

static bool has_two_lanes(const valhall_inst *inst)
{
    static const uint8_t ops[] = {VALHALL_FADD,   VALHALL_FMA,  VALHALL_FMIN, VALHALL_FMAX,
                                  VALHALL_FROUND, VALHALL_IADD, VALHALL_ISUB, VALHALL_IMUL,
                                  VALHALL_IABS,   VALHALL_MUX};
    return inst->type % 4 == VALHALL_16 && memchr(ops, inst->op, sizeof ops);
}

static void pair_block(pairer *k, const scalar_block *block)
{
    scalar_node *waiting[WINDOW] = {0};
    unsigned next = 0;
    scalar_for_node(node, block->nodes) {
        if (valhall_inst_of(node)->op == VALHALL_MKVEC_V2I16)
            drop_packing(k, node);
        if (!has_two_lanes(valhall_inst_of(node)))
            continue;
        unsigned back = 1;
        while (back <= WINDOW && !pair(k, waiting[(next - back) % WINDOW], node))
            back++;
        if (back > WINDOW)
            waiting[next++ % WINDOW] = node;
    }
}

static void note_readers(pairer *k, const scalar_node *node)
{
    for (unsigned i = 0; node && i < node->num_srcs; i++) {
        if (node->srcs[i].kind == SCALAR_VALUE && valhall_swizzle_of(node->srcs[i]) != VALHALL_H0)
            k->stays_low[node->srcs[i].value] = true;
    }
}

void valhall_pair_halves(valhall_program *p)
{
    scalar_shader *core = &p->core;
    util_arena_mark start = util_arena_save(core->scratch);
    pairer k = {p, UTIL_NEW(core->scratch, uint32_t, core->values.count), NULL};
    k.stays_low = UTIL_NEW(core->scratch, bool, core->values.count);
    scalar_for_block(block, core) {
        scalar_for_node(phi, block->phis)
            note_readers(&k, phi);
        for (uint32_t i = 0; i < block->nodes.count; i++) {
            block->nodes.data[i]->mark = i;
            note_readers(&k, block->nodes.data[i]);
        }
        note_readers(&k, block->exit);
    }
    scalar_for_block(block, core)
        pair_block(&k, block);
    scalar_for_block(block, core) {
        scalar_for_node(node, block->nodes) {
            scalar_for_src(src, node)
                forward(&k, src);
        }
        if (block->exit && block->exit->num_srcs)
            forward(&k, block->exit->srcs);
    }
    util_arena_rewind(core->scratch, start);
}
