/* Spilling to private memory. A spilled value is stored where it is made and loaded where it is
 * used; a constant is made again instead. The values that go are those that are live where
 * registers are short, and that have the longest life for each use. */
#include "adreno/machine.h"

#include <stdlib.h>

#define OFFSET_RANGE 4096 /* of ldp and stp */

typedef struct candidate {
    uint32_t value;
    float benefit;
} candidate;

typedef struct home {
    bool is_spilled;
    uint32_t address;
    uint32_t incoming;         /* where the predecessors of a phi leave its value */
    uint32_t loaded, position; /* the last load, and where it is in its block */
} home;

typedef struct spiller {
    a6xx_shader *s;
    home *homes;
    uint32_t num_values; /* before spilling */
    a6xx_operand base;   /* of addresses, in the block at hand */
    uint32_t base_address;
    uint32_t reach; /* nodes over which one load serves several uses */
} spiller;

static bool is_constant(const a6xx_node *def)
{
    return a6xx_is_copy(def) && a6xx_is_constant(def->srcs[0]);
}

static void weigh_uses(float *weights, const a6xx_node *node, float weight)
{
    a6xx_for_src(src, node) {
        if (src->kind == A6XX_VALUE)
            weights[src->value] += weight;
    }
    for (unsigned lane = 0; lane < a6xx_num_results(node); lane++)
        weights[node->inst.dst.value + lane] += is_constant(node) ? 0 : weight;
}

static float *weigh_values(a6xx_shader *s)
{
    float *weights = UTIL_NEW(s->scratch, float, s->values.count);
    a6xx_for_block(block, s) {
        float weight = (float)(1 << 2 * UTIL_MIN(block->loop_depth, 8));
        a6xx_for_node(phi, block->phis)
            weigh_uses(weights, phi, 2 * weight);
        a6xx_for_node(node, block->nodes)
            weigh_uses(weights, node, weight);
    }
    return weights;
}

static int compare_candidates(const void *a, const void *b)
{
    const candidate *x = a, *y = b;
    if (x->benefit != y->benefit)
        return x->benefit > y->benefit ? -1 : 1;
    return x->value < y->value ? -1 : 1;
}

/* Takes the value out of the pressure, if it adds to an excess. */
static bool relieve(const a6xx_lifetimes *l, int *pressure, uint32_t value, int size, int limit)
{
    bool helps = false;
    for (int pass = 0; pass <= helps; pass++) {
        for (uint32_t i = l->first[value]; i; i = l->spans.data[i].next) {
            for (uint32_t at = l->spans.data[i].from; at <= l->spans.data[i].to; at++) {
                helps |= pressure[at] > limit;
                pressure[at] -= pass * size;
            }
        }
    }
    return helps;
}

static uint32_t new_address(a6xx_shader *s)
{
    uint32_t address = (s->manifest->private_bytes + 3) & ~3u;
    s->manifest->private_bytes = address + 4;
    return address;
}

static bool choose(spiller *p, unsigned limit)
{
    a6xx_shader *s = p->s;
    a6xx_lifetimes l = a6xx_find_lifetimes(s);
    int *pressure = a6xx_find_pressure(s, &l);
    const float *weights = weigh_values(s);
    candidate *candidates = UTIL_NEW_RAW(s->scratch, candidate, s->values.count);
    uint32_t count = 0;
    for (uint32_t v = 1; v < s->values.count; v++) {
        uint32_t length = 0;
        for (uint32_t i = l.first[v]; i; i = l.spans.data[i].next)
            length += l.spans.data[i].to - l.spans.data[i].from + 1;
        bool is_phi = length && s->values.data[v].def->inst.op == A6XX_PHI;
        if ((length > 4 || is_phi) && !s->values.data[v].is_spill_temporary)
            candidates[count++] = (candidate){v, (float)length / (weights[v] + 1)};
    }
    qsort(candidates, count, sizeof *candidates, compare_candidates);

    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t v = candidates[i].value;
        if (!relieve(&l, pressure, v, (int)a6xx_size_of(s, v), (int)limit))
            continue;
        const a6xx_node *def = s->values.data[v].def;
        p->homes[v].is_spilled = s->values.data[v].is_spill_temporary = any = true;
        p->homes[v].address = is_constant(def) ? 0 : new_address(s);
        p->homes[v].incoming = def->inst.op == A6XX_PHI ? new_address(s) : 0;
    }
    return any;
}

static a6xx_operand temporary(a6xx_shader *s, a6xx_operand value)
{
    a6xx_value_of(s, value.value)->is_spill_temporary = true;
    return value;
}

/* `data` is stored, or else says only the size of what is loaded. */
static a6xx_node *transfer(spiller *p, a6xx_op op, uint32_t address, a6xx_operand data)
{
    a6xx_shader *s = p->s;
    uint32_t base_address = address / OFFSET_RANGE * OFFSET_RANGE;
    if (p->base.kind == A6XX_NONE || p->base_address != base_address) {
        p->base = temporary(s, a6xx_copy(s, a6xx_immediate(base_address, false)));
        p->base_address = base_address;
    }
    const a6xx_operand srcs[] = {p->base, data};
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, op, op == A6XX_STP ? 2 : 1, srcs));
    node->inst.type = a6xx_is_half(data) ? A6XX_U16 : A6XX_U32;
    node->inst.offset = (int32_t)(address - base_address);
    node->inst.size = 1;
    *(op == A6XX_STP ? &node->writes : &node->reads) = A6XX_MEMORY_SPILLS;
    return node;
}

static bool is_spilled(const spiller *p, a6xx_operand operand)
{
    return operand.kind == A6XX_VALUE && operand.value < p->num_values &&
           p->homes[operand.value].is_spilled;
}

static void reload(spiller *p, a6xx_operand *src)
{
    a6xx_shader *s = p->s;
    if (!is_spilled(p, *src))
        return;
    home *h = &p->homes[src->value];
    const a6xx_node *def = a6xx_def_of(s, *src);
    if (!h->loaded || a6xx_value_of(s, h->loaded)->def->block != s->cursor ||
        s->cursor->nodes.count - h->position > p->reach) {
        a6xx_operand loaded =
            is_constant(def)
                ? a6xx_convert(s, def->inst.src_type, def->inst.type, def->srcs[0])
                : a6xx_define(s, transfer(p, A6XX_LDP, h->address, *src), 1, a6xx_is_half(*src));
        h->loaded = temporary(s, loaded).value;
        h->position = s->cursor->nodes.count;
    }
    src->value = h->loaded;
}

static void store_results(spiller *p, const a6xx_node *node)
{
    for (unsigned lane = 0; lane < a6xx_num_results(node); lane++) {
        a6xx_operand result = a6xx_lane(node->inst.dst, lane);
        if (is_spilled(p, result))
            transfer(p, A6XX_STP, p->homes[result.value].address, result);
    }
}

/* A spilled phi becomes a load of what the predecessor stored. That place is not the phi's home,
 * which the predecessor may still be reading for another phi. */
static void load_phis(spiller *p, const a6xx_block *block)
{
    a6xx_for_node(phi, block->phis) {
        a6xx_operand value = phi->inst.dst;
        if (is_spilled(p, value)) {
            a6xx_node *load = transfer(p, A6XX_LDP, p->homes[value.value].incoming, value);
            value = temporary(p->s, a6xx_define(p->s, load, 1, a6xx_is_half(value)));
            transfer(p, A6XX_STP, p->homes[phi->inst.dst.value].address, value);
        }
    }
}

static void feed_phis(spiller *p, const a6xx_block *block, bool spilled)
{
    unsigned index = block->pred_index;
    a6xx_for_node(phi, block->succ[0]->phis) {
        a6xx_operand *src = &phi->srcs[index];
        if (is_spilled(p, phi->inst.dst) != spilled || src->kind == A6XX_NONE)
            continue;
        reload(p, src);
        if (spilled)
            transfer(p, A6XX_STP, p->homes[phi->inst.dst.value].incoming, *src);
    }
}

static void rewrite(spiller *p, a6xx_block *block)
{
    a6xx_shader *s = p->s;
    a6xx_nodes nodes = a6xx_take_nodes(s, block);
    p->base.kind = A6XX_NONE;
    load_phis(p, block);
    /* Nothing may come before the preamble, so the inputs wait until it is over. */
    if (block->index == A6XX_MAIN_BLOCK) {
        a6xx_for_node(input, s->blocks.data[A6XX_ENTRY_BLOCK]->nodes)
            store_results(p, input);
    }
    a6xx_for_node(node, nodes) {
        if (is_constant(node) && is_spilled(p, node->inst.dst))
            continue;
        s->loc = node->loc;
        a6xx_for_src(src, node)
            reload(p, src);
        store_results(p, a6xx_append(s, node));
    }
    if (block->exit) {
        a6xx_for_src(src, block->exit)
            reload(p, src);
    } else {
        feed_phis(p, block, true);
        feed_phis(p, block, false);
    }
}

bool a6xx_spill(a6xx_shader *s, unsigned limit)
{
    util_arena_mark start = util_arena_save(s->scratch);
    spiller p = {.s = s, .reach = UTIL_MIN(limit / 16, 16), .num_values = s->values.count};
    p.homes = UTIL_NEW(s->scratch, home, s->values.count);
    bool any = choose(&p, limit);
    for (uint32_t i = A6XX_PREAMBLE_BLOCK; any && i < s->blocks.count; i++)
        rewrite(&p, s->blocks.data[i]);
    a6xx_for_block(block, s) {
        uint32_t kept = 0;
        a6xx_for_node(phi, block->phis) {
            if (!is_spilled(&p, phi->inst.dst))
                block->phis.data[kept++] = phi;
        }
        block->phis.count = kept;
    }
    util_arena_rewind(s->scratch, start);
    return any;
}
